// The cursor.
#include "debug/model/internal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static size_t padded(size_t size) {
    return round_up(size, sizeof(uint64_t));
}

static void *copy_to(uint8_t **room, const void *from, size_t size) {
    void *copy = *room;
    if (size)
        memcpy(copy, from, size);
    *room += padded(size);
    return copy;
}

static size_t change_size(const gcnsim_trace_change *change) {
    return sizeof(uint32_t) * (gcnsim_has_lanes(change->reg) ? GCNSIM_LANES : 1);
}

static size_t storage_size(const gcnsim_trace_step *step) {
    size_t size = padded(strlen(step->text) + 1) + padded(step->read_count * sizeof *step->reads) +
                  padded(step->write_count * sizeof *step->writes) +
                  padded(step->change_count * sizeof *step->changes) +
                  padded(step->access_count * sizeof *step->accesses);
    for (size_t i = 0; i < step->change_count; i++)
        size += 2 * padded(change_size(&step->changes[i]));
    return size;
}

gcnsim_status copy_step(gcnsim_trace *trace, gcnsim_trace_position position, struct step_copy *copy,
                        gcnsim_error *error) {
    gcnsim_trace_step step;
    TRY(gcnsim_trace_read_step(trace, position, &step, error));
    if (!buffer_reserve(&copy->storage, storage_size(&step)))
        exit_out_of_memory();
    uint8_t *room = copy->storage.bytes;
    step.text = copy_to(&room, step.text, strlen(step.text) + 1);
    step.reads = copy_to(&room, step.reads, step.read_count * sizeof *step.reads);
    step.writes = copy_to(&room, step.writes, step.write_count * sizeof *step.writes);
    step.accesses = copy_to(&room, step.accesses, step.access_count * sizeof *step.accesses);
    gcnsim_trace_change *changes = copy_to(&room, step.changes, step.change_count * sizeof *step.changes);
    for (size_t i = 0; i < step.change_count; i++) {
        changes[i].before = copy_to(&room, changes[i].before, change_size(&changes[i]));
        changes[i].after = copy_to(&room, changes[i].after, change_size(&changes[i]));
    }
    step.changes = changes;
    copy->step = step;
    return GCNSIM_OK;
}

static gcnsim_status read_snapshot(gcnsim_trace *trace, gcnsim_trace_position position,
                                   struct snapshot *snapshot, gcnsim_error *error) {
    struct cursor *cursor = &snapshot->cursor;
    TRY(gcnsim_trace_read_wave(trace, position.wave, &cursor->wave, error));
    if (position.step > cursor->wave.end_step)
        position.step = cursor->wave.end_step;
    if (position.step < cursor->wave.first_step)
        position.step = cursor->wave.first_step;
    cursor->position = position;
    cursor->run = gcnsim_trace_run_at(trace, cursor->wave.run);
    cursor->next = cursor->previous = NULL;
    if (position.step > cursor->wave.first_step) {
        TRY(copy_step(trace, (gcnsim_trace_position){position.wave, position.step - 1}, &snapshot->previous,
                      error));
        cursor->previous = &snapshot->previous.step;
    }
    if (position.step < cursor->wave.end_step) {
        TRY(copy_step(trace, position, &snapshot->next, error));
        cursor->next = &snapshot->next.step;
    }
    TRY(gcnsim_trace_read_state(trace, position, &snapshot->state, error));
    cursor->state = &snapshot->state;
    memcpy(&cursor->exec, gcnsim_trace_register(cursor->state, exec_register()), sizeof cursor->exec);
    return GCNSIM_OK;
}

static gcnsim_status move(struct debugger *debugger, gcnsim_trace *trace, gcnsim_trace_position position,
                          bool is_new_trace, gcnsim_error *error) {
    struct snapshot *snapshot = debugger->pending;
    TRY(read_snapshot(trace, position, snapshot, error));
    if (is_new_trace || snapshot->cursor.wave.run != debugger->listed_run) {
        struct listing listing;
        TRY(build_listing(trace, snapshot->cursor.wave.run, &listing, error));
        free_listing(&debugger->listing);
        debugger->listing = listing;
        debugger->listed_run = snapshot->cursor.wave.run;
    }
    // Front ends keep a pointer to the cursor, so it stays in one place.
    snapshot->cursor.lane = debugger->cursor.lane;
    debugger->cursor = snapshot->cursor;
    debugger->pending = debugger->current;
    debugger->current = snapshot;
    debugger->trace = trace;
    debugger->frame_number = NO_FRAME_CHOSEN;
    if (is_new_trace)
        clear_source_cache(&debugger->source);
    return GCNSIM_OK;
}

gcnsim_status debugger_go_to(struct debugger *debugger, gcnsim_trace_position position, gcnsim_error *error) {
    return move(debugger, debugger->trace, position, false, error);
}

static void forget_what_was_read(struct debugger *debugger) {
    forget_wave_io(debugger);
    free_verdict(&debugger->verdict);
    debugger->packed.position.step = 0;
    debugger->expecting_run = NULL;
}

gcnsim_status debugger_replace_trace(struct debugger *debugger, gcnsim_trace *trace, gcnsim_error *error) {
    if (!gcnsim_trace_describe(trace)->wave_count)
        return refuse(error, "the trace has no waves");
    TRY(move(debugger, trace, (gcnsim_trace_position){0, 0}, true, error));
    forget_what_was_read(debugger);
    for (size_t i = debugger->breakpoints.count; i-- > 0;) {
        struct breakpoint *point = &debugger->breakpoints.items[i];
        point->wave = 0;
        point->variable = NULL;
        if (point->is_watchpoint && !(point->location.is_memory && is_global(point->location.span.space)))
            delete_breakpoint(debugger, point->number);
    }
    return GCNSIM_OK;
}

gcnsim_status debugger_create(gcnsim_trace *trace, struct debugger **debugger, gcnsim_error *error) {
    struct debugger *created = allocate(1, sizeof *created);
    created->current = &created->snapshots[0];
    created->pending = &created->snapshots[1];
    gcnsim_status status = debugger_replace_trace(created, trace, error);
    if (status != GCNSIM_OK)
        debugger_destroy(created);
    *debugger = status == GCNSIM_OK ? created : NULL;
    return status;
}

void debugger_destroy(struct debugger *debugger) {
    if (!debugger)
        return;
    while (debugger->breakpoints.count)
        delete_breakpoint(debugger, debugger->breakpoints.items[0].number);
    free(debugger->breakpoints.items);
    for (size_t i = 0; i < 2; i++) {
        free(debugger->snapshots[i].next.storage.bytes);
        free(debugger->snapshots[i].previous.storage.bytes);
    }
    forget_what_was_read(debugger);
    free(debugger->examined.storage.bytes);
    free_listing(&debugger->listing);
    clear_source_cache(&debugger->source);
    free(debugger);
}

void debugger_on_interrupt(struct debugger *debugger, interrupt_callback *callback, void *context) {
    debugger->is_interrupted = callback;
    debugger->interrupt_context = context;
}

gcnsim_trace *debugger_trace(const struct debugger *debugger) {
    return debugger->trace;
}

const struct cursor *debugger_cursor(const struct debugger *debugger) {
    return &debugger->cursor;
}

gcnsim_status refuse_lane(uint64_t lane, gcnsim_error *error) {
    return refuse(error, "there is no lane %" PRIu64 "; a wave has lanes 0 to %d", lane, GCNSIM_LANES - 1);
}

gcnsim_status debugger_set_lane(struct debugger *debugger, uint64_t lane, gcnsim_error *error) {
    if (lane >= GCNSIM_LANES)
        return refuse_lane(lane, error);
    debugger->cursor.lane = (uint32_t)lane;
    return GCNSIM_OK;
}

bool is_finding_of(const gcnsim_finding *finding, const gcnsim_trace_wave *wave) {
    return finding->has_wave && finding->wave == wave->index &&
           !memcmp(finding->workgroup, wave->workgroup, sizeof wave->workgroup) &&
           finding->step >= wave->first_step && finding->step <= wave->end_step;
}

bool debugger_locate_finding(struct debugger *debugger, uint64_t run, const gcnsim_finding *finding,
                             gcnsim_trace_position *position) {
    gcnsim_error error;
    gcnsim_trace_wave wave;
    if (!finding->has_wave ||
        gcnsim_trace_find_workgroup(debugger->trace, run, finding->workgroup, &position->wave, &error))
        return false;
    position->wave += finding->wave;
    position->step = finding->step;
    return !gcnsim_trace_read_wave(debugger->trace, position->wave, &wave, &error) &&
           is_finding_of(finding, &wave);
}

void select_lane_among(struct debugger *debugger, uint64_t lanes) {
    if (lanes && !(lanes >> debugger->cursor.lane & 1))
        debugger->cursor.lane = (uint32_t)__builtin_ctzll(lanes);
}

gcnsim_status debugger_go_to_finding(struct debugger *debugger, uint64_t run, const gcnsim_finding *finding,
                                     gcnsim_error *error) {
    gcnsim_trace_position position;
    if (!finding->has_wave)
        return refuse(error, "this finding is about the whole run, and has no step");
    if (!debugger_locate_finding(debugger, run, finding, &position))
        return refuse(error, "the trace does not have step %" PRIu64 " of workgroup (%u,%u,%u), wave %u",
                      finding->step, finding->workgroup[0], finding->workgroup[1], finding->workgroup[2],
                      finding->wave);
    TRY(debugger_go_to(debugger, position, error));
    select_lane_among(debugger, finding->lanes);
    return GCNSIM_OK;
}
