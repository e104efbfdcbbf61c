#include "isa/constants.h"

#include "isa/registers.h"

// From SRC_HALF on.
static const struct {
    char name[12];
    uint16_t f16;
    uint32_t f32;
    uint64_t f64;
} floats[] = {
    {"0.5", 0x3800, 0x3f000000, 0x3fe0000000000000},        {"-0.5", 0xb800, 0xbf000000, 0xbfe0000000000000},
    {"1.0", 0x3c00, 0x3f800000, 0x3ff0000000000000},        {"-1.0", 0xbc00, 0xbf800000, 0xbff0000000000000},
    {"2.0", 0x4000, 0x40000000, 0x4000000000000000},        {"-2.0", 0xc000, 0xc0000000, 0xc000000000000000},
    {"4.0", 0x4400, 0x40800000, 0x4010000000000000},        {"-4.0", 0xc400, 0xc0800000, 0xc010000000000000},
    {"0.15915494", 0x3118, 0x3e22f983, 0x3fc45f306dc9c882},
};

bool isa_is_float(enum isa_type type) {
    return type == TYPE_F16 || type == TYPE_BF16 || type == TYPE_F32 || type == TYPE_F64 ||
           type == TYPE_V2F16 || type == TYPE_V2BF16 || type == TYPE_V2F32;
}

bool isa_is_16_bit_integer(enum isa_type type) {
    return type == TYPE_U16 || type == TYPE_I16;
}

bool isa_is_64_bit(enum isa_type type) {
    return type == TYPE_U64 || type == TYPE_I64 || type == TYPE_F64 || type == TYPE_LANE_MASK;
}

bool isa_is_inline_constant(const struct isa_target *target, unsigned code) {
    if (code == SRC_INVERSE_TWO_PI)
        return target->generation >= ISA_GFX8;
    return (code >= SRC_ZERO && code <= SRC_MINUS_SIXTEEN) || (code >= SRC_HALF && code < SRC_INVERSE_TWO_PI);
}

uint64_t isa_inline_value(unsigned code, enum isa_type type) {
    if (code < SRC_HALF) {
        int64_t integer = code < SRC_MINUS_ONE ? (int64_t)code - SRC_ZERO : SRC_MINUS_ONE - 1 - (int64_t)code;
        return isa_is_64_bit(type) ? (uint64_t)integer : (uint32_t)integer;
    }
    unsigned index = code - SRC_HALF;
    if (type == TYPE_F16 || type == TYPE_V2F16)
        return floats[index].f16;
    if (type == TYPE_BF16 || type == TYPE_V2BF16)
        return floats[index].f32 >> 16;
    return isa_is_64_bit(type) ? floats[index].f64 : floats[index].f32;
}

uint64_t isa_literal_value(uint32_t literal, enum isa_type type) {
    if (type == TYPE_F64)
        return (uint64_t)literal << 32;
    return type == TYPE_I64 ? (uint64_t)(int64_t)(int32_t)literal : literal;
}

unsigned isa_inline_code(const struct isa_target *target, uint64_t value, enum isa_type type) {
    for (unsigned code = SRC_ZERO; code <= SRC_INVERSE_TWO_PI; code++)
        if (isa_is_inline_constant(target, code) && isa_inline_value(code, type) == value)
            return code;
    return 0;
}

const char *isa_inline_float_name(unsigned code, enum isa_type type) {
    if (code == SRC_INVERSE_TWO_PI && isa_is_64_bit(type))
        return "0.15915494309189532";
    return floats[code - SRC_HALF].name;
}
