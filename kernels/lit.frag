#version 450

layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D albedo;
layout(push_constant) uniform Light { vec3 direction; } light;

// A texture under one distant light. Back faces get only the ambient part.
void main() {
    float diffuse = gl_FrontFacing ? max(dot(normalize(normal), normalize(light.direction)), 0) : 0;
    color = vec4(texture(albedo, uv).rgb * (0.2 + 0.8 * diffuse), 1);
}
