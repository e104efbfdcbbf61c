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
