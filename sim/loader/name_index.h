// Finds kernels, labels and variables by name. The index is a sorted list rather than a hash map, because a
// name also matches the template instances that start with it.
#ifndef SIM_LOADER_NAME_INDEX_H
#define SIM_LOADER_NAME_INDEX_H

#include "sim/support/list.h"

#include <gcnsim/code_object.h>

// From the loosest to the closest. A shortened name lacks template arguments, leading namespaces, or both.
enum match { MATCH_NONE, MATCH_SHORTENED, MATCH_PLAIN, MATCH_SYMBOL };

// A NULL `name` matches everything.
enum match match_symbol(const char *symbol, const char *plain, const char *name);

struct named_item {
    const void *item;
    const char *symbol, *plain;
};

struct name_key {
    const char *text; // the symbol, or the plain name from one of its namespaces on
    struct named_item named;
    size_t order; // in which it was added
};

// It is built on first use, which may be on any thread.
struct name_index {
    LIST(struct name_key) keys;
    bool is_built;
};

// Gives the object's items by their index, and zeros after the last.
typedef struct named_item name_lister(const gcnsim_code_object *object, size_t index);

struct best_match {
    enum match match;
    size_t count;     // how many items match equally well
    const void *item; // the first of them
};

gcnsim_status find_by_name(const gcnsim_code_object *object, struct name_index *index, name_lister *list,
                           const char *name, struct best_match *best, gcnsim_error *error);

// Appends the names of the items that match just so well to the message, and returns GCNSIM_ERROR.
gcnsim_status list_matches(const gcnsim_code_object *object, name_lister *list, const char *name,
                           enum match match, gcnsim_error *error);

#endif
