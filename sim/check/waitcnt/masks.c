// Follows how the lanes of an operation relate to the masks in SGPRs. Mesa's compiler relies on that: the two
// sides of a divergent branch do not wait for each other's loads, and a wave cannot skip both sides.
#include "sim/check/waitcnt/masks.h"

// What is certain of one mask.
struct relation {
    bool covers, avoids;
};

static const struct relation unknown = {false, false};

static struct relation not_of(struct relation a) {
    return (struct relation){a.avoids, a.covers};
}

static struct relation and_of(struct relation a, struct relation b) {
    return (struct relation){a.covers && b.covers, a.avoids || b.avoids};
}

static struct relation or_of(struct relation a, struct relation b) {
    return not_of(and_of(not_of(a), not_of(b)));
}

static struct relation relation_of_pair(const struct lane_masks *masks, unsigned first) {
    return (struct relation){masks->covering & pair_bit(first), masks->avoiding & pair_bit(first)};
}

static struct relation relation_of(const struct lane_masks *masks, const struct operand *operand) {
    if (operand->kind == OPERAND_CONSTANT)
        return (struct relation){operand->value == ALL_LANES, !operand->value};
    bool is_pair = operand->kind == OPERAND_SCALAR && operand->dwords == 2 && operand->index % 2 == 0;
    return is_pair ? relation_of_pair(masks, operand->index) : unknown;
}

// Of the masks that an instruction writes, other than a saved EXEC.
static struct relation relation_of_result(const struct lane_masks *masks,
                                          const struct instruction *instruction) {
    struct relation a = relation_of(masks, &instruction->operands[ROLE_SRC0]);
    struct relation b = isa_class(instruction->opcode) == CLASS_SAVE_EXEC
                            ? relation_of_pair(masks, REG_EXEC)
                            : relation_of(masks, &instruction->operands[ROLE_SRC1]);
    switch (instruction->opcode) {
    case OP_S_MOV_B64: return a;
    case OP_S_NOT_B64: return not_of(a);
    case OP_S_WQM_B64: return or_of(a, unknown);
    case OP_S_AND_B64:
    case OP_S_AND_SAVEEXEC_B64: return and_of(a, b);
    case OP_S_ANDN2_B64:
    case OP_S_ANDN2_SAVEEXEC_B64: return and_of(a, not_of(b));
    case OP_S_OR_B64:
    case OP_S_OR_SAVEEXEC_B64: return or_of(a, b);
    case OP_S_XOR_B64: return or_of(and_of(a, not_of(b)), and_of(b, not_of(a)));
    default: break;
    }
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    bool compares_lanes = operation->is_comparison && operation->family == FAMILY_VALU;
    return compares_lanes ? and_of(relation_of_pair(masks, REG_EXEC), unknown) : unknown;
}

static void set_relation(struct lane_masks *masks, gcnsim_register reg, struct relation relation) {
    if (reg.count != 2 || reg.first % 2)
        relation = unknown;
    for (unsigned number = reg.first; number < reg.first + reg.count; number++) {
        uint64_t bit = pair_bit(number);
        masks->covering = relation.covers ? masks->covering | bit : masks->covering & ~bit;
        masks->avoiding = relation.avoids ? masks->avoiding | bit : masks->avoiding & ~bit;
    }
}

void follow_masks(struct lane_masks *masks, const struct instruction *instruction,
                  const struct register_list *writes) {
    struct relation result = relation_of_result(masks, instruction), exec = relation_of_pair(masks, REG_EXEC);
    bool saves_exec = isa_class(instruction->opcode) == CLASS_SAVE_EXEC;
    if (saves_exec && instruction->operands[ROLE_DST].index == REG_EXEC) // both results go there
        result = exec = unknown;
    for (unsigned i = 0; i < writes->count; i++)
        if (writes->registers[i].file == GCNSIM_FILE_SCALAR)
            set_relation(masks, writes->registers[i],
                         saves_exec && writes->roles[i] == ROLE_DST ? exec : result);
}
