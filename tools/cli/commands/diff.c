// gcnsim diff: compares the results of two traces.
#include "debug/diff/diff.h"
#include "cli/commands.h"
#include "host/base/failure.h"
#include "host/data/values.h"

#include <math.h>
#include <string.h>

enum { MOST_TYPES = 64, DEFAULT_WHY_LIMIT = 8, MOST_WHY_LIMIT = 10000 };

static gcnsim_status read_bound(const struct invocation *invocation, const char *name,
                                struct tolerance *tolerance, double *bound, gcnsim_error *error) {
    const char *text = option_value(invocation, name);
    if (text && (parse_value(GCNSIM_TYPE_F64, text, bound, error) || !isfinite(*bound) || *bound < 0))
        return refuse(error, "%s %s: a tolerance must be a finite number, 0 or more", name, text);
    tolerance->is_set |= text != NULL;
    return GCNSIM_OK;
}

static gcnsim_status read_launches(const char *text, uint64_t launches[SIDES], gcnsim_error *error) {
    char *first = copy_text(text), *second = strchr(first, ',');
    if (second)
        *second++ = '\0';
    bool is_bad = parse_count(first, 1, UINT64_MAX, &launches[0], error) ||
                  parse_count(second ? second : first, 1, UINT64_MAX, &launches[1], error);
    free(first);
    return is_bad ? refuse(error, "--launch: %s", error->message) : GCNSIM_OK;
}

static gcnsim_status read_types(const struct invocation *invocation, const char *types[MOST_TYPES + 1],
                                gcnsim_error *error) {
    size_t count = 0;
    for (size_t i = 0; i < invocation->option_count; i++) {
        const char *text = invocation->options[i].value, *equals = strrchr(text, '=');
        gcnsim_type type;
        if (strcmp(invocation->options[i].name, "--type") != 0)
            continue;
        if (count == MOST_TYPES)
            return refuse(error, "--type can be given at most %d times", MOST_TYPES);
        // Only the spelling is checked here. Each launch's own target says what fp8 and bf8 mean.
        if (parse_type(equals ? equals + 1 : text, "gfx950", &type, error))
            return refuse(error, "--type %s: %s", text, error->message);
        types[count++] = text;
    }
    return GCNSIM_OK;
}

static gcnsim_status execute(const struct invocation *invocation, gcnsim_error *error) {
    if (invocation->file_count != SIDES)
        return refuse(error, "diff takes two traces; usage: gcnsim diff %s", diff_command.usage);
    const char *types[MOST_TYPES + 1] = {0}, *launches = option_value(invocation, "--launch");
    struct diff_options options = {.paths = {invocation->files[0], invocation->files[1]}, .types = types};
    struct tolerance *tolerance = &options.tolerance;
    uint64_t limit = DEFAULT_WHY_LIMIT;
    TRY(read_bound(invocation, "--abs", tolerance, &tolerance->absolute, error));
    TRY(read_bound(invocation, "--rel", tolerance, &tolerance->relative, error));
    TRY(read_bound(invocation, "--ulp", tolerance, &tolerance->ulps, error));
    TRY(read_number_option(invocation, "--why", 1, MOST_WHY_LIMIT, &limit, error));
    TRY(read_types(invocation, types, error));
    if (launches)
        TRY(read_launches(launches, options.launches, error));
    options.why_limit = limit;
    return diff_traces(&options, invocation->json, error);
}

const struct command diff_command = {
    .name = "diff",
    .summary = "compare the results of two traces, and explain the first difference",
    .usage = "A.trace B.trace [options]",
    .options =
        (const struct command_option[]){
            {"--abs", "X", "floats agree if they are at most this far apart"},
            {"--rel", "X", "or this share of A's value"},
            {"--ulp", "N", "or this many floats"},
            {"--type", "[NAME=]TYPE",
             "the element type of this buffer, or of all that have none; repeat it for more"},
            {"--launch", "N[,M]", "compare only launch N, or launch N of A with launch M of B"},
            {"--why", "N", "follow the first difference back through N instructions (default 8)"},
            JSON_OPTION,
            {0},
        },
    .details =
        "It compares what each launch left in its buffers and exports, so the instructions need not match.\n"
        "If they do, it also finds the first step that differs.\n"
        "\n"
        "Exit status: 0 if the results agree; 1 if they differ, or if a trace lacks some of them; 2 if a\n"
        "trace cannot be read.\n"
        "\n"
        "Examples:\n"
        "  gcnsim saxpy.cl -O0 --grid 1024 --trace O0.trace\n"
        "  gcnsim saxpy.cl -O2 --grid 1024 --trace O2.trace\n"
        "  gcnsim diff O0.trace O2.trace --ulp 1\n",
    .takes_many_files = true,
    .execute = execute,
};
