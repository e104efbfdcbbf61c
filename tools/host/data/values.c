#include "host/data/values.h"

#include "host/base/failure.h"

#include <errno.h>
#include <float.h>
#include <gcnsim/small_float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *other_name; // the other is OpenCL's or ml_dtypes'
    size_t size;
    char kind; // 'u', 'i' or 'f'
} types[] = {
    [GCNSIM_TYPE_UNKNOWN] = {"?", "?", 0, 0},
    [GCNSIM_TYPE_U8] = {"u8", "uchar", 1, 'u'},
    [GCNSIM_TYPE_I8] = {"i8", "char", 1, 'i'},
    [GCNSIM_TYPE_U16] = {"u16", "ushort", 2, 'u'},
    [GCNSIM_TYPE_I16] = {"i16", "short", 2, 'i'},
    [GCNSIM_TYPE_U32] = {"u32", "uint", 4, 'u'},
    [GCNSIM_TYPE_I32] = {"i32", "int", 4, 'i'},
    [GCNSIM_TYPE_U64] = {"u64", "ulong", 8, 'u'},
    [GCNSIM_TYPE_I64] = {"i64", "long", 8, 'i'},
    [GCNSIM_TYPE_F16] = {"f16", "half", 2, 'f'},
    [GCNSIM_TYPE_F32] = {"f32", "float", 4, 'f'},
    [GCNSIM_TYPE_F64] = {"f64", "double", 8, 'f'},
    [GCNSIM_TYPE_BF16] = {"bf16", "bfloat16", 2, 'f'},
    [GCNSIM_TYPE_FP8_OCP] = {"fp8_ocp", "float8_e4m3fn", 1, 'f'},
    [GCNSIM_TYPE_BF8_OCP] = {"bf8_ocp", "float8_e5m2", 1, 'f'},
    [GCNSIM_TYPE_FP8_FNUZ] = {"fp8_fnuz", "float8_e4m3fnuz", 1, 'f'},
    [GCNSIM_TYPE_BF8_FNUZ] = {"bf8_fnuz", "float8_e5m2fnuz", 1, 'f'},
};

const char *type_name(gcnsim_type type) {
    return types[type].name;
}

const char *other_type_name(gcnsim_type type) {
    return types[type].other_name;
}

size_t type_size(gcnsim_type type) {
    return types[type].size;
}

bool type_is_float(gcnsim_type type) {
    return types[type].kind == 'f';
}

static bool type_is_signed(gcnsim_type type) {
    return types[type].kind == 'i';
}

bool type_is_small_float(gcnsim_type type) {
    return type == GCNSIM_TYPE_BF16 || (type_is_float(type) && type_size(type) == 1);
}

bool carries_bits_of(gcnsim_type carrier, gcnsim_type type) {
    return type_is_small_float(type) && !type_is_float(carrier) && type_size(carrier) == type_size(type);
}

int type_precision(gcnsim_type float_type) {
    if (type_size(float_type) < sizeof(float))
        return gcnsim_describe_float(float_type).precision;
    return float_type == GCNSIM_TYPE_F32 ? FLT_MANT_DIG : DBL_MANT_DIG;
}

bool is_misread_as(gcnsim_type given, gcnsim_type wanted) {
    if (!given || !wanted || carries_bits_of(given, wanted) || carries_bits_of(wanted, given))
        return false;
    if (type_is_float(wanted))
        return given != wanted;
    return type_size(wanted) > 1 && (type_is_float(given) || type_size(given) != type_size(wanted));
}

gcnsim_type find_type(char letter, size_t size) {
    for (gcnsim_type type = GCNSIM_TYPE_U8; type < COUNT_OF(types); type++)
        if (types[type].kind == letter && types[type].size == size && !type_is_small_float(type))
            return type;
    return GCNSIM_TYPE_UNKNOWN;
}

static gcnsim_type type_named(const char *text, bool has_ocp_fp8) {
    if (!strcasecmp(text, "fp8"))
        return has_ocp_fp8 ? GCNSIM_TYPE_FP8_OCP : GCNSIM_TYPE_FP8_FNUZ;
    if (!strcasecmp(text, "bf8"))
        return has_ocp_fp8 ? GCNSIM_TYPE_BF8_OCP : GCNSIM_TYPE_BF8_FNUZ;
    for (gcnsim_type type = GCNSIM_TYPE_U8; type < COUNT_OF(types); type++)
        if (!strcasecmp(text, types[type].name) || !strcasecmp(text, types[type].other_name))
            return type;
    return GCNSIM_TYPE_UNKNOWN;
}

gcnsim_type type_with_name(const char *text) {
    gcnsim_type type = type_named(text, false);
    return type == type_named(text, true) ? type : GCNSIM_TYPE_UNKNOWN;
}

bool is_type_name(const char *text) {
    return type_named(text, false) != GCNSIM_TYPE_UNKNOWN;
}

gcnsim_status parse_type(const char *text, const char *target, gcnsim_type *type, gcnsim_error *error) {
    *type = type_named(text, false);
    if (!*type)
        return refuse(error, "unknown type '%s'; the types are " TYPE_NAMES, text);
    if (!strcasecmp(text, types[*type].other_name))
        return refuse(error, "unknown type '%s'; write %s", text, types[*type].name);
    if (type_is_small_float(*type))
        *type = type_named(text, gcnsim_target_has_ocp_fp8(target));
    return GCNSIM_OK;
}

static uint64_t all_bits(gcnsim_type type) {
    return UINT64_MAX >> (64 - 8 * type_size(type));
}

uint64_t largest_integer(gcnsim_type integer_type) {
    return all_bits(integer_type) >> type_is_signed(integer_type);
}

double largest_real(gcnsim_type float_type) {
    if (type_size(float_type) < sizeof(float))
        return gcnsim_describe_float(float_type).largest;
    return float_type == GCNSIM_TYPE_F32 ? FLT_MAX : DBL_MAX;
}

void store_real(gcnsim_type float_type, double number, void *value) {
    if (float_type == GCNSIM_TYPE_F64)
        memcpy(value, &number, sizeof number);
    else if (float_type == GCNSIM_TYPE_F32)
        memcpy(value, &(float){(float)number}, sizeof(float));
    else
        store_bytes(value, gcnsim_encode_float(float_type, number), type_size(float_type));
}

double load_real(gcnsim_type float_type, const void *value) {
    uint64_t bits = load_bytes(value, type_size(float_type));
    if (type_size(float_type) < sizeof(float))
        return gcnsim_decode_float(float_type, (uint16_t)bits);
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

static uint64_t fraction_mask(gcnsim_type type) {
    return (UINT64_C(1) << (type_precision(type) - 1)) - 1;
}

// `value` holds a NaN, and `text` is what follows the parenthesis of nan(FRACTION).
static gcnsim_status set_nan_fraction(gcnsim_type type, const char *text, void *value, gcnsim_error *error) {
    uint64_t fraction = 0, mask = fraction_mask(type);
    bool overflows = false;
    const char *rest = parse_digits(text, &fraction, &overflows);
    if (!rest) // such as the nan(ind) of Microsoft's C library
        return GCNSIM_OK;
    store_bytes(value, (load_bytes(value, type_size(type)) & ~mask) | fraction, type_size(type));
    if (*rest != ')' || fraction > mask || !isnan(load_real(type, value)))
        return refuse(error, "%s has no nan(%s", type_name(type), text);
    return GCNSIM_OK;
}

static gcnsim_status parse_real(gcnsim_type type, const char *text, void *value, gcnsim_error *error) {
    char *end;
    errno = 0;
    double number = read_real(type, text, &end);
    bool is_finite = errno == ERANGE || isfinite(number);
    if (end == text || *end)
        return refuse(error, "'%s' is not a number such as 2.5, -1e-3, inf or nan", text);
    if (!isnan(number) && strcasestr(text, "0x") && !strpbrk(text, "pP"))
        return refuse(error, "%s could be a number or its bits; write it in decimal, or give bits as u%zu",
                      text, 8 * type_size(type));
    store_real(type, number, value);
    if (isnan(number))
        return strchr(text, '(') ? set_nan_fraction(type, strchr(text, '(') + 1, value, error) : GCNSIM_OK;
    double stored = load_real(type, value);
    if (is_finite ? !isfinite(stored) : !isinf(stored))
        return refuse(error, "%s does not fit %s, whose largest value is %g", text, type_name(type),
                      largest_real(type));
    return GCNSIM_OK;
}

gcnsim_status parse_value(gcnsim_type type, const char *text, void *value, gcnsim_error *error) {
    return type_is_float(type) ? parse_real(type, text, value, error)
                               : parse_integer(type, text, value, error);
}

// %g drops trailing zeros, so fewer digits than a type always keeps need not be tried. A float of 8 bits gets
// more digits than it needs, since 1.1 would be a misleading name for 1.125.
static int least_digits(gcnsim_type type, double number) {
    if (type == GCNSIM_TYPE_F64)
        return fabs(number) < DBL_MIN ? 1 : DBL_DIG;
    return type_size(type) == 2 || fabs(number) < FLT_MIN ? 1 : FLT_DIG;
}

static void format_real(gcnsim_type type, const void *value, char text[VALUE_TEXT_SIZE]) {
    double number = load_real(type, value);
    if (!isfinite(number) || (number == floor(number) && fabs(number) < 1e15)) {
        snprintf(text, VALUE_TEXT_SIZE, "%.0f", isnan(number) ? NAN : number);
        return;
    }
    for (int digits = least_digits(type, number); digits <= DBL_DECIMAL_DIG; digits++) {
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

static void format_nan(gcnsim_type type, uint64_t bits, char text[VALUE_TEXT_SIZE]) {
    double nan = load_real(type, &bits);
    uint64_t usual = 0;
    store_real(type, copysign(NAN, nan), &usual);
    int length = snprintf(text, VALUE_TEXT_SIZE, "%snan", signbit(nan) ? "-" : "");
    if (bits != usual)
        snprintf(text + length, VALUE_TEXT_SIZE - (size_t)length, "(0x%" PRIx64 ")",
                 bits & fraction_mask(type));
}

void format_value_exactly(gcnsim_type type, const void *value, char text[VALUE_TEXT_SIZE]) {
    if (type_is_float(type) && isnan(load_real(type, value)))
        format_nan(type, load_bytes(value, type_size(type)), text);
    else if (type_is_small_float(type))
        format_real(GCNSIM_TYPE_F32, &(float){(float)load_real(type, value)}, text);
    else
        format_value(type, value, text);
    size_t length = strspn(text, "-0123456789");
    if (type_is_float(type) && !text[length])
        snprintf(text + length, VALUE_TEXT_SIZE - length, ".0");
}
