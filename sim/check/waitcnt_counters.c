// What the counts of an s_waitcnt prove.
#include "sim/check/waitcnt.h"

#include <stdio.h>

struct wait decode_wait(const struct isa_target *target, uint32_t immediate) {
    const uint32_t words[MAX_INSTRUCTION_DWORDS] = {immediate};
    struct wait wait;
    for (enum isa_counter counter = 0; counter < COUNTER_COUNT; counter++) {
        struct isa_bits bits = isa_counter_bits(target, counter);
        wait.counts[counter] = (uint8_t)isa_bits_get(&bits, words);
    }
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

static void limit_queue(struct progress *progress, enum queue queue, struct wait wait) {
    unsigned count = wait.counts[counter_of(queue)];
    if (progress->issued[queue] - progress->done[queue] > count && (keeps_order(queue) || !count))
        progress->done[queue] = progress->issued[queue] - count;
}

void apply_wait(struct progress *progress, struct wait wait) {
    for (enum queue queue = 0; queue < QUEUE_COUNT; queue++)
        limit_queue(progress, queue, wait);
}

struct ticket issue(struct progress *progress, enum queue queue, struct wait limits) {
    struct ticket ticket = {++progress->issued[queue], queue};
    limit_queue(progress, queue, limits);
    return ticket;
}

bool extend_wait(struct wait *wait, const struct progress *progress, struct ticket ticket) {
    uint64_t count = keeps_order(ticket.queue) ? progress->issued[ticket.queue] - ticket.number : 0;
    uint8_t *kept = &wait->counts[counter_of(ticket.queue)];
    if (count >= *kept)
        return false;
    *kept = (uint8_t)count;
    return true;
}
