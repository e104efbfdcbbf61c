// Reads the fields of a shader's buffers after its run.
#include "host/shader/module/steps.h"

#include "host/data/values.h"

#include <gcnsim/runtime.h>
#include <string.h>

// The span of the slot's buffer that the last run wrote. Named memory may start before the buffer.
static gcnsim_range written_span(const struct module_stage *stage, const gcnsim_buffer *buffer) {
    gcnsim_buffer whole = *buffer;
    gcnsim_find_memory(stage->memory->simulator, buffer->address, &whole);
    gcnsim_range range = gcnsim_written_range(stage->memory->simulator, buffer);
    size_t skipped = buffer->address - whole.address;
    return (gcnsim_range){max_u64(range.begin, skipped) - skipped, max_u64(range.end, skipped) - skipped};
}

static void pack_scalars(const gcnsim_buffer *buffer, gcnsim_range written, uint64_t count,
                         struct field_values *values) {
    size_t size = type_size(values->block.type);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t offset = scalar_at(&values->field, i).offset;
        memcpy((char *)values->block.buffer.data + i * size, (const char *)buffer->data + offset, size);
        if (offset + size <= written.begin || offset >= written.end)
            continue;
        values->written.begin = values->written.end ? values->written.begin : i * size;
        values->written.end = (i + 1) * size;
    }
}

bool read_field_values(const struct module_stage *stage, const char *name, struct field_values *values) {
    struct found_name found;
    gcnsim_error ignored;
    if (!stage || find_name(stage, name, &found, &ignored) != GCNSIM_OK || found.count != 1)
        return false;
    const struct slot *slot = slot_of(stage, found.instance);
    if (!is_block(slot->kind) || !slot->buffer.data)
        return false;
    struct extent extent = extent_of(&found.field);
    uint64_t count = count_scalars(&found.field, slot->buffer.size);
    gcnsim_type type = common_type(&found.field);
    *values = (struct field_values){
        {name, .type = type, .seed = seed_of(name)}, .field = found.field, .address = slot->buffer.address};
    if (!type) {
        size_t start = min_u64(found.field.offset, slot->buffer.size);
        values->block.buffer.data = (char *)slot->buffer.data + start;
        values->block.buffer.size =
            (extent.per_element ? slot->buffer.size : min_u64(extent.end, slot->buffer.size)) - start;
        return true;
    }
    values->form = form_of_field(&found.field, count);
    values->block.buffer.size = count * type_size(type);
    if (allocate_data(stage->memory, values->block.buffer.size, &values->block.buffer.data, &ignored) !=
        GCNSIM_OK)
        exit_out_of_memory();
    pack_scalars(&slot->buffer, written_span(stage, &slot->buffer), count, values);
    values->block.written_size = values->written.end;
    return true;
}

static void list_field(const struct field *field, const char *name,
                       void (*visit)(const char *name, void *context), void *context) {
    if (!count_members(field))
        visit(name, context);
    for (uint32_t i = 0; i < count_members(field); i++) {
        struct field member = *field;
        char *own = format_text("%s.%s", name, select_member(&member, i));
        list_field(&member, own, visit, context);
        free(own);
    }
}

void list_results(const struct module_stage *stage, void (*visit)(const char *name, void *context),
                  void *context) {
    for (const struct module_argument *argument = stage->arguments.items;
         argument < stage->arguments.items + stage->arguments.count; argument++) {
        const struct instance *instance = instance_of(stage, argument);
        const struct slot *slot = slot_of(stage, instance);
        if (slot->kind == VARIABLE_STORAGE_BUFFER && instance->variable->is_used &&
            !instance->variable->is_read_only)
            list_field(&argument->field, argument->name.text, visit, context);
    }
}

void return_copied_arrays(const struct module_stage *stage) {
    for (size_t i = 0; stage && i < stage->copied.count; i++) {
        const struct copied_array *copy = &stage->copied.items[i];
        const gcnsim_buffer *buffer = &stage->slots.items[copy->slot].buffer, *array = &copy->array.buffer;
        gcnsim_range written = written_span(stage, buffer);
        struct field_values values = {copy->array, .field = copy->field};
        if (written.begin == written.end)
            continue;
        if (copy->array.type)
            pack_scalars(buffer, written, array->size / type_size(copy->array.type), &values);
        else
            memcpy(array->data, (const char *)buffer->data + copy->field.offset, array->size);
    }
}
