// Follows undefined bits from lane to lane, and through matrix products.
#include "sim/check/uninit/uninit.h"

static struct shadow read_role(const struct tracker *tracker, enum operand_role role, unsigned lane) {
    return shadow_of(read_tracked(tracker, &tracker->instruction->operands[role], lane));
}

static void write_row(const struct tracker *tracker, enum operand_role role, uint64_t lanes,
                      const struct shadow shadows[WAVE_LANES]) {
    FOR_EACH_LANE (lane, lanes)
        set_lane_shadow(tracker->wave, operand_row(&tracker->instruction->operands[role]), lane,
                        shadows[lane]);
}

// v_readlane, and v_readfirstlane, which has no select.
static void read_lane(const struct tracker *tracker) {
    const struct operand *operands = tracker->instruction->operands, *dst = &operands[ROLE_DST];
    struct tracked select = read_tracked(tracker, &operands[ROLE_SRC1], 0);
    unsigned lane =
        operands[ROLE_SRC1].kind ? selected_lane(select.bits.value) : first_active_lane(tracker->event->exec);
    struct shadow shadow = selected_lane(select.bits.undefined)
                               ? (struct shadow){UINT32_MAX, calculated_from(select.origin)}
                               : read_role(tracker, ROLE_SRC0, lane);
    if (dst->kind == OPERAND_SCALAR)
        write_scalars(tracker->wave, dst->index, 1, shadow.undefined, shadow.origin);
}

static void write_lane(const struct tracker *tracker) {
    const struct operand *operands = tracker->instruction->operands;
    struct tracked lane = read_tracked(tracker, &operands[ROLE_SRC1], 0);
    if (selected_lane(lane.bits.undefined))
        report_use(tracker, USE_INDEX, tracker->event->exec, lane.origin);
    set_lane_shadow(tracker->wave, operand_row(&operands[ROLE_DST]), selected_lane(lane.bits.value),
                    read_role(tracker, ROLE_SRC0, 0));
}

static void swap_rows(const struct tracker *tracker) {
    struct shadow first[WAVE_LANES], second[WAVE_LANES];
    FOR_EACH_LANE (lane, tracker->event->exec) {
        first[lane] = read_role(tracker, ROLE_DST, lane);
        second[lane] = read_role(tracker, ROLE_SRC0, lane);
    }
    write_row(tracker, ROLE_DST, tracker->event->exec, second);
    write_row(tracker, ROLE_SRC0, tracker->event->exec, first);
}

static void swap_lanes(const struct tracker *tracker) {
    uint64_t written[ROLE_SRC0 + 1] = {0};
    struct shadow received[WAVE_LANES];
    FOR_EACH_LANE (lane, tracker->event->exec) {
        struct permlane_route route = permlane_route(tracker->instruction, tracker->event->exec, lane);
        received[lane] = route.source == NO_LANE ? (struct shadow){0}
                                                 : read_role(tracker, route.from, (unsigned)route.source);
        written[route.to] |= (uint64_t)route.is_written << lane;
    }
    write_row(tracker, ROLE_SRC0, written[ROLE_SRC0], received);
    write_row(tracker, ROLE_DST, written[ROLE_DST], received);
}

// The lane that a permute's address names, or -1 with the shadow of what that leaves undefined.
static int addressed_lane(const struct tracker *tracker, unsigned lane, struct shadow *unknown) {
    const struct instruction *instruction = tracker->instruction;
    struct tracked address = read_tracked(tracker, &instruction->operands[ROLE_ADDRESS], lane);
    if (permute_lane(address.bits.undefined, 0)) {
        *unknown = (struct shadow){UINT32_MAX, calculated_from(address.origin)};
        return -1;
    }
    return (int)permute_lane(address.bits.value, (uint32_t)instruction->modifiers[MOD_OFFSET0]);
}

// Before gfx8 the device library swizzles a constant to find out which lanes are active.
static struct shadow read_idle_lane(const struct tracker *tracker, unsigned lane) {
    if (target_of(tracker)->generation < ISA_GFX8)
        return (struct shadow){0};
    return (struct shadow){UINT32_MAX, origin_at(tracker, ORIGIN_IDLE_LANE, lane)};
}

// A lane that nobody sends to gets zero.
static void exchange(const struct tracker *tracker) {
    const struct instruction *instruction = tracker->instruction;
    uint64_t exec = tracker->event->exec;
    if (exec == ALL_LANES && !undefined_lanes_in(tracker->wave, &tracker->event->uses->reads)) {
        define_writes(tracker, exec);
        return;
    }
    int8_t map[WAVE_LANES];
    swizzle_lane_map(target_of(tracker), instruction, map);
    struct shadow received[WAVE_LANES] = {0};
    FOR_EACH_LANE (lane, exec) {
        struct shadow unknown = {0};
        int other =
            instruction->opcode == OP_DS_SWIZZLE_B32 ? map[lane] : addressed_lane(tracker, lane, &unknown);
        if (other < 0 && instruction->opcode == OP_DS_PERMUTE_B32) {
            report_use(tracker, USE_ADDRESS, lane_bit(lane), unknown.origin);
            break;
        }
        if (other < 0)
            received[lane] = unknown;
        else if (instruction->opcode == OP_DS_PERMUTE_B32)
            received[other] = read_role(tracker, ROLE_DATA0, lane);
        else if (exec >> other & 1)
            received[lane] = read_role(tracker, ROLE_DATA0, (unsigned)other);
        else
            received[lane] = read_idle_lane(tracker, (unsigned)other);
    }
    write_row(tracker, ROLE_DST, exec, received);
}

track_function *track_across_lanes(enum isa_opcode opcode) {
    switch (isa_class(opcode)) {
    case CLASS_READ_LANE: return read_lane;
    case CLASS_WRITE_LANE: return write_lane;
    case CLASS_PERMLANE: return swap_lanes;
    case CLASS_LANE_EXCHANGE: return exchange;
    default: return opcode == OP_V_SWAP_B32 ? swap_rows : NULL;
    }
}

// A sparse A's indices, and the scales, fill only a part of their register.
static struct shadow read_companion(const struct tracker *tracker, bool is_b, unsigned lane) {
    bool is_sparse = isa_class(tracker->instruction->opcode) == CLASS_SPARSE_MATRIX;
    struct shadow shadow = {0};
    if (!is_sparse || !is_b)
        shadow = read_role(tracker, is_sparse ? ROLE_SRC2 : ROLE_SRC3 + is_b, lane);
    return shadow.undefined == UINT32_MAX ? shadow : (struct shadow){0};
}

// The rows of A, or the columns of B, of all blocks. Lane L holds a part of line L % size in block L / size %
// blocks.
struct lines {
    uint64_t undefined;        // those with any undefined element
    uint8_t lanes[WAVE_LANES]; // for each of those, a lane that shows why
};

static unsigned source_lane(const struct tracker *tracker, bool is_b, unsigned lane) {
    const struct instruction *instruction = tracker->instruction;
    return matrix_broadcasts(target_of(tracker), isa_operation(instruction->opcode))
               ? broadcast_lane(instruction, is_b, lane)
               : lane;
}

static void read_factor(const struct tracker *tracker, bool is_b, struct lines *lines) {
    const struct instruction *instruction = tracker->instruction;
    const struct isa_matrix *shape = &isa_operation(instruction->opcode)->matrix;
    uint64_t sources =
        undefined_lanes_of(tracker->wave, register_in_role(&tracker->event->uses->reads, ROLE_SRC0 + is_b));
    uint64_t undefined = 0;
    bool has_companion = instruction->operands[ROLE_SRC3].type != TYPE_NONE;
    bool is_broadcast = instruction->modifiers[MOD_CBSZ] || instruction->modifiers[MOD_ABID] ||
                        instruction->modifiers[MOD_BLGP];
    FOR_EACH_LANE (lane, has_companion || is_broadcast ? ALL_LANES : sources) {
        unsigned line = lane & (shape->size * shape->blocks - 1U);
        if (sources >> (is_broadcast ? source_lane(tracker, is_b, lane) : lane) & 1 ||
            (has_companion && read_companion(tracker, is_b, lane).undefined)) {
            undefined |= lane_bit(line);
            lines->lanes[line] = (uint8_t)lane;
        }
    }
    lines->undefined = undefined;
}

static struct origin origin_of_line(const struct tracker *tracker, bool is_b, unsigned lane) {
    struct tracked read = read_tracked(tracker, &tracker->instruction->operands[ROLE_SRC0 + is_b],
                                       source_lane(tracker, is_b, lane));
    return read.bits.undefined ? read.origin : read_companion(tracker, is_b, lane).origin;
}

struct matrix_element {
    unsigned block, row;
};

// The element of the result in a lane's register. Its column is the lane modulo the size.
static inline struct matrix_element element_at(const struct isa_matrix *shape, unsigned lane,
                                               unsigned dword) {
    if (shape->a == ELEMENT_F64)
        return (struct matrix_element){lane / shape->size % shape->blocks, lane / 16 + dword / 2 * 4};
    switch (shape->size) {
    case 4: return (struct matrix_element){lane / 4, dword};
    case 16: return (struct matrix_element){dword / 4, lane / 16 * 4 + dword % 4};
    default: return (struct matrix_element){dword / 16, dword % 16 / 4 * 8 + lane / 32 * 4 + dword % 4};
    }
}

struct matrix_product {
    const struct isa_matrix *shape;
    const struct operand *addend;
    struct lines rows, columns;
};

// Four neighbouring lanes have one row of one block, and neighbouring columns.
static uint64_t lanes_of_undefined_lines(const struct matrix_product *product, unsigned dword) {
    const struct isa_matrix *shape = product->shape;
    uint64_t lanes = 0;
    for (unsigned lane = 0; product->rows.undefined | product->columns.undefined && lane < WAVE_LANES;
         lane += 4) {
        struct matrix_element element = element_at(shape, lane, dword);
        unsigned first = element.block * shape->size;
        bool has_row = product->rows.undefined >> (first + element.row) & 1;
        lanes |= (has_row ? 0xf : product->columns.undefined >> (first + (lane & (shape->size - 1U))) & 0xf)
                 << lane;
    }
    return lanes;
}

static struct origin origin_of_element(const struct tracker *tracker, const struct matrix_product *product,
                                       unsigned lane, unsigned dword) {
    const struct isa_matrix *shape = product->shape;
    struct matrix_element element = element_at(shape, lane, dword);
    unsigned row = element.block * shape->size + element.row;
    unsigned column = element.block * shape->size + lane % shape->size;
    if (product->rows.undefined >> row & 1)
        return origin_of_line(tracker, false, product->rows.lanes[row]);
    if (product->columns.undefined >> column & 1)
        return origin_of_line(tracker, true, product->columns.lanes[column]);
    struct shadow addend = lane_shadow(tracker, operand_row(product->addend) + dword, lane);
    return addend.undefined ? addend.origin
                            : lane_shadow(tracker, operand_row(product->addend) + (dword ^ 1), lane).origin;
}

// A sum that is accumulated in place, and is already wholly undefined, stays as it is.
static uint64_t settled_lanes(const struct wave_shadow *wave, unsigned row) {
    const struct row_shadow *state = &wave->rows[row];
    if (state->shared.undefined != UINT32_MAX || !state->shared.origin.is_calculated)
        return 0;
    return wave->undefined_lanes[row] & state->described_lanes & ~state->own_lanes;
}

static void track_matrix_row(const struct tracker *tracker, const struct matrix_product *product,
                             unsigned dword) {
    struct wave_shadow *wave = tracker->wave;
    unsigned row = operand_row(&tracker->instruction->operands[ROLE_DST]) + dword;
    uint64_t lanes = 0, settled = 0;
    if (is_in_rows(product->addend)) {
        unsigned addend = operand_row(product->addend);
        lanes |= wave->undefined_lanes[addend + dword] |
                 wave->undefined_lanes[addend + (dword ^ (product->shape->a == ELEMENT_F64))];
        settled = addend + dword == row ? settled_lanes(wave, row) : 0;
    }
    if (lanes != ALL_LANES)
        lanes |= lanes_of_undefined_lines(product, dword);
    wave->undefined_lanes[row] &= lanes;
    FOR_EACH_LANE (lane, lanes & ~settled)
        set_lane_shadow(
            wave, row, lane,
            (struct shadow){UINT32_MAX, calculated_from(origin_of_element(tracker, product, lane, dword))});
}

// A matrix instruction ignores EXEC.
void track_matrix(const struct tracker *tracker) {
    const struct operand *operands = tracker->instruction->operands, *dst = &operands[ROLE_DST];
    struct matrix_product product;
    product.shape = &isa_operation(tracker->instruction->opcode)->matrix;
    if (!undefined_lanes_in(tracker->wave, &tracker->event->uses->reads)) {
        define_writes(tracker, ALL_LANES);
        return;
    }
    product.addend = &operands[accumulator_role(tracker->instruction->opcode)];
    read_factor(tracker, false, &product.rows);
    read_factor(tracker, true, &product.columns);
    // The result may overlap the addend, whose rows must be read before they are replaced.
    bool goes_down = operand_row(dst) > operand_row(product.addend);
    for (unsigned i = 0; i < dst->dwords; i++)
        track_matrix_row(tracker, &product, goes_down ? dst->dwords - 1U - i : i);
}
