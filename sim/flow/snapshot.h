// A copy of the read-only memory that a graph was built from. No kernel can write there, but the host can.
#ifndef SIM_FLOW_SNAPSHOT_H
#define SIM_FLOW_SNAPSHOT_H

#include "sim/memory/address_space.h"
#include "sim/support/byte_buffer.h"
#include "sim/support/list.h"

struct snapshot_range {
    uint64_t address, size;
    const struct region *region; // valid only while the snapshot is being taken
};

// It starts as zeros.
struct snapshot {
    LIST(struct snapshot_range) ranges;
    struct byte_buffer bytes; // of one range after another
};

// The region must hold the range. Returns false if memory runs out.
bool snapshot_add(struct snapshot *snapshot, const struct region *region, uint64_t address, size_t size);
bool snapshot_is_current(const struct snapshot *snapshot, const struct address_space *memory);
void snapshot_release(struct snapshot *snapshot);

#endif
