#include "sim/effects/indexing.h"

#include "isa/mode.h"
#include "isa/registers.h"
#include "sim/support/bits.h"

static uint64_t end_of_file(gcnsim_register reg, struct allocation allocation) {
    if (reg.file == GCNSIM_FILE_SCALAR)
        return reg.first < REG_VCC ? REG_VCC : SCALAR_REGISTER_COUNT;
    if (reg.file == GCNSIM_FILE_VECTOR)
        return min_u64(allocation.vgprs, VGPR_COUNT);
    return allocation.accum_offset ? allocation.vgprs - allocation.accum_offset : allocation.agprs;
}

bool index_register(gcnsim_register *reg, uint32_t index, struct allocation allocation) {
    bool is_inside = (uint64_t)reg->first + index + reg->count <= end_of_file(*reg, allocation);
    reg->first = is_inside ? (uint16_t)(reg->first + index) : 0;
    if (!is_inside && reg->file == GCNSIM_FILE_ACCUMULATOR)
        reg->file = GCNSIM_FILE_VECTOR;
    return is_inside;
}

bool apply_gpr_index(struct instruction *instruction, uint32_t mode, uint32_t m0,
                     struct allocation allocation) {
    enum { DESTINATION = 3 };
    static const enum operand_role roles[] = {ROLE_SRC0, ROLE_SRC1, ROLE_SRC2, [DESTINATION] = ROLE_DST};
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    if (!(mode & MODE_GPR_INDEX) || operation->family != FAMILY_VALU)
        return true;
    struct instruction indexed = *instruction;
    for (unsigned i = 0; i < COUNT_OF(roles); i++) {
        struct operand *operand = &indexed.operands[roles[i]];
        // The accumulator of v_mac is the destination register, so it follows the destination's bit.
        const struct isa_operand *form = isa_operand_in_role(operation, roles[i]);
        unsigned enable = form && form->field == FIELD_DST ? DESTINATION : i;
        bool is_agpr = operand->kind == OPERAND_AGPR;
        if (!(is_agpr || operand->kind == OPERAND_VGPR) || !(m0 >> (M0_GPR_INDEX_MODE_SHIFT + enable) & 1))
            continue;
        gcnsim_register reg = {is_agpr ? GCNSIM_FILE_ACCUMULATOR : GCNSIM_FILE_VECTOR, operand->index,
                               operand->dwords};
        if (!index_register(&reg, m0 & M0_GPR_INDEX, allocation) && enable == DESTINATION) {
            instruction->is_dropped = true;
            return false;
        }
        operand->kind = reg.file == GCNSIM_FILE_VECTOR ? OPERAND_VGPR : OPERAND_AGPR;
        operand->index = reg.first;
    }
    *instruction = indexed;
    return true;
}
