// The names and functions that an expression has beside the program's own.
#include "debug/model/source/expression.h"

#include <math.h>

enum triple { LOCAL_ID, GROUP_ID, GLOBAL_ID, LOCAL_SIZE, GROUP_COUNT, GLOBAL_SIZE };

static const struct {
    const char *variable, *function; // HIP's name and OpenCL's
    enum triple triple;
} triples[] = {
    {"threadIdx", "get_local_id", LOCAL_ID},
    {"blockIdx", "get_group_id", GROUP_ID},
    {"blockDim", "get_local_size", LOCAL_SIZE},
    {"gridDim", "get_num_groups", GROUP_COUNT},
    {"", "get_global_id", GLOBAL_ID},
    {"", "get_global_size", GLOBAL_SIZE},
    {"workgroup", "", GROUP_ID},
};

// A workgroup at the grid's far edge may be smaller.
static uint64_t local_size(const struct evaluator *evaluator, unsigned axis) {
    const gcnsim_geometry *geometry = &evaluator->run->geometry;
    uint64_t first = (uint64_t)evaluator->wave.workgroup[axis] * geometry->block[axis];
    return first < geometry->grid[axis] ? min_u64(geometry->block[axis], geometry->grid[axis] - first) : 1;
}

static uint64_t component(const struct evaluator *evaluator, enum triple triple, unsigned axis) {
    const gcnsim_geometry *geometry = &evaluator->run->geometry;
    uint64_t local_id = (uint64_t)evaluator->wave.index * GCNSIM_LANES + evaluator->lane;
    for (unsigned lower = 0; lower < axis; lower++)
        local_id /= local_size(evaluator, lower);
    local_id %= local_size(evaluator, axis);
    switch (triple) {
    case LOCAL_ID: return local_id;
    case GROUP_ID: return evaluator->wave.workgroup[axis];
    case GLOBAL_ID:
        return evaluator->run->global_offset[axis] +
               (uint64_t)evaluator->wave.workgroup[axis] * geometry->block[axis] + local_id;
    case LOCAL_SIZE: return local_size(evaluator, axis);
    case GROUP_COUNT: return (geometry->grid[axis] - 1) / geometry->block[axis] + 1;
    default: return geometry->grid[axis];
    }
}

static struct typed_value triple_value(struct evaluator *evaluator, enum triple triple) {
    gcnsim_source_type *type =
        (gcnsim_source_type *)array_of(evaluator, basic_type(GCNSIM_KIND_UNSIGNED, 4), 3);
    type->kind = GCNSIM_KIND_VECTOR;
    struct value_piece *pieces = allocate_for(evaluator, 3, sizeof *pieces);
    for (unsigned axis = 0; axis < 3; axis++)
        pieces[axis] = (struct value_piece){.kind = PIECE_CONSTANT,
                                            .start = UINT64_C(32) * axis,
                                            .size = 32,
                                            .bits = component(evaluator, triple, axis)};
    return (struct typed_value){.type = type, .pieces = pieces, .piece_count = 3, .stands_for_x = true};
}

bool find_builtin(struct evaluator *evaluator, const char *name, struct typed_value *value) {
    const gcnsim_source_type *integer = basic_type(GCNSIM_KIND_SIGNED, 4),
                             *wide = basic_type(GCNSIM_KIND_SIGNED, 8),
                             *truth = basic_type(GCNSIM_KIND_BOOL, 1);
    const struct {
        const char *name;
        const gcnsim_source_type *type;
        uint64_t bits;
    } numbers[] = {{"lane", integer, evaluator->lane},
                   {"wave", integer, evaluator->wave.index},
                   {"pc", wide, evaluator->frame.code.pc},
                   {"true", truth, 1},
                   {"false", truth, 0},
                   {"nullptr", integer, 0},
                   {"NULL", integer, 0}};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (!strcmp(name, numbers[i].name)) {
            *value = constant_value(evaluator, numbers[i].type, numbers[i].bits);
            return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(triples); i++) {
        if (!strcmp(name, triples[i].variable)) {
            *value = triple_value(evaluator, triples[i].triple);
            return true;
        }
    }
    return false;
}

static size_t triple_of_function(const char *name) {
    size_t index = 0;
    while (index < COUNT_OF(triples) && strcmp(name, triples[index].function) != 0)
        index++;
    return index;
}

// OpenCL's as_float, as_uint and so on.
static const gcnsim_source_type *reinterpreted_type(const char *name) {
    return strncmp(name, "as_", 3) ? NULL : basic_type_named(name + 3);
}

bool is_builtin_function(const char *name) {
    return triple_of_function(name) < COUNT_OF(triples) || reinterpreted_type(name) ||
           !strcmp(name, "isnan") || !strcmp(name, "isinf") || !strcmp(name, "abs") || !strcmp(name, "fabs");
}

static gcnsim_status call_on_number(struct evaluator *evaluator, const char *name, struct typed_value *value,
                                    gcnsim_error *error) {
    bool is_test = !strncmp(name, "is", 2);
    if (value->is_untyped && strcmp(name, "abs") != 0)
        TRY(apply_cast(evaluator, value, basic_type(GCNSIM_KIND_FLOAT, value->type->size == 8 ? 8 : 4),
                       error));
    const gcnsim_source_type *type = is_test ? basic_type(GCNSIM_KIND_BOOL, 1) : value->type;
    uint64_t bits;
    enum absence absence = read_scalar(evaluator, *value, &bits);
    double number = is_real(value->type) ? real_of(value->type, bits) : 0;
    if (is_test)
        bits = !strcmp(name, "isnan") ? isnan(number) != 0 : isinf(number) != 0;
    else if (is_real(type))
        bits = bits_of_real(type, fabs(number));
    else if (type->kind == GCNSIM_KIND_SIGNED && (int64_t)bits < 0)
        bits = -bits;
    *value = absence ? absent_value(evaluator, type, absence) : constant_value(evaluator, type, bits);
    return GCNSIM_OK;
}

gcnsim_status call_builtin(struct evaluator *evaluator, const char *name, struct typed_value *value,
                           gcnsim_error *error) {
    const gcnsim_source_type *type = reinterpreted_type(name);
    size_t triple = triple_of_function(name);
    uint64_t axis;
    TRY(make_scalar(evaluator, value, error));
    if (type) {
        if (type->size > value->type->size || value->bit_size)
            return refuse(error, "%s needs a value of at least %u bytes", name, (unsigned)type->size);
        value->type = type;
        value->is_untyped = false;
        return GCNSIM_OK;
    }
    if (triple == COUNT_OF(triples))
        return call_on_number(evaluator, name, value, error);
    if (read_scalar(evaluator, *value, &axis) || axis > 2)
        return refuse(error, "%s takes 0, 1 or 2", name);
    *value = constant_value(evaluator, basic_type(GCNSIM_KIND_UNSIGNED, 8),
                            component(evaluator, triples[triple].triple, (unsigned)axis));
    return GCNSIM_OK;
}
