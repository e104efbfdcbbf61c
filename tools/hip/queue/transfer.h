// Runs the commands that use memory and are no launch.
#ifndef HIP_QUEUE_TRANSFER_H
#define HIP_QUEUE_TRANSFER_H

#include "hip/queue/order.h"

// For a copy, a fill, an allocation or a free.
void run_transfer(const struct work *work, const struct actor *actor);

bool has_awaited_value(const struct value_wait *wait);

// From the first byte of a box to the end of its last, or SIZE_MAX if that overflows. The extent is not
// empty.
size_t box_size(struct box box, struct hip_extent extent);

#endif
