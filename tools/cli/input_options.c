#include "host/base/failure.h"
#include "host/compile/input.h"
#include "host/options/command.h"

#include <stdlib.h>
#include <string.h>

// Options with one dash, but for -o, are the compiler's. Each becomes one word, so that no value can pass for
// a flag.
static gcnsim_status gather_compiler_flags(const struct invocation *invocation, char **flags, size_t *count,
                                           gcnsim_error *error) {
    for (size_t i = 0; i < invocation->option_count; i++) {
        const struct given_option *option = &invocation->options[i];
        if (option->name[1] == '-' || !strcmp(option->name, "-o"))
            continue;
        const char *joint = strlen(option->name) > 2 ? "=" : "";
        if (asprintf(&flags[*count], "%s%s%s", option->name, joint, option->value) < 0)
            return refuse_no_memory(error);
        ++*count;
    }
    return GCNSIM_OK;
}

gcnsim_status read_input_options(const struct invocation *invocation, struct input_options *options,
                                 gcnsim_error *error) {
    char **flags = (char **)calloc(invocation->option_count + 1, sizeof *flags);
    if (!flags)
        return refuse_no_memory(error);
    options->target = option_value(invocation, "--target");
    options->clang = option_value(invocation, "--clang");
    options->compiler_flags = (const char *const *)flags;
    return gather_compiler_flags(invocation, flags, &options->compiler_flag_count, error);
}

void free_input_options(struct input_options *options) {
    for (size_t i = 0; i < options->compiler_flag_count; i++)
        free((void *)options->compiler_flags[i]);
    free((void *)options->compiler_flags);
}

gcnsim_status open_invocation_file(const struct invocation *invocation, gcnsim_code_object **object,
                                   gcnsim_error *error) {
    struct input_options options = {0};
    gcnsim_status status = read_input_options(invocation, &options, error);
    if (status == GCNSIM_OK)
        status = open_input(invocation->file, &options, object, error);
    free_input_options(&options);
    return status;
}
