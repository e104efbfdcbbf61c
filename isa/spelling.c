#include "isa/spelling.h"

#include "isa/variant.h"

unsigned isa_op_sel_destination_place(const struct isa_operation *operation) {
    bool has_three = operation->flags & FOUR_OP_SELS || operation->family == FAMILY_INTERP;
    return has_three ? 3 : isa_source_count(operation);
}

bool isa_blgp_is_neg(const struct isa_set *set, const struct isa_operation *operation) {
    return operation->family == FAMILY_MATRIX && isa_has(set->target, FEATURE_CDNA3) &&
           isa_operand_in_role(operation, ROLE_SRC2)->spelling_type == TYPE_F64;
}
