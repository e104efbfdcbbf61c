// What the files of the model share. Front ends do not include this.
#ifndef DEBUG_MODEL_MODEL_H
#define DEBUG_MODEL_MODEL_H

#include "debug/model/motion.h"
#include "host/base/failure.h"

// A step that outlasts the reader's next call.
struct kept_step {
    gcnsim_trace_step step;
    char *storage;
    size_t capacity;
};

// All that a cursor points to.
struct moment {
    struct cursor cursor;
    gcnsim_trace_state state;
    struct kept_step next, previous;
};

struct debugger {
    gcnsim_trace *trace;
    struct cursor cursor;
    struct moment moments[2], *now, *spare; // a move fills the spare, so that a failure changes nothing
    struct listing listing;
    uint64_t listed_run;
    struct breakpoint *breakpoints;
    size_t breakpoint_count;
    unsigned last_breakpoint_number;
    interrupt_callback *is_interrupted;
    void *interrupt_context;
    unsigned ticks;
    // The step that find_step_inputs last looked at.
    struct kept_step examined;
    gcnsim_trace_state examined_state;
    const gcnsim_trace_line *examined_line;
    const char *examined_target;
};

// Searches call this for each step.
static inline bool should_give_up(struct debugger *debugger) {
    enum { TICKS_PER_QUESTION = 1024 };
    return ++debugger->ticks % TICKS_PER_QUESTION == 0 && debugger->is_interrupted &&
           debugger->is_interrupted(debugger->interrupt_context);
}

static inline gcnsim_register exec_register(void) {
    enum { EXEC_OPERAND = 126 };
    return (gcnsim_register){GCNSIM_FILE_SCALAR, EXEC_OPERAND, 2};
}

static inline bool is_global(gcnsim_space space) {
    return space == GCNSIM_SPACE_GLOBAL || space == GCNSIM_SPACE_GDS;
}

static inline bool is_same_position(gcnsim_trace_position a, gcnsim_trace_position b) {
    return a.wave == b.wave && a.step == b.step;
}

static inline bool has_address(const struct code_addresses *addresses, uint64_t address) {
    for (size_t i = 0; i < addresses->count; i++)
        if (addresses->items[i] == address)
            return true;
    return false;
}

// debugger.c

gcnsim_status keep_step(gcnsim_trace *trace, gcnsim_trace_position position, struct kept_step *kept,
                        gcnsim_error *error);
// Keeps the cursor's lane if it is one of them.
void take_one_of_lanes(struct debugger *debugger, uint64_t lanes);

// listing.c

gcnsim_status build_listing(gcnsim_trace *trace, uint64_t run, struct listing *listing, gcnsim_error *error);
void free_listing(struct listing *listing);
bool describe_line(const char *target, const gcnsim_trace_line *line, gcnsim_instruction_info *info);
// In any run. `*line` is NULL if no instruction starts there.
gcnsim_status find_line(gcnsim_trace *trace, uint64_t run, uint64_t address, const gcnsim_trace_line **line,
                        gcnsim_error *error);

// breakpoints.c

// `line` is that of the breakpoint's first address, in the run in question.
bool breakpoint_holds_at(const struct breakpoint *breakpoint, const gcnsim_trace_line *line);

// triggers.c: whether one step does what a search looks for. Each fills in the stop's account of the change.

bool changes_place(const gcnsim_trace_step *step, const struct place *place, struct stop *stop);
bool makes_nan(const gcnsim_trace_step *step, gcnsim_register result, gcnsim_type type, struct stop *stop);

// May read from the trace, and so end the life of `step`.
gcnsim_status writes_place(struct debugger *debugger, const gcnsim_trace_step *step,
                           const struct place *place, bool *writes, struct stop *stop, gcnsim_error *error);

// A quick test that lets through each step that writes the lane of a single register, and a few more.
bool may_write_lane(const gcnsim_trace_step *step, gcnsim_register reg, uint32_t lane);

// Leaves the step and the registers before it in the debugger's `examined`.
gcnsim_status find_step_inputs(struct debugger *debugger, gcnsim_trace_position position,
                               const struct place *output, gcnsim_inputs *inputs, gcnsim_error *error);

#endif
