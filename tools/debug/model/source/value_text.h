// Values and types as text.
#ifndef DEBUG_MODEL_SOURCE_VALUE_TEXT_H
#define DEBUG_MODEL_SOURCE_VALUE_TEXT_H

#include "debug/model/format.h"
#include "debug/model/source/value.h"

struct type_text {
    char text[160];
};

// Such as "float [4][16]" or "local int *".
struct type_text name_type(const gcnsim_source_type *type);

// Such as "<optimized out>", which is gdb's spelling.
const char *absence_text(enum absence absence);

struct value_text {
    char *text;           // the caller frees it; names in it come from the trace, so it may hold any bytes
    enum absence absence; // PRESENT if any part of the value is
    bool is_complete;     // no part is absent
};

// Scalars take `format` unless that is FORMAT_COUNT. After `most_scalars` of them, the rest is "...".
struct value_text format_source_value(struct evaluator *evaluator, struct typed_value value,
                                      enum value_format format, size_t most_scalars);

// Formats bits as a scalar type, with no regard to memory.
void format_scalar(const gcnsim_source_type *type, uint64_t bits, char text[FORMATTED_SIZE]);

#endif
