// The actions that move the cursor.
#include "host/report/findings.h"
#include "view/widgets.h"

#include <string.h>

// Picks the first vector register of the list, or the last. Returns false if there is none.
static bool pick_vector(const gcnsim_register *list, size_t count, bool takes_last, gcnsim_register *picked) {
    for (size_t i = 0; i < count; i++) {
        gcnsim_register reg = list[takes_last ? count - 1 - i : i];
        if (gcnsim_has_lanes(reg)) {
            *picked = (gcnsim_register){reg.file, reg.first, 1};
            return true;
        }
    }
    return false;
}

const gcnsim_finding *finding_at_cursor(const struct cursor *cursor) {
    const gcnsim_finding *most_severe = NULL;
    for (size_t i = 0; i < cursor->run->finding_count; i++) {
        const gcnsim_finding *finding = &cursor->run->findings[i];
        if (is_finding_of(finding, &cursor->wave) && finding->step == cursor->position.step &&
            (!most_severe || finding->severity > most_severe->severity))
            most_severe = finding;
    }
    return most_severe;
}

// Picks a register that the next instruction reads: the data that it stores, or its address for a bounds
// fault.
static bool pick_input(struct view *view, const gcnsim_finding *finding) {
    const gcnsim_trace_step *next = view->cursor->next;
    bool wants_data = !finding || strcmp(finding->check, "bounds") != 0;
    return next && ((wants_data && find_stored_register(view->debugger, &view->shown_vector)) ||
                    pick_vector(next->reads, next->read_count, finding && wants_data, &view->shown_vector));
}

// Selects what the last instruction wrote. At a finding and in the first frame, the cursor is usually at a
// faulty instruction, so one of its inputs is selected instead.
static void follow_writes(struct view *view, const gcnsim_finding *finding, bool is_first_frame) {
    const gcnsim_trace_step *previous = view->cursor->previous;
    bool takes_input = (finding || is_first_frame) && pick_input(view, finding);
    if (!takes_input && previous)
        pick_vector(previous->writes, previous->write_count, false, &view->shown_vector);
    view->selection = (struct location){.reg = view->shown_vector, .lane = GCNSIM_EVERY_LANE};
}

static void find_shader_instructions(struct view *view) {
    view->has_shader_io = view->has_images = false;
    for (const struct listing_row *row = view->listing.rows;
         row < view->listing.rows + view->listing.row_count; row++) {
        gcnsim_instruction_info info;
        if (!row->executions || !describe_row(&view->listing, row, &info))
            continue;
        view->has_images |= info.descriptors[GCNSIM_DESCRIBES_IMAGE].count > 0;
        view->has_shader_io |= info.is_export || info.is_interpolation || view->has_images;
    }
}

// Call it once the listing is the run's.
static void reset_optional_panels(struct view *view) {
    const gcnsim_trace_run *run = view->cursor->run;
    find_shader_instructions(view);
    reset_pictures(view, run->number == view->followed_launch);
    if (!view->followed_launch || run->simulator != view->followed_simulator)
        view->picked_test_row = -1;
    view->followed_launch = run->number;
    view->followed_simulator = run->simulator;
    if (view->focus >= PANEL_PICTURE && !panel_applies(view, view->focus))
        view->focus = PANEL_LISTING;
    if (view->lower_panel >= PANEL_PICTURE && !panel_applies(view, view->lower_panel))
        view->lower_panel = PANEL_LANES;
    if (!(machine_panels(view) >> view->machine_panel & 1))
        view->machine_panel = PANEL_LANES;
}

static void reset_for_run(struct view *view) {
    view->followed_run = view->cursor->run;
    copy_listing(view);
    forget_variables(view);
    view->source.file = NULL;
    reset_optional_panels(view);
    view->picked_finding = view->picked_row = 0;
    view->memory.size = view->memory.loaded.size = 0;
    view->timeline.is_zoomed = false;
    if (view->shown_vector.file == GCNSIM_FILE_ACCUMULATOR && !view->cursor->run->agpr_count) {
        view->shown_vector = (gcnsim_register){GCNSIM_FILE_VECTOR, 0, 1};
        view->is_following = true;
    }
}

static void reset_for_trace(struct view *view) {
    view->followed_recording = view->session->recording_count;
    view->expression.variable = NULL;
    view->history_count = view->history_at = view->why.tree.count = 0;
    for (size_t i = 0; i < MAX_TIMELINE_ROWS; i++)
        view->timeline.rows[i].bar_count = 0;
    reset_for_run(view);
}

void follow_cursor(struct view *view) {
    const struct cursor *cursor = view->cursor;
    bool is_first_frame = !view->followed_recording;
    if (view->session->recording_count != view->followed_recording)
        reset_for_trace(view);
    else if (cursor->run != view->followed_run)
        reset_for_run(view);
    const struct listing *listing = &view->listing;
    const struct listing_row *row = find_row(listing, shown_pc(cursor));
    if (row)
        view->picked_row = (size_t)(row - listing->rows);
    const gcnsim_finding *finding = finding_at_cursor(cursor);
    if (finding)
        view->picked_finding = (size_t)(finding - cursor->run->findings);
    follow_frame(view);
    if (view->is_following) {
        view->expression = (struct selected_expression){0};
        follow_writes(view, finding, is_first_frame);
    }
    follow_expression(view);
    view->picture.is_texture_loaded = false;
    view->picture.viewport.must_follow = true;
    view->why.is_stale = view->memory.is_stale = view->memory.must_follow = true;
    for (size_t id = 0; id < PANEL_COUNT; id++)
        view->scrolls[id].must_reveal = id != PANEL_MEMORY || view->scrolls[id].must_reveal;
}

struct bookmark bookmark_here(const struct view *view) {
    return (struct bookmark){debugger_trace(view->debugger), view->cursor->position, view->cursor->lane,
                             view->selection, view->expression};
}

static bool is_at(const struct view *view, struct bookmark bookmark) {
    return bookmark.trace == debugger_trace(view->debugger) &&
           is_same_position(bookmark.position, view->cursor->position);
}

void keep_bookmark(struct view *view, struct bookmark bookmark) {
    if (bookmark.trace != debugger_trace(view->debugger) || is_at(view, bookmark))
        return;
    // One entry stays free, so that the first undo can save the current position for a redo.
    if (view->history_at == MAX_HISTORY - 1)
        memmove(view->history, view->history + 1, --view->history_at * sizeof *view->history);
    view->history[view->history_at++] = bookmark;
    view->history_count = view->history_at;
}

static gcnsim_status walk_history(struct view *view, bool is_back, gcnsim_error *error) {
    if (is_back ? !view->history_at : view->history_at + 1 >= view->history_count) {
        show_message(view, COLOR_TEXT, is_back ? "There is no jump to undo" : "There is no jump to do again");
        return GCNSIM_OK;
    }
    view->history[view->history_at] = bookmark_here(view);
    view->history_count += view->history_at == view->history_count;
    view->history_at += is_back ? -1 : 1;
    const struct bookmark *bookmark = &view->history[view->history_at];
    TRY(debugger_go_to(view->debugger, bookmark->position, error));
    if (!view->is_following) {
        select_location(view, bookmark->selection);
        view->expression = bookmark->expression;
    }
    return debugger_set_lane(view->debugger, bookmark->lane, error);
}

static gcnsim_status run_to(struct view *view, struct action action, struct stop *stop, gcnsim_error *error) {
    const struct listing *listing = &view->listing;
    gcnsim_trace_direction direction = action.is_reversed ? GCNSIM_TRACE_BACKWARD : GCNSIM_TRACE_FORWARD;
    struct goal goal = {.kind = (int)action.number, .location = selected_value(view)};
    if (view->picked_row < listing->row_count)
        goal.addresses = (struct code_addresses){1, {listing->rows[view->picked_row].address}};
    if (goal.kind == GOAL_ADDRESS && view->focus == PANEL_SOURCE &&
        !find_picked_line(view, &goal.addresses, error))
        return GCNSIM_ERROR;
    struct breakpoint watch;
    if (goal.kind == GOAL_WRITE && has_expression(view)) {
        TRY(watch_selection(view, &watch, error));
        goal.location = watch.location;
        goal.watch = &watch;
    }
    view->is_following = view->is_following && goal.kind != GOAL_WRITE;
    if (action.is_double_click) {
        TRY(debugger_run_to_nearest(view->debugger, &goal, stop, error));
    } else {
        TRY(debugger_run_to(view->debugger, direction, &goal, stop, error));
    }
    if (stop->reason == STOP_NAN)
        select_location(view, (struct location){.reg = stop->location.reg, .lane = GCNSIM_EVERY_LANE});
    return GCNSIM_OK;
}

// Names the goal that was not found, which the model's own message does not.
static void report_not_found(struct view *view, struct action action) {
    static const char *const goals[] = {
        [GOAL_FINDING] = "finding",
        [GOAL_EXEC] = "change of EXEC in this wave",
        [GOAL_BARRIER] = "barrier in this wave",
        [GOAL_NAN] = "NaN",
        [GOAL_WRITE] = "write to ",
        [GOAL_ADDRESS] = "step at the picked row",
    };
    char name[LOCATION_TEXT_SIZE] = "";
    struct location location = selected_value(view);
    if (action.number == GOAL_WRITE)
        name_location(view->cursor->run, &location, name);
    show_message(view, COLOR_WARNING, "There is no %s %s%s",
                 action.is_double_click ? "other"
                 : action.is_reversed   ? "earlier"
                                        : "later",
                 goals[action.number], *name && has_expression(view) ? view->expression.text : name);
}

static gcnsim_status search(struct view *view, struct action action, gcnsim_error *error) {
    gcnsim_trace_direction direction = action.is_reversed ? GCNSIM_TRACE_BACKWARD : GCNSIM_TRACE_FORWARD;
    struct stop stop;
    char text[STOP_TEXT_SIZE];
    debugger_on_interrupt(view->debugger, view->should_cancel, view->interrupt_context);
    TRY(action.kind == ACTION_STEP ? debugger_step(view->debugger, direction, 1, &stop, error)
        : action.kind == ACTION_LINE
            ? debugger_step_line(view->debugger, direction, (enum line_move)action.number, &stop, error)
        : action.kind == ACTION_CONTINUE ? debugger_continue(view->debugger, direction, &stop, error)
                                         : run_to(view, action, &stop, error));
    describe_stop(view->debugger, &stop, text);
    if (stop.reason == STOP_NOT_FOUND)
        report_not_found(view, action);
    else
        show_message(view, stop.finding ? severity_color(stop.finding) : COLOR_TEXT, "%s", text);
    return GCNSIM_OK;
}

// The cursor keeps its step, so that waves can be compared.
static gcnsim_status go_to_wave(struct view *view, uint64_t wave, const char *what, gcnsim_error *error) {
    if (wave < gcnsim_trace_describe(debugger_trace(view->debugger))->wave_count)
        return debugger_go_to(view->debugger, (gcnsim_trace_position){wave, view->cursor->position.step},
                              error);
    show_message(view, COLOR_WARNING, "The trace has no further %s in that direction", what);
    return GCNSIM_OK;
}

static gcnsim_status go_to_launch(struct view *view, int direction, gcnsim_error *error) {
    const gcnsim_trace_run *run;
    uint64_t index = view->cursor->wave.run;
    do
        run = gcnsim_trace_run_at(debugger_trace(view->debugger), index += (uint64_t)direction);
    while (run && !run->wave_count);
    return go_to_wave(view, run ? run->first_wave : UINT64_MAX, "launch", error);
}

// The cursor keeps its wave and its step as far as the workgroup has them.
gcnsim_status go_to_workgroup(struct view *view, const uint32_t workgroup[3], gcnsim_error *error) {
    const struct cursor *cursor = view->cursor;
    struct user_position from = position_of_cursor(cursor);
    TRY(go_to_position(
        view->session,
        (struct user_position){from.launch, true, {workgroup[0], workgroup[1], workgroup[2]}, 0, 0}, error));
    uint64_t wave = cursor->position.wave + (from.wave < cursor->wave.group_size ? from.wave : 0);
    return debugger_go_to(view->debugger, (gcnsim_trace_position){wave, from.step}, error);
}

// Goes to the grid's next workgroup if it can be recorded, and otherwise to the next one in the trace.
static gcnsim_status go_to_next_workgroup(struct view *view, int direction, gcnsim_error *error) {
    const struct cursor *cursor = view->cursor;
    const gcnsim_geometry *geometry = &cursor->run->geometry;
    uint32_t group[3];
    memcpy(group, cursor->wave.workgroup, sizeof group);
    for (unsigned axis = 0; can_record_again(view->session) && axis < 3 && geometry->block[axis]; axis++) {
        uint32_t count = groups_along(cursor->run, axis);
        group[axis] += (uint32_t)direction;
        if (group[axis] < count)
            return go_to_workgroup(view, group, error);
        group[axis] = direction < 0 ? count - 1 : 0;
    }
    uint64_t first = cursor->position.wave - cursor->wave.index,
             other = direction < 0 ? first - 1 : first + cursor->wave.group_size;
    gcnsim_trace_wave wave;
    if (other - cursor->run->first_wave >= cursor->run->wave_count)
        return go_to_wave(view, UINT64_MAX, "workgroup", error);
    TRY(gcnsim_trace_read_wave(debugger_trace(view->debugger), other, &wave, error));
    return go_to_wave(view, other - wave.index, "workgroup", error);
}

static gcnsim_status go_to_finding(struct view *view, size_t index, gcnsim_error *error) {
    const struct cursor *cursor = view->cursor;
    if (index >= cursor->run->finding_count)
        return GCNSIM_OK;
    // A copy, since going there may replace the trace.
    gcnsim_finding finding = cursor->run->findings[index];
    view->picked_finding = index;
    show_message(view, severity_color(&finding), "%s [%s]", finding_text(&finding).text, finding.check);
    if (!finding.has_wave)
        return GCNSIM_OK;
    view->is_following = true;
    TRY(go_to_position(view->session, position_of_finding(cursor->run, &finding), error));
    return debugger_go_to_finding(view->debugger, cursor->wave.run, &finding, error);
}

static gcnsim_status scrub(struct view *view, struct action action, gcnsim_error *error) {
    double step = view->timeline.first + action.across * view->timeline.span;
    return debugger_go_to(view->debugger, (gcnsim_trace_position){action.number, (uint64_t)step}, error);
}

static gcnsim_status go_to_value(struct view *view, struct action action, gcnsim_error *error) {
    TRY(debugger_go_to(view->debugger, (gcnsim_trace_position){view->cursor->position.wave, action.number},
                       error));
    select_location(view, action.location);
    return GCNSIM_OK;
}

static gcnsim_status go_to_fragment(struct view *view, size_t item, gcnsim_error *error) {
    struct subject subject;
    TRY(go_to_item(view->session, view->cursor->run->number, item, view->picture.target, &subject, error));
    select_subject(view, subject);
    return GCNSIM_OK;
}

static gcnsim_status make_move(struct view *view, struct action action, gcnsim_error *error) {
    const struct cursor *cursor = view->cursor;
    int direction = action.is_reversed ? -1 : 1;
    gcnsim_trace_position edge = {cursor->position.wave, action.is_reversed ? 0 : UINT64_MAX};
    switch (action.kind) {
    case ACTION_EDGE: return debugger_go_to(view->debugger, edge, error);
    case ACTION_WAVE: return go_to_wave(view, cursor->position.wave + (uint64_t)direction, "wave", error);
    case ACTION_WORKGROUP: return go_to_next_workgroup(view, direction, error);
    case ACTION_LAUNCH: return go_to_launch(view, direction, error);
    case ACTION_HISTORY: return walk_history(view, action.is_reversed, error);
    case ACTION_LANE:
        return debugger_set_lane(view->debugger, (cursor->lane + (uint32_t)direction) % GCNSIM_LANES, error);
    case ACTION_SET_LANE: return debugger_set_lane(view->debugger, action.number, error);
    case ACTION_FINDING: return go_to_finding(view, action.number, error);
    case ACTION_VALUE: return go_to_value(view, action, error);
    case ACTION_FRAGMENT: return go_to_fragment(view, action.number, error);
    case ACTION_TEST_ROW: return go_to_test_row(view, action.number, error);
    case ACTION_NEXT_FAILURE: return go_to_test_row(view, next_test_row(view, direction), error);
    case ACTION_SCRUB: return scrub(view, action, error);
    default: return search(view, action, error);
    }
}

void move_cursor(struct view *view, struct action action) {
    struct bookmark before = bookmark_here(view);
    gcnsim_error error;
    check_status(view, make_move(view, action, &error), &error);
    if (action.kind != ACTION_STEP && (action.kind != ACTION_LINE || action.number == LINE_OUT) &&
        action.kind != ACTION_HISTORY && !action.is_drag)
        keep_bookmark(view, before);
    bool may_select =
        action.kind == ACTION_FINDING || action.kind == ACTION_TEST_ROW || action.kind == ACTION_NEXT_FAILURE;
    if (!is_at(view, before) || before.lane != view->cursor->lane || may_select)
        follow_cursor(view);
}
