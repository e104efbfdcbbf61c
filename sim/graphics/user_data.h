// A shader's bindings, placed in its SGPRs and in tables that are mapped while it runs.
#ifndef SIM_GRAPHICS_USER_DATA_H
#define SIM_GRAPHICS_USER_DATA_H

#include "sim/exec/dispatch.h"

#include <gcnsim/shader.h>

enum {
    MAX_TABLE_ADDRESSES = 5,
    TABLE_ENTRIES = GCNSIM_MAX_TABLE_SIZE / 2, // more than a table has, since a load may run past its end
};

struct table {
    gcnsim_placement placement; // GCNSIM_IN_SGPRS where there is no table
    uint32_t size;
    uint8_t *bytes;
    uint64_t addresses[MAX_TABLE_ADDRESSES]; // it is mapped at each
    unsigned address_count;
};

// It starts as zeros, and is released also after a failure.
struct user_data {
    struct table tables[GCNSIM_MAX_USER_SGPRS]; // by the SGPR that points to each
    uint64_t taken_sgprs;
};

gcnsim_status place_user_data(struct user_data *data, const gcnsim_shader *shader, struct dispatch *dispatch,
                              gcnsim_error *error);
// Gives each dword of every table a number: TABLE_ENTRIES times the SGPR that points to the table, plus the
// dword's index.
uint32_t table_entry_at(uint64_t address);
void release_user_data(struct user_data *data, struct address_space *memory);

#endif
