// Undefined bits on their way through the vector ALU. Only lanes that have any are looked at one by one.
#include "sim/check/uninit.h"
#include "sim/exec/translate/vector.h"

// The conversions to and from small floats, which read and write parts of registers by rules of their own.
static const struct small_conversion {
    uint16_t source_bits, result_bits;
    bool is_paired; // the elements come from two sources in turn
} small_conversions[OP_COUNT] = {
#define BITS_F32 32
#define BITS_F16 16
#define BITS_BF16 16
#define BITS_FP8 8
#define BITS_BF8 8
#define BITS_FP6 6
#define BITS_BF6 6
#define BITS_FP4 4
#define PAIRED 1
#define SCALED 0
#define STOCHASTIC 0
#define CONVERSION(opcode, to, from, count, is_paired) \
    [OP_##opcode] = {BITS_##from * (count) >> (is_paired), BITS_##to * (count), is_paired},
#include "sim/exec/lanes/small_float_conversions.def"
#undef CONVERSION
};

struct vector_step {
    const struct tracker *tracker;
    const struct instruction *instruction;
    unsigned flags; // enum semantics_flag
    uint64_t lanes; // that it writes
    bool has_map;   // DPP
    int8_t map[WAVE_LANES];
};

struct lane_result {
    uint64_t undefined; // of a wider result, all or nothing
    struct origin origins[2], flag_origin;
    bool is_flag_undefined;
};

static bool has_bit(const struct instruction *instruction, enum modifier which, unsigned index) {
    return instruction->modifiers[which] >> index & 1;
}

static unsigned width_of(const struct operand *operand) {
    enum isa_type type = element_type(operand->type);
    return is_16_bit(type) ? 16 : is_64_bit(type) || (type == TYPE_DWORDS && operand->dwords > 1) ? 64 : 32;
}

static struct bits part_of(struct bits bits, struct part part, bool is_signed) {
    bits = (struct bits){bit_field(bits.value, part.shift, part.width),
                         bit_field(bits.undefined, part.shift, part.width)};
    if (!is_signed)
        return bits;
    return (struct bits){(uint32_t)sign_extend(bits.value, part.width),
                         (uint32_t)sign_extend(bits.undefined, part.width)};
}

// The part of a source that op_sel picks. `element` counts only in a packed operation.
static struct part selected_part(const struct vector_step *step, unsigned index, unsigned element) {
    const struct instruction *instruction = step->instruction;
    const struct operand *operand = &instruction->operands[ROLE_SRC0 + index];
    unsigned width = width_of(operand);
    bool is_high = has_bit(instruction, MOD_OP_SEL, index);
    if (step->flags & SEM_PACKED && instruction->encoding != ENCODING_VOP3P)
        is_high = element;
    else if (step->flags & SEM_PACKED && element)
        is_high = has_bit(instruction, MOD_OP_SEL_HI, index);
    else if (step->flags & SEM_MIXED)
        width = has_bit(instruction, MOD_OP_SEL_HI, index) ? 16 : 32;
    else if (!(step->flags & SEM_PACKED) && element_type(operand->type) != operand->type)
        width = 32;
    bool has_halves = width == 16 || operand->type == TYPE_V2F32;
    return (struct part){has_halves && is_high ? width : 0, width};
}

static struct tracked read_raw(const struct vector_step *step, unsigned index, unsigned lane) {
    const struct operand *operand = &step->instruction->operands[ROLE_SRC0 + index];
    if (step->has_map && index == 0) {
        if (step->map[lane] < 0)
            return (struct tracked){0};
        lane = (unsigned)step->map[lane];
    }
    struct tracked read = read_tracked(step->tracker, operand, lane);
    if (operand->type == TYPE_LANE_MASK)
        read.bits = part_of(read.bits, (struct part){lane, 1}, false);
    else if (step->instruction->extension == EXTENSION_SDWA && index < 2)
        read.bits = part_of(
            read.bits, sdwa_part((uint32_t)step->instruction->modifiers[index ? MOD_SRC1_SEL : MOD_SRC0_SEL]),
            has_bit(step->instruction, MOD_SEXT, index));
    return read;
}

static struct tracked read_source(const struct vector_step *step, unsigned index, unsigned element,
                                  unsigned lane) {
    struct tracked read = read_raw(step, index, lane);
    read.bits = part_of(read.bits, selected_part(step, index, element), false);
    return read;
}

static struct lane_result calculate_element(const struct vector_step *step, unsigned element, unsigned lane) {
    const struct instruction *instruction = step->instruction;
    const struct operand *dst = &instruction->operands[ROLE_DST];
    struct tracked sources[MAX_SOURCES] = {0};
    // v_pk_mov_b32 takes each element from a source of its own.
    if (instruction->opcode == OP_V_PK_MOV_B32)
        sources[0] = read_source(step, element, 0, lane);
    else
        for (unsigned i = 0; i < MAX_SOURCES; i++)
            sources[i] = read_source(step, i, element, lane);
    // v_div_fmas has VCC for a fourth.
    struct tracked fourth = read_raw(step, MAX_SOURCES, lane);
    if (fourth.bits.undefined)
        sources[2] = fourth;
    unsigned width = width_of(dst->kind ? dst : &instruction->operands[ROLE_SRC0]);
    if (!(step->flags & SEM_PACKED) && element_type(dst->type) != dst->type)
        width = 32;
    struct verdict verdict = judge_calculation(
        &(struct calculation){instruction, width, lane, {sources[0].bits, sources[1].bits, sources[2].bits}});
    struct origin origin = origin_among(sources, MAX_SOURCES, verdict.undefined);
    return (struct lane_result){verdict.undefined, {origin, origin}, origin, verdict.is_flag_undefined};
}

static struct lane_result calculate_packed(const struct vector_step *step, unsigned lane) {
    struct lane_result result = calculate_element(step, 0, lane), high = calculate_element(step, 1, lane);
    if (!result.undefined)
        result.origins[0] = high.origins[0];
    result.origins[1] = high.origins[0];
    result.undefined |= high.undefined << width_of(&step->instruction->operands[ROLE_DST]);
    return result;
}

// Puts a result into a part of its register, beside zeros or what was there.
static void place(const struct vector_step *step, unsigned lane, struct part part, bool keeps_rest,
                  struct lane_result *result) {
    uint64_t field = low_bits(part.width) << part.shift;
    result->undefined = result->undefined << part.shift & field;
    if (!keeps_rest)
        return;
    struct shadow old = lane_shadow(step->tracker, operand_row(&step->instruction->operands[ROLE_DST]), lane);
    if (!result->undefined)
        result->origins[0] = old.origin;
    result->undefined |= old.undefined & ~field;
}

static void place_result(const struct vector_step *step, unsigned lane, struct lane_result *result) {
    const struct instruction *instruction = step->instruction;
    if (instruction->extension == EXTENSION_SDWA) {
        struct part part = sdwa_part((uint32_t)instruction->modifiers[MOD_DST_SEL]);
        if (instruction->modifiers[MOD_DST_UNUSED] == SDWA_SIGN_EXTEND) {
            result->undefined = (uint64_t)sign_extend(result->undefined, part.width);
            part.width = 32 - part.shift;
        }
        place(step, lane, part, instruction->modifiers[MOD_DST_UNUSED] == SDWA_PRESERVE, result);
    } else if (is_16_bit(instruction->operands[ROLE_DST].type)) {
        bool keeps_rest;
        struct part part = half_written(dispatch_of(step->tracker->event->wave)->target, instruction,
                                        step->flags, &keeps_rest);
        place(step, lane, part, keeps_rest, result);
    }
}

static struct lane_result convert_small(const struct vector_step *step, unsigned lane) {
    const struct small_conversion *conversion = &small_conversions[step->instruction->opcode];
    unsigned op_sel = (unsigned)step->instruction->modifiers[MOD_OP_SEL];
    unsigned width = (unsigned)min_u64(conversion->result_bits, 64);
    struct tracked sources[MAX_SOURCES];
    for (unsigned i = 0; i < MAX_SOURCES; i++)
        sources[i] = read_raw(step, i, lane);
    if (conversion->source_bits < 32)
        sources[0].bits =
            part_of(sources[0].bits,
                    (struct part){op_sel % 4 * conversion->source_bits % 32, conversion->source_bits}, false);
    uint64_t first = conversion->is_paired && width <= 32 ? low_bits(width / 2) : UINT64_MAX;
    uint64_t undefined = (sources[0].bits.undefined ? first : 0) |
                         (sources[1].bits.undefined ? (first == UINT64_MAX ? first : ~first) : 0) |
                         (sources[2].bits.undefined ? UINT64_MAX : 0);
    struct origin origin = origin_among(sources, MAX_SOURCES, undefined);
    struct lane_result result = {.undefined = undefined, .origins = {origin, origin}};
    if (width < 32)
        place(step, lane, (struct part){op_sel / 4 * 8, width}, true, &result);
    return result;
}

static struct lane_result calculate_lane(const struct vector_step *step, unsigned lane) {
    if (small_conversions[step->instruction->opcode].result_bits)
        return convert_small(step, lane);
    if (step->flags & SEM_PACKED)
        return calculate_packed(step, lane);
    struct lane_result result = calculate_element(step, 0, lane);
    if (is_in_rows(&step->instruction->operands[ROLE_DST]))
        place_result(step, lane, &result);
    return result;
}

// Without bound_ctrl, a lane that finds no source is not written.
static void apply_dpp(struct vector_step *step) {
    const struct instruction_event *event = step->tracker->event;
    const int32_t *modifiers = step->instruction->modifiers;
    step->has_map = true;
    dpp_lane_map(dispatch_of(event->wave)->target, (uint32_t)modifiers[MOD_DPP_CTRL], step->map);
    step->lanes &= dpp_enabled_lanes((uint32_t)modifiers[MOD_ROW_MASK], (uint32_t)modifiers[MOD_BANK_MASK]);
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        if (step->map[lane] >= 0 && event->exec >> step->map[lane] & 1)
            continue;
        step->map[lane] = -1;
        if (!modifiers[MOD_BOUND_CTRL])
            step->lanes &= ~lane_bit(lane);
    }
}

// The lanes that may get an undefined bit from a source.
static uint64_t lanes_in_doubt(const struct tracker *tracker) {
    const struct register_list *reads = &tracker->event->uses->reads;
    uint64_t lanes = 0;
    for (unsigned i = 0; i < reads->count; i++) {
        gcnsim_register reg = reads->registers[i];
        uint64_t undefined = undefined_lanes_of(tracker->wave, reg);
        if (!undefined || reads->roles[i] == ROLE_IMPLIED)
            continue;
        const struct operand *operand = &tracker->instruction->operands[reads->roles[i]];
        bool is_mask = operand->type == TYPE_LANE_MASK && operand->kind == OPERAND_SCALAR;
        lanes |= is_mask ? load_bytes(&tracker->wave->scalars[reg.first], 8) : undefined;
    }
    return lanes;
}

bool may_keep_part(const struct instruction *instruction) {
    return instruction->extension != EXTENSION_NONE || is_16_bit(instruction->operands[ROLE_DST].type) ||
           small_conversions[instruction->opcode].result_bits;
}

static void write_results(const struct vector_step *step, uint64_t lanes, const struct lane_result *results) {
    struct wave_shadow *wave = step->tracker->wave;
    const struct operand *dst = &step->instruction->operands[ROLE_DST];
    const struct operand *mask_dst = &step->instruction->operands[ROLE_MASK_DST];
    uint64_t mask = 0;
    struct origin mask_origin = {0};
    define_writes(step->tracker, step->lanes);
    FOR_EACH_LANE (lane, lanes) {
        const struct lane_result *result = &results[lane];
        for (unsigned i = 0; is_in_rows(dst) && i < dst->dwords; i++)
            set_lane_shadow(
                wave, operand_row(dst) + i, lane,
                (struct shadow){(uint32_t)(result->undefined >> i % 2 * 32), result->origins[i % 2]});
        if (result->is_flag_undefined && !mask)
            mask_origin = result->flag_origin;
        mask |= (uint64_t)result->is_flag_undefined << lane;
    }
    if (mask_dst->kind == OPERAND_SCALAR)
        write_scalars(wave, mask_dst->index, 2, mask, mask_origin);
    if (isa_operation(step->instruction->opcode)->implicit_writes & IMPLICIT_EXEC)
        write_scalars(wave, REG_EXEC, 2, mask, mask_origin);
}

static void track_by_lane(const struct tracker *tracker, uint64_t in_doubt) {
    const struct instruction *instruction = tracker->instruction;
    struct vector_step step = {.tracker = tracker, .instruction = instruction, .lanes = tracker->event->exec};
    if (instruction->extension == EXTENSION_DPP) {
        apply_dpp(&step);
        in_doubt = in_doubt ? ALL_LANES : 0;
    }
    const struct operand *dst = &instruction->operands[ROLE_DST];
    if (is_in_rows(dst) && may_keep_part(instruction))
        in_doubt |= tracker->wave->undefined_lanes[operand_row(dst)];
    if (instruction->encoding == ENCODING_VOP3P || is_16_bit(element_type(dst->type))) {
        const struct semantics *semantics = find_semantics(GCNSIM_SIMD_BASELINE, instruction->opcode);
        step.flags = semantics ? semantics->flags : 0;
    }
    struct lane_result results[WAVE_LANES];
    FOR_EACH_LANE (lane, in_doubt & step.lanes)
        results[lane] = calculate_lane(&step, lane);
    write_results(&step, in_doubt & step.lanes, results);
}

void track_vector(const struct tracker *tracker) {
    const struct instruction *instruction = tracker->instruction;
    const struct instruction_event *event = tracker->event;
    uint64_t in_doubt = lanes_in_doubt(tracker) & event->exec;
    const struct operand *dst = &instruction->operands[ROLE_DST];
    if (in_doubt || (may_keep_part(instruction) && is_in_rows(dst) &&
                     undefined_lanes_in(tracker->wave, &event->uses->writes) & event->exec))
        track_by_lane(tracker, in_doubt);
    else
        define_writes(tracker, event->exec);
}
