// One number as a test file or an option spells it.
#ifndef HOST_SETTINGS_VALUE_H
#define HOST_SETTINGS_VALUE_H

#include "host/settings/named_memory.h"

struct value {
    gcnsim_type type;
    bool is_bits; // an integer with no stated type, or hex in place of a float
    uint64_t bits;
};

// Reads a number, a typed one such as f16:1.5, or the name of memory, which stands for its address.
// A plain number is read in `type`. If that is unknown, an integer is raw bits and any other number a float,
// both of `size` bytes.
gcnsim_status read_value(const struct named_memory *memory, const struct node *node, gcnsim_type type,
                         size_t size, struct value *value, gcnsim_error *error);

// Fails with the best message for a word that is neither a number nor the name of memory.
gcnsim_status refuse_unknown_name(const struct named_memory *memory, const char *word, gcnsim_error *error);

// These leave the result as it is if `node` is NULL.
gcnsim_status read_type(const struct named_memory *memory, const struct node *node, gcnsim_type *type,
                        gcnsim_error *error);
gcnsim_status read_dword(const struct node *node, uint32_t least, uint32_t most, uint32_t *count,
                         gcnsim_error *error);
gcnsim_status read_real(const struct node *node, double *number, gcnsim_error *error);

#endif
