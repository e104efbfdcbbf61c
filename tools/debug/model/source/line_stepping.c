// Moves by source lines and by frames.
#include "debug/model/internal.h"

struct line_search {
    struct debugger *debugger;
    enum line_move move;
    struct frame start;
    struct frame found; // at the position that was tested last
    size_t frame_number;
};

// An unoptimised function's variables are not in place until its prologue has run.
static bool has_line(const struct frame *frame) {
    return frame->file && !(frame->is_prologue && !frame->code.scope->is_optimised);
}

static bool is_same_line(const struct frame *a, const struct frame *b) {
    return is_same_frame(a, b) && a->file == b->file && a->line == b->line;
}

// Finds the frame in which a move would stop at the position. Returns whether that is the one it started in.
static bool find_stopping_frame(struct line_search *search, gcnsim_trace_position position) {
    struct frame frame = search->start;
    search->found = own_frame(search->debugger, position, &search->frame_number);
    if (search->move == LINE_INTO || gcnsim_is_kernel_wrapper(&search->found.code, &search->start.code) ||
        !find_frame_at(search->debugger, position, &frame, &search->frame_number))
        return is_same_frame(&search->found, &search->start);
    search->found = frame;
    return true;
}

static bool has_arrived(void *context, gcnsim_trace_position position) {
    struct line_search *search = context;
    const struct frame *start = &search->start, *found = &search->found;
    bool is_in_start = find_stopping_frame(search, position);
    bool is_in_callee = found->position.step != position.step;
    if (search->move == LINE_OUT)
        return !is_in_start && (found->file || found->depth < start->depth);
    // Code without any source goes by instructions.
    if (!start->file && !start->code.scope)
        return !is_in_callee;
    return has_line(found) && !is_same_line(found, start);
}

// A backward search reaches a line at its last instruction, but the cursor should stop at its first.
static gcnsim_status back_to_start_of_line(struct line_search *search, gcnsim_error *error) {
    struct debugger *debugger = search->debugger;
    gcnsim_trace_position start = debugger->cursor.position;
    size_t frame_number = search->frame_number;
    search->start = search->found;
    for (gcnsim_trace_position at = start;
         search->start.file && at.step-- > debugger->cursor.wave.first_step;) {
        if (poll_interrupt(debugger) || has_arrived(search, at) || search->found.depth < search->start.depth)
            break;
        if (has_line(&search->found) && search->found.position.step == at.step) {
            start = at;
            frame_number = search->frame_number;
        }
    }
    search->frame_number = frame_number;
    return debugger_go_to(debugger, start, error);
}

gcnsim_status debugger_step_line(struct debugger *debugger, gcnsim_trace_direction direction,
                                 enum line_move move, struct stop *stop, gcnsim_error *error) {
    struct line_search search = {.debugger = debugger, .move = move};
    search.start = move == LINE_INTO ? own_frame(debugger, debugger->cursor.position, NULL)
                                     : selected_frame(debugger, NULL);
    struct frame caller = search.start;
    if (move == LINE_OUT && !move_to_caller(debugger, &caller))
        return refuse(error, "this is the outermost frame, so there is none to finish");
    // From the wave's end, the last line is the first one back.
    if (!debugger->cursor.next && search.start.file)
        search.start.line = 0;
    TRY(step_until(debugger, direction, has_arrived, &search, stop, error));
    if (stop->reason != STOP_ARRIVED)
        return GCNSIM_OK;
    if (direction == GCNSIM_TRACE_BACKWARD && move != LINE_OUT)
        TRY(back_to_start_of_line(&search, error));
    debugger->frame_number = search.frame_number;
    return GCNSIM_OK;
}
