// Stands in for the generated stencils in a build without the JIT.
#include "sim/exec/jit/stencil.h"

const uint8_t stencil_bytes[1];
const struct patch stencil_patches[1];
