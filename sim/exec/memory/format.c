#include "sim/exec/memory/format.h"

#include "sim/exec/scalar_float.h"

// A format's name lists its widths from the highest bits.
static const uint8_t widths_by_data_format[][MAX_COMPONENTS] = {
    {0},
    {8},
    {16},
    {8, 8},
    {32},
    {16, 16},
    {11, 11, 10},
    {10, 11, 11},
    {2, 10, 10, 10},
    {10, 10, 10, 2},
    {8, 8, 8, 8},
    {32, 32},
    {16, 16, 16, 16},
    {32, 32, 32},
    {32, 32, 32, 32},
};

static bool holds_float(unsigned width) {
    return width == 32 || width == 16 || width == 11 || width == 10;
}

bool format_of(unsigned data_format, enum number_format number, struct format *format) {
    if (data_format >= COUNT_OF(widths_by_data_format))
        return false;
    *format = (struct format){.number = number};
    memcpy(format->widths, widths_by_data_format[data_format], MAX_COMPONENTS);
    unsigned bits = 0;
    for (unsigned i = 0; i < MAX_COMPONENTS && format->widths[i]; i++) {
        if (number == NUMBER_FLOAT && !holds_float(format->widths[i]))
            return false;
        bits += format->widths[i];
        format->component_count++;
    }
    format->size = bits / 8;
    return true;
}

static bool is_signed(enum number_format number) {
    return number == NUMBER_SNORM || number == NUMBER_SSCALED || number == NUMBER_SINT ||
           number == NUMBER_SNORM_OGL;
}

// The floats of 10 and 11 bits are an f16 without its sign and lowest bits.
static unsigned shift_to_half(unsigned width) {
    return width == 16 ? 0 : 15 - width;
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
    case NUMBER_FLOAT: break;
    }
    return width == 32 ? bits : bits_from_float((float)float_value(bits << shift_to_half(width), 16));
}

// The small floats have no sign, and are cut short.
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
    default: break;
    }
    return isnan(wanted) ? 0 : (uint32_t)(int64_t)fmin(fmax(rint(wanted), lowest), highest);
}

// No component crosses a dword.
void format_unpack(const struct format *format, const uint8_t *element, uint32_t components[MAX_COMPONENTS]) {
    uint32_t dwords[MAX_ELEMENT_SIZE / 4] = {0};
    memcpy(dwords, element, format->size);
    for (unsigned i = 0, bit = 0; i < format->component_count; bit += format->widths[i++])
        components[i] = unpack_component((uint32_t)bit_field(dwords[bit / 32], bit % 32, format->widths[i]),
                                         format->widths[i], format->number);
}

void format_pack(const struct format *format, const uint32_t components[MAX_COMPONENTS], uint8_t *element) {
    uint32_t dwords[MAX_ELEMENT_SIZE / 4] = {0};
    for (unsigned i = 0, bit = 0; i < format->component_count; bit += format->widths[i++])
        dwords[bit / 32] |= (uint32_t)(pack_component(components[i], format->widths[i], format->number) &
                                       low_bits(format->widths[i]))
                            << bit % 32;
    memcpy(element, dwords, format->size);
}
