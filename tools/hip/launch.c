// The ways to launch a kernel.
#include "hip/launch.h"

#include "hip/device.h"
#include "hip/graph/capture.h"
#include "sim/support/bits.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NESTED_LAUNCHES = 16, MOST_ARGUMENT_BYTES = 4096 };

static double volume_of(struct hip_dim3 size) {
    return (double)size.x * size.y * size.z;
}

static hipError_t check_shape(const char *name, enum handle_kind kind, const struct launch *launch) {
    struct hip_dim3 grid = launch->grid, block = launch->block;
    bool is_empty =
        !volume_of(grid) || (!volume_of(block) && (!launch->grid_counts_work_items || runtime.release == 5));
    if (is_empty)
        return explain(runtime.release < 7 ? hipErrorInvalidValue : hipErrorInvalidConfiguration,
                       "%s: a grid of %u by %u by %u, with blocks of %u by %u by %u, is empty", name, grid.x,
                       grid.y, grid.z, block.x, block.y, block.z);
    bool is_invalid_value =
        runtime.release == 6 && volume_of(block) && !(launch->is_cooperative && kind == HANDLE_HOST_FUNCTION);
    if (!volume_of(block) || volume_of(block) > MAX_BLOCK_SIZE)
        return explain(is_invalid_value ? hipErrorInvalidValue : hipErrorInvalidConfiguration,
                       "%s: a block has 1 to %d threads, not %u by %u by %u", name, MAX_BLOCK_SIZE, block.x,
                       block.y, block.z);
    return hipSuccess;
}

static hipError_t check_resources(const struct symbol *symbol, const struct launch *launch,
                                  const gcnsim_launch_options *options) {
    const gcnsim_kernel_info *info = gcnsim_kernel_describe(symbol->kernel);
    double block_size = volume_of(launch->block);
    gcnsim_geometry geometry;
    gcnsim_error error;
    if (gcnsim_resolve_geometry(symbol->kernel, options, &geometry, &error))
        return explain(block_size > info->max_block_size ? hipErrorLaunchFailure
                       : launch->grid_counts_work_items  ? hipErrorInvalidValue
                                                         : hipErrorInvalidConfiguration,
                       "%s: %s", info->plain_name, error.message);
    uint32_t lds_size = device_info().lds_size;
    if (launch->dynamic_lds_size > lds_size || launch->dynamic_lds_size + info->lds_size > lds_size)
        return explain(launch->is_cooperative && symbol->kind == HANDLE_HOST_FUNCTION
                           ? hipErrorCooperativeLaunchTooLarge
                           : hipErrorInvalidValue,
                       "%s: %zu dynamic and %u static bytes of shared memory exceed %u", info->plain_name,
                       launch->dynamic_lds_size, info->lds_size, lds_size);
    if (!launch->is_cooperative)
        return hipSuccess;
    int most = COMPUTE_UNITS * blocks_per_unit(symbol->kernel, (int)block_size, launch->dynamic_lds_size);
    if (volume_of(launch->grid) > most)
        return explain(hipErrorCooperativeLaunchTooLarge, "%s: the device holds %d blocks at once, not %.0f",
                       info->plain_name, most, volume_of(launch->grid));
    return hipSuccess;
}

// HIP takes the entries in this order only.
static hipError_t read_extra(void **extra, const uint8_t **buffer, size_t *size) {
    if ((uintptr_t)extra[0] != EXTRA_BUFFER || (uintptr_t)extra[2] != EXTRA_BUFFER_SIZE ||
        (uintptr_t)extra[4] != EXTRA_END)
        return explain(
            runtime.release == 5 ? hipErrorNotInitialized : hipErrorInvalidValue,
            "'extra' must have HIP_LAUNCH_PARAM_BUFFER_POINTER, _BUFFER_SIZE and _END, in that order");
    *buffer = extra[1];
    *size = extra[3] ? *(const size_t *)extra[3] : 0;
    return hipSuccess;
}

static const void *find_argument(const struct launch *launch, const uint8_t *buffer,
                                 const gcnsim_parameter *parameters, size_t index) {
    return buffer ? buffer + parameters[index].offset : launch->arguments ? launch->arguments[index] : NULL;
}

// As in HIP, the metadata says how much of a buffer is read, whatever size the program states.
static hipError_t copy_arguments(struct work *work, const gcnsim_kernel_info *info,
                                 const struct launch *launch) {
    const uint8_t *buffer = NULL;
    size_t size = 0;
    REQUIRE_VALID(!launch->arguments || !launch->extra);
    if (launch->extra)
        HIP_TRY(read_extra(launch->extra, &buffer, &size));
    if (!info->has_metadata && launch->arguments)
        return explain(hipErrorInvalidValue, "%s has no metadata, so its arguments must come in one buffer",
                       info->plain_name);
    work->size = info->has_metadata || !buffer ? 0 : size;
    REQUIRE_VALID(work->size <= UINT32_MAX);
    for (size_t i = 0; i < info->parameter_count; i++) {
        if (!find_argument(launch, buffer, info->parameters, i))
            return explain(hipErrorInvalidValue, "%s: argument %zu is missing", info->plain_name, i);
        work->size = max_u64(work->size, (uint64_t)info->parameters[i].offset + info->parameters[i].size);
    }
    uint8_t *bytes = work->bytes = allocate(work->size + 1, 1);
    if (!info->has_metadata && buffer)
        memcpy(bytes, buffer, size);
    for (size_t i = 0; i < info->parameter_count; i++)
        memcpy(bytes + info->parameters[i].offset, find_argument(launch, buffer, info->parameters, i),
               info->parameters[i].size);
    return hipSuccess;
}

static gcnsim_launch_options options_for(const gcnsim_kernel_info *info, const struct launch *launch) {
    gcnsim_launch_options options = runtime.launch_defaults;
    memcpy(options.grid, &launch->grid, sizeof options.grid);
    memcpy(options.block, &launch->block, sizeof options.block);
    for (int axis = 0; axis < 3 && launch->grid_counts_work_items; axis++)
        if (options.grid[axis] < options.block[axis])
            options.block[axis] = options.grid[axis];
    options.dimensions = 3;
    options.grid_counts_groups = !launch->grid_counts_work_items;
    options.dynamic_lds_size = (uint32_t)launch->dynamic_lds_size;
    options.cooperative = launch->is_cooperative;
    if (!info->uses_dynamic_stack && !runtime.process.settings.launch.stack_size)
        options.stack_size = 0;
    return options;
}

hipError_t prepare_launch(struct work *work, enum handle_kind kind, const void *handle,
                          const struct launch *launch) {
    struct symbol *symbol;
    HIP_TRY(find_kernel(kind, handle, &symbol));
    const gcnsim_kernel_info *info = gcnsim_kernel_describe(symbol->kernel);
    *work = new_work(WORK_LAUNCH);
    work->launch = (struct launch_work){kind, handle, options_for(info, launch)};
    HIP_TRY(check_shape(info->plain_name, kind, launch));
    HIP_TRY(check_resources(symbol, launch, &work->launch.options));
    return copy_arguments(work, info, launch);
}

// In a capture, a launch's events are for timing and become nodes.
static hipError_t record_launch_event(const void *handle, struct stream *stream) {
    struct event *event = find_handle(HANDLE_EVENT, handle);
    return !event            ? hipSuccess
           : stream->capture ? capture_event_node(stream, NODE_EVENT_RECORD, event)
                             : record_event(event, stream);
}

static hipError_t launch_handle(enum handle_kind kind, const void *handle, struct launch launch) {
    let_callbacks_finish();
    struct stream *stream;
    struct work work;
    HIP_TRY(find_stream_or(launch.stream, &stream,
                           launch.is_cooperative && kind == HANDLE_HOST_FUNCTION ? hipErrorContextIsDestroyed
                                                                                 : hipErrorInvalidValue));
    REQUIRE_VALID(!launch.start_event || find_handle(HANDLE_EVENT, launch.start_event));
    REQUIRE_VALID(!launch.stop_event || find_handle(HANDLE_EVENT, launch.stop_event));
    HIP_TRY(prepare_launch(&work, kind, handle, &launch));
    record_launch_event(launch.start_event, stream); // if it fails, so does the launch
    HIP_TRY(submit(stream, work));
    return record_launch_event(launch.stop_event, stream);
}

hipError_t hipExtLaunchKernel(const void *stub, struct hip_dim3 grid, struct hip_dim3 block, void **arguments,
                              size_t lds_size, void *stream, void *start_event, void *stop_event) {
    BEGIN_CALL;
    return launch_handle(HANDLE_HOST_FUNCTION, stub,
                         (struct launch){grid, block, false, false, lds_size, stream, start_event, stop_event,
                                         arguments, NULL});
}

hipError_t hipLaunchKernel(const void *stub, struct hip_dim3 grid, struct hip_dim3 block, void **arguments,
                           size_t lds_size, void *stream) {
    BEGIN_CALL;
    return hipExtLaunchKernel(stub, grid, block, arguments, lds_size, stream, NULL, NULL);
}

hipError_t hipLaunchCooperativeKernel(const void *stub, struct hip_dim3 grid, struct hip_dim3 block,
                                      void **arguments, unsigned lds_size, void *stream) {
    BEGIN_CALL;
    return launch_handle(HANDLE_HOST_FUNCTION, stub,
                         (struct launch){grid, block, .is_cooperative = true, .dynamic_lds_size = lds_size,
                                         .stream = stream, .arguments = arguments});
}

hipError_t hipExtLaunchMultiKernelMultiDevice(const struct hip_launch_parameters *list, int count,
                                              unsigned flags) {
    BEGIN_CALL;
    REQUIRE_VALID(list && count == 1 && flags <= MULTI_DEVICE_FLAGS);
    return hipLaunchKernel(list->func, list->gridDim, list->blockDim, list->args, list->sharedMem,
                           list->stream);
}

hipError_t hipLaunchCooperativeKernelMultiDevice(const struct hip_launch_parameters *list, int count,
                                                 unsigned flags) {
    BEGIN_CALL;
    REQUIRE_VALID(list && count == 1 && flags <= MULTI_DEVICE_FLAGS && list->sharedMem <= UINT32_MAX);
    return hipLaunchCooperativeKernel(list->func, list->gridDim, list->blockDim, list->args,
                                      (unsigned)list->sharedMem, list->stream);
}

hipError_t hipModuleLaunchKernel(const void *function, unsigned x, unsigned y, unsigned z, unsigned block_x,
                                 unsigned block_y, unsigned block_z, unsigned lds_size, void *stream,
                                 void **arguments, void **extra) {
    BEGIN_CALL;
    if (runtime.release > 5 && (x > INT_MAX || y > MAX_GRID_SIDE || z > MAX_GRID_SIDE))
        return explain(hipErrorInvalidValue, "a grid has at most %d by %d by %d blocks", INT_MAX,
                       MAX_GRID_SIDE, MAX_GRID_SIDE);
    return launch_handle(HANDLE_FUNCTION, function,
                         (struct launch){{x, y, z},
                                         {block_x, block_y, block_z},
                                         .dynamic_lds_size = lds_size,
                                         .stream = stream,
                                         .arguments = arguments,
                                         .extra = extra});
}

hipError_t hipModuleLaunchCooperativeKernel(const void *function, unsigned x, unsigned y, unsigned z,
                                            unsigned block_x, unsigned block_y, unsigned block_z,
                                            unsigned lds_size, void *stream, void **arguments) {
    BEGIN_CALL;
    return launch_handle(HANDLE_FUNCTION, function,
                         (struct launch){{x, y, z},
                                         {block_x, block_y, block_z},
                                         .is_cooperative = true,
                                         .dynamic_lds_size = lds_size,
                                         .stream = stream,
                                         .arguments = arguments});
}

hipError_t hipModuleLaunchCooperativeKernelMultiDevice(const struct hip_function_launch_parameters *list,
                                                       unsigned count, unsigned flags) {
    BEGIN_CALL;
    REQUIRE_VALID(list && count == 1 && flags <= MULTI_DEVICE_FLAGS);
    REQUIRE(list->hStream, hipErrorInvalidHandle);
    return hipModuleLaunchCooperativeKernel(list->function, list->grid.x, list->grid.y, list->grid.z,
                                            list->block.x, list->block.y, list->block.z, list->sharedMemBytes,
                                            list->hStream, list->kernelParams);
}

hipError_t hipExtModuleLaunchKernel(const void *function, unsigned x, unsigned y, unsigned z,
                                    unsigned block_x, unsigned block_y, unsigned block_z, size_t lds_size,
                                    void *stream, void **arguments, void **extra, void *start_event,
                                    void *stop_event) {
    BEGIN_CALL;
    return launch_handle(HANDLE_FUNCTION, function,
                         (struct launch){{x, y, z},
                                         {block_x, block_y, block_z},
                                         true,
                                         false,
                                         lds_size,
                                         stream,
                                         start_event,
                                         stop_event,
                                         arguments,
                                         extra});
}

// The settings of <<<...>>> are kept here until the kernel's stub takes them. They form a stack, since
// evaluating an argument may launch another kernel.
static _Thread_local struct configuration {
    struct launch launch;
    uint8_t *argument_bytes; // from hipSetupArgument
} configurations[MOST_NESTED_LAUNCHES];
static _Thread_local unsigned configuration_count;

hipError_t hipConfigureCall(struct hip_dim3 grid, struct hip_dim3 block, size_t lds_size, void *stream) {
    BEGIN_CALL;
    if (configuration_count == MOST_NESTED_LAUNCHES)
        return explain(hipErrorInvalidConfiguration, "%d launches are configured and have not been made",
                       MOST_NESTED_LAUNCHES);
    configurations[configuration_count++] =
        (struct configuration){.launch = {grid, block, .dynamic_lds_size = lds_size, .stream = stream}};
    return hipSuccess;
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): the name is HIP's
hipError_t __hipPopCallConfiguration(struct hip_dim3 *grid, struct hip_dim3 *block, size_t *lds_size,
                                     void **stream) {
    bool has_one = configuration_count > 0;
    struct configuration last = has_one ? configurations[--configuration_count] : (struct configuration){0};
    free(last.argument_bytes);
    *grid = last.launch.grid;
    *block = last.launch.block;
    *lds_size = last.launch.dynamic_lds_size;
    *stream = last.launch.stream;
    return has_one ? hipSuccess : failure(hipErrorMissingConfiguration);
}

hipError_t hipSetupArgument(const void *argument, size_t size, size_t offset) {
    REQUIRE(configuration_count, hipErrorMissingConfiguration);
    REQUIRE_VALID(argument && size <= MOST_ARGUMENT_BYTES && offset <= MOST_ARGUMENT_BYTES - size);
    uint8_t **bytes = &configurations[configuration_count - 1].argument_bytes;
    if (!*bytes)
        *bytes = allocate(MOST_ARGUMENT_BYTES, 1);
    memcpy(*bytes + offset, argument, size);
    return hipSuccess;
}

static hipError_t launch_configured(const void *stub, struct configuration configuration) {
    struct symbol *symbol;
    HIP_TRY(find_kernel(HANDLE_HOST_FUNCTION, stub, &symbol));
    const gcnsim_kernel_info *info = gcnsim_kernel_describe(symbol->kernel);
    for (size_t i = 0; i < info->parameter_count; i++)
        REQUIRE_VALID(info->parameters[i].offset + info->parameters[i].size <= MOST_ARGUMENT_BYTES);
    void *extra[] = {(void *)EXTRA_BUFFER, configuration.argument_bytes, (void *)EXTRA_BUFFER_SIZE, NULL,
                     (void *)EXTRA_END};
    configuration.launch.extra = configuration.argument_bytes ? extra : NULL;
    return launch_handle(HANDLE_HOST_FUNCTION, stub, configuration.launch);
}

hipError_t hipLaunchByPtr(const void *stub) {
    BEGIN_CALL;
    REQUIRE(configuration_count, hipErrorMissingConfiguration);
    struct configuration last = configurations[--configuration_count];
    hipError_t result = launch_configured(stub, last);
    free(last.argument_bytes);
    return result;
}
