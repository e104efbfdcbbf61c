// The commands that print variables and expressions.
#include "debug/terminal/terminal.h"

#include <string.h>

enum { MOST_SCALARS_IN_A_LIST = 32, MOST_SCALARS_FOR_A_LANE = 16 };

// `answer` is freed.
static void print_answer(const char *indent, const char *name, struct answer *answer, const char *note) {
    char *remark = describe_remark(answer, name);
    print_safely(stdout, "%s%s = %s%s%s\n", indent, name, answer->value.text, remark, note);
    free(remark);
    free_answer(answer);
}

static gcnsim_status read_question(const struct terminal *terminal, const char *text, const char *format,
                                   struct question *question, gcnsim_error *error) {
    *question = (struct question){text, NULL, FORMAT_COUNT, MOST_SCALARS_PRINTED};
    return *format ? parse_format(format, terminal->cursor->run->target, &question->format, error)
                   : GCNSIM_OK;
}

// In a table, a value that is not available is a dash if its lane is off, since ~ says that already.
static gcnsim_status print_in_every_lane(struct terminal *terminal, struct question question,
                                         gcnsim_error *error) {
    struct answer answers[GCNSIM_LANES];
    const char *texts[GCNSIM_LANES];
    gcnsim_status status = GCNSIM_OK;
    uint32_t count = 0;
    bool is_uniform = true;
    question.most_scalars = MOST_SCALARS_FOR_A_LANE;
    for (;
         count < GCNSIM_LANES && !(status = ask(terminal->debugger, question, count, &answers[count], error));
         count++) {
        const struct answer *answer = &answers[count];
        texts[count] = answer->earlier                            ? answer->earlier
                       : answer->value.absence == ABSENT_LANE_OFF ? "-"
                                                                  : answer->value.text;
        is_uniform &= !strcmp(texts[count], texts[0]);
    }
    if (status == GCNSIM_OK) {
        const struct answer *own = &answers[terminal->cursor->lane];
        print_safely(stdout, "%s = %s%s", question.text, is_uniform ? texts[0] : own->type.text,
                     is_uniform ? " in all lanes" : "");
        for (uint32_t lane = 0; lane < GCNSIM_LANES; lane++) {
            if (answers[lane].earlier) {
                fputs(", as last known", stdout);
                break;
            }
        }
        if (is_uniform)
            puts(own->launched ? " (as launched)" : "");
        else
            print_lane_texts(texts, terminal->cursor->exec);
    }
    while (count--)
        free_answer(&answers[count]);
    return status;
}

// "; the test expects 7", if the answer is one of a failed test's wrong values. The caller frees it.
static char *describe_expectation(struct debugger *debugger, const struct answer *answer) {
    uint64_t bits = 0;
    bool is_known = false;
    gcnsim_error ignored;
    struct location location = {.is_memory = true, .lane = GCNSIM_EVERY_LANE, .span = answer->span};
    if (answer->is_in_memory && answer->span.size <= sizeof bits)
        read_location(debugger, &location, &bits, &is_known, &ignored);
    const struct wrong_value *wrong = is_known ? wrong_value_in(debugger, &location, bits) : NULL;
    return wrong ? format_text("; the test expects %s", wrong->expected) : copy_text("");
}

gcnsim_status print_expression(struct terminal *terminal, const char *text, const char *format,
                               gcnsim_error *error) {
    struct question question;
    struct answer answer;
    TRY(read_question(terminal, text, format, &question, error));
    TRY(ask(terminal->debugger, question, terminal->cursor->lane, &answer, error));
    if (!answer.uses_every_lane) {
        char *note = describe_expectation(terminal->debugger, &answer);
        print_answer("", text, &answer, note);
        free(note);
        return GCNSIM_OK;
    }
    free_answer(&answer);
    return print_in_every_lane(terminal, question, error);
}

gcnsim_status lanes_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    struct question question;
    TRY(read_question(terminal, request.text, request.format, &question, error));
    return print_in_every_lane(terminal, question, error);
}

gcnsim_status whatis_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    enum { MOST_PARTS_NAMED = 4 };
    struct answer answer;
    TRY(ask(terminal->debugger, (struct question){request.text, NULL, FORMAT_COUNT, 1},
            terminal->cursor->lane, &answer, error));
    print_safely(stdout, "type = %s", answer.type.text);
    size_t count = answer.earlier ? 0 : answer.is_in_memory ? 1 : answer.part_count;
    for (size_t i = 0; i < min_u64(count, MOST_PARTS_NAMED); i++) {
        char name[LOCATION_TEXT_SIZE];
        name_location(terminal->cursor->run, &answer.parts[i], name);
        print_safely(stdout, "%s %s", i ? "," : answer.is_in_memory ? "; from" : "; in", name);
    }
    puts(count > MOST_PARTS_NAMED ? ", ..." : "");
    free_answer(&answer);
    return GCNSIM_OK;
}

size_t print_variables(struct terminal *terminal, const struct frame *frame, bool wants_parameters,
                       const char *indent) {
    struct variable_list variables = {0};
    size_t count = 0;
    list_variables(frame, &variables);
    for (size_t i = 0; i < variables.count && !is_interrupted; i++) {
        const gcnsim_variable *variable = variables.items[i];
        struct question question = {NULL, variable, FORMAT_COUNT, MOST_SCALARS_IN_A_LIST};
        struct answer answer;
        if ((variable->kind == GCNSIM_VARIABLE_PARAMETER) != wants_parameters ||
            ask_in_frame(terminal->debugger, terminal->cursor->position, frame, question,
                         terminal->cursor->lane, &answer, NULL))
            continue;
        char note[48] = "";
        if (find_variable(frame, variable->name, NULL) != variable)
            snprintf(note, sizeof note, " (hidden; from line %u)", variable->line);
        print_answer(indent, variable->name, &answer, note);
        count++;
    }
    free((void *)variables.items);
    return count;
}

static gcnsim_status print_selected_variables(struct terminal *terminal, bool wants_parameters,
                                              gcnsim_error *error) {
    struct frame frame = selected_frame(terminal->debugger, NULL);
    if (!frame.code.scope)
        return refuse(error, "this code has no debug information on variables; compile it with -g");
    if (!print_variables(terminal, &frame, wants_parameters, ""))
        puts(wants_parameters ? "No arguments." : "No locals.");
    return GCNSIM_OK;
}

gcnsim_status info_locals(struct terminal *terminal, struct request request, gcnsim_error *error) {
    (void)request;
    return print_selected_variables(terminal, false, error);
}

gcnsim_status info_arguments(struct terminal *terminal, struct request request, gcnsim_error *error) {
    (void)request;
    return print_selected_variables(terminal, true, error);
}
