// What a vector ALU instruction leaves undefined in one lane.
#include "sim/check/uninit/vector.h"

#include "sim/exec/translate/vector.h"

#include <assert.h>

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
    struct part part = selected_part(step, index, element);
    struct operand operand = step->instruction->operands[ROLE_SRC0 + index];
    // The other register of a pair must not give the origin.
    if (operand.type == TYPE_V2F32 && operand.dwords == 2 && operand.kind != OPERAND_CONSTANT) {
        operand.index += part.shift / 32;
        operand.dwords = 1;
        return read_tracked(step->tracker, &operand, lane);
    }
    struct tracked read = read_raw(step, index, lane);
    read.bits = part_of(read.bits, part, false);
    return read;
}

// Turns bits of a source, as the operation takes it, into bits of its operand.
static uint64_t bits_in_operand(const struct vector_step *step, unsigned index, unsigned element,
                                uint64_t bits) {
    const struct instruction *instruction = step->instruction;
    enum operand_kind kind = instruction->operands[ROLE_SRC0 + index].kind;
    if (!bits || kind == OPERAND_NONE || kind == OPERAND_CONSTANT)
        return 0;
    struct part part = selected_part(step, index, element);
    assert(part.shift < 64);
    bits = (bits & low_bits(part.width)) << part.shift;
    if (instruction->extension != EXTENSION_SDWA || index >= 2)
        return bits;
    part = sdwa_part((uint32_t)instruction->modifiers[index ? MOD_SRC1_SEL : MOD_SRC0_SEL]);
    if (has_bit(instruction, MOD_SEXT, index) && bits >> part.width)
        bits |= lane_bit(part.width - 1);
    return (bits & low_bits(part.width)) << part.shift;
}

static struct calculation read_calculation(const struct vector_step *step, unsigned element, unsigned lane,
                                           struct tracked sources[MAX_SOURCES]) {
    const struct instruction *instruction = step->instruction;
    const struct operand *dst = &instruction->operands[ROLE_DST];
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
    return (struct calculation){
        instruction, width, lane, {sources[0].bits, sources[1].bits, sources[2].bits}};
}

static struct lane_result calculate_element(const struct vector_step *step, unsigned element, unsigned lane) {
    struct tracked sources[MAX_SOURCES] = {0};
    struct calculation calculation = read_calculation(step, element, lane, sources);
    struct verdict verdict = judge_calculation(&calculation);
    struct provenance provenance = explain_verdict(&calculation, sources, verdict);
    struct lane_result result = {
        verdict.undefined, {provenance, provenance}, provenance, verdict.is_flag_undefined, {0}};
    find_consulted_bits(&calculation, result.consulted);
    for (unsigned i = 0; i < MAX_SOURCES; i++)
        result.consulted[i] = bits_in_operand(step, i, element, result.consulted[i]);
    return result;
}

// Adds undefined bits to the first dword of a result.
static void add_bits(struct lane_result *result, uint64_t undefined, struct provenance provenance) {
    if (undefined && (!result->undefined || rank_of(provenance.origin) > rank_of(result->dwords[0].origin)))
        result->dwords[0] = provenance;
    result->undefined |= undefined;
}

static struct lane_result calculate_packed(const struct vector_step *step, unsigned lane) {
    struct lane_result result = calculate_element(step, 0, lane), high = calculate_element(step, 1, lane);
    unsigned width = width_of(&step->instruction->operands[ROLE_DST]);
    if (width < 32)
        add_bits(&result, high.undefined << width, high.dwords[0]);
    result.undefined |= high.undefined << width;
    result.dwords[1] = high.dwords[0];
    for (unsigned i = 0; i < MAX_SOURCES; i++)
        result.consulted[i] |= high.consulted[i];
    return result;
}

// Puts a result into a part of its register, beside zeros or what was there.
static void place(const struct vector_step *step, unsigned lane, struct part part, bool keeps_rest,
                  struct lane_result *result) {
    uint64_t field = low_bits(part.width) << part.shift;
    result->undefined = result->undefined << part.shift & field;
    if (!keeps_rest)
        return;
    unsigned row = operand_row(&step->instruction->operands[ROLE_DST]);
    struct shadow old = lane_shadow(step->tracker, row, lane);
    add_bits(result, old.undefined & ~field, (struct provenance){old.origin, (uint16_t)row});
}

void place_result(const struct vector_step *step, unsigned lane, struct lane_result *result) {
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
    struct calculation calculation = {
        step->instruction, width, lane, {sources[0].bits, sources[1].bits, sources[2].bits}};
    struct provenance provenance =
        explain_verdict(&calculation, sources, (struct verdict){.undefined = undefined});
    struct lane_result result = {.undefined = undefined, .dwords = {provenance, provenance}};
    if (width < 32)
        place(step, lane, (struct part){op_sel / 4 * 8, width}, true, &result);
    return result;
}

struct lane_result calculate_lane(const struct vector_step *step, unsigned lane) {
    if (small_conversions[step->instruction->opcode].result_bits)
        return convert_small(step, lane);
    if (step->flags & SEM_PACKED)
        return calculate_packed(step, lane);
    struct lane_result result = calculate_element(step, 0, lane);
    if (is_in_rows(&step->instruction->operands[ROLE_DST]))
        place_result(step, lane, &result);
    return result;
}

static struct lane_values values_of(const struct vector_step *step, unsigned index) {
    const struct operand *operand = &step->instruction->operands[ROLE_SRC0 + index];
    if (!is_in_rows(operand))
        return (struct lane_values){0};
    const uint32_t *row = &step->tracker->event->wave->registers[operand_slot(operand)];
    uint64_t bits = bits_in_operand(step, index, 0, UINT64_MAX);
    return (struct lane_values){row, operand->dwords > 1 ? row + WAVE_LANES : NULL, first_lane(bits),
                                bits >> first_lane(bits)};
}

bool judge_arithmetic(const struct vector_step *step, uint64_t lanes, struct lane_verdicts *verdicts,
                      struct provenance *provenance) {
    const struct instruction *instruction = step->instruction;
    if (!is_integer_arithmetic(instruction) || step->has_map || step->flags & SEM_PACKED ||
        instruction->modifiers[MOD_SEXT])
        return false;
    struct tracked sources[MAX_SOURCES] = {0};
    struct calculation calculation = read_calculation(step, 0, first_lane(lanes), sources);
    struct lane_values values[MAX_SOURCES] = {values_of(step, 0), values_of(step, 1), values_of(step, 2)};
    judge_lanes(&calculation, values, lanes, verdicts);
    *provenance =
        explain_verdict(&calculation, sources, (struct verdict){verdicts->any_undefined, true, false});
    return true;
}

bool may_keep_part(const struct instruction *instruction) {
    return (instruction->extension == EXTENSION_SDWA &&
            instruction->modifiers[MOD_DST_UNUSED] == SDWA_PRESERVE) ||
           is_16_bit(instruction->operands[ROLE_DST].type) ||
           small_conversions[instruction->opcode].result_bits;
}

gcnsim_register selected_registers(const struct instruction *instruction, unsigned role,
                                   gcnsim_register reg) {
    if (instruction->encoding != ENCODING_VOP3P || role < ROLE_SRC0 || role > ROLE_SRC2 ||
        instruction->operands[role].type != TYPE_V2F32 || reg.count != 2)
        return reg;
    bool is_high = has_bit(instruction, MOD_OP_SEL, role - ROLE_SRC0);
    if (instruction->opcode != OP_V_PK_MOV_B32 &&
        is_high != has_bit(instruction, MOD_OP_SEL_HI, role - ROLE_SRC0))
        return reg;
    return (gcnsim_register){reg.file, (uint16_t)(reg.first + is_high), 1};
}
