// Which operations the engine executes, and how faithfully.
#ifndef SIM_EXEC_TRANSLATE_SUPPORT_H
#define SIM_EXEC_TRANSLATE_SUPPORT_H

#include "isa/operation.h"

struct semantics;

enum opcode_status {
    OPCODE_EXACT,
    OPCODE_APPROXIMATE,
    OPCODE_NO_EFFECT,
    OPCODE_UNSUPPORTED, // on purpose: `unsupported_because` gives the reason
    OPCODE_MISSING,     // by oversight
};

// `semantics` are the opcode's, or NULL if it has none.
enum opcode_status opcode_status(const struct isa_target *target, enum isa_opcode opcode,
                                 const struct semantics *semantics);

// NULL for an operation that is not on the list.
const char *unsupported_because(enum isa_opcode opcode);

#endif
