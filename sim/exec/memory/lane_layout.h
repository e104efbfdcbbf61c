// Where the lanes of an access lie from the lowest of them. A loop moves its accesses as a whole, so each
// thread remembers the last layouts, with all that it has worked out about them.
#ifndef SIM_EXEC_MEMORY_LANE_LAYOUT_H
#define SIM_EXEC_MEMORY_LANE_LAYOUT_H

#include "sim/exec/wave.h"

enum { CACHED_LAYOUTS = 16, MOST_ROW_VECTORS = WAVE_LANES / 4 };

// How the active lanes lie within each host vector.
enum lane_order { LANES_SCATTERED, LANES_FOLLOWING, LANES_TOGETHER };

struct lane_layout {
    alignas(64) uint32_t offsets[WAVE_LANES]; // 0 for an inactive lane
    uint64_t lanes;                           // 0 until the layout is filled in
    uint64_t following, repeating;            // as in wave_access.h
    uint32_t chunk;                           // likewise
    uint32_t largest, any_bits;               // the greatest offset, and the OR of all
    enum lane_order order;
    int64_t
        vector_starts[MOST_ROW_VECTORS]; // unless scattered: where each vector's first lane is, or would be
};

#endif
