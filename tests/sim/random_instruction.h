// Seeded random encodings of any opcode, with operands that mostly let it run on the test machine.
#ifndef TESTS_SIM_RANDOM_INSTRUCTION_H
#define TESTS_SIM_RANDOM_INSTRUCTION_H

#include "decoder/instruction.h"
#include "tests/sim/machine.h"

extern uint64_t random_seed;

uint32_t random_bits(void);
uint32_t below(size_t limit);

const struct isa_target *random_target_with(enum isa_opcode opcode);
// Resets the machine, and gives EXEC, VCC, M0, SCC and MODE random values.
void start_at_random(const struct isa_target *target);
// Writes a random encoding of the opcode, gives its operands values, and returns its size.
size_t add_instruction(enum isa_opcode opcode, uint32_t words[MAX_INSTRUCTION_DWORDS]);

#endif
