#include "host/arguments/defaults.h"

#include "host/arguments/image_argument.h"
#include "host/base/failure.h"
#include "host/data/values.h"

#include <gcnsim/register.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_BUFFER_SIZE = 64 << 10,
    MOST_PADDED_BUFFER_SIZE = 64 << 20, // a larger one has about one element per work-item
    MOST_SPARE_ELEMENTS = 64 << 10,
    ELEMENTS_PER_ITEM = 16,
    DWORDS_PER_STRUCT = 64,
    LEAST_LOCAL_SIZE = 4 << 10,
    LDS_ON_EVERY_TARGET = 32 << 10,
    LDS_ON_MOST_TARGETS = 64 << 10,
    LOCAL_ALIGNMENT = 128, // of the largest vector
};

struct extent {
    uint32_t grid[3];
    double items, longest_side; // with the global offset; their product can pass 64 bits
    uint32_t block_items;
};

static gcnsim_status measure(const gcnsim_kernel *kernel, const gcnsim_launch_options *options,
                             struct extent *extent, gcnsim_error *error) {
    gcnsim_geometry geometry;
    TRY(gcnsim_resolve_geometry(kernel, options, &geometry, error));
    *extent = (struct extent){.items = 1, .block_items = 1};
    for (int axis = 0; axis < 3; axis++) {
        double side = geometry.grid[axis] + fmin((double)options->offset[axis], UINT32_MAX);
        extent->grid[axis] = geometry.grid[axis];
        extent->items *= side;
        extent->longest_side = fmax(extent->longest_side, side);
        extent->block_items *= geometry.block[axis];
    }
    return GCNSIM_OK;
}

// A vector of three takes the room of four.
static size_t values_per_element(const gcnsim_parameter *parameter) {
    if (!parameter || !parameter->type || !parameter->components)
        return 1;
    return parameter->components == 3 ? 4 : parameter->components;
}

// Without types, as for an extern "C" HIP kernel, inputs cannot be told from outputs. If there are several
// buffers, all are treated as inputs, since inputs of zeros would give results of zeros.
static bool all_buffers_may_be_inputs(const struct argument_list *list) {
    size_t buffers = 0;
    for (size_t i = 0; i < list->count; i++) {
        const gcnsim_parameter *parameter = list->items[i].parameter;
        if (parameter && (parameter->read_only || parameter->type || parameter->type_name))
            return false;
        buffers += !parameter || parameter->kind == GCNSIM_PARAMETER_BUFFER;
    }
    return buffers > 1;
}

// A default buffer is large enough for a square matrix as wide as the grid, and for several elements per
// work-item.
static gcnsim_status assume_buffer(struct argument_list *list, struct argument *argument,
                                   const struct extent *extent, gcnsim_error *error) {
    const gcnsim_parameter *parameter = argument->parameter;
    bool has_type = parameter && parameter->type;
    gcnsim_type type = has_type ? parameter->type : GCNSIM_TYPE_U32;
    double element_size = (double)(type_size(type) * values_per_element(parameter));

    double matrix = (extent->longest_side + 2) * extent->longest_side;
    double padded = fmax(matrix, extent->items * (has_type ? ELEMENTS_PER_ITEM : DWORDS_PER_STRUCT));
    padded = fmin(fmax(padded, LEAST_BUFFER_SIZE / element_size), MOST_PADDED_BUFFER_SIZE / element_size);
    double elements = floor(fmax(padded, extent->items + fmin(extent->items, MOST_SPARE_ELEMENTS)));

    bool is_input = (parameter && parameter->read_only) || all_buffers_may_be_inputs(list);
    snprintf(argument->assumed, sizeof argument->assumed, "%s:%s:%.0f", is_input ? "iota" : "zeros",
             type_name(type), elements * (double)values_per_element(parameter));
    gcnsim_status status = make_argument(list->simulator, argument->assumed, argument, error);
    if (status != GCNSIM_OK)
        return refuse(error, "%s; that is the default for this grid, so give the argument", error->message);
    if (!has_type)
        argument->form.type = GCNSIM_TYPE_UNKNOWN;
    return GCNSIM_OK;
}

// Every component of a vector gets the scalar's default; a struct is all zeros.
static gcnsim_status assume_value(struct argument *argument, const struct extent *extent,
                                  gcnsim_error *error) {
    const gcnsim_parameter *parameter = argument->parameter;
    gcnsim_type type = parameter->type ? parameter->type : find_type('u', parameter->size);
    argument->kind = ARGUMENT_VALUE;
    argument->size = parameter->size;
    argument->bytes = calloc((size_t)parameter->size + 1, 1);
    if (!argument->bytes)
        return refuse(error, "out of memory for a value of %u bytes", parameter->size);
    if (!type) {
        snprintf(argument->assumed, sizeof argument->assumed, "%u zero bytes", parameter->size);
        return GCNSIM_OK;
    }
    uint64_t number = 1;
    bool is_bool = parameter->type_name && !strcmp(parameter->type_name, "bool");
    if (!type_is_float(type) && !is_bool)
        number = min_u64(extent->grid[0], largest_integer(type));
    for (size_t at = 0; at + type_size(type) <= parameter->size; at += type_size(type))
        store_integer(type, number, (char *)argument->bytes + at);
    snprintf(argument->assumed, sizeof argument->assumed, "%s:%" PRIu64 "%s", type_name(type), number,
             parameter->size > type_size(type) ? " in each component" : "");
    return GCNSIM_OK;
}

// Local pointers share the LDS that is left.
static gcnsim_status assume_local(struct argument_list *list, struct argument *argument,
                                  const struct extent *extent, uint32_t dynamic_lds_size,
                                  gcnsim_error *error) {
    double taken = (double)gcnsim_kernel_describe(list->kernel)->lds_size + dynamic_lds_size, sharers = 0;
    for (const struct argument *other = list->items; other < list->items + list->count; other++) {
        if (!other->parameter || other->parameter->kind != GCNSIM_PARAMETER_LOCAL)
            continue;
        taken += (double)other->size + LOCAL_ALIGNMENT;
        sharers += other->kind == ARGUMENT_UNSET;
    }
    const gcnsim_parameter *parameter = argument->parameter;
    size_t element_size = parameter->type ? type_size(parameter->type) * values_per_element(parameter) : 16;
    double needed = (double)(extent->block_items * element_size);
    double share = (LDS_ON_EVERY_TARGET - taken) / sharers;
    if (share < needed)
        share = (LDS_ON_MOST_TARGETS - taken) / sharers;
    double size = fmin(fmax(needed * ELEMENTS_PER_ITEM, LEAST_LOCAL_SIZE), fmax(share, LOCAL_ALIGNMENT));
    snprintf(argument->assumed, sizeof argument->assumed, "local:%u",
             (unsigned)size / LOCAL_ALIGNMENT * LOCAL_ALIGNMENT);
    return make_argument(list->simulator, argument->assumed, argument, error);
}

gcnsim_status assume_defaults(struct argument_list *list, const gcnsim_launch_options *options,
                              gcnsim_error *error) {
    struct extent extent;
    TRY(measure(list->kernel, options, &extent, error));
    for (size_t i = 0; i < list->count; i++) {
        struct argument *argument = &list->items[i];
        if (argument->kind != ARGUMENT_UNSET)
            continue;
        if (!argument->parameter || argument->parameter->kind == GCNSIM_PARAMETER_BUFFER)
            TRY(assume_buffer(list, argument, &extent, error));
        else if (argument->parameter->kind == GCNSIM_PARAMETER_LOCAL)
            TRY(assume_local(list, argument, &extent, options->dynamic_lds_size, error));
        else if (argument->parameter->kind == GCNSIM_PARAMETER_VALUE)
            TRY(assume_value(argument, &extent, error));
        else
            TRY(assume_image_or_sampler(list->simulator, argument, extent.grid, error));
    }
    return GCNSIM_OK;
}

void assume_one_workgroup(const gcnsim_kernel_info *kernel, gcnsim_launch_options *options) {
    static const uint32_t one_wave[3] = {GCNSIM_LANES, 1, 1};
    const uint32_t *size = options->block[0]           ? options->block
                           : kernel->required_block[0] ? kernel->required_block
                                                       : one_wave;
    for (unsigned axis = 0; axis < 3; axis++) {
        options->grid[axis] = size[axis];
        if (!axis || size[axis] > 1 || options->offset[axis])
            options->dimensions = axis + 1;
    }
}

struct label sizes_text(const uint32_t sizes[3], unsigned dimensions) {
    struct label sizes_label = {""};
    for (unsigned axis = 0, length = 0; axis < dimensions; axis++)
        length += (unsigned)snprintf(sizes_label.text + length, sizeof ",4294967295", "%s%u", axis ? "," : "",
                                     sizes[axis]);
    return sizes_label;
}

struct label assumed_block(const gcnsim_kernel *kernel, const gcnsim_launch_options *options) {
    gcnsim_geometry geometry;
    gcnsim_error ignored;
    if (options->block[0] || gcnsim_kernel_describe(kernel)->required_block[0] ||
        gcnsim_resolve_geometry(kernel, options, &geometry, &ignored) != GCNSIM_OK ||
        (!options->grid_counts_groups && !memcmp(geometry.block, geometry.grid, sizeof geometry.grid)))
        return (struct label){""};
    return sizes_text(geometry.block, options->dimensions);
}
