// Finds a spot in a trace, and records it if the trace has left it out.
#include "debug/open/recording.h"
#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/data/values.h"
#include "host/session/tracing.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

// What is recorded of a long wave before the step that was asked for.
enum { LEAD_IN = 20000 };

struct spot spot_of_cursor(const struct cursor *cursor) {
    const uint32_t *id = cursor->wave.workgroup;
    return (struct spot){
        cursor->run->number, true, {id[0], id[1], id[2]}, cursor->wave.index, cursor->position.step};
}

struct spot spot_of_finding(const gcnsim_trace_run *run, const gcnsim_finding *finding) {
    const uint32_t *id = finding->workgroup;
    return (struct spot){run->number, true, {id[0], id[1], id[2]}, finding->wave, finding->step};
}

gcnsim_status parse_workgroup(const char *text, struct spot *spot, gcnsim_error *error) {
    gcnsim_group_range range;
    TRY(parse_group_range(text, &range, error));
    if (memcmp(range.first, range.last, sizeof range.first) != 0)
        return refuse(error, "give one workgroup, and no range");
    memcpy(spot->workgroup, range.first, sizeof spot->workgroup);
    spot->has_workgroup = true;
    return GCNSIM_OK;
}

gcnsim_status parse_step(const char *text, struct spot *spot, gcnsim_error *error) {
    spot->step = LAST_STEP;
    return strcasecmp(text, "end") != 0 ? parse_count(text, 1, INT64_MAX, &spot->step, error) : GCNSIM_OK;
}

gcnsim_status check_wave_index(uint64_t index, const gcnsim_trace_wave *member, gcnsim_error *error) {
    if (index >= member->group_size)
        return refuse(error, "there is no wave %" PRIu64 "; the workgroup has %u wave%s, from 0", index,
                      member->group_size, plural(member->group_size));
    return GCNSIM_OK;
}

static bool has_finding_at(const gcnsim_trace_run *run, const struct spot *spot) {
    for (size_t i = 0; i < run->finding_count; i++) {
        const gcnsim_finding *finding = &run->findings[i];
        if (finding->has_wave && finding->wave == spot->wave && finding->step == spot->step &&
            !memcmp(finding->workgroup, spot->workgroup, sizeof spot->workgroup))
            return true;
    }
    return false;
}

static bool is_in_grid(const gcnsim_trace_run *run, const uint32_t workgroup[3]) {
    return workgroup[0] < groups_along(run, 0) && workgroup[1] < groups_along(run, 1) &&
           workgroup[2] < groups_along(run, 2);
}

// Returns false if the trace lacks the launch that the spot names.
static bool choose_run(const gcnsim_trace *trace, const struct spot *spot, uint64_t *chosen) {
    const gcnsim_trace_run *run;
    int best = -1;
    for (uint64_t i = 0; (run = gcnsim_trace_run_at(trace, i)); i++) {
        int fit =
            4 * has_finding_at(run, spot) + 2 * is_in_grid(run, spot->workgroup) + (run->wave_count > 0);
        if (fit > best && (!spot->launch || run->number == spot->launch)) {
            best = fit;
            *chosen = i;
        }
    }
    return best >= 0;
}

enum lack { LACKS_NOTHING, LACKS_LAUNCH, LACKS_WORKGROUP, LACKS_STEP };

struct lookup {
    struct spot spot; // with what it left open filled in
    gcnsim_trace_position position;
    enum lack lack; // after a failure: what another recording might have
};

static gcnsim_status look_up_step(gcnsim_trace *trace, struct lookup *lookup, gcnsim_error *error) {
    gcnsim_trace_wave wave;
    uint64_t step = lookup->spot.step;
    TRY(gcnsim_trace_read_wave(trace, lookup->position.wave, &wave, error));
    lookup->position.step = step == LAST_STEP ? wave.end_step : step ? step : wave.first_step;
    if (lookup->position.step >= wave.first_step && lookup->position.step <= wave.end_step)
        return GCNSIM_OK;
    bool is_whole = gcnsim_trace_describe(trace)->extent == GCNSIM_TRACE_WHOLE;
    if (step > wave.end_step && (wave.has_ended || is_whole))
        return refuse(error, "there is no step %" PRIu64 "; that wave ran %" PRIu64, step, wave.end_step - 1);
    lookup->lack = LACKS_STEP;
    return refuse(error,
                  "the trace has that wave from step %" PRIu64 " to step %" PRIu64 ", but not step %" PRIu64,
                  wave.first_step, wave.end_step, step);
}

static gcnsim_status look_up_workgroup(gcnsim_trace *trace, uint64_t run_index, struct lookup *lookup,
                                       gcnsim_error *error) {
    const gcnsim_trace_run *run = gcnsim_trace_run_at(trace, run_index);
    struct spot *spot = &lookup->spot;
    const uint32_t *id = spot->workgroup;
    if (!is_in_grid(run, id))
        return refuse(error, "there is no workgroup (%u,%u,%u); the last is (%u,%u,%u)", id[0], id[1], id[2],
                      groups_along(run, 0) - 1, groups_along(run, 1) - 1, groups_along(run, 2) - 1);
    lookup->position.wave = run->first_wave;
    if (!spot->has_workgroup && run->wave_count)
        return GCNSIM_OK;
    gcnsim_status status = gcnsim_trace_find_workgroup(trace, run_index, id, &lookup->position.wave, error);
    spot->has_workgroup = true;
    lookup->lack = status ? LACKS_WORKGROUP : LACKS_NOTHING;
    return status;
}

static gcnsim_status look_up(gcnsim_trace *trace, struct lookup *lookup, gcnsim_error *error) {
    struct spot *spot = &lookup->spot;
    uint64_t run;
    gcnsim_trace_wave first;
    lookup->lack = choose_run(trace, spot, &run) ? LACKS_NOTHING : LACKS_LAUNCH;
    if (lookup->lack)
        return refuse(error, "the trace does not have launch %" PRIu64, spot->launch);
    spot->launch = gcnsim_trace_run_at(trace, run)->number;
    TRY(look_up_workgroup(trace, run, lookup, error));
    TRY(gcnsim_trace_read_wave(trace, lookup->position.wave, &first, error));
    spot->has_workgroup = true;
    memcpy(spot->workgroup, first.workgroup, sizeof spot->workgroup);
    TRY(check_wave_index(spot->wave, &first, error));
    lookup->position.wave += spot->wave;
    return look_up_step(trace, lookup, error);
}

// Each recording takes in less than the one before, and so reaches further.
static gcnsim_status record_spot(const struct opening *opening, struct lookup *lookup, gcnsim_trace **trace,
                                 gcnsim_error *error) {
    const struct spot *spot = &lookup->spot;
    uint64_t step = spot->step == LAST_STEP || !spot->step ? 1 : spot->step;
    const uint64_t first_steps[] = {1, step > LEAD_IN ? step - LEAD_IN : 1, step};
    // A step that is far into a wave would not fit in a recording from its start.
    size_t attempt = step > UINT64_C(50) * LEAD_IN;
    lookup->spot.has_workgroup = true;
    fprintf(stderr, "gcnsim: recording workgroup (%u,%u,%u)\n", spot->workgroup[0], spot->workgroup[1],
            spot->workgroup[2]);
    for (; attempt < sizeof first_steps / sizeof *first_steps; attempt++) {
        TRY(record_again(opening, spot, first_steps[attempt], trace, error));
        if (look_up(*trace, lookup, error) == GCNSIM_OK)
            return GCNSIM_OK;
        bool is_whole = gcnsim_trace_describe(*trace)->extent == GCNSIM_TRACE_WHOLE;
        gcnsim_trace_close(*trace);
        if (lookup->lack == LACKS_WORKGROUP && is_whole && attempt)
            return refuse(error, "no wave of that workgroup gets to step %" PRIu64, step);
        if (lookup->lack == LACKS_WORKGROUP && is_whole)
            return refuse(error, "the launch was stopped before that workgroup started");
        if (lookup->lack != LACKS_STEP)
            break;
    }
    return GCNSIM_ERROR;
}

static gcnsim_status adopt_trace(struct opening *opening, gcnsim_trace *trace, gcnsim_error *error) {
    gcnsim_status status = opening->debugger ? debugger_replace_trace(opening->debugger, trace, error)
                                             : debugger_create(trace, &opening->debugger, error);
    if (trace != opening->trace)
        gcnsim_trace_close(status ? trace : opening->trace);
    TRY(status);
    opening->trace = trace;
    opening->recording_count++;
    return GCNSIM_OK;
}

gcnsim_status go_to_spot(struct opening *opening, struct spot spot, gcnsim_error *error) {
    struct lookup lookup = {.spot = spot};
    gcnsim_trace *trace = opening->trace;
    if (look_up(trace, &lookup, error) != GCNSIM_OK) {
        if (!lookup.lack || !can_record_again(opening))
            return GCNSIM_ERROR;
        TRY(record_spot(opening, &lookup, &trace, error));
    }
    if (!opening->debugger || trace != opening->trace)
        TRY(adopt_trace(opening, trace, error));
    return debugger_go_to(opening->debugger, lookup.position, error);
}
