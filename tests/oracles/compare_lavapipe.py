#!/usr/bin/python3
"""Runs the shaders in shaders/ on lavapipe, Mesa's Vulkan driver for CPUs, and expects the same from gcnsim.

gcnsim runs each from its GLSL file, with all checks and --strict. It also runs the compute shaders inside the Vulkan
program that ran them on lavapipe, under `gcnsim exec`. Integers must be equal, and floats within TOLERANCE.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools" / "python"))

from toolchain import GCNSIM

SHADERS = Path(__file__).resolve().with_name("shaders")
RUN_SHADER = Path(GCNSIM).parent / "tests/oracles/run_shader"
TARGETS = ["gfx700", "gfx803", "gfx900"]
TOLERANCE = 2e-4  # both absolute and relative
SIDE, UNDRAWN, SKIPPED = 16, -1000.0, 77

# The size and the levels of each texture, as run_shader.c has them. Only a volume's slices shrink.
TEXTURES = {
    "flat_map": ((20, 12), 5),
    "cube_map": ((8, 8, 6), 2),
    "layers": ((6, 5, 3), 3),
    "volume": ((6, 5, 4), 2),
}

# Three triangles in perspective, as x, y, z and w, with both windings. The second instance is moved beside them.
CORNERS = [(-1, -1, 0.1, 1), (-0.25, -1, 0.5, 2), (-1, 0, 0.9, 4), (-0.25, -1, 0.3, 1), (-1, 0, 0.2, 2)]
CORNERS += [(-0.25, 0, 0.6, 1), (-0.125, -0.875, 0.5, 1), (0.875, -0.75, 0.5, 4), (0.125, -0.125, 0.25, 2)]


def write_inputs(folder):
    """Writes what both sides read, and returns gcnsim's arguments. Blocks go to gcnsim by member, so that its layout of
    them is compared too."""
    random = np.random.default_rng(1)

    def reals(*shape):
        return random.random(shape, np.float32)

    def save(name, *arrays):
        (folder / f"{name}.bin").write_bytes(b"".join(array.tobytes() for array in arrays))

    def in_vec4(rows):
        return np.pad(rows, [(0, 0), (0, 4 - rows.shape[1])])

    words, numbers = random.integers(0, 2**32, 256, np.uint32), reals(1024)
    view, skew, weights = reals(4, 4), reals(3, 2), reals(4)
    lights = [{"direction": reals(3), "power": reals(1), "cone": reals(2, 2)} for _ in range(3)]
    in_std140 = [part for light in lights for part in (light["direction"], light["power"], in_vec4(light["cone"]))]
    save("inputs", words, numbers)
    save("outputs", np.zeros(2048, np.uint32))
    save("scene", view, in_vec4(skew.T), *in_std140, in_vec4(weights[:, None]))
    save("push", np.uint32([27]), np.float32([1.5, 0.25, -0.5]))
    save("canvas", reals(SIDE, SIDE, 4))
    save("counts", np.arange(15, dtype=np.uint32))
    save("color", np.full((SIDE, SIDE, 4), UNDRAWN, np.float32))
    positions, tints = np.float32([(x * w, y * w, z * w, w) for x, y, z, w in CORNERS]), reals(len(CORNERS), 4)
    save("vertices", np.hstack([positions, tints]))
    arguments = {
        "inputs": {"words": words.tolist(), "reals": numbers.tolist()},
        "outputs.reals": "zeros:f32:1024",
        "view": view.tolist(),
        "skew": skew.tolist(),
        "lights": [{name: value.tolist() for name, value in light.items()} for light in lights],
        "weights": weights.tolist(),
        "push": {"count": 27, "gain": 1.5, "shift": [0.25, -0.5]},
        "canvas": f"image:{SIDE},{SIDE}:@canvas.bin",
        "counts": "image:5,3:@counts.bin",
    }
    for name, (size, levels) in TEXTURES.items():
        shrinking = 3 if name == "volume" else 2
        sizes = [[max(n >> level, 1) if i < shrinking else n for i, n in enumerate(size)] for level in range(levels)]
        save(name, *(reals(*level, 4) for level in sizes))
        arguments[name] = f"image:rgba32f:{','.join(map(str, size))}:mips={levels}:@{name}.bin"
    return arguments, {"position": positions.tolist(), "tint": tints.tolist()}


def compile_spirv(shader, folder):
    spirv = folder / f"{shader.name}.spv"
    text = shader.read_text().replace("\n", "\n#extension GL_GOOGLE_include_directive : require\n", 1)
    command = ["glslangValidator", "--stdin", "-V", "--target-env", "vulkan1.2", "--quiet", f"-I{SHADERS}"]
    subprocess.run([*command, "-S", shader.suffix[1:], "-o", spirv], input=text, text=True, check=True)
    return spirv


def run_program(folder, stages, prefix=(), **variables):
    """Returns the results by the names that gcnsim has for them, and what was printed."""
    with tempfile.TemporaryDirectory() as out:
        environment = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"} | variables
        done = subprocess.run(
            [*prefix, RUN_SHADER, out, *stages],
            cwd=folder,
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode:
            return None, done.stderr
        outputs = np.fromfile(f"{out}/outputs.out", np.uint32)
        return {
            "outputs.words": outputs[:1024],
            "outputs.reals": outputs[1024:].view(np.float32),
            "canvas": np.fromfile(f"{out}/canvas.out", np.float32),
            "counts": np.fromfile(f"{out}/counts.out", np.uint32),
            "color": np.fromfile(f"{out}/color.out", np.float32).reshape(SIDE, SIDE, 4),
        }, done.stderr


def expectations(results, is_draw):
    expect = {name: values.tolist() for name, values in results.items() if name != "color"}
    for y, x in np.ndindex(SIDE, SIDE) if is_draw else ():
        color = results["color"][y, x]
        expect[f"pixel {x},{y}"] = {"valid": False} if color[0] == UNDRAWN else {"color": color.tolist()}
    return expect


def agree(one, other):
    if one.dtype.kind == "f":
        return bool((np.abs(one - other) <= TOLERANCE * np.maximum(np.abs(other), 1)).all())
    return np.array_equal(one, other)


def compare(shader, folder, inputs, targets, lavapipe):
    """Returns a description of each disagreement."""
    arguments, vertices = inputs
    is_draw = shader.suffix == ".frag"
    stages = [compile_spirv(source, folder) for source in ([SHADERS / "mesh.vert"] if is_draw else []) + [shader]]
    wanted, messages = run_program(folder, stages, VK_ICD_FILENAMES=str(lavapipe), VK_DRIVER_FILES=str(lavapipe))
    if wanted is None:
        return [f"lavapipe failed: {messages}"]
    if (
        (wanted["color"] == UNDRAWN).all()
        if is_draw
        else not any((wanted["outputs.words"].any(), wanted["outputs.reals"].any(), wanted["counts"][0]))
    ):
        return ["the shader had no effect on lavapipe"]
    case = {"groups": 4, "args": arguments}
    if is_draw:
        vertex_shader = {"file": str(SHADERS / "mesh.vert"), "instances": 2, "args": vertices}
        case = {"size": [SIDE, SIDE], "front": "counterclockwise", "vertex_shader": vertex_shader, "args": arguments}
    case |= {"tolerance": {"abs": TOLERANCE, "rel": TOLERANCE}, "expect": expectations(wanted, is_draw)}
    test = folder / f"{shader.stem}.test.yaml"
    test.write_text(json.dumps({"file": str(shader), "target": targets, "strict": True, "cases": [case]}, indent=1))
    done = subprocess.run([GCNSIM, "test", test], cwd=folder, capture_output=True, text=True, check=False)
    problems = [] if done.returncode == 0 and f"{len(targets)} passed" in done.stdout else [done.stdout + done.stderr]
    for target in [] if is_draw else targets:
        got, messages = run_program(folder, stages, [GCNSIM, "exec", "--strict", "--target", target, "--"])
        wrong = [name for name in wanted if got is None or not agree(got[name], wanted[name])]
        if wrong:
            problems.append(f"under exec on {target}, these differ: {', '.join(wrong)}\n{messages}")
    return problems


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="of shaders, without their endings (default: all)")
    parser.add_argument("--target", action="append", help=f"may be repeated (default: {', '.join(TARGETS)})")
    parser.add_argument("--keep", type=Path, help="leave the test files in this folder")
    options = parser.parse_args()
    lavapipe = next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"), None)
    if not lavapipe or not RUN_SHADER.exists():
        print("This needs mesa-vulkan-drivers, glslang-tools and a build with libvulkan-dev.")
        return SKIPPED
    shaders = sorted([*SHADERS.glob("*.comp"), *SHADERS.glob("*.frag")])
    shaders = [shader for shader in shaders if not options.names or shader.stem in options.names]
    if len(shaders) < len(options.names):
        parser.error("there is no such shader")
    targets, failed = options.target or TARGETS, 0
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.keep or Path(temporary)).resolve()
        folder.mkdir(exist_ok=True)
        inputs = write_inputs(folder)
        for shader in shaders:
            problems = compare(shader, folder, inputs, targets, lavapipe)
            print("FAIL" if problems else "ok  ", shader.name, *(f"\n{text}" for text in problems), flush=True)
            failed += bool(problems)
    print(f"{len(shaders) - failed} of {len(shaders)} shaders agree with lavapipe on {', '.join(targets)}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
