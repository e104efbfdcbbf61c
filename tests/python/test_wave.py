"""Bare waves."""

import gcnsim
import numpy as np
import pytest


def test_registers_are_arrays():
    wave = gcnsim.Wave("v_add_f32 v2, v0, v1", target="gfx900")
    wave["v0"], wave["v1"] = np.arange(64, dtype=np.float32), 1.0
    assert wave.run().wave_instructions >= 1
    assert wave["v2"].view(np.float32).tolist() == list(range(1, 65))
    with pytest.raises(ValueError, match="read-only"):
        wave["v2"][0] = 1


@pytest.mark.parametrize(
    ("register", "value", "expected"),
    [
        ("s0", -1, 0xFFFFFFFF),
        ("s0", 1.0, 0x3F800000),
        ("s0", np.float16(1), 0x3C00),
        ("s[0:1]", 1.0, 0x3FF << 52),
        ("s[0:1]", [1, 2], 2 << 32 | 1),
        ("s[0:3]", 1 << 96 | 5, [5, 0, 0, 1]),
        ("exec", 2**63, 2**63),
        ("v0", [1, -2], [1, 0xFFFFFFFE] + [0] * 62),
        ("v0", np.arange(64), list(range(64))),
        ("v[0:1]", [-1, 2**63 + 1], [2**64 - 1, 2**63 + 1] + [0] * 62),
        ("v[0:2]", np.ones((64, 3), np.float32), [[0x3F800000] * 3] * 64),
    ],
)
def test_values(register, value, expected):
    wave = gcnsim.Wave("s_nop 0")
    wave[register] = value
    assert wave[register].tolist() == expected


@pytest.mark.parametrize(
    ("register", "value"),
    [
        ("v0", 2**32),
        ("v0", np.zeros(65)),
        ("v0", "text"),
        ("v0", None),
        ("v[0:1]", np.float32(1)),
        ("s0", [1, 2]),
        ("w0", 1),
    ],
)
def test_bad_values(register, value):
    with pytest.raises(gcnsim.InputError, match=register[:2].replace("[", "")):
        gcnsim.Wave("s_nop 0")[register] = value


def test_memory_and_lds():
    wave = gcnsim.Wave("""
        ds_read_b32 v1, v0
        s_waitcnt lgkmcnt(0)
        global_store_dword v0, v1, s[0:1]
        ds_write_b32 v0, v0 offset:256
    """)
    out = np.zeros(64, np.float32)
    wave["v0"], wave["s[0:1]"] = 4 * np.arange(64), wave.map(out)
    wave.write_lds(np.full(64, 1.5, np.float32))
    wave.run()
    assert (out == 1.5).all()
    assert wave.read_lds(3, offset=256).tolist() == [0, 4, 8]
    with pytest.raises(gcnsim.InputError):
        wave.read_lds(1, offset=1 << 20)


def test_steps_and_mode():
    wave = gcnsim.Wave("v_add_f32 v0, v0, v1\nv_mov_b32 v0, 0", mode={"rounding": "up"})
    wave["v0"], wave["v1"] = 1.0, 2.0**-30
    start = wave.pc
    wave.step()
    assert (wave["v0"][0], wave.pc - start, wave.is_finished) == (0x3F800001, 4, False)
    wave.run()
    assert (wave["v0"][0], wave.is_finished) == (0, True)


def test_approximate():
    results = []
    for side in ("low", "high"):
        wave = gcnsim.Wave("v_rcp_f32 v1, v0", approximate=side)
        wave["v0"] = 3.0
        assert wave.run().approximate == ("v_rcp_f32",)
        results.append(float(wave["v1"].view(np.float32)[0]))
    assert results[0] < 1 / 3 < results[1]


def test_a_function_of_a_module():
    source = "define i32 @triple(i32 %x) {\n  %y = mul i32 %x, 3\n  ret i32 %y\n}"
    wave = gcnsim.Wave(gcnsim.compile(source, "llvm"), function="triple")
    wave["v0"] = np.arange(64)
    wave.run()
    assert wave["v0"][21] == 63


def test_a_check_fails():
    wave = gcnsim.Wave("v_mov_b32 v1, 1\nv_mov_b32_dpp v2, v1 row_shr:1")
    with pytest.raises(gcnsim.KernelError, match=r"<source>.s:2: error: .*\[hazard\]"):
        wave.run()


def test_the_step_limit_and_going_on(tmp_path):
    wave = gcnsim.Wave("again: s_add_u32 s0, s0, 1\ns_cmp_lt_u32 s0, 100002\ns_cbranch_scc1 again", check=False)
    with pytest.raises(gcnsim.KernelError, match="300000"):
        wave.run(max_steps=300_000)
    assert wave["s0"] == 100_000
    report = wave.run(trace=tmp_path / "rest.trace")
    assert [step["writes"]["s0"] for step in report.trace.steps() if "s0" in step["writes"]] == [100_001, 100_002]
