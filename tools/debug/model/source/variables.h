// The variables of the source: which are in scope, and where each is.
#ifndef DEBUG_MODEL_SOURCE_VARIABLES_H
#define DEBUG_MODEL_SOURCE_VARIABLES_H

#include "debug/model/source/value.h"

#include <gcnsim/suggestion.h>

struct variable_list {
    LIST(const gcnsim_variable *); // the owner frees `items`
};

// Replaces the list with the frame's parameters and locals, those of the outermost block first.
void list_variables(const struct frame *frame, struct variable_list *list);

// The variable that a name means in the frame, or NULL. `suggestion` may be NULL, and is offered all names.
const gcnsim_variable *find_variable(const struct frame *frame, const char *name,
                                     struct gcnsim_suggestion *suggestion);

// If a kernel's parameter is not available, the launch's argument stands in, and the evaluator notes that.
struct typed_value value_of_variable(struct evaluator *evaluator, const gcnsim_variable *variable);

// Returns false unless the kernel has a parameter of this name.
bool find_launch_value(struct evaluator *evaluator, const char *name, struct typed_value *value);

// locations.c

// Where the debug information puts the variable at the frame's address.
struct typed_value locate_variable(struct evaluator *evaluator, const gcnsim_variable *variable);
// The entry of the variable's list for an address, or NULL.
const gcnsim_variable_location *location_at(const gcnsim_variable *variable, uint64_t pc);

// naming.c

struct source_name {
    char text[GCNSIM_PART_NAME_SIZE]; // such as "total" or "tile[3].x"; empty if no variable is known
    const gcnsim_source_type *type;   // NULL unless the location is exactly that scalar
};

// Names the variable that a dword of a register, or some memory, holds at a position.
struct source_name name_in_source(struct debugger *debugger, gcnsim_trace_position position,
                                  const struct location *location);

#endif
