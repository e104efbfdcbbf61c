#include "isa/group.h"

struct isa_set isa_set_of(const struct isa_target *target) {
    uint64_t groups = 0;
#define GEN target->generation
#define HAS(feature) isa_has(target, FEATURE_##feature)
#define X(name, condition) groups |= (uint64_t)(condition) << GROUP_##name;
    ISA_GROUPS(X)
    return (struct isa_set){target, GEN >= ISA_GFX8 ? ERA_NEW : ERA_OLD, groups};
}
