// The sizes of a launch: checked against the kernel, with a default for the block.
#include "sim/device/run.h"

#include "sim/exec/dispatch.h"
#include "sim/support/error.h"

#include <inttypes.h>

enum { PREFERRED_BLOCK_SIZE = 256 };
#define MAX_GROUP_COUNT 0x1p48

static const char axis_names[] = "xyz";

static uint32_t block_size_limit(const gcnsim_kernel_info *info) {
    bool is_stated = info->max_block_size && info->max_block_size < MAX_BLOCK_SIZE;
    return is_stated ? info->max_block_size : MAX_BLOCK_SIZE;
}

static uint32_t largest_divisor(uint32_t number, uint32_t at_most) {
    while (number % at_most)
        at_most--;
    return at_most;
}

// A 2-D or 3-D grid gets a tile of about 16 by 16, which is what such kernels tend to assume.
static void choose_block(const gcnsim_kernel_info *info, const gcnsim_launch_options *options,
                         gcnsim_geometry *geometry) {
    uint32_t room = (uint32_t)min_u64(block_size_limit(info), PREFERRED_BLOCK_SIZE);
    if (options->grid_counts_groups) {
        geometry->block[0] = room < WAVE_LANES ? room : WAVE_LANES;
        return;
    }
    bool is_tiled = geometry->grid[1] > 1 || geometry->grid[2] > 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t side = axis == 0 && is_tiled && room > 16 ? 16 : room;
        geometry->block[axis] = largest_divisor(geometry->grid[axis], side);
        room /= geometry->block[axis];
    }
}

static gcnsim_status check_block(const gcnsim_kernel_info *info, const uint32_t block[3],
                                 gcnsim_error *error) {
    const uint32_t *required = info->required_block;
    if (required[0] && (block[0] != required[0] || block[1] != required[1] || block[2] != required[2]))
        return fail(error, GCNSIM_ERROR, "the block is %u,%u,%u, but the kernel requires %u,%u,%u", block[0],
                    block[1], block[2], required[0], required[1], required[2]);
    double size = (double)block[0] * block[1] * block[2];
    if (size < 1 || size > block_size_limit(info))
        return fail(error, GCNSIM_ERROR, "the block has %.0f work-items, but the kernel allows 1 to %u", size,
                    block_size_limit(info));
    return GCNSIM_OK;
}

static gcnsim_status size_grid(const gcnsim_kernel_info *info, bool counts_groups, gcnsim_geometry *geometry,
                               gcnsim_error *error) {
    double groups = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t block = geometry->block[axis];
        uint64_t size = (uint64_t)geometry->grid[axis] * (counts_groups ? block : 1);
        if (size > UINT32_MAX)
            return fail(error, GCNSIM_ERROR, "the grid has %" PRIu64 " work-items in %c; the limit is %u",
                        size, axis_names[axis], UINT32_MAX);
        if (info->uniform_blocks && size % block)
            return fail(error, GCNSIM_ERROR,
                        "the grid's %" PRIu64
                        " work-items in %c are not a multiple of the block's %u, and the "
                        "kernel was compiled for uniform workgroups (.uniform_work_group_size)",
                        size, axis_names[axis], block);
        geometry->grid[axis] = (uint32_t)size;
        groups *= groups_along(geometry, axis);
    }
    if (groups > MAX_GROUP_COUNT)
        return fail(error, GCNSIM_ERROR, "the grid has %.0f workgroups; the limit is 2^48", groups);
    return GCNSIM_OK;
}

gcnsim_status resolve_geometry(const gcnsim_kernel_info *info, const gcnsim_launch_options *options,
                               gcnsim_geometry *geometry, gcnsim_error *error) {
    if (options->dimensions < 1 || options->dimensions > 3)
        return fail(error, GCNSIM_ERROR, "a grid has 1 to 3 dimensions, not %u", options->dimensions);
    const uint32_t *block = options->block[0] ? options->block : info->required_block;
    for (unsigned axis = 0; axis < 3; axis++) {
        if (axis >= options->dimensions && options->grid[axis] > 1)
            return fail(error, GCNSIM_ERROR, "the grid has a size in %c, but `dimensions` is %u",
                        axis_names[axis], options->dimensions);
        geometry->grid[axis] = axis < options->dimensions ? options->grid[axis] : 1;
        geometry->block[axis] = block[axis] ? block[axis] : 1;
        if (!geometry->grid[axis])
            return fail(error, GCNSIM_ERROR, "the grid is empty in %c", axis_names[axis]);
    }
    if (!block[0])
        choose_block(info, options, geometry);
    TRY(check_block(info, geometry->block, error));
    return size_grid(info, options->grid_counts_groups, geometry, error);
}

gcnsim_status gcnsim_resolve_geometry(const gcnsim_kernel *kernel, const gcnsim_launch_options *options,
                                      gcnsim_geometry *geometry, gcnsim_error *error) {
    return resolve_geometry(gcnsim_kernel_describe(kernel), options, geometry, error);
}
