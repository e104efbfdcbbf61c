// How the faces of a cube meet. A face's own coordinates are the sc and tc of v_cubesc and v_cubetc.
#ifndef SIM_EXEC_IMAGE_CUBE_H
#define SIM_EXEC_IMAGE_CUBE_H

#include <stdint.h>

// Takes a texel that is one step past one edge of its face to the face on which it lies.
void cross_cube_edge(int64_t side, unsigned *face, int64_t *x, int64_t *y);

// Moves a point from its own face onto the plane of another. On a face, coordinates run from 0 to 1.
void project_onto_face(unsigned from, unsigned onto, double point[2]);

#endif
