// All the arguments of one launch: those that the user gives, by position or name, and defaults for the rest.
#ifndef HOST_ARGUMENTS_ARGUMENT_LIST_H
#define HOST_ARGUMENTS_ARGUMENT_LIST_H

#include "host/arguments/argument.h"
#include "host/base/allocate.h"

#include <gcnsim/launch.h>

struct argument_list {
    gcnsim_simulator *simulator;
    const gcnsim_kernel *kernel;
    LIST(struct argument);
    uint8_t *kernarg; // the raw segment, or NULL
    size_t kernarg_size;
    gcnsim_argument *for_launch; // after complete_arguments
};

// The list must be freed even if this fails.
gcnsim_status start_arguments(struct argument_list *list, gcnsim_simulator *simulator,
                              const gcnsim_kernel *kernel, gcnsim_error *error);
void free_arguments(struct argument_list *list);

// For a kernel without metadata: adds arguments that are unset.
void append_arguments(struct argument_list *list, size_t count);

// Takes [NAME=]SPEC or NAME@OFFSET=SPEC. Without a name, it sets the first argument that is still unset.
gcnsim_status give_argument(struct argument_list *list, const char *text, gcnsim_error *error);

// Gives defaults to the arguments that are unset, and hands the list to `options`.
gcnsim_status complete_arguments(struct argument_list *list, gcnsim_launch_options *options,
                                 gcnsim_error *error);

// The last step of that, for a front end that gives no defaults.
void hand_over_arguments(struct argument_list *list, gcnsim_launch_options *options);

// By name, or by index from 0. An @OFFSET after the name is ignored.
gcnsim_status find_argument(const struct argument_list *list, const char *name, size_t name_length,
                            struct argument **argument, gcnsim_error *error);

#endif
