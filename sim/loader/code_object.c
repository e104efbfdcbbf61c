// Opens and closes a code object, and answers questions about it.
#include "sim/loader/dwarf/debug_info.h"
#include "sim/loader/names.h"
#include "sim/loader/object.h"

#include <errno.h>
#include <gcnsim/resource.h>

// Checks a module against the wanted processor. If none is wanted yet, the first module decides it.
static gcnsim_status check_identity(const struct identity *identity, struct target_id *wanted,
                                    gcnsim_error *error) {
    const struct target_id *built = &identity->id;
    if (!built->processor[0])
        return wanted->processor[0]
                   ? GCNSIM_OK
                   : fail(error, GCNSIM_ERROR,
                          "the code object does not name its processor; give it with --target");
    if (!isa_target_named(built->processor))
        return fail(error, GCNSIM_UNSUPPORTED,
                    "the code is for %s, which is not simulated; gcnsim runs gfx6 to gfx9 (GCN and CDNA)",
                    built->processor);
    if (!wanted->processor[0])
        *wanted = *built;
    if (target_id_fit(built, wanted) > 0)
        return GCNSIM_OK;
    char built_text[TARGET_ID_TEXT_SIZE], wanted_text[TARGET_ID_TEXT_SIZE];
    target_id_print(built, built_text);
    target_id_print(wanted, wanted_text);
    return fail(error, GCNSIM_ERROR, "the code is for %s, not for %s", built_text, wanted_text);
}

static gcnsim_status adopt_identity(gcnsim_code_object *object, const struct identity *identity,
                                    const struct target_id *wanted, gcnsim_error *error) {
    char *target_id = arena_allocate(&object->arena, TARGET_ID_TEXT_SIZE, 1);
    if (!target_id)
        return fail_no_memory(error);
    target_id_print(identity->id.processor[0] ? &identity->id : wanted, target_id);
    object->info.target_id = target_id;
    object->info.version = identity->version;
    object->target = isa_target_named(wanted->processor);
    object->needs_xnack = identity->id.xnack == SETTING_ON;
    enum setting sram_ecc = identity->id.sram_ecc;
    object->uses_sram_ecc = isa_has(object->target, FEATURE_SRAM_ECC) && wanted->sram_ecc != SETTING_OFF &&
                            (sram_ecc == SETTING_ANY || sram_ecc == SETTING_ON);
    return GCNSIM_OK;
}

static gcnsim_status read_module(gcnsim_code_object *object, struct module *module, struct target_id *wanted,
                                 gcnsim_error *error) {
    struct identity identity;
    module->elf = open_elf((struct span){module->bytes, module->size});
    TRY(identify_elf(module->elf, &identity, error));
    // A damaged section table hides the note that names a version 2 file's processor. So if no processor is
    // known, the sections are checked first.
    if (identity.id.processor[0])
        TRY(check_identity(&identity, wanted, error));
    TRY(read_sections(object, module, error));
    TRY(check_identity(&identity, wanted, error));
    if (!object->target)
        TRY(adopt_identity(object, &identity, wanted, error));
    TRY(read_symbols(object, module, error));
    link_shader_symbols(object, module);
    TRY(read_relocations(object, module, error));
    return read_kernels(object, module, error);
}

static gcnsim_status read_object(gcnsim_code_object *object, struct span file, const char *target,
                                 gcnsim_error *error) {
    object->lazy = arena_allocate(&object->arena, 1, sizeof *object->lazy);
    if (!object->lazy)
        return fail_no_memory(error);
    pthread_mutex_init(&object->lazy->lock, NULL);
    struct target_id wanted = {0};
    if (target)
        TRY(target_id_from_user(target, &wanted, error));
    TRY(extract_modules(object, file, &wanted, error));
    for (size_t i = 0; i < object->modules.count; i++)
        TRY(read_module(object, &object->modules.items[i], &wanted, error));
    index_labels(object);
    TRY(index_variables(object, error));
    LIST_SORT(object->formats, compare_by_address);
    object->info.is_relocatable = object->modules.items[0].is_relocatable;
    object->info.bundled_targets = object->offered_targets.items;
    object->info.bundled_target_count = object->offered_targets.count;
    object->info.undefined_symbols = object->undefined_symbols.items;
    object->info.undefined_symbol_count = object->undefined_symbols.count;
    return order_kernels(object, error);
}

gcnsim_status gcnsim_code_object_open(const void *bytes, size_t size, const char *target,
                                      gcnsim_code_object **object, gcnsim_error *error) {
    *object = calloc(1, sizeof **object);
    if (!*object)
        return fail_no_memory(error);
    (*object)->users = (*object)->references = 1;
    errno = 0;
    gcnsim_status status = read_object(*object, (struct span){bytes, size}, target, error);
    // Libraries report a failed allocation as an ordinary error, which must not be blamed on the file.
    if ((*object)->arena.has_failed || (status != GCNSIM_OK && errno == ENOMEM))
        status = fail_no_memory(error);
    if (status != GCNSIM_OK) {
        gcnsim_code_object_close(*object);
        *object = NULL;
    }
    return status;
}

static void destroy(gcnsim_code_object *object) {
    for (size_t i = 0; i < object->modules.count; i++) {
        struct module *module = &object->modules.items[i];
        debug_info_free(module->debug_info);
        elf_end(module->elf);
        free(module->bytes);
    }
    if (object->lazy) {
        pthread_mutex_destroy(&object->lazy->lock);
        arena_free(&object->lazy->arena);
        free(object->lazy->kernel_names.keys.items);
        free(object->lazy->label_names.keys.items);
        free(object->lazy->data_names.keys.items);
        shared_image_free(&object->lazy->image);
    }
    free(object->modules.items);
    free(object->parts.items);
    free((void *)object->contents.items);
    free(object->relocations.items);
    free(object->labels.items);
    free(object->kernels.items);
    free((void *)object->data_symbols.items);
    free(object->variables.items);
    free(object->formats.items);
    free((void *)object->undefined_symbols.items);
    free((void *)object->offered_targets.items);
    arena_free(&object->arena);
    free(object);
}

void code_object_retain(const gcnsim_code_object *object) {
    ((gcnsim_code_object *)object)->references++;
}

void code_object_release(const gcnsim_code_object *object) {
    if (--((gcnsim_code_object *)object)->references == 0)
        destroy((gcnsim_code_object *)object);
}

gcnsim_code_object *code_object_reopen(const gcnsim_code_object *object) {
    gcnsim_code_object *reopened = (gcnsim_code_object *)object;
    reopened->users++;
    return reopened;
}

void gcnsim_code_object_close(gcnsim_code_object *object) {
    if (object && --object->users == 0)
        code_object_release(object);
}

bool code_object_is_closed(const gcnsim_code_object *object) {
    return !object->users;
}

const char *gcnsim_code_object_target(const gcnsim_code_object *object) {
    return object->target->name;
}

const char *gcnsim_kernel_target(const gcnsim_kernel *kernel) {
    return kernel->object->target->name;
}

const gcnsim_file_info *gcnsim_code_object_describe(const gcnsim_code_object *object) {
    return &object->info;
}

const struct isa_target *code_object_target(const gcnsim_code_object *object) {
    return object->target;
}

unsigned code_object_version(const gcnsim_code_object *object) {
    return object->info.version;
}

bool code_object_needs_xnack(const gcnsim_code_object *object) {
    return object->needs_xnack;
}

bool code_object_uses_sram_ecc(const gcnsim_code_object *object) {
    return object->uses_sram_ecc;
}

static bool lacks_name_or_type(const gcnsim_kernel_info *info) {
    for (size_t i = 0; i < info->parameter_count; i++) {
        const gcnsim_parameter *parameter = &info->parameters[i];
        if (!parameter->name ||
            (parameter->kind <= GCNSIM_PARAMETER_LOCAL && parameter->type == GCNSIM_TYPE_UNKNOWN))
            return true;
    }
    return false;
}

static bool describe_parameters(const gcnsim_code_object *object, void *kernel) {
    struct loaded_kernel *loaded = kernel;
    const gcnsim_kernel_info *info = &((const gcnsim_kernel *)kernel)->info;
    struct arena *arena = &object->lazy->arena;
    Dwarf_Die function;
    if (!loaded->is_described && lacks_name_or_type(info)) {
        if (debug_find_function(object, info->entry, &function))
            debug_describe_parameters(arena, &function, loaded->parameters, info->parameter_count);
        apply_signature(arena, info->name, loaded->parameters, info->parameter_count);
    }
    // Triton's code works only with its largest block, but its metadata does not require that.
    if (!loaded->is_described && !info->required_block[0] && info->max_block_size &&
        lacks_name_or_type(info) && debug_is_from_triton(object, info->entry))
        memcpy(((gcnsim_kernel *)kernel)->info.required_block, (uint32_t[]){info->max_block_size, 1, 1},
               sizeof info->required_block);
    loaded->is_described = true;
    return !lacks_name_or_type(info);
}

const gcnsim_kernel_info *gcnsim_kernel_describe(const gcnsim_kernel *kernel) {
    use_debug_info(kernel->object, describe_parameters, (void *)kernel);
    return &kernel->info;
}

bool code_object_ran_out_of_memory(const gcnsim_code_object *object) {
    return object && object->lazy->ran_out_of_memory;
}

struct line_query {
    uint64_t address;
    gcnsim_location *location;
};

static bool find_line(const gcnsim_code_object *object, void *context) {
    const struct line_query *query = context;
    return debug_find_line(object, query->address, query->location);
}

gcnsim_location gcnsim_locate(const gcnsim_code_object *object, uint64_t address) {
    gcnsim_location location = {0};
    const struct label *function = function_at(object, address);
    if (function) {
        location.function = function->plain_name;
        location.function_offset = address - function->address;
    }
    use_debug_info(object, find_line, &(struct line_query){address, &location});
    return location;
}
