// For traces.py: prints the seconds that opening a trace takes, and the median and the worst of random jumps.
// A jump reads a wave's registers, its step and all of its workgroup's LDS.
#include <gcnsim/trace.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { JUMPS = 200, MOST_LDS = 160 << 10 };

// The processor's time, since on a busy machine a short wait would count many times over.
static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool jump(gcnsim_trace *trace, unsigned short seed[3], gcnsim_error *error) {
    static gcnsim_trace_state state;
    static uint8_t lds[MOST_LDS];
    static bool known[MOST_LDS];
    gcnsim_trace_position position = {
        (uint64_t)(erand48(seed) * (double)gcnsim_trace_describe(trace)->wave_count), 0};
    gcnsim_trace_wave wave;
    gcnsim_trace_step step;
    if (gcnsim_trace_read_wave(trace, position.wave, &wave, error))
        return false;
    position.step = wave.first_step + (uint64_t)(erand48(seed) * (double)(wave.end_step - wave.first_step));
    uint32_t lds_size = gcnsim_trace_run_at(trace, wave.run)->lds_size;
    gcnsim_trace_span span = {GCNSIM_SPACE_LDS, 0, lds_size < MOST_LDS ? lds_size : MOST_LDS};
    return !gcnsim_trace_read_state(trace, position, &state, error) &&
           !gcnsim_trace_read_step(trace, position, &step, error) &&
           !gcnsim_trace_read_memory(trace, position, span, lds, known, error);
}

int main(int argc, char **argv) {
    gcnsim_trace *trace = NULL;
    gcnsim_error error = {"usage: trace_jumps TRACE"};
    unsigned short seed[3] = {1, 2, 3};
    double jumps[JUMPS], start = now();
    bool is_good = argc == 2 && !gcnsim_trace_open(argv[1], &trace, &error);
    double opening = now() - start;
    for (size_t i = 0; i < JUMPS && is_good; i++) {
        start = now();
        is_good = jump(trace, seed, &error);
        jumps[i] = now() - start;
    }
    gcnsim_trace_close(trace);
    if (!is_good) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    qsort(jumps, JUMPS, sizeof *jumps, compare);
    printf("%g %g %g\n", opening, jumps[JUMPS / 2], jumps[JUMPS - 1]);
    return EXIT_SUCCESS;
}
