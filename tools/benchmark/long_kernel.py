"""A generated kernel of any length, for measuring how time and memory grow with the code."""

from pathlib import Path

from toolchain import compile_source

HOT_WAVES = 4096
ONCE = ("--grid", "64")
HOT = ("--grid", str(64 * HOT_WAVES), "--block", "64")

# The branches depend on the workgroup's number, and the result is stored, so a compiler can leave nothing out.
START = """
.text
.globl long
.p2align 8
.type long,@function
long:
    v_mov_b32 v1, s0
"""
BLOCK = """
    v_xor_b32 v2, {number}, v1
    v_mad_u32_u24 v1, v2, v0, v1
    s_bitcmp0_b32 s0, {bit}
    s_cbranch_scc1 .Lskip{number}
    v_add_u32 v1, v2, v1
.Lskip{number}:
"""
BLOCK_INSTRUCTIONS = 5
END = """
    v_lshlrev_b32 v0, 2, v0
    ds_write_b32 v0, v1
    s_endpgm
.rodata
.p2align 6
.amdhsa_kernel long
    .amdhsa_next_free_vgpr 3
    .amdhsa_next_free_sgpr 1
    .amdhsa_group_segment_fixed_size 256
.end_amdhsa_kernel
"""


def long_kernel(instructions: int, folder: Path) -> Path:
    """A code object for gfx900 with no loop. Launch it with the options ONCE or HOT."""
    bits = HOT_WAVES.bit_length() - 1
    blocks = (BLOCK.format(number=number, bit=number % bits) for number in range(instructions // BLOCK_INSTRUCTIONS))
    source = folder / f"long{instructions}.s"
    source.write_text(START + "".join(blocks) + END)
    return compile_source(source, source.with_suffix(".hsaco"), "gfx900")
