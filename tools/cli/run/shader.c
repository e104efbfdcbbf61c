#include "cli/run/shader.h"

#include "cli/options/options.h"
#include "cli/options/shader.h"
#include "cli/run/results.h"
#include "host/base/failure.h"
#include "host/base/schedule.h"
#include "host/base/text.h"
#include "host/report/findings.h"
#include "test/cases/run.h"
#include "test/cases/stage_case.h"

struct shader_command {
    const struct invocation *invocation;
    const struct shader_results *output;
    struct session session;
    struct code_store code;
    struct test_file file;
    const struct test_case *test; // the case to draw, or NULL
    struct case_checks checks;
    struct option_values values;
    struct shader_settings settings;
    struct setting memory_setting;
    struct named_memory memory;
    struct shader_request request;
    char target[TARGET_NAME_SIZE];

    struct run_totals totals;
    gcnsim_status status; // of the last stage that failed
    gcnsim_error cause;
};

static gcnsim_status read_settings(struct shader_command *command, gcnsim_error *error) {
    const struct invocation *invocation = command->invocation;
    struct shader_settings *settings = &command->settings;
    const char *name = option_value(invocation, "--case");
    settings->is_for_picture = command->output->wants_picture;
    TRY(read_shader_options(invocation, &command->values, settings, &command->memory_setting, error));
    if (!settings->is_for_picture || !is_test_file_name(invocation->file)) {
        if (name)
            return refuse(error, "--case picks from a *.test.yaml file, but %s is none", invocation->file);
        return parse_option_value(&command->values, "", SYNTAX_TEXT, invocation->file,
                                  &settings->main.code.file, error);
    }
    TRY(load_test_file(invocation->file, &command->file, error));
    TRY(find_case(&command->file, name, &command->test, error));
    const struct test_case *test = command->test;
    if (test->kind != &stage_case)
        return refuse_at(test->node, error, "case '%s' has no 'stage: pixel', so it cannot be drawn",
                         test->name);
    command->memory_setting.inherited = lookup(test->defaults, "memory");
    command->memory_setting.own = lookup(test->node, "memory");
    return read_case_settings(test, settings, error);
}

static gcnsim_status prepare(struct shader_command *command, gcnsim_error *error) {
    struct run_request *run = &command->request.run;
    gcnsim_launch_options launch;
    TRY(read_launch_options(command->invocation, &launch, error));
    run->options = (gcnsim_launch_options){.threads = launch.threads,
                                           .max_steps = launch.max_steps,
                                           .simd = launch.simd,
                                           .jit = launch.jit,
                                           .schedule = launch.schedule};
    TRY(read_session_options(command->invocation, &command->session.options, error));
    TRY(read_settings(command, error));

    const struct test_case *test = command->test;
    TRY(gcnsim_simulator_create(&run->simulator, error));
    TRY(start_session(&command->session, error));
    TRY(attach_session(&command->session, run->simulator, test ? test->name : NULL, error));
    command->checks.is_strict = command->session.options.checks.is_strict;
    if (test)
        TRY(apply_case_checks(test, &command->session, run, &command->checks, error));
    bool picks_seed = false;
    if (test && !option_value(command->invocation, "--schedule"))
        TRY(read_case_schedule(test, &run->options.schedule, &picks_seed, error));
    if (picks_seed)
        fprintf(stderr, "gcnsim: assuming --schedule %s\n", name_schedule(run->options.schedule).text);

    command->code.options = read_input_options(command->invocation);
    const char *target =
        test && !command->code.options.target ? target_at(test, 0) : command->code.options.target;
    TRY(prepare_code(&command->code, &command->settings.main.code, target, &run->object, command->target,
                     error));
    command->memory =
        (struct named_memory){.simulator = run->simulator, .object = run->object, .target = command->target};
    command->request.memory = &command->memory;
    TRY(map_blocks(&command->memory, command->memory_setting, error));
    return read_shader_request(&command->settings, &command->code, &command->request, error);
}

// Prints the request's assumptions and warnings, and removes them from it.
static void print_remarks(struct shader_command *command) {
    struct shader_request *request = &command->request;
    for (size_t i = 0; i < request->assumptions.count; i++)
        print_safely(stderr, "gcnsim: assuming %s\n", request->assumptions.items[i]);
    for (size_t i = 0; i < request->warnings.count; i++)
        print_safely(stderr, "%s\n", request->warnings.items[i]);
    if (request->warnings.count && command->checks.is_strict && command->status == GCNSIM_OK)
        command->status = GCNSIM_FINDINGS;
    free_words(&request->assumptions);
    free_words(&request->warnings);
}

static gcnsim_status report_stage(void *context, const struct shader_stage *stage, gcnsim_error *error) {
    struct shader_command *command = context;
    const struct invocation *invocation = command->invocation;
    const struct run_result *result = &stage->result;
    if (result->status == GCNSIM_ERROR)
        return GCNSIM_ERROR;
    bool is_main = stage == &command->request.main, is_inline;
    const struct node *code =
        code_node(is_main ? &command->settings.main.code : &command->settings.vertex.code, &is_inline);
    print_remarks(command);
    print_findings(invocation, result, code && !is_inline ? code->text : invocation->file,
                   is_main && command->request.vertex.result.report ? 2 : 0);
    if (!invocation->json && !command->output->wants_picture)
        print_approximations(stderr, "gcnsim: ", result->report);
    add_to_totals(&command->totals, result);
    if (result->status != GCNSIM_OK) {
        command->status = result->status;
        command->cause = *error;
    }
    if (has_ended(result->status) && is_main)
        TRY(command->output->show(command->output->context, &command->request, error));
    print_remarks(command);
    return GCNSIM_OK;
}

static gcnsim_status run(struct shader_command *command, gcnsim_error *error) {
    TRY(prepare(command, error));
    if (command->output->only_compiles)
        return command->output->show(command->output->context, &command->request, error);
    TRY(run_shader_request(&command->session, &command->request, report_stage, command, error));
    print_suppressed_count(stderr, "gcnsim: ", &command->session.checking, "\n");
    json_t *json = command->invocation->json;
    if (json) {
        json_object_set_new(json, "target", json_text(command->target));
        add_totals_to_json(json, &command->totals);
    }
    *error = command->cause;
    if (command->status == GCNSIM_UNSUPPORTED && json_array_size(command->totals.findings))
        leave_message_to_finding(json, error);
    return command->status;
}

gcnsim_status run_shader_command(const struct invocation *invocation, const struct shader_results *output,
                                 gcnsim_error *error) {
    struct shader_command command = {.invocation = invocation, .output = output, .code = EMPTY_CODE_STORE};
    gcnsim_status status = finish_session(&command.session, run(&command, error),
                                          output->only_compiles ? NULL : invocation->json, error);
    free_shader_request(&command.request);
    gcnsim_simulator_destroy(command.request.run.simulator);
    free_named_memory(&command.memory);
    free_suppressions(&command.checks.suppressions);
    free_input_options(&command.code.options);
    free_code_store(&command.code);
    free_option_values(&command.values);
    free_test_file(&command.file);
    free_totals(&command.totals);
    return status;
}
