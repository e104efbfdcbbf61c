// A case that launches one kernel, or several in turn.
#include "host/arguments/argument_list.h"
#include "host/arguments/defaults.h"
#include "host/arguments/image_argument.h"
#include "host/arguments/raw_kernarg.h"
#include "host/base/failure.h"
#include "host/compile/triton_metadata.h"
#include "test/expect/compare.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define LAUNCH_KEYS \
    "kernel", "grid", "groups", "block", "offset", "lds", "stack", "cooperative", "args", "kernarg"

struct launch {
    struct test_run *run;
    const struct node *node; // its item of 'launches', or the case
    struct run_request request;
    struct argument_list arguments;
    struct run_result result;
};

static struct setting launch_levels(const struct launch *launch, const char *key) {
    struct setting levels = setting_levels(launch->run->test, key);
    levels.option = lookup(launch->node, key);
    return levels;
}

static const struct node *launch_setting(const struct launch *launch, const char *key) {
    return value_of(launch_levels(launch, key));
}

static gcnsim_status take_triton_metadata(struct launch *launch, gcnsim_error *error) {
    const struct node *file = setting(launch->run->test, "file");
    if (!file)
        return GCNSIM_OK;
    char *path = path_beside(file, file->text);
    struct triton_metadata metadata = read_triton_metadata(path);
    free(path);
    return blame(launch->node,
                 apply_triton_metadata(&metadata, launch->request.kernel, &launch->request.options, error),
                 error);
}

static gcnsim_status read_geometry(struct launch *launch, gcnsim_error *error) {
    gcnsim_launch_options *options = &launch->request.options;
    const struct node *grid_node;
    TRY(choose_grid(launch_levels(launch, "grid"), launch_levels(launch, "groups"), &grid_node,
                    &options->grid_counts_groups, error));
    TRY(read_launch_sizes(grid_node, launch_setting(launch, "block"), launch_setting(launch, "offset"),
                          options, error));
    TRY(take_triton_metadata(launch, error));
    const gcnsim_kernel_info *info = gcnsim_kernel_describe(launch->request.kernel);
    if (!grid_node)
        assume_one_workgroup(info, options);
    if (!grid_node && !options->block[0] && !info->required_block[0])
        add_assumption(&launch->run->result, "grid = %s",
                       sizes_text(options->grid, options->dimensions).text);
    struct label chosen = assumed_block(launch->request.kernel, options);
    if (chosen.text[0])
        add_assumption(&launch->run->result, "block = %s", chosen.text);
    gcnsim_geometry geometry;
    return blame(grid_node ? grid_node : launch->node,
                 gcnsim_resolve_geometry(launch->request.kernel, options, &geometry, error), error);
}

static gcnsim_status read_options(struct launch *launch, gcnsim_error *error) {
    gcnsim_launch_options *options = &launch->request.options;
    TRY(read_dword(launch_setting(launch, "lds"), 0, UINT32_MAX, &options->dynamic_lds_size, error));
    TRY(read_dword(launch_setting(launch, "stack"), 1, UINT32_MAX, &options->stack_size, error));
    TRY(read_switch(launch_setting(launch, "cooperative"), &options->cooperative, error));
    return read_geometry(launch, error);
}

// `name` is the argument's, or NULL. Named memory goes to the kernel as its address.
static gcnsim_status give(struct launch *launch, const char *name, const struct node *node,
                          gcnsim_error *error) {
    if (node->kind == NODE_LIST)
        return refuse_at(node, error,
                         "an argument is a SPEC, such as \"list:f32:1,2,3\", or the name of memory");
    char *spec, pointer[32];
    TRY(resolve_spec(node, &spec, error));
    size_t prefix = name || spec[strcspn(spec, "=:@")] != '=' ? 0 : strcspn(spec, "=") + 1;
    uint64_t address = 0;
    bool is_memory = find_address(&launch->run->memory, spec + prefix, &address);
    snprintf(pointer, sizeof pointer, "u64:0x%" PRIx64, address);
    char *text = format_text("%s%s%.*s%s", name ? name : "", name ? "=" : "", (int)prefix, spec,
                             is_memory ? pointer : spec + prefix);
    free(spec);
    gcnsim_status status = give_argument(&launch->arguments, text, error);
    // A word that is not a SPEC was probably meant as the name of memory.
    const char *value = strchr(text, '=') ? strchr(text, '=') + 1 : text;
    for (size_t i = 0; status != GCNSIM_OK && i < launch->arguments.count; i++)
        if (launch->arguments.items[i].has_unknown_spec && launch->run->memory.blocks.count &&
            !strchr(value, ':'))
            refuse_unknown_name(&launch->run->memory, value, error);
    free(text);
    return blame(node, status, error);
}

// Splits NAME@OFFSET=SPEC first, so that the offset is not taken for a file's name.
static gcnsim_status give_placed(struct launch *launch, const struct node *node, gcnsim_error *error) {
    size_t length = placement_length(node->text);
    char *name = format_text("%.*s", (int)length, node->text);
    struct node spec = *node;
    spec.text += length + 1;
    gcnsim_status status = give(launch, name, &spec, error);
    free(name);
    return status;
}

static gcnsim_status give_in_order(struct launch *launch, const struct node *args, gcnsim_error *error) {
    for (size_t i = 0; i < item_count(args); i++) {
        const struct node *item = item_at(args, i);
        if (item->kind == NODE_MAPPING && item->count == 1)
            TRY(give(launch, item->keys[0]->text, item->items[0], error));
        else if (item->kind == NODE_SCALAR && placement_length(item->text))
            TRY(give_placed(launch, item, error));
        else
            TRY(give(launch, NULL, item, error));
    }
    return GCNSIM_OK;
}

static gcnsim_status give_by_name(struct launch *launch, const struct node *args, bool is_inherited,
                                  gcnsim_error *error) {
    for (size_t i = 0; i < args->count; i++) {
        const char *name = args->keys[i]->text;
        struct argument *argument;
        if (!is_inherited ||
            find_argument(&launch->arguments, name, strlen(name), &argument, error) != GCNSIM_OK ||
            argument->kind == ARGUMENT_UNSET)
            TRY(give(launch, name, args->items[i], error));
    }
    return GCNSIM_OK;
}

static bool lacks_arguments(const struct argument_list *list) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].kind == ARGUMENT_UNSET)
            return true;
    return list->kernarg != NULL; // there may be more to place in it
}

static gcnsim_status give_kernarg(struct launch *launch, gcnsim_error *error) {
    const struct node *node = launch_setting(launch, "kernarg");
    if (!node)
        return GCNSIM_OK;
    char *spec;
    TRY(need_text(node, "'kernarg'", error));
    TRY(resolve_spec(node, &spec, error));
    gcnsim_status status = give_raw_kernarg(&launch->arguments, spec, error);
    free(spec);
    return blame(node, status, error);
}

// A mapping takes what it lacks from the levels above, unless those are about another kernel.
static gcnsim_status give_arguments(struct launch *launch, gcnsim_error *error) {
    const struct test_case *test = launch->run->test;
    const struct node *levels[] = {launch->node == test->node ? NULL : launch->node, test->node,
                                   test->defaults};
    const struct node *nearest = NULL;
    for (int i = 0; i < 3 && (!nearest || lacks_arguments(&launch->arguments)); i++) {
        const struct node *args = lookup(levels[i], "args");
        if (args && args->kind != NODE_MAPPING && nearest)
            return refuse_at(nearest, error,
                             "these arguments cannot add to the list on line %u; give that by name too",
                             args->line);
        if (args && args->kind != NODE_MAPPING)
            return give_in_order(launch, args, error);
        if (args)
            TRY(give_by_name(launch, args, nearest != NULL, error));
        nearest = nearest ? nearest : args;
        if (nearest && lookup(levels[i], "kernel"))
            break;
    }
    return GCNSIM_OK;
}

static void note_assumptions(const struct launch *launch) {
    struct test_result *result = &launch->run->result;
    for (size_t i = 0; i < launch->arguments.count; i++) {
        const struct argument *argument = &launch->arguments.items[i];
        if (argument->assumed[0])
            add_assumption(result, "%s = %s", argument_name(argument).text, argument->assumed);
        if (argument->warning[0]) {
            gcnsim_error warning;
            refuse_at(launch->node, &warning, "warning: %s: %s", argument_title(argument).text,
                      argument->warning);
            add_warning(result, warning.message);
        }
    }
}

static bool find_pointer(const struct argument *argument, uint64_t *address) {
    if (argument->kind != ARGUMENT_VALUE || argument->size != sizeof *address)
        return false;
    memcpy(address, argument->bytes, sizeof *address);
    return true;
}

// The named memory that the argument points into, from there on.
static bool find_named_pointee(const struct test_run *run, const struct argument *argument,
                               struct memory_block *found) {
    uint64_t address;
    return find_pointer(argument, &address) && find_block_from(&run->memory, address, found);
}

// What the argument points to: its own buffer, or named memory.
static bool find_pointee(const struct launch *launch, const struct argument *argument,
                         struct memory_block *found) {
    if (argument->buffer.data) {
        *found = (struct memory_block){
            .buffer = argument->buffer,
            .type = argument->form.type,
            .seed = argument->index,
            .written_size = gcnsim_written_range(launch->run->request.simulator, &argument->buffer).end};
        return true;
    }
    if (!find_named_pointee(launch->run, argument, found))
        return false;
    if (!found->type && argument->parameter)
        found->type = argument->parameter->type;
    // If another argument points further into the same block, the writes may have gone through that one.
    uint64_t other;
    for (size_t i = 0; i < launch->arguments.count; i++)
        if (find_pointer(&launch->arguments.items[i], &other) && other > found->buffer.address &&
            other - found->buffer.address < found->written_size)
            found->written_size = 0;
    return true;
}

static gcnsim_status check_memory_types(struct launch *launch, gcnsim_error *error) {
    for (size_t i = 0; i < launch->arguments.count; i++) {
        struct argument *argument = &launch->arguments.items[i];
        const gcnsim_parameter *parameter = argument->parameter;
        struct memory_block block;
        if (!parameter || parameter->kind != GCNSIM_PARAMETER_BUFFER ||
            !find_named_pointee(launch->run, argument, &block))
            continue;
        TRY(check_number_type(&block, argument_title(argument).text, parameter->type, error));
        warn_if_reinterpreted(argument, block.type);
    }
    return GCNSIM_OK;
}

// Shows the first line that differs.
static gcnsim_status expect_printed(const struct launch *launch, const struct node *node,
                                    gcnsim_error *error) {
    enum { MOST_SHOWN = 200 };
    if (node->kind != NODE_SCALAR)
        return need_text(node, "'printed'", error);
    const char *want = node->text, *got = launch->result.report->printed;
    size_t size = launch->result.report->printed_size, same = 0, start = 0, line = 1;
    for (; same < size && want[same] && want[same] == got[same]; same++) {
        line += got[same] == '\n';
        start = got[same] == '\n' ? same + 1 : start;
    }
    if (same == size && !want[same])
        return GCNSIM_OK;
    const char *newline = memchr(got + start, '\n', size - start);
    size_t got_size = newline ? (size_t)(newline + 1 - got) - start : size - start;
    add_failure(&launch->run->result, node, "line %zu of what the kernel printed is '%.*s', not '%.*s'", line,
                (int)(got_size < MOST_SHOWN ? got_size : MOST_SHOWN), got + start,
                (int)strcspn(want + start, "\n") + 1, want + start);
    return GCNSIM_OK;
}

// Texels are compared without the padding between rows, so the address of a wrong one is corrected
// afterwards.
static gcnsim_status expect_image(struct test_run *run, const struct argument *argument, const char *name,
                                  const struct node *value, gcnsim_error *error) {
    struct memory_block texels = {.name = name, .type = argument->form.type, .seed = argument->index};
    TRY(copy_image_texels(run->memory.storage, argument, &texels.buffer, error));
    gcnsim_range written = gcnsim_written_range(run->request.simulator, &argument->texture.buffer);
    texels.written_size = packed_size_up_to(&argument->texture, written.end);
    struct shape shape = shape_of_block(&texels);
    shape.site.address = 0;
    size_t known = run->result.failures.count;
    TRY(expect_values(run, value, &shape, texels.buffer.data, error));
    for (size_t i = known; i < run->result.failures.count; i++) {
        struct site *site = &run->result.failures.items[i].site;
        site->address = address_of_packed_byte(&argument->texture, site->address);
    }
    return GCNSIM_OK;
}

static gcnsim_status expect_argument(void *context, const struct node *key, const struct node *value,
                                     gcnsim_error *error) {
    const struct launch *launch = context;
    struct argument *argument;
    gcnsim_status status = find_argument(&launch->arguments, key->text, strlen(key->text), &argument, error);
    if (status != GCNSIM_OK)
        return is_word(key, "printed") ? expect_printed(launch, value, error) : blame(key, status, error);
    struct label title = argument_title(argument);
    const char *name = isdigit((unsigned char)*key->text) ? title.text : key->text;
    if (argument->kind == ARGUMENT_IMAGE)
        return expect_image(launch->run, argument, name, value, error);
    struct memory_block pointee;
    if (!find_pointee(launch, argument, &pointee))
        return refuse_at(key, error, "%s is no buffer, so the kernel cannot change it", title.text);
    pointee.name = name;
    struct shape shape = shape_of_block(&pointee);
    return expect_values(launch->run, value, &shape, pointee.buffer.data, error);
}

static bool is_other_memory(const struct test_run *run, const struct argument *argument, const char *name) {
    struct memory_block pointee;
    if (find_named_pointee(run, argument, &pointee))
        return strcmp(pointee.name, name) != 0;
    return argument->kind == ARGUMENT_BUFFER || argument->kind == ARGUMENT_IMAGE ||
           (argument->parameter && argument->parameter->kind == GCNSIM_PARAMETER_BUFFER);
}

// Refuses memory with the name of an argument that points elsewhere. In 'expect' the name would be ambiguous,
// and if the argument is left out, a reader would assume that it gets that memory.
static gcnsim_status check_names(const struct launch *launch, const struct node *expect,
                                 gcnsim_error *error) {
    for (size_t i = 0; i < launch->arguments.count; i++) {
        const struct argument *argument = &launch->arguments.items[i];
        struct label name = argument_name(argument);
        if (!find_block(&launch->run->memory, name.text) ||
            !is_other_memory(launch->run, argument, name.text))
            continue;
        const struct node *place = argument->assumed[0] ? launch->node : NULL;
        for (size_t key = 0; expect && expect->kind == NODE_MAPPING && key < expect->count; key++)
            if (!strcmp(expect->keys[key]->text, name.text))
                place = expect->keys[key];
        if (place)
            return refuse_at(place, error, "'%s' names both memory and another buffer that %s gets; %s",
                             name.text, argument_title(argument).text,
                             argument->assumed[0] ? "pass it in 'args'" : "rename the memory");
    }
    return GCNSIM_OK;
}

static gcnsim_status run_launch(struct launch *launch, const struct node *expect, gcnsim_error *error) {
    struct test_run *run = launch->run;
    const struct node *name = launch_setting(launch, "kernel");
    if (name)
        TRY(need_text(name, "'kernel'", error));
    TRY(blame(
        name ? name : launch->node,
        gcnsim_find_kernel(run->request.object, name ? name->text : NULL, &launch->request.kernel, error),
        error));
    TRY(read_options(launch, error));
    TRY(blame(launch->node,
              start_arguments(&launch->arguments, run->request.simulator, launch->request.kernel, error),
              error));
    TRY(give_kernarg(launch, error));
    TRY(give_arguments(launch, error));
    TRY(blame(launch->node, complete_arguments(&launch->arguments, &launch->request.options, error), error));
    TRY(check_names(launch, expect, error));
    const struct node *args = launch_setting(launch, "args");
    TRY(blame(args ? args : launch->node, check_memory_types(launch, error), error));
    note_assumptions(launch);
    run_in_session(run->options->session, &launch->request, &launch->result, error);
    return judge(run, expect, &launch->result, expect_argument, launch, error);
}

// Later launches cannot use this launch's buffers or its expected data, so both are freed at once.
static gcnsim_status run_and_free_launch(struct test_run *run, const struct node *node,
                                         const struct node *expect, gcnsim_error *error) {
    gcnsim_simulator *case_storage = run->memory.storage, *launch_storage;
    TRY(gcnsim_simulator_create(&launch_storage, error));
    struct launch launch = {.run = run, .node = node, .request = run->request};
    run->launch_node = node;
    run->memory.storage = launch_storage;
    gcnsim_status status = run_launch(&launch, expect, error);
    run->memory.storage = case_storage;
    gcnsim_simulator_destroy(launch_storage);
    for (size_t i = 0; i < launch.arguments.count; i++)
        free_argument_memory(run->request.simulator, &launch.arguments.items[i]);
    free_arguments(&launch.arguments);
    return status;
}

static gcnsim_status check_launches(const struct test_case *test, const struct node *launches,
                                    gcnsim_error *error) {
    static const char *const keys[] = {LAUNCH_KEYS, "expect", NULL};
    TRY(need_items(launches, "'launches'", error));
    if (launches->kind != NODE_LIST)
        return refuse_at(launches, error, "'launches' must be a list: start each launch with '- '");
    for (size_t i = 0; i < launches->count; i++)
        if (launches->items[i]->kind != NODE_MAPPING || launches->items[i]->count)
            TRY(CHECK_KEYS(launches->items[i], "a launch", error, keys));
    const struct node *last = lookup(launches->items[launches->count - 1], "expect");
    if (last && lookup(test->node, "expect"))
        return refuse_at(last, error, "the case's 'expect' is about the last launch too; join the two");
    return GCNSIM_OK;
}

static gcnsim_status run_kernel_case(struct test_run *run, gcnsim_error *error) {
    const struct node *launches = setting(run->test, "launches");
    if (launches)
        TRY(check_launches(run->test, launches, error));
    else
        launches = run->test->node;
    for (size_t i = 0, count = item_count(launches); i < count && run->result.status == GCNSIM_OK; i++) {
        const struct node *node = item_at(launches, i), *expect = lookup(node, "expect");
        if (!expect && i + 1 == count)
            expect = lookup(run->test->node, "expect");
        TRY(run_and_free_launch(run, node, expect, error));
    }
    return GCNSIM_OK;
}

const struct case_kind kernel_case = {
    .title = "a kernel's case",
    .keys = (const char *const[]){LAUNCH_KEYS, "launches", NULL},
    .deciding_keys =
        (const char *const[]){"kernel", "grid", "groups", "block", "args", "kernarg", "launches", NULL},
    .run = run_kernel_case,
};
