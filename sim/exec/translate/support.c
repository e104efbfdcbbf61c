#include "sim/exec/translate/support.h"

#include "sim/effects/image_address.h"
#include "sim/exec/ops/semantics.h"

const char *unsupported_because(enum isa_opcode opcode) {
    switch (opcode) {
    case OP_S_RFE_B64:
    case OP_S_RFE_RESTORE_B64: return "it belongs in a trap handler, and those are not modelled";
    case OP_DS_ORDERED_COUNT: return "it depends on the order in which hardware launches waves";
    case OP_DS_CONDXCHG32_RTN_B64: return "AMD's manuals for these targets do not say what it does";
    case OP_IMAGE_GATHER4H: return "AMD's manuals do not say which four texels it takes";
    case OP_V_MFMA_LD_SCALE_B32: return "it has a meaning only as the first half of a scaled MFMA";
    case OP_V_SCREEN_PARTITION_4SE_B32: return "it describes how the rasteriser divides the screen";
    default: return NULL;
    }
}

// The instruction table itself says what these do.
static bool is_described_by_table(enum isa_opcode opcode) {
    const struct isa_operation *operation = isa_operation(opcode);
    return operation->is_comparison || operation->access.kind != ACCESS_NONE ||
           operation->op_class == CLASS_COUNTER;
}

enum opcode_status opcode_status(const struct isa_target *target, enum isa_opcode opcode,
                                 const struct semantics *semantics) {
    const struct isa_operation *operation = isa_operation(opcode);
    if (unsupported_because(opcode))
        return OPCODE_UNSUPPORTED;
    if (operation->family == FAMILY_IMAGE)
        return takes_sampler(opcode) ? OPCODE_APPROXIMATE : OPCODE_EXACT;
    if (is_described_by_table(opcode))
        return OPCODE_EXACT;
    if (!semantics)
        return OPCODE_MISSING;
    if (!semantics->info)
        return OPCODE_NO_EFFECT;
    return is_approximate_on(target, semantics->flags) ? OPCODE_APPROXIMATE : OPCODE_EXACT;
}
