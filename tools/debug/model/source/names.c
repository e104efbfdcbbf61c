// What a name in an expression means.
#include "debug/model/source/expression.h"

#include <ctype.h>

// An enum's constant goes by its name with or without the enum's.
static bool find_enum_constant(struct evaluator *evaluator, const char *name, struct typed_value *value) {
    const char *colon = strrchr(name, ':'), *last = colon ? colon + 1 : name;
    for (size_t i = 0; i < evaluator->info.type_count; i++) {
        const gcnsim_source_type *type = evaluator->info.types[i];
        if (type->kind != GCNSIM_KIND_ENUM || (colon && !strstr(name, type->name)))
            continue;
        for (size_t k = 0; k < type->member_count; k++) {
            if (!strcmp(type->members[k].name, last)) {
                *value = constant_value(evaluator, type, type->members[k].value);
                return true;
            }
        }
    }
    return false;
}

// This also finds what a lambda has captured.
static bool find_member_of_this(struct evaluator *evaluator, const char *name, struct typed_value *value) {
    const gcnsim_variable *self = find_variable(&evaluator->frame, "this", NULL);
    if (!self || self->type->kind != GCNSIM_KIND_POINTER || !self->type->element ||
        !find_member(&(struct typed_value){.type = self->type->element}, name))
        return false;
    *value = target_of(evaluator, value_of_variable(evaluator, self));
    return find_member(value, name);
}

static bool is_global(const struct frame *frame, const gcnsim_variable *variable) {
    const gcnsim_scope *unit = frame->code.scope;
    while (unit->parent)
        unit = unit->parent;
    return ((uintptr_t)variable - (uintptr_t)unit->variables) / sizeof *variable < unit->variable_count;
}

bool find_source_name(struct evaluator *evaluator, const char *name, struct typed_value *value) {
    const gcnsim_variable *variable = find_variable(&evaluator->frame, name, NULL);
    if ((variable && !is_global(&evaluator->frame, variable)) ||
        !find_member_of_this(evaluator, name, value)) {
        if (!variable)
            return find_enum_constant(evaluator, name, value);
        *value = value_of_variable(evaluator, variable);
    }
    *value = follow_reference(evaluator, *value);
    return true;
}

bool find_buffer(struct evaluator *evaluator, const char *name, struct typed_value *value) {
    const gcnsim_trace_buffer *buffer = buffer_named(evaluator->run, name, strlen(name));
    if (!buffer)
        return false;
    const gcnsim_source_type *type = source_type_of(buffer->element_type);
    type = type ? type : basic_type(GCNSIM_KIND_UNSIGNED, element_size(buffer->element_type));
    *value = memory_value(evaluator, array_of(evaluator, type, buffer->size / type->size),
                          GCNSIM_POINTER_GENERIC, buffer->address);
    value->is_untyped = !buffer->element_type;
    return true;
}

const gcnsim_source_type *find_type_named(const struct evaluator *evaluator, const char *name) {
    for (size_t i = 0; !basic_type_named(name) && i < evaluator->info.type_count; i++)
        if (!strcmp(evaluator->info.types[i]->name, name))
            return evaluator->info.types[i];
    return basic_type_named(name);
}

gcnsim_status refuse_name(struct evaluator *evaluator, const char *name, gcnsim_error *error) {
    enum { MOST_CALLERS_SEARCHED = 64 };
    struct gcnsim_suggestion suggestion = {.word = name};
    struct frame caller = evaluator->frame;
    gcnsim_register reg;
    if (!caller.code.scope && gcnsim_find_register(evaluator->run->target, name, &reg, error) &&
        isdigit((unsigned char)name[1]))
        return GCNSIM_ERROR;
    for (unsigned up = 1; up <= MOST_CALLERS_SEARCHED && move_to_caller(evaluator->debugger, &caller); up++)
        if (find_variable(&caller, name, NULL))
            return refuse(error, "there is no '%.100s' in this frame, but %.100s has one, %u up", name,
                          caller.code.function->name, up);
    find_variable(&evaluator->frame, name, &suggestion);
    if (suggestion.best)
        return refuse(error, "there is no '%.100s' here; did you mean '%.100s'?", name, suggestion.best);
    if (evaluator->frame.code.scope)
        return refuse(error, "there is no variable, register or buffer '%.100s' here", name);
    return refuse(
        error, "there is no register or buffer '%.100s', and this code has no debug information on variables",
        name);
}
