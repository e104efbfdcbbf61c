#include "host/base/schedule.h"

#include "host/base/failure.h"
#include "host/base/number.h"
#include "sim/support/random.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define SEED_VARIABLE "GCNSIM_PICKED_SEED"

enum { PICKED_SEEDS = 1000000 }; // so that one is short to type

static const char *const kind_names[] = {[GCNSIM_SCHEDULE_IN_ORDER] = "in-order",
                                         [GCNSIM_SCHEDULE_INTERLEAVED] = "interleaved",
                                         [GCNSIM_SCHEDULE_RANDOM] = "random"};

static uint64_t picked_seed;

static void pick_seed(void) {
    const char *shared = getenv(SEED_VARIABLE);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t state = (uint64_t)now.tv_nsec << 32 ^ (uint64_t)now.tv_sec << 16 ^ (uint64_t)getpid();
    picked_seed = shared ? strtoull(shared, NULL, 10) : next_random(&state) % PICKED_SEEDS;
}

static uint64_t seed_of_command(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, pick_seed);
    return picked_seed;
}

void share_picked_seed(void) {
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, seed_of_command());
    setenv(SEED_VARIABLE, text, true);
}

static gcnsim_status parse_seed(const char *text, uint64_t *seed, gcnsim_error *error) {
    bool overflows = false;
    const char *end = parse_digits(text, seed, &overflows);
    if (!end || *end || overflows)
        return refuse(error, "the seed must be a whole number from 0 to 2^64 - 1, not '%s'", text);
    return GCNSIM_OK;
}

gcnsim_status parse_schedule(const char *text, gcnsim_schedule *schedule, bool *picks_seed,
                             gcnsim_error *error) {
    size_t length = strcspn(text, ":");
    for (gcnsim_schedule_kind kind = 0; kind <= GCNSIM_SCHEDULE_RANDOM; kind++) {
        if (length != strlen(kind_names[kind]) || strncasecmp(text, kind_names[kind], length) != 0)
            continue;
        bool has_seed = text[length], is_random = kind == GCNSIM_SCHEDULE_RANDOM;
        if (has_seed && !is_random)
            return refuse(error, "only 'random' takes a seed, not '%s'", kind_names[kind]);
        *schedule = (gcnsim_schedule){kind, is_random && !has_seed ? seed_of_command() : 0};
        if (picks_seed)
            *picks_seed = is_random && !has_seed;
        return has_seed ? parse_seed(text + length + 1, &schedule->seed, error) : GCNSIM_OK;
    }
    return refuse(error, "a schedule is in-order, interleaved, random or random:SEED, not '%s'", text);
}

struct schedule_name name_schedule(gcnsim_schedule schedule) {
    struct schedule_name name;
    if (schedule.kind == GCNSIM_SCHEDULE_RANDOM)
        snprintf(name.text, sizeof name.text, "random:%" PRIu64, schedule.seed);
    else
        snprintf(name.text, sizeof name.text, "%s", kind_names[schedule.kind]);
    return name;
}
