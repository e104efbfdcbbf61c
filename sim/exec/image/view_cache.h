// The descriptor that an image op last decoded on one thread. It usually gets the same one the next time.
#ifndef SIM_EXEC_IMAGE_VIEW_CACHE_H
#define SIM_EXEC_IMAGE_VIEW_CACHE_H

#include "sim/effects/image_address.h"
#include "sim/exec/image/view.h"

enum { CACHED_VIEWS = 64 }; // by the instruction's address

struct view_cache {
    uint64_t pc; // 0 if the rest is not valid
    bool forces_srgb;
    uint32_t resource[IMAGE_RESOURCE_DWORDS];
    struct image_view view;
    struct address_plan plan;
};

#endif
