// The contents of generated buffers: zeros, undefined, iota, random, fill and list.
#ifndef HOST_DATA_GENERATE_H
#define HOST_DATA_GENERATE_H

#include <gcnsim/code_object.h>

struct generator;

struct recipe {
    const struct generator *generator;
    gcnsim_type type;
    uint64_t count;
    char *values; // the text of fill's value or of list's
};

// NULL if no generator has that name.
const struct generator *find_generator(const char *name);

// `fields` is what follows the generator's name and its colon, or NULL. It is cut up, and must outlive the
// recipe.
gcnsim_status parse_recipe(const struct generator *generator, char *fields, const char *target,
                           struct recipe *recipe, gcnsim_error *error);

// Whether it stands for memory that was never written. Its values are the poison pattern.
bool gives_undefined(const struct recipe *recipe);

// Whether it gives zeros, poison or hex integers, which are meant as bits and so suit an argument of any
// type.
bool gives_bits(const struct recipe *recipe);

// `data` must be zeroed and aligned. The same seed gives the same random values.
gcnsim_status generate(const struct recipe *recipe, uint64_t seed, void *data, gcnsim_error *error);

#endif
