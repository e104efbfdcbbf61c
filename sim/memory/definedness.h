// Which bytes of a region hold a written value. It takes one bit for each byte, in pages that cost nothing
// until a part of the region differs from the rest. Several threads may mark different bytes at once.
#ifndef SIM_MEMORY_DEFINEDNESS_H
#define SIM_MEMORY_DEFINEDNESS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct definedness {
    uint64_t size;
    _Atomic uint64_t *exceptions; // a bit for each byte that is not as `is_usually_defined` says
    bool is_usually_defined;
    atomic_bool has_exceptions;
    bool is_device_only; // see GCNSIM_DEVICE_ONLY
    bool is_host_mapped; // see GCNSIM_HOST_MAPPED
};

// All bytes start as defined. Returns NULL if memory runs out.
struct definedness *definedness_create(uint64_t size);
void definedness_destroy(struct definedness *map);

static inline bool is_all_defined(const struct definedness *map) {
    return !map ||
           (map->is_usually_defined && !atomic_load_explicit(&map->has_exceptions, memory_order_relaxed));
}

void set_defined(struct definedness *map, uint64_t begin, uint64_t end, bool is_defined);
// The same, but faster for a whole region. No kernel may be running.
void reset_defined(struct definedness *map, uint64_t begin, uint64_t end, bool is_defined);

// Returns the first byte from `begin` on that is defined, or that is not, or else `end`.
uint64_t find_byte(const struct definedness *map, uint64_t begin, uint64_t end, bool is_defined);

// Marks each dword that overlaps the range as defined, if it no longer holds poison. `bytes` are the
// region's.
void define_changed_dwords(struct definedness *map, const uint8_t *bytes, uint64_t begin, uint64_t end);

#endif
