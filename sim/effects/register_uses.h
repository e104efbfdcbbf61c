// The registers that an instruction reads and writes, named or implied.
#ifndef SIM_EFFECTS_REGISTER_USES_H
#define SIM_EFFECTS_REGISTER_USES_H

#include "sim/effects/indexing.h"

enum { MAX_REGISTER_USES = 12, ROLE_IMPLIED = ROLE_COUNT };

struct register_list {
    unsigned count;
    gcnsim_register registers[MAX_REGISTER_USES];
    uint8_t roles[MAX_REGISTER_USES]; // enum operand_role, or ROLE_IMPLIED
};

// MODE is listed only when it is written, and EXEC only when it matters.
struct register_uses {
    struct register_list reads, writes;
};

void add_use(struct register_list *list, gcnsim_register reg, unsigned role);
void list_register_uses(const struct isa_target *target, const struct instruction *instruction,
                        struct register_uses *uses);

// The count is 0 if the list has no register in this role.
static inline gcnsim_register register_in_role(const struct register_list *list, unsigned role) {
    for (unsigned i = 0; i < list->count; i++)
        if (list->roles[i] == role)
            return list->registers[i];
    return (gcnsim_register){0};
}

// The operand to which a matrix instruction or a dot product adds.
static inline enum operand_role accumulator_role(enum isa_opcode opcode) {
    return isa_class(opcode) == CLASS_SPARSE_MATRIX ? ROLE_SRC3 : ROLE_SRC2;
}

// Whether the registers depend on run-time values, as those of movrel, the branch stack and an image address
// do.
bool has_moving_registers(enum isa_opcode opcode);
// Turns such an instruction's list into the registers that it is about to use. Of `scalars`, which go by
// operand code, only M0 and an image's resource descriptor are read.
void resolve_moving_registers(const struct instruction *instruction, const uint32_t *scalars, uint32_t mode,
                              struct allocation allocation, struct register_uses *uses);

#endif
