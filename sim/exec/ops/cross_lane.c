// Operations that move values between lanes, between registers picked at run time, or to and from scalars.
#include "sim/effects/lanes.h"
#include "sim/exec/memory/access.h"
#include "sim/exec/ops/semantics.h"

static void write_lanes(struct wave *wave, unsigned slot, uint64_t lanes, const uint32_t values[WAVE_LANES]) {
    if (lanes == ALL_LANES) {
        memmove(&wave->registers[slot], values, WAVE_LANES * sizeof *values);
        return;
    }
    FOR_EACH_LANE (lane, lanes)
        wave->registers[slot + lane] = values[lane];
}

static struct op *finish_row(struct wave *wave, struct op *op, const uint32_t values[WAVE_LANES]) {
    write_lanes(wave, op->dst, read_pair(wave, op->lanes), values);
    return run_next(wave, op);
}

// These three also run when EXEC is zero.

static struct op *read_lane(struct wave *wave, struct op *op) {
    wave->registers[op->dst] =
        read_lane32(wave, &op->sources[0], selected_lane(read_scalar32(wave, &op->sources[1])));
    return run_next(wave, op);
}

static struct op *read_first_lane(struct wave *wave, struct op *op) {
    wave->registers[op->dst] =
        read_lane32(wave, &op->sources[0], first_active_lane(read_pair(wave, REG_EXEC)));
    return run_next(wave, op);
}

static struct op *write_lane(struct wave *wave, struct op *op) {
    unsigned lane = selected_lane(read_scalar32(wave, &op->sources[1]));
    wave->registers[op->dst + lane] = read_lane32(wave, &op->sources[0], lane);
    return run_next(wave, op);
}

// A lane whose source is missing or off gets zero.
static struct op *map_lanes(struct wave *wave, struct op *op) {
    const uint32_t *row = &wave->registers[op->sources[0].slot];
    uint64_t exec = read_pair(wave, REG_EXEC);
    uint64_t found = 0;
    uint32_t values[WAVE_LANES];
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        unsigned source = (uint8_t)op->lane_map[lane] % WAVE_LANES;
        uint32_t is_found = (op->lane_map[lane] >= 0) & exec >> source;
        values[lane] = row[source] & -is_found;
        found |= (uint64_t)is_found << lane;
    }
    write_pair(wave, op->mask_dst, found & exec);
    return finish_row(wave, op, values);
}

static unsigned addressed_lane(const struct wave *wave, const struct op *op, unsigned lane) {
    return permute_lane(read_lane32(wave, &op->sources[ADDRESS_SOURCE], lane), op->immediate);
}

// The highest sender wins, and a lane that nobody sends to gets zero.
static struct op *permute(struct wave *wave, struct op *op) {
    uint32_t values[WAVE_LANES] = {0};
    FOR_EACH_LANE (lane, read_pair(wave, REG_EXEC))
        values[addressed_lane(wave, op, lane)] = read_lane32(wave, &op->sources[DATA_SOURCE], lane);
    return finish_row(wave, op, values);
}

static struct op *permute_backward(struct wave *wave, struct op *op) {
    uint64_t exec = read_pair(wave, REG_EXEC);
    uint32_t values[WAVE_LANES];
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        unsigned source = addressed_lane(wave, op, lane);
        values[lane] = exec >> source & 1 ? read_lane32(wave, &op->sources[DATA_SOURCE], source) : 0;
    }
    return finish_row(wave, op, values);
}

static struct op *swap_rows(struct wave *wave, struct op *op) {
    uint32_t old[WAVE_LANES];
    unsigned other = op->sources[0].slot;
    memcpy(old, &wave->registers[op->dst], sizeof old);
    write_lanes(wave, op->dst, read_pair(wave, op->lanes), &wave->registers[other]);
    write_lanes(wave, other, read_pair(wave, op->lanes), old);
    return run_next(wave, op);
}

static bool index_vgpr(const struct wave *wave, unsigned *slot) {
    gcnsim_register reg = {GCNSIM_FILE_VECTOR, (uint16_t)((*slot - SLOT_FIRST_VGPR) / WAVE_LANES), 1};
    bool is_allocated =
        index_register(&reg, wave->registers[REG_M0], allocation_of(&dispatch_of(wave)->start));
    *slot = vgpr_slot(reg.first);
    return is_allocated;
}

static struct op *read_indexed(struct wave *wave, struct op *op) {
    unsigned slot = op->sources[0].slot;
    index_vgpr(wave, &slot);
    return finish_row(wave, op, &wave->registers[slot]);
}

static struct op *write_indexed(struct wave *wave, struct op *op) {
    unsigned slot = op->dst;
    if (index_vgpr(wave, &slot))
        write_lanes(wave, slot, read_pair(wave, op->lanes), &wave->registers[op->sources[0].slot]);
    return run_next(wave, op);
}

// M0 holds the address, and above it the type: bits 17:16 are the size's logarithm, and bit 18 the sign.
static struct op *read_lds_direct(struct wave *wave, struct op *op) {
    uint32_t m0 = wave->registers[REG_M0];
    unsigned size = 1U << min_u64(bit_field(m0, 16, 2), 2);
    uint32_t address = m0 & 0xffff;
    struct place place = {
        .space = GCNSIM_SPACE_LDS, .address = address, .is_dropped = address + size > wave->lds_size};
    const uint8_t *host = reach(wave, op, 0, place, size, false);
    uint64_t value = host ? load_bytes(host, size) : 0;
    wave->registers[op->dst] =
        (uint32_t)(bit_field(m0, 18, 1) ? (uint64_t)sign_extend(value, 8 * size) : value);
    return run_next(wave, op);
}

static const struct semantics rows[] = {
    HANDLER(MICRO_MAP_LANES, map_lanes),           HANDLER(MICRO_READ_INDEXED, read_indexed),
    HANDLER(MICRO_WRITE_INDEXED, write_indexed),   HANDLER(MICRO_READ_LDS_DIRECT, read_lds_direct),
    HANDLER(OP_V_READLANE_B32, read_lane),         HANDLER(OP_V_READFIRSTLANE_B32, read_first_lane),
    HANDLER(OP_V_WRITELANE_B32, write_lane),       HANDLER(OP_V_SWAP_B32, swap_rows),
    HANDLER(OP_DS_SWIZZLE_B32, map_lanes),         HANDLER(OP_DS_PERMUTE_B32, permute),
    HANDLER(OP_DS_BPERMUTE_B32, permute_backward),
};

DEFINE_SEMANTICS_TABLE(cross_lane_semantics, rows);
