// The SPEC of a sampler: words and KEY=VALUE pairs, between commas.
#include "host/base/failure.h"
#include "host/data/values.h"
#include "host/image/texture.h"

#include <gcnsim/suggestion.h>
#include <stdlib.h>
#include <string.h>

struct word {
    const char *text;
    unsigned value;
};

// Each list ends with an empty word.
static const struct word filters[] = {{"nearest", GCNSIM_FILTER_NEAREST},
                                      {"point", GCNSIM_FILTER_NEAREST},
                                      {"linear", GCNSIM_FILTER_LINEAR},
                                      {0}};
static const struct word mip_filters[] = {{"none", GCNSIM_MIP_NONE},
                                          {"nearest", GCNSIM_MIP_NEAREST},
                                          {"point", GCNSIM_MIP_NEAREST},
                                          {"linear", GCNSIM_MIP_LINEAR},
                                          {0}};
enum preset { PRESET_NEAREST, PRESET_BILINEAR, PRESET_TRILINEAR };
static const struct word presets[] = {{"nearest", PRESET_NEAREST},     {"point", PRESET_NEAREST},
                                      {"linear", PRESET_TRILINEAR},    {"bilinear", PRESET_BILINEAR},
                                      {"trilinear", PRESET_TRILINEAR}, {0}};
static const struct word address_modes[] = {{"clamp", GCNSIM_ADDRESS_CLAMP},
                                            {"clamp_to_edge", GCNSIM_ADDRESS_CLAMP},
                                            {"edge", GCNSIM_ADDRESS_CLAMP},
                                            {"repeat", GCNSIM_ADDRESS_REPEAT},
                                            {"wrap", GCNSIM_ADDRESS_REPEAT},
                                            {"mirror", GCNSIM_ADDRESS_MIRROR},
                                            {"mirrored_repeat", GCNSIM_ADDRESS_MIRROR},
                                            {"border", GCNSIM_ADDRESS_BORDER},
                                            {"clamp_to_border", GCNSIM_ADDRESS_BORDER},
                                            {"none", GCNSIM_ADDRESS_BORDER}, // as ROCm has it
                                            {"half_border", GCNSIM_ADDRESS_HALF_BORDER},
                                            {"mirror_clamp", GCNSIM_ADDRESS_MIRROR_CLAMP},
                                            {"mirror_border", GCNSIM_ADDRESS_MIRROR_BORDER},
                                            {"mirror_half_border", GCNSIM_ADDRESS_MIRROR_HALF_BORDER},
                                            {0}};
static const struct word coordinates[] = {
    {"normalized", false}, {"normalised", false}, {"unnormalized", true}, {"unnormalised", true}, {0}};
static const struct word seams[] = {{"seamless", false}, {"seams", true}, {0}};
static const struct word borders[] = {{"transparent", GCNSIM_BORDER_TRANSPARENT},
                                      {"black", GCNSIM_BORDER_BLACK},
                                      {"white", GCNSIM_BORDER_WHITE},
                                      {0}};
static const struct word comparisons[] = {{"never", GCNSIM_COMPARE_NEVER},
                                          {"less", GCNSIM_COMPARE_LESS},
                                          {"equal", GCNSIM_COMPARE_EQUAL},
                                          {"less_equal", GCNSIM_COMPARE_LESS_EQUAL},
                                          {"greater", GCNSIM_COMPARE_GREATER},
                                          {"not_equal", GCNSIM_COMPARE_NOT_EQUAL},
                                          {"greater_equal", GCNSIM_COMPARE_GREATER_EQUAL},
                                          {"always", GCNSIM_COMPARE_ALWAYS},
                                          {0}};

// The first few are given as bare words, and the rest by their keys.
enum setting {
    SET_FILTER,
    SET_ADDRESS,
    SET_COORDINATES,
    SET_SEAMS,
    FIRST_KEYED,
    SET_MAG = FIRST_KEYED,
    SET_MIN,
    SET_MIP,
    SET_U,
    SET_V,
    SET_W,
    SET_BORDER,
    SET_COMPARE,
    SET_MIN_LOD,
    SET_MAX_LOD,
    SET_BIAS,
    SETTING_COUNT
};

static const struct {
    const char *name;
    const struct word *words; // NULL for a number
} settings[] = {
    {"the filter", presets},
    {"the address mode", address_modes},
    {"normalization", coordinates},
    {"seams", seams},
    {"mag", filters},
    {"min", filters},
    {"mip", mip_filters},
    {"u", address_modes},
    {"v", address_modes},
    {"w", address_modes},
    {"border", borders},
    {"compare", comparisons},
    {"min_lod", NULL},
    {"max_lod", NULL},
    {"bias", NULL},
};

struct choice {
    bool is_given;
    unsigned value;
    float number;
};

static const struct word *find_word(const struct word *words, const char *text,
                                    struct gcnsim_suggestion *suggestion) {
    for (; words->text; words++) {
        if (!strcasecmp(words->text, text))
            return words;
        gcnsim_offer_suggestion(suggestion, words->text);
    }
    return NULL;
}

static gcnsim_status refuse_value(enum setting setting, const char *text, gcnsim_error *error) {
    refuse(error, "%s cannot be '%.40s'; it takes", settings[setting].name, text);
    for (const struct word *word = settings[setting].words; word->text; word++)
        refuse(error, "%s %s%s", error->message, word->text, word[1].text ? "," : "");
    return GCNSIM_ERROR;
}

static gcnsim_status choose(struct choice *choices, enum setting setting, const char *text,
                            gcnsim_error *error) {
    struct choice *choice = &choices[setting];
    if (choice->is_given)
        return refuse(error, "%s is given twice%s", settings[setting].name,
                      setting == SET_ADDRESS ? "; for one axis, write u=, v= or w=" : "");
    choice->is_given = true;
    if (!settings[setting].words)
        return parse_value(GCNSIM_TYPE_F32, text, &choice->number, error);
    const struct word *word =
        find_word(settings[setting].words, text, &(struct gcnsim_suggestion){.word = text});
    if (!word)
        return refuse_value(setting, text, error);
    choice->value = word->value;
    return GCNSIM_OK;
}

static gcnsim_status read_item(struct choice *choices, char *item, gcnsim_error *error) {
    const char *key = strsep(&item, "=");
    struct gcnsim_suggestion suggestion = {.word = key};
    for (enum setting setting = 0; setting < FIRST_KEYED && !item; setting++)
        if (find_word(settings[setting].words, key, &suggestion))
            return choose(choices, setting, key, error);
    for (enum setting setting = FIRST_KEYED; setting < SETTING_COUNT && item; setting++) {
        if (!strcasecmp(settings[setting].name, key))
            return choose(choices, setting, item, error);
        gcnsim_offer_suggestion(&suggestion, settings[setting].name);
    }
    if (!strncasecmp(key, "aniso", strlen("aniso"))) {
        refuse(error, "anisotropic filtering is not supported");
        return GCNSIM_UNSUPPORTED;
    }
    if (suggestion.best)
        return refuse(error, "a sampler has no '%.40s'; did you mean '%s'?", key, suggestion.best);
    return refuse(
        error,
        "a sampler has no '%.40s'; it takes nearest or linear; clamp, repeat, mirror or border; "
        "normalized or unnormalized; and mag=, min=, mip=, u=, v=, w=, border=, compare=, min_lod=, "
        "max_lod= and bias=",
        key);
}

static unsigned chosen_or(const struct choice *choice, unsigned otherwise) {
    return choice->is_given ? choice->value : otherwise;
}

static gcnsim_sampler sampler_from(const struct choice *choices) {
    enum preset preset = choices[SET_FILTER].value;
    gcnsim_filter filter = preset == PRESET_NEAREST ? GCNSIM_FILTER_NEAREST : GCNSIM_FILTER_LINEAR;
    gcnsim_address_mode mode = chosen_or(
        &choices[SET_ADDRESS], choices[SET_BORDER].is_given ? GCNSIM_ADDRESS_BORDER : GCNSIM_ADDRESS_CLAMP);
    return (gcnsim_sampler){
        .mag_filter = chosen_or(&choices[SET_MAG], filter),
        .min_filter = chosen_or(&choices[SET_MIN], filter),
        .mip_filter =
            chosen_or(&choices[SET_MIP], preset == PRESET_TRILINEAR ? GCNSIM_MIP_LINEAR : GCNSIM_MIP_NEAREST),
        .address = {chosen_or(&choices[SET_U], mode), chosen_or(&choices[SET_V], mode),
                    chosen_or(&choices[SET_W], mode)},
        .border = choices[SET_BORDER].value,
        .compare = choices[SET_COMPARE].value,
        .is_unnormalized = choices[SET_COORDINATES].value,
        .has_cube_seams = choices[SET_SEAMS].value,
        .has_max_lod = choices[SET_MAX_LOD].is_given,
        .min_lod = choices[SET_MIN_LOD].number,
        .max_lod = choices[SET_MAX_LOD].number,
        .lod_bias = choices[SET_BIAS].number,
    };
}

gcnsim_status parse_sampler(const char *spec, gcnsim_sampler *sampler, gcnsim_error *error) {
    char *copy = copy_text(spec), *rest = copy;
    struct choice choices[SETTING_COUNT] = {0};
    gcnsim_status status = GCNSIM_OK;
    while (rest && status == GCNSIM_OK) {
        char *item = strsep(&rest, ":, ");
        if (*item && (item != copy || strcasecmp(item, "sampler") != 0))
            status = read_item(choices, item, error);
    }
    free(copy);
    *sampler = sampler_from(choices);
    return status;
}

gcnsim_status make_sampler(const char *target, const char *spec,
                           uint32_t descriptor[GCNSIM_SAMPLER_DESCRIPTOR_DWORDS], gcnsim_error *error) {
    gcnsim_sampler sampler;
    TRY(parse_sampler(spec, &sampler, error));
    return gcnsim_sampler_descriptor(target, &sampler, descriptor, error);
}
