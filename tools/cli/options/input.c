#include "cli/options/options.h"
#include "host/base/allocate.h"

#include <string.h>

// Options with one dash, except -o, are the compiler's. Each becomes one word, so that a value cannot be
// mistaken for a flag.
struct input_options read_input_options(const struct invocation *invocation) {
    struct words flags = {0};
    for (size_t i = 0; i < invocation->option_count; i++) {
        const struct given_option *option = &invocation->options[i];
        if (option->name[1] != '-' && strcmp(option->name, "-o") != 0)
            add_word(&flags, "%s%s%s", option->name, strlen(option->name) > 2 ? "=" : "", option->value);
    }
    return (struct input_options){.target = option_value(invocation, "--target"),
                                  .clang = option_value(invocation, "--clang"),
                                  .compiler_flags = (const char *const *)flags.items,
                                  .compiler_flag_count = flags.count};
}

void free_input_options(struct input_options *options) {
    free_words(&(struct words){{(char **)options->compiler_flags, .count = options->compiler_flag_count}});
}

gcnsim_status open_invocation_file(const struct invocation *invocation, gcnsim_code_object **object,
                                   gcnsim_error *error) {
    struct input_options options = read_input_options(invocation);
    gcnsim_status status = open_input(invocation->file, &options, object, error);
    free_input_options(&options);
    return status;
}
