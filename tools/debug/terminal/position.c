// Shows where the cursor is, and how it got there.
#include "debug/terminal/terminal.h"
#include "host/data/values.h"
#include "host/report/findings.h"
#include "host/report/trace_text.h"

#include <string.h>

enum { DEFAULT_HISTORY = 10 };

bool is_partly_recorded(const struct terminal *terminal) {
    const gcnsim_trace_run *run = terminal->cursor->run;
    gcnsim_trace *trace = debugger_trace(terminal->debugger);
    uint32_t first[3] = {0}, last[3];
    uint64_t wave;
    gcnsim_error error;
    for (unsigned axis = 0; axis < 3; axis++)
        last[axis] = groups_along(run, axis) - 1;
    return gcnsim_trace_describe(trace)->extent != GCNSIM_TRACE_WHOLE ||
           gcnsim_trace_find_workgroup(trace, terminal->cursor->wave.run, first, &wave, &error) ||
           (has_ended(run->status) &&
            gcnsim_trace_find_workgroup(trace, terminal->cursor->wave.run, last, &wave, &error));
}

void show_source(struct terminal *terminal, const struct frame *frame) {
    if (!frame->file ||
        (frame->source && frame->source == terminal->shown_source && frame->line == terminal->shown_line))
        return;
    terminal->shown_source = frame->source;
    terminal->shown_line = frame->line;
    print_safely(stdout, "%s:%u", frame->file, frame->line);
    if (frame->source && frame->line <= frame->source->line_count) {
        const char *text = frame->source->lines[frame->line - 1];
        text += strspn(text, " \t");
        fputs(": ", stdout);
        print_lines_safely(stdout, text, strlen(text));
    }
    putchar('\n');
}

// As in gdb, the function is named when the cursor has entered or left one.
static void show_frame(struct terminal *terminal) {
    size_t number;
    struct frame frame = selected_frame(terminal->debugger, &number), caller = frame;
    bool is_outermost = !move_to_caller(terminal->debugger, &caller);
    bool is_new = !is_same_frame(&frame, &terminal->shown_frame) ||
                  frame.position.wave != terminal->shown_frame.position.wave;
    if (is_new && frame.code.function && (!is_outermost || terminal->shown_frame.code.name)) {
        print_frame(terminal, &frame, number);
        terminal->shown_source = NULL;
    }
    terminal->shown_frame = frame;
    terminal->shown_frame.code.name = is_outermost ? NULL : frame.code.name;
    show_source(terminal, &frame);
}

static void show_instruction(struct terminal *terminal) {
    const struct cursor *cursor = terminal->cursor;
    const struct listing *listing = debugger_listing(terminal->debugger);
    const struct listing_row *row = find_row(listing, cursor->state->pc);
    char name[CODE_NAME_SIZE];
    if (!cursor->next && (cursor->wave.has_ended || !row)) {
        puts(cursor->wave.has_ended ? "=> the wave's end" : "=> the end of what ran");
        return;
    }
    show_frame(terminal);
    name_address(listing, cursor->state->pc, name);
    const char *io_name = io_name_of(listing, row);
    print_safely(stdout, "=> %s  %s%s%s\n", name, row ? row->text : cursor->next->text, io_name ? "  ; " : "",
                 io_name ? io_name : "");
}

static void show_export(struct terminal *terminal) {
    const struct io_vector *output = output_at_cursor(terminal->debugger);
    if (output) {
        fputs("   ", stdout);
        print_io(terminal, output, NULL);
    } else if (is_discarded_at_cursor(terminal->debugger)) {
        puts("   This export discards the lane's pixel, since the lane is off.");
    }
}

void show_position(struct terminal *terminal) {
    const struct cursor *cursor = terminal->cursor;
    if (terminal->shown_launch != cursor->run->number) {
        print_run_title(stdout, cursor->run);
        putchar('\n');
        if (!terminal->shown_launch || terminal->shown_simulator != cursor->run->simulator)
            show_verdict(terminal);
    }
    terminal->shown_launch = cursor->run->number;
    terminal->shown_simulator = cursor->run->simulator;
    terminal->next_row = 0;
    print_wave_name(stdout, &cursor->wave);
    printf(", lane %u, step %" PRIu64, cursor->lane, cursor->position.step);
    char item[LANE_TEXT_SIZE];
    if (*name_item(stage_at_cursor(terminal), item_of(&cursor->wave, cursor->lane), item))
        printf("; %s", item);
    if (cursor->exec != UINT64_MAX)
        printf("; lanes on: %s", lane_ranges(cursor->exec).text);
    putchar('\n');
    show_instruction(terminal);
    show_export(terminal);
    show_displays(terminal);
}

gcnsim_status where_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    (void)request, (void)error;
    terminal->shown_launch = 0;
    terminal->shown_frame = (struct frame){0};
    terminal->shown_source = NULL;
    show_position(terminal);
    return GCNSIM_OK;
}

gcnsim_status history_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    const struct cursor *cursor = terminal->cursor;
    uint64_t count = DEFAULT_HISTORY, recorded = cursor->position.step - cursor->wave.first_step;
    if (*request.text)
        TRY(parse_count(request.text, 1, UINT64_MAX, &count, error));
    if (!recorded)
        puts("No step of this wave comes before this one.");
    gcnsim_trace_position position = cursor->position;
    for (position.step -= min_u64(count, recorded); position.step < cursor->position.step && !is_interrupted;
         position.step++) {
        gcnsim_trace_step step;
        char name[CODE_NAME_SIZE];
        TRY(gcnsim_trace_read_step(debugger_trace(terminal->debugger), position, &step, error));
        name_address(debugger_listing(terminal->debugger), step.pc, name);
        // The listing has a branch's target by its label.
        const struct listing_row *row = find_row(debugger_listing(terminal->debugger), step.pc);
        print_safely(stdout, "step %" PRIu64 " %s: %s", position.step, name, row ? row->text : step.text);
        print_effects(stdout, cursor->run->target, &step, cursor->lane);
        putchar('\n');
    }
    return GCNSIM_OK;
}
