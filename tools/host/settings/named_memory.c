#include "host/settings/named_memory.h"

#include "host/arguments/argument.h"
#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/data/array_file.h"
#include "host/data/generate.h"
#include "host/data/values.h"
#include "host/settings/pattern.h"
#include "sim/support/hash_map.h"

#include <ctype.h>
#include <gcnsim/marks.h>
#include <gcnsim/runtime.h>
#include <stdlib.h>
#include <string.h>

static size_t name_length(const char *text) {
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) || text[length] == '_' || (text[length] & 0x80) ||
           (length && isdigit((unsigned char)text[length])))
        length++;
    return length;
}

static const struct memory_block *find_sized(const struct named_memory *memory, const char *name,
                                             size_t length) {
    for (size_t i = 0; i < memory->blocks.count; i++)
        if (!strncmp(memory->blocks.items[i].name, name, length) && !memory->blocks.items[i].name[length])
            return &memory->blocks.items[i];
    return NULL;
}

const struct memory_block *find_block(const struct named_memory *memory, const char *name) {
    return find_sized(memory, name, strlen(name));
}

bool find_address(const struct named_memory *memory, const char *text, uint64_t *address) {
    const struct memory_block *block = find_sized(memory, text, name_length(text));
    if (!block)
        return false;
    text += strlen(block->name);
    text += strspn(text, " ");
    uint64_t offset = 0;
    gcnsim_error ignored;
    if (*text && (*text != '+' || parse_count(text + 1 + strspn(text + 1, " "), 0, UINT64_MAX, &offset,
                                              &ignored) != GCNSIM_OK))
        return false;
    *address = block->buffer.address + offset;
    return true;
}

bool find_block_from(const struct named_memory *memory, uint64_t address, struct memory_block *rest) {
    for (size_t i = 0; i < memory->blocks.count; i++) {
        const struct memory_block *block = &memory->blocks.items[i];
        uint64_t offset = address - block->buffer.address;
        if (offset >= block->buffer.size)
            continue;
        *rest = *block;
        rest->buffer =
            (gcnsim_buffer){address, (char *)block->buffer.data + offset, block->buffer.size - offset};
        rest->written_size -= offset < block->written_size ? offset : block->written_size;
        return true;
    }
    return false;
}

void note_written_blocks(struct named_memory *memory) {
    for (size_t i = 0; i < memory->blocks.count; i++) {
        struct memory_block *block = &memory->blocks.items[i];
        // A variable is only a part of the region whose writes are recorded.
        gcnsim_buffer region;
        if (!gcnsim_find_memory(memory->simulator, block->buffer.address, &region))
            continue;
        gcnsim_range written = gcnsim_written_range(memory->simulator, &region);
        size_t start = block->buffer.address - region.address;
        if (written.end > start + block->written_size && written.end <= start + block->buffer.size)
            block->written_size = written.end - start;
    }
}

gcnsim_status check_number_type(const struct memory_block *block, const char *reader, gcnsim_type wanted,
                                gcnsim_error *error) {
    if (block->written_size || !is_misread_as(block->number_type, wanted))
        return GCNSIM_OK;
    const char *name = block->name ? block->name : "this buffer", *type = type_name(wanted);
    if (block->type)
        return refuse(error, "%s holds %s, but %s reads %s; give %s values, or the bits in hex or a raw file",
                      name, type_name(block->type), reader, type, type);
    return refuse(error, "%s has no type, so its %s, but %s reads %s; write {type: %s, value: [...]}", name,
                  type_is_float(block->number_type) ? "floats are f32" : "integers are 32 raw bits each",
                  reader, type, type);
}

uint64_t seed_of(const char *name) {
    char *lower = copy_text(name);
    for (char *letter = lower; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    uint64_t seed = hash_bytes(lower, strlen(lower));
    free(lower);
    return seed;
}

bool is_data_spec(const struct node *node) {
    char word[16];
    snprintf(word, sizeof word, "%.*s", (int)strcspn(node->text, ":"), node->text);
    return file_of_spec(node->text) ||
           (strchr(node->text, ':') &&
            (find_generator(word) || !strcasecmp(word, "bytes") || !strcasecmp(word, "image")));
}

// `is_list` is for an image, the only SPEC that can name several files.
static char *resolve_files(const struct node *node, bool is_list) {
    char *resolved = NULL;
    FILE *stream = open_text_stream(&resolved, NULL);
    const char *text = node->text;
    for (const char *at; (at = strchr(text, '@'));) {
        const char *next = is_list ? strstr(at, ",@") : NULL;
        int length = (int)(next ? (size_t)(next - at - 1) : strlen(at + 1));
        char *name = format_text("%.*s", length, at + 1), *path = path_beside(node, name);
        fprintf(stream, "%.*s%s", (int)(at + 1 - text), text, path);
        free(name);
        free(path);
        text = at + 1 + length;
    }
    fputs(text, stream);
    fclose(stream);
    return resolved;
}

gcnsim_status resolve_spec(const struct node *node, char **spec, gcnsim_error *error) {
    TRY(need_text(node, "a SPEC", error));
    const char *at = strchr(node->text, '@'), *image = strcasestr(node->text, "image:");
    bool is_image = image && (!at || image < at);
    if (node->ends_at_comma && !at &&
        (is_image || strcasestr(node->text, "list:") || strcasestr(node->text, "sampler:")))
        return refuse_at(node, error, "put '%.60s...' in quotes, or YAML cuts it at a comma", node->text);
    *spec = resolve_files(node, is_image);
    return GCNSIM_OK;
}

gcnsim_status allocate_data(const struct named_memory *memory, size_t size, void **data,
                            gcnsim_error *error) {
    gcnsim_buffer buffer = {0};
    gcnsim_status status = gcnsim_allocate(memory->storage, size, "the test's data", &buffer, error);
    *data = buffer.data;
    return status;
}

gcnsim_status load_spec(const struct named_memory *memory, const struct node *node, struct data_use use,
                        struct memory_block *data, gcnsim_error *error) {
    char *spec = NULL;
    TRY(resolve_spec(node, &spec, error));
    struct argument argument = {.index = use.seed, .data_target = memory->target, .data_type = use.type};
    gcnsim_status status = make_argument(memory->storage, spec, &argument, error);
    // This data has no place for a warning, so a doubt about a file is an error. A misread expectation
    // fails the test anyway.
    if (status == GCNSIM_OK && *argument.warning && !use.is_expected)
        status = refuse(error, "%s", argument.warning);
    free(spec);
    *data = (struct memory_block){.buffer = {0, argument.buffer.data, argument.buffer.size},
                                  .type = argument.form.type,
                                  .seed = use.seed,
                                  .is_undefined = argument.tracker,
                                  .number_type = argument.is_bits ? GCNSIM_TYPE_UNKNOWN : argument.form.type};
    if (status == GCNSIM_OK && argument.kind == ARGUMENT_VALUE) {
        data->buffer.size = argument.size;
        status = allocate_data(memory, argument.size, &data->buffer.data, error);
        if (status == GCNSIM_OK)
            memcpy(data->buffer.data, argument.bytes, argument.size);
    }
    free_argument(&argument);
    return blame(node, status, error);
}

static gcnsim_status check_name(const struct node *name, gcnsim_error *error) {
    static const char *const reserved[] = {"lds", "status", "finding",  "null",
                                           "nan", "inf",    "infinity", NULL};
    if (name->text[name_length(name->text)])
        return refuse_at(
            name, error,
            "'%.80s' cannot name memory: use letters, digits and _, and give any 'address' under "
            "the name",
            name->text);
    if (is_among(name, reserved))
        return refuse_at(name, error, "'%s' has a meaning of its own, so it cannot name memory", name->text);
    return GCNSIM_OK;
}

static bool is_meant_as_bits(const struct piece *piece) {
    const char *text = piece->node->text;
    return (!piece->data && !piece->bits) || *text == '@' || strcasestr(text, "0x") || strcasestr(text, "0b");
}

// Chooses the type that check_number_type tests. Among values of several types, an integer without a stated
// type is the likeliest mistake, and then a float without one.
static gcnsim_type find_number_type(const struct pattern *pattern, gcnsim_type block_type) {
    gcnsim_type found = GCNSIM_TYPE_UNKNOWN;
    for (const struct piece *piece = pattern->items; piece < pattern->items + pattern->count; piece++) {
        if (is_meant_as_bits(piece))
            continue;
        if (block_type || piece->is_bits)
            return block_type ? block_type : piece->type;
        if (holds_floats(piece) && !strchr(piece->node->text, ':'))
            found = piece->type;
    }
    return found;
}

// The block has a type if all of its values have the same, and none is mere bits.
static gcnsim_status fill_from_values(struct named_memory *memory, const struct node *node,
                                      struct memory_block *block, gcnsim_error *error) {
    struct shape shape = {.name = block->name,
                          .layout = LAYOUT_BYTES,
                          .count = UINT32_MAX,
                          .width = 1,
                          .type = block->type,
                          .seed = block->seed};
    struct pattern pattern;
    gcnsim_status status = read_given_pattern(memory, node, &shape, &pattern, error);
    if (status == GCNSIM_OK) {
        block->type = pattern.items->type;
        block->buffer.size = pattern_size(&pattern);
        for (size_t i = 0; i < pattern.count; i++)
            if (pattern.items[i].type != block->type || pattern.items[i].is_bits)
                block->type = shape.type;
        block->number_type = find_number_type(&pattern, block->type);
        status = allocate_data(memory, block->buffer.size, &block->buffer.data, error);
    }
    if (status == GCNSIM_OK)
        apply_pattern(&pattern, block->buffer.data);
    free_pattern(&pattern);
    return status;
}

static gcnsim_status fill_block(struct named_memory *memory, const struct node *node,
                                struct memory_block *block, gcnsim_error *error) {
    if (!is_data_spec(node))
        return fill_from_values(memory, node, block, error);
    struct memory_block data;
    TRY(load_spec(memory, node, (struct data_use){block->seed, .type = block->type}, &data, error));
    if (block->type && data.type && block->type != data.type && !carries_bits_of(data.type, block->type))
        return refuse_at(node, error, "this holds %s, but 'type' says %s", type_name(data.type),
                         type_name(block->type));
    block->buffer.data = data.buffer.data;
    block->buffer.size = data.buffer.size;
    block->is_undefined = data.is_undefined;
    block->type = block->type ? block->type : data.type;
    block->number_type = data.type ? data.number_type : block->type;
    return GCNSIM_OK;
}

// The code object gives a variable its size, and its values where the test gives none.
static gcnsim_status adopt_variable(struct named_memory *memory, const struct node *node,
                                    struct memory_block *block, gcnsim_error *error) {
    const struct node *symbol = lookup(node, "symbol"), *value = lookup(node, "value");
    TRY(need_text(symbol, "'symbol'", error));
    if (!memory->object)
        return refuse_at(symbol, error, "a shader in GLSL or SPIR-V has no variables in memory");
    if (lookup(node, "address"))
        return refuse_at(lookup(node, "address"), error, "a variable's address cannot be chosen");
    if (lookup(node, "undefined"))
        return refuse_at(node, error, "a variable always has a value, so it cannot be undefined");
    TRY(blame(symbol,
              gcnsim_find_variable(memory->simulator, memory->object, symbol->text, &block->buffer, error),
              error));
    if (!value)
        return GCNSIM_OK;
    struct shape shape = shape_of_block(block);
    return write_given_values(memory, value, &shape, block->buffer.data, error);
}

gcnsim_status map_loaded_block(const struct named_memory *memory, struct memory_block *block,
                               const char *label, gcnsim_error *error) {
    const gcnsim_buffer *buffer = &block->buffer;
    TRY(gcnsim_map(memory->simulator, &block->buffer, label, error));
    return block->is_undefined ? gcnsim_mark_undefined(memory->simulator, buffer->address, buffer->size,
                                                       GCNSIM_KEEP_CONTENTS, error)
                               : GCNSIM_OK;
}

// The key 'undefined' gives a byte for each of the block's first bytes, which is not 0 if that was never
// written. The block is then like a HIP program's device memory.
static gcnsim_status apply_undefined_mask(const struct named_memory *memory, const struct node *node,
                                          const gcnsim_buffer *buffer, gcnsim_error *error) {
    enum { FLAGS = GCNSIM_KEEP_CONTENTS | GCNSIM_DEVICE_ONLY };
    struct memory_block mask;
    TRY(load_spec(memory, node, (struct data_use){.type = GCNSIM_TYPE_U8}, &mask, error));
    const uint8_t *bytes = mask.buffer.data;
    if (mask.buffer.size > buffer->size)
        return refuse_at(node, error, "this has %zu bytes, but the memory has only %zu", mask.buffer.size,
                         buffer->size);
    size_t end = 0;
    do {
        size_t begin = end;
        while (begin < mask.buffer.size && !bytes[begin])
            begin++;
        for (end = begin; end < mask.buffer.size && bytes[end];)
            end++;
        TRY(gcnsim_mark_undefined(memory->simulator, buffer->address + begin, end - begin, FLAGS, error));
    } while (end < mask.buffer.size);
    return GCNSIM_OK;
}

static gcnsim_status make_block(struct named_memory *memory, const struct node *node,
                                struct memory_block *block, gcnsim_error *error) {
    static const char *const keys[] = {"value", "type", "address", "symbol", "undefined", NULL};
    if (node->kind == NODE_MAPPING) {
        TRY(CHECK_KEYS(node, "a block of memory", error, keys));
        TRY(read_count(lookup(node, "address"), 1, UINT64_MAX, &block->buffer.address, error));
        TRY(read_type(memory, lookup(node, "type"), &block->type, error));
        if (lookup(node, "symbol"))
            return adopt_variable(memory, node, block, error);
        if (!lookup(node, "value"))
            return refuse_at(node, error, "'%s' needs a 'value', such as zeros:u32:64", block->name);
    }
    TRY(fill_block(memory, node->kind == NODE_MAPPING ? lookup(node, "value") : node, block, error));
    char label[128];
    snprintf(label, sizeof label, "buffer '%.100s'", block->name);
    TRY(blame(node, map_loaded_block(memory, block, label, error), error));
    gcnsim_set_element_type(memory->simulator, &block->buffer, block->type);
    const struct node *mask = node->kind == NODE_MAPPING ? lookup(node, "undefined") : NULL;
    return mask ? apply_undefined_mask(memory, mask, &block->buffer, error) : GCNSIM_OK;
}

static gcnsim_status map_block(void *context, const struct node *name, const struct node *value,
                               gcnsim_error *error) {
    struct named_memory *memory = context;
    struct memory_block block = {.name = name->text, .seed = seed_of(name->text)};
    TRY(check_name(name, error));
    TRY(make_block(memory, value, &block, error));
    LIST_PUSH(memory->blocks, block);
    return GCNSIM_OK;
}

gcnsim_status map_blocks(struct named_memory *memory, struct setting setting, gcnsim_error *error) {
    TRY(gcnsim_simulator_create(&memory->storage, error));
    return visit_entries(setting, "memory", map_block, memory, error);
}

void free_named_memory(struct named_memory *memory) {
    gcnsim_simulator_destroy(memory->storage);
    free(memory->blocks.items);
    *memory = (struct named_memory){0};
}
