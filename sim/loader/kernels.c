// Finds a module's kernels by their descriptors, and a kernel by its name.
#include "sim/loader/names.h"
#include "sim/loader/object.h"

#include <gcnsim/runtime.h>
#include <stdio.h>

enum { MAX_BLOCK_SIZE = 1024 };

static const char descriptor_suffix[] = ".kd";

// Where version 2's amd_kernel_code_t keeps each field of the later descriptor.
static const struct {
    enum descriptor_field field;
    uint16_t first_bit, width;
} version_2_fields[] = {
    {DESCRIPTOR_CODE_ENTRY_OFFSET, 16 * 8, 64},
    {DESCRIPTOR_COMPUTE_PGM_RSRC1, 48 * 8, 32},
    {DESCRIPTOR_COMPUTE_PGM_RSRC2, 52 * 8, 32},
    {DESCRIPTOR_ENABLE_PRIVATE_SEGMENT_BUFFER, 56 * 8, 1},
    {DESCRIPTOR_ENABLE_DISPATCH_PTR, 56 * 8 + 1, 1},
    {DESCRIPTOR_ENABLE_QUEUE_PTR, 56 * 8 + 2, 1},
    {DESCRIPTOR_ENABLE_KERNARG_SEGMENT_PTR, 56 * 8 + 3, 1},
    {DESCRIPTOR_ENABLE_DISPATCH_ID, 56 * 8 + 4, 1},
    {DESCRIPTOR_ENABLE_FLAT_SCRATCH_INIT, 56 * 8 + 5, 1},
    {DESCRIPTOR_ENABLE_PRIVATE_SEGMENT_SIZE, 56 * 8 + 6, 1},
    {DESCRIPTOR_USES_DYNAMIC_STACK, 56 * 8 + 20, 1},
    {DESCRIPTOR_PRIVATE_SEGMENT_FIXED_SIZE, 60 * 8, 32},
    {DESCRIPTOR_GROUP_SEGMENT_FIXED_SIZE, 64 * 8, 32},
    {DESCRIPTOR_KERNARG_SIZE, 72 * 8, 32},
};

static uint64_t header_bits(const uint8_t *header, unsigned first_bit, unsigned width) {
    return load_bytes(header + first_bit / 8, 8) >> first_bit % 8 & low_bits(width);
}

static gcnsim_status convert_version_2(const uint8_t *header, struct gcnsim_kernel *kernel,
                                       gcnsim_error *error) {
    if (header_bits(header, 56 * 8 + 7, 3))
        return fail(error, GCNSIM_UNSUPPORTED,
                    "kernel '%s' asks for enable_sgpr_grid_workgroup_count, which is not supported",
                    kernel->info.name);
    for (size_t i = 0; i < COUNT_OF(version_2_fields); i++)
        descriptor_set(&kernel->descriptor, version_2_fields[i].field,
                       header_bits(header, version_2_fields[i].first_bit, version_2_fields[i].width));
    return GCNSIM_OK;
}

static gcnsim_status read_descriptor(const gcnsim_code_object *object, bool is_version_2,
                                     struct gcnsim_kernel *kernel, gcnsim_error *error) {
    uint8_t bytes[KERNEL_CODE_HEADER_SIZE];
    size_t size = is_version_2 ? KERNEL_CODE_HEADER_SIZE : DESCRIPTOR_SIZE;
    struct span stored = bytes_at(object, kernel->descriptor_address);
    if (stored.size < size)
        return DAMAGED(error, "the descriptor of kernel '%s' lies outside its section", kernel->info.name);
    memcpy(bytes, stored.bytes, size);
    TRY(relocate_range(object, 0, kernel->descriptor_address, bytes, size, error));
    if (is_version_2)
        return convert_version_2(bytes, kernel, error);
    memcpy(kernel->descriptor.bytes, bytes, DESCRIPTOR_SIZE);
    return GCNSIM_OK;
}

static gcnsim_status apply_descriptor(struct gcnsim_kernel *kernel, gcnsim_error *error) {
    const struct descriptor *descriptor = &kernel->descriptor;
    gcnsim_kernel_info *info = &kernel->info;
    info->entry = kernel->descriptor_address + descriptor_get(descriptor, DESCRIPTOR_CODE_ENTRY_OFFSET);
    info->kernarg_size = (uint32_t)descriptor_get(descriptor, DESCRIPTOR_KERNARG_SIZE);
    info->lds_size = (uint32_t)descriptor_get(descriptor, DESCRIPTOR_GROUP_SEGMENT_FIXED_SIZE);
    info->scratch_size = (uint32_t)descriptor_get(descriptor, DESCRIPTOR_PRIVATE_SEGMENT_FIXED_SIZE);
    info->uses_dynamic_stack = descriptor_get(descriptor, DESCRIPTOR_USES_DYNAMIC_STACK);
    info->max_block_size = MAX_BLOCK_SIZE;
    const struct image_part *part = part_at(kernel->object, info->entry);
    if (!part || !part->executable || info->entry % 4 != 0)
        return DAMAGED(error, "the descriptor of kernel '%s' does not point at code", info->name);
    return GCNSIM_OK;
}

static bool is_descriptor_symbol(const struct symbol *symbol) {
    size_t length = strlen(symbol->name), suffix = strlen(descriptor_suffix);
    return symbol->type != STT_FUNC && length > suffix &&
           strcmp(symbol->name + length - suffix, descriptor_suffix) == 0;
}

static bool is_variable(const struct symbol *symbol) {
    return symbol->type == STT_OBJECT && symbol->size && !is_descriptor_symbol(symbol);
}

// Of variables at one address, the largest comes first.
static int compare_variables(const void *first, const void *second) {
    const struct variable *a = first, *b = second;
    if (a->address != b->address)
        return compare_numbers(a->address, b->address);
    return a->size != b->size ? compare_numbers(b->size, a->size) : strcmp(a->name, b->name);
}

gcnsim_status index_variables(gcnsim_code_object *object, gcnsim_error *error) {
    for (size_t i = 0; i < object->data_symbols.count; i++) {
        const struct symbol *symbol = object->data_symbols.items[i];
        struct variable variable = {symbol->value, symbol->size, symbol->name};
        if (is_variable(symbol) && !LIST_ADD(object->variables, variable))
            return fail_no_memory(error);
    }
    LIST_SORT(object->variables, compare_variables);
    struct variable *variables = object->variables.items;
    size_t count = 0;
    for (size_t i = 0; i < object->variables.count; i++)
        if (!count || variables[i].address - variables[count - 1].address >= variables[count - 1].size)
            variables[count++] = variables[i];
    object->variables.count = count;
    return GCNSIM_OK;
}

const struct variable *code_object_variables(const gcnsim_code_object *object, size_t *count) {
    *count = object->variables.count;
    return object->variables.items;
}

void gcnsim_list_variables(const gcnsim_code_object *object, void (*visit)(const char *name, void *context),
                           void *context) {
    for (size_t i = 0; i < object->data_symbols.count; i++) {
        const struct symbol *symbol = object->data_symbols.items[i];
        if (is_variable(symbol))
            visit(symbol->name, context);
    }
}

static gcnsim_status add_kernel(gcnsim_code_object *object, const struct symbol *symbol,
                                gcnsim_error *error) {
    bool is_version_2 = symbol->type == SYMBOL_TYPE_KERNEL_V2;
    struct loaded_kernel loaded = {.kernel = {.object = object, .descriptor_address = symbol->value}};
    gcnsim_kernel_info *info = &loaded.kernel.info;
    size_t length = strlen(symbol->name) - (is_version_2 ? 0 : strlen(descriptor_suffix));
    if (length > MAX_NAME_LENGTH)
        return fail(error, GCNSIM_ERROR, "a kernel's name is longer than the limit of %d bytes",
                    MAX_NAME_LENGTH);
    info->name = arena_text(&object->arena, symbol->name, length);
    if (!info->name)
        return fail_no_memory(error);
    info->plain_name = plain_name(&object->arena, info->name);
    TRY(read_descriptor(object, is_version_2, &loaded.kernel, error));
    TRY(apply_descriptor(&loaded.kernel, error));
    // The entry's own symbol may be stripped, or lack a type.
    struct label label = {
        .address = info->entry, .name = info->name, .plain_name = info->plain_name, .is_function = true};
    if (!LIST_ADD(object->kernels, loaded) || (!is_version_2 && !LIST_ADD(object->labels, label)))
        return fail_no_memory(error);
    return GCNSIM_OK;
}

static int compare_entries(const void *first, const void *second) {
    const struct gcnsim_kernel *a = first, *b = second;
    return a->info.entry != b->info.entry ? compare_numbers(a->info.entry, b->info.entry)
                                          : compare_numbers(a->descriptor_address, b->descriptor_address);
}

static int compare_names(const void *first, const void *second) {
    const struct gcnsim_kernel *a = first, *b = second;
    int by_name = strcmp(a->info.name, b->info.name);
    return by_name ? by_name : compare_entries(a, b);
}

gcnsim_status read_kernels(gcnsim_code_object *object, const struct module *module, gcnsim_error *error) {
    size_t first = object->kernels.count;
    for (size_t i = 0; i < module->all_symbols.count; i++) {
        const struct symbol *symbol = &module->all_symbols.symbols[i];
        if (symbol->place == SYMBOL_IN_IMAGE &&
            (symbol->type == SYMBOL_TYPE_KERNEL_V2 || is_descriptor_symbol(symbol)))
            TRY(add_kernel(object, symbol, error));
    }
    size_t count = object->kernels.count - first;
    if (count == 0)
        return GCNSIM_OK;
    struct loaded_kernel *kernels = object->kernels.items + first;
    qsort(kernels, count, sizeof *kernels, compare_names);
    TRY(read_metadata(object, module, kernels, count, error));
    for (size_t i = 0; i < count; i++)
        if (kernels[i].kernel.info.kernarg_size > MAX_KERNARG_BYTES)
            return fail(error, GCNSIM_ERROR, "the arguments of kernel '%s' take more than the limit of 1 MiB",
                        kernels[i].kernel.info.name);
    return GCNSIM_OK;
}

static const char *numbered(struct arena *arena, const char *name, size_t number) {
    size_t size = strlen(name) + sizeof "#18446744073709551615";
    char *text = arena_allocate(arena, size, 1);
    if (text)
        snprintf(text, size, "%s#%zu", name, number);
    return text;
}

// Translation units may each have a kernel of one name. The later ones become "name#2" and so on.
gcnsim_status order_kernels(gcnsim_code_object *object, gcnsim_error *error) {
    for (size_t i = 0; i < object->kernels.count; i++) {
        gcnsim_kernel *kernel = &object->kernels.items[i].kernel;
        kernel->is_constructor = !strcmp(kernel->info.name, "amdgcn.device.init");
        kernel->is_destructor = !strcmp(kernel->info.name, "amdgcn.device.fini");
    }
    LIST_SORT(object->kernels, compare_names);
    for (size_t first = 0, i = 1; i < object->kernels.count; i++) {
        gcnsim_kernel_info *info = &object->kernels.items[i].kernel.info;
        if (strcmp(info->name, object->kernels.items[first].kernel.info.name) != 0) {
            first = i;
            continue;
        }
        info->name = numbered(&object->arena, info->name, i - first + 1);
        info->plain_name = numbered(&object->arena, info->plain_name, i - first + 1);
        if (!info->name || !info->plain_name)
            return fail_no_memory(error);
    }
    LIST_SORT(object->kernels, compare_entries);
    return GCNSIM_OK;
}

size_t gcnsim_kernel_count(const gcnsim_code_object *object) {
    return object->kernels.count;
}

const gcnsim_kernel *gcnsim_kernel_at(const gcnsim_code_object *object, size_t index) {
    return index < object->kernels.count ? &object->kernels.items[index].kernel : NULL;
}

bool gcnsim_kernel_has_name(const gcnsim_kernel *kernel, const char *name) {
    return match_symbol(kernel->info.name, kernel->info.plain_name, name) != MATCH_NONE;
}

static struct named_item kernel_item(const gcnsim_code_object *object, size_t index) {
    const gcnsim_kernel *kernel = gcnsim_kernel_at(object, index);
    return kernel ? (struct named_item){kernel, kernel->info.name, kernel->info.plain_name}
                  : (struct named_item){0};
}

// Constructors and destructors count only in a file that has nothing else.
static struct best_match default_kernel(const gcnsim_code_object *object) {
    struct best_match best = {MATCH_SYMBOL, 0, NULL};
    for (size_t i = 0; i < object->kernels.count; i++) {
        const gcnsim_kernel *kernel = gcnsim_kernel_at(object, i);
        if (!kernel->is_constructor && !kernel->is_destructor)
            best = (struct best_match){MATCH_SYMBOL, best.count + 1, kernel};
    }
    return best.count == 1
               ? best
               : (struct best_match){MATCH_SYMBOL, object->kernels.count, gcnsim_kernel_at(object, 0)};
}

gcnsim_status gcnsim_find_kernel(const gcnsim_code_object *object, const char *name,
                                 const gcnsim_kernel **kernel, gcnsim_error *error) {
    *kernel = NULL;
    if (object->kernels.count == 0)
        return fail(error, GCNSIM_UNSUPPORTED,
                    "the file has no kernel descriptor (.amdhsa_kernel), so its code cannot be launched; "
                    "a shader needs a stage, such as --stage compute");
    struct best_match best;
    if (name)
        TRY(find_by_name(object, &object->lazy->kernel_names, kernel_item, name, &best, error));
    else
        best = default_kernel(object);
    if (best.match != MATCH_NONE && best.count == 1) {
        *kernel = best.item;
        return GCNSIM_OK;
    }
    if (!name)
        fail(error, GCNSIM_ERROR, "the file has %zu kernels; choose one with --kernel: ", best.count);
    else if (best.match == MATCH_NONE)
        fail(error, GCNSIM_ERROR, "no kernel is named '%.200s'; the file has: ", name);
    else
        fail(error, GCNSIM_ERROR, "'%.200s' fits %zu kernels; choose one of: ", name, best.count);
    return list_matches(object, kernel_item, name, best.match, error);
}

static struct named_item label_item(const gcnsim_code_object *object, size_t index) {
    const struct label *label = index < object->labels.count ? &object->labels.items[index] : NULL;
    return label ? (struct named_item){label, label->name, label->plain_name} : (struct named_item){0};
}

bool code_object_has_function(const gcnsim_code_object *object, const char *symbol) {
    struct best_match best;
    return !find_by_name(object, &object->lazy->label_names, label_item, symbol, &best, NULL) &&
           best.match == MATCH_SYMBOL;
}

// Any label will do, since assembly need not say which are functions.
gcnsim_status code_object_find_function(const gcnsim_code_object *object, const char *name, uint64_t *address,
                                        const char **plain, gcnsim_error *error) {
    struct best_match best;
    TRY(find_by_name(object, &object->lazy->label_names, label_item, name, &best, error));
    if (best.match != MATCH_NONE && best.count == 1) {
        const struct label *label = best.item;
        *address = label->address;
        *plain = label->plain_name;
        return GCNSIM_OK;
    }
    if (best.match == MATCH_NONE)
        fail(error, GCNSIM_ERROR, "no function is named '%.200s' (was it inlined?); the file has: %s", name,
             object->labels.count ? "" : "none");
    else
        fail(error, GCNSIM_ERROR, "'%.200s' fits %zu functions; choose one of: ", name, best.count);
    return list_matches(object, label_item, name, best.match, error);
}
