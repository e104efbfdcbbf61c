#include "sim/report/policy.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>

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
