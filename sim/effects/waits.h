// What s_waitcnt waits for.
#ifndef SIM_EFFECTS_WAITS_H
#define SIM_EFFECTS_WAITS_H

#include "decoder/instruction.h"
#include "isa/names.h"

// The count that an s_waitcnt with this immediate gives a counter. UINT16_MAX gives the counter's limit.
static inline unsigned wait_count(const struct isa_target *target, uint32_t immediate,
                                  enum isa_counter counter) {
    const uint32_t words[MAX_INSTRUCTION_DWORDS] = {immediate};
    struct isa_bits bits = isa_counter_bits(target, counter);
    return (unsigned)isa_bits_get(&bits, words);
}

// Whether the instruction waits for vector memory. If so, it leaves `count` operations in flight.
static inline bool waits_for_vector_memory(const struct isa_target *target,
                                           const struct instruction *instruction, unsigned *count) {
    if (instruction->opcode != OP_S_WAITCNT)
        return false;
    *count = wait_count(target, (uint32_t)instruction->operands[ROLE_SRC0].value, COUNTER_VM);
    return *count < wait_count(target, UINT16_MAX, COUNTER_VM);
}

static inline bool counts_on_vmcnt(const struct isa_operation *operation) {
    return operation->family >= FAMILY_BUFFER && operation->family <= FAMILY_IMAGE;
}

#endif
