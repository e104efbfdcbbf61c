#include "sim/support/byte_buffer.h"

#include <stdlib.h>
#include <string.h>

bool buffer_grow(struct byte_buffer *buffer, size_t size) {
    size_t capacity = 2 * buffer->size + size + 64;
    uint8_t *grown = capacity > size ? realloc(buffer->bytes, capacity) : NULL;
    buffer->is_out_of_memory |= !grown;
    if (grown) {
        buffer->bytes = grown;
        buffer->capacity = capacity;
    }
    return grown != NULL;
}

uint8_t *buffer_append(struct byte_buffer *buffer, const void *bytes, size_t size) {
    if (!buffer_reserve(buffer, size))
        return NULL;
    uint8_t *end = buffer->bytes + buffer->size;
    buffer->size += size;
    return bytes ? memcpy(end, bytes, size) : memset(end, 0, size);
}
