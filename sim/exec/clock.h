// A wave's clock. It counts the wave's own instructions, so that a run repeats, and is put forward while the
// wave waits for it, so that a long wait ends promptly.
#ifndef SIM_EXEC_CLOCK_H
#define SIM_EXEC_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

struct wave;

// It starts as zeros.
struct wave_clock {
    uint64_t skipped;  // ticks, beyond one for each instruction
    uint64_t pc, step; // of the last reading
    uint64_t since;    // the time when that instruction began to repeat
    uint64_t repeats;
    bool has_polled; // memory, since the last reading
};

// `step` is the number of the instruction at `pc` that reads it.
uint64_t read_wave_clock(struct wave *wave, uint64_t pc, uint64_t step);

// For a wave that polls memory when nothing else can happen. If it watches the clock too, its timeout comes
// nearer.
void let_time_pass(struct wave *wave, uint64_t ticks);

#endif
