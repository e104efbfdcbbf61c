#include "sim/effects/image_address.h"

static unsigned dimensions_of(enum image_type type) {
    if (type == IMAGE_TYPE_3D)
        return 3;
    return type <= IMAGE_TYPE_1D || type == IMAGE_TYPE_1D_ARRAY ? 1 : 2;
}

// Each part starts a new VGPR, even where two values share one.
static unsigned take(struct address_plan *plan, unsigned values) {
    unsigned first = plan->dwords;
    plan->dwords += plan->has_halves ? (values + 1) / 2 : values;
    return first;
}

struct address_plan plan_address(const struct instruction *instruction, enum image_type type) {
    unsigned traits = isa_operation(instruction->opcode)->image_traits;
    struct address_plan plan = {.has_halves = instruction->modifiers[MOD_A16]};
    if (traits & TRAIT_GET_SIZE) {
        plan.body = take(&plan, 1);
        return plan;
    }
    plan.dimensions = dimensions_of(type);
    bool has_slice = type == IMAGE_TYPE_CUBE || (instruction->modifiers[MOD_DA] && type != IMAGE_TYPE_3D);
    // A layer has no bearing on the level of detail, and Mesa leaves it out.
    if (traits & TRAIT_GET_LOD && type != IMAGE_TYPE_CUBE)
        has_slice = false;
    plan.coordinates = plan.dimensions + has_slice;
    plan.offset = take(&plan, !!(traits & TRAIT_OFFSET));
    plan.bias = take(&plan, !!(traits & TRAIT_BIAS));
    plan.reference = take(&plan, !!(traits & TRAIT_COMPARE));
    for (unsigned i = 0; i < 2; i++)
        plan.derivatives[i] = take(&plan, traits & TRAIT_DERIVATIVES ? plan.dimensions : 0);
    plan.body = take(&plan, plan.coordinates + !!(traits & (TRAIT_LEVEL | TRAIT_MIN_LOD)));
    return plan;
}
