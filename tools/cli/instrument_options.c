#include "cli/instrument_options.h"

#include "common/compile.h"
#include "common/failure.h"
#include "common/view_command.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

static const char *trace_limiting_option(const struct invocation *invocation) {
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

// A slip of the hand must not cost the user an input.
static gcnsim_status check_output_path(const struct invocation *invocation, const char *option,
                                       gcnsim_error *error) {
    const char *path = option_value(invocation, option);
    struct stat output;
    bool is_input = false;
    if (!path || stat(path, &output) != 0 || !S_ISREG(output.st_mode))
        return GCNSIM_OK;
    for (size_t i = 0; i < invocation->file_count; i++)
        is_input |= names_same_file(invocation->files[i], path);
    for (size_t i = 0; i < invocation->option_count; i++) {
        const char *at = strchr(invocation->options[i].value, '@');
        is_input |= at && names_same_file(at + 1, path);
    }
    if (is_input)
        return refuse(error, "%s %s would replace a file that the run reads", option, path);
    if (is_source(path) || has_ending(path, ".yaml"))
        return refuse(error, "%s would replace '%s'; the option needs a file of its own", option, path);
    return GCNSIM_OK;
}

static gcnsim_status read_trace_options(const struct invocation *invocation, struct trace_options *options,
                                        gcnsim_error *error) {
    *options = (struct trace_options){.path = option_value(invocation, "--trace"),
                                      .kernel = option_value(invocation, "--trace-kernel"),
                                      .launch = option_value(invocation, "--trace-launch"),
                                      .first_step = option_value(invocation, "--trace-from"),
                                      .limit = option_value(invocation, "--trace-limit")};
    if (!options->path && trace_limiting_option(invocation))
        return refuse(error, "%s needs --trace FILE", trace_limiting_option(invocation));
    return gather_groups(invocation, options->groups, error);
}

gcnsim_status read_instrument_options(const struct invocation *invocation, struct instrument_options *options,
                                      gcnsim_error *error) {
    const char *checks = option_value(invocation, "--check");
    options->checks = checks && !*checks ? "all" : checks;
    options->profile = (struct profile_options){.rows = option_value(invocation, "--profile"),
                                                .callgrind_path = option_value(invocation, "--callgrind"),
                                                .lcov_path = option_value(invocation, "--lcov"),
                                                .json = invocation->json};
    TRY(check_output_path(invocation, "--callgrind", error));
    TRY(check_output_path(invocation, "--lcov", error));
    TRY(check_output_path(invocation, "--trace", error));
    return read_trace_options(invocation, &options->trace, error);
}

static bool only_shapes_output(const char *name) {
    static const char *const starts[] = {"--trace", "--save",      "--json",    "--profile",
                                         "--lcov",  "--callgrind", "--threads", "-o"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (starts_with(name, starts[i]))
            return true;
    return false;
}

static void add_option_words(const struct command *command, const struct given_option *given, char **words,
                             size_t *count) {
    const struct command_option *option = command->options;
    while (strcmp(option->name, given->name) != 0)
        option++;
    bool stands_alone = given->name[1] == '-' && *given->value && !starts_with(given->value, "--") &&
                        !takes_only_attached_value(option);
    const char *joint = *given->value && strlen(given->name) > 2 ? "=" : "";
    if (stands_alone) {
        words[(*count)++] = strdup(given->name);
        words[(*count)++] = strdup(given->value);
    } else if (asprintf(&words[*count], "%s%s%s", given->name, joint, given->value) >= 0) {
        ++*count;
    }
}

static void add_file_word(const char *path, char **words, size_t *count) {
    // Without a slash or a dot, it could pass for a command.
    if (asprintf(&words[*count], "%s%s", path[0] == '-' || !strpbrk(path, "./") ? "./" : "", path) >= 0)
        ++*count;
}

static void add_invocation_words(const struct invocation *invocation, char **words, size_t *count) {
    const struct command *command = invocation->command;
    if (strcmp(command->name, "run") != 0)
        words[(*count)++] = strdup(command->name);
    if (!command->takes_many_files && invocation->file)
        add_file_word(invocation->file, words, count);
    for (size_t i = 0; i < invocation->option_count; i++)
        if (!only_shapes_output(invocation->options[i].name))
            add_option_words(command, &invocation->options[i], words, count);
    if (!command->takes_many_files)
        return;
    words[(*count)++] = strdup("--");
    for (size_t i = 0; i < invocation->file_count; i++)
        words[(*count)++] = strdup(invocation->files[i]);
}

char *quote_view_invocation(const struct invocation *invocation) {
    const char *trace = option_value(invocation, "--trace");
    char **words = (char **)calloc(2 * invocation->option_count + invocation->file_count + 3, sizeof *words);
    size_t count = 0;
    struct stat status;
    if (!words)
        return NULL;
    if (trace && !trace_limiting_option(invocation) && (stat(trace, &status) != 0 || S_ISREG(status.st_mode)))
        add_file_word(trace, words, &count);
    else
        add_invocation_words(invocation, words, &count);
    char *text = quote_view_command((const char *const *)words);
    while (count)
        free(words[--count]);
    free((void *)words);
    return text;
}
