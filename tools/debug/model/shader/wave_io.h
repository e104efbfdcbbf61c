// The attributes, descriptors and exports of one wave, from which lane_io.c picks a lane. Front ends do not
// include this.
#ifndef DEBUG_MODEL_SHADER_WAVE_IO_H
#define DEBUG_MODEL_SHADER_WAVE_IO_H

#include "debug/model/internal.h"
#include "debug/model/shader/lane_io.h"

// One channel of an attribute, as each lane first interpolated it.
struct wave_attribute {
    uint64_t key; // orders them by attribute, channel and half
    gcnsim_instruction_info info;
    const char *name;             // as the source calls it, or NULL
    uint64_t steps[GCNSIM_LANES]; // just after the instruction, or 0
    gcnsim_register regs[GCNSIM_LANES];
    uint32_t bits[GCNSIM_LANES];
};

struct wave_io {
    uint64_t wave; // UINT64_MAX before the first
    LIST(struct wave_attribute) attributes;
    gcnsim_trace_exports exports;
    uint32_t lane; // that `of_lane` has the vectors of, or GCNSIM_EVERY_LANE
    struct lane_io of_lane;
    gcnsim_trace_state state;
};

// For the cursor's wave.
struct wave_io *read_wave_io(struct debugger *debugger);

// Reads the descriptor that an instruction takes from these registers.
void read_descriptor(const gcnsim_trace_run *run, const gcnsim_trace_state *state,
                     gcnsim_descriptor_kind kind, gcnsim_register reg, struct used_descriptor *descriptor);

#endif
