#include "host/data/values.h"

#include "host/base/failure.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *opencl_name;
    size_t size;
} types[] = {
    [GCNSIM_TYPE_UNKNOWN] = {"?", "?", 0},   [GCNSIM_TYPE_U8] = {"u8", "uchar", 1},
    [GCNSIM_TYPE_I8] = {"i8", "char", 1},    [GCNSIM_TYPE_U16] = {"u16", "ushort", 2},
    [GCNSIM_TYPE_I16] = {"i16", "short", 2}, [GCNSIM_TYPE_U32] = {"u32", "uint", 4},
    [GCNSIM_TYPE_I32] = {"i32", "int", 4},   [GCNSIM_TYPE_U64] = {"u64", "ulong", 8},
    [GCNSIM_TYPE_I64] = {"i64", "long", 8},  [GCNSIM_TYPE_F16] = {"f16", "half", 2},
    [GCNSIM_TYPE_F32] = {"f32", "float", 4}, [GCNSIM_TYPE_F64] = {"f64", "double", 8},
};

const char *type_name(gcnsim_type type) {
    return types[type].name;
}

size_t type_size(gcnsim_type type) {
    return types[type].size;
}

bool type_is_float(gcnsim_type type) {
    return types[type].name[0] == 'f';
}

static bool type_is_signed(gcnsim_type type) {
    return types[type].name[0] == 'i';
}

bool is_misread_as(gcnsim_type given, gcnsim_type wanted) {
    return given && type_size(wanted) > 1 &&
           (type_size(given) != type_size(wanted) || type_is_float(given) != type_is_float(wanted));
}

gcnsim_type find_type(char letter, size_t size) {
    for (gcnsim_type type = GCNSIM_TYPE_U8; type <= GCNSIM_TYPE_F64; type++)
        if (types[type].name[0] == letter && types[type].size == size)
            return type;
    return GCNSIM_TYPE_UNKNOWN;
}

gcnsim_status parse_type(const char *text, gcnsim_type *type, gcnsim_error *error) {
    for (*type = GCNSIM_TYPE_U8; *type <= GCNSIM_TYPE_F64; ++*type) {
        if (!strcasecmp(text, types[*type].name))
            return GCNSIM_OK;
        if (!strcasecmp(text, types[*type].opencl_name))
            return refuse(error, "unknown type '%s'; write %s", text, types[*type].name);
    }
    return refuse(error, "unknown type '%s'; the types are " TYPE_NAMES, text);
}

static uint64_t all_bits(gcnsim_type type) {
    return UINT64_MAX >> (64 - 8 * type_size(type));
}

uint64_t largest_integer(gcnsim_type integer_type) {
    return all_bits(integer_type) >> type_is_signed(integer_type);
}

// Rounds once, to nearest even, which going by way of float would not.
static uint16_t half_from_double(double number) {
    unsigned sign = signbit(number) ? 0x8000 : 0;
    double magnitude = fabs(number);
    if (isnan(number))
        return sign | 0x7e00;
    if (magnitude >= 65520)
        return sign | 0x7c00;
    int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
    return sign | (((exponent + 14) << 10) + (unsigned)nearbyint(ldexp(magnitude, 10 - exponent)));
}

static double double_from_half(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 0x3ff;
    double magnitude = exponent ? ldexp(fraction | 0x400, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    return bits >> 15 ? -magnitude : magnitude;
}

void store_real(gcnsim_type float_type, double number, void *value) {
    if (float_type == GCNSIM_TYPE_F16)
        memcpy(value, &(uint16_t){half_from_double(number)}, sizeof(uint16_t));
    else if (float_type == GCNSIM_TYPE_F32)
        memcpy(value, &(float){(float)number}, sizeof(float));
    else
        memcpy(value, &number, sizeof number);
}

double load_real(gcnsim_type float_type, const void *value) {
    uint64_t bits = load_bytes(value, type_size(float_type));
    if (float_type == GCNSIM_TYPE_F16)
        return double_from_half((uint16_t)bits);
    return float_type == GCNSIM_TYPE_F32 ? float_from_bits(bits) : double_from_bits(bits);
}

void store_integer(gcnsim_type type, uint64_t number, void *value) {
    if (type_is_float(type))
        store_real(type, (double)number, value);
    else
        memcpy(value, &number, type_size(type));
}

static gcnsim_status parse_integer(gcnsim_type type, const char *text, void *value, gcnsim_error *error) {
    bool is_negative = *text == '-', overflows = false;
    const char *digits = text + (is_negative || *text == '+');
    uint64_t magnitude = 0;
    const char *rest = parse_digits(digits, &magnitude, &overflows);
    if (!rest || *rest)
        return refuse(error, "'%s' is not an integer, as %s needs", text, type_name(type));
    uint64_t most_negative = type_is_signed(type) ? largest_integer(type) + 1 : 0;
    uint64_t most_positive = has_hex_prefix(digits) ? all_bits(type) : largest_integer(type);
    if (overflows || magnitude > (is_negative ? most_negative : most_positive))
        return refuse(error, "%s does not fit %s, which holds %s%" PRIu64 " to %" PRIu64, text,
                      type_name(type), most_negative ? "-" : "", most_negative, largest_integer(type));
    store_integer(type, is_negative ? -magnitude : magnitude, value);
    return GCNSIM_OK;
}

static double read_real(gcnsim_type type, const char *text, char **end) {
    return type == GCNSIM_TYPE_F32 ? strtof(text, end) : strtod(text, end);
}

static gcnsim_status parse_real(gcnsim_type type, const char *text, void *value, gcnsim_error *error) {
    char *end;
    errno = 0;
    double number = read_real(type, text, &end);
    bool is_finite = errno == ERANGE || isfinite(number);
    if (end == text || *end)
        return refuse(error, "'%s' is not a number such as 2.5, -1e-3, inf or nan", text);
    if (strcasestr(text, "0x") && !strpbrk(text, "pP"))
        return refuse(error, "%s could be a number or its bits; write it in decimal, or give bits as u%zu",
                      text, 8 * type_size(type));
    store_real(type, number, value);
    if (is_finite && isinf(load_real(type, value)))
        return refuse(error, "%s does not fit %s", text, type_name(type));
    return GCNSIM_OK;
}

gcnsim_status parse_value(gcnsim_type type, const char *text, void *value, gcnsim_error *error) {
    return type_is_float(type) ? parse_real(type, text, value, error)
                               : parse_integer(type, text, value, error);
}

static void format_real(gcnsim_type type, const void *value, char text[VALUE_TEXT_SIZE]) {
    double number = load_real(type, value);
    if (!isfinite(number) || (number == floor(number) && fabs(number) < 1e15)) {
        snprintf(text, VALUE_TEXT_SIZE, "%.0f", isnan(number) ? NAN : number);
        return;
    }
    for (int digits = 1; digits <= 17; digits++) {
        unsigned char read_back[sizeof(double)];
        snprintf(text, VALUE_TEXT_SIZE, "%.*g", digits, number);
        store_real(type, read_real(type, text, NULL), read_back);
        if (load_real(type, read_back) == number)
            return;
    }
}

void format_value(gcnsim_type type, const void *value, char text[VALUE_TEXT_SIZE]) {
    if (type_is_float(type)) {
        format_real(type, value, text);
        return;
    }
    uint64_t bits = load_bytes(value, type_size(type));
    bool is_negative = bits > largest_integer(type);
    snprintf(text, VALUE_TEXT_SIZE, "%s%" PRIu64, is_negative ? "-" : "",
             is_negative ? -bits & all_bits(type) : bits);
}
