// Decodes bytes to one instruction, and prints it in LLVM's syntax. Nothing here allocates.
#ifndef DECODER_DECODER_H
#define DECODER_DECODER_H

#include "decoder/instruction.h"

enum { INSTRUCTION_TEXT_SIZE = 256 };

// Returns NULL, or why the bytes are no instruction of this target. Every register range of a decoded
// instruction lies inside its register file.
//
// LLVM disassembles some bit patterns whose effect is undefined, such as neg on an integer source. Those are
// refused too, but with `is_printable` set, so that a listing can show LLVM's text.
const char *decode_instruction(const struct isa_target *target, const uint8_t *bytes, size_t size,
                               struct instruction *instruction);

// Where a relative branch or call at `address` leads. False for any other instruction.
bool instruction_branch_target(const struct instruction *instruction, uint64_t address, uint64_t *target);

// `label`, unless NULL, stands for a branch's offset.
void print_instruction(const struct isa_target *target, const struct instruction *instruction,
                       const char *label, char text[INSTRUCTION_TEXT_SIZE]);

#endif
