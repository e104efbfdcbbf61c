// Clang's offload bundles, plain or compressed.
#ifndef SIM_LOADER_CONTAINER_BUNDLE_H
#define SIM_LOADER_CONTAINER_BUNDLE_H

#include "sim/support/list.h"
#include "sim/support/span.h"
#include "sim/target/target_id.h"

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define COMPRESSED_BUNDLE_MAGIC "CCOB"

enum packing { PACKING_NONE, PACKING_ZLIB, PACKING_ZSTD };

// Where the code for one target is stored.
struct stored_code {
    struct target_id id;
    size_t unit; // entries of one translation unit are the same source for different targets
    enum packing packing;
    struct span source;
    uint64_t offset, size; // within the source, once that is unpacked
};

typedef LIST(struct stored_code) stored_list;

bool is_bundle(struct span bytes);

// Adds the device entries of the bundle at the start of `bytes` to `list`, and sets `size` to the bundle's
// size. The entries point into `bytes`.
gcnsim_status bundle_list(struct span bytes, size_t unit, stored_list *list, size_t *size,
                          gcnsim_error *error);

// The same for a code object that is embedded without a bundle.
gcnsim_status list_bare_elf(struct span bytes, size_t unit, stored_list *list, size_t *size,
                            gcnsim_error *error);

// Makes a copy of `code->size` bytes, which the caller frees.
gcnsim_status stored_code_copy(const struct stored_code *code, uint8_t **copy, gcnsim_error *error);

#endif
