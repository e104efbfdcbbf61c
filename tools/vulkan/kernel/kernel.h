// A stand-in for Linux's amdgpu driver, in the process of Mesa's RADV. It has one device, whose memory is a
// simulator's. A submission runs in the call that makes it, unless it has to wait for the host.
#ifndef VULKAN_KERNEL_KERNEL_H
#define VULKAN_KERNEL_KERNEL_H

#include "vulkan/pm4/pm4.h"

struct kernel_options {
    const char *target;
    gcnsim_simulator *simulator;
    bool has_wide_addresses; // the device reaches all of the simulator's addresses, and not only its own
    // These are called with the stand-in locked.
    struct pm4_callbacks callbacks;
    // Gets what the stand-in could not do. The message is empty if a callback has reported the cause.
    void (*report_failure)(gcnsim_status status, const gcnsim_error *error);
};

// The entry points of a Vulkan driver, from <vulkan/vk_icd.h>.
struct radv {
    void *negotiate_version, *find_instance_function, *find_physical_device_function;
};

// Starts the stand-in, and loads RADV so that it sees no other device. Call it once.
gcnsim_status load_radv(const struct kernel_options *options, struct radv *radv, gcnsim_error *error);

// Says that the memory which this thread allocates next is the application's, and how much of it was asked
// for. A NULL label takes that back. The label must last until then.
void label_next_allocation(const char *label, uint64_t size);

// Visits the mapped memory that the driver has allocated for itself. Call it from a callback.
void list_driver_memory(void (*visit)(const gcnsim_buffer *buffer, void *context), void *context);

struct memory_place {
    const char *label; // NULL if the address is in no allocation of the application
    uint64_t offset;
    bool is_host_visible;
};

// Call it from a callback.
struct memory_place locate_memory(uint64_t address);

// Goes on with a submission that waits for the host to write to memory.
void resume_submissions(void);

// Calls `finish` once no submission is running, unless the process is ending from within one.
void stop_kernel(void (*finish)(void));

#endif
