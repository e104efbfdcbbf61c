// Findings that a user has accepted, as suppression files and test files list them. docs/checks.md has the
// format.
#ifndef HOST_SESSION_SUPPRESSIONS_H
#define HOST_SESSION_SUPPRESSIONS_H

#include "host/base/allocate.h"
#include "host/base/yaml.h"

#include <gcnsim/check.h>
#include <gcnsim/launch.h>
#include <jansson.h>

// It starts as zeros.
struct suppressions {
    LIST(gcnsim_suppression) patterns; // one for each entry and range of lines
    // For each pattern, its entry: {"id", "file", "line", "reason"}. The id is the same in every process.
    json_t *entries;
    LIST(struct document) files; // own the texts
};

gcnsim_status add_suppression_file(struct suppressions *suppressions, const char *path, gcnsim_error *error);

// `node` has entries, or names of files beside its own. It may be NULL, and must outlive `suppressions`.
gcnsim_status add_suppressions(struct suppressions *suppressions, const struct node *node,
                               gcnsim_error *error);

// `others` must outlive `suppressions`.
void share_suppressions(struct suppressions *suppressions, const struct suppressions *others);

void free_suppressions(struct suppressions *suppressions);

// suppression_writer.c

// Adds to `drafts` what would accept the finding. The drafts of several runs can be joined with
// json_object_update_recursive. `reason` may be NULL.
void draft_suppression(json_t *drafts, const gcnsim_code_object *object, const char *kernel,
                       const gcnsim_finding *finding, const char *reason);
void draft_suppression_at(json_t *drafts, const gcnsim_finding_site *site, const char *reason);

// Finds out, before any run, whether write_suppressions can add to the file or create it.
gcnsim_status check_suppression_output(const char *path, gcnsim_error *error);

// Keeps what the file has, and adds the drafts that it lacks.
gcnsim_status write_suppressions(const char *path, json_t *drafts, gcnsim_error *error);

#endif
