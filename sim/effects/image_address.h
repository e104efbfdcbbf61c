// Which address and data VGPRs an image instruction uses.
#ifndef SIM_EFFECTS_IMAGE_ADDRESS_H
#define SIM_EFFECTS_IMAGE_ADDRESS_H

#include "decoder/instruction.h"
#include "isa/image_resource.h"

static inline bool takes_sampler(enum isa_opcode opcode) {
    return isa_operand_in_role(isa_operation(opcode), ROLE_SAMPLER);
}

// The components that a load or a sample gives, or a store takes. With no bit in dmask, the one result is
// zero.
static inline unsigned image_components(const struct instruction *instruction) {
    unsigned count = (unsigned)__builtin_popcount((unsigned)instruction->modifiers[MOD_DMASK]);
    return isa_operation(instruction->opcode)->image_traits & TRAIT_GATHER ? 4 : count ? count : 1;
}

// The parts of an address, each by its first VGPR, counted from the operand's.
struct address_plan {
    unsigned offset, bias, reference, derivatives[2], body;
    unsigned dimensions;  // in which texels have neighbours
    unsigned coordinates; // those, and any layer or face; a level follows them in the body
    unsigned dwords;
    bool has_halves;
};

// The length of an address is not in the encoding. It also depends on the type in the resource descriptor.
struct address_plan plan_address(const struct instruction *instruction, enum image_type type);

#endif
