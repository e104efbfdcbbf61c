// The list of breakpoints and watchpoints.
#include "debug/model/internal.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static struct breakpoint *append(struct debugger *debugger, struct breakpoint point) {
    point.number = ++debugger->last_breakpoint_number;
    point.is_enabled = true;
    point.wave = debugger->cursor.position.wave;
    LIST_PUSH(debugger->breakpoints, point);
    return &debugger->breakpoints.items[debugger->breakpoints.count - 1];
}

static const char *function_of(const gcnsim_trace_line *line) {
    return line && line->function ? line->function : "";
}

struct breakpoint *add_breakpoint(struct debugger *debugger, const struct code_addresses *addresses) {
    const struct listing_row *row = find_row(&debugger->listing, addresses->items[0]);
    char *function = copy_text(function_of(row ? row->line : NULL));
    return append(debugger, (struct breakpoint){.addresses = *addresses, .function = function});
}

gcnsim_status add_breakpoint_if(struct debugger *debugger, const struct code_addresses *addresses,
                                const char *condition, struct breakpoint **added, gcnsim_error *error) {
    if (condition)
        TRY(check_condition(debugger, addresses, condition, error));
    *added = add_breakpoint(debugger, addresses);
    (*added)->expression = condition ? copy_text(condition) : NULL;
    return GCNSIM_OK;
}

gcnsim_status set_condition(struct debugger *debugger, struct breakpoint *point, const char *condition,
                            gcnsim_error *error) {
    if (point->is_watchpoint)
        return refuse(error,
                      "a watchpoint takes no condition, but it can watch one, as in 'watch total > 5'");
    if (*condition)
        TRY(check_condition(debugger, &point->addresses, condition, error));
    free(point->expression);
    point->expression = *condition ? copy_text(condition) : NULL;
    return GCNSIM_OK;
}

const char *cut_condition(char *text) {
    for (char *word = text; (word = strstr(word, "if")); word++) {
        if ((word == text || isspace((unsigned char)word[-1])) && (!word[2] || strchr(" \t(", word[2]))) {
            *word = '\0';
            return word + 2 + strspn(word + 2, " \t");
        }
    }
    return NULL;
}

struct breakpoint *add_watchpoint(struct debugger *debugger, const struct location *location) {
    return append(debugger, (struct breakpoint){.is_watchpoint = true, .location = *location});
}

struct breakpoint *add_prepared_watchpoint(struct debugger *debugger, const struct breakpoint *watch) {
    struct breakpoint *added = append(debugger, *watch);
    added->expression = copy_text(watch->expression);
    return added;
}

struct breakpoint *breakpoint_at(const struct debugger *debugger, size_t index) {
    return index < debugger->breakpoints.count ? &debugger->breakpoints.items[index] : NULL;
}

struct breakpoint *find_breakpoint(const struct debugger *debugger, unsigned number) {
    for (size_t i = 0; i < debugger->breakpoints.count; i++)
        if (debugger->breakpoints.items[i].number == number)
            return &debugger->breakpoints.items[i];
    return NULL;
}

bool breakpoint_applies_to(const struct breakpoint *breakpoint, const gcnsim_trace_line *line) {
    return line && !strcmp(breakpoint->function, function_of(line));
}

struct breakpoint *breakpoint_on(const struct debugger *debugger, uint64_t address) {
    for (size_t i = 0; i < debugger->breakpoints.count; i++) {
        struct breakpoint *point = &debugger->breakpoints.items[i];
        if (!has_address(&point->addresses, address))
            continue;
        const struct listing_row *row = find_row(&debugger->listing, point->addresses.items[0]);
        if (row && breakpoint_applies_to(point, row->line))
            return point;
    }
    return NULL;
}

bool delete_breakpoint(struct debugger *debugger, unsigned number) {
    struct breakpoint *point = find_breakpoint(debugger, number);
    if (!point)
        return false;
    free(point->function);
    free(point->expression);
    size_t later = --debugger->breakpoints.count - (size_t)(point - debugger->breakpoints.items);
    memmove(point, point + 1, later * sizeof *point);
    return true;
}
