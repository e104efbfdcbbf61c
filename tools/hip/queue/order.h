// The stream check: finds two commands that use the same bytes with nothing to order them.
//
// Commands lie on tracks, and take a track's next tick as they run. A command's clock has the last tick of
// each track that is sure to come before it. Commands that share a track without being ordered can only hide
// a finding.
#ifndef HIP_QUEUE_ORDER_H
#define HIP_QUEUE_ORDER_H

#include "hip/queue/work.h"

enum { STREAM_TRACKS = 32, GRAPH_TRACKS = 32, TRACK_COUNT = STREAM_TRACKS + GRAPH_TRACKS };

struct clock {
    uint32_t ticks[TRACK_COUNT];
};

// Where a command stands in the order.
struct position {
    unsigned track;
    uint32_t tick; // 0 until it runs
    struct clock clock;
    unsigned long long stream_number; // for messages; 0 is the null stream
};

static inline void join_clock(struct clock *clock, const struct clock *other) {
    for (unsigned i = 0; i < TRACK_COUNT; i++)
        if (other->ticks[i] > clock->ticks[i])
            clock->ticks[i] = other->ticks[i];
}

// A command that is running.
struct actor {
    const struct position *position;
    const struct caller *caller;
    const char *kernel;          // or NULL
    const struct clock *settled; // what comes before every command that has yet to run; may be NULL
};

// Reports any earlier use that conflicts with this one, and remembers this one. The ranges count from the
// footprint's address, and may cover several allocations or none.
void check_use(const struct actor *actor, const gcnsim_footprint *footprint);

// The same for a box, or all of an allocation.
void check_box_use(const struct actor *actor, gcnsim_use use, bool has_changed, struct box box,
                   struct hip_extent extent);
void check_lifetime_change(const struct actor *actor, const void *pointer);

// Reports a command whose memory or kernel is gone when it runs.
void report_stale_command(const struct actor *actor, const char *what);

// The uses of one allocation.
struct history;
void free_history(struct history *history);

#endif
