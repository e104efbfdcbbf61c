// The ways to launch a kernel.
#include "hip/launch.h"

#include "hip/device.h"
#include "hip/stream.h"
#include "hip/watch.h"

#include <gcnsim/occupancy.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NESTED_LAUNCHES = 16, MOST_ARGUMENT_BYTES = 4096 };

static hipError_t check_sizes(const struct symbol *symbol, const struct launch *launch,
                              const gcnsim_launch_options *options) {
    const gcnsim_kernel_info *info = gcnsim_kernel_describe(symbol->kernel);
    const uint32_t *block = options->block;
    double block_size = (double)block[0] * block[1] * block[2];
    if (block_size < 1 || block_size > MAX_BLOCK_SIZE)
        return explain(hipErrorInvalidConfiguration, "%s: a block has 1 to %d threads, not %u by %u by %u",
                       info->plain_name, MAX_BLOCK_SIZE, block[0], block[1], block[2]);
    gcnsim_geometry geometry;
    gcnsim_error error;
    if (gcnsim_resolve_geometry(symbol->kernel, options, &geometry, &error))
        return explain(block_size > info->max_block_size ? hipErrorLaunchFailure
                                                         : hipErrorInvalidConfiguration,
                       "%s: %s", info->plain_name, error.message);
    uint32_t lds_size = device_info().lds_size;
    if (launch->dynamic_lds_size > lds_size || launch->dynamic_lds_size + info->lds_size > lds_size)
        return explain(hipErrorInvalidValue, "%s: %zu dynamic and %u static bytes of shared memory exceed %u",
                       info->plain_name, launch->dynamic_lds_size, info->lds_size, lds_size);
    if (!launch->is_cooperative)
        return hipSuccess;
    double blocks = (double)launch->grid.x * launch->grid.y * launch->grid.z;
    unsigned most = COMPUTE_UNITS *
                    gcnsim_kernel_occupancy(symbol->kernel, (uint32_t)block_size, options->dynamic_lds_size)
                        .groups_per_unit;
    if (blocks > most)
        return explain(hipErrorCooperativeLaunchTooLarge, "%s: the device holds %u blocks at once, not %.0f",
                       info->plain_name, most, blocks);
    return hipSuccess;
}

static hipError_t read_extra(void **extra, const uint8_t **buffer, size_t *size) {
    for (; (uintptr_t)extra[0] != EXTRA_END; extra += 2) {
        REQUIRE_VALID(((uintptr_t)extra[0] == EXTRA_BUFFER || (uintptr_t)extra[0] == EXTRA_BUFFER_SIZE) &&
                      extra[1]);
        if ((uintptr_t)extra[0] == EXTRA_BUFFER)
            *buffer = extra[1];
        else
            *size = *(const size_t *)extra[1];
    }
    return hipSuccess;
}

// `arguments` has room for one more than the parameters. As in HIP, the metadata says how much of a buffer is
// read, whatever size the program states.
static hipError_t gather_arguments(const struct symbol *symbol, const struct launch *launch,
                                   gcnsim_argument *arguments, size_t *count) {
    const gcnsim_kernel_info *info = gcnsim_kernel_describe(symbol->kernel);
    const uint8_t *buffer = NULL;
    size_t size = 0;
    REQUIRE_VALID(!launch->arguments || !launch->extra);
    if (launch->extra)
        HIP_TRY(read_extra(launch->extra, &buffer, &size));
    if (!info->has_metadata && launch->arguments)
        return explain(hipErrorInvalidValue, "%s has no metadata, so its arguments must come in one buffer",
                       info->plain_name);
    *count = info->has_metadata ? info->parameter_count : buffer != NULL;
    arguments[0] = (gcnsim_argument){buffer, size};
    for (size_t i = 0; i < info->parameter_count; i++) {
        const gcnsim_parameter *parameter = &info->parameters[i];
        const void *bytes = buffer              ? buffer + parameter->offset
                            : launch->arguments ? launch->arguments[i]
                                                : NULL;
        if (!bytes)
            return explain(hipErrorInvalidValue, "%s: argument %zu is missing", info->plain_name, i);
        arguments[i] = (gcnsim_argument){bytes, parameter->size};
    }
    return hipSuccess;
}

static hipError_t launch_with(const struct symbol *symbol, const struct launch *launch,
                              gcnsim_argument *arguments) {
    gcnsim_launch_options options = runtime.launch_defaults;
    memcpy(options.grid, &launch->grid, sizeof options.grid);
    memcpy(options.block, &launch->block, sizeof options.block);
    for (int axis = 0; axis < 3 && launch->grid_counts_work_items; axis++)
        if (options.grid[axis] && options.grid[axis] < options.block[axis])
            options.block[axis] = options.grid[axis];
    options.dimensions = 3;
    options.grid_counts_groups = !launch->grid_counts_work_items;
    options.dynamic_lds_size = (uint32_t)launch->dynamic_lds_size;
    options.cooperative = launch->is_cooperative;
    options.arguments = arguments;
    if (!gcnsim_kernel_describe(symbol->kernel)->uses_dynamic_stack &&
        !runtime.process.settings.launch.stack_size)
        options.stack_size = 0;
    HIP_TRY(check_stream(launch->stream));
    HIP_TRY(check_sizes(symbol, launch, &options));
    HIP_TRY(gather_arguments(symbol, launch, arguments, &options.argument_count));
    if (launch->start_event)
        HIP_TRY(hipEventRecord(launch->start_event, launch->stream));
    HIP_TRY(run_watched(symbol, &options));
    return launch->stop_event ? hipEventRecord(launch->stop_event, launch->stream) : hipSuccess;
}

hipError_t launch_symbol(const struct symbol *symbol, const struct launch *launch) {
    gcnsim_argument *arguments =
        allocate(gcnsim_kernel_describe(symbol->kernel)->parameter_count + 1, sizeof *arguments);
    hipError_t result = launch_with(symbol, launch, arguments);
    free(arguments);
    return result;
}

static hipError_t launch_handle(enum handle_kind kind, const void *handle, struct launch launch) {
    // Programs ask hipGetLastError about a launch, and before ROCm 7 no earlier failure shows there.
    if (runtime.release < 7)
        set_last_error(hipSuccess);
    struct symbol *symbol;
    HIP_TRY(find_kernel(kind, handle, &symbol));
    return launch_symbol(symbol, &launch);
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

hipError_t hipExtLaunchMultiKernelMultiDevice(const struct hip_launch_parameters *list, int count) {
    BEGIN_CALL;
    REQUIRE_VALID(list && count == 1);
    return hipLaunchKernel(list->func, list->gridDim, list->blockDim, list->args, list->sharedMem,
                           list->stream);
}

hipError_t hipLaunchCooperativeKernelMultiDevice(const struct hip_launch_parameters *list, int count) {
    BEGIN_CALL;
    REQUIRE_VALID(list && count == 1 && list->sharedMem <= UINT32_MAX);
    return hipLaunchCooperativeKernel(list->func, list->gridDim, list->blockDim, list->args,
                                      (unsigned)list->sharedMem, list->stream);
}

hipError_t hipModuleLaunchKernel(const void *function, unsigned x, unsigned y, unsigned z, unsigned block_x,
                                 unsigned block_y, unsigned block_z, unsigned lds_size, void *stream,
                                 void **arguments, void **extra) {
    BEGIN_CALL;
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
                                                       unsigned count) {
    BEGIN_CALL;
    REQUIRE_VALID(list && count == 1);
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
    void *extra[] = {(void *)EXTRA_BUFFER, configuration.argument_bytes, (void *)EXTRA_END};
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
