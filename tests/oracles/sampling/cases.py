"""Random textures, samplers and requests, described in no API's terms."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

LANES = 64
OFFSETS = (-3, 2, 1)


@dataclass(frozen=True)
class Kind:
    name: str  # as LLVM has it, but for cubearray
    dimensions: int
    has_layers: bool = False

    @property
    def is_cube(self) -> bool:
        return self.name.startswith("cube")


KINDS = [Kind("1d", 1), Kind("2d", 2), Kind("3d", 3), Kind("1darray", 1, True), Kind("2darray", 2, True),
         Kind("cube", 2), Kind("cubearray", 2, True)]  # fmt: skip


def operations_for(kind: Kind) -> list[str]:
    """Named as LLVM's intrinsics."""
    flat = not kind.is_cube
    allowed = {"sample.l": True, "sample.l.o": flat, "sample.d": flat, "load.mip": flat,
               "sample.c.l": kind.name in ("1d", "2d", "1darray"), "gather4.lz": kind.dimensions == 2,
               "gather4.c.lz": kind.dimensions == 2, "gather4.lz.o": flat and kind.dimensions == 2}  # fmt: skip
    return [name for name, is_allowed in allowed.items() if is_allowed]


FORMS = [(kind, operation) for kind in KINDS for operation in operations_for(kind)]
# The type and number of the values in a texel.
FORMATS = {"rgba32f": ("f4", 4), "r32f": ("f4", 1), "rgba16f": ("f2", 4), "rgba8": ("u1", 4), "srgba8": ("u1", 4),
           "bgra8": ("u1", 4), "rg16": ("u2", 2), "rgba8snorm": ("i1", 4), "rgb565": ("u2", 1), "rgb5a1": ("u2", 1),
           "rgba4": ("u2", 1), "rgb10a2": ("u4", 1), "r11g11b10f": ("u4", 1), "rgb9e5": ("u4", 1)}  # fmt: skip
MODES = ["repeat", "mirror", "clamp", "border", "mirror_clamp"]
COMPARISONS = ["never", "less", "equal", "less_equal", "greater", "not_equal", "greater_equal", "always"]


class Case:
    """A lane's input is four coordinates, a level of detail, a reference, and two slopes of three."""

    def __init__(self, seed: int):
        self.random = random = np.random.default_rng(seed)
        self.kind, self.operation = FORMS[seed * 11 % len(FORMS)]
        self.compares = ".c." in self.operation
        self.format = "r32f" if self.compares else str(random.choice(list(FORMATS)))
        self.size = [int(random.integers(1, 20)) if axis < self.kind.dimensions else 1 for axis in range(3)]
        self.layers = int(random.integers(1, 4)) if self.kind.has_layers else 1
        if self.kind.is_cube:
            self.size[1] = self.size[0]
        count = int(random.integers(1, max(self.size).bit_length() + 1))
        self.levels = [self.texels(level) for level in range(count)]
        self.mag, self.min, self.mip = (str(word) for word in random.choice(["nearest", "linear"], 3))
        self.modes = [str(mode) for mode in random.choice(MODES, 3)]
        self.border = str(random.choice(["transparent", "black", "white"]))
        self.compare = str(random.choice(COMPARISONS))
        self.component = int(random.integers(4)) if not self.compares else 0
        is_gather = self.operation.startswith("gather")
        self.min_lod, self.max_lod, self.bias = (0.0, 15.0, 0.0) if is_gather or seed % 3 else (0.25, 2.25, -0.5)
        self.inputs = np.array([self.lane() for _ in range(LANES)], "f4")

    def __str__(self) -> str:
        return f"{self.operation} of {self.image_spec()} with {self.sampler_spec()}"

    def level_size(self, level: int) -> list[int]:
        return [max(side >> level, 1) for side in self.size]

    def texels(self, level: int) -> NDArray[Any]:
        width, height, depth = self.level_size(level)
        dtype, values = FORMATS[self.format]
        shape = (depth * self.layers * (6 if self.kind.is_cube else 1), height, width, values)
        if dtype[0] == "f":
            return (self.random.integers(0, 9, shape) / 8).astype(dtype)
        bits = self.random.integers(0, 2**32, shape)
        # Exponents stay low, so that one tolerance serves.
        return (bits & {"r11g11b10f": 0x77DDFBBF, "rgb9e5": 0x7FFFFFFF}.get(self.format, -1)).astype(dtype)

    def coordinate(self, axis: int, low: float, high: float) -> float:
        """Not so near a texel's edge or middle that the precision of a position could decide anything."""
        while True:
            value = self.random.uniform(low, high)
            halves = [2 * value * self.level_size(level)[axis] for level in range(len(self.levels))]
            if all(abs(half - round(half)) > 0.01 for half in halves):
                return value

    def point(self, level: int) -> list[float]:
        layer = [int(self.random.integers(-1, self.layers + 1)) + 0.3] if self.kind.has_layers else []
        if self.operation == "load.mip":
            sizes = self.level_size(level)[: self.kind.dimensions] + [self.layers] * self.kind.has_layers
            return [float(self.random.integers(size)) for size in sizes]
        if not self.kind.is_cube:
            return [self.coordinate(axis, -1.5, 2.5) for axis in range(self.kind.dimensions)] + layer
        direction = [2 * self.coordinate(0, 0, 1) - 1, 2 * self.coordinate(0, 0, 1) - 1]
        direction.insert(int(self.random.integers(3)), float(self.random.choice([-1, 1])))
        return [3 * value for value in direction] + layer

    def lane(self) -> list[float]:
        level = int(self.random.integers(len(self.levels)))
        lod = level if self.operation == "load.mip" else level + float(self.random.choice([-1.25, 0.125, 0.75, 1.375]))
        # llvmpipe's logarithm is exact only at powers of two, so the longer slope has such a length.
        slopes = self.random.normal(size=(2, 3)) * (np.arange(3) < self.kind.dimensions)
        slopes /= np.linalg.norm(slopes, axis=1, keepdims=True)
        slopes *= self.random.permutation([[1], [0.4]]) * 2.0**level * 1.0001 / np.array(self.size)
        reference = int(self.random.integers(9)) / 8
        return [*(self.point(level) + [0.0] * 3)[:4], lod, reference, *slopes.ravel()]

    def image_spec(self) -> str:
        slices = len(self.levels[0])
        kind = "cube" if self.kind.is_cube else self.kind.name
        return f"image:{self.format}:{kind}:{self.size[0]},{self.size[1]},{slices}:mips={len(self.levels)}"

    def sampler_spec(self) -> str:
        u, v, w = self.modes
        return (f"sampler:mag={self.mag},min={self.min},mip={self.mip},u={u},v={v},w={w},border={self.border},"
                f"compare={self.compare},min_lod={self.min_lod},max_lod={self.max_lod},bias={self.bias}")  # fmt: skip
