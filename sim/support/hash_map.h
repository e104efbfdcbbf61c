// A hash map of pointers to items that hold their own keys. It starts as zeros. Its owner frees `entries`,
// and the items too if they need it.
#ifndef SIM_SUPPORT_HASH_MAP_H
#define SIM_SUPPORT_HASH_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hash_entry {
    uint64_t hash;
    void *item; // NULL in an empty entry
};

struct hash_map {
    struct hash_entry *entries;
    size_t capacity, count; // the capacity is 0 or a power of two
};

// Tells whether an item has the key. Where the hash is the whole key, as an address can be, pass NULL.
typedef bool key_matcher(const void *item, const void *key);

// Mixes a number into a hash. The high bits of the result are the best.
static inline uint64_t add_to_hash(uint64_t hash, uint64_t value) {
    return (hash + value) * UINT64_C(0x9e3779b97f4a7c15);
}

// 32-bit FNV-1a. The seeds of test data come from it, so its values must not change.
uint32_t hash_bytes(const void *bytes, size_t size);

// Returns the entry that has the key, or else the empty entry where it belongs. The capacity must not be 0.
static inline struct hash_entry *hash_map_probe(const struct hash_map *map, uint64_t hash,
                                                key_matcher *matches, const void *key) {
    for (size_t index = add_to_hash(0, hash) >> 32;; index++) {
        struct hash_entry *entry = &map->entries[index & (map->capacity - 1)];
        if (!entry->item || (entry->hash == hash && (!matches || matches(entry->item, key))))
            return entry;
    }
}

// Returns the item that has the key, or NULL.
static inline void *hash_map_find(const struct hash_map *map, uint64_t hash, key_matcher *matches,
                                  const void *key) {
    return map->capacity ? hash_map_probe(map, hash, matches, key)->item : NULL;
}

// Adds an item, in place of any other that has the key. Returns false if memory runs out.
bool hash_map_put(struct hash_map *map, uint64_t hash, key_matcher *matches, const void *key, void *item);

#endif
