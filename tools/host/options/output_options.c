#include "host/options/output_options.h"

#include "host/base/failure.h"
#include "host/base/file.h"
#include "host/base/output.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

static bool is_option(const struct given_option *option, const char *name) {
    return !strcmp(option->name, name);
}

const char *output_path(const struct given_option *option) {
    static const char *const names[] = {"-o",           "--callgrind", "--json",
                                        "--junit",      "--lcov",      "--save-test",
                                        "--screenshot", "--trace",     "--write-suppressions"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (is_option(option, names[i]))
            return *option->value || !is_option(option, "--json") ? option->value
                                                                  : NULL; // --json may be a switch
    const char *equals = is_option(option, "--save") ? strchr(option->value, '=') : NULL;
    return equals && equals[1] ? equals + 1 : NULL;
}

// Every --save counts, but of the other options only the last of each.
static const char *written_path(const struct invocation *invocation, const struct given_option *option) {
    bool counts = is_option(option, "--save") || option_value(invocation, option->name) == option->value;
    return counts ? output_path(option) : NULL;
}

// A SPEC ends in @FILE, or in a list of those.
static bool spec_reads(const char *spec, const char *path) {
    for (const char *name = strchr(spec, '@'); name; name = strchr(name + 1, '@')) {
        const char *next = strstr(name, ",@");
        char file[PATH_MAX];
        snprintf(file, sizeof file, "%.*s", (int)(next ? next - name - 1 : PATH_MAX), name + 1);
        if (names_same_file(file, path))
            return true;
    }
    return false;
}

// --save may update a buffer's file in place.
static bool replaces_input(const struct invocation *invocation, const struct given_option *output,
                           const char *path) {
    for (size_t i = 0; i < invocation->file_count; i++)
        if (names_same_file(invocation->files[i], path) || spec_reads(invocation->files[i], path))
            return true;
    for (size_t i = 0; i < invocation->option_count; i++) {
        const struct given_option *option = &invocation->options[i];
        bool is_file = is_option(option, "--vertex-shader") || is_option(option, "-x") ||
                       (is_option(option, "--suppress") && !is_option(output, "--write-suppressions"));
        if (is_file ? names_same_file(option->value, path)
                    : !is_option(output, "--save") && !output_path(option) && spec_reads(option->value, path))
            return true;
    }
    return false;
}

// If an option's value is left out, the option takes the next word, which may be a source or a test file.
static bool replaces_users_work(const struct given_option *output, const char *path) {
    bool writes_yaml = is_option(output, "--save-test") || is_option(output, "--write-suppressions");
    bool is_work = language_of(path) != NOT_SOURCE || (is_yaml_name(path) && !writes_yaml);
    return is_work && access(path, F_OK) == 0;
}

static gcnsim_status check_output(const struct invocation *invocation, const struct given_option *output,
                                  const char *path, gcnsim_error *error) {
    if (names_standard_output(path))
        return invocation->json ? refuse(error, "%s and --json cannot share standard output", output->name)
                                : GCNSIM_OK;
    if (replaces_input(invocation, output, path))
        return refuse(error, "%s %s would replace a file that the command reads", output->name,
                      output->value);
    if (replaces_users_work(output, path))
        return refuse(error, "%s would replace '%s'; the option needs a file of its own", output->name, path);
    for (const struct given_option *earlier = invocation->options; earlier < output; earlier++) {
        const char *other = written_path(invocation, earlier);
        if (other && names_same_output(other, path))
            return refuse(error, "%s %s and %s %s write the same file", earlier->name, earlier->value,
                          output->name, output->value);
    }
    return GCNSIM_OK;
}

gcnsim_status check_output_options(const struct invocation *invocation, gcnsim_error *error) {
    for (size_t i = 0; i < invocation->option_count; i++) {
        const char *path = written_path(invocation, &invocation->options[i]);
        if (path)
            TRY(check_output(invocation, &invocation->options[i], path, error));
    }
    return GCNSIM_OK;
}
