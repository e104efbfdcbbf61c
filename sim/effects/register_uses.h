// The registers that an instruction reads and writes, named or implied.
#ifndef SIM_EFFECTS_REGISTER_USES_H
#define SIM_EFFECTS_REGISTER_USES_H

#include "decoder/instruction.h"

#include <gcnsim/register.h>

enum { MAX_REGISTER_USES = 12, ROLE_IMPLIED = ROLE_COUNT };

struct register_list {
    unsigned count;
    gcnsim_register registers[MAX_REGISTER_USES];
    uint8_t roles[MAX_REGISTER_USES]; // enum operand_role, or ROLE_IMPLIED
};

// That a result depends on MODE goes without saying. Scalar instructions do not list EXEC unless they use it.
struct register_uses {
    struct register_list reads, writes;
};

struct wave;

void list_register_uses(const struct isa_target *target, const struct instruction *instruction,
                        struct register_uses *uses);

// Whether the registers depend on the wave's state, as those of s_movrels and of an image's address do.
bool has_moving_registers(enum isa_opcode opcode);
// Turns the list into what such an instruction is about to use.
void resolve_moving_registers(const struct wave *wave, const struct instruction *instruction,
                              struct register_uses *uses);
// The same for an image instruction alone, from the first four dwords of its resource.
void resolve_image_registers(const uint32_t *resource, const struct instruction *instruction,
                             struct register_list *reads);

// s_movrel and v_movrel add M0 to a register's number. Returns false if that leaves the allocated VGPRs, the
// SGPRs or the named registers above them, whereupon a read takes v0 or s0 and a write is dropped.
bool move_register(const struct wave *wave, gcnsim_register *reg);

#endif
