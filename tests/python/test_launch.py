"""Loading code and launching kernels."""

import ctypes
import json
import pickle
import subprocess
import sys

import gcnsim
import numpy as np
import pytest


def floats(count=64):
    return np.arange(count, dtype=np.float32), np.ones(count, np.float32)


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__


def test_arrays_change_in_place(saxpy):
    x, y = floats()
    report = saxpy(x, y, 2.5, 64, grid=64)
    assert y.tolist() == [2.5 * i + 1 for i in range(64)]
    assert (report.status, report.findings) == ("ok", ())
    assert report.wave_instructions > 5


def test_arguments_by_name_and_numpy_scalars(saxpy):
    x, y = floats()
    saxpy(x, n=np.int64(3), a=np.float64(2), y=y, groups=1, block=64)
    assert y[:4].tolist() == [1, 3, 5, 1]


@pytest.mark.parametrize(
    "wrap", [OnlyDLPack, memoryview, lambda array: array.reshape(8, 8), (ctypes.c_float * 64).from_buffer]
)
def test_other_kinds_of_array(saxpy, wrap):
    x, y = floats()
    saxpy(wrap(x), wrap(y), 1, 64, grid=64)
    assert y[63] == 64


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (np.zeros(64), "holds float64, but the kernel reads float32"),
        (OnlyDLPack(np.zeros(64, np.int32)), "holds int32, but the kernel reads float32"),
        (np.zeros(128, np.float32)[::2], "not contiguous"),
        (np.zeros((8, 8), np.float32).T, "not contiguous"),
        (OnlyDLPack(np.zeros((8, 8), np.float32).T), "not contiguous"),
        (np.broadcast_to(np.float32(1), 64), "not contiguous"),
        (np.zeros(64, ">f4"), "big-endian"),
        (np.zeros(64, object), "Python objects"),
        (np.zeros(64, [("inner", object)]), "Python objects"),
        (np.zeros(64, "datetime64[s]"), "cannot take the dtype"),
        (np.zeros(257, np.uint8)[1:].view(np.float32), "not aligned"),
        ([1.0] * 64, "this is a list"),
        (4096, "takes a pointer"),
        (np.float32(1), "takes a pointer"),
        ("a\0b", "NUL"),
    ],
)
def test_a_bad_array_is_named(saxpy, x, message):
    y = np.ones(64, np.float32)
    with pytest.raises(gcnsim.ArgumentError, match=rf"argument 0 \(float\* x\): .*{message}"):
        saxpy(x, y, 1.0, 64, grid=64)
    assert (y == 1).all()


@pytest.mark.parametrize(
    ("rest", "named", "message"),
    [
        ((1.0,), {}, r"argument 3 \(uint n\) is missing"),
        ((1.0, 64, 0), {}, "takes 4 arguments, but was given 5"),
        ((1.0, 64), {"a": 1.0}, r"\(float a\) is given twice"),
        ((1.0,), {"m": 64}, "no argument 'm'.*x, y, a, n"),
        ((1.0, -1), {}, "uint n"),
        ((1.0, 2**32), {}, "uint n"),
        ((1.0, 2.5), {}, "uint n"),
        ((None, 64), {}, r"float a\): this is None"),
        ((np.zeros(1, np.float32), 64), {}, r"float a\): this is an array"),
    ],
)
def test_a_bad_value_is_named(saxpy, rest, named, message):
    with pytest.raises(gcnsim.ArgumentError, match=message):
        saxpy(*floats(), *rest, grid=64, **named)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({}, "needs a size"),
        ({"grid": 0}, "grid: "),
        ({"grid": -64}, "grid: "),
        ({"grid": 2**40}, "grid: "),
        ({"grid": (1, 1, 1, 1)}, "one to three"),
        ({"grid": object()}, "grid: "),
        ({"grid": 64, "groups": 1}, "not both"),
        ({"grid": 64, "block": (8, 8)}, "more dimensions"),
        ({"grid": 64, "threads": 0}, "threads: "),
        ({"grid": 64, "check": "raec"}, "race"),
        ({"grid": 64, "suppress": "missing.yaml"}, "missing.yaml"),
        ({"grid": 64, "memory": [1]}, "dictionary"),
    ],
)
def test_a_bad_option_is_named(saxpy, keywords, message):
    with pytest.raises(gcnsim.InputError, match=message):
        saxpy(*floats(), 1.0, 64, **keywords)


def test_a_list_that_holds_itself(saxpy):
    endless = []
    endless.append(endless)
    with pytest.raises(gcnsim.InputError, match="nested too deeply"):
        saxpy(*floats(), 1.0, 64, grid=endless)


def test_a_store_to_a_read_only_array_faults(saxpy):
    x, y = floats()
    x.flags.writeable = False
    saxpy(x, y, 1.0, 64, grid=64)
    with pytest.raises(gcnsim.KernelError, match="buffer 'y', which is read-only"):
        saxpy(y, x, 1.0, 64, grid=64)
    assert x[5] == 5


def test_a_view_has_its_own_bounds(saxpy):
    x, y = floats(128)
    saxpy(x, y, 0.0, 128, grid=128)
    with pytest.raises(gcnsim.KernelError, match="buffer 'y'") as failure:
        saxpy(x, y[:60], 1.0, 64, grid=64)
    assert failure.value.findings[0].lanes == (60, 61, 62, 63)
    assert "freed" not in str(failure.value)
    assert (y[60:] == 1).all()


def test_memory_that_was_never_written(saxpy):
    x, y = floats()[0], gcnsim.undefined(64, np.float32)
    assert np.isnan(y).all()
    y[:60] = 0
    saxpy(x, y, 1.0, 60, grid=64)
    with pytest.raises(gcnsim.KernelError, match=r"buffer 'y'.*never initialised") as failure:
        saxpy(x, y, 1.0, 64, grid=64)
    assert failure.value.findings[0].lanes == (60, 61, 62, 63)


def test_empty_arrays_and_null(saxpy):
    saxpy(np.zeros(0, np.float32), None, 1.0, 0, grid=64)
    with pytest.raises(gcnsim.KernelError, match="buffer 'x'"):
        saxpy(np.zeros(0, np.float32), floats()[1], 1.0, 1, grid=64)


def test_overlapping_arrays_are_one_buffer(module):
    data, out = np.zeros(16, np.uint32), np.zeros(1, np.int64)
    module.kernel("distance_between")(data[5:12], data[2:8], out, grid=1)
    assert out[0] == -3


def test_values_of_every_shape(module):
    out = np.zeros(7, np.float32)
    pair = np.array((3, 0.5), [("count", np.int32), ("weight", np.float32)])
    module.kernel("by_value")(out, np.array([1, 2, 3, 4], np.float32), pair, 0.25, -(2**45), grid=1)
    assert out.tolist() == [1, 2, 3, 4, 1.5, 0.25, -32]
    with pytest.raises(gcnsim.ArgumentError, match="12 bytes, but the kernel takes a value of 16"):
        module.kernel("by_value")(out, np.zeros(3, np.float32), pair.tobytes(), 0, 0, grid=1)


def test_local_pointer(module):
    data = np.arange(128, dtype=np.uint32)
    module.kernel("reverse")(data, gcnsim.local(512), grid=128, block=128)
    assert data.tolist() == list(range(127, -1, -1))


def test_a_parameter_with_the_name_of_an_option(module):
    out = np.zeros(4, np.uint32)
    module.kernel("shifted")(out, 10, grid=2, offset=2)
    assert out.tolist() == [0, 0, 12, 13]
    with pytest.raises(gcnsim.ArgumentError, match="give it by position"):
        module.kernel("shifted")(out, offset=10, grid=2)


def test_a_table_of_host_addresses(module):
    a, b, out = np.array([7], np.uint32), np.array([8, 9], np.uint32), np.zeros(2, np.uint32)
    table = np.array([b.ctypes.data + 4, a.ctypes.data], np.uint64)
    module.kernel("gather")(table, out, grid=2, memory={"a": a, "b": b})
    assert out.tolist() == [9, 7]
    with pytest.raises(gcnsim.KernelError):
        module.kernel("gather")(table, out, grid=2)


def test_images(kernels):
    invert = gcnsim.load(kernels.parent / "tests/python/kernels.cl", target="gfx900").kernel("invert")
    source = np.arange(3 * 5 * 4, dtype=np.uint8).reshape(3, 5, 4)
    result = np.zeros_like(source)
    invert(gcnsim.Image(source), gcnsim.Image(result), grid=(5, 3))
    assert (result == 255 - source).all()
    with pytest.raises(gcnsim.ArgumentError, match=r"image2d_t to\): .*not contiguous"):
        invert(gcnsim.Image(source), gcnsim.Image(result[::-1]), grid=(5, 3))


def test_ml_dtypes(module, saxpy):
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    source, result = np.array([1, 2], bfloat16), np.zeros(2, bfloat16)
    module.kernel("copy_bits")(source, result, bfloat16(-0.0), grid=2)
    assert result.tolist() == [-1, -2]
    with pytest.raises(gcnsim.ArgumentError, match="holds bfloat16, but the kernel reads float32"):
        saxpy(source, floats()[1], 1.0, 1, grid=1)


def test_pytorch(module, saxpy):
    torch = pytest.importorskip("torch")
    source, result = torch.tensor([1, 2], dtype=torch.bfloat16), torch.zeros(3, dtype=torch.bfloat16)
    module.kernel("copy_bits")(source, result[1:], 0x8000, grid=2)
    assert result.tolist() == [0, -1, -2]
    with pytest.raises(gcnsim.ArgumentError, match=r"float\* x.*detach"):
        saxpy(torch.zeros(1, requires_grad=True), floats()[1], 1.0, 1, grid=1)


def test_an_error_has_the_command_lines_text_and_keys(saxpy, kernels):
    with pytest.raises(gcnsim.KernelError) as failure:
        saxpy(*floats(100), 1.0, 128, grid=128)
    command = [sys.executable, "-m", "gcnsim", kernels / "saxpy.cl", "--target=gfx942", "--grid=128", "--json"]
    command += ["--arg=iota:f32:100", "--arg=zeros:f32:100", "--arg=1", "--arg=128"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    (finding,), (expected,) = failure.value.findings, json.loads(done.stdout)["findings"]
    assert (finding.check, finding.line, finding.wave, finding.lanes[0]) == ("bounds", 10, 1, 36)
    assert (finding.rule, finding.step, finding.pc) == (expected["rule"], expected["step"], int(expected["pc"], 16))

    def without_addresses(text):
        return [word for word in text.split() if not word.startswith("0x")]

    assert without_addresses(str(finding)) == without_addresses(done.stderr.split(f"\n  {gcnsim._program.PROGRAM}")[0])
    copy = pickle.loads(pickle.dumps(failure.value))
    assert (str(copy), copy.findings) == (str(failure.value), failure.value.findings)


def test_checks_suppressions_and_strict(module, tmp_path):
    racy, split, out = module.kernel("racy"), module.kernel("split"), np.zeros(128, np.uint32)
    with pytest.raises(gcnsim.KernelError, match=r"\[race\]"):
        racy(out, groups=2)
    assert not racy(out, groups=2, check=False).findings
    assert not racy(out, groups=2, check=["all", "-race"]).findings
    (tmp_path / "known.yaml").write_text("- check: race\n  reason: a test\n")
    assert racy(out, groups=2, suppress=tmp_path / "known.yaml").suppressed[0].check == "race"
    with gcnsim.configured(check=False):
        racy(out, groups=2)
    with pytest.raises(gcnsim.KernelError):
        racy(out, groups=2)

    with pytest.warns(gcnsim.KernelWarning, match=r"\[barrier\]") as caught:
        assert split(out, grid=128, block=128).findings[0].severity == "warning"
    assert caught[0].filename == __file__
    with pytest.raises(gcnsim.KernelError):
        split(out, grid=128, block=128, strict=True)


def test_schedules(module):
    totals = {name: np.zeros(1, np.uint32) for name in ("in-order", "interleaved")}
    for name, total in totals.items():
        assert module.kernel("count_waves")(total, grid=256, block=256, check=False, schedule=name).schedule == name
    assert (totals["in-order"][0], totals["interleaved"][0]) == (4, 1)
    with pytest.raises(gcnsim.KernelError, match=r"The schedule was random:\d+"):
        module.kernel("racy")(totals["in-order"], groups=2, schedule="random")


def test_printf(module, capsys):
    assert module.kernel("greet")(7, grid=2).printed == "hello 7\nhello 7\n"
    assert capsys.readouterr().out == "hello 7\nhello 7\n"


def test_profile_and_trace(saxpy, tmp_path):
    report = saxpy(*floats(128), 2.0, 128, grid=128, block=64, profile=True, trace=tmp_path / "a b", trace_group=1)
    assert sum(row["instructions"] for row in report.profile["by_instruction"]) == report.wave_instructions
    assert report.trace.summary()["steps"] == report.wave_instructions // 2
    (store,) = [access for step in report.trace.steps(lane=3) for access in step["accesses"] if access["write"]]
    assert int(store["value"], 16) == np.float32(2 * 67 + 1).view(np.uint32)
    plain = saxpy(*floats(), 2.0, 64, grid=64)
    assert (plain.profile, plain.trace) == (None, None)
    with pytest.raises(gcnsim.InputError):
        list(gcnsim.Trace(__file__).steps())


def test_an_error_leads_to_the_viewer(saxpy, tmp_path):
    with pytest.raises(gcnsim.KernelError, match=r"To open the viewer there, .*trace.group=.?1,0,0"):
        saxpy(*floats(100), 1.0, 128, grid=128, block=64)
    with pytest.raises(gcnsim.KernelError, match=r"-m gcnsim view \S+run.trace --workgroup 1 --wave 0") as failure:
        saxpy(*floats(100), 1.0, 128, grid=128, block=64, trace=tmp_path / "run.trace", trace_group="1,0,0")
    failure.value.view("--screenshot", str(tmp_path / "view.png"))
    assert (tmp_path / "view.png").read_bytes().startswith(b"\x89PNG")


def test_source_text_and_variables():
    source = "global uint total = START;\nkernel void add(uint n) { total += n; }"
    module = gcnsim.compile(source, "opencl", flags="-DSTART=5 -cl-std=CL2.0")
    module.kernel()(2, grid=1)
    total, fresh = module.variable("total", np.uint32), module.copy().variable("total", np.uint32)
    total += 100
    module.kernel("add")(1, grid=1)
    del module
    assert (total[0], fresh[0]) == (108, 5)


def test_a_kernel_without_metadata_from_bytes(kernels, tmp_path):
    source = """
        .text
        store:
            s_load_dwordx4 s[4:7], s[0:1], 0
            v_mov_b32 v1, 0
            s_waitcnt lgkmcnt(0)
            v_mov_b32 v0, s6
            global_store_dword v1, v0, s[4:5]
            s_endpgm
        .rodata
        .amdhsa_kernel store
            .amdhsa_user_sgpr_kernarg_segment_ptr 1
            .amdhsa_kernarg_size 16
            .amdhsa_next_free_sgpr 8
            .amdhsa_next_free_vgpr 2
        .end_amdhsa_kernel
    """
    (tmp_path / "store.s").write_text(source)
    subprocess.run([sys.executable, "-m", "gcnsim", "asm", "store.s", "-o", "store.o"], cwd=tmp_path, check=True)
    store, out = gcnsim.load((tmp_path / "store.o").read_bytes()).kernel(), np.zeros(1, np.float32)
    store(out, np.float32(1.5), np.uint32(0), grid=1)
    assert out[0] == 1.5
    with pytest.raises(gcnsim.ArgumentError, match="no metadata"):
        store(out, 1.5, grid=1)


def test_tritons_json_gives_the_block(kernels, tmp_path):
    (tmp_path / "k.cl").write_text((kernels / "saxpy.cl").read_text())
    (tmp_path / "k.json").write_text('\ufeff{"name": "saxpy", "num_warps": 3, "shared": 0}', encoding="utf-8")
    kernel, (x, y) = gcnsim.load(tmp_path / "k.cl").kernel(), floats(256)
    kernel(x, y, 1.0, 256, groups=1)
    assert (y[191], y[192]) == (192, 1)
    with pytest.raises(gcnsim.InputError, match="for a block of 192"):
        kernel(x, y, 1.0, 256, groups=1, block=64)


def test_description(saxpy):
    assert repr(saxpy) == "<Kernel saxpy(float* x, float* y, float a, uint n)>"
    assert saxpy.parameters[1] == gcnsim.Parameter("y", "buffer", "float*", "float32", 8)
    assert saxpy.module.target == "gfx942"
    assert "gfx942" in gcnsim.TARGETS


@pytest.mark.parametrize(
    ("action", "kind", "message"),
    [
        (lambda: gcnsim.load("missing.cl"), gcnsim.InputError, "cannot open 'missing.cl'"),
        (lambda: gcnsim.load(b"\x7fELF"), gcnsim.InputError, "<bytes>"),
        (lambda: gcnsim.load("kernel void k() {\n}"), gcnsim.InputError, "gcnsim.compile"),
        (lambda: gcnsim.load("a\0.cl"), gcnsim.InputError, "null"),
        (lambda: gcnsim.load("k.cl", traget="gfx900"), TypeError, "did you mean 'target'"),
        (lambda: gcnsim.compile("s_nop 0\nv_bogus v0", "asm"), gcnsim.InputError, "<source>.s:2"),
        (lambda: gcnsim.compile("s_nop 0", "asm", target="gfx1100"), gcnsim.UnsupportedError, "gfx1100"),
        (lambda: gcnsim.compile("", "cuda"), gcnsim.InputError, "opencl"),
        (lambda: gcnsim.configure(target="gfx9000"), gcnsim.InputError, "gfx9000"),
    ],
)
def test_bad_input(action, kind, message):
    with pytest.raises(kind, match=message):
        action()
