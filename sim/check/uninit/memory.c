// Follows undefined bits into addresses, and to and from memory, one access at a time. Undefined bytes of
// global memory are those that its map shows, the holes in a shader's tables and those past a buffer's end.
#include "sim/check/uninit/memory.h"

#include "sim/exec/memory/overhang.h"
#include "sim/graphics/user_data.h"

enum { MAX_LANE_DWORDS = 4, ADDR64_UNUSED_DWORD = 2 };

// What the lanes have loaded. A scalar load has more dwords than one lane, and continues into the next lanes'
// slots.
struct transfer_state {
    const struct tracker *tracker;
    const struct isa_access *kind;
    struct shadow loaded[WAVE_LANES * MAX_LANE_DWORDS];
    uint8_t bytes_read[WAVE_LANES], bytes_written[WAVE_LANES];
    uint64_t defined_starts; // the lanes that have stored a defined dword
    struct leak leak;        // to global memory
};

// Two parts of an address do not count: a resource's size with addr64, and the unused half after 16-bit
// coordinates.
static bool check_address(const struct tracker *tracker, gcnsim_register reg, unsigned role, uint64_t lanes) {
    const int32_t *modifiers = tracker->instruction->modifiers;
    if (role == ROLE_BASE && modifiers[MOD_ADDR64]) {
        gcnsim_register format = {reg.file, (uint16_t)(reg.first + ADDR64_UNUSED_DWORD + 1), 1};
        reg.count = ADDR64_UNUSED_DWORD;
        return require_defined(tracker, reg, lanes, USE_ADDRESS) ||
               require_defined(tracker, format, lanes, USE_ADDRESS);
    }
    if (role == ROLE_ADDRESS && modifiers[MOD_A16]) {
        FOR_EACH_LANE (lane, lanes)
            if (lane_shadow(tracker, row_of(reg) + reg.count - 1, lane).undefined == 0xffff0000)
                lanes &= ~lane_bit(lane);
    }
    return require_defined(tracker, reg, lanes, USE_ADDRESS);
}

bool check_addresses(const struct tracker *tracker) {
    const struct instruction *instruction = tracker->instruction;
    const struct register_list *reads = &tracker->event->uses->reads;
    uint64_t lanes = instruction->encoding == ENCODING_SMEM ? ALL_LANES : tracker->event->exec;
    if (!(undefined_lanes_in(tracker->wave, reads) & lanes))
        return false;
    for (unsigned i = 0; i < reads->count; i++) {
        unsigned role = reads->roles[i];
        gcnsim_register reg = reads->registers[i];
        if (role >= ROLE_ADDRESS && role != ROLE_DATA0 && role != ROLE_DATA1 &&
            !(role == ROLE_IMPLIED && reg.first == REG_EXEC) && check_address(tracker, reg, role, lanes))
            return true;
    }
    return false;
}

void check_memory_sources(const struct tracker *tracker) {
    check_addresses(tracker);
}

// The shadow of the memory that an access reaches, or NULL where all counts as written.
static inline struct memory_shadow *memory_at(const struct tracker *tracker, const gcnsim_access *access,
                                              uint32_t *offset) {
    const struct wave *wave = tracker->event->wave;
    *offset = (uint32_t)access->address;
    if (access->is_dropped)
        return NULL;
    if (access->space == GCNSIM_SPACE_LDS)
        return tracker->lds;
    *offset = (uint32_t)(access->address - wave->scratch_address);
    return is_in_scratch(wave, access) ? &tracker->wave->scratch : NULL;
}

// The fast path, for when everything read and stored is defined. Returns false at the first undefined read.
// The slow path then repeats the stores made so far, which is harmless.
static bool move_defined(const struct tracker *tracker) {
    const struct instruction_event *event = tracker->event;
    const gcnsim_access *end = event->accesses + event->access_count;
    bool writes_only = isa_operation(event->instruction->opcode)->access.kind <= ACCESS_STORE &&
                       isa_operation(event->instruction->opcode)->access.kind != ACCESS_NONE;
    for (const gcnsim_access *access = event->accesses; access < end; access++) {
        uint32_t offset;
        struct memory_shadow *memory = memory_at(tracker, access, &offset);
        if (!memory)
            continue;
        if (access->is_write && writes_only)
            set_undefined_bits(memory, offset, access->size, 0);
        else if (undefined_bits(memory, offset, access->size))
            return false;
    }
    return true;
}

static struct tracked read_table(const struct tracker *tracker, const gcnsim_access *access) {
    const struct region *region = tracker->group->is_shader ? region_of(tracker, access) : NULL;
    struct tracked read = {.bits.value = access->value_before};
    for (unsigned byte = 0; region && region->given && byte < access->size; byte++)
        if (!region->given[access->address - region->base + byte])
            read.bits.undefined |= UINT64_C(0xff) << 8 * byte;
    if (read.bits.undefined)
        read.origin = origin_at(tracker, ORIGIN_TABLE, table_entry_at(access->address));
    return read;
}

bool is_in_compare_swap_loop(const struct tracker *tracker) {
    struct uninit_note *note = note_of(tracker);
    if (note->compare_swap_loop == LOOP_UNKNOWN)
        note->compare_swap_loop =
            serves_compare_swap(dispatch_of(tracker->event->wave), tracker->instruction, tracker->event->pc)
                ? LOOP_PRESENT
                : LOOP_ABSENT;
    return note->compare_swap_loop == LOOP_PRESENT;
}

static struct tracked read_memory(const struct tracker *tracker, const gcnsim_access *access) {
    uint32_t offset;
    const struct memory_shadow *memory = memory_at(tracker, access, &offset);
    const struct region *region = memory ? NULL : region_of(tracker, access);
    if (!memory && (!region || !region->definedness))
        return read_table(tracker, access);
    struct tracked read = {.bits.value = access->value_before};
    if (memory)
        read.bits.undefined = undefined_bits(memory, offset, access->size);
    else
        read = read_global(tracker, region, access);
    if (read.bits.undefined && is_widened_field(tracker, read.bits.undefined))
        read.bits.undefined = 0;
    if (read.bits.undefined && memory)
        read.origin = origin_in_memory(tracker, memory, offset + first_lane(read.bits.undefined) / 8);
    return read;
}

// A copy of never-written bytes needs no warning where the map keeps them undefined, and the host cannot
// read them unnoticed. Nor does an atomic that leaves such bytes as they were.
static bool is_followed_further(const struct transfer_state *state, const struct definedness *map,
                                struct origin origin) {
    return map && origin.kind == ORIGIN_GLOBAL && !origin.is_calculated &&
           (map->is_device_only || state->kind->kind == ACCESS_ATOMIC);
}

static void write_memory(struct transfer_state *state, const gcnsim_access *access, struct tracked written) {
    uint32_t offset;
    struct memory_shadow *memory = memory_at(state->tracker, access, &offset);
    uint64_t undefined = written.bits.undefined & low_bits(8U * access->size);
    if (memory) {
        store_shadow(memory, offset, access->size, undefined, written.origin);
        return;
    }
    const struct region *region = region_of(state->tracker, access);
    const struct definedness *map = region ? region->definedness : NULL;
    struct shadow stored = {access->size == 4 ? (uint32_t)undefined : UINT32_MAX, written.origin};
    struct origin origin = stored_origin(stored, access->address, state->defined_starts >> access->lane & 1);
    // What gives an error here counts as written from now on, so that one bug gives one finding.
    if (map)
        write_global(region, access, rank_of(origin) == RANK_COPY ? undefined : 0);
    if (!undefined)
        state->defined_starts |= lane_bit(access->lane);
    else if (!access->is_dropped && access->space != GCNSIM_SPACE_LDS &&
             !belongs_to_runtime(access->address) && !is_followed_further(state, map, origin))
        add_to_leak(&state->leak, lane_bit(access->lane), origin);
}

// The engine lists only the bytes that a widened access found inside its buffer.
static const struct region *buffer_left_by(const struct transfer_state *state, const gcnsim_access *access) {
    const struct instruction_event *event = state->tracker->event;
    const gcnsim_access *next = access + 1;
    bool goes_on = next < event->accesses + event->access_count && next->lane == access->lane &&
                   next->is_write == access->is_write;
    if (goes_on || state->bytes_read[access->lane] >= state->kind->size)
        return NULL;
    const struct region *region = region_of(state->tracker, access);
    return region && access->address + access->size == region->base + region->size ? region : NULL;
}

static void keep_overhang(struct transfer_state *state, const gcnsim_access *access) {
    const struct region *region = buffer_left_by(state, access);
    if (!region || is_in_compare_swap_loop(state->tracker))
        return;
    const struct region *regions = dispatch_of(state->tracker->event->wave)->memory->regions;
    for (unsigned byte = state->bytes_read[access->lane]; byte < state->kind->size; byte++) {
        struct shadow *loaded = &state->loaded[access->lane * MAX_LANE_DWORDS + byte / 4];
        struct origin origin =
            region->given ? origin_at(state->tracker, ORIGIN_TABLE,
                                      table_entry_at(region->base + region->size + byte -
                                                     state->bytes_read[access->lane]))
                          : origin_at(state->tracker, ORIGIN_PAST_BUFFER, (uint32_t)(region - regions));
        *loaded = merge_shadows(*loaded, (struct shadow){0xffU << byte % 4 * 8, origin});
    }
}

static void keep_loaded(struct transfer_state *state, const gcnsim_access *access, struct tracked read) {
    unsigned byte = state->bytes_read[access->lane];
    state->bytes_read[access->lane] += access->size;
    // A format mixes the bytes of an element.
    if (state->kind->flags & ACCESS_FORMAT || state->tracker->instruction->encoding == ENCODING_MIMG) {
        for (unsigned i = 0; read.bits.undefined && i < MAX_LANE_DWORDS; i++)
            state->loaded[access->lane * MAX_LANE_DWORDS + i] = (struct shadow){UINT32_MAX, read.origin};
        return;
    }
    uint64_t undefined = read.bits.undefined << byte % 4 * 8;
    if (state->kind->flags & ACCESS_SIGNED && byte + access->size == state->kind->size)
        undefined = (uint32_t)sign_extend(undefined, 8 * state->kind->size);
    for (unsigned i = access->lane * MAX_LANE_DWORDS + byte / 4; undefined; i++, undefined >>= 32)
        if ((uint32_t)undefined)
            state->loaded[i] =
                merge_shadows(state->loaded[i], (struct shadow){(uint32_t)undefined, read.origin});
    keep_overhang(state, access);
}

// A dword of what a lane sends: its first data and then its second, or else what it has just loaded.
static struct tracked sent_dword(const struct transfer_state *state, unsigned lane, unsigned dword) {
    const struct operand *operands = state->tracker->instruction->operands;
    struct operand part = operands[ROLE_DATA0];
    if (part.kind == OPERAND_NONE) {
        struct shadow loaded = state->loaded[lane * MAX_LANE_DWORDS + dword % MAX_LANE_DWORDS];
        return (struct tracked){{0, loaded.undefined}, loaded.origin, NO_ROW};
    }
    if (dword >= part.dwords) {
        dword -= part.dwords;
        part = operands[ROLE_DATA1];
    }
    if (part.kind == OPERAND_NONE || dword >= part.dwords)
        return (struct tracked){0};
    part.index += dword;
    part.dwords = 1;
    return read_tracked(state->tracker, &part, lane);
}

static void add_dword(struct tracked *whole, struct tracked dword, unsigned shift) {
    if (!whole->bits.undefined || (dword.bits.undefined && rank_of(dword.origin) > rank_of(whole->origin)))
        whole->origin = dword.origin;
    whole->bits.undefined |= dword.bits.undefined << shift;
}

// Any undefined bit in the data makes the whole result undefined, except in the unused half after 16-bit
// data.
static struct tracked all_sent(struct transfer_state *state, unsigned lane) {
    const struct instruction *instruction = state->tracker->instruction;
    const struct operand *operands = instruction->operands;
    unsigned count = operands[ROLE_DATA0].kind ? operands[ROLE_DATA0].dwords : 2;
    count += operands[ROLE_DATA1].kind ? operands[ROLE_DATA1].dwords : 0;
    unsigned components = instruction->encoding == ENCODING_MIMG
                              ? (unsigned)__builtin_popcount((unsigned)instruction->modifiers[MOD_DMASK])
                              : state->kind->size;
    bool is_d16 = state->kind->flags & ACCESS_D16 || instruction->modifiers[MOD_D16];
    struct tracked sent = {0};
    for (unsigned dword = 0; dword < count; dword++) {
        struct tracked part = sent_dword(state, lane, dword);
        if (is_d16 && (count == components || 2 * dword + 1 == components))
            part.bits.undefined &= 0xffffU << d16_shift(state->kind);
        if (!dword && !part.bits.undefined && state->kind->kind == ACCESS_STORE)
            state->defined_starts |= lane_bit(lane);
        add_dword(&sent, part, 0);
    }
    sent.bits.undefined = sent.bits.undefined ? UINT64_MAX : 0;
    return sent;
}

static struct tracked next_sent(struct transfer_state *state, const gcnsim_access *access) {
    if (state->kind->flags & ACCESS_FORMAT)
        return all_sent(state, access->lane);
    unsigned byte = state->bytes_written[access->lane] + d16_shift(state->kind) / 8;
    state->bytes_written[access->lane] += access->size;
    struct tracked sent = sent_dword(state, access->lane, byte / 4);
    sent.bits.undefined >>= byte % 4 * 8;
    if (access->size > 4)
        add_dword(&sent, sent_dword(state, access->lane, byte / 4 + 1), 32);
    return sent;
}

// The bits that an atomic sets or clears whatever they were. None are known if its result has replaced its
// data.
static uint64_t forced_bits(const struct tracker *tracker, enum isa_atomic atomic, unsigned lane) {
    const struct operand *data = &tracker->instruction->operands[ROLE_DATA0];
    const struct operand *dst = &tracker->instruction->operands[ROLE_DST];
    if (!data->kind ||
        (dst->kind && dst->index < data->index + data->dwords && data->index < dst->index + dst->dwords))
        return 0;
    uint64_t value = read_tracked(tracker, data, lane).bits.value;
    return atomic == ATOMIC_AND ? ~value : value;
}

static struct tracked updated(struct transfer_state *state, const gcnsim_access *access, struct tracked old) {
    enum isa_atomic atomic = state->kind->kind == ACCESS_ATOMIC ? state->kind->atomic : ATOMIC_ADD;
    if (atomic == ATOMIC_SWAP)
        return next_sent(state, access);
    bool is_bitwise = atomic == ATOMIC_AND || atomic == ATOMIC_OR || atomic == ATOMIC_XOR;
    struct tracked sent = is_bitwise ? next_sent(state, access) : all_sent(state, access->lane);
    // A widened atomic leaves the other bytes of its dword as they were, and so does a compare-and-swap.
    bool may_keep = atomic == ATOMIC_CMPSWAP || atomic == ATOMIC_MSKOR ||
                    (is_bitwise && old.bits.undefined != low_bits(8U * access->size));
    old.origin.is_calculated |= !may_keep;
    sent.origin.is_calculated |= atomic != ATOMIC_CMPSWAP && atomic != ATOMIC_MSKOR;
    if (atomic == ATOMIC_AND || atomic == ATOMIC_OR || atomic == ATOMIC_MSKOR)
        old.bits.undefined &= ~forced_bits(state->tracker, atomic, access->lane);
    else if (!is_bitwise && old.bits.undefined && atomic != ATOMIC_CMPSWAP)
        old.bits.undefined = UINT64_MAX;
    add_dword(&old, sent, 0);
    return old;
}

static void move_each(struct transfer_state *state) {
    const struct instruction_event *event = state->tracker->event;
    bool updates = state->kind->kind == ACCESS_ATOMIC || state->kind->kind == ACCESS_NONE;
    for (const gcnsim_access *access = event->accesses; access < event->accesses + event->access_count;
         access++) {
        if (access->is_write && !updates) {
            write_memory(state, access, next_sent(state, access));
            continue;
        }
        struct tracked old = read_memory(state->tracker, access);
        if (access->is_write)
            write_memory(state, access, updated(state, access, old));
        if (!access->is_write || !(state->kind->flags & ACCESS_SRC2))
            keep_loaded(state, access, old);
    }
    report_leak(state->tracker, USE_STORE, &state->leak);
}

static struct shadow transposed_dword(const struct transfer_state *state, unsigned lane, unsigned dword) {
    unsigned bits = isa_operation(state->tracker->instruction->opcode)->transposed_bits;
    unsigned lane_bits = 32U * state->tracker->instruction->operands[ROLE_DST].dwords;
    struct shadow result = {0};
    for (unsigned i = 0; i < 32; i++) {
        unsigned bit = 32 * dword + i;
        unsigned from = transposed_bit(bits, lane, bit / bits) + bit % bits;
        unsigned from_lane = lane / TRANSPOSED_LANES * TRANSPOSED_LANES + from / lane_bits;
        struct shadow source = state->loaded[from_lane * MAX_LANE_DWORDS + from % lane_bits / 32];
        if (source.undefined >> from % 32 & 1)
            result = merge_shadows(result, (struct shadow){1U << i, source.origin});
    }
    return result;
}

bool keeps_half(const struct tracker *tracker, const struct isa_access *kind) {
    return kind->flags & ACCESS_D16 && !dispatch_of(tracker->event->wave)->sram_ecc &&
           loads_half(target_of(tracker), tracker->instruction, 0);
}

static struct shadow result_dword(const struct transfer_state *state, unsigned lane, unsigned dword) {
    const struct instruction *instruction = state->tracker->instruction;
    if (isa_operation(instruction->opcode)->transposed_bits)
        return transposed_dword(state, lane, dword);
    if (isa_class(instruction->opcode) == CLASS_COUNTER)
        return state->loaded[0];
    struct shadow result = state->loaded[lane * MAX_LANE_DWORDS + dword % MAX_LANE_DWORDS];
    if (!(state->kind->flags & ACCESS_D16) || (state->kind->flags & ACCESS_FORMAT && state->kind->size > 1))
        return result;
    unsigned shift = d16_shift(state->kind);
    result.undefined = (result.undefined & 0xffff) << shift;
    if (!keeps_half(state->tracker, state->kind))
        return result;
    struct shadow old = lane_shadow(state->tracker, operand_row(&instruction->operands[ROLE_DST]), lane);
    old.undefined &= ~(0xffffU << shift);
    return merge_shadows(result, old);
}

static void deliver(const struct transfer_state *state) {
    const struct tracker *tracker = state->tracker;
    const struct operand *dst = &tracker->instruction->operands[ROLE_DST];
    for (unsigned dword = 0; dst->kind && dst->is_written && dword < dst->dwords; dword++) {
        if (dst->kind == OPERAND_SCALAR)
            write_scalars(tracker->wave, dst->index + dword, 1, state->loaded[dword].undefined,
                          state->loaded[dword].origin);
        FOR_EACH_LANE (lane, is_in_rows(dst) ? tracker->event->exec : 0)
            set_lane_shadow(tracker->wave, operand_row(dst) + dword, lane, result_dword(state, lane, dword));
    }
}

static bool sends_undefined(const struct tracker *tracker) {
    const struct register_list *reads = &tracker->event->uses->reads;
    uint64_t lanes = 0;
    for (unsigned i = 0; i < reads->count; i++)
        if (reads->roles[i] == ROLE_DATA0 || reads->roles[i] == ROLE_DATA1)
            lanes |= undefined_lanes_of(tracker->wave, reads->registers[i]);
    return lanes & (tracker->instruction->encoding == ENCODING_SMEM ? ALL_LANES : tracker->event->exec);
}

// Only a flat instruction, or one between memory and LDS, can start in global memory and go on elsewhere.
static bool stays_in_global_memory(const struct instruction_event *event) {
    if (!event->access_count)
        return true;
    const gcnsim_access *first = event->accesses, *last = first + event->access_count - 1;
    return first->space == GCNSIM_SPACE_GLOBAL && last->space == GCNSIM_SPACE_GLOBAL &&
           !is_in_scratch(event->wave, first) &&
           isa_operation(event->instruction->opcode)->family != FAMILY_FLAT;
}

// Whether a load or an atomic reads a table, or the last byte of a buffer.
static bool may_read_missing_bytes(const struct tracker *tracker, const struct isa_access *kind) {
    const struct instruction_event *event = tracker->event;
    if (kind->kind == ACCESS_STORE || kind->flags & ACCESS_FORMAT ||
        tracker->instruction->encoding == ENCODING_MIMG)
        return false;
    const struct region *region = NULL;
    for (const gcnsim_access *access = event->accesses; access < event->accesses + event->access_count;
         access++) {
        if (!region || !region_holds(region, access->address, 1))
            region = region_of(tracker, access);
        if (region && (region->given || access->address + access->size == region->base + region->size))
            return true;
    }
    return false;
}

void track_accesses(const struct tracker *tracker) {
    const struct instruction_event *event = tracker->event;
    const struct isa_access *kind = &isa_operation(event->instruction->opcode)->access;
    bool keeps_undefined =
        keeps_half(tracker, kind) && undefined_lanes_in(tracker->wave, &event->uses->writes) & event->exec;
    if (!keeps_undefined && !sends_undefined(tracker) && !may_read_missing_bytes(tracker, kind) &&
        (stays_in_global_memory(event) || move_defined(tracker)) && move_defined_globals(tracker)) {
        define_writes(tracker, event->exec);
        return;
    }
    struct transfer_state state = {.tracker = tracker, .kind = kind};
    move_each(&state);
    deliver(&state);
}
