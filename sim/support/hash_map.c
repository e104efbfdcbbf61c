#include "sim/support/hash_map.h"

#include <stdlib.h>

uint32_t hash_bytes(const void *bytes, size_t size) {
    uint32_t hash = 0x811c9dc5;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x01000193;
    return hash;
}

static bool matches_nothing(const void *item, const void *key) {
    (void)item, (void)key;
    return false;
}

static bool grow(struct hash_map *map) {
    struct hash_map grown = {.capacity = map->capacity ? 2 * map->capacity : 64, .count = map->count};
    grown.entries = calloc(grown.capacity, sizeof *grown.entries);
    if (!grown.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].item)
            *hash_map_probe(&grown, map->entries[i].hash, matches_nothing, NULL) = map->entries[i];
    free(map->entries);
    *map = grown;
    return true;
}

bool hash_map_put(struct hash_map *map, uint64_t hash, key_matcher *matches, const void *key, void *item) {
    if (2 * map->count >= map->capacity && !grow(map))
        return false;
    struct hash_entry *entry = hash_map_probe(map, hash, matches, key);
    map->count += !entry->item;
    *entry = (struct hash_entry){hash, item};
    return true;
}
