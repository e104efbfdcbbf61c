// What an image opcode asks for, and which address VGPRs it therefore reads.
#ifndef SIM_EXEC_IMAGE_FORM_H
#define SIM_EXEC_IMAGE_FORM_H

#include "decoder/instruction.h"
#include "isa/image_resource.h"

// One for each part of a mnemonic.
enum image_trait {
    TRAIT_OFFSET = 1 << 0,
    TRAIT_BIAS = 1 << 1,
    TRAIT_COMPARE = 1 << 2,
    TRAIT_DERIVATIVES = 1 << 3,
    TRAIT_LEVEL = 1 << 4, // the address ends with a level, or a level of detail
    TRAIT_MIN_LOD = 1 << 5,
    TRAIT_LEVEL_ZERO = 1 << 6,
    TRAIT_RAW = 1 << 7,
    TRAIT_SIGNED = 1 << 8,
    TRAIT_GATHER = 1 << 9,
    TRAIT_GET_LOD = 1 << 10,
    TRAIT_GET_SIZE = 1 << 11,

    // With any of these, the level of detail does not come from the other lanes of the quad.
    TRAITS_WITHOUT_QUADS = TRAIT_DERIVATIVES | TRAIT_LEVEL | TRAIT_LEVEL_ZERO,
};

unsigned image_traits(enum isa_opcode opcode);

static inline bool takes_sampler(enum isa_opcode opcode) {
    return isa_operand_in_role(isa_operation(opcode), ROLE_SAMPLER);
}

// The parts of an address, each by its first VGPR, counted from the operand's.
struct address_plan {
    unsigned offset, bias, reference, derivatives[2], body;
    unsigned dimensions;  // in which texels have neighbours
    unsigned coordinates; // those, and any layer or face; a level follows them in the body
    unsigned dwords;
    bool has_halves;
};

// The encoding does not give an address's length: that takes the type in the resource too.
struct address_plan plan_address(const struct instruction *instruction, unsigned traits,
                                 enum image_type type);

#endif
