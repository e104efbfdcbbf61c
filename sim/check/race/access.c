// The race check's work for one instruction: it classifies the accesses, applies the order that they create,
// and reports any race.
#include "sim/check/mention.h"
#include "sim/check/race/polling.h"
#include "sim/check/race/race.h"
#include "sim/exec/observe/finding_list.h"

#include <inttypes.h>
#include <stdio.h>

// Atomic and volatile accesses bypass the caches. Before gfx942, glc with slc only means non-temporal.
static bool is_coherent(const struct instruction *instruction) {
    const int32_t *modifiers = instruction->modifiers;
    return modifiers[MOD_SC1] || (modifiers[MOD_GLC] && !modifiers[MOD_SLC]);
}

void classify_accesses(const struct instruction_event *event, struct race_note *note) {
    const struct instruction *instruction = event->instruction;
    const struct isa_access *access = &isa_operation(instruction->opcode)->access;
    bool is_atomic = access->kind == ACCESS_ATOMIC;
    bool compares = is_compare_and_swap(access);
    bool is_polling = access->kind == ACCESS_LOAD && is_polling_load(dispatch_of(event->wave), event->pc);
    note->load_kinds[IN_LDS] = is_polling ? TOUCH_POLL : TOUCH_READ;
    bool is_atomic_load =
        is_coherent(instruction) &&
        !(access->kind == ACCESS_LOAD && is_load_of_update(dispatch_of(event->wave), event->pc));
    note->load_kinds[IN_GLOBAL] = is_polling || is_atomic_load ? TOUCH_POLL : TOUCH_READ;
    if (access->kind == ACCESS_LOAD || access->kind == ACCESS_STORE) {
        note->store_kinds[IN_LDS] = TOUCH_WRITE;
        note->store_kinds[IN_GLOBAL] = is_coherent(instruction) ? TOUCH_ATOMIC : TOUCH_WRITE;
    } else {
        note->store_kinds[IN_LDS] = note->store_kinds[IN_GLOBAL] =
            compares ? TOUCH_COMPARE_SWAP : TOUCH_ATOMIC;
        note->is_returning_atomic = instruction->operands[ROLE_DST].kind != OPERAND_NONE;
        note->may_take_lock =
            note->is_returning_atomic && (compares || (is_atomic && access->atomic == ATOMIC_SWAP));
    }
    note->lane_size = access->flags & ACCESS_FORMAT || !access->size ? 4 : access->size;
    note->pc = (uint32_t)(event->pc - dispatch_of(event->wave)->code_base);
}

void note_synchronisation(struct visit *visit, uint64_t channels, bool is_global) {
    bool is_poll = visit->touch.kind == TOUCH_POLL;
    if (is_poll || visit->note->is_returning_atomic) {
        flush_backlog(visit->group);
        visit->acquired[is_global] |= channels;
    }
    if (!is_poll)
        visit->released[is_global] |= channels;
    if (!is_poll && visit->note->may_take_lock)
        visit->group->lock_channels |= channels;
    if (visit->acquired[IN_GLOBAL] && !visit->has_waited) {
        wait_for_stores(visit->group);
        visit->has_waited = true;
    }
}

void note_race(struct visit *visit, uint64_t base, const struct conflict *conflict, uint64_t lanes,
               bool is_global) {
    struct race_group *group = visit->group;
    struct race *race = &visit->races[is_global];
    if (!race->lanes || race->rule.severity != GCNSIM_SEVERITY_ERROR) {
        struct rule rule = is_global ? rule_of_global_race(group->run->dispatch, &group->thread->purposes,
                                                           &visit->touch, conflict)
                                     : ERROR_RULE("race", "lds");
        if (!race->lanes || rule.severity == GCNSIM_SEVERITY_ERROR)
            *race = (struct race){0, base + first_lane(conflict->other.bytes), visit->touch, *conflict, rule};
    }
    race->lanes |= lanes;
    // The other store may have been an atomic release, so what its wave did before it is taken as ordered.
    if (is_global && visit->note->is_returning_atomic && conflict->other.kind == TOUCH_WRITE)
        acquire_store(&group->order, visit->touch.timestamp.wave, conflict->other.timestamp);
}

static const char *noun_for(const struct dispatch *dispatch, const struct touch *touch) {
    struct instruction instruction;
    if (touch->kind == TOUCH_READ)
        return "load";
    bool is_store =
        touch->kind == TOUCH_WRITE || (decode_at(dispatch, dispatch->code_base + touch->pc, &instruction) &&
                                       isa_operation(instruction.opcode)->access.kind == ACCESS_STORE);
    return is_store ? "store" : "atomic";
}

// A race can show at either of its accesses, and unrolled code has many of both. So races are merged by the
// source line of the write. Code without lines merges all races between two barriers, but keeps LDS loads
// apart from LDS writes, since each of those needs a barrier of its own.
static uint64_t cause_of(const struct race_group *group, const struct race *race, bool is_global) {
    const struct touch *own = &race->own, *other = &race->conflict.other;
    bool is_own = other->kind == TOUCH_READ || (own->kind != TOUCH_READ && own->pc < other->pc);
    gcnsim_location write = gcnsim_locate(group->run->dispatch->object, is_own ? own->pc : other->pc);
    if (write.file && write.line)
        return add_to_hash(add_to_hash(0, (uintptr_t)write.file), write.line);
    return group->barrier_pc + (is_global ? CAUSE_IS_RULE : own->kind == TOUCH_READ);
}

static __attribute__((noinline)) void report(const struct race_group *group,
                                             const struct instruction_event *event, const struct race *race,
                                             bool is_global) {
    struct finding_site site = site_of(event, race->rule, race->lanes);
    if (count_known_finding(site))
        return;
    site.cause = cause_of(group, race, is_global);
    const struct dispatch *dispatch = dispatch_of(event->wave);
    const struct touch *other = &race->conflict.other;
    char place[96], workgroup[64] = "";
    if (is_global) {
        const struct region *region = address_space_find(dispatch->memory, race->address);
        site.buffer = region->base;
        snprintf(place, sizeof place, "byte %" PRIu64 " of %.48s", race->address - region->base,
                 region->label);
    } else {
        snprintf(place, sizeof place, "LDS address %" PRIu64, race->address);
        site.subject = (struct finding_subject){.space = GCNSIM_SPACE_LDS, .address = race->address};
    }
    if (other->timestamp.group != race->own.timestamp.group) {
        uint32_t index = other->timestamp.group;
        uint32_t width = groups_along(&dispatch->geometry, 0), height = groups_along(&dispatch->geometry, 1);
        snprintf(workgroup, sizeof workgroup, "workgroup (%u,%u,%u), ", index % width, index / width % height,
                 index / width / height);
    }
    note_finding(site, "%s at %s races with the %s of %swave %u, lane %u, with no %s between them: %s",
                 noun_for(dispatch, &race->own), place, noun_for(dispatch, other), workgroup,
                 other->timestamp.wave, lane_at(other, first_lane(other->bytes)),
                 workgroup[0] ? "atomic hand-over" : "barrier",
                 cite_instruction(dispatch, dispatch->code_base + other->pc).text);
}

void check_accesses(struct race_group *group, const struct instruction_event *event) {
    unsigned wave = event->wave->index;
    struct visit visit; // not zeroed, since it is large and mostly unused
    visit.group = group;
    visit.note = event->note;
    visit.touch = (struct touch){.timestamp = next_timestamp(&group->order, wave), .pc = visit.note->pc};
    visit.has_waited = false;
    for (unsigned space = IN_LDS; space <= IN_GLOBAL; space++)
        visit.acquired[space] = visit.released[space] = visit.races[space].lanes = 0;
    if (!visit_wave_accesses(&visit, event)) {
        struct instruction_event listed = with_access_list(event);
        visit_access_list(&visit, &listed);
    }
    for (unsigned space = IN_LDS; space <= IN_GLOBAL; space++) {
        if (visit.races[space].lanes)
            report(group, event, &visit.races[space], space == IN_GLOBAL);
        if (visit.acquired[space])
            acquire_on(&group->order, wave, visit.acquired[space], space == IN_GLOBAL);
        if (visit.released[space])
            release_on(&group->order, wave, visit.released[space], space == IN_GLOBAL);
    }
}
