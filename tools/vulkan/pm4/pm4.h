// The command processor, which executes the PM4 packets that a driver submits to gfx6 to gfx9. Each packet
// has finished before the next starts, so barriers and cache flushes have nothing to do.
#ifndef VULKAN_PM4_PM4_H
#define VULKAN_PM4_PM4_H

#include <gcnsim/driver.h>

struct pm4_dispatch {
    uint32_t first_workgroup[3];
    uint32_t grid[3]; // in work-items, from that workgroup on; never empty
};

struct command_processor;

// A failure ends the submission.
struct pm4_callbacks {
    gcnsim_status (*dispatch)(struct command_processor *processor, const struct pm4_dispatch *dispatch,
                              gcnsim_error *error);
    // The packet is not interpreted. Without this callback, a draw is unsupported.
    gcnsim_status (*draw)(struct command_processor *processor, gcnsim_error *error);
    // Called before DMA copies a range. It may be NULL.
    void (*copy)(struct command_processor *processor, uint64_t to, uint64_t from, uint32_t size);
};

// What is left to execute of an indirect buffer.
struct indirect_buffer {
    uint64_t address;
    uint32_t dwords;
    uint32_t *copy; // if not NULL, the packets are read from here
};

enum { MAX_BUFFER_DEPTH = 2, CLOCK_KHZ = 100000 };

// The caller sets the first three members, and the rest start as zeros.
struct command_processor {
    gcnsim_simulator *simulator; // has the memory
    unsigned generation;         // 6 to 9
    struct pm4_callbacks callbacks;

    gcnsim_driver_registers registers;
    struct indirect_buffer buffers[MAX_BUFFER_DEPTH];
    unsigned depth;         // how many of the buffers are under way; 0 when the processor is idle
    bool is_waiting;        // the last step found the condition of a WAIT_REG_MEM false, and will be repeated
    bool skips_predicated;  // the predicate is false
    uint64_t indirect_base; // of the arguments of indirect dispatches
    uint64_t invocations;   // for pipeline statistics; the dispatch callback counts them
};

void pm4_start(struct command_processor *processor, struct indirect_buffer buffer);

// Executes the next packet. A failure names the packet, and leaves the processor idle.
gcnsim_status pm4_step(struct command_processor *processor, gcnsim_error *error);

// The counter that timestamps read, which runs at CLOCK_KHZ.
uint64_t pm4_clock(void);

#endif
