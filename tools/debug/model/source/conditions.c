#include "debug/model/source/conditions.h"

#include "debug/model/internal.h"
#include "debug/model/source/answer.h"

enum { MOST_STEPS_INTO_LINE = 48 };

static gcnsim_status test_lane(struct evaluator *evaluator, const char *condition, bool *is_true,
                               enum absence *absence, gcnsim_error *error) {
    struct typed_value value;
    TRY(evaluate(evaluator, condition, &value, error));
    TRY(make_scalar(evaluator, &value, error));
    *absence = read_truth(evaluator, value, is_true);
    return GCNSIM_OK;
}

// A line may have code in several scopes, and the condition need make sense in only one.
gcnsim_status check_condition(struct debugger *debugger, const struct code_addresses *addresses,
                              const char *condition, gcnsim_error *error) {
    gcnsim_status status = GCNSIM_ERROR;
    for (size_t i = 0; i < addresses->count && status != GCNSIM_OK; i++) {
        struct frame frame = frame_at_address(debugger, addresses->items[i]);
        struct evaluator evaluator = open_evaluator(debugger, frame.position, &frame, 0);
        status = test_lane(&evaluator, condition, &(bool){false}, &(enum absence){PRESENT}, error);
        close_evaluator(&evaluator);
    }
    return status;
}

// Sets the lanes in which the condition holds, or else why it is not available in some lane. With no lane on,
// only a condition on the whole wave can hold.
static void test_lanes(struct debugger *debugger, const char *condition, gcnsim_trace_position position,
                       uint64_t exec, struct stop *stop) {
    struct frame frame = own_frame(debugger, position, NULL);
    struct evaluator evaluator = open_evaluator(debugger, position, &frame, 0);
    stop->lanes = 0;
    stop->absence = PRESENT;
    for (uint64_t lanes = exec ? exec : 1; lanes; lanes &= lanes - 1) {
        bool is_true;
        enum absence absence;
        gcnsim_error error;
        evaluator.lane = (uint32_t)__builtin_ctzll(lanes);
        if (test_lane(&evaluator, condition, &is_true, &absence, &error) ||
            (!exec && (evaluator.uses_variables || evaluator.uses_every_lane)))
            continue;
        stop->lanes |= (uint64_t)(is_true && !absence) << evaluator.lane;
        stop->absence = absence ? absence : stop->absence;
    }
    stop->absence = stop->lanes ? PRESENT : stop->absence;
    close_evaluator(&evaluator);
}

// Reads the step if it belongs to the same execution of the frame's line.
static bool read_step_of_line(struct debugger *debugger, const struct frame *line,
                              gcnsim_trace_position position, gcnsim_trace_step *step) {
    struct frame frame = own_frame(debugger, position, NULL);
    return position.step - line->position.step < MOST_STEPS_INTO_LINE && line->code.scope &&
           is_same_frame(&frame, line) && frame.position.step == position.step &&
           (!frame.file || (frame.file == line->file && frame.line == line->line)) &&
           !gcnsim_trace_read_step(debugger->trace, position, step, NULL);
}

// A line after a branch starts by turning its lanes back on. Before that, unoptimised code turns all lanes on
// for a moment, from a constant, to reload spilled SGPRs. The line's own lanes are those of its first other
// vector instruction.
static void move_to_own_lanes(struct debugger *debugger, const struct frame *line,
                              gcnsim_trace_position *position, uint64_t *exec) {
    gcnsim_trace_step step;
    bool is_whole_wave = false;
    for (gcnsim_trace_position at = *position; read_step_of_line(debugger, line, at, &step); at.step++) {
        bool uses_lanes = false, reads_mask = false;
        for (size_t i = 0; i < step.read_count + step.write_count; i++) {
            gcnsim_register reg = i < step.read_count ? step.reads[i] : step.writes[i - step.read_count];
            uses_lanes |= gcnsim_has_lanes(reg);
            reads_mask |= i < step.read_count && !gcnsim_is_exec(reg);
        }
        if (uses_lanes && !is_whole_wave && gcnsim_lists_exec(step.reads, step.read_count)) {
            *position = step.exec == *exec ? *position : at;
            *exec = step.exec;
            return;
        }
        if (gcnsim_lists_exec(step.writes, step.write_count))
            is_whole_wave = !reads_mask;
    }
}

bool meets_condition(struct debugger *debugger, const char *condition, gcnsim_trace_position *position,
                     struct stop *stop) {
    struct frame line = own_frame(debugger, *position, NULL);
    gcnsim_trace_step step;
    if (gcnsim_trace_read_step(debugger->trace, *position, &step, NULL))
        return false;
    uint64_t exec = step.exec;
    move_to_own_lanes(debugger, &line, position, &exec);
    test_lanes(debugger, condition, *position, exec, stop);
    // In optimised code a variable may get its place only some way into the line.
    for (gcnsim_trace_position at = {position->wave, position->step + 1};
         stop->absence == ABSENT_OPTIMISED_OUT && read_step_of_line(debugger, &line, at, &step); at.step++) {
        struct stop later = *stop;
        if (step.exec != exec)
            break;
        test_lanes(debugger, condition, at, exec, &later);
        if (!later.absence) {
            *stop = later;
            *position = at;
        }
    }
    // A variable that has no value yet equals nothing.
    return stop->lanes || (stop->absence && stop->absence != ABSENT_NOT_SET);
}

gcnsim_status prepare_watchpoint(struct debugger *debugger, const struct frame *frame, char *text,
                                 const gcnsim_variable *variable, struct breakpoint *watch,
                                 gcnsim_error *error) {
    const struct cursor *cursor = &debugger->cursor;
    struct answer answer;
    TRY(ask_in_frame(debugger, cursor->position, frame, (struct question){text, variable, FORMAT_COUNT, 1},
                     cursor->lane, &answer, error));
    // The launch's argument stands in for a parameter only while that has no place of its own.
    bool is_argument = answer.launched && answer.span.address - cursor->run->addresses.kernarg <= UINT32_MAX;
    *watch = (struct breakpoint){.is_watchpoint = true,
                                 .location = {.is_memory = answer.is_in_memory && !is_argument,
                                              .lane = cursor->lane,
                                              .span = answer.span},
                                 .wave = cursor->position.wave,
                                 .expression = text,
                                 .variable = variable,
                                 .frame = *frame};
    free_answer(&answer);
    return GCNSIM_OK;
}

void free_watch_state(struct watch_state *state) {
    free(state->text);
    free(state->reads.items);
}

// The names keep the meaning that they had where the watchpoint was set.
static bool find_watched_frame(struct debugger *debugger, const struct breakpoint *watchpoint,
                               gcnsim_trace_position position, struct frame *frame) {
    *frame = innermost_frame(debugger, position);
    while (frame->activation != watchpoint->frame.activation)
        if (frame->depth <= watchpoint->frame.depth || !move_to_caller(debugger, frame))
            return false;
    frame->code.function = watchpoint->frame.code.function;
    frame->code.scope = watchpoint->frame.code.scope;
    frame->line = watchpoint->frame.line;
    return true;
}

static bool is_in_prologue(const struct debugger *debugger, const struct breakpoint *watchpoint,
                           uint64_t pc) {
    gcnsim_trace_debug_info info = debug_info_of(debugger, watchpoint->frame.run);
    const gcnsim_code_range *range = gcnsim_find_code_range(info.ranges, info.range_count, pc);
    return range && range->is_prologue;
}

// Returns NULL while the value is not available. That a variable is not yet set counts as a value.
static char *read_watched(struct debugger *debugger, const struct breakpoint *watchpoint,
                          gcnsim_trace_position position, struct watch_state *state) {
    struct frame frame;
    struct typed_value value;
    gcnsim_error error;
    state->reads.count = state->first_pc = 0;
    state->end_pc = UINT64_MAX;
    if (!find_watched_frame(debugger, watchpoint, position, &frame))
        return NULL;
    struct evaluator evaluator = open_evaluator(debugger, position, &frame, watchpoint->location.lane);
    struct value_text text = {0};
    if (watchpoint->variable)
        value = value_of_variable(&evaluator, watchpoint->variable);
    if (watchpoint->variable || evaluate(&evaluator, watchpoint->expression, &value, &error) == GCNSIM_OK)
        text = format_source_value(&evaluator, value, FORMAT_COUNT, MOST_SCALARS_PRINTED);
    for (size_t i = 0; i < evaluator.reads.count; i++)
        LIST_PUSH(state->reads, evaluator.reads.items[i]);
    if (frame.position.step == position.step) {
        state->first_pc = evaluator.first_pc;
        state->end_pc = evaluator.end_pc;
    }
    close_evaluator(&evaluator);
    if (!text.absence || text.absence == ABSENT_NOT_SET)
        return text.text;
    free(text.text);
    return NULL;
}

// A value that is optimised out at the cursor is compared with the last one that was known.
static char *value_at_cursor(struct debugger *debugger, const struct breakpoint *watchpoint,
                             struct watch_state *state) {
    gcnsim_trace_position position = debugger->cursor.position;
    struct question question = {watchpoint->expression, watchpoint->variable, FORMAT_COUNT,
                                MOST_SCALARS_PRINTED};
    struct frame frame;
    struct answer answer;
    gcnsim_error error;
    char *text =
        position.wave == watchpoint->wave ? read_watched(debugger, watchpoint, position, state) : NULL;
    if (text || position.wave != watchpoint->wave ||
        !find_watched_frame(debugger, watchpoint, position, &frame) ||
        ask_in_frame(debugger, position, &frame, question, watchpoint->location.lane, &answer, &error))
        return text;
    free(answer.value.text);
    return answer.earlier;
}

// A store of the value that was there still sets a variable.
static bool affects(const gcnsim_trace_step *step, const struct location *location) {
    for (size_t i = 0; location->is_memory && i < step->access_count; i++)
        if (step->accesses[i].is_write && touches(&step->accesses[i], location->span))
            return true;
    return !location->is_memory && changes_location(step, location, &(struct stop){0});
}

static bool may_have_changed(struct debugger *debugger, const struct breakpoint *watchpoint,
                             struct watch_state *state, const gcnsim_trace_step *step, uint64_t pc,
                             size_t activation) {
    bool is_prologue = is_in_prologue(debugger, watchpoint, pc);
    bool may_have = !state->has_started || activation != state->activation ||
                    is_prologue != state->is_prologue || pc < state->first_pc || pc >= state->end_pc;
    for (size_t i = 0; i < state->reads.count && !may_have; i++)
        may_have = affects(step, &state->reads.items[i]);
    state->has_started = true;
    state->activation = activation;
    state->is_prologue = is_prologue;
    return may_have;
}

// Of two long texts, such as those of an array, only the part around the first difference is shown.
static void abbreviate_change(const char *name, const char *before, const char *after,
                              char text[CHANGE_TEXT_SIZE]) {
    enum { MOST_SHOWN = 120, CONTEXT = 24 };
    size_t same = 0;
    while (before[same] && before[same] == after[same])
        same++;
    size_t skipped = max_u64(strlen(before), strlen(after)) > MOST_SHOWN ? same - min_u64(same, CONTEXT) : 0;
    const char *start = skipped ? "..." : "";
    snprintf(text, CHANGE_TEXT_SIZE, "%.100s %s%.*s%s -> %s%.*s%s", name, start, MOST_SHOWN, before + skipped,
             strlen(before + skipped) > MOST_SHOWN ? "..." : "", start, MOST_SHOWN, after + skipped,
             strlen(after + skipped) > MOST_SHOWN ? "..." : "");
}

bool changes_expression(struct debugger *debugger, const struct breakpoint *watchpoint,
                        struct watch_state *state, gcnsim_trace_direction direction,
                        gcnsim_trace_position position, struct stop *stop) {
    bool is_forward = direction == GCNSIM_TRACE_FORWARD;
    gcnsim_trace_position past = {position.wave, position.step + is_forward};
    gcnsim_trace_step step;
    if (!state->has_started)
        state->text = value_at_cursor(debugger, watchpoint, state);
    size_t activation = activation_at(history_up_to(debugger, past), past.step);
    if (gcnsim_trace_read_step(debugger->trace, position, &step, NULL) ||
        !may_have_changed(debugger, watchpoint, state, &step, is_forward ? step.next_pc : step.pc,
                          activation))
        return false;
    char *text = read_watched(debugger, watchpoint, past, state);
    const char *other = state->text ? state->text : absence_text(ABSENT_OPTIMISED_OUT);
    bool has_changed =
        text && strcmp(text, other) != 0 && (state->text || strcmp(text, absence_text(ABSENT_NOT_SET)) != 0);
    if (has_changed) {
        stop->pc = step.pc;
        abbreviate_change(watchpoint->expression, is_forward ? other : text, is_forward ? text : other,
                          stop->change);
    }
    if (text) {
        free(state->text);
        state->text = text;
    }
    return has_changed;
}
