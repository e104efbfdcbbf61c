// Finds a position in a trace, and records it if the trace has left it out.
#include "debug/open/recording.h"
#include "host/base/text.h"
#include "host/data/values.h"
#include "host/session/tracing.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

// How many steps of a long wave are recorded before the requested one.
enum { STEPS_BEFORE = 20000 };

struct user_position position_of_cursor(const struct cursor *cursor) {
    const uint32_t *id = cursor->wave.workgroup;
    return (struct user_position){
        cursor->run->number, true, {id[0], id[1], id[2]}, cursor->wave.index, cursor->position.step};
}

struct user_position position_of_finding(const gcnsim_trace_run *run, const gcnsim_finding *finding) {
    const uint32_t *id = finding->workgroup;
    return (struct user_position){run->number, true, {id[0], id[1], id[2]}, finding->wave, finding->step};
}

gcnsim_status parse_workgroup(const char *text, struct user_position *where, gcnsim_error *error) {
    gcnsim_group_range range;
    TRY(parse_group_range(text, &range, error));
    if (memcmp(range.first, range.last, sizeof range.first) != 0)
        return refuse(error, "give one workgroup, and no range");
    memcpy(where->workgroup, range.first, sizeof where->workgroup);
    where->has_workgroup = true;
    return GCNSIM_OK;
}

gcnsim_status parse_step(const char *text, struct user_position *where, gcnsim_error *error) {
    where->step = LAST_STEP;
    return strcasecmp(text, "end") != 0 ? parse_count(text, 1, INT64_MAX, &where->step, error) : GCNSIM_OK;
}

gcnsim_status check_wave_index(uint64_t index, const gcnsim_trace_wave *member, gcnsim_error *error) {
    if (index >= member->group_size)
        return refuse(error, "there is no wave %" PRIu64 "; the workgroup has %u wave%s, from 0", index,
                      member->group_size, plural(member->group_size));
    return GCNSIM_OK;
}

static bool has_finding_at(const gcnsim_trace_run *run, const struct user_position *where) {
    for (size_t i = 0; i < run->finding_count; i++) {
        const gcnsim_finding *finding = &run->findings[i];
        if (finding->has_wave && finding->wave == where->wave && finding->step == where->step &&
            !memcmp(finding->workgroup, where->workgroup, sizeof where->workgroup))
            return true;
    }
    return false;
}

static bool is_in_grid(const gcnsim_trace_run *run, const uint32_t workgroup[3]) {
    return workgroup[0] < groups_along(run, 0) && workgroup[1] < groups_along(run, 1) &&
           workgroup[2] < groups_along(run, 2);
}

// Picks the run that best fits the position. Returns false if the trace lacks the launch that it names.
static bool choose_run(const gcnsim_trace *trace, const struct user_position *where, uint64_t *chosen) {
    const gcnsim_trace_run *run;
    int best = -1;
    for (uint64_t i = 0; (run = gcnsim_trace_run_at(trace, i)); i++) {
        int fit =
            4 * has_finding_at(run, where) + 2 * is_in_grid(run, where->workgroup) + (run->wave_count > 0);
        if (fit > best && (!where->launch || run->number == where->launch)) {
            best = fit;
            *chosen = i;
        }
    }
    return best >= 0;
}

enum missing { MISSING_NOTHING, MISSING_LAUNCH, MISSING_WORKGROUP, MISSING_STEP };

struct lookup {
    struct user_position where; // the lookup fills in the launch and the workgroup if they were not given
    gcnsim_trace_position position;
    enum missing missing; // after a failure: what another recording might have
};

static gcnsim_status look_up_step(gcnsim_trace *trace, struct lookup *lookup, gcnsim_error *error) {
    gcnsim_trace_wave wave;
    uint64_t step = lookup->where.step;
    TRY(gcnsim_trace_read_wave(trace, lookup->position.wave, &wave, error));
    lookup->position.step = step == LAST_STEP ? wave.end_step : step ? step : wave.first_step;
    if (lookup->position.step >= wave.first_step && lookup->position.step <= wave.end_step)
        return GCNSIM_OK;
    bool is_whole = gcnsim_trace_describe(trace)->extent == GCNSIM_TRACE_WHOLE;
    if (step > wave.end_step && (wave.has_ended || is_whole))
        return refuse(error, "there is no step %" PRIu64 "; that wave ran %" PRIu64, step, wave.end_step - 1);
    lookup->missing = MISSING_STEP;
    return refuse(error,
                  "the trace has that wave from step %" PRIu64 " to step %" PRIu64 ", but not step %" PRIu64,
                  wave.first_step, wave.end_step, step);
}

static gcnsim_status look_up_workgroup(gcnsim_trace *trace, uint64_t run_index, struct lookup *lookup,
                                       gcnsim_error *error) {
    const gcnsim_trace_run *run = gcnsim_trace_run_at(trace, run_index);
    struct user_position *where = &lookup->where;
    const uint32_t *id = where->workgroup;
    if (!is_in_grid(run, id))
        return refuse(error, "there is no workgroup (%u,%u,%u); the last is (%u,%u,%u)", id[0], id[1], id[2],
                      groups_along(run, 0) - 1, groups_along(run, 1) - 1, groups_along(run, 2) - 1);
    lookup->position.wave = run->first_wave;
    if (!where->has_workgroup && run->wave_count)
        return GCNSIM_OK;
    gcnsim_status status = gcnsim_trace_find_workgroup(trace, run_index, id, &lookup->position.wave, error);
    where->has_workgroup = true;
    lookup->missing = status ? MISSING_WORKGROUP : MISSING_NOTHING;
    return status;
}

static gcnsim_status look_up(gcnsim_trace *trace, struct lookup *lookup, gcnsim_error *error) {
    struct user_position *where = &lookup->where;
    uint64_t run;
    gcnsim_trace_wave first;
    lookup->missing = choose_run(trace, where, &run) ? MISSING_NOTHING : MISSING_LAUNCH;
    if (lookup->missing)
        return refuse(error, "the trace does not have launch %" PRIu64, where->launch);
    where->launch = gcnsim_trace_run_at(trace, run)->number;
    TRY(look_up_workgroup(trace, run, lookup, error));
    TRY(gcnsim_trace_read_wave(trace, lookup->position.wave, &first, error));
    where->has_workgroup = true;
    memcpy(where->workgroup, first.workgroup, sizeof where->workgroup);
    TRY(check_wave_index(where->wave, &first, error));
    lookup->position.wave += where->wave;
    return look_up_step(trace, lookup, error);
}

// If a recording hits its size limit before the requested step, the next attempt starts closer to that step.
static gcnsim_status record_position(const struct debug_session *session, struct lookup *lookup,
                                     gcnsim_trace **trace, gcnsim_error *error) {
    const struct user_position *where = &lookup->where;
    uint64_t step = where->step == LAST_STEP || !where->step ? 1 : where->step;
    const uint64_t first_steps[] = {1, step > STEPS_BEFORE ? step - STEPS_BEFORE : 1, step};
    // A step that is far into a wave would not fit in a recording from its start.
    size_t attempt = step > UINT64_C(50) * STEPS_BEFORE;
    lookup->where.has_workgroup = true;
    fprintf(stderr, "gcnsim: recording workgroup (%u,%u,%u)\n", where->workgroup[0], where->workgroup[1],
            where->workgroup[2]);
    for (; attempt < COUNT_OF(first_steps); attempt++) {
        TRY(record_again(session, where, first_steps[attempt], trace, error));
        if (look_up(*trace, lookup, error) == GCNSIM_OK)
            return GCNSIM_OK;
        bool is_whole = gcnsim_trace_describe(*trace)->extent == GCNSIM_TRACE_WHOLE;
        gcnsim_trace_close(*trace);
        if (lookup->missing == MISSING_WORKGROUP && is_whole && attempt)
            return refuse(error, "no wave of that workgroup gets to step %" PRIu64, step);
        if (lookup->missing == MISSING_WORKGROUP && is_whole)
            return refuse(error, "the launch was stopped before that workgroup started");
        if (lookup->missing != MISSING_STEP)
            break;
    }
    return GCNSIM_ERROR;
}

static gcnsim_status adopt_trace(struct debug_session *session, gcnsim_trace *trace, gcnsim_error *error) {
    gcnsim_status status = session->debugger ? debugger_replace_trace(session->debugger, trace, error)
                                             : debugger_create(trace, &session->debugger, error);
    if (trace != session->trace)
        gcnsim_trace_close(status ? trace : session->trace);
    TRY(status);
    session->trace = trace;
    session->recording_count++;
    return GCNSIM_OK;
}

gcnsim_status go_to_position(struct debug_session *session, struct user_position where, gcnsim_error *error) {
    struct lookup lookup = {.where = where};
    gcnsim_trace *trace = session->trace;
    if (look_up(trace, &lookup, error) != GCNSIM_OK) {
        if (!lookup.missing || !can_record_again(session))
            return GCNSIM_ERROR;
        TRY(record_position(session, &lookup, &trace, error));
    }
    if (!session->debugger || trace != session->trace)
        TRY(adopt_trace(session, trace, error));
    return debugger_go_to(session->debugger, lookup.position, error);
}
