// What the files of the model share. Front ends do not include this.
#ifndef DEBUG_MODEL_INTERNAL_H
#define DEBUG_MODEL_INTERNAL_H

#include "debug/model/shader/pixels.h"
#include "debug/model/source/history.h"
#include "debug/model/stepping.h"
#include "debug/model/verdict.h"
#include "debug/model/why.h"
#include "sim/support/byte_buffer.h"

// A deep copy of a step. The trace reader's own is valid only until its next call.
struct step_copy {
    gcnsim_trace_step step;
    struct byte_buffer storage;
};

// A cursor, with the storage that its pointers refer to.
struct snapshot {
    struct cursor cursor;
    gcnsim_trace_state state;
    struct step_copy next, previous;
};

#define NO_FRAME_CHOSEN SIZE_MAX

// What the last writers of the VGPRs say of their formats, at one position.
struct packed_formats {
    gcnsim_trace_position position; // step 0 before the first
    enum value_format formats[GCNSIM_TRACE_VECTORS];
};

struct debugger {
    gcnsim_trace *trace;
    struct cursor cursor;
    struct snapshot snapshots[2], *current, *pending; // a move fills `pending`, so a failure changes nothing
    struct listing listing;
    uint64_t listed_run;
    LIST(struct breakpoint) breakpoints;
    unsigned last_breakpoint_number;
    interrupt_callback *is_interrupted;
    void *interrupt_context;
    unsigned poll_count;
    size_t frame_number; // of the selected frame, or NO_FRAME_CHOSEN
    struct source_cache source;
    // The step that find_step_inputs last looked at.
    struct step_copy examined;
    gcnsim_trace_state examined_state;
    const gcnsim_trace_line *examined_line;
    const char *examined_target;
    // These are read on first use, and belong to the current trace.
    struct wave_io *wave_io;
    struct packed_formats packed;
    struct verdict verdict;
    struct expected_picture expected;
    const gcnsim_trace_run *expecting_run; // that `expected` is for, or NULL
};

// Searches call this for each step. It asks the interrupt callback once in a while.
static inline bool poll_interrupt(struct debugger *debugger) {
    enum { STEPS_PER_POLL = 1024 };
    return ++debugger->poll_count % STEPS_PER_POLL == 0 && debugger->is_interrupted &&
           debugger->is_interrupted(debugger->interrupt_context);
}

static inline bool is_global(gcnsim_space space) {
    return space == GCNSIM_SPACE_GLOBAL || space == GCNSIM_SPACE_GDS;
}

static inline bool has_address(const struct code_addresses *addresses, uint64_t address) {
    for (size_t i = 0; i < addresses->count; i++)
        if (addresses->items[i] == address)
            return true;
    return false;
}

// debugger.c

gcnsim_status copy_step(gcnsim_trace *trace, gcnsim_trace_position position, struct step_copy *copy,
                        gcnsim_error *error);

// listing.c

gcnsim_status build_listing(gcnsim_trace *trace, uint64_t run, struct listing *listing, gcnsim_error *error);
void free_listing(struct listing *listing);
bool describe_line(const char *target, const gcnsim_trace_line *line, gcnsim_instruction_info *info);
// Finds the instruction at an address of any run. `*line` is NULL if none starts there.
gcnsim_status find_line(gcnsim_trace *trace, uint64_t run, uint64_t address, const gcnsim_trace_line **line,
                        gcnsim_error *error);

// shader/

void forget_wave_io(struct debugger *debugger);
// Puts the nodes from `first` on, which are the inputs of the examined step, into a shader's terms.
void adjust_shader_inputs(const struct debugger *debugger, struct why *why, size_t output, size_t first);

// Names a register whose writer gave it an attribute's value. Returns false for any other node.
bool name_interpolated(const gcnsim_instruction_info *info, struct why_node *node);

// breakpoints.c

// `line` is the instruction at the breakpoint's first address, in the run that is being searched.
bool breakpoint_applies_to(const struct breakpoint *breakpoint, const gcnsim_trace_line *line);

// source/conditions.c

// Fails unless the condition makes sense at one of the addresses.
gcnsim_status check_condition(struct debugger *debugger, const struct code_addresses *addresses,
                              const char *condition, gcnsim_error *error);

// stepping.c

// Says whether a search ends just before a step. It may read the trace.
typedef bool arrival_test(void *context, gcnsim_trace_position position);

// Steps in the cursor's wave until the test passes, or to a breakpoint, a watchpoint or a finding.
gcnsim_status step_until(struct debugger *debugger, gcnsim_trace_direction direction, arrival_test *test,
                         void *context, struct stop *stop, gcnsim_error *error);

// step_changes.c: these test one step for a change, and describe the change in `stop` if there is one.

bool changes_location(const gcnsim_trace_step *step, const struct location *location, struct stop *stop);
bool makes_nan(const gcnsim_trace_step *step, gcnsim_register result, gcnsim_type type, struct stop *stop);

// Also finds a write of the value that was already there. It may read the trace, which invalidates `step`.
gcnsim_status writes_location(struct debugger *debugger, const gcnsim_trace_step *step,
                              const struct location *location, bool *writes, struct stop *stop,
                              gcnsim_error *error);

// A quick filter: true for each step that writes this lane of a single register, and for a few that do not.
bool may_write_lane(const gcnsim_trace_step *step, gcnsim_register reg, uint32_t lane);

// Finds the inputs from which a step computed `output`. It leaves the step, and the registers before it, in
// the debugger's `examined` members.
gcnsim_status find_step_inputs(struct debugger *debugger, gcnsim_trace_position position,
                               const struct location *output, gcnsim_inputs *inputs, gcnsim_error *error);

#endif
