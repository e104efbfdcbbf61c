"""The pytest plugin."""

import shutil
import sys
from pathlib import Path

import pytest

CASES = """
target: [gfx803, gfx900]
asm: v_add_f32 v2, v0, v1
cases:
  - name: right
    given: {v0: 1.0, v1: 2.0}
    expect: {v2: 3.0}
  - name: --wrong
    given: {v0: 1.0, v1: 2.0}
    expect: {v2: 4.0}
"""

TESTS = """
import numpy as np

def test_target(simulator):
    assert simulator.target == simulator.load("kernels.cl").target == simulator.wave("s_nop 0").target == "gfx90a"

def test_race(simulator):
    simulator.load("kernels.cl").kernel("racy")(np.zeros(1, np.uint32), groups=2)

def test_warning(simulator):
    simulator.load("kernels.cl").kernel("split")(np.zeros(128, np.uint32), grid=128, block=128)
    assert not simulator.reports[0].findings
"""


@pytest.fixture
def run(pytester):
    return lambda *words: pytester.run(sys.executable, "-m", "pytest", *words)


def test_the_fixture_and_findings_under_xdist(pytester, run):
    folder = pytester.mkdir("below")
    shutil.copy(Path(__file__).with_name("kernels.cl"), folder)
    (folder / "test_kernels.py").write_text(TESTS)
    (folder / "add.test.yaml").write_text(CASES.replace("gfx803", "gfx90a"))
    result = run("-n2", "--gcnsim=gfx90a", "--gcnsim-trace=traces")
    result.assert_outcomes(passed=2, failed=3)
    result.stdout.fnmatch_lines(
        ["E*gcnsim.KernelError: *kernels.cl:*error:*race?", "E*-m gcnsim view *test_race-*.trace*"]
    )
    result.stdout.fnmatch_lines(["*- gcnsim -*", "*kernels.cl:*warning:*barrier?"])
    assert sorted(path.name.split("-")[0] for path in pytester.path.glob("traces/*")) == ["test_race", "test_warning"]


def test_test_files(pytester, run):
    pytester.makefile(".test.yaml", add=CASES, broken="cases: [{nmae: x}]")
    result = run("-v", "--continue-on-collection-errors")
    result.assert_outcomes(passed=2, failed=2, errors=1)
    result.stdout.fnmatch_lines(
        ["add.test.yaml::right?gfx803? PASSED*", "*broken.test.yaml:1:*", "*add.test.yaml:9:*v2*"]
    )


def test_options_reach_test_files(pytester, run):
    hasty = "asm: |\n  v_mov_b32 v1, 1\n  v_mov_b32_dpp v2, v1 row_shr:1\ncases:\n  - expect: {v1: 1}"
    pytester.makefile(".test.yaml", hasty=hasty, other_targets=CASES)
    run("--gcnsim=gfx906").assert_outcomes(failed=1)
    run(
        "--gcnsim=gfx906", "--gcnsim-check=all,-hazard", "--gcnsim-schedule=interleaved", "--gcnsim-approximate=low"
    ).assert_outcomes(passed=1)


def test_a_bad_target(run):
    result = run("--gcnsim=gfx9000")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*gfx9000*"])
