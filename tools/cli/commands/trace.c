// gcnsim trace: prints a trace, one step to a line.
#include "cli/commands.h"
#include "debug/model/verdict.h"
#include "host/base/failure.h"
#include "host/base/schedule.h"
#include "host/base/text.h"
#include "host/report/approximation.h"
#include "host/report/findings.h"
#include "host/report/trace_text.h"
#include "host/session/tracing.h"

#include <inttypes.h>
#include <signal.h>

#define ANY UINT64_MAX

struct printer {
    gcnsim_trace *trace;
    bool as_json;
    uint64_t launch, wave, lane; // or ANY
    gcnsim_group_range groups;
    uint64_t runs_begun, steps_printed;
    struct verdict verdict;
};

static const char *const extent_names[] = {[GCNSIM_TRACE_WHOLE] = "whole",
                                           [GCNSIM_TRACE_SIZE_LIMIT] = "size limit",
                                           [GCNSIM_TRACE_CUT_SHORT] = "cut short"};

static json_t *json_count(uint64_t count) {
    return json_integer((json_int_t)count);
}

static void print_json_line(const char *type, uint64_t launch, json_t *keys) {
    json_t *json = json_pack("{s:s, s:o}", "type", type, "launch", json_count(launch));
    json_object_update_new(json, keys);
    json_dumpf(json, stdout, JSON_ENSURE_ASCII | JSON_COMPACT);
    putchar('\n');
    json_decref(json);
}

static json_t *run_as_json(const gcnsim_trace_run *run) {
    json_t *buffers = json_array();
    for (size_t i = 0; i < run->buffer_count; i++)
        json_array_append_new(buffers, json_pack("{s:o, s:o, s:o}", "label", json_text(run->buffers[i].label),
                                                 "address", json_hex(run->buffers[i].address), "size",
                                                 json_count(run->buffers[i].size)));
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:s, s:s}", "launch", json_count(run->number),
                     "title", json_text(run->title), "kernel", json_text(run->name), "target",
                     json_text(run->target), "grid", json_triple(run->geometry.grid), "block",
                     json_triple(run->geometry.block), "waves", json_count(run->wave_count), "buffers",
                     buffers, "approximate", approximation_names[run->approximation], "schedule",
                     name_schedule(run->schedule).text);
}

static json_t *ending_as_json(const gcnsim_trace_run *run, const struct verdict *verdict) {
    json_t *findings = json_array();
    for (size_t i = 0; i < run->finding_count; i++)
        json_array_append_new(findings, finding_as_json(NULL, &run->findings[i]));
    const char *test = !verdict->is_known ? NULL : verdict->has_passed ? "passed" : "failed";
    return json_pack("{s:o, s:o, s:s*}", "status",
                     json_text(run->has_ended ? gcnsim_status_name(run->status) : NULL), "findings", findings,
                     "test", test);
}

static void add_summary_to_json(json_t *json, struct printer *printer) {
    gcnsim_trace *trace = printer->trace;
    const gcnsim_trace_summary *summary = gcnsim_trace_describe(trace);
    json_t *launches = json_array();
    for (uint64_t i = 0; i < summary->run_count; i++) {
        json_t *launch = run_as_json(gcnsim_trace_run_at(trace, i));
        read_verdict(trace, i, &printer->verdict);
        json_object_update_new(launch, ending_as_json(gcnsim_trace_run_at(trace, i), &printer->verdict));
        json_array_append_new(launches, launch);
    }
    json_object_update_new(json, json_pack("{s:s, s:o, s:o, s:o}", "extent", extent_names[summary->extent],
                                           "waves", json_count(summary->wave_count), "steps",
                                           json_count(summary->step_count), "launches", launches));
}

static bool shows_run(const struct printer *printer, const gcnsim_trace_run *run) {
    return run && (printer->launch == ANY || printer->launch == run->number);
}

static void print_beginning(const struct printer *printer, const gcnsim_trace_run *run) {
    if (printer->as_json) {
        print_json_line("launch", run->number, run_as_json(run));
        return;
    }
    print_run_title(stdout, run);
    putchar('\n');
}

static void print_ending(struct printer *printer, uint64_t index) {
    const gcnsim_trace_run *run = gcnsim_trace_run_at(printer->trace, index);
    read_verdict(printer->trace, index, &printer->verdict);
    if (printer->as_json) {
        print_json_line("end", run->number, ending_as_json(run, &printer->verdict));
        return;
    }
    for (size_t i = 0; i < run->finding_count; i++)
        print_finding_briefly(stdout, &run->findings[i]);
    printf("launch %" PRIu64 ": ", run->number);
    print_outcome(stdout, run, &printer->verdict, "the trace ends before it does");
}

// Prints the end of each earlier run, and then the heading of this run if it exists.
static void advance_to_run(struct printer *printer, uint64_t index) {
    for (; printer->runs_begun <= index; printer->runs_begun++) {
        const gcnsim_trace_run *last = gcnsim_trace_run_at(printer->trace, printer->runs_begun - 1);
        const gcnsim_trace_run *next = gcnsim_trace_run_at(printer->trace, printer->runs_begun);
        if (shows_run(printer, last))
            print_ending(printer, printer->runs_begun - 1);
        if (shows_run(printer, next))
            print_beginning(printer, next);
    }
}

static json_t *change_as_json(const struct printer *printer, const gcnsim_trace_change *change) {
    if (!gcnsim_has_lanes(change->reg))
        return json_count(*change->after);
    if (printer->lane != ANY)
        return json_count(change->after[printer->lane]);
    json_t *lanes = json_array();
    for (unsigned lane = 0; lane < GCNSIM_LANES; lane++)
        json_array_append_new(lanes, json_count(change->after[lane]));
    return lanes;
}

static json_t *accesses_as_json(const struct printer *printer, const gcnsim_trace_step *step) {
    json_t *accesses = json_array();
    for (size_t i = 0; i < step->access_count; i++) {
        const gcnsim_access *access = &step->accesses[i];
        if (!concerns_lane(step, access, (uint32_t)printer->lane))
            continue;
        json_t *json =
            json_pack("{s:i, s:s, s:o, s:i, s:b}", "lane", access->lane, "space", space_name(access->space),
                      "address", json_hex(access->address), "size", access->size, "write", access->is_write);
        json_object_set_new(json, "value", access->is_dropped ? json_null() : json_hex(access->value_after));
        if (access->is_write && !access->is_dropped)
            json_object_set_new(json, "old", json_hex(access->value_before));
        json_array_append_new(accesses, json);
    }
    return accesses;
}

static json_t *step_as_json(const struct printer *printer, const gcnsim_trace_wave *wave,
                            const gcnsim_trace_step *step, const gcnsim_trace_line *line) {
    const char *target = gcnsim_trace_run_at(printer->trace, wave->run)->target;
    json_t *writes = json_object();
    for (size_t i = 0; i < step->change_count; i++)
        json_object_set_new(writes, gcnsim_name_register(target, step->changes[i].reg).text,
                            change_as_json(printer, &step->changes[i]));
    json_t *json =
        json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "workgroup", json_triple(wave->workgroup), "wave",
                  json_count(wave->index), "step", json_count(step->position.step), "pc", json_hex(step->pc),
                  "instruction", json_text(step->text), "exec", json_hex(step->exec));
    if (line && line->source)
        json_object_update_new(json, json_pack("{s:o, s:o}", "file", json_text(line->source->path), "line",
                                               json_count(line->source_line)));
    json_object_set_new(json, "writes", writes);
    json_object_set_new(json, "accesses", accesses_as_json(printer, step));
    if (step->is_unfinished)
        json_object_set_new(json, "stopped", json_true());
    return json;
}

static void print_step(const struct printer *printer, const gcnsim_trace_wave *wave,
                       const gcnsim_trace_step *step, const gcnsim_trace_line *line) {
    const gcnsim_trace_run *run = gcnsim_trace_run_at(printer->trace, wave->run);
    if (printer->as_json) {
        print_json_line("step", run->number, step_as_json(printer, wave, step, line));
        return;
    }
    printf("(%u,%u,%u) wave %u step %" PRIu64 " ", wave->workgroup[0], wave->workgroup[1], wave->workgroup[2],
           wave->index, step->position.step);
    if (line && line->function)
        print_safely(stdout, "%s+0x%" PRIx64 ": %s", line->function, line->function_offset, step->text);
    else
        print_safely(stdout, "0x%" PRIx64 ": %s", step->pc, step->text);
    print_effects(stdout, run->target, step, (uint32_t)printer->lane);
    putchar('\n');
}

static bool shows_wave(const struct printer *printer, const gcnsim_trace_wave *wave) {
    bool shows = shows_run(printer, gcnsim_trace_run_at(printer->trace, wave->run)) &&
                 (printer->wave == ANY || printer->wave == wave->index);
    for (unsigned axis = 0; axis < 3; axis++)
        shows &= wave->workgroup[axis] >= printer->groups.first[axis] &&
                 wave->workgroup[axis] <= printer->groups.last[axis];
    return shows;
}

static gcnsim_status print_steps(struct printer *printer, gcnsim_error *error) {
    gcnsim_trace *trace = printer->trace;
    gcnsim_trace_wave wave = {0};
    const gcnsim_trace_line *lines = NULL;
    size_t line_count = 0;
    uint64_t wave_number = ANY;
    for (uint64_t order = 0; order < gcnsim_trace_describe(trace)->step_count && !ferror(stdout); order++) {
        gcnsim_trace_step step;
        TRY(gcnsim_trace_read_step_in_order(trace, order, &step, error));
        if (step.position.wave != wave_number) {
            wave_number = step.position.wave;
            TRY(gcnsim_trace_read_wave(trace, wave_number, &wave, error));
            advance_to_run(printer, wave.run);
            TRY(gcnsim_trace_read_listing(trace, wave.run, &lines, &line_count, error));
            TRY(gcnsim_trace_read_step_in_order(trace, order, &step, error)); // those may have dropped it
        }
        if (!shows_wave(printer, &wave))
            continue;
        print_step(printer, &wave, &step, line_starting_at(lines, line_count, step.pc));
        printer->steps_printed++;
    }
    return GCNSIM_OK;
}

static gcnsim_status read_filters(const struct invocation *invocation, struct printer *printer,
                                  gcnsim_error *error) {
    const char *groups = option_value(invocation, "--workgroup");
    printer->launch = printer->wave = printer->lane = ANY;
    TRY(read_number_option(invocation, "--launch", 1, INT64_MAX, &printer->launch, error));
    TRY(read_number_option(invocation, "--wave", 0, UINT32_MAX, &printer->wave, error));
    TRY(read_number_option(invocation, "--lane", 0, GCNSIM_LANES - 1, &printer->lane, error));
    if (parse_group_range(groups ? groups : "*,*,*", &printer->groups, error))
        return refuse(error, "--workgroup %s: %s", groups, error->message);
    printer->as_json = option_value(invocation, "--jsonl") != NULL;
    if (printer->as_json && invocation->json)
        return refuse(error, "give --json, for a summary, or --jsonl, for the steps, but not both");
    return GCNSIM_OK;
}

static gcnsim_status print_trace(struct printer *printer, bool only_summary, gcnsim_error *error) {
    const gcnsim_trace_summary *summary = gcnsim_trace_describe(printer->trace);
    signal(SIGPIPE, SIG_DFL); // `head` is the usual reader
    if (!only_summary)
        TRY(print_steps(printer, error));
    advance_to_run(printer, summary->run_count);
    if (only_summary && !printer->as_json)
        printf("%" PRIu64 " step%s of %" PRIu64 " wave%s, in %" PRIu64 " bytes\n", summary->step_count,
               plural(summary->step_count), summary->wave_count, plural(summary->wave_count), summary->size);
    fflush(stdout);
    if (!only_summary && summary->step_count && !printer->steps_printed)
        fputs("gcnsim: warning: no step of the trace fits these options\n", stderr);
    return GCNSIM_OK;
}

static gcnsim_status execute(const struct invocation *invocation, gcnsim_error *error) {
    struct printer printer = {0};
    gcnsim_status status = GCNSIM_OK;
    TRY(read_filters(invocation, &printer, error));
    TRY(gcnsim_trace_open(invocation->file, &printer.trace, error));
    if (invocation->json)
        add_summary_to_json(invocation->json, &printer);
    else
        status = print_trace(&printer, option_value(invocation, "--summary") != NULL, error);
    warn_of_extent(invocation->file, gcnsim_trace_describe(printer.trace));
    free_verdict(&printer.verdict);
    gcnsim_trace_close(printer.trace);
    return status;
}

static const struct command_option options[] = {
    {"--jsonl", NULL, "print JSON Lines: one object for each step, and for each launch's start and end"},
    {"--summary", NULL, "leave out the steps"},
    {"--launch", "N", "only this launch, counting from 1"},
    {"--workgroup", "X[,Y[,Z]]", "only this workgroup; each may be A-B or *"},
    {"--wave", "N", "only this wave of each workgroup, counting from 0"},
    {"--lane", "N", "only this lane's values and accesses"},
    {"--json", NULL, "print the summary as one JSON object"},
    {0},
};

const struct command trace_command = {
    .name = "trace",
    .summary = "print a trace that --trace recorded",
    .usage = "TRACE [options]",
    .options = options,
    .details =
        "Each step is one line, in the order in which the waves took turns. After the instruction come the\n"
        "registers that it wrote and its accesses, as ADDRESS=VALUE. One value stands for all lanes, and -\n"
        "for a lane that was off.\n"
        "\n"
        "Examples:\n"
        "  gcnsim trace run.trace --workgroup 3 --lane 37 | grep 'v3\\['\n",
    .execute = execute,
};
