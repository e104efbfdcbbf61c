// What a vector ALU instruction leaves undefined in one lane.
#include "sim/check/uninit/vector.h"

#include "sim/effects/parts.h"

static struct bits part_of(struct bits bits, struct part part, bool is_signed) {
    bits = (struct bits){bit_field(bits.value, part.shift, part.width),
                         bit_field(bits.undefined, part.shift, part.width)};
    if (!is_signed)
        return bits;
    return (struct bits){(uint32_t)sign_extend(bits.value, part.width),
                         (uint32_t)sign_extend(bits.undefined, part.width)};
}

// The part of a source that the rules for bits are given. An operation that is not packed takes a packed
// source whole.
static struct part selected_part(const struct vector_step *step, unsigned index, unsigned element) {
    enum isa_type type = step->instruction->operands[ROLE_SRC0 + index].type;
    bool is_whole = element_type(type) != type && !is_packed(step->instruction);
    return is_whole ? (struct part){0, 32} : source_part(step->instruction, index, element);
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
        read.bits = part_of(read.bits, sdwa_source_part(step->instruction, index),
                            modifier_bit(step->instruction, MOD_SEXT, index));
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

// Turns bits of a source, as the rules see it, into bits of its registers.
static uint64_t register_bits(const struct vector_step *step, unsigned index, unsigned element,
                              uint64_t bits) {
    enum operand_kind kind = step->instruction->operands[ROLE_SRC0 + index].kind;
    if (!bits || kind == OPERAND_NONE || kind == OPERAND_CONSTANT)
        return 0;
    return bits_in_operand(step->instruction, index, selected_part(step, index, element), bits);
}

static struct calculation read_calculation(const struct vector_step *step, unsigned element, unsigned lane,
                                           struct tracked sources[MAX_SOURCES]) {
    const struct instruction *instruction = step->instruction;
    const struct operand *dst = &instruction->operands[ROLE_DST];
    if (has_source_per_element(instruction))
        sources[0] = read_source(step, element, 0, lane);
    else
        for (unsigned i = 0; i < MAX_SOURCES; i++)
            sources[i] = read_source(step, i, element, lane);
    // v_div_fmas has VCC as a fourth source.
    struct tracked fourth = read_raw(step, MAX_SOURCES, lane);
    if (fourth.bits.undefined)
        sources[2] = fourth;
    unsigned width = element_width(dst->kind ? dst : &instruction->operands[ROLE_SRC0]);
    if (!is_packed(instruction) && element_type(dst->type) != dst->type)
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
        result.consulted[i] = register_bits(step, i, element, result.consulted[i]);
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
    unsigned width = element_width(&step->instruction->operands[ROLE_DST]);
    if (width < 32)
        add_bits(&result, high.undefined << width, high.dwords[0]);
    result.undefined |= high.undefined << width;
    result.dwords[1] = high.dwords[0];
    for (unsigned i = 0; i < MAX_SOURCES; i++)
        result.consulted[i] |= high.consulted[i];
    return result;
}

void place_result(const struct vector_step *step, unsigned lane, struct lane_result *result) {
    struct placement placement = result_placement(target_of(step->tracker), step->instruction);
    struct part part = placement.part;
    if (part.width == 32)
        return;
    if (placement.extends_sign) {
        result->undefined = (uint64_t)sign_extend(result->undefined, part.width);
        part.width = 32 - part.shift;
    }
    uint64_t field = low_bits(part.width) << part.shift;
    result->undefined = result->undefined << part.shift & field;
    if (!placement.keeps_rest)
        return;
    unsigned row = operand_row(&step->instruction->operands[ROLE_DST]);
    struct shadow old = lane_shadow(step->tracker, row, lane);
    add_bits(result, old.undefined & ~field, (struct provenance){old.origin, (uint16_t)row});
}

static struct lane_result convert_small(const struct vector_step *step, unsigned lane) {
    const struct isa_conversion *conversion = &isa_operation(step->instruction->opcode)->conversion;
    unsigned width = (unsigned)min_u64(conversion_result_bits(conversion), 64);
    struct tracked sources[MAX_SOURCES];
    for (unsigned i = 0; i < MAX_SOURCES; i++)
        sources[i] = read_raw(step, i, lane);
    sources[0].bits = part_of(sources[0].bits, source_part(step->instruction, 0, 0), false);
    uint64_t first = conversion->flags & PAIRED && width <= 32 ? low_bits(width / 2) : UINT64_MAX;
    uint64_t undefined = (sources[0].bits.undefined ? first : 0) |
                         (sources[1].bits.undefined ? (first == UINT64_MAX ? first : ~first) : 0) |
                         (sources[2].bits.undefined ? UINT64_MAX : 0);
    struct calculation calculation = {
        step->instruction, width, lane, {sources[0].bits, sources[1].bits, sources[2].bits}};
    struct provenance provenance =
        explain_verdict(&calculation, sources, (struct verdict){.undefined = undefined});
    struct lane_result result = {.undefined = undefined, .dwords = {provenance, provenance}};
    place_result(step, lane, &result);
    return result;
}

struct lane_result calculate_lane(const struct vector_step *step, unsigned lane) {
    if (isa_class(step->instruction->opcode) == CLASS_SMALL_FLOAT)
        return convert_small(step, lane);
    if (is_packed(step->instruction))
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
    uint64_t bits = register_bits(step, index, 0, UINT64_MAX);
    return (struct lane_values){row, operand->dwords > 1 ? row + WAVE_LANES : NULL, first_lane(bits),
                                bits >> first_lane(bits)};
}

bool judge_arithmetic(const struct vector_step *step, uint64_t lanes, struct lane_verdicts *verdicts,
                      struct provenance *provenance) {
    const struct instruction *instruction = step->instruction;
    if (!is_integer_arithmetic(instruction) || step->has_map || is_packed(step->instruction) ||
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
