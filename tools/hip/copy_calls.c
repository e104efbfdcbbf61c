// The functions that copy and fill memory. Whether one waits for its command follows HIP's source, not its
// name.
#include "hip/allocation.h"
#include "hip/copy.h"
#include "hip/graph/capture.h"
#include "hip/queue/transfer.h"
#include "hip/texture/array.h"

#include <string.h>

enum {
    MOST_STAGED = 1 << 20
}; // bytes of pageable memory that a copy takes a snapshot of, instead of waiting

// The stream of a call, and whether its name has "Async".
struct submission {
    void *stream;
    bool is_async;
    bool is_captured; // it may join a capture; other calls are refused during any
};

#define PLAIN ((struct submission){0})
#define ASYNC(stream) ((struct submission){stream, true, true})

static hipError_t find_stream_for(struct submission how, struct stream **stream) {
    if (!how.is_captured)
        HIP_TRY(forbid_during_capture(hipErrorStreamCaptureImplicit));
    return find_stream(how.stream, stream);
}

static hipError_t submit_and_wait(struct stream *stream, struct work work) {
    append_to_stream(stream, work, NULL);
    wait_for_command(stream->last);
    return take_kernel_error();
}

static bool must_wait_for_copy(struct work *work, bool is_async) {
    struct copy_work *copy = &work->copy;
    const struct allocation *to = find_allocation(copy->to.start, 1),
                            *from = find_allocation(copy->from.start, 1);
    size_t size = box_size(copy->from, copy->extent);
    if (to && from && runtime.release >= 7 && is_host_visible(to) && is_host_visible(from))
        return true;
    if (to && from && !is_async) {
        bool is_on_device =
            !is_host_visible(to) && !is_host_visible(from) && !is_array(to) && !is_array(from);
        return !is_on_device || (to->syncs_operations && from->syncs_operations);
    }
    if (to && !from && is_async && runtime.release > 5 && size <= MOST_STAGED &&
        !is_known_to_device(copy->from.start)) {
        copy->from.start = work->bytes = memcpy(allocate(size, 1), copy->from.start, size);
        return false;
    }
    return !to || !from;
}

static hipError_t submit_copy(struct submission how, struct work work) {
    struct stream *stream;
    HIP_TRY(find_stream_for(how, &stream));
    if (is_empty(work.copy.extent))
        return hipSuccess;
    return !stream->capture && must_wait_for_copy(&work, how.is_async) ? submit_and_wait(stream, work)
                                                                       : submit(stream, work);
}

static hipError_t copy_between(struct submission how, struct copy_end to, struct copy_end from,
                               struct hip_extent extent, int direction) {
    struct work work;
    HIP_TRY(prepare_copy(&work, to, from, extent, direction));
    return submit_copy(how, work);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `call` is a statement
// Defines the forms with and without "Async". `call` uses `how`, and the further arguments are the
// parameters.
#define BOTH_FORMS(name, call, ...)                     \
    hipError_t name(__VA_ARGS__) {                      \
        BEGIN_CALL;                                     \
        struct submission how = PLAIN;                  \
        return call;                                    \
    }                                                   \
    hipError_t name##Async(__VA_ARGS__, void *stream) { \
        BEGIN_CALL;                                     \
        struct submission how = ASYNC(stream);          \
        return call;                                    \
    }
// NOLINTEND(bugprone-macro-parentheses)

static hipError_t copy_linear(struct submission how, void *to, const void *from, size_t size, int direction) {
    struct work work;
    HIP_TRY(prepare_linear_copy(&work, to, from, size, direction));
    return submit_copy(how, work);
}

BOTH_FORMS(hipMemcpy, copy_linear(how, to, from, size, direction), void *to, const void *from, size_t size,
           int direction)
BOTH_FORMS(hipMemcpyHtoD, copy_linear(how, to, from, size, COPY_TO_DEVICE), void *to, const void *from,
           size_t size)
BOTH_FORMS(hipMemcpyDtoH, copy_linear(how, to, from, size, COPY_TO_HOST), void *to, const void *from,
           size_t size)
BOTH_FORMS(hipMemcpyDtoD, copy_linear(how, to, from, size, COPY_ON_DEVICE), void *to, const void *from,
           size_t size)
BOTH_FORMS(hipMemcpyPeer,
           to_device || from_device ? failure(hipErrorInvalidDevice)
                                    : copy_linear(how, to, from, size, COPY_ON_DEVICE),
           void *to, int to_device, const void *from, int from_device, size_t size)

hipError_t hipMemcpyWithStream(void *to, const void *from, size_t size, int direction, void *stream) {
    BEGIN_CALL;
    return copy_linear((struct submission){stream, .is_captured = true}, to, from, size, direction);
}

// `across` is the direction between the host and the symbol. hipMemcpyDefault passes, as HIP documents.
static hipError_t copy_symbol(struct submission how, const void *symbol, void *other, size_t size,
                              size_t offset, int direction, int across) {
    REQUIRE(runtime.release == 5 || direction == across || (unsigned)direction >= COPY_ON_DEVICE,
            hipErrorInvalidMemcpyDirection);
    void *variable;
    HIP_TRY(locate_in_variable(symbol, size, offset, &variable));
    return across == COPY_TO_DEVICE ? copy_linear(how, variable, other, size, direction)
                                    : copy_linear(how, other, variable, size, direction);
}

BOTH_FORMS(hipMemcpyToSymbol, copy_symbol(how, symbol, from, size, offset, direction, COPY_TO_DEVICE),
           const void *symbol, void *from, size_t size, size_t offset, int direction)
BOTH_FORMS(hipMemcpyFromSymbol, copy_symbol(how, symbol, to, size, offset, direction, COPY_TO_HOST), void *to,
           const void *symbol, size_t size, size_t offset, int direction)

static hipError_t check_2d_end(struct copy_end end, bool needs_array, size_t width) {
    REQUIRE(!needs_array || end.array, hipErrorInvalidHandle);
    REQUIRE(needs_array || !end.pointer || end.pitch >= width, hipErrorInvalidPitchValue);
    return hipSuccess;
}

static struct copy_end rows_at(const void *pointer, size_t pitch) {
    return (struct copy_end){.pointer = pointer, .pitch = pitch};
}

static struct copy_end array_at(const struct array *array, size_t x, size_t y) {
    return (struct copy_end){.array = array, .position = {x, y, 0}};
}

enum { TO_ARRAY = 1, FROM_ARRAY = 2 };

static hipError_t copy_2d(struct submission how, unsigned arrays, struct copy_end to, struct copy_end from,
                          size_t width, size_t height, int direction) {
    HIP_TRY(check_direction(direction));
    struct stream *stream;
    HIP_TRY(find_stream_or(how.stream, &stream, hipErrorInvalidValue));
    if (arrays || height) {
        HIP_TRY(check_2d_end(to, arrays & TO_ARRAY, width));
        HIP_TRY(check_2d_end(from, arrays & FROM_ARRAY, width));
    }
    return copy_between(how, to, from, (struct hip_extent){width, height, 1}, direction);
}

BOTH_FORMS(hipMemcpy2D,
           copy_2d(how, 0, rows_at(to, to_pitch), rows_at(from, from_pitch), width, height, direction),
           void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
           int direction)
BOTH_FORMS(hipMemcpy2DToArray,
           copy_2d(how, TO_ARRAY, array_at(to, x, y), rows_at(from, pitch), width, height, direction),
           struct array *to, size_t x, size_t y, const void *from, size_t pitch, size_t width, size_t height,
           int direction)
BOTH_FORMS(hipMemcpy2DFromArray,
           copy_2d(how, FROM_ARRAY, rows_at(to, pitch), array_at(from, x, y), width, height, direction),
           void *to, size_t pitch, const struct array *from, size_t x, size_t y, size_t width, size_t height,
           int direction)

hipError_t hipMemcpy2DArrayToArray(struct array *to, size_t to_x, size_t to_y, const struct array *from,
                                   size_t from_x, size_t from_y, size_t width, size_t height, int direction) {
    BEGIN_CALL;
    return copy_2d(PLAIN, TO_ARRAY | FROM_ARRAY, array_at(to, to_x, to_y), array_at(from, from_x, from_y),
                   width, height, direction);
}

// The size is that of whole rows, or of part of one.
static hipError_t copy_array_rows(const struct array *array, struct copy_end to, struct copy_end from,
                                  size_t size, int direction) {
    REQUIRE_VALID(find_handle(HANDLE_ARRAY, array));
    size_t row = array->width * element_size_of(array);
    if (size > row && size % row)
        return explain(hipErrorInvalidValue, "%zu bytes are not whole rows of %zu", size, row);
    return copy_between(
        PLAIN, to, from,
        size > row ? (struct hip_extent){row, size / row, 1} : (struct hip_extent){size, 1, 1}, direction);
}

hipError_t hipMemcpyToArray(struct array *to, size_t x, size_t y, const void *from, size_t size,
                            int direction) {
    BEGIN_CALL;
    return copy_array_rows(to, array_at(to, x, y), rows_at(from, 0), size, direction);
}

hipError_t hipMemcpyFromArray(void *to, const struct array *from, size_t x, size_t y, size_t size,
                              int direction) {
    BEGIN_CALL;
    return copy_array_rows(from, rows_at(to, 0), array_at(from, x, y), size, direction);
}

static hipError_t copy_in_row(struct submission how, struct copy_end to, struct copy_end from, size_t size) {
    return copy_between(how, to, from, (struct hip_extent){size, 1, 1}, COPY_DEFAULT);
}

BOTH_FORMS(hipMemcpyHtoA, copy_in_row(how, array_at(to, x, 0), rows_at(from, 0), size), struct array *to,
           size_t x, const void *from, size_t size)
BOTH_FORMS(hipMemcpyAtoH, copy_in_row(how, rows_at(to, 0), array_at(from, x, 0), size), void *to,
           const struct array *from, size_t x, size_t size)

hipError_t hipMemcpyAtoA(struct array *to, size_t to_x, const struct array *from, size_t from_x,
                         size_t size) {
    BEGIN_CALL;
    return copy_in_row(PLAIN, array_at(to, to_x, 0), array_at(from, from_x, 0), size);
}

static hipError_t copy_3d(struct submission how, const struct hip_copy_3d *copy) {
    struct work work;
    HIP_TRY(prepare_3d_copy(&work, copy));
    return submit_copy(how, work);
}

BOTH_FORMS(hipMemcpy3D, copy_3d(how, copy), const struct hip_copy_3d *copy)

static struct hip_driver_copy_end widen_end(const struct hip_driver_copy_end_5 *end) {
    return (struct hip_driver_copy_end){end->x,    end->y,      end->z,     end->lod,   end->type,
                                        end->host, end->device, end->array, end->pitch, end->height};
}

// HIP 5.2 has 32-bit sizes here.
static hipError_t copy_driver_3d(struct submission how, const void *given, bool is_narrow) {
    const struct hip_driver_copy_3d_5 *old = given;
    struct hip_driver_copy_3d wide;
    if (given && is_narrow) {
        wide = (struct hip_driver_copy_3d){
            widen_end(&old->src), widen_end(&old->dst), {old->width, old->height, old->depth}};
        given = &wide;
    }
    struct work work;
    HIP_TRY(prepare_driver_copy(&work, given));
    return submit_copy(how, work);
}

BOTH_FORMS(hipDrvMemcpy3D, copy_driver_3d(how, copy, runtime.release == 5), const void *copy)

static hipError_t copy_driver_2d(struct submission how, const struct hip_copy_2d *copy) {
    REQUIRE_VALID(copy);
    struct hip_driver_copy_3d deep = {{copy->srcXInBytes, copy->srcY, 0, 0, copy->srcMemoryType,
                                       copy->srcHost, copy->srcDevice, copy->srcArray, copy->srcPitch, 0},
                                      {copy->dstXInBytes, copy->dstY, 0, 0, copy->dstMemoryType,
                                       copy->dstHost, copy->dstDevice, copy->dstArray, copy->dstPitch, 0},
                                      {copy->WidthInBytes, copy->Height, 1}};
    return copy_driver_3d(how, &deep, false);
}

BOTH_FORMS(hipMemcpyParam2D, copy_driver_2d(how, copy), const struct hip_copy_2d *copy)

// Even without "Async", a fill from the start of plain device memory does not wait.
static hipError_t fill(struct submission how, struct box box, struct hip_extent extent, uint32_t value,
                       size_t element_size) {
    struct stream *stream;
    struct work work;
    if (!is_empty(extent))
        HIP_TRY(prepare_fill(&work, box, extent, value, element_size));
    HIP_TRY(find_stream_for(how, &stream));
    if (is_empty(extent))
        return hipSuccess;
    const struct allocation *to = find_allocation(box.start, 1);
    bool is_plain = to && !is_host_visible(to) && !to->flags && !to->syncs_operations &&
                    to->buffer.address == (uintptr_t)box.start;
    return how.is_async || is_plain ? submit(stream, work) : submit_and_wait(stream, work);
}

#define LINEAR_FILLS(name, type, element_size)                                                           \
    BOTH_FORMS(                                                                                          \
        name,                                                                                            \
        fill(how, (struct box){to, SIZE_MAX, 0}, (struct hip_extent){count, 1, 1}, value, element_size), \
        void *to, type value, size_t count)

LINEAR_FILLS(hipMemset, int, 1)
LINEAR_FILLS(hipMemsetD8, uint8_t, 1)
LINEAR_FILLS(hipMemsetD16, uint16_t, 2)
LINEAR_FILLS(hipMemsetD32, int, 4)
BOTH_FORMS(hipMemset2D,
           fill(how, (struct box){to, pitch, 0}, (struct hip_extent){width, height, 1}, value, 1), void *to,
           size_t pitch, int value, size_t width, size_t height)

static hipError_t fill_3d(struct submission how, struct hip_pitched_pointer to, int value,
                          struct hip_extent extent) {
    struct box box = {to.ptr, to.pitch, 0};
    REQUIRE_VALID(is_empty(extent) || (extent.height <= to.ysize &&
                                       !__builtin_mul_overflow(to.pitch, to.ysize, &box.slice_pitch)));
    return fill(how, box, extent, value, 1);
}

BOTH_FORMS(hipMemset3D, fill_3d(how, to, value, extent), struct hip_pitched_pointer to, int value,
           struct hip_extent extent)
