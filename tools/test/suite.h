// Many test files: finding them, choosing among their cases, and running those on several threads.
#ifndef TEST_SUITE_H
#define TEST_SUITE_H

#include "host/base/allocate.h"
#include "test/cases/run.h"

// Every member may be zero.
struct selection {
    const char *filter;          // part of a case's name, in any letter case
    const char *case_name;       // all of it
    const char *target;          // of those that a case lists; or the one for a case that lists none
    uint64_t shard, shard_count; // the shard counts from 1
};

// One case on one target, or a file that could not be loaded: that has no `test`, and its result is ready.
struct suite_entry {
    const char *path;
    struct test_run run;
    bool is_done;
};

struct suite {
    // The caller sets these, and `code` starts as EMPTY_CODE_STORE.
    struct test_options options;

    struct code_store code;

    struct words paths;
    struct test_file *files;
    LIST(struct suite_entry) entries;
    size_t selected_count;  // in all shards
    size_t unstarted_count; // entries beyond `entries.count`, which an interruption kept from running
};

// Adds a file, or the test files below a folder in the order of their names. No file is added twice.
gcnsim_status find_test_files(char *const *paths, struct words *found, gcnsim_error *error);

// `paths` ends with NULL. It is an error if nothing is selected.
gcnsim_status load_suite(struct suite *suite, char *const *paths, const struct selection *selection,
                         gcnsim_error *error);

// Calls `finished` for each entry in their order, one call at a time.
typedef void entry_callback(void *context, const struct suite_entry *entry);
void run_suite(struct suite *suite, unsigned jobs, entry_callback *finished, void *context);

void free_suite(struct suite *suite);

#endif
