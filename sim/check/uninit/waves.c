// Follows undefined bits to and from memory for a whole wave's access at a time. These are the fast paths for
// what memory.c does one access at a time.
#include "sim/check/uninit/memory.h"

#include <assert.h>

// The first byte from `offset` on that has an undefined bit, or else `end`.
static inline uint32_t skip_defined(const struct memory_shadow *memory, uint32_t offset, uint32_t end) {
    for (; offset < end; offset += 8) {
        uint64_t undefined = undefined_bits(memory, offset, 8);
        if (undefined)
            return (uint32_t)min_u64(offset + first_lane(undefined) / 8, end);
    }
    return end;
}

// The shadow of the memory that an access reaches, or NULL where all counts as written. `start` becomes the
// place of the access's offset 0.
static inline struct memory_shadow *memory_of(const struct tracker *tracker, const struct wave_access *access,
                                              uint32_t *start) {
    *start = 0;
    if (access->space != GCNSIM_SPACE_SCRATCH)
        return access->space == GCNSIM_SPACE_LDS ? tracker->lds : NULL;
    *start = (uint32_t)(access->address - tracker->event->wave->scratch_address);
    return &tracker->wave->scratch;
}

// Marks what a store writes as defined. Returns false if any other access finds undefined bits.
static bool move_defined_wave(struct memory_shadow *memory, const struct wave_access *access,
                              uint32_t start) {
    uint32_t end = start + (uint32_t)end_offset_of(access);
    if (access->kind == ACCESS_STORE)
        memory->written_end = (uint32_t)max_u64(memory->written_end, end);
    else if (end > memory->defined_end)
        memory->defined_end = skip_defined(memory, memory->defined_end, end);
    if (end <= memory->defined_end)
        return true;
    FOR_EACH_LANE (lane, span_starts(access)) {
        struct lane_span span = span_at(access, lane);
        for (unsigned step = 0; step <= last_chunk_at(access); step += access->dword_stride) {
            uint32_t offset = start + span.offset + step;
            if (access->kind != ACCESS_STORE &&
                skip_defined(memory, offset, offset + span.size) < offset + span.size)
                return false;
            if (access->kind == ACCESS_STORE)
                memset(memory->defined + offset, 0xff, span.size);
        }
    }
    return true;
}

static inline bool may_read_table_hole(const struct wave_access *access) {
    const struct region *region = access->region;
    return access->space == GCNSIM_SPACE_GLOBAL && region->given &&
           memchr(region->given + (access->address - region->base) + access->smallest, 0,
                  end_offset_of(access) - access->smallest);
}

// Does for global memory what move_defined_wave does for the rest.
static inline bool move_defined_global(const struct wave_access *access) {
    return access->space != GCNSIM_SPACE_GLOBAL ||
           (!may_read_table_hole(access) &&
            (is_all_defined(access->region->definedness) || move_defined_global_wave(access)));
}

bool move_defined_waves(const struct tracker *tracker) {
    const struct instruction_event *event = tracker->event;
    for (size_t i = 0; i < event->wave_access_count; i++) {
        const struct wave_access *access = &event->wave_accesses[i];
        uint32_t start;
        struct memory_shadow *memory = memory_of(tracker, access, &start);
        if (!(memory ? move_defined_wave(memory, access, start) : move_defined_global(access)))
            return false;
    }
    return event->wave_access_count;
}

// Marks all bits of these lanes as defined, except `kept`.
static void define_all_but(const struct tracker *tracker, unsigned row, uint32_t kept, uint64_t lanes) {
    struct wave_shadow *wave = tracker->wave;
    for (uint64_t left = lanes & wave->undefined_lanes[row], alike; left; left &= ~alike) {
        alike = lanes_like_first(wave, row, left);
        struct shadow shadow = lane_shadow(tracker, row, first_lane(left));
        FOR_EACH_LANE (lane, alike & ~wave->rows[row].described_lanes)
            wave->numbers[row][lane] = shadow.origin.number;
        shadow.undefined &= kept;
        set_lanes_alike(wave, row, alike, shadow);
    }
}

static uint32_t loaded_bits(const struct isa_access *kind, uint32_t undefined) {
    if (kind->flags & ACCESS_SIGNED)
        undefined = (uint32_t)sign_extend(undefined, 8 * kind->size);
    return kind->flags & ACCESS_D16 ? (undefined & 0xffff) << d16_shift(kind) : undefined;
}

// Gives lanes the shadow that they have found in memory, each with its own number.
static void deliver_lanes(const struct tracker *tracker, unsigned row, uint64_t lanes, struct shadow found,
                          const uint32_t *numbers) {
    const struct isa_access *kind = &isa_operation(tracker->instruction->opcode)->access;
    struct wave_shadow *wave = tracker->wave;
    if (!lanes || is_widened_field(tracker, found.undefined))
        return;
    found.undefined = loaded_bits(kind, found.undefined);
    uint64_t merged = lanes & wave->undefined_lanes[row]; // with the half that a d16 load keeps
    FOR_EACH_LANE (lane, merged) {
        found.origin.number = numbers[lane];
        set_lane_shadow(wave, row, lane, merge_shadows(found, lane_shadow(tracker, row, lane)));
    }
    if (merged != lanes)
        set_lanes_alike(wave, row, lanes & ~merged, found);
    if (lanes == ALL_LANES && !merged)
        memcpy(wave->numbers[row], numbers, sizeof wave->numbers[row]);
    else
        FOR_EACH_LANE (lane, lanes & ~merged)
            wave->numbers[row][lane] = numbers[lane];
}

// Adds what the lanes find undefined, at `start` plus their offsets, to a row.
static void load_row(const struct tracker *tracker, const struct wave_access *access,
                     const struct memory_shadow *memory, uint32_t start, unsigned row) {
    unsigned size = piece_size_of(access);
    struct origin unwritten = origin_at(tracker, memory == tracker->lds ? ORIGIN_LDS : ORIGIN_SCRATCH, 0);
    struct shadow last = {0};
    uint64_t alike = 0; // the lanes so far that found the same as the last
    uint32_t numbers[WAVE_LANES];
    FOR_EACH_LANE (lane, access->lanes) {
        uint32_t offset = start + access->offsets[lane];
        struct shadow found = {(uint32_t)undefined_bits(memory, offset, size), unwritten};
        if (!found.undefined)
            continue;
        offset += first_lane(found.undefined) / 8;
        if (memory->origins[offset / 4].kind == ORIGIN_HERE) {
            numbers[lane] = memory == tracker->lds ? offset : (uint32_t)private_address_at(offset);
        } else {
            found.origin = memory->origins[offset / 4];
            numbers[lane] = found.origin.number;
        }
        if (!are_alike(found, last)) {
            deliver_lanes(tracker, row, alike, last, numbers);
            last = found;
            alike = 0;
        }
        alike |= lane_bit(lane);
    }
    deliver_lanes(tracker, row, alike, last, numbers);
}

static unsigned dwords_of(const struct wave_access *access) {
    return (access->size + 3) / 4;
}

static void track_loads(const struct tracker *tracker, const struct isa_access *kind) {
    const struct instruction_event *event = tracker->event;
    unsigned row = operand_row(&tracker->instruction->operands[ROLE_DST]);
    if (keeps_half(tracker, kind))
        define_all_but(tracker, row, ~(0xffffU << d16_shift(kind)), event->exec);
    else
        define_writes(tracker, event->exec);
    for (size_t i = 0; i < event->wave_access_count; i++) {
        const struct wave_access *access = &event->wave_accesses[i];
        uint32_t start;
        struct memory_shadow *memory = memory_of(tracker, access, &start);
        if (memory && !move_defined_wave(memory, access, start))
            for (unsigned dword = 0; dword < dwords_of(access); dword++)
                load_row(tracker, access, memory, start + dword * access->dword_stride, row + dword);
        row += dwords_of(access);
    }
}

struct stored_dword {
    const struct wave_access *access;
    unsigned index; // among the lane's dwords
    unsigned row;
    uint64_t lanes; // that are alike
    struct shadow shadow;
};

static void store_to_shadow(const struct tracker *tracker, struct memory_shadow *memory, uint32_t start,
                            const struct stored_dword *stored) {
    const struct wave_access *access = stored->access;
    const struct wave_shadow *wave = tracker->wave;
    struct origin origin = stored->shadow.origin;
    bool has_numbers = wave->rows[stored->row].described_lanes & stored->lanes;
    unsigned size = piece_size_of(access);
    start += stored->index * access->dword_stride;
    // The compiler can keep a local copy in registers, whereas the stores below might alias the original.
    struct memory_shadow copy = *memory;
    FOR_EACH_LANE (lane, stored->lanes) {
        if (has_numbers)
            origin.number = wave->numbers[stored->row][lane];
        store_shadow(&copy, start + access->offsets[lane], size, stored->shadow.undefined, origin);
    }
    *memory = copy;
}

// Of the address, only whether it is a multiple of 8 counts.
static void store_to_global(const struct tracker *tracker, const struct stored_dword *stored,
                            struct leak *leak) {
    const struct wave_access *access = stored->access;
    uint64_t address = access->address + UINT64_C(4) * stored->index, after_defined = 0, odd_lanes = 0;
    for (unsigned i = 1; i <= stored->index; i++)
        after_defined |= ~tracker->wave->undefined_lanes[stored->row - i];
    FOR_EACH_LANE (lane, stored->shadow.origin.is_calculated ? stored->lanes : 0)
        odd_lanes |= (uint64_t)((address + access->offsets[lane]) % 8 != 0) << lane;
    for (uint64_t left = stored->lanes, lanes; left; left &= ~lanes) {
        unsigned lane = first_lane(left);
        lanes = same_as_first(after_defined, same_as_first(odd_lanes, left));
        struct shadow shadow = {access->size < 4 ? UINT32_MAX : stored->shadow.undefined,
                                lane_shadow(tracker, stored->row, lane).origin};
        add_to_leak(leak, lanes,
                    stored_origin(shadow, address + access->offsets[lane], after_defined >> lane & 1));
    }
}

static void track_store(const struct tracker *tracker, const struct wave_access *access, unsigned first_row,
                        struct leak *leak) {
    const struct wave_shadow *wave = tracker->wave;
    unsigned shift = d16_shift(&isa_operation(tracker->instruction->opcode)->access);
    uint32_t start;
    struct memory_shadow *memory = memory_of(tracker, access, &start);
    assert(wave);
    bool leaks = access->space == GCNSIM_SPACE_GLOBAL && !belongs_to_runtime(access->address);
    if (memory)
        move_defined_wave(memory, access, start);
    for (unsigned index = 0; index < dwords_of(access); index++) {
        struct stored_dword stored = {.access = access, .index = index, .row = first_row + index};
        for (uint64_t left = access->lanes & wave->undefined_lanes[stored.row]; left; left &= ~stored.lanes) {
            stored.lanes = lanes_like_first(wave, stored.row, left);
            stored.shadow = lane_shadow(tracker, stored.row, first_lane(left));
            stored.shadow.undefined =
                (uint32_t)bit_field(stored.shadow.undefined, shift, 8 * piece_size_of(access));
            if (stored.shadow.undefined && memory)
                store_to_shadow(tracker, memory, start, &stored);
            else if (stored.shadow.undefined && leaks)
                store_to_global(tracker, &stored, leak);
        }
    }
}

bool track_wave_accesses(const struct tracker *tracker) {
    const struct instruction_event *event = tracker->event;
    const struct operand *operands = tracker->instruction->operands;
    const struct isa_access *kind = &isa_operation(tracker->instruction->opcode)->access;
    size_t count = event->wave_access_count;
    if (count != (kind->flags & ACCESS_TWO_ADDRESSES ? 2U : 1U) ||
        kind->flags & (ACCESS_FORMAT | ACCESS_SRC2) || event->wave_accesses->size != kind->size)
        return false;
    if (kind->kind == ACCESS_LOAD && is_in_rows(&operands[ROLE_DST]) &&
        !isa_operation(tracker->instruction->opcode)->transposed_bits &&
        move_defined_global(event->wave_accesses)) {
        track_loads(tracker, kind);
        return true;
    }
    if (kind->kind != ACCESS_STORE || !is_in_rows(&operands[ROLE_DATA0]) ||
        (event->wave_accesses->space == GCNSIM_SPACE_GLOBAL && event->wave_accesses->region->definedness))
        return false;
    struct leak leak = {0};
    for (size_t i = 0; i < count; i++)
        track_store(tracker, &event->wave_accesses[i], operand_row(&operands[ROLE_DATA0 + i]), &leak);
    report_leak(tracker, USE_STORE, &leak);
    return true;
}
