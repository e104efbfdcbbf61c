// MFMA and sparse MFMA: brings the operands from their register layouts and formats to a `struct product`.
#include "sim/effects/lanes.h"
#include "sim/exec/lanes/matrix_product.h"
#include "sim/exec/worker.h"

INLINE const struct isa_matrix *shape_of(const struct instruction *instruction) {
    return &isa_operation(instruction->opcode)->matrix;
}

INLINE bool is_sparse(const struct instruction *instruction) {
    return isa_class(instruction->opcode) == CLASS_SPARSE_MATRIX;
}

INLINE bool has_formats(const struct instruction *instruction) {
    return isa_operation(instruction->opcode)->flags & MATRIX_HAS_FORMATS;
}

// Room for the operands that cannot be used where they are.
struct staging {
    vu32 a[MAX_MATRIX_VECTORS], b[MAX_MATRIX_VECTORS], c[MAX_MATRIX_VECTORS];
    vu32 b_starts[MAX_MATRIX_VECTORS / 2];
    vu32 moved[2][2 * ROW_VECTORS]; // A and B after cbsz and blgp, which only shapes this small take
    int32_t scales[2][WAVE_LANES];
};

// A or B in its registers. Each group of `width` lanes holds `run` slices in a row, and then the next group
// takes over. Only operands of eight registers come round to the first group again.
struct factor {
    const vu32 *rows;
    enum element element;
    unsigned width, run;
    unsigned count; // elements in a lane
    bool flushes;
};

INLINE vu32 *rows_of(struct wave *wave, const struct operand *operand) {
    return row_at(wave, operand_slot(operand));
}

INLINE bool overlap(const struct operand *one, const struct operand *other) {
    return one->kind == other->kind && one->index < other->index + other->dwords &&
           other->index < one->index + one->dwords;
}

// Where a lane's element goes among the slices, in vectors, is the sum of these two.
INLINE size_t place_of_lanes(const struct factor *factor, size_t vector) {
    size_t in_group = vector & (factor->width / VECTOR_LANES - 1);
    return (vector - in_group) * factor->run + in_group;
}

INLINE size_t place_of_element(const struct factor *factor, size_t index) {
    size_t in_run = index & (factor->run - 1);
    return (index - in_run) * ROW_VECTORS + in_run * (factor->width / VECTOR_LANES);
}

INLINE void widen_as(struct factor factor, enum element element, bool flushes, vu32 *slices) {
    unsigned bits = format_of(element).bits;
    for (unsigned index = 0; index < factor.count; index++) {
        vu32 *to = slices + place_of_element(&factor, index);
        UNROLLED_FOR (size_t vector = 0; vector < ROW_VECTORS; vector++) {
            vu32 code = packed_element(factor.rows + vector, index * bits, bits);
            vbits value =
                widened_element(flushes && element == ELEMENT_F16 ? flushed_half(code) : code, element);
            to[place_of_lanes(&factor, vector)] = flushes && element != ELEMENT_F16 ? flushed(value) : value;
        }
    }
}

// Whether all f16 are zero or normal. Adding to a magnitude carries into the sign from some size on.
INLINE bool has_plain_halves(const struct factor *factor) {
    enum { BOTH = 0x10001, SMALLEST_NORMAL_HALF = 0x400 };
    vu32 unusual = {0};
    UNROLLED_FOR (size_t i = 0; i < (size_t)factor->count / 2 * ROW_VECTORS; i++) {
        vu32 sizes = factor->rows[i] & (HALF_SIGN - 1) * BOTH;
        vu32 is_nonzero = sizes + (HALF_SIGN - 1) * BOTH;
        vu32 is_normal_or_more = sizes + (HALF_SIGN - SMALLEST_NORMAL_HALF) * BOTH;
        unusual |= (is_nonzero ^ is_normal_or_more) | (sizes + (HALF_SIGN - HALF_INFINITY) * BOTH);
    }
    return !any_bit(unusual & (uint32_t)HALF_SIGN * BOTH);
}

// Those need only their fields moved and the bias changed. `half` is in bits 31:16.
INLINE vbits widened_plain_half(vu32 half) {
    enum { EXPONENT_GAP = 16 - HALF_MISSING_BITS };
    vbits fields = (vu32)((vi32)half >> EXPONENT_GAP) & (SIGN_BIT | (HALF_SIGN - 1) << HALF_MISSING_BITS);
    return times(fields, all(POWER_OF_TWO(HALF_BIAS_GAP)));
}

INLINE void widen_plain_halves(struct factor factor, vu32 *slices) {
    for (size_t row = 0; row < factor.count / 2; row++) {
        vu32 *low = slices + place_of_element(&factor, 2 * row);
        vu32 *high = slices + place_of_element(&factor, 2 * row + 1);
        UNROLLED_FOR (size_t vector = 0; vector < ROW_VECTORS; vector++) {
            vu32 pair = factor.rows[row * ROW_VECTORS + vector];
            low[place_of_lanes(&factor, vector)] = widened_plain_half(pair << 16);
            high[place_of_lanes(&factor, vector)] = widened_plain_half(pair);
        }
    }
}

// The common formats get loops of their own.
static void widen_factor(const struct factor *factor, vu32 *slices) {
    if (factor->element == ELEMENT_F16 && has_plain_halves(factor))
        widen_plain_halves(*factor, slices);
    else if (factor->element == ELEMENT_F16)
        widen_as(*factor, ELEMENT_F16, factor->flushes, slices);
    else if (factor->element == ELEMENT_BF16)
        widen_as(*factor, ELEMENT_BF16, factor->flushes, slices);
    else if (factor->element == ELEMENT_FP8)
        widen_as(*factor, ELEMENT_FP8, false, slices);
    else if (factor->element == ELEMENT_FP8_FNUZ)
        widen_as(*factor, ELEMENT_FP8_FNUZ, false, slices);
    else if (factor->element == ELEMENT_I8)
        widen_as(*factor, ELEMENT_I8, false, slices);
    else
        widen_as(*factor, factor->element, factor->flushes, slices);
}

static void move_lanes(const struct instruction *instruction, bool is_b, const vu32 *from, vu32 *to) {
    enum { TOGETHER = 4 }; // no broadcast separates four neighbouring lanes
    for (size_t row = 0; row < instruction->operands[ROLE_SRC0 + is_b].dwords; row++) {
        for (unsigned lane = 0; lane < WAVE_LANES; lane += TOGETHER) {
            unsigned source = broadcast_lane(instruction, is_b, lane);
            memcpy((uint32_t *)to + row * WAVE_LANES + lane,
                   (const uint32_t *)from + row * WAVE_LANES + source, TOGETHER * sizeof(uint32_t));
        }
    }
}

// CDNA 2 flushes every denormal of its 16-bit products.
INLINE bool always_flushes(const struct isa_target *target, const struct isa_matrix *shape) {
    return (shape->a == ELEMENT_F16 || shape->a == ELEMENT_BF16) && isa_has(target, FEATURE_CDNA2) &&
           !isa_has(target, FEATURE_CDNA3);
}

INLINE bool mode_flushes(const struct wave *wave, const struct isa_matrix *shape) {
    return shape->a == ELEMENT_F32 && !(wave->mode >> MODE_DENORMAL_F32_SHIFT & DENORMAL_INPUTS_KEPT);
}

INLINE struct factor describe_factor(struct wave *wave, const struct instruction *instruction, bool is_b) {
    const struct isa_target *target = dispatch_of(wave)->target;
    const struct isa_matrix *shape = shape_of(instruction);
    const struct operand *operand = &instruction->operands[ROLE_SRC0 + is_b];
    struct factor factor = {
        .rows = rows_of(wave, operand),
        .element = has_formats(instruction) ? (enum element)instruction->modifiers[is_b ? MOD_BLGP : MOD_CBSZ]
                                            : element_on(target, is_b ? shape->b : shape->a),
        .width = (unsigned)shape->size * shape->blocks,
        .flushes = always_flushes(target, shape) || mode_flushes(wave, shape),
    };
    factor.count = shape->depth * factor.width / WAVE_LANES >> (is_sparse(instruction) && !is_b);
    factor.run = operand->dwords == 8 ? factor.count / 2 : factor.count;
    return factor;
}

INLINE const float *stage_factor(struct wave *wave, const struct instruction *instruction, bool is_b,
                                 struct factor factor, struct staging *staging) {
    if (instruction->modifiers[is_b ? MOD_BLGP : MOD_CBSZ] &&
        matrix_broadcasts(dispatch_of(wave)->target, isa_operation(instruction->opcode))) {
        move_lanes(instruction, is_b, factor.rows, staging->moved[is_b]);
        factor.rows = staging->moved[is_b];
    }
    if (factor.element == ELEMENT_F32 && !factor.flushes &&
        !overlap(&instruction->operands[ROLE_SRC0 + is_b], &instruction->operands[ROLE_DST]))
        return (const float *)factor.rows;
    vu32 *slices = is_b ? staging->b : staging->a;
    struct factor kept = factor; // so that the path above needs no copy in memory
    widen_factor(&kept, slices);
    return (const float *)slices;
}

// Each two elements of a sparse A stand for four slices of B, and two bits say which one each is. The index
// register has room for several sets of those; abid picks one.
static const uint32_t *stage_indices(struct wave *wave, const struct instruction *instruction, vu32 *starts) {
    struct factor a = describe_factor(wave, instruction, false);
    const vu32 *indices = rows_of(wave, &instruction->operands[ROLE_SRC2]);
    unsigned set = instruction->modifiers[MOD_CBSZ] & 3 ? 0 : (unsigned)instruction->modifiers[MOD_ABID];
    unsigned first_bit = set * 2 * a.count % 32;
    for (size_t vector = 0; vector < ROW_VECTORS; vector++) {
        unsigned first_slice = (unsigned)vector * VECTOR_LANES / a.width * a.count;
        for (unsigned index = 0; index < a.count; index++) {
            vu32 slice = (first_slice + index) / 2 * 4 + (indices[vector] >> (first_bit + 2 * index) & 3);
            starts[place_of_lanes(&a, vector) + place_of_element(&a, index)] = slice * a.width;
        }
    }
    return (const uint32_t *)starts;
}

// op_sel and op_sel_hi pick a byte of a register. Of a constant, the exponent counts.
static const int32_t *stage_scales(struct wave *wave, const struct instruction *instruction, bool is_b,
                                   int32_t scales[WAVE_LANES]) {
    const struct operand *operand = &instruction->operands[ROLE_SRC3 + is_b];
    unsigned byte = (instruction->modifiers[MOD_OP_SEL] >> is_b & 1) |
                    (instruction->modifiers[MOD_OP_SEL_HI] >> is_b & 1) << 1;
    for (size_t lane = 0; lane < WAVE_LANES; lane++) {
        uint64_t scale = SCALE_OF_ONE;
        if (operand->kind == OPERAND_VGPR)
            scale = bit_field(wave->registers[operand_slot(operand) + lane], 8 * byte, 8);
        else if (operand->kind == OPERAND_CONSTANT)
            scale = bit_field(operand->value, FRACTION_BITS, 8);
        scales[lane] = scale == SCALE_NAN ? NAN_EXPONENT : (int32_t)scale - SCALE_OF_ONE;
    }
    return scales;
}

INLINE const vu32 *stage_accumulator(struct wave *wave, const struct instruction *instruction, vu32 *copy) {
    const struct operand *d = &instruction->operands[ROLE_DST];
    const struct operand *c = &instruction->operands[accumulator_role(instruction->opcode)];
    if (c->kind == OPERAND_CONSTANT) {
        for (size_t i = 0; i < (size_t)d->dwords * ROW_VECTORS; i++)
            copy[i] = splat((uint32_t)c->value);
        return copy;
    }
    if (c->index == d->index || !overlap(c, d))
        return rows_of(wave, c);
    return memcpy(copy, rows_of(wave, c), sizeof(vu32) * ROW_VECTORS * d->dwords);
}

// Not inlined, so that the handler can leave by a jump.
__attribute__((noinline)) static void execute(struct wave *wave, const struct instruction *instruction) {
    const struct dispatch *dispatch = dispatch_of(wave);
    const struct isa_matrix *shape = shape_of(instruction);
    struct factor a = describe_factor(wave, instruction, false), b = describe_factor(wave, instruction, true);
    unsigned depth = is_sparse(instruction) ? shape->depth / 2U : shape->depth;
    struct staging staging;
    struct product product = {
        .size = shape->size,
        .blocks = shape->blocks,
        .depth = depth,
        .rule = sum_rule_for(dispatch->target, a.element, b.element, depth, a.count, wave->mode),
        .a = stage_factor(wave, instruction, false, a, &staging),
        .b = stage_factor(wave, instruction, true, b, &staging),
        .c = stage_accumulator(wave, instruction, staging.c),
        .d = rows_of(wave, &instruction->operands[ROLE_DST]),
    };
    if (is_sparse(instruction))
        product.b_starts = stage_indices(wave, instruction, staging.b_starts);
    if (has_formats(instruction) && instruction->operands[ROLE_SRC3].kind != OPERAND_NONE) {
        product.a_scales = stage_scales(wave, instruction, false, staging.scales[0]);
        product.b_scales = stage_scales(wave, instruction, true, staging.scales[1]);
    }
    if (dispatch->avoids_fast_paths)
        AT_THIS_LEVEL(multiply_by_reference)(&product);
    else
        AT_THIS_LEVEL(multiply_matrices)(&product);
}

static bool is_documented_scale(const struct operand *scale) {
    return scale->kind == OPERAND_NONE || scale->kind == OPERAND_VGPR ||
           (scale->kind == OPERAND_CONSTANT && scale->index >= SRC_HALF);
}

// Returns what has no documented meaning, or NULL.
INLINE const char *find_undefined(const struct wave *wave, const struct instruction *instruction) {
    const struct isa_matrix *shape = shape_of(instruction);
    int32_t cbsz = instruction->modifiers[MOD_CBSZ];
    int32_t blgp = instruction->modifiers[MOD_BLGP];
    if (is_sparse(instruction))
        return NULL;
    if (has_formats(instruction)) {
        if (cbsz > ELEMENT_FP4 || blgp > ELEMENT_FP4)
            return "an f8f6f4 MFMA with cbsz or blgp above 4: that names no format";
        if (!is_documented_scale(&instruction->operands[ROLE_SRC3]) ||
            !is_documented_scale(&instruction->operands[ROLE_SRC4]))
            return "a scaled MFMA with this scale: only VGPRs and float constants are documented";
        return NULL;
    }
    if (isa_has(dispatch_of(wave)->target, FEATURE_CDNA3))
        return NULL; // captures show what these do with any cbsz, abid and blgp
    if (1 << cbsz > shape->blocks)
        return "an MFMA whose cbsz spans more blocks than it has: before gfx942 the result is undefined";
    if (instruction->modifiers[MOD_ABID] >> cbsz)
        return "an MFMA whose abid is not among the 2^cbsz blocks: before gfx942 the result is undefined";
    return NULL;
}

// EXEC does not matter.
static struct op *matrix_product(struct wave *wave, struct op *op) {
    const char *undefined = find_undefined(wave, op->instruction);
    if (undefined)
        return stop_unsupported(wave, op, undefined);
    execute(wave, op->instruction);
    return run_next(wave, op);
}

static const struct semantics rows[] = {
    HANDLER(MICRO_FLOAT_MATRIX, matrix_product,
            .flags = SEM_WHOLE_INSTRUCTION | SEM_APPROXIMATE | SEM_EXACT_FROM_CDNA3),
    HANDLER(MICRO_INTEGER_MATRIX, matrix_product, .flags = SEM_WHOLE_INSTRUCTION),
};

DEFINE_LANE_TABLE(matrix, rows);
