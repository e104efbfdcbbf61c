// The commands on breakpoints and watchpoints.
#include "debug/terminal/terminal.h"
#include "host/data/values.h"

#include <string.h>

static void print_point(const struct terminal *terminal, const struct breakpoint *point) {
    const struct listing *listing = debugger_listing(terminal->debugger);
    char name[CODE_NAME_SIZE];
    if (point->is_watchpoint) {
        name_location(terminal->cursor->run, &point->location, name);
        print_safely(stdout, "Watchpoint %u: %s", point->number,
                     point->expression ? point->expression : name);
        if (watches_expression(point))
            printf(", in lane %u", point->location.lane);
        return;
    }
    const struct listing_row *row = find_row(listing, point->addresses.items[0]);
    name_address(listing, point->addresses.items[0], name);
    print_safely(stdout, "Breakpoint %u at %s", point->number, name);
    print_source_position(stdout, row ? row->line : NULL);
    if (point->addresses.count > 1)
        printf(" and %zu more place%s", point->addresses.count - 1, plural(point->addresses.count - 1));
    if (point->expression)
        print_safely(stdout, " if %s", point->expression);
}

gcnsim_status break_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    struct code_addresses addresses = {1, {terminal->cursor->state->pc}};
    struct breakpoint *point;
    const char *condition = cut_condition(request.text);
    if (*request.text)
        TRY(parse_code_location(terminal->debugger, request.text, &addresses, error));
    TRY(add_breakpoint_if(terminal->debugger, &addresses, condition, &point, error));
    print_point(terminal, point);
    putchar('\n');
    return GCNSIM_OK;
}

static gcnsim_status cut_point(struct debugger *debugger, char **text, struct breakpoint **point,
                               gcnsim_error *error) {
    uint64_t number;
    TRY(parse_count(cut_word(text), 0, UINT32_MAX, &number, error));
    *point = find_breakpoint(debugger, (unsigned)number);
    return *point ? GCNSIM_OK : refuse(error, "there is no breakpoint or watchpoint %" PRIu64, number);
}

gcnsim_status condition_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    struct breakpoint *point;
    TRY(cut_point(terminal->debugger, &request.text, &point, error));
    TRY(set_condition(terminal->debugger, point, request.text, error));
    print_point(terminal, point);
    putchar('\n');
    return GCNSIM_OK;
}

gcnsim_status prepare_watch(struct terminal *terminal, char *text, struct breakpoint *watch,
                            gcnsim_error *error) {
    *watch = (struct breakpoint){0};
    if (is_plain_place(terminal->debugger, text, &watch->location))
        return GCNSIM_OK;
    struct frame frame = selected_frame(terminal->debugger, NULL);
    return prepare_watchpoint(terminal->debugger, &frame, text, NULL, watch, error);
}

gcnsim_status watch_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    struct breakpoint watch;
    TRY(prepare_watch(terminal, request.text, &watch, error));
    print_point(terminal, watch.expression ? add_prepared_watchpoint(terminal->debugger, &watch)
                                           : add_watchpoint(terminal->debugger, &watch.location));
    putchar('\n');
    return GCNSIM_OK;
}

enum action { DELETE, ENABLE, DISABLE };

static void act_on(struct debugger *debugger, struct breakpoint *point, enum action action) {
    if (action == DELETE)
        delete_breakpoint(debugger, point->number);
    else
        point->is_enabled = action == ENABLE;
}

static gcnsim_status act_on_listed(struct debugger *debugger, char *text, enum action action,
                                   gcnsim_error *error) {
    struct breakpoint *point;
    for (size_t i = 0; !*text && (point = breakpoint_at(debugger, i)); i += action != DELETE)
        act_on(debugger, point, action);
    while (*text) {
        TRY(cut_point(debugger, &text, &point, error));
        act_on(debugger, point, action);
    }
    return GCNSIM_OK;
}

gcnsim_status delete_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    return act_on_listed(terminal->debugger, request.text, DELETE, error);
}

gcnsim_status enable_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    return act_on_listed(terminal->debugger, request.text, ENABLE, error);
}

gcnsim_status disable_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    return act_on_listed(terminal->debugger, request.text, DISABLE, error);
}

gcnsim_status info_breakpoints(struct terminal *terminal, struct request request, gcnsim_error *error) {
    const struct breakpoint *point;
    (void)request, (void)error;
    if (!breakpoint_at(terminal->debugger, 0))
        puts("No breakpoints or watchpoints.");
    for (size_t i = 0; (point = breakpoint_at(terminal->debugger, i)); i++) {
        print_point(terminal, point);
        printf("; hit %" PRIu64 " time%s%s\n", point->hits, plural(point->hits),
               point->is_enabled ? "" : "; disabled");
    }
    return GCNSIM_OK;
}
