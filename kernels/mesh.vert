#version 450

layout(location = 0) in vec3 position;
layout(location = 0) out vec2 uv;
layout(location = 1) out vec3 normal;
layout(binding = 0) uniform Camera { mat4 transform; };

// A sheet that bulges towards the viewer.
void main() {
    uv = position.xy / 2 + 0.5;
    normal = vec3(position.xy, 1);
    gl_Position = transform * vec4(position, 1);
}
