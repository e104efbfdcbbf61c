#include "cli/options/options.h"
#include "host/base/failure.h"
#include "host/base/number.h"
#include "host/base/schedule.h"

#include <string.h>

enum { MOST_THREADS = 1024 };

struct sizes {
    unsigned count; // 0 if the option was not given
    uint64_t values[3];
};

static gcnsim_status read_size_option(const struct invocation *invocation, const char *name, uint64_t least,
                                      uint64_t most, struct sizes *sizes, gcnsim_error *error) {
    *sizes = (struct sizes){.values = {least, least, least}};
    const char *text = option_value(invocation, name);
    char copy[128];
    if (!text)
        return GCNSIM_OK;
    bool fits = snprintf(copy, sizeof copy, "%s", text) < (int)sizeof copy;
    for (char *rest = copy; rest; sizes->count++) {
        if (!fits || sizes->count == 3)
            return refuse(error, "%s %s: give one to three numbers, as X[,Y[,Z]]", name, text);
        const char *field = strsep(&rest, ",");
        if (parse_count(field + strspn(field, " "), least, most, &sizes->values[sizes->count], error) !=
            GCNSIM_OK)
            return refuse(error, "%s %s: %s%s", name, text, error->message,
                          strpbrk(field, "xX* ") ? "; commas part the dimensions" : "");
    }
    return GCNSIM_OK;
}

// An option may have more dimensions than the grid, if the extra ones have the value `neutral`.
static gcnsim_status check_dimensions(const char *name, const struct sizes *sizes, unsigned dimensions,
                                      uint64_t neutral, gcnsim_error *error) {
    for (unsigned axis = dimensions; axis < sizes->count; axis++)
        if (sizes->values[axis] != neutral)
            return refuse(error, "%s has %u dimensions, but the grid has %u", name, sizes->count, dimensions);
    return GCNSIM_OK;
}

static gcnsim_status read_geometry(const struct invocation *invocation, gcnsim_launch_options *options,
                                   gcnsim_error *error) {
    options->grid_counts_groups = option_value(invocation, "--groups") != NULL;
    if (options->grid_counts_groups && option_value(invocation, "--grid"))
        return refuse(error, "give --grid, in work-items, or --groups, in workgroups, but not both");
    struct sizes grid, block, offset;
    TRY(read_size_option(invocation, options->grid_counts_groups ? "--groups" : "--grid", 1, UINT32_MAX,
                         &grid, error));
    TRY(read_size_option(invocation, "--block", 1, UINT32_MAX, &block, error));
    TRY(read_size_option(invocation, "--offset", 0, UINT64_MAX, &offset, error));
    if (grid.count) {
        TRY(check_dimensions("--block", &block, grid.count, 1, error));
        TRY(check_dimensions("--offset", &offset, grid.count, 0, error));
    }
    options->dimensions = grid.count;
    for (int axis = 0; axis < 3; axis++) {
        options->grid[axis] = (uint32_t)grid.values[axis];
        options->block[axis] = block.count ? (uint32_t)block.values[axis] : 0;
        options->offset[axis] = offset.values[axis];
    }
    return GCNSIM_OK;
}

// Sets `choice` to the index of the option's value among three, if the option is given.
static gcnsim_status read_one_of(const struct invocation *invocation, const char *name,
                                 const char *const words[3], int *choice, gcnsim_error *error) {
    const char *text = option_value(invocation, name);
    for (int i = 0; text && i < 3; i++)
        if (!strcasecmp(text, words[i]))
            *choice = i;
    return text && *choice < 0
               ? refuse(error, "%s takes %s, %s or %s, not '%s'", name, words[0], words[1], words[2], text)
               : GCNSIM_OK;
}

static gcnsim_status read_host_options(const struct invocation *invocation, gcnsim_launch_options *options,
                                       gcnsim_error *error) {
    int level = -1, jit = -1;
    TRY(read_one_of(invocation, "--simd", (const char *[]){"baseline", "avx2", "avx512"}, &level, error));
    TRY(read_one_of(invocation, "--jit", (const char *[]){"hot", "always", "never"}, &jit, error));
    options->simd = level < 0 ? GCNSIM_SIMD_BEST : (gcnsim_simd)(GCNSIM_SIMD_BASELINE + level);
    options->jit = jit < 0 ? GCNSIM_JIT_HOT : (gcnsim_jit)jit;
    return GCNSIM_OK;
}

static gcnsim_status read_schedule(const struct invocation *invocation, gcnsim_schedule *schedule,
                                   gcnsim_error *error) {
    const char *text = option_value(invocation, "--schedule");
    bool picks_seed;
    if (!text)
        return GCNSIM_OK;
    if (parse_schedule(text, schedule, &picks_seed, error) != GCNSIM_OK)
        return refuse(error, "--schedule: %s", error->message);
    if (picks_seed)
        fprintf(stderr, "gcnsim: assuming --schedule %s\n", name_schedule(*schedule).text);
    if (invocation->json)
        json_object_set_new(invocation->json, "schedule", json_string(name_schedule(*schedule).text));
    return GCNSIM_OK;
}

gcnsim_status read_launch_options(const struct invocation *invocation, gcnsim_launch_options *options,
                                  gcnsim_error *error) {
    uint64_t lds = 0, stack = 0, threads = 0, steps = 0;
    TRY(read_number_option(invocation, "--lds", 0, UINT32_MAX, &lds, error));
    TRY(read_number_option(invocation, "--stack", 1, UINT32_MAX, &stack, error));
    TRY(read_number_option(invocation, "--threads", 1, MOST_THREADS, &threads, error));
    TRY(read_number_option(invocation, "--max-steps", 0, UINT64_MAX, &steps, error));
    *options = (gcnsim_launch_options){
        .dynamic_lds_size = (uint32_t)lds,
        .stack_size = (uint32_t)stack,
        .threads = (unsigned)threads,
        .cooperative = option_value(invocation, "--cooperative") != NULL,
        .max_steps = !steps && option_value(invocation, "--max-steps") ? UINT64_MAX : steps,
    };
    TRY(read_schedule(invocation, &options->schedule, error));
    TRY(read_host_options(invocation, options, error));
    return read_geometry(invocation, options, error);
}
