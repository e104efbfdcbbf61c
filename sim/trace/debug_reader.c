// The debug information in a trace. A damaged section is no error; its code just has none.
#include "sim/trace/reader.h"

enum { MAX_SCOPE_DEPTH = 256 };

// One section. Its records refer to files, types and scopes by number, from 1.
struct section_reader {
    gcnsim_trace *trace;
    struct trace_debug_info *info;
    gcnsim_source_file *files;
    gcnsim_source_type *types;
    gcnsim_scope *scopes;
    size_t file_count, type_count, types_read, scope_count;
    uint64_t address; // where the last range ended
};

// Reads a count and allocates as many items. Each takes at least a byte, which bounds the count.
static void *get_items(struct section_reader *reader, struct decoder *in, size_t *count, size_t item_size) {
    *count = get_at_most(in, bytes_left(in));
    void *items = arena_allocate(&reader->trace->arena, *count, item_size);
    if (!require(in, items))
        *count = 0;
    return items;
}

static const gcnsim_source_type *get_type(const struct section_reader *reader, struct decoder *in) {
    uint64_t number = get_at_most(in, reader->type_count);
    return number ? &reader->types[number - 1] : NULL;
}

static const gcnsim_scope *get_scope(const struct section_reader *reader, struct decoder *in) {
    uint64_t number = get_at_most(in, reader->scope_count);
    return number ? &reader->scopes[number - 1] : NULL;
}

static gcnsim_source_line get_line(const struct section_reader *reader, struct decoder *in) {
    uint64_t file = get_at_most(in, reader->file_count);
    gcnsim_source_line line = {file ? &reader->files[file - 1] : NULL, (uint32_t)get_at_most(in, UINT32_MAX)};
    require(in, !line.file || line.number);
    return line;
}

static void read_file(struct section_reader *reader, struct decoder *in) {
    gcnsim_source_file *file = &reader->files[reader->file_count++];
    file->name = get_text(in);
    file->directory = "";
    file->is_own = get_at_most(in, 1);
    uint64_t number = get_at_most(in, reader->trace->sources.count);
    struct trace_source *source = number ? &reader->trace->sources.items[number - 1] : NULL;
    file->source = source && read_source_text(reader->trace, source) ? &source->info : NULL;
}

static void read_type(struct section_reader *reader, struct decoder *in) {
    gcnsim_source_type *type = &reader->types[reader->types_read++];
    type->kind = (gcnsim_type_kind)get_at_most(in, GCNSIM_KIND_UNION);
    type->name = get_text(in);
    type->size = get_number(in);
    type->element = get_type(reader, in);
    type->count = get_number(in);
    type->space = (gcnsim_pointer_space)get_at_most(in, GCNSIM_POINTER_PRIVATE);
    require(in, type->element || (type->kind != GCNSIM_KIND_ARRAY && type->kind != GCNSIM_KIND_VECTOR));
    gcnsim_member *members = get_items(reader, in, &type->member_count, sizeof *members);
    for (size_t i = 0; i < type->member_count; i++) {
        members[i].name = get_text(in);
        members[i].type = get_type(reader, in);
        members[i].value = get_number(in);
        members[i].bit_size = (uint32_t)get_at_most(in, UINT32_MAX);
        require(in, members[i].type || type->kind == GCNSIM_KIND_ENUM);
    }
    type->members = members;
    reader->info->is_out_of_memory |= !LIST_ADD(reader->info->types, type);
}

static void read_location(struct section_reader *reader, struct decoder *in,
                          gcnsim_variable_location *location) {
    location->start = get_number(in);
    location->end = location->start + get_number(in);
    gcnsim_location_step *steps = get_items(reader, in, &location->step_count, sizeof *steps);
    require(in, location->step_count);
    for (size_t i = 0; i < location->step_count; i++) {
        steps[i].code = (uint8_t)get_at_most(in, UINT8_MAX);
        steps[i].operands[0] = get_signed(in);
        steps[i].operands[1] = get_signed(in);
    }
    location->steps = steps;
}

static void read_variable(struct section_reader *reader, struct decoder *in, gcnsim_variable *variable) {
    variable->name = get_text(in);
    variable->type = get_type(reader, in);
    require(in, variable->type);
    variable->kind = (gcnsim_variable_kind)get_at_most(in, GCNSIM_VARIABLE_CONSTANT);
    variable->line = (uint32_t)get_at_most(in, UINT32_MAX);
    variable->last_line = (uint32_t)get_at_most(in, UINT32_MAX);
    variable->id = get_number(in);
    variable->offset = get_number(in);
    gcnsim_variable_location *locations = get_items(reader, in, &variable->location_count, sizeof *locations);
    for (size_t i = 0; i < variable->location_count; i++)
        read_location(reader, in, &locations[i]);
    variable->locations = locations;
}

static bool is_in_function(const gcnsim_scope *scope) {
    return scope && scope->kind != GCNSIM_SCOPE_UNIT && scope->kind != GCNSIM_SCOPE_LAUNCH;
}

static bool has_valid_parent(const gcnsim_scope *scope) {
    unsigned depth = 0;
    for (const gcnsim_scope *outer = scope; outer; outer = outer->parent)
        depth++;
    if (scope->kind == GCNSIM_SCOPE_FUNCTION)
        return scope->parent && scope->parent->kind == GCNSIM_SCOPE_UNIT;
    return is_in_function(scope) ? is_in_function(scope->parent) && depth <= MAX_SCOPE_DEPTH : !scope->parent;
}

static void read_scope(struct section_reader *reader, struct decoder *in) {
    gcnsim_scope *scope = &reader->scopes[reader->scope_count];
    scope->kind = (gcnsim_scope_kind)get_at_most(in, GCNSIM_SCOPE_LAUNCH);
    scope->parent = get_scope(reader, in);
    require(in, has_valid_parent(scope));
    scope->name = get_text(in);
    scope->result = get_type(reader, in);
    scope->call = get_line(reader, in);
    uint64_t flags = get_number(in);
    scope->is_own = flags & SCOPE_OWN;
    scope->is_kernel_body = flags & SCOPE_KERNEL_BODY;
    scope->is_optimised = flags & SCOPE_OPTIMISED;
    scope->frame_register = (uint32_t)get_below(in, GCNSIM_TRACE_SCALARS);
    gcnsim_variable *variables = get_items(reader, in, &scope->variable_count, sizeof *variables);
    for (size_t i = 0; i < scope->variable_count; i++)
        read_variable(reader, in, &variables[i]);
    scope->variables = variables;
    reader->scope_count++;
}

static void read_range(struct section_reader *reader, struct decoder *in) {
    gcnsim_code_range range = {.start = reader->address + get_signed(in)};
    reader->address = range.end = range.start + get_number(in);
    range.scope = get_scope(reader, in);
    require(in, is_in_function(range.scope));
    range.line = get_line(reader, in);
    range.is_prologue = get_at_most(in, 1);
    reader->info->is_out_of_memory |= !LIST_ADD(reader->info->ranges, range);
}

static void read_launch_scope(struct section_reader *reader, struct decoder *in) {
    struct launch_scope launch = {.entry = get_number(in)};
    launch.scope = get_scope(reader, in);
    reader->info->is_out_of_memory |= !LIST_ADD(reader->info->launches, launch);
}

static bool allocate_tables(struct section_reader *reader, struct span content) {
    size_t counts[RECORD_LAUNCH_SCOPE + 1] = {0};
    for (struct decoder in = decoder_of(content); bytes_left(&in);) {
        uint64_t kind;
        get_record(&in, &kind);
        counts[kind < COUNT_OF(counts) ? kind : 0]++;
    }
    struct arena *arena = &reader->trace->arena;
    reader->type_count = counts[RECORD_TYPE];
    reader->files = arena_allocate(arena, counts[RECORD_FILE], sizeof *reader->files);
    reader->types = arena_allocate(arena, counts[RECORD_TYPE], sizeof *reader->types);
    reader->scopes = arena_allocate(arena, counts[RECORD_SCOPE], sizeof *reader->scopes);
    return reader->files && reader->types && reader->scopes;
}

static void read_section(gcnsim_trace *trace, uint64_t offset, struct trace_debug_info *info) {
    static void (*const readers[])(struct section_reader *, struct decoder *) = {
        [RECORD_FILE] = read_file,
        [RECORD_TYPE] = read_type,
        [RECORD_SCOPE] = read_scope,
        [RECORD_RANGE] = read_range,
        [RECORD_LAUNCH_SCOPE] = read_launch_scope,
    };
    struct section_reader reader = {.trace = trace, .info = info};
    struct trace_debug_info before = *info;
    struct span content;
    if (read_kept_chunk(trace, offset, CHUNK_SECTION, &content, NULL) || !allocate_tables(&reader, content))
        return;
    struct decoder in = decoder_of(content);
    while (bytes_left(&in)) {
        uint64_t kind;
        struct decoder body = get_record(&in, &kind);
        if (kind < COUNT_OF(readers) && readers[kind])
            readers[kind](&reader, &body);
        require(&in, !body.is_bad);
    }
    if (in.is_bad) {
        info->ranges.count = before.ranges.count;
        info->types.count = before.types.count;
        info->launches.count = before.launches.count;
    }
}

static gcnsim_status add_debug_info(gcnsim_trace *trace, uint64_t code, gcnsim_error *error) {
    if (!LIST_ADD(trace->debug_infos, ((struct trace_debug_info){.code = code})))
        return fail_no_memory(error);
    struct trace_debug_info *info = &trace->debug_infos.items[trace->debug_infos.count - 1];
    for (size_t i = 0; i < trace->sections.count; i++)
        if (is_section(&trace->sections.items[i], DEBUG_SECTION, OWNER_CODE, code))
            read_section(trace, trace->sections.items[i].offset, info);
    LIST_SORT(info->ranges, compare_by_address);
    return GCNSIM_OK;
}

gcnsim_status gcnsim_trace_read_debug_info(gcnsim_trace *trace, uint64_t run_index,
                                           gcnsim_trace_debug_info *info, gcnsim_error *error) {
    const struct trace_run *run = find_trace_run(trace, run_index, error);
    if (!run)
        return GCNSIM_ERROR;
    size_t index = 0;
    while (index < trace->debug_infos.count && trace->debug_infos.items[index].code != run->code)
        index++;
    if (index == trace->debug_infos.count)
        TRY(add_debug_info(trace, run->code, error));
    const struct trace_debug_info *joined = &trace->debug_infos.items[index];
    if (joined->is_out_of_memory || trace->arena.has_failed)
        return fail_no_memory(error);
    *info = (gcnsim_trace_debug_info){joined->ranges.items, joined->ranges.count, joined->types.items,
                                      joined->types.count, NULL};
    for (size_t i = 0; i < joined->launches.count; i++)
        if (joined->launches.items[i].entry == run->info.entry)
            info->launch = joined->launches.items[i].scope;
    return GCNSIM_OK;
}
