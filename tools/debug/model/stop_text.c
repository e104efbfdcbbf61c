// Why the cursor stopped, in words.
#include "debug/model/format.h"
#include "debug/model/internal.h"
#include "debug/model/source/value_text.h"
#include "debug/model/source/variables.h"
#include "host/report/findings.h"

#include <stdio.h>

// Returns false unless the change is to a whole variable in memory, or to one element of it.
static bool describe_variable_change(struct debugger *debugger, const char *title, const struct stop *stop,
                                     char text[STOP_TEXT_SIZE]) {
    char before[FORMATTED_SIZE], after[FORMATTED_SIZE];
    struct source_name name = name_in_source(debugger, debugger->cursor.position, &stop->location);
    if (!name.type)
        return false;
    format_scalar(name.type, stop->before, before);
    format_scalar(name.type, stop->after, after);
    snprintf(text, STOP_TEXT_SIZE, "%.30s: %s %s -> %s, by lane %s", title, name.text, before, after,
             lane_ranges(stop->lanes).text);
    return true;
}

static void describe_breakpoint(const struct stop *stop, char text[STOP_TEXT_SIZE]) {
    if (stop->absence)
        snprintf(text, STOP_TEXT_SIZE, "Breakpoint %u: its condition is %s here%s", stop->number,
                 absence_text(stop->absence),
                 stop->absence == ABSENT_OPTIMISED_OUT ? "; -O0 keeps every variable" : "");
    else if (stop->lanes)
        snprintf(text, STOP_TEXT_SIZE, "Breakpoint %u, in lane%s %s", stop->number,
                 stop->lanes & (stop->lanes - 1) ? "s" : "", lane_ranges(stop->lanes).text);
    else
        snprintf(text, STOP_TEXT_SIZE, "Breakpoint %u", stop->number);
}

static void describe_change(const struct debugger *debugger, const char *title, const struct stop *stop,
                            char text[STOP_TEXT_SIZE]) {
    char name[LOCATION_TEXT_SIZE], before[FORMATTED_SIZE], after[FORMATTED_SIZE];
    bool is_wide = location_size(&stop->location) > sizeof(uint32_t);
    name_location(debugger->cursor.run, &stop->location, name);
    format_bits(is_wide ? FORMAT_HEX64 : FORMAT_HEX, stop->before, before);
    format_bits(is_wide ? FORMAT_HEX64 : FORMAT_HEX, stop->after, after);
    int length = snprintf(text, STOP_TEXT_SIZE, "%.30s: %s %s -> %s", title, name, before, after);
    enum value_format format = guess_format((uint32_t)(stop->after ? stop->after : stop->before));
    if (!is_wide && format != FORMAT_HEX) {
        format_bits(format, stop->before, before);
        format_bits(format, stop->after, after);
        length += snprintf(text + length, STOP_TEXT_SIZE - (size_t)length, " (%s -> %s)", before, after);
    }

    if (stop->location.is_memory)
        snprintf(text + length, STOP_TEXT_SIZE - (size_t)length, ", by lane %s",
                 lane_ranges(stop->lanes).text);
    else if (stop->lanes & (stop->lanes - 1))
        snprintf(text + length, STOP_TEXT_SIZE - (size_t)length, ", in lanes %s",
                 lane_ranges(stop->lanes).text);
}

static void describe_watchpoint(struct debugger *debugger, const struct stop *stop,
                                char text[STOP_TEXT_SIZE]) {
    const struct breakpoint *point = find_breakpoint(debugger, stop->number);
    char title[32];
    snprintf(title, sizeof title, "Watchpoint %u", stop->number);
    if (*stop->change)
        snprintf(text, STOP_TEXT_SIZE, "%s: %s", title, stop->change);
    else if (!point || !point->expression || !describe_variable_change(debugger, title, stop, text))
        describe_change(debugger, title, stop, text);
}

static const char *edge_text(const struct cursor *cursor, enum stop_reason reason) {
    if (reason == STOP_START)
        return cursor->wave.first_step > 1 ? "The recording of this wave starts here"
                                           : "The wave starts here";
    if (cursor->wave.has_ended)
        return "The wave has ended";
    if (cursor->previous && cursor->previous->is_unfinished)
        return "The wave was stopped here";
    return "The recording of this wave ends here";
}

void describe_stop(struct debugger *debugger, const struct stop *stop, char text[STOP_TEXT_SIZE]) {
    const char *plain = "";
    switch (stop->reason) {
    case STOP_ARRIVED: break;
    case STOP_START:
    case STOP_END: plain = edge_text(&debugger->cursor, stop->reason); break;
    case STOP_INTERRUPTED: plain = "Interrupted; the cursor has not moved"; break;
    case STOP_NOT_FOUND: plain = "There is none in that direction"; break;
    case STOP_BARRIER: plain = "Barrier"; break;
    case STOP_BREAKPOINT: describe_breakpoint(stop, text); return;
    case STOP_FINDING:
        snprintf(text, STOP_TEXT_SIZE, "%s: %s [%.40s]", severity_name(stop->finding->severity),
                 finding_text(stop->finding).text, stop->finding->check);
        return;
    case STOP_EXEC:

        snprintf(text, STOP_TEXT_SIZE, "EXEC changes; lanes on here: %s",
                 lane_ranges(debugger->cursor.exec).text);
        return;
    case STOP_WATCHPOINT: describe_watchpoint(debugger, stop, text); return;
    case STOP_NAN: describe_change(debugger, "NaN", stop, text); return;
    case STOP_WRITE:
        if (*stop->change)
            snprintf(text, STOP_TEXT_SIZE, "Write: %s", stop->change);
        else if (!stop->location.is_memory || has_buffer_name(debugger->cursor.run, stop->location.span) ||
                 !describe_variable_change(debugger, "Write", stop, text))
            describe_change(debugger, "Write", stop, text);
        return;
    }
    snprintf(text, STOP_TEXT_SIZE, "%s", plain);
}
