// How many waves of a kernel fit on one compute unit.
#include "sim/loader/code_object.h"
#include "sim/support/bits.h"
#include "sim/support/error.h"
#include "sim/target/target_id.h"

#include <gcnsim/layout.h>
#include <gcnsim/occupancy.h>
#include <gcnsim/runtime.h>

enum {
    SIMDS = 4,
    BARRIERS = 16,
    MIN_LDS_SIZE = 64 << 10,
    VGPR_FILE = 256,
    OLD_SGPR_FILE = 512,
    SGPR_FILE = 800
};

static void limit_by(gcnsim_occupancy *occupancy, const char *resource, uint64_t groups) {
    if (groups >= occupancy->groups_per_unit)
        return;
    occupancy->groups_per_unit = (uint32_t)groups;
    occupancy->limited_by = resource;
}

static uint32_t wave_slots_per_simd(const struct isa_target *target) {
    return isa_has(target, FEATURE_UNIFIED_VGPR_FILE) ? 8 : 10;
}

gcnsim_status gcnsim_describe_target(const char *target, gcnsim_target_info *info, gcnsim_error *error) {
    const struct isa_target *processor;
    TRY(processor_from_user(target, &processor, error));
    *info = (gcnsim_target_info){first_member(processor->name), processor->lds_bytes,
                                 wave_slots_per_simd(processor) * SIMDS};
    return GCNSIM_OK;
}

gcnsim_occupancy gcnsim_kernel_occupancy(const gcnsim_kernel *kernel, uint32_t block_size,
                                         uint32_t dynamic_lds_size) {
    const struct isa_target *target = code_object_target(kernel->object);
    gcnsim_layout layout = gcnsim_kernel_layout(kernel);
    bool is_unified = isa_has(target, FEATURE_UNIFIED_VGPR_FILE);
    uint64_t waves = max_u64(round_up(block_size, WAVE_LANES) / WAVE_LANES, 1);
    uint64_t lds = round_up((uint64_t)kernel->info.lds_size + dynamic_lds_size, target->lds_granule);
    uint64_t waves_by_vgprs =
        is_unified ? 2 * VGPR_FILE / (layout.vgpr_count + layout.agpr_count) : VGPR_FILE / layout.vgpr_count;
    uint64_t waves_by_sgprs = (target->generation < ISA_GFX8 ? OLD_SGPR_FILE : SGPR_FILE) / layout.sgpr_count;

    gcnsim_occupancy occupancy = {.max_waves_per_simd = wave_slots_per_simd(target),
                                  .groups_per_unit = UINT32_MAX,
                                  .waves_by_registers = (uint32_t)min_u64(waves_by_vgprs, waves_by_sgprs)};
    limit_by(&occupancy, "wave slots", (uint64_t)occupancy.max_waves_per_simd * SIMDS / waves);
    limit_by(&occupancy, "VGPRs", waves_by_vgprs * SIMDS / waves);
    limit_by(&occupancy, "SGPRs", waves_by_sgprs * SIMDS / waves);
    if (lds)
        limit_by(&occupancy, "LDS",
                 lds > target->lds_bytes ? 0 : max_u64(target->lds_bytes, MIN_LDS_SIZE) / lds);
    if (waves > 1)
        limit_by(&occupancy, "barriers", BARRIERS);
    occupancy.waves_per_simd = (uint32_t)(round_up(occupancy.groups_per_unit * waves, SIMDS) / SIMDS);
    return occupancy;
}
