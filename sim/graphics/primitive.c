#include "sim/graphics/primitive.h"

#include "sim/support/error.h"

#include <math.h>

gcnsim_status check_draw(const gcnsim_draw *draw, gcnsim_error *error) {
    if (!draw->width || !draw->height || draw->width > MAX_PICTURE_SIZE || draw->height > MAX_PICTURE_SIZE)
        return fail(error, GCNSIM_ERROR, "the picture is %u by %u pixels; each side must be 1 to %d",
                    draw->width, draw->height, MAX_PICTURE_SIZE);
    if (draw->primitive_count > UINT32_MAX || draw->parameter_count > GCNSIM_MAX_ATTRIBUTES)
        return fail(error, GCNSIM_ERROR, "a draw has at most 2^32 - 1 primitives and %d parameters",
                    GCNSIM_MAX_ATTRIBUTES);
    if (draw->primitive_count && (!draw->positions || (draw->parameter_count && !draw->parameters)))
        return fail(error, GCNSIM_ERROR, "the draw lacks its positions or its parameters");
    return GCNSIM_OK;
}

// The planes are the inverse of the matrix whose columns are the vertices (x w, y w, w), in pixels.
struct primitive set_up_primitive(const gcnsim_draw *draw, size_t index) {
    struct primitive primitive;
    double x[PRIMITIVE_VERTICES], y[PRIMITIVE_VERTICES];
    const double *w = primitive.w;
    for (unsigned i = 0; i < PRIMITIVE_VERTICES; i++) {
        const float *position = position_of(draw, index, i);
        primitive.z[i] = position[2];
        primitive.w[i] = position[3];
        x[i] = (position[0] + w[i]) * draw->width / 2;
        y[i] = (position[1] + w[i]) * draw->height / 2;
    }
    double determinant = 0;
    for (unsigned i = 0; i < PRIMITIVE_VERTICES; i++) {
        unsigned j = (i + 1) % PRIMITIVE_VERTICES, k = (i + 2) % PRIMITIVE_VERTICES;
        primitive.planes[i][0] = y[j] * w[k] - y[k] * w[j];
        primitive.planes[i][1] = w[j] * x[k] - w[k] * x[j];
        primitive.planes[i][2] = x[j] * y[k] - x[k] * y[j];
        determinant += primitive.planes[i][2] * w[i];
    }
    primitive.has_area = isnormal(determinant);
    primitive.is_front_facing = (determinant < 0) == draw->is_front_counterclockwise;
    for (unsigned i = 0; i < PRIMITIVE_VERTICES; i++)
        for (unsigned term = 0; term < 3; term++)
            primitive.planes[i][term] /= determinant;
    return primitive;
}

struct point point_in(const struct primitive *primitive, double x, double y) {
    double weights[PRIMITIVE_VERTICES], inverse_w = 0, z = 0;
    for (unsigned i = 0; i < PRIMITIVE_VERTICES; i++) {
        const double *plane = primitive->planes[i];
        weights[i] = plane[0] * x + plane[1] * y + plane[2];
        inverse_w += weights[i];
        z += weights[i] * primitive->z[i];
    }
    double w = 1 / inverse_w;
    return (struct point){
        .perspective = {(float)(weights[1] * w), (float)(weights[2] * w)},
        .linear = {(float)(weights[1] * primitive->w[1]), (float)(weights[2] * primitive->w[2])},
        .pull_model = {(float)weights[1], (float)weights[2], (float)inverse_w},
        .z = (float)z,
        .w = (float)w,
    };
}
