// One kernel argument, made from a SPEC such as u32:7, iota:f32:64 or @data.npy.
#ifndef HOST_ARGUMENTS_ARGUMENT_H
#define HOST_ARGUMENTS_ARGUMENT_H

#include "host/image/texture.h"

#include <gcnsim/launch.h>
#include <gcnsim/simulator.h>

enum argument_kind {
    ARGUMENT_UNSET,
    ARGUMENT_VALUE,
    ARGUMENT_BUFFER,
    ARGUMENT_LOCAL,
    ARGUMENT_IMAGE,
    ARGUMENT_SAMPLER
};

struct argument {
    size_t index;
    const gcnsim_parameter *parameter; // NULL without metadata
    const char *target;                // NULL if it is no kernel's argument
    // For data that is no kernel's argument: the target that fp8 refers to, and the type of what gets the
    // data.
    const char *data_target;
    gcnsim_type data_type;
    char *placed_name; // NULL unless it is placed in a raw kernarg segment
    uint64_t placed_offset;
    enum argument_kind kind;
    char assumed[64];                // the default SPEC, if the user gave none
    void *bytes;                     // of a value, or what the kernel gets for an image or a sampler
    size_t size;                     // of a value, or of a local pointer's LDS
    gcnsim_buffer buffer;            // of a buffer
    const gcnsim_simulator *tracker; // of a buffer that starts undefined: it knows what has been written
    struct texture texture;          // of an image
    gcnsim_buffer descriptor;        // of an image or a sampler that is passed by pointer
    struct array_form form;          // of a buffer or an image; its type may be unknown
    bool is_bits;                    // the buffer was given as zeros or in hex
    bool has_unknown_spec;           // making it failed because the SPEC is of no known form
    char warning[320];               // why the SPEC, though usable, is probably a mistake; or empty
};

// Fills in an argument of which `index`, `parameter` and `target` are set, and checks it against the
// parameter.
gcnsim_status make_argument(gcnsim_simulator *simulator, const char *spec, struct argument *argument,
                            gcnsim_error *error);
void free_argument(struct argument *argument);

// What a launch gets for the argument. It points into `argument`.
gcnsim_argument launch_value(const struct argument *argument);

// Frees the argument's guest memory, which otherwise lasts as long as the simulator.
void free_argument_memory(gcnsim_simulator *simulator, const struct argument *argument);

// Sets the warning if the kernel reads values of this type as another.
void warn_if_reinterpreted(struct argument *argument, gcnsim_type given);

// `given` says what the SPEC is, such as "this is a buffer".
gcnsim_status check_takes_pointer(const struct argument *argument, const char *given, gcnsim_error *error);

struct label {
    char text[160];
};

// Its name, or "arg2" if it has none.
struct label argument_name(const struct argument *argument);

// Such as "argument 2 (float a)".
struct label argument_title(const struct argument *argument);

#endif
