// A kernarg segment that the user gives as bytes, and the arguments that are placed in it by offset.
#ifndef HOST_ARGUMENTS_RAW_KERNARG_H
#define HOST_ARGUMENTS_RAW_KERNARG_H

#include "host/arguments/argument_list.h"

// Takes @FILE, bytes:HEX or zeros. It must come before any argument is given.
gcnsim_status give_raw_kernarg(struct argument_list *list, const char *spec, gcnsim_error *error);

// Returns the length of the NAME@OFFSET in a text of the form NAME@OFFSET=SPEC, and otherwise 0.
size_t placement_length(const char *text);

gcnsim_status give_placed_argument(struct argument_list *list, const char *text, gcnsim_error *error);

// Writes the placed arguments into the bytes, and takes from there the parameters that were not given.
gcnsim_status merge_raw_kernarg(struct argument_list *list, gcnsim_error *error);

#endif
