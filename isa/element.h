// The number formats of the matrix instructions and of the small-float conversions.
#ifndef ISA_ELEMENT_H
#define ISA_ELEMENT_H

#include "isa/operation.h"

enum element {
    // In the order of the codes by which an f8f6f4 instruction names them.
    ELEMENT_FP8,
    ELEMENT_BF8,
    ELEMENT_FP6,
    ELEMENT_BF6,
    ELEMENT_FP4,

    ELEMENT_FP8_FNUZ,
    ELEMENT_BF8_FNUZ,
    ELEMENT_F16,
    ELEMENT_BF16,
    ELEMENT_F32,
    ELEMENT_XF32, // an f32 of which ten fraction bits count
    ELEMENT_I8,
    ELEMENT_F64, // only in a matrix shape; format_of does not have it
};

// The codes that are not numbers.
enum specials {
    SPECIALS_NONE,
    SPECIALS_IEEE,
    SPECIALS_TOP_IS_NAN,
    SPECIALS_MINUS_ZERO_IS_NAN,
};

struct element_format {
    uint8_t bits, fraction_bits, bias, specials;
};

static inline struct element_format format_of(enum element element) {
    static const struct element_format formats[] = {
        [ELEMENT_FP8] = {8, 3, 7, SPECIALS_TOP_IS_NAN},
        [ELEMENT_BF8] = {8, 2, 15, SPECIALS_IEEE},
        [ELEMENT_FP6] = {6, 3, 1, SPECIALS_NONE},
        [ELEMENT_BF6] = {6, 2, 3, SPECIALS_NONE},
        [ELEMENT_FP4] = {4, 1, 1, SPECIALS_NONE},
        [ELEMENT_FP8_FNUZ] = {8, 3, 8, SPECIALS_MINUS_ZERO_IS_NAN},
        [ELEMENT_BF8_FNUZ] = {8, 2, 16, SPECIALS_MINUS_ZERO_IS_NAN},
        [ELEMENT_F16] = {16, 10, 15, SPECIALS_IEEE},
        [ELEMENT_BF16] = {16, 7, 127, SPECIALS_IEEE},
        [ELEMENT_F32] = {32, 23, 127, SPECIALS_IEEE},
        [ELEMENT_XF32] = {.bits = 32},
        [ELEMENT_I8] = {.bits = 8},
    };
    return formats[element];
}

enum conversion_flag {
    PAIRED = 1 << 0,     // the elements come from the first two sources in turn
    STOCHASTIC = 1 << 1, // the second source is a random number
    SCALED = 1 << 2,     // the last source is a scale
};

// The bits that a conversion takes from each source of elements.
static inline unsigned conversion_source_bits(const struct isa_conversion *conversion) {
    return format_of(conversion->from).bits * conversion->count >> (conversion->flags & PAIRED);
}

static inline unsigned conversion_result_bits(const struct isa_conversion *conversion) {
    return format_of(conversion->to).bits * conversion->count;
}

// Before CDNA 4, fp8 and bf8 mean the FNUZ formats.
static inline enum element element_on(const struct isa_target *target, enum element element) {
    if (element > ELEMENT_BF8 || isa_has(target, FEATURE_CDNA4))
        return element;
    return element == ELEMENT_FP8 ? ELEMENT_FP8_FNUZ : ELEMENT_BF8_FNUZ;
}

static inline uint32_t sign_code(struct element_format format) {
    return 1U << (format.bits - 1);
}

// The next code up is infinity or NaN, if the format has one.
static inline uint32_t largest_code(struct element_format format) {
    if (format.specials == SPECIALS_IEEE)
        return sign_code(format) - (1U << format.fraction_bits) - 1;
    return sign_code(format) - (format.specials == SPECIALS_TOP_IS_NAN ? 2 : 1);
}

#endif
