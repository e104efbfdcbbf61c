#include "cli/shader_session.h"

#include "cli/results.h"
#include "cli/shader_options.h"
#include "cli/view_invocation.h"
#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/options/instrument_options.h"
#include "host/options/launch_options.h"
#include "host/report/findings.h"
#include "host/report/view_command.h"

#include <stdlib.h>

struct session {
    struct test_run run; // first, so that callbacks find the rest
    const struct invocation *invocation;
    const struct shader_viewer *viewer;
    struct input_options input;
    struct test_options options;
    struct instruments instruments;
    struct code_store code;
    struct test_file file;
    struct document document; // holds the case that runs
    struct test_case test;
    gcnsim_simulator *simulator;

    gcnsim_status status; // the worst of its runs
    gcnsim_error cause;
    uint64_t wave_instructions;
    double seconds;
    json_t *approximate, *findings;
};

static void record_report(struct session *session, const struct shading *shading) {
    const gcnsim_report *report = shading->report;
    const gcnsim_code_object *object = shading->shader.object;
    bool is_inline;
    const struct node *code = code_node(&shading->test, &is_inline);
    char *view_command = quote_view_invocation(session->invocation);
    for (const gcnsim_finding *finding = report->findings; finding < report->findings + report->finding_count;
         finding++) {
        json_array_append_new(session->findings, finding_as_json(object, finding));
        print_finding(stderr, object, code && !is_inline ? code->text : session->invocation->file, finding);
        print_view_command(
            stderr, view_command,
            (struct view_place){.launch = shading->launch ? shading->launch + 1 : 0, .finding = finding});
    }
    free(view_command);
    for (size_t i = 0; i < report->approximate_count; i++)
        json_object_set_new(session->approximate, report->approximate[i], json_null());
    if (!session->invocation->json && !session->viewer->wants_picture)
        print_approximations(stderr, "gcnsim: ", report);
    session->wave_instructions += report->wave_instructions;
    session->seconds += report->seconds;
}

static void flush_warnings(struct session *session) {
    char **warnings = &session->run.result.warnings;
    fputs(*warnings ? *warnings : "", stderr);
    if (*warnings && **warnings && session->run.is_strict && session->status == GCNSIM_OK)
        session->status = GCNSIM_FINDINGS;
    free(*warnings);
    *warnings = NULL;
}

static gcnsim_status take_result(struct shading *shading, gcnsim_status status, gcnsim_error *error) {
    struct session *session = (struct session *)shading->run;
    if (status == GCNSIM_ERROR)
        return status;
    print_assumptions_of(stderr, "gcnsim: ", &session->run.result);
    flush_warnings(session);
    record_report(session, shading);
    count_case_run(&session->run, shading->shader.object, status, shading->report, NULL);
    if (status != GCNSIM_OK) {
        session->status = status;
        session->cause = *error;
    }
    const struct shader_viewer *viewer = session->viewer;
    bool is_last = shading->test.node == session->test.node;
    if (has_ended(status) && is_last)
        TRY(viewer->show(viewer->context, shading, error));
    flush_warnings(session);
    return GCNSIM_OK;
}

static gcnsim_status run_unjudged(struct test_run *run, gcnsim_error *error) {
    run->has_compared_floats = true; // a tolerance is not idle merely because nothing is compared here
    return shade(run, ((struct session *)run)->viewer->wants_picture, take_result, error);
}

static gcnsim_status choose_case(struct session *session, gcnsim_error *error) {
    static const struct case_kind unjudged_case = {.run = run_unjudged};
    const struct invocation *invocation = session->invocation;
    const char *name = option_value(invocation, "--case");
    const struct test_case *test = NULL;
    if (session->viewer->wants_picture && is_test_file_name(invocation->file)) {
        TRY(load_test_file(invocation->file, &session->file, error));
        TRY(find_case(&session->file, name, &test, error));
        if (test->kind != &stage_case)
            return refuse_at(test->node, error, "case '%s' has no 'stage: pixel', so it cannot be drawn",
                             test->name);
        session->test = *test;
        session->instruments.title = test->name;
    } else if (name) {
        return refuse(error, "--case picks from a *.test.yaml file, but %s is none", invocation->file);
    }
    TRY(make_shader_case(invocation, test, &session->document, error));
    session->test.node = session->document.root;
    session->test.kind = &unjudged_case;
    return GCNSIM_OK;
}

static gcnsim_status prepare(struct session *session, gcnsim_error *error) {
    const struct invocation *invocation = session->invocation;
    gcnsim_launch_options launch;
    TRY(read_launch_options(invocation, &launch, error));
    TRY(read_input_options(invocation, &session->input, error));
    TRY(read_instrument_options(invocation, &session->instruments.options, error));
    TRY(choose_case(session, error));
    session->code.options = session->input;
    session->options = (struct test_options){
        .checking = &session->instruments.checking, .threads = launch.threads, .max_steps = launch.max_steps};
    session->run = (struct test_run){.test = &session->test,
                                     .target = session->input.target,
                                     .options = &session->options,
                                     .code = &session->code};
    TRY(gcnsim_simulator_create(&session->simulator, error));
    return start_instruments(&session->instruments, session->simulator, error);
}

static void add_to_json(const struct session *session) {
    json_t *approximate = json_array(), *unused;
    const char *mnemonic;
    json_object_foreach (session->approximate, mnemonic, unused)
        json_array_append_new(approximate, json_text(mnemonic));
    json_object_update_new(session->invocation->json,
                           json_pack("{s:s, s:I, s:f, s:o, s:O}", "target", session->run.result.target,
                                     "wave_instructions", (json_int_t)session->wave_instructions, "seconds",
                                     session->seconds, "approximate", approximate, "findings",
                                     session->findings));
}

static gcnsim_status conduct(struct session *session, gcnsim_error *error) {
    gcnsim_status status = run_case(&session->run, session->simulator);
    if (status != GCNSIM_OK) {
        refuse(error, "%s", session->run.result.message ? session->run.result.message : "out of memory");
        return status;
    }
    print_suppressed_count(stderr, "gcnsim: ", &session->instruments.checking, "\n");
    json_t *json = session->invocation->json;
    if (json)
        add_to_json(session);
    *error = session->cause;
    if (session->status == GCNSIM_UNSUPPORTED && json_array_size(session->findings))
        leave_message_to_finding(json, error);
    return session->status;
}

gcnsim_status run_shader_session(const struct invocation *invocation, const struct shader_viewer *viewer,
                                 gcnsim_error *error) {
    struct session session = {.invocation = invocation,
                              .viewer = viewer,
                              .code = EMPTY_CODE_STORE,
                              .approximate = json_object(),
                              .findings = json_array()};
    gcnsim_status status = prepare(&session, error);
    if (status == GCNSIM_OK)
        status = conduct(&session, error);
    status = finish_instruments(&session.instruments, status, error);
    gcnsim_simulator_destroy(session.simulator);
    free_test_run(&session.run);
    free_code_store(&session.code);
    free_document(&session.document);
    free_test_file(&session.file);
    free_input_options(&session.input);
    json_decref(session.approximate);
    json_decref(session.findings);
    return status;
}
