// Reads a shader up to its first branch, for signs that it expects another start than it gets.
#ifndef SIM_GRAPHICS_OPENING_H
#define SIM_GRAPHICS_OPENING_H

#include "sim/graphics/shader_run.h"

// Warns of inputs that are read but not loaded, and sets the stage's `sample_without_helpers`.
void review_opening(struct shader_run *run);

#endif
