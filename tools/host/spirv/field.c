#include "host/spirv/field.h"

#include "host/base/failure.h"
#include "host/data/values.h"

#include <string.h>

// Counts and sizes stop growing here, far above what a buffer may have, so that they cannot overflow.
#define HUGE_COUNT (UINT64_C(1) << 31)

uint32_t specialised_count(struct spirv_count count, const struct radv_constant *constants,
                           size_t constant_count) {
    for (size_t i = 0; i < constant_count; i++)
        if (count.constant != NO_CONSTANT && constants[i].id == (uint32_t)count.constant)
            return (uint32_t)constants[i].bits;
    return count.value;
}

static void measure_type(struct type_table *table, uint32_t index) {
    const struct spirv_type *type = &table->types[index];
    uint64_t scalars = 0, size = 0, count = type->count.value;
    if (type->kind == TYPE_SCALAR) {
        scalars = 1;
        size = type_size(type->scalar);
    } else if (type->kind != TYPE_STRUCT && count) {
        scalars = count * table->scalars[type->child];
        size = (count - 1) * type->stride + table->sizes[type->child];
    }
    for (uint32_t member = type->child; type->kind == TYPE_STRUCT && member < type->child + count; member++) {
        scalars += table->scalars[member];
        size = max_u64(size, table->types[member].offset + table->sizes[member]);
    }
    table->scalars[index] = min_u64(scalars, HUGE_COUNT);
    table->sizes[index] = min_u64(size, HUGE_COUNT);
}

// A type's parts come after it.
struct type_table make_type_table(const struct reflection *reflection, const struct radv_constant *constants,
                                  size_t constant_count) {
    uint32_t count = reflection->entry.type_count;
    struct type_table table = {allocate(count + 1, sizeof *table.types),
                               allocate(count + 1, sizeof *table.scalars),
                               allocate(count + 1, sizeof *table.sizes)};
    for (uint32_t i = count; i--;) {
        table.types[i] = reflection->types[i];
        if (table.types[i].kind == TYPE_ARRAY)
            table.types[i].count.value = specialised_count(table.types[i].count, constants, constant_count);
        measure_type(&table, i);
    }
    return table;
}

void free_type_table(struct type_table *table) {
    free(table->types);
    free(table->scalars);
    free(table->sizes);
    *table = (struct type_table){0};
}

static bool is_sequence(const struct spirv_type *type) {
    return type->kind != TYPE_SCALAR && type->kind != TYPE_STRUCT;
}

bool select_element(struct field *field, uint64_t index) {
    const struct spirv_type *type = type_of_field(field);
    if (!is_sequence(type) || index >= (type->count.value ? type->count.value : HUGE_COUNT))
        return false;
    field->offset += index * type->stride;
    field->type = type->child;
    return true;
}

// Goes through any arrays to their element, which then repeats.
static bool enter_arrays(struct field *field) {
    for (const struct spirv_type *type; (type = type_of_field(field))->kind == TYPE_ARRAY;
         field->type = type->child) {
        if (field->depth == MAX_FIELD_DEPTH)
            return false;
        field->outer[field->depth++] = (struct repetition){type->count.value, type->stride};
    }
    return true;
}

uint32_t count_members(const struct field *field) {
    struct field element = *field;
    return enter_arrays(&element) && type_of_field(&element)->kind == TYPE_STRUCT
               ? type_of_field(&element)->count.value
               : 0;
}

const char *select_member(struct field *field, uint32_t index) {
    enter_arrays(field);
    field->type = type_of_field(field)->child + index;
    field->offset += type_of_field(field)->offset;
    return type_of_field(field)->name;
}

static bool select_name(struct field *field, const char *name, size_t length) {
    static const char components[] = "xyzwrgba";
    if (!length || !enter_arrays(field))
        return false;
    const struct spirv_type *type = type_of_field(field);
    if (type->kind == TYPE_VECTOR)
        return length == 1 && strchr(components, *name) &&
               select_element(field, (size_t)(strchr(components, *name) - components) % 4);
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count.value; i++) {
        const char *own = field->table->types[type->child + i].name;
        if (strlen(own) == length && !strncmp(own, name, length))
            return select_member(field, i) != NULL;
    }
    return false;
}

bool select_field(struct field *field, const char *path) {
    while (*path) {
        if (*path == '[') {
            uint64_t index;
            bool overflows = false;
            path = parse_digits(path + 1, &index, &overflows);
            if (!path || *path != ']' || overflows || !select_element(field, index))
                return false;
            path++;
            continue;
        }
        path += *path == '.';
        size_t length = strcspn(path, ".[");
        if (!select_name(field, path, length))
            return false;
        path += length;
    }
    return true;
}

// The scalars of one element of the repetition at `level`; level -1 gives those of the whole.
static uint64_t scalars_within(const struct field *field, int level) {
    uint64_t count = field->table->scalars[field->type];
    for (int inner = level + 1; inner < (int)field->depth; inner++)
        count = min_u64(count * field->outer[inner].count, HUGE_COUNT);
    return count;
}

// Only a block's last member can have an open length.
struct extent extent_of(const struct field *field) {
    const struct type_table *table = field->table;
    struct extent extent = {scalars_within(field, -1), .start = field->offset,
                            .end = field->offset + table->sizes[field->type]};
    if (field->depth && !field->outer[0].count)
        return (struct extent){0, scalars_within(field, 0), field->offset, field->outer[0].stride,
                               field->offset};
    for (unsigned level = 0; level < field->depth; level++)
        extent.end += (field->outer[level].count - 1) * field->outer[level].stride;
    const struct spirv_type *last = type_of_field(field);
    if (last->kind == TYPE_STRUCT && last->count.value) {
        last = &table->types[last->child + last->count.value - 1];
        extent.start += last->offset;
    }
    if (last->kind == TYPE_ARRAY && !last->count.value && last->stride) {
        extent.per_element = table->scalars[last->child];
        extent.stride = last->stride;
    }
    return extent;
}

struct scalar scalar_at(const struct field *field, uint64_t index) {
    const struct type_table *table = field->table;
    struct scalar scalar = {type_of_field(field), field->offset, false, false};
    for (unsigned level = 0; level < field->depth; level++) {
        uint64_t each = max_u64(scalars_within(field, (int)level), 1);
        scalar.offset += index / each * field->outer[level].stride;
        index %= each;
    }
    while (scalar.type->kind != TYPE_SCALAR) {
        uint32_t part = scalar.type->child;
        if (scalar.type->kind == TYPE_STRUCT) {
            while (part + 1 < scalar.type->child + scalar.type->count.value && index >= table->scalars[part])
                index -= table->scalars[part++];
            scalar.offset += table->types[part].offset;
        } else {
            uint64_t each = max_u64(table->scalars[part], 1);
            scalar.is_in_matrix |= scalar.type->kind == TYPE_MATRIX;
            scalar.is_on_diagonal |= scalar.type->kind == TYPE_MATRIX && index / each == index % each;
            scalar.offset += index / each * scalar.type->stride;
            index %= each;
        }
        scalar.type = &table->types[part];
    }
    return scalar;
}

uint64_t count_scalars(const struct field *field, uint64_t buffer_size) {
    struct extent extent = extent_of(field);
    if (!extent.per_element)
        return extent.end <= buffer_size ? extent.fixed : 0;
    struct scalar last = scalar_at(field, extent.fixed + extent.per_element - 1);
    uint64_t first_end = last.offset + type_size(last.type->scalar);
    if (buffer_size < first_end)
        return extent.end <= buffer_size ? extent.fixed : 0;
    return extent.fixed + ((buffer_size - first_end) / extent.stride + 1) * extent.per_element;
}

static gcnsim_type type_within(const struct type_table *table, uint32_t index) {
    const struct spirv_type *type = &table->types[index];
    if (type->kind == TYPE_SCALAR || (type->kind == TYPE_STRUCT && !type->count.value))
        return type->scalar;
    gcnsim_type first = type_within(table, type->child);
    for (uint32_t i = 1; type->kind == TYPE_STRUCT && i < type->count.value; i++)
        if (type_within(table, type->child + i) != first)
            return GCNSIM_TYPE_UNKNOWN;
    return first;
}

gcnsim_type common_type(const struct field *field) {
    return type_within(field->table, field->type);
}

// The scalars of a struct make one axis.
struct array_form form_of_field(const struct field *field, uint64_t count) {
    struct array_form form = {common_type(field), .rank = 0};
    const struct spirv_type *type = type_of_field(field);
    for (unsigned level = 0; level < field->depth; level++)
        form.shape[form.rank++] = field->outer[level].count;
    for (; is_sequence(type) && form.rank + 1 < NPY_MAX_RANK; type = &field->table->types[type->child])
        form.shape[form.rank++] = type->count.value;
    if (type->kind != TYPE_SCALAR || !form.rank)
        form.shape[form.rank++] = field->table->scalars[type - field->table->types];
    form.shape[0] = count;
    for (size_t axis = 1; axis < form.rank; axis++)
        form.shape[0] /= max_u64(form.shape[axis], 1);
    return form;
}

static void name_element(FILE *stream, const struct spirv_type *types, const struct spirv_type *type) {
    static const char *const names[][2] = {
        [GCNSIM_TYPE_U8] = {"uint8_t", "u8"},     [GCNSIM_TYPE_I8] = {"int8_t", "i8"},
        [GCNSIM_TYPE_U16] = {"uint16_t", "u16"},  [GCNSIM_TYPE_I16] = {"int16_t", "i16"},
        [GCNSIM_TYPE_U32] = {"uint", "u"},        [GCNSIM_TYPE_I32] = {"int", "i"},
        [GCNSIM_TYPE_U64] = {"uint64_t", "u64"},  [GCNSIM_TYPE_I64] = {"int64_t", "i64"},
        [GCNSIM_TYPE_F16] = {"float16_t", "f16"}, [GCNSIM_TYPE_F32] = {"float", ""},
        [GCNSIM_TYPE_F64] = {"double", "d"},      [GCNSIM_TYPE_UNKNOWN] = {"void", ""}};
    const struct spirv_type *column = type->kind == TYPE_MATRIX ? &types[type->child] : type;
    const struct spirv_type *scalar = column->kind == TYPE_VECTOR ? &types[column->child] : column;
    if (type->kind == TYPE_STRUCT)
        fputs("struct", stream);
    else if (type->kind == TYPE_SCALAR)
        fputs(type->is_pointer ? "reference" : type->is_bool ? "bool" : names[type->scalar][0], stream);
    else
        fprintf(stream, "%s%s%u", names[scalar->scalar][1], type->kind == TYPE_MATRIX ? "mat" : "vec",
                type->count.value);
    if (type->kind == TYPE_MATRIX && column->count.value != type->count.value)
        fprintf(stream, "x%u", column->count.value);
}

struct glsl_type_text name_field_type(const struct field *field) {
    struct field element = *field;
    struct glsl_type_text name;
    char *text = NULL;
    FILE *stream = open_text_stream(&text, NULL);
    enter_arrays(&element);
    name_element(stream, field->table->types, type_of_field(&element));
    for (unsigned level = 0; level < element.depth; level++)
        fprintf(stream, "[%.0u]", (unsigned)element.outer[level].count);
    fclose(stream);
    snprintf(name.text, sizeof name.text, "%s", text);
    free(text);
    return name;
}
