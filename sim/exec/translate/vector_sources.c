// Sources: DPP, SDWA, op_sel, abs and neg, denormals, and 16-bit types.
#include "sim/effects/lanes.h"
#include "sim/exec/translate/vector.h"

enum { LONGEST_SHIFT_BEFORE_ADD = 4 };

static bool has_bit(const struct vector_instruction *vector, enum modifier which, unsigned index) {
    return modifier_bit(vector->translator->instruction, which, index);
}

static const struct operand *source_operand(const struct vector_instruction *vector, unsigned index) {
    return operand_in(vector->translator, ROLE_SRC0 + index);
}

// Without bound_ctrl, a lane that finds no source is not written.
static bool apply_dpp(struct vector_instruction *vector) {
    struct translator *translator = vector->translator;
    int8_t map[WAVE_LANES];
    if (!dpp_lane_map(translator->dispatch->target, translator->instruction, map)) {
        emit_stop(translator, GCNSIM_FAULT, ILLEGAL_INSTRUCTION_RULE,
                  "illegal instruction: DPP control 0x%x is reserved", modifier(translator, MOD_DPP_CTRL));
        return false;
    }
    const int8_t *kept_map = keep(translator, map, sizeof map);
    unsigned dwords = source_operand(vector, 0)->dwords;
    unsigned moved = temporary_rows(translator, dwords);
    unsigned found = temporary_scalar(translator);
    for (unsigned dword = 0; dword < dwords; dword++) {
        struct op *op = emit_into(translator, moved + dword * WAVE_LANES, MICRO_MAP_LANES,
                                  dword_of(vector->sources[0], dword), constant(0), constant(0));
        op->lane_map = kept_map;
        op->mask_dst = (uint16_t)found;
    }
    vector->sources[0] = in_slot(moved);
    vector->lanes = modifier(translator, MOD_BOUND_CTRL) ? REG_EXEC : found;
    uint64_t enabled = dpp_enabled_lanes(translator->instruction);
    if (enabled != ALL_LANES)
        vector->lanes =
            emit_scalar(translator, MICRO_SCALAR_AND, in_slot(vector->lanes), constant(enabled)).slot;
    return true;
}

// op_sel picks a half of a 16-bit operand. What it does to a wider one is not documented.
static bool selects_only_halves(const struct vector_instruction *vector) {
    const struct translator *translator = vector->translator;
    if (translator->instruction->encoding != ENCODING_VOP3)
        return true;
    for (unsigned i = 0; i < MAX_SOURCES; i++)
        if (has_bit(vector, MOD_OP_SEL, i) && source_operand(vector, i)->kind &&
            !is_16_bit(source_operand(vector, i)->type))
            return false;
    return true;
}

static struct op *refuse_long_shifts(struct wave *wave, struct op *op) {
    uint64_t lanes = 0;
    FOR_EACH_LANE (lane, read_pair(wave, REG_EXEC))
        lanes |= (uint64_t)(read_lane32(wave, &op->sources[0], lane) > LONGEST_SHIFT_BEFORE_ADD) << lane;
    if (!lanes)
        return run_next(wave, op);
    return stop_wave(wave, op, GCNSIM_FAULT, ILLEGAL_INSTRUCTION_RULE, lanes,
                     "v_lshl_add_u64 shifts by %u, but hardware supports only 0 to %d",
                     read_lane32(wave, &op->sources[0], first_lane(lanes)), LONGEST_SHIFT_BEFORE_ADD);
}

static void check_shift_count(struct translator *translator, struct source count) {
    static const struct op_info info = {.run = refuse_long_shifts};
    if (count.slot != SLOT_ZERO || count.constant > LONGEST_SHIFT_BEFORE_ADD)
        emit(translator, &info)->sources[0] = count;
}

bool fetch_sources(struct vector_instruction *vector) {
    struct translator *translator = vector->translator;
    vector->lanes = REG_EXEC;
    // A carry that goes to EXEC must not change which lanes get the result.
    const struct operand *mask = operand_in(translator, ROLE_MASK_DST);
    if (mask->kind == OPERAND_SCALAR && mask->index == REG_EXEC && operand_in(translator, ROLE_DST)->kind)
        vector->lanes = emit_scalar(translator, OP_S_MOV_B64, in_slot(REG_EXEC), constant(0)).slot;
    vector->mask_source = constant(0);
    for (unsigned i = 0; i <= MAX_SOURCES; i++) {
        struct source source = source_of(translator, source_operand(vector, i));
        bool is_mask = source_operand(vector, i)->type == TYPE_LANE_MASK;
        if (is_mask)
            vector->mask_source = source;
        if (i < MAX_SOURCES)
            vector->sources[i] = is_mask ? constant(0) : source;
    }
    if (!selects_only_halves(vector)) {
        emit_unsupported(translator, "op_sel on a 32-bit source is not documented");
        return false;
    }
    if (translator->operation->effects & EFFECT_INDEXES_SOURCE)
        vector->sources[0] = emit_row(translator, MICRO_READ_INDEXED, vector->sources[0], constant(0));
    if (translator->instruction->opcode == OP_V_LSHL_ADD_U64)
        check_shift_count(translator, vector->sources[1]);
    return translator->instruction->extension != EXTENSION_DPP || apply_dpp(vector);
}

// A source to which its modifiers are being applied.
struct pending {
    struct translator *translator;
    struct source value;
    enum isa_type type;
    unsigned shift; // of a 16-bit value in its dword
    bool abs, neg;
    unsigned temporary; // or 0, until a step needs one
};

static struct op *step(struct pending *source, unsigned operation, uint64_t b, uint64_t c) {
    if (!source->temporary)
        source->temporary = temporary_rows(source->translator, is_64_bit(source->type) ? 2 : 1);
    struct op *op =
        emit_into(source->translator, source->temporary, operation, source->value, constant(b), constant(c));
    source->value = in_slot(source->temporary);
    return op;
}

static void select_sdwa(const struct vector_instruction *vector, struct pending *source, unsigned index) {
    struct part part = sdwa_source_part(vector->translator->instruction, index);
    if (part.width == 16 && is_16_bit(source->type))
        source->shift = part.shift;
    else if (part.width < 32)
        step(source, has_bit(vector, MOD_SEXT, index) ? OP_V_BFE_I32 : OP_V_BFE_U32, part.shift, part.width);
}

static void select_element(const struct vector_instruction *vector, struct pending *source, unsigned index,
                           unsigned element) {
    bool is_high = source_part(vector->translator->instruction, index, element).shift;
    if (element && vector->translator->instruction->encoding == ENCODING_VOP3P)
        source->neg = has_bit(vector, MOD_NEG_HI, index);
    // v_dot2c_f32_bf16 has no neg_hi field, and uses abs for it.
    if (vector->translator->instruction->opcode == OP_V_DOT2C_F32_BF16) {
        source->neg = element ? source->abs : source->neg;
        source->abs = false;
    }
    source->type = element_type(source->type);
    if (source->type != TYPE_F32)
        source->shift = 16 * is_high;
    else if (source_operand(vector, index)->kind != OPERAND_CONSTANT)
        source->value = dword_of(source->value, is_high);
    else
        source->value = dword_of(source->value, 0);
}

static void change_sign(struct pending *source) {
    if (!source->abs && !source->neg)
        return;
    uint64_t sign = lane_bit(is_64_bit(source->type)   ? 63
                             : is_16_bit(source->type) ? 15 + source->shift
                                                       : 31);
    step(source, is_64_bit(source->type) ? MICRO_CHANGE_SIGN_64 : MICRO_CHANGE_SIGN,
         source->abs ? ~sign : ALL_LANES, source->neg ? sign : 0);
}

static void extend(struct pending *source, bool is_raw) {
    bool is_signed = source->type == TYPE_I16;
    if (source->type == TYPE_F16 && !is_raw)
        step(source, MICRO_WIDEN_F16, 0, 0)->immediate = source->shift;
    else if (source->value.slot == SLOT_ZERO)
        source->value.constant = (uint32_t)sign_extend(source->value.constant >> source->shift, 16) &
                                 low_bits(is_signed ? 32 : 16);
    else if (is_signed)
        step(source, OP_V_BFE_I32, source->shift, 16);
    else
        step(source, source->shift ? OP_V_LSHR_B32 : OP_V_AND_B32, source->shift ? 16 : 0xffff, 0);
}

static struct pending start(const struct vector_instruction *vector, unsigned index) {
    bool ignores_neg = vector->translator->instruction->opcode == OP_V_DOT2_F32_BF16 && index == 2;
    struct pending source = {.translator = vector->translator,
                             .value = vector->sources[index],
                             .type = source_operand(vector, index)->type,
                             .abs = has_bit(vector, MOD_ABS, index),
                             .neg = has_bit(vector, MOD_NEG, index) && !ignores_neg};
    select_sdwa(vector, &source, index);
    return source;
}

// A dot product takes its packed sources whole, with the elements picked and negated as in packed math.
static struct source repack(struct vector_instruction *vector, unsigned index) {
    const struct instruction *instruction = vector->translator->instruction;
    bool is_in_place = !source_part(instruction, index, 0).shift && source_part(instruction, index, 1).shift;
    if (is_in_place && !has_bit(vector, MOD_NEG, index) && !has_bit(vector, MOD_NEG_HI, index) &&
        !has_bit(vector, MOD_ABS, index))
        return start(vector, index).value;
    struct source halves[2];
    for (unsigned element = 0; element < 2; element++) {
        struct pending half = start(vector, index);
        select_element(vector, &half, index, element);
        change_sign(&half);
        extend(&half, true);
        halves[element] = half.value;
    }
    return emit_row(vector->translator, OP_V_PACK_B32_F16, halves[0], halves[1]);
}

struct source prepare_source(struct vector_instruction *vector, unsigned index, unsigned element) {
    const struct operand *operand = source_operand(vector, index);
    if (operand->kind == OPERAND_NONE || operand->type == TYPE_LANE_MASK)
        return vector->sources[index];
    const struct instruction *instruction = vector->translator->instruction;
    if (!is_packed(instruction) && element_type(operand->type) != operand->type)
        return repack(vector, index);
    struct pending source = start(vector, index);
    if (is_packed(instruction)) {
        select_element(vector, &source, index, element);
    } else if (is_16_bit(source.type)) {
        struct part part = source_part(instruction, index, 0);
        source.shift += part.shift;
        if (part.width == 32) // a source of v_fma_mix
            source.type = TYPE_F32;
    }
    change_sign(&source);
    if (flushes_denormals(vector, source.type, DENORMAL_INPUTS_KEPT))
        step(&source, flush_operation(source.type), 0, 0);
    bool is_ready =
        vector->flags & SEM_LOW_HALVES && !source.shift && !modifier(vector->translator, MOD_CLAMP);
    if (is_16_bit(source.type) && !is_ready)
        extend(&source, vector->flags & SEM_RAW_SOURCES);
    return source.value;
}
