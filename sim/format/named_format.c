#include "sim/format/named_format.h"

#include "sim/support/bits.h"
#include "sim/support/error.h"

#include <ctype.h>
#include <gcnsim/suggestion.h>
#include <math.h>

// Each octal digit is a select, with alpha first. 0 and 1 are constants, and 4 to 7 are the components in
// memory.
enum {
    SELECTS_A = 04000,
    SELECTS_R = 01004,
    SELECTS_RG = 01054,
    SELECTS_RGB = 01654,
    SELECTS_BGR = 01456,
    SELECTS_RGBA = 07654,
    SELECTS_BGRA = 07456,
    SELECTS_ABGR = 04567,
};

enum { HSA_A = 0, HSA_R = 1, HSA_RG = 3, HSA_RGB = 6, HSA_RGBA = 8, HSA_BGRA = 9, HSA_SRGBA = 14, HSA_SBGRA };

enum {
    HSA_SNORM8,
    HSA_SNORM16,
    HSA_UNORM8,
    HSA_UNORM16,
    HSA_UNORM_565 = 6,
    HSA_SINT8 = 8,
    HSA_SINT16,
    HSA_SINT32,
    HSA_UINT8,
    HSA_UINT16,
    HSA_UINT32,
    HSA_FLOAT16,
    HSA_FLOAT32,
    HSA_NONE, // get_image_channel_data_type gives 0
};

#define NAMED(name, size, type, data, number, selects, order, channel_type)                             \
    {{name, size, GCNSIM_TYPE_##type, NUMBER_##number == NUMBER_UINT || NUMBER_##number == NUMBER_SINT, \
      NUMBER_##number == NUMBER_SRGB},                                                                  \
     DATA_##data,                                                                                       \
     NUMBER_##number,                                                                                   \
     SELECTS_##selects,                                                                                 \
     HSA_##order,                                                                                       \
     HSA_##channel_type}

// Defines a format with one, two and four channels.
#define FAMILY(bits, suffix, type, number, channel_type)                                                  \
    NAMED("r" #bits suffix, (bits) / 8, type, bits, number, R, R, channel_type),                          \
        NAMED("rg" #bits suffix, (bits) / 4, type, bits##_##bits, number, RG, RG, channel_type),          \
        NAMED("rgba" #bits suffix, (bits) / 2, type, bits##_##bits##_##bits##_##bits, number, RGBA, RGBA, \
              channel_type)

static const struct named_format formats[] = {
    FAMILY(8, "", U8, UNORM, UNORM8),
    FAMILY(8, "snorm", I8, SNORM, SNORM8),
    FAMILY(8, "ui", U8, UINT, UINT8),
    FAMILY(8, "i", I8, SINT, SINT8),
    FAMILY(8, "uscaled", U8, USCALED, NONE),
    FAMILY(8, "sscaled", I8, SSCALED, NONE),
    FAMILY(16, "", U16, UNORM, UNORM16),
    FAMILY(16, "snorm", I16, SNORM, SNORM16),
    FAMILY(16, "ui", U16, UINT, UINT16),
    FAMILY(16, "i", I16, SINT, SINT16),
    FAMILY(16, "uscaled", U16, USCALED, NONE),
    FAMILY(16, "sscaled", I16, SSCALED, NONE),
    FAMILY(16, "f", F16, FLOAT, FLOAT16),
    FAMILY(32, "ui", U32, UINT, UINT32),
    FAMILY(32, "i", I32, SINT, SINT32),
    FAMILY(32, "f", F32, FLOAT, FLOAT32),
    NAMED("rgb32ui", 12, U32, 32_32_32, UINT, RGB, RGB, UINT32),
    NAMED("rgb32i", 12, I32, 32_32_32, SINT, RGB, RGB, SINT32),
    NAMED("rgb32f", 12, F32, 32_32_32, FLOAT, RGB, RGB, FLOAT32),
    NAMED("a8", 1, U8, 8, UNORM, A, A, UNORM8),
    NAMED("bgra8", 4, U8, 8_8_8_8, UNORM, BGRA, BGRA, UNORM8),
    NAMED("srgba8", 4, U8, 8_8_8_8, SRGB, RGBA, SRGBA, UNORM8),
    NAMED("sbgra8", 4, U8, 8_8_8_8, SRGB, BGRA, SBGRA, UNORM8),
    // As OpenGL packs them: red is in the highest bits of 16, and in the lowest of 32.
    NAMED("rgb565", 2, U16, 5_6_5, UNORM, BGR, RGB, UNORM_565),
    NAMED("rgb5a1", 2, U16, 5_5_5_1, UNORM, ABGR, RGBA, NONE),
    NAMED("rgba4", 2, U16, 4_4_4_4, UNORM, ABGR, RGBA, NONE),
    NAMED("rgb10a2", 4, U32, 2_10_10_10, UNORM, RGBA, RGBA, NONE),
    NAMED("rgb10a2snorm", 4, U32, 2_10_10_10, SNORM, RGBA, RGBA, NONE),
    NAMED("rgb10a2ui", 4, U32, 2_10_10_10, UINT, RGBA, RGBA, NONE),
    NAMED("r11g11b10f", 4, U32, 10_11_11, FLOAT, RGB, RGB, NONE),
    NAMED("rgb9e5", 4, U32, 5_9_9_9, FLOAT, RGB, RGB, NONE),
};

// Other APIs write rgba8_unorm, r32_uint or RGBA16Float.
static void simplify_name(const char *name, char *simple, size_t size) {
    static const struct {
        const char *ending, *ours;
    } endings[] = {{"unorm", ""}, {"uint", "ui"}, {"sint", "i"}, {"sfloat", "f"}, {"float", "f"}};
    size_t length = 0;
    for (; *name && length + 1 < size; name++)
        if (*name != '_')
            simple[length++] = (char)tolower((unsigned char)*name);
    simple[length] = '\0';
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char *ending = strstr(simple, endings[i].ending);
        if (ending && !strcmp(ending, endings[i].ending))
            memcpy(ending, endings[i].ours, strlen(endings[i].ours) + 1);
    }
}

gcnsim_status gcnsim_find_format(const char *name, const gcnsim_format **format, gcnsim_error *error) {
    char simple[32];
    simplify_name(name, simple, sizeof simple);
    struct gcnsim_suggestion suggestion = {.word = simple};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        *format = &formats[i].handle;
        if (!strcmp(simple, (*format)->name))
            return GCNSIM_OK;
        gcnsim_offer_suggestion(&suggestion, (*format)->name);
    }
    *format = NULL;
    if (!strncmp(simple, "bc", 2) || !strncmp(simple, "dxt", 3) || !strncmp(simple, "etc", 3) ||
        !strncmp(simple, "astc", 4))
        return fail(error, GCNSIM_UNSUPPORTED, "%.40s is block-compressed, which is not supported", name);
    if (!strncmp(simple, "rgb8", 4) || !strncmp(simple, "srgb8", 5) || !strncmp(simple, "rgb16", 5))
        return fail(
            error, GCNSIM_ERROR,
            "GCN has no %.40s, nor any format of three 8-bit or 16-bit components; use one with alpha", name);
    if (suggestion.best)
        return fail(error, GCNSIM_ERROR, "unknown format '%.40s'; did you mean %s?", name, suggestion.best);
    return fail(
        error, GCNSIM_ERROR,
        "unknown format '%.40s'; formats have names such as rgba8, srgba8, rg16snorm, r32ui and rgba32f",
        name);
}

static struct format bits_of(const struct named_format *named) {
    struct format format;
    join_formats(named->data, named->number, &format);
    return format;
}

const struct named_format *find_named_format(enum data_format data, enum number_format number,
                                             uint32_t selects) {
    const struct named_format *found = NULL;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].data == data && formats[i].number == number &&
            (!found || formats[i].selects == selects))
            found = &formats[i];
    return found;
}

void gcnsim_decode_texel(const gcnsim_format *format, const void *texel, double color[4]) {
    const struct named_format *named = named_format_of(format);
    struct format bits = bits_of(named);
    uint32_t stored[MAX_COMPONENTS] = {0}, seen[MAX_COMPONENTS];
    format_unpack(&bits, texel, stored);
    select_components(named->selects, format_one(&bits), stored, seen);
    for (unsigned i = 0; i < MAX_COMPONENTS; i++)
        color[i] = named->number == NUMBER_UINT   ? (double)seen[i]
                   : named->number == NUMBER_SINT ? (double)(int32_t)seen[i]
                                                  : (double)float_from_bits(seen[i]);
}

void gcnsim_decode_described_texel(const gcnsim_descriptor_info *image, const void *texel, double color[4]) {
    struct named_format format = {
        .data = image->data_format, .number = image->number_format, .selects = (uint16_t)image->selects};
    gcnsim_decode_texel(&format.handle, texel, color);
}

static uint32_t register_for(double value, enum number_format number) {
    if (number == NUMBER_UINT)
        return (uint32_t)fmin(fmax(rint(value), 0), UINT32_MAX);
    if (number == NUMBER_SINT)
        return (uint32_t)(int32_t)fmin(fmax(rint(value), INT32_MIN), INT32_MAX);
    return bits_from_float((float)value);
}

void gcnsim_encode_texel(const gcnsim_format *format, const double color[4], void *texel) {
    const struct named_format *named = named_format_of(format);
    struct format bits = bits_of(named);
    uint32_t given[MAX_COMPONENTS], stored[MAX_COMPONENTS];
    for (unsigned i = 0; i < MAX_COMPONENTS; i++)
        given[i] = register_for(color[i], named->number);
    place_components(named->selects, given, MAX_COMPONENTS, stored);
    format_pack(&bits, stored, texel);
}
