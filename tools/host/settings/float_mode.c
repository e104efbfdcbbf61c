#include "host/settings/float_mode.h"

#include "host/base/failure.h"

#include <stdio.h>

// A key such as 'rounding' sets both f32 and f64, and one such as 'rounding_f32' overrides it.
static gcnsim_status read_for_type(const struct node *mode, const char *key, const char *type,
                                   const char *const *words, unsigned *choice, gcnsim_error *error) {
    char typed_key[32];
    snprintf(typed_key, sizeof typed_key, "%s_%s", key, type);
    TRY(read_choice(lookup(mode, key), words, choice, error));
    return read_choice(lookup(mode, typed_key), words, choice, error);
}

static gcnsim_status change_mode(const struct node *node, gcnsim_float_mode *mode, gcnsim_error *error) {
    static const char *const keys[] = {
        "rounding",      "rounding_f32", "rounding_f64", "denormals",     "denormals_f32",
        "denormals_f64", "ieee",         "dx10_clamp",   "fp16_overflow", NULL};
    static const char *const roundings[] = {"nearest_even", "up", "down", "toward_zero", NULL};
    static const char *const denormals[] = {"keep", "flush_inputs", "flush_outputs", "flush", NULL};
    if (!node)
        return GCNSIM_OK;
    TRY(CHECK_KEYS(node, "'mode'", error, keys));
    unsigned choices[] = {mode->rounding_f32, mode->rounding_f64, mode->denormals_f32, mode->denormals_f64};
    for (int i = 0; i < 4; i++)
        TRY(read_for_type(node, i < 2 ? "rounding" : "denormals", i % 2 ? "f64" : "f32",
                          i < 2 ? roundings : denormals, &choices[i], error));
    bool ieee = !mode->no_ieee, dx10_clamp = !mode->no_dx10_clamp, fp16_overflow = mode->fp16_overflow;
    TRY(read_switch(lookup(node, "ieee"), &ieee, error));
    TRY(read_switch(lookup(node, "dx10_clamp"), &dx10_clamp, error));
    TRY(read_switch(lookup(node, "fp16_overflow"), &fp16_overflow, error));
    *mode = (gcnsim_float_mode){choices[0], choices[1],  choices[2],   choices[3],
                                !ieee,      !dx10_clamp, fp16_overflow};
    return GCNSIM_OK;
}

gcnsim_status read_mode(struct setting setting, gcnsim_float_mode *mode, gcnsim_error *error) {
    TRY(change_mode(setting.inherited, mode, error));
    TRY(change_mode(setting.own, mode, error));
    return change_mode(setting.option, mode, error);
}
