#include "cli/command.h"
#include "common/failure.h"
#include "common/input.h"

#include <stdlib.h>
#include <string.h>

// Options with one dash are the compiler's. Each becomes one word, so that no value can pass for a flag.
static gcnsim_status gather_compiler_flags(const struct invocation *invocation, char **flags, size_t *count,
                                           gcnsim_error *error) {
    for (size_t i = 0; i < invocation->option_count; i++) {
        const struct given_option *option = &invocation->options[i];
        if (option->name[1] == '-')
            continue;
        const char *joint = strlen(option->name) > 2 ? "=" : "";
        if (asprintf(&flags[*count], "%s%s%s", option->name, joint, option->value) < 0)
            return refuse_no_memory(error);
        ++*count;
    }
    return GCNSIM_OK;
}

gcnsim_status open_invocation_file(const struct invocation *invocation, gcnsim_code_object **object,
                                   gcnsim_error *error) {
    char **flags = (char **)calloc(invocation->option_count + 1, sizeof *flags);
    if (!flags)
        return refuse_no_memory(error);
    struct input_options options = {
        .target = option_value(invocation, "--target"),
        .clang = option_value(invocation, "--clang"),
        .compiler_flags = (const char *const *)flags,
    };
    gcnsim_status status = gather_compiler_flags(invocation, flags, &options.compiler_flag_count, error);
    if (status == GCNSIM_OK)
        status = open_input(invocation->file, &options, object, error);
    for (size_t i = 0; i < options.compiler_flag_count; i++)
        free(flags[i]);
    free((void *)flags);
    return status;
}
