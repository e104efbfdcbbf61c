// Collects what a run reports, for Python's Report.
#include "python/native/simulator.h"

#include "host/base/schedule.h"
#include "host/base/text.h"
#include "host/report/findings.h"
#include "host/report/view_command.h"

static json_t *details_of(struct run *run) {
    if (!run->details)
        run->details = must_exist(json_object());
    return run->details;
}

// Jansson has the interpreter's own allocator here, so each result is checked: no finding may go missing.
static void append_detail(struct run *run, const char *key, json_t *item) {
    json_t *details = details_of(run);
    if ((!json_object_get(details, key) && json_object_set_new(details, key, json_array()) != 0) ||
        json_array_append_new(json_object_get(details, key), item) != 0)
        exit_out_of_memory();
}

static void set_text(json_t *json, const char *key, char *text) {
    if (json_object_set_new(json, key, json_text(text ? text : "")) != 0)
        exit_out_of_memory();
    free(text);
}

// Beside the keys of --json, it has the text that the command line prints, and the viewer's options for its
// place.
static json_t *describe_finding(const struct run_result *result, const gcnsim_finding *finding,
                                const char *name, uint64_t launch) {
    json_t *json = must_exist(finding_as_json(result->object, finding));
    char *text = NULL, *cursor = NULL;
    FILE *stream = open_text_stream(&text, NULL);
    print_finding(stream, result->object, name, finding);
    fclose(stream);
    set_text(json, "text", text);
    stream = open_text_stream(&cursor, NULL);
    print_view_command(stream, "", (struct view_position){launch, finding});
    fclose(stream);
    set_text(json, "cursor", cursor);
    return json;
}

// `shown` is for a terminal, which the kernel's bytes must not drive.
static void add_printed(struct run *run, const char *key, const char *printed, size_t size) {
    if (!size)
        return;
    char *shown = NULL;
    FILE *stream = open_text_stream(&shown, NULL);
    print_lines_safely(stream, printed, size);
    fclose(stream);
    append_detail(run, key,
                  json_pack("{s:o, s:o}", "text", json_sized_text(printed, size), "shown", json_text(shown)));
    free(shown);
}

gcnsim_status add_result(struct run *run, const struct run_result *result, const char *name,
                         uint64_t launch) {
    const gcnsim_report *report = result->report;
    if (result->status == GCNSIM_ERROR || (result->status == GCNSIM_UNSUPPORTED && !report->finding_count))
        return result->status;
    if (result->status != GCNSIM_OK) {
        run->status = result->status;
        run->cause = run->call.error;
    }
    run->wave_instructions += report->wave_instructions;
    run->seconds += report->seconds;
    for (size_t i = 0; i < report->finding_count; i++)
        append_detail(run, "findings", describe_finding(result, &report->findings[i], name, launch));
    for (size_t i = 0; i < report->suppressed_count; i++) {
        const gcnsim_finding *finding = &report->suppressed[i];
        json_t *json = describe_finding(result, finding, name, launch);
        json_t *entry =
            json_array_get(run->settings->session.checking.suppressions.entries, finding->suppression);
        json_object_set_new(json, "suppressed_by", json_copy(json_object_get(entry, "file")));
        json_object_set_new(json, "reason", json_copy(json_object_get(entry, "reason")));
        append_detail(run, "suppressed", json);
    }
    for (size_t i = 0; i < report->approximate_count; i++)
        append_detail(run, "approximate", json_text(report->approximate[i]));
    add_printed(run, "printed", report->printed, report->printed_size);
    add_printed(run, "printed_errors", report->printed_errors, report->printed_errors_size);
    return GCNSIM_OK;
}

void add_warning(struct run *run, const char *text) {
    append_detail(run, "warnings", json_text(text));
    if (run->status == GCNSIM_OK && run->settings->session.options.checks.is_strict)
        run->status = GCNSIM_FINDINGS;
}

gcnsim_status end_running(struct run *run) {
    gcnsim_status status = run->recording ? end_recording(run, details_of(run), &run->call.error) : GCNSIM_OK;
    acquire_gil(&run->call);
    TRY(PyErr_Occurred() ? GCNSIM_ERROR : status);
    if (run->status != GCNSIM_OK)
        set_text(details_of(run), "message", copy_text(run->cause.message));
    gcnsim_schedule schedule = run->settings->launch.schedule;
    if (schedule.kind != GCNSIM_SCHEDULE_IN_ORDER)
        set_text(details_of(run), "schedule", copy_text(name_schedule(schedule).text));
    PyObject *details = run->details ? from_json(json_incref(run->details)) : Py_NewRef(Py_None);
    run->call.result = Py_BuildValue("(sKdN)", gcnsim_status_name(run->status),
                                     (unsigned long long)run->wave_instructions, run->seconds, details);
    return python_status(run->call.result);
}
