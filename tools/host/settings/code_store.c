#include "host/settings/code_store.h"

#include "host/base/allocate.h"
#include "host/base/failure.h"
#include "host/compile/assemble.h"
#include "host/compile/compile.h"
#include "host/compile/flags.h"
#include "host/settings/compiler_flags.h"

#include <ctype.h>
#include <gcnsim/assembler.h>
#include <stdlib.h>
#include <string.h>

struct stored_code {
    pthread_mutex_t lock; // held while it is made
    bool is_made;
    gcnsim_status status;
    gcnsim_error error;
    gcnsim_code_object *object;
    struct spirv_module *module; // instead of the object
};

struct request {
    const struct node *node;
    char *path; // NULL for assembly in the test file
    struct words flags;
    struct input_options options;
    bool is_module;
    const char *entry; // of a module, or NULL
    gcnsim_stage stage;
};

const struct node *code_node(const struct code_settings *code, bool *is_inline) {
    bool is_own = own_value(code->assembly) || own_value(code->file);
    const struct node *assembly = is_own ? code->assembly.own : code->assembly.inherited;
    *is_inline = assembly && !code->file.option;
    return *is_inline ? assembly : value_of(code->file);
}

// An error is reported with its case, so only warnings are printed here.
static void keep_first_error(const gcnsim_diagnostic *diagnostic, void *context) {
    gcnsim_error *first = context;
    if (diagnostic->is_warning)
        print_diagnostic(stderr, diagnostic);
    else if (!first->message[0])
        refuse(first, "%s:%u: %s, in '%.*s'", diagnostic->file_name, diagnostic->line, diagnostic->message,
               (int)diagnostic->line_size, diagnostic->line_text);
}

// For code that gcnsim's assembler does not support. Empty lines in front keep the test file's line numbers.
static gcnsim_status assemble_with_clang(const struct request *request, gcnsim_code_object **object,
                                         gcnsim_error *error) {
    const struct node *node = request->node;
    char *text = format_text("%*s%s\n", (int)node->line - 1, "", node->text);
    memset(text, '\n', node->line - 1);
    struct file source = {.descriptor = -1, .bytes = text, .size = strlen(text)}, code = CLOSED_FILE;
    gcnsim_status status = assemble_source(node->path, &source, &request->options, &code, error);
    if (status == GCNSIM_OK)
        status = gcnsim_code_object_open(code.bytes, code.size, NULL, object, error);
    close_file(&code);
    free(text);
    return blame(node, status, error);
}

static gcnsim_status assemble_inline(const struct request *request, gcnsim_code_object **object,
                                     gcnsim_error *error) {
    const struct node *node = request->node;
    gcnsim_error first = {""};
    gcnsim_assembly_options options = {.file_name = node->path,
                                       .report = keep_first_error,
                                       .context = &first,
                                       .lines_before = node->line - 1};
    uint8_t *bytes;
    size_t size;
    gcnsim_status status =
        assemble_text(node->text, strlen(node->text), options, &request->options, &bytes, &size, error);
    if (status != GCNSIM_UNSUPPORTED)
        warn_of_unused_flags(node->path, SOURCE_ASSEMBLY, false, &request->options);
    if (status == GCNSIM_UNSUPPORTED)
        status = assemble_with_clang(request, object, error);
    else if (status == GCNSIM_OK)
        status = blame(node, gcnsim_code_object_open(bytes, size, NULL, object, error), error);
    else if (first.message[0])
        *error = first;
    else
        blame(node, status, error);
    free(bytes);
    return status;
}

// A symbolic link to a source gets an entry of its own, since includes start from the link's folder and the
// link's name decides the language.
static char *key_of_request(const struct request *request) {
    char *key = NULL, *real_path = request->path ? resolve_folder(request->path) : NULL;
    FILE *stream = open_text_stream(&key, NULL);
    if (request->path)
        fprintf(stream, "file %s", real_path ? real_path : request->path);
    else
        fprintf(stream, "asm %p", (const void *)request->node);
    fprintf(stream, "\n%s", request->options.target ? request->options.target : "");
    if (request->is_module)
        fprintf(stream, "\nmodule %d %s", request->stage, request->entry ? request->entry : "");
    for (size_t i = 0; i < request->flags.count; i++)
        fprintf(stream, "\n%s", request->flags.items[i]);
    fclose(stream);
    free(real_path);
    return key;
}

static struct stored_code *find_entry(struct code_store *store, const char *key) {
    const json_t *index = json_object_get(store->indices, key);
    if (index)
        return store->entries.items[json_integer_value(index)];
    if (!store->indices)
        store->indices = json_object();
    struct stored_code *entry = allocate(1, sizeof *entry);
    pthread_mutex_init(&entry->lock, NULL);
    json_object_set_new_nocheck(store->indices, key, json_integer((json_int_t)store->entries.count));
    LIST_PUSH(store->entries, entry);
    return entry;
}

static gcnsim_status make_code(const struct request *request, struct stored_code *entry) {
    if (request->is_module)
        return load_module(request->path, &request->options, request->entry, request->stage, &entry->module,
                           &entry->error);
    return request->path ? open_input(request->path, &request->options, &entry->object, &entry->error)
                         : assemble_inline(request, &entry->object, &entry->error);
}

static gcnsim_status serve(struct code_store *store, const struct request *request,
                           const struct stored_code **result, gcnsim_error *error) {
    char *key = key_of_request(request);
    pthread_mutex_lock(&store->lock);
    struct stored_code *entry = find_entry(store, key);
    pthread_mutex_unlock(&store->lock);
    free(key);

    pthread_mutex_lock(&entry->lock);
    if (!entry->is_made)
        entry->status = make_code(request, entry);
    entry->is_made = true;
    pthread_mutex_unlock(&entry->lock);
    *result = entry;
    *error = entry->error;
    return request->path ? blame(request->node, entry->status, error) : entry->status;
}

// If YAML joins lines of assembly, the first comment swallows all that follows. Folded text that still has
// line breaks, as YAML libraries write it, is accepted if it has no comment.
static gcnsim_status check_lines_are_kept(const struct node *source, gcnsim_error *error) {
    const char *text = source->text, *line_break = strchr(text, '\n');
    if (source->is_folded && (!line_break || !line_break[1] || strpbrk(text, ";#") || strstr(text, "//")))
        return refuse_at(source, error,
                         "YAML joins these lines into one; write 'asm: |' and put the code below it");
    return GCNSIM_OK;
}

static gcnsim_status prepare_request(const struct code_store *store, const struct code_settings *code,
                                     struct request *request, gcnsim_error *error) {
    bool is_inline;
    request->node = code_node(code, &is_inline);
    TRY(need_text(request->node, is_inline ? "'asm'" : "'file'", error));
    if (is_inline)
        TRY(check_lines_are_kept(request->node, error));
    if (request->options.target)
        TRY(blame(request->node, gcnsim_check_target(request->options.target, error), error));
    TRY(read_flags(value_of(code->flags), &request->flags, error));
    for (size_t i = 0; i < store->options.compiler_flag_count; i++)
        add_word(&request->flags, "%s", store->options.compiler_flags[i]);
    request->path = is_inline ? NULL : path_beside(request->node, request->node->text);
    request->options.compiler_flags = (const char *const *)request->flags.items;
    request->options.compiler_flag_count = request->flags.count;
    return GCNSIM_OK;
}

// `*entry` stays as it is if the settings are wrong.
static gcnsim_status find_entry_for(struct code_store *store, const struct code_settings *code,
                                    struct request request, const struct stored_code **entry,
                                    gcnsim_error *error) {
    gcnsim_status status = prepare_request(store, code, &request, error);
    if (status == GCNSIM_OK)
        status = serve(store, &request, entry, error);
    free_words(&request.flags);
    free(request.path);
    return status;
}

gcnsim_status find_code(struct code_store *store, const struct code_settings *code, const char *target,
                        const gcnsim_code_object **object, gcnsim_error *error) {
    const struct stored_code *entry = NULL;
    gcnsim_status status = find_entry_for(
        store, code, (struct request){.options = {.target = target, .clang = store->options.clang}}, &entry,
        error);
    *object = entry ? entry->object : NULL;
    return status;
}

bool names_shader_file(const struct code_settings *code) {
    bool is_inline;
    const struct node *node = code_node(code, &is_inline);
    char *path = node && !is_inline ? path_beside(node, node->text) : NULL;
    bool is_shader = path && is_shader_file(path);
    free(path);
    return is_shader;
}

gcnsim_status find_module(struct code_store *store, const struct code_settings *code, const char *name,
                          gcnsim_stage stage, struct spirv_module **module, gcnsim_error *error) {
    const struct stored_code *entry = NULL;
    gcnsim_status status = find_entry_for(
        store, code, (struct request){.is_module = true, .entry = name, .stage = stage}, &entry, error);
    *module = entry ? entry->module : NULL;
    return status;
}

gcnsim_status prepare_code(struct code_store *store, const struct code_settings *code, const char *target,
                           const gcnsim_code_object **object, char name[TARGET_NAME_SIZE],
                           gcnsim_error *error) {
    if (!names_shader_file(code))
        TRY(find_code(store, code, target, object, error));
    else if (target)
        TRY(gcnsim_check_target(target, error));
    name_target(target || *object ? target : DEFAULT_SHADER_TARGET, *object, name);
    return GCNSIM_OK;
}

void free_code_store(struct code_store *store) {
    for (size_t i = 0; i < store->entries.count; i++) {
        gcnsim_code_object_close(store->entries.items[i]->object);
        free_module(store->entries.items[i]->module);
        free(store->entries.items[i]);
    }
    free((void *)store->entries.items);
    json_decref(store->indices);
    *store = EMPTY_CODE_STORE;
}

void name_target(const char *chosen, const gcnsim_code_object *object, char name[TARGET_NAME_SIZE]) {
    snprintf(name, TARGET_NAME_SIZE, "%s", chosen ? chosen : object ? gcnsim_code_object_target(object) : "");
    for (; *name; name++)
        *name = (char)tolower((unsigned char)*name);
}
