// The part of the race check that looks within a wave: lanes of one store that put different values at one
// address. Hardware keeps one of them, and does not say which.
#include "sim/check/checks.h"
#include "sim/check/memory_checks.h"
#include "sim/effects/parts.h"

#include <inttypes.h>
#include <stdio.h>

// One address of each lane, of which ds_write2 has two.
struct lane_store {
    const uint32_t *rows; // the data
    unsigned first_byte, size;
    uint64_t lanes, lds_lanes;
    uint64_t addresses[WAVE_LANES];
};

static void start_store(const struct instruction_event *event, unsigned index, struct lane_store *store) {
    const struct isa_access *kind = &isa_operation(event->instruction->opcode)->access;
    store->rows = &event->wave->registers[operand_slot(&event->instruction->operands[ROLE_DATA0 + index])];
    store->first_byte = d16_shift(kind) / 8;
    store->size = kind->size;
    store->lanes = store->lds_lanes = 0;
}

// Up to four bytes of a lane's data, from a multiple of four on.
static uint32_t data_at(const struct lane_store *store, unsigned lane, unsigned byte) {
    return (uint32_t)bit_field(store->rows[(size_t)byte / 4 * WAVE_LANES + lane], 8 * store->first_byte,
                               8 * store->size);
}

static uint8_t byte_at(const struct lane_store *store, unsigned lane, uint64_t byte) {
    return (uint8_t)(data_at(store, lane, (unsigned)byte) >> byte % 4 * 8);
}

static bool disagree(const struct lane_store *store, unsigned low, unsigned high) {
    uint64_t distance = store->addresses[high] - store->addresses[low];
    if (distance >= store->size || (store->lds_lanes >> low ^ store->lds_lanes >> high) & 1)
        return false;
    for (uint64_t byte = distance; byte < store->size; byte++)
        if (byte_at(store, low, byte) != byte_at(store, high, byte - distance))
            return true;
    return false;
}

static void report(const struct instruction_event *event, const struct lane_store *store, uint64_t lanes,
                   unsigned first, unsigned second) {
    struct finding_site site = site_of(event, WARNING_RULE("race", "lanes"), lanes);
    uint64_t address = max_u64(store->addresses[first], store->addresses[second]);
    const struct region *region =
        store->lds_lanes >> first & 1 ? NULL : address_space_find(dispatch_of(event->wave)->memory, address);
    char place[sizeof region->label + 32];
    if (region)
        snprintf(place, sizeof place, "byte %" PRIu64 " of %s", address - region->base, region->label);
    else
        snprintf(place, sizeof place, "LDS address %" PRIu64, address);
    site.buffer = region ? region->base : 0;
    note_finding(site,
                 "lanes %u and %u store different values at %s, and only one of them stays; give each lane "
                 "its own address, or let one lane store",
                 first, second, place);
}

// Only pairs with a lane among `suspects` are tried.
static void check_pairs(const struct instruction_event *event, const struct lane_store *store,
                        uint64_t suspects) {
    uint64_t lanes = 0;
    unsigned first = 0, second = 0;
    FOR_EACH_LANE (lane, suspects) {
        FOR_EACH_LANE (other, store->lanes & ~(suspects & low_bits(lane + 1))) {
            if (!disagree(store, lane, other) && !disagree(store, other, lane))
                continue;
            if (!lanes) {
                first = min_u64(lane, other);
                second = max_u64(lane, other);
            }
            lanes |= lane_bit(lane) | lane_bit(other);
        }
    }
    if (lanes)
        report(event, store, lanes, first, second);
}

// Whether each lane, active or not, starts a little way after the end of the one before. The compiler
// vectorises the first loop.
static bool all_lanes_ascend(const struct wave_access *access) {
    enum { WHOLE_VECTORS = WAVE_LANES - 4, WIDEST_GAP = 1 << 24 }; // so that the gaps cannot add up to 2^32
    const uint32_t *offsets = access->offsets;
    uint32_t gaps = 0;
#pragma GCC unroll 16
    for (size_t lane = 0; lane < WHOLE_VECTORS; lane++)
        gaps |= offsets[lane + 1] - offsets[lane] - access->size;
    for (size_t lane = WHOLE_VECTORS; lane + 1 < WAVE_LANES; lane++)
        gaps |= offsets[lane + 1] - offsets[lane] - access->size;
    return gaps < WIDEST_GAP;
}

// Whether there are a few spans of lanes that lie one after another.
static bool has_few_ascending_spans(const struct wave_access *access) {
    enum { FEW_SPANS = 4 };
    uint64_t starts = span_starts(access), end = 0;
    if (access->repeating || starts & starts >> 1 & starts >> 2)
        return false;
    for (unsigned i = 0; starts && i < FEW_SPANS; i++, starts &= starts - 1) {
        struct lane_span span = span_at(access, first_lane(starts));
        if (span.offset < end)
            return false;
        end = (uint64_t)span.offset + span.size;
    }
    return !starts;
}

// A lane whose data is not in memory afterwards has lost to another lane, or to another thread's wave.
static uint64_t find_losers(const struct wave_access *access, const struct lane_store *store) {
    uint64_t losers = 0;
    if (store->size < 4) {
        FOR_EACH_LANE (lane, access->lanes)
            if (load_element(access->host + access->offsets[lane], store->size) != data_at(store, lane, 0))
                losers |= lane_bit(lane);
    }
    for (size_t dword = 0; dword < store->size / 4; dword++) {
        FOR_EACH_LANE (lane, access->lanes)
            if (load_bytes(access->host + access->offsets[lane] + 4 * dword, 4) !=
                store->rows[dword * WAVE_LANES + lane])
                losers |= lane_bit(lane);
    }
    return losers;
}

static __attribute__((noinline)) void check_wave_access(const struct instruction_event *event,
                                                        unsigned index) {
    const struct wave_access *access = &event->wave_accesses[index];
    if (access->space == GCNSIM_SPACE_SCRATCH || has_few_ascending_spans(access) ||
        all_lanes_ascend(access) || belongs_to_runtime(access->address))
        return;
    struct lane_store store;
    start_store(event, index, &store);
    uint64_t losers = find_losers(access, &store);
    if (!losers)
        return;
    store.lanes = access->lanes;
    store.lds_lanes = access->space == GCNSIM_SPACE_LDS ? ALL_LANES : 0;
    FOR_EACH_LANE (lane, access->lanes)
        store.addresses[lane] = access->address + access->offsets[lane];
    check_pairs(event, &store, losers);
}

// A lane takes part if the bytes of this address were all stored, one after another.
static __attribute__((noinline)) void check_listed(const struct instruction_event *event, unsigned index) {
    struct lane_store store;
    start_store(event, index, &store);
    uint8_t done[WAVE_LANES] = {0};
    uint64_t losers = 0;
    for (const gcnsim_access *access = event->accesses; access < event->accesses + event->access_count;
         access++) {
        unsigned lane = access->lane, byte = done[lane] - index * store.size;
        done[lane] += access->size;
        if (byte >= store.size)
            continue;
        if (!byte) {
            store.addresses[lane] = access->address;
            store.lanes |= lane_bit(lane);
            store.lds_lanes |= (uint64_t)(access->space == GCNSIM_SPACE_LDS) << lane;
        }
        if (access->is_dropped || access->space == GCNSIM_SPACE_GDS || is_in_scratch(event->wave, access) ||
            belongs_to_runtime(access->address) || access->address != store.addresses[lane] + byte)
            store.lanes &= ~lane_bit(lane);
        if (access->value_after != bit_field(data_at(&store, lane, byte), byte % 4 * 8, 8U * access->size))
            losers |= lane_bit(lane);
    }
    check_pairs(event, &store, losers & store.lanes);
}

static void check_store(void *state, const struct instruction_event *event) {
    (void)state;
    for (unsigned i = 0; i < event->wave_access_count; i++) {
        const struct wave_access *access = &event->wave_accesses[i];
        uint64_t others = access->lanes & ~access->following;
        if (others & (others - 1))
            check_wave_access(event, i);
    }
    if (event->wave_access_count || !event->access_count)
        return;
    check_listed(event, 0);
    if (isa_operation(event->instruction->opcode)->access.flags & ACCESS_TWO_ADDRESSES)
        check_listed(event, 1);
}

// From gfx942 a store with a scope is atomic or volatile, and so may race on purpose.
static bool has_scope(const struct instruction_event *event) {
    const int32_t *modifiers = event->instruction->modifiers;
    return isa_has(dispatch_of(event->wave)->target, FEATURE_CDNA3) &&
           (modifiers[MOD_GLC] || modifiers[MOD_SC1]);
}

static struct instruction_hooks describe(void *run, const struct instruction_event *event, void *note) {
    (void)run, (void)note;
    const struct isa_operation *operation = isa_operation(event->instruction->opcode);
    enum operand_kind data = event->instruction->operands[ROLE_DATA0].kind;
    bool applies = operation->access.kind == ACCESS_STORE && (data == OPERAND_VGPR || data == OPERAND_AGPR) &&
                   operation->family != FAMILY_SCRATCH && operation->family != FAMILY_IMAGE &&
                   !(operation->access.flags & ACCESS_FORMAT) && !has_scope(event);
    return after_access_hook(applies ? check_store : NULL);
}

const struct observer lane_stores_check = {.describe = describe, .takes_wave_accesses = true};
