// Helpers for the checks that follow memory accesses.
#ifndef SIM_CHECK_MEMORY_CHECKS_H
#define SIM_CHECK_MEMORY_CHECKS_H

#include "sim/exec/worker.h"
#include "sim/memory/address_map.h"
#include "sim/memory/scratch.h"
#include "sim/services/heap.h"

// Scratch has global addresses, so any global access can reach it.
static inline bool is_in_scratch(const struct wave *wave, const gcnsim_access *access) {
    return access->space != GCNSIM_SPACE_LDS && access->space != GCNSIM_SPACE_GDS &&
           access->address - wave->scratch_address < reachable_scratch(dispatch_of(wave));
}

// Whether the address is in the runtime's own memory. Only the device library uses that, so checks ignore it.
static inline bool belongs_to_runtime(uint64_t address) {
    return address - ADDRESS_HOSTCALL_BUFFER < ADDRESS_SPACING ||
           address - ADDRESS_PRINTF_BUFFER < ADDRESS_SPACING ||
           address - ADDRESS_MULTIGRID < ADDRESS_SPACING || address - ADDRESS_DEVICE_HEAP < HEAP_RECORD_SIZE;
}

// Compilers widen an aligned load of three components to four, and may then join it to the load before.
static inline bool may_be_widened(const struct instruction_event *event, uint64_t address, uint64_t limit) {
    const struct isa_access *kind = &isa_operation(event->instruction->opcode)->access;
    unsigned size = kind->size;
    return kind->kind == ACCESS_LOAD && !(kind->flags & ACCESS_FORMAT) && size >= 4 && size != 12 &&
           address / size * size + size - size / 4 <= limit;
}

#endif
