#include "host/arguments/argument_list.h"

#include "host/arguments/defaults.h"
#include "host/arguments/raw_kernarg.h"
#include "host/base/failure.h"
#include "host/base/text.h"

#include <gcnsim/layout.h>
#include <stdlib.h>
#include <string.h>

// For a kernel without metadata: the most buffers made unasked, and how many if it states no kernarg size.
enum { MOST_ASSUMED_BUFFERS = 512, BUFFERS_FOR_UNSIZED_KERNARG = 4 };

void append_arguments(struct argument_list *list, size_t count) {
    while (count--)
        LIST_PUSH(*list,
                  ((struct argument){.index = list->count, .target = gcnsim_kernel_target(list->kernel)}));
}

gcnsim_status start_arguments(struct argument_list *list, gcnsim_simulator *simulator,
                              const gcnsim_kernel *kernel, gcnsim_error *error) {
    const gcnsim_kernel_info *info = gcnsim_kernel_describe(kernel);
    *list = (struct argument_list){.simulator = simulator, .kernel = kernel};
    append_arguments(list, info->parameter_count);
    for (size_t i = 0; i < list->count; i++) {
        const gcnsim_parameter *parameter = list->items[i].parameter = &info->parameters[i];
        if (parameter->kind == GCNSIM_PARAMETER_OTHER) {
            refuse(error, "%s: pipes and queues are not supported", argument_title(&list->items[i]).text);
            return GCNSIM_UNSUPPORTED;
        }
    }
    return GCNSIM_OK;
}

void free_arguments(struct argument_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free_argument(&list->items[i]);
    free(list->items);
    free(list->kernarg);
    free(list->for_launch);
    *list = (struct argument_list){0};
}

// Ends the message with the arguments that there are.
static gcnsim_status refuse_with_names(const struct argument_list *list, gcnsim_error *error) {
    char names[256] = "";
    for (size_t i = 0, length = 0; i < list->count && length < sizeof names; i++)
        length += (size_t)snprintf(names + length, sizeof names - length, "%s%s", i ? ", " : ": ",
                                   argument_name(&list->items[i]).text);
    return refuse(error, "%s; '%s' has %zu argument%s%s", error->message,
                  gcnsim_kernel_describe(list->kernel)->plain_name, list->count, plural(list->count), names);
}

static bool is_word(const char *word, const char *text, size_t length) {
    return strlen(word) == length && !strncmp(word, text, length);
}

gcnsim_status find_argument(const struct argument_list *list, const char *name, size_t name_length,
                            struct argument **argument, gcnsim_error *error) {
    const char *offset = list->kernarg ? memchr(name, '@', name_length) : NULL;
    name_length = offset ? (size_t)(offset - name) : name_length;
    for (size_t i = 0; i < list->count; i++) {
        char index[24];
        snprintf(index, sizeof index, "%zu", i);
        *argument = &list->items[i];
        if (is_word(index, name, name_length) || is_word(argument_name(*argument).text, name, name_length))
            return GCNSIM_OK;
    }
    refuse(error, "there is no argument '%.*s'", (int)name_length, name);
    refuse_with_names(list, error);
    if (list->count && list->items[0].parameter && !list->items[0].parameter->name)
        refuse(error, "%s; give an index from 0, or compile with -cl-kernel-arg-info to keep names",
               error->message);
    return GCNSIM_ERROR;
}

gcnsim_status give_argument(struct argument_list *list, const char *text, gcnsim_error *error) {
    bool has_metadata = gcnsim_kernel_describe(list->kernel)->has_metadata;
    if (placement_length(text))
        return give_placed_argument(list, text, error);
    if (list->kernarg && !has_metadata)
        return refuse(
            error,
            "'%s': in a raw kernarg segment an argument needs a name and an offset, as in out@8=zeros:f32:64",
            text);
    size_t name_length = strcspn(text, "=:@");
    if (text[name_length] == '=') {
        if (!has_metadata)
            return refuse(error,
                          "'%s': the kernel has no metadata, so give its arguments in order, without names",
                          text);
        struct argument *argument = NULL;
        TRY(find_argument(list, text, name_length, &argument, error));
        if (argument->kind != ARGUMENT_UNSET)
            return refuse(error, "%s is given twice", argument_title(argument).text);
        return make_argument(list->simulator, text + name_length + 1, argument, error);
    }
    if (!has_metadata)
        append_arguments(list, 1);
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].kind == ARGUMENT_UNSET)
            return make_argument(list->simulator, text, &list->items[i], error);
    refuse(error, "too many arguments: none is left for '%s'", text);
    return refuse_with_names(list, error);
}

static bool has_kernarg_pointer(const gcnsim_kernel *kernel) {
    gcnsim_layout layout = gcnsim_kernel_layout(kernel);
    for (size_t i = 0; i < layout.use_count; i++)
        if (strstr(layout.uses[i].content, "kernarg"))
            return true;
    return false;
}

static gcnsim_status append_kernarg_pointers(struct argument_list *list, gcnsim_error *error) {
    uint32_t size = gcnsim_kernel_describe(list->kernel)->kernarg_size;
    if (size / sizeof(uint64_t) > MOST_ASSUMED_BUFFERS)
        return refuse(error,
                      "the kernel has no metadata and %u bytes of arguments, too many to assume; give them",
                      size);
    append_arguments(list, !size && has_kernarg_pointer(list->kernel) ? BUFFERS_FOR_UNSIZED_KERNARG
                                                                      : size / sizeof(uint64_t));
    return GCNSIM_OK;
}

gcnsim_status complete_arguments(struct argument_list *list, gcnsim_launch_options *options,
                                 gcnsim_error *error) {
    const gcnsim_kernel_info *info = gcnsim_kernel_describe(list->kernel);
    if (list->kernarg)
        TRY(merge_raw_kernarg(list, error));
    else if (!info->has_metadata && !list->count)
        TRY(append_kernarg_pointers(list, error));
    TRY(assume_defaults(list, options, error));
    hand_over_arguments(list, options);
    return GCNSIM_OK;
}

void hand_over_arguments(struct argument_list *list, gcnsim_launch_options *options) {
    list->for_launch = allocate(list->count, sizeof *list->for_launch);
    for (size_t i = 0; i < list->count; i++)
        list->for_launch[i] = launch_value(&list->items[i]);
    options->arguments = list->for_launch;
    options->argument_count =
        list->kernarg ? gcnsim_kernel_describe(list->kernel)->parameter_count : list->count;
    options->kernarg = (gcnsim_argument){list->kernarg, list->kernarg_size};
}
