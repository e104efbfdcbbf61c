// Each kind of move is the same search through the steps of the trace, with different stop conditions.
#include "debug/model/internal.h"
#include "debug/model/source/conditions.h"
#include "host/data/values.h"

#include <stdlib.h>

enum { RESULT_CACHE_SIZE = 512 };

struct search {
    struct debugger *debugger;
    gcnsim_trace_direction direction;
    bool stops_at_breakpoints, stops_at_findings;
    uint64_t count; // of steps, or UINT64_MAX
    const struct goal *goal;
    arrival_test *has_arrived; // or NULL
    void *context;

    // The wave being searched.
    uint64_t number;
    gcnsim_trace_wave wave;
    bool is_own;                      // the cursor is in it
    bool *applies;                    // for each breakpoint
    struct watch_state *watch_states; // likewise
    struct watch_state goal_state;
    struct {
        uint64_t pc_after; // pc + 1, so that zeros mean empty
        gcnsim_register reg;
        gcnsim_type type;
    } results[RESULT_CACHE_SIZE];

    // The result. A write to watched memory, by any wave, is looked up first. It remains the result unless
    // the search of the cursor's wave stops earlier.
    bool is_done, has_write_elsewhere;
    uint64_t order_of_write;
    gcnsim_trace_position target;
    struct stop stop;
};

static bool is_forward(const struct search *search) {
    return search->direction == GCNSIM_TRACE_FORWARD;
}

static bool has_goal(const struct search *search, int kind) {
    return search->goal && (int)search->goal->kind == kind;
}

static void finish(struct search *search, struct stop stop, gcnsim_trace_position target) {
    search->is_done = true;
    search->stop = stop;
    search->target = target;
}

static gcnsim_trace_position position_past(const struct search *search, gcnsim_trace_position position) {
    return (gcnsim_trace_position){position.wave, position.step + is_forward(search)};
}

// Whether a wave has the registers or the memory that a watchpoint was set on.
static bool sees_watched_location(const struct breakpoint *watchpoint, uint64_t number,
                                  const gcnsim_trace_wave *wave) {
    if (!watchpoint->location.is_memory)
        return watchpoint->wave == number;
    return is_global(watchpoint->location.span.space) ||
           watchpoint->wave - (number - wave->index) < wave->group_size;
}

// Prepares to search a wave. Sets `must_read` if any of its steps could stop the search; otherwise the search
// can skip them.
static gcnsim_status enter_wave(struct search *search, uint64_t number, bool *must_read,
                                gcnsim_error *error) {
    struct debugger *debugger = search->debugger;
    uint64_t last_run = search->wave.run;
    TRY(gcnsim_trace_read_wave(debugger->trace, number, &search->wave, error));
    for (size_t i = 0; search->wave.run != last_run && i < RESULT_CACHE_SIZE; i++)
        search->results[i].pc_after = 0;
    search->number = number;
    search->is_own = number == debugger->cursor.position.wave;
    *must_read = search->has_arrived || (search->goal && !has_goal(search, GOAL_FINDING));
    for (size_t i = 0; search->stops_at_breakpoints && i < debugger->breakpoints.count; i++) {
        const struct breakpoint *point = &debugger->breakpoints.items[i];
        const gcnsim_trace_line *line;
        if (point->is_watchpoint) {
            // Writes to memory by other waves are found by look_for_write instead.
            search->applies[i] = sees_watched_location(point, number, &search->wave) &&
                                 (search->is_own || !point->location.is_memory);
        } else {
            TRY(find_line(debugger->trace, search->wave.run, point->addresses.items[0], &line, error));
            search->applies[i] = breakpoint_applies_to(point, line);
        }
        search->applies[i] = search->applies[i] && point->is_enabled;
        *must_read = *must_read || search->applies[i];
    }
    return GCNSIM_OK;
}

// A condition may be tested a little way into its line, which going backward may be where the search began.
static bool stops_at_breakpoint(struct search *search, const struct breakpoint *point,
                                gcnsim_trace_position position) {
    struct debugger *debugger = search->debugger;
    struct stop stop = {.reason = STOP_BREAKPOINT, .number = point->number};
    if (point->expression && !meets_condition(debugger, point->expression, &position, &stop))
        return false;
    if (!is_forward(search) && search->is_own && position.step >= debugger->cursor.position.step)
        return false;
    finish(search, stop, position);
    return true;
}

// Returns whether it may have read from the trace, which invalidates what `step` points to.
static bool check_arrival(struct search *search, const gcnsim_trace_step *step) {
    const struct debugger *debugger = search->debugger;
    bool has_read = search->has_arrived != NULL;
    for (size_t i = 0; search->stops_at_breakpoints && i < debugger->breakpoints.count; i++) {
        const struct breakpoint *point = &debugger->breakpoints.items[i];
        if (!search->applies[i] || !has_address(&point->addresses, step->pc))
            continue;
        if (stops_at_breakpoint(search, point, step->position))
            return true;
        has_read = true;
    }
    if (has_goal(search, GOAL_BARRIER) && step->is_barrier)
        finish(search, (struct stop){.reason = STOP_BARRIER}, step->position);
    if ((has_goal(search, GOAL_ADDRESS) && has_address(&search->goal->addresses, step->pc)) ||
        (search->has_arrived && search->has_arrived(search->context, step->position)))
        finish(search, (struct stop){.reason = STOP_ARRIVED}, step->position);
    return has_read;
}

static gcnsim_status check_for_nan(struct search *search, const gcnsim_trace_step *step, bool *found,
                                   struct stop *stop, gcnsim_error *error) {
    size_t slot = step->pc / 4 % RESULT_CACHE_SIZE;
    if (search->results[slot].pc_after != step->pc + 1) {
        gcnsim_trace *trace = search->debugger->trace;
        gcnsim_trace_position position = step->position;
        gcnsim_instruction_info info = {0};
        const gcnsim_trace_line *line;
        search->results[slot].pc_after = step->pc + 1;
        TRY(find_line(trace, search->wave.run, step->pc, &line, error));
        const gcnsim_trace_run *run = gcnsim_trace_run_at(trace, search->wave.run);
        describe_line(run->target, line, &info);
        search->results[slot].reg = gcnsim_canonical_register(info.result, run->accum_offset);
        search->results[slot].type = info.result_type;
        TRY(copy_step(trace, position, &search->debugger->examined, error));
        step = &search->debugger->examined.step;
    }
    gcnsim_type type = search->results[slot].type;
    *found = type_is_float(type) && makes_nan(step, search->results[slot].reg, type, stop);
    return GCNSIM_OK;
}

// May read from the trace, which invalidates `step`.
static gcnsim_status check_changes(struct search *search, const gcnsim_trace_step *step,
                                   gcnsim_error *error) {
    struct debugger *debugger = search->debugger;
    gcnsim_trace_position target = position_past(search, step->position);
    struct stop stop = {.reason = STOP_WATCHPOINT};
    bool found = false;
    for (size_t i = 0; search->stops_at_breakpoints && !found && i < debugger->breakpoints.count; i++) {
        const struct breakpoint *point = &debugger->breakpoints.items[i];
        stop.number = point->number;
        found = search->applies[i] && point->is_watchpoint && !watches_expression(point) &&
                changes_location(step, &point->location, &stop);
    }
    for (size_t i = 0; search->stops_at_breakpoints && !found && i < debugger->breakpoints.count; i++) {
        const struct breakpoint *point = &debugger->breakpoints.items[i];
        stop.number = point->number;
        found = search->applies[i] && watches_expression(point) &&
                changes_expression(debugger, point, &search->watch_states[i], search->direction,
                                   step->position, &stop);
    }
    if (has_goal(search, GOAL_EXEC)) {
        stop.reason = STOP_EXEC;
        found = changes_location(step, &(struct location){.reg = exec_register(), .lane = GCNSIM_EVERY_LANE},
                                 &stop);
    } else if (has_goal(search, GOAL_NAN)) {
        stop.reason = STOP_NAN;
        TRY(check_for_nan(search, step, &found, &stop, error));
    } else if (has_goal(search, GOAL_WRITE)) {
        stop.reason = STOP_WRITE;
        if (search->goal->watch && watches_expression(search->goal->watch))
            found = changes_expression(debugger, search->goal->watch, &search->goal_state, search->direction,
                                       step->position, &stop);
        else
            TRY(writes_location(debugger, step, &search->goal->location, &found, &stop, error));
    }
    if (found)
        finish(search, stop, target);
    return GCNSIM_OK;
}

static bool has_passed_write(const struct search *search, const gcnsim_trace_step *step) {
    return search->has_write_elsewhere &&
           (is_forward(search) ? step->order > search->order_of_write : step->order < search->order_of_write);
}

static gcnsim_status read_steps(struct search *search, uint64_t from, uint64_t to, gcnsim_error *error) {
    for (uint64_t at = from; at != to && !search->is_done; at += is_forward(search) ? 1 : -1) {
        gcnsim_trace_step step;
        gcnsim_trace_position position = {search->number, is_forward(search) ? at : at - 1};
        if (poll_interrupt(search->debugger)) {
            finish(search, (struct stop){.reason = STOP_INTERRUPTED}, position);
            break;
        }
        TRY(gcnsim_trace_read_step(search->debugger->trace, position, &step, error));
        if (has_passed_write(search, &step)) {
            search->is_done = true;
            break;
        }
        if (is_forward(search) && (at != from || !search->is_own) && check_arrival(search, &step))
            TRY(gcnsim_trace_read_step(search->debugger->trace, position, &step, error));
        if (!search->is_done)
            TRY(check_changes(search, &step, error));
        if (!is_forward(search) && !search->is_done)
            check_arrival(search, &step);
    }
    return GCNSIM_OK;
}

// Returns the wave's nearest finding after `from` and up to `to`, in the direction of the search, or NULL.
static const gcnsim_finding *next_finding(const struct search *search, uint64_t from, uint64_t to) {
    const gcnsim_trace_run *run = gcnsim_trace_run_at(search->debugger->trace, search->wave.run);
    const gcnsim_finding *nearest = NULL;
    uint64_t least = is_forward(search) ? to - from : from - to;
    for (size_t i = 0; search->stops_at_findings && i < run->finding_count; i++) {
        const gcnsim_finding *finding = &run->findings[i];
        uint64_t distance = is_forward(search) ? finding->step - from : from - finding->step;
        if (is_finding_of(finding, &search->wave) && (distance || !search->is_own) &&
            (nearest ? distance < least : distance <= least)) {
            nearest = finding;
            least = distance;
        }
    }
    return nearest;
}

// If nothing stops the search, `reached` is the step at which the wave or the count of steps ended.
static gcnsim_status search_wave(struct search *search, uint64_t number, uint64_t *reached,
                                 gcnsim_error *error) {
    bool must_read;
    TRY(enter_wave(search, number, &must_read, error));
    uint64_t near = is_forward(search) ? search->wave.first_step : search->wave.end_step;
    uint64_t far = is_forward(search) ? search->wave.end_step : search->wave.first_step;
    uint64_t from = search->is_own ? search->debugger->cursor.position.step : near;
    if (search->count < (is_forward(search) ? far - from : from - far))
        far = is_forward(search) ? from + search->count : from - search->count;
    const gcnsim_finding *finding = next_finding(search, from, far);
    *reached = finding ? finding->step : far;
    if (must_read)
        TRY(read_steps(search, from, *reached, error));
    gcnsim_trace_position position = {number, *reached};
    if (finding && (!search->is_done || is_same_position(search->target, position))) {
        if (!search->is_done || search->stop.reason == STOP_ARRIVED)
            finish(search, (struct stop){.reason = STOP_FINDING, .finding = finding}, position);
    } else if (!search->is_done && must_read && *reached != from && *reached < search->wave.end_step) {
        gcnsim_trace_step step;
        TRY(gcnsim_trace_read_step(search->debugger->trace, position, &step, error));
        check_arrival(search, &step);
    }
    return GCNSIM_OK;
}

// Records the nearest write to the memory by any wave. For a watchpoint, the write must change the value.
static gcnsim_status look_for_write(struct search *search, const struct location *location, struct stop stop,
                                    gcnsim_error *error) {
    struct debugger *debugger = search->debugger;
    gcnsim_trace_position position = debugger->cursor.position;
    gcnsim_trace_step step;
    for (bool found = false; !found; position = position_past(search, position)) {
        if (poll_interrupt(debugger)) {
            finish(search, (struct stop){.reason = STOP_INTERRUPTED}, position);
            return GCNSIM_OK;
        }
        TRY(gcnsim_trace_find_write(debugger->trace, position, search->direction, location->span, &found,
                                    &position, error));
        if (!found)
            return GCNSIM_OK;
        TRY(gcnsim_trace_read_step(debugger->trace, position, &step, error));
        if (stop.reason == STOP_WRITE)
            TRY(writes_location(debugger, &step, location, &found, &stop, error));
        else
            found = changes_location(&step, location, &stop);
    }
    if (!has_passed_write(search, &step)) {
        search->has_write_elsewhere = true;
        search->order_of_write = step.order;
        search->stop = stop;
        search->target = position;
    }
    return GCNSIM_OK;
}

static gcnsim_status look_for_watched_writes(struct search *search, gcnsim_error *error) {
    const struct debugger *debugger = search->debugger;
    for (size_t i = 0; i < debugger->breakpoints.count && !search->is_done; i++) {
        const struct breakpoint *point = &debugger->breakpoints.items[i];
        if (point->is_enabled && point->is_watchpoint && point->location.is_memory &&
            sees_watched_location(point, debugger->cursor.position.wave, &debugger->cursor.wave))
            TRY(look_for_write(search, &point->location,
                               (struct stop){.reason = STOP_WATCHPOINT, .number = point->number}, error));
    }
    return GCNSIM_OK;
}

static gcnsim_status search_other_waves(struct search *search, gcnsim_error *error) {
    const struct cursor *cursor = &search->debugger->cursor;
    uint64_t first = 0, count = gcnsim_trace_describe(search->debugger->trace)->wave_count, reached;
    // An address means nothing in another run's code.
    if (has_goal(search, GOAL_ADDRESS)) {
        first = cursor->run->first_wave;
        count = cursor->run->wave_count;
    }
    uint64_t stride = is_forward(search) ? 1 : -1;
    for (uint64_t wave = cursor->position.wave + stride; wave - first < count && !search->is_done;
         wave += stride) {
        if (poll_interrupt(search->debugger))
            finish(search, (struct stop){.reason = STOP_INTERRUPTED}, cursor->position);
        else
            TRY(search_wave(search, wave, &reached, error));
    }
    return GCNSIM_OK;
}

static gcnsim_status find_stop(struct search *search, bool leaves_wave, gcnsim_error *error) {
    const struct cursor *cursor = &search->debugger->cursor;
    gcnsim_trace_position reached = cursor->position;
    bool seeks_memory = has_goal(search, GOAL_WRITE) && search->goal->location.is_memory;
    if (seeks_memory)
        TRY(look_for_write(search, &search->goal->location, (struct stop){.reason = STOP_WRITE}, error));
    else if (leaves_wave && search->stops_at_breakpoints)
        TRY(look_for_watched_writes(search, error));
    if (!search->is_done && !seeks_memory)
        TRY(search_wave(search, reached.wave, &reached.step, error));
    search->is_done = search->is_done || search->has_write_elsewhere;
    if (!search->is_done && leaves_wave)
        TRY(search_other_waves(search, error));
    if (search->is_done)
        return GCNSIM_OK;
    uint64_t distance =
        is_forward(search) ? reached.step - cursor->position.step : cursor->position.step - reached.step;
    enum stop_reason edge = is_forward(search) ? STOP_END : STOP_START;
    bool has_arrived = distance == search->count && reached.step != cursor->wave.end_step;
    finish(search,
           (struct stop){.reason = search->goal  ? STOP_NOT_FOUND
                                   : has_arrived ? STOP_ARRIVED
                                                 : edge},
           reached);
    return GCNSIM_OK;
}

static gcnsim_status run_search(struct search *search, bool leaves_wave, struct stop *stop,
                                gcnsim_error *error) {
    struct debugger *debugger = search->debugger;
    search->applies = allocate(debugger->breakpoints.count, sizeof *search->applies);
    search->watch_states = allocate(debugger->breakpoints.count, sizeof *search->watch_states);
    gcnsim_status status = find_stop(search, leaves_wave, error);
    for (size_t i = 0; i < debugger->breakpoints.count; i++)
        free_watch_state(&search->watch_states[i]);
    free(search->watch_states);
    free_watch_state(&search->goal_state);
    free(search->applies);
    *stop = search->stop;
    if (status != GCNSIM_OK || stop->reason == STOP_INTERRUPTED || stop->reason == STOP_NOT_FOUND)
        return status;
    stop->changed_wave = search->target.wave != debugger->cursor.position.wave;
    TRY(debugger_go_to(debugger, search->target, error));
    if (stop->reason == STOP_BREAKPOINT || stop->reason == STOP_WATCHPOINT)
        find_breakpoint(debugger, stop->number)->hits++;
    if (stop->finding)
        select_lane_among(debugger, stop->finding->lanes);
    if (stop->reason == STOP_NAN || stop->reason == STOP_BREAKPOINT || stop->location.is_memory)
        select_lane_among(debugger, stop->lanes);
    if (*stop->change && stop->reason == STOP_WATCHPOINT)
        select_lane_among(debugger, UINT64_C(1) << find_breakpoint(debugger, stop->number)->location.lane);
    return GCNSIM_OK;
}

static struct search plain_search(struct debugger *debugger, gcnsim_trace_direction direction,
                                  uint64_t count) {
    return (struct search){.debugger = debugger,
                           .direction = direction,
                           .stops_at_breakpoints = true,
                           .stops_at_findings = true,
                           .count = count};
}

gcnsim_status debugger_step(struct debugger *debugger, gcnsim_trace_direction direction, uint64_t count,
                            struct stop *stop, gcnsim_error *error) {
    struct search search = plain_search(debugger, direction, count);
    return run_search(&search, false, stop, error);
}

gcnsim_status step_until(struct debugger *debugger, gcnsim_trace_direction direction, arrival_test *test,
                         void *context, struct stop *stop, gcnsim_error *error) {
    struct search search = plain_search(debugger, direction, UINT64_MAX);
    search.has_arrived = test;
    search.context = context;
    return run_search(&search, false, stop, error);
}

gcnsim_status debugger_continue(struct debugger *debugger, gcnsim_trace_direction direction,
                                struct stop *stop, gcnsim_error *error) {
    struct search search = plain_search(debugger, direction, UINT64_MAX);
    return run_search(&search, true, stop, error);
}

bool stops_at_cursor(struct debugger *debugger, struct stop *stop) {
    struct breakpoint *point = breakpoint_on(debugger, debugger->cursor.state->pc);
    gcnsim_trace_position position = debugger->cursor.position;
    if (!point || !point->is_enabled)
        return false;
    *stop = (struct stop){.reason = STOP_BREAKPOINT, .number = point->number};
    if (point->expression && !meets_condition(debugger, point->expression, &position, stop))
        return false;
    point->hits++;
    debugger_go_to(debugger, position, NULL);
    select_lane_among(debugger, stop->lanes);
    return true;
}

static gcnsim_status seek_goal(struct debugger *debugger, gcnsim_trace_direction direction,
                               const struct goal *goal, bool may_leave_wave, struct stop *stop,
                               gcnsim_error *error) {
    struct search search = {.debugger = debugger,
                            .direction = direction,
                            .stops_at_findings = goal->kind == GOAL_FINDING,
                            .count = UINT64_MAX,
                            .goal = goal};
    bool is_for_any_wave = goal->kind == GOAL_FINDING || goal->kind == GOAL_NAN || goal->kind == GOAL_ADDRESS;
    return run_search(&search, may_leave_wave && is_for_any_wave, stop, error);
}

gcnsim_status debugger_run_to(struct debugger *debugger, gcnsim_trace_direction direction,
                              const struct goal *goal, struct stop *stop, gcnsim_error *error) {
    return seek_goal(debugger, direction, goal, true, stop, error);
}

gcnsim_status debugger_run_to_nearest(struct debugger *debugger, const struct goal *goal, struct stop *stop,
                                      gcnsim_error *error) {
    stop->reason = STOP_NOT_FOUND;
    for (int attempt = 0; attempt < 4 && stop->reason == STOP_NOT_FOUND; attempt++)
        TRY(seek_goal(debugger, attempt % 2 ? GCNSIM_TRACE_BACKWARD : GCNSIM_TRACE_FORWARD, goal,
                      attempt >= 2, stop, error));
    return GCNSIM_OK;
}
