#include "hip/copy.h"

#include "hip/allocation.h"
#include "hip/module.h"
#include "hip/queue/transfer.h"
#include "hip/texture/array.h"

#include <limits.h>

// The size is checked if the device knows the pointer.
static hipError_t check_range(const void *pointer, size_t size) {
    REQUIRE_VALID(pointer && size < SIZE_MAX);
    gcnsim_buffer buffer;
    const char *label = find_device_memory(pointer, &buffer);
    if (!label) {
        const struct allocation *freed = find_freed_allocation(pointer);
        if (freed)
            return explain_buffer(freed->buffer.address, hipErrorInvalidValue, "%s was freed", freed->label);
        return is_device_address(pointer)
                   ? explain(hipErrorInvalidValue, "device address %p is in no allocation", pointer)
                   : hipSuccess;
    }
    size_t offset = (uintptr_t)pointer - buffer.address;
    if (size > buffer.size - offset)
        return explain_buffer(buffer.address, hipErrorInvalidValue,
                              "%zu bytes from offset %zu run past the end of %s (%zu bytes)", size, offset,
                              label, buffer.size);
    return hipSuccess;
}

hipError_t check_device_range(const void *pointer, size_t size) {
    HIP_TRY(check_range(pointer, size));
    return is_known_to_device(pointer) ? hipSuccess
                                       : explain(hipErrorInvalidValue, "%p is not device memory", pointer);
}

hipError_t check_direction(int direction) {
    REQUIRE((unsigned)direction <= COPY_DEFAULT || direction == COPY_WITHOUT_CU,
            hipErrorInvalidMemcpyDirection);
    return hipSuccess;
}

static hipError_t find_box(struct copy_end end, struct hip_extent extent, struct box *box) {
    if (end.array)
        return find_array_box(end.array, end.position, extent, box);
    size_t pitch = end.pitch ? end.pitch : extent.width,
           rows = end.rows_per_slice ? end.rows_per_slice : extent.height;
    *box = (struct box){end.pointer, pitch, 0};
    REQUIRE_VALID(end.pointer && extent.width <= pitch && extent.height <= rows &&
                  !__builtin_mul_overflow(pitch, rows, &box->slice_pitch));
    struct hip_position at = end.position;
    size_t size = box_size(*box, extent),
           offset = box_size(*box, (struct hip_extent){at.x, at.y + 1, at.z + 1});
    HIP_TRY(check_range(end.pointer, offset > SIZE_MAX - size ? SIZE_MAX : offset + size));
    box->start = (const void *)((uintptr_t)end.pointer + offset);
    return hipSuccess;
}

// As in HIP, the pointers decide the direction, whatever the program says.
hipError_t prepare_copy(struct work *work, struct copy_end to, struct copy_end from, struct hip_extent extent,
                        int direction) {
    HIP_TRY(check_direction(direction));
    *work = new_work(WORK_COPY);
    struct copy_work *copy = &work->copy;
    *copy = (struct copy_work){.extent = is_empty(extent) ? (struct hip_extent){0} : extent,
                               .direction = direction};
    if (is_empty(extent))
        return hipSuccess;
    HIP_TRY(find_box(to, extent, &copy->to));
    HIP_TRY(find_box(from, extent, &copy->from));
    if (direction != COPY_HOST_TO_HOST && direction != COPY_DEFAULT && !is_known_to_device(copy->to.start) &&
        !is_known_to_device(copy->from.start))
        return explain(hipErrorInvalidValue, "neither %p nor %p is device memory", to.pointer, from.pointer);
    return hipSuccess;
}

hipError_t prepare_linear_copy(struct work *work, void *to, const void *from, size_t size, int direction) {
    return prepare_copy(work, (struct copy_end){.pointer = to}, (struct copy_end){.pointer = from},
                        (struct hip_extent){size, 1, 1}, direction);
}

// Here an array's positions count its elements. `element_size` is 0 until an array has set it.
static hipError_t read_end(const void *array, struct hip_pitched_pointer memory, struct hip_position at,
                           size_t *element_size, struct copy_end *end) {
    REQUIRE_VALID(!array != !memory.ptr);
    REQUIRE(memory.pitch >= memory.xsize, hipErrorInvalidPitchValue);
    REQUIRE_VALID(memory.pitch < INT_MAX);
    *end = (struct copy_end){memory.ptr, memory.pitch, memory.ysize, at, array};
    if (!array)
        return hipSuccess;
    REQUIRE_VALID(find_handle(HANDLE_ARRAY, array) &&
                  (!*element_size || *element_size == element_size_of(array)));
    *element_size = element_size_of(array);
    REQUIRE_VALID(!__builtin_mul_overflow(at.x, *element_size, &end->position.x));
    return hipSuccess;
}

static bool fits_row(struct copy_end end, size_t width) {
    return width <= end.pitch && end.position.x <= end.pitch - width;
}

hipError_t prepare_3d_copy(struct work *work, const struct hip_copy_3d *copy) {
    REQUIRE_VALID(copy);
    struct copy_end to, from;
    struct hip_extent extent = copy->extent;
    size_t element_size = 0;
    HIP_TRY(read_end(copy->dstArray, copy->dstPtr, copy->dstPos, &element_size, &to));
    HIP_TRY(read_end(copy->srcArray, copy->srcPtr, copy->srcPos, &element_size, &from));
    if (element_size)
        REQUIRE_VALID(!__builtin_mul_overflow(extent.width, element_size, &extent.width));
    else
        REQUIRE_VALID(fits_row(to, extent.width) && fits_row(from, extent.width));
    return prepare_copy(work, to, from, extent, copy->kind);
}

static hipError_t read_driver_end(const struct hip_driver_copy_end *given, struct copy_end *end) {
    bool is_old = runtime.release == 5;
    *end = (struct copy_end){
        .pitch = given->pitch, .rows_per_slice = given->height, .position = {given->x, given->y, given->z}};
    if (given->type == (is_old ? MEMORY_5_ARRAY : MEMORY_6_ARRAY))
        end->array = given->array;
    else
        end->pointer = given->type == (is_old ? MEMORY_5_HOST : MEMORY_6_HOST) ? given->host : given->device;
    return given->type == (is_old ? MEMORY_5_DEVICE : MEMORY_6_DEVICE) ? check_device_range(end->pointer, 0)
                                                                       : hipSuccess;
}

hipError_t prepare_driver_copy(struct work *work, const struct hip_driver_copy_3d *copy) {
    REQUIRE_VALID(copy);
    struct copy_end to = {0}, from = {0};
    if (!is_empty(copy->extent)) {
        HIP_TRY(read_driver_end(&copy->dst, &to));
        HIP_TRY(read_driver_end(&copy->src, &from));
    }
    return prepare_copy(work, to, from, copy->extent, COPY_DEFAULT);
}

hipError_t locate_in_variable(const void *symbol, size_t size, size_t offset, void **pointer) {
    gcnsim_buffer variable;
    HIP_TRY(find_host_variable(symbol, &variable));
    *pointer = (void *)(variable.address + offset);
    if (offset > variable.size || size > variable.size - offset)
        return explain(hipErrorInvalidValue, "%zu bytes from offset %zu run past the variable's %zu", size,
                       offset, variable.size);
    return hipSuccess;
}

hipError_t prepare_fill(struct work *work, struct box box, struct hip_extent extent, uint64_t value,
                        size_t element_size) {
    REQUIRE_VALID(!__builtin_mul_overflow(extent.width, element_size, &extent.width) &&
                  extent.width <= box.pitch);
    HIP_TRY(check_device_range(box.start, box_size(box, extent)));
    *work = new_work(WORK_FILL);
    work->fill = (struct fill_work){box, extent, value, element_size, false};
    return hipSuccess;
}
