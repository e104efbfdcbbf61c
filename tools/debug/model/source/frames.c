#include "debug/model/internal.h"

#include <inttypes.h>

gcnsim_trace_debug_info debug_info_of(const struct debugger *debugger, uint64_t run) {
    gcnsim_trace_debug_info info = {0};
    gcnsim_trace_read_debug_info(debugger->trace, run, &info, NULL);
    return info;
}

static void take_line_from_code(struct frame *frame) {
    const gcnsim_source_file *file = frame->code.line.file;
    frame->file = file ? file->name : NULL;
    frame->source = file ? file->source : NULL;
    frame->line = frame->code.line.number;
    frame->is_own = gcnsim_is_own_frame(&frame->code);
}

// Optimised code mixes the instructions of an OpenCL kernel with those of its wrapper. The kernel's variables
// are in scope at both.
static void enter_inlined_body(const gcnsim_trace_debug_info *info, const gcnsim_code_range *range,
                               gcnsim_frame *frame) {
    const gcnsim_scope *wrapper = frame->function;
    if (wrapper->kind != GCNSIM_SCOPE_FUNCTION || !wrapper->is_optimised)
        return;
    enum { MOST_RANGES_SEARCHED = 32 };
    size_t index = (size_t)(range - info->ranges);
    for (size_t i = index - min_u64(index, MOST_RANGES_SEARCHED);
         i < min_u64(info->range_count, index + MOST_RANGES_SEARCHED); i++) {
        for (const gcnsim_scope *scope = info->ranges[i].scope; scope; scope = scope->parent) {
            if (scope->parent == wrapper &&
                gcnsim_is_kernel_wrapper(&(gcnsim_frame){.function = scope}, frame)) {
                frame->function = frame->scope = scope;
                return;
            }
        }
    }
}

// Code without debug information, such as assembly, may still have lines in the listing.
static void describe_code(struct debugger *debugger, struct frame *frame, uint64_t pc) {
    gcnsim_trace_debug_info info = debug_info_of(debugger, frame->run);
    const gcnsim_code_range *range = gcnsim_find_code_range(info.ranges, info.range_count, pc);
    frame->is_prologue = range && range->is_prologue;
    if (range) {
        frame->code = gcnsim_frame_at(range, pc);
        enter_inlined_body(&info, range, &frame->code);
        take_line_from_code(frame);
        return;
    }
    const gcnsim_trace_line *line = NULL;
    find_line(debugger->trace, frame->run, pc, &line, NULL);
    frame->code = (gcnsim_frame){.name = line ? line->function : NULL, .pc = pc};
    frame->is_own = line && has_source(line);
    frame->source = frame->is_own ? line->source : NULL;
    frame->file = frame->is_own ? line->source->path : NULL;
    frame->line = frame->is_own ? line->source_line : 0;
}

// At a wave's end, its last instruction stands for the position.
static uint64_t pc_at(struct debugger *debugger, const gcnsim_trace_wave *wave,
                      gcnsim_trace_position position) {
    gcnsim_trace_step step;
    bool is_past_end = position.step >= wave->end_step;
    position.step -= is_past_end;
    if (gcnsim_trace_read_step(debugger->trace, position, &step, NULL))
        return debugger->cursor.state->pc;
    return is_past_end && !wave->has_ended && !step.is_unfinished ? step.next_pc : step.pc;
}

static struct frame frame_of_activation(struct debugger *debugger, gcnsim_trace_position position) {
    const struct wave_history *history = history_up_to(debugger, position);
    struct frame frame = {
        .position = position, .run = history->wave.run, .activation = activation_at(history, position.step)};
    frame.depth = history->activations.items[frame.activation].depth;
    describe_code(debugger, &frame, pc_at(debugger, &history->wave, position));
    return frame;
}

// Once an unoptimised OpenCL kernel has returned to its wrapper, it is shown as it was at its end.
struct frame innermost_frame(struct debugger *debugger, gcnsim_trace_position position) {
    struct frame frame = frame_of_activation(debugger, position);
    const struct wave_history *history = history_up_to(debugger, position);
    uint64_t returned = history->activations.items[history->activations.items->last_callee].return_step;
    if (frame.activation || !returned || returned >= position.step)
        return frame;
    struct frame body = frame_of_activation(debugger, (gcnsim_trace_position){position.wave, returned});
    return gcnsim_is_kernel_wrapper(&body.code, &frame.code) ? body : frame;
}

static bool move_out(struct debugger *debugger, struct frame *frame) {
    if (gcnsim_leave_inlined_frame(&frame->code)) {
        take_line_from_code(frame);
        return true;
    }
    if (!frame->activation)
        return false;
    const struct wave_history *history = history_up_to(debugger, frame->position);
    const struct activation *callee = &history->activations.items[frame->activation];
    frame->position.step = callee->call_step;
    frame->activation = callee->caller;
    frame->depth--;
    describe_code(debugger, frame, callee->call_pc);
    return true;
}

bool move_to_caller(struct debugger *debugger, struct frame *frame) {
    struct frame caller = *frame;
    if (!move_out(debugger, &caller) ||
        (gcnsim_is_kernel_wrapper(&frame->code, &caller.code) && !move_out(debugger, &caller)))
        return false;
    *frame = caller;
    return true;
}

struct frame own_frame(struct debugger *debugger, gcnsim_trace_position position, size_t *number) {
    struct frame innermost = innermost_frame(debugger, position), frame = innermost;
    size_t count = 0;
    while (!frame.is_own && move_to_caller(debugger, &frame))
        count++;
    if (number)
        *number = frame.is_own ? count : 0;
    return frame.is_own ? frame : innermost;
}

bool find_frame_at(struct debugger *debugger, gcnsim_trace_position position, struct frame *frame,
                   size_t *number) {
    struct frame other = innermost_frame(debugger, position);
    size_t count = 0;
    for (; !is_same_frame(&other, frame); count++)
        if (other.depth < frame->depth || !move_to_caller(debugger, &other))
            return false;
    *frame = other;
    if (number)
        *number = count;
    return true;
}

struct frame frame_at_address(struct debugger *debugger, uint64_t address) {
    struct frame innermost = {.position.wave = debugger->cursor.position.wave,
                              .run = debugger->cursor.wave.run};
    describe_code(debugger, &innermost, address);
    struct frame frame = innermost;
    while (!frame.is_own)
        if (!move_to_caller(debugger, &frame))
            return innermost;
    return frame;
}

struct frame selected_frame(struct debugger *debugger, size_t *number) {
    if (debugger->frame_number == NO_FRAME_CHOSEN)
        return own_frame(debugger, debugger->cursor.position, number);
    struct frame frame = innermost_frame(debugger, debugger->cursor.position);
    for (size_t i = 0; i < debugger->frame_number; i++)
        move_to_caller(debugger, &frame);
    if (number)
        *number = debugger->frame_number;
    return frame;
}

gcnsim_status select_frame(struct debugger *debugger, uint64_t number, gcnsim_error *error) {
    struct frame frame = innermost_frame(debugger, debugger->cursor.position);
    for (uint64_t i = 0; i < number; i++)
        if (!move_to_caller(debugger, &frame))
            return refuse(error, "there is no frame %" PRIu64 "; the outermost is %" PRIu64, number, i);
    debugger->frame_number = number;
    return GCNSIM_OK;
}
