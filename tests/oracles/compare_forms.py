#!/usr/bin/python3
"""Compare each form of sample and gather, in pixel shaders that llc compiles, with Vulkan's formulas in NumPy.

Every address is linear in the pixel, so its derivatives are known, and is exact in f16. Some lanes are helpers.
"""

import argparse
import itertools
import json
import math
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools" / "python"))

from toolchain import GCNSIM

LEVELS = 4
LAYER = 1
OFFSETS = (-2, 3, 1)
GATHERED = 2
COVERAGE = 0x1248FFFF7777F0F1
# Dimensions, and the size.
KINDS = {"1d": (1, (32, 1, 1)), "2d": (2, (32, 16, 1)), "3d": (3, (16, 8, 8)), "1darray": (1, (32, 1, 3)),
         "2darray": (2, (16, 32, 3))}  # fmt: skip
# Each is a * x + b * y + c, in 512ths.
ADDRESSES = {"s": (40, 8, -77), "t": (-16, 56, 33), "r": (24, 24, 5), "layer": (0, 0, 512 * LAYER),
             "bias": (64, 0, -256), "reference": (32, 16, 4), "lod": (128, 64, -88), "least": (0, 160, 16),
             "dsdx": (8, 0, 16), "dtdx": (0, 4, 8), "drdx": (0, 0, 32),
             "dsdy": (0, 16, 0), "dtdy": (2, 0, 0), "drdy": (0, 0, 64)}  # fmt: skip
# The target, and the types of addresses and of results.
SETTINGS = [("gfx600", "float", "float"), ("gfx700", "float", "float"), ("gfx803", "float", "half"),
            ("gfx900", "half", "float"), ("gfx900", "float", "half")]  # fmt: skip


def texture(kind: str) -> list[NDArray[Any]]:
    random, (width, height, slices) = np.random.default_rng(0), KINDS[kind][1]
    shapes = [(slices >> i * (kind == "3d"), max(height >> i, 1), width >> i, 4) for i in range(LEVELS)]
    return [(random.integers(0, 64, shape) / 64).astype("f4") for shape in shapes]


TEXTURES = {kind: texture(kind) for kind in KINDS}


@dataclass(frozen=True)
class Form:
    kind: str
    operation: str  # as LLVM's intrinsics have it

    @property
    def name(self) -> str:
        return f"{self.operation.replace('.', '_')}_{self.kind}"

    @property
    def axes(self) -> str:
        return "str"[: KINDS[self.kind][0]]

    def has(self, *parts: str) -> bool:
        return any(part in parts for part in self.operation.split("."))

    def arguments(self, real: str) -> list[str]:
        mask = 3 if self.has("getlod") else 15 if self.has("sample") else 1 if self.has("c") else 1 << GATHERED
        offsets = sum((offset & 63) << 8 * axis for axis, offset in enumerate(OFFSETS))
        slopes = [f"d{axis}d{direction}" for direction in "xy" for axis in self.axes] * self.has("d", "cd")
        body = [*self.axes] + ["layer"] * ("array" in self.kind) + ["lod"] * self.has("l") + ["least"] * self.has("cl")
        return (
            [f"i32 {mask}"]
            + [f"i32 {offsets}"] * self.has("o")
            + [f"{real} %{real}.bias"] * self.has("b")
            + ["float %float.reference"] * self.has("c")
            + [f"{real} %{real}.{name}" for name in slopes + body]
        )

    def shader(self, real: str, result: str) -> str:
        addresses = "".join(
            f"  %{name}.y = call float @llvm.fmuladd(float %y, float {b / 512}, float {c / 512})\n"
            f"  %float.{name} = call float @llvm.fmuladd(float %x, float {a / 512}, float %{name}.y)\n"
            f"  %half.{name} = fptrunc float %float.{name} to half\n"
            for name, (a, b, c) in ADDRESSES.items()
        )
        channels = "".join(f"  %c{i} = extractelement <4 x float> %color, i32 {i}\n" for i in range(4))
        return f"""define amdgpu_ps void @{self.name}(<8 x i32> inreg %image, <4 x i32> inreg %sampler, i32 inreg %mask,
    {"<2 x i32>, " * 3}<3 x i32>, {"<2 x i32>, " * 3}float, float %x, float %y) {{
{addresses}  %texel = call <4 x {result}> @llvm.amdgcn.image.{self.operation}.{self.kind}(
    {", ".join(self.arguments(real))}, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %color = {"fpext" if result == "half" else "bitcast"} <4 x {result}> %texel to <4 x float>
{channels}  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %c0, float %c1, float %c2, float %c3, i1 true, i1 true)
  ret void
}}
"""

    def raw_lod(self, at: dict[str, float]) -> float:
        if self.has("l", "lz"):
            return at["lod"] * self.has("l")
        lengths = []
        for i, direction in enumerate("xy"):
            slopes = [at[f"d{a}d{direction}"] if self.has("d", "cd") else ADDRESSES[a][i] / 512 for a in self.axes]
            lengths.append(
                math.hypot(*(slope * size for slope, size in zip(slopes, KINDS[self.kind][1], strict=False)))
            )
        return math.log2(max(lengths)) + at["bias"] * self.has("b")

    def taps(self, at: dict[str, float], level: int) -> Iterator[tuple[NDArray[Any], float]]:
        """Texels and their weights, with the last axis running fastest."""
        texels = TEXTURES[self.kind][level]
        spans = [[(0, 1.0)], [(0, 1.0)], [(LAYER * ("array" in self.kind), 1.0)]]
        for i, axis in enumerate(self.axes):
            size = texels.shape[2 - i]
            first, fraction = divmod(at[axis] * size - 0.5 + OFFSETS[i] * self.has("o"), 1)
            spans[i] = [(int(first) % size, 1 - fraction), (int(first + 1) % size, fraction)]
        for (x, a), (y, b), (z, c) in itertools.product(*spans):
            texel = texels[z, y, x].astype(float)
            yield np.array([float(at["reference"] < texel[0])]) if self.has("c") else texel, a * b * c

    def expected(self, x: float, y: float) -> list[float]:
        at = {name: (a * x + b * y + c) / 512 for name, (a, b, c) in ADDRESSES.items()}
        lod = min(max(self.raw_lod(at), at["least"] * self.has("cl"), 0), LEVELS - 1)
        if self.has("getlod"):
            return [lod, self.raw_lod(at)]
        if self.has("gather4"):
            square = [float(texel[0 if self.has("c") else GATHERED]) for texel, _ in self.taps(at, int(lod + 0.5))]
            return [square[i] for i in (1, 3, 2, 0)]
        shares = [(int(lod), 1 - lod % 1), (math.ceil(lod), lod % 1)]
        terms = [texel * weight * share for level, share in shares for texel, weight in self.taps(at, level)]
        return [float(value) for value in np.sum(terms, axis=0)]

    def case(self) -> dict[str, object]:
        """Mesa's triple leaves s[0:1] to the driver."""
        lanes = [self.expected(i // 4 % 4 * 2 + i % 2 + 0.5, i // 16 * 2 + i // 2 % 2 + 0.5) for i in range(64)]
        image = f"image:rgba32f:{self.kind}:{','.join(map(str, KINDS[self.kind][1]))}:mips={LEVELS}:@{self.kind}.bin"
        given = {"s2": image, "s10": "sampler:linear,repeat,compare=less"}
        return {
            "name": self.name,
            "function": self.name,
            "given": given,
            "expect": {"mrt0": list(zip(*lanes, strict=True))},
        }


def all_forms() -> list[Form]:
    levels = ["", ".cl", ".l", ".b", ".b.cl", ".lz"]
    operations = ["getlod"] + [
        name + compare + level + offset
        for name, more in (("sample", [".d", ".d.cl", ".cd", ".cd.cl"]), ("gather4", []))
        for compare, level, offset in itertools.product(("", ".c"), levels + more, ("", ".o"))
    ]
    # LLVM 22 does not wake the helper lanes for this one.
    operations.remove("gather4.b.cl.o")
    forms = [Form(kind, operation) for kind in KINDS for operation in operations]
    return [form for form in forms if len(form.axes) == 2 or not form.has("gather4")]


def compare(folder: Path, forms: list[Form], target: str, real: str, result: str) -> int:
    forms = [form for form in forms if result == "float" or not form.has("getlod")]
    command = ["llc-22", "-mtriple=amdgcn-mesa-mesa3d", f"-mcpu={target}", "-filetype=obj", "-o", "forms.o"]
    source = "".join(form.shader(real, result) for form in forms)
    subprocess.run(command, cwd=folder, input=source, text=True, check=True)
    tolerance = {"abs": 1e-3 if result == "half" else 1e-5}
    tests = {"stage": "pixel", "file": "forms.o", "check": True, "coverage": COVERAGE, "tolerance": tolerance}
    (folder / "forms.test.yaml").write_text(json.dumps(tests | {"cases": [form.case() for form in forms]}, indent=1))
    print(f"{target}, {real} addresses, {result} results: ", end="", flush=True)
    return subprocess.run([GCNSIM, "test", "--quiet", "forms.test.yaml"], cwd=folder, check=False).returncode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth form, others on each target")
    step = parser.parse_args().every
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for kind, levels in TEXTURES.items():
            (folder / f"{kind}.bin").write_bytes(b"".join(level.tobytes() for level in levels))
        return max(compare(folder, all_forms()[i % step :: step], *setting) for i, setting in enumerate(SETTINGS))


if __name__ == "__main__":
    sys.exit(main())
