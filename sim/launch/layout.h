// Where a descriptor puts each part of a wave's starting state.
#ifndef SIM_LAUNCH_LAYOUT_H
#define SIM_LAUNCH_LAYOUT_H

#include "sim/loader/code_object.h"

#include <gcnsim/layout.h>

// What the starting SGPRs can hold, in the order in which hardware packs them.
enum sgpr_content {
    SGPR_PRIVATE_SEGMENT_BUFFER,
    SGPR_DISPATCH_POINTER,
    SGPR_QUEUE_POINTER,
    SGPR_KERNARG_POINTER,
    SGPR_DISPATCH_ID,
    SGPR_FLAT_SCRATCH_INIT,
    SGPR_PRIVATE_SEGMENT_SIZE,
    SGPR_PRELOADED_ARGUMENTS,
    SGPR_WORKGROUP_ID_X,
    SGPR_WORKGROUP_ID_Y,
    SGPR_WORKGROUP_ID_Z,
    SGPR_WORKGROUP_INFO,
    SGPR_SCRATCH_WAVE_OFFSET,
    SGPR_CONTENT_COUNT,
    SGPR_FIRST_SYSTEM_CONTENT = SGPR_WORKGROUP_ID_X,
};

struct sgpr_range {
    unsigned first, count; // the count is 0 for what a wave does not get
};

struct launch_layout {
    struct sgpr_range sgprs[SGPR_CONTENT_COUNT];
    unsigned work_item_ids; // how many dimensions get a work-item id
    gcnsim_layout summary;
};

struct launch_layout launch_layout_of(const gcnsim_kernel *kernel);

#endif
