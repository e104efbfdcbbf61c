#include "sim/effects/register_uses.h"

#include "isa/mode.h"
#include "isa/registers.h"
#include "sim/effects/image_address.h"
#include "sim/support/bits.h"

#include <assert.h>

enum { BRANCH_STACK_ENTRY = 4 }; // EXEC and PC

static gcnsim_register scalar(unsigned first, unsigned count) {
    return (gcnsim_register){GCNSIM_FILE_SCALAR, (uint16_t)first, (uint16_t)count};
}

static const gcnsim_register scc = {GCNSIM_FILE_SCC, 0, 1};

void add_use(struct register_list *list, gcnsim_register reg, unsigned role) {
    assert(list->count < MAX_REGISTER_USES);
    list->registers[list->count] = reg;
    list->roles[list->count++] = (uint8_t)role;
}

static void add_implicit(struct register_list *list, unsigned implicit) {
    if (implicit & IMPLICIT_SCC)
        add_use(list, scc, ROLE_IMPLIED);
    if (implicit & IMPLICIT_VCC)
        add_use(list, scalar(REG_VCC, 2), ROLE_IMPLIED);
    if (implicit & IMPLICIT_EXEC)
        add_use(list, scalar(REG_EXEC, 2), ROLE_IMPLIED);
    if (implicit & IMPLICIT_M0)
        add_use(list, scalar(REG_M0, 1), ROLE_IMPLIED);
    if (implicit & IMPLICIT_MODE)
        add_use(list, (gcnsim_register){GCNSIM_FILE_MODE, 0, 1}, ROLE_IMPLIED);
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
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    return !isa_is_scalar(operation) && operation->family != FAMILY_MATRIX &&
           operation->op_class != CLASS_WRITE_LANE && instruction->opcode != OP_V_READLANE_B32;
}

// These uses of M0 are not in the table, since they depend on the target or on a modifier.
static bool reads_m0_here(const struct isa_target *target, const struct instruction *instruction) {
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    if (operation->family != FAMILY_DS)
        return instruction->modifiers[MOD_LDS];
    return operation->access.kind != ACCESS_NONE &&
           (instruction->modifiers[MOD_GDS] || isa_has(target, FEATURE_M0_LIMITS_LDS));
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
            add_use(&uses->reads, reg, role);
        if (operand->is_written)
            add_use(&uses->writes, reg, role);
    }
    add_implicit(&uses->reads, operation->implicit_reads | (obeys_exec(instruction) ? IMPLICIT_EXEC : 0) |
                                   (reads_m0_here(target, instruction) ? IMPLICIT_M0 : 0));
    add_implicit(&uses->writes, operation->implicit_writes);
}

bool has_moving_registers(enum isa_opcode opcode) {
    return isa_class(opcode) == CLASS_INDEXED_MOVE || isa_class(opcode) == CLASS_FORK ||
           opcode == OP_S_CBRANCH_JOIN || isa_operation(opcode)->family == FAMILY_IMAGE;
}

static void resolve_image_registers(const struct instruction *instruction, const uint32_t *resource,
                                    struct register_list *reads) {
    struct address_plan plan = plan_address(instruction, image_get(resource, IMAGE_TYPE));
    for (unsigned i = 0; i < reads->count; i++) {
        gcnsim_register *reg = &reads->registers[i];
        if (reads->roles[i] == ROLE_ADDRESS)
            reg->count = (uint16_t)min_u64(plan.dwords, VGPR_COUNT - reg->first);
        if (reads->roles[i] == ROLE_BASE && instruction->modifiers[MOD_R128])
            reg->count = SHORT_IMAGE_RESOURCE_DWORDS;
    }
}

void resolve_moving_registers(const struct instruction *instruction, const uint32_t *scalars, uint32_t mode,
                              struct allocation allocation, struct register_uses *uses) {
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    if (operation->family == FAMILY_IMAGE)
        resolve_image_registers(instruction, &scalars[instruction->operands[ROLE_BASE].index], &uses->reads);
    // The indexed operand of a movrel is the first of its list, and a movrel writes nothing else.
    const struct operand *source = &instruction->operands[ROLE_SRC0];
    if (operation->effects & EFFECT_INDEXES_SOURCE) {
        if (source->kind == OPERAND_SPECIAL) { // its operand code is past all registers, so it reads s0
            uses->reads.count = 0;
            add_use(&uses->reads, scalar(source->index, source->dwords), ROLE_SRC0);
            add_implicit(&uses->reads, IMPLICIT_M0);
        }
        index_register(&uses->reads.registers[0], scalars[REG_M0], allocation);
    }
    if (operation->effects & EFFECT_INDEXES_RESULT &&
        !index_register(&uses->writes.registers[0], scalars[REG_M0], allocation))
        uses->writes.count = 0;
    unsigned depth = mode >> MODE_BRANCH_STACK_SHIFT;
    if (operation->op_class == CLASS_FORK)
        add_use(&uses->writes, scalar(depth * BRANCH_STACK_ENTRY, BRANCH_STACK_ENTRY), ROLE_IMPLIED);
    if (instruction->opcode == OP_S_CBRANCH_JOIN && depth)
        add_use(&uses->reads, scalar((depth - 1) * BRANCH_STACK_ENTRY, BRANCH_STACK_ENTRY), ROLE_IMPLIED);
}
