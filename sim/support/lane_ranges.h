// A mask of lanes as text.
#ifndef SIM_SUPPORT_LANE_RANGES_H
#define SIM_SUPPORT_LANE_RANGES_H

#include <stdint.h>
#include <stdio.h>

struct lane_ranges {
    char text[160];
};

// Such as "0,40-63", or "none".
static inline struct lane_ranges lane_ranges(uint64_t lanes) {
    struct lane_ranges ranges = {"none"};
    for (char *end = ranges.text; lanes;) {
        uint64_t above_run = lanes & (lanes + (lanes & -lanes));
        int first = __builtin_ctzll(lanes), last = first + __builtin_popcountll(lanes ^ above_run) - 1;
        end += snprintf(end, sizeof ",63", "%s%d", end > ranges.text ? "," : "", first);
        if (last > first)
            end += snprintf(end, sizeof "-63", "-%d", last);
        lanes = above_run;
    }
    return ranges;
}

#endif
