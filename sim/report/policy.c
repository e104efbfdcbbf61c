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

bool gcnsim_suppression_matches(const gcnsim_suppression *suppression, const gcnsim_finding_site *site) {
    return matches_line(suppression, site->location.line) && matches(suppression->check, site->check) &&
           matches(suppression->rule, site->rule) &&
           (matches(suppression->kernel, site->kernel) ||
            matches(suppression->kernel, site->kernel_symbol)) &&
           matches_file(suppression->file, &site->location);
}

size_t find_suppression(const struct policy *policy, const struct dispatch *dispatch, const struct rule *rule,
                        const gcnsim_location *location) {
    const char *symbol = dispatch->kernel ? gcnsim_kernel_describe(dispatch->kernel)->name : dispatch->name;
    gcnsim_finding_site site = {rule->check, rule->name, dispatch->name, symbol, *location};
    for (size_t i = 0; i < policy->suppression_count; i++)
        if (gcnsim_suppression_matches(&policy->suppressions[i], &site))
            return i;
    return NOT_SUPPRESSED;
}
