// Findings: making them, placing them, and choosing among those of several workgroups.
#include "decoder/decoder.h"
#include "sim/exec/finding_list.h"
#include "sim/exec/stage.h"
#include "sim/exec/worker.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

struct op *stop_wave(struct wave *wave, struct op *op, gcnsim_status status, const char *check,
                     uint64_t lanes, const char *format, ...) {
    gcnsim_finding *finding = &wave->worker->stop_finding;
    *finding = (gcnsim_finding){.check = check, .severity = GCNSIM_SEVERITY_ERROR, .lanes = lanes};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->message, sizeof finding->message, format, arguments);
    va_end(arguments);
    wave->worker->stop_status = status;
    return leave_with(wave, op, EVENT_STOP);
}

struct op *stop_unsupported(struct wave *wave, struct op *op, const char *what) {
    return stop_wave(wave, op, GCNSIM_UNSUPPORTED, "unsupported", read_pair(wave, REG_EXEC),
                     "gcnsim cannot execute %s", what);
}

// Ends the message with the pixel or vertex of the first lane.
static void name_lanes(const struct wave *wave, gcnsim_finding *finding) {
    const struct stage *stage = dispatch_of(wave)->stage;
    if (!stage || !stage->name_lane || !finding->lanes)
        return;
    char name[64];
    stage->name_lane(stage, wave, first_lane(finding->lanes), name, sizeof name);
    int others = __builtin_popcountll(finding->lanes) - 1;
    size_t length = strlen(finding->message), room = sizeof finding->message - length;
    if (others)
        snprintf(finding->message + length, room, " (%s and %d more)", name, others);
    else
        snprintf(finding->message + length, room, " (%s)", name);
}

void place_finding(const struct wave *wave, uint64_t pc, uint64_t step, gcnsim_finding *finding) {
    const struct dispatch *dispatch = dispatch_of(wave);
    finding->pc = pc - dispatch->code_base;
    finding->has_wave = true;
    memcpy(finding->workgroup, wave->group->id, sizeof finding->workgroup);
    finding->wave = wave->index;
    finding->step = step;
    name_lanes(wave, finding);

    struct instruction instruction;
    size_t size = 0;
    const uint8_t *code = code_at(dispatch, pc, &size);
    if (code && !decode_instruction(dispatch->target, code, size, &instruction))
        print_instruction(dispatch->target, &instruction, NULL, finding->instruction);
    else if (code && size >= 4)
        snprintf(finding->instruction, sizeof finding->instruction, ".long 0x%08x",
                 (unsigned)load_bytes(code, 4));
}

void warn_of_wave(const struct wave *wave, const struct op *op, enum warning warning, const char *check,
                  uint64_t lanes, const char *message) {
    struct group_finding *kept = &wave->worker->outcome.warnings[warning];
    if (kept->finding.check && kept->group <= wave->group->index)
        return;
    *kept = (struct group_finding){{.check = check, .severity = GCNSIM_SEVERITY_WARNING, .lanes = lanes},
                                   wave->group->index};
    snprintf(kept->finding.message, sizeof kept->finding.message, "%s", message);
    place_finding(wave, op->pc, wave->steps + op->step, &kept->finding);
}

static void note_interrupted_wave(const struct wave *wave) {
    enum { MOST_PLACES = 8, BARRIER_SIZE = 4 };
    bool is_at_barrier = wave->event == EVENT_BARRIER;
    struct finding_site site = {"interrupt",
                                GCNSIM_SEVERITY_WARNING,
                                wave,
                                wave->pc - (is_at_barrier ? BARRIER_SIZE : 0),
                                wave->steps + !is_at_barrier,
                                read_pair(wave, REG_EXEC)};
    if (!count_known_finding(site) && wave->worker->team->places_noted++ < MOST_PLACES)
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
    // The thread with the oldest workgroup gets its finding reported, and all before that one have ended.
    struct group_finding stop = {{.check = "interrupt",
                                  .severity = GCNSIM_SEVERITY_ERROR,
                                  .pc = dispatch->entry - dispatch->code_base},
                                 oldest};
    snprintf(stop.finding.message, sizeof stop.finding.message,
             "the run was interrupted after the first %" PRIu64 " of %" PRIu64 " workgroups", stop.group,
             worker->team->group_count);
    merge_stop(&worker->outcome, GCNSIM_INTERRUPTED, &stop);
}

void merge_warning(struct group_finding *kept, const struct group_finding *other) {
    if (other->finding.check && (!kept->finding.check || other->group < kept->group))
        *kept = *other;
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
