#include "sim/loader/storage.h"

struct pool_block {
    struct pool_block *older;
    max_align_t content[];
};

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

// glibc sets no error flag on a stream that cannot grow, but a full one refuses the next byte too.
bool close_memory_stream(FILE *stream, char *const *text, size_t *size) {
    bool has_room = fputc('\0', stream) != EOF;
    bool is_closed = fclose(stream) == 0 && *text;
    *size = is_closed ? *size - has_room : 0;
    return is_closed && has_room;
}

void *pool_allocate(struct pool *pool, size_t count, size_t item_size) {
    struct pool_block *block = calloc(1, sizeof *block + count * item_size);
    pool->has_failed |= !block;
    if (!block)
        return NULL;
    block->older = pool->newest;
    pool->newest = block;
    return block->content;
}

char *pool_text(struct pool *pool, const char *text, size_t length) {
    char *copy = pool_allocate(pool, length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

void pool_free(struct pool *pool) {
    while (pool->newest) {
        struct pool_block *block = pool->newest;
        pool->newest = block->older;
        free(block);
    }
}
