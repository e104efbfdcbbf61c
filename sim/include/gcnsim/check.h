// Checks for the bugs that hardware hides. What they find is in the report of each run.
#ifndef GCNSIM_CHECK_H
#define GCNSIM_CHECK_H

#include <gcnsim/simulator.h>

#ifdef __cplusplus
extern "C" {
#endif

// Turns on the listed checks for all later runs, and the others off. A new simulator has "all". The list has
// names such as "waitcnt,race"; "all,-hazard" leaves one out, and "" turns every check off.
gcnsim_status gcnsim_set_checks(gcnsim_simulator *simulator, const char *list, gcnsim_error *error);

bool gcnsim_has_check(const gcnsim_simulator *simulator, const char *name);

// Whether a warning gives a run the status GCNSIM_FINDINGS, as an error does.
void gcnsim_set_strict(gcnsim_simulator *simulator, bool is_strict);

// Describes findings that are known and accepted. The texts are patterns as in a shell; NULL matches
// anything.
typedef struct gcnsim_suppression {
    const char *check, *rule;
    const char *kernel;             // its plain or mangled name, or the name of a shader or a function
    const char *file;               // the source file's path, or its last parts
    uint32_t first_line, last_line; // both 0 for any line
} gcnsim_suppression;

// Later runs move what these describe from their report's `findings` to its `suppressed`. A finding that
// stops the run cannot be suppressed. The simulator keeps its own copy, in place of any earlier ones.
gcnsim_status gcnsim_set_suppressions(gcnsim_simulator *simulator, const gcnsim_suppression *suppressions,
                                      size_t count, gcnsim_error *error);

// What a suppression is compared with. The two names of the kernel may be the same, or empty.
typedef struct gcnsim_finding_site {
    const char *check, *rule;
    const char *kernel, *kernel_symbol;
    gcnsim_location location;
} gcnsim_finding_site;

// For a caller that has findings of its own, such as a runtime.
bool gcnsim_suppression_matches(const gcnsim_suppression *suppression, const gcnsim_finding_site *site);

#ifdef __cplusplus
}
#endif

#endif
