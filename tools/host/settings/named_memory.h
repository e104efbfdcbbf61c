// The buffers that the setting 'memory' names, and other data that settings make from SPECs.
#ifndef HOST_SETTINGS_NAMED_MEMORY_H
#define HOST_SETTINGS_NAMED_MEMORY_H

#include "host/settings/setting.h"

#include <gcnsim/simulator.h>

struct memory_block {
    const char *name;
    gcnsim_buffer buffer;
    gcnsim_type type; // may be unknown
    uint64_t seed;    // of its random values
    // The type of the numbers that it was filled with. Unknown if they were zeros, hex or raw bytes.
    gcnsim_type number_type;
    bool is_undefined;   // it starts as never written
    size_t written_size; // in bytes, up to the last that the code has written
    // It is a caller's array of values, which a shader file gets in place only where its layout has no
    // padding.
    bool is_array, is_read_only;
};

struct named_memory {
    gcnsim_simulator *simulator;      // where the blocks are mapped
    const gcnsim_code_object *object; // a block may be one of its variables; NULL for a shader file
    const char *target;               // decides what fp8 and bf8 mean
    gcnsim_simulator *storage;        // runs nothing, but owns the host memory of blocks and other data
    LIST(struct memory_block) blocks;
};

// The caller has set `simulator`, `object` and `target`, and the rest is zero. It must be freed even if this
// fails.
gcnsim_status map_blocks(struct named_memory *memory, struct setting setting, gcnsim_error *error);

// The simulator must not run anything afterwards.
void free_named_memory(struct named_memory *memory);

// NULL if there is none.
const struct memory_block *find_block(const struct named_memory *memory, const char *name);

// Reads "NAME" or "NAME+BYTES". False if the text is not that, for one of the blocks.
bool find_address(const struct named_memory *memory, const char *text, uint64_t *address);

// The part of a block from an address on. False if no block holds the address.
bool find_block_from(const struct named_memory *memory, uint64_t address, struct memory_block *rest);

// Updates each `written_size`. Call it after each run.
void note_written_blocks(struct named_memory *memory);

// Refuses a block that no code has written yet, if `reader` would misread its values as type `wanted`.
gcnsim_status check_number_type(const struct memory_block *block, const char *reader, gcnsim_type wanted,
                                gcnsim_error *error);

// Whether the node is a SPEC that stands for many values, such as iota:u32:64 or @data.npy.
bool is_data_spec(const struct node *node);

// The node's text, with any @FILE as seen from the test file. The caller frees it.
gcnsim_status resolve_spec(const struct node *node, char **spec, gcnsim_error *error);

// What the data of a SPEC is for.
struct data_use {
    uint64_t seed;    // for random:
    gcnsim_type type; // that text is read in; may be unknown
    bool is_expected;
};

// Sets all but the name. The data lasts as long as `memory`, and is not mapped.
gcnsim_status load_spec(const struct named_memory *memory, const struct node *node, struct data_use use,
                        struct memory_block *data, gcnsim_error *error);

// Lets the simulator's code use a block whose data is ready.
gcnsim_status map_loaded_block(const struct named_memory *memory, struct memory_block *block,
                               const char *label, gcnsim_error *error);

// Zeroed host memory that lasts as long as `memory`.
gcnsim_status allocate_data(const struct named_memory *memory, size_t size, void **data, gcnsim_error *error);

// Gives each name its own random values, the same in every run.
uint64_t seed_of(const char *name);

#endif
