// The race check's view of one instruction: what kind each access is, which lines it touches, and the
// finding.
#include "sim/check/citation.h"
#include "sim/check/memory_checks.h"
#include "sim/check/mention.h"
#include "sim/check/race.h"
#include "sim/check/race_polling.h"
#include "sim/exec/finding_list.h"

#include <inttypes.h>
#include <stdio.h>

// Arrays of two are indexed by whether other workgroups can see the memory.
enum { NEAR, FAR };

struct race {
    uint64_t lanes, address;
    struct touch own, other;
};

struct visit {
    struct race_group *group;
    const struct instruction_event *event;
    enum touch_kind load_kinds[2], store_kinds[2];
    bool is_returning_atomic;
    bool may_take_lock; // a swap or compare-and-swap that returns
    bool has_waited;
    uint8_t lane_size;
    struct touch touch; // the fields that all its touches share, and then each in turn
    uint64_t acquired[2], released[2];
    struct race races[2];
};

static bool polls(struct race_group *group, uint64_t pc) {
    uint64_t *remembered = &group->thread->loads[pc / 4 % REMEMBERED_LOADS];
    if ((*remembered & ~UINT64_C(1)) != pc)
        *remembered = pc + is_polling_load(group->run->dispatch, pc);
    return *remembered & 1;
}

// Atomic and volatile accesses get past the caches. Before gfx942, glc with slc only means non-temporal.
static bool is_coherent(const struct instruction *instruction) {
    const int32_t *modifiers = instruction->modifiers;
    return modifiers[MOD_SC1] || (modifiers[MOD_GLC] && !modifiers[MOD_SLC]);
}

static void classify_instruction(struct visit *visit) {
    const struct instruction *instruction = visit->event->instruction;
    const struct isa_access *access = &isa_operation(instruction->opcode)->access;
    bool is_atomic = access->kind == ACCESS_ATOMIC;
    bool compares = is_atomic && (access->atomic == ATOMIC_CMPSWAP || access->atomic == ATOMIC_FCMPSWAP);
    bool is_polling = access->kind == ACCESS_LOAD && polls(visit->group, visit->event->pc);
    visit->load_kinds[NEAR] = is_polling ? TOUCH_POLL : TOUCH_READ;
    visit->load_kinds[FAR] = is_polling || is_coherent(instruction) ? TOUCH_POLL : TOUCH_READ;
    if (access->kind == ACCESS_LOAD || access->kind == ACCESS_STORE) {
        visit->store_kinds[NEAR] = TOUCH_WRITE;
        visit->store_kinds[FAR] = is_coherent(instruction) ? TOUCH_ATOMIC : TOUCH_WRITE;
    } else {
        visit->store_kinds[NEAR] = visit->store_kinds[FAR] = compares ? TOUCH_COMPARE_SWAP : TOUCH_ATOMIC;
        visit->is_returning_atomic = instruction->operands[ROLE_DST].kind != OPERAND_NONE;
        visit->may_take_lock =
            visit->is_returning_atomic && (compares || (is_atomic && access->atomic == ATOMIC_SWAP));
    }
    visit->lane_size = access->flags & ACCESS_FORMAT || !access->size ? 4 : access->size;
}

static enum touch_kind kind_of(const struct visit *visit, const gcnsim_access *access, bool is_far) {
    if (!access->is_write)
        return visit->load_kinds[is_far];
    if (visit->is_returning_atomic && access->value_before == access->value_after)
        return TOUCH_POLL;
    uint64_t locks = visit->group->lock_channels;
    if (locks && visit->store_kinds[is_far] == TOUCH_WRITE && locks & channel_of(access->address))
        return TOUCH_ATOMIC;
    return visit->store_kinds[is_far];
}

// The bytes of an access in the line at `base`.
static uint64_t bytes_in_line(const gcnsim_access *access, uint64_t base) {
    uint64_t bytes = low_bits(access->size);
    return access->address >= base ? bytes << (access->address - base) : bytes >> (base - access->address);
}

// Accesses in a row that touch one line in one way.
struct run {
    const gcnsim_access *first, *end;
    uint64_t base;
    bool is_far;
};

// Returns the bytes that it left as they were.
static uint64_t describe_write(struct touch *touch, const struct run *run) {
    uint64_t changed = 0, hash = 0;
    for (const gcnsim_access *access = run->first; access < run->end; access++) {
        uint64_t bytes = bytes_in_line(access, run->base);
        if (access == run->first || access->address != access[-1].address)
            hash = (hash + access->value_after) * UINT64_C(0x9e3779b97f4a7c15);
        if (access->value_before != access->value_after)
            changed |= bytes;
    }
    touch->value_hash = (uint32_t)(hash >> 32);
    return touch->bytes & ~changed;
}

static void note_synchronisation(struct visit *visit, const struct run *run) {
    uint64_t channels = 0;
    for (const gcnsim_access *access = run->first; access < run->end; access++)
        channels |= channel_of(access->address);
    bool is_poll = visit->touch.kind == TOUCH_POLL;
    if (is_poll || visit->is_returning_atomic)
        visit->acquired[run->is_far] |= channels;
    if (!is_poll)
        visit->released[run->is_far] |= channels;
    if (!is_poll && visit->may_take_lock)
        visit->group->lock_channels |= channels;
    if (visit->acquired[FAR] && !visit->has_waited) {
        wait_for_stores(visit->group);
        visit->has_waited = true;
    }
}

static void note_race(struct visit *visit, const struct run *run, const struct conflict *conflict) {
    struct race *race = &visit->races[run->is_far];
    if (!race->lanes)
        *race =
            (struct race){0, run->base + first_lane(conflict->other.bytes), visit->touch, conflict->other};
    for (const gcnsim_access *access = run->first; access < run->end; access++)
        if (bytes_in_line(access, run->base) & conflict->bytes)
            race->lanes |= lane_bit(access->lane);
}

static void check_run(struct visit *visit, const struct run *run) {
    struct race_group *group = visit->group;
    struct touch *touch = &visit->touch;
    if (touch->kind != TOUCH_READ && touch->kind != TOUCH_WRITE)
        note_synchronisation(visit, run);
    struct line *line = run->first->space == GCNSIM_SPACE_GDS ? NULL
                        : run->is_far ? global_line(group, max_u64(run->base, run->first->address))
                                      : &group->lds_lines[run->base / LINE_SIZE];
    if (!line)
        return;
    struct recorder recorder = {run->is_far ? &group->run->history : &group->lds,
                                run->is_far ? &group->thread->allotment : &group->lds_allotment,
                                &group->order};
    // What a lock in global memory is taken from may be an atomic store.
    if (touch->kind == TOUCH_POLL || (visit->may_take_lock && run->is_far))
        acquire_stores(&recorder, line, touch);
    if (touch->kind == TOUCH_POLL)
        return;
    struct conflict conflict;
    record_touch(&recorder, line, touch, touch->kind == TOUCH_WRITE ? describe_write(touch, run) : 0,
                 &conflict);
    if (conflict.bytes)
        note_race(visit, run, &conflict);
}

// A run takes in the accesses that repeat its bytes, and those that follow on, lane after lane.
static void extend_run(struct visit *visit, struct run *run, const gcnsim_access *end) {
    struct touch *touch = &visit->touch;
    const gcnsim_access *first = run->first;
    const uint64_t start = first->address, limit = run->base + LINE_SIZE;
    uint64_t reached = start + first->size;
    for (run->end = first + 1; run->end < end; run->end++) {
        const gcnsim_access *next = run->end;
        if (next->address - start > reached - start || next->address + next->size > limit ||
            next->space != first->space || next->is_dropped || next->is_write != first->is_write ||
            (next->is_write && kind_of(visit, next, run->is_far) != touch->kind))
            break;
        if (next->address + next->size <= reached)
            continue;
        if (next->address - start - (uint64_t)(next->lane - first->lane) * visit->lane_size >=
            visit->lane_size)
            break;
        reached = next->address + next->size;
    }
    touch->bytes = low_bits((unsigned)(reached - start)) << start % LINE_SIZE;
    if (reached - start > visit->lane_size) {
        touch->first_byte = start % LINE_SIZE;
        touch->lane_size = visit->lane_size;
    }
}

// Returns the first access that is left.
static const gcnsim_access *check_next_run(struct visit *visit, const gcnsim_access *first,
                                           const gcnsim_access *end) {
    struct touch *touch = &visit->touch;
    struct run run = {first, first + 1, first->address / LINE_SIZE * LINE_SIZE,
                      first->space != GCNSIM_SPACE_LDS};
    touch->kind = kind_of(visit, first, run.is_far);
    touch->first_byte = 0;
    touch->lane_size = LINE_SIZE;
    touch->first_lane = first->lane;
    if (first->address % LINE_SIZE + first->size > LINE_SIZE) {
        touch->bytes = bytes_in_line(first, run.base);
        check_run(visit, &run);
        run.base += LINE_SIZE;
        touch->bytes = bytes_in_line(first, run.base);
    } else {
        extend_run(visit, &run, end);
    }
    check_run(visit, &run);
    return run.end;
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

static void report(const struct instruction_event *event, const struct race *race, bool is_far) {
    struct finding_site site =
        site_of(event, "race", is_far ? GCNSIM_SEVERITY_WARNING : GCNSIM_SEVERITY_ERROR, race->lanes);
    if (count_known_finding(site))
        return;
    const struct dispatch *dispatch = dispatch_of(event->wave);
    const struct touch *other = &race->other;
    char place[96], group[64] = "";
    if (is_far) {
        const struct region *region = address_space_find(dispatch->memory, race->address);
        snprintf(place, sizeof place, "byte %" PRIu64 " of %.48s", race->address - region->base,
                 region->label);
    } else {
        snprintf(place, sizeof place, "LDS address %" PRIu64, race->address);
    }
    if (other->moment.group != race->own.moment.group) {
        uint32_t index = other->moment.group;
        uint32_t width = groups_along(&dispatch->geometry, 0), height = groups_along(&dispatch->geometry, 1);
        snprintf(group, sizeof group, "workgroup (%u,%u,%u), ", index % width, index / width % height,
                 index / width / height);
    }
    note_finding(site, "%s at %s races with the %s of %swave %u, lane %u, with no %s between them: %s",
                 noun_for(dispatch, &race->own), place, noun_for(dispatch, other), group, other->moment.wave,
                 lane_at(other, first_lane(other->bytes)), group[0] ? "atomic hand-over" : "barrier",
                 cite_instruction(dispatch, dispatch->code_base + other->pc).text);
}

void check_accesses(struct race_group *group, const struct instruction_event *event) {
    unsigned wave = event->wave->index;
    const gcnsim_access *access = event->accesses, *end = access + event->access_count;
    enum isa_family family = isa_operation(event->instruction->opcode)->family;
    if (family == FAMILY_SCRATCH && !event->instruction->modifiers[MOD_LDS] &&
        end[-1].space != GCNSIM_SPACE_LDS)
        return;
    struct visit visit = {.group = group, .event = event};
    visit.touch.moment = next_moment(&group->order, wave);
    visit.touch.pc = (uint32_t)(event->pc - group->run->dispatch->code_base);
    classify_instruction(&visit);
    while (access < end) {
        bool is_private = access->space == GCNSIM_SPACE_SCRATCH ||
                          (access->space == GCNSIM_SPACE_LDS && group->order.wave_count == 1);
        access = is_private || access->is_dropped ? access + 1 : check_next_run(&visit, access, end);
    }
    for (unsigned reach = NEAR; reach <= FAR; reach++) {
        if (visit.races[reach].lanes)
            report(event, &visit.races[reach], reach == FAR);
        if (visit.acquired[reach])
            acquire_on(&group->order, wave, visit.acquired[reach], reach == FAR);
        if (visit.released[reach])
            release_on(&group->order, wave, visit.released[reach], reach == FAR);
    }
}
