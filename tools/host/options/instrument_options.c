#include "host/options/instrument_options.h"

#include "host/base/failure.h"
#include "host/base/text.h"

#include <string.h>

const char *trace_limiting_option(const struct invocation *invocation) {
    for (size_t i = 0; i < invocation->option_count; i++)
        if (starts_with(invocation->options[i].name, "--trace-"))
            return invocation->options[i].name;
    return NULL;
}

static gcnsim_status gather_groups(const struct invocation *invocation, char text[GROUPS_TEXT_SIZE],
                                   gcnsim_error *error) {
    size_t length = 0;
    for (size_t i = 0; i < invocation->option_count; i++) {
        const struct given_option *option = &invocation->options[i];
        gcnsim_group_range range;
        if (strcmp(option->name, "--trace-group") != 0)
            continue;
        if (parse_group_range(option->value, &range, error))
            return refuse(error, "--trace-group %s: %s", option->value, error->message);
        length += (size_t)snprintf(text + length, GROUPS_TEXT_SIZE - length, "%s%s", length ? " " : "",
                                   option->value);
        if (length >= GROUPS_TEXT_SIZE)
            return refuse(error, "there are too many --trace-group options; A-B gives a range");
    }
    return GCNSIM_OK;
}

static gcnsim_status read_trace_options(const struct invocation *invocation, struct trace_options *options,
                                        gcnsim_error *error) {
    *options = (struct trace_options){.path = option_value(invocation, "--trace"),
                                      .kernel = option_value(invocation, "--trace-kernel"),
                                      .launch = option_value(invocation, "--trace-launch"),
                                      .first_step = option_value(invocation, "--trace-from"),
                                      .limit = option_value(invocation, "--trace-limit")};
    if (options->path)
        return gather_groups(invocation, options->groups, error);
    const char *needless = trace_limiting_option(invocation);
    return needless ? refuse(error, "%s needs --trace FILE", needless) : GCNSIM_OK;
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

gcnsim_status read_instrument_options(const struct invocation *invocation, struct instrument_options *options,
                                      gcnsim_error *error) {
    TRY(read_check_options(invocation, &options->checks, error));
    options->profile = (struct profile_options){.rows = option_value(invocation, "--profile"),
                                                .callgrind_path = option_value(invocation, "--callgrind"),
                                                .lcov_path = option_value(invocation, "--lcov"),
                                                .json = invocation->json};
    return read_trace_options(invocation, &options->trace, error);
}
