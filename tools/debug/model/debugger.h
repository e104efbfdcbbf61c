// The debugger's model: one cursor in a trace, and the ways to move it. Front ends only show it.
// Messages and names may hold any bytes, since they come from the trace.
#ifndef DEBUG_MODEL_DEBUGGER_H
#define DEBUG_MODEL_DEBUGGER_H

#include <gcnsim/trace.h>

struct debugger;

// Just before a wave runs a step. Pointers last until the cursor moves.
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

// Asked now and then during a search. True ends it.
typedef bool interrupt_callback(void *context);

// The cursor starts at the first step of the first wave; a trace without waves is refused.
// The trace stays the caller's, and must outlive the debugger.
gcnsim_status debugger_create(gcnsim_trace *trace, struct debugger **debugger, gcnsim_error *error);
void debugger_destroy(struct debugger *debugger);

// Goes on in another recording of the same launch. Breakpoints stay, and so do watchpoints on global memory.
gcnsim_status debugger_replace_trace(struct debugger *debugger, gcnsim_trace *trace, gcnsim_error *error);

void debugger_on_interrupt(struct debugger *debugger, interrupt_callback *callback, void *context);

gcnsim_trace *debugger_trace(const struct debugger *debugger);
const struct cursor *debugger_cursor(const struct debugger *debugger);

// A step outside what the wave has becomes its first or its end. A move that fails leaves the cursor alone.
gcnsim_status debugger_go_to(struct debugger *debugger, gcnsim_trace_position position, gcnsim_error *error);
gcnsim_status debugger_set_lane(struct debugger *debugger, uint64_t lane, gcnsim_error *error);

// Goes to a finding of a run, and to the first of its lanes unless the cursor's is one of them.
// GCNSIM_ERROR if it is about no wave, or about a step that was not recorded.
gcnsim_status debugger_go_to_finding(struct debugger *debugger, uint64_t run, const gcnsim_finding *finding,
                                     gcnsim_error *error);

// Whether it is about a step that the trace has of this wave.
bool is_finding_of(const gcnsim_finding *finding, const gcnsim_trace_wave *wave);

// False where debugger_go_to_finding would fail.
bool debugger_locate_finding(struct debugger *debugger, uint64_t run, const gcnsim_finding *finding,
                             gcnsim_trace_position *position);

#endif
