// What the parts of the stand-in share. They run with `kernel.lock` held.
#ifndef VULKAN_KERNEL_INTERNAL_H
#define VULKAN_KERNEL_INTERNAL_H

#include "host/base/failure.h"
#include "vulkan/kernel/kernel.h"

#include <amdgpu_drm.h>
#include <errno.h>
#include <pthread.h>

struct chip {
    const char *target;
    unsigned generation;
    uint32_t family, external_revision;
    uint16_t pci_id;
};

struct kernel {
    struct kernel_options options;
    const struct chip *chip;
    int file; // stands for the device node, and holds the memory of all buffer objects
    pthread_mutex_t lock;
    pthread_cond_t change; // of a fence
    // Submissions are numbered from 1 and finish in order, so a number serves as a fence.
    uint64_t submitted, finished;
};

extern struct kernel kernel;

// Each handles the ioctl whose structure `data` points to, and returns 0 or an errno value.
typedef int ioctl_handler(void *data);

// The structures carry pointers as 64-bit numbers.
static inline void *user_pointer(uint64_t number) {
    return (void *)(uintptr_t)number;
}

// Reports a request that a real driver would serve, and returns the errno value for it.
int refuse_request(const char *what);

// ioctl.c
gcnsim_status start_kernel(const struct kernel_options *options, gcnsim_error *error);
bool is_device_file(int file);
int serve_ioctl(unsigned long request, void *data);

// chip.c
gcnsim_status find_chip(const char *target, const struct chip **chip, gcnsim_error *error);
ioctl_handler query_info;

// memory.c
ioctl_handler create_buffer, create_user_buffer, close_buffer, find_buffer_offset, change_mapping;

// submit.c
ioctl_handler manage_context, submit, wait_for_submission;
void run_submissions(void);

// Releases the lock until a fence may have changed. Returns false once the deadline has passed, which is in
// nanoseconds of CLOCK_MONOTONIC.
bool wait_for_change(uint64_t deadline);

// sync.c
ioctl_handler create_syncobj, destroy_syncobj, reset_syncobjs, signal_syncobjs, signal_points, query_points;
ioctl_handler wait_for_syncobjs, wait_for_points, transfer_fence, export_sync_file, import_sync_file;

// Gives a point of a sync object the fence of a submission. Point 0 is that of a binary object.
int attach_fence(uint32_t handle, uint64_t point, uint64_t fence);

#endif
