#!/usr/bin/python3
"""Compare OpenCL's image functions with the formulas of the OpenCL 1.2 specification, section 8, in NumPy.

Each seed takes a type of image, a format and a sampler. Its kernel reads the image through that sampler, through a
constant one and through none, asks for its properties, and writes what it is given into a second image.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from opencl import compile_source, run_command

ITEMS = 48
CHECKS = "--check=waitcnt,hazard,descriptor,uninit"  # not race: work-items may write the same texel
Array = NDArray[Any]

# Dimensions, and whether a layer follows them.
TYPES = {"1d": (1, False), "2d": (2, False), "3d": (3, False), "1d_array": (1, True), "2d_array": (2, True),
         "1d_buffer": (1, False)}  # fmt: skip
# Where red, green, blue and alpha are stored, and OpenCL's number for the order.
ORDERS = {"r": ("r", 0x10B0), "rg": ("rg", 0x10B2), "rgba": ("rgba", 0x10B5), "bgra": ("bgra", 0x10B6),
          "a": ("a", 0x10B1)}  # fmt: skip
# NumPy's type, the suffix of read_image, and OpenCL's number.
CHANNELS = {"8": ("u1", "f", 0x10D2), "16": ("u2", "f", 0x10D3), "8snorm": ("i1", "f", 0x10D0),
            "16snorm": ("i2", "f", 0x10D1), "16f": ("f2", "f", 0x10DD), "32f": ("f4", "f", 0x10DE),
            "8i": ("i1", "i", 0x10D7), "16i": ("i2", "i", 0x10D8), "32i": ("i4", "i", 0x10D9),
            "8ui": ("u1", "ui", 0x10DA), "16ui": ("u2", "ui", 0x10DB), "32ui": ("u4", "ui", 0x10DC)}  # fmt: skip
COLORS = {"f": ("float4", "f4"), "i": ("int4", "i4"), "ui": ("uint4", "u4")}


def kernel(kind: str, suffix: str) -> str:
    dimensions, has_layers = TYPES[kind]
    part, color = ["x", "xy", "xyzw"][dimensions + has_layers - 1], COLORS[suffix][0]
    sampled = f"""out[{ITEMS} + i] = read_image{suffix}(from, sampler, at[i].{part});
                  out[2 * {ITEMS} + i] = read_image{suffix}(from, edge, (texel[i] - 1).{part});"""
    extents = ["get_image_width(from)", "get_image_height(from)", "get_image_depth(from)"][:dimensions]
    extents += ["get_image_array_size(from)"] * has_layers + ["0"] * (3 - dimensions - has_layers)
    return f"""
    kernel void image{kind}_{suffix}(read_only image{kind}_t from, write_only image{kind}_t to, sampler_t sampler,
                                     global float4 *at, global int4 *texel, global {color} *colors,
                                     global {color} *out, global int8 *facts) {{
        int i = get_global_id(0);
        out[i] = read_image{suffix}(from, texel[i].{part});
        {"" if kind == "1d_buffer" else sampled}
        write_image{suffix}(to, texel[i].{part}, colors[i]);
        *facts = (int8)(get_image_channel_order(from), get_image_channel_data_type(from),
                        {", ".join(extents)}, 0, 0, 0);
    }}"""


SOURCE = """#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
""" + "".join(kernel(kind, suffix) for kind in TYPES for suffix in COLORS)


@dataclass
class Sampler:
    is_linear: bool
    mode: str
    is_normalized: bool

    def __str__(self) -> str:
        coordinates = "normalized" if self.is_normalized else "unnormalized"
        return f"sampler:{'linear' if self.is_linear else 'nearest'},{self.mode},{coordinates}"

    def taps(self, s: float, size: int) -> list[tuple[int, float]]:
        """Texels along one axis, with their weights. One outside the image is border."""
        s = {"repeat": s - np.floor(s), "mirror": abs(s - 2 * np.rint(s / 2))}.get(self.mode, s)
        u = s * size if self.is_normalized else s
        first = int(np.floor(u - 0.5))
        taps = [(first, first + 1.5 - u), (first + 1, u - 0.5 - first)] if self.is_linear else [(int(np.floor(u)), 1)]
        if self.mode == "border":
            return taps
        return [(i % size if self.mode == "repeat" else min(max(i, 0), size - 1), weight) for i, weight in taps]


class Case:
    def __init__(self, seed: int):
        self.random = random = np.random.default_rng(seed)
        self.kind = list(TYPES)[seed % len(TYPES)]
        self.dimensions, has_layers = TYPES[self.kind]
        self.sizes = [int(size) for size in random.integers(1, 24, self.dimensions + has_layers)]
        channel = str(random.choice(list(CHANNELS)))
        order = str(random.choice(list(ORDERS)[: 5 if channel == "8" else 3]))
        self.format, self.order = order + channel, ORDERS[order][0]
        dtype, self.suffix, number = CHANNELS[channel]
        self.facts = [ORDERS[order][1], number, *self.sizes]
        self.texels = self.values(np.dtype(dtype), (*self.sizes[::-1], len(self.order)))
        self.scale = int(np.iinfo(dtype).max) if self.suffix == "f" and dtype[0] != "f" else 1
        mode = str(random.choice(["clamp", "border", "repeat", "mirror"]))
        self.sampler = Sampler(
            self.suffix == "f" and random.random() < 0.6, mode, mode in ("repeat", "mirror") or random.random() < 0.5
        )

    def values(self, dtype: np.dtype[Any], shape: tuple[int, ...]) -> Array:
        if dtype.kind == "f":
            return self.random.uniform(-1.5, 1.5, shape).astype(dtype)
        return (self.random.integers(-(2**31), 2**31, shape) >> self.random.choice([0, 17, 24], shape)).astype(dtype)

    def color(self, texel: list[int]) -> Array:
        is_inside = all(0 <= i < size for i, size in zip(texel, self.sizes, strict=True))
        stored = self.texels[tuple(texel[::-1])].astype("f8") / self.scale if is_inside else [0] * len(self.order)
        found = dict(zip(self.order, np.maximum(stored, -1) if self.scale > 1 else stored, strict=True))
        return np.array([found.get(name, name == "a") for name in "rgba"], "f8")

    def sample(self, sampler: Sampler, at: Array) -> Array:
        axes = [sampler.taps(float(at[axis]), self.sizes[axis]) for axis in range(self.dimensions)]
        axes += [
            [(int(np.clip(np.rint(at[self.dimensions]), 0, size - 1)), 1)] for size in self.sizes[self.dimensions :]
        ]
        taps = itertools.product(*axes)
        return np.sum([self.color([i for i, _ in tap]) * np.prod([weight for _, weight in tap]) for tap in taps], 0)

    def points(self) -> Array:
        """In and around the image, away from the edges of texels."""
        at = np.zeros((ITEMS, 4))
        for axis, size in enumerate(self.sizes):
            at[:, axis] = self.random.integers(-2 * size, 3 * size, ITEMS) + self.random.uniform(0.05, 0.95, ITEMS)
            at[: ITEMS // 2, axis] %= size
            at[:, axis] /= size if self.sampler.is_normalized and axis < self.dimensions else 1
        return at.astype("f4")

    def written(self, texels: Array, colors: Array) -> Array:
        image = np.zeros_like(self.texels)
        values = colors[:, ["rgba".index(name) for name in self.order]].astype("f8") * self.scale
        if image.dtype.kind != "f":
            limits = np.iinfo(image.dtype)
            values = np.clip(
                np.rint(values), max(limits.min, -self.scale) if self.scale > 1 else limits.min, limits.max
            )
        for texel, value in zip(texels, values, strict=True):
            image[tuple(texel[: len(self.sizes)][::-1])] = value
        return image

    def problems(self, code: Path, folder: Path) -> list[str]:
        at, texels = self.points(), np.zeros((ITEMS, 4), "i4")
        texels[:, : len(self.sizes)] = self.random.integers(0, self.sizes, (ITEMS, len(self.sizes)))
        colors = self.values(np.dtype(COLORS[self.suffix][1]), (ITEMS, 4))
        image = f"image:{self.format}:{','.join(map(str, self.sizes))}"
        np.save(folder / "from.npy", self.texels)
        command = run_command(code, "--kernel", f"image{self.kind}_{self.suffix}", "--grid", str(ITEMS), CHECKS)
        command += ["--arg", f"{image}:@{folder}/from.npy", "--arg", image, "--arg", str(self.sampler)]
        for index, array in enumerate((at, texels, colors, np.tile(colors * 0, (3, 1)), np.zeros(8, "i4")), 3):
            np.save(folder / f"{index}.npy", array)
            command += ["--arg", f"@{folder}/{index}.npy"]
        command += [word for index in (1, 6, 7) for word in ("--save", f"{index}={folder}/{index}.npy")]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            return [done.stdout + done.stderr]
        written, read, facts = (np.load(folder / f"{index}.npy") for index in (1, 6, 7))
        want = [self.color(list(texel[: len(self.sizes)])) for texel in texels]
        if self.kind != "1d_buffer":
            want += [self.sample(self.sampler, point) for point in at]
            want += [self.sample(Sampler(False, "clamp", False), texel - 1) for texel in texels]
        wrong = np.flatnonzero(~(np.abs(read[: len(want)] - want) <= (1e-6 if self.suffix == "f" else 0)).all(axis=1))
        problems = [f"read {i}: got {read[i]}, want {want[i]}" for i in wrong[:2]]
        if not np.array_equal(written, self.written(texels, colors)):
            problems.append("the written image differs")
        if list(facts[: len(self.facts)]) != self.facts:
            problems.append(f"order, type and sizes: got {facts}, want {self.facts}")
        return problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--target", action="append", help="default: one of each generation that has images")
    options = parser.parse_args()
    targets = options.target or ["gfx600", "gfx700", "gfx803", "gfx900", "gfx908", "gfx90a"]
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "images.cl").write_text(SOURCE)
        for target in targets:
            code = compile_source(folder / "images.cl", folder / target, target)
            for seed in range(options.first, options.first + options.count):
                case = Case(seed)
                if problems := case.problems(code, folder):
                    failures += 1
                    print(
                        f"FAIL seed {seed}, {target}, {case.kind} {case.format} {case.sizes} {case.sampler}: {problems}"
                    )
    print(f"{options.count * len(targets) - failures} of {options.count * len(targets)} runs agree")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
