// The memory that a kernel's malloc asks the host for. The device library cuts it into smaller pieces.
#ifndef SIM_SERVICES_HEAP_H
#define SIM_SERVICES_HEAP_H

#include "sim/support/list.h"

// The heap starts with the device library's own bookkeeping, which must start as zeros.
enum { HEAP_RECORD_SIZE = 2 << 20, DEFAULT_HEAP_SIZE = 256 << 20 };
#define LARGEST_HEAP_SIZE (ADDRESS_SPACING / 2)

// The device library tells its own pieces from whole blocks by their alignment.
enum { HEAP_BLOCK_ALIGNMENT = 4096 };

struct heap_block {
    uint64_t offset, size;
};

struct heap {
    uint64_t size;                  // with the bookkeeping
    LIST(struct heap_block) blocks; // those in use, in order
};

// Returns the guest address, or 0 if there is no room.
uint64_t heap_take(struct heap *heap, uint64_t size);
// Returns false if no block starts there.
bool heap_give_back(struct heap *heap, uint64_t address);

#endif
