#include "debug/model/format.h"

#include "host/base/failure.h"
#include "host/data/values.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *name;
    const char *letters[4]; // gdb's
    gcnsim_type type;
    enum value_format wide;
} formats[FORMAT_COUNT] = {
    [FORMAT_HEX] = {"hex", {"x", "xw", "z"}, GCNSIM_TYPE_U32, FORMAT_HEX64},
    [FORMAT_U32] = {"u32", {"u", "uw"}, GCNSIM_TYPE_U32, FORMAT_U64},
    [FORMAT_I32] = {"i32", {"d", "dw"}, GCNSIM_TYPE_I32, FORMAT_I64},
    [FORMAT_F32] = {"f32", {"f", "fw"}, GCNSIM_TYPE_F32, FORMAT_F64},
    [FORMAT_F16_PAIR] = {"f16", {"hf", "fh"}, GCNSIM_TYPE_U32, FORMAT_F16_PAIR},
    [FORMAT_BINARY] = {"bin", {"t", "tw"}, GCNSIM_TYPE_U32, FORMAT_BINARY},
    [FORMAT_HEX64] = {"hex64", {"xg", "gx", "a"}, GCNSIM_TYPE_U64, FORMAT_HEX64},
    [FORMAT_U64] = {"u64", {"ug", "gu"}, GCNSIM_TYPE_U64, FORMAT_U64},
    [FORMAT_I64] = {"i64", {"dg", "gd"}, GCNSIM_TYPE_I64, FORMAT_I64},
    [FORMAT_F64] = {"f64", {"fg", "gf"}, GCNSIM_TYPE_F64, FORMAT_F64},
};

const char *format_name(enum value_format format) {
    return formats[format].name;
}

gcnsim_status parse_format(const char *text, enum value_format *format, gcnsim_error *error) {
    for (*format = 0; *format < FORMAT_COUNT; ++*format) {
        if (!strcasecmp(text, formats[*format].name))
            return GCNSIM_OK;
        for (const char *const *letters = formats[*format].letters; *letters; letters++)
            if (!strcasecmp(text, *letters))
                return GCNSIM_OK;
    }
    *format = FORMAT_HEX;
    return refuse(
        error,
        "'%.100s' is no format; there are hex, u32, i32, f32, f16, bin, hex64, u64, i64 and f64, or "
        "x, u, d, f and t",
        text);
}

size_t format_size(enum value_format format) {
    return type_size(formats[format].type);
}

enum value_format widen_format(enum value_format format) {
    return formats[format].wide;
}

enum value_format format_of_type(gcnsim_type type) {
    switch (type) {
    case GCNSIM_TYPE_UNKNOWN:
    case GCNSIM_TYPE_U32:
    case GCNSIM_TYPE_I32: return FORMAT_COUNT;
    case GCNSIM_TYPE_U64: return FORMAT_U64;
    case GCNSIM_TYPE_I64: return FORMAT_I64;
    case GCNSIM_TYPE_F16: return FORMAT_F16_PAIR;
    case GCNSIM_TYPE_F32: return FORMAT_F32;
    case GCNSIM_TYPE_F64: return FORMAT_F64;
    default: return FORMAT_HEX;
    }
}

enum value_format guess_format(uint32_t bits) {
    enum { SMALL = 1 << 24, LOWEST_EXPONENT = 127 - 30, HIGHEST_EXPONENT = 127 + 30, INFINITE = 0x7f800000 };
    uint32_t exponent = bits >> 23 & 0xff;
    if (bits < SMALL || bits > (uint32_t)-(SMALL / 16))
        return FORMAT_I32;
    // An infinity, or the NaN that arithmetic makes.
    bool is_special = (bits & 0x7fbfffff) == INFINITE;
    return is_special || (exponent >= LOWEST_EXPONENT && exponent <= HIGHEST_EXPONENT) ? FORMAT_F32
                                                                                       : FORMAT_HEX;
}

// Drops digits until the number fits, and shortens 1e+07 to 1e7.
static void format_real_briefly(gcnsim_type type, uint64_t bits, size_t width, char text[VALUE_TEXT_SIZE]) {
    format_value(type, &bits, text);
    double number = strtod(text, NULL);
    for (int digits = (int)width; strlen(text) > width && digits > 0; digits--) {
        snprintf(text, VALUE_TEXT_SIZE, "%.*g", digits, number);
        char *mark = strchr(text, 'e');
        if (mark)
            snprintf(mark + 1, sizeof "-308", "%ld", strtol(mark + 1, NULL, 10) % 1000);
    }
}

static void format_halves(uint64_t bits, size_t width, const char *layout[3], char text[FORMATTED_SIZE]) {
    char low[VALUE_TEXT_SIZE], high[VALUE_TEXT_SIZE];
    format_real_briefly(GCNSIM_TYPE_F16, bits & 0xffff, width, low);
    format_real_briefly(GCNSIM_TYPE_F16, bits >> 16 & 0xffff, width, high);
    snprintf(text, FORMATTED_SIZE, "%s%.16s%s%.16s%s", layout[0], low, layout[1], high, layout[2]);
}

void format_bits(enum value_format format, uint64_t bits, char text[FORMATTED_SIZE]) {
    switch (format) {
    case FORMAT_HEX: snprintf(text, FORMATTED_SIZE, "0x%08" PRIx32, (uint32_t)bits); break;
    case FORMAT_HEX64: snprintf(text, FORMATTED_SIZE, "0x%016" PRIx64, bits); break;
    case FORMAT_F16_PAIR: format_halves(bits, VALUE_TEXT_SIZE, (const char *[]){"(", ", ", ")"}, text); break;
    case FORMAT_BINARY:
        text = stpcpy(text, "0b");
        for (int bit = 31; bit >= 0; bit--)
            *text++ = (char)('0' + (bits >> bit & 1));
        *text = '\0';
        break;
    default: format_value(formats[format].type, &bits, text); break;
    }
}

void format_bits_briefly(enum value_format format, uint64_t bits, size_t width, char text[FORMATTED_SIZE]) {
    if (type_is_float(formats[format].type)) {
        format_real_briefly(formats[format].type, bits, width, text);
    } else if (format == FORMAT_F16_PAIR) {
        format_halves(bits, width ? (width - 1) / 2 : 0, (const char *[]){"", " ", ""}, text);
    } else {
        format_bits(format, bits, text);
        if ((format == FORMAT_HEX || format == FORMAT_HEX64 || format == FORMAT_BINARY) &&
            strlen(text) >= width)
            memmove(text, text + 2, strlen(text + 2) + 1);
    }
}
