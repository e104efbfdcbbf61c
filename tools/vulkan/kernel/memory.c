// Buffer objects, and their mappings into the simulator. Each is a part of the device's file, which the
// driver maps by itself for the host.
#include "vulkan/kernel/internal.h"

#include "sim/support/hash_map.h"

#include <fcntl.h>
#include <gcnsim/marks.h>
#include <gcnsim/runtime.h>
#include <sys/mman.h>
#include <unistd.h>

struct buffer_object {
    char *host; // NULL once it is closed
    uint64_t size;
    uint64_t used_size; // what the application asked for; else the whole
    off_t offset;       // in the file, or -1 for the application's own memory
    char *label;        // NULL for the driver's
    bool is_host_visible;
    bool needs_poison; // when it is first mapped
    LIST(gcnsim_buffer) mappings;
};

// A handle is an index plus 1. libdrm has a table of them, so they are reused to keep them small.
static LIST(struct buffer_object) objects;
static LIST(uint32_t) free_handles;
static struct hash_map mapped_handles; // for an address, the handle that was last mapped there
static off_t file_size;

static _Thread_local struct {
    const char *label;
    uint64_t size;
} next_allocation;

void label_next_allocation(const char *label, uint64_t size) {
    next_allocation.label = label;
    next_allocation.size = size;
}

static struct buffer_object *find_object(uint32_t handle) {
    return handle - 1 < objects.count && objects.items[handle - 1].host ? &objects.items[handle - 1] : NULL;
}

static uint32_t add_object(char *host, uint64_t size, off_t offset) {
    enum { LOAD_PADDING = 16 }; // compilers widen a load up to its alignment
    struct buffer_object object = {.host = host, .size = size, .used_size = size, .offset = offset};
    if (next_allocation.label) {
        object.label = copy_text(next_allocation.label);
        object.used_size = min_u64(size, round_up(next_allocation.size, LOAD_PADDING));
    }
    next_allocation.label = NULL;
    if (!free_handles.count) {
        LIST_PUSH(objects, object);
        return (uint32_t)objects.count;
    }
    uint32_t handle = free_handles.items[--free_handles.count];
    objects.items[handle - 1] = object;
    return handle;
}

int create_buffer(void *data) {
    union drm_amdgpu_gem_create *request = data;
    uint64_t size = round_up(request->in.bo_size, (uint64_t)getpagesize());
    if (request->in.domains & (AMDGPU_GEM_DOMAIN_GDS | AMDGPU_GEM_DOMAIN_GWS | AMDGPU_GEM_DOMAIN_OA))
        return refuse_request("an allocation of GDS");
    char *host = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, kernel.file, file_size);
    if (host == MAP_FAILED)
        return ENOMEM;
    if (ftruncate(kernel.file, file_size + (off_t)size) != 0) {
        munmap(host, size);
        return ENOMEM;
    }
    uint32_t handle = add_object(host, size, file_size);
    struct buffer_object *object = find_object(handle);
    object->is_host_visible = !(request->in.domain_flags & AMDGPU_GEM_CREATE_NO_CPU_ACCESS);
    object->needs_poison = object->label && !(request->in.domain_flags & AMDGPU_GEM_CREATE_VRAM_CLEARED);
    request->out = (struct drm_amdgpu_gem_create_out){.handle = handle};
    file_size += (off_t)size;
    return 0;
}

int create_user_buffer(void *data) {
    struct drm_amdgpu_gem_userptr *request = data;
    request->handle = add_object(user_pointer(request->addr), request->size, -1);
    find_object(request->handle)->is_host_visible = true;
    return 0;
}

static void unmap(struct buffer_object *object, size_t index) {
    gcnsim_free(kernel.options.simulator, object->mappings.items[index].address, NULL);
    object->mappings.items[index] = object->mappings.items[--object->mappings.count];
}

int close_buffer(void *data) {
    const struct drm_gem_close *request = data;
    struct buffer_object *object = find_object(request->handle);
    if (!object)
        return EINVAL;
    while (object->mappings.count)
        unmap(object, 0);
    if (object->offset >= 0) {
        munmap(object->host, object->size);
        fallocate(kernel.file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, object->offset,
                  (off_t)object->size);
    }
    free(object->mappings.items);
    free(object->label);
    *object = (struct buffer_object){0};
    LIST_PUSH(free_handles, request->handle);
    return 0;
}

int find_buffer_offset(void *data) {
    union drm_amdgpu_gem_mmap *request = data;
    const struct buffer_object *object = find_object(request->in.handle);
    if (!object || object->offset < 0)
        return object ? EPERM : ENOENT;
    request->out.addr_ptr = (uint64_t)object->offset;
    return 0;
}

// All of a Vulkan program's device memory enters the simulator here.
static int map(struct buffer_object *object, const struct drm_amdgpu_gem_va *request) {
    if (request->offset_in_bo >= object->used_size)
        return EINVAL;
    gcnsim_buffer buffer = {request->va_address, object->host + request->offset_in_bo,
                            min_u64(request->map_size, object->used_size - request->offset_in_bo)};
    if (gcnsim_map(kernel.options.simulator, &buffer, object->label ? object->label : "the driver's memory",
                   NULL))
        return EINVAL;
    LIST_PUSH(object->mappings, buffer);
    if (!hash_map_put(&mapped_handles, buffer.address, NULL, NULL, (void *)(uintptr_t)request->handle))
        exit_out_of_memory();
    if (!object->needs_poison)
        return 0;
    object->needs_poison = false;
    unsigned flags = object->is_host_visible ? GCNSIM_HOST_MAPPED : GCNSIM_DEVICE_ONLY;
    return gcnsim_mark_undefined(kernel.options.simulator, buffer.address, buffer.size, flags, NULL) ? ENOMEM
                                                                                                     : 0;
}

int change_mapping(void *data) {
    const struct drm_amdgpu_gem_va *request = data;
    struct buffer_object *object = find_object(request->handle);
    bool is_plain = request->operation == AMDGPU_VA_OP_MAP || request->operation == AMDGPU_VA_OP_UNMAP;
    // The addresses of a sparse resource need no reserving. An access to them faults.
    if (!request->handle)
        return 0;
    if (!is_plain)
        return refuse_request("binding memory to a sparse resource");
    if (!object)
        return ENOENT;
    if (request->operation == AMDGPU_VA_OP_MAP)
        return map(object, request);
    for (size_t i = object->mappings.count; i--;)
        if (object->mappings.items[i].address == request->va_address)
            unmap(object, i);
    return 0;
}

void list_driver_memory(void (*visit)(const gcnsim_buffer *buffer, void *context), void *context) {
    for (const struct buffer_object *object = objects.items; object < objects.items + objects.count; object++)
        for (size_t i = 0; !object->label && i < object->mappings.count; i++)
            visit(&object->mappings.items[i], context);
}

struct memory_place locate_memory(uint64_t address) {
    gcnsim_buffer mapping;
    if (!gcnsim_find_memory(kernel.options.simulator, address, &mapping))
        return (struct memory_place){0};
    const struct buffer_object *object =
        find_object((uint32_t)(uintptr_t)hash_map_find(&mapped_handles, mapping.address, NULL, NULL));
    if (!object || !object->label)
        return (struct memory_place){0};
    return (struct memory_place){object->label, address - mapping.address, object->is_host_visible};
}
