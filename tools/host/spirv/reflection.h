// What a SPIR-V module declares: its variables, and their types with the layout in memory. The structures
// hold no pointers, so that gcnsim-radv can hand them over as they are.
#ifndef HOST_SPIRV_REFLECTION_H
#define HOST_SPIRV_REFLECTION_H

#include <gcnsim/resource.h>
#include <gcnsim/shader.h>

enum {
    SPIRV_NAME_SIZE = 96,
    NO_CONSTANT = -1,
    // Inputs and outputs are laid out by location: each takes 16 bytes, and each of its components 4.
    LOCATION_SIZE = 16,
    MAX_LOCATIONS = 32,
};

// A vector is an array of scalars, and a matrix an array of columns, with whatever strides the layout gives.
enum type_kind { TYPE_SCALAR, TYPE_VECTOR, TYPE_MATRIX, TYPE_ARRAY, TYPE_STRUCT };

// A count that a specialisation constant may change.
struct spirv_count {
    uint32_t value;   // 0 for an array whose length the shader leaves open
    int32_t constant; // its id, or NO_CONSTANT
};

struct spirv_type {
    enum type_kind kind;
    char name[SPIRV_NAME_SIZE]; // of the member that has this type; may be empty
    uint32_t offset;            // of that member in its struct
    gcnsim_type scalar;         // of a scalar
    bool is_bool, is_pointer;
    struct spirv_count count; // of elements or members
    uint32_t stride;          // between elements
    uint32_t child;           // the index of the element's type, or of the first member's; the others follow
};

enum variable_kind {
    VARIABLE_STORAGE_BUFFER,
    VARIABLE_UNIFORM_BUFFER,
    VARIABLE_TEXTURE, // an image with its sampler
    VARIABLE_SAMPLED_IMAGE,
    VARIABLE_STORAGE_IMAGE,
    VARIABLE_SAMPLER,
    VARIABLE_UNIFORM_TEXELS,
    VARIABLE_STORAGE_TEXELS,
    // Those above have descriptors.
    VARIABLE_PUSH_CONSTANTS,
    VARIABLE_CONSTANT,
    VARIABLE_INPUT,
    VARIABLE_OUTPUT,
};

static inline bool has_descriptor(enum variable_kind kind) {
    return kind < VARIABLE_PUSH_CONSTANTS;
}

struct spirv_variable {
    enum variable_kind kind;
    char name[SPIRV_NAME_SIZE], block_name[SPIRV_NAME_SIZE]; // either may be empty
    uint32_t type; // an index; for an image, that of its texels' scalar
    bool is_used;  // by the entry point

    uint32_t set, binding;
    bool is_array;
    struct spirv_count descriptors;
    bool is_read_only, is_write_only;

    gcnsim_image_kind image_kind;
    bool is_cube_array, is_shadow;
    char format[16]; // that an image's declaration states, by gcnsim's name; or empty

    uint32_t offset; // of an input or an output, in the layout by location
    uint32_t constant_id;
    uint64_t default_bits; // of a specialisation constant
};

struct spirv_entry {
    char name[SPIRV_NAME_SIZE];
    gcnsim_stage stage;
    struct spirv_count block[3];
    bool writes_depth, has_clip_distances;
    uint32_t variable_count, type_count;
};

struct reflection {
    struct spirv_entry entry;
    struct spirv_variable *variables;
    struct spirv_type *types;
};

#endif
