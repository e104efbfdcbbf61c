#include "debug/model/format.h"

#include "host/base/failure.h"
#include "host/data/values.h"

#include <gcnsim/small_float.h>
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
} formats[] = {
    [FORMAT_HEX] = {"hex", {"x", "xw", "z"}, GCNSIM_TYPE_U32, FORMAT_HEX64},
    [FORMAT_U32] = {"u32", {"u", "uw"}, GCNSIM_TYPE_U32, FORMAT_U64},
    [FORMAT_I32] = {"i32", {"d", "dw"}, GCNSIM_TYPE_I32, FORMAT_I64},
    [FORMAT_F32] = {"f32", {"f", "fw"}, GCNSIM_TYPE_F32, FORMAT_F64},
    [FORMAT_F16_PAIR] = {"f16", {"hf", "fh"}, GCNSIM_TYPE_F16, FORMAT_F16_PAIR},
    [FORMAT_BINARY] = {"bin", {"t", "tw"}, GCNSIM_TYPE_U32, FORMAT_BINARY},
    [FORMAT_HEX64] = {"hex64", {"xg", "gx", "a"}, GCNSIM_TYPE_U64, FORMAT_HEX64},
    [FORMAT_U64] = {"u64", {"ug", "gu"}, GCNSIM_TYPE_U64, FORMAT_U64},
    [FORMAT_I64] = {"i64", {"dg", "gd"}, GCNSIM_TYPE_I64, FORMAT_I64},
    [FORMAT_F64] = {"f64", {"fg", "gf"}, GCNSIM_TYPE_F64, FORMAT_F64},
    [FORMAT_BF16_PAIR] = {"bf16", {NULL}, GCNSIM_TYPE_BF16, FORMAT_BF16_PAIR},
    [FORMAT_FP8_OCP] = {"fp8_ocp", {NULL}, GCNSIM_TYPE_FP8_OCP, FORMAT_FP8_OCP},
    [FORMAT_BF8_OCP] = {"bf8_ocp", {NULL}, GCNSIM_TYPE_BF8_OCP, FORMAT_BF8_OCP},
    [FORMAT_FP8_FNUZ] = {"fp8_fnuz", {NULL}, GCNSIM_TYPE_FP8_FNUZ, FORMAT_FP8_FNUZ},
    [FORMAT_BF8_FNUZ] = {"bf8_fnuz", {NULL}, GCNSIM_TYPE_BF8_FNUZ, FORMAT_BF8_FNUZ},
    [FORMAT_COUNT] = {"auto", {NULL}, GCNSIM_TYPE_U32, FORMAT_COUNT}, // the viewer's guess for each dword
};

const char *format_name(enum value_format format) {
    return formats[format].name;
}

gcnsim_status parse_format(const char *text, const char *target, enum value_format *format,
                           gcnsim_error *error) {
    gcnsim_type type;
    if (parse_type(text, target, &type, error) == GCNSIM_OK)
        text = type_name(type);
    for (*format = 0; *format < FORMAT_COUNT; ++*format) {
        if (!strcasecmp(text, formats[*format].name))
            return GCNSIM_OK;
        for (const char *const *letters = formats[*format].letters; *letters; letters++)
            if (!strcasecmp(text, *letters))
                return GCNSIM_OK;
    }
    *format = FORMAT_HEX;
    return refuse(error,
                  "'%.100s' is no format; there are hex, u32, i32, f32, f16, bf16, fp8, bf8, bin, hex64, "
                  "u64, i64 and f64, or x, u, d, f and t",
                  text);
}

size_t format_size(enum value_format format) {
    return packed_count(format) ? sizeof(uint32_t) : type_size(formats[format].type);
}

size_t packed_count(enum value_format format) {
    size_t size = type_size(formats[format].type);
    return size < sizeof(uint32_t) ? sizeof(uint32_t) / size : 0;
}

bool is_format_of_target(enum value_format format, const char *target) {
    if (format == FORMAT_FP8_OCP || format == FORMAT_BF8_OCP)
        return gcnsim_target_has_ocp_fp8(target);
    return (format != FORMAT_FP8_FNUZ && format != FORMAT_BF8_FNUZ) || !gcnsim_target_has_ocp_fp8(target);
}

enum value_format widen_format(enum value_format format) {
    return formats[format].wide;
}

enum value_format format_of_type(gcnsim_type type) {
    if (!type || type == GCNSIM_TYPE_U32 || type == GCNSIM_TYPE_I32)
        return FORMAT_COUNT;
    for (enum value_format format = 0; format < FORMAT_COUNT; format++)
        if (!strcmp(formats[format].name, type_name(type)))
            return format;
    return FORMAT_HEX;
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

// `layout` is what comes before, between and after the values.
static void format_packed(enum value_format format, uint64_t bits, size_t width, const char *layout[3],
                          char text[FORMATTED_SIZE]) {
    gcnsim_type type = formats[format].type;
    size_t count = packed_count(format), length = 0;
    for (size_t i = 0; i < count && length < FORMATTED_SIZE; i++) {
        char value[VALUE_TEXT_SIZE];
        format_real_briefly(type, bits >> 8 * type_size(type) * i, width, value);
        length += (size_t)snprintf(text + length, FORMATTED_SIZE - length, "%s%s%s", layout[i > 0], value,
                                   i + 1 == count ? layout[2] : "");
    }
}

void format_bits(enum value_format format, uint64_t bits, char text[FORMATTED_SIZE]) {
    if (packed_count(format)) {
        format_packed(format, bits, VALUE_TEXT_SIZE, (const char *[]){"(", ", ", ")"}, text);
        return;
    }
    switch (format) {
    case FORMAT_HEX: snprintf(text, FORMATTED_SIZE, "0x%08" PRIx32, (uint32_t)bits); break;
    case FORMAT_HEX64: snprintf(text, FORMATTED_SIZE, "0x%016" PRIx64, bits); break;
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
    size_t count = packed_count(format);
    if (count) {
        size_t share = width < count ? 0 : (width - (count - 1)) / count;
        format_packed(format, bits, VALUE_TEXT_SIZE, (const char *[]){"", " ", ""}, text);
        if (strlen(text) > width)
            format_packed(format, bits, share, (const char *[]){"", " ", ""}, text);
    } else if (type_is_float(formats[format].type)) {
        format_real_briefly(formats[format].type, bits, width, text);
    } else {
        format_bits(format, bits, text);
        if ((format == FORMAT_HEX || format == FORMAT_HEX64 || format == FORMAT_BINARY) &&
            strlen(text) >= width)
            memmove(text, text + 2, strlen(text + 2) + 1);
    }
}
