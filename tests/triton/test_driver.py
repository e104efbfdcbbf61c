"""Triton's kernels on the simulator. `tools/dev triton` runs these, with --gcnsim=gfx942."""

import inspect
import json
import subprocess
import sys
import threading
from pathlib import Path

import gcnsim
import gcnsim.triton
import numpy as np
import pytest
import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor


@pytest.fixture
def target(request):
    gcnsim.triton.activate(request.param)
    yield request.param
    gcnsim.triton.activate("gfx942")


@triton.jit
def double(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(x_ptr + offsets, mask=offsets < n)
    tl.store(out_ptr + offsets, 2 * x, mask=offsets < n)


@triton.jit
def total(x_ptr, out_ptr, BLOCK: tl.constexpr):
    tl.store(out_ptr, tl.sum(tl.load(x_ptr + tl.arange(0, BLOCK))))


@triton.jit
def matmul(a_ptr, b_ptr, c_ptr, K, M: tl.constexpr, N: tl.constexpr, STEP: tl.constexpr):
    rows, columns, steps = tl.arange(0, M), tl.arange(0, N), tl.arange(0, STEP)
    a_ptrs, b_ptrs = a_ptr + rows[:, None] * K + steps[None, :], b_ptr + steps[:, None] * N + columns[None, :]
    c = tl.zeros((M, N), tl.float32)
    for _ in range(K // STEP):
        c = tl.dot(tl.load(a_ptrs), tl.load(b_ptrs), c)
        a_ptrs += STEP
        b_ptrs += STEP * N
    tl.store(c_ptr + rows[:, None] * N + columns[None, :], c)


@pytest.mark.parametrize("target", gcnsim.triton.TARGETS, indirect=True)
def test_each_target_with_lds(target):
    x, out = torch.arange(1024, device="cuda"), torch.zeros(1, dtype=torch.int64, device="cuda")
    kernel = total[(1,)](x, out, 1024, num_warps=8)
    assert out.item() == 1023 * 512
    assert kernel.metadata.shared and target in kernel.asm["amdgcn"]


def test_a_finding_names_the_tensor_and_the_line():
    x, out = torch.ones(128, device="cuda"), torch.empty(100, device="cuda")
    with pytest.raises(gcnsim.KernelError, match="'out_ptr'") as failure:
        double[(1,)](x, out, 128, 128)
    lines, first = inspect.getsourcelines(double.fn)
    finding = failure.value.findings[0]
    assert (Path(finding.file).name, finding.line) == ("test_driver.py", first + len(lines) - 1)


def test_a_race_between_programs():
    @triton.jit
    def count(counter_ptr):
        tl.store(counter_ptr, tl.load(counter_ptr) + 1)

    with pytest.raises(gcnsim.KernelError, match=r"counter_ptr.*\[race\]"):
        count[(2,)](torch.zeros(1, dtype=torch.int32, device="cuda"), num_warps=1)


def test_races_within_a_program():
    @triton.jit
    def reverse(x_ptr, out_ptr):
        offsets = tl.arange(0, 256)
        tl.store(x_ptr + offsets, offsets)
        tl.store(out_ptr + offsets, tl.load(x_ptr + 255 - offsets))

    x = torch.ones(256, dtype=torch.int32, device="cuda")
    with pytest.warns(gcnsim.KernelWarning, match="race"):
        double[(1,)](x, x, 128, 128)
    with pytest.raises(gcnsim.KernelError, match="race"):
        reverse[(1,)](x, torch.empty_like(x))


def test_views_and_an_empty_grid():
    data = torch.arange(8.0, device="cuda")
    double[(1,)](data[:4], data[4:], 4, 128)
    double[(0,)](data, data, 8, 128)
    assert data.tolist() == [0, 1, 2, 3, 0, 2, 4, 6]
    data.resize_(100)


def test_a_table_of_pointers():
    @triton.jit
    def gather(table_ptr, out_ptr):
        address = tl.load(table_ptr + tl.program_id(0)).to(tl.pointer_type(tl.float32))
        tl.store(out_ptr + tl.program_id(0), tl.load(address))

    parts = [torch.full((1,), value, device="cuda") for value in (3.0, 5.0)]
    out = torch.zeros(2, device="cuda")
    gather[(2,)](torch.tensor([part.data_ptr() for part in parts], device="cuda"), out)
    assert out.tolist() == [3, 5]


def test_tuples_descriptors_and_numbers():
    @triton.jit
    def mixed(source, parts, wide, flag):
        block = source.load([0, 0]) * parts[1][0] + parts[1][2] + (wide >> 40) + flag
        tl.store(parts[0] + tl.arange(0, 4)[:, None] * 8 + tl.arange(0, 8)[None, :], block)

    x, out = torch.arange(24.0, device="cuda").reshape(3, 8), torch.empty(4, 8, device="cuda")
    mixed[(1,)](TensorDescriptor.from_tensor(x, [4, 8]), (out, (0.5, None, -7)), 3 << 40, True)
    assert torch.equal(out, torch.cat([x, torch.zeros(1, 8)]) * 0.5 - 3)


def test_autotuning_counts_instructions():
    tuned = triton.autotune([triton.Config({"BLOCK": size}) for size in (128, 1024)], key=[])(double)
    x, out = torch.ones(1024, device="cuda"), torch.empty(1024, device="cuda")
    reports = []
    with gcnsim.on_report(reports.append):
        tuned[lambda meta: (1024 // meta["BLOCK"],)](x, out, 1024)
    assert tuned.best_config.kwargs == {"BLOCK": 1024}
    assert [times[0] for times in tuned.configs_timings.values()] == [each.wave_instructions for each in reports[:2]]


def test_cuda_behaves_as_other_memory():
    host = np.ones(4, np.float32)
    x = torch.from_numpy(host).to("cuda")
    before = x.cpu()
    double[(1,)](x, x.cuda(), 4, 256)
    assert (host.tolist(), before.tolist(), x.tolist()) == ([1] * 4, [1] * 4, [2] * 4)
    assert x.is_cuda and x.device == torch.device("cuda:0") and torch.cuda.is_available()
    with torch.cuda.device(x.device), torch.device("cuda"):
        layer = torch.nn.Linear(4, 2).cuda().to(x.device)
    noise = torch.rand(4, device=x.device, generator=torch.Generator(device="cuda").manual_seed(1))
    layer(x + noise).sum().backward()
    torch.optim.Adam(layer.parameters()).step()
    assert "cuda" not in repr(x.new_zeros(1, device=0).numpy())


def test_backward_and_other_threads():
    class Double(torch.autograd.Function):
        @staticmethod
        def forward(context, x):
            out = torch.empty(4, device="cuda")
            double[(1,)](x.contiguous(), out, 4, 128)
            return out

        backward = forward

    x = torch.ones(4, device="cuda", requires_grad=True)
    thread = threading.Thread(target=lambda: Double.apply(x).sum().backward())
    thread.start()
    thread.join()
    assert x.grad.tolist() == [2] * 4


def test_the_ping_pong_matmul():
    a, b = (torch.randint(-2, 3, shape, device="cuda").half() for shape in ((256, 256), (256, 128)))
    c = torch.empty(256, 128, device="cuda")

    def launch():
        return matmul[(1,)](a, b, c, 256, 256, 128, 64, num_warps=8, num_stages=2, matrix_instr_nonkdim=16)

    with pytest.warns(gcnsim.KernelWarning, match="fault of Triton's compiler") as caught:
        assert "cond_barrier" in launch().asm["ttgir"]
    assert torch.equal(c, a.float() @ b.float())
    assert all("[waitcnt]" in str(warning.message) for warning in caught)
    with gcnsim.configured(strict=True), pytest.raises(gcnsim.KernelError, match="--accept-compiler-faults"):
        launch()
    with gcnsim.configured(strict=True, suppress=gcnsim.triton.COMPILER_FAULTS):
        launch()


def test_the_command_line_reads_tritons_json(tmp_path):
    x, out = torch.arange(1024), torch.zeros(1, dtype=torch.int64)
    files = total[(1,)](x, out, 1024, num_warps=8).metadata_group
    command = [sys.executable, "-m", "gcnsim", files["total.hsaco"], "--arg=iota:i64:1024", "--arg=zeros:i64:1"]
    done = subprocess.run([*command, f"--save=1={tmp_path}/out.npy", "--json"], capture_output=True, check=True)
    assert not json.loads(done.stdout)["findings"]
    assert np.load(tmp_path / "out.npy")[0] == 1023 * 512


def test_the_block_is_known_without_the_json():
    code = double[(1,)](torch.ones(256), torch.ones(256), 256, 256).asm["hsaco"]
    x, out = np.ones(256, np.float32), np.zeros(256, np.float32)
    gcnsim.load(code).kernel()(x, out, 256, None, None, groups=1)
    assert (out == 2).all()


def test_a_script(tmp_path):
    (tmp_path / "script.py").write_text(
        "import sys, torch, triton, triton.language as tl\n"
        + inspect.getsource(double.fn)
        + "x = torch.ones(int(sys.argv[1]), device='cuda')\n"
        + "triton.testing.perf_report([None])(None).run()\n"
        + "print(triton.runtime.driver.active.get_current_target().arch)\n"
        + "double[(1,)](x, x, 128, 128)\n"
    )
    command = [sys.executable, "-m", "gcnsim.triton", "--target", "gfx90a", "--trace", "run.trace", "script.py", "100"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (1, "gfx90a\n"), done.stderr
    assert "script.py:5: error: " in done.stderr and "-m gcnsim view " in done.stderr
    assert "benchmarks are skipped" in done.stderr and "jit.py" not in done.stderr
