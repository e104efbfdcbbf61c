// Declares a stage's slots and arguments from its reflection, and finds them by name.
#include "host/shader/module/steps.h"

#include "host/base/text.h"
#include "host/data/values.h"

#include <string.h>

enum { MAX_DESCRIPTORS = 4096, MAX_BINDING = 65535, VERTEX_STRIDE = MAX_LOCATIONS * LOCATION_SIZE };

const char *name_variable_kind(enum variable_kind kind) {
    static const char *const names[] = {"storage buffer",
                                        "uniform buffer",
                                        "texture",
                                        "sampled image",
                                        "storage image",
                                        "sampler",
                                        "uniform texel buffer",
                                        "storage texel buffer",
                                        "push constant",
                                        "specialisation constant",
                                        "input",
                                        "output"};
    return (size_t)kind < COUNT_OF(names) ? names[kind] : "";
}

// This name stays when a module's own names are stripped.
static struct label name_place(const struct spirv_variable *variable) {
    struct label name = {"push"};
    if (has_descriptor(variable->kind) && variable->set)
        snprintf(name.text, sizeof name.text, "set%u_binding%u", variable->set, variable->binding);
    else if (has_descriptor(variable->kind))
        snprintf(name.text, sizeof name.text, "binding%u", variable->binding);
    else if (variable->kind == VARIABLE_CONSTANT)
        snprintf(name.text, sizeof name.text, "constant%u", variable->constant_id);
    else if (variable->kind != VARIABLE_PUSH_CONSTANTS)
        snprintf(name.text, sizeof name.text, "location%u%s%.0u", variable->offset / LOCATION_SIZE,
                 variable->offset % LOCATION_SIZE ? "_" : "", variable->offset % LOCATION_SIZE / 4);
    return name;
}

static struct label name_with_element(const struct instance *instance, const char *base) {
    struct label name;
    snprintf(name.text, sizeof name.text, instance->variable->is_array ? "%.100s[%u]" : "%.100s", base,
             instance->element);
    return name;
}

struct label name_instance(const struct instance *instance) {
    const struct spirv_variable *variable = instance->variable;
    return name_with_element(instance, *variable->name         ? variable->name
                                       : *variable->block_name ? variable->block_name
                                                               : name_place(variable).text);
}

struct label name_slot(const struct module_stage *stage, const struct instance *instance) {
    bool is_sole = is_block(instance->variable->kind) && count_members(&instance->field) == 1;
    for (size_t i = 0; is_sole && i < stage->arguments.count; i++)
        if (instance_of(stage, &stage->arguments.items[i]) == instance)
            return stage->arguments.items[i].name;
    return name_instance(instance);
}

// How well a name fits: as a member of a block that has an instance name, by a name that GLSL does not have
// in scope, or as the shader itself would write it.
enum fit { FIT_NONE, FIT_MEMBER, FIT_ALIAS, FIT_SCOPE };

// `rest` follows the name of the variable.
static bool fits_path(const struct instance *instance, const char *rest, struct found_name *found) {
    const struct spirv_variable *variable = instance->variable;
    *found = (struct found_name){instance, 1, instance->field, false};
    if (*rest && *rest != '.' && *rest != '[')
        return false;
    if (variable->is_array && *rest == '[') {
        struct label index = name_with_element(instance, "");
        if (!starts_with(rest, index.text))
            return false;
        rest += strlen(index.text);
    } else if (variable->is_array) {
        found->count = 0; // find_name counts the elements
        if (instance->element)
            return false;
    }
    found->is_sampler = variable->kind == VARIABLE_TEXTURE && !strcmp(rest, ".sampler");
    return found->is_sampler || select_field(&found->field, rest);
}

static bool fits_prefix(const struct instance *instance, const char *prefix, const char *name,
                        struct found_name *found) {
    return *prefix && starts_with(name, prefix) && fits_path(instance, name + strlen(prefix), found);
}

static enum fit fit_instance(const struct instance *instance, const char *name, struct found_name *found) {
    const struct spirv_variable *variable = instance->variable;
    if (fits_prefix(instance, variable->name, name, found))
        return FIT_SCOPE;
    *found = (struct found_name){instance, 1, instance->field, false};
    if (!variable->is_array && type_of_field(&instance->field)->kind == TYPE_STRUCT && *name &&
        *name != '.' && select_field(&found->field, name))
        return *variable->name ? FIT_MEMBER : FIT_SCOPE;
    char full[48];
    snprintf(full, sizeof full, "set%u_binding%u", variable->set, variable->binding);
    bool is_alias = fits_prefix(instance, variable->block_name, name, found) ||
                    fits_prefix(instance, name_place(variable).text, name, found) ||
                    (has_descriptor(variable->kind) && fits_prefix(instance, full, name, found));
    return is_alias ? FIT_ALIAS : FIT_NONE;
}

// Two views of one buffer are the same thing, if the name means the whole of each.
gcnsim_status find_name(const struct module_stage *stage, const char *name, struct found_name *found,
                        gcnsim_error *error) {
    const struct instance *rival = NULL, *end = stage->instances.items + stage->instances.count;
    enum fit best = FIT_NONE;
    *found = (struct found_name){0};
    for (const struct instance *instance = stage->instances.items; instance < end; instance++) {
        struct found_name own;
        enum fit fit = fit_instance(instance, name, &own);
        if (fit > best) {
            best = fit;
            *found = own;
            rival = NULL;
        } else if (fit && fit == best &&
                   (instance->slot != found->instance->slot || own.field.type != instance->field.type)) {
            rival = instance;
        }
    }
    if (rival)
        return refuse(error, "'%.80s' is ambiguous: write %.100s.%.80s or %.100s.%.80s", name,
                      name_instance(found->instance).text, name, name_instance(rival).text, name);
    if (found->instance && !found->count)
        while (found->instance + found->count < end &&
               found->instance[found->count].variable == found->instance->variable)
            found->count++;
    return GCNSIM_OK;
}

// HLSL's compilers give an image and its sampler one binding, as Vulkan allows.
static bool merge_kinds(enum variable_kind *kind, enum variable_kind other) {
    bool are_halves =
        (*kind == VARIABLE_TEXTURE || *kind == VARIABLE_SAMPLED_IMAGE || *kind == VARIABLE_SAMPLER) &&
        (other == VARIABLE_TEXTURE || other == VARIABLE_SAMPLED_IMAGE || other == VARIABLE_SAMPLER);
    if (*kind != other && are_halves)
        *kind = VARIABLE_TEXTURE;
    return *kind == other || are_halves;
}

// Returns the count of slots if the variable needs a new one.
static size_t find_slot(const struct module_stage *stage, const struct spirv_variable *variable,
                        uint32_t element) {
    for (size_t i = 0; i < stage->slots.count; i++) {
        const struct slot *slot = &stage->slots.items[i];
        if (has_descriptor(variable->kind)
                ? has_descriptor(slot->kind) && slot->set == variable->set &&
                      slot->binding == variable->binding && slot->element == element
                : slot->kind == variable->kind && variable->kind != VARIABLE_CONSTANT)
            return i;
    }
    return stage->slots.count;
}

// A variable that the entry point does not use is left out if its binding is another's.
static gcnsim_status add_instance(struct module_stage *stage, const struct spirv_variable *variable,
                                  uint32_t element, gcnsim_error *error) {
    struct instance instance = {variable,
                                element,
                                find_slot(stage, variable, element),
                                {&stage->table, variable->type, .offset = variable->offset}};
    if (instance.slot == stage->slots.count)
        LIST_PUSH(stage->slots,
                  ((struct slot){variable->kind, variable->set, variable->binding, .element = element}));
    struct slot *slot = slot_of(stage, &instance);
    if (!merge_kinds(&slot->kind, variable->kind))
        return !variable->is_used ? GCNSIM_OK
                                  : refuse(error, "'%s' is a %s, but binding %u of set %u is a %s too",
                                           name_instance(&instance).text, name_variable_kind(variable->kind),
                                           variable->binding, variable->set, name_variable_kind(slot->kind));
    if (variable->kind == VARIABLE_INPUT)
        instance.field.outer[instance.field.depth++] = (struct repetition){0, VERTEX_STRIDE};
    if (extent_of(&instance.field).end > MAX_BUFFER_SIZE)
        return refuse(error, "'%s' is larger than the %d MiB that a buffer may have",
                      name_instance(&instance).text, MAX_BUFFER_SIZE >> 20);
    LIST_PUSH(stage->instances, instance);
    return GCNSIM_OK;
}

// An array of descriptors of open length is as long as the arguments need.
static uint64_t count_descriptors(const struct module_stage *stage, const struct spirv_variable *variable,
                                  const struct given_arguments *given) {
    uint64_t count = specialised_count(variable->descriptors, stage->constants.items, stage->constants.count);
    struct label place = name_place(variable);
    const char *names[] = {variable->name, variable->block_name, place.text};
    if (count)
        return count;
    for (const struct given_argument *argument = given->items; argument < given->items + given->count;
         argument++) {
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            const char *rest =
                *names[i] && starts_with(argument->name, names[i]) ? argument->name + strlen(names[i]) : "-";
            if (*rest == '[')
                count = max_u64(count, min_u64(strtoul(rest + 1, NULL, 10), UINT32_MAX) + 1);
            else if (!*rest && argument->value->kind == NODE_LIST)
                count = max_u64(count, argument->value->count);
        }
    }
    return max_u64(count, 1);
}

static void add_argument(struct module_stage *stage, size_t index, int member) {
    const struct instance *instance = &stage->instances.items[index];
    struct module_argument argument = {name_instance(instance), index, .field = instance->field};
    if (member >= 0) {
        const char *own = select_member(&argument.field, (uint32_t)member);
        struct label block = argument.name;
        struct found_name found;
        gcnsim_error ignored;
        bool is_stripped = !*instance->variable->name && !*instance->variable->block_name;
        if (is_stripped && count_members(&instance->field) == 1)
            argument.name = block;
        else if (!is_stripped && find_name(stage, own, &found, &ignored) == GCNSIM_OK &&
                 found.instance == instance && found.field.type == argument.field.type)
            snprintf(argument.name.text, sizeof argument.name.text, "%s", own);
        else
            snprintf(argument.name.text, sizeof argument.name.text, "%.70s.%.80s", block.text, own);
    }
    LIST_PUSH(stage->arguments, argument);
}

// Descriptors by set and binding, then push constants, specialisation constants and inputs.
static int by_position(const void *one, const void *other) {
    const struct instance *pair[] = {one, other};
    uint64_t keys[2];
    for (int i = 0; i < 2; i++) {
        const struct spirv_variable *variable = pair[i]->variable;
        keys[i] = has_descriptor(variable->kind) ? (uint64_t)variable->set << 32 | variable->binding
                                                 : (uint64_t)variable->kind << 56 | variable->offset;
    }
    int order = compare_numbers(keys[0], keys[1]);
    order = order ? order : compare_numbers((uintptr_t)pair[0]->variable, (uintptr_t)pair[1]->variable);
    return order ? order : compare_numbers(pair[0]->element, pair[1]->element);
}

void declare_constants(struct module_stage *stage) {
    const struct reflection *reflection = &stage->module->reflection;
    gcnsim_error ignored;
    stage->table = make_type_table(reflection, NULL, 0);
    for (uint32_t i = 0; i < reflection->entry.variable_count; i++)
        if (reflection->variables[i].kind == VARIABLE_CONSTANT)
            add_instance(stage, &reflection->variables[i], 0, &ignored);
}

static gcnsim_status declare_variable(struct module_stage *stage, const struct spirv_variable *variable,
                                      const struct given_arguments *given, gcnsim_error *error) {
    uint64_t count = has_descriptor(variable->kind) ? count_descriptors(stage, variable, given) : 1;
    if (variable->set >= MAX_DESCRIPTOR_SETS || variable->binding > MAX_BINDING)
        return refuse(error, "'%s' is binding %u of set %u; the last are %d and %d",
                      *variable->name ? variable->name : variable->block_name, variable->binding,
                      variable->set, MAX_BINDING, MAX_DESCRIPTOR_SETS - 1);
    if (stage->instances.count + count > MAX_DESCRIPTORS)
        return refuse(error, "a shader may have %d descriptors", MAX_DESCRIPTORS);
    for (uint32_t element = 0; element < count; element++)
        TRY(add_instance(stage, variable, element, error));
    return GCNSIM_OK;
}

gcnsim_status declare_variables(struct module_stage *stage, const struct given_arguments *given,
                                bool has_inputs, gcnsim_error *error) {
    const struct reflection *reflection = &stage->module->reflection;
    for (size_t i = 0; i < stage->instances.count; i++) {
        const struct instance *constant = &stage->instances.items[i];
        const struct byte_buffer *value = &slot_of(stage, constant)->staged;
        uint32_t size = (uint32_t)type_size(common_type(&constant->field));
        if (value->size)
            LIST_PUSH(stage->constants, ((struct radv_constant){constant->variable->constant_id, size,
                                                                load_bytes(value->bytes, size)}));
    }
    free_type_table(&stage->table);
    stage->table = make_type_table(reflection, stage->constants.items, stage->constants.count);
    stage->request.vertex_stride = VERTEX_STRIDE;
    // Variables that are used come first, and so decide the kind of a binding.
    for (int is_used = 1; is_used >= 0; is_used--) {
        for (const struct spirv_variable *variable = reflection->variables;
             variable < reflection->variables + reflection->entry.variable_count; variable++)
            if (variable->is_used == is_used && variable->kind != VARIABLE_CONSTANT &&
                variable->kind != VARIABLE_OUTPUT && (has_inputs || variable->kind != VARIABLE_INPUT))
                TRY(declare_variable(stage, variable, given, error));
    }
    LIST_SORT(stage->instances, by_position);
    for (size_t i = 0; i < stage->instances.count; i++) {
        uint32_t members = count_members(&stage->instances.items[i].field);
        for (uint32_t member = 0; member < members; member++)
            add_argument(stage, i, (int)member);
        if (!members)
            add_argument(stage, i, -1);
    }
    return GCNSIM_OK;
}

void free_module_stage(struct module_stage *stage) {
    if (!stage)
        return;
    for (size_t i = 0; i < stage->slots.count; i++)
        free(stage->slots.items[i].staged.bytes);
    for (size_t i = 0; i < stage->referenced.count; i++)
        free((void *)stage->referenced.items[i].name);
    free_type_table(&stage->table);
    free_launch(&stage->launch);
    free(stage->constants.items);
    free(stage->slots.items);
    free(stage->instances.items);
    free(stage->arguments.items);
    free(stage->referenced.items);
    free(stage->copied.items);
    free(stage->outputs.items);
    free(stage);
}
