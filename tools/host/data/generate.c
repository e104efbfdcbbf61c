#include "host/data/generate.h"

#include "host/base/failure.h"
#include "host/data/values.h"
#include "sim/support/pages.h"
#include "sim/support/random.h"

#include <gcnsim/marks.h>
#include <math.h>
#include <string.h>

enum pattern { ZEROS, UNDEFINED, IOTA, RANDOM, FILL, LIST };

struct generator {
    const char *name;
    enum pattern pattern;
    const char *form, *example;
};

static const struct generator generators[] = {
    {"zeros", ZEROS, "TYPE:COUNT", "f32:64"},      {"iota", IOTA, "TYPE:COUNT", "u32:64"},
    {"random", RANDOM, "TYPE:COUNT", "f32:1M"},    {"fill", FILL, "TYPE:COUNT:VALUE", "f32:64:1.5"},
    {"list", LIST, "TYPE:VALUE,...", "i32:3,1,2"}, {"undefined", UNDEFINED, "TYPE:COUNT", "f32:64"},
};

const struct generator *find_generator(const char *name) {
    for (size_t i = 0; i < COUNT_OF(generators); i++)
        if (!strcasecmp(generators[i].name, name))
            return &generators[i];
    return NULL;
}

gcnsim_status parse_recipe(const struct generator *generator, char *fields, const char *target,
                           struct recipe *recipe, gcnsim_error *error) {
    bool has_count = generator->pattern != LIST;
    bool has_values = generator->pattern == LIST || generator->pattern == FILL;
    const char *type = strsep(&fields, ":");
    const char *count = has_count ? strsep(&fields, ":") : "";
    *recipe = (struct recipe){.generator = generator, .values = has_values ? strsep(&fields, ":") : NULL};
    if (!type || !count || (has_values && !recipe->values) || fields)
        return refuse(error, "the form is %s:%s, such as %s:%s", generator->name, generator->form,
                      generator->name, generator->example);
    TRY(parse_type(type, target, &recipe->type, error));
    if (has_count)
        return parse_count(count, 0, SIZE_MAX / type_size(recipe->type), &recipe->count, error);
    recipe->count = 1;
    for (const char *letter = recipe->values; *letter; letter++)
        recipe->count += *letter == ',';
    return GCNSIM_OK;
}

bool gives_undefined(const struct recipe *recipe) {
    return recipe->generator->pattern == UNDEFINED;
}

bool gives_bits(const struct recipe *recipe) {
    return recipe->generator->pattern == ZEROS || gives_undefined(recipe) ||
           (recipe->values && !type_is_float(recipe->type) && strcasestr(recipe->values, "0x"));
}

static void count_up(gcnsim_type type, uint64_t count, void *data) {
    size_t size = type_size(type);
    // Default arguments are mostly of these types, and filling them is part of a short run's time.
    if (type == GCNSIM_TYPE_F32) {
        for (int64_t i = 0; i < (int64_t)count; i++)
            ((float *)data)[i] = (float)i;
    } else if (size == sizeof(uint32_t)) {
        for (uint64_t i = 0; i < count; i++)
            ((uint32_t *)data)[i] = (uint32_t)i;
    } else if (type_is_small_float(type)) {
        // Counting past the largest value would fill most of a buffer with NaN.
        double largest = largest_real(type);
        for (uint64_t i = 0; i < count; i++)
            store_real(type, fmin((double)i, largest), (char *)data + i * size);
    } else {
        for (uint64_t i = 0; i < count; i++)
            store_integer(type, i, (char *)data + i * size);
    }
}

// Floats lie in [0, 1), with no more bits than the type holds, so that none rounds up to 1.
static void randomise(gcnsim_type type, uint64_t count, uint64_t seed, char *data) {
    size_t size = type_size(type);
    int precision = type_is_float(type) ? type_precision(type) : 1;
    double unit = 1 / (double)(UINT64_C(1) << precision);
    uint64_t state = next_random(&seed);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t bits = next_random(&state);
        if (type_is_float(type))
            store_real(type, (double)(bits >> (64 - precision)) * unit, data + i * size);
        else
            store_integer(type, bits, data + i * size);
    }
}

static gcnsim_status fill(const struct recipe *recipe, char *data, gcnsim_error *error) {
    size_t size = type_size(recipe->type);
    uint64_t value;
    TRY(parse_value(recipe->type, recipe->values, &value, error));
    for (uint64_t i = 0; i < recipe->count; i++)
        memcpy(data + i * size, &value, size);
    return GCNSIM_OK;
}

static gcnsim_status list(const struct recipe *recipe, char *data, gcnsim_error *error) {
    for (char *rest = recipe->values; rest; data += type_size(recipe->type)) {
        const char *value = strsep(&rest, ",");
        TRY(parse_value(recipe->type, value + strspn(value, " "), data, error));
    }
    return GCNSIM_OK;
}

gcnsim_status generate(const struct recipe *recipe, uint64_t seed, void *data, gcnsim_error *error) {
    switch (recipe->generator->pattern) {
    case ZEROS: break;
    case UNDEFINED: fill_with_dword(data, 0, recipe->count * type_size(recipe->type), GCNSIM_POISON); break;
    case IOTA: count_up(recipe->type, recipe->count, data); break;
    case RANDOM: randomise(recipe->type, recipe->count, seed, data); break;
    case FILL: return fill(recipe, data, error);
    case LIST: return list(recipe, data, error);
    }
    return GCNSIM_OK;
}
