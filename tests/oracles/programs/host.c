// Runs one generated kernel on the host. Each work-item is a coroutine that yields at barriers.
// Standard input holds a request and both buffers; the output buffer goes to standard output.
#include <dlfcn.h>
#include <fenv.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

enum { MAX_GROUP = 128, STACK_BYTES = 1 << 18, BUFFER_BYTES = 1 << 22 };
enum query { GLOBAL_ID, GLOBAL_SIZE, LOCAL_ID, LOCAL_SIZE, GROUP_ID, NUM_GROUPS, QUERY_COUNT };

static struct {
    uint64_t grid[3], block[3], out_bytes, in_bytes;
    alignas(8) uint32_t seed;
    alignas(8) uint64_t big;
    alignas(8) int16_t small;
    alignas(8) float real;
} request;

static struct item {
    ucontext_t context;
    size_t answers[QUERY_COUNT][3];
    bool ended;
    char stack[STACK_BYTES];
} items[MAX_GROUP], *current;

static alignas(64) uint8_t out[BUFFER_BYTES], in[BUFFER_BYTES];
static ucontext_t scheduler;
static void (*kernel)(uint8_t *, const uint8_t *, uint32_t, uint64_t, int16_t, float);

size_t host_query(unsigned query, unsigned dimension) {
    return current->answers[query][dimension];
}

void host_barrier(void) {
    swapcontext(&current->context, &scheduler);
}

void host_set_rounding(unsigned rounding) {
    static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
    fesetround(modes[rounding]);
}

static void run_item(void) {
    kernel(out, in, request.seed, request.big, request.small, request.real);
    current->ended = true;
}

static size_t groups_along(int dimension) {
    return (request.grid[dimension] + request.block[dimension] - 1) / request.block[dimension];
}

// False if the work-item lies beyond the grid.
static bool start_item(struct item *item, size_t group, size_t index) {
    for (int d = 0; d < 3; d++) {
        size_t block = request.block[d], first = group % groups_along(d) * block,
               left = request.grid[d] - first;
        if (index % block >= left)
            return false;
        item->answers[GLOBAL_ID][d] = first + index % block;
        item->answers[GLOBAL_SIZE][d] = request.grid[d];
        item->answers[LOCAL_ID][d] = index % block;
        item->answers[LOCAL_SIZE][d] = left < block ? left : block;
        item->answers[GROUP_ID][d] = first / block;
        item->answers[NUM_GROUPS][d] = groups_along(d);
        group /= groups_along(d);
        index /= block;
    }
    getcontext(&item->context);
    item->context.uc_stack = (stack_t){.ss_sp = item->stack, .ss_size = sizeof item->stack};
    item->context.uc_link = &scheduler;
    makecontext(&item->context, run_item, 0);
    item->ended = false;
    return true;
}

static void run_group(size_t group) {
    size_t count = 0;
    for (size_t index = 0; index < request.block[0] * request.block[1] * request.block[2]; index++)
        count += start_item(&items[count], group, index);
    while (!items[0].ended) {
        for (current = items; current < items + count; current++) {
            swapcontext(&scheduler, &current->context);
            if (current->ended != items[0].ended)
                abort(); // not every work-item reached this barrier
        }
    }
}

int main(int argc, char **argv) {
    if (argc != 2 || !fread(&request, sizeof request, 1, stdin) || request.out_bytes > sizeof out ||
        request.in_bytes > sizeof in || !fread(out, request.out_bytes, 1, stdin) ||
        !fread(in, request.in_bytes, 1, stdin))
        return EXIT_FAILURE;
    *(void **)&kernel = dlsym(dlopen(NULL, RTLD_NOW), argv[1]);
    for (size_t group = 0; group < groups_along(0) * groups_along(1) * groups_along(2); group++)
        run_group(group);
    return fwrite(out, request.out_bytes, 1, stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
