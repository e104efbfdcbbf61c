#include "tests/fuzz/harness.h"

#include <string.h>

const char *pick_target(size_t number) {
    static const char *const targets[] = {"gfx600", "gfx700", "gfx803", "gfx810", "gfx900",
                                          "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950"};
    return targets[number % (sizeof targets / sizeof *targets)];
}

bool succeeds(gcnsim_status status, const gcnsim_error *error) {
    assert(status == GCNSIM_OK || strlen(error->message) > 0);
    return status == GCNSIM_OK;
}

void touch_text(const char *text) {
    volatile size_t length = text ? strlen(text) : 0;
    (void)length;
}

FILE *sink(void) {
    static FILE *stream;
    if (!stream)
        stream = fopencookie(NULL, "w", (cookie_io_functions_t){0});
    return stream;
}

void write_file(const char *path, const void *data, size_t size) {
    remove(path); // a file system may write a truncated file to disk at once
    FILE *stream = fopen(path, "wb");
    assert(stream);
    fwrite(data, 1, size, stream);
    fclose(stream);
}

static struct {
    gcnsim_simulator *simulator;
    unsigned steps_left;
} budget;

static void count_step(const gcnsim_step *step, void *context) {
    (void)step, (void)context;
    if (budget.steps_left)
        budget.steps_left--;
    else
        gcnsim_interrupt(budget.simulator);
}

void limit_steps(gcnsim_simulator *simulator, unsigned steps) {
    gcnsim_error error;
    budget.simulator = simulator;
    budget.steps_left = steps;
    gcnsim_observe(simulator, &(gcnsim_observer){.before = count_step}, &error);
}
