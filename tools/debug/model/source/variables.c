#include "debug/model/source/variables.h"

static bool may_be_in_scope(const gcnsim_variable *variable, uint32_t line) {
    return !variable->last_line || (line >= variable->line && line <= variable->last_line);
}

static void add_scope(const gcnsim_scope *scope, uint32_t line, struct variable_list *list) {
    if (scope->kind == GCNSIM_SCOPE_BLOCK)
        add_scope(scope->parent, line, list);
    for (size_t i = 0; i < scope->variable_count; i++)
        if (scope->variables[i].kind != GCNSIM_VARIABLE_CONSTANT &&
            may_be_in_scope(&scope->variables[i], line))
            LIST_PUSH(*list, &scope->variables[i]);
}

void list_variables(const struct frame *frame, struct variable_list *list) {
    list->count = 0;
    if (frame->code.scope)
        add_scope(frame->code.scope, frame->line, list);
}

// A global variable goes by its name with or without its namespaces.
static bool is_named(const gcnsim_variable *variable, const char *name) {
    size_t length = strlen(variable->name), wanted = strlen(name);
    return length >= wanted && !strcmp(variable->name + length - wanted, name) &&
           (length == wanted || variable->name[length - wanted - 1] == ':');
}

// After a function's own scope come the globals, and not the function that it is inlined in.
static const gcnsim_scope *enclosing_scope(const gcnsim_scope *scope) {
    if (scope->kind == GCNSIM_SCOPE_BLOCK || !scope->parent)
        return scope->parent;
    while (scope->parent)
        scope = scope->parent;
    return scope;
}

// A block's variable hides an outer one only from the line that declares it.
const gcnsim_variable *find_variable(const struct frame *frame, const char *name,
                                     struct gcnsim_suggestion *suggestion) {
    const gcnsim_variable *latest = NULL, *declared_later = NULL;
    for (const gcnsim_scope *scope = frame->code.scope; scope; scope = enclosing_scope(scope)) {
        for (size_t i = 0; i < scope->variable_count; i++) {
            const gcnsim_variable *variable = &scope->variables[i];
            if (suggestion)
                gcnsim_offer_suggestion(suggestion, variable->name);
            if (!is_named(variable, name) || !may_be_in_scope(variable, frame->line))
                continue;
            if (scope->kind == GCNSIM_SCOPE_UNIT)
                return latest ? latest : variable;
            if (frame->line && variable->line > frame->line)
                declared_later = declared_later ? declared_later : variable;
            else if (!latest || (variable->last_line && variable->line > latest->line))
                latest = variable;
        }
    }
    return latest ? latest : declared_later;
}

bool find_launch_value(struct evaluator *evaluator, const char *name, struct typed_value *value) {
    const gcnsim_scope *launch = evaluator->info.launch;
    for (size_t i = 0; launch && i < launch->variable_count; i++) {
        const gcnsim_variable *parameter = &launch->variables[i];
        if (parameter->kind == GCNSIM_VARIABLE_PARAMETER && !strcmp(parameter->name, name)) {
            *value = memory_value(evaluator, parameter->type, GCNSIM_POINTER_GENERIC,
                                  evaluator->run->addresses.kernarg + parameter->offset);
            return true;
        }
    }
    return false;
}

static bool is_absent(struct typed_value value) {
    for (size_t i = 0; i < value.piece_count; i++)
        if (value.pieces[i].kind != PIECE_ABSENT)
            return false;
    return true;
}

struct typed_value value_of_variable(struct evaluator *evaluator, const gcnsim_variable *variable) {
    const gcnsim_scope *launch = evaluator->info.launch;
    evaluator->uses_variables = true;
    for (size_t i = 0; launch && !variable->location_count && i < launch->variable_count; i++)
        if (launch->variables[i].kind == GCNSIM_VARIABLE_STATIC && launch->variables[i].id == variable->id)
            return memory_value(evaluator, variable->type, GCNSIM_POINTER_LDS, launch->variables[i].offset);
    struct typed_value value = locate_variable(evaluator, variable);
    struct frame caller = evaluator->frame;
    if (variable->kind == GCNSIM_VARIABLE_PARAMETER && is_absent(value) &&
        !move_to_caller(evaluator->debugger, &caller) && find_launch_value(evaluator, variable->name, &value))
        evaluator->launched = variable->name;
    return value;
}
