#version 450
// A loop that lanes leave at different times, transcendental functions, and interpolation without perspective.
layout(location = 0) in vec2 uv;
layout(location = 1) noperspective in vec4 tint;
layout(location = 0) out vec4 color;
layout(set = 0, binding = 0) uniform Scene {
    mat4 transform;
    vec4 settings;
};

void main() {
    int octaves = 1 + int(gl_FragCoord.x) / 16;
    float height = 0.0;
    vec2 at = uv * settings.z;
    for (int i = 0; i < octaves; i++) {
        height += exp2(-float(i)) * sin(at.x) * cos(at.y);
        at = mat2(1.2, 0.9, -0.9, 1.2) * at;
    }
    vec3 shade = vec3(0.5 + 0.25 * height, pow(abs(height) * 0.5, 0.7), atan(height, 1.0 + tint.a) / 3.0 + 0.5);
    color = vec4(mix(shade, sqrt(tint.rgb + 0.1), 0.25), log(2.0 + gl_FragCoord.z));
}
