// A stage whose shader is GLSL or SPIR-V: its arguments, which go by the shader's own names, and the launch
// that Mesa's driver made for them.
#ifndef HOST_SHADER_MODULE_STAGE_H
#define HOST_SHADER_MODULE_STAGE_H

#include "host/arguments/argument.h"
#include "host/settings/named_memory.h"
#include "host/spirv/field.h"
#include "host/spirv/radv.h"
#include "sim/support/byte_buffer.h"

// What holds values: one descriptor's buffer or image, the push constants, a specialisation constant, or the
// inputs of all vertices. Variables with the same binding share one.
struct slot {
    enum variable_kind kind;
    uint32_t set, binding, element;
    struct byte_buffer staged; // the values so far
    gcnsim_buffer buffer;      // in the simulator: named memory, or at last the staged values
    bool is_named_memory;
    struct texture texture;
    bool has_sampler;
    gcnsim_sampler sampler;
};

// A variable, or one element of an array of descriptors.
struct instance {
    const struct spirv_variable *variable;
    uint32_t element;
    size_t slot;
    struct field field;
};

// What a user thinks of as one argument: a member of a block, or any other instance.
struct module_argument {
    struct label name; // the shortest that is not ambiguous
    size_t instance;
    struct field field;
    uint64_t given_scalars;
    uint64_t vertex_count; // for an input: how many vertices were given values
    bool is_given;
};

// A vector or a scalar that the shader exports.
struct shader_output {
    struct label name;
    unsigned target, first_channel, channel_count;
    gcnsim_type type; // unknown if a value is not one channel
};

// A caller's array whose values were copied into a storage buffer, and are to be copied back.
struct copied_array {
    size_t slot;
    struct field field;
    struct memory_block array;
};

enum { NO_LOCATION = -1, NO_PARAMETER = -1 };

struct module_stage {
    struct spirv_module *module;
    const struct named_memory *memory;
    struct radv_request request;
    struct type_table table;
    LIST(struct radv_constant) constants;
    LIST(struct slot) slots;
    LIST(struct instance) instances;
    LIST(struct module_argument) arguments;
    LIST(struct memory_block) referenced; // buffers that were given for buffer references
    LIST(struct copied_array) copied;
    bool has_undefined; // an argument was given as never written

    struct driver_launch launch;
    LIST(struct shader_output) outputs;
    // For a vertex shader, the parameter that each location goes to. For a fragment shader, the location that
    // each parameter comes from, where NO_LOCATION stands for the primitive's id.
    int parameter_of[MAX_LOCATIONS], location_of[GCNSIM_MAX_ATTRIBUTES];
    uint32_t parameter_count;
};

static inline const struct instance *instance_of(const struct module_stage *stage,
                                                 const struct module_argument *argument) {
    return &stage->instances.items[argument->instance];
}

static inline struct slot *slot_of(const struct module_stage *stage, const struct instance *instance) {
    return &stage->slots.items[instance->slot];
}

static inline bool is_block(enum variable_kind kind) {
    return kind == VARIABLE_STORAGE_BUFFER || kind == VARIABLE_UNIFORM_BUFFER ||
           kind == VARIABLE_PUSH_CONSTANTS;
}

static inline bool has_texels(enum variable_kind kind) {
    return has_descriptor(kind) && !is_block(kind) && kind != VARIABLE_SAMPLER;
}

// "storage buffer", "push constant" and so on.
const char *name_variable_kind(enum variable_kind kind);

// As in a SPEC: "2d", "cube" and so on.
const char *name_image_kind(gcnsim_image_kind kind);

// A field of a storage buffer after a run.
struct field_values {
    struct memory_block block; // its scalars, packed; if their types differ, its bytes as they lie
    struct array_form form;
    gcnsim_range written; // in those bytes
    struct field field;
    uint64_t address; // of the whole buffer
};

// Returns false if no buffer has a field of that name. The values last as long as the stage's memory.
bool read_field_values(const struct module_stage *stage, const char *name, struct field_values *values);

// Visits the fields of the buffers that the shader may write, with structs split into their members.
void list_results(const struct module_stage *stage, void (*visit)(const char *name, void *context),
                  void *context);

// After a run, gives the caller's arrays what the shader has made of their copies.
void return_copied_arrays(const struct module_stage *stage);

// Finds an output by its name, or a channel of it by a name such as "color.r".
bool find_named_output(const struct module_stage *stage, const char *name, struct shader_output *output);

// The stage may be NULL.
void free_module_stage(struct module_stage *stage);

#endif
