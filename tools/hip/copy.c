// Copying and filling memory. The forms without "Async" also report a kernel's failure.
#include "hip/copy.h"

#include "hip/allocation.h"
#include "hip/marks.h"
#include "hip/module.h"
#include "hip/stream.h"
#include "sim/support/bits.h"

#include <gcnsim/marks.h>
#include <string.h>

// Rows and slices of memory.
struct box {
    const void *start;
    size_t pitch, rows_per_slice;
};

hipError_t translate_pointer(const void *pointer, size_t size, uint8_t **data) {
    REQUIRE_VALID(pointer);
    gcnsim_buffer buffer;
    *data = (uint8_t *)pointer;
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
    *data = (uint8_t *)buffer.data + offset;
    return hipSuccess;
}

static hipError_t translate_box(struct box box, struct hip_extent extent, uint8_t **data) {
    REQUIRE(extent.width <= box.pitch, hipErrorInvalidPitchValue);
    REQUIRE_VALID(extent.depth == 1 || extent.height <= box.rows_per_slice);
    size_t size;
    REQUIRE_VALID(!__builtin_mul_overflow(extent.depth - 1, box.rows_per_slice, &size) &&
                  !__builtin_add_overflow(size, extent.height - 1, &size) &&
                  !__builtin_mul_overflow(size, box.pitch, &size) &&
                  !__builtin_add_overflow(size, extent.width, &size));
    return translate_pointer(box.start, size, data);
}

static size_t row_offset(struct box box, size_t row, size_t slice) {
    return (slice * box.rows_per_slice + row) * box.pitch;
}

static bool is_empty(struct hip_extent extent) {
    return !extent.width || !extent.height || !extent.depth;
}

static bool is_known_to_device(const void *pointer) {
    gcnsim_buffer buffer;
    return gcnsim_find_memory(runtime.simulator, (uintptr_t)pointer, &buffer);
}

hipError_t check_known_to_device(const void *pointer) {
    return is_known_to_device(pointer) ? hipSuccess
                                       : explain(hipErrorInvalidValue, "%p is not device memory", pointer);
}

// As in HIP, the pointers decide the direction, whatever `kind` says.
static hipError_t copy_box(struct box to, struct box from, struct hip_extent extent, int kind, void *stream) {
    HIP_TRY(check_stream(stream));
    REQUIRE((unsigned)kind <= COPY_DEFAULT || kind == COPY_WITHOUT_CU, hipErrorInvalidMemcpyDirection);
    if (is_empty(extent))
        return hipSuccess;
    uint8_t *destination, *source;
    HIP_TRY(translate_box(to, extent, &destination));
    HIP_TRY(translate_box(from, extent, &source));
    if (kind != COPY_HOST_TO_HOST && kind != COPY_DEFAULT && !is_known_to_device(to.start) &&
        !is_known_to_device(from.start))
        return explain(hipErrorInvalidValue, "neither %p nor %p is device memory", to.start, from.start);
    for (size_t slice = 0; slice < extent.depth; slice++) {
        for (size_t row = 0; row < extent.height; row++) {
            size_t to_offset = row_offset(to, row, slice), from_offset = row_offset(from, row, slice);
            memmove(destination + to_offset, source + from_offset, extent.width);
            mark_copy((const uint8_t *)to.start + to_offset, (const uint8_t *)from.start + from_offset,
                      extent.width);
        }
    }
    return hipSuccess;
}

static hipError_t then_synchronise(hipError_t result) {
    return result ? result : synchronise();
}

hipError_t hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                            size_t height, int kind, void *stream) {
    BEGIN_CALL;
    return copy_box((struct box){to, to_pitch, 0}, (struct box){from, from_pitch, 0},
                    (struct hip_extent){width, height, 1}, kind, stream);
}

hipError_t hipMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                       size_t height, int kind) {
    BEGIN_CALL;
    return then_synchronise(hipMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, NULL));
}

hipError_t hipMemcpyAsync(void *to, const void *from, size_t size, int kind, void *stream) {
    BEGIN_CALL;
    return hipMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}

hipError_t hipMemcpyWithStream(void *to, const void *from, size_t size, int kind, void *stream) {
    BEGIN_CALL;
    return then_synchronise(hipMemcpyAsync(to, from, size, kind, stream));
}

hipError_t hipMemcpy(void *to, const void *from, size_t size, int kind) {
    BEGIN_CALL;
    return hipMemcpyWithStream(to, from, size, kind, NULL);
}

#define DIRECTED_COPIES(name, kind)                                                 \
    hipError_t name(void *to, const void *from, size_t size) {                      \
        BEGIN_CALL;                                                                 \
        return hipMemcpy(to, from, size, kind);                                     \
    }                                                                               \
    hipError_t name##Async(void *to, const void *from, size_t size, void *stream) { \
        BEGIN_CALL;                                                                 \
        return hipMemcpyAsync(to, from, size, kind, stream);                        \
    }

DIRECTED_COPIES(hipMemcpyHtoD, COPY_TO_DEVICE)
DIRECTED_COPIES(hipMemcpyDtoH, COPY_TO_HOST)
DIRECTED_COPIES(hipMemcpyDtoD, COPY_ON_DEVICE)

hipError_t hipMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device, size_t size,
                              void *stream) {
    BEGIN_CALL;
    REQUIRE_DEVICE(to_device | from_device);
    return hipMemcpyDtoDAsync(to, from, size, stream);
}

hipError_t hipMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t size) {
    BEGIN_CALL;
    return then_synchronise(hipMemcpyPeerAsync(to, to_device, from, from_device, size, NULL));
}

static struct box box_at(struct hip_pitched_pointer pointer, struct hip_position at) {
    struct box box = {NULL, pointer.pitch, pointer.ysize};
    if (pointer.ptr)
        box.start = (void *)((uintptr_t)pointer.ptr + row_offset(box, at.y, at.z) + at.x);
    return box;
}

static hipError_t refuse_arrays(void) {
    return explain(hipErrorNotSupported, "arrays are not implemented");
}

hipError_t hipMemcpy3DAsync(const struct hip_copy_3d *copy, void *stream) {
    BEGIN_CALL;
    REQUIRE_VALID(copy);
    if (copy->srcArray || copy->dstArray)
        return refuse_arrays();
    return copy_box(box_at(copy->dstPtr, copy->dstPos), box_at(copy->srcPtr, copy->srcPos), copy->extent,
                    copy->kind, stream);
}

hipError_t hipMemcpy3D(const struct hip_copy_3d *copy) {
    BEGIN_CALL;
    return then_synchronise(hipMemcpy3DAsync(copy, NULL));
}

static struct box box_of_type(int type, void *host, void *device, size_t pitch, size_t x, size_t y) {
    bool is_host = type == (runtime.release == 5 ? MEMORY_5_HOST : MEMORY_6_HOST);
    return box_at((struct hip_pitched_pointer){.ptr = is_host || !device ? host : device, .pitch = pitch},
                  (struct hip_position){x, y, 0});
}

hipError_t hipMemcpyParam2DAsync(const struct hip_copy_2d *copy, void *stream) {
    BEGIN_CALL;
    REQUIRE_VALID(copy);
    int array = runtime.release == 5 ? MEMORY_5_ARRAY : MEMORY_6_ARRAY;
    if (copy->srcMemoryType == array || copy->dstMemoryType == array)
        return refuse_arrays();
    size_t width = copy->WidthInBytes;
    return copy_box(box_of_type(copy->dstMemoryType, copy->dstHost, copy->dstDevice,
                                copy->dstPitch ? copy->dstPitch : width, copy->dstXInBytes, copy->dstY),
                    box_of_type(copy->srcMemoryType, copy->srcHost, copy->srcDevice,
                                copy->srcPitch ? copy->srcPitch : width, copy->srcXInBytes, copy->srcY),
                    (struct hip_extent){width, copy->Height, 1}, COPY_DEFAULT, stream);
}

hipError_t hipMemcpyParam2D(const struct hip_copy_2d *copy) {
    BEGIN_CALL;
    return then_synchronise(hipMemcpyParam2DAsync(copy, NULL));
}

static hipError_t locate_in_variable(const void *symbol, size_t size, size_t offset, void **pointer) {
    gcnsim_buffer variable;
    HIP_TRY(find_host_variable(symbol, &variable));
    if (offset > variable.size || size > variable.size - offset)
        return explain(hipErrorInvalidValue, "%zu bytes from offset %zu run past the variable's %zu", size,
                       offset, variable.size);
    *pointer = (void *)(variable.address + offset);
    return hipSuccess;
}

hipError_t hipMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size, size_t offset, int kind,
                                  void *stream) {
    BEGIN_CALL;
    void *to = NULL;
    HIP_TRY(locate_in_variable(symbol, size, offset, &to));
    return hipMemcpyAsync(to, from, size, kind, stream);
}

hipError_t hipMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset, int kind) {
    BEGIN_CALL;
    return then_synchronise(hipMemcpyToSymbolAsync(symbol, from, size, offset, kind, NULL));
}

hipError_t hipMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset, int kind,
                                    void *stream) {
    BEGIN_CALL;
    void *from = NULL;
    HIP_TRY(locate_in_variable(symbol, size, offset, &from));
    return hipMemcpyAsync(to, from, size, kind, stream);
}

hipError_t hipMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset, int kind) {
    BEGIN_CALL;
    return then_synchronise(hipMemcpyFromSymbolAsync(to, symbol, size, offset, kind, NULL));
}

// The extent's width counts elements.
static hipError_t fill_box(struct box box, struct hip_extent extent, uint32_t value, size_t element_size,
                           void *stream) {
    HIP_TRY(check_stream(stream));
    if (is_empty(extent))
        return hipSuccess;
    REQUIRE_VALID(!__builtin_mul_overflow(extent.width, element_size, &extent.width));
    REQUIRE_VALID(extent.width <= box.pitch);
    uint8_t *data;
    HIP_TRY(translate_box(box, extent, &data));
    HIP_TRY(check_known_to_device(box.start));
    for (size_t i = 0; i < extent.height * extent.depth; i++) {
        uint8_t *row = data + row_offset(box, i % extent.height, i / extent.height);
        gcnsim_mark_defined(runtime.simulator, (uintptr_t)box.start + (size_t)(row - data), extent.width);
        memcpy(row, &value, element_size);
        for (size_t done = element_size; done < extent.width; done *= 2)
            memcpy(row + done, row, min_u64(done, extent.width - done));
    }
    return hipSuccess;
}

#define FILLS(name, type, element_size)                                                         \
    hipError_t name##Async(void *to, type value, size_t count, void *stream) {                  \
        BEGIN_CALL;                                                                             \
        return fill_box((struct box){to, SIZE_MAX, 0}, (struct hip_extent){count, 1, 1}, value, \
                        element_size, stream);                                                  \
    }                                                                                           \
    hipError_t name(void *to, type value, size_t count) {                                       \
        BEGIN_CALL;                                                                             \
        return name##Async(to, value, count, NULL);                                             \
    }

FILLS(hipMemset, int, 1)
FILLS(hipMemsetD8, uint8_t, 1)
FILLS(hipMemsetD16, uint16_t, 2)
FILLS(hipMemsetD32, int, 4)

hipError_t hipMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height, void *stream) {
    BEGIN_CALL;
    return fill_box((struct box){to, pitch, 0}, (struct hip_extent){width, height, 1}, value, 1, stream);
}

hipError_t hipMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
    BEGIN_CALL;
    return hipMemset2DAsync(to, pitch, value, width, height, NULL);
}

hipError_t hipMemset3DAsync(struct hip_pitched_pointer to, int value, struct hip_extent extent,
                            void *stream) {
    BEGIN_CALL;
    return fill_box(box_at(to, (struct hip_position){0}), extent, value, 1, stream);
}

hipError_t hipMemset3D(struct hip_pitched_pointer to, int value, struct hip_extent extent) {
    BEGIN_CALL;
    return hipMemset3DAsync(to, value, extent, NULL);
}
