// Works out from a run's steps what it left in its buffers and exports.
#include "debug/diff/internal.h"
#include "host/data/values.h"
#include "host/shader/exports.h"
#include "sim/support/span.h"

#include <string.h>

gcnsim_status visit_steps(const struct side *side, step_visitor *visit, void *context, gcnsim_error *error) {
    const gcnsim_trace_run *run = side->run;
    uint64_t left = 0, order = UINT64_MAX;
    gcnsim_trace_step step;
    for (uint64_t number = run->first_wave; number < run->first_wave + run->wave_count; number++) {
        gcnsim_trace_wave wave;
        TRY(gcnsim_trace_read_wave(side->trace, number, &wave, error));
        left += wave.end_step - wave.first_step;
        // A run starts with the first wave of its first workgroup.
        if (wave.end_step > wave.first_step &&
            (order == UINT64_MAX || number - run->first_wave < wave.group_size)) {
            TRY(gcnsim_trace_read_step(side->trace, (gcnsim_trace_position){number, wave.first_step}, &step,
                                       error));
            order = min_u64(order, step.order);
        }
    }
    for (bool is_done = false; left && !is_done; order++) {
        TRY(gcnsim_trace_read_step_in_order(side->trace, order, &step, error));
        left -= step.position.wave - run->first_wave < run->wave_count;
        if (counts_wave(side, step.position.wave))
            TRY(visit(context, &step, &is_done, error));
    }
    return GCNSIM_OK;
}

static struct page *page_for_update(struct result *result, uint64_t offset) {
    struct page *page = (struct page *)page_at(result, offset);
    if (page)
        return page;
    page = allocate(1, sizeof *page);
    if (!hash_map_put(&result->pages, offset / PAGE_BYTES, NULL, NULL, page))
        exit_out_of_memory();
    return page;
}

static struct result *add_result(struct side *side, struct result result, const char *label) {
    snprintf(result.label, sizeof result.label, "%s", label);
    snprintf(result.name, sizeof result.name, "%s", label);
    LIST_PUSH(side->results, result);
    return &side->results.items[side->results.count - 1];
}

// Buffers

// The results start with one for each variable, and then one for each buffer, each by address.
static struct result *result_at(const struct side *side, uint64_t address) {
    const gcnsim_trace_run *run = side->run;
    struct result *results = side->results.items;
    size_t below = count_below(run->variables, run->variable_count, sizeof *run->variables, address + 1);
    if (below && address - results[below - 1].address < results[below - 1].size)
        return &results[below - 1];
    results += run->variable_count;
    below = count_below(run->buffers, run->buffer_count, sizeof *run->buffers, address + 1);
    return below && address - results[below - 1].address < results[below - 1].size ? &results[below - 1]
                                                                                   : NULL;
}

static void note_access(struct result *result, const gcnsim_access *access, uint64_t order) {
    struct page *page = NULL;
    uint64_t offset = access->address - result->address;
    for (unsigned byte = 0; byte < access->size && offset < result->size; byte++, offset++) {
        unsigned at = offset % PAGE_BYTES;
        if (!page || !at)
            page = page_for_update(result, offset);
        if (page->states[at] == BYTE_UNTOUCHED) {
            page->initial[at] = page->final[at] = (uint8_t)(access->value_before >> 8 * byte);
            page->states[at] = BYTE_READ;
        }
        if (access->is_write) {
            page->final[at] = (uint8_t)(access->value_after >> 8 * byte);
            page->states[at] = BYTE_WRITTEN;
            page->last_write = order;
        }
    }
    result->is_written |= access->is_write;
}

static gcnsim_status note_accesses(void *context, const gcnsim_trace_step *step, bool *is_done,
                                   gcnsim_error *error) {
    (void)is_done, (void)error;
    for (const gcnsim_access *access = step->accesses; access < step->accesses + step->access_count;
         access++) {
        struct result *result = access->space == GCNSIM_SPACE_GLOBAL && !access->is_dropped
                                    ? result_at(context, access->address)
                                    : NULL;
        if (result)
            note_access(result, access, step->order);
    }
    return GCNSIM_OK;
}

static gcnsim_type scalar_type_of(const gcnsim_source_type *type) {
    enum { DEEPEST = 8 };
    for (unsigned depth = 0; type && depth < DEEPEST; depth++, type = type->element) {
        switch (type->kind) {
        case GCNSIM_KIND_SIGNED: return find_type('i', type->size);
        case GCNSIM_KIND_UNSIGNED: return find_type('u', type->size);
        case GCNSIM_KIND_FLOAT: return find_type('f', type->size);
        case GCNSIM_KIND_BFLOAT: return GCNSIM_TYPE_BF16;
        case GCNSIM_KIND_ARRAY:
        case GCNSIM_KIND_VECTOR: break;
        default: return GCNSIM_TYPE_UNKNOWN;
        }
    }
    return GCNSIM_TYPE_UNKNOWN;
}

static uint64_t pointer_argument(const gcnsim_trace_run *run, uint64_t offset) {
    return range_fits(offset, sizeof(uint64_t), run->arguments_size)
               ? load_bytes(run->arguments + offset, sizeof(uint64_t))
               : 0;
}

// A HIP program's buffers have neither names nor types, so the kernel's parameters give them.
static gcnsim_status name_by_parameters(const struct side *side, gcnsim_error *error) {
    gcnsim_trace_debug_info info;
    TRY(gcnsim_trace_read_debug_info(side->trace, side->index, &info, error));
    for (size_t i = info.launch ? info.launch->variable_count : 0; i-- > 0;) {
        const gcnsim_variable *parameter = &info.launch->variables[i];
        if (parameter->kind != GCNSIM_VARIABLE_PARAMETER || !parameter->type ||
            parameter->type->kind != GCNSIM_KIND_POINTER)
            continue;
        uint64_t address = pointer_argument(side->run, parameter->offset);
        struct result *result = result_at(side, address);
        if (!result || result->address != address || strchr(result->label, '\''))
            continue;
        if (*parameter->name)
            snprintf(result->name, sizeof result->name, "%s", parameter->name);
        result->type = result->type ? result->type : scalar_type_of(parameter->type->element);
    }
    return GCNSIM_OK;
}

static void add_buffer(struct side *side, const gcnsim_trace_buffer *buffer) {
    struct result *result = add_result(side,
                                       (struct result){.kind = RESULT_BUFFER,
                                                       .address = buffer->address,
                                                       .size = buffer->size,
                                                       .owner = buffer->owner,
                                                       .type = buffer->element_type},
                                       buffer->label);
    const char *name;
    size_t length = buffer_name(buffer, &name);
    if (length && strchr(buffer->label, '\''))
        snprintf(result->name, sizeof result->name, "%.*s", (int)length, name);
}

static gcnsim_status collect_buffers(struct side *side, gcnsim_error *error) {
    for (size_t i = 0; i < side->run->variable_count; i++)
        add_buffer(side, &side->run->variables[i]);
    for (size_t i = 0; i < side->run->buffer_count; i++)
        add_buffer(side, &side->run->buffers[i]);
    TRY(visit_steps(side, note_accesses, side, error));
    return name_by_parameters(side, error);
}

// Exports and registers

static void store_dword(struct result *result, uint64_t offset, uint32_t value, bool is_written) {
    struct page *page = page_for_update(result, offset);
    store_bytes(page->final + offset % PAGE_BYTES, is_written ? value : 0, DWORD);
    memset(page->states + offset % PAGE_BYTES, is_written ? BYTE_WRITTEN : BYTE_UNTOUCHED, DWORD);
    result->is_written |= is_written;
}

static struct result *export_result(struct side *side, unsigned target, const char *name) {
    for (size_t i = side->results.count; i && side->results.items[i - 1].kind == RESULT_EXPORT; i--)
        if (side->results.items[i - 1].address == target)
            return &side->results.items[i - 1];
    struct result result = {.kind = RESULT_EXPORT,
                            .address = target,
                            .type = target == TARGET_VALID ? GCNSIM_TYPE_U32 : GCNSIM_TYPE_F32};
    return add_result(side, result,
                      name                     ? name
                      : target == TARGET_VALID ? "valid"
                                               : name_export_target(target).text);
}

// Without the colour formats, as in format 1, both sides read a compressed channel as an f16.
static void store_export(const struct diff *diff, struct result *result, uint64_t key,
                         const gcnsim_export *export) {
    gcnsim_color_format format = result->address < GCNSIM_TARGET_MRTZ && diff->knows_formats
                                     ? diff->sides[0].stage->color_formats[result->address]
                                     : GCNSIM_COLOR_FP16;
    bool is_half = format == GCNSIM_COLOR_FP16 || format == GCNSIM_COLOR_AS_EXPORTED;
    for (unsigned channel = 0; channel < CHANNEL_COUNT; channel++) {
        uint32_t bits = export->bits[channel];
        if (export->compressed >> channel & 1)
            store_real(GCNSIM_TYPE_F32,
                       diff->knows_formats ? export->values[channel] : load_real(GCNSIM_TYPE_F16, &bits),
                       &bits);
        store_dword(result, key * EXPORT_SIZE + channel * DWORD, bits, export->channels >> channel & 1);
    }
    result->has_wide_channels |= !is_half || export->channels != export->compressed;
}

// A later fragment replaces an earlier one, as in the picture.
static void store_lane(const struct diff *diff, struct side *side, size_t item) {
    const gcnsim_trace_exports *exports = diff->exports;
    struct pixel pixel;
    if (diff->is_by_pixel && !find_pixel_of(side->stage, item, &pixel))
        return;
    uint64_t key = diff->is_by_pixel ? (uint64_t)pixel.y << 32 | pixel.x : item;
    if (!exports->targets)
        store_dword(export_result(side, TARGET_VALID, NULL), key * EXPORT_SIZE, true, true);
    for (uint64_t targets = exports->targets; targets; targets &= targets - 1) {
        unsigned target = (unsigned)__builtin_ctzll(targets);
        const gcnsim_export *export = &exports->outputs[target][item % GCNSIM_LANES].value;
        if (export->channels)
            store_export(diff, export_result(side, target, exports->names[target]), key, export);
    }
}

static gcnsim_status collect_exports(const struct diff *diff, struct side *side, gcnsim_error *error) {
    for (uint64_t number = side->run->first_wave; number < side->run->first_wave + side->run->wave_count;
         number++) {
        gcnsim_trace_wave wave;
        if (!counts_wave(side, number))
            continue;
        TRY(gcnsim_trace_read_wave(side->trace, number, &wave, error));
        TRY(gcnsim_trace_read_exports(side->trace, number, diff->exports, error));
        if (!diff->exports->targets && !diff->exports->valid_step)
            continue;
        for (uint64_t lanes = diff->exports->valid; lanes; lanes &= lanes - 1)
            store_lane(diff, side, item_of(&wave, (uint32_t)__builtin_ctzll(lanes)));
    }
    return GCNSIM_OK;
}

static void store_registers(struct side *side, gcnsim_register_file file, uint16_t count, const char *label) {
    const gcnsim_trace_state *state = debugger_cursor(side->debugger)->state;
    struct result *result =
        add_result(side, (struct result){.kind = RESULT_REGISTERS, .address = file}, label);
    for (gcnsim_register reg = {file, 0, 1}; reg.first < count; reg.first++)
        for (unsigned lane = 0; lane < (gcnsim_has_lanes(reg) ? GCNSIM_LANES : 1); lane++)
            store_dword(result, reg.first * ROW_SIZE + lane * DWORD, gcnsim_trace_register(state, reg)[lane],
                        true);
}

static gcnsim_status collect_registers(const struct diff *diff, struct side *side, gcnsim_error *error) {
    const gcnsim_trace_run *a = diff->sides[0].run, *b = diff->sides[1].run;
    TRY(debugger_go_to(side->debugger, (gcnsim_trace_position){side->run->first_wave, UINT64_MAX}, error));
    store_registers(side, GCNSIM_FILE_VECTOR, max_u64(a->vgpr_count, b->vgpr_count), "the VGPRs");
    store_registers(side, GCNSIM_FILE_ACCUMULATOR, max_u64(a->agpr_count, b->agpr_count), "the AGPRs");
    store_registers(side, GCNSIM_FILE_SCALAR, GCNSIM_TRACE_SCALARS, "the scalar registers");
    store_registers(side, GCNSIM_FILE_SCC, 1, "SCC");
    return GCNSIM_OK;
}

// A bare wave that stores and exports nothing leaves its results in its registers.
static bool has_only_registers(const struct side *side) {
    bool has_results = false;
    for (size_t i = 0; i < side->results.count; i++)
        has_results |= side->results.items[i].is_written;
    return !has_results && !side->run->input_count && !side->stage->stage && side->run->wave_count == 1 &&
           side->is_counted[0];
}

gcnsim_status collect_results(struct diff *diff, gcnsim_error *error) {
    for (unsigned i = 0; i < SIDES; i++) {
        TRY(collect_buffers(&diff->sides[i], error));
        TRY(collect_exports(diff, &diff->sides[i], error));
    }
    if (!has_only_registers(&diff->sides[0]) || !has_only_registers(&diff->sides[1]))
        return GCNSIM_OK;
    TRY(collect_registers(diff, &diff->sides[0], error));
    return collect_registers(diff, &diff->sides[1], error);
}

void free_results(struct side *side) {
    for (size_t i = 0; i < side->results.count; i++) {
        struct hash_map *pages = &side->results.items[i].pages;
        for (size_t entry = 0; entry < pages->capacity; entry++)
            free(pages->entries[entry].item);
        free(pages->entries);
    }
    free(side->results.items);
    free(side->is_counted);
    side->results.items = NULL;
    side->results.count = side->results.capacity = 0;
    side->is_counted = NULL;
}
