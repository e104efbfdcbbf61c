// The caller's buffers: allocating, mapping, finding and freeing.
#include "sim/device/simulator.h"
#include "sim/memory/address_map.h"
#include "sim/support/error.h"
#include "sim/support/pages.h"

#include <gcnsim/runtime.h>
#include <inttypes.h>

gcnsim_status gcnsim_allocate(gcnsim_simulator *simulator, size_t size, const char *label,
                              gcnsim_buffer *buffer, gcnsim_error *error) {
    struct region region = {
        .size = size, .host = pages_allocate(size, PAGES_DENSE), .writable = true, .owner = OWNER_SIMULATOR};
    region.base = region.host ? address_space_reserve(&simulator->memory, size) : 0;
    if (!region.base || !address_space_map(&simulator->memory, region, label)) {
        pages_free(region.host, size);
        return fail(error, GCNSIM_ERROR, "out of memory for the %zu bytes of %s", size, label);
    }
    *buffer = (gcnsim_buffer){region.base, region.host, size};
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
    struct region region = {.base = buffer->address,
                            .size = buffer->size,
                            .host = buffer->data,
                            .writable = true,
                            .owner = OWNER_CALLER};
    if (!buffer->data)
        return fail(error, GCNSIM_ERROR, "%s has no memory to map", label);
    if (region.base)
        TRY(check_chosen_address(&simulator->memory, buffer, label, error));
    else
        region.base = address_space_reserve(&simulator->memory, buffer->size);
    if (!region.base || !address_space_map(&simulator->memory, region, label))
        return fail_no_memory(error);
    buffer->address = region.base;
    return GCNSIM_OK;
}

void gcnsim_set_element_type(gcnsim_simulator *simulator, const gcnsim_buffer *buffer, gcnsim_type type) {
    struct address_space *memory = &simulator->memory;
    const struct region *region = address_space_find(memory, buffer->address);
    if (region && region->base == buffer->address)
        memory->regions[region - memory->regions].element_type = type;
}

void gcnsim_set_read_only(gcnsim_simulator *simulator, const gcnsim_buffer *buffer) {
    struct address_space *memory = &simulator->memory;
    const struct region *region = address_space_find(memory, buffer->address);
    if (region && region->base == buffer->address)
        memory->regions[region - memory->regions].writable = false;
}

gcnsim_status gcnsim_free(gcnsim_simulator *simulator, uint64_t address, gcnsim_error *error) {
    const struct region *region = address_space_overlap(&simulator->memory, address, 0);
    if (region && region->base == address && region->owner != OWNER_OTHER) {
        address_space_free(&simulator->memory, region);
        return GCNSIM_OK;
    }
    const struct region *freed = region ? NULL : address_space_find_freed(&simulator->memory, address);
    if (freed)
        return fail(error, GCNSIM_ERROR, "%s has been freed already", freed->label);
    return fail(error, GCNSIM_ERROR, "no buffer starts at 0x%" PRIx64, address);
}

gcnsim_status gcnsim_unmap(gcnsim_simulator *simulator, uint64_t address, gcnsim_error *error) {
    const struct region *region = address_space_overlap(&simulator->memory, address, 0);
    if (!region || region->base != address || region->owner != OWNER_CALLER)
        return fail(error, GCNSIM_ERROR, "no mapped buffer starts at 0x%" PRIx64, address);
    address_space_unmap(&simulator->memory, address);
    return GCNSIM_OK;
}

void gcnsim_free_all(gcnsim_simulator *simulator, uint64_t *addresses, size_t count) {
    if (!count)
        return;
    qsort(addresses, count, sizeof *addresses, compare_by_address);
    address_space_free_all(&simulator->memory, addresses, count);
}

gcnsim_range gcnsim_written_range(const gcnsim_simulator *simulator, const gcnsim_buffer *buffer) {
    const struct region *region = address_space_find(&simulator->memory, buffer->address);
    return region ? region_written(&simulator->memory, region) : (gcnsim_range){0, 0};
}

bool gcnsim_find_memory(const gcnsim_simulator *simulator, uint64_t address, gcnsim_buffer *buffer) {
    const struct region *region = address_space_find(&simulator->memory, address);
    if (region)
        *buffer = (gcnsim_buffer){region->base, region->host, region->size};
    return region != NULL;
}
