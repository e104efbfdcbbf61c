// A test file and its cases. docs/test-files.md describes the format.
#ifndef TEST_TEST_FILE_H
#define TEST_TEST_FILE_H

#include "host/settings/code_store.h"

struct test_run;

// One way to run code: on a bare wave, as a kernel, and so on. To add one, define it in a file of its own,
// declare it below, and list it in test_file.c.
struct case_kind {
    const char *title;                // such as "a kernel's case"
    const char *const *keys;          // its own, for a case or as the file's defaults; ends with NULL
    const char *const *deciding_keys; // those of them that make a case one of this kind
    // Sets up, runs and compares. The code, the simulator and the named memory are ready. What is wrong
    // with the code under test goes to add_failure(), and the status is then still GCNSIM_OK.
    gcnsim_status (*run)(struct test_run *run, gcnsim_error *error);
};

extern const struct case_kind kernel_case, stage_case, wave_case;

struct test_case {
    const struct node *node, *defaults; // its own mapping, and the file's
    const struct case_kind *kind;
    char *name;
};

struct test_file {
    struct document document;
    struct test_case *cases;
    size_t case_count;
};

bool is_test_file_name(const char *path);

// Checks the keys of every case. The file must be freed even if this fails.
gcnsim_status load_test_file(const char *path, struct test_file *file, gcnsim_error *error);
void free_test_file(struct test_file *file);

// NULL asks for the only case.
gcnsim_status find_case(const struct test_file *file, const char *name, const struct test_case **found,
                        gcnsim_error *error);

// The case's value for a key, else the file's, else NULL.
const struct node *setting(const struct test_case *test, const char *key);

// The same with the two levels kept apart.
struct setting setting_levels(const struct test_case *test, const char *key);
struct code_settings code_of_case(const struct test_case *test);

// A case that names no target has one, NULL, which leaves the choice to its code.
size_t target_count(const struct test_case *test);
const char *target_at(const struct test_case *test, size_t index);

#endif
