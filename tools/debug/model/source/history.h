// What the debugger learns by reading a wave from its start: its calls, and its stores to private memory.
#ifndef DEBUG_MODEL_SOURCE_HISTORY_H
#define DEBUG_MODEL_SOURCE_HISTORY_H

#include "debug/model/debugger.h"
#include "sim/support/hash_map.h"

// One execution of a function that is not inlined. A wave numbers its activations from 0, the kernel's.
struct activation {
    size_t caller, depth;
    uint64_t call_step, call_pc, return_address;
    uint64_t return_step;                  // 0 while it is not known to have returned
    uint32_t stack_pointer, frame_pointer; // at the call, and as the prologue set it
    size_t last_callee;                    // or 0
};

struct activation_change {
    uint64_t step;
    size_t activation; // the innermost, from that step on
};

struct wave_history {
    uint64_t number;
    gcnsim_trace_wave wave;
    uint64_t end_step; // the steps before it have been read; 0 if the history is unused
    uint32_t stack_pointer;
    LIST(struct activation) activations;
    LIST(struct activation_change) changes;
    struct hash_map stores; // for each dword of private memory, the steps that wrote it
};

struct control_transfer {
    uint64_t pc, size;
    bool is_call;
};

enum { CACHED_HISTORIES = 4 };

// What the debugger keeps about the source. It starts as zeros.
struct source_cache {
    struct wave_history histories[CACHED_HISTORIES];
    size_t last_replaced;
    const gcnsim_trace_line *lines; // the listing that `transfers` is of
    LIST(struct control_transfer) transfers;
    bool has_calls;
    gcnsim_trace_position state_position; // its step is 0 while `state` is empty
    gcnsim_trace_state state;
};

void clear_source_cache(struct source_cache *cache);

// Reads the wave up to the position, or as far as the trace is undamaged. The result is valid until the next
// call, which like this one invalidates any step read from the trace.
const struct wave_history *history_up_to(struct debugger *debugger, gcnsim_trace_position position);

// The innermost activation at a step.
size_t activation_at(const struct wave_history *history, uint64_t step);

// The registers at a position, valid until the next call. NULL if the trace is damaged there.
const gcnsim_trace_state *registers_at(struct debugger *debugger, gcnsim_trace_position position);

// Scratch interleaves the lanes of a wave dword by dword. These convert between its addresses and private
// ones.
uint64_t scratch_address_of(const gcnsim_trace_run *run, uint32_t wave_index, uint32_t lane,
                            uint64_t address);
bool find_private_address(const gcnsim_trace_run *run, uint32_t wave_index, uint64_t scratch_address,
                          uint32_t *lane, uint64_t *address);

// Finds the last store to a byte of a lane's private memory before the position. Returns its step, or 0.
uint64_t find_private_byte(struct debugger *debugger, gcnsim_trace_position position, uint32_t lane,
                           uint64_t address, uint8_t *byte);

#endif
