#include "sim/graphics/user_data.h"

#include "sim/graphics/inputs.h"
#include "sim/memory/scratch.h"
#include "sim/support/error.h"

#include <stdio.h>
#include <stdlib.h>

enum { PAL_COMPUTE_SCRATCH_OFFSET = 16, TABLE_SPACING = 16 << 20 };

// The low 32 bits of the first table's address. They lie beyond any shader's code, which may have the same
// high bits.
#define FIRST_TABLE_LOW 0x80000000U
// The high 32 bits that Mesa gives a 32-bit pointer. A buffer descriptor keeps only 16 of them.
#define MESA_ADDRESS_HIGH 0xffff8000U

static gcnsim_status take_sgprs(struct user_data *data, const gcnsim_binding *binding, gcnsim_error *error) {
    uint64_t sgprs = low_bits(binding_sgprs(binding)) << binding->sgpr;
    if (binding->placement != GCNSIM_IN_SGPRS && data->tables[binding->sgpr].placement == binding->placement)
        return GCNSIM_OK;
    if (data->taken_sgprs & sgprs)
        return fail(error, GCNSIM_ERROR, "s%u is given two values", first_lane(data->taken_sgprs & sgprs));
    data->taken_sgprs |= sgprs;
    data->tables[binding->sgpr].placement = binding->placement;
    return GCNSIM_OK;
}

static gcnsim_status make_room(struct user_data *data, const gcnsim_binding *binding, gcnsim_error *error) {
    if (!binding->dwords || !binding->dword_count || (unsigned)binding->placement > GCNSIM_IN_TABLE_64)
        return fail(error, GCNSIM_ERROR, "the binding for s%u is empty, or its placement is unknown",
                    binding->sgpr);
    TRY(take_sgprs(data, binding, error));
    if (binding->placement == GCNSIM_IN_SGPRS)
        return GCNSIM_OK;
    uint64_t end = binding->offset + UINT64_C(4) * binding->dword_count;
    if (binding->offset % 4 || end > GCNSIM_MAX_TABLE_SIZE)
        return fail(
            error, GCNSIM_ERROR,
            "offset %u in the table behind s%u must be a multiple of 4, and a table holds at most 1 MiB",
            binding->offset, binding->sgpr);
    struct table *table = &data->tables[binding->sgpr];
    table->size = (uint32_t)max_u64(table->size, end);
    return GCNSIM_OK;
}

// The second half of the table's memory marks what has been filled.
static gcnsim_status fill(struct user_data *data, const gcnsim_binding *binding, uint32_t *sgprs,
                          gcnsim_error *error) {
    size_t size = binding->dword_count * sizeof *sgprs;
    struct table *table = &data->tables[binding->sgpr];
    if (binding->placement == GCNSIM_IN_SGPRS) {
        memcpy(&sgprs[binding->sgpr], binding->dwords, size);
        return GCNSIM_OK;
    }
    if (!table->bytes)
        table->bytes = calloc(2, table->size);
    if (!table->bytes)
        return fail_no_memory(error);
    uint8_t *marks = table->bytes + table->size + binding->offset;
    if (memchr(marks, 1, size))
        return fail(error, GCNSIM_ERROR, "the entry at offset %u in the table behind s%u overlaps another",
                    binding->offset, binding->sgpr);
    memset(marks, 1, size);
    memcpy(table->bytes + binding->offset, binding->dwords, size);
    return GCNSIM_OK;
}

// The high half of a 32-bit pointer is a constant in the code, so the table is mapped under every value that
// drivers use.
static gcnsim_status map_table(struct table *table, unsigned sgpr, const gcnsim_shader *shader,
                               struct dispatch *dispatch, gcnsim_error *error) {
    const uint32_t highs[MAX_TABLE_ADDRESSES] = {(uint32_t)(dispatch->code_base >> 32), 0, MESA_ADDRESS_HIGH,
                                                 MESA_ADDRESS_HIGH & UINT16_MAX, shader->address_high};
    uint32_t low = FIRST_TABLE_LOW + sgpr * TABLE_SPACING;
    bool is_whole = table->placement == GCNSIM_IN_TABLE_64;
    char label[sizeof "the table behind s64"];
    snprintf(label, sizeof label, "the table behind s%u", sgpr % GCNSIM_MAX_USER_SGPRS);
    for (unsigned i = 0; i < (is_whole ? 1 : MAX_TABLE_ADDRESSES); i++) {
        struct region region = {.base = (uint64_t)highs[i] << 32 | low,
                                .size = table->size,
                                .host = table->bytes,
                                .given = table->bytes + table->size};
        const struct region *other = address_space_overlap(dispatch->memory, region.base, region.size);
        if (other && other->host == table->bytes)
            continue;
        if (other)
            return fail(error, GCNSIM_ERROR, "%s has no room: %s is in its place", label, other->label);
        if (!address_space_map(dispatch->memory, region, label))
            return fail_no_memory(error);
        table->addresses[table->address_count++] = region.base;
    }
    store_bytes(&dispatch->start.sgprs[sgpr], table->addresses[0], is_whole ? 8 : 4);
    return GCNSIM_OK;
}

// Mesa passes a compute shader the first half of the descriptor directly, and other stages a pointer to it.
static gcnsim_binding scratch_binding(const gcnsim_shader *shader, const uint32_t descriptor[4]) {
    bool is_compute = shader->stage == GCNSIM_STAGE_COMPUTE;
    if (shader->driver == GCNSIM_DRIVER_PAL)
        return (gcnsim_binding){GCNSIM_IN_TABLE_32, 0, is_compute ? PAL_COMPUTE_SCRATCH_OFFSET : 0,
                                descriptor, 4};
    return (gcnsim_binding){is_compute ? GCNSIM_IN_SGPRS : GCNSIM_IN_TABLE_64, 0, 0, descriptor, 2};
}

gcnsim_status place_user_data(struct user_data *data, const gcnsim_shader *shader, struct dispatch *dispatch,
                              gcnsim_error *error) {
    if (user_sgprs_of(shader) > GCNSIM_MAX_USER_SGPRS)
        return fail(error, GCNSIM_ERROR, "%u user SGPRs are too many; the limit is %d", user_sgprs_of(shader),
                    GCNSIM_MAX_USER_SGPRS);
    uint32_t descriptor[4] = {0};
    describe_scratch(dispatch->target, descriptor);
    gcnsim_binding scratch = scratch_binding(shader, descriptor);
    bool has_scratch = scratch_pointer_sgprs(shader);
    for (size_t i = 0; i < shader->binding_count; i++)
        TRY(make_room(data, &shader->bindings[i], error));
    if (has_scratch && make_room(data, &scratch, error))
        return fail(error, GCNSIM_ERROR, "the shader finds its scratch through %s, so give that no value",
                    shader->driver == GCNSIM_DRIVER_PAL ? "s0" : "s[0:1]");
    if (has_scratch)
        TRY(fill(data, &scratch, dispatch->start.sgprs, error));
    for (size_t i = 0; i < shader->binding_count; i++)
        TRY(fill(data, &shader->bindings[i], dispatch->start.sgprs, error));
    for (unsigned sgpr = 0; sgpr < GCNSIM_MAX_USER_SGPRS; sgpr++)
        if (data->tables[sgpr].bytes)
            TRY(map_table(&data->tables[sgpr], sgpr, shader, dispatch, error));
    return GCNSIM_OK;
}

uint32_t table_entry_at(uint64_t address) {
    uint32_t offset = (uint32_t)address - FIRST_TABLE_LOW;
    return offset / TABLE_SPACING * TABLE_ENTRIES + offset % TABLE_SPACING / 4;
}

void release_user_data(struct user_data *data, struct address_space *memory) {
    for (struct table *table = data->tables; table < data->tables + GCNSIM_MAX_USER_SGPRS; table++) {
        for (unsigned i = 0; i < table->address_count; i++)
            address_space_unmap(memory, table->addresses[i]);
        free(table->bytes);
    }
}
