// Where a point of the picture lies in a primitive.
#ifndef SIM_GRAPHICS_PRIMITIVE_H
#define SIM_GRAPHICS_PRIMITIVE_H

#include <gcnsim/shader.h>

enum { MAX_PICTURE_SIZE = 16384, PRIMITIVE_VERTICES = 3 };

// Weights are calculated in clip space, so they are also right for a primitive that reaches behind the eye.
struct primitive {
    // For each vertex, a x + b y + c is its weight at a point, divided by the point's W.
    double planes[PRIMITIVE_VERTICES][3];
    double z[PRIMITIVE_VERTICES], w[PRIMITIVE_VERTICES];
    bool is_front_facing;
    bool has_area;
};

struct point {
    float perspective[2], linear[2]; // I and J: the weights of the second and the third vertex
    float pull_model[3];             // I/W, J/W and 1/W
    float z, w;
};

gcnsim_status check_draw(const gcnsim_draw *draw, gcnsim_error *error);

static inline const float *position_of(const gcnsim_draw *draw, size_t primitive, unsigned vertex) {
    return &draw->positions[4 * (PRIMITIVE_VERTICES * primitive + vertex)];
}

struct primitive set_up_primitive(const gcnsim_draw *draw, size_t index);

// The coordinates count pixels from the top left corner of the picture.
struct point point_in(const struct primitive *primitive, double x, double y);

#endif
