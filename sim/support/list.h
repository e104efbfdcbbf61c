// A growable array. It starts as zeros, and its owner frees `items`.
#ifndef SIM_SUPPORT_LIST_H
#define SIM_SUPPORT_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

static inline int compare_numbers(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

#define LIST(type)              \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

// Appends a copy of the item, which may move `items`. Gives false if memory runs out.
#define LIST_ADD(list, item) \
    list_add(&(list).items, (__typeof__ (*(list).items)[]){item}, sizeof(*(list).items))

#define LIST_SORT(list, compare) \
    ((list).count > 1 ? qsort((list).items, (list).count, sizeof(*(list).items), compare) : (void)0)

// Gives how many items lie below `address`, in a list that is sorted by its items' first member, a uint64_t.
#define LIST_COUNT_BELOW(list, address) \
    count_below((list).items, (list).count, sizeof(*(list).items), address)

#define LIST_LOWER_BOUND(list, key, compare) \
    lower_bound((list).items, (list).count, sizeof(*(list).items), key, compare)

bool list_add(void *list, const void *item, size_t item_size);

// Compares two items by their first member, a uint64_t.
static inline int compare_by_address(const void *a, const void *b) {
    return compare_numbers(*(const uint64_t *)a, *(const uint64_t *)b);
}

// Binary search: returns how many of the sorted items come before `key`. `compare` gets an item and the key.
static inline size_t lower_bound(const void *items, size_t count, size_t item_size, const void *key,
                                 int (*compare)(const void *item, const void *key)) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare((const char *)items + middle * item_size, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline size_t count_below(const void *items, size_t count, size_t item_size, uint64_t address) {
    return lower_bound(items, count, item_size, &address, compare_by_address);
}

#endif
