// Stores a case's verdict in the trace, so that the debugger can show what was expected.
#include "host/base/text.h"
#include "host/session/trace_sections.h"
#include "test/cases/run.h"

#include <string.h>

static json_t *launch_number(const struct test_run *run, unsigned launch) {
    return json_integer(launch < run->trace_launches.count ? (json_int_t)run->trace_launches.items[launch]
                                                           : 0);
}

static json_t *failure_as_json(const struct test_run *run, const struct failure *failure) {
    const struct position *at = &failure->position;
    char *detail =
        format_text("%s%s", failure->detail ? failure->detail : "", failure->origin ? failure->origin : "");
    json_t *json = json_pack("{s:I, s:o, s:o, s:o, s:O*}", "line", (json_int_t)failure->line, "message",
                             json_text(failure->message), "detail", json_text(detail), "launch",
                             launch_number(run, failure->launch), "values", failure->wrong_values);
    free(detail);
    if (at->step)
        json_object_set_new(json, "position",
                            json_pack("{s:o, s:o, s:i, s:I, s:i}", "launch", launch_number(run, at->launch),
                                      "workgroup", json_triple(at->workgroup), "wave", (int)at->wave, "step",
                                      (json_int_t)at->step, "lane", (int)at->lane));
    return json;
}

void trace_verdict(const struct test_run *run) {
    const struct test_result *result = &run->result;
    gcnsim_recorder *recorder = run->options->session->recorder;
    if (!recorder)
        return;
    json_t *failures = json_array();
    for (size_t i = 0; i < result->failures.count; i++)
        json_array_append_new(failures, failure_as_json(run, &result->failures.items[i]));
    json_t *json = json_pack("{s:b, s:o, s:o, s:o}", "passed", result->status == GCNSIM_OK, "file",
                             json_text(run->test->node->path), "message", json_text(result->message),
                             "failures", failures);
    char *text = must_exist(json_dumps(json, JSON_COMPACT));
    gcnsim_recorder_add_closing_section(recorder, TEST_SECTION, text, strlen(text));
    free(text);
    json_decref(json);
}
