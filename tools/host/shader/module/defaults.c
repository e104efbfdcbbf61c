// Defaults for the arguments that were not given. They follow those of kernels.
#include "host/shader/module/steps.h"

#include "host/data/values.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LEAST_ELEMENTS = 1024, ELEMENTS_PER_ITEM = 16, MOST_PADDED_SIZE = 16 << 20 };

static void store(struct slot *slot, struct scalar scalar, uint64_t number) {
    gcnsim_type type = scalar.type->scalar;
    store_integer(type, type_is_float(type) ? number : min_u64(number, largest_integer(type)),
                  slot->staged.bytes + scalar.offset);
}

// An array of open length has room for a square matrix as wide as the grid, and for several elements for each
// work-item, while that stays small.
static gcnsim_status assume_array(struct module_stage *stage, const struct module_argument *argument,
                                  const uint32_t grid[3], struct words *assumptions, gcnsim_error *error) {
    const struct instance *instance = instance_of(stage, argument);
    struct slot *slot = slot_of(stage, instance);
    struct extent extent = extent_of(&argument->field);
    double items = (double)grid[0] * grid[1] * grid[2], side = fmax(grid[0], grid[1]);
    double padded = fmin(fmax(fmax(items * ELEMENTS_PER_ITEM, side * side), LEAST_ELEMENTS),
                         MOST_PADDED_SIZE / (double)extent.stride);
    uint64_t count = instance->variable->is_used ? (uint64_t)fmin(fmax(items, padded), UINT32_MAX) : 1;
    bool is_input = instance->variable->is_read_only;
    if (reserve_values(slot, extent.start + count * extent.stride, argument->name.text, error) != GCNSIM_OK)
        return refuse(error, "%s; that is the default for this grid, so give the argument", error->message);
    for (uint64_t i = 0; is_input && i < count * extent.per_element; i++)
        store(slot, scalar_at(&argument->field, i), i);
    gcnsim_type type = common_type(&argument->field);
    if (instance->variable->is_used && type)
        add_word(assumptions, "%s = %s:%s:%" PRIu64, argument->name.text, is_input ? "iota" : "zeros",
                 type_name(type), count * extent.per_element);
    else if (instance->variable->is_used)
        add_word(assumptions, "%s = %" PRIu64 " structs of %s", argument->name.text, count,
                 is_input ? "0, 1, 2..." : "zeros");
    return GCNSIM_OK;
}

// What the shader can write starts as zeros. Otherwise a matrix is the identity, a float is 1, and an integer
// is `width`, since it is most often a count.
static void assume_value(struct module_stage *stage, const struct module_argument *argument, uint32_t width,
                         struct words *assumptions) {
    const struct instance *instance = instance_of(stage, argument);
    uint64_t count = instance->variable->is_read_only ? extent_of(&argument->field).fixed : 0;
    char first[VALUE_TEXT_SIZE] = "0";
    bool has_matrix = false;
    for (uint64_t i = count; i--;) {
        struct scalar scalar = scalar_at(&argument->field, i);
        store(slot_of(stage, instance), scalar,
              scalar.type->is_pointer              ? 0
              : scalar.is_in_matrix                ? scalar.is_on_diagonal
              : type_is_float(scalar.type->scalar) ? 1
                                                   : width);
        format_value(scalar.type->scalar, slot_of(stage, instance)->staged.bytes + scalar.offset, first);
        has_matrix |= scalar.is_in_matrix;
    }
    if (!instance->variable->is_used)
        return;
    if (count && count_members(&argument->field))
        add_word(assumptions, "%s = 1 in each float, %u in each integer%s", argument->name.text, width,
                 has_matrix ? ", and identity matrices" : "");
    else
        add_word(assumptions, "%s = %s%s", argument->name.text, has_matrix ? "the identity" : first,
                 !has_matrix && extent_of(&argument->field).fixed > 1 ? " throughout" : "");
}

// An array of open length ends with a whole element, since its length() is taken from the buffer's size.
static gcnsim_status pad_block(struct module_stage *stage, const struct instance *instance,
                               gcnsim_error *error) {
    struct slot *slot = slot_of(stage, instance);
    struct extent extent = extent_of(&instance->field);
    uint64_t size = max_u64(slot->staged.size, extent.end);
    if (extent.per_element && size > extent.start)
        size = extent.start + round_up(size - extent.start, extent.stride);
    // Compilers widen a load from a uniform buffer to a whole vec4.
    return reserve_values(slot, round_up(max_u64(size, 1), slot->kind == VARIABLE_UNIFORM_BUFFER ? 16 : 4),
                          name_instance(instance).text, error);
}

static gcnsim_status assume_member(struct module_stage *stage, struct module_argument *argument,
                                   const uint32_t grid[3], struct words *assumptions, gcnsim_error *error) {
    const struct instance *instance = instance_of(stage, argument);
    struct slot *slot = slot_of(stage, instance);
    struct extent extent = extent_of(&argument->field);
    if (slot->is_named_memory)
        return GCNSIM_OK;
    TRY(reserve_values(slot, extent.end, argument->name.text, error));
    if (argument->is_given && argument->given_scalars < count_scalars(&argument->field, slot->staged.size))
        add_word(assumptions, "that the rest of %s is zeros", argument->name.text);
    // Another view of the buffer may have filled it.
    if (argument->is_given || (extent.per_element && count_scalars(&argument->field, slot->staged.size)))
        return GCNSIM_OK;
    if (extent.per_element)
        return assume_array(stage, argument, grid, assumptions, error);
    assume_value(stage, argument, stage->module->reflection.entry.stage == GCNSIM_STAGE_COMPUTE ? grid[0] : 1,
                 assumptions);
    return GCNSIM_OK;
}

gcnsim_status assume_arguments(struct module_stage *stage, const uint32_t grid[3], struct words *assumptions,
                               gcnsim_error *error) {
    for (struct module_argument *argument = stage->arguments.items;
         argument < stage->arguments.items + stage->arguments.count; argument++) {
        const struct instance *instance = instance_of(stage, argument);
        if (is_block(instance->variable->kind))
            TRY(assume_member(stage, argument, grid, assumptions, error));
        else if (has_descriptor(instance->variable->kind))
            TRY(assume_image(stage, instance, grid, assumptions, error));
    }
    for (const struct instance *instance = stage->instances.items;
         instance < stage->instances.items + stage->instances.count; instance++)
        if (is_block(instance->variable->kind) && !slot_of(stage, instance)->is_named_memory)
            TRY(pad_block(stage, instance, error));
    return GCNSIM_OK;
}

uint64_t count_given_vertices(const struct module_stage *stage) {
    uint64_t most = 0;
    for (size_t i = 0; i < stage->arguments.count; i++)
        most = max_u64(most, stage->arguments.items[i].vertex_count);
    return most > 1 ? most : 0;
}

// Each triangle's vertices get (0, 0, 0, 1), (1, 0, 0, 1) and (0, 1, 0, 1), so that any shader draws
// something.
static void assume_input(struct slot *slot, const struct module_argument *argument, uint64_t vertex_count,
                         struct words *assumptions) {
    uint64_t each = extent_of(&argument->field).per_element;
    struct scalar first = scalar_at(&argument->field, 0);
    bool is_float = type_is_float(first.type->scalar);
    for (uint64_t i = 0; i < vertex_count * each; i++) {
        struct scalar scalar = scalar_at(&argument->field, i);
        uint64_t corner = i / each % PRIMITIVE_VERTICES, component = i % each % CHANNELS;
        store(slot, scalar,
              scalar.is_in_matrix ? scalar.is_on_diagonal
                                  : is_float && (component == 3 || corner == component + 1));
    }
    if (assumptions)
        add_word(assumptions, "%s = %s", argument->name.text,
                 first.is_in_matrix ? "the identity"
                 : is_float         ? "(u, v, 0, 1), where u and v run from 0 to 1"
                                    : "0");
}

static void repeat_first_vertex(struct slot *slot, const struct field *field, uint64_t vertex_count) {
    uint64_t each = extent_of(field).per_element;
    for (uint64_t i = each; i < vertex_count * each; i++) {
        struct scalar scalar = scalar_at(field, i);
        memcpy(slot->staged.bytes + scalar.offset, slot->staged.bytes + scalar_at(field, i % each).offset,
               type_size(scalar.type->scalar));
    }
}

gcnsim_status complete_inputs(struct module_stage *stage, uint64_t vertex_count, struct words *assumptions,
                              gcnsim_error *error) {
    for (struct module_argument *argument = stage->arguments.items;
         argument < stage->arguments.items + stage->arguments.count; argument++) {
        const struct instance *instance = instance_of(stage, argument);
        struct slot *slot = slot_of(stage, instance);
        if (slot->kind != VARIABLE_INPUT)
            continue;
        if (argument->vertex_count > 1 && argument->vertex_count < vertex_count)
            return refuse(error,
                          "%s has values for %" PRIu64 " vertices; it needs them for %" PRIu64
                          ", or one for all",
                          argument->name.text, argument->vertex_count, vertex_count);
        TRY(reserve_values(slot, vertex_count * stage->request.vertex_stride, "the vertex buffer", error));
        if (!argument->is_given)
            assume_input(slot, argument, vertex_count, instance->variable->is_used ? assumptions : NULL);
        else if (argument->vertex_count == 1)
            repeat_first_vertex(slot, &argument->field, vertex_count);
    }
    return GCNSIM_OK;
}
