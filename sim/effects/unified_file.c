#include "sim/effects/unified_file.h"

void unify_operands(struct instruction *instruction, unsigned accum_offset) {
    for (enum operand_role role = 0; accum_offset && role < ROLE_COUNT; role++) {
        struct operand *operand = &instruction->operands[role];
        if (operand->kind != OPERAND_AGPR)
            continue;
        operand->kind = OPERAND_VGPR;
        operand->index += accum_offset;
        operand->was_agpr = true;
    }
}

static struct register_list canonical_list(const struct register_list *list, unsigned accum_offset) {
    struct register_list canonical = {0};
    for (unsigned i = 0; i < list->count; i++) {
        gcnsim_register reg = list->registers[i];
        if (reg.file == GCNSIM_FILE_VECTOR && reg.first < accum_offset &&
            reg.first + reg.count > accum_offset) {
            uint16_t below = (uint16_t)(accum_offset - reg.first);
            add_use(&canonical, (gcnsim_register){reg.file, reg.first, below}, list->roles[i]);
            reg.first += below;
            reg.count -= below;
        }
        add_use(&canonical, gcnsim_canonical_register(reg, accum_offset), list->roles[i]);
    }
    return canonical;
}

struct register_uses canonical_uses(const struct register_uses *uses, unsigned accum_offset) {
    return (struct register_uses){canonical_list(&uses->reads, accum_offset),
                                  canonical_list(&uses->writes, accum_offset)};
}

gcnsim_register register_as_written(const struct instruction *instruction, gcnsim_register reg,
                                    unsigned accum_offset) {
    for (enum operand_role role = 0; role < ROLE_COUNT; role++) {
        const struct operand *operand = &instruction->operands[role];
        if (operand->kind == OPERAND_VGPR && !operand->was_agpr && reg.first >= operand->index &&
            reg.first + reg.count <= operand->index + operand->dwords)
            return reg;
    }
    return gcnsim_canonical_register(reg, accum_offset);
}
