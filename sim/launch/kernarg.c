// The kernarg segment: the caller's arguments, then the hidden ones that describe the launch.
#include "sim/launch/segments.h"
#include "sim/memory/address_map.h"
#include "sim/services/printf_buffer.h"
#include "sim/support/bits.h"
#include "sim/support/error.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_KERNARG_SIZE = 1 << 20,
    KERNARG_PADDING = 64, // compilers widen loads past the last argument
    MAX_NATURAL_ALIGNMENT = 16,
    LOCAL_POINTER_SIZE = 4,
};

// Where compilers put hidden arguments, counted from the end of the others, for files without metadata.
enum { HIDDEN_SIZE_V4 = 56, HIDDEN_SIZE_V5 = 256 };
static const struct hidden_argument hidden_v4[] = {
    {HIDDEN_GLOBAL_OFFSET_X, 0, 8}, {HIDDEN_GLOBAL_OFFSET_Y, 8, 8}, {HIDDEN_GLOBAL_OFFSET_Z, 16, 8}};
static const struct hidden_argument hidden_v5[] = {
    {HIDDEN_BLOCK_COUNT_X, 0, 4},      {HIDDEN_BLOCK_COUNT_Y, 4, 4},    {HIDDEN_BLOCK_COUNT_Z, 8, 4},
    {HIDDEN_GROUP_SIZE_X, 12, 2},      {HIDDEN_GROUP_SIZE_Y, 14, 2},    {HIDDEN_GROUP_SIZE_Z, 16, 2},
    {HIDDEN_REMAINDER_X, 18, 2},       {HIDDEN_REMAINDER_Y, 20, 2},     {HIDDEN_REMAINDER_Z, 22, 2},
    {HIDDEN_GLOBAL_OFFSET_X, 40, 8},   {HIDDEN_GLOBAL_OFFSET_Y, 48, 8}, {HIDDEN_GLOBAL_OFFSET_Z, 56, 8},
    {HIDDEN_GRID_DIMS, 64, 2},         {HIDDEN_HOSTCALL_BUFFER, 80, 8}, {HIDDEN_HEAP, 96, 8},
    {HIDDEN_DYNAMIC_LDS_SIZE, 120, 4}, {HIDDEN_PRIVATE_BASE, 192, 4},   {HIDDEN_SHARED_BASE, 196, 4},
    {HIDDEN_QUEUE_PTR, 200, 8},
};

static uint64_t hidden_value(const struct segments *segments, const struct launch_plan *plan,
                             enum hidden_kind kind) {
    const uint32_t *grid = plan->geometry.grid;
    const uint32_t *block = plan->geometry.block;
    switch (kind) {
    case HIDDEN_GLOBAL_OFFSET_X:
    case HIDDEN_GLOBAL_OFFSET_Y:
    case HIDDEN_GLOBAL_OFFSET_Z: return plan->options->offset[kind - HIDDEN_GLOBAL_OFFSET_X];
    case HIDDEN_BLOCK_COUNT_X:
    case HIDDEN_BLOCK_COUNT_Y:
    case HIDDEN_BLOCK_COUNT_Z: return grid[kind - HIDDEN_BLOCK_COUNT_X] / block[kind - HIDDEN_BLOCK_COUNT_X];
    case HIDDEN_GROUP_SIZE_X:
    case HIDDEN_GROUP_SIZE_Y:
    case HIDDEN_GROUP_SIZE_Z: return block[kind - HIDDEN_GROUP_SIZE_X];
    case HIDDEN_REMAINDER_X:
    case HIDDEN_REMAINDER_Y:
    case HIDDEN_REMAINDER_Z: return grid[kind - HIDDEN_REMAINDER_X] % block[kind - HIDDEN_REMAINDER_X];
    case HIDDEN_GRID_DIMS: return plan->options->dimensions;
    case HIDDEN_DYNAMIC_LDS_SIZE: return segments->lds_size - plan->kernel->info.lds_size;
    case HIDDEN_PRIVATE_BASE: return APERTURE_PRIVATE >> 32;
    case HIDDEN_SHARED_BASE: return APERTURE_SHARED >> 32;
    case HIDDEN_QUEUE_PTR: return ADDRESS_QUEUE;
    case HIDDEN_PRINTF_BUFFER:
        return code_object_printf_buffer_size(plan->kernel->object) ? ADDRESS_PRINTF_BUFFER : 0;
    case HIDDEN_HOSTCALL_BUFFER: return ADDRESS_HOSTCALL_BUFFER;
    case HIDDEN_HEAP: return ADDRESS_DEVICE_HEAP;
    case HIDDEN_DEFAULT_QUEUE:
    case HIDDEN_COMPLETION_ACTION: return ADDRESS_DEVICE_QUEUE;
    case HIDDEN_MULTIGRID_SYNC: return plan->options->cooperative ? ADDRESS_MULTIGRID : 0;
    }
    return 0;
}

static void store_hidden(struct segments *segments, const struct launch_plan *plan, size_t base,
                         const struct hidden_argument *hidden, size_t count) {
    for (size_t i = 0; i < count; i++)
        store_bytes(segments->kernarg + base + hidden[i].offset, hidden_value(segments, plan, hidden[i].kind),
                    hidden[i].size);
}

// Without metadata, only the segment's size tells that hidden arguments follow the given ones.
static void store_implied_hidden(struct segments *segments, const struct launch_plan *plan,
                                 size_t given_size) {
    size_t base = round_up(given_size, 8);
    bool is_v5 = code_object_version(plan->kernel->object) >= 5;
    if (plan->kernel->info.kernarg_size == base + (is_v5 ? HIDDEN_SIZE_V5 : HIDDEN_SIZE_V4))
        store_hidden(segments, plan, base, is_v5 ? hidden_v5 : hidden_v4,
                     is_v5 ? COUNT_OF(hidden_v5) : COUNT_OF(hidden_v4));
    else if (plan->kernel->info.kernarg_size > base)
        segments->missing_argument_size = plan->kernel->info.kernarg_size - given_size;
}

// Describes an argument that has no metadata. It follows offset `end`, at its natural alignment.
static gcnsim_parameter natural_parameter(const gcnsim_argument *argument, size_t end) {
    size_t size = argument->bytes ? min_u64(argument->size, MAX_KERNARG_SIZE + 1) : LOCAL_POINTER_SIZE;
    size_t alignment = size ? min_u64(size & -size, MAX_NATURAL_ALIGNMENT) : 1;
    return (gcnsim_parameter){.kind = argument->bytes ? GCNSIM_PARAMETER_VALUE : GCNSIM_PARAMETER_LOCAL,
                              .offset = (uint32_t)round_up(end, alignment),
                              .size = (uint32_t)size,
                              .pointee_align = MAX_NATURAL_ALIGNMENT};
}

static size_t natural_size(const gcnsim_launch_options *options) {
    size_t end = 0;
    for (size_t i = 0; i < options->argument_count && end <= MAX_KERNARG_SIZE; i++) {
        gcnsim_parameter parameter = natural_parameter(&options->arguments[i], end);
        end = (size_t)parameter.offset + parameter.size;
    }
    return end;
}

static gcnsim_status check_argument(size_t index, const gcnsim_parameter *parameter,
                                    const gcnsim_argument *argument, gcnsim_error *error) {
    bool is_local = parameter->kind == GCNSIM_PARAMETER_LOCAL;
    if (is_local != !argument->bytes)
        return fail(error, GCNSIM_ERROR, "argument %zu is %s local pointer", index, is_local ? "a" : "no");
    if (!is_local && argument->size != parameter->size)
        return fail(error, GCNSIM_ERROR, "argument %zu takes %u bytes, not %zu", index, parameter->size,
                    argument->size);
    return GCNSIM_OK;
}

static gcnsim_status store_arguments(struct segments *segments, const struct launch_plan *plan,
                                     gcnsim_error *error) {
    const gcnsim_kernel_info *info = &plan->kernel->info;
    // A kernel finds unnamed dynamic LDS right after its static LDS, so local pointers come after both.
    uint64_t lds_end = (uint64_t)info->lds_size + plan->options->dynamic_lds_size;
    size_t end = 0;
    for (size_t i = 0; i < plan->options->argument_count; i++) {
        const gcnsim_argument *argument = &plan->options->arguments[i];
        gcnsim_parameter parameter =
            info->has_metadata ? info->parameters[i] : natural_parameter(argument, end);
        TRY(check_argument(i, &parameter, argument, error));
        if (argument->bytes) {
            memcpy(segments->kernarg + parameter.offset, argument->bytes, parameter.size);
        } else {
            lds_end = round_up(lds_end, max_u64(parameter.pointee_align, 4));
            store_bytes(segments->kernarg + parameter.offset, lds_end, min_u64(parameter.size, 8));
            lds_end += min_u64(argument->size, UINT32_MAX);
        }
        end = (size_t)parameter.offset + parameter.size;
    }
    const struct isa_target *target = code_object_target(plan->kernel->object);
    if (lds_end > target->lds_bytes)
        return fail(error, GCNSIM_ERROR,
                    "a workgroup needs %" PRIu64 " bytes of LDS (%u static), but %s has %u", lds_end,
                    info->lds_size, target->name, target->lds_bytes);
    segments->lds_size = (uint32_t)lds_end;
    return GCNSIM_OK;
}

gcnsim_status kernarg_build(struct segments *segments, const struct launch_plan *plan, gcnsim_error *error) {
    const gcnsim_kernel_info *info = &plan->kernel->info;
    if (info->has_metadata && plan->options->argument_count != info->parameter_count)
        return fail(error, GCNSIM_ERROR, "the kernel takes %zu argument%s, not %zu", info->parameter_count,
                    info->parameter_count == 1 ? "" : "s", plan->options->argument_count);
    const gcnsim_argument *raw = &plan->options->kernarg;
    size_t given_size = max_u64(info->has_metadata ? 0 : natural_size(plan->options), raw->size);
    size_t size = max_u64(info->kernarg_size, given_size);
    if (size > MAX_KERNARG_SIZE)
        return fail(error, GCNSIM_ERROR, "the arguments take %zu bytes; the limit is %d", size,
                    MAX_KERNARG_SIZE);
    segments->kernarg_size = round_up(size + 1, KERNARG_PADDING);
    segments->kernarg = calloc(segments->kernarg_size, 1);
    if (!segments->kernarg)
        return fail_no_memory(error);
    if (raw->bytes)
        memcpy(segments->kernarg, raw->bytes, raw->size);
    TRY(store_arguments(segments, plan, error));
    if (info->has_metadata)
        store_hidden(segments, plan, 0, plan->kernel->hidden, plan->kernel->hidden_count);
    else
        store_implied_hidden(segments, plan, given_size);
    return GCNSIM_OK;
}
