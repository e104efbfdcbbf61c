// Tells which vector registers hold two 16-bit values. No guess from the bits can: the f16 pair (0, 1) is
// also the f32 0.0078125.
#ifndef DEBUG_MODEL_PACKED_H
#define DEBUG_MODEL_PACKED_H

#include "debug/model/debugger.h"
#include "debug/model/format.h"

// The format of a VGPR at the cursor, if its last writer packed it or a compressed export takes its value.
// Otherwise FORMAT_COUNT.
enum value_format packed_format_of(struct debugger *debugger, gcnsim_register reg);

#endif
