#include "sim/launch/layout.h"

#include "isa/mode.h"
#include "isa/registers.h"
#include "sim/support/bits.h"

#include <stdio.h>

enum { MAX_USER_SGPRS = 16 };

// The field is an enable bit, or for preloaded arguments a count.
static const struct {
    enum descriptor_field field;
    const char *name;
} contents[SGPR_CONTENT_COUNT] = {
    {DESCRIPTOR_ENABLE_PRIVATE_SEGMENT_BUFFER, "private segment buffer"},
    {DESCRIPTOR_ENABLE_DISPATCH_PTR, "dispatch pointer"},
    {DESCRIPTOR_ENABLE_QUEUE_PTR, "queue pointer"},
    {DESCRIPTOR_ENABLE_KERNARG_SEGMENT_PTR, "kernarg segment pointer"},
    {DESCRIPTOR_ENABLE_DISPATCH_ID, "dispatch id"},
    {DESCRIPTOR_ENABLE_FLAT_SCRATCH_INIT, "flat scratch init"},
    {DESCRIPTOR_ENABLE_PRIVATE_SEGMENT_SIZE, "private segment size"},
    {DESCRIPTOR_KERNARG_PRELOAD_LENGTH, "preloaded arguments"},
    {DESCRIPTOR_ENABLE_WORKGROUP_ID_X, "workgroup id x"},
    {DESCRIPTOR_ENABLE_WORKGROUP_ID_Y, "workgroup id y"},
    {DESCRIPTOR_ENABLE_WORKGROUP_ID_Z, "workgroup id z"},
    {DESCRIPTOR_ENABLE_WORKGROUP_INFO, "workgroup info"},
    {DESCRIPTOR_ENABLE_PRIVATE_SEGMENT, "scratch wave offset"},
};

static unsigned field(const gcnsim_kernel *kernel, enum descriptor_field name) {
    return (unsigned)descriptor_get(&kernel->descriptor, name);
}

static bool has(const gcnsim_kernel *kernel, enum isa_feature feature) {
    return isa_has(code_object_target(kernel->object), feature);
}

static unsigned requested_size(const gcnsim_kernel *kernel, enum sgpr_content content) {
    if (content == SGPR_PRELOADED_ARGUMENTS && !has(kernel, FEATURE_KERNARG_PRELOAD))
        return 0;
    if (content == SGPR_SCRATCH_WAVE_OFFSET && has(kernel, FEATURE_ARCHITECTED_FLAT_SCRATCH))
        return 0;
    enum descriptor_field enable = contents[content].field;
    return field(kernel, enable) * (content < SGPR_FIRST_SYSTEM_CONTENT ? descriptor_user_sgprs(enable) : 1);
}

// Hardware loads only the first USER_SGPR registers, so a count that is too low cuts the later fields off.
static void place_user_sgprs(const gcnsim_kernel *kernel, struct launch_layout *layout) {
    unsigned declared = layout->summary.user_sgpr_count;
    unsigned loaded = declared < MAX_USER_SGPRS ? declared : MAX_USER_SGPRS;
    unsigned needed = 0;
    for (enum sgpr_content content = 0; content < SGPR_FIRST_SYSTEM_CONTENT; content++) {
        unsigned size = requested_size(kernel, content);
        unsigned room = needed < loaded ? loaded - needed : 0;
        layout->sgprs[content] = (struct sgpr_range){needed, size < room ? size : room};
        needed += size;
    }
    if (needed > declared)
        snprintf(layout->summary.warning, sizeof layout->summary.warning,
                 "COMPUTE_PGM_RSRC2.USER_SGPR is %u, but the enabled user SGPRs need %u: those from s%u on "
                 "are not loaded, and the system SGPRs start there",
                 declared, needed, declared);
    else if (needed > loaded)
        snprintf(layout->summary.warning, sizeof layout->summary.warning,
                 "the enabled user SGPRs need %u registers, but hardware loads only %u", needed, loaded);
}

static void place_system_sgprs(const gcnsim_kernel *kernel, struct launch_layout *layout) {
    unsigned next = layout->summary.user_sgpr_count;
    for (enum sgpr_content content = SGPR_FIRST_SYSTEM_CONTENT; content < SGPR_CONTENT_COUNT; content++) {
        layout->sgprs[content] = (struct sgpr_range){next, requested_size(kernel, content)};
        next += layout->sgprs[content].count;
    }
}

static void count_registers(const gcnsim_kernel *kernel, gcnsim_layout *summary) {
    unsigned blocks = field(kernel, DESCRIPTOR_VGPR_BLOCKS) + 1;
    summary->sgpr_count = (field(kernel, DESCRIPTOR_SGPR_BLOCKS) + 1) * 8;
    if (has(kernel, FEATURE_UNIFIED_VGPR_FILE)) {
        unsigned total = blocks * 8;
        unsigned first_agpr = (field(kernel, DESCRIPTOR_ACCUM_OFFSET) + 1) * 4;
        summary->vgpr_count = first_agpr < total ? first_agpr : total;
        summary->agpr_count = (uint32_t)min_u64(total - summary->vgpr_count, VGPR_COUNT);
    } else {
        summary->vgpr_count = blocks * 4;
        summary->agpr_count = has(kernel, FEATURE_AGPRS) ? summary->vgpr_count : 0;
    }
}

static uint32_t initial_mode(const gcnsim_kernel *kernel) {
    return field(kernel, DESCRIPTOR_FLOAT_MODE) | field(kernel, DESCRIPTOR_DX10_CLAMP) * MODE_DX10_CLAMP |
           field(kernel, DESCRIPTOR_IEEE_MODE) * MODE_IEEE |
           field(kernel, DESCRIPTOR_EXCEPTION_ENABLES) << MODE_EXCEPTIONS_SHIFT |
           field(kernel, DESCRIPTOR_FP16_OVERFLOW) * MODE_FP16_OVERFLOW;
}

static void list_uses(const gcnsim_kernel *kernel, struct launch_layout *layout) {
    static const char *const ids[] = {"work-item id x", "work-item id y", "work-item id z"};
    static const char *const packed_ids[] = {"work-item id x",
                                             "work-item ids x (bits 0-9) and y (bits 10-19)",
                                             "work-item ids x (bits 0-9), y (bits 10-19) and z (bits 20-29)"};
    gcnsim_layout *summary = &layout->summary;
    for (enum sgpr_content content = 0; content < SGPR_CONTENT_COUNT; content++) {
        struct sgpr_range range = layout->sgprs[content];
        if (range.count)
            summary->uses[summary->use_count++] =
                (gcnsim_register_use){false, range.first, range.count, contents[content].name};
    }
    bool packed = has(kernel, FEATURE_PACKED_WORK_ITEM_IDS);
    for (unsigned vgpr = 0; vgpr < (packed ? 1 : layout->work_item_ids); vgpr++)
        summary->uses[summary->use_count++] =
            (gcnsim_register_use){true, vgpr, 1, packed ? packed_ids[layout->work_item_ids - 1] : ids[vgpr]};
}

struct launch_layout launch_layout_of(const gcnsim_kernel *kernel) {
    unsigned ids = field(kernel, DESCRIPTOR_WORK_ITEM_IDS);
    struct launch_layout layout = {
        .work_item_ids = ids < 2 ? ids + 1 : 3,
        .summary = {.user_sgpr_count = field(kernel, DESCRIPTOR_USER_SGPR_COUNT),
                    .mode = initial_mode(kernel)},
    };
    place_user_sgprs(kernel, &layout);
    place_system_sgprs(kernel, &layout);
    count_registers(kernel, &layout.summary);
    list_uses(kernel, &layout);
    return layout;
}

gcnsim_layout gcnsim_kernel_layout(const gcnsim_kernel *kernel) {
    return launch_layout_of(kernel).summary;
}
