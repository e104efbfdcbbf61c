#include "sim/check/race/caches.h"

#include "sim/loader/code_object.h"

enum cache_path cache_path_of(const struct isa_target *target, const struct instruction *instruction) {
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    const int32_t *modifiers = instruction->modifiers;
    bool is_load = operation->access.kind == ACCESS_LOAD;
    if (operation->family == FAMILY_SMEM)
        return is_load && modifiers[MOD_GLC] ? PATH_COHERENT : PATH_SCALAR;
    if (operation->access.kind == ACCESS_ATOMIC || modifiers[MOD_SC1])
        return PATH_COHERENT;
    if (has_several_l2(target))
        return modifiers[MOD_GLC] || modifiers[MOD_SLC] ? PATH_PAST_L1 : PATH_CACHED;
    return !is_load || modifiers[MOD_GLC] ? PATH_COHERENT : PATH_CACHED;
}

enum cache_operation cache_operation_of(const struct instruction *instruction) {
    const int32_t *modifiers = instruction->modifiers;
    switch (instruction->opcode) {
    case OP_BUFFER_WBL2: return modifiers[MOD_SC1] ? CACHE_WRITE_BACK : CACHE_NARROW_WRITE_BACK;
    case OP_BUFFER_INV:
        return modifiers[MOD_SC1]   ? CACHE_INVALIDATE
               : modifiers[MOD_GLC] ? CACHE_NARROW_INVALIDATE
                                    : CACHE_NONE;
    case OP_BUFFER_WBINVL1:
    case OP_BUFFER_WBINVL1_SC:
    case OP_BUFFER_WBINVL1_VOL: return CACHE_INVALIDATE;
    case OP_S_DCACHE_INV:
    case OP_S_DCACHE_INV_VOL: return CACHE_SCALAR_INVALIDATE;
    default: return CACHE_NONE;
    }
}

bool splits_workgroups(const struct dispatch *dispatch) {
    return dispatch->kernel && isa_has(dispatch->target, FEATURE_CDNA2) &&
           descriptor_get(&dispatch->kernel->descriptor, DESCRIPTOR_TG_SPLIT);
}

const char *invalidation_text(const struct isa_target *target) {
    return has_several_l2(target)           ? "buffer_inv sc1"
           : target->generation == ISA_GFX6 ? "buffer_wbinvl1"
                                            : "buffer_wbinvl1_vol";
}
