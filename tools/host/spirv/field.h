// A part of a shader's variable, such as `lights[2].color` or `particles.mass`, and where its scalars lie.
// Users give and read a field as its scalars in order, without the padding of the layout.
#ifndef HOST_SPIRV_FIELD_H
#define HOST_SPIRV_FIELD_H

#include "host/data/npy.h"
#include "host/spirv/protocol.h"

// A module's types, with the lengths that a launch's specialisation constants give.
struct type_table {
    struct spirv_type *types;
    // Of each type. An array of open length adds nothing. A size ends with the last scalar.
    uint64_t *scalars, *sizes;
};

struct type_table make_type_table(const struct reflection *reflection, const struct radv_constant *constants,
                                  size_t constant_count);
void free_type_table(struct type_table *table);

uint32_t specialised_count(struct spirv_count count, const struct radv_constant *constants,
                           size_t constant_count);

enum { MAX_FIELD_DEPTH = 8 };

struct field {
    const struct type_table *table;
    uint32_t type;
    uint64_t offset;
    // A member of an array of structs repeats with that array. These are such arrays, from the outermost,
    // whose count is 0 if its length is open.
    struct repetition {
        uint64_t count, stride;
    } outer[MAX_FIELD_DEPTH];
    unsigned depth;
};

static inline const struct spirv_type *type_of_field(const struct field *field) {
    return &field->table->types[field->type];
}

// Narrows the field by a path of members and indices, such as ".lights[2].color" or ".x". The first dot may
// be left out. Returns false if the field has no such part.
bool select_field(struct field *field, const char *path);
bool select_element(struct field *field, uint64_t index);

// The number of members of a struct, or of the structs of an array; else 0. select_member takes one of them.
uint32_t count_members(const struct field *field);
const char *select_member(struct field *field, uint32_t index);

// How many scalars a field has: `fixed`, and `per_element` for each element of an array of open length.
struct extent {
    uint64_t fixed, per_element;
    uint64_t start, stride; // of those elements
    uint64_t end;           // of the last fixed scalar
};

struct extent extent_of(const struct field *field);

// The scalars of the field that lie in a buffer of this size.
uint64_t count_scalars(const struct field *field, uint64_t buffer_size);

struct scalar {
    const struct spirv_type *type;
    uint64_t offset;
    bool is_in_matrix, is_on_diagonal;
};

struct scalar scalar_at(const struct field *field, uint64_t index);

// The type of all of the field's scalars, or GCNSIM_TYPE_UNKNOWN if they differ.
gcnsim_type common_type(const struct field *field);

// For a field with a common type and `count` scalars.
struct array_form form_of_field(const struct field *field, uint64_t count);

struct glsl_type_text {
    char text[96];
};

// As in GLSL: "vec4[]", "mat3", "struct[8]".
struct glsl_type_text name_field_type(const struct field *field);

#endif
