#include "isa/registers.h"

static const struct isa_register_range ranges[] = {
    {"s", 0, 104, true, GROUP_GFX6_7, GROUP_NONE},
    {"s", 0, 102, true, GROUP_GFX8_UP, GROUP_NONE},
    {"flat_scratch", 104, 2, false, GROUP_GFX7, GROUP_NONE},
    {"flat_scratch", 102, 2, false, GROUP_GFX8_UP, GROUP_NONE},
    {"xnack_mask", REG_XNACK_MASK, 2, false, GROUP_XNACK, GROUP_GFX8},
    {"vcc", REG_VCC, 2, false, GROUP_ALL, GROUP_NONE},
    {"tba", 108, 2, false, GROUP_GFX6_8, GROUP_NONE},
    {"tma", 110, 2, false, GROUP_GFX6_8, GROUP_NONE},
    {"ttmp", 112, 12, true, GROUP_GFX6_8, GROUP_NONE},
    {"ttmp", 108, 16, true, GROUP_GFX9, GROUP_NONE},
    {"m0", REG_M0, 1, false, GROUP_ALL, GROUP_NONE},
    {"null", REG_NULL, 1, false, GROUP_NONE, GROUP_GFX8_UP},
    {"exec", REG_EXEC, 2, false, GROUP_ALL, GROUP_NONE},
    {"src_shared_base", SRC_SHARED_BASE, 1, false, GROUP_GFX9, GROUP_GFX8},
    {"src_shared_limit", SRC_SHARED_LIMIT, 1, false, GROUP_GFX9, GROUP_GFX8},
    {"src_private_base", SRC_PRIVATE_BASE, 1, false, GROUP_GFX9, GROUP_GFX8},
    {"src_private_limit", SRC_PRIVATE_LIMIT, 1, false, GROUP_GFX9, GROUP_GFX8},
    {"src_pops_exiting_wave_id", SRC_POPS_EXITING_WAVE_ID, 1, false, GROUP_GFX9, GROUP_GFX8},
    {"src_vccz", SRC_VCCZ, 1, false, GROUP_ALL, GROUP_NONE},
    {"src_execz", SRC_EXECZ, 1, false, GROUP_ALL, GROUP_NONE},
    {"src_scc", SRC_SCC, 1, false, GROUP_ALL, GROUP_NONE},
    {"src_lds_direct", SRC_LDS_DIRECT, 1, false, GROUP_BEFORE_CDNA2, GROUP_CDNA2_UP},
};

const struct isa_register_range *isa_register_range_at(size_t index) {
    return index < COUNT_OF(ranges) ? &ranges[index] : NULL;
}

const struct isa_register_range *isa_register_range_of(const struct isa_set *set, unsigned code) {
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        const struct isa_register_range *range = &ranges[i];
        if (code - range->first < range->count &&
            (isa_in(set, range->group) || isa_in(set, range->llvm_group)))
            return range;
    }
    return NULL;
}

enum isa_allowed isa_register_kind(const struct isa_register_range *range) {
    switch (range->first) {
    case REG_M0: return ALLOW_M0;
    case REG_EXEC: return ALLOW_EXEC;
    case SRC_LDS_DIRECT: return ALLOW_LDS_DIRECT;
    default: return range->first < SCALAR_REGISTER_COUNT ? ALLOW_SGPR : ALLOW_SPECIAL;
    }
}
