// The code of test cases, compiled once for each source, target and set of flags. Threads may share a store.
#ifndef TEST_CODE_STORE_H
#define TEST_CODE_STORE_H

#include "host/compile/input.h"
#include "test/test_file.h"

#include <jansson.h>
#include <pthread.h>

struct code_store {
    struct input_options options; // its flags follow those of each case; its target is not used
    pthread_mutex_t lock;
    json_t *indices; // into `entries`, by all that decides the code
    struct stored_code **entries;
    size_t count;
};

#define EMPTY_CODE_STORE ((struct code_store){.lock = PTHREAD_MUTEX_INITIALIZER})

// The node that gives the case its code. `is_inline` tells 'asm' from 'file'.
const struct node *code_node(const struct test_case *test, bool *is_inline);

// `target` may be NULL. The object lasts as long as the store. No test file may be freed while the store
// is in use.
gcnsim_status find_code(struct code_store *store, const struct test_case *test, const char *target,
                        const gcnsim_code_object **object, gcnsim_error *error);
void free_code_store(struct code_store *store);

#endif
