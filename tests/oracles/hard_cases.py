"""Operands that are hard to divide, root or convert. Each function returns exactly `count` of them."""

import math

import numpy as np
from opencl import Array, Type

Rng = np.random.Generator


def any_bits(rng: Rng, kind: Type, count: int) -> Array:
    return np.frombuffer(rng.bytes(count * kind.size), kind.dtype).copy()


def nudged(rng: Rng, values: Array) -> Array:
    """Each value or one of its two neighbours."""
    bits = values.view(f"u{values.itemsize}")
    moved: Array = bits + rng.integers(-1, 2, values.size).astype(bits.dtype)
    return moved.view(values.dtype)


def specials(kind: Type) -> Array:
    if not kind.is_float:
        low, high = kind.limits
        edges = [value % 2**kind.bits for value in (0, 1, 2, 3, -1, -2, low, high, high - 1, high // 2)]
        return np.array(edges, kind.unsigned.dtype).view(kind.dtype)
    info = np.finfo(kind.dtype)
    least = info.smallest_subnormal
    sizes = [0, least, 3 * least, info.tiny - least, info.tiny, 0.5, 1 - info.epsneg, 1, 1 + info.eps, 2, 3, info.max]
    values = np.array([*sizes, math.inf, math.nan], kind.dtype)
    signalling = (np.array([math.inf], kind.dtype).view(kind.unsigned.dtype) + 1).view(kind.dtype)
    return np.concatenate([values, -values, signalling])


def short_numbers(rng: Rng, kind: Type, count: int, digits: int) -> Array:
    """Numbers of any size with at most `digits` significant bits. Floats include denormals."""
    significands = any_bits(rng, Type("ulong"), count) >> rng.integers(64 - digits, 64, count).astype("u8") | np.uint64(
        1
    )
    signs = rng.choice([-1, 1], count)
    if not kind.is_float:
        shifted: Array = (significands << rng.integers(0, kind.bits, count).astype("u8")) * signs.astype("u8")
        return shifted.astype(kind.dtype)
    info = np.finfo(kind.dtype)
    exponents = rng.integers(info.minexp - info.nmant, info.maxexp + 1, count)
    scaled: Array = np.ldexp(np.frexp(significands.astype("f8"))[0] * signs, exponents)
    return scaled.astype(kind.dtype)


def assorted(rng: Rng, kind: Type, count: int) -> Array:
    small = any_bits(rng, kind.unsigned, count) >> rng.integers(0, kind.bits, count).astype(kind.unsigned.dtype)
    choices = [any_bits(rng, kind, count), small.view(kind.dtype), nudged(rng, short_numbers(rng, kind, count, 4))]
    return np.choose(rng.integers(0, len(choices), count), choices)


def joined(count: int, *parts: Array) -> Array:
    return np.concatenate(parts)[:count]


def near_ties(rng: Rng, kind: Type, count: int) -> tuple[Array, Array]:
    """Pairs whose quotient is as near to halfway between two floats as can be: b * odd = a * 2^(digits + 1) ± 1."""
    digits = np.finfo(kind.dtype).nmant + 1
    modulus = 2 ** (digits + 1)
    divisors = (rng.integers(2 ** (digits - 1), 2**digits, count) | 1).tolist()
    signs = rng.choice([-1, 1], count).tolist()
    dividends = [
        (b * (sign * pow(b, -1, modulus) % modulus) - sign) // modulus for b, sign in zip(divisors, signs, strict=True)
    ]
    scales = [short_numbers(rng, kind, count, 1) for _ in range(2)]
    # Around this size of dividend, the remainder starts to underflow.
    scales[0][::2] = np.ldexp(np.finfo(kind.dtype).tiny, digits + rng.integers(-2, 3, count)[::2])
    a, b = (
        np.ldexp(np.array(side, "f8"), -digits) * scale
        for side, scale in zip((dividends, divisors), scales, strict=True)
    )
    return a.astype(kind.dtype), b.astype(kind.dtype)


def division_inputs(rng: Rng, kind: Type, count: int) -> list[Array]:
    part = count // 6
    edges = [side.ravel() for side in np.meshgrid(specials(kind), specials(kind))]
    if kind.is_float:
        info = np.finfo(kind.dtype)
        divisors = short_numbers(rng, kind, 2 * part, info.nmant // 2).astype(np.longdouble)
        # Quotients halfway between two denormals, and at the borders of underflow and overflow.
        ties = (
            rng.integers(0, 1 << rng.integers(1, info.nmant // 2, part)) + np.longdouble(0.5)
        ) * info.smallest_subnormal
        borders = rng.choice(np.array([info.tiny, info.max, info.smallest_subnormal], np.longdouble), part)
        aimed = (
            nudged(rng, (divisors * np.concatenate([ties, borders])).astype(kind.dtype)),
            divisors.astype(kind.dtype),
        )
        pairs = zip(edges, aimed, near_ties(rng, kind, part), strict=True)
        return [joined(count, *parts, assorted(rng, kind, count)) for parts in pairs]
    divisors = assorted(rng, kind, 2 * part)
    multiples = nudged(rng, any_bits(rng, kind, 2 * part) // np.where(divisors, divisors, 1) * divisors)
    a, b = (
        joined(count, *parts, assorted(rng, kind, count)) for parts in zip(edges, (multiples, divisors), strict=True)
    )
    b[(b == 0) | (kind.is_signed & (a == kind.limits[0]) & (b == -1))] = 7
    return [a, b]


def midpoints(rng: Rng, kind: Type, count: int) -> Array:
    """Long doubles halfway between two neighbouring floats."""
    below = assorted(rng, kind, count)
    return below.astype(np.longdouble) + np.spacing(below).astype(np.longdouble) / 2


def root_inputs(rng: Rng, kind: Type, count: int) -> Array:
    if kind.bits == 16 and count >= 1 << 16:
        return np.resize(np.arange(1 << 16, dtype="u2").view(kind.dtype), count)
    roots = np.sqrt(np.abs(assorted(rng, kind, count // 2))).astype(kind.dtype)
    # Squares of floats, and of the points halfway between them.
    steps = np.spacing(roots).astype(np.longdouble) * rng.choice([0, 0.5, 0.5], roots.size)
    squares = nudged(rng, ((roots + steps) ** 2).astype(kind.dtype))
    return joined(count, specials(kind), squares, assorted(rng, kind, count))


def conversion_inputs(rng: Rng, source: Type, result: Type, count: int) -> Array:
    if not result.is_float:
        whole = assorted(rng, result, count // 2).astype("f8") + rng.choice([0, 0.5], count // 2)
        values = joined(count, specials(source), nudged(rng, whole.astype(source.dtype)), assorted(rng, source, count))
        exact, (low, high) = np.trunc(values.astype(np.longdouble)), np.array(result.limits, np.longdouble)
        values[~((low <= exact) & (exact <= high))] = 1.5  # the others are undefined
        return values
    if source.is_float:
        ties = midpoints(rng, result, count // 2).astype(source.dtype)
    else:
        digits = min(np.finfo(result.dtype).nmant + 2, source.bits - 1)
        odd = rng.integers(2 ** (digits - 1), 2**digits, count // 2) | 1
        room = 17 - digits if result.bits == 16 else source.bits - digits + 1
        ties = ((odd << rng.integers(0, room, odd.size)) * rng.choice([-1, 1], odd.size)).astype(source.dtype)
    return joined(count, specials(source), nudged(rng, ties), assorted(rng, source, count))
