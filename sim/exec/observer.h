// The one interface through which checks, traces, profiles and debuggers watch a run. An observed run goes
// instruction by instruction, and a plain run pays nothing for it.
#ifndef SIM_EXEC_OBSERVER_H
#define SIM_EXEC_OBSERVER_H

#include "decoder/instruction.h"
#include "sim/exec/wave.h"

enum memory_space { SPACE_GLOBAL, SPACE_LDS, SPACE_GDS, SPACE_SCRATCH };

// At most one dword, or one atomic. A scalar instruction counts as lane 0.
struct memory_event {
    uint64_t address; // an offset, in LDS and GDS
    enum memory_space space;
    uint8_t lane, size;
    bool is_write;
    bool is_dropped; // a range check refused it
};

struct instruction_event {
    const struct wave *wave;
    const struct instruction *instruction;
    uint64_t pc;
    uint64_t exec; // as the instruction found it
    const struct memory_event *accesses;
    size_t access_count;
};

// Called on the thread that runs the wave. `after` is left out for an instruction that stops the launch, or
// that blocks and will be tried again. Either may be NULL.
struct observer {
    void (*before)(void *context, const struct instruction_event *event);
    void (*after)(void *context, const struct instruction_event *event);
    void *context;
};

#endif
