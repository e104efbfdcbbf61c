#version 450
// A trilinear sample with an implicit level, and a bilinear one with an explicit level.
layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec4 color;
layout(set = 0, binding = 0) uniform Scene {
    mat4 transform;
    vec4 settings;
};
layout(set = 0, binding = 1) uniform sampler2D image;

void main() {
    vec4 near = texture(image, uv * settings.x);
    vec4 far = textureLod(image, uv.yx, 2.0);
    color = vec4(mix(near.rgb, far.bgr, settings.y) * (0.5 + 0.5 * tint.rgb), 1.0);
}
