"""GLSL and SPIR-V files, as people write them. oracles/compare_lavapipe.py covers what the shaders compute."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))

from support import CliTest, main

SCALE = """#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Values { float values[]; };
layout(push_constant) uniform Settings { float gain; };
void main() { values[gl_GlobalInvocationID.x] *= gain; }
"""

LAYOUTS = """#version 450
layout(local_size_x_id = 7) in;
layout(constant_id = 1) const bool NEGATE = false;
layout(constant_id = 2) const int N = 2;
struct Particle { vec3 position; uint id; mat2 spin; };
layout(set = 3, binding = 5, std430) buffer Cloud { uint count; Particle particles[]; } cloud;
layout(set = 1, binding = 0, std140) uniform Table { float grid[2][3]; layout(row_major) mat2x3 m; uint count; } table;
layout(set = 0, binding = 0, std430) writeonly buffer Points { vec3 points[]; };
layout(set = 0, binding = 1) readonly buffer Sized { int sized[N]; };
layout(push_constant) uniform Push { layout(offset = 16) float A; float a; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    points[i] = (NEGATE ? -1 : 1) * (table.m * cloud.particles[i].spin[1] + table.grid[1][i] * A + a);
    cloud.particles[i].id += table.count + sized[N - 1];
    if (i == 0) cloud.count = cloud.particles.length();
}
"""

LAYOUT_CASES = """file: layouts.comp
target: gfx803
args: {constant7: 2, N: 3, sized: [0, 0, 100], grid: "iota:f32:6", m: [[1, 2, 3], [4, 5, 6]],
  table.count: 7, A: 10, a: 0.5}
cases:
  - name: by member
    args:
      particles: [{id: 1, spin: [0, 0, 1, 0]}, {id: 2, spin: [[0, 0], [0, 1]]}]
    expect: {points: [31.5, 32.5, 33.5, 44.5, 45.5, 46.5], particles.id: [108, 109], cloud.count: 2}
  - name: across the array
    args: {NEGATE: true, particles.id: "iota:u32:3", "particles[1].spin[1].x": 2}
    expect: {"points[1]": [-42.5, -44.5, -46.5], "set3_binding5.particles[2].id": 2, Cloud.count: 3}
"""

IMAGES = """#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 2) in;
layout(binding = 0) uniform sampler2D walls[2];
layout(binding = 1) uniform texture2D open[];
layout(binding = 2) uniform sampler nearest;
layout(binding = 3) uniform samplerCubeArray skies;
layout(binding = 4) uniform sampler2DShadow depth;
layout(binding = 5) uniform usamplerBuffer table;
layout(binding = 6) uniform sampler1D line;
layout(binding = 7, r32f) uniform writeonly image2DArray result;
void main() {
    int i = int(gl_GlobalInvocationID.x);
    float values[6] = float[](texture(walls[nonuniformEXT(i)], vec2(1.25, 0.5)).r,
        texture(sampler2D(open[nonuniformEXT(2 * i)], nearest), vec2(0.5)).r, texture(skies, vec4(0, -1, 0, i)).r,
        texture(depth, vec3(0.5, 0.5, 0.25 + 0.5 * i)), texelFetch(table, i + 1).r, texelFetch(line, i, 0).r);
    for (int k = 0; k < 6; k++) imageStore(result, ivec3(i, 0, k), vec4(values[k]));
}
"""

IMAGE_CASES = """file: images.comp
target: [gfx700, gfx900]
cases:
  - args:
      walls: ["image:r32f:2,1:list:1,2", "image:r32f:2,1:list:3,4"]
      walls[0].sampler: sampler:nearest,repeat
      walls[1].sampler: sampler:nearest,clamp
      open[0]: image:r32f:1,1:fill:5
      open[2]: image:r32f:1,1:fill:6
      nearest: sampler:nearest
      skies: image:r32f:1,1,12:iota
      skies.sampler: sampler:nearest
      depth: image:r32f:1,1:fill:0.5
      depth.sampler: sampler:nearest,compare=less
      table: image:r16ui:3:list:7,8,9
      line: image:r32f:2:list:10,11
      result: image:2,1,6
    expect: {result: [1, 4, 5, 6, 3, 9, 1, 0, 8, 9, 10, 11]}
"""

# As for OpenGL: no bindings, no locations, and a uniform outside any block.
OLD_VERTEX = """#version 330
in vec2 position;
uniform float flip;
out vec2 uv;
flat out int corner;
void main() { uv = position; corner = gl_VertexID + 5; gl_Position = vec4(position.x * flip, position.y, 0, 1); }
"""

OLD_FRAGMENT = """#version 450
in vec2 uv;
flat in int corner;
uniform float blue;
layout(location = 1) out vec4 color;
layout(location = 3) out ivec2 facts;
void main() { color = vec4(uv, blue, 1); facts = ivec2(corner, gl_FrontFacing); gl_FragDepth = 0.25; }
"""

DRAW_CASES = """cases:
  - name: the vertex shader alone
    file: old.vert
    args: {position: [[1, 2], [3, 4]], flip: -1}
    expect: {uv: [[1, 3], [2, 4]], corner: [5, 6], vertex 1: {gl_Position: [-3, 4, 0, 1]}}
  - name: the fragment shader alone
    file: old.frag
    size: [4, 4]
    args: {uv: [[0, 0], [4, 0], [0, 4]], corner: -3, blue: 0.5}
    expect: {"pixel 2,1": {color: [2.5, 1.5, 0.5, 1], facts: [-3, 1], gl_FragDepth: 0.25}}
  - &both
    name: a clockwise triangle
    file: old.frag
    vertex_shader: old.vert
    size: [4, 4]
    args: {position: [-1, -1, 1, -1, 0, 1], flip: 1, blue: 0}
    expect: {facts: [5, 1], "pixel 1,1": {color.r: -0.25, color.g: -0.25}}
  - {<<: *both, name: the other front, front: counterclockwise, expect: {facts.y: 0}}
  - {<<: *both, name: mirrored, args: {position: [-1, -1, 1, -1, 0, 1], flip: -1}, expect: {facts.y: 0}}
"""

SHARED = """#version 450
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Far { uint far[]; };
layout(binding = 0) readonly buffer Whole { uvec4 quads[]; };
layout(binding = 0) readonly buffer Parts { uint words[]; };
layout(binding = 1) buffer Out { uint sums[]; };
layout(push_constant) uniform Push { Far pointer; };
void main() { sums[1] = quads[1].y + words[2] + pointer.far[1]; pointer.far[0] = 9; }
"""

SHARED_CASES = """file: shared.comp
memory: {pool: "iota:u32:16"}
cases:
  - args: {words: "iota:u32:8", sums: [0, 0], pointer: "list:u32:0,100"}
    expect: {sums: [0, 107], pointer: [9, 100]}
  - args: {Parts: pool, sums: pool+48, pointer: pool+36}
    expect: {pool: {9: 9, 13: 17}}
"""


class ShaderFiles(CliTest):
    def passes(self, count, cases, **sources):
        for name, text in sources.items():
            self.write(name.replace("_", "."), text)
        self.write("cases.test.yaml", cases)
        self.assertIn(f"\n{count} passed", self.gcnsim("test", "cases.test.yaml").stdout)

    def glslang(self, *words):
        subprocess.run(["glslangValidator", "-V", "--quiet", *words], cwd=self.folder, check=True)

    def test_blocks_are_filled_and_read_by_their_layout(self):
        self.passes(2, LAYOUT_CASES, layouts_comp=LAYOUTS)
        self.assert_refused(["layouts.comp", "--arg", "count=1"], "write table.count or cloud.count")

    def test_every_kind_of_image_gets_its_descriptor(self):
        self.passes(2, IMAGE_CASES, images_comp=IMAGES)

    def test_stages_run_alone_and_together(self):
        self.passes(5, DRAW_CASES, old_vert=OLD_VERTEX, old_frag=OLD_FRAGMENT)
        listing = self.gcnsim("disasm", "old.frag").stdout
        self.assertRegex(listing, r"(?s)v_interp[^\n]*uv\.x.*exp mrt[^\n]*color")

    def test_bindings_may_share_memory(self):
        self.passes(2, SHARED_CASES, shared_comp=SHARED)

    def test_an_overrun_names_its_buffer_unless_access_is_robust(self):
        self.write("scale.comp", SCALE)
        words = ["scale.comp", "--grid", "5", "--arg", "iota:f32:6", "--arg", "2"]
        done = self.gcnsim(*words, code=1)
        self.assertIn("assuming groups = 2\n", done.stderr)
        self.assertIn("store at byte 24 is outside the 24 bytes that are bound of buffer 'values'", done.stderr)
        self.gcnsim(*words, "--robust", "--save", "values=out.npy")
        self.assertEqual(np.load(self.folder / "out.npy").tolist(), [0, 2, 4, 6, 8, 10])

    def test_an_argument_may_be_never_written(self):
        self.write("scale.comp", SCALE)
        done = self.gcnsim("scale.comp", "--groups", "1", "--arg", "undefined:f32:4", "--arg", "2", code=1)
        self.assertIn("calculated from byte 0 of buffer 'values', which was never initialised", done.stderr)

    def test_stripped_spirv_is_known_by_content_and_goes_by_place(self):
        self.write("scale.comp", SCALE)
        self.glslang("-g0", "scale.comp", "-o", "stripped")
        np.fromfile(self.folder / "stripped", "<u4").astype(">u4").tofile(self.folder / "swapped.bin")
        words = ["--target", "gfx601", "--arg", "binding0=1,2,3,4", "--arg", "push=3"]
        self.assertRegex(self.gcnsim("swapped.bin", *words).stdout, r"binding0\[0..3\] \(f32\):\n.* 3 +6 +9 +12\n")
        self.write("short.spv", (self.folder / "stripped").read_bytes()[:200])
        self.assert_refused(["short.spv"], "short.spv: the SPIR-V is invalid")

    def test_source_as_windows_saves_it_with_includes_and_macros(self):
        def from_windows(text):
            return "\ufeff" + text.replace("\n", "\r\n")

        (self.folder / "lib").mkdir()
        self.write("lib/outer.glsl", '#ifndef OUTER\n#define OUTER\n#include "inner.glsl"\n#endif\n')
        self.write("lib/inner.glsl", from_windows('#include "outer.glsl"\nfloat twice(float x) { return 2 * x; }'))
        text = SCALE.replace("void main", "#include <outer.glsl>\nvoid main").replace("*= gain", "= twice(BASE + ON)")
        self.write("Scale.COMP", from_windows(text))
        self.assertRegex(self.gcnsim("Scale.COMP", "-Ilib", "-DBASE=20", "-DON").stdout, r"\[0\]( +42){4}\n")
        self.assert_refused(["Scale.COMP", "-Ilib", "-DON"], "does not compile: Scale.COMP:6: 'BASE'")

    def test_info_lists_the_arguments(self):
        self.write("scale.comp", SCALE)
        values = {"name": "values", "kind": "storage buffer", "type": "float[]", "set": 0, "binding": 0, "offset": 0}
        gain = {"name": "gain", "kind": "push constant", "type": "float", "offset": 0}
        [shader] = self.gcnsim_json("info", "scale.comp")["shaders"]
        self.assertEqual((shader["arguments"], shader["required_block"]), ([values, gain], [4, 1, 1]))

    def test_wrong_arguments_are_refused(self):
        self.write("scale.comp", SCALE)
        wrong = {
            "gian: 1": "did you mean 'gain'?",
            "gain: [1, 2]": "gain (float) takes 1 value, but this gives 2",
            "values: 3": "takes a list, or a SPEC such as iota:f32:64",
            "values: 'iota:f64:4'": "it holds f64, but values is made of f32",
        }
        cases = "".join(f"- {{args: {{{args}}}, expect: ok}}\n" for args in wrong)
        self.write("wrong.test.yaml", f"file: scale.comp\ncases:\n{cases}- {{block: 8, expect: ok}}\n")
        report = self.gcnsim("test", "wrong.test.yaml", code=2).stdout
        for message in [*wrong.values(), "the shader's workgroup is 4,1,1"]:
            self.assertIn(message, report)

    def test_what_is_missing_or_unsupported_is_named(self):
        self.write("scale.comp", SCALE)
        self.write("a.geom", "#version 450\nlayout(points) in; layout(points, max_vertices = 1) out; void main() {}")
        self.glslang("a.geom", "-o", "geom.spv")
        self.assert_refused(["a.geom"], "not the stage of a .geom file", code=3)
        self.assert_refused(["geom.spv"], "this is a geometry shader", code=3)
        self.assert_refused(["scale.comp", "--target", "gfx90a"], "does not compile for gfx90a", code=3)
        self.assert_refused(["scale.comp"], "install glslang-tools", env=os.environ | {"PATH": "/none"})
        self.assert_refused(["scale.comp"], "install mesa-vulkan-drivers", env=os.environ | {"GCNSIM_RADV": "./no.so"})


if __name__ == "__main__":
    main()
