#include "hip/handles.h"

#include "sim/support/hash_map.h"

static struct hash_map maps[HANDLE_COUNTER + 1];

// A hash map cannot delete, so a removed handle maps to this. The allocator soon reuses the address.
static char removed;

static bool set_handle(enum handle_kind kind, const void *handle, void *object) {
    return hash_map_put(&maps[kind], (uintptr_t)handle, NULL, NULL, object);
}

void *find_handle(enum handle_kind kind, const void *handle) {
    void *object = hash_map_find(&maps[kind], (uintptr_t)handle, NULL, NULL);
    return object == &removed ? NULL : object;
}

bool add_handle(enum handle_kind kind, const void *handle, void *object) {
    return find_handle(kind, handle) || set_handle(kind, handle, object);
}

void remove_handle(enum handle_kind kind, const void *handle) {
    if (find_handle(kind, handle))
        hash_map_probe(&maps[kind], (uintptr_t)handle, NULL, NULL)->item = &removed;
}

uintptr_t count_occurrence(const void *key) {
    uintptr_t count = (uintptr_t)find_handle(HANDLE_COUNTER, key) + 1;
    set_handle(HANDLE_COUNTER, key, (void *)count);
    return count;
}
