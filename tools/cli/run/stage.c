// gcnsim run --stage: runs a shader, and shows its exports and what it wrote.
#include "cli/run/results.h"
#include "cli/run/saves.h"
#include "cli/run/shader.h"
#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/data/values.h"
#include "host/settings/pattern.h"

#include <stdlib.h>
#include <string.h>

// The buffers and images of a shader, in the form in which a kernel's are printed and saved.
struct storage {
    struct argument_list list;
    gcnsim_parameter *parameters;
    gcnsim_range *shown; // the part of each that is printed
};

static void add_item(struct storage *storage, const char *name, const struct memory_block *block,
                     const struct texture *texture) {
    size_t index = storage->list.count++;
    struct argument *item = &storage->list.items[index];
    storage->parameters[index].name = name;
    *item = (struct argument){index, &storage->parameters[index],
                              .kind = texture ? ARGUMENT_IMAGE : ARGUMENT_BUFFER};
    if (texture) {
        item->texture = *texture;
        item->form = texture_form(texture);
        return;
    }
    item->buffer = block->buffer;
    item->form =
        (struct array_form){block->type, .rank = 1, .shape = {block->type ? shape_of_block(block).count : 0}};
}

static void add_field(struct storage *storage, const struct module_stage *stage, const char *name,
                      bool is_shown) {
    struct field_values values;
    for (const struct argument *old = storage->list.items; old < storage->list.items + storage->list.count;
         old++)
        if (!strcmp(old->parameter->name, name))
            return;
    if (!read_field_values(stage, name, &values))
        return;
    storage->shown[storage->list.count] = is_shown ? values.written : (gcnsim_range){0, 0};
    add_item(storage, name, &values.block, NULL);
    storage->list.items[storage->list.count - 1].form = values.form;
}

static void add_name(const char *name, void *names) {
    add_word(names, "%s", name);
}

// `names` gets those of a shader file's fields: first the results, and then any that only --save asks for.
static size_t list_fields(const struct invocation *invocation, const struct module_stage *stage,
                          struct words *names) {
    if (stage)
        list_results(stage, add_name, names);
    size_t result_count = names->count;
    for (const struct given_option *option = invocation->options;
         stage && option < invocation->options + invocation->option_count; option++)
        if (!strcmp(option->name, "--save"))
            add_word(names, "%.*s", (int)strcspn(option->value, "="), option->value);
    return result_count;
}

static struct storage list_storage(const struct invocation *invocation, const struct shader_request *request,
                                   struct words *names) {
    const struct named_memory *memory = request->memory;
    size_t result_count = list_fields(invocation, request->main.module, names);
    size_t room = memory->blocks.count + request->main.resources.count + names->count;
    struct storage storage = {.list.items = allocate(room, sizeof(struct argument)),
                              .parameters = allocate(room, sizeof(gcnsim_parameter)),
                              .shown = allocate(room, sizeof(gcnsim_range))};
    storage.list.simulator = memory->simulator;
    for (size_t i = 0; i < memory->blocks.count; i++)
        add_item(&storage, memory->blocks.items[i].name, &memory->blocks.items[i], NULL);
    for (size_t i = 0; i < request->main.resources.count; i++) {
        const struct resource *resource = &request->main.resources.items[i];
        if (resource->texture.buffer.data)
            add_item(&storage, resource->key, NULL, &resource->texture);
        else if (resource->block.buffer.data && !resource->block.name)
            add_item(&storage, resource->key, &resource->block, NULL);
    }
    for (size_t i = 0; i < storage.list.count; i++)
        storage.shown[i] = written_part(memory->simulator, &storage.list.items[i]);
    for (size_t i = 0; i < names->count; i++)
        add_field(&storage, request->main.module, names->items[i], i < result_count);
    return storage;
}

static bool has_value(const struct shader_stage *stage, size_t item, const gcnsim_export *export,
                      int channel) {
    return export->channels >> channel & 1 && is_valid_item(stage, item);
}

// Null stands for a lane that is not valid, or that exported nothing there.
static json_t *channel_as_json(const struct shader_stage *stage, struct export_name name) {
    json_t *lanes = json_array();
    for (size_t item = 0; item < stage->item_count; item++) {
        gcnsim_export export = export_of(stage, item, name.target);
        json_array_append_new(lanes, has_value(stage, item, &export, name.channel)
                                         ? json_hex(export.bits[name.channel])
                                         : json_null());
    }
    return lanes;
}

static void print_output(FILE *stream, const struct shader_stage *stage, const struct shader_output *output) {
    enum { MOST_ROWS = 64 };
    if (output->type)
        print_safely(stream, "%s (%s):\n", output->name.text, type_name(output->type));
    else
        print_safely(stream, "%s:\n", output->name.text);
    for (size_t item = 0; item < stage->item_count && item < MOST_ROWS; item++) {
        gcnsim_export export = export_of(stage, item, output->target);
        fprintf(stream, "  [%2zu]", item);
        for (int channel = (int)output->first_channel;
             channel < (int)(output->first_channel + output->channel_count); channel++) {
            char text[VALUE_TEXT_SIZE] = "-";
            if (has_value(stage, item, &export, channel))
                format_value(output->type ? output->type : GCNSIM_TYPE_F32, &export.values[channel], text);
            fprintf(stream, "  %14s", text);
        }
        fputc('\n', stream);
    }
    if (stage->item_count > MOST_ROWS)
        fprintf(stream, "  ... %zu more; --json has them all\n", stage->item_count - MOST_ROWS);
}

static json_t *exports_as_json(const struct shader_stage *stage) {
    json_t *json = json_object();
    for (unsigned target = 0; target < GCNSIM_TARGET_COUNT; target++) {
        unsigned channels = exported_channels(stage, target);
        for (int channel = 0; channel < CHANNELS; channel++) {
            char key[32];
            snprintf(key, sizeof key, "%.16s.%c", name_export_target(target).text, "xyzw"[channel]);
            if (channels >> channel & 1)
                json_object_set_new(json, key, channel_as_json(stage, (struct export_name){target, channel}));
        }
    }
    return json;
}

// A shader file's exports go by the names of its outputs. Returns whether there were any.
static bool print_exports(FILE *stream, const struct shader_stage *stage) {
    bool has_any = false;
    for (size_t i = 0; i < (stage->module ? stage->module->outputs.count : GCNSIM_TARGET_COUNT); i++) {
        struct shader_output output = stage->module
                                          ? stage->module->outputs.items[i]
                                          : (struct shader_output){name_export_target((unsigned)i),
                                                                   (unsigned)i, .channel_count = CHANNELS};
        if (exported_channels(stage, output.target)) {
            print_output(stream, stage, &output);
            has_any = true;
        }
    }
    return has_any;
}

static void print_results(FILE *stream, const struct shader_stage *stage, const struct storage *storage) {
    bool has_any = print_exports(stream, stage);
    for (size_t i = 0; i < storage->list.count; i++) {
        gcnsim_range range = storage->shown[i];
        if (range.begin != range.end)
            print_part(stream, &storage->list.items[i], range);
        has_any |= range.begin != range.end;
    }
    if (!has_any)
        fputs("gcnsim: the shader ended, and exported and wrote nothing\n", stderr);
}

// The export target and the channels of each output, which `exports` has the values of.
static json_t *outputs_as_json(const struct module_stage *stage) {
    json_t *json = json_array();
    for (const struct shader_output *output = stage->outputs.items;
         output < stage->outputs.items + stage->outputs.count; output++)
        json_array_append_new(json, json_pack("{s:o, s:s, s:s#}", "name", json_text(output->name.text),
                                              "target", name_export_target(output->target).text, "channels",
                                              &"xyzw"[output->first_channel], (int)output->channel_count));
    return json;
}

static gcnsim_status show(void *context, struct shader_request *request, gcnsim_error *error) {
    const struct invocation *invocation = context;
    struct words names = {0};
    struct storage storage = list_storage(invocation, request, &names);
    struct saves saves = {0};
    gcnsim_status status = prepare_saves(invocation, &storage.list, &saves, error);
    if (status == GCNSIM_OK)
        status = write_saves(&saves, error);
    if (status == GCNSIM_OK && invocation->json)
        json_object_set_new(invocation->json, "exports", exports_as_json(&request->main));
    else if (status == GCNSIM_OK)
        print_results(saves.use_standard_output ? stderr : stdout, &request->main, &storage);
    if (status == GCNSIM_OK && invocation->json && request->main.module)
        json_object_set_new(invocation->json, "outputs", outputs_as_json(request->main.module));
    free_saves(&saves);
    free(storage.list.items);
    free(storage.parameters);
    free(storage.shown);
    free_words(&names);
    return status;
}

gcnsim_status run_stage_command(const struct invocation *invocation, gcnsim_error *error) {
    static const char *const for_kernels[] = {"--offset", "--cooperative", "--stack", "--kernarg"};
    bool is_file = is_shader_file(invocation->file);
    if (!is_file && !option_value(invocation, "--stage"))
        return refuse(error, "the options of a shader need --stage pixel, vertex or compute");
    if (!is_file && option_value(invocation, "--arg"))
        return refuse(error, "--arg is for kernels, not for --stage; a shader takes --given, as in --given "
                             "s0=buffer:zeros:f32:64");
    for (size_t i = 0; i < COUNT_OF(for_kernels); i++)
        if (option_value(invocation, for_kernels[i]))
            return refuse(error, "%s is for kernels, not for %s", for_kernels[i],
                          is_file ? "shaders" : "--stage");
    return run_shader_command(invocation,
                              &(struct shader_results){.show = show, .context = (void *)invocation}, error);
}
