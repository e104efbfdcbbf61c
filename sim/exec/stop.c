// Stops a wave with a finding, and chooses which stop to report when several workgroups have one.
#include "decoder/decoder.h"
#include "sim/exec/observe/finding_list.h"
#include "sim/exec/stage.h"
#include "sim/exec/worker.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

struct op *stop_wave(struct wave *wave, struct op *op, gcnsim_status status, struct rule rule, uint64_t lanes,
                     const char *format, ...) {
    gcnsim_finding *finding = &wave->worker->stop_finding;
    *finding =
        (gcnsim_finding){.check = rule.check, .rule = rule.name, .severity = rule.severity, .lanes = lanes};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->message, sizeof finding->message, format, arguments);
    va_end(arguments);
    wave->worker->stop_status = status;
    return leave_with(wave, op, EVENT_STOP);
}

struct op *stop_unsupported(struct wave *wave, struct op *op, const char *what) {
    return stop_wave(wave, op, GCNSIM_UNSUPPORTED, UNSUPPORTED_RULE, read_pair(wave, REG_EXEC),
                     "gcnsim cannot execute %s", what);
}

void append_lane_name(const struct wave *wave, uint64_t lanes, char *message, size_t size) {
    const struct stage *stage = dispatch_of(wave)->stage;
    if (!stage || !stage->name_lane || !lanes)
        return;
    char name[64];
    stage->name_lane(stage, wave, first_lane(lanes), name, sizeof name);
    int others = __builtin_popcountll(lanes) - 1;
    size_t length = strlen(message);
    if (others)
        snprintf(message + length, size - length, " (%s and %d more)", name, others);
    else
        snprintf(message + length, size - length, " (%s)", name);
}

void quote_instruction(const struct dispatch *dispatch, gcnsim_finding *finding) {
    struct instruction instruction;
    size_t size = 0;
    const uint8_t *code = code_at(dispatch, dispatch->code_base + finding->pc, &size);
    if (code && !decode_instruction(dispatch->target, code, size, &instruction))
        print_instruction(dispatch->target, &instruction, NULL, finding->instruction);
    else if (code && size >= 4)
        snprintf(finding->instruction, sizeof finding->instruction, ".long 0x%08x",
                 (unsigned)load_bytes(code, 4));
}

void place_finding(const struct wave *wave, uint64_t pc, uint64_t step, gcnsim_finding *finding) {
    const struct dispatch *dispatch = dispatch_of(wave);
    finding->pc = pc - dispatch->code_base;
    finding->has_wave = true;
    memcpy(finding->workgroup, wave->group->id, sizeof finding->workgroup);
    finding->wave = wave->index;
    finding->step = step;
    struct callers callers;
    list_callers(wave, step, &callers);
    finding->caller_count = callers.count;
    memcpy(finding->callers, callers.pcs, callers.count * sizeof *callers.pcs);
    append_lane_name(wave, finding->lanes, finding->message, sizeof finding->message);
    quote_instruction(dispatch, finding);
}

struct finding_site site_of_op(const struct wave *wave, const struct op *op, struct rule rule,
                               uint64_t lanes) {
    return (struct finding_site){
        rule, wave, op->pc, wave->steps + op->step, lanes, .cause = CAUSE_IS_SOURCE_LINE};
}

static void note_interrupted_wave(const struct wave *wave) {
    enum { MOST_PLACES = 8, BARRIER_SIZE = 4 };
    bool is_at_barrier = wave->event == EVENT_BARRIER;
    struct finding_site site = {WARNING_RULE("interrupt", "position"),
                                wave,
                                wave->pc - (is_at_barrier ? BARRIER_SIZE : 0),
                                wave->steps + !is_at_barrier,
                                read_pair(wave, REG_EXEC),
                                .cause = CAUSE_IS_SOURCE_LINE};
    if (!count_known_finding(site) && wave->worker->shared->places_noted++ < MOST_PLACES)
        note_finding(site, "a wave %s here",
                     is_at_barrier || wave->gws_ticket ? "was waiting" : "was running");
}

void note_interrupted_waves(struct worker *worker) {
    const struct dispatch *dispatch = worker->dispatch;
    uint64_t oldest = worker->resident->index;
    for (const struct workgroup *group = worker->resident; group; group = group->next)
        for (unsigned i = 0; i < group->wave_count && group->waves_alive; i++)
            if (group->waves[i].event != EVENT_END)
                note_interrupted_wave(&group->waves[i]);
    // merge_stop keeps the finding of the thread with the oldest workgroup. All workgroups before that one
    // have ended.
    struct group_finding stop = {{.check = "interrupt",
                                  .rule = "stop",
                                  .severity = GCNSIM_SEVERITY_ERROR,
                                  .pc = dispatch->entry - dispatch->code_base},
                                 oldest};
    snprintf(stop.finding.message, sizeof stop.finding.message,
             "the run was interrupted after the first %" PRIu64 " of %" PRIu64 " workgroups", stop.group,
             worker->shared->group_count);
    merge_stop(&worker->outcome, GCNSIM_INTERRUPTED, &stop);
}

// A wave that was interrupted or reached the step limit may only have been waiting for one that faulted, so
// any other stop outranks it.
static int rank(gcnsim_status status) {
    switch (status) {
    case GCNSIM_OK: return 0;
    case GCNSIM_INTERRUPTED:
    case GCNSIM_LIMIT: return 1;
    case GCNSIM_ERROR: return 3;
    default: return 2;
    }
}

void merge_stop(struct outcome *kept, gcnsim_status status, const struct group_finding *stop) {
    if (rank(status) > rank(kept->status) ||
        (rank(status) == rank(kept->status) && stop->group < kept->stop.group)) {
        kept->status = status;
        kept->stop = *stop;
    }
}
