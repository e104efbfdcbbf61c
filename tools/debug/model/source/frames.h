// Call stacks, with inlined frames. Frames are numbered from 0, the innermost.
#ifndef DEBUG_MODEL_SOURCE_FRAMES_H
#define DEBUG_MODEL_SOURCE_FRAMES_H

#include "debug/model/debugger.h"

struct frame {
    gcnsim_frame code; // its line has no file where only the listing knows the line
    // The frame's registers are those at this position. For a caller that is its call instruction, so no
    // unwind table is needed.
    gcnsim_trace_position position;
    uint64_t run;
    size_t activation, depth;
    const char *file;                  // NULL if the line is unknown
    const gcnsim_trace_source *source; // or NULL
    uint32_t line;
    bool is_own, is_prologue;
};

static inline bool is_inlined(const struct frame *frame) {
    return frame->code.function && frame->code.function->kind == GCNSIM_SCOPE_INLINED &&
           !frame->code.function->is_kernel_body;
}

// Whether both are the same execution of one function, at whatever step.
static inline bool is_same_frame(const struct frame *a, const struct frame *b) {
    return a->activation == b->activation && a->code.function == b->code.function;
}

// The debug information of a run. It is empty if the trace has none.
gcnsim_trace_debug_info debug_info_of(const struct debugger *debugger, uint64_t run);

// These read the trace, which invalidates any step read from it.
struct frame innermost_frame(struct debugger *debugger, gcnsim_trace_position position);
// Replaces the frame with its caller's. Returns false for the outermost.
bool move_to_caller(struct debugger *debugger, struct frame *frame);
// The innermost frame in the user's own files, or else the innermost. `number` may be NULL.
struct frame own_frame(struct debugger *debugger, gcnsim_trace_position position, size_t *number);
// Finds the frame again at another position. Returns false if it is not on the stack there. `number` may be
// NULL.
bool find_frame_at(struct debugger *debugger, gcnsim_trace_position position, struct frame *frame,
                   size_t *number);

// The frame that own_frame would give at an address of the cursor's run, with a step of 0 and no callers.
struct frame frame_at_address(struct debugger *debugger, uint64_t address);

// Names are looked up in the selected frame. Each move of the cursor selects own_frame. `number` may be NULL.
struct frame selected_frame(struct debugger *debugger, size_t *number);
gcnsim_status select_frame(struct debugger *debugger, uint64_t number, gcnsim_error *error);

#endif
