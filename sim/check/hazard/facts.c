// Describes an instruction in the terms of the hazard rules.
#include "isa/element.h"
#include "sim/check/hazard/hazard.h"
#include "sim/effects/parts.h"

#include <assert.h>

enum { OP_SEL_DESTINATION = 1 << 3 };

// The instructions that the rules single out by name.
static uint32_t opcode_traits(enum isa_opcode opcode) {
    switch (opcode) {
    case OP_S_SETREG_B32:
    case OP_S_SETREG_IMM32_B32: return IS_SETREG;
    case OP_S_SETVSKIP: return IS_SETVSKIP;
    case OP_S_SENDMSG:
    case OP_S_SENDMSGHALT:
    case OP_S_TTRACEDATA: return SENDS_M0;
    case OP_V_DIV_FMAS_F32:
    case OP_V_DIV_FMAS_F64: return IS_DIV_FMAS;
    case OP_V_FMA_F64:
    case OP_V_FMAC_F64: return IS_FMA_F64;
    case OP_V_ACCVGPR_READ_B32: return IS_AGPR_READ;
    case OP_V_ACCVGPR_WRITE_B32: return IS_AGPR_WRITE;
    default: return 0;
    }
}

static uint32_t placement_traits(const struct isa_target *target, const struct instruction *instruction) {
    struct placement placement = result_placement(target, instruction);
    if (instruction->extension == EXTENSION_SDWA && instruction->modifiers[MOD_DST_SEL] != SDWA_SELECT_DWORD)
        return SHIFTS_RESULT | (placement.keeps_rest ? MERGES_RESULT : 0);
    bool is_moved = placement.part.shift || instruction->modifiers[MOD_OP_SEL] & OP_SEL_DESTINATION;
    return is_moved && instruction->encoding == ENCODING_VOP3 ? SHIFTS_RESULT | MERGES_RESULT : 0;
}

static uint32_t valu_class_traits(enum isa_class op_class) {
    const uint32_t plain = IS_PLAIN_VALU | IS_OTHER_THAN_TRANSCENDENTAL;
    switch (op_class) {
    case CLASS_TRANSCENDENTAL: return IS_PLAIN_VALU | IS_TRANSCENDENTAL;
    case CLASS_DOT: return IS_DOT | IS_OTHER_THAN_TRANSCENDENTAL;
    case CLASS_READ_LANE: return plain | IS_LANE_READ;
    case CLASS_WRITE_LANE: return plain | IS_LANE_WRITE;
    case CLASS_PERMLANE: return plain | IS_PERMLANE;
    case CLASS_SELECT: return plain | IS_CNDMASK;
    default: return plain;
    }
}

static uint32_t valu_traits(const struct isa_target *target, const struct instruction *instruction) {
    const struct operand *source = &instruction->operands[ROLE_SRC0];
    bool reads_lds = source->kind == OPERAND_SPECIAL && source->index == SRC_LDS_DIRECT;
    return valu_class_traits(isa_class(instruction->opcode)) | placement_traits(target, instruction) |
           (instruction->extension == EXTENSION_DPP ? IS_DPP : 0) | (reads_lds ? ADDRESSES_BY_M0 : 0);
}

static uint32_t matrix_traits(const struct isa_target *target, enum element factors) {
    bool is_sgemm = factors == ELEMENT_F32 && isa_has(target, FEATURE_CDNA3);
    return IS_OTHER_THAN_TRANSCENDENTAL | (factors == ELEMENT_F64 ? IS_DGEMM : is_sgemm ? IS_SGEMM : IS_XDL);
}

static unsigned matrix_passes(const struct isa_target *target, const struct instruction *instruction,
                              uint32_t traits) {
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    bool is_small = operation->matrix.size == 4, is_large = operation->matrix.size == 32;
    if (traits & IS_DGEMM)
        return is_small ? 4 : isa_has(target, FEATURE_CDNA4) ? 16 : 8;
    if (is_small)
        return 2;
    bool has_8_bit_format =
        operation->flags & MATRIX_HAS_FORMATS &&
        (instruction->modifiers[MOD_CBSZ] <= ELEMENT_BF8 || instruction->modifiers[MOD_BLGP] <= ELEMENT_BF8);
    bool is_fast = isa_has(target, FEATURE_CDNA3) && traits & IS_XDL && operation->matrix.blocks == 1 &&
                   !has_8_bit_format;
    return (is_large ? 16 : 8) >> is_fast;
}

static uint32_t vmem_traits(const struct instruction *instruction, const struct isa_operation *operation) {
    // A store with a 256-bit image descriptor or an SGPR offset is slow enough that its data needs fewer
    // wait states, or none.
    bool is_slow = operation->family == FAMILY_IMAGE
                       ? !instruction->modifiers[MOD_R128]
                       : instruction->operands[ROLE_OFFSET].kind == OPERAND_SCALAR;
    bool uses_lds = instruction->modifiers[MOD_LDS] || operation->access.flags & ACCESS_TO_LDS;
    bool is_buffer_load = operation->family == FAMILY_BUFFER && operation->access.kind == ACCESS_LOAD;
    uint32_t use_of_m0 = is_buffer_load ? IS_BUFFER_LOAD_TO_LDS : ADDRESSES_BY_M0;
    return IS_VMEM | (instruction->operands[ROLE_DATA0].dwords > 2 && !is_slow ? IS_WIDE_STORE : 0) |
           (uses_lds ? use_of_m0 : 0);
}

static uint32_t family_traits(const struct isa_target *target, const struct instruction *instruction) {
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    switch (operation->family) {
    case FAMILY_SALU: return IS_SALU | (operation->op_class == CLASS_INDEXED_MOVE ? ADDRESSES_BY_M0 : 0);
    case FAMILY_SMEM:
        return IS_SMEM | (operation->access.flags & ACCESS_SCALAR_BUFFER ? IS_SCALAR_BUFFER_LOAD : 0);
    case FAMILY_VALU: return valu_traits(target, instruction);
    case FAMILY_INTERP: return IS_PLAIN_VALU | ADDRESSES_BY_M0;
    case FAMILY_MATRIX: return matrix_traits(target, operation->matrix.a);
    case FAMILY_EXPORT: return IS_EXPORT;
    case FAMILY_DS:
        return IS_DS | (instruction->modifiers[MOD_GDS] ? SENDS_M0 : 0) |
               (operation->access.flags & ACCESS_ADD_TID ? ADDRESSES_BY_M0 : 0);
    default: return vmem_traits(instruction, operation);
    }
}

static unsigned vector_source_uses(const struct instruction *instruction, uint32_t traits,
                                   gcnsim_register reg, unsigned role) {
    if (traits & (IS_MFMA | IS_DOT) && role == accumulator_role(instruction->opcode))
        return ACCUMULATOR;
    bool is_slow = instruction->operands[ROLE_DATA0].dwords > 2 &&
                   instruction->operands[ROLE_OFFSET].kind == OPERAND_SCALAR;
    return (reg.file == GCNSIM_FILE_VECTOR ? VGPR_SOURCE : AGPR_SOURCE) |
           (role == ROLE_SRC0 ? FIRST_SOURCE : 0) |
           (role == ROLE_DATA0 ? STORE_DATA | (is_slow ? SLOW_STORE_DATA : 0) : 0);
}

static unsigned scalar_source_uses(const struct instruction *instruction, uint32_t traits,
                                   gcnsim_register reg, unsigned role) {
    if (role == ROLE_IMPLIED)
        return reg.first == REG_M0 ? IMPLIED_M0 : 0;
    const struct operand *operand = &instruction->operands[role];
    if (operand->kind == OPERAND_SPECIAL)
        return operand->index == SRC_LDS_DIRECT ? IMPLIED_M0 : ZERO_FLAG;
    if (traits & (IS_LANE_READ | IS_LANE_WRITE) && role == ROLE_SRC1)
        return LANE_SELECT;
    return operand->type == TYPE_LANE_MASK ? LANE_MASK : SCALAR_SOURCE;
}

static void add_operand(struct hazard_facts *facts, unsigned first, unsigned count, unsigned uses) {
    if (!uses)
        return;
    assert(facts->operand_count < MAX_HAZARD_OPERANDS);
    facts->operands[facts->operand_count++] =
        (struct hazard_operand){(uint16_t)first, (uint16_t)(first + count), (uint16_t)uses};
}

static unsigned number_of(gcnsim_register reg) {
    return reg.first + (reg.file == GCNSIM_FILE_VECTOR ? FIRST_VGPR : has_lanes(reg) ? FIRST_AGPR : 0);
}

static void add_registers(struct hazard_facts *facts, const struct instruction *instruction,
                          const struct register_uses *uses) {
    const struct register_list *reads = &uses->reads, *writes = &uses->writes;
    for (unsigned i = 0; i < reads->count; i++) {
        gcnsim_register reg = reads->registers[i];
        // A load that keeps half of its register does not send the old value anywhere.
        if (reads->roles[i] == ROLE_DST && facts->traits & IS_VECTOR_MEMORY)
            continue;
        if (has_lanes(reg))
            add_operand(facts, number_of(reg), reg.count,
                        vector_source_uses(instruction, facts->traits, reg, reads->roles[i]));
        else if (reg.file == GCNSIM_FILE_SCALAR)
            add_operand(facts, reg.first, reg.count,
                        scalar_source_uses(instruction, facts->traits, reg, reads->roles[i]));
    }
    for (unsigned i = 0; i < writes->count; i++) {
        gcnsim_register reg = writes->registers[i];
        if (has_lanes(reg) || reg.file == GCNSIM_FILE_SCALAR)
            add_operand(facts, number_of(reg), reg.count, has_lanes(reg) ? VECTOR_RESULT : SCALAR_RESULT);
    }
    if (facts->traits & IS_VALU)
        add_operand(facts, REG_EXEC, 2, IMPLIED_EXEC);
}

static void add_hardware_register(struct hazard_facts *facts, const struct instruction *instruction) {
    bool is_get = instruction->opcode == OP_S_GETREG_B32;
    uint64_t field = instruction->operands[is_get ? ROLE_SRC0 : ROLE_SRC1].value;
    unsigned id = facts->traits & IS_SETVSKIP ? HW_MODE : hardware_field(field).id;
    if (is_get || facts->traits & (IS_SETREG | IS_SETVSKIP))
        add_operand(facts, FIRST_HARDWARE_REGISTER + id, 1, is_get ? HARDWARE_READ : HARDWARE_WRITE);
}

struct hazard_facts hazard_facts_of(const struct isa_target *target, const struct instruction *instruction,
                                    const struct register_uses *uses) {
    struct hazard_facts facts = {.traits =
                                     family_traits(target, instruction) | opcode_traits(instruction->opcode),
                                 .opcode = (uint16_t)instruction->opcode};
    if (facts.traits & IS_MFMA)
        facts.pass_class = (uint8_t)(__builtin_ctz(matrix_passes(target, instruction, facts.traits)) - 1);
    add_registers(&facts, instruction, uses);
    add_hardware_register(&facts, instruction);
    return facts;
}
