#include "sim/exec/clock.h"

#include "sim/exec/worker.h"

enum {
    LONGEST_LOOP = 1024, // instructions between two readings of a wait
    REPEATS_UNTIL_WAIT = 64,
    OVERSHOOT_DIVISOR = 16, // a wait lasts at most this fraction longer than it was meant to
    LONGEST_SKIP = 1 << 20,
};

static void skip(struct wave *wave, uint64_t ticks) {
    struct outcome *outcome = &wave->worker->outcome;
    wave->clock.skipped += ticks;
    outcome->waited_ticks = max_u64(outcome->waited_ticks, wave->clock.skipped);
}

// A loop that also polls memory has a timeout, which must not pass while others may still answer it.
uint64_t read_wave_clock(struct wave *wave, uint64_t pc, uint64_t step) {
    struct wave_clock *clock = &wave->clock;
    uint64_t now = step + clock->skipped;
    if (clock->pc != pc || step - clock->step > LONGEST_LOOP || clock->has_polled) {
        *clock = (struct wave_clock){.skipped = clock->skipped, .pc = pc, .since = now};
    } else {
        wave->worker->saw_write = true; // so that the scheduler takes it for work, which ends by itself
        if (++clock->repeats > REPEATS_UNTIL_WAIT)
            skip(wave, min_u64((now - clock->since) / OVERSHOOT_DIVISOR, LONGEST_SKIP));
    }
    clock->step = step;
    return step + clock->skipped;
}

void let_time_pass(struct wave *wave, uint64_t ticks) {
    if (wave->clock.step && wave->steps - wave->clock.step <= LONGEST_LOOP)
        skip(wave, ticks);
}
