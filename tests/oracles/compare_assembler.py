#!/usr/bin/python3
"""Compare `gcnsim asm --bytes` with llvm-mc over every opcode, with random operands and modifiers.

The texts are llvm-mc's own, for the random instructions that compare_printer.py finds. Three things are checked:

  valid      each text gives llvm-mc's bytes
  printed    what `gcnsim disasm` prints for those bytes assembles to them again
  rewritten  texts with another spelling, operand, constant or modifier, many of them wrong, are refused by both
             or give the same bytes
"""

import argparse
import os
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable

from compare_printer import Case, Llvm, as_list, cases_for, parse_options

OPERANDS = """v1 v255 v256 v[2:3] v[3:4] v[4:6] v[4:7] v[254:257] v[5] [v6,v7] a1 a[2:3] a[4:7] acc2 s1 s101 s103 s[2:3]
    s[3:4] s[4:7] s[2:5] s[8:15] [s4,s5] vcc vcc_lo vcc_hi exec exec_lo m0 flat_scratch flat_scratch_hi xnack_mask tba
    ttmp3 ttmp[4:5] ttmp15 scc vccz shared_base lds_direct null off -v1 |v1| -|s1| abs(v1) neg(v1) neg(abs(s2)) sext(v1)
    0 1 64 65 -1 -16 -17 255 256 0xffff 0x10000 -32768 -32769 0xfffff 0x100000 0xffffffff 0xfffffff0 0x100000000 0x3c00
    0x3f80 0x3f800000 0x3ff00000 0x3ff0000000000000 0x3e22f983 0.0 -0.0 0.5 -4.0 1.5 0.1 0.15915494 65504.0 65520.0 1e-7
    1e40 neg(1.0) neg(2) -|0.5| |-3.0| lit(1) lit(1.0) 2*3+1 (1<<4)|3 0b101 017"""
MODIFIERS = """clamp mul:2 div:2 mul:3 op_sel:[1,0] op_sel:[0,1,1] op_sel:[1,0,0,1] op_sel_hi:[0,1] op_sel_hi:[1,0,1]
    neg_lo:[1,0,1] neg_hi:[0,1] glc slc sc0 sc1 nt scc tfe lds gds offen idxen addr64 offset:1 offset:4095 offset:4096
    offset:-1 offset:-4097 offset:65536 offset0:255 offset1:256 dst_sel:BYTE_1 src0_sel:WORD_1 src1_sel:BYTE_3 row_shl:1
    row_ror:16 row_bcast:31 row_newbcast:2 wave_shr:1 row_mirror bound_ctrl:0 high d16 a16 r128 unorm cbsz:1 abid:16
    blgp:2 compr"""

Rewrite = Callable[[random.Random, str], str]


def replace_operand(rng: random.Random, text: str) -> str:
    places = list(re.finditer(r"(?<=, )[^ ,]+|(?<=^\w{%d} )[^ ,]+" % len(text.split()[0]), text))  # noqa: UP031
    if not places:
        return text
    place = rng.choice(places)
    return text[: place.start()] + rng.choice(OPERANDS.split()) + text[place.end() :]


def drop_suffix(_: random.Random, text: str) -> str:
    return re.sub(r"^(\w+)_(e32|e64|sdwa|dpp)\b", r"\1", text)


def change_suffix(rng: random.Random, text: str) -> str:
    return re.sub(r"^v_\w+", lambda name: name[0] + rng.choice(("_e32", "_e64", "_sdwa")), drop_suffix(rng, text))


def drop_word(rng: random.Random, text: str) -> str:
    words = text.split()
    if len(words) > 1:
        del words[rng.randrange(1, len(words))]
    return " ".join(words).rstrip(",")


def set_modifier(rng: random.Random, text: str) -> str:
    """It replaces the others, since LLVM wants them in one order and gcnsim takes any."""
    mnemonic, *words = text.replace(", ", ",").split()
    operands = " ".join(words[: 2 if mnemonic == "exp" else 1]).replace(",", ", ")
    return f"{mnemonic} {operands} {rng.choice(MODIFIERS.split())}"


def respell(rng: random.Random, text: str) -> str:
    text = re.sub(r"\|([^|]+)\|", r"abs(\1)", text)
    text = re.sub(r"-(abs\([^)]+\)|[vs]\d+)", r"neg(\1)", text)
    text = re.sub(r"\bsrc_", "", re.sub(r"\b([vs])(\d+)\b", r"\1[\2]", text))
    return re.sub(r"^\w+", lambda name: name[0].upper(), text) if rng.random() < 0.5 else text


REWRITES: list[Rewrite] = [*[replace_operand] * 5, drop_suffix, change_suffix, drop_word, *[set_modifier] * 2, respell]

# Where the two differ on purpose, as patterns for "TEXT => ANSWER". docs/assembler.md gives the reasons.
ONLY_LLVM_ACCEPTS = [
    # It cuts off a number, or makes bytes that mean something else.
    r"=> error: (the immediate|offset[01]?|abid|the offset) must be from",
    r"^s_.*=> error: expected (a number|an integer)",
    r"=> error: expected .*, not '(scc|vccz|shared_base|exec|-?0.0)'",
    r"lit\(.*=> error: .*literal",
    r"=> error: '0xffff' needs a literal",
    r"(row_|quad_perm|wave_).*=> error: expected (a VGPR|2 VGPRs)",
    r"^v_cvt_scalef32_sr_pk_fp4_f32.*=> error: expected 2 VGPRs",
]
ONLY_GCNSIM_ACCEPTS = [
    r"^v_cmp.*(row_|quad_perm|wave_)",
    r"^image_",
    r"^v_(add|sub)\w*_[iu]32\w* \S+, (?!vcc)\S+, \S+ =>",  # the carry is left out
    r"^global_.*(v\[\d+:\d+\]|\[v\d+,v\d+\]),.* s\[",  # the offset from a scalar base is a pair, as up to LLVM 11
    r"^ds_gws.* gds offset|^exp .* (done|vm|compr) ",
    r"^s_cbranch_join shared_base|^v_cvt_(pk_)?f32_[bf][fp]8.* (clamp|mul|div|sext)",
    r"^v_cvt_(rpi|flr)_i32_f32.* clamp|^v_frexp_exp_i32_f32.* clamp|^v_cmp\w+ (neg\(|-?\|)",
    r"^v_(read|write)lane_b32_e64",
    r"^v_(cvt_f32|madak|madmk|ldexp)_f16|_[iu]16.* 0\.15915494",
]
# LLVM treats the first one's sources as packed in only some forms, drops the second one's scc, and gives the third
# the lower half of a double.
UNSETTLED = r"^v_pk_fmac_f16|^buffer_atomic_.*_f64.* scc|^s_setreg_imm32_b32.*\), \S*(\.|\de)"


def run_filter(command: str, target: str, lines: list[str]) -> list[str]:
    return subprocess.run(
        [os.environ.get("GCNSIM", "gcnsim"), command, "--target", target, "--bytes"],
        input="".join(f"{line}\n" for line in lines),
        capture_output=True,
        text=True,
        check=True,
    ).stdout.splitlines()


def is_intended(text: str, wanted: Case | None, answer: str) -> bool:
    if re.search(UNSETTLED, text):
        return True
    if wanted and not answer.startswith("error"):
        return False
    patterns = ONLY_LLVM_ACCEPTS if wanted else ONLY_GCNSIM_ACCEPTS
    return any(re.search(pattern, f"{text} => {answer}") for pattern in patterns)


def compare(target: str, kind: str, texts: list[str], expected: list[Case | None], shown: int) -> bool:
    different = [
        (text, wanted, answer)
        for text, wanted, answer in zip(texts, expected, run_filter("asm", target, texts), strict=True)
        if (answer != as_list(wanted.code) if wanted else not answer.startswith("error"))
    ]
    wrong = [case for case in different if kind != "rewritten" or not is_intended(*case)]
    print(
        f"{target:15}{kind:10}{len(texts):7} cases {expected.count(None):6} refused by llvm-mc",
        f"{len(different) - len(wrong):4} differ on purpose {len(wrong):4} differ",
        flush=True,
    )
    seen: Counter[str] = Counter()
    for text, wanted, answer in wrong:
        key = re.sub(r"'.*|\w+_\w+", "", answer) if answer.startswith("error") else f"{bool(wanted)} {text[:6]}"
        seen[key] += 1
        if seen[key] <= shown:
            print(f"  {text}\n    llvm-mc: {as_list(wanted.code) if wanted else 'error'}\n    gcnsim:  {answer}")
    return bool(texts) and not wrong


def compare_target(target: str, options: argparse.Namespace) -> bool:
    llvm = Llvm(options.llvm_mc, target)
    rng = random.Random(f"{options.seed} {target}")
    texts = [case.text for case in cases_for(options.llvm_mc, target, options.seed, options.rounds)["assembled"]]
    valid = {text: case for text, case in zip(texts, llvm.assemble(texts), strict=True) if case}
    printed = run_filter("disasm", target, [as_list(case.code) for case in valid.values()])
    rewritten = [rng.choice(REWRITES)(rng, drop_suffix(rng, text) if rng.random() < 0.5 else text) for text in valid]
    results = [
        compare(target, "valid", list(valid), list(valid.values()), options.show),
        compare(target, "printed", printed, list(valid.values()), options.show),
        compare(target, "rewritten", rewritten, llvm.assemble(rewritten), options.show),
    ]
    return all(results)


def main() -> int:
    options = parse_options(__doc__, rounds=3)
    results = [compare_target(target, options) for target in options.targets]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
