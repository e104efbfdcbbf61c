// Byte ranges, growing lists, and memory that is freed all at once.
#ifndef SIM_LOADER_STORAGE_H
#define SIM_LOADER_STORAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct span {
    const uint8_t *bytes;
    size_t size;
};

// Whether `size` bytes at `offset` lie within `limit` bytes. It cannot overflow.
static inline bool range_fits(uint64_t offset, uint64_t size, uint64_t limit) {
    return offset <= limit && size <= limit - offset;
}

static inline bool span_starts_with(struct span span, const char *text) {
    return span.size >= strlen(text) && memcmp(span.bytes, text, strlen(text)) == 0;
}

static inline struct span span_after(struct span span, size_t count) {
    return (struct span){span.bytes + count, span.size - count};
}

static inline uint64_t little_endian(const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return value;
}

static inline uint64_t aligned_up(uint64_t value, uint64_t alignment) {
    return alignment > 1 ? (value + alignment - 1) / alignment * alignment : value;
}

static inline int compare_numbers(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

#define LIST(type)              \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

// False if there is no memory.
#define LIST_ADD(list, item) list_add(&(list), (__typeof__ (*(list).items)[]){item}, sizeof(*(list).items))

#define LIST_SORT(list, compare) \
    ((list).count > 1 ? qsort((list).items, (list).count, sizeof(*(list).items), compare) : (void)0)

// For a list that is sorted by its items' first member, an address: how many items lie below `address`.
#define LIST_COUNT_BELOW(list, address) \
    count_below((list).items, (list).count, sizeof(*(list).items), address)

bool list_add(void *list, const void *item, size_t item_size);
size_t count_below(const void *items, size_t count, size_t item_size, uint64_t address);
int compare_by_address(const void *a, const void *b);

// Closes what open_memstream gave for `text` and `size`. False if some of the text found no memory.
bool close_memory_stream(FILE *stream, char *const *text, size_t *size);

struct pool {
    struct pool_block *newest;
    bool has_failed; // for callers that take NULL as a mere absence
};

// These return NULL if there is no memory. Memory starts as zeros.
void *pool_allocate(struct pool *pool, size_t count, size_t item_size);
char *pool_text(struct pool *pool, const char *text, size_t length);
void pool_free(struct pool *pool);

#endif
