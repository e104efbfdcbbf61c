"""The eight benchmark launches. `scale` divides the work, for tests."""

import numpy as np
from launch import Array, Launch

u32, f32 = np.uint32, np.float32


def launches(scale: int = 1) -> list[Launch]:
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
