// A shader's 'given': values and descriptors, for its user SGPRs or for tables behind them.
#include "host/base/failure.h"
#include "host/base/file.h"
#include "host/base/number.h"
#include "host/settings/pattern.h"
#include "host/shader/setup.h"

#include <stdlib.h>
#include <string.h>

enum { DWORD = 4 };

struct entry {
    const struct stage_setup *setup;
    const char *target;
    const struct node *key, *value;
    uint32_t stated_dwords; // if the key is a range of SGPRs
    gcnsim_binding binding;
    struct resource resource;
};

// "s4" and "s[4:7]" are SGPRs. "s4+16" and "s[4:5]+16" are places in the table that those point to.
static gcnsim_status read_key(struct entry *entry, gcnsim_error *error) {
    const char *text = entry->key->text, *plus = strchr(text, '+');
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(text, " +"), text);
    gcnsim_register reg;
    TRY(blame(entry->key, gcnsim_find_register(entry->target, name, &reg, error), error));
    if (reg.file != GCNSIM_FILE_SCALAR || reg.first + reg.count > GCNSIM_MAX_USER_SGPRS)
        return refuse_at(
            entry->key, error,
            "a shader is given user SGPRs, up to s%d; its other registers are the stage's to set",
            GCNSIM_MAX_USER_SGPRS - 1);
    entry->binding.sgpr = reg.first;
    if (!plus) {
        entry->stated_dwords = reg.count > 1 ? reg.count : 0;
        return GCNSIM_OK;
    }
    if (reg.count > 2)
        return refuse_at(entry->key, error, "the address of a table is one SGPR or a pair");
    uint64_t offset;
    TRY(blame(entry->key,
              parse_count(plus + 1 + strspn(plus + 1, " "), 0, GCNSIM_MAX_TABLE_SIZE, &offset, error),
              error));
    entry->binding.placement = reg.count == 1 ? GCNSIM_IN_TABLE_32 : GCNSIM_IN_TABLE_64;
    entry->binding.offset = (uint32_t)offset;
    return GCNSIM_OK;
}

static gcnsim_status take_dwords(struct entry *entry, size_t count, uint32_t **dwords, gcnsim_error *error) {
    if (entry->stated_dwords && entry->stated_dwords != count) {
        refuse_at(entry->key, error, "%s is %u registers, but its value needs %zu", entry->key->text,
                  entry->stated_dwords, count);
        return GCNSIM_ERROR;
    }
    void *data;
    TRY(allocate_data(entry->setup->request->memory, count * DWORD, &data, error));
    entry->binding.dwords = *dwords = data;
    entry->binding.dword_count = (uint32_t)count;
    return GCNSIM_OK;
}

static gcnsim_status give_values(struct entry *entry, gcnsim_error *error) {
    struct shape shape = {.name = entry->key->text,
                          .layout = LAYOUT_BYTES,
                          .count = GCNSIM_MAX_TABLE_SIZE,
                          .width = 1,
                          .seed = seed_of(entry->key->text)};
    if (entry->stated_dwords) {
        shape.layout = LAYOUT_SCALAR;
        shape.count = 1;
        shape.width = (size_t)entry->stated_dwords * DWORD;
    }
    struct pattern pattern;
    gcnsim_status status =
        read_given_pattern(entry->setup->request->memory, entry->value, &shape, &pattern, error);
    size_t size = entry->stated_dwords ? shape.width : pattern_size(&pattern);
    uint32_t *dwords;
    if (status == GCNSIM_OK)
        status = take_dwords(entry, (size + DWORD - 1) / DWORD, &dwords, error);
    if (status == GCNSIM_OK)
        apply_pattern(&pattern, dwords);
    free_pattern(&pattern);
    return status;
}

// Named memory from some offset on, or a new buffer from a SPEC.
static gcnsim_status find_data(struct entry *entry, const struct node *data, gcnsim_type type,
                               gcnsim_error *error) {
    const struct named_memory *memory = entry->setup->request->memory;
    struct memory_block *found = &entry->resource.block;
    uint64_t address;
    if (find_address(memory, data->text, &address)) {
        if (find_block_from(memory, address, found))
            return GCNSIM_OK;
        return refuse_at(data, error, "'%.80s' lies beyond the end of that memory", data->text);
    }
    if (!is_data_spec(data))
        return refuse_at(
            data, error,
            "'%.80s' is neither the name of 'memory' nor a SPEC such as list:f32:1,2 or @data.npy",
            data->text);
    TRY(load_spec(memory, data, (struct data_use){seed_of(entry->key->text), .type = type}, found, error));
    char label[64];
    snprintf(label, sizeof label, "the buffer of %.40s", entry->key->text);
    return blame(data, map_loaded_block(memory, found, label, error), error);
}

static struct node after_first_field(const struct node *node) {
    struct node rest = *node;
    rest.text = strchr(node->text, ':') + 1;
    return rest;
}

static gcnsim_status read_view_field(const char *field, gcnsim_buffer_view *view, uint64_t *offset,
                                     gcnsim_error *error) {
    if (!strncasecmp(field, "offset=", strlen("offset=")))
        return parse_count(strchr(field, '=') + 1, 0, UINT32_MAX, offset, error);
    if (!strncasecmp(field, "stride=", strlen("stride="))) {
        uint64_t stride = 0;
        TRY(parse_count(strchr(field, '=') + 1, 0, UINT32_MAX - 1, &stride, error));
        view->stride = (uint32_t)stride;
        return GCNSIM_OK;
    }
    return gcnsim_find_format(field, &view->format, error);
}

// buffer:[FORMAT:][stride=N:][offset=N:]DATA
static gcnsim_status give_buffer(struct entry *entry, gcnsim_error *error) {
    gcnsim_buffer_view view = {.stride = UINT32_MAX};
    uint64_t offset = 0;
    struct node data = after_first_field(entry->value);
    for (; strchr(data.text, ':') && !is_data_spec(&data); data = after_first_field(&data)) {
        char field[64];
        snprintf(field, sizeof field, "%.*s", (int)strcspn(data.text, ":"), data.text);
        TRY(blame(&data, read_view_field(field, &view, &offset, error), error));
    }
    TRY(find_data(entry, &data, view.format ? view.format->type : GCNSIM_TYPE_UNKNOWN, error));
    // Vertices often mix formats in one buffer, and narrow ones are packed by hand, so only an f32 format
    // is checked against the data's type.
    if (view.format && view.format->type == GCNSIM_TYPE_F32)
        TRY(blame(&data, check_number_type(&entry->resource.block, view.format->name, GCNSIM_TYPE_F32, error),
                  error));
    const gcnsim_buffer *buffer = &entry->resource.block.buffer;
    if (offset > buffer->size)
        return refuse_at(&data, error, "the offset lies beyond the buffer's %zu bytes", buffer->size);
    view.address = buffer->address + offset;
    view.size = buffer->size - offset;
    if (view.stride == UINT32_MAX)
        view.stride = view.format ? view.format->size : 0;
    uint32_t *dwords;
    TRY(take_dwords(entry, GCNSIM_BUFFER_DESCRIPTOR_DWORDS, &dwords, error));
    return blame(&data, gcnsim_buffer_descriptor(entry->target, &view, dwords, error), error);
}

static gcnsim_status give_address(struct entry *entry, gcnsim_error *error) {
    struct node data = after_first_field(entry->value);
    uint32_t *dwords;
    TRY(find_data(entry, &data, GCNSIM_TYPE_UNKNOWN, error));
    TRY(take_dwords(entry, 2, &dwords, error));
    memcpy(dwords, &entry->resource.block.buffer.address, sizeof(uint64_t));
    return GCNSIM_OK;
}

static gcnsim_status give_image(struct entry *entry, gcnsim_error *error) {
    uint32_t *dwords;
    TRY(take_dwords(entry, GCNSIM_IMAGE_DESCRIPTOR_DWORDS, &dwords, error));
    char label[64], *spec;
    snprintf(label, sizeof label, "the image of %.40s", entry->key->text);
    struct texture_request request = {.simulator = entry->setup->request->memory->simulator,
                                      .target = entry->target,
                                      .label = label,
                                      .seed = seed_of(entry->key->text)};
    struct texture *texture = &entry->resource.texture;
    TRY(resolve_spec(entry->value, &spec, error));
    gcnsim_status status = make_texture(&request, spec, texture, error);
    free(spec);
    memcpy(dwords, texture->descriptor, sizeof texture->descriptor);
    return blame(entry->value, status, error);
}

static gcnsim_status give_sampler(struct entry *entry, gcnsim_error *error) {
    uint32_t *dwords;
    char *spec;
    TRY(take_dwords(entry, GCNSIM_SAMPLER_DESCRIPTOR_DWORDS, &dwords, error));
    TRY(resolve_spec(entry->value, &spec, error));
    gcnsim_status status = make_sampler(entry->target, spec, dwords, error);
    free(spec);
    return blame(entry->value, status, error);
}

static gcnsim_status read_content(struct entry *entry, gcnsim_error *error) {
    static const struct {
        const char *prefix;
        gcnsim_status (*give)(struct entry *entry, gcnsim_error *error);
    } kinds[] = {{"buffer:", give_buffer},
                 {"address:", give_address},
                 {"image:", give_image},
                 {"sampler:", give_sampler}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (!strncasecmp(entry->value->text, kinds[i].prefix, strlen(kinds[i].prefix)))
            return kinds[i].give(entry, error);
    bool is_picture = *entry->value->text == '@' && has_ending(entry->value->text, ".png");
    return is_picture ? give_image(entry, error) : give_values(entry, error);
}

// More user SGPRs than were stated would silently move the system SGPRs.
static gcnsim_status check_count(const struct entry *entry, gcnsim_error *error) {
    const gcnsim_binding *binding = &entry->binding;
    uint32_t stated = entry->setup->stage->shader.user_sgpr_count;
    uint32_t sgprs = binding->placement == GCNSIM_IN_SGPRS      ? binding->dword_count
                     : binding->placement == GCNSIM_IN_TABLE_32 ? 1
                                                                : 2;
    if (value_of(entry->setup->settings->user_sgprs) && binding->sgpr + sgprs > stated)
        return refuse_at(entry->key, error, "this reaches s%u, but 'user_sgprs' is %u",
                         binding->sgpr + sgprs - 1, stated);
    return GCNSIM_OK;
}

static gcnsim_status add_binding(void *context, const struct node *key, const struct node *value,
                                 gcnsim_error *error) {
    const struct stage_setup *setup = context;
    gcnsim_shader *shader = &setup->stage->shader;
    struct entry entry = {setup, gcnsim_code_object_target(shader->object), key, value,
                          .resource.key = key->text};
    TRY(read_key(&entry, error));
    TRY(read_content(&entry, error));
    TRY(check_count(&entry, error));
    LIST_PUSH(setup->stage->resources, entry.resource);
    LIST_PUSH(setup->stage->bindings, entry.binding);
    return GCNSIM_OK;
}

gcnsim_status read_bindings(const struct stage_setup *setup, gcnsim_error *error) {
    return visit_entries(setup->settings->given, "given", add_binding, (void *)setup, error);
}
