#include "sim/format/format.h"

#include "sim/format/scalar_float.h"

enum { SHARED_MANTISSA_BITS = 9, SHARED_EXPONENT_BIAS = 15, MAX_SHARED_EXPONENT = 31 };

static const uint8_t widths_by_data_format[][MAX_COMPONENTS] = {
    [DATA_8] = {8},
    [DATA_16] = {16},
    [DATA_8_8] = {8, 8},
    [DATA_32] = {32},
    [DATA_16_16] = {16, 16},
    [DATA_10_11_11] = {11, 11, 10},
    [DATA_11_11_10] = {10, 11, 11},
    [DATA_10_10_10_2] = {2, 10, 10, 10},
    [DATA_2_10_10_10] = {10, 10, 10, 2},
    [DATA_8_8_8_8] = {8, 8, 8, 8},
    [DATA_32_32] = {32, 32},
    [DATA_16_16_16_16] = {16, 16, 16, 16},
    [DATA_32_32_32] = {32, 32, 32},
    [DATA_32_32_32_32] = {32, 32, 32, 32},
    [DATA_5_6_5] = {5, 6, 5},
    [DATA_1_5_5_5] = {5, 5, 5, 1},
    [DATA_5_5_5_1] = {1, 5, 5, 5},
    [DATA_4_4_4_4] = {4, 4, 4, 4},
    [DATA_8_24] = {24, 8},
    [DATA_24_8] = {8, 24},
    [DATA_X24_8_32] = {32, 8},
    [DATA_5_9_9_9] = {9, 9, 9},
    [DATA_4_4] = {4, 4},
    [DATA_6_5_5] = {5, 5, 6},
};

static bool holds_float(unsigned width) {
    return width == 32 || width == 16 || width == 11 || width == 10;
}

// The stencil byte beside a float depth is read as an integer.
static bool suits(enum data_format data, enum number_format number, unsigned width) {
    if (data == DATA_5_9_9_9)
        return number == NUMBER_FLOAT;
    if (number == NUMBER_FLOAT)
        return holds_float(width) || data == DATA_X24_8_32;
    return number == NUMBER_SRGB ? width == 8 : number < NUMBER_FLOAT;
}

bool join_formats(unsigned data_format, enum number_format number, struct format *format) {
    if (data_format >= COUNT_OF(widths_by_data_format))
        return false;
    *format = (struct format){.data = data_format, .number = number};
    memcpy(format->widths, widths_by_data_format[data_format], MAX_COMPONENTS);
    unsigned bits = 0;
    for (unsigned i = 0; i < MAX_COMPONENTS && format->widths[i]; i++) {
        if (!suits(data_format, number, format->widths[i]))
            return false;
        bits += format->widths[i];
        format->component_count++;
    }
    format->size = (unsigned)round_up(bits, bits > 16 ? 32 : 8) / 8;
    return bits || data_format == DATA_INVALID;
}

static bool is_signed(enum number_format number) {
    return number == NUMBER_SNORM || number == NUMBER_SSCALED || number == NUMBER_SINT ||
           number == NUMBER_SNORM_OGL;
}

// The floats of 10 and 11 bits are an f16 without its sign and lowest bits.
static unsigned shift_to_half(unsigned width) {
    return width == 16 ? 0 : 15 - width;
}

static double linear_from_srgb(double value) {
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static double srgb_from_linear(double value) {
    return value <= 0.0031308 ? value * 12.92 : 1.055 * pow(value, 1 / 2.4) - 0.055;
}

static enum number_format number_of(const struct format *format, unsigned component) {
    if (format->number == NUMBER_SRGB && component == 3)
        return NUMBER_UNORM;
    return format->data == DATA_X24_8_32 && component == 1 ? NUMBER_UINT : format->number;
}

static uint32_t unpack_component(uint32_t bits, unsigned width, enum number_format number) {
    int64_t value = is_signed(number) ? sign_extend(bits, width) : bits;
    double highest = (double)low_bits(width - is_signed(number));
    switch (number) {
    case NUMBER_UINT:
    case NUMBER_SINT: return (uint32_t)value;
    case NUMBER_USCALED:
    case NUMBER_SSCALED: return bits_from_float((float)value);
    case NUMBER_UNORM:
    case NUMBER_SNORM: return bits_from_float((float)fmax((double)value / highest, -1));
    case NUMBER_SNORM_OGL: return bits_from_float((float)((double)(2 * value + 1) / (2 * highest + 1)));
    case NUMBER_SRGB: return bits_from_float((float)linear_from_srgb((double)value / highest));
    case NUMBER_FLOAT: break;
    }
    return width == 32 ? bits : bits_from_float((float)float_value(bits << shift_to_half(width), 16));
}

// The floats of 10 and 11 bits have no sign, and are truncated rather than rounded.
static uint32_t pack_float(uint32_t value, unsigned width) {
    if (width == 32)
        return value;
    uint32_t half = (uint32_t)float_rounded(float_value(value, 32), 16);
    return width < 16 && float_value(value, 32) < 0 ? 0 : half >> shift_to_half(width);
}

// Rounds to nearest even and saturates. A NaN gives 0.
static uint32_t pack_component(uint32_t value, unsigned width, enum number_format number) {
    double highest = (double)low_bits(width - is_signed(number));
    double lowest = !is_signed(number) ? 0 : number == NUMBER_SNORM ? -highest : -highest - 1;
    double wanted = float_value(value, 32);
    switch (number) {
    case NUMBER_FLOAT: return pack_float(value, width);
    case NUMBER_UINT: wanted = value; break;
    case NUMBER_SINT: wanted = (int32_t)value; break;
    case NUMBER_UNORM:
    case NUMBER_SNORM: wanted *= highest; break;
    case NUMBER_SNORM_OGL: wanted = (wanted * (2 * highest + 1) - 1) / 2; break;
    case NUMBER_SRGB: wanted = srgb_from_linear(wanted) * highest; break;
    default: break;
    }
    return isnan(wanted) ? 0 : (uint32_t)(int64_t)fmin(fmax(rint(wanted), lowest), highest);
}

static void unpack_shared_exponent(uint32_t bits, uint32_t components[MAX_COMPONENTS]) {
    int scale = (int)(bits >> 3 * SHARED_MANTISSA_BITS) - SHARED_EXPONENT_BIAS - SHARED_MANTISSA_BITS;
    for (unsigned i = 0; i < 3; i++)
        components[i] = bits_from_float(
            ldexpf((float)bit_field(bits, i * SHARED_MANTISSA_BITS, SHARED_MANTISSA_BITS), scale));
}

// Takes the lowest exponent at which all three mantissas fit.
static uint32_t pack_shared_exponent(const uint32_t components[MAX_COMPONENTS]) {
    double highest = (double)low_bits(SHARED_MANTISSA_BITS);
    for (int exponent = 0;; exponent++) {
        uint32_t bits = (uint32_t)exponent << 3 * SHARED_MANTISSA_BITS;
        bool fits = true;
        for (unsigned i = 0; i < 3; i++) {
            double mantissa = round(ldexp(fmax(float_value(components[i], 32), 0),
                                          SHARED_EXPONENT_BIAS + SHARED_MANTISSA_BITS - exponent));
            fits &= mantissa <= highest;
            bits |= (uint32_t)fmin(mantissa, highest) << i * SHARED_MANTISSA_BITS;
        }
        if (fits || exponent == MAX_SHARED_EXPONENT)
            return bits;
    }
}

// No component crosses a dword.
void format_unpack(const struct format *format, const uint8_t *element, uint32_t components[MAX_COMPONENTS]) {
    uint32_t dwords[MAX_ELEMENT_SIZE / 4] = {0};
    memcpy(dwords, element, format->size);
    if (format->data == DATA_5_9_9_9) {
        unpack_shared_exponent(dwords[0], components);
        return;
    }
    for (unsigned i = 0, bit = 0; i < format->component_count; bit += format->widths[i++])
        components[i] = unpack_component((uint32_t)bit_field(dwords[bit / 32], bit % 32, format->widths[i]),
                                         format->widths[i], number_of(format, i));
}

void format_pack(const struct format *format, const uint32_t components[MAX_COMPONENTS], uint8_t *element) {
    if (format->data == DATA_5_9_9_9) {
        store_bytes(element, pack_shared_exponent(components), format->size);
        return;
    }
    uint32_t dwords[MAX_ELEMENT_SIZE / 4] = {0};
    for (unsigned i = 0, bit = 0; i < format->component_count; bit += format->widths[i++])
        dwords[bit / 32] |=
            (uint32_t)(pack_component(components[i], format->widths[i], number_of(format, i)) &
                       low_bits(format->widths[i]))
            << bit % 32;
    memcpy(element, dwords, format->size);
}

uint32_t format_one(const struct format *format) {
    return format_is_integer(format) ? 1 : bits_from_float(1);
}

uint32_t format_to_16_bits(const struct format *format, uint32_t value) {
    return format_is_integer(format) ? value & 0xffff : (uint32_t)float_rounded(float_value(value, 32), 16);
}

uint32_t format_from_16_bits(const struct format *format, uint32_t value) {
    if (format->number == NUMBER_SINT)
        return (uint32_t)sign_extend(value, 16);
    return format->number == NUMBER_UINT ? value & 0xffff
                                         : bits_from_float((float)float_value(value & 0xffff, 16));
}

void select_components(uint32_t selects, uint32_t one, const uint32_t stored[MAX_COMPONENTS],
                       uint32_t seen[MAX_COMPONENTS]) {
    uint32_t choices[8] = {[SELECT_ONE] = one};
    memcpy(&choices[SELECT_FIRST_COMPONENT], stored, MAX_COMPONENTS * sizeof *stored);
    for (unsigned i = 0; i < MAX_COMPONENTS; i++)
        seen[i] = choices[select_of(selects, i)];
}

void place_components(uint32_t selects, const uint32_t *given, unsigned count,
                      uint32_t stored[MAX_COMPONENTS]) {
    uint32_t choices[8] = {0};
    for (unsigned i = count; i--;)
        choices[select_of(selects, i)] = given[i];
    memcpy(stored, &choices[SELECT_FIRST_COMPONENT], MAX_COMPONENTS * sizeof *stored);
}
