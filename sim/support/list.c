#include "sim/support/list.h"

#include <string.h>

bool list_add(void *list, const void *item, size_t item_size) {
    LIST(char) bytes;
    memcpy(&bytes, list, sizeof bytes);
    if (bytes.count == bytes.capacity) {
        bytes.capacity = 2 * bytes.count + 8;
        char *grown = reallocarray(bytes.items, bytes.capacity, item_size);
        if (!grown)
            return false;
        bytes.items = grown;
    }
    memcpy(bytes.items + bytes.count++ * item_size, item, item_size);
    memcpy(list, &bytes, sizeof bytes);
    return true;
}

size_t count_below(const void *items, size_t count, size_t item_size, uint64_t address) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_by_address((const char *)items + middle * item_size, &address) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int compare_by_address(const void *a, const void *b) {
    return compare_numbers(*(const uint64_t *)a, *(const uint64_t *)b);
}
