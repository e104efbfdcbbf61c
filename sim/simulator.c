#include "sim/simulator.h"

#include "sim/error.h"
#include "sim/loader/code_object.h"
#include "sim/memory/pages.h"

#include <stdlib.h>

gcnsim_status gcnsim_simulator_create(gcnsim_simulator **simulator, gcnsim_error *error) {
    *simulator = calloc(1, sizeof **simulator);
    return *simulator ? GCNSIM_OK : fail_no_memory(error);
}

void gcnsim_simulator_destroy(gcnsim_simulator *simulator) {
    if (!simulator)
        return;
    while (simulator->allocations) {
        struct allocation *allocation = simulator->allocations;
        simulator->allocations = allocation->next;
        pages_free(allocation->host, allocation->size);
        free(allocation);
    }
    address_space_release(&simulator->memory);
    report_clear(&simulator->report);
    free(simulator);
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
