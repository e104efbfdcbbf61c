// The values that a setting gives to, or a test expects in, one register, buffer or part of LDS.
#ifndef HOST_SETTINGS_PATTERN_H
#define HOST_SETTINGS_PATTERN_H

#include "host/settings/value.h"

#include <gcnsim/wave.h>

// Where a value lies.
struct site {
    enum { SITE_NONE, SITE_REGISTER, SITE_LDS, SITE_MEMORY } kind;
    gcnsim_register reg;
    uint32_t lane;
    uint64_t address;
};

enum layout {
    LAYOUT_SCALAR,   // one cell; a list gives its parts, from the lowest
    LAYOUT_LANES,    // a list gives cells from 0, and a list inside that the parts of one
    LAYOUT_ELEMENTS, // a list gives cells from 0, and so does one under an index
    LAYOUT_BYTES,    // values of any size follow each other, from a byte offset
};

// What holds the values: `count` cells of `width` bytes, one after another.
struct shape {
    const char *name; // for messages, such as "v[2:3]"
    enum layout layout;
    const char *unit; // what a cell is called; by default "lane", "element" or "offset"
    size_t count, width;
    gcnsim_type type;    // that plain numbers are read in; if unknown, an integer is bits and the rest floats
    uint64_t seed;       // for random:
    struct site site;    // of the first byte
    size_t written_size; // in bytes, up to the last that the code wrote; 0 if that is unknown
};

// Values of one type at even distances.
struct piece {
    size_t offset, stride, count;
    gcnsim_type type;
    bool is_bits;
    const void *data; // packed values, or NULL if `bits` stands for all of them
    uint64_t bits;
    const struct node *node;
    size_t key; // which entry of a mapping it comes from
};

struct pattern {
    LIST(struct piece);         // at least one, and all inside the shape
    struct shape shape;         // as a 'type' in the node leaves it
    const struct node *details; // the mapping that holds 'value', if there is one
};

// The pattern must be freed even if this fails.
gcnsim_status read_pattern(const struct named_memory *memory, const struct node *node,
                           const struct shape *shape, struct pattern *pattern, gcnsim_error *error);
// The same for values that are given, where a tolerance is an error.
gcnsim_status read_given_pattern(const struct named_memory *memory, const struct node *node,
                                 const struct shape *shape, struct pattern *pattern, gcnsim_error *error);
void free_pattern(struct pattern *pattern);

// Reads given values, and applies them to `bytes`.
gcnsim_status write_given_values(const struct named_memory *memory, const struct node *node,
                                 const struct shape *shape, void *bytes, gcnsim_error *error);

extern const char *const tolerance_keys[];

// In bytes, up to the end of its last value.
size_t pattern_size(const struct pattern *pattern);
bool holds_floats(const struct piece *piece);
const char *unit_of(const struct shape *shape);
uint64_t piece_value(const struct piece *piece, size_t index);

// Bytes that the pattern does not name stay as they are.
void apply_pattern(const struct pattern *pattern, void *bytes);

// The shape of a buffer in the simulator's memory.
struct shape shape_of_block(const struct memory_block *block);

#endif
