// Which lanes and halves of its registers an instruction uses. Loads may be on their way to the others.
#include "sim/check/waitcnt/waitcnt.h"
#include "sim/exec/translate/vector.h"

static unsigned half(bool is_high) {
    return is_high ? HIGH_HALF : LOW_HALF;
}

// Of the data of a load or a store.
static unsigned memory_halves(const struct isa_access *access, bool is_narrow) {
    bool is_one_value = !(access->flags & ACCESS_FORMAT) || (access->flags & ACCESS_D16 && access->size == 1);
    return is_narrow && is_one_value ? half(access->flags & ACCESS_D16_HI) : BOTH_HALVES;
}

static unsigned source_halves(const struct instruction *instruction, enum operand_role role) {
    const int32_t *modifiers = instruction->modifiers;
    unsigned index = role - ROLE_SRC0;
    if (instruction->extension == EXTENSION_SDWA && role <= ROLE_SRC1) {
        struct part part = sdwa_part((uint32_t)modifiers[index ? MOD_SRC1_SEL : MOD_SRC0_SEL]);
        if (part.width < 32)
            return half(part.shift >= 16);
    }
    const struct operand *operand = &instruction->operands[role];
    bool op_sel = modifiers[MOD_OP_SEL] >> index & 1, op_sel_hi = modifiers[MOD_OP_SEL_HI] >> index & 1;
    if (instruction->encoding != ENCODING_VOP3P)
        return is_16_bit(operand->type) && operand->dwords == 1 ? half(op_sel) : BOTH_HALVES;
    if (is_16_bit(operand->type)) // of v_fma_mix, whose other sources are f32
        return op_sel_hi ? half(op_sel) : BOTH_HALVES;
    bool is_packed = operand->type >= TYPE_V2U16 && operand->type <= TYPE_V2BF16;
    return is_packed ? half(op_sel) | half(op_sel_hi) : BOTH_HALVES;
}

static unsigned halves_read(const struct instruction *instruction, enum operand_role role) {
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    const struct isa_access *access = &operation->access;
    if (role == ROLE_DATA0 && access->kind == ACCESS_STORE && operation->family != FAMILY_IMAGE)
        return memory_halves(access, access->size <= 2);
    return operation->family == FAMILY_VALU && isa_is_source(role) ? source_halves(instruction, role)
                                                                   : BOTH_HALVES;
}

static uint64_t selected_lane(const struct instruction_event *event) {
    const struct operand *select = &event->instruction->operands[ROLE_SRC1];
    const struct operand *result = &event->instruction->operands[ROLE_DST];
    if (select->kind == OPERAND_CONSTANT)
        return lane_bit(select->value % WAVE_LANES);
    bool is_overwritten = result->kind == OPERAND_SCALAR && result->index == select->index;
    if (select->kind != OPERAND_SCALAR || is_overwritten)
        return ALL_LANES;
    return lane_bit(event->wave->registers[select->index] % WAVE_LANES);
}

static uint64_t lanes_used(const struct instruction_event *event, gcnsim_register reg) {
    enum isa_opcode opcode = event->instruction->opcode;
    if (!has_lanes(reg) || isa_operation(opcode)->family == FAMILY_MATRIX)
        return ALL_LANES;
    if (opcode == OP_V_READLANE_B32 || opcode == OP_V_WRITELANE_B32)
        return selected_lane(event);
    if (opcode == OP_V_READFIRSTLANE_B32)
        return lane_bit(event->exec ? first_lane(event->exec) : 0);
    return event->exec;
}

struct footprint read_footprint(const struct instruction_event *event, unsigned index) {
    gcnsim_register reg = event->uses->reads.registers[index];
    unsigned halves =
        has_lanes(reg) ? halves_read(event->instruction, event->uses->reads.roles[index]) : BOTH_HALVES;
    return (struct footprint){lanes_used(event, reg), reg, halves};
}

// Only a load can write a half and leave the other alone, and not even that with SRAM ECC.
struct footprint write_footprint(const struct instruction_event *event, unsigned index) {
    gcnsim_register reg = event->uses->writes.registers[index];
    const struct isa_access *access = &isa_operation(event->instruction->opcode)->access;
    const struct dispatch *dispatch = dispatch_of(event->wave);
    bool is_narrow =
        access->flags & ACCESS_D16 && !dispatch->sram_ecc && dispatch->target->generation >= ISA_GFX9;
    return (struct footprint){lanes_used(event, reg), reg, memory_halves(access, is_narrow)};
}
