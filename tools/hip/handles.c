#include "hip/handles.h"

#include <search.h>
#include <stdlib.h>

struct handle {
    enum handle_kind kind;
    uintptr_t handle, meaning;
};

static void *entries;

static int compare_entries(const void *first, const void *second) {
    const struct handle *a = first, *b = second;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind
                              : (a->handle > b->handle) - (a->handle < b->handle);
}

static struct handle *find_entry(enum handle_kind kind, const void *handle) {
    struct handle **found =
        (struct handle **)tfind(&(struct handle){kind, (uintptr_t)handle, 0}, &entries, compare_entries);
    return found ? *found : NULL;
}

bool add_handle(enum handle_kind kind, const void *handle, void *meaning) {
    struct handle *entry = malloc(sizeof *entry);
    if (!entry)
        return false;
    *entry = (struct handle){kind, (uintptr_t)handle, (uintptr_t)meaning};
    struct handle **kept = (struct handle **)tsearch(entry, &entries, compare_entries);
    if (!kept || *kept != entry)
        free(entry);
    return kept != NULL; // NOLINT(clang-analyzer-unix.Malloc): the tree holds it
}

void *find_handle(enum handle_kind kind, const void *handle) {
    const struct handle *entry = find_entry(kind, handle);
    return entry ? (void *)entry->meaning : NULL;
}

void remove_handle(enum handle_kind kind, const void *handle) {
    struct handle *entry = find_entry(kind, handle);
    if (entry)
        tdelete(entry, &entries, compare_entries);
    free(entry);
}

uintptr_t count_occurrence(const void *key) {
    add_handle(HANDLE_COUNTER, key, NULL);
    struct handle *entry = find_entry(HANDLE_COUNTER, key);
    return entry ? ++entry->meaning : 1;
}
