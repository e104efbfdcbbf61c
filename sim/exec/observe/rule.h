// A kind of finding. Users write a rule's name in suppression files, so it must never change.
#ifndef SIM_EXEC_OBSERVE_RULE_H
#define SIM_EXEC_OBSERVE_RULE_H

#include <gcnsim/launch.h>
#include <string.h>

struct rule {
    const char *check, *name;
    gcnsim_severity severity;
};

#define ERROR_RULE(check, name) ((struct rule){check, name, GCNSIM_SEVERITY_ERROR})
#define WARNING_RULE(check, name) ((struct rule){check, name, GCNSIM_SEVERITY_WARNING})

// The reasons for a stop that several parts of the engine share.
#define UNSUPPORTED_RULE ERROR_RULE("unsupported", "instruction")
#define ILLEGAL_INSTRUCTION_RULE ERROR_RULE("instruction", "illegal")

static inline int compare_rules(const struct rule *a, const struct rule *b) {
    int order = strcmp(a->check, b->check);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : (int)a->severity - (int)b->severity;
}

#endif
