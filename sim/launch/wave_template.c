#include "sim/launch/wave_template.h"

#include "sim/memory/address_map.h"
#include "sim/memory/scratch.h"
#include "sim/support/bits.h"

// Firmware that preloads arguments skips the code that would load them.
enum { PRELOAD_STUB_SIZE = 256 };

static uint64_t flat_scratch_init(const struct isa_target *target, uint32_t scratch_size) {
    if (isa_has(target, FEATURE_ABSOLUTE_FLAT_SCRATCH))
        return ADDRESS_SCRATCH;
    return (uint64_t)scratch_size << 32 | SCRATCH_OFFSET_FROM_HIDDEN_BASE;
}

// Returns the FLAT_SCRATCH that a kernel's prologue would work out for its first wave.
static uint64_t flat_scratch_register(const struct isa_target *target, uint32_t scratch_size) {
    if (isa_has(target, FEATURE_ABSOLUTE_FLAT_SCRATCH))
        return ADDRESS_SCRATCH;
    return (uint64_t)(SCRATCH_OFFSET_FROM_HIDDEN_BASE / FLAT_SCRATCH_OFFSET_UNIT) << 32 | scratch_size;
}

struct wave_template bare_wave_template(const struct isa_target *target, uint32_t scratch_size) {
    struct wave_template start = {.workgroup_id_sgprs = {NO_SGPR, NO_SGPR, NO_SGPR},
                                  .workgroup_info_sgpr = NO_SGPR,
                                  .scratch_offset_sgpr = NO_SGPR,
                                  .vgpr_count = VGPR_COUNT,
                                  .agpr_count = isa_has(target, FEATURE_AGPRS) ? VGPR_COUNT : 0};
    start.sgprs[REG_M0] = UINT32_MAX;
    if (target->generation > ISA_GFX6)
        store_bytes(&start.sgprs[isa_flat_scratch_register(target)],
                    flat_scratch_register(target, scratch_size), 8);
    return start;
}

static void load(struct wave_template *start, struct sgpr_range range, const void *value) {
    memcpy(&start->sgprs[range.first], value, range.count * sizeof *start->sgprs);
}

static void load_number(struct wave_template *start, struct sgpr_range range, uint64_t value) {
    load(start, range, &value);
}

static void preload_arguments(struct wave_template *start, struct sgpr_range range,
                              const gcnsim_kernel *kernel, const struct segments *segments) {
    size_t first = descriptor_get(&kernel->descriptor, DESCRIPTOR_KERNARG_PRELOAD_OFFSET);
    for (size_t i = 0; i < range.count && 4 * (first + i) < segments->kernarg_size; i++)
        start->sgprs[range.first + i] = (uint32_t)load_bytes(segments->kernarg + 4 * (first + i), 4);
    if (range.count)
        start->pc += PRELOAD_STUB_SIZE;
}

static int sgpr_if_any(struct sgpr_range range) {
    return range.count ? (int)range.first : NO_SGPR;
}

struct wave_template wave_template_for(const struct launch_plan *plan, const struct launch_layout *layout,
                                       const struct segments *segments) {
    const struct isa_target *target = code_object_target(plan->kernel->object);
    const struct sgpr_range *sgprs = layout->sgprs;
    struct wave_template start = {
        .pc = plan->code_base + plan->kernel->info.entry,
        .mode = layout->summary.mode,
        .workgroup_info_sgpr = sgpr_if_any(sgprs[SGPR_WORKGROUP_INFO]),
        .scratch_offset_sgpr = sgpr_if_any(sgprs[SGPR_SCRATCH_WAVE_OFFSET]),
        .work_item_ids = layout->work_item_ids,
        .vgpr_count = layout->summary.vgpr_count,
        .agpr_count = layout->summary.agpr_count,
    };
    if (isa_has(target, FEATURE_UNIFIED_VGPR_FILE)) {
        start.accum_offset = start.vgpr_count;
        start.vgpr_count += start.agpr_count;
        start.agpr_count = 0;
    }
    for (unsigned axis = 0; axis < 3; axis++)
        start.workgroup_id_sgprs[axis] = sgpr_if_any(sgprs[SGPR_WORKGROUP_ID_X + axis]);
    uint32_t scratch_resource[4] = {0};
    describe_scratch(target, scratch_resource);
    load(&start, sgprs[SGPR_PRIVATE_SEGMENT_BUFFER], scratch_resource);
    load_number(&start, sgprs[SGPR_DISPATCH_POINTER], ADDRESS_DISPATCH_PACKET);
    load_number(&start, sgprs[SGPR_QUEUE_POINTER], ADDRESS_QUEUE);
    load_number(&start, sgprs[SGPR_KERNARG_POINTER], ADDRESS_KERNARG);
    load_number(&start, sgprs[SGPR_DISPATCH_ID], plan->dispatch_id);
    load_number(&start, sgprs[SGPR_FLAT_SCRATCH_INIT], flat_scratch_init(target, plan->scratch_size));
    load_number(&start, sgprs[SGPR_PRIVATE_SEGMENT_SIZE], plan->scratch_size);
    preload_arguments(&start, sgprs[SGPR_PRELOADED_ARGUMENTS], plan->kernel, segments);
    return start;
}
