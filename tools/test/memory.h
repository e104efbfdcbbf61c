// The named memory of a case, and data from SPECs.
#ifndef TEST_MEMORY_H
#define TEST_MEMORY_H

#include "test/run.h"

struct memory_block {
    const char *name;
    gcnsim_buffer buffer;
    gcnsim_type type; // may be unknown
    uint64_t seed;    // of its random values
    // The type of the numbers that it was filled with. Unknown if they were zeros, hex or raw bytes.
    gcnsim_type number_type;
    size_t written_size; // in bytes, up to the last that the code has written
};

// Maps what 'memory' lists into the run's simulator.
gcnsim_status map_blocks(struct test_run *run, gcnsim_error *error);

// NULL if there is none.
const struct memory_block *find_block(const struct test_run *run, const char *name);

// Reads "NAME" or "NAME+BYTES". False if the text is not that, for one of the case's blocks.
bool find_address(const struct test_run *run, const char *text, uint64_t *address);

// The part of a block from an address on. False if no block holds the address.
bool find_block_from(const struct test_run *run, uint64_t address, struct memory_block *rest);

// Call this after each launch.
void note_written_blocks(struct test_run *run);

// Refuses a block that still holds its first numbers, if `reader` would take them for others of type
// `wanted`.
gcnsim_status check_number_type(const struct memory_block *block, const char *reader, gcnsim_type wanted,
                                gcnsim_error *error);

// Whether the node is a SPEC that stands for many values, such as iota:u32:64 or @data.npy.
bool is_data_spec(const struct node *node);

// The node's text, with any @FILE as seen from the test file. The caller frees it.
gcnsim_status resolve_spec(const struct node *node, char **spec, gcnsim_error *error);

// Sets all but the name. The data lasts as long as the run, and is not mapped.
gcnsim_status load_spec(const struct test_run *run, const struct node *node, uint64_t seed,
                        struct memory_block *data, gcnsim_error *error);

// Zeroed host memory that lasts as long as the run.
gcnsim_status allocate_for_run(const struct test_run *run, size_t size, void **data, gcnsim_error *error);

// Gives each name its own random values, the same in every run.
uint64_t seed_of(const char *name);

#endif
