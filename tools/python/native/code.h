// A code object as Python holds it.
#ifndef PYTHON_NATIVE_CODE_H
#define PYTHON_NATIVE_CODE_H

#include "python/native/call.h"

#include "host/compile/input.h"
#include "host/compile/triton_metadata.h"
#include "host/settings/code_store.h"

#define CODE_CAPSULE "gcnsim.code"

struct code {
    gcnsim_code_object *object;
    char *name; // its path, or what stands for that
    struct triton_metadata triton;
};

#define SHADERS_CAPSULE "gcnsim.shaders"

// The shaders that one set of options has compiled.
struct shaders {
    struct option_values values; // own the texts of the options
    struct words flags;
    struct code_store store;
    bool is_broken; // memory ran out while it compiled
};

// Reads "target", "clang" and "flags". `flags` gets the words that `input` points to.
gcnsim_status read_input(const struct node *options, struct input_options *input, struct words *flags,
                         gcnsim_error *error);

#endif
