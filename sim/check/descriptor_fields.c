// Descriptors that contradict themselves, their metadata or the launch.
#include "sim/check/descriptor.h"
#include "sim/loader/code_object.h"

#define NOTE_ERROR(dispatch, rule, ...) \
    note_run_finding(dispatch, ERROR_RULE("descriptor", rule), __VA_ARGS__)
#define NOTE_WARNING(dispatch, rule, ...) \
    note_run_finding(dispatch, WARNING_RULE("descriptor", rule), __VA_ARGS__)

enum {
    SIMDS_PER_COMPUTE_UNIT = 4,
    GFX9_SGPR_GRANULE = 16,
    UNDEFINED_WORK_ITEM_IDS = 3,
    KERNARG_ALIGNMENT = 16,
    ENTRY_ALIGNMENT = 256,
};

static unsigned field(const struct dispatch *dispatch, enum descriptor_field name) {
    return (unsigned)descriptor_get(&dispatch->kernel->descriptor, name);
}

unsigned allocated_sgprs(const struct isa_target *target, const gcnsim_layout *layout) {
    return target->generation >= ISA_GFX9 ? (unsigned)round_up(layout->sgpr_count, GFX9_SGPR_GRANULE)
                                          : layout->sgpr_count;
}

// Counts vector registers as the metadata does: with the AGPRs, where both share one register file.
static unsigned vector_registers(const struct dispatch *dispatch, const gcnsim_layout *layout) {
    return layout->vgpr_count +
           (isa_has(dispatch->target, FEATURE_UNIFIED_VGPR_FILE) ? layout->agpr_count : 0);
}

static void check_registers(const struct dispatch *dispatch, const gcnsim_layout *layout) {
    unsigned loaded = 0, sgprs = allocated_sgprs(dispatch->target, layout);
    for (const gcnsim_register_use *use = layout->uses; use < layout->uses + layout->use_count; use++)
        loaded = use->is_vgpr ? loaded : use->first + use->count;
    if (loaded > sgprs)
        NOTE_ERROR(dispatch, "sgpr-count",
                   "the descriptor has %u SGPRs loaded but allocates %u; raise .amdhsa_next_free_sgpr",
                   loaded, sgprs);
    if (field(dispatch, DESCRIPTOR_WORK_ITEM_IDS) == UNDEFINED_WORK_ITEM_IDS)
        NOTE_ERROR(dispatch, "work-item-ids",
                   ".amdhsa_system_vgpr_workitem_id is 3, which is undefined; 2 gives x, y and z");
    if (field(dispatch, DESCRIPTOR_WAVEFRONT_SIZE32))
        NOTE_ERROR(dispatch, "wave-size", "the descriptor asks for waves of 32 lanes, which %s lacks",
                   dispatch->target->name);
    unsigned first_agpr = (field(dispatch, DESCRIPTOR_ACCUM_OFFSET) + 1) * 4;
    if (isa_has(dispatch->target, FEATURE_UNIFIED_VGPR_FILE) && first_agpr > layout->vgpr_count)
        NOTE_ERROR(dispatch, "accum-offset",
                   "the descriptor's accum_offset is %u, beyond the %u vector registers that it allocates",
                   first_agpr, layout->vgpr_count);
}

// All waves of a workgroup must be on one compute unit at once.
static void check_workgroup_fits(const struct dispatch *dispatch, const gcnsim_layout *layout) {
    const uint32_t *block = dispatch->geometry.block;
    unsigned size = block[0] * block[1] * block[2], vgprs = vector_registers(dispatch, layout);
    unsigned file = VGPR_COUNT << isa_has(dispatch->target, FEATURE_UNIFIED_VGPR_FILE);
    unsigned most = file / vgprs * SIMDS_PER_COMPUTE_UNIT * WAVE_LANES;
    if (size > most && !field(dispatch, DESCRIPTOR_TG_SPLIT))
        NOTE_ERROR(dispatch, "workgroup-size",
                   "with %u vector registers each, a compute unit holds %u work-items, not a block of %u",
                   vgprs, most, size);
}

static void check_segments(const struct dispatch *dispatch) {
    unsigned kernarg_size = field(dispatch, DESCRIPTOR_KERNARG_SIZE); // 0 means that the size is not stated
    unsigned preloaded = field(dispatch, DESCRIPTOR_KERNARG_PRELOAD_LENGTH);
    unsigned preload_end = 4 * (field(dispatch, DESCRIPTOR_KERNARG_PRELOAD_OFFSET) + preloaded);
    if (preloaded && !isa_has(dispatch->target, FEATURE_KERNARG_PRELOAD))
        NOTE_ERROR(dispatch, "preload", "the descriptor preloads arguments, which %s cannot",
                   dispatch->target->name);
    else if (preloaded && kernarg_size && preload_end > round_up(kernarg_size, 4))
        NOTE_ERROR(dispatch, "preload", "the descriptor preloads arguments up to byte %u, but has only %u",
                   preload_end, kernarg_size);
    if (kernarg_size && dispatch->kernel->info.kernarg_size > round_up(kernarg_size, KERNARG_ALIGNMENT))
        NOTE_WARNING(dispatch, "metadata", "the metadata has %u bytes of arguments, but the descriptor %u",
                     dispatch->kernel->info.kernarg_size, kernarg_size);
    unsigned scratch_size = field(dispatch, DESCRIPTOR_PRIVATE_SEGMENT_FIXED_SIZE);
    if (scratch_size && !field(dispatch, DESCRIPTOR_ENABLE_PRIVATE_SEGMENT))
        NOTE_WARNING(dispatch, "scratch-disabled",
                     "the descriptor asks for %u bytes of scratch but does not enable it; set %s",
                     scratch_size,
                     isa_has(dispatch->target, FEATURE_ARCHITECTED_FLAT_SCRATCH)
                         ? ".amdhsa_enable_private_segment"
                         : ".amdhsa_system_sgpr_private_segment_wavefront_offset");
}

// Hardware reads only the descriptor, so these are warnings.
static void check_metadata(const struct dispatch *dispatch, const gcnsim_layout *layout) {
    const struct stated_resources *stated = &dispatch->kernel->stated;
    const struct {
        const char *what;
        unsigned stated, allocated;
    } resources[] = {
        {"bytes of LDS", stated->lds_size, field(dispatch, DESCRIPTOR_GROUP_SEGMENT_FIXED_SIZE)},
        {"bytes of scratch", stated->scratch_size, field(dispatch, DESCRIPTOR_PRIVATE_SEGMENT_FIXED_SIZE)},
        {"SGPRs", stated->sgpr_count, allocated_sgprs(dispatch->target, layout)},
        {"VGPRs", stated->vgpr_count, vector_registers(dispatch, layout)},
    };
    for (size_t i = 0; i < COUNT_OF(resources); i++)
        if (resources[i].stated > resources[i].allocated)
            NOTE_WARNING(dispatch, "metadata",
                         "the metadata says that the kernel needs %u %s, but the descriptor allocates %u",
                         resources[i].stated, resources[i].what, resources[i].allocated);
}

void check_descriptor_fields(const struct dispatch *dispatch, const gcnsim_layout *layout) {
    if (layout->warning[0])
        NOTE_ERROR(dispatch, "user-sgpr-count", "%s", layout->warning);
    if (dispatch->kernel->info.entry % ENTRY_ALIGNMENT)
        NOTE_ERROR(
            dispatch, "entry-alignment",
            "the entry point is no multiple of %d, so hardware would start before it: is .p2align 8 missing?",
            ENTRY_ALIGNMENT);
    check_registers(dispatch, layout);
    check_workgroup_fits(dispatch, layout);
    check_segments(dispatch);
    check_metadata(dispatch, layout);
}
