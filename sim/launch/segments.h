// The memory that a runtime prepares for one launch: kernarg segment, dispatch packet, queue, printf
// buffer and the state of a grid-wide sync.
#ifndef SIM_LAUNCH_SEGMENTS_H
#define SIM_LAUNCH_SEGMENTS_H

#include "sim/loader/code_object.h"
#include "sim/memory/address_space.h"

#include <gcnsim/launch.h>
#include <stdalign.h>

enum { DISPATCH_PACKET_SIZE = 64, QUEUE_SIZE = 256, GRID_SYNC_SIZE = 64 };

// Offsets in hsa_kernel_dispatch_packet_t.
enum {
    PACKET_HEADER = 0,
    PACKET_DIMENSIONS = 2,
    PACKET_BLOCK = 4,
    PACKET_GRID = 12,
    PACKET_SCRATCH_SIZE = 24,
    PACKET_LDS_SIZE = 28,
    PACKET_KERNEL_OBJECT = 32,
    PACKET_KERNARG_ADDRESS = 40,
};

// Everything that is settled about a launch before memory is prepared.
struct launch_plan {
    const gcnsim_kernel *kernel;
    const gcnsim_launch_options *options;
    gcnsim_geometry geometry;
    uint64_t code_base;
    uint64_t dispatch_id;
    uint32_t scratch_size; // per work-item
};

struct segments {
    uint8_t *kernarg;
    size_t kernarg_size;
    size_t missing_argument_size; // how far arguments without metadata fall short of the kernarg size
    uint32_t lds_size;            // static and dynamic
    uint8_t packet[DISPATCH_PACKET_SIZE];
    uint8_t queue[QUEUE_SIZE];
    alignas(8) uint8_t grid_sync[GRID_SYNC_SIZE];
    uint8_t *printf_buffer;
    size_t printf_buffer_size;
};

// `segments` starts zeroed, and is released even after a failure.
gcnsim_status segments_prepare(struct segments *segments, const struct launch_plan *plan,
                               struct address_space *memory, gcnsim_error *error);
void segments_release(struct segments *segments, struct address_space *memory);

// Sets the kernarg segment and the LDS size.
gcnsim_status kernarg_build(struct segments *segments, const struct launch_plan *plan, gcnsim_error *error);

#endif
