#include "hip/save_test.h"

#include "hip/allocation.h"
#include "hip/watch.h"
#include "host/base/allocate.h"
#include "host/base/failure.h"
#include "host/base/file.h"
#include "host/base/output.h"
#include "host/base/schedule.h"
#include "host/base/text.h"
#include "host/base/yaml_writer.h"
#include "host/report/findings.h"
#include "sim/support/pages.h"

#include <ctype.h>
#include <errno.h>
#include <gcnsim/marks.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct saved_variable {
    const char *name;
    gcnsim_buffer buffer;
    void *before;   // the launch
    char block[64]; // its name in the test
    bool is_listed; // under `memory`
};

// Each allocation keeps its address in the test, but the code does not. Loading the code into a fresh
// simulator gives its address in the test, and the initial values of its variables.
struct saved_test {
    const char *path;
    const struct symbol *symbol;
    gcnsim_simulator *fresh;
    uint64_t code_shift;
    LIST(const struct allocation *) reached; // by pointers from the arguments and variables
    LIST(struct saved_variable) variables;
    size_t block_count;
    bool points_elsewhere;     // into another module or the device heap
    LIST(struct output) files; // written, but not yet under their names; they own their paths
    FILE *text;
    char *characters;
    size_t length;
    gcnsim_error error;
};

bool may_save_test(void) {
    return runtime.process.settings.save_path != NULL;
}

static bool is_launch_to_save(const struct symbol *symbol) {
    static uint64_t count;
    const char *name = runtime.process.settings.save_kernel;
    return may_save_test() && (!name || gcnsim_kernel_has_name(symbol->kernel, name)) &&
           ++count == runtime.process.settings.save_launch;
}

static void reach(struct saved_test *test, const struct allocation *allocation) {
    if (find_handle(HANDLE_SAVED_ALLOCATION, allocation))
        return;
    if (!add_handle(HANDLE_SAVED_ALLOCATION, allocation, test))
        exit_out_of_memory();
    LIST_PUSH(test->reached, allocation);
}

// Treats each aligned word that points into an allocation, or just past its end, as a pointer.
static void follow_pointers(struct saved_test *test, uint8_t *bytes, size_t size) {
    for (size_t at = 0; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        uint64_t word;
        gcnsim_buffer buffer;
        memcpy(&word, bytes + at, sizeof word);
        if (!word || word >> 48)
            continue;
        const struct allocation *allocation = find_allocation((void *)word, 1);
        if (!allocation)
            allocation = find_allocation((void *)(word - 1), 1);
        if (allocation && allocation->kind != VARIABLE_MEMORY) {
            reach(test, allocation);
        } else if (gcnsim_find_memory(test->fresh, word + test->code_shift, &buffer)) {
            word += test->code_shift;
            memcpy(bytes + at, &word, sizeof word);
        } else {
            test->points_elsewhere |= gcnsim_find_memory(runtime.simulator, word, &buffer);
        }
    }
}

// Copies the bytes, and moves pointers into the code to its address in the test. The caller frees the copy.
static gcnsim_status copy_for_test(struct saved_test *test, const void *bytes, size_t size, uint8_t **copy) {
    *copy = malloc(size + 1);
    if (!*copy)
        return refuse(&test->error, "out of memory for a copy of %zu bytes", size);
    follow_pointers(test, memcpy(*copy, bytes, size), size);
    return GCNSIM_OK;
}

// An earlier test of the same name stays whole until all files of the new one are written.
static gcnsim_status stage_file(struct saved_test *test, const char *path, const void *bytes, size_t size) {
    LIST_PUSH(test->files, (struct output){.path = copy_text(path)});
    struct output *file = &test->files.items[test->files.count - 1];
    TRY(prepare_output(file->path, file, &test->error));
    file->parts[0].data = bytes;
    file->parts[0].size = size;
    return stage_output(file, &test->error);
}

static void forget_files(struct saved_test *test) {
    while (test->files.count) {
        struct output *file = &test->files.items[--test->files.count];
        free_output(file);
        free((char *)file->path);
    }
}

// Writes a file in the test's folder of data, and its name in the test.
static gcnsim_status put_file(struct saved_test *test, const char *prefix, const char *name,
                              const void *bytes, size_t size) {
    char path[PATH_MAX + 100];
    snprintf(path, sizeof path, "%s%s.data/%s.bin", prefix, file_name(test->path), name);
    print_yaml_string(test->text, path);
    snprintf(path, sizeof path, "%s.data/%s.bin", test->path, name);
    return stage_file(test, path, bytes, size);
}

// Fills the bytes of `copy` that are undefined in the buffer, and returns the end of the last.
static size_t fill_undefined(const gcnsim_buffer *buffer, uint8_t *copy, uint32_t dword) {
    for (size_t at = 0;;) {
        gcnsim_range gap = gcnsim_find_undefined(runtime.simulator, buffer->address + at, buffer->size - at);
        if (gap.begin == gap.end)
            return at;
        fill_with_dword(copy, at + gap.begin, at + gap.end, dword);
        at += gap.end;
    }
}

static gcnsim_status put_undefined_mask(struct saved_test *test, const struct allocation *allocation) {
    char name[64];
    snprintf(name, sizeof name, "allocation%llu-undefined", allocation->number);
    uint8_t *mask = calloc(allocation->buffer.size, 1);
    if (!mask)
        return refuse(&test->error, "out of memory for a mask of %zu bytes", allocation->buffer.size);
    size_t size = fill_undefined(&allocation->buffer, mask, UINT32_MAX);
    fputs(size ? ", undefined: " : ", undefined: \"zeros:u8:0\"", test->text);
    gcnsim_status status = size ? put_file(test, "@", name, mask, size) : GCNSIM_OK;
    free(mask);
    return status;
}

// A test matches an undefined byte only if it expects the poison there.
static gcnsim_status put_allocation(struct saved_test *test, const struct allocation *allocation,
                                    const char *moment) {
    char name[64];
    uint8_t *copy;
    snprintf(name, sizeof name, "allocation%llu-%s", allocation->number, moment);
    gcnsim_status status = copy_for_test(test, allocation->buffer.data, allocation->buffer.size, &copy);
    if (status == GCNSIM_OK) {
        fill_undefined(&allocation->buffer, copy, GCNSIM_POISON);
        status = put_file(test, "@", name, copy, allocation->buffer.size);
    }
    free(copy);
    return status;
}

static void start_block(struct saved_test *test) {
    fputs(test->block_count++ ? "\n      " : "\n    memory:\n      ", test->text);
}

static void note_variable(const char *name, void *context) {
    struct saved_test *test = context;
    struct saved_variable variable = {.name = name};
    snprintf(variable.block, sizeof variable.block, "variable%zu_%.32s", test->variables.count + 1, name);
    for (char *letter = variable.block; *letter; letter++)
        if (!isalnum((unsigned char)*letter))
            *letter = '_';
    LIST_PUSH(test->variables, variable);
}

// The caller closes the mapping.
static void list_variable(struct saved_test *test, struct saved_variable *variable) {
    start_block(test);
    fprintf(test->text, "%s: {symbol: ", variable->block);
    print_yaml_string(test->text, variable->name);
    variable->is_listed = true;
}

static gcnsim_status put_variable_if_changed(struct saved_test *test, struct saved_variable *variable) {
    const gcnsim_code_object *object = test->symbol->module->object;
    gcnsim_buffer *now = &variable->buffer, at_start;
    uint8_t *copy;
    TRY(gcnsim_find_variable(runtime.simulator, object, variable->name, now, &test->error));
    TRY(gcnsim_find_variable(test->fresh, object, variable->name, &at_start, &test->error));
    variable->before = malloc(now->size + 1);
    if (!variable->before)
        return refuse(&test->error, "out of memory for a copy of %zu bytes", now->size);
    memcpy(variable->before, now->data, now->size);
    gcnsim_status status = copy_for_test(test, now->data, now->size, &copy);
    if (copy && memcmp(copy, at_start.data, now->size) != 0) {
        list_variable(test, variable);
        fputs(", value: ", test->text);
        status = put_file(test, "@", variable->block, copy, now->size);
        fputc('}', test->text);
    }
    free(copy);
    return status;
}

static gcnsim_status expect_variable(struct saved_test *test, const struct saved_variable *variable) {
    char name[sizeof variable->block + sizeof "-after"];
    uint8_t *copy;
    snprintf(name, sizeof name, "%s-after", variable->block);
    gcnsim_status status = copy_for_test(test, variable->buffer.data, variable->buffer.size, &copy);
    if (copy) {
        fprintf(test->text, "      %s: ", variable->block);
        status = put_file(test, "@", name, copy, variable->buffer.size);
        fputc('\n', test->text);
    }
    free(copy);
    return status;
}

static gcnsim_status put_argument(struct saved_test *test, const gcnsim_argument *argument, bool is_pointer) {
    uint8_t *copy;
    gcnsim_status status = copy_for_test(test, argument->bytes, argument->size, &copy);
    if (status == GCNSIM_OK && is_pointer && argument->size == sizeof(uint64_t)) {
        uint64_t address;
        memcpy(&address, copy, sizeof address);
        fprintf(test->text, "\n      - u64:0x%" PRIx64, address);
    } else if (status == GCNSIM_OK) {
        fputs("\n      - bytes:", test->text);
        for (size_t i = 0; i < argument->size; i++)
            fprintf(test->text, "%02x", copy[i]);
    }
    free(copy);
    return status;
}

static gcnsim_status put_launch(struct saved_test *test, const gcnsim_launch_options *options) {
    const gcnsim_kernel_info *info = gcnsim_kernel_describe(test->symbol->kernel);
    const uint32_t *grid = options->grid, *block = options->block;
    fprintf(test->text, "\ncases:\n  - name: launch %llu\n    kernel: ", runtime.process.launches);
    print_yaml_string(test->text, info->name);
    fprintf(test->text, "\n    %s: [%u, %u, %u]\n    block: [%u, %u, %u]",
            options->grid_counts_groups ? "groups" : "grid", grid[0], grid[1], grid[2], block[0], block[1],
            block[2]);
    if (options->dynamic_lds_size)
        fprintf(test->text, "\n    lds: %u", options->dynamic_lds_size);
    if (options->stack_size)
        fprintf(test->text, "\n    stack: %u", options->stack_size);
    if (options->max_steps)
        fprintf(test->text, "\n    max_steps: %" PRIu64, options->max_steps);
    if (options->schedule.kind != GCNSIM_SCHEDULE_IN_ORDER)
        fprintf(test->text, "\n    schedule: %s", name_schedule(options->schedule).text);
    if (options->cooperative)
        fputs("\n    cooperative: true", test->text);
    if (options->argument_count)
        fputs("\n    args:", test->text);
    for (size_t i = 0; i < options->argument_count; i++)
        TRY(put_argument(test, &options->arguments[i],
                         info->has_metadata && info->parameters[i].kind == GCNSIM_PARAMETER_BUFFER));
    return GCNSIM_OK;
}

static gcnsim_status put_memory(struct saved_test *test) {
    gcnsim_list_variables(test->symbol->module->object, note_variable, test);
    for (size_t i = 0; i < test->variables.count; i++)
        TRY(put_variable_if_changed(test, &test->variables.items[i]));
    // The list grows as pointers are found in what is on it.
    for (size_t i = 0; i < test->reached.count; i++) {
        const struct allocation *allocation = test->reached.items[i];
        start_block(test);
        fprintf(test->text, "allocation%llu: {address: 0x%" PRIx64 ", value: ", allocation->number,
                allocation->buffer.address);
        TRY(put_allocation(test, allocation, "before"));
        if (allocation->kind == DEVICE_MEMORY)
            TRY(put_undefined_mask(test, allocation));
        fputc('}', test->text);
    }
    return GCNSIM_OK;
}

static gcnsim_status write_text(struct saved_test *test) {
    fflush(test->text);
    TRY(stage_file(test, test->path, test->characters, test->length));
    TRY(write_outputs(test->files.items, test->files.count, &test->error));
    forget_files(test);
    return GCNSIM_OK;
}

static void put_session_options(struct saved_test *test) {
    const struct check_options *checks = &runtime.process.settings.session.checks;
    if (has_no_checks(checks)) {
        fputs("\ncheck: false", test->text);
    } else if (checks->list) {
        fputs("\ncheck: ", test->text);
        print_yaml_string(test->text, checks->list);
    }
    gcnsim_approximation approximation = runtime.process.settings.session.approximation;
    if (approximation != GCNSIM_APPROXIMATE_NEAREST)
        fprintf(test->text, "\napproximate: %s", approximation_names[approximation]);
    if (checks->is_strict)
        fputs("\nstrict: true", test->text);
    for (size_t i = 0; i < checks->suppression_path_count; i++) {
        fputs(i ? "\n  - " : "\nsuppress:\n  - ", test->text);
        print_yaml_string(test->text, checks->suppression_paths[i]);
    }
}

static const char start_of_expectations[] = "\n    expect:\n      status: ok\n";

// The file is complete before the launch, which may never end.
static gcnsim_status save_start(struct saved_test *test, const gcnsim_launch_options *options) {
    const struct module *module = test->symbol->module;
    gcnsim_error *error = &test->error;
    uint64_t here, there;
    TRY(gcnsim_simulator_create(&test->fresh, error));
    TRY(gcnsim_code_address(runtime.simulator, module->object, &here, error));
    TRY(gcnsim_code_address(test->fresh, module->object, &there, error));
    test->code_shift = there - here;
    char folder[PATH_MAX + 100];
    snprintf(folder, sizeof folder, "%s.data", test->path);
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return refuse(error, "cannot make '%s': %s", folder, strerror(errno));
    test->text = open_text_stream(&test->characters, &test->length);
    fputs("# Saved by gcnsim exec. Expected memory is what the launch left there.\nfile: ", test->text);
    TRY(put_file(test, "", "code", module->bytes, module->size));
    fputs("\ntarget: ", test->text);
    print_yaml_string(test->text, device_target());
    put_session_options(test);
    TRY(put_launch(test, options));
    TRY(put_memory(test));
    fputs(start_of_expectations, test->text);
    return write_text(test);
}

static bool has_changed(const struct saved_variable *variable) {
    return memcmp(variable->before, variable->buffer.data, variable->buffer.size) != 0;
}

// Only now is it known which other variables need a name, so the text goes on from the end of `memory`.
static gcnsim_status expect_variables(struct saved_test *test) {
    test->length -= strlen(start_of_expectations);
    for (size_t i = 0; i < test->variables.count; i++) {
        struct saved_variable *variable = &test->variables.items[i];
        if (!variable->is_listed && has_changed(variable)) {
            list_variable(test, variable);
            fputc('}', test->text);
        }
    }
    fputs(start_of_expectations, test->text);
    for (size_t i = 0; i < test->variables.count; i++)
        if (has_changed(&test->variables.items[i]))
            TRY(expect_variable(test, &test->variables.items[i]));
    return GCNSIM_OK;
}

static gcnsim_status save_results(struct saved_test *test) {
    TRY(expect_variables(test));
    for (size_t i = 0, count = test->reached.count; i < count; i++) {
        const struct allocation *allocation = test->reached.items[i];
        gcnsim_range written = gcnsim_written_range(runtime.simulator, &allocation->buffer);
        if (written.begin == written.end)
            continue;
        fprintf(test->text, "      allocation%llu: ", allocation->number);
        TRY(put_allocation(test, allocation, "after"));
        fputc('\n', test->text);
    }
    return write_text(test);
}

static void close_test(struct saved_test *test, gcnsim_status status) {
    if (status == GCNSIM_OK) {
        print_safely(stderr, "gcnsim: saved launch %llu, of %s, as %s\n", runtime.process.launches,
                     gcnsim_kernel_describe(test->symbol->kernel)->plain_name, as_user_named(test->path));
        if (test->points_elsewhere)
            fputs(
                "gcnsim: warning: its memory points into the device heap or another file's variables, which "
                "the test lacks\n",
                stderr);
    } else {
        refuse(&test->error, "--save-test: %s", test->error.message);
        report_own_error(&test->error);
        set_last_error(hipSuccess);
    }
    for (size_t i = 0; i < test->reached.count; i++)
        remove_handle(HANDLE_SAVED_ALLOCATION, test->reached.items[i]);
    if (test->text)
        fclose(test->text);
    gcnsim_simulator_destroy(test->fresh);
    forget_files(test);
    free(test->files.items);
    for (size_t i = 0; i < test->variables.count; i++)
        free(test->variables.items[i].before);
    free(test->variables.items);
    free(test->characters);
    free((void *)test->reached.items);
}

struct saved_test *begin_saved_test(const struct symbol *symbol, const gcnsim_launch_options *options) {
    static struct saved_test test; // a process saves one
    if (!is_launch_to_save(symbol))
        return NULL;
    const char *path =
        numbered_path(runtime.process.settings.save_path, ++runtime.process.shared->saving_processes);
    test = (struct saved_test){.path = path, .symbol = symbol};
    gcnsim_status status = save_start(&test, options);
    if (status == GCNSIM_OK)
        return &test;
    close_test(&test, status);
    return NULL;
}

void end_saved_test(struct saved_test *test, gcnsim_status status) {
    if (test)
        close_test(test, status == GCNSIM_OK ? save_results(test) : GCNSIM_OK);
}
