"""Shaders and failing tests for the debugger's and the viewer's tests, with values that can be worked out by hand."""

import numpy as np
from support import ROOT

from rendering import write_png  # isort: skip

# Red is x / 16 and green is y / 16, at the pixel's centre. Blue and alpha are the packed pair (0, 1).
RAMP = """\
    s_mov_b32 m0, s0
    s_nop 0
    v_interp_p1_f32 v2, v0, attr0.x
    v_interp_p2_f32 v2, v1, attr0.x
    v_interp_p1_f32 v3, v0, attr0.y
    v_interp_p2_f32 v3, v1, attr0.y
    v_cvt_pkrtz_f16_f32 v4, v2, v3
    v_mov_b32 v5, 0x3c000000
    v_cmpx_neq_f32 vcc, 0x3f780000, v2 ; the last column is discarded
    exp mrt0 v4, v4, v5, v5 done compr vm
    s_endpgm
"""

PICTURE_TEST = """\
stage: pixel
file: ramp.s
target: gfx900
attributes: {attr0.x: [0.0, 1.0, 0.0], attr0.y: [0.0, 0.0, 1.0]}
cases:
  - {name: ramp, expect: {picture: want.png}}
"""

VALUE_TESTS = """\
target: gfx900
cases:
  - name: passes
    asm: v_add_u32 v1, 1, v0
    given: {v0: 1}
    expect: {v1: 2}
  - name: register
    asm: v_add_u32 v1, 1, v0
    given: {v0: 1}
    expect: {v1: {5: 9, 40: 8}}
  - name: memory
    file: KERNELS/squares.s
    grid: 128
    args: [zeros:u32:128]
    expect: {out: {70: 4901, 100: 7}}
"""


def ramp(x, y):
    return (0, 0, 0, 0) if x == 15 else (int((x + 0.5) / 16 * 255 + 0.5), int((y + 0.5) / 16 * 255 + 0.5), 0, 255)


def expected_ramp(x, y):
    """The test wants more green in pixel 9,5."""
    return (151, 200, 0, 255) if (x, y) == (9, 5) else ramp(x, y)


def picture_of(color_at):
    return np.array([[color_at(x, y) for x in range(16)] for y in range(16)], np.uint8)


def write_examples(test):
    test.write("ramp.s", RAMP)
    write_png(test.folder / "want.png", picture_of(expected_ramp))
    test.write("ramp.test.yaml", PICTURE_TEST)
    test.write("values.test.yaml", VALUE_TESTS.replace("KERNELS", str(ROOT / "kernels")))
