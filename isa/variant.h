// One operation in one format on one target: the rules that decoding and encoding share.
#ifndef ISA_VARIANT_H
#define ISA_VARIANT_H

#include "isa/operation.h"

enum { NO_BASE = 0x7f };        // FIELD_BASE of a global or scratch instruction without an SGPR base
enum { SDWA_SELECT_DWORD = 6 }; // the highest selection

struct isa_variant {
    struct isa_set set;
    const struct isa_operation *operation;
    const struct isa_layout *layout;
    enum extension extension;
    const struct isa_layout *extension_layout; // NULL without an extension
};

// Adds SDWA or DPP. False if the operation has no such form.
bool isa_extend_variant(struct isa_variant *variant, enum extension extension);

// NULL if there is no such field.
static inline const struct isa_bits *isa_field_bits(const struct isa_variant *variant, unsigned field) {
    const struct isa_bits *bits = &variant->layout->fields[field];
    if (variant->extension_layout && variant->extension_layout->fields[field].runs[0].width)
        bits = &variant->extension_layout->fields[field];
    return bits->runs[0].width && isa_in(&variant->set, bits->group) ? bits : NULL;
}

// The bits of a modifier's field that have a meaning. Per-source bits go by field, not by role.
uint32_t isa_modifier_mask(const struct isa_variant *variant, enum modifier modifier);

// How many registers an operand has, given the modifiers and whether an SGPR base is named. 0 if it is
// absent.
unsigned isa_operand_dwords(const struct isa_variant *variant, const struct isa_operand *operand,
                            const int32_t modifiers[MOD_COUNT], bool has_base);

// How many of the text's operands are sources.
unsigned isa_source_count(const struct isa_operation *operation);

// Whether any operand but a lane mask takes several registers.
bool isa_has_wide_operand(const struct isa_operation *operation);

#endif
