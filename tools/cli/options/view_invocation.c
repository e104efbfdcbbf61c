#include "cli/options/view_invocation.h"

#include "cli/options/options.h"
#include "host/base/schedule.h"
#include "host/base/text.h"
#include "host/report/view_command.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool only_affects_output(const char *name) {
    static const char *const starts[] = {
        "--trace", "--save",      "--json",    "--junit", "--profile",
        "--lcov",  "--callgrind", "--threads", "-o",      "--write-suppressions"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (starts_with(name, starts[i]))
            return true;
    return false;
}

static void add_option_words(const struct command *command, const struct given_option *given,
                             struct words *words) {
    const char *attached;
    gcnsim_schedule schedule;
    if (!strcmp(given->name, "--schedule") &&
        !parse_schedule(given->value, &schedule, NULL, &(gcnsim_error){""})) {
        add_word(words, "%s", given->name);
        add_word(words, "%s", name_schedule(schedule).text); // with the seed that was picked
    } else if (given->name[1] == '-' && *given->value && !starts_with(given->value, "--") &&
               !takes_only_attached_value(find_option(command, given->name, &attached))) {
        add_word(words, "%s", given->name);
        add_word(words, "%s", given->value);
    } else {
        add_word(words, "%s%s%s", given->name, *given->value && strlen(given->name) > 2 ? "=" : "",
                 given->value);
    }
}

// A path without a slash or a dot could be mistaken for a command.
static void add_file_word(const char *path, struct words *words) {
    add_word(words, "%s%s", path[0] == '-' || !strpbrk(path, "./") ? "./" : "", path);
}

static void add_invocation_words(const struct invocation *invocation, struct words *words) {
    const struct command *command = invocation->command;
    if (strcmp(command->name, "run") != 0)
        add_word(words, "%s", command->name);
    if (!command->takes_many_files)
        add_file_word(invocation->file, words);
    for (size_t i = 0; i < invocation->option_count; i++)
        if (!only_affects_output(invocation->options[i].name))
            add_option_words(command, &invocation->options[i], words);
    if (!command->takes_many_files)
        return;
    add_word(words, "--");
    for (size_t i = 0; i < invocation->file_count; i++)
        add_word(words, "%s", invocation->files[i]);
}

char *quote_view_invocation(const struct invocation *invocation) {
    const char *trace = option_value(invocation, "--trace");
    struct words words = {0};
    struct stat status;
    if (trace && !trace_limiting_option(invocation) && (stat(trace, &status) != 0 || S_ISREG(status.st_mode)))
        add_file_word(trace, &words);
    else
        add_invocation_words(invocation, &words);
    char *text = quote_view_command((const char *const *)words.items);
    free_words(&words);
    return text;
}
