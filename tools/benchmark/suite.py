"""The benchmark launches. `scale` divides the work, for tests."""

import argparse

import numpy as np
from launch import Array, Launch

u32, f32 = np.uint32, np.float32


def launches(scale: int = 1) -> list[Launch]:
    """The eight kernels of the headline figure."""
    rng = np.random.default_rng(1)

    def floats(count: int, dtype: type = f32) -> Array:
        return rng.random(count).astype(dtype)

    def words(count: int, below: int = 2**32) -> Array:
        return rng.integers(0, below, count, dtype=u32)

    n = (1 << 24) // scale
    side = max(16, round(512 / scale ** (1 / 3)) // 16 * 16)
    width = max(16, round(1024 / scale**0.5) // 16 * 16)
    bodies = max(64, round(8192 / scale**0.5) // 64 * 64)
    rows = n // 64
    row_start = np.insert(np.cumsum(rng.integers(4, 60, rows)), 0, 0).astype(u32)
    cells = int(row_start[-1])
    return [
        Launch("saxpy", (n,), (256,), [floats(n), floats(n), f32(2.5), u32(n - 3)], 1),
        Launch("matmul", (side, side), (16, 16),
               [floats(side**2), floats(side**2), np.zeros(side**2, f32), u32(side)], 2),
        Launch("mandelbrot", (width, width), (16, 16),
               [np.zeros(width**2, u32), u32(width), f32(2.5 / width), u32(256)], 0),
        Launch("nbody", (bodies,), (64,),
               [floats(4 * bodies), np.zeros(4 * bodies, f32), u32(bodies)], 1, tolerance=1e-3),
        Launch("hash", (rows,), (256,), [words(rows), u32(256)], 0),
        Launch("reduce", (n // 2,), (256,), [words(n // 2), np.zeros(n // 512, u32)], 1),
        Launch("histogram", (16384,), (256,), [words(n, 256).astype(np.uint8), np.zeros(256, u32), u32(n)], 1),
        Launch("spmv", (rows,), (64,),
               [row_start, words(cells, rows), floats(cells, np.float64), floats(rows, np.float64), np.zeros(rows)], 4),
    ]  # fmt: skip


def further_launches(scale: int = 1) -> list[Launch]:
    """Kernels of other kinds."""
    rng = np.random.default_rng(2)
    n = (1 << 22) // scale
    side = max(16, round(n**0.5) // 16 * 16)
    width, height = side - 3, side - 5  # so that the last workgroups hang over the border
    f16, u64 = np.float16, np.uint64
    return [
        Launch("stencil", (side, side), (16, 16),
               [rng.random(side**2, f32), np.zeros(side**2, f32), np.int32(side)], 1),
        Launch("bitonic", (n // 8,), (256,), [rng.integers(0, 2**32, n // 4, u32)], 0),
        Launch("options", (n // 8,), (256,), [rng.random(n // 8, f32), np.zeros(n // 8, f32)], 1, tolerance=1e-4),
        Launch("modular", (n // 16,), (256,), [rng.integers(0, 2**64, n // 16, u64), u64(10**12 + 39)], 0),
        Launch("halves", (n // 4,), (256,),
               [rng.random(n // 4 + 16).astype(f16), np.zeros(n // 4, f16), rng.random(16).astype(f16)], 1,
               tolerance=1e-3),
        Launch("collatz", (n // 16,), (256,), [rng.integers(1, 10**5, n // 16, u32)], 0),
        Launch("blur", (side, side), (16, 16),
               [rng.integers(0, 256, width * height, np.uint8), np.zeros(width * height, np.uint8),
                np.int32(width), np.int32(height)], 1),
    ]  # fmt: skip


def add_launch_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", help="kernels to run (default: all)")
    parser.add_argument("--further", action="store_true", help="run seven kernels of other kinds instead")
    parser.add_argument("--target", default="gfx900")
    parser.add_argument("--threads", type=int, default=1, help="host threads, for both sides")
    parser.add_argument("--scale", type=int, default=1, help="divide the work by this power of two, up to 1024")
    parser.add_argument("--repeats", type=int, default=3, help="the best of this many runs counts")
    parser.add_argument("--flag", action="append", default=[], help="passed on to gcnsim, as in --flag=--simd=avx2")


def chosen_launches(parser: argparse.ArgumentParser, options: argparse.Namespace) -> list[Launch]:
    suite = {launch.name: launch for launch in (further_launches if options.further else launches)(options.scale)}
    if unknown := set(options.names) - set(suite):
        parser.error(f"no kernel is named {', '.join(sorted(unknown))}; there are {', '.join(suite)}")
    return [suite[name] for name in options.names or suite]
