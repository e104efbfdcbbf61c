// A growable run of bytes. It starts as zeros, and its owner frees `bytes`.
#ifndef SIM_SUPPORT_BYTE_BUFFER_H
#define SIM_SUPPORT_BYTE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct byte_buffer {
    uint8_t *bytes;
    size_t size, capacity;
    bool is_out_of_memory; // stays set, so that a writer can check once at its end
};

bool buffer_grow(struct byte_buffer *buffer, size_t size);

// Makes room for `size` more bytes, which may move `bytes`. Returns false if memory runs out.
static inline bool buffer_reserve(struct byte_buffer *buffer, size_t size) {
    return buffer->capacity - buffer->size > size || buffer_grow(buffer, size);
}

// Appends a copy of `bytes`, or zeros if that is NULL. Returns where they now are, or NULL if memory runs
// out.
uint8_t *buffer_append(struct byte_buffer *buffer, const void *bytes, size_t size);

#endif
