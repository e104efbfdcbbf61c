#!/usr/bin/python3
"""Compare division, square root and conversions, as clang expands them, with IEEE 754 and with exact integers.

Results must have equal bits, but any NaN stands for another. Each target runs with denormals kept and flushed.
"""

import argparse
import itertools
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
from hard_cases import conversion_inputs, division_inputs, root_inputs
from opencl import (
    ENABLE_HALF,
    FLOATS,
    INTEGERS,
    TARGETS,
    Array,
    Launch,
    Type,
    compile_source,
    ieee_flags,
    run_simulated,
)

FLOAT = Type("float")
SCALAR_CASES = 256  # how many cases also run with uniform operands, one to a workgroup


@dataclass
class Operation:
    name: str
    result: Type
    source: Type
    expression: str  # of a and b
    reference: Callable[..., Array]
    inputs: list[Array]

    def kernels(self) -> str:
        parameters = "".join(f", global const {self.source} *{name}s" for name in "ab"[: len(self.inputs)])
        loads = "".join(f"{self.source} {name} = {name}s[i]; " for name in "ab"[: len(self.inputs)])
        return "".join(
            f"kernel void {self.name}{suffix}(global {self.result} *out{parameters}) {{\n"
            f"  uint i = {index}(0); {loads}out[i] = {self.expression};\n}}\n"
            for suffix, index in self.variants.items()
        )

    @property
    def variants(self) -> dict[str, str]:
        """Uniform integer operands are worked on by other instructions."""
        return {"": "get_global_id"} | ({} if self.source.is_float else {"_uniform": "get_group_id"})

    def excused(self, inputs: list[Array], got: Array) -> Array:
        """Quotients exactly halfway between two f64 denormals may go either way.

        clang's last step is q + r * y, rounded once. The reciprocal y is inexact, so that sum misses the tie by a hair.
        """
        if self.name != "divide_double":
            return np.zeros(got.size, bool)
        a, b = (values.astype(np.longdouble) for values in inputs)
        half_step = np.longdouble(np.finfo("f8").smallest_subnormal) / 2
        near = np.flatnonzero(np.abs(a / b - got) == half_step)
        excused = np.zeros(got.size, bool)
        for i in near:
            excused[i] = abs(Fraction(inputs[0][i]) / Fraction(inputs[1][i]) - Fraction(got[i])) == Fraction(1, 2**1075)
        return excused

    def expected(self, flush: bool) -> Array:
        inputs = [flushed(values) if flush else values for values in self.inputs]
        result = self.reference(*inputs).astype(self.result.dtype)
        return flushed(result) if flush else result


def flushed(values: Array) -> Array:
    if values.dtype != FLOAT.dtype:
        return values
    return np.where(np.abs(values) < np.finfo(values.dtype).tiny, np.copysign(0, values), values)


def truncated_quotient(a: Array, b: Array) -> Array:
    return np.array(
        [abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1) for x, y in zip(a.tolist(), b.tolist(), strict=True)],
        a.dtype,
    )


def remainder(a: Array, b: Array) -> Array:
    return np.asarray(a - truncated_quotient(a, b) * b)


def converter(result: Type) -> Callable[[Array], Array]:
    # NumPy rounds once, except from 64-bit integers to half; those that would round twice overflow either way.
    return lambda values: values.astype(result.dtype)


def operations(rng: np.random.Generator, count: int) -> Iterator[Operation]:
    for kind in FLOATS:
        pairs = division_inputs(rng, kind, count)
        yield Operation(f"divide_{kind}", kind, kind, "a / b", np.divide, pairs)
        yield Operation(f"invert_{kind}", kind, kind, f"({kind})1 / a", np.reciprocal, pairs[1:])
        yield Operation(
            f"root_{kind}", kind, kind, "__builtin_elementwise_sqrt(a)", np.sqrt, [root_inputs(rng, kind, count)]
        )
    for kind in INTEGERS[2:]:
        pairs = division_inputs(rng, kind, count)
        yield Operation(f"divide_{kind}", kind, kind, "a / b", truncated_quotient, pairs)
        yield Operation(f"remainder_{kind}", kind, kind, "a % b", remainder, pairs)
    for source, result in itertools.permutations(FLOATS + INTEGERS[4:], 2):
        if source.is_float or result.is_float:
            inputs = [conversion_inputs(rng, source, result, count)]
            yield Operation(f"{source}_to_{result}", result, source, f"({result})a", converter(result), inputs)


def describe(values: Array, index: int) -> str:
    return float(values[index]).hex() if values.dtype.kind == "f" else str(values[index])


def check(operation: Operation, want: Array, code: Path, flags: list[str]) -> Counter[str]:
    tally: Counter[str] = Counter()
    for suffix in operation.variants:
        count = SCALAR_CASES if suffix else want.size
        chosen = slice(0, count * (want.size // count), want.size // count)
        inputs, wanted = [values[chosen] for values in operation.inputs], want[chosen].copy()
        bits = operation.result.unsigned.dtype
        unwritten = np.full(count, 0x5A5A, bits).view(want.dtype)
        launch = Launch(operation.name + suffix, (count,), (1 if suffix else 64,), [unwritten, *inputs], result=0)
        got, _ = run_simulated(launch, code, code.parent, "--kernel", launch.name, "--no-check", *flags)
        differs = (got.view(bits) != wanted.view(bits)) & ~((got != got) & (wanted != wanted))
        wrong = np.flatnonzero(differs & ~operation.excused(inputs, got))
        for index in wrong[:2]:
            operands = ", ".join(describe(values, index) for values in inputs)
            print(f"{code.stem} {launch.name}({operands}): got {describe(got, index)}, want {describe(wanted, index)}")
        tally.update(results=count, wrong=wrong.size, ties=int(differs.sum()) - wrong.size)
    return tally


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1 << 18, help="cases per operation, at least 4096")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--target", action="append", help="may be repeated; the default is nine targets")
    parser.add_argument("--flag", action="append", default=[], help="passed on to gcnsim, as in --flag=--threads=1")
    options = parser.parse_args()
    np.seterr(all="ignore")
    everything = list(operations(np.random.default_rng(options.seed), max(options.count, 4096) // 64 * 64))
    with_float = [operation for operation in everything if FLOAT in (operation.source, operation.result)]
    total_wrong = 0
    with tempfile.TemporaryDirectory() as scratch:
        for mode, chosen in (("kept", everything), ("flushed", with_float)):
            source = Path(scratch) / "arithmetic.cl"
            source.write_text(ENABLE_HALF + "".join(operation.kernels() for operation in chosen))
            cases = [(operation, operation.expected(mode == "flushed")) for operation in chosen]
            for target in options.target or TARGETS:
                code = compile_source(
                    source, Path(scratch) / f"{target}-{mode}.hsaco", target, *ieee_flags(mode == "flushed")
                )
                tally = sum((check(operation, want, code, options.flag) for operation, want in cases), Counter[str]())
                counts = f"{tally['results']} results, {tally['wrong']} wrong, {tally['ties']} denormal ties missed"
                print(f"{target}, f32 denormals {mode}: {len(cases)} operations, {counts}", flush=True)
                total_wrong += tally["wrong"]
    return not total_wrong


if __name__ == "__main__":
    sys.exit(not main())
