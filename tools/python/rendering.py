"""A small renderer in NumPy, which shares no code with gcnsim. It makes the expected pictures of tests.

It follows Vulkan's rules. Every array covers the whole picture, so a derivative is a difference of neighbours.
"""

import struct
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Bytes = NDArray[np.uint8]
SUBPIXELS = 256


@dataclass
class Fragments:
    """One triangle, as seen from the centre of every pixel."""

    first_vertex: int
    is_clockwise: bool
    covered: NDArray[np.bool_]
    x: Floats
    y: Floats
    weights: Floats  # of the three vertices, on the screen
    positions: Floats  # in clip space

    def linear(self, values: ArrayLike) -> Floats:
        """`values` has a row for every vertex of the draw."""
        return np.tensordot(self.weights, np.asarray(values)[self.first_vertex : self.first_vertex + 3], 1)

    def inverse_w(self) -> Floats:
        return self.linear(1 / self.positions[:, 3:])

    def smooth(self, values: ArrayLike) -> Floats:
        return self.linear(np.asarray(values) / self.positions[:, 3:]) / self.inverse_w()


def rasterize(positions: Floats, first: int, width: int, height: int) -> Fragments:
    corners = (positions[first : first + 3, :2] / positions[first : first + 3, 3:] + 1) * (width / 2, height / 2)
    x, y = np.meshgrid(np.arange(width) + 0.5, np.arange(height) + 0.5)

    def edges(points: Floats) -> Floats:
        pairs = [(points[(i + 1) % 3], points[(i + 2) % 3]) for i in range(3)]
        return np.stack([(b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0]) for a, b in pairs], -1)

    snapped = np.round(corners * SUBPIXELS) / SUBPIXELS
    sign = np.sign(edges(snapped)[0, 0].sum())
    steps = sign * (np.roll(snapped, -2, 0) - np.roll(snapped, -1, 0))
    is_top_or_left = (steps[:, 1] < 0) | ((steps[:, 1] == 0) & (steps[:, 0] > 0))
    inside = sign * edges(snapped)
    covered = ((inside > 0) | ((inside == 0) & is_top_or_left)).all(-1)
    areas = edges(corners)
    return Fragments(first, bool(sign > 0), covered, x, y, areas / areas.sum(-1, keepdims=True), positions)


def render(
    positions: Floats, size: tuple[int, int], shader: Callable[[Fragments], Floats], background: ArrayLike = 0
) -> Bytes:
    """The shader gives RGBA for every pixel, with a NaN where it discards."""
    picture = np.zeros((size[1], size[0], 4)) + np.asarray(background)
    for first in range(0, len(positions), 3):
        with np.errstate(all="ignore"):  # outside the triangle, anything may happen
            fragments = rasterize(positions, first, *size)
            color = shader(fragments)
        kept = fragments.covered & ~np.isnan(color).any(-1)
        picture[kept] = color[kept]
    return to_bytes(picture)


def to_bytes(picture: Floats) -> Bytes:
    return np.array(np.floor(np.clip(picture, 0, 1) * 255 + 0.5), np.uint8)


def from_pixels(points: ArrayLike, size: tuple[int, int]) -> Floats:
    """Clip-space positions for x and y in pixels."""
    xy = np.asarray(points, float) * 2 / size - 1
    return np.column_stack([xy, np.zeros(len(xy)), np.ones(len(xy))])


def channels(*values: ArrayLike) -> Floats:
    return np.stack(np.broadcast_arrays(*values), -1)


def fine_dx(values: Floats) -> Floats:
    return np.repeat(values[:, 1::2] - values[:, 0::2], 2, 1)


def fine_dy(values: Floats) -> Floats:
    return np.repeat(values[1::2] - values[0::2], 2, 0)


def mip_chain(image: Bytes) -> list[Floats]:
    """For a square whose side is a power of two."""
    levels = [image / 255]
    while len(levels[-1]) > 1:
        last = levels[-1]
        levels.append((last[::2, ::2] + last[1::2, ::2] + last[::2, 1::2] + last[1::2, 1::2]) / 4)
    return [to_bytes(level) / 255 for level in levels]


def bilinear(level: Floats, uv: Floats) -> Floats:
    """The image repeats."""
    side = len(level)
    at = np.nan_to_num(uv * side - 0.5, posinf=0, neginf=0)
    low, part = np.floor(at).astype(np.int64), at - np.floor(at)
    total = np.zeros((*uv.shape[:-1], 4))
    for dx, dy in np.ndindex(2, 2):
        weight = np.abs(1 - dx - part[..., :1]) * np.abs(1 - dy - part[..., 1:])
        total += weight * level[(low[..., 1] + dy) % side, (low[..., 0] + dx) % side]
    return total


def trilinear(levels: Sequence[Floats], uv: Floats) -> Floats:
    """Each quad takes its level from the top row and the left column."""
    across = np.repeat(fine_dx(uv)[0::2], 2, 0)
    down = np.repeat(fine_dy(uv)[:, 0::2], 2, 1)
    footprint = np.maximum(np.linalg.norm(across, axis=-1), np.linalg.norm(down, axis=-1)) * len(levels[0])
    lod = np.clip(np.log2(footprint), 0, len(levels) - 1)[..., None]
    parts = [np.maximum(1 - np.abs(lod - i), 0) * bilinear(level, uv) for i, level in enumerate(levels)]
    return np.array(np.sum(parts, 0))


def write_png(path: Path, picture: Bytes) -> None:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    height, width, _ = picture.shape
    rows = np.diff(picture, axis=1, prepend=np.uint8(0)).reshape(height, -1)  # PNG's filter 1
    data = zlib.compress(np.column_stack([np.ones(height, np.uint8), rows]).tobytes(), 9)
    header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b""))
