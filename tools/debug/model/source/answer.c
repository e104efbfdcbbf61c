#include "debug/model/source/answer.h"

#include "debug/model/internal.h"

#include <inttypes.h>

enum { MOST_STEPS_BACK = 50000, MOST_ATTEMPTS = 64 };

static gcnsim_status evaluate_question(struct evaluator *evaluator, struct question question,
                                       struct typed_value *value, gcnsim_error *error) {
    if (!question.variable)
        return evaluate(evaluator, question.text, value, error);
    *value = follow_reference(evaluator, value_of_variable(evaluator, question.variable));
    return GCNSIM_OK;
}

static void list_parts(const struct evaluator *evaluator, struct typed_value value, struct answer *answer) {
    enum { DWORD = 4 };
    gcnsim_pointer_space space;
    uint64_t address, end = min_u64(value.type->size, (uint64_t)DWORD * MAX_ANSWER_PARTS);
    answer->part_count = 0;
    for (uint64_t offset = 0; offset < end && answer->part_count < MAX_ANSWER_PARTS;) {
        size_t size = find_part(evaluator, value, offset, &answer->parts[answer->part_count]);
        answer->part_count += size > 0;
        offset += size ? size : DWORD;
    }
    answer->is_in_memory =
        answer->part_count && find_value_address(value, &space, &address) && space != GCNSIM_POINTER_PRIVATE;
    answer->span = answer->parts->span;
    answer->span.size = value.type->size;
}

// Moves to the latest earlier step of the activation at which the lane is on. If `is_moving` is set, the step
// must also lie outside the addresses at which the variables stay where they are.
static bool step_back(const struct evaluator *evaluator, bool is_moving, gcnsim_trace_position *position,
                      uint64_t *pc, size_t *budget) {
    const struct wave_history *history = history_up_to(evaluator->debugger, *position);
    uint64_t first = max_u64(history->wave.first_step,
                             history->activations.items[evaluator->frame.activation].call_step + 1);
    for (; position->step > first && *budget; --*budget) {
        gcnsim_trace_step step;
        size_t activation = activation_at(history, --position->step);
        if (activation != evaluator->frame.activation) {
            position->step = history->activations.items[activation].call_step + 1;
            continue;
        }
        if (gcnsim_trace_read_step(evaluator->debugger->trace, *position, &step, NULL))
            return false;
        *pc = step.pc;
        if (step.exec >> evaluator->lane & 1 &&
            (!is_moving || *pc < evaluator->first_pc || *pc >= evaluator->end_pc))
            return true;
    }
    return false;
}

// Names keep their meaning, since the frame keeps its scope.
static void find_earlier_value(const struct evaluator *now, struct question question, struct answer *answer) {
    struct evaluator last = *now;
    enum absence absence = answer->value.absence;
    size_t budget = MOST_STEPS_BACK;
    for (unsigned attempt = 0; attempt < MOST_ATTEMPTS && !answer->earlier; attempt++) {
        struct frame frame = last.frame;
        bool is_moving = absence != ABSENT_LANE_OFF;
        if ((is_moving && !last.first_pc && last.end_pc == UINT64_MAX) ||
            !step_back(&last, is_moving, &frame.position, &frame.code.pc, &budget))
            return;
        const gcnsim_code_range *range =
            gcnsim_find_code_range(now->info.ranges, now->info.range_count, frame.code.pc);
        frame.is_prologue = range && range->is_prologue;
        last = open_evaluator(now->debugger, frame.position, &frame, now->lane);
        struct typed_value value;
        gcnsim_error error;
        if (evaluate_question(&last, question, &value, &error) == GCNSIM_OK) {
            struct value_text text =
                format_source_value(&last, value, question.format, question.most_scalars);
            absence = text.absence;
            if (absence) {
                free(text.text);
            } else {
                answer->earlier = text.text;
                answer->position = frame.position;
                list_parts(&last, value, answer);
            }
        }
        close_evaluator(&last);
    }
}

gcnsim_status ask_in_frame(struct debugger *debugger, gcnsim_trace_position position,
                           const struct frame *frame, struct question question, uint32_t lane,
                           struct answer *answer, gcnsim_error *error) {
    struct evaluator evaluator = open_evaluator(debugger, position, frame, lane);
    struct typed_value value;
    gcnsim_status status = evaluate_question(&evaluator, question, &value, error);
    if (status == GCNSIM_OK) {
        *answer = (struct answer){
            .value = format_source_value(&evaluator, value, question.format, question.most_scalars),
            .type = name_type(value.type),
            .launched = evaluator.launched,
            .uses_every_lane = evaluator.uses_every_lane,
        };
        list_parts(&evaluator, value, answer);
        answer->position = answer->part_count && !answer->parts->is_memory ? frame->position : position;
        if (answer->value.absence == ABSENT_OPTIMISED_OUT || answer->value.absence == ABSENT_LANE_OFF)
            find_earlier_value(&evaluator, question, answer);
    }
    close_evaluator(&evaluator);
    return status;
}

gcnsim_status ask(struct debugger *debugger, struct question question, uint32_t lane, struct answer *answer,
                  gcnsim_error *error) {
    struct frame frame = selected_frame(debugger, NULL);
    return ask_in_frame(debugger, debugger->cursor.position, &frame, question, lane, answer, error);
}

void free_answer(struct answer *answer) {
    free(answer->value.text);
    free(answer->earlier);
}

char *describe_remark(const struct answer *answer, const char *name) {
    if (answer->earlier)
        return format_text(" (was %s at step %" PRIu64 ")", answer->earlier, answer->position.step);
    if (!answer->launched || answer->value.absence)
        return copy_text("");
    return strcmp(answer->launched, name) ? format_text(" (with %s as launched)", answer->launched)
                                          : copy_text(" (as launched)");
}

char *describe_result(struct debugger *debugger, const struct frame *finished) {
    const gcnsim_scope *function = finished->code.function;
    struct frame frame = innermost_frame(debugger, debugger->cursor.position);
    struct evaluator evaluator =
        open_evaluator(debugger, debugger->cursor.position, &frame, debugger->cursor.lane);
    const struct activation *activation =
        &history_up_to(debugger, frame.position)->activations.items[finished->activation];
    struct typed_value value;
    char *text = NULL;
    if (function && function->kind == GCNSIM_SCOPE_FUNCTION &&
        activation->return_step + 1 == frame.position.step &&
        find_result(&evaluator, function->result, &value)) {
        char *result = format_source_value(&evaluator, value, FORMAT_COUNT, MOST_SCALARS_PRINTED).text;
        text = format_text("%s returned %s", function->name, result);
        free(result);
    }
    close_evaluator(&evaluator);
    return text;
}

static gcnsim_status find_target(struct evaluator *evaluator, const char *text, gcnsim_trace_span *span,
                                 gcnsim_error *error) {
    struct typed_value value;
    struct location location;
    gcnsim_pointer_space space;
    uint64_t address;
    TRY(evaluate(evaluator, text, &value, error));
    if (value.type->kind == GCNSIM_KIND_POINTER)
        TRY(apply_cast(evaluator, &value, pointer_to(evaluator, basic_type(GCNSIM_KIND_SIGNED, 4), 0),
                       error));
    if (value.type->kind == GCNSIM_KIND_POINTER ||
        (is_scalar(value.type) && !find_value_address(value, &space, &address)))
        TRY(apply_unary(evaluator, '*', &value, error));
    if (!find_part(evaluator, value, 0, &location) || !location.is_memory)
        return refuse(error, "the address of '%.200s' is not known here", text);
    if (location.span.space == GCNSIM_SPACE_SCRATCH)
        return refuse(error,
                      "a lane's private memory is not contiguous in scratch; use print, as in 'print *p@8'");
    *span = location.span;
    return GCNSIM_OK;
}

gcnsim_status find_examined_memory(struct debugger *debugger, const char *text, gcnsim_trace_span *span,
                                   gcnsim_error *error) {
    struct evaluator evaluator = open_evaluator_at_cursor(debugger);
    gcnsim_status status = find_target(&evaluator, text, span, error);
    close_evaluator(&evaluator);
    return status;
}
