#include "sim/trace/debug_writer.h"

// Things are numbered from 1, and 0 stands for none.
static size_t known_number(const struct debug_writer *writer, const void *thing) {
    return (uintptr_t)hash_map_find(&writer->numbers, (uintptr_t)thing, NULL, NULL);
}

static size_t give_number(struct debug_writer *writer, const void *thing, size_t number) {
    void *item = (void *)number; // NOLINT(performance-no-int-to-ptr): the map holds only pointers
    writer->records.is_out_of_memory |= !hash_map_put(&writer->numbers, (uintptr_t)thing, NULL, NULL, item);
    return number;
}

// Types may refer to each other, so they are numbered now and written at the end.
static void put_type_number(struct debug_writer *writer, const gcnsim_source_type *type) {
    size_t number = type ? known_number(writer, type) : 0;
    if (type && !number && !writer->records.is_out_of_memory) {
        writer->records.is_out_of_memory = !LIST_ADD(writer->types, type);
        number = give_number(writer, type, writer->types.count);
    }
    put_number(&writer->body, number);
}

static void put_type(struct debug_writer *writer, const gcnsim_source_type *type) {
    struct byte_buffer *body = &writer->body;
    put_number(body, type->kind);
    put_text(body, type->name);
    put_number(body, type->size);
    put_type_number(writer, type->element);
    put_number(body, type->count);
    put_number(body, type->space);
    put_number(body, type->member_count);
    for (size_t i = 0; i < type->member_count; i++) {
        put_text(body, type->members[i].name);
        put_type_number(writer, type->members[i].type);
        put_number(body, type->members[i].value);
        put_number(body, type->members[i].bit_size);
    }
    put_record(&writer->records, RECORD_TYPE, body);
}

static size_t need_file(struct debug_writer *writer, const gcnsim_source_file *file) {
    if (!file || known_number(writer, file))
        return file ? known_number(writer, file) : 0;
    const char *name = file->name;
    while (!strncmp(name, "./", 2))
        name += 2;
    put_text(&writer->body, name);
    put_number(&writer->body, file->is_own);
    put_number(&writer->body, writer->number_source(writer->context, file));
    put_record(&writer->records, RECORD_FILE, &writer->body);
    return give_number(writer, file, ++writer->file_count);
}

static void put_variable(struct debug_writer *writer, const gcnsim_variable *variable) {
    struct byte_buffer *body = &writer->body;
    put_text(body, variable->name);
    put_type_number(writer, variable->type);
    put_number(body, variable->kind);
    put_number(body, variable->line);
    put_number(body, variable->last_line);
    put_number(body, variable->id);
    put_number(body, variable->offset);
    put_number(body, variable->location_count);
    for (size_t i = 0; i < variable->location_count; i++) {
        const gcnsim_variable_location *location = &variable->locations[i];
        put_number(body, location->start);
        put_number(body, location->end - location->start);
        put_number(body, location->step_count);
        for (size_t k = 0; k < location->step_count; k++) {
            put_number(body, location->steps[k].code);
            put_signed(body, location->steps[k].operands[0]);
            put_signed(body, location->steps[k].operands[1]);
        }
    }
}

static size_t need_scope(struct debug_writer *writer, const gcnsim_scope *scope) {
    if (!scope || known_number(writer, scope))
        return scope ? known_number(writer, scope) : 0;
    struct byte_buffer *body = &writer->body;
    size_t parent = need_scope(writer, scope->parent), file = need_file(writer, scope->call.file);
    put_number(body, scope->kind);
    put_number(body, parent);
    put_text(body, scope->name);
    put_type_number(writer, scope->result);
    put_number(body, file);
    put_number(body, scope->call.number);
    put_number(body, scope->is_own * SCOPE_OWN | scope->is_kernel_body * SCOPE_KERNEL_BODY |
                         scope->is_optimised * SCOPE_OPTIMISED);
    put_number(body, scope->frame_register);
    put_number(body, scope->variable_count);
    for (size_t i = 0; i < scope->variable_count; i++)
        put_variable(writer, &scope->variables[i]);
    put_record(&writer->records, RECORD_SCOPE, body);
    return give_number(writer, scope, ++writer->scope_count);
}

void put_code_range(struct debug_writer *writer, const gcnsim_code_range *range) {
    if (!range || range == writer->last_range)
        return;
    size_t scope = need_scope(writer, range->scope), file = need_file(writer, range->line.file);
    put_signed(&writer->body, range->start - (writer->last_range ? writer->last_range->end : 0));
    put_number(&writer->body, range->end - range->start);
    put_number(&writer->body, scope);
    put_number(&writer->body, file);
    put_number(&writer->body, range->line.number);
    put_number(&writer->body, range->is_prologue);
    put_record(&writer->records, RECORD_RANGE, &writer->body);
    writer->last_range = range;
}

void put_launch_scope(struct debug_writer *writer, const gcnsim_scope *launch, uint64_t entry) {
    if (!launch || !launch->variable_count)
        return;
    size_t scope = need_scope(writer, launch);
    put_number(&writer->body, entry);
    put_number(&writer->body, scope);
    put_record(&writer->records, RECORD_LAUNCH_SCOPE, &writer->body);
}

void write_debug_section(struct debug_writer *writer, struct chunk_writer *file, uint64_t code) {
    for (size_t i = 0; i < writer->types.count; i++)
        put_type(writer, writer->types.items[i]);
    // Like a source file, it may take only a quarter of the trace.
    if (writer->records.is_out_of_memory ||
        (writer->records.size && writer->records.size <= min_u64(file->max_size / 4, MAX_CHUNK_SIZE)))
        write_section(file, DEBUG_SECTION, OWNER_CODE, code, &writer->records);
    free(writer->records.bytes);
    free(writer->body.bytes);
    free(writer->numbers.entries);
    free((void *)writer->types.items);
    *writer = (struct debug_writer){.number_source = writer->number_source, .context = writer->context};
}
