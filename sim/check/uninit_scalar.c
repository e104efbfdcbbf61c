// Undefined bits in operands, and on their way through the scalar ALU to a branch.
#include "sim/check/uninit.h"

struct tracked read_scalars(const struct tracker *tracker, unsigned slot, unsigned dwords) {
    const struct wave_shadow *wave = tracker->wave;
    const uint32_t *values = &tracker->event->wave->registers[slot];
    struct tracked read = {.bits = {values[0], wave->scalars[slot]}};
    if (dwords > 1) {
        read.bits.value |= (uint64_t)values[1] << 32;
        read.bits.undefined |= (uint64_t)wave->scalars[slot + 1] << 32;
    }
    if (read.bits.undefined) {
        slot += !wave->scalars[slot];
        read.origin = wave->scalar_origins[slot];
        if (read.origin.kind == ORIGIN_HERE)
            read.origin = origin_at(tracker, ORIGIN_SCALAR, slot);
    }
    return read;
}

void write_scalars(struct wave_shadow *wave, unsigned slot, unsigned dwords, uint64_t undefined,
                   struct origin origin) {
    for (unsigned i = 0; i < dwords; i++) {
        set_scalar_shadow(wave, slot + i, (uint32_t)(undefined >> 32 * i));
        wave->scalar_origins[slot + i] = origin;
    }
}

static struct tracked read_rows(const struct tracker *tracker, const struct operand *operand, unsigned lane) {
    const uint32_t *values = &tracker->event->wave->registers[operand_slot(operand) + lane];
    struct tracked read = {.bits.value =
                               values[0] | (operand->dwords > 1 ? (uint64_t)values[WAVE_LANES] << 32 : 0)};
    for (unsigned i = operand->dwords; i--;) {
        struct shadow shadow = lane_shadow(tracker, operand_row(operand) + i, lane);
        if (shadow.undefined) {
            read.bits.undefined |= operand->dwords > 2 ? UINT64_MAX : (uint64_t)shadow.undefined << 32 * i;
            read.origin = shadow.origin;
        }
    }
    return read;
}

static struct tracked read_is_zero(const struct tracker *tracker, unsigned slot) {
    struct tracked mask = read_scalars(tracker, slot, 2);
    return (struct tracked){{!mask.bits.value, is_zero_undefined(mask.bits)}, mask.origin};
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

struct origin origin_among(const struct tracked *sources, unsigned count, uint64_t undefined) {
    struct origin origin = {0};
    for (unsigned i = count; i--;)
        if (sources[i].bits.undefined)
            origin = sources[i].origin;
    for (unsigned i = count; i--;)
        if (sources[i].bits.undefined & undefined)
            origin = sources[i].origin;
    return origin;
}

static void require_known(const struct tracker *tracker, struct tracked read, enum use use, uint64_t lanes) {
    if (read.bits.undefined)
        report_use(tracker, use, lanes, read.origin);
}

// A mask's bits name the lanes whose condition is undefined.
static void check_mask_branch(const struct tracker *tracker, unsigned slot) {
    struct tracked mask = read_scalars(tracker, slot, 2);
    if (!is_zero_undefined(mask.bits))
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

bool keeps_destination(enum isa_opcode opcode) {
    return opcode == OP_S_CMOV_B32 || opcode == OP_S_CMOV_B64 || opcode == OP_S_CMOVK_I32;
}

// The second source may be EXEC or the destination, and SCC is the third.
static void read_sources(const struct tracker *tracker, struct tracked sources[3]) {
    const struct instruction *instruction = tracker->instruction;
    const struct operand *dst = &instruction->operands[ROLE_DST];
    unsigned implicit = isa_operation(instruction->opcode)->implicit_reads;
    sources[0] = read_tracked(tracker, &instruction->operands[ROLE_SRC0], 0);
    if (implicit & IMPLICIT_EXEC)
        sources[1] = read_scalars(tracker, REG_EXEC, 2);
    else if (dst->is_read || keeps_destination(instruction->opcode))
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
    struct verdict verdict = judge_calculation(&(struct calculation){
        instruction, dwords > 1 ? 64 : 32, 0, {sources[0].bits, sources[1].bits, sources[2].bits}});
    struct origin origin = origin_among(sources, 3, verdict.undefined);
    bool saves_exec = implicit & IMPLICIT_EXEC && instruction->opcode != OP_S_ANDN1_WREXEC_B64 &&
                      instruction->opcode != OP_S_ANDN2_WREXEC_B64;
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
                    !keeps_destination(tracker->instruction->opcode);
    if (is_plain || check_control(tracker))
        define_writes(tracker, 0);
    else
        calculate(tracker);
}
