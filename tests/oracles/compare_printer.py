#!/usr/bin/python3
"""Compare `gcnsim disasm --bytes` with llvm-mc over every opcode, with random operands and modifiers.

Nothing here comes from gcnsim's table. Every opcode number of every encoding is offered to llvm-mc, and what it
disassembles is mutated field by field. That gives two sets of cases per target:

  patterns   random bits whose text llvm-mc would also assemble
  assembled  the bytes that llvm-mc makes of those texts

LLVM cannot disassemble gfx6 or gfx7. There, gfx8's texts are offered to the assembler, under the older
mnemonics too, and the text that it echoes is the expected one.
"""

import argparse
import os
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

MAIN_TARGETS = ["gfx600", "gfx700", "gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950"]
OTHER_TARGETS = ["gfx601", "gfx602", "gfx701", "gfx702", "gfx703", "gfx704", "gfx705", "gfx801", "gfx802", "gfx805"]
OTHER_TARGETS += ["gfx810", "gfx902", "gfx904", "gfx909", "gfx90c", "gfx9-generic", "gfx9-4-generic"]
Draw = Callable[[random.Random], int]
Field = tuple[int, int, Draw]  # first bit, width, a source of values


def bits(first: int, width: int = 1) -> Field:
    return first, width, lambda rng: rng.getrandbits(width)


def flags(*positions: int) -> list[Field]:
    return [bits(position) for position in positions]


def register_number(rng: random.Random, limit: int) -> int:
    return rng.randrange(limit) & rng.choice((-1, -2, -4))


def scalar_code(rng: random.Random, first: int) -> int:
    if rng.random() < 0.4:
        return register_number(rng, 104)
    # Only a field of the first dword can ask for a literal. Elsewhere llvm-mc crashes on one.
    literal = (255, 256) if first < 32 else (0, 104)
    return rng.randrange(*rng.choice(((100, 128), (128, 209), (235, 249), (251, 255), literal)))


def vector(first: int) -> Field:
    return first, 8, lambda rng: register_number(rng, 256)


def scalar(first: int, width: int = 8) -> Field:
    return first, width, lambda rng: scalar_code(rng, first) if width == 8 else register_number(rng, 128)


def source(first: int) -> Field:
    return first, 9, lambda rng: 256 + register_number(rng, 256) if rng.random() < 0.4 else scalar_code(rng, first)


def number(first: int, width: int) -> Field:
    return first, width, lambda rng: rng.getrandbits(rng.choice((3, 7, 10, width, width)))


def below(first: int, width: int, limit: int) -> Field:
    return first, width, lambda rng: rng.randrange(limit)


# Numbers on either side of what each type can hold inline.
EDGES = (0, 1, 64, 65, 0xFFF0, 0xFFFFFFF0, 0xFFFFFFEF, 0x3C00, 0x3118, 0x3F80, 0x3F800000, 0x3E22F983, 0x3FF00000)
LITERAL: Field = (32, 32, lambda rng: rng.choice((rng.getrandbits(32), rng.getrandbits(16), rng.choice(EDGES))))
DPP_CONTROL: Field = (
    40,
    9,
    lambda rng: rng.choice((rng.randrange(256), rng.randrange(256, 0x144), 0x150 + rng.randrange(16))),
)


@dataclass(frozen=True)
class Encoding:
    prefix: int
    opcode_bit: int
    opcodes: int
    fields: list[Field]
    seeds: tuple[int, ...] = (0,)  # settings of the fields, one of which suits each operation
    size: int = 8


def short_vector_encodings(prefix: int, opcode_bit: int, opcodes: int, fields: list[Field]) -> list[Encoding]:
    # llvm-mc crashes on the reserved values of SDWA's selections.
    sdwa = [vector(32), below(40, 3, 7), below(43, 2, 3), below(48, 3, 7), below(56, 3, 7)]
    sdwa += flags(45, 46, 47, 51, 52, 53, 55, 59, 60, 61, 63)
    dpp = [vector(32), DPP_CONTROL, bits(56, 8), *flags(51, 52, 53, 54, 55)]
    return [
        Encoding(prefix, opcode_bit, opcodes, [*fields, source(0), LITERAL], (0x100,)),
        Encoding(prefix | 0xF9, opcode_bit, opcodes, fields + sdwa, (6 << 40,)),
        Encoding(prefix | 0xFA, opcode_bit, opcodes, fields + dpp, (0x150 << 40, 0)),
    ]


def all_encodings() -> list[Encoding]:
    """The formats of gfx8 and gfx9, from AMD's manuals."""
    v0 = [0x100 << 32, 0x100 << 41, 0x100 << 50]
    op_sel_hi = 1 << 14 | 3 << 59
    sources = (sum(v0), sum(v0) | op_sel_hi, v0[0] | v0[1], v0[0], v0[1] | v0[2], 0)
    three = [vector(0), source(32), source(41), source(50), *flags(*range(8, 16), *range(59, 64))]
    scaled_mfma = [(first + 64, width, draw) for first, width, draw in three if first not in range(11, 15)]
    scaled_mfma += [source(32), source(41), *flags(11, 12, 59, 60)]
    buffer = [number(0, 12), vector(32), vector(40), bits(48, 5), scalar(56), *flags(12, 13, 14, 53, 54, 55)]
    flat = [number(0, 13), vector(32), vector(40), vector(56), *flags(13, 16, 17, 25, 55)]
    flat.append((48, 7, lambda rng: rng.choice((0x7F, register_number(rng, 128)))))
    smem = [bits(0, 6), scalar(6, 7), number(32, 21), scalar(57, 7), *flags(14, 16, 17)]
    ds = [number(0, 16), vector(32), vector(40), vector(48), vector(56), *flags(16, 25)]
    image = [bits(8, 4), vector(32), vector(40), bits(48, 5), bits(53, 5), *flags(7, *range(12, 18), 25, 63)]
    return [
        Encoding(0x80000000, 23, 96, [scalar(0), scalar(8), scalar(16, 7), LITERAL]),
        Encoding(0xB0000000, 23, 29, [number(0, 16), scalar(16, 7), LITERAL]),
        Encoding(0xBE800000, 8, 256, [scalar(0), scalar(16, 7), LITERAL]),
        Encoding(0xBF000000, 16, 128, [scalar(0), scalar(8), LITERAL]),
        Encoding(0xBF800000, 16, 128, [number(0, 16)]),
        Encoding(0xC0000000, 18, 256, smem),
        *short_vector_encodings(0, 25, 62, [vector(9), vector(17)]),
        *short_vector_encodings(0x7E000000, 9, 256, [vector(17)]),
        *short_vector_encodings(0x7C000000, 17, 256, [vector(9)]),
        Encoding(0xD0000000, 16, 1024, three, sources),
        Encoding(0xD3800800 << 64 | 0xD3AC0000, 80, 128, scaled_mfma, (sum(v0) << 64 | v0[0] | v0[1],), 16),
        Encoding(0xD4000000, 16, 4, [number(0, 8), bits(8, 8), vector(18)]),
        Encoding(0xD8000000, 17, 256, ds, (0, 1 << 16)),
        *(Encoding(0xDC000000 | segment << 14, 18, 128, flat) for segment in range(4)),
        Encoding(0xE0000000, 18, 128, buffer + flags(15, 16, 17), (0, 1 << 16)),
        Encoding(0xE8000000, 15, 16, [*buffer, bits(19, 4), bits(23, 3)]),
        Encoding(0xF0000000, 18, 128, image, (0x100, 0x300)),
        Encoding(0xC4000000, 0, 16, [bits(4, 6), bits(32, 32), *flags(10, 11, 12)]),
    ]


# Mnemonics of gfx6 and gfx7 that gfx8 lacks, as substitutions in a gfx8 instruction with the same operands.
OLD_SPELLINGS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"^v_cmp(x?_\w+_f(32|64))", r"v_cmps\1"),
    (r"^v_(add|sub|subrev)_u32", r"v_\1_i32"),
    (r"^v_(log|rcp|rsq)_(f32|f64)", r"v_\1_clamp_\2"),
    (r"^v_(rcp|rsq|min|max|mac)_f32", r"v_\1_legacy_f32"),
    (r"^v_(lshl|lshr|ashr)rev_(.32)", r"v_\1_\2"),
    (r"^v_(lshl|lshr|ashr)rev_(.64) (.+), (.+), (.+)", r"v_\1_\2 \3, \5, \4"),
    (r"^v_fma_f32", "v_mullit_f32"),
    (r"^v_mul_lo_u32", "v_mul_lo_i32"),
    (r"_atomic_(cmpswap|smin|smax)", lambda match: "_atomic_f" + match[1].removeprefix("s")),
    (r"^image_atomic_sub", "image_atomic_rsub"),
    (r"^buffer_wbinvl1$", "buffer_wbinvl1_sc"),
    (r" idxen offen", " addr64"),
    (r"^(s_\w*load\w+ .*, 0x\w\w?)\w*( glc)?$", r"\1"),
    (r"^(s_\w*load\w+ .*) glc$", r"\1"),
    (r"^(v_\w+_f32)_e32 (\w+, .+), v\d+$", r"\1_e32 \2, v7"),
    # These have a short encoding there, which wants a VGPR last.
    (r"^(v_(bfm|bcnt|mbcnt|ldexp_f32|cvt_pk)\w* \w+, [^,]+), .*", r"\1, v9"),
]


# LLVM rounds a misaligned range of SGPRs down, so its text does not stand for those bytes.
REFUSAL = "is misaligned"


@dataclass(frozen=True)
class Case:
    code: bytes
    text: str


def as_list(code: bytes) -> str:
    return ",".join(f"0x{byte:02x}" for byte in code)


class Llvm:
    """Runs llvm-mc on many lines at once, with a marker instruction after each to keep the answers apart."""

    MARKER = "s_movk_i32 exec_hi, 0x7a5b"
    MARKER_BYTES = "[0x5b,0x7a,0x7f,0xb0]"
    PADDING = bytes([0x34, 0x06, 0, 0])

    def __init__(self, program: str, target: str) -> None:
        self.command = [program, "-triple=amdgcn", f"-mcpu={target}"]

    def first_lines(self, option: str, lines: list[str], marker: str) -> list[str]:
        text = "".join(f"{line}\n{marker}\n" for line in lines)
        result = subprocess.run(
            [*self.command, option],
            input=text,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"},
            text=True,
            check=False,
        )
        if result.returncode < 0:  # llvm-mc crashed on some line
            if len(lines) == 1:
                return [""]
            half = len(lines) // 2
            return self.first_lines(option, lines[:half], marker) + self.first_lines(option, lines[half:], marker)
        answers = re.split(rf"\t{self.MARKER}.*\n", result.stdout)[:-1]
        if len(answers) != len(lines):
            sys.exit(f"{self.command[0]} gave {len(answers)} answers to {len(lines)} lines")
        return [answer.strip().partition("\n")[0].strip() for answer in answers]

    def disassemble(self, codes: list[bytes]) -> list[str]:
        # The second dword of a short instruction is read as the next one, which must not be cut short.
        lines = [f"[{as_list(code + self.PADDING)}]" for code in codes]
        texts = self.first_lines("--disassemble", lines, self.MARKER_BYTES)
        return ["" if "/*" in text else text for text in texts]

    def assemble(self, texts: list[str]) -> list[Case | None]:
        cases: list[Case | None] = []
        for line in self.first_lines("--show-encoding", texts, self.MARKER):
            match = re.fullmatch(r"(.*?)\s*; encoding: \[([0-9a-fx,]+)\]", line)
            cases.append(Case(bytes(int(byte, 16) for byte in match[2].split(",")), match[1]) if match else None)
        return cases


def mutate(rng: random.Random, encoding: Encoding, word: int) -> int:
    share = rng.choice((0.15, 0.3, 0.7))
    forced = rng.choice(encoding.fields)
    for field in encoding.fields:
        if field is forced or rng.random() < share:
            first, width, draw = field
            mask = (1 << width) - 1
            word = word & ~(mask << first) | (draw(rng) & mask) << first
    return word


def flip_other_bit(rng: random.Random, encoding: Encoding, word: int) -> int:
    """Reaches the bits that no field covers, reserved ones among them."""
    bit = rng.randrange(8 * encoding.size)
    return word if any(first <= bit < first + width for first, width, _ in encoding.fields) else word ^ 1 << bit


def random_patterns(llvm: Llvm, rng: random.Random, rounds: int) -> Iterator[tuple[Case, Case]]:
    """Yields a pattern and what llvm-mc assembles from its text. Each round mutates the last valid patterns."""
    trials: list[tuple[tuple[int, int] | None, Encoding, int]] = [
        ((index, opcode), encoding, encoding.prefix | opcode << encoding.opcode_bit | seed)
        for index, encoding in enumerate(all_encodings())
        for opcode in range(encoding.opcodes)
        for seed in encoding.seeds
    ]
    parents = {}
    for _ in range(rounds + 1):
        codes = [word.to_bytes(encoding.size, "little") for _, encoding, word in trials]
        texts = llvm.disassemble(codes)
        readable = [index for index, text in enumerate(texts) if text]
        for index, assembled in zip(readable, llvm.assemble([texts[index] for index in readable]), strict=True):
            key, encoding, word = trials[index]
            if assembled:
                yield Case(codes[index], texts[index]), assembled
            if key and (assembled or key not in parents):
                parents[key] = encoding, word
        trials = [
            (key, encoding, mutate(rng, encoding, word)) for key, (encoding, word) in parents.items() for _ in range(4)
        ]
        trials += [(None, encoding, flip_other_bit(rng, encoding, word)) for encoding, word in parents.values()]


def cases_for(program: str, target: str, seed: int, rounds: int) -> dict[str, list[Case]]:
    llvm = Llvm(program, target)
    rng = random.Random(f"{seed} {target}")
    if target.startswith(("gfx6", "gfx7")):
        texts = [pattern.text for pattern, _ in random_patterns(Llvm(program, "gfx803"), rng, rounds)]
        # The assembler echoes this clamp although the bytes do not hold it, and mishandles 1/2pi beside lit().
        texts = [re.sub(r"^(v_div_scale.*) clamp", r"\1", text) for text in texts]
        texts = [text for text in texts if "lit(" not in text or not re.search(r"0x3e22f983|0\.159", text)]
        texts += [re.sub(old, new, text) for text in texts for old, new in OLD_SPELLINGS if re.search(old, text)]
        return {"assembled": [case for case in llvm.assemble(list(dict.fromkeys(texts))) if case]}
    pairs = list(random_patterns(llvm, rng, rounds))
    codes = list(dict.fromkeys(assembled.code for _, assembled in pairs))
    return {
        "assembled": [Case(code, text) for code, text in zip(codes, llvm.disassemble(codes), strict=True) if text],
        "patterns": list(dict.fromkeys(pattern for pattern, _ in pairs)),
    }


def compare(target: str, kind: str, cases: list[Case], shown: int) -> bool:
    command = [os.environ.get("GCNSIM", "gcnsim"), "disasm", "--target", target, "--bytes"]
    lines = "".join(as_list(case.code) + "\n" for case in cases)
    answers = subprocess.run(command, input=lines, stdout=subprocess.PIPE, text=True, check=False).stdout.splitlines()
    wrong = [(case, answer) for case, answer in zip(cases, answers, strict=True) if answer != case.text]
    refused = {case for case, answer in wrong if answer.startswith("error") and REFUSAL in answer}
    wrong = [(case, answer) for case, answer in wrong if case not in refused]
    mnemonics = {re.sub("_(e32|e64|sdwa|dpp)$", "", case.text.split()[0]) for case in cases}
    print(
        f"{target:15}{kind:10}{len(mnemonics):5} mnemonics {len(cases):7} cases",
        f"{len(refused):5} refused on purpose {len(wrong):5} differ",
        flush=True,
    )
    seen: Counter[str] = Counter()
    for case, answer in wrong:
        key = answer if answer.startswith("error") else case.text[:7]
        seen[key] += 1
        if seen[key] <= shown:
            print(f"  {as_list(case.code)}\n    llvm-mc: {case.text}\n    gcnsim:  {answer}")
    return not wrong and len(refused) < len(cases) * (0.2 if kind == "patterns" else 0.005)


def parse_options(description: str | None, rounds: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", default=MAIN_TARGETS, help="processors, or `all`")
    parser.add_argument("--rounds", type=int, default=rounds, help="rounds of four mutations per opcode and encoding")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", type=int, default=2, help="differences to show of each sort")
    parser.add_argument("--llvm-mc", default="llvm-mc-22")
    options = parser.parse_args()
    if options.targets == ["all"]:
        options.targets = MAIN_TARGETS + OTHER_TARGETS
    return options


def main() -> int:
    options = parse_options(__doc__, rounds=10)
    results = [
        compare(target, kind, cases, options.show)
        for target in options.targets
        for kind, cases in cases_for(options.llvm_mc, target, options.seed, options.rounds).items()
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
