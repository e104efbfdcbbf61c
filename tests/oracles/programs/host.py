"""Compiles programs for the host and runs them there.

PoCL 3 has no half arithmetic, so the same source goes through clang's host back end, without optimisation. Overflowing
conversions, division by zero and indices out of bounds trap, which checks that the programs are defined.
"""

import subprocess
from pathlib import Path

import numpy as np
from opencl import CLANG, Array, Launch

from .expressions import Signature
from .generator import PRELUDE, Program
from .operations import BUILTINS, ROUNDINGS

LANGUAGE_FLAGS = ["-cl-std=CL2.0", "-fwrapv", "-fno-strict-aliasing"]
QUERIES = ["global_id", "global_size", "local_id", "local_size", "group_id", "num_groups"]  # as in host.c
SUPPORT = """#define BUILTIN static __attribute__((overloadable))
#define saturate(x) ((x) < low ? low : (x) > high ? high : (x))
size_t host_query(uint query, uint dimension);
void host_barrier(void);
void host_set_rounding(uint rounding);
#define barrier(flags) host_barrier()
""" + "".join(f"#define get_{name}(d) host_query({number}, d)\n" for number, name in enumerate(QUERIES))


def conversion_body(signature: Signature) -> str:
    name, result = signature.name, signature.result
    default = "_rte" if result.is_float else "_rtz"
    rounding = ROUNDINGS.index(name[-4:] if name[-4:] in ROUNDINGS else default)
    if result.is_float:  # long double holds every source exactly
        convert = f"host_set_rounding({rounding}); {result.base} rounded = exact; host_set_rounding(0);"
        return f"long double exact = a; {convert} return rounded;"
    if not signature.parameters[0].is_float:
        return "return saturate((__int128)a);" if "_sat" in name else "return a;"
    whole = f"(long double)__builtin_{('rint', 'trunc', 'ceil', 'floor')[rounding]}(a)"
    return f"return a != a ? 0 : saturate({whole});" if "_sat" in name else f"return {whole};"


def definition(signature: Signature) -> str:
    """A scalar function that follows the specification, and the built-in that applies it to each component."""
    name, result, source = signature.name, signature.result, signature.parameters[0]
    if name in BUILTINS:
        body = f"return {BUILTINS[name].format(bits=source.bits, U=source.scalar.unsigned)};"
    else:
        body = conversion_body(signature)
    if not result.is_float:
        low, high = result.limits
        wide = "__int128" if source.is_signed else "unsigned __int128"
        body = f"typedef {wide} wide; {result.base} low = {low % 2**64}UL, high = {high}UL; {body}"
    named = list(zip(signature.parameters, "abc", strict=False))
    scalar = f"{name}_of_{source}"
    parts = [", ".join(f"{p}[{i}]" if result.width > 1 else p for _, p in named) for i in range(result.width)]
    return (
        f"static {result.base} {scalar}({', '.join(f'{kind.base} {p}' for kind, p in named)}) {{ {body} }}\n"
        f"BUILTIN {result} {name}({', '.join(f'{kind} {p}' for kind, p in named)})"
        f" {{ return ({result})({', '.join(f'{scalar}({part})' for part in parts)}); }}\n"
    )


def build(programs: list[Program], folder: Path) -> Path:
    builtins = sorted(set().union(*(program.builtins for program in programs)))
    source, executable = folder / "host.cl", folder / "host"
    source.write_text("".join([PRELUDE, SUPPORT, *map(definition, builtins), *(p.source for p in programs)]))
    checks = "integer-divide-by-zero,float-cast-overflow,array-bounds"
    common = [CLANG, "-O0", "-w", "-fPIC"]
    flags = [*LANGUAGE_FLAGS, "-ffp-contract=off", f"-fsanitize={checks}", f"-fsanitize-trap={checks}"]
    subprocess.run([*common, *flags, "-c", source, "-o", folder / "host.o"], check=True)
    driver = Path(__file__).with_name("host.c")
    subprocess.run([*common, "-rdynamic", driver, folder / "host.o", "-lm", "-latomic", "-o", executable], check=True)
    return executable


def run(executable: Path, launch: Launch) -> Array:
    out, inputs, *scalars = launch.args
    sizes = [*(*launch.grid, 1, 1)[:3], *(*launch.block, 1, 1)[:3], out.size, inputs.size]
    header = np.array(sizes, np.uint64).tobytes() + b"".join(scalar.tobytes().ljust(8, b"\0") for scalar in scalars)
    request = header + out.tobytes() + inputs.tobytes()
    done = subprocess.run([executable, launch.name], input=request, stdout=subprocess.PIPE, check=True)
    return np.frombuffer(done.stdout, np.uint8)
