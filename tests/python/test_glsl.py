"""GLSL, compiled by Mesa's driver."""

import gcnsim
import numpy as np
import pytest

PADDED = """#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Points { vec3 points[]; };
layout(binding = 1) buffer Totals { uint count; uint seen[]; };
layout(push_constant) uniform Settings { vec3 shift; uint n; uint N; };
void main() {
    points[gl_LocalInvocationIndex] += shift;
    seen[gl_LocalInvocationIndex] = n * 10 + N;
    atomicAdd(count, 1);
}
"""

VERTEX = """#version 450
layout(location = 0) in vec2 corner;
layout(location = 0) out vec2 uv;
void main() { uv = corner; gl_Position = vec4(2 * corner - 1, 0, 1); }
"""

FRAGMENT = """#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D albedo;
void main() { color = texture(albedo, uv); }
"""


@pytest.fixture(scope="module")
def prefix_sum(kernels):
    return gcnsim.load(kernels / "prefix_sum.comp", target="gfx900").kernel()


def test_a_compute_shader_works_in_place(prefix_sum):
    values, sums = np.arange(200, dtype=np.uint32), np.zeros(200, np.uint32)
    assert not prefix_sum(values, sums, count=200, groups=1).warnings
    assert (sums == np.cumsum(values)).all()


def test_bad_arguments(prefix_sum):
    values = np.zeros(256, np.uint32)
    with pytest.raises(gcnsim.InputError, match="holds f32, but sums is made of u32"):
        prefix_sum(values, np.zeros(256, np.float32), 1, groups=1)
    with pytest.raises(gcnsim.ArgumentError, match="'sums'.*not contiguous"):
        prefix_sum(values, sums=values[::2], count=1, groups=1)
    with pytest.warns(gcnsim.KernelWarning, match="assuming count"):
        prefix_sum(values, values.copy(), groups=1)
    with pytest.raises(gcnsim.InputError, match="source.comp:2"):
        gcnsim.compile("#version 450\nvoid main() { x; }", "comp")


def test_padded_and_shared_buffers_are_copied_back():
    points, count, seen = np.arange(12, dtype=np.float32).reshape(4, 3), np.ones(1, np.uint32), np.zeros(4, np.uint32)
    kernel = gcnsim.compile(PADDED, "comp").copy().kernel()
    kernel(points=points, count=count, seen=seen, shift=[100, 200, 300], n=1, N=2, groups=1)
    assert (points == np.arange(12).reshape(4, 3) + [100, 200, 300]).all()
    assert (count[0], seen.tolist()) == (5, [12] * 4)


def test_a_draw_and_a_vertex_shader_alone():
    vertex, fragment = gcnsim.compile(VERTEX, "vert"), gcnsim.compile(FRAGMENT, "frag")
    texels = np.random.default_rng(1).integers(0, 256, (4, 4, 4), np.uint8)
    corners = np.array([[0, 0], [2, 0], [0, 2]], np.float32)
    given = {"corner": corners, "albedo": gcnsim.Image(texels), "albedo.sampler": "sampler:nearest"}
    assert (gcnsim.draw(fragment, vertex_shader=vertex, size=(4, 4), args=given).pixels == texels).all()
    assert gcnsim.shade(vertex, args={"corner": corners}).exports["uv"].tolist() == corners.tolist()
