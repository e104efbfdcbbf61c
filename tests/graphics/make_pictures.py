#!/usr/bin/python3
"""Computes the texture and the expected pictures of the shaders in kernels/, without gcnsim.

tests/graphics/make_pictures.py kernels
"""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools" / "python"))

from rendering import (
    Bytes,
    Floats,
    Fragments,
    channels,
    from_pixels,
    mip_chain,
    render,
    to_bytes,
    trilinear,
    write_png,
)


def tiles() -> Bytes:
    x, y = np.meshgrid(np.arange(32), np.arange(32))
    is_dark = ((x // 16 + y // 16) % 2 == 1)[..., None]
    is_joint = ((x % 16 == 0) | (y % 16 == 0))[..., None]
    return to_bytes(
        np.where(is_joint, [0.2, 0.2, 0.25, 1], np.where(is_dark, [0.75, 0.3, 0.2, 1], [0.95, 0.9, 0.8, 1]))
    )


def triangle() -> Bytes:
    colors = [[1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 1, 1]]
    return render(from_pixels([[48, 6], [91, 86], [5, 86]], (96, 96)), (96, 96), lambda at: at.smooth(colors))


def discard() -> Bytes:
    centres = (np.arange(64) + 0.5) / 32 - 1
    x, y = np.meshgrid(centres, centres)
    square = x * x + y * y
    slope = np.repeat(square[:, 1::2] - square[:, 0::2], 2, 1)
    return to_bytes(np.where((square < 0.81)[..., None], channels(square, 4 * slope + 0.5, 1, 1), 0))


def textured() -> Bytes:
    corners = np.array([[-3, 1, 1, 0, 0], [3, 1, 1, 4, 0], [-3, -7, 8, 0, 12], [3, -7, 8, 4, 12]], float)
    vertices = corners[[0, 1, 2, 2, 1, 3]]
    levels = mip_chain(tiles())

    def shade(at: Fragments) -> Floats:
        return trilinear(levels, at.smooth(vertices[:, 3:]))

    return render(np.insert(vertices[:, :3], 2, 0, axis=1), (240, 120), shade, [0.6, 0.8, 1, 1])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for make in (tiles, triangle, discard, textured):
        write_png(Path(sys.argv[1]) / f"{make.__name__}.png", make())
