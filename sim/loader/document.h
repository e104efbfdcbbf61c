// A metadata note as a tree of MessagePack objects, whichever of the two formats it is stored in.
#ifndef SIM_LOADER_DOCUMENT_H
#define SIM_LOADER_DOCUMENT_H

#include "sim/support/arena.h"
#include "sim/support/span.h"

#include <gcnsim/status.h>
#include <msgpack.h>

struct yaml_problem {
    const char *what;    // or NULL
    size_t line, column; // from 0, in characters
};

struct document {
    bool lacks_memory; // reading failed because memory ran out
    struct yaml_problem problem;
    msgpack_unpacked tree;
    msgpack_sbuffer converted; // what the strings of a YAML note point into
};

// The document starts as zeros, and is freed whether or not this succeeds.
gcnsim_status document_read(struct document *document, struct span note, bool is_yaml, gcnsim_error *error);
void document_free(struct document *document);

// These treat NULL, or an object of the wrong type, as a missing value.
const msgpack_object *document_member(const msgpack_object *map, const char *key);
msgpack_object_array document_array(const msgpack_object *array);
bool document_text_is(const msgpack_object *text, const char *wanted);
char *document_text(const msgpack_object *text, struct arena *arena);

// A boolean counts as 0 or 1. A number that needs more than 32 bits gives UINT32_MAX.
uint32_t document_number(const msgpack_object *number, uint32_t missing);

#endif
