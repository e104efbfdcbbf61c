"""Random numbers that favour the edges of their type, as literals and as the programs' input buffer."""

import math
import random

import numpy as np
from opencl import SCALARS, Array, Type

REGION_BYTES = 2048  # of the input buffer, for each scalar type


def integer(rng: random.Random, kind: Type) -> int:
    low, high = kind.limits
    power = 1 << rng.randrange(kind.bits)
    any_bits = rng.getrandbits(kind.bits)
    edges = [rng.randint(-16, 64), rng.choice([low, high, 0, -1]), power + rng.randint(-1, 1), -power]
    value = rng.choice([*edges, any_bits % power, any_bits, any_bits, any_bits])
    return (value - low) % (1 << kind.bits) + low


def real(rng: random.Random, kind: Type) -> float:
    """Mostly moderate, so that chains of operations do not all end in infinity or NaN."""
    info = np.finfo(kind.dtype)
    if rng.random() < 0.06:
        value = rng.choice([0.0, math.inf, math.nan, float(info.max), float(info.tiny), float(info.smallest_subnormal)])
    elif rng.random() < 0.25:
        value = rng.choice([0.5, 1.0, 2.0, 4.0, rng.randrange(600) / 2])
    else:
        wide = rng.randint(info.minexp - info.nmant, info.maxexp - 1)
        value = math.ldexp(
            rng.random(), rng.choice([wide, rng.randint(0, kind.bits - 1), *rng.sample(range(-4, 9), 4)])
        )
    return float(kind.dtype.type(rng.choice([value, -value])))


def spell(kind: Type, value: float) -> str:
    if isinstance(value, int):
        return f"(({kind})({kind.scalar}){value % 2**64:#x}UL)"
    text = value.hex().replace("inf", "INFINITY").replace("nan", "NAN")
    return f"(({kind})({kind.scalar}){text})"


def number(rng: random.Random, kind: Type) -> float:
    return real(rng, kind) if kind.is_float else integer(rng, kind)


def literal(rng: random.Random, kind: Type) -> str:
    if kind.width == 1 or rng.random() < 0.6:
        return spell(kind, number(rng, kind))
    return f"(({kind})({', '.join(literal(rng, kind.scalar) for _ in range(kind.width))}))"


def region_offset(kind: Type) -> int:
    return SCALARS.index(kind.scalar) * REGION_BYTES


def input_buffer(rng: random.Random) -> Array:
    regions = [np.array([number(rng, kind) for _ in range(REGION_BYTES // kind.size)], kind.dtype) for kind in SCALARS]
    return np.concatenate([region.view(np.uint8) for region in regions])
