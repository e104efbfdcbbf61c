// The code that settings name, compiled once for each source, target and set of flags. Threads may share it.
#ifndef HOST_SETTINGS_CODE_STORE_H
#define HOST_SETTINGS_CODE_STORE_H

#include "host/compile/input.h"
#include "host/settings/setting.h"
#include "host/spirv/module.h"

#include <jansson.h>
#include <pthread.h>

struct code_settings {
    struct setting assembly, file, flags;
};

struct code_store {
    struct input_options options; // its flags follow those of each case; its target is not used
    pthread_mutex_t lock;
    json_t *indices; // into `entries`, by a key of the source, target and flags
    LIST(struct stored_code *) entries;
};

#define EMPTY_CODE_STORE ((struct code_store){.lock = PTHREAD_MUTEX_INITIALIZER})

// The node that gives the code, or NULL. `is_inline` tells 'asm' from 'file'.
const struct node *code_node(const struct code_settings *code, bool *is_inline);

// Whether the code is a file of GLSL or SPIR-V.
bool names_shader_file(const struct code_settings *code);

// For such a file. `name` and `stage` choose the entry point. The module lasts as long as the store.
gcnsim_status find_module(struct code_store *store, const struct code_settings *code, const char *name,
                          gcnsim_stage stage, struct spirv_module **module, gcnsim_error *error);

// For any other code. `target` may be NULL. The object lasts as long as the store. No test file may be freed
// while the store is in use.
gcnsim_status find_code(struct code_store *store, const struct code_settings *code, const char *target,
                        const gcnsim_code_object **object, gcnsim_error *error);
void free_code_store(struct code_store *store);

// How reports name a target: as the user chose it, in lower case, or else as the object has it.
enum { TARGET_NAME_SIZE = 32 };
void name_target(const char *chosen, const gcnsim_code_object *object, char name[TARGET_NAME_SIZE]);

// Gives a case or a command its object and the name of its target. A shader file has no object until its
// launch.
gcnsim_status prepare_code(struct code_store *store, const struct code_settings *code, const char *target,
                           const gcnsim_code_object **object, char name[TARGET_NAME_SIZE],
                           gcnsim_error *error);

#endif
