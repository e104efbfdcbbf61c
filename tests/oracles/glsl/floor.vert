#version 450
// Reads a vertex buffer in two formats, and transforms by a uniform matrix.
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 color;
layout(location = 0) out vec2 uv;
layout(location = 1) out vec4 tint;
layout(set = 0, binding = 0) uniform Scene {
    mat4 transform;
    vec4 settings;
};

void main() {
    gl_Position = transform * vec4(position, 1.0);
    uv = position.xy;
    tint = color;
}
