#include "debug/diff/internal.h"
#include "host/data/values.h"

#include <string.h>

static const gcnsim_finding *stopping_finding(const gcnsim_trace_run *run) {
    return has_ended(run->status) || !run->finding_count ? NULL : &run->findings[run->finding_count - 1];
}

// Returns whether the runs ended differently. Findings that let a run go on are no results.
static bool compare_endings(struct diff *diff) {
    const gcnsim_trace_run *a = diff->sides[0].run, *b = diff->sides[1].run;
    if (!a->has_ended || !b->has_ended)
        return false;
    const gcnsim_finding *stop_a = stopping_finding(a), *stop_b = stopping_finding(b);
    bool is_same = has_ended(a->status) ? has_ended(b->status)
                                        : a->status == b->status &&
                                              (!stop_a || !stop_b || !strcmp(stop_a->check, stop_b->check));
    if (!is_same)
        LIST_PUSH(diff->endings, ((struct ending){a->number, {a, b}}));
    else if (!has_ended(a->status))
        remark(diff, &diff->notes, "both runs stopped with the status '%s'", gcnsim_status_name(a->status));
    else if (a->finding_count != b->finding_count)
        remark(diff, &diff->notes, "the checks have %zu finding%s in %s, and %zu in %s", a->finding_count,
               a->finding_count == 1 ? "" : "s", diff->sides[0].path, b->finding_count, diff->sides[1].path);
    return !is_same;
}

static void note_setup(struct diff *diff) {
    const struct side *a = &diff->sides[0], *b = &diff->sides[1];
    if (strcmp(a->run->name, b->run->name) != 0)
        remark(diff, &diff->notes, "%s ran '%s', and %s ran '%s'", a->path, a->run->name, b->path,
               b->run->name);
    diff->is_by_pixel = a->stage->quad_count && b->stage->quad_count;
    diff->knows_formats = a->stage->stage && b->stage->stage;
    if (!diff->is_by_pixel &&
        memcmp(a->run->geometry.grid, b->run->geometry.grid, sizeof a->run->geometry.grid) != 0)
        remark(diff, &diff->notes, "the grids differ");
    if (diff->is_by_pixel && (a->stage->width != b->stage->width || a->stage->height != b->stage->height))
        remark(diff, &diff->notes, "the pictures differ in size");
}

// The step that is reported belongs to the first launch whose results differ, if any does.
static gcnsim_status compare_steps(struct diff *diff, bool differs, gcnsim_error *error) {
    if (diff->different_launches || (diff->first_step.is_found && !differs))
        return GCNSIM_OK;
    free_difference(&diff->first_step);
    return diff->is_same_code ? find_first_step(diff, &diff->first_step, error) : GCNSIM_OK;
}

static gcnsim_status compare_runs(struct diff *diff, struct run_pair pair, gcnsim_error *error) {
    for (unsigned i = 0; i < SIDES; i++) {
        struct side *side = &diff->sides[i];
        free_results(side);
        side->index = pair.runs[i];
        side->run = gcnsim_trace_run_at(side->trace, side->index);
        TRY(gcnsim_trace_read_stage(side->trace, side->index, &side->stage, error));
    }
    bool differs = false;
    note_setup(diff);
    TRY(has_same_code(diff, &diff->is_same_code, error));
    TRY(choose_waves(diff, error));
    TRY(collect_results(diff, error));
    TRY(compare_results(diff, &differs, error));
    differs |= compare_endings(diff);
    TRY(compare_steps(diff, differs, error));
    diff->launch_count++;
    diff->different_launches += differs;
    return GCNSIM_OK;
}

static gcnsim_status check_options_were_used(struct diff *diff, gcnsim_error *error) {
    const char *const *types = diff->options->types;
    for (unsigned i = 0; types[i]; i++)
        if (strchr(types[i], '=') && !(diff->used_types >> i & 1))
            return refuse(error, "--type %s: the traces have no buffer of that name", types[i]);
    if (diff->options->tolerance.is_set && !diff->has_floats && diff->tallies.count)
        add_word(&diff->notes, "the tolerance had no effect, since no result is known to hold floats; "
                               "--type gives a buffer's type");
    return GCNSIM_OK;
}

static gcnsim_status open_side(struct side *side, const char *path, gcnsim_error *error) {
    side->path = path;
    TRY(gcnsim_trace_open(path, &side->trace, error));
    return gcnsim_trace_describe(side->trace)->wave_count
               ? debugger_create(side->trace, &side->debugger, error)
               : GCNSIM_OK;
}

static gcnsim_status compare_traces(struct diff *diff, struct run_pairs *pairs, gcnsim_error *error) {
    for (unsigned i = 0; i < SIDES; i++)
        TRY(open_side(&diff->sides[i], diff->options->paths[i], error));
    TRY(pair_runs(diff, pairs, error));
    for (size_t i = 0; i < pairs->count; i++)
        TRY(compare_runs(diff, pairs->items[i], error));
    return check_options_were_used(diff, error);
}

static void free_diff(struct diff *diff) {
    for (unsigned i = 0; i < SIDES; i++) {
        free_results(&diff->sides[i]);
        debugger_destroy(diff->sides[i].debugger);
        gcnsim_trace_close(diff->sides[i].trace);
    }
    free_difference(&diff->first_result);
    free_difference(&diff->first_step);
    free_words(&diff->gaps);
    free_words(&diff->notes);
    free(diff->tallies.items);
    free(diff->endings.items);
    free(diff->exports);
}

gcnsim_status diff_traces(const struct diff_options *options, json_t *json, gcnsim_error *error) {
    struct diff diff = {.options = options, .exports = allocate(1, sizeof *diff.exports)};
    struct run_pairs pairs = {0};
    gcnsim_status status = compare_traces(&diff, &pairs, error);
    if (status == GCNSIM_OK)
        status = json ? add_report_to_json(&diff, json, error) : print_report(&diff, error);
    if (status == GCNSIM_OK && (results_differ(&diff) || diff.gaps.count)) {
        *error = (gcnsim_error){""};
        status = GCNSIM_FINDINGS;
    }
    free(pairs.items);
    free_diff(&diff);
    return status;
}
