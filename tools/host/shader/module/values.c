// Writes what a user gives for a field into its slot, at the places that the layout has for it.
#include "host/shader/module/steps.h"

#include "host/base/text.h"
#include "host/data/text.h"
#include "host/data/values.h"
#include "host/settings/value.h"

#include <ctype.h>
#include <gcnsim/marks.h>
#include <inttypes.h>
#include <string.h>

struct writer {
    struct module_stage *stage;
    const struct instance *instance;
    struct slot *slot;
    const char *name;
    gcnsim_error *error;
};

gcnsim_status reserve_values(struct slot *slot, uint64_t size, const char *name, gcnsim_error *error) {
    if (size > MAX_BUFFER_SIZE)
        return refuse(error, "%s would need %" PRIu64 " bytes, but a buffer may have %d MiB", name, size,
                      MAX_BUFFER_SIZE >> 20);
    if (size > slot->staged.size && !buffer_append(&slot->staged, NULL, size - slot->staged.size))
        return refuse(error, "out of memory for the %" PRIu64 " bytes of %s", size, name);
    return GCNSIM_OK;
}

gcnsim_status allocate_argument(const struct module_stage *stage, const char *name, const void *bytes,
                                size_t size, gcnsim_type type, gcnsim_buffer *buffer, gcnsim_error *error) {
    char label[sizeof(struct label) + 16];
    snprintf(label, sizeof label, "buffer '%s'", name);
    TRY(gcnsim_allocate(stage->memory->simulator, size, label, buffer, error));
    gcnsim_set_element_type(stage->memory->simulator, buffer, type);
    if (size)
        memcpy(buffer->data, bytes, size);
    if (!stage->has_undefined)
        return GCNSIM_OK;
    // The members of a block are given one by one, and only those of an `undefined` SPEC hold poison.
    return gcnsim_mark_undefined(stage->memory->simulator, buffer->address, size, GCNSIM_ONLY_POISON, error);
}

// Marks the arguments that the bytes of a field, up to `end`, belong to.
static void note_given(const struct writer *writer, const struct field *field, uint64_t end, uint64_t count) {
    struct module_stage *stage = writer->stage;
    for (struct module_argument *argument = stage->arguments.items;
         argument < stage->arguments.items + stage->arguments.count; argument++) {
        const struct instance *instance = instance_of(stage, argument);
        struct extent extent = extent_of(&argument->field);
        bool is_input = instance->variable->kind == VARIABLE_INPUT;
        uint64_t own_end = is_input ? argument->field.offset + stage->table.sizes[argument->field.type]
                           : extent.per_element ? UINT64_MAX
                                                : extent.end;
        uint64_t given_end = is_input ? field->offset + stage->table.sizes[field->type] : end;
        if (instance->slot != writer->instance->slot || field->offset >= own_end ||
            given_end <= argument->field.offset)
            continue;
        argument->is_given = true;
        argument->given_scalars += count;
        if (is_input)
            argument->vertex_count = max_u64(argument->vertex_count, (end - 1) / extent.stride + 1);
    }
}

// An array may be given fewer elements than it has.
static gcnsim_status make_room(const struct writer *writer, const struct field *field,
                               const struct node *node, uint64_t count) {
    struct extent extent = extent_of(field);
    const struct spirv_type *type = type_of_field(field);
    uint64_t element = field->depth               ? extent.fixed / max_u64(field->outer[0].count, 1)
                       : type->kind == TYPE_ARRAY ? field->table->scalars[type->child]
                                                  : extent.fixed;
    if (extent.per_element && (!count || count < extent.fixed || (count - extent.fixed) % extent.per_element))
        return refuse_at(
            node, writer->error,
            "%s (%s) takes %.0" PRIu64 "%s%" PRIu64 " values for each %s, but this gives %" PRIu64,
            writer->name, name_field_type(field).text, extent.fixed, extent.fixed ? " and then " : "",
            extent.per_element, writer->slot->kind == VARIABLE_INPUT ? "vertex" : "element", count);
    if (!extent.per_element && (!count || count > extent.fixed || count % element))
        return refuse_at(node, writer->error, "%s (%s) takes %" PRIu64 " value%s, but this gives %" PRIu64,
                         writer->name, name_field_type(field).text, extent.fixed, plural(extent.fixed),
                         count);
    struct scalar last = scalar_at(field, count - 1);
    uint64_t end = last.offset + type_size(last.type->scalar);
    TRY(blame(node, reserve_values(writer->slot, max_u64(end, extent.end), writer->name, writer->error),
              writer->error));
    note_given(writer, field, end, count);
    return GCNSIM_OK;
}

// A SPEC for a buffer reference makes a buffer, and stands for its address.
static gcnsim_status give_referenced(const struct writer *writer, const struct node *node, void *pointer) {
    struct module_stage *stage = writer->stage;
    struct memory_block data, own;
    TRY(load_spec(stage->memory, node, (struct data_use){.seed = seed_of(writer->name)}, &data,
                  writer->error));
    own = data;
    stage->has_undefined |= data.is_undefined;
    TRY(allocate_argument(stage, writer->name, data.buffer.data, data.buffer.size, data.type, &own.buffer,
                          writer->error));
    own.name = copy_text(writer->name);
    LIST_PUSH(stage->referenced, own);
    memcpy(pointer, &own.buffer.address, sizeof own.buffer.address);
    return GCNSIM_OK;
}

static gcnsim_status write_number(const struct writer *writer, struct scalar scalar,
                                  const struct node *node) {
    gcnsim_type type = scalar.type->scalar;
    uint8_t *place = writer->slot->staged.bytes + scalar.offset;
    struct value value = {type, .bits = is_word(node, "true")};
    if (scalar.type->is_pointer && is_data_spec(node))
        return give_referenced(writer, node, place);
    if (is_data_spec(node))
        return refuse_at(node, writer->error, "a list for %s holds numbers; give a SPEC by itself",
                         writer->name);
    // A block stores a bool as a uint.
    if (type != GCNSIM_TYPE_U32 || (!is_word(node, "true") && !is_word(node, "false")))
        TRY(read_value(writer->stage->memory, node, type, type_size(type), &value, writer->error));
    if (type_size(value.type) != type_size(type) || (!value.is_bits && is_misread_as(value.type, type)))
        return refuse_at(node, writer->error, "%s takes %s here, but this is %s", writer->name,
                         type_name(type), type_name(value.type));
    memcpy(place, &value.bits, type_size(type));
    return GCNSIM_OK;
}

static uint64_t count_numbers(const struct node *node) {
    uint64_t count = node->kind != NODE_LIST;
    for (size_t i = 0; node->kind == NODE_LIST && i < node->count; i++)
        count += count_numbers(node->items[i]);
    return count;
}

// Lists in lists follow each other.
static gcnsim_status write_numbers(const struct writer *writer, const struct field *field,
                                   const struct node *node, uint64_t *index) {
    if (node->kind != NODE_LIST)
        return write_number(writer, scalar_at(field, (*index)++), node);
    for (size_t i = 0; i < node->count; i++)
        TRY(write_numbers(writer, field, node->items[i], index));
    return GCNSIM_OK;
}

// Bytes go into the buffer as they are, padding and all.
static gcnsim_status write_bytes(const struct writer *writer, const struct field *field,
                                 const struct node *node, const gcnsim_buffer *bytes) {
    struct extent extent = extent_of(field);
    bool is_whole = field->type == writer->instance->field.type && is_block(writer->slot->kind);
    uint64_t end = field->offset + bytes->size;
    const struct spirv_type *type = type_of_field(field);
    uint64_t room = max_u64(extent.end - field->offset,
                            type->kind == TYPE_STRUCT ? 0 : (uint64_t)type->count.value * type->stride);
    if (!bytes->size || end < extent.end || (!extent.per_element && !is_whole && bytes->size > room))
        return refuse_at(node, writer->error, "%s (%s) takes %s%" PRIu64 " bytes, but this gives %zu",
                         writer->name, name_field_type(field).text, extent.per_element ? "at least " : "",
                         max_u64(extent.end - field->offset, 1), bytes->size);
    TRY(blame(node, reserve_values(writer->slot, end, writer->name, writer->error), writer->error));
    memcpy(writer->slot->staged.bytes + field->offset, bytes->data, bytes->size);
    note_given(writer, field, end, count_scalars(field, end));
    return GCNSIM_OK;
}

// Where a struct mixes types, each number is converted to the type of its place.
static gcnsim_status write_array(const struct writer *writer, const struct field *field,
                                 const struct node *node, const struct memory_block *data) {
    size_t size = type_size(data->type), count = data->buffer.size / size;
    gcnsim_type common = common_type(field);
    TRY(make_room(writer, field, node, count));
    for (size_t i = 0; i < count; i++) {
        struct scalar scalar = scalar_at(field, i);
        const char *value = (const char *)data->buffer.data + i * size;
        char text[VALUE_TEXT_SIZE];
        if (common || scalar.type->scalar == data->type) {
            memcpy(writer->slot->staged.bytes + scalar.offset, value, size);
            continue;
        }
        format_value(data->type, value, text);
        if (parse_value(scalar.type->scalar, text, writer->slot->staged.bytes + scalar.offset,
                        writer->error) != GCNSIM_OK)
            return refuse_at(node, writer->error,
                             "value %zu of %s is the member '%s': %s; give the members one by one", i,
                             writer->name, scalar.type->name, writer->error->message);
    }
    return GCNSIM_OK;
}

static gcnsim_status write_spec(const struct writer *writer, const struct field *field,
                                const struct node *node) {
    gcnsim_type common = common_type(field);
    struct memory_block data;
    TRY(load_spec(writer->stage->memory, node, (struct data_use){seed_of(writer->name), .type = common},
                  &data, writer->error));
    if (is_misread_as(data.number_type, common))
        return refuse_at(
            node, writer->error,
            "it holds %s, but %s is made of %s; give %s values, or the bits in hex or a raw file",
            type_name(data.type), writer->name, type_name(common), type_name(common));
    writer->stage->has_undefined |= data.is_undefined;
    // A file with no type of its own holds bytes, although it is read in the field's type.
    bool is_raw =
        !data.type ||
        (*node->text == '@' && !has_ending(node->text, ".npy") && !text_separator(node->text)) ||
        (common ? type_size(data.type) != type_size(common) : !data.number_type || type_size(data.type) == 1);
    if (is_raw && !field->depth)
        return write_bytes(writer, field, node, &data.buffer);
    if (is_raw && (!common || data.buffer.size % type_size(common)))
        return refuse_at(node, writer->error,
                         "%s does not lie in one piece, so it takes numbers, and not bytes", writer->name);
    data.type = is_raw ? common : data.type;
    return write_array(writer, field, node, &data);
}

static bool is_whole_buffer(const struct writer *writer, const struct field *field) {
    const struct field *whole = &writer->instance->field;
    return has_descriptor(writer->slot->kind) &&
           (field->type == whole->type ||
            (count_members(whole) == 1 && field->type == type_of_field(whole)->child && !field->offset));
}

// The buffer is the named memory itself, so that several bindings can share it.
static gcnsim_status bind_named_memory(const struct writer *writer, const struct field *field,
                                       const struct node *node, uint64_t address) {
    struct memory_block block;
    const struct field *whole = &writer->instance->field;
    if (!is_whole_buffer(writer, field))
        return refuse_at(node, writer->error, "memory can be a whole buffer, but %s is none", writer->name);
    if (!find_block_from(writer->stage->memory, address, &block) || !block.buffer.size)
        return refuse_at(node, writer->error, "'%.80s' lies beyond the end of that memory", node->text);
    if (address % 4)
        return refuse_at(node, writer->error, "a buffer must start at a multiple of 4 bytes");
    TRY(blame(node, check_number_type(&block, writer->name, common_type(field), writer->error),
              writer->error));
    writer->slot->buffer = block.buffer;
    writer->slot->is_named_memory = true;
    note_given(writer, whole, UINT64_MAX, UINT32_MAX);
    return GCNSIM_OK;
}

// Whether the scalars follow each other with no gaps. Two elements of an array of open length tell that.
static bool is_packed(const struct field *field, size_t scalar_size) {
    struct extent extent = extent_of(field);
    for (uint64_t i = 0; i < extent.fixed + 2 * extent.per_element; i++)
        if (scalar_at(field, i).offset != i * scalar_size)
            return false;
    return true;
}

// An array without a type, such as one of structs, is bytes in the shader's own layout.
static gcnsim_status give_array(const struct writer *writer, const struct field *field,
                                const struct node *node, const struct memory_block *array) {
    gcnsim_type common = common_type(field);
    bool is_storage = writer->slot->kind == VARIABLE_STORAGE_BUFFER;
    if (array->type && common &&
        (is_misread_as(array->type, common) || type_size(array->type) != type_size(common)))
        return refuse_at(node, writer->error, "the array holds %s, but %s is made of %s",
                         type_name(array->type), writer->name, type_name(common));
    if (array->type ? !common && is_storage : field->depth)
        return refuse_at(node, writer->error,
                         array->type ? "%s mixes types; give an array of structs, or each member by itself"
                                     : "%s does not lie in one piece, so it takes numbers, and not bytes",
                         writer->name);
    if (is_storage && is_whole_buffer(writer, field) && (!array->type || is_packed(field, type_size(common))))
        return bind_named_memory(writer, field, node, array->buffer.address);
    TRY(array->type ? write_array(writer, field, node, array)
                    : write_bytes(writer, field, node, &array->buffer));
    if (is_storage && !array->is_read_only)
        LIST_PUSH(writer->stage->copied, ((struct copied_array){writer->instance->slot, *field, *array}));
    return GCNSIM_OK;
}

static gcnsim_status write_node(const struct writer *writer, const struct field *field,
                                const struct node *node);

// `key` is a member's name, a path or an index.
static gcnsim_status write_part(const struct writer *writer, const struct field *field, const char *key,
                                const struct node *node) {
    struct label path, name;
    struct field part = *field;
    struct writer own = *writer;
    snprintf(path.text, sizeof path.text, isdigit((unsigned char)*key) ? "[%s]" : ".%s", key);
    snprintf(name.text, sizeof name.text, "%.79s%.79s", writer->name, path.text);
    if (!select_field(&part, path.text))
        return refuse_at(node, writer->error, "there is no %s in this %s", name.text,
                         name_field_type(field).text);
    own.name = name.text;
    return write_node(&own, &part, node);
}

static gcnsim_status write_node(const struct writer *writer, const struct field *field,
                                const struct node *node) {
    bool has_mappings = node->kind == NODE_LIST && node->count && node->items[0]->kind == NODE_MAPPING;
    for (size_t i = 0; (has_mappings || node->kind == NODE_MAPPING) && i < node->count; i++) {
        char index[24];
        snprintf(index, sizeof index, "%zu", i);
        TRY(write_part(writer, field, has_mappings ? index : node->keys[i]->text, node->items[i]));
    }
    if (has_mappings || (node->kind == NODE_MAPPING && node->count))
        return GCNSIM_OK;
    struct extent extent = extent_of(field);
    bool is_one_value = extent.fixed == 1 && !extent.per_element;
    bool is_address = is_one_value && common_type(field) == GCNSIM_TYPE_U64;
    uint64_t address, index = 0;
    const struct memory_block *array = find_block(writer->stage->memory, node->text);
    if (array && array->is_array && !(is_address && scalar_at(field, 0).type->is_pointer))
        return give_array(writer, field, node, array);
    if (!is_address && find_address(writer->stage->memory, node->text, &address))
        return bind_named_memory(writer, field, node, address);
    if (is_data_spec(node) && !(is_address && scalar_at(field, 0).type->is_pointer))
        return write_spec(writer, field, node);
    if (node->kind == NODE_SCALAR && extent.per_element && writer->slot->kind != VARIABLE_INPUT)
        return refuse_at(
            node, writer->error,
            "%s (%s) takes a list, or a SPEC such as iota:%s:64 or @data.npy, but this is '%.80s'",
            writer->name, name_field_type(field).text, type_name(scalar_at(field, 0).type->scalar),
            node->text);
    TRY(make_room(writer, field, node, count_numbers(node)));
    return write_numbers(writer, field, node, &index);
}

gcnsim_status give_values(struct module_stage *stage, const struct instance *instance,
                          const struct field *field, const char *name, const struct node *value,
                          gcnsim_error *error) {
    const struct writer writer = {stage, instance, slot_of(stage, instance), name, error};
    TRY(write_node(&writer, field, value));
    if (writer.slot->is_named_memory && writer.slot->staged.size)
        return refuse_at(value, error, "the buffer of %s is given both memory and values", name);
    return GCNSIM_OK;
}
