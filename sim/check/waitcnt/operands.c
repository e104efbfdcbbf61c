// Which lanes and halves of its registers an instruction uses. Pending loads into the others are harmless.
#include "sim/check/waitcnt/waitcnt.h"
#include "sim/effects/lanes.h"
#include "sim/effects/parts.h"

static unsigned d16_half(const struct isa_access *access) {
    return d16_shift(access) ? HIGH_HALF : LOW_HALF;
}

static unsigned halves_read(const struct instruction *instruction, enum operand_role role) {
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    const struct isa_access *access = &operation->access;
    if (role == ROLE_DATA0 && access->kind == ACCESS_STORE && operation->family != FAMILY_IMAGE) {
        bool is_narrow = access->flags & ACCESS_FORMAT ? access->flags & ACCESS_D16 && access->size == 1
                                                       : access->size <= 2;
        return is_narrow ? d16_half(access) : BOTH_HALVES;
    }
    if (operation->family != FAMILY_VALU || !isa_is_source(role) || instruction->operands[role].dwords > 1)
        return BOTH_HALVES;
    uint64_t bits = source_bits(instruction, role - ROLE_SRC0);
    return (bits & 0xffff ? LOW_HALF : 0) | (bits >> 16 ? HIGH_HALF : 0);
}

static uint64_t lanes_selected(const struct instruction_event *event) {
    const struct operand *select = &event->instruction->operands[ROLE_SRC1];
    const struct operand *result = &event->instruction->operands[ROLE_DST];
    if (!event->wave)
        return ALL_LANES;
    if (select->kind == OPERAND_NONE)
        return lane_bit(first_active_lane(event->exec));
    if (select->kind == OPERAND_CONSTANT)
        return lane_bit(selected_lane(select->value));
    bool is_overwritten = result->kind == OPERAND_SCALAR && result->index == select->index;
    if (select->kind != OPERAND_SCALAR || is_overwritten)
        return ALL_LANES;
    return lane_bit(selected_lane(event->wave->registers[select->index]));
}

static uint64_t lanes_used(const struct instruction_event *event, gcnsim_register reg) {
    const struct isa_operation *operation = isa_operation(event->instruction->opcode);
    if (!has_lanes(reg) || operation->family == FAMILY_MATRIX)
        return ALL_LANES;
    bool has_one_lane = operation->op_class == CLASS_READ_LANE || operation->op_class == CLASS_WRITE_LANE;
    return has_one_lane ? lanes_selected(event) : event->exec;
}

struct footprint read_footprint(const struct instruction_event *event, unsigned index) {
    gcnsim_register reg = event->uses->reads.registers[index];
    unsigned halves =
        has_lanes(reg) ? halves_read(event->instruction, event->uses->reads.roles[index]) : BOTH_HALVES;
    return (struct footprint){lanes_used(event, reg), reg, halves};
}

// Only a load can write a half and leave the other alone, and not even that with SRAM ECC.
struct footprint write_footprint(const struct dispatch *dispatch, const struct instruction_event *event,
                                 unsigned index) {
    gcnsim_register reg = event->uses->writes.registers[index];
    const struct isa_access *access = &isa_operation(event->instruction->opcode)->access;
    bool is_narrow = access->flags & ACCESS_D16 && !dispatch->sram_ecc &&
                     loads_half(dispatch->target, event->instruction, 0);
    return (struct footprint){lanes_used(event, reg), reg, is_narrow ? d16_half(access) : BOTH_HALVES};
}
