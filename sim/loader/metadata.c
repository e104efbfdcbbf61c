// What the metadata notes say about kernels, their arguments and printf. Each key and value is given
// twice: as version 3 and later spell it, and as version 2 does.
#include "sim/loader/document.h"
#include "sim/loader/names.h"
#include "sim/loader/object.h"

#include <strings.h>

struct word {
    const char *spelling, *old_spelling;
    int meaning;
};

static const struct word parameter_kinds[] = {
    {"by_value", "ByValue", GCNSIM_PARAMETER_VALUE},
    {"global_buffer", "GlobalBuffer", GCNSIM_PARAMETER_BUFFER},
    {"dynamic_shared_pointer", "DynamicSharedPointer", GCNSIM_PARAMETER_LOCAL},
    {"image", "Image", GCNSIM_PARAMETER_IMAGE},
    {"sampler", "Sampler", GCNSIM_PARAMETER_SAMPLER},
    {"pipe", "Pipe", GCNSIM_PARAMETER_OTHER},
    {"queue", "Queue", GCNSIM_PARAMETER_OTHER},
    {0},
};

static const struct word hidden_kinds[] = {
    {"hidden_global_offset_x", "HiddenGlobalOffsetX", HIDDEN_GLOBAL_OFFSET_X},
    {"hidden_global_offset_y", "HiddenGlobalOffsetY", HIDDEN_GLOBAL_OFFSET_Y},
    {"hidden_global_offset_z", "HiddenGlobalOffsetZ", HIDDEN_GLOBAL_OFFSET_Z},
    {"hidden_block_count_x", "", HIDDEN_BLOCK_COUNT_X},
    {"hidden_block_count_y", "", HIDDEN_BLOCK_COUNT_Y},
    {"hidden_block_count_z", "", HIDDEN_BLOCK_COUNT_Z},
    {"hidden_group_size_x", "", HIDDEN_GROUP_SIZE_X},
    {"hidden_group_size_y", "", HIDDEN_GROUP_SIZE_Y},
    {"hidden_group_size_z", "", HIDDEN_GROUP_SIZE_Z},
    {"hidden_remainder_x", "", HIDDEN_REMAINDER_X},
    {"hidden_remainder_y", "", HIDDEN_REMAINDER_Y},
    {"hidden_remainder_z", "", HIDDEN_REMAINDER_Z},
    {"hidden_grid_dims", "", HIDDEN_GRID_DIMS},
    {"hidden_dynamic_lds_size", "", HIDDEN_DYNAMIC_LDS_SIZE},
    {"hidden_private_base", "", HIDDEN_PRIVATE_BASE},
    {"hidden_shared_base", "", HIDDEN_SHARED_BASE},
    {"hidden_queue_ptr", "", HIDDEN_QUEUE_PTR},
    {"hidden_printf_buffer", "HiddenPrintfBuffer", HIDDEN_PRINTF_BUFFER},
    {"hidden_hostcall_buffer", "HiddenHostcallBuffer", HIDDEN_HOSTCALL_BUFFER},
    {"hidden_heap_v1", "", HIDDEN_HEAP},
    {"hidden_default_queue", "HiddenDefaultQueue", HIDDEN_DEFAULT_QUEUE},
    {"hidden_completion_action", "HiddenCompletionAction", HIDDEN_COMPLETION_ACTION},
    {"hidden_multigrid_sync_arg", "HiddenMultiGridSyncArg", HIDDEN_MULTIGRID_SYNC},
    {0},
};

// The values of .value_type, which compilers before LLVM 11 and much hand-written assembly state.
static const struct word value_types[] = {
    {"i8", "I8", GCNSIM_TYPE_I8},    {"u8", "U8", GCNSIM_TYPE_U8},    {"i16", "I16", GCNSIM_TYPE_I16},
    {"u16", "U16", GCNSIM_TYPE_U16}, {"i32", "I32", GCNSIM_TYPE_I32}, {"u32", "U32", GCNSIM_TYPE_U32},
    {"i64", "I64", GCNSIM_TYPE_I64}, {"u64", "U64", GCNSIM_TYPE_U64}, {"f16", "F16", GCNSIM_TYPE_F16},
    {"f32", "F32", GCNSIM_TYPE_F32}, {"f64", "F64", GCNSIM_TYPE_F64}, {0},
};

static const msgpack_object *member(const msgpack_object *map, const char *key, const char *old_key) {
    const msgpack_object *value = document_member(map, key);
    return value ? value : document_member(map, old_key);
}

static bool is_word(const msgpack_object *text, const char *spelling, const char *old_spelling) {
    return document_text_is(text, spelling) || document_text_is(text, old_spelling);
}

static const struct word *find_word(const struct word *words, const msgpack_object *text) {
    for (; words->spelling; words++)
        if (is_word(text, words->spelling, words->old_spelling))
            return words;
    return NULL;
}

static bool is_hidden(const msgpack_object *kind) {
    size_t length = strlen("hidden");
    return kind && kind->type == MSGPACK_OBJECT_STR && kind->via.str.size >= length &&
           strncasecmp(kind->via.str.ptr, "hidden", length) == 0;
}

static bool is_read_only(const msgpack_object *argument) {
    return document_number(member(argument, ".is_const", "IsConst"), 0) ||
           is_word(member(argument, ".address_space", "AddrSpaceQual"), "constant", "Constant") ||
           is_word(member(argument, ".access", "AccQual"), "read_only", "ReadOnly") ||
           is_word(member(argument, ".actual_access", "ActualAccQual"), "read_only", "ReadOnly");
}

static void describe_parameter(struct arena *arena, const msgpack_object *argument,
                               gcnsim_parameter *parameter) {
    parameter->name = document_text(member(argument, ".name", "Name"), arena);
    parameter->type_name = document_text(member(argument, ".type_name", "TypeName"), arena);

    parameter->read_only = parameter->kind != GCNSIM_PARAMETER_VALUE && is_read_only(argument);
    if (parameter->type_name)
        apply_type_name(parameter, parameter->type_name);
    const struct word *type = find_word(value_types, member(argument, ".value_type", "ValueType"));
    if (type && parameter->type == GCNSIM_TYPE_UNKNOWN)
        apply_type(parameter, (gcnsim_type)type->meaning, 1);
}

// Version 2 gives no offsets: its arguments follow one another, each at its alignment.
static bool locate_argument(const msgpack_object *argument, uint32_t *end, gcnsim_parameter *parameter) {
    const msgpack_object *alignment = document_member(argument, "Align");
    uint64_t offset = alignment ? round_up(*end, max_u64(document_number(alignment, 1), 1))
                                : document_number(document_member(argument, ".offset"), UINT32_MAX);
    uint32_t size = document_number(member(argument, ".size", "Size"), UINT32_MAX);
    if (!range_fits(offset, size, MAX_KERNARG_BYTES))
        return false;
    *parameter = (gcnsim_parameter){.offset = (uint32_t)offset, .size = size, .components = 1};
    *end = parameter->offset + size;
    return true;
}

static bool suits_its_kind(const gcnsim_parameter *parameter) {
    switch (parameter->kind) {
    case GCNSIM_PARAMETER_BUFFER: return parameter->size == 8;
    case GCNSIM_PARAMETER_LOCAL:
        return (parameter->size == 4 || parameter->size == 8) &&
               (parameter->pointee_align & (parameter->pointee_align - 1)) == 0;
    default: return true;
    }
}

static gcnsim_status read_arguments(struct arena *arena, msgpack_object_array arguments,
                                    struct loaded_kernel *loaded, gcnsim_error *error) {
    struct gcnsim_kernel *kernel = &loaded->kernel;
    gcnsim_kernel_info *info = &kernel->info;
    struct hidden_argument *hidden = arena_allocate(arena, arguments.size, sizeof *hidden);
    gcnsim_parameter *hidden_parameters = arena_allocate(arena, arguments.size, sizeof *hidden_parameters);
    info->parameters = loaded->parameters = arena_allocate(arena, arguments.size, sizeof *loaded->parameters);
    if (!hidden || !hidden_parameters || !loaded->parameters)
        return fail_no_memory(error);
    kernel->hidden = hidden;
    info->hidden_parameters = hidden_parameters;
    for (uint32_t i = 0, end = 0; i < arguments.size; i++) {
        const msgpack_object *argument = &arguments.ptr[i];
        gcnsim_parameter parameter;
        if (!locate_argument(argument, &end, &parameter))
            return DAMAGED(error, "argument %u of kernel '%s' has no offset and size within 1 MiB", i,
                           info->name);
        info->kernarg_size = (uint32_t)max_u64(info->kernarg_size, end);
        const msgpack_object *kind = member(argument, ".value_kind", "ValueKind");
        const struct word *word = find_word(is_hidden(kind) ? hidden_kinds : parameter_kinds, kind);
        if (!is_hidden(kind)) {
            parameter.kind = word ? (gcnsim_parameter_kind)word->meaning : GCNSIM_PARAMETER_OTHER;
            parameter.pointee_align = document_number(member(argument, ".pointee_align", "PointeeAlign"), 0);
            if (!word || !suits_its_kind(&parameter))
                return DAMAGED(error, "argument %u of kernel '%s' has an invalid kind, size or alignment", i,
                               info->name);
            describe_parameter(arena, argument, &parameter);
            loaded->parameters[info->parameter_count++] = parameter;
        } else if (word) {
            if (parameter.size > 8)
                return DAMAGED(error, "%s of kernel '%s' has more than 8 bytes", word->spelling, info->name);
            parameter.name = word->spelling;
            hidden_parameters[info->hidden_parameter_count++] = parameter;
            hidden[kernel->hidden_count++] =
                (struct hidden_argument){(enum hidden_kind)word->meaning, parameter.offset, parameter.size};
        }
    }
    return GCNSIM_OK;
}

// Looks up a kernel's property. Version 2 keeps these in two inner maps.
static const msgpack_object *property(const msgpack_object *entry, const char *key, const char *old_key) {
    const msgpack_object *value = document_member(entry, key);
    if (!value)
        value = document_member(document_member(entry, "CodeProps"), old_key);
    return value ? value : document_member(document_member(entry, "Attrs"), old_key);
}

static void read_properties(const msgpack_object *entry, gcnsim_kernel_info *info) {
    uint32_t kernarg_size =
        document_number(property(entry, ".kernarg_segment_size", "KernargSegmentSize"), 0);
    info->kernarg_size = (uint32_t)max_u64(info->kernarg_size, kernarg_size);
    uint32_t max_block_size =
        document_number(property(entry, ".max_flat_workgroup_size", "MaxFlatWorkGroupSize"), 0);
    if (max_block_size > 0)
        info->max_block_size = max_block_size;
    if (document_number(property(entry, ".uses_dynamic_stack", "IsDynamicCallStack"), 0))
        info->uses_dynamic_stack = true;
    info->uniform_blocks = document_number(document_member(entry, ".uniform_work_group_size"), 0);
    msgpack_object_array block = document_array(property(entry, ".reqd_workgroup_size", "ReqdWorkGroupSize"));
    uint32_t required[3] = {0};
    for (uint32_t i = 0; i < 3 && i < block.size; i++)
        required[i] = document_number(&block.ptr[i], 0);
    if (required[0] && required[1] && required[2])
        memcpy(info->required_block, required, sizeof required);
}

static struct stated_resources read_resources(const msgpack_object *entry) {
    return (struct stated_resources){
        .lds_size = document_number(property(entry, ".group_segment_fixed_size", "GroupSegmentFixedSize"), 0),
        .scratch_size =
            document_number(property(entry, ".private_segment_fixed_size", "PrivateSegmentFixedSize"), 0),
        .sgpr_count = document_number(property(entry, ".sgpr_count", "NumSGPRs"), 0),
        .vgpr_count = document_number(property(entry, ".vgpr_count", "NumVGPRs"), 0),
    };
}

struct kernel_list {
    struct loaded_kernel *kernels;
    size_t count;
};

static int compare_name_to_kernel(const void *name, const void *kernel) {
    return strcmp(name, ((const struct gcnsim_kernel *)kernel)->info.name);
}

static struct loaded_kernel *kernel_named(struct kernel_list list, const char *name) {
    return name ? bsearch(name, list.kernels, list.count, sizeof *list.kernels, compare_name_to_kernel)
                : NULL;
}

static gcnsim_status read_kernel(struct arena *arena, const msgpack_object *entry, struct kernel_list list,
                                 gcnsim_error *error) {
    char *symbol = document_text(document_member(entry, ".symbol"), arena);
    char *suffix = symbol ? strrchr(symbol, '.') : NULL;
    if (suffix && strcmp(suffix, ".kd") == 0)
        *suffix = '\0';
    struct loaded_kernel *loaded = kernel_named(list, symbol);
    if (!loaded)
        loaded = kernel_named(list, document_text(member(entry, ".name", "Name"), arena));
    // A linker keeps the notes of kernels that it drops, and of each copy of a template.
    if (!loaded || loaded->parameters)
        return GCNSIM_OK;
    gcnsim_kernel_info *info = &loaded->kernel.info;
    read_properties(entry, info);
    loaded->kernel.stated = read_resources(entry);
    msgpack_object_array arguments = document_array(member(entry, ".args", "Args"));
    // Assembly often states the size of its arguments without listing them.
    info->has_metadata = arguments.size > 0 || info->kernarg_size == 0;
    return read_arguments(arena, arguments, loaded, error);
}

static gcnsim_status read_document(gcnsim_code_object *object, const msgpack_object *root,
                                   struct kernel_list list, gcnsim_error *error) {
    msgpack_object_array kernels = document_array(member(root, "amdhsa.kernels", "Kernels"));
    for (uint32_t i = 0; i < kernels.size; i++)
        TRY(read_kernel(&object->arena, &kernels.ptr[i], list, error));
    msgpack_object_array formats = document_array(member(root, "amdhsa.printf", "Printf"));
    for (uint32_t i = 0; i < formats.size; i++) {
        char *text = document_text(&formats.ptr[i], &object->arena), *end = NULL;
        uint64_t id = text ? strtoull(text, &end, 10) : 0;
        if (!end || *end != ':')
            return DAMAGED(error, "printf format %u has no id", i);
        if (!LIST_ADD(object->formats, ((struct printf_format){id, end + 1})))
            return fail_no_memory(error);
    }
    return GCNSIM_OK;
}

gcnsim_status read_metadata(gcnsim_code_object *object, const struct module *module,
                            struct loaded_kernel *kernels, size_t count, gcnsim_error *error) {
    struct note_cursor cursor = {.elf = module->elf};
    for (struct note note; next_note(&cursor, &note);) {
        bool is_yaml = note_is(&note, "AMD", NOTE_METADATA_V2);
        if (!is_yaml && !note_is(&note, "AMDGPU", NOTE_METADATA))
            continue;
        struct document document = {0};
        gcnsim_status status = document_read(&document, note.content, is_yaml, error);
        if (status == GCNSIM_OK)
            status = read_document(object, &document.tree.data, (struct kernel_list){kernels, count}, error);
        document_free(&document);
        TRY(status);
    }
    return cursor.is_damaged ? DAMAGED(error, "a note runs past the end of its section") : GCNSIM_OK;
}
