// What the counts of an s_waitcnt prove.
#include "sim/check/waitcnt/waitcnt.h"

#include "sim/effects/waits.h"

#include <stdio.h>

struct wait decode_wait(const struct isa_target *target, uint32_t immediate) {
    struct wait wait;
    for (enum isa_counter counter = 0; counter < COUNTER_COUNT; counter++)
        wait.counts[counter] = (uint8_t)wait_count(target, immediate, counter);
    return wait;
}

struct wait_text print_wait(struct wait wait) {
    struct wait_text out = {"s_waitcnt"};
    for (enum isa_counter counter = 0; counter < COUNTER_COUNT; counter++) {
        size_t length = strlen(out.text);
        if (wait.counts[counter] != NO_COUNT)
            snprintf(out.text + length, sizeof out.text - length, " %s(%u)", isa_counter_name(counter),
                     wait.counts[counter]);
    }
    return out;
}

static void leave_pending(struct progress *progress, enum queue queue, unsigned count) {
    if (progress->issued[queue] - progress->done[queue] > count)
        progress->done[queue] = progress->issued[queue] - count;
}

void apply_wait(struct progress *progress, struct wait wait) {
#pragma GCC unroll 16
    for (enum queue queue = 0; queue < QUEUE_COUNT; queue++) {
        unsigned count = wait.counts[counter_of(queue)];
        if (keeps_order(queue) || !count)
            leave_pending(progress, queue, count);
    }
}

static void advance(struct progress *progress, enum queue queue, bool is_own, struct wait limits) {
    uint64_t recent = progress->recent[queue] = progress->recent[queue] << 1 | is_own;
    unsigned limit = limits.counts[counter_of(queue)];
    uint64_t pending = progress->issued[queue] - progress->done[queue];
    if (pending > limit || ~recent & low_bits((unsigned)pending))
        leave_pending(progress, queue, (unsigned)__builtin_popcountll(recent & low_bits(limit)));
}

// As compilers do, this takes LDS and flat instructions for one pipeline when it comes to a full counter.
struct ticket issue(struct progress *progress, enum queue queue, struct wait limits) {
    struct ticket ticket = {++progress->issued[queue], queue};
    if (queue != QUEUE_SCALAR_MEMORY)
        advance(progress, queue, true, limits);
    if (queue == QUEUE_LDS || queue == QUEUE_FLAT_LDS)
        advance(progress, queue == QUEUE_LDS ? QUEUE_FLAT_LDS : QUEUE_LDS, false, limits);
    return ticket;
}

void pass_through(struct progress *progress, enum isa_counter counter, struct wait limits) {
    advance(progress, counter == COUNTER_VM ? QUEUE_VECTOR_MEMORY : QUEUE_LDS, false, limits);
    if (counter == COUNTER_LGKM)
        advance(progress, QUEUE_FLAT_LDS, false, limits);
}

bool extend_wait(struct wait *wait, const struct progress *progress, struct ticket ticket) {
    uint64_t count = keeps_order(ticket.queue) ? progress->issued[ticket.queue] - ticket.number : 0;
    uint8_t *kept = &wait->counts[counter_of(ticket.queue)];
    if (count >= *kept)
        return false;
    *kept = (uint8_t)count;
    return true;
}
