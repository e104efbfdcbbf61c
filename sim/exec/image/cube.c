#include "sim/exec/image/cube.h"

enum { X, Y, Z };

// The axis that each of a face's coordinates runs along, and then its normal.
static const struct direction {
    uint8_t axis;
    int8_t sign;
} faces[6][3] = {
    {{Z, -1}, {Y, -1}, {X, 1}}, {{Z, 1}, {Y, -1}, {X, -1}}, {{X, 1}, {Z, 1}, {Y, 1}},
    {{X, 1}, {Z, -1}, {Y, -1}}, {{X, 1}, {Y, -1}, {Z, 1}},  {{X, -1}, {Y, -1}, {Z, -1}},
};

static void change_face(unsigned from, unsigned onto, double point[3]) {
    double in_space[3];
    for (unsigned i = 0; i < 3; i++)
        in_space[faces[from][i].axis] = faces[from][i].sign * point[i];
    for (unsigned i = 0; i < 3; i++)
        point[i] = faces[onto][i].sign * in_space[faces[onto][i].axis];
}

// The point is measured in half texels from the cube's centre. In those units, a step past the edge of one
// face is the first texel of the next.
void cross_cube_edge(int64_t side, unsigned *face, int64_t *x, int64_t *y) {
    double point[3] = {(double)(2 * *x + 1 - side), (double)(2 * *y + 1 - side), (double)(side - 1)};
    unsigned outside = *x >= 0 && *x < side;
    struct direction direction = faces[*face][outside];
    unsigned next = 2U * direction.axis + (direction.sign * point[outside] < 0);
    change_face(*face, next, point);
    *face = next;
    *x = ((int64_t)point[0] + side - 1) / 2;
    *y = ((int64_t)point[1] + side - 1) / 2;
}

// A point that would project backwards through the plane gets a very large coordinate instead.
void project_onto_face(unsigned from, unsigned onto, double point[2]) {
    if (from == onto)
        return;
    double moved[3] = {2 * point[0] - 1, 2 * point[1] - 1, 1};
    change_face(from, onto, moved);
    for (unsigned i = 0; i < 2; i++)
        point[i] = moved[2] > 0 ? (moved[i] / moved[2] + 1) / 2 : 0x1p20;
}
