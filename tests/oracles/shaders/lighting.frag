#version 450
#include "common.glsl"
#define DIRECTION in
#include "varyings.glsl"
layout(location = 0) out vec4 color;

const float bands[5] = float[](0.1, 0.3, 0.35, 0.7, 1.0);

void main() {
    vec3 normal = normalize(extra.normal + vec3(0, 0, 1)), sum = vec3(0);
    for (uint i = 0; i < push.count % 4; i++) {
        Light light = scene.lights[i];
        sum += max(dot(normal, light.direction), 0) * light.power * reflect(light.direction, normal);
    }
    color = vec4(sum, bands[int(gl_FragCoord.x) % 5]);
}
