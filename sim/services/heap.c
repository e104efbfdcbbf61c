#include "sim/services/heap.h"

#include "sim/memory/address_map.h"
#include "sim/support/span.h"

// The device library finds a slab by rounding an address down.
enum { SLAB_SIZE = 2 << 20 };

uint64_t heap_take(struct heap *heap, uint64_t size) {
    uint64_t alignment = size == SLAB_SIZE ? SLAB_SIZE : HEAP_BLOCK_ALIGNMENT;
    uint64_t offset = HEAP_RECORD_SIZE;
    size_t index = 0;
    for (; index < heap->blocks.count && !range_fits(offset, size, heap->blocks.items[index].offset); index++)
        offset = round_up(heap->blocks.items[index].offset + heap->blocks.items[index].size, alignment);
    struct heap_block block = {offset, size};
    if (!size || !range_fits(offset, size, heap->size) || !LIST_ADD(heap->blocks, block))
        return 0;
    struct heap_block *place = &heap->blocks.items[index];
    memmove(place + 1, place, (heap->blocks.count - 1 - index) * sizeof block);
    *place = block;
    return ADDRESS_DEVICE_HEAP + offset;
}

bool heap_give_back(struct heap *heap, uint64_t address) {
    uint64_t offset = address - ADDRESS_DEVICE_HEAP;
    size_t index = LIST_COUNT_BELOW(heap->blocks, offset);
    if (index == heap->blocks.count || heap->blocks.items[index].offset != offset)
        return false;
    struct heap_block *place = &heap->blocks.items[index];
    memmove(place, place + 1, (--heap->blocks.count - index) * sizeof *place);
    return true;
}
