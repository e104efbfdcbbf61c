// Numbers as sources: inline where the operand's type has such a constant, else a literal.
#include "isa/constants.h"
#include "sim/assembler/statement.h"
#include "sim/support/bits.h"

#include <math.h>

struct float_format {
    int exponent_bits, fraction_bits;
    const char *name;
};

static const struct float_format f16 = {5, 10, "f16"}, bf16 = {8, 7, "bf16"}, f32 = {8, 23, "f32"};

// Rounds to nearest even. Returns false if the number overflows, or is too small to keep its precision.
static bool narrow(double number, const struct float_format *format, uint64_t *bits) {
    int bias = (1 << (format->exponent_bits - 1)) - 1, least = 1 - bias;
    double magnitude = fabs(number);
    if (magnitude >= ldexp(1, bias + 1))
        return false;
    int exponent = magnitude < ldexp(1, least) ? least : ilogb(magnitude);
    double scaled = ldexp(magnitude, format->fraction_bits - exponent), whole = scaled - remainder(scaled, 1);
    *bits = ((uint64_t)(exponent - least) << format->fraction_bits) + (uint64_t)whole;
    uint64_t biased_exponent = *bits >> format->fraction_bits;
    *bits |= (uint64_t)!!signbit(number) << (format->exponent_bits + format->fraction_bits);
    return biased_exponent != low_bits((unsigned)format->exponent_bits) &&
           (biased_exponent || whole == scaled);
}

static bool is_16_bit_float(enum isa_type type) {
    return type == TYPE_F16 || type == TYPE_BF16;
}

static bool float_bits(struct encoder *encoder, const struct written_operand *operand, enum isa_type type,
                       uint64_t *bits) {
    if (isa_is_64_bit(type)) {
        *bits = bits_from_double(operand->real);
        return true;
    }
    const struct float_format *format = type == TYPE_F16 || type == TYPE_V2F16     ? &f16
                                        : type == TYPE_BF16 || type == TYPE_V2BF16 ? &bf16
                                                                                   : &f32;
    // A 16-bit integer operand gets an f32, which LLVM wants to be in the range of f16.
    const struct float_format *limit = isa_is_16_bit_integer(type) ? &f16 : format;
    if (!narrow(operand->real, limit, bits) || !narrow(operand->real, format, bits))
        return error_at(encoder->assembler, operand->text.start, "'%.*s' is out of the range of %s",
                        QUOTE(operand->text), limit->name);
    // The hardware's bf16 for 1/(2 pi) is truncated, not rounded.
    if (format == &bf16 &&
        (float)operand->real == float_from_bits(isa_inline_value(SRC_INVERSE_TWO_PI, TYPE_F32)))
        *bits = isa_inline_value(SRC_INVERSE_TWO_PI, TYPE_BF16);
    return true;
}

static bool fits(int64_t number, unsigned width) {
    return number >= -(INT64_C(1) << (width - 1)) && number <= (int64_t)low_bits(width);
}

static bool too_wide(struct encoder *encoder, const struct written_operand *operand, unsigned width) {
    return error_at(encoder->assembler, operand->text.start, "'%.*s' does not fit in %u bits",
                    QUOTE(operand->text), width);
}

static uint64_t with_signs(const struct written_operand *operand, uint64_t bits, unsigned width) {
    uint64_t sign = UINT64_C(1) << (width - 1);
    return (operand->abs ? bits & ~sign : bits) ^ (operand->neg ? sign : 0);
}

// A literal holds the upper half of an f64, or the lower half of a 64-bit integer.
static bool choose_64_bit(struct encoder *encoder, const struct written_operand *operand, enum isa_type type,
                          uint64_t *bits, unsigned *code) {
    const struct isa_target *target = encoder->variant.set.target;
    bool is_folded = folds_signs(encoder) && (operand->abs || operand->neg);
    if (is_folded && operand->kind == WRITTEN_INTEGER)
        return error_at(encoder->assembler, operand->text.start,
                        "abs and neg cannot apply to half of an f64");
    *bits = is_folded ? with_signs(operand, *bits, 64) : *bits;
    *code = isa_inline_code(target, *bits, type);
    if (*code && !operand->lit)
        return true;
    if (operand->kind == WRITTEN_INTEGER) {
        if (!fits((int64_t)*bits, 32))
            return too_wide(encoder, operand, 32);
        *code = type == TYPE_F64 ? isa_inline_code(target, *bits << 32, type) : 0;
        return true;
    }
    if (type != TYPE_F64)
        return error_at(encoder->assembler, operand->text.start,
                        "a 64-bit integer operand takes a float only if it is an inline constant");
    if ((uint32_t)*bits)
        warn_at(encoder->assembler, operand->text.start,
                "a literal holds only the upper half of an f64, so this becomes %.17g",
                double_from_bits(*bits >> 32 << 32));
    *bits >>= 32;
    *code = isa_inline_code(target, *bits << 32, type);
    return true;
}

static bool choose_narrow(struct encoder *encoder, const struct written_operand *operand, enum isa_type type,
                          uint64_t *bits, unsigned *code) {
    const struct isa_target *target = encoder->variant.set.target;
    unsigned width = is_16_bit_float(type) || isa_is_16_bit_integer(type) ? 16 : 32;
    if (operand->kind == WRITTEN_INTEGER && !fits((int64_t)*bits, width))
        return too_wide(encoder, operand, width);
    *bits = folds_signs(encoder) ? with_signs(operand, *bits, width) : *bits;
    *bits &= low_bits(is_16_bit_float(type) ? 16 : 32);
    *code = isa_inline_code(target, *bits, type);
    if (!*code && is_16_bit_float(type))
        *code = isa_inline_code(target, (uint32_t)(int16_t)*bits, TYPE_I32);
    return true;
}

bool use_literal(struct encoder *encoder, const struct isa_operand *spec,
                 const struct written_operand *operand, struct value literal) {
    const struct written_operand *other = encoder->literal_source;
    if (other &&
        !(is_number(literal) && is_number(encoder->literal) && literal.number == encoder->literal.number))
        return error_at(encoder->assembler, operand->text.start,
                        "an instruction holds one literal, and '%.*s' is already that", QUOTE(other->text));
    encoder->literal_source = operand;
    encoder->literal = literal;
    encoder->literal_roles |= 1U << spec->role;
    return true;
}

static bool check_literal_allowed(struct encoder *encoder, const struct isa_operand *spec,
                                  const struct written_operand *operand) {
    const struct isa_variant *variant = &encoder->variant;
    if (spec->field == FIELD_LITERAL ||
        (spec->allowed & ALLOW_LITERAL && variant->layout->takes_literal && !variant->extension))
        return true;
    struct value value = operand->value; // an undefined name here is more likely a misspelt register
    return resolve(encoder->assembler, &value) &&
           error_at(
               encoder->assembler, operand->text.start,
               "'%.*s' needs a literal, which %s; expected a register or an inline constant (-16 to 64, or "
               "0.5, 1.0, 2.0 or 4.0 of either sign)",
               QUOTE(operand->text),
               variant->operation->family == FAMILY_VALU ? "only the first source of a 32-bit encoding can be"
                                                         : "this operand cannot be");
}

bool encode_constant(struct encoder *encoder, const struct isa_operand *spec,
                     const struct written_operand *operand, unsigned *code) {
    enum isa_type type = isa_spelling_type(spec);
    struct value literal = operand->value;
    if (is_number(literal) && !literal.has_label) {
        uint64_t bits = (uint64_t)literal.number;
        if ((operand->kind == WRITTEN_FLOAT && !float_bits(encoder, operand, type, &bits)) ||
            !(isa_is_64_bit(type) ? choose_64_bit : choose_narrow)(encoder, operand, type, &bits, code))
            return false;
        if (*code && !operand->lit && spec->field != FIELD_LITERAL)
            return true;
        bool keeps_sign =
            spec->field == FIELD_LITERAL && operand->kind == WRITTEN_INTEGER; // as LLVM's v_madmk_f16 does
        literal = number_value((uint32_t)(keeps_sign ? (uint64_t)literal.number : bits));
    } else if (operand->abs || operand->neg) {
        return resolve(encoder->assembler, &literal) &&
               error_at(encoder->assembler, operand->text.start, "abs and neg cannot apply to labels");
    } else if (isa_is_64_bit(type) && !is_number(literal)) {
        // Only an inline constant could hold a negative number, and it is too late to choose one.
        return error_at(encoder->assembler, operand->text.start,
                        "'%.*s' must be defined before a 64-bit operand uses it", QUOTE(operand->text));
    }
    *code = SRC_LITERAL;
    return check_literal_allowed(encoder, spec, operand) && use_literal(encoder, spec, operand, literal);
}
