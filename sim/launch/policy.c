#include "sim/launch/policy.h"

#include "sim/launch/simulator.h"
#include "sim/support/error.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>

void gcnsim_set_strict(gcnsim_simulator *simulator, bool is_strict) {
    simulator->policy.is_strict = is_strict;
}

static const char *copy_pattern(struct arena *arena, const char *pattern) {
    return pattern ? arena_text(arena, pattern, strlen(pattern)) : NULL;
}

gcnsim_status gcnsim_set_suppressions(gcnsim_simulator *simulator, const gcnsim_suppression *suppressions,
                                      size_t count, gcnsim_error *error) {
    struct arena arena = {0};
    gcnsim_suppression *copies = arena_allocate(&arena, count, sizeof *copies);
    for (size_t i = 0; copies && i < count; i++) {
        copies[i] = suppressions[i];
        copies[i].check = copy_pattern(&arena, suppressions[i].check);
        copies[i].rule = copy_pattern(&arena, suppressions[i].rule);
        copies[i].kernel = copy_pattern(&arena, suppressions[i].kernel);
        copies[i].file = copy_pattern(&arena, suppressions[i].file);
    }
    if (arena.has_failed) {
        arena_free(&arena);
        return fail_no_memory(error);
    }
    struct policy *policy = &simulator->policy;
    arena_free(&policy->arena);
    *policy = (struct policy){policy->is_strict, copies, count, arena};
    return GCNSIM_OK;
}

static bool matches(const char *pattern, const char *text) {
    return !pattern || fnmatch(pattern, text, 0) == 0;
}

// A pattern may leave out the leading folders, which differ from one checkout to the next.
static bool matches_file(const char *pattern, const gcnsim_location *location) {
    if (!pattern || !location->file)
        return !pattern;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s%s", location->file[0] == '/' ? "" : location->directory,
             location->file[0] == '/' ? "" : "/", location->file);
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        if (matches(pattern, slash + 1))
            return true;
    return matches(pattern, path);
}

static bool matches_line(const gcnsim_suppression *suppression, uint32_t line) {
    return (!suppression->first_line && !suppression->last_line) ||
           (line >= suppression->first_line && line <= suppression->last_line);
}

static bool matches_kernel(const char *pattern, const struct dispatch *dispatch) {
    return matches(pattern, dispatch->name) ||
           (dispatch->kernel && matches(pattern, gcnsim_kernel_describe(dispatch->kernel)->name));
}

size_t find_suppression(const struct policy *policy, const struct dispatch *dispatch, const struct rule *rule,
                        const gcnsim_location *location) {
    for (size_t i = 0; i < policy->suppression_count; i++) {
        const gcnsim_suppression *suppression = &policy->suppressions[i];
        if (matches_line(suppression, location->line) && matches(suppression->check, rule->check) &&
            matches(suppression->rule, rule->name) && matches_kernel(suppression->kernel, dispatch) &&
            matches_file(suppression->file, location))
            return i;
    }
    return NOT_SUPPRESSED;
}
