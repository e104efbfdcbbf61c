// The resources of every shader here. compare_lavapipe.py fills them, and run_shader.c binds them.
struct Light { vec3 direction; float power; vec2 cone[2]; };

layout(binding = 0) readonly buffer Inputs { uint words[256]; float reals[]; } inputs; // reals are in [0, 1)
layout(binding = 1) buffer Outputs { uint words[1024]; float reals[]; } outputs;
layout(binding = 2) uniform Scene {
    mat4 view;
    layout(row_major) mat3x2 skew;
    Light lights[3];
    float weights[4];
} scene;
layout(binding = 3) uniform sampler2D flat_map;
layout(binding = 4) uniform samplerCube cube_map;
layout(binding = 5) uniform sampler2DArray layers;
layout(binding = 6) uniform sampler3D volume;
layout(binding = 7, rgba32f) uniform image2D canvas;
layout(binding = 8, r32ui) uniform uimage2D counts;
layout(push_constant) uniform Push { uint count; float gain; vec2 shift; } push;

// Each of the 256 invocations has four words and four reals of its own.
void put(uint at, uvec4 value) {
    for (uint c = 0; c < 4; c++) outputs.words[4 * at + c] = value[c];
}

void put(uint at, vec4 value) {
    for (uint c = 0; c < 4; c++) outputs.reals[4 * at + c] = value[c];
}

vec4 random4(uint at) {
    return vec4(inputs.reals[4 * at], inputs.reals[4 * at + 1], inputs.reals[4 * at + 2], inputs.reals[4 * at + 3]);
}
