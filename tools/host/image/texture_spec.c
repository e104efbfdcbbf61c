// The words of an image's SPEC, which come in any order before its texels.
#include "host/image/texture_spec.h"

#include "host/base/failure.h"
#include "host/data/generate.h"
#include "host/data/values.h"

#include <ctype.h>
#include <string.h>

static const struct {
    const char *name;
    gcnsim_image_kind kind;
} kinds[] = {
    {"1d", GCNSIM_IMAGE_1D},
    {"2d", GCNSIM_IMAGE_2D},
    {"3d", GCNSIM_IMAGE_3D},
    {"1darray", GCNSIM_IMAGE_1D_ARRAY},
    {"2darray", GCNSIM_IMAGE_2D_ARRAY},
    {"1d_array", GCNSIM_IMAGE_1D_ARRAY},
    {"2d_array", GCNSIM_IMAGE_2D_ARRAY},
    {"array", GCNSIM_IMAGE_2D_ARRAY},
    {"cube", GCNSIM_IMAGE_CUBE},
};

static gcnsim_status parse_number(const char *text, uint32_t most, uint32_t *number, gcnsim_error *error) {
    uint64_t count;
    TRY(parse_count(text, 1, most, &count, error));
    *number = (uint32_t)count;
    return GCNSIM_OK;
}

static gcnsim_status parse_sizes(char *text, struct texture_spec *spec, gcnsim_error *error) {
    if (spec->size_count)
        return refuse(error, "the size is given twice; texels need list: before them");
    const char *separators = strchr(text, ',') || *text == '0' ? "," : "x";
    while (text) {
        if (spec->size_count == 3)
            return refuse(error, "a size has at most three numbers; texels need list: before them");
        const char *size = strsep(&text, separators);
        TRY(parse_number(size + strspn(size, " "), UINT32_MAX, &spec->sizes[spec->size_count++], error));
    }
    return GCNSIM_OK;
}

static gcnsim_status parse_word(char *word, struct texture_spec *spec, gcnsim_error *error) {
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strcasecmp(word, kinds[i].name) != 0)
            continue;
        if (spec->has_kind)
            return refuse(error, "the kind of image is given twice");
        spec->has_kind = true;
        spec->kind = kinds[i].kind;
        return GCNSIM_OK;
    }
    if (strchr(word, '.') || strchr(word, '/'))
        return refuse(error, "a file needs an @ before its name, and texels need list: before them");
    if (isdigit((unsigned char)*word))
        return parse_sizes(word, spec, error);
    if (!strcasecmp(word, "mips") || !strncasecmp(word, "mips=", strlen("mips="))) {
        spec->has_mips = true;
        const char *count = strchr(word, '=');
        return count ? parse_number(count + 1, GCNSIM_MAX_LEVELS, &spec->levels, error) : GCNSIM_OK;
    }
    if (spec->format)
        return refuse(
            error, "'%.40s' is no size, kind of image, mips, @FILE, zeros, iota, random, fill or list", word);
    return gcnsim_find_format(word, &spec->format, error);
}

static bool starts_source(const char *text) {
    char word[16] = "";
    size_t length = strcspn(text, ":");
    if (length < sizeof word)
        memcpy(word, text, length);
    return *text == '@' || find_generator(word);
}

gcnsim_status parse_texture_spec(char *text, struct texture_spec *spec, gcnsim_error *error) {
    *spec = (struct texture_spec){0};
    for (char *rest = text; rest;) {
        if (starts_source(rest)) {
            spec->source = rest;
            break;
        }
        char *word = strsep(&rest, ":");
        if (*word && (word != text || strcasecmp(word, "image") != 0))
            TRY(parse_word(word, spec, error));
    }
    return GCNSIM_OK;
}
