#include "sim/effects/register_uses.h"

#include "sim/exec/image/form.h"
#include "sim/exec/worker.h"

#include <assert.h>

enum { BRANCH_STACK_ENTRY = 4 }; // EXEC and PC

static gcnsim_register scalar(unsigned first, unsigned count) {
    return (gcnsim_register){GCNSIM_FILE_SCALAR, (uint16_t)first, (uint16_t)count};
}

static const gcnsim_register scc = {GCNSIM_FILE_SCC, 0, 1}, mode = {GCNSIM_FILE_MODE, 0, 1};

static void add(struct register_list *list, gcnsim_register reg, unsigned role) {
    assert(list->count < MAX_REGISTER_USES);
    list->registers[list->count] = reg;
    list->roles[list->count++] = (uint8_t)role;
}

static void add_implicit(struct register_list *list, unsigned implicit) {
    if (implicit & IMPLICIT_SCC)
        add(list, scc, ROLE_IMPLIED);
    if (implicit & IMPLICIT_VCC)
        add(list, scalar(REG_VCC, 2), ROLE_IMPLIED);
    if (implicit & IMPLICIT_EXEC)
        add(list, scalar(REG_EXEC, 2), ROLE_IMPLIED);
    if (implicit & IMPLICIT_M0)
        add(list, scalar(REG_M0, 1), ROLE_IMPLIED);
}

// Returns false for an operand that stands for no register.
static bool register_of(const struct operand *operand, gcnsim_register *reg) {
    *reg = scalar(operand->index, operand->dwords);
    switch (operand->kind) {
    case OPERAND_SCALAR: return true;
    case OPERAND_VGPR: reg->file = GCNSIM_FILE_VECTOR; return true;
    case OPERAND_AGPR: reg->file = GCNSIM_FILE_ACCUMULATOR; return true;
    case OPERAND_SPECIAL: break;
    default: return false;
    }
    switch (operand->index) {
    case SRC_VCCZ: *reg = scalar(REG_VCC, 2); return true;
    case SRC_EXECZ: *reg = scalar(REG_EXEC, 2); return true;
    case SRC_LDS_DIRECT: *reg = scalar(REG_M0, 1); return true;
    case SRC_SCC: *reg = scc; return true;
    default: return false;
    }
}

static bool obeys_exec(const struct instruction *instruction) {
    enum isa_family family = isa_operation(instruction->opcode)->family;
    return family != FAMILY_SALU && family != FAMILY_SMEM && instruction->opcode != OP_V_READLANE_B32 &&
           instruction->opcode != OP_V_WRITELANE_B32;
}

// What the table cannot say, since it depends on the target or on a modifier.
static bool reads_m0_here(const struct isa_target *target, const struct instruction *instruction) {
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    if (operation->family != FAMILY_DS)
        return instruction->modifiers[MOD_LDS];
    return operation->access.kind != ACCESS_NONE &&
           (instruction->modifiers[MOD_GDS] || isa_has(target, FEATURE_M0_LIMITS_LDS));
}

static bool writes_mode(enum isa_opcode opcode) {
    switch (opcode) {
    case OP_S_SETREG_B32:
    case OP_S_SETREG_IMM32_B32:
    case OP_S_SETVSKIP:
    case OP_S_SET_GPR_IDX_ON:
    case OP_S_SET_GPR_IDX_OFF:
    case OP_S_CBRANCH_I_FORK:
    case OP_S_CBRANCH_G_FORK:
    case OP_S_CBRANCH_JOIN: return true;
    default: return false;
    }
}

void list_register_uses(const struct isa_target *target, const struct instruction *instruction,
                        struct register_uses *uses) {
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    uses->reads.count = uses->writes.count = 0;
    for (enum operand_role role = 0; role < ROLE_COUNT; role++) {
        const struct operand *operand = &instruction->operands[role];
        gcnsim_register reg;
        if (!register_of(operand, &reg))
            continue;
        if (operand->is_read)
            add(&uses->reads, reg, role);
        if (operand->is_written)
            add(&uses->writes, reg, role);
    }
    add_implicit(&uses->reads, operation->implicit_reads | (obeys_exec(instruction) ? IMPLICIT_EXEC : 0) |
                                   (reads_m0_here(target, instruction) ? IMPLICIT_M0 : 0));
    add_implicit(&uses->writes, operation->implicit_writes);
    if (writes_mode(instruction->opcode))
        add(&uses->writes, mode, ROLE_IMPLIED);
}

bool move_register(const struct wave *wave, gcnsim_register *reg) {
    uint32_t m0 = wave->registers[REG_M0];
    unsigned scalar_end = reg->first < REG_VCC ? REG_VCC : SCALAR_REGISTER_COUNT;
    unsigned end = reg->file == GCNSIM_FILE_SCALAR ? scalar_end : dispatch_of(wave)->start.vgpr_count;
    bool is_inside = (uint64_t)reg->first + m0 + reg->count <= end;
    reg->first = is_inside ? (uint16_t)(reg->first + m0) : 0;
    return is_inside;
}

static bool moves_source(enum isa_opcode opcode) {
    return opcode == OP_S_MOVRELS_B32 || opcode == OP_S_MOVRELS_B64 || opcode == OP_V_MOVRELS_B32 ||
           opcode == OP_V_MOVRELSD_B32;
}

static bool moves_destination(enum isa_opcode opcode) {
    return opcode == OP_S_MOVRELD_B32 || opcode == OP_S_MOVRELD_B64 || opcode == OP_V_MOVRELD_B32 ||
           opcode == OP_V_MOVRELSD_B32;
}

static bool is_fork(enum isa_opcode opcode) {
    return opcode == OP_S_CBRANCH_I_FORK || opcode == OP_S_CBRANCH_G_FORK;
}

bool has_moving_registers(enum isa_opcode opcode) {
    return moves_source(opcode) || moves_destination(opcode) || is_fork(opcode) ||
           opcode == OP_S_CBRANCH_JOIN || isa_operation(opcode)->family == FAMILY_IMAGE;
}

void resolve_image_registers(const uint32_t *resource, const struct instruction *instruction,
                             struct register_list *reads) {
    struct address_plan plan =
        plan_address(instruction, image_traits(instruction->opcode), image_get(resource, IMAGE_TYPE));
    for (unsigned i = 0; i < reads->count; i++) {
        gcnsim_register *reg = &reads->registers[i];
        if (reads->roles[i] == ROLE_ADDRESS)
            reg->count = (uint16_t)min_u64(plan.dwords, VGPR_COUNT - reg->first);
        if (reads->roles[i] == ROLE_BASE && instruction->modifiers[MOD_R128])
            reg->count = SHORT_IMAGE_RESOURCE_DWORDS;
    }
}

// The operand that moves is the first of its list, and a movrel writes nothing else.
void resolve_moving_registers(const struct wave *wave, const struct instruction *instruction,
                              struct register_uses *uses) {
    enum isa_opcode opcode = instruction->opcode;
    if (isa_operation(opcode)->family == FAMILY_IMAGE)
        resolve_image_registers(&wave->registers[instruction->operands[ROLE_BASE].index], instruction,
                                &uses->reads);
    unsigned depth = wave->mode >> MODE_BRANCH_STACK_SHIFT;
    if (moves_source(opcode))
        move_register(wave, &uses->reads.registers[0]);
    if (moves_destination(opcode) && !move_register(wave, &uses->writes.registers[0]))
        uses->writes.count = 0;
    if (is_fork(opcode))
        add(&uses->writes, scalar(depth * BRANCH_STACK_ENTRY, BRANCH_STACK_ENTRY), ROLE_IMPLIED);
    if (opcode == OP_S_CBRANCH_JOIN && depth)
        add(&uses->reads, scalar((depth - 1) * BRANCH_STACK_ENTRY, BRANCH_STACK_ENTRY), ROLE_IMPLIED);
}
