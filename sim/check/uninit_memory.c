// Undefined bits in addresses, and on their way to and from memory. Global memory counts as written.
#include "sim/check/memory_checks.h"
#include "sim/check/uninit.h"

enum { MAX_LANE_DWORDS = 4, ADDR64_UNUSED_DWORD = 2, TRANSPOSED_LANES = 16 };

// What the lanes have loaded. A scalar load's dwords run on into the room of the next lanes.
struct transfer_state {
    const struct tracker *tracker;
    const struct isa_access *kind;
    struct shadow loaded[WAVE_LANES * MAX_LANE_DWORDS];
    uint8_t bytes_read[WAVE_LANES], bytes_written[WAVE_LANES];
    uint64_t leaking_lanes; // that store undefined bits to global memory
    struct origin leak;
};

// With addr64 a resource's size is not used. An image's 16-bit coordinates may leave half a register over.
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

void check_memory_sources(const struct tracker *tracker) {
    const struct instruction *instruction = tracker->instruction;
    const struct register_list *reads = &tracker->event->uses->reads;
    uint64_t lanes = instruction->encoding == ENCODING_SMEM ? ALL_LANES : tracker->event->exec;
    if (!(undefined_lanes_in(tracker->wave, reads) & lanes))
        return;
    for (unsigned i = 0; i < reads->count; i++) {
        unsigned role = reads->roles[i];
        gcnsim_register reg = reads->registers[i];
        if (instruction->encoding == ENCODING_EXP) {
            if (require_defined(tracker, reg, lanes, USE_EXPORT))
                return;
        } else if (role >= ROLE_ADDRESS && role != ROLE_DATA0 && role != ROLE_DATA1 &&
                   !(role == ROLE_IMPLIED && reg.first == REG_EXEC) &&
                   check_address(tracker, reg, role, lanes)) {
            return;
        }
    }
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

static inline uint64_t undefined_bits(const struct memory_shadow *memory, uint32_t offset, unsigned size) {
    if (size > 4)
        return ~load_bytes(memory->defined + offset, 8);
    return ~load_bytes(memory->defined + offset, 4) & low_bits(8 * size);
}

static inline void set_undefined_bits(struct memory_shadow *memory, uint32_t offset, unsigned size,
                                      uint64_t undefined) {
    if (size == 4)
        store_bytes(memory->defined + offset, ~undefined, 4);
    else
        store_bytes(memory->defined + offset, ~undefined, size);
    memory->written_end = (uint32_t)max_u64(memory->written_end, offset + size);
    if (undefined)
        memory->defined_end = (uint32_t)min_u64(memory->defined_end, offset);
}

// The first byte from `offset` on that has an undefined bit, or else `end`.
static inline uint32_t skip_defined(const struct memory_shadow *memory, uint32_t offset, uint32_t end) {
    for (; offset < end; offset += 8) {
        uint64_t undefined = undefined_bits(memory, offset, 8);
        if (undefined)
            return (uint32_t)min_u64(offset + first_lane(undefined) / 8, end);
    }
    return end;
}

// `start` is the place of the access's offset 0.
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
        for (unsigned step = 0; step <= last_stretch_at(access); step += access->dword_stride) {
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

bool move_defined_waves(const struct tracker *tracker) {
    const struct instruction_event *event = tracker->event;
    for (size_t i = 0; i < event->wave_access_count; i++) {
        const struct wave_access *access = &event->wave_accesses[i];
        if (access->space == GCNSIM_SPACE_LDS && tracker->lds && !move_defined_wave(tracker->lds, access, 0))
            return false;
        if (access->space == GCNSIM_SPACE_SCRATCH &&
            !move_defined_wave(&tracker->wave->scratch, access,
                               (uint32_t)(access->address - event->wave->scratch_address)))
            return false;
    }
    return event->wave_access_count;
}

// The usual case: all that is read and stored is defined. Returns false at a read that is not, and the stores
// so far do no harm when they are made again.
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

static struct tracked read_memory(const struct tracker *tracker, const gcnsim_access *access) {
    uint32_t offset;
    const struct memory_shadow *memory = memory_at(tracker, access, &offset);
    struct tracked read = {
        .bits = {access->value_before, memory ? undefined_bits(memory, offset, access->size) : 0}};
    if (!read.bits.undefined)
        return read;
    offset += first_lane(read.bits.undefined) / 8;
    read.origin = memory->origins[offset / 4];
    if (read.origin.kind == ORIGIN_HERE)
        read.origin = memory == tracker->lds
                          ? origin_at(tracker, ORIGIN_LDS, offset)
                          : origin_at(tracker, ORIGIN_SCRATCH, (uint32_t)private_address_at(offset));
    return read;
}

static void write_memory(struct transfer_state *state, const gcnsim_access *access, struct tracked written) {
    uint32_t offset;
    struct memory_shadow *memory = memory_at(state->tracker, access, &offset);
    uint64_t undefined = written.bits.undefined & low_bits(8U * access->size);
    if (memory) {
        set_undefined_bits(memory, offset, access->size, undefined);
        memory->has_origins |= undefined != 0;
        for (uint32_t dword = offset / 4; undefined && 4 * dword < offset + access->size; dword++)
            memory->origins[dword] = written.origin;
    } else if (undefined && !access->is_dropped && access->space != GCNSIM_SPACE_LDS &&
               !belongs_to_runtime(access->address)) {
        state->leak = state->leaking_lanes ? state->leak : written.origin;
        state->leaking_lanes |= lane_bit(access->lane);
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
            state->loaded[i] = (struct shadow){state->loaded[i].undefined | (uint32_t)undefined, read.origin};
}

// A dword of what a lane sends: its first data and then its second, or else what it has just loaded.
static struct tracked sent_dword(const struct transfer_state *state, unsigned lane, unsigned dword) {
    const struct operand *operands = state->tracker->instruction->operands;
    struct operand part = operands[ROLE_DATA0];
    if (part.kind == OPERAND_NONE) {
        struct shadow loaded = state->loaded[lane * MAX_LANE_DWORDS + dword % MAX_LANE_DWORDS];
        return (struct tracked){{0, loaded.undefined}, loaded.origin};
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
    if (!whole->bits.undefined)
        whole->origin = dword.origin;
    whole->bits.undefined |= dword.bits.undefined << shift;
}

// Any undefined bit in the data makes all of the result undefined. 16-bit data may leave half a register
// over.
static struct tracked all_sent(const struct transfer_state *state, unsigned lane) {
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
            part.bits.undefined &= state->kind->flags & ACCESS_D16_HI ? 0xffff0000 : 0xffff;
        add_dword(&sent, part, 0);
    }
    sent.bits.undefined = sent.bits.undefined ? UINT64_MAX : 0;
    return sent;
}

static struct tracked next_sent(struct transfer_state *state, const gcnsim_access *access) {
    if (state->kind->flags & ACCESS_FORMAT)
        return all_sent(state, access->lane);
    unsigned byte = state->bytes_written[access->lane] + (state->kind->flags & ACCESS_D16_HI ? 2U : 0);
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
    if (state->leaking_lanes)
        report_use(state->tracker, USE_STORE, state->leaking_lanes, state->leak);
}

static unsigned transposed_element_bits(enum isa_opcode opcode) {
    switch (opcode) {
    case OP_DS_READ_B64_TR_B4: return 4;
    case OP_DS_READ_B96_TR_B6: return 6;
    case OP_DS_READ_B64_TR_B8: return 8;
    case OP_DS_READ_B64_TR_B16: return 16;
    default: return 0;
    }
}

// The data of each 16 lanes, end to end, is a matrix of 16 columns. Each lane gets one column.
static struct shadow transposed_dword(const struct transfer_state *state, unsigned lane, unsigned dword) {
    unsigned bits = transposed_element_bits(state->tracker->instruction->opcode);
    unsigned lane_bits = 32U * state->tracker->instruction->operands[ROLE_DST].dwords;
    struct shadow result = {0};
    for (unsigned i = 0; i < 32; i++) {
        unsigned bit = 32 * dword + i;
        unsigned from = (bit / bits * TRANSPOSED_LANES + lane % TRANSPOSED_LANES) * bits + bit % bits;
        unsigned from_lane = lane / TRANSPOSED_LANES * TRANSPOSED_LANES + from / lane_bits;
        struct shadow source = state->loaded[from_lane * MAX_LANE_DWORDS + from % lane_bits / 32];
        if (source.undefined >> from % 32 & 1)
            result = (struct shadow){result.undefined | 1U << i, source.origin};
    }
    return result;
}

// Whether a load fills one half of a register and leaves the other. With SRAM ECC that becomes zero.
static bool keeps_half(const struct tracker *tracker, const struct isa_access *kind) {
    const struct dispatch *dispatch = dispatch_of(tracker->event->wave);
    return kind->kind == ACCESS_LOAD && kind->flags & ACCESS_D16 && !dispatch->sram_ecc &&
           (!(kind->flags & ACCESS_FORMAT) ||
            (kind->size == 1 && !isa_has(dispatch->target, FEATURE_UNPACKED_D16)));
}

static struct shadow result_dword(const struct transfer_state *state, unsigned lane, unsigned dword) {
    const struct instruction *instruction = state->tracker->instruction;
    if (transposed_element_bits(instruction->opcode))
        return transposed_dword(state, lane, dword);
    if (instruction->opcode == OP_DS_APPEND || instruction->opcode == OP_DS_CONSUME)
        return state->loaded[0];
    struct shadow result = state->loaded[lane * MAX_LANE_DWORDS + dword % MAX_LANE_DWORDS];
    if (!(state->kind->flags & ACCESS_D16) || (state->kind->flags & ACCESS_FORMAT && state->kind->size > 1))
        return result;
    unsigned shift = state->kind->flags & ACCESS_D16_HI ? 16 : 0;
    result.undefined = (result.undefined & 0xffff) << shift;
    if (!keeps_half(state->tracker, state->kind))
        return result;
    struct shadow old = lane_shadow(state->tracker, operand_row(&instruction->operands[ROLE_DST]), lane);
    return (struct shadow){result.undefined | (old.undefined & ~(0xffffU << shift)),
                           result.undefined ? result.origin : old.origin};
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

void track_accesses(const struct tracker *tracker) {
    const struct instruction_event *event = tracker->event;
    const struct isa_access *kind = &isa_operation(event->instruction->opcode)->access;
    bool keeps_undefined =
        keeps_half(tracker, kind) && undefined_lanes_in(tracker->wave, &event->uses->writes) & event->exec;
    if (!keeps_undefined && !sends_undefined(tracker) &&
        (stays_in_global_memory(event) || move_defined(tracker))) {
        define_writes(tracker, event->exec);
        return;
    }
    struct transfer_state state = {.tracker = tracker, .kind = kind};
    move_each(&state);
    deliver(&state);
}
