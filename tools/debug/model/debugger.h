// The debugger's model: one cursor in a trace, and the ways to move it. The terminal debugger and the viewer
// are user interfaces to it. Messages and names come from the trace, so they may hold any bytes.
#ifndef DEBUG_MODEL_DEBUGGER_H
#define DEBUG_MODEL_DEBUGGER_H

#include "host/base/failure.h"

#include <gcnsim/trace.h>

struct debugger;

// The cursor stands just before a step of a wave. Its pointers are valid until it moves.
struct cursor {
    gcnsim_trace_position position;
    uint32_t lane;
    gcnsim_trace_wave wave;
    const gcnsim_trace_run *run;
    const gcnsim_trace_state *state;
    uint64_t exec;
    const gcnsim_trace_step *next;     // what runs now; NULL at the wave's end
    const gcnsim_trace_step *previous; // what ran last; NULL at the wave's start
};

// The address of the next instruction, or of the last one once the wave has ended.
static inline uint64_t shown_pc(const struct cursor *cursor) {
    return !cursor->next && cursor->previous ? cursor->previous->pc : cursor->state->pc;
}

static inline bool is_same_position(gcnsim_trace_position a, gcnsim_trace_position b) {
    return a.wave == b.wave && a.step == b.step;
}

// Called periodically during a search. Returning true cancels the search.
typedef bool interrupt_callback(void *context);

// The cursor starts at the first step of the first wave; a trace without waves is refused.
// The trace stays the caller's, and must outlive the debugger.
gcnsim_status debugger_create(gcnsim_trace *trace, struct debugger **debugger, gcnsim_error *error);
void debugger_destroy(struct debugger *debugger);

// Switches to another recording of the same launch. Breakpoints are kept, as are watchpoints on global
// memory. The caller may close the old trace afterwards.
gcnsim_status debugger_replace_trace(struct debugger *debugger, gcnsim_trace *trace, gcnsim_error *error);

void debugger_on_interrupt(struct debugger *debugger, interrupt_callback *callback, void *context);

gcnsim_trace *debugger_trace(const struct debugger *debugger);
const struct cursor *debugger_cursor(const struct debugger *debugger);

// The step is clamped to the wave's recorded range. After a failure the cursor is unchanged.
gcnsim_status debugger_go_to(struct debugger *debugger, gcnsim_trace_position position, gcnsim_error *error);
gcnsim_status debugger_set_lane(struct debugger *debugger, uint64_t lane, gcnsim_error *error);

// Says that a wave has no such lane.
gcnsim_status refuse_lane(uint64_t lane, gcnsim_error *error);

// Selects the lowest lane of the mask, unless the mask is empty or has the cursor's lane.
void select_lane_among(struct debugger *debugger, uint64_t lanes);

// Goes to a finding of a run, and to the first of its lanes unless the cursor's is one of them.
// GCNSIM_ERROR if it is about no wave, or about a step that was not recorded.
gcnsim_status debugger_go_to_finding(struct debugger *debugger, uint64_t run, const gcnsim_finding *finding,
                                     gcnsim_error *error);

// Whether the finding is at a recorded step of this wave.
bool is_finding_of(const gcnsim_finding *finding, const gcnsim_trace_wave *wave);

// Finds the finding's position without moving. Returns false where debugger_go_to_finding would fail.
bool debugger_locate_finding(struct debugger *debugger, uint64_t run, const gcnsim_finding *finding,
                             gcnsim_trace_position *position);

#endif
