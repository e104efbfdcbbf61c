// The state of printing one instruction, shared by the printer's files.
#ifndef DECODER_PRINTER_H
#define DECODER_PRINTER_H

#include "decoder/decoder.h"

struct printer {
    struct isa_set set;
    const struct instruction *instruction;
    const struct isa_operation *operation;
    const char *label;
    char *text;
    size_t length;
};

// What does not fit is cut off.
void put(struct printer *printer, const char *format, ...) __attribute__((format(printf, 2, 3)));

void print_operand(struct printer *printer, const struct isa_operand *spec);
void print_immediate(struct printer *printer, enum isa_syntax syntax, uint32_t value);
void print_swizzle(struct printer *printer, unsigned pattern);
void print_modifiers(struct printer *printer);

#endif
