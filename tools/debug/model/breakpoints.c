// The list of breakpoints and watchpoints.
#include "debug/model/model.h"

#include <stdlib.h>
#include <string.h>

static gcnsim_status append(struct debugger *debugger, struct breakpoint point, struct breakpoint **added,
                            gcnsim_error *error) {
    struct breakpoint *longer =
        reallocarray(debugger->breakpoints, debugger->breakpoint_count + 1, sizeof *longer);
    if (!longer) {
        free(point.function);
        return refuse_no_memory(error);
    }
    point.number = ++debugger->last_breakpoint_number;
    point.is_enabled = true;
    point.wave = debugger->cursor.position.wave;
    debugger->breakpoints = longer;
    *added = &longer[debugger->breakpoint_count++];
    **added = point;
    return GCNSIM_OK;
}

static const char *function_of(const gcnsim_trace_line *line) {
    return line && line->function ? line->function : "";
}

gcnsim_status add_breakpoint(struct debugger *debugger, const struct code_addresses *addresses,
                             struct breakpoint **added, gcnsim_error *error) {
    const struct listing_row *row = find_row(&debugger->listing, addresses->items[0]);
    char *function = strdup(function_of(row ? row->line : NULL));
    if (!function)
        return refuse_no_memory(error);
    return append(debugger, (struct breakpoint){.addresses = *addresses, .function = function}, added, error);
}

gcnsim_status add_watchpoint(struct debugger *debugger, const struct place *place, struct breakpoint **added,
                             gcnsim_error *error) {
    return append(debugger, (struct breakpoint){.is_watchpoint = true, .place = *place}, added, error);
}

struct breakpoint *breakpoint_at(const struct debugger *debugger, size_t index) {
    return index < debugger->breakpoint_count ? &debugger->breakpoints[index] : NULL;
}

struct breakpoint *find_breakpoint(const struct debugger *debugger, unsigned number) {
    for (size_t i = 0; i < debugger->breakpoint_count; i++)
        if (debugger->breakpoints[i].number == number)
            return &debugger->breakpoints[i];
    return NULL;
}

bool breakpoint_holds_at(const struct breakpoint *breakpoint, const gcnsim_trace_line *line) {
    return line && !strcmp(breakpoint->function, function_of(line));
}

struct breakpoint *breakpoint_on(const struct debugger *debugger, uint64_t address) {
    for (size_t i = 0; i < debugger->breakpoint_count; i++) {
        struct breakpoint *point = &debugger->breakpoints[i];
        if (!has_address(&point->addresses, address))
            continue;
        const struct listing_row *row = find_row(&debugger->listing, point->addresses.items[0]);
        if (row && breakpoint_holds_at(point, row->line))
            return point;
    }
    return NULL;
}

bool delete_breakpoint(struct debugger *debugger, unsigned number) {
    struct breakpoint *point = find_breakpoint(debugger, number);
    if (!point)
        return false;
    free(point->function);
    size_t later = --debugger->breakpoint_count - (size_t)(point - debugger->breakpoints);
    memmove(point, point + 1, later * sizeof *point);
    return true;
}
