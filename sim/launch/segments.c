#include "sim/launch/segments.h"

#include "sim/exec/dispatch.h"
#include "sim/memory/address_map.h"
#include "sim/services/printf_buffer.h"
#include "sim/support/bits.h"
#include "sim/support/error.h"
#include "sim/support/pages.h"

#include <stdlib.h>

// The packet's header says: a kernel dispatch, with acquire and release fences at system scope.
enum { DISPATCH_HEADER = 2 | 2 << 9 | 2 << 11 };

// Offsets in amd_queue_t.
enum { QUEUE_SHARED_APERTURE_HIGH = 0x40, QUEUE_PRIVATE_APERTURE_HIGH = 0x44 };

// Offsets in the device library's mg_info, and then the counters that it points at.
enum {
    SYNC_COUNTERS_ADDRESS = 0,
    SYNC_GRID_COUNT = 12,
    SYNC_ITEM_COUNT = 24,
    SYNC_GROUP_COUNT = 40,
    SYNC_COUNTERS = 48
};

static void fill_packet(struct segments *segments, const struct launch_plan *plan) {
    uint8_t *packet = segments->packet;
    store_bytes(packet + PACKET_HEADER, DISPATCH_HEADER, 2);
    store_bytes(packet + PACKET_DIMENSIONS, plan->options->dimensions, 2);
    for (size_t axis = 0; axis < 3; axis++) {
        store_bytes(packet + PACKET_BLOCK + 2 * axis, plan->geometry.block[axis], 2);
        store_bytes(packet + PACKET_GRID + 4 * axis, plan->geometry.grid[axis], 4);
    }
    store_bytes(packet + PACKET_SCRATCH_SIZE, plan->scratch_size, 4);
    store_bytes(packet + PACKET_LDS_SIZE, segments->lds_size, 4);
    store_bytes(packet + PACKET_KERNEL_OBJECT, plan->code_base + plan->kernel->descriptor_address, 8);
    store_bytes(packet + PACKET_KERNARG_ADDRESS, ADDRESS_KERNARG, 8);
}

static bool map_read_only(struct address_space *memory, uint64_t base, uint8_t *host, size_t size,
                          const char *label) {
    return address_space_map(memory, (struct region){.base = base, .size = size, .host = host}, label);
}

static bool prepare_printf_buffer(struct segments *segments, const gcnsim_code_object *object,
                                  struct address_space *memory) {
    size_t size = code_object_printf_buffer_size(object);
    if (!size)
        return true;
    segments->printf_buffer = pages_allocate(size, PAGES_SPARSE);
    segments->printf_buffer_size = size;
    if (!segments->printf_buffer)
        return false;
    printf_buffer_prepare(segments->printf_buffer, size);
    struct region region = {
        .base = ADDRESS_PRINTF_BUFFER, .size = size, .host = segments->printf_buffer, .writable = true};
    return address_space_map(memory, region, "the printf buffer");
}

// The launch is described as the only grid of a multi-grid launch, so that either kind of sync works.
static bool prepare_grid_sync(struct segments *segments, const struct launch_plan *plan,
                              struct address_space *memory) {
    const uint32_t *grid = plan->geometry.grid;
    uint8_t *sync = segments->grid_sync;
    store_bytes(sync + SYNC_COUNTERS_ADDRESS, ADDRESS_MULTIGRID + SYNC_COUNTERS, 8);
    store_bytes(sync + SYNC_GRID_COUNT, 1, 4);
    store_bytes(sync + SYNC_ITEM_COUNT, (uint64_t)grid[0] * grid[1] * grid[2], 8);
    store_bytes(sync + SYNC_GROUP_COUNT, count_groups(&plan->geometry), 4);
    struct region region = {
        .base = ADDRESS_MULTIGRID, .size = GRID_SYNC_SIZE, .host = sync, .writable = true};
    return address_space_map(memory, region, "the state of the grid-wide sync");
}

gcnsim_status segments_prepare(struct segments *segments, const struct launch_plan *plan,
                               struct address_space *memory, gcnsim_error *error) {
    TRY(kernarg_build(segments, plan, error));
    fill_packet(segments, plan);
    store_bytes(segments->queue + QUEUE_SHARED_APERTURE_HIGH, APERTURE_SHARED >> 32, 4);
    store_bytes(segments->queue + QUEUE_PRIVATE_APERTURE_HIGH, APERTURE_PRIVATE >> 32, 4);
    bool mapped = map_read_only(memory, ADDRESS_KERNARG, segments->kernarg, segments->kernarg_size,
                                "the kernarg segment") &&
                  map_read_only(memory, ADDRESS_DISPATCH_PACKET, segments->packet, DISPATCH_PACKET_SIZE,
                                "the dispatch packet") &&
                  map_read_only(memory, ADDRESS_QUEUE, segments->queue, QUEUE_SIZE, "the queue") &&
                  prepare_printf_buffer(segments, plan->kernel->object, memory) &&
                  (!plan->options->cooperative || prepare_grid_sync(segments, plan, memory));
    return mapped ? GCNSIM_OK : fail_no_memory(error);
}

void segments_release(struct segments *segments, struct address_space *memory) {
    address_space_unmap(memory, ADDRESS_KERNARG);
    address_space_unmap(memory, ADDRESS_DISPATCH_PACKET);
    address_space_unmap(memory, ADDRESS_QUEUE);
    address_space_unmap(memory, ADDRESS_PRINTF_BUFFER);
    address_space_unmap(memory, ADDRESS_MULTIGRID);
    free(segments->kernarg);
    pages_free(segments->printf_buffer, segments->printf_buffer_size);
}
