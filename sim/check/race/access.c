// The race check's work for one instruction: it classifies the accesses, applies the order that they create,
// and reports any race.
#include "sim/check/race/polling.h"
#include "sim/check/race/race.h"
#include "sim/effects/waits.h"
#include "sim/exec/observe/finding_list.h"

#include <inttypes.h>
#include <stdio.h>

// Atomic and volatile accesses bypass the caches. Before gfx942, glc with slc only means non-temporal.
static bool is_coherent(const struct instruction *instruction) {
    const int32_t *modifiers = instruction->modifiers;
    return modifiers[MOD_SC1] || (modifiers[MOD_GLC] && !modifiers[MOD_SLC]);
}

static void classify_atomic_read(const struct dispatch *dispatch, struct race_note *note) {
    unsigned operations = 0, uses = find_uses(dispatch, note->pc, NO_STORE);
    note->spins = is_polling_load(dispatch, dispatch->code_base + note->pc, &operations);
    unsigned enough = note->path == PATH_SCALAR ? 1U << CACHE_SCALAR_INVALIDATE : 1U << CACHE_INVALIDATE;
    note->loop_invalidates = operations & enough;
    note->reads_flag = note->spins || uses & USE_EQUALITY;
    note->reads_data = !note->reads_flag && !(uses & (USE_HIDDEN | USE_EXPECTED));
}

void classify_accesses(const struct dispatch *dispatch, const struct instruction *instruction,
                       struct race_note *note) {
    uint64_t pc = dispatch->code_base + note->pc;
    const struct isa_access *access = &isa_operation(instruction->opcode)->access;
    bool is_atomic = access->kind == ACCESS_ATOMIC;
    bool compares = is_compare_and_swap(access);
    bool is_polling = access->kind == ACCESS_LOAD && is_polling_load(dispatch, pc, NULL);
    note->load_kinds[IN_LDS] = is_polling ? TOUCH_POLL : TOUCH_READ;
    bool is_atomic_load =
        is_coherent(instruction) && !(access->kind == ACCESS_LOAD && is_load_of_update(dispatch, pc));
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
    note->cache_operation = cache_operation_of(instruction);
    note->is_load = access->kind == ACCESS_LOAD;
    note->is_store = access->kind == ACCESS_STORE;
    note->is_vector = counts_on_vmcnt(isa_operation(instruction->opcode));
    note->is_vector_write = note->is_vector && access->kind >= ACCESS_STORE;
    note->path = cache_path_of(dispatch->target, instruction);
    note->origin = origin_of_instruction(note->pc, note->path, note->is_store);
    note->is_plain_load =
        note->is_load && note->load_kinds[IN_GLOBAL] == TOUCH_READ && !loads_into_lds(instruction);
    note->is_plain_store = note->is_store && note->store_kinds[IN_GLOBAL] == TOUCH_WRITE;
    bool is_lds = isa_operation(instruction->opcode)->family == FAMILY_DS;
    if (!is_lds && (note->is_load ? note->load_kinds[IN_GLOBAL] == TOUCH_POLL : note->is_returning_atomic))
        classify_atomic_read(dispatch, note);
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

const char *noun_for(const struct dispatch *dispatch, const struct touch *touch) {
    struct instruction instruction;
    if (touch->kind == TOUCH_READ || touch->kind == TOUCH_WRITE)
        return touch->kind == TOUCH_READ ? "load" : "store";
    enum isa_access_kind kind = decode_at(dispatch, dispatch->code_base + touch->pc, &instruction)
                                    ? isa_operation(instruction.opcode)->access.kind
                                    : ACCESS_ATOMIC;
    return kind == ACCESS_LOAD ? "load" : kind == ACCESS_STORE ? "store" : "atomic";
}

struct mention mention_other_group(const struct group_order *order, const struct dispatch *dispatch,
                                   struct timestamp other) {
    struct mention mention = {""};
    uint32_t width = groups_along(&dispatch->geometry, 0), height = groups_along(&dispatch->geometry, 1);
    if (other.group != order->index)
        snprintf(mention.text, sizeof mention.text, "workgroup (%u,%u,%u), ", other.group % width,
                 other.group / width % height, other.group / width / height);
    return mention;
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
    struct mention place, workgroup = mention_other_group(&group->order, dispatch, other->timestamp);
    if (is_global) {
        const struct region *region = address_space_find(dispatch->memory, race->address);
        site.buffer = region->base;
        place = mention_byte(region, race->address);
    } else {
        snprintf(place.text, sizeof place.text, "LDS address %" PRIu64, race->address);
        site.subject = (struct finding_subject){.space = GCNSIM_SPACE_LDS, .address = race->address};
    }
    note_finding(site, "%s at %s races with the %s of %swave %u, lane %u, with no %s between them: %s",
                 noun_for(dispatch, &race->own), place.text, noun_for(dispatch, other), workgroup.text,
                 other->timestamp.wave, lane_at(other, first_lane(other->bytes)),
                 workgroup.text[0] ? "atomic hand-over" : "barrier",
                 cite_instruction(dispatch, dispatch->code_base + other->pc).text);
}

static void synchronise(const struct visit *visit, bool is_global) {
    struct race_group *group = visit->group;
    const struct race_note *note = visit->note;
    struct timestamp now = visit->touch.timestamp;
    if (visit->acquired[is_global]) {
        acquire_on(&group->order, now.wave, visit->acquired[is_global], is_global);
        note_acquire(&group->fences, now, is_global && note->is_vector);
        if (is_global && note->reads_flag)
            note_flag(&group->fences, now.wave, visit->words_start, visit->words_end, note->pc);
    }
    if (!visit->released[is_global])
        return;
    if (is_global)
        publish_release(&group->fences, now, visit->released[is_global], visit->words_start, note->pc);
    else
        publish_within_group(&group->fences, now.wave);
    release_on(&group->order, now.wave, visit->released[is_global], is_global);
}

void check_accesses(struct race_group *group, const struct instruction_event *event, struct timestamp now,
                    size_t done) {
    const struct race_note *note = event->note;
    struct visit visit; // not zeroed, since it is large and mostly unused
    visit.group = group;
    visit.note = note;
    visit.touch =
        (struct touch){.timestamp = now, .pc = note->pc, .is_store = note->is_store, .path = note->path};
    visit.has_waited = false;
    visit.words_start = UINT64_MAX;
    visit.words_end = visit.broken_lanes = visit.broken_halves = 0;
    for (unsigned space = IN_LDS; space <= IN_GLOBAL; space++)
        visit.acquired[space] = visit.released[space] = visit.races[space].lanes = 0;
    if (!event->wave_access_count || !visit_wave_accesses(&visit, event->wave_accesses + done,
                                                          event->wave_accesses + event->wave_access_count)) {
        struct instruction_event listed = with_access_list(event);
        visit_access_list(&visit, &listed);
    }
    if (visit.broken_halves)
        report_hand_overs(&visit, event);
    for (unsigned space = IN_LDS; space <= IN_GLOBAL; space++) {
        if (visit.races[space].lanes)
            report(group, event, &visit.races[space], space == IN_GLOBAL);
        if (visit.acquired[space] | visit.released[space])
            synchronise(&visit, space == IN_GLOBAL);
    }
}
