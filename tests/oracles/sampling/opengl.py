"""The same requests as GLSL compute shaders, on Mesa's llvmpipe."""

import ctypes
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sampling.cases import COMPARISONS, LANES, OFFSETS, Case

RED, RG, RGB, RGBA, BGRA, DEPTH = 0x1903, 0x8227, 0x1907, 0x1908, 0x80E1, 0x1902
BYTE, UBYTE, USHORT, FLOAT, HALF = 0x1400, 0x1401, 0x1403, 0x1406, 0x140B
# Internal format, then the format and type of the data.
FORMATS = {"rgba32f": (0x8814, RGBA, FLOAT), "r32f": (0x822E, RED, FLOAT), "rgba16f": (0x881A, RGBA, HALF),
           "rgba8": (0x8058, RGBA, UBYTE), "srgba8": (0x8C43, RGBA, UBYTE), "bgra8": (0x8058, BGRA, UBYTE),
           "rg16": (0x822C, RG, USHORT), "rgba8snorm": (0x8F97, RGBA, BYTE), "rgb565": (0x8D62, RGB, 0x8363),
           "rgb5a1": (0x8057, RGBA, 0x8034), "rgba4": (0x8056, RGBA, 0x8033), "rgb10a2": (0x8059, RGBA, 0x8368),
           "r11g11b10f": (0x8C3A, RGB, 0x8C3B), "rgb9e5": (0x8C3D, RGB, 0x8C3E),
           "depth": (0x8CAC, DEPTH, FLOAT)}  # fmt: skip
TARGETS = {"1d": (0x0DE0, "1D"), "2d": (0x0DE1, "2D"), "3d": (0x806F, "3D"), "1darray": (0x8C18, "1DArray"),
           "2darray": (0x8C1A, "2DArray"), "cube": (0x8513, "Cube"), "cubearray": (0x9009, "CubeArray")}  # fmt: skip
MODES = {"repeat": 0x2901, "mirror": 0x8370, "clamp": 0x812F, "border": 0x812D, "mirror_clamp": 0x8743}
BORDERS = {"transparent": (0, 0, 0, 0), "black": (0, 0, 0, 1), "white": (1, 1, 1, 1)}
WRAPS = (0x2802, 0x2803, 0x8072)
MAG_FILTER, MIN_FILTER, NEAREST, NEAREST_MIPMAP_NEAREST, BORDER_COLOR = 0x2800, 0x2801, 0x2600, 0x2700, 0x1004
MIN_LOD, MAX_LOD, LOD_BIAS, COMPARE_MODE, COMPARE_FUNC, COMPARE_REF, NEVER = (
    0x813A,
    0x813B,
    0x8501,
    0x884C,
    0x884D,
    0x884E,
    0x200,
)
UNPACK_ALIGNMENT, CUBE_MAP_SEAMLESS, COMPUTE_SHADER, STORAGE_BUFFER, STATIC_DRAW = 0xCF5, 0x884F, 0x91B9, 0x90D2, 0x88E4
EGL_SURFACELESS, EGL_OPENGL_API, EGL_MAJOR, EGL_MINOR, EGL_NONE = 0x31DD, 0x30A2, 0x3098, 0x30FB, 0x3038


def expression(case: Case) -> str:
    def vector(prefix: str, values: list[str]) -> str:
        return f"{prefix}vec{len(values)}({', '.join(values)})" if len(values) > 1 else values[0]

    kind = case.kind
    point = [f"x[{axis}]" for axis in range(kind.dimensions + kind.is_cube + kind.has_layers)]
    at = vector("", point)
    offset = vector("i", [str(value) for value in OFFSETS[: kind.dimensions]])
    dx, dy = (vector("", [f"x[{first + axis}]" for axis in range(kind.dimensions)]) for first in (6, 9))
    return {
        "sample.l": f"textureLod(image, {at}, x[4])",
        "sample.l.o": f"textureLodOffset(image, {at}, x[4], {offset})",
        "sample.d": f"textureGrad(image, {at}, {dx}, {dy})",
        "load.mip": f"texelFetch(image, {vector('i', [f'int({value})' for value in point])}, int(x[4]))",
        "sample.c.l": "vec4(textureLod(image, vec3(x[0], x[1], x[5]), x[4]), 0, 0, 1)",
        "gather4.lz": f"textureGather(image, {at}, {case.component})",
        "gather4.lz.o": f"textureGatherOffset(image, {at}, {offset}, {case.component})",
        "gather4.c.lz": f"textureGather(image, {at}, x[5])",
    }[case.operation]


def shader(case: Case) -> str:
    return f"""#version 450
        layout(local_size_x = {LANES}) in;
        layout(binding = 0) uniform sampler{TARGETS[case.kind.name][1]}{"Shadow" if case.compares else ""} image;
        layout(std430, binding = 0) buffer In {{ float inputs[][12]; }};
        layout(std430, binding = 1) buffer Out {{ vec4 results[]; }};
        void main() {{
            float x[12] = inputs[gl_LocalInvocationIndex];
            results[gl_LocalInvocationIndex] = {expression(case)};
        }}"""


def pointer(array: NDArray[Any]) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


class Llvmpipe:
    def __init__(self) -> None:
        """Raises OSError if Mesa is not installed."""
        os.environ |= {"LIBGL_ALWAYS_SOFTWARE": "1", "GALLIUM_DRIVER": "llvmpipe", "MESA_SHADER_CACHE_DISABLE": "true",
                       "GALLIVM_PERF": "no_rho_approx,no_quad_lod,no_aos_sampling,nopt"}  # fmt: skip
        egl, self.gl = ctypes.CDLL("libEGL.so.1"), ctypes.CDLL("libOpenGL.so.0")
        egl.eglGetPlatformDisplay.restype = egl.eglCreateContext.restype = ctypes.c_void_p
        display = ctypes.c_void_p(egl.eglGetPlatformDisplay(EGL_SURFACELESS, None, None))
        egl.eglInitialize(display, None, None)
        egl.eglBindAPI(EGL_OPENGL_API)
        version = (ctypes.c_int * 5)(EGL_MAJOR, 4, EGL_MINOR, 5, EGL_NONE)
        context = ctypes.c_void_p(egl.eglCreateContext(display, None, None, version))
        if not context or not egl.eglMakeCurrent(display, None, None, context):
            raise OSError("EGL gives no OpenGL 4.5 context")
        self.gl.glPixelStorei(UNPACK_ALIGNMENT, 1)
        self.gl.glEnable(CUBE_MAP_SEAMLESS)

    def make_texture(self, case: Case) -> ctypes.c_uint:
        gl, texture = self.gl, ctypes.c_uint()
        internal, *layout = FORMATS["depth" if case.compares else case.format]
        gl.glCreateTextures(TARGETS[case.kind.name][0], 1, ctypes.byref(texture))
        for level, texels in enumerate(case.levels):
            slices, height, width, _ = texels.shape
            sizes = {"1d": [width], "2d": [width, height], "1darray": [width, slices]}.get(
                case.kind.name, [width, height, slices]
            )
            if not level:
                stored = sizes[:2] if case.kind.name == "cube" else sizes
                getattr(gl, f"glTextureStorage{len(stored)}D")(texture, len(case.levels), internal, *stored)
            corner = [0] * len(sizes)
            getattr(gl, f"glTextureSubImage{len(sizes)}D")(texture, level, *corner, *sizes, *layout, pointer(texels))
        return texture

    def set_sampler(self, texture: ctypes.c_uint, case: Case) -> None:
        words = dict(zip(WRAPS, (MODES[mode] for mode in case.modes), strict=True))
        words[MAG_FILTER] = NEAREST + (case.mag == "linear")
        words[MIN_FILTER] = NEAREST_MIPMAP_NEAREST + (case.min == "linear") + 2 * (case.mip == "linear")
        if case.compares:
            words |= {COMPARE_MODE: COMPARE_REF, COMPARE_FUNC: NEVER + COMPARISONS.index(case.compare)}
        for key, word in words.items():
            self.gl.glTextureParameteri(texture, key, word)
        for key, number in ((MIN_LOD, case.min_lod), (MAX_LOD, case.max_lod), (LOD_BIAS, case.bias)):
            self.gl.glTextureParameterf(texture, key, ctypes.c_float(number))
        self.gl.glTextureParameterfv(texture, BORDER_COLOR, (ctypes.c_float * 4)(*BORDERS[case.border]))

    def run(self, case: Case) -> NDArray[Any]:
        gl, results, buffers = self.gl, np.zeros((LANES, 4), "f4"), (ctypes.c_uint * 2)()
        texture = self.make_texture(case)
        self.set_sampler(texture, case)
        gl.glBindTextureUnit(0, texture)
        gl.glCreateBuffers(2, buffers)
        for index, array in enumerate((case.inputs, results)):
            gl.glNamedBufferData(buffers[index], ctypes.c_size_t(array.nbytes), pointer(array), STATIC_DRAW)
            gl.glBindBufferBase(STORAGE_BUFFER, index, buffers[index])
        gl.glUseProgram(gl.glCreateShaderProgramv(COMPUTE_SHADER, 1, (ctypes.c_char_p * 1)(shader(case).encode())))
        gl.glDispatchCompute(1, 1, 1)
        gl.glFinish()
        gl.glGetNamedBufferSubData(buffers[1], ctypes.c_size_t(0), ctypes.c_size_t(results.nbytes), pointer(results))
        if error := gl.glGetError():
            raise RuntimeError(f"OpenGL error {error:#x} in {case}")
        return results
