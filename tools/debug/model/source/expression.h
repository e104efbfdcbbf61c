// Expressions in C's syntax, over variables, registers and memory.
#ifndef DEBUG_MODEL_SOURCE_EXPRESSION_H
#define DEBUG_MODEL_SOURCE_EXPRESSION_H

#include "debug/model/source/variables.h"

// Fails for bad syntax, an unknown name or a wrong type. A value that is not available is no failure: it
// makes the result absent.
gcnsim_status evaluate(struct evaluator *evaluator, const char *text, struct typed_value *value,
                       gcnsim_error *error);

// Whether the text is a plain PLACE, which parse_location has then read. A variable hides a register or a
// buffer of its name, and a sum that starts with a register is arithmetic.
bool is_plain_place(struct debugger *debugger, const char *text, struct location *location);

// operators.c

enum operator_kind {
    OPERATOR_OR_ELSE,
    OPERATOR_AND_THEN,
    OPERATOR_OR,
    OPERATOR_XOR,
    OPERATOR_AND,
    OPERATOR_EQUAL,
    OPERATOR_UNEQUAL,
    OPERATOR_LESS,
    OPERATOR_GREATER,
    OPERATOR_AT_MOST,
    OPERATOR_AT_LEAST,
    OPERATOR_SHIFT_LEFT,
    OPERATOR_SHIFT_RIGHT,
    OPERATOR_REPEAT, // gdb's @
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_REMAINDER,
};

// These replace `value` with the result.
gcnsim_status apply_binary(struct evaluator *evaluator, enum operator_kind kind, struct typed_value *value,
                           struct typed_value right, gcnsim_error *error);
// `sign` is one of + - ! ~ * and &.
gcnsim_status apply_unary(struct evaluator *evaluator, char sign, struct typed_value *value,
                          gcnsim_error *error);
gcnsim_status apply_index(struct evaluator *evaluator, struct typed_value *value, struct typed_value index,
                          gcnsim_error *error);
gcnsim_status apply_member(struct evaluator *evaluator, struct typed_value *value, const char *name,
                           gcnsim_error *error);
gcnsim_status apply_cast(struct evaluator *evaluator, struct typed_value *value,
                         const gcnsim_source_type *type, gcnsim_error *error);

// Looks through base classes and anonymous members too.
bool find_member(struct typed_value *value, const char *name);
// Turns an array in memory into a pointer to its first element, and fails for what is then no scalar.
gcnsim_status make_scalar(struct evaluator *evaluator, struct typed_value *value, gcnsim_error *error);
// Whether a scalar is not zero.
enum absence read_truth(struct evaluator *evaluator, struct typed_value value, bool *is_true);

// names.c

// Finds a variable, a member of `this` or an enum's constant. A reference gives its target.
bool find_source_name(struct evaluator *evaluator, const char *name, struct typed_value *value);
// A buffer is an array of its elements.
bool find_buffer(struct evaluator *evaluator, const char *name, struct typed_value *value);
// Returns NULL if neither C nor the program has the type.
const gcnsim_source_type *find_type_named(const struct evaluator *evaluator, const char *name);
// Says that the name is unknown, and what may have been meant.
gcnsim_status refuse_name(struct evaluator *evaluator, const char *name, gcnsim_error *error);

// builtins.c

// Finds lane, wave, workgroup, step, threadIdx and the like.
bool find_builtin(struct evaluator *evaluator, const char *name, struct typed_value *value);
bool is_builtin_function(const char *name);
// Replaces the argument with the result.
gcnsim_status call_builtin(struct evaluator *evaluator, const char *name, struct typed_value *value,
                           gcnsim_error *error);

#endif
