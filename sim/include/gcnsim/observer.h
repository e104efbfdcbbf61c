// Watching each instruction that a simulator runs, with its memory accesses.
#ifndef GCNSIM_OBSERVER_H
#define GCNSIM_OBSERVER_H

#include <gcnsim/wave.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gcnsim_space {
    GCNSIM_SPACE_GLOBAL,
    GCNSIM_SPACE_LDS,
    GCNSIM_SPACE_GDS,
    GCNSIM_SPACE_SCRATCH,
} gcnsim_space;

// At most one dword, or one atomic, which counts as a write. A scalar instruction counts as lane 0.
typedef struct gcnsim_access {
    uint64_t address; // an offset, in LDS and GDS
    gcnsim_space space;
    uint8_t lane, size;
    bool is_write;
    bool is_dropped;       // a range check refused it, so a load gave zero and a store did nothing
    uint64_t value_before; // what the access found there
    uint64_t value_after;  // what the whole instruction left there
} gcnsim_access;

// One instruction of one wave. It is valid during the call.
typedef struct gcnsim_step {
    const gcnsim_wave *wave; // for reading registers and LDS
    uint32_t workgroup[3], wave_index;
    uint64_t number; // the wave's first instruction is step 1
    uint64_t pc;     // for gcnsim_locate
    uint64_t exec;   // as the instruction found it
    const char *mnemonic, *text;
    const gcnsim_register *reads, *writes; // named or implied
    size_t read_count, write_count;
    const gcnsim_access *accesses; // none yet before the instruction
    size_t access_count;
} gcnsim_step;

// A callback may read the wave, and must not call the simulator for anything else.
typedef void gcnsim_step_callback(const gcnsim_step *step, void *context);

// `after` is left out for an instruction that stops the run, or that waits and is tried again.
typedef struct gcnsim_observer {
    gcnsim_step_callback *before, *after; // either may be NULL
    void *context;
} gcnsim_observer;

// Replaces the simulator's observer with a copy of this one, or removes it if that is NULL.
// While there is one, launches use only the calling thread.
gcnsim_status gcnsim_observe(gcnsim_simulator *simulator, const gcnsim_observer *observer,
                             gcnsim_error *error);

#ifdef __cplusplus
}
#endif

#endif
