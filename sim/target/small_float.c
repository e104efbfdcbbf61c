// Converts one value at a time for the host, in the formats that the engine converts by the vector.
#include "isa/element.h"
#include "sim/target/target_id.h"

#include <assert.h>
#include <gcnsim/small_float.h>
#include <math.h>

static struct element_format format_of_type(gcnsim_type type) {
    switch (type) {
    case GCNSIM_TYPE_BF16: return format_of(ELEMENT_BF16);
    case GCNSIM_TYPE_FP8_OCP: return format_of(ELEMENT_FP8);
    case GCNSIM_TYPE_BF8_OCP: return format_of(ELEMENT_BF8);
    case GCNSIM_TYPE_FP8_FNUZ: return format_of(ELEMENT_FP8_FNUZ);
    case GCNSIM_TYPE_BF8_FNUZ: return format_of(ELEMENT_BF8_FNUZ);
    default: assert(type == GCNSIM_TYPE_F16); return format_of(ELEMENT_F16);
    }
}

bool gcnsim_target_has_ocp_fp8(const char *target) {
    const struct isa_target *processor;
    gcnsim_error ignored;
    return target && processor_from_user(target, &processor, &ignored) == GCNSIM_OK &&
           element_on(processor, ELEMENT_FP8) == ELEMENT_FP8;
}

static double magnitude_of(uint32_t size, struct element_format format) {
    uint32_t one = 1U << format.fraction_bits, fraction = size % one;
    int field = (int)(size / one);
    return ldexp(field ? one + fraction : fraction, (field ? field : 1) - format.bias - format.fraction_bits);
}

gcnsim_float_limits gcnsim_describe_float(gcnsim_type type) {
    struct element_format format = format_of_type(type);
    return (gcnsim_float_limits){format.fraction_bits + 1, magnitude_of(largest_code(format), format)};
}

double gcnsim_decode_float(gcnsim_type type, uint16_t bits) {
    struct element_format format = format_of_type(type);
    uint32_t size = bits & (sign_code(format) - 1), largest = largest_code(format);
    if (format.specials == SPECIALS_MINUS_ZERO_IS_NAN && bits == sign_code(format))
        return NAN;
    double magnitude = size <= largest                                           ? magnitude_of(size, format)
                       : format.specials == SPECIALS_IEEE && size == largest + 1 ? INFINITY
                                                                                 : NAN;
    return bits & sign_code(format) ? -magnitude : magnitude;
}

static uint32_t size_of(double magnitude, struct element_format format) {
    uint32_t overflow = largest_code(format) + (format.specials != SPECIALS_NONE);
    if (isnan(magnitude) && format.specials == SPECIALS_IEEE)
        return overflow | 1U << (format.fraction_bits - 1);
    if (!isfinite(magnitude))
        return overflow;
    int least = 1 - format.bias, exponent = magnitude < ldexp(1, least) ? least : ilogb(magnitude);
    uint32_t size = ((uint32_t)(exponent - least) << format.fraction_bits) +
                    (uint32_t)nearbyint(ldexp(magnitude, format.fraction_bits - exponent));
    return size < overflow ? size : overflow;
}

uint16_t gcnsim_encode_float(gcnsim_type type, double number) {
    struct element_format format = format_of_type(type);
    uint32_t size = size_of(fabs(number), format);
    if (!size && format.specials == SPECIALS_MINUS_ZERO_IS_NAN)
        return 0;
    return (uint16_t)(signbit(number) ? size | sign_code(format) : size);
}
