// Registers and constants, with the modifiers that are written around them.
#include "decoder/printer.h"
#include "isa/constants.h"
#include "isa/registers.h"

static void print_numbered(struct printer *printer, const char *name, unsigned first, unsigned count) {
    if (count == 1)
        put(printer, "%s%u", name, first);
    else
        put(printer, "%s[%u:%u]", name, first, first + count - 1);
}

static void print_scalar(struct printer *printer, const struct operand *operand) {
    const struct isa_register_range *range = isa_register_range_of(&printer->set, operand->index);
    unsigned number = operand->index - range->first;
    if (range->is_numbered)
        print_numbered(printer, range->name, number, operand->dwords);
    else if (operand->dwords < range->count)
        put(printer, "%s_%s", range->name, number ? "hi" : "lo");
    else
        put(printer, "%s", range->name);
}

static void print_inline_constant(struct printer *printer, unsigned code, enum isa_type type) {
    if (code < SRC_HALF)
        put(printer, "%d", (int32_t)isa_inline_value(code, TYPE_I32));
    else if (isa_is_16_bit_integer(type))
        put(printer, "0x%x", (unsigned)isa_inline_value(code, TYPE_F16));
    else
        put(printer, "%s", isa_inline_float_name(code, type));
}

// Whether an assembler would make this number an inline constant.
static bool could_be_inline(const struct printer *printer, uint32_t literal, enum isa_type type) {
    const struct isa_target *target = printer->set.target;
    if (type == TYPE_F16 || type == TYPE_BF16)
        return isa_inline_code(target, (uint16_t)literal, type) ||
               isa_inline_code(target, (uint32_t)(int16_t)literal, TYPE_I32);
    return isa_inline_code(target, literal, type);
}

static void print_literal(struct printer *printer, enum isa_type type) {
    uint32_t literal = printer->instruction->literal;
    unsigned code =
        type == TYPE_F64 ? isa_inline_code(printer->set.target, isa_literal_value(literal, type), type) : 0;
    if (code)
        print_inline_constant(printer, code, type);
    else if (type != TYPE_F64 && could_be_inline(printer, literal, type))
        put(printer, "lit(0x%x)", literal);
    else
        put(printer, "0x%x", isa_is_16_bit_integer(type) || type == TYPE_F16 ? (uint16_t)literal : literal);
}

static void print_bare_operand(struct printer *printer, const struct isa_operand *spec,
                               const struct operand *operand) {
    switch (operand->kind) {
    case OPERAND_NONE: put(printer, "off"); break;
    case OPERAND_VGPR: print_numbered(printer, "v", operand->index, operand->dwords); break;
    case OPERAND_AGPR: print_numbered(printer, "a", operand->index, operand->dwords); break;
    case OPERAND_SCALAR:
    case OPERAND_SPECIAL: print_scalar(printer, operand); break;
    case OPERAND_CONSTANT:
        if (spec->syntax != SYNTAX_SOURCE)
            print_immediate(printer, spec->syntax,
                            spec->field == FIELD_IMMEDIATE ? (uint16_t)operand->value
                                                           : (uint32_t)operand->value);
        else if (operand->index == SRC_LITERAL)
            print_literal(printer, isa_spelling_type(spec));
        else
            print_inline_constant(printer, operand->index, isa_spelling_type(spec));
        break;
    }
}

static bool source_has(const struct printer *printer, const struct isa_operand *spec,
                       enum modifier modifier) {
    return isa_is_source(spec->role) &&
           printer->instruction->modifiers[modifier] >> (spec->role - ROLE_SRC0) & 1;
}

void print_operand(struct printer *printer, const struct isa_operand *spec) {
    const struct operand *operand = &printer->instruction->operands[spec->role];
    bool has_abs = source_has(printer, spec, MOD_ABS);
    bool has_neg = source_has(printer, spec, MOD_NEG) && !isa_takes(printer->operation, MOD_NEG_HI);
    const char *call = source_has(printer, spec, MOD_SEXT) ? "sext(" : NULL;
    if (has_neg && !has_abs && operand->kind == OPERAND_CONSTANT)
        call = "neg("; // -1 would be another constant
    put(printer, "%s%s", call ? call : (has_neg ? "-" : ""), has_abs ? "|" : "");
    print_bare_operand(printer, spec, operand);
    put(printer, "%s%s", has_abs ? "|" : "", call ? ")" : "");
}
