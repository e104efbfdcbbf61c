// Reads the undefined bits of operands, and follows them through scalar ALU instructions and branches.
#include "sim/check/uninit/uninit.h"

#include <assert.h>

static struct shadow scalar_shadow(const struct tracker *tracker, unsigned slot) {
    struct shadow shadow = shadow_of_scalar(tracker->wave, slot);
    bool is_input = tracker->group->is_shader && slot < GCNSIM_MAX_USER_SGPRS;
    if (shadow.undefined && shadow.origin.kind == ORIGIN_HERE)
        shadow.origin = origin_at(tracker, is_input ? ORIGIN_INPUT_SCALAR : ORIGIN_SCALAR, slot);
    return shadow;
}

struct tracked read_scalars(const struct tracker *tracker, unsigned slot, unsigned dwords) {
    const uint32_t *values = &tracker->event->wave->registers[slot];
    struct shadow low = scalar_shadow(tracker, slot);
    if (dwords < 2)
        return (struct tracked){{values[0], low.undefined}, low.origin, NO_ROW};
    struct shadow high = scalar_shadow(tracker, slot + 1);
    return (struct tracked){{load_bytes(values, 8), low.undefined | (uint64_t)high.undefined << 32},
                            merge_shadows(low, high).origin,
                            NO_ROW};
}

void write_scalars(struct wave_shadow *wave, unsigned slot, unsigned dwords, uint64_t undefined,
                   struct origin origin) {
    for (unsigned i = 0; i < dwords; i++) {
        assert(slot + i <= SLOT_SCC);
        wave->scalars[slot + i] = (struct shadow){(uint32_t)(undefined >> 32 * i), origin};
        put_scalar(&wave->undefined_scalars, slot + i, wave->scalars[slot + i].undefined);
        put_scalar(&wave->described_scalars, slot + i, true);
    }
}

static struct tracked read_rows(const struct tracker *tracker, const struct operand *operand, unsigned lane) {
    const uint32_t *values = &tracker->event->wave->registers[operand_slot(operand) + lane];
    struct tracked read = {.bits.value =
                               values[0] | (operand->dwords > 1 ? (uint64_t)values[WAVE_LANES] << 32 : 0)};
    for (unsigned i = 0; i < operand->dwords; i++) {
        struct shadow shadow = lane_shadow(tracker, operand_row(operand) + i, lane);
        if (!shadow.undefined)
            continue;
        if (!read.bits.undefined || rank_of(shadow.origin) > rank_of(read.origin)) {
            read.origin = shadow.origin;
            read.row = (uint16_t)(operand_row(operand) + i);
        }
        read.bits.undefined |= operand->dwords > 2 ? UINT64_MAX : (uint64_t)shadow.undefined << 32 * i;
    }
    return read;
}

static struct tracked read_is_zero(const struct tracker *tracker, unsigned slot) {
    struct tracked mask = read_scalars(tracker, slot, 2);
    return (struct tracked){
        {!mask.bits.value, is_zero_undefined(mask.bits)}, calculated_from(mask.origin), NO_ROW};
}

struct tracked read_tracked(const struct tracker *tracker, const struct operand *operand, unsigned lane) {
    switch (operand->kind) {
    case OPERAND_NONE: return (struct tracked){0};
    case OPERAND_CONSTANT: return (struct tracked){.bits.value = operand->value};
    case OPERAND_SCALAR: return read_scalars(tracker, operand->index, operand->dwords);
    case OPERAND_SPECIAL: break;
    default: return read_rows(tracker, operand, lane);
    }
    switch (operand->index) {
    case SRC_VCCZ: return read_is_zero(tracker, REG_VCC);
    case SRC_EXECZ: return read_is_zero(tracker, REG_EXEC);
    case SRC_SCC: return read_scalars(tracker, SLOT_SCC, 1);
    default: return (struct tracked){0}; // defined, whatever its value
    }
}

// A source may be undefined and yet have no part in the result, like the side that a select does not take.
static bool has_effect(const struct calculation *calculation, unsigned source, struct verdict verdict) {
    struct calculation alone = *calculation;
    for (unsigned i = 0; i < COUNT_OF(alone.sources); i++)
        if (i != source)
            alone.sources[i].undefined = 0;
    struct verdict own = judge_calculation(&alone);
    return verdict.undefined ? own.undefined & verdict.undefined : own.is_flag_undefined;
}

struct provenance explain_verdict(const struct calculation *calculation, const struct tracked *sources,
                                  struct verdict verdict) {
    enum { EFFECT_SCORE = 8 }; // outweighs any rank
    struct provenance best = {.row = NO_ROW};
    unsigned best_score = 0;
    bool has_rivals =
        !!sources[0].bits.undefined + !!sources[1].bits.undefined + !!sources[2].bits.undefined > 1;
    for (unsigned i = 0; i < COUNT_OF(calculation->sources); i++) {
        if (!sources[i].bits.undefined)
            continue;
        unsigned score = 1 + rank_of(sources[i].origin);
        if (has_rivals && has_effect(calculation, i, verdict))
            score += EFFECT_SCORE;
        if (score > best_score) {
            best = (struct provenance){sources[i].origin, sources[i].row};
            best_score = score;
        }
    }
    best.origin.is_calculated |= !verdict.is_copy;
    return best;
}

static void require_known(const struct tracker *tracker, struct tracked read, enum use use, uint64_t lanes) {
    if (read.bits.undefined)
        report_use(tracker, use, lanes, read.origin);
}

// A mask's bits name the lanes whose condition is undefined.
static void check_mask_branch(const struct tracker *tracker, unsigned slot) {
    struct tracked mask = read_scalars(tracker, slot, 2);
    if (!is_zero_undefined(mask.bits) || !(mask.bits.undefined & tracker->wave->covered_lanes))
        return;
    report_use(tracker, slot == REG_EXEC ? USE_EXEC : USE_BRANCH, mask.bits.undefined, mask.origin);
    if (slot == REG_EXEC)
        write_scalars(tracker->wave, REG_EXEC, 2, 0, mask.origin);
}

// Returns false for an instruction that only calculates.
static bool check_control(const struct tracker *tracker) {
    const struct operand *operands = tracker->instruction->operands;
    struct tracked first = read_tracked(tracker, &operands[ROLE_SRC0], 0);
    uint64_t exec = tracker->event->exec;
    switch (tracker->instruction->opcode) {
    case OP_S_CBRANCH_SCC0:
    case OP_S_CBRANCH_SCC1:
        require_known(tracker, read_scalars(tracker, SLOT_SCC, 1), USE_BRANCH, exec);
        break;
    case OP_S_CBRANCH_VCCZ:
    case OP_S_CBRANCH_VCCNZ: check_mask_branch(tracker, REG_VCC); break;
    case OP_S_CBRANCH_EXECZ:
    case OP_S_CBRANCH_EXECNZ: check_mask_branch(tracker, REG_EXEC); break;
    case OP_S_SETPC_B64:
    case OP_S_SWAPPC_B64:
    case OP_S_CBRANCH_JOIN: require_known(tracker, first, USE_JUMP, exec); break;
    case OP_S_CBRANCH_G_FORK:
    case OP_S_CBRANCH_I_FORK:
        first.bits.undefined &= exec;
        require_known(tracker, first, USE_BRANCH, first.bits.undefined);
        require_known(tracker, read_tracked(tracker, &operands[ROLE_SRC1], 0), USE_JUMP, exec);
        break;
    case OP_S_SET_GPR_IDX_ON:
    case OP_S_SET_GPR_IDX_IDX:
        first.bits.undefined &= M0_GPR_INDEX;
        require_known(tracker, first, USE_INDEX, exec);
        break;
    default: return false;
    }
    return true;
}

// The second source may be EXEC or the destination, and SCC is the third.
static void read_sources(const struct tracker *tracker, struct tracked sources[3]) {
    const struct instruction *instruction = tracker->instruction;
    const struct operand *dst = &instruction->operands[ROLE_DST];
    unsigned implicit = isa_operation(instruction->opcode)->implicit_reads;
    sources[0] = read_tracked(tracker, &instruction->operands[ROLE_SRC0], 0);
    if (implicit & IMPLICIT_EXEC)
        sources[1] = read_scalars(tracker, REG_EXEC, 2);
    else if (dst->is_read || isa_class(instruction->opcode) == CLASS_CONDITIONAL_MOVE)
        sources[1] = read_tracked(tracker, dst, 0);
    else
        sources[1] = read_tracked(tracker, &instruction->operands[ROLE_SRC1], 0);
    sources[2] = implicit & IMPLICIT_SCC ? read_scalars(tracker, SLOT_SCC, 1) : (struct tracked){0};
    for (unsigned i = 0; i < 2; i++)
        if (instruction->operands[ROLE_SRC0 + i].dwords == 1)
            sources[i].bits.value &= UINT32_MAX;
}

static void calculate(const struct tracker *tracker) {
    const struct instruction *instruction = tracker->instruction;
    const struct operand *dst = &instruction->operands[ROLE_DST];
    unsigned implicit = isa_operation(instruction->opcode)->implicit_writes;
    struct tracked sources[3];
    read_sources(tracker, sources);
    unsigned dwords = dst->kind ? dst->dwords : instruction->operands[ROLE_SRC0].dwords;
    struct calculation calculation = {
        instruction, dwords > 1 ? 64 : 32, 0, {sources[0].bits, sources[1].bits, sources[2].bits}};
    struct verdict verdict = judge_calculation(&calculation);
    struct origin origin = explain_verdict(&calculation, sources, verdict).origin;
    bool saves_exec = isa_class(instruction->opcode) == CLASS_SAVE_EXEC;
    if (dst->kind == OPERAND_SCALAR)
        write_scalars(tracker->wave, dst->index, dwords,
                      saves_exec ? sources[1].bits.undefined : verdict.undefined,
                      saves_exec ? sources[1].origin : origin);
    if (implicit & IMPLICIT_EXEC)
        write_scalars(tracker->wave, REG_EXEC, 2, verdict.undefined, origin);
    if (implicit & IMPLICIT_SCC)
        write_scalars(tracker->wave, SLOT_SCC, 1, verdict.is_flag_undefined, origin);
}

void track_scalar(const struct tracker *tracker) {
    bool is_plain = !undefined_lanes_in(tracker->wave, &tracker->event->uses->reads) &&
                    isa_class(tracker->instruction->opcode) != CLASS_CONDITIONAL_MOVE;
    if (is_plain || check_control(tracker))
        define_writes(tracker, 0);
    else
        calculate(tracker);
}
