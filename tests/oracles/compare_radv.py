#!/usr/bin/python3
"""Compiles the GLSL in glsl/ with Mesa's RADV, runs its machine code on gcnsim, and compares with NumPy.

RADV needs no GPU to compile. The registers and offsets here are those of Mesa 22.3, as Debian 12 has it.
"""

import argparse
import json
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools" / "python"))

from rendering import (
    Floats,
    Fragments,
    bilinear,
    channels,
    fine_dx,
    fine_dy,
    mip_chain,
    render,
    trilinear,
    write_png,
)
from toolchain import GCNSIM

GLSL = Path(__file__).resolve().parent / "glsl"
SKIPPED = 77
# For older families RADV prints no code without another disassembler.
FAMILIES = {"gfx803": "polaris10", "gfx900": "vega10"}
SIZE = (128, 96)
WITHIN = 2

# Two triangles of opposite winding, and a third that covers part of both.
POINTS = np.array([[-1, -1, 0], [1, -1, 0], [-1, 1, 0], [1, -1, 0], [-1, 1, 0], [1, 1, 0]], float)
POINTS = np.vstack([POINTS, [[0.25, -0.5, 0.25], [1.25, 0.5, 0.5], [0.5, 1.25, 0.125]]])
COLORS = np.random.default_rng(1).integers(0, 256, (len(POINTS), 4), np.uint8)
TRANSFORM = np.array([[1.25, 0.25, 0, 0], [-0.125, 1, 0.25, 0.125], [0.125, 0, 0.5, 0.5], [0.125, -0.5, 0, 1.5]])
SETTINGS = (1.5, 0.25, 3, 0)
IMAGE = np.random.default_rng(2).integers(0, 256, (16, 16, 4), np.uint8).repeat(4, 0).repeat(4, 1)
UV, TINT = POINTS[:, :2], COLORS / 255
POSITIONS = np.column_stack([POINTS, np.ones(len(POINTS))]) @ TRANSFORM.T


def textured(at: Fragments) -> Floats:
    levels, uv = mip_chain(IMAGE), at.smooth(UV)
    near = trilinear(levels, uv * SETTINGS[0])[..., :3]
    far = bilinear(levels[2], uv[..., ::-1])[..., 2::-1]
    color = (near + (far - near) * SETTINGS[1]) * (0.5 + 0.5 * at.smooth(TINT)[..., :3])
    return np.insert(color, 3, 1, axis=-1)


def rings(at: Fragments) -> Floats:
    radius = np.linalg.norm(at.smooth(UV), axis=-1)
    width = 2 * (np.abs(fine_dx(radius)) + np.abs(fine_dy(radius)))
    t = np.clip(np.abs(3 * radius % 1 - 0.5) / 3 / width, 0, 1)
    line, tint = t * t * (3 - 2 * t), TINT[at.first_vertex]
    is_discarded = (radius < 0.4) | ((at.x // 8 + at.y // 8) % 5 < 0.5)
    blue = at.inverse_w()[..., 0] if at.is_clockwise else 0.5 + 8 * fine_dy(radius)
    return channels(line * tint[0], line * tint[1], blue, np.where(is_discarded, np.nan, 1))


def waves(at: Fragments) -> Floats:
    octaves, tint = 1 + at.x.astype(int) // 16, at.linear(TINT)
    height, point = np.zeros_like(at.x), at.smooth(UV) * SETTINGS[2]
    for i in range(octaves.max()):
        height += (i < octaves) * 2.0**-i * np.sin(point[..., 0]) * np.cos(point[..., 1])
        point = point @ np.array([[1.2, 0.9], [-0.9, 1.2]])
    shade = channels(0.5 + 0.25 * height, (np.abs(height) / 2) ** 0.7, np.arctan2(height, 1 + tint[..., 3]) / 3 + 0.5)
    depth = at.linear(POSITIONS[:, 2:3] / POSITIONS[:, 3:])
    return np.concatenate([0.75 * shade + 0.25 * np.sqrt(tint[..., :3] + 0.1), np.log(2 + depth)], -1)


# RADV does not print SPI_PS_INPUT_ENA. It enables what the shader reads.
SHADERS = {
    textured: ["persp_center"],
    rings: ["persp_center", "pos_x", "pos_y", "pos_w", "front_face"],
    waves: ["persp_center", "linear_center", "pos_x", "pos_z"],
}


def compile_with_radv(folder: Path, driver: Path, name: str, target: str) -> None:
    """Leaves the raw code in NAME.TARGET.Pixel and NAME.TARGET.Vertex."""
    environment = {
        "VK_ICD_FILENAMES": str(driver),
        "RADV_FORCE_FAMILY": FAMILIES[target],
        "RADV_DEBUG": "shaders,nocache",
    }
    command = [str(folder / "pipeline"), "floor.vert.spv", f"{name}.frag.spv"]
    done = subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True, check=True)
    listings = re.findall(r"^(Pixel|Vertex) Shader.*\ndisasm:\n((?:.+\n)+)", done.stderr, re.MULTILINE)
    if len(listings) != 2:
        sys.exit(f"RADV printed no code for {name}:\n{done.stderr[-2000:]}")
    for stage, listing in listings:
        words = [
            int(word, 16) for line in re.findall(r"; ([0-9a-f ]+)$", listing, re.MULTILINE) for word in line.split()
        ]
        (folder / f"{name}.{target}.{stage}").write_bytes(struct.pack(f"<{len(words)}I", *words))


def write_data(folder: Path) -> None:
    write_png(folder / "image.png", IMAGE)
    np.append(TRANSFORM.T, SETTINGS).astype("<f4").tofile(folder / "scene.bin")
    np.column_stack([POINTS.astype("<f4").view(np.uint8), COLORS]).tofile(folder / "vertices.bin")
    for shader in SHADERS:
        write_png(folder / f"{shader.__name__}.png", render(POSITIONS, SIZE, shader))


def make_case(name: str, inputs: list[str], target: str) -> dict[str, object]:
    """s[0:1] is for scratch. Then come 32-bit pointers: to the vertex buffers, and to the descriptor set."""
    descriptor_set = {"s2+0": "buffer:@scene.bin", "s2+32": "image:mips:@image.png", "s2+112": "sampler:linear,repeat"}
    vertex_given = {"s2+0": "buffer:stride=16:@vertices.bin", "s3": 0, "s4+0": "buffer:@scene.bin"}
    return {
        "name": f"{name}.frag for {target}",
        "target": target,
        "file": f"{name}.{target}.Pixel",
        "input_ena": inputs,
        "given": {} if name == "rings" else descriptor_set,
        "vertex_shader": {"file": f"{name}.{target}.Vertex", "given": vertex_given, "vertices": len(POINTS)},
        "expect": {"picture": {"file": f"{name}.png", "within": WITHIN}},
    }


def compare(folder: Path, driver: Path) -> int:
    subprocess.run(["cc", "-o", str(folder / "pipeline"), str(GLSL / "pipeline.c"), "-lvulkan"], check=True)
    for source in [*GLSL.glob("*.vert"), *GLSL.glob("*.frag")]:
        subprocess.run(
            ["glslangValidator", "-V", "--quiet", str(source), "-o", f"{folder / source.name}.spv"], check=True
        )
    write_data(folder)
    cases = []
    for shader, inputs in SHADERS.items():
        for target in FAMILIES:
            compile_with_radv(folder, driver, shader.__name__, target)
            cases.append(make_case(shader.__name__, inputs, target))
    (folder / "radv.test.yaml").write_text(json.dumps({"stage": "pixel", "check": True, "cases": cases}, indent=1))
    return subprocess.run([GCNSIM, "test", "radv.test.yaml"], cwd=folder, check=False).returncode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the code, test file and pictures here")
    keep = parser.parse_args().keep
    driver = next(Path("/usr/share/vulkan/icd.d").glob("radeon_icd*.json"), None)
    if not driver or not shutil.which("glslangValidator") or not Path("/usr/include/vulkan").exists():
        print("this needs mesa-vulkan-drivers, libvulkan-dev and glslang-tools")
        return SKIPPED
    if keep:
        keep.mkdir(parents=True, exist_ok=True)
        return compare(keep.resolve(), driver)
    with tempfile.TemporaryDirectory() as folder:
        return compare(Path(folder), driver)


if __name__ == "__main__":
    sys.exit(main())
