#include "hip/queue/transfer.h"

#include "hip/marks.h"
#include "hip/queue/queue.h"
#include "sim/support/bits.h"

#include <gcnsim/marks.h>
#include <string.h>

size_t box_size(struct box box, struct hip_extent extent) {
    size_t slices, rows, size;
    bool overflows = __builtin_mul_overflow(extent.depth - 1, box.slice_pitch, &slices) ||
                     __builtin_mul_overflow(extent.height - 1, box.pitch, &rows) ||
                     __builtin_add_overflow(slices, rows, &size) ||
                     __builtin_add_overflow(size, extent.width, &size);
    return overflows ? SIZE_MAX : size;
}

// Rows count on through the slices.
static size_t row_offset(struct box box, struct hip_extent extent, size_t row) {
    return row / extent.height * box.slice_pitch + row % extent.height * box.pitch;
}

// Returns the host memory behind a box, or NULL if it has been freed since the command was made.
static uint8_t *translate_box(const struct actor *actor, struct box box, struct hip_extent extent) {
    gcnsim_buffer buffer;
    struct allocation *allocation = find_allocation(box.start, 1);
    if (allocation)
        allocation->was_used_unmapped |= allocation->is_active && !allocation->is_mapped;
    if (find_device_memory(box.start, &buffer)) {
        size_t offset = (uintptr_t)box.start - buffer.address;
        if (box_size(box, extent) <= buffer.size - offset && (!allocation || allocation->is_active))
            return (uint8_t *)buffer.data + offset;
    } else if (!is_device_address(box.start) && !find_freed_allocation(box.start)) {
        return (uint8_t *)box.start;
    }
    const struct allocation *freed = allocation ? allocation : find_freed_allocation(box.start);
    char *what = format_text("%s has been freed", freed ? freed->label : "its memory");
    report_stale_command(actor, what);
    free(what);
    return NULL;
}

static void run_copy(const struct copy_work *copy, const struct actor *actor) {
    struct hip_extent extent = copy->extent;
    if (!extent.width)
        return;
    uint8_t *to = translate_box(actor, copy->to, extent), *from = translate_box(actor, copy->from, extent);
    if (!to || !from)
        return;
    bool has_changed = !runtime.checks_streams;
    for (size_t row = 0; row < extent.height * extent.depth; row++) {
        size_t to_offset = row_offset(copy->to, extent, row),
               from_offset = row_offset(copy->from, extent, row);
        has_changed = has_changed || memcmp(to + to_offset, from + from_offset, extent.width) != 0;
        memmove(to + to_offset, from + from_offset, extent.width);
        mark_copy(actor->caller, (const uint8_t *)copy->to.start + to_offset,
                  (const uint8_t *)copy->from.start + from_offset, extent.width);
    }
    check_box_use(actor, GCNSIM_USE_READ, false, copy->from, extent);
    check_box_use(actor, GCNSIM_USE_WRITE, has_changed, copy->to, extent);
}

static bool is_filled(const uint8_t *row, const struct fill_work *fill) {
    return !memcmp(row, &fill->value, fill->element_size) &&
           !memcmp(row, row + fill->element_size, fill->extent.width - fill->element_size);
}

static void run_fill(const struct fill_work *fill, const struct actor *actor) {
    struct hip_extent extent = fill->extent;
    uint8_t *data = translate_box(actor, fill->to, extent);
    if (!data)
        return;
    bool has_changed = false;
    for (size_t i = 0; i < extent.height * extent.depth; i++) {
        uint8_t *row = data + row_offset(fill->to, extent, i);
        has_changed = has_changed || !is_filled(row, fill);
        gcnsim_mark_defined(runtime.simulator, (uintptr_t)fill->to.start + (size_t)(row - data),
                            extent.width);
        memcpy(row, &fill->value, fill->element_size);
        for (size_t done = fill->element_size; done < extent.width; done *= 2)
            memcpy(row + done, row, min_u64(done, extent.width - done));
    }
    if (!fill->is_signal)
        check_box_use(actor, GCNSIM_USE_WRITE, has_changed, fill->to, extent);
}

static void change_lifetime(const struct work *work, const struct actor *actor) {
    check_lifetime_change(actor, work->pointer);
    struct allocation *allocation = find_allocation(work->pointer, 1);
    if (allocation && work->kind == WORK_ALLOCATE)
        activate_allocation(allocation);
    else if (allocation)
        free_allocation(allocation, actor->caller);
}

void run_transfer(const struct work *work, const struct actor *actor) {
    if (work->kind == WORK_COPY)
        run_copy(&work->copy, actor);
    else if (work->kind == WORK_FILL)
        run_fill(&work->fill, actor);
    else
        change_lifetime(work, actor);
}

// A wait for memory that has been freed ends, since nothing could end it later.
bool has_awaited_value(const struct value_wait *wait) {
    const struct allocation *allocation = find_allocation(wait->pointer, 1);
    if (!allocation)
        return true;
    uint64_t value = 0, awaited = wait->value;
    memcpy(&value,
           (const uint8_t *)allocation->buffer.data + ((uintptr_t)wait->pointer - allocation->buffer.address),
           wait->size);
    switch (wait->comparison) {
    case WAIT_AT_LEAST: return (value & wait->mask) >= awaited;
    case WAIT_EQUAL: return (value & wait->mask) == awaited;
    case WAIT_AND: return value & wait->mask & awaited;
    default: return ~(value | awaited) & wait->mask;
    }
}
