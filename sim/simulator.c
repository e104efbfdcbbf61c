#include "sim/simulator.h"

#include "sim/error.h"
#include "sim/loader/code_object.h"
#include "sim/memory/address_map.h"
#include "sim/memory/pages.h"
#include "sim/wave/bare_wave.h"

#include <inttypes.h>
#include <stdlib.h>

gcnsim_status gcnsim_simulator_create(gcnsim_simulator **simulator, gcnsim_error *error) {
    *simulator = calloc(1, sizeof **simulator);
    if (!*simulator)
        return fail_no_memory(error);
    report_init(&(*simulator)->report);
    return GCNSIM_OK;
}

static void remove_allocation(struct allocation **link) {
    struct allocation *allocation = *link;
    *link = allocation->next;
    pages_free(allocation->host, allocation->size);
    free(allocation);
}

void gcnsim_simulator_destroy(gcnsim_simulator *simulator) {
    if (!simulator)
        return;
    while (simulator->waves)
        gcnsim_wave_destroy(&simulator->waves->handle);
    while (simulator->observer_count)
        simulator_remove_observers(simulator, simulator->observers[0].context);
    while (simulator->allocations)
        remove_allocation(&simulator->allocations);
    address_space_release(&simulator->memory);
    report_release(&simulator->report);
    free(simulator);
}

// A bare wave holds on to the observers between its steps.
static void detach_waves(gcnsim_simulator *simulator) {
    for (struct bare_wave *wave = simulator->waves; wave; wave = wave->next)
        bare_wave_detach(wave);
}

gcnsim_status simulator_add_observer(gcnsim_simulator *simulator, const struct observer *observer,
                                     gcnsim_error *error) {
    if (simulator->observer_count == MAX_OBSERVERS)
        return fail(error, GCNSIM_ERROR, "a simulator can have %d checks, traces, profiles and observers",
                    MAX_OBSERVERS);
    detach_waves(simulator);
    simulator->observers[simulator->observer_count++] = *observer;
    return GCNSIM_OK;
}

void simulator_remove_observers(gcnsim_simulator *simulator, const void *context) {
    detach_waves(simulator);
    size_t kept = 0;
    for (size_t i = 0; i < simulator->observer_count; i++) {
        const struct observer *observer = &simulator->observers[i];
        if (observer->context != context)
            simulator->observers[kept++] = *observer;
        else if (observer->release)
            observer->release(observer->context);
    }
    simulator->observer_count = kept;
}

// Returns NULL without host memory or guest addresses.
static struct allocation *add_allocation(gcnsim_simulator *simulator, size_t size) {
    struct allocation *allocation = malloc(sizeof *allocation);
    uint8_t *host = allocation ? pages_allocate(size, PAGES_DENSE) : NULL;
    uint64_t base = host ? address_space_reserve(&simulator->memory, size) : 0;
    if (!base) {
        pages_free(host, size);
        free(allocation);
        return NULL;
    }
    *allocation =
        (struct allocation){.next = simulator->allocations, .host = host, .size = size, .base = base};
    simulator->allocations = allocation;
    return allocation;
}

gcnsim_status gcnsim_allocate(gcnsim_simulator *simulator, size_t size, const char *label,
                              gcnsim_buffer *buffer, gcnsim_error *error) {
    const struct allocation *allocation = add_allocation(simulator, size);
    if (!allocation)
        return fail(error, GCNSIM_ERROR, "out of memory for the %zu bytes of %s", size, label);
    struct region region = {
        .base = allocation->base, .size = size, .host = allocation->host, .writable = true};
    if (!address_space_map(&simulator->memory, region, label))
        return fail_no_memory(error);
    *buffer = (gcnsim_buffer){allocation->base, allocation->host, size};
    return GCNSIM_OK;
}

static gcnsim_status check_chosen_address(const struct address_space *memory, const gcnsim_buffer *buffer,
                                          const char *label, gcnsim_error *error) {
    bool is_beyond = buffer->address >= APERTURE_SHARED || buffer->size > APERTURE_SHARED - buffer->address;
    if (is_beyond ||
        (buffer->address < ADDRESS_FIRST_ALLOCATION && buffer->address + buffer->size > ADDRESS_SPACING))
        return fail(error, GCNSIM_ERROR,
                    "%s cannot be at 0x%" PRIx64 ": memory must lie below 0x%" PRIx64 ", or from 0x%" PRIx64
                    " to 0x%" PRIx64,
                    label, buffer->address, ADDRESS_SPACING, ADDRESS_FIRST_ALLOCATION, APERTURE_SHARED);
    const struct region *other = address_space_overlap(memory, buffer->address, buffer->size);
    if (other)
        return fail(error, GCNSIM_ERROR, "%s at 0x%" PRIx64 " overlaps %s", label, buffer->address,
                    other->label);
    return GCNSIM_OK;
}

gcnsim_status gcnsim_map(gcnsim_simulator *simulator, gcnsim_buffer *buffer, const char *label,
                         gcnsim_error *error) {
    uint64_t base = buffer->address;
    if (!buffer->data)
        return fail(error, GCNSIM_ERROR, "%s has no memory to map", label);
    if (base)
        TRY(check_chosen_address(&simulator->memory, buffer, label, error));
    else
        base = address_space_reserve(&simulator->memory, buffer->size);
    struct allocation *allocation = base ? malloc(sizeof *allocation) : NULL;
    struct region region = {.base = base, .size = buffer->size, .host = buffer->data, .writable = true};
    if (!allocation || !address_space_map(&simulator->memory, region, label)) {
        free(allocation);
        return fail_no_memory(error);
    }
    *allocation = (struct allocation){.next = simulator->allocations, .base = base};
    simulator->allocations = allocation;
    buffer->address = base;
    return GCNSIM_OK;
}

gcnsim_status gcnsim_free(gcnsim_simulator *simulator, uint64_t address, gcnsim_error *error) {
    for (struct allocation **link = &simulator->allocations; *link; link = &(*link)->next) {
        if ((*link)->base == address && !(*link)->object) {
            address_space_unmap(&simulator->memory, address);
            remove_allocation(link);
            return GCNSIM_OK;
        }
    }
    return fail(error, GCNSIM_ERROR, "no buffer starts at 0x%" PRIx64, address);
}

gcnsim_range gcnsim_written_range(const gcnsim_simulator *simulator, const gcnsim_buffer *buffer) {
    const struct region *region = address_space_find(&simulator->memory, buffer->address);
    return region ? region->written : (gcnsim_range){0, 0};
}

// Compilers widen a load of a variable as far as its alignment, so each part reaches a multiple of this.
enum { PART_PADDING = 16 };

static bool map_image(struct address_space *memory, const struct image_layout *layout,
                      const struct allocation *image) {
    for (size_t i = 0; i < layout->part_count; i++) {
        const struct image_part *part = &layout->parts[i];
        uint64_t limit = i + 1 < layout->part_count ? part[1].address : image->size;
        uint64_t end = part->address + part->size;
        if (!part->executable)
            end = (end + PART_PADDING - 1) / PART_PADDING * PART_PADDING;
        struct region region = {.base = image->base + part->address,
                                .size = (end < limit ? end : limit) - part->address,
                                .host = image->host + part->address,
                                .writable = part->writable,
                                .executable = part->executable};
        if (region.size && !address_space_map(memory, region, part->name))
            return false;
    }
    return true;
}

gcnsim_status simulator_load(gcnsim_simulator *simulator, const gcnsim_code_object *object, uint64_t *base,
                             gcnsim_error *error) {
    for (const struct allocation *loaded = simulator->allocations; loaded; loaded = loaded->next) {
        if (loaded->object == object) {
            *base = loaded->base;
            return GCNSIM_OK;
        }
    }
    const struct image_layout *layout = code_object_image_layout(object);
    struct allocation *image = add_allocation(simulator, layout->size + PART_PADDING);
    if (!image)
        return fail(error, GCNSIM_ERROR, "out of memory for the code object's %zu bytes",
                    (size_t)layout->size);
    gcnsim_status status = code_object_place(object, image->base, image->host, error);
    if (status)
        return status;
    if (!map_image(&simulator->memory, layout, image))
        return fail_no_memory(error);
    image->object = object;
    *base = image->base;
    return GCNSIM_OK;
}
