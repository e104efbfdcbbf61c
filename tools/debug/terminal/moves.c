// The commands that move the cursor.
#include "debug/terminal/terminal.h"
#include "host/data/values.h"

#include <string.h>
#include <strings.h>

static void advise_on_recording(const struct terminal *terminal) {
    if (!is_partly_recorded(terminal))
        return;
    puts(can_record_again(terminal->session)
             ? "Only a part of the launch is recorded; 'workgroup', 'goto' and 'finding' record other parts."
             : "The trace has only a part of the launch.");
}

static void show_stop(struct terminal *terminal, const struct stop *stop) {
    char text[STOP_TEXT_SIZE];
    describe_stop(terminal->debugger, stop, text);
    if (*text)
        print_safely(stdout, "%s\n", text);
    if (stop->reason != STOP_NOT_FOUND && stop->reason != STOP_INTERRUPTED)
        show_position(terminal);
}

static gcnsim_status read_count(const char *text, uint64_t *count, gcnsim_error *error) {
    *count = 1;
    return *text ? parse_count(text, 1, UINT64_MAX, count, error) : GCNSIM_OK;
}

gcnsim_status step_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    uint64_t count, from = terminal->cursor->position.step;
    struct stop stop;
    char one[] = "1";
    TRY(read_count(request.text, &count, error));
    TRY(debugger_step(terminal->debugger, request.direction, count, &stop, error));
    if (count == 1 && terminal->cursor->position.step == from + 1)
        TRY(history_command(terminal, (struct request){.text = one}, error));
    show_stop(terminal, &stop);
    if (stop.reason == STOP_END && !terminal->cursor->wave.has_ended)
        advise_on_recording(terminal);
    return GCNSIM_OK;
}

static gcnsim_status step_lines(struct terminal *terminal, struct request request, enum line_move move,
                                gcnsim_error *error) {
    uint64_t count;
    struct stop stop = {.reason = STOP_ARRIVED};
    TRY(read_count(request.text, &count, error));
    while (count-- && stop.reason == STOP_ARRIVED && !is_interrupted)
        TRY(debugger_step_line(terminal->debugger, request.direction, move, &stop, error));
    show_stop(terminal, &stop);
    return GCNSIM_OK;
}

gcnsim_status next_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    return step_lines(terminal, request, LINE_OVER, error);
}

gcnsim_status into_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    return step_lines(terminal, request, LINE_INTO, error);
}

gcnsim_status finish_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    struct frame frame = selected_frame(terminal->debugger, NULL);
    struct stop stop;
    TRY(debugger_step_line(terminal->debugger, request.direction, LINE_OUT, &stop, error));
    show_stop(terminal, &stop);
    bool has_returned = stop.reason == STOP_ARRIVED && request.direction == GCNSIM_TRACE_FORWARD;
    char *result = has_returned ? describe_result(terminal->debugger, &frame) : NULL;
    if (result)
        print_safely(stdout, "%s\n", result);
    free(result);
    return GCNSIM_OK;
}

static bool is_edge(enum stop_reason reason) {
    return reason == STOP_START || reason == STOP_END || reason == STOP_NOT_FOUND;
}

static size_t count_points(const struct debugger *debugger) {
    size_t count = 0;
    while (breakpoint_at(debugger, count))
        count++;
    return count;
}

void notice_recordings(struct terminal *terminal, uint64_t earlier_count) {
    if (earlier_count != terminal->session->recording_count) {
        terminal->why_rows.count = 0;
        terminal->shown_source = NULL;
    }
}

// Calls go_to_position, selects one of `lanes`, and prints the new position.
static gcnsim_status move_to_position(struct terminal *terminal, struct user_position where, uint64_t lanes,
                                      gcnsim_error *error) {
    uint64_t recordings = terminal->session->recording_count;
    size_t points = count_points(terminal->debugger);
    gcnsim_status status = go_to_position(terminal->session, where, error);
    notice_recordings(terminal, recordings);
    TRY(status);
    if (points != count_points(terminal->debugger))
        puts("The watchpoints on registers, LDS and scratch went with the old recording.");
    select_lane_among(terminal->debugger, lanes);
    show_position(terminal);
    return GCNSIM_OK;
}

static gcnsim_status go_to_finding(struct terminal *terminal, const gcnsim_trace_run *run,
                                   const gcnsim_finding *finding, gcnsim_error *error) {
    char text[STOP_TEXT_SIZE];
    describe_stop(terminal->debugger, &(struct stop){.reason = STOP_FINDING, .finding = finding}, text);
    print_safely(stdout, "%s\n", text);
    fflush(stdout);
    return finding->has_wave
               ? move_to_position(terminal, position_of_finding(run, finding), finding->lanes, error)
               : GCNSIM_OK;
}

// Returns the finding that stopped the run, if it lies beyond the recording and there are no breakpoints that
// could come before it.
static const gcnsim_finding *unrecorded_fault(const struct terminal *terminal) {
    const gcnsim_trace_run *run = terminal->cursor->run;
    gcnsim_trace_position position;
    if (!can_record_again(terminal->session) || breakpoint_at(terminal->debugger, 0) || !run->finding_count ||
        has_ended(run->status))
        return NULL;
    const gcnsim_finding *last = &run->findings[run->finding_count - 1];
    return last->has_wave &&
                   !debugger_locate_finding(terminal->debugger, terminal->cursor->wave.run, last, &position)
               ? last
               : NULL;
}

gcnsim_status continue_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    uint64_t count;
    struct stop stop = {.reason = STOP_ARRIVED};
    TRY(read_count(request.text, &count, error));
    while (count-- && !is_edge(stop.reason) && !is_interrupted)
        TRY(debugger_continue(terminal->debugger, request.direction, &stop, error));
    if (stop.reason == STOP_END && unrecorded_fault(terminal))
        return go_to_finding(terminal, terminal->cursor->run, unrecorded_fault(terminal), error);
    show_stop(terminal, &stop);
    if (is_edge(stop.reason))
        advise_on_recording(terminal);
    return GCNSIM_OK;
}

static gcnsim_status read_goal(struct terminal *terminal, char *text, struct goal *goal,
                               struct breakpoint *watch, gcnsim_error *error) {
    static const char *const names[] = {[GOAL_FINDING] = "finding",
                                        [GOAL_EXEC] = "exec",
                                        [GOAL_BARRIER] = "barrier",
                                        [GOAL_NAN] = "nan",
                                        [GOAL_WRITE] = "write"};
    size_t length = strcspn(text, " \t");
    for (unsigned kind = 0; kind < COUNT_OF(names); kind++) {
        if (strlen(names[kind]) != length || strncasecmp(text, names[kind], length) != 0)
            continue;
        goal->kind = kind;
        cut_word(&text);
        if ((kind == GOAL_WRITE) != (*text != '\0'))
            return refuse(error, "usage: until %s%s", names[kind], kind == GOAL_WRITE ? " PLACE" : "");
        if (kind == GOAL_WRITE) {
            TRY(prepare_watch(terminal, text, watch, error));
            goal->location = watch->location;
            goal->watch = watch;
        }
        return GCNSIM_OK;
    }
    goal->kind = GOAL_ADDRESS;
    return parse_code_location(terminal->debugger, text, &goal->addresses, error);
}

gcnsim_status until_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    struct goal goal = {0};
    struct stop stop;
    struct breakpoint watch;
    TRY(read_goal(terminal, request.text, &goal, &watch, error));
    TRY(debugger_run_to(terminal->debugger, request.direction, &goal, &stop, error));
    show_stop(terminal, &stop);
    if (stop.reason == STOP_NOT_FOUND)
        advise_on_recording(terminal);
    return GCNSIM_OK;
}

gcnsim_status restart_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    TRY(debugger_go_to(terminal->debugger, (gcnsim_trace_position){0, 0}, error));
    struct stop stop;
    if (!stops_at_cursor(terminal->debugger, &stop))
        return continue_command(terminal, request, error);
    show_stop(terminal, &stop);
    return GCNSIM_OK;
}

static gcnsim_status go_to_writer(struct terminal *terminal, const char *text, gcnsim_error *error) {
    size_t index;
    TRY(find_why_node(terminal, text, &index, error));
    if (terminal->why.items[index].origin == ORIGIN_UNEXPLORED)
        TRY(explore_why(terminal->debugger, &terminal->why, index, 1, error));
    const struct why_node *node = &terminal->why.items[index];
    if (!has_writer(node))
        return refuse(error, "no recorded instruction wrote %s: %s", text, origin_text(node->origin));
    TRY(debugger_go_to(terminal->debugger, node->writer, error));
    const gcnsim_trace_step *step = terminal->cursor->next;
    uint32_t lane = node->location.is_memory ? terminal->cursor->lane : node->location.lane;
    for (size_t i = 0; node->location.is_memory && step && i < step->access_count; i++)
        if (step->accesses[i].is_write && touches(&step->accesses[i], node->location.span))
            lane = step->accesses[i].lane;
    if (lane < GCNSIM_LANES)
        TRY(debugger_set_lane(terminal->debugger, lane, error));
    show_position(terminal);
    return GCNSIM_OK;
}

gcnsim_status goto_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    struct user_position where = position_of_cursor(terminal->cursor);
    if (*request.text == '#')
        return go_to_writer(terminal, request.text, error);
    if (!strcasecmp(request.text, "start"))
        where.step = can_record_again(terminal->session) ? 1 : 0;
    else
        TRY(parse_step(request.text, &where, error));
    TRY(move_to_position(terminal, where, 0, error));
    if (where.step == LAST_STEP && !terminal->cursor->wave.has_ended)
        advise_on_recording(terminal);
    return GCNSIM_OK;
}

gcnsim_status lane_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    uint64_t lane = terminal->cursor->lane;
    if (*request.text)
        TRY(parse_count(request.text, 0, UINT64_MAX, &lane, error));
    TRY(debugger_set_lane(terminal->debugger, lane, error));
    show_position(terminal);
    return GCNSIM_OK;
}

gcnsim_status wave_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    const struct cursor *cursor = terminal->cursor;
    uint64_t index = cursor->wave.index;
    if (*request.text)
        TRY(parse_count(request.text, 0, UINT64_MAX, &index, error));
    TRY(check_wave_index(index, &cursor->wave, error));
    gcnsim_trace_position position = {cursor->position.wave - cursor->wave.index + index,
                                      cursor->position.step};
    TRY(debugger_go_to(terminal->debugger, position, error));
    show_position(terminal);
    return GCNSIM_OK;
}

gcnsim_status workgroup_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    struct user_position where = position_of_cursor(terminal->cursor);
    if (*request.text) {
        where = (struct user_position){.launch = where.launch};
        TRY(parse_workgroup(request.text, &where, error));
    }
    return move_to_position(terminal, where, 0, error);
}

gcnsim_status launch_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    struct user_position where = {0};
    if (!*request.text)
        return where_command(terminal, request, error);
    TRY(parse_count(request.text, 1, UINT64_MAX, &where.launch, error));
    return move_to_position(terminal, where, 0, error);
}

gcnsim_status finding_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    uint64_t number;
    const gcnsim_trace_run *run;
    TRY(read_count(request.text, &number, error));
    const gcnsim_finding *finding = finding_numbered(debugger_trace(terminal->debugger), number, &run);
    if (!finding)
        return refuse(error, "there is no finding %" PRIu64 "; 'info findings' lists them", number);
    return go_to_finding(terminal, run, finding, error);
}
