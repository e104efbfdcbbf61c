#include "sim/exec/jit/code_memory.h"

#include "sim/support/bits.h"
#include "sim/support/pages.h"

#include <sys/mman.h>

enum { PAGE = 4096, CHUNK_SIZE = 1 << 20 };

// Clang's UBSan reads the bytes before a function that is called through a pointer.
enum { MARGIN = CODE_ALIGNMENT };

static uint8_t *take_pages(struct code_memory *memory, size_t size) {
    size_t count = memory->chunks.count;
    if (!count || memory->chunks.items[count - 1].size - memory->used_in_last < size) {
        struct code_chunk chunk = {.size = max_u64(size, CHUNK_SIZE)};
        chunk.start = pages_allocate(chunk.size, PAGES_SPARSE);
        if (!chunk.start || !LIST_ADD(memory->chunks, chunk)) {
            pages_free(chunk.start, chunk.size);
            return NULL;
        }
        memory->used_in_last = 0;
    }
    memory->size += size;
    memory->used_in_last += size;
    return memory->chunks.items[memory->chunks.count - 1].start + memory->used_in_last - size;
}

const uint8_t *code_memory_add(struct code_memory *memory, const uint8_t *bytes, size_t size) {
    size_t room = round_up(MARGIN + size, PAGE);
    uint8_t *pages = take_pages(memory, room);
    if (!pages)
        return NULL;
    // Pieces that all started a page would compete for the same few lines of the host's caches.
    size_t offset = memory->stagger + size <= room ? max_u64(memory->stagger, MARGIN) : MARGIN;
    memory->stagger = round_up(offset + size, CODE_ALIGNMENT) % PAGE;
    memcpy(pages + offset, bytes, size);
    return mprotect(pages, room, PROT_READ | PROT_EXEC) ? NULL : pages + offset;
}

void code_memory_release(struct code_memory *memory) {
    for (size_t i = 0; i < memory->chunks.count; i++)
        pages_free(memory->chunks.items[i].start, memory->chunks.items[i].size);
    free(memory->chunks.items);
    *memory = (struct code_memory){0};
}
