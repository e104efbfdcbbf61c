#include "cli/options/options.h"
#include "host/base/failure.h"
#include "host/base/number.h"
#include "host/base/text.h"

#include <string.h>

const char *trace_limiting_option(const struct invocation *invocation) {
    for (size_t i = 0; i < invocation->option_count; i++)
        if (starts_with(invocation->options[i].name, "--trace-"))
            return invocation->options[i].name;
    return NULL;
}

static gcnsim_status add_trace_group(const char *text, struct trace_options *options, gcnsim_error *error) {
    size_t length = strlen(options->groups_text), room = sizeof options->groups_text - length;
    if ((size_t)snprintf(options->groups_text + length, room, "%s%s", length ? " " : "", text) >= room)
        return refuse(error, "there are too many --trace-group options; A-B gives a range");
    if (parse_group_range(text, &options->groups[options->group_count++], error))
        return refuse(error, "--trace-group %s: %s", text, error->message);
    return GCNSIM_OK;
}

static gcnsim_status read_trace_options(const struct invocation *invocation, struct trace_options *options,
                                        gcnsim_error *error) {
    options->path = option_value(invocation, "--trace");
    options->kernel = option_value(invocation, "--trace-kernel");
    if (!options->path && trace_limiting_option(invocation))
        return refuse(error, "%s needs --trace FILE", trace_limiting_option(invocation));
    for (size_t i = 0; i < invocation->option_count; i++)
        if (!strcmp(invocation->options[i].name, "--trace-group"))
            TRY(add_trace_group(invocation->options[i].value, options, error));
    TRY(read_number_option(invocation, "--trace-launch", 1, UINT64_MAX, &options->launch, error));
    TRY(read_number_option(invocation, "--trace-from", 1, UINT64_MAX, &options->first_step, error));
    TRY(read_number_option(invocation, "--trace-limit", 0, UINT64_MAX, &options->max_size, error));
    if (!options->max_size && option_value(invocation, "--trace-limit"))
        options->max_size = UINT64_MAX;
    return GCNSIM_OK;
}

static gcnsim_status read_profile_options(const struct invocation *invocation,
                                          struct profile_options *options, gcnsim_error *error) {
    enum { DEFAULT_ROWS = 10 };
    const char *rows = option_value(invocation, "--profile");
    options->callgrind_path = option_value(invocation, "--callgrind");
    options->lcov_path = option_value(invocation, "--lcov");
    if (!rows || !*rows)
        options->row_limit = rows ? DEFAULT_ROWS : 0;
    else if (!strcasecmp(rows, "all"))
        options->row_limit = UINT64_MAX;
    else if (parse_count(rows, 1, UINT64_MAX, &options->row_limit, error))
        return refuse(error, "--profile takes a number of rows, or 'all': %s", error->message);
    return GCNSIM_OK;
}

// Of --check and --no-check, the last one counts.
static gcnsim_status read_check_options(const struct invocation *invocation, struct check_options *options,
                                        gcnsim_error *error) {
    *options = (struct check_options){.is_strict = option_value(invocation, "--strict") != NULL,
                                      .draft_path = option_value(invocation, "--write-suppressions")};
    for (size_t i = 0; i < invocation->option_count; i++) {
        const struct given_option *option = &invocation->options[i];
        if (!strcmp(option->name, "--check"))
            options->list = *option->value ? option->value : "all";
        else if (!strcmp(option->name, "--no-check"))
            options->list = "";
        else if (strcmp(option->name, "--suppress") != 0)
            continue;
        else if (options->suppression_path_count == MAX_SUPPRESSION_FILES)
            return refuse(error, "--suppress takes at most %d files", MAX_SUPPRESSION_FILES);
        else
            options->suppression_paths[options->suppression_path_count++] = option->value;
    }
    return GCNSIM_OK;
}

static gcnsim_status read_approximation(const struct invocation *invocation,
                                        gcnsim_approximation *approximation, gcnsim_error *error) {
    const char *text = option_value(invocation, "--approximate");
    for (unsigned i = 0; text && approximation_names[i]; i++) {
        if (!strcasecmp(text, approximation_names[i])) {
            *approximation = (gcnsim_approximation)i;
            return GCNSIM_OK;
        }
    }
    return text ? refuse(error, "--approximate takes nearest, low or high, not '%s'", text) : GCNSIM_OK;
}

gcnsim_status read_session_options(const struct invocation *invocation, struct session_options *options,
                                   gcnsim_error *error) {
    TRY(read_check_options(invocation, &options->checks, error));
    TRY(read_approximation(invocation, &options->approximation, error));
    TRY(read_profile_options(invocation, &options->profile, error));
    return read_trace_options(invocation, &options->trace, error);
}
