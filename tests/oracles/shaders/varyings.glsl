// What mesh.vert gives every fragment shader. DIRECTION is `out` or `in`.
layout(location = 0) DIRECTION vec2 uv;
layout(location = 0, component = 2) DIRECTION float height;
layout(location = 2) noperspective DIRECTION vec4 screen;
layout(location = 3) flat DIRECTION ivec2 ids;
layout(location = 4) DIRECTION mat3 basis;
layout(location = 9) DIRECTION Extra { vec3 normal; float ramp[2]; } extra;
