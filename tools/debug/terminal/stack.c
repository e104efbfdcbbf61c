// The commands that show the call stack and select a frame.
#include "debug/terminal/terminal.h"
#include "host/data/values.h"

#include <string.h>

// Only scalars are shown in full, so that a frame keeps to one line.
static void print_arguments(struct terminal *terminal, const struct frame *frame) {
    struct variable_list variables = {0};
    const char *separator = "";
    list_variables(frame, &variables);
    fputs(" (", stdout);
    for (size_t i = 0; i < variables.count; i++) {
        const gcnsim_variable *variable = variables.items[i];
        struct answer answer;
        if (variable->kind != GCNSIM_VARIABLE_PARAMETER ||
            ask_in_frame(terminal->debugger, terminal->cursor->position, frame,
                         (struct question){NULL, variable, FORMAT_COUNT, 1}, terminal->cursor->lane, &answer,
                         NULL))
            continue;
        bool is_launched = answer.launched && !answer.value.absence;
        print_safely(stdout, "%s%s%s=%s", separator, variable->name, is_launched ? "@entry" : "",
                     *answer.value.text == '{' ? "..." : answer.value.text);
        separator = ", ";
        free_answer(&answer);
    }
    putchar(')');
    free((void *)variables.items);
}

void print_frame(struct terminal *terminal, const struct frame *frame, size_t number) {
    char address[CODE_NAME_SIZE];
    name_address(debugger_listing(terminal->debugger), frame->code.pc, address);
    print_safely(stdout, "#%-2zu %s", number,
                 frame->code.function && frame->code.name ? frame->code.name : address);
    if (frame->code.function)
        print_arguments(terminal, frame);
    if (frame->file)
        print_safely(stdout, " at %s:%u", frame->file, frame->line);
    puts(is_inlined(frame) ? ", inlined" : "");
}

gcnsim_status backtrace_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    uint64_t limit = UINT64_MAX;
    bool is_full = false;
    while (*request.text) {
        const char *word = cut_word(&request.text);
        if (!strcmp(word + (*word == '-'), "full"))
            is_full = true;
        else
            TRY(parse_count(word, 1, UINT64_MAX, &limit, error));
    }
    struct frame frame = innermost_frame(terminal->debugger, terminal->cursor->position);
    bool has_more = true;
    for (size_t number = 0; has_more && number < limit && !is_interrupted; number++) {
        print_frame(terminal, &frame, number);
        if (is_full)
            print_variables(terminal, &frame, false, "        ");
        has_more = move_to_caller(terminal->debugger, &frame);
    }
    if (has_more)
        puts("More frames follow.");
    else if (terminal->cursor->wave.first_step > 1)
        printf("Any calls before step %" PRIu64 " were not recorded.\n", terminal->cursor->wave.first_step);
    return GCNSIM_OK;
}

static gcnsim_status show_frame_numbered(struct terminal *terminal, uint64_t number, gcnsim_error *error) {
    TRY(select_frame(terminal->debugger, number, error));
    struct frame frame = selected_frame(terminal->debugger, NULL);
    print_frame(terminal, &frame, number);
    terminal->shown_source = NULL;
    show_source(terminal, &frame);
    return GCNSIM_OK;
}

gcnsim_status frame_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    size_t selected;
    selected_frame(terminal->debugger, &selected);
    uint64_t number = selected;
    if (*request.text)
        TRY(parse_count(request.text, 0, UINT32_MAX, &number, error));
    return show_frame_numbered(terminal, number, error);
}

static gcnsim_status move_in_stack(struct terminal *terminal, const char *text, bool is_up,
                                   gcnsim_error *error) {
    uint64_t count = 1;
    size_t number;
    if (*text)
        TRY(parse_count(text, 1, UINT32_MAX, &count, error));
    selected_frame(terminal->debugger, &number);
    if (!is_up && count > number)
        return refuse(error, "this is frame %zu, and the innermost is 0", number);
    return show_frame_numbered(terminal, is_up ? number + count : number - count, error);
}

gcnsim_status up_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    return move_in_stack(terminal, request.text, true, error);
}

gcnsim_status down_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    return move_in_stack(terminal, request.text, false, error);
}
