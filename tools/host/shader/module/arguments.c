// Hands each entry of 'args' to the variable that it names, in one stage or in both of a draw.
#include "host/shader/module/steps.h"

#include "host/base/text.h"

#include <string.h>

// Names count in their own letter case, as in GLSL, so the levels of the setting are merged here.
static gcnsim_status add_given(struct given_arguments *given, size_t level_start,
                               struct given_argument argument, gcnsim_error *error) {
    for (size_t i = 0; *argument.name && i < given->count; i++) {
        struct given_argument *old = &given->items[i];
        if (strcmp(old->name, argument.name) != 0 || old->is_for_vertex_stage != argument.is_for_vertex_stage)
            continue;
        if (i >= level_start)
            return refuse_at(argument.value, error, "%.80s is given twice", argument.name);
        old->is_taken = true;
    }
    LIST_PUSH(*given, argument);
    return GCNSIM_OK;
}

static gcnsim_status collect(struct setting setting, bool is_for_vertex_stage, struct given_arguments *given,
                             gcnsim_error *error) {
    const struct node *levels[] = {setting.inherited, setting.own, setting.option};
    for (size_t level = 0; level < COUNT_OF(levels); level++) {
        const struct node *args = levels[level];
        bool is_named = args && args->kind == NODE_MAPPING;
        size_t start = given->count;
        for (size_t i = 0; i < (is_named ? args->count : item_count(args)); i++) {
            const struct node *item = is_named ? args->items[i] : item_at(args, i);
            bool is_pair = !is_named && item->kind == NODE_MAPPING && item->count == 1;
            TRY(add_given(given, start,
                          (struct given_argument){is_named  ? args->keys[i]->text
                                                  : is_pair ? item->keys[0]->text
                                                            : "",
                                                  is_pair ? item->items[0] : item, is_for_vertex_stage,
                                                  false},
                          error));
        }
    }
    return GCNSIM_OK;
}

// The name within the stage, or NULL if the argument is meant for the other stage.
static const char *name_in(const struct module_stage *stage, const struct given_argument *argument) {
    static const char vertex[] = "vertex.", fragment[] = "fragment.";
    gcnsim_stage own = stage->module->reflection.entry.stage;
    struct found_name found;
    gcnsim_error ignored;
    if (argument->is_for_vertex_stage && own != GCNSIM_STAGE_VERTEX)
        return NULL;
    if (find_name(stage, argument->name, &found, &ignored) != GCNSIM_OK || found.instance)
        return argument->name;
    if (starts_with(argument->name, vertex))
        return own == GCNSIM_STAGE_VERTEX ? argument->name + strlen(vertex) : NULL;
    if (starts_with(argument->name, fragment))
        return own == GCNSIM_STAGE_PIXEL ? argument->name + strlen(fragment) : NULL;
    return argument->name;
}

static gcnsim_status give_descriptor(struct module_stage *stage, const struct instance *instance,
                                     bool is_sampler, const char *name, const struct node *value,
                                     gcnsim_error *error) {
    char *spec;
    if (value->kind != NODE_SCALAR ||
        is_sampler == (*value->text == '@' || !strncasecmp(value->text, "image:", strlen("image:"))))
        return refuse_at(
            value, error,
            is_sampler ? "%s is a sampler, so it takes a SPEC such as sampler:linear,repeat"
                       : "%s is an image, so it takes a SPEC such as image:@wall.png or image:rgba32f:4,4",
            name);
    TRY(resolve_spec(value, &spec, error));
    gcnsim_status status = (is_sampler ? give_sampler : give_image)(stage, instance, spec, error);
    free(spec);
    if (status != GCNSIM_OK)
        refuse(error, "%s: %s", name, error->message);
    return blame(value, status, error);
}

// For an array of descriptors, a list has an item for each element, and a SPEC serves them all.
static gcnsim_status give_found(struct module_stage *stage, const struct found_name *found, const char *name,
                                const struct node *value, gcnsim_error *error) {
    const struct spirv_variable *variable = found->instance->variable;
    bool is_list = variable->is_array && !strchr(name, '[') && value->kind == NODE_LIST;
    if (is_list && value->count != found->count)
        return refuse_at(value, error, "%s has %zu elements, but this gives %zu", name, found->count,
                         value->count);
    for (size_t i = 0; i < found->count; i++) {
        const struct node *own = is_list ? value->items[i] : value;
        if (has_descriptor(variable->kind) && !is_block(variable->kind))
            TRY(give_descriptor(stage, found->instance + i,
                                found->is_sampler || variable->kind == VARIABLE_SAMPLER, name, own, error));
        else
            TRY(give_values(stage, found->instance + i, &found->field, name, own, error));
    }
    return GCNSIM_OK;
}

// Each stage that has the name gets the value. That is ambiguous if they mean different kinds of thing by it.
static gcnsim_status give_by_name(struct module_stage *const stages[2], struct given_argument *argument,
                                  gcnsim_error *error) {
    struct found_name found[2] = {0};
    const char *names[2] = {0};
    for (int i = 0; i < 2; i++) {
        names[i] = stages[i] ? name_in(stages[i], argument) : NULL;
        if (names[i])
            TRY(blame(argument->value, find_name(stages[i], names[i], &found[i], error), error));
    }
    if (found[0].instance && found[1].instance &&
        found[0].instance->variable->kind != found[1].instance->variable->kind)
        return refuse_at(argument->value, error,
                         "both shaders have a '%.80s'; write fragment.%.80s or vertex.%.80s", argument->name,
                         argument->name, argument->name);
    for (int i = 0; i < 2; i++) {
        if (names[i] && found[i].instance)
            TRY(give_found(stages[i], &found[i], names[i], argument->value, error));
        argument->is_taken |= found[i].instance != NULL;
    }
    return GCNSIM_OK;
}

static bool is_unset(const struct module_stage *stage, const struct module_argument *argument) {
    const struct instance *instance = instance_of(stage, argument);
    const struct slot *slot = slot_of(stage, instance);
    enum variable_kind kind = instance->variable->kind;
    return kind != VARIABLE_CONSTANT && !argument->is_given &&
           (kind == VARIABLE_SAMPLER ? !slot->has_sampler : !slot->texture.buffer.data);
}

// An argument without a name goes to the first that is still unset, and one with a number to that one.
static gcnsim_status give_by_position(struct module_stage *stage, struct given_argument *argument,
                                      gcnsim_error *error) {
    size_t index = *argument->name ? strtoul(argument->name, NULL, 10) : 0;
    while (!*argument->name && index < stage->arguments.count &&
           !is_unset(stage, &stage->arguments.items[index]))
        index++;
    if (index >= stage->arguments.count)
        return GCNSIM_OK;
    const struct module_argument *own = &stage->arguments.items[index];
    if (instance_of(stage, own)->variable->kind == VARIABLE_CONSTANT)
        return refuse_at(argument->value, error, "give the specialisation constant %s by its name",
                         own->name.text);
    argument->is_taken = true;
    return give_found(stage, &(struct found_name){instance_of(stage, own), 1, own->field, false},
                      own->name.text, argument->value, error);
}

static gcnsim_status refuse_unknown(struct module_stage *const stages[2],
                                    const struct given_argument *argument, gcnsim_error *error) {
    struct gcnsim_suggestion suggestion = {.word = argument->name};
    gcnsim_error names = {""};
    for (int i = 0; i < 2; i++) {
        for (size_t j = 0; stages[i] && j < stages[i]->arguments.count; j++) {
            gcnsim_offer_suggestion(&suggestion, stages[i]->arguments.items[j].name.text);
            refuse(&names, "%s%s%s", names.message, *names.message ? ", " : "",
                   stages[i]->arguments.items[j].name.text);
        }
    }
    if (!*argument->name)
        return refuse_at(argument->value, error, "there are too many arguments; the shader has %s",
                         *names.message ? names.message : "none");
    if (suggestion.best && !strpbrk(argument->name, ".["))
        return refuse_at(argument->value, error, "there is no argument '%.80s'; did you mean '%s'?",
                         argument->name, suggestion.best);
    return refuse_at(argument->value, error, "there is no argument '%.80s'; the shader has %s",
                     argument->name, *names.message ? names.message : "none");
}

static gcnsim_status give_all(struct module_stage *const stages[2], struct given_arguments *given,
                              bool is_last_pass, gcnsim_error *error) {
    for (struct given_argument *argument = given->items; argument < given->items + given->count; argument++) {
        bool is_positional = !argument->name[strspn(argument->name, "0123456789")];
        if (!argument->is_taken && !is_positional)
            TRY(give_by_name(stages, argument, error));
        else if (!argument->is_taken && is_last_pass)
            TRY(give_by_position(stages[argument->is_for_vertex_stage], argument, error));
        if (!argument->is_taken && is_last_pass)
            return refuse_unknown(stages, argument, error);
    }
    return GCNSIM_OK;
}

static gcnsim_status give_collected(struct module_stage *const stages[2], struct given_arguments *given,
                                    gcnsim_error *error) {
    for (int i = 0; i < 2 && stages[i]; i++)
        declare_constants(stages[i]);
    TRY(give_all(stages, given, false, error));
    for (int i = 0; i < 2 && stages[i]; i++)
        if (declare_variables(stages[i], given, i == 1 || !stages[1], error) != GCNSIM_OK)
            return refuse(error, "%s: %s", stages[i]->module->path, error->message);
    return give_all(stages, given, true, error);
}

gcnsim_status give_arguments(const struct shader_settings *settings, struct shader_request *request,
                             gcnsim_error *error) {
    struct module_stage *const stages[2] = {request->main.module, request->vertex.module};
    struct given_arguments given = {0};
    gcnsim_status status = collect(settings->main.args, false, &given, error);
    if (status == GCNSIM_OK && stages[1])
        status = collect(settings->vertex.args, true, &given, error);
    if (status == GCNSIM_OK)
        status = give_collected(stages, &given, error);
    free(given.items);
    return status;
}
