// The why command.
#include "debug/terminal/terminal.h"
#include "host/data/values.h"

#include <string.h>

enum { DEFAULT_LIMIT = 12, MOST_INSTRUCTIONS = 10000 };

gcnsim_status find_why_node(const struct terminal *terminal, const char *text, size_t *node,
                            gcnsim_error *error) {
    uint64_t number = 0;
    if (!terminal->why_rows.count)
        return refuse(error, "%s stands for a row of the last 'why', and there is none", text);
    if (parse_count(text + 1, 1, terminal->why_rows.count, &number, error))
        return refuse(error, "the last 'why' has rows #1 to #%zu", terminal->why_rows.count);
    *node = terminal->why_rows.items[number - 1];
    return GCNSIM_OK;
}

static gcnsim_status print_tree(struct terminal *terminal, size_t first, size_t end, gcnsim_error *error) {
    struct why_printer printer = {stdout, terminal->debugger, &terminal->why, &terminal->why_rows};
    return print_why(&printer, first, end, error);
}

// A user who asks about a result before it is computed gets a hint on how to go there.
static void suggest_moving_forward(const struct terminal *terminal, const struct location *location) {
    const struct cursor *cursor = terminal->cursor;
    char name[LOCATION_TEXT_SIZE];
    name_location(cursor->run, location, name);
    if (terminal->why.is_written_later)
        print_safely(stdout, "It is written later; 'until write %s' goes there.\n", name);
    else if (!location->is_memory && !cursor->previous && cursor->next)
        puts("No step has run yet; 'goto end' goes to the wave's results.");
}

// Cuts off a trailing number as the limit, unless it is part of the location, as in "y + 4".
static gcnsim_status cut_limit(char *text, uint64_t *limit, gcnsim_error *error) {
    char *last = strrchr(text, ' '), *before = last;
    while (before && before > text && *before == ' ')
        before--;
    if (!last || last[1 + strspn(last + 1, "0123456789")] || strchr("+-*/%&|^<>=?@,:[", *before))
        return GCNSIM_OK;
    before[1] = '\0';
    return parse_count(last + 1, 1, MOST_INSTRUCTIONS, limit, error);
}

static gcnsim_status why_expression(struct terminal *terminal, const char *text, size_t limit,
                                    gcnsim_error *error) {
    struct answer answer;
    TRY(ask(terminal->debugger, (struct question){text, NULL, FORMAT_COUNT, 1}, terminal->cursor->lane,
            &answer, error));
    terminal->why_rows.count = 0;
    gcnsim_status status = ask_why_of_answer(terminal->debugger, &answer, limit, &terminal->why, error);
    if (status == GCNSIM_OK && answer.earlier)
        print_safely(stdout, "%s is %s here. This is its last known value, at step %" PRIu64 ":\n", text,
                     absence_text(answer.value.absence), answer.position.step);
    free_answer(&answer);
    TRY(status);
    TRY(print_tree(terminal, 0, SIZE_MAX, error));
    if (terminal->why.is_written_later)
        print_safely(stdout, "It is written later; 'until write %s' goes there.\n", text);
    return GCNSIM_OK;
}

static gcnsim_status explain_io(struct terminal *terminal, const struct io_vector *vector,
                                const struct io_value *channel, size_t limit, gcnsim_error *error) {
    if (!channel)
        return refuse(error, "'why' follows one channel, such as %s", first_channel(vector)->name);
    print_io(terminal, vector, channel);
    terminal->why_rows.count = 0;
    TRY(ask_why_at(terminal->debugger, channel->step, channel->reg, limit, &terminal->why, error));
    return print_tree(terminal, 0, SIZE_MAX, error);
}

gcnsim_status why_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    struct why *why = &terminal->why;
    uint64_t limit = DEFAULT_LIMIT;
    TRY(cut_limit(request.text, &limit, error));
    if (*request.text == '#') {
        size_t node = 0;
        TRY(find_why_node(terminal, request.text, &node, error));
        if (why->items[node].origin == ORIGIN_UNEXPLORED)
            TRY(explore_why(terminal->debugger, why, node, limit, error));
        return print_tree(terminal, node, next_why_node(why, node, true), error);
    }
    const struct io_value *channel;
    const struct io_vector *vector = find_io_at_cursor(terminal->debugger, request.text, &channel);
    if (vector)
        return explain_io(terminal, vector, channel, limit, error);
    struct location location;
    if (!is_plain_place(terminal->debugger, request.text, &location))
        return why_expression(terminal, request.text, limit, error);
    terminal->why_rows.count = 0;
    TRY(ask_why(terminal->debugger, &location, limit, why, error));
    TRY(print_tree(terminal, 0, SIZE_MAX, error));
    suggest_moving_forward(terminal, &location);
    return GCNSIM_OK;
}
