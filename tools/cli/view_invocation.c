#include "cli/view_invocation.h"

#include "host/base/text.h"
#include "host/options/instrument_options.h"
#include "host/report/view_command.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool only_shapes_output(const char *name) {
    static const char *const starts[] = {"--trace",   "--save", "--json",
                                         "--profile", "--lcov", "--callgrind",
                                         "--threads", "-o",     "--write-suppressions"};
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
