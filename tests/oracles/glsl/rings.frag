#version 450
// Derivatives of a computed value, a discard, and the position and facing of the pixel.
layout(location = 0) in vec2 uv;
layout(location = 1) flat in vec4 tint;
layout(location = 0) out vec4 color;

void main() {
    float radius = length(uv);
    vec2 slope = vec2(dFdxFine(radius), dFdyFine(radius));
    float line = smoothstep(0.0, 2.0 * (abs(slope.x) + abs(slope.y)), abs(fract(3.0 * radius) - 0.5) / 3.0);
    if (radius < 0.4 || mod(floor(gl_FragCoord.x / 8.0) + floor(gl_FragCoord.y / 8.0), 5.0) < 0.5)
        discard;
    color = vec4(line * tint.rg, gl_FrontFacing ? gl_FragCoord.w : 0.5 + 8.0 * slope.y, 1.0);
}
