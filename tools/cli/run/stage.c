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

static struct storage list_storage(const struct shader_request *request) {
    const struct named_memory *memory = request->memory;
    size_t room = memory->blocks.count + request->main.resources.count;
    struct storage storage = {.list.items = allocate(room, sizeof(struct argument)),
                              .parameters = allocate(room, sizeof(gcnsim_parameter))};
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
    return storage;
}

enum { EXPORT_TARGET_END = GCNSIM_TARGET_PARAM0 + GCNSIM_MAX_ATTRIBUTES };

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

static void print_target(FILE *stream, const struct shader_stage *stage, unsigned target) {
    enum { MOST_ROWS = 64 };
    fprintf(stream, "%s:\n", name_export_target(target).text);
    for (size_t item = 0; item < stage->item_count && item < MOST_ROWS; item++) {
        gcnsim_export export = export_of(stage, item, target);
        fprintf(stream, "  [%2zu]", item);
        for (int channel = 0; channel < CHANNELS; channel++) {
            char text[VALUE_TEXT_SIZE] = "-";
            if (has_value(stage, item, &export, channel))
                format_value(GCNSIM_TYPE_F32, &export.values[channel], text);
            fprintf(stream, "  %14s", text);
        }
        fputc('\n', stream);
    }
    if (stage->item_count > MOST_ROWS)
        fprintf(stream, "  ... %zu more; --json has them all\n", stage->item_count - MOST_ROWS);
}

static json_t *exports_as_json(const struct shader_stage *stage) {
    json_t *json = json_object();
    for (unsigned target = 0; target < EXPORT_TARGET_END; target++) {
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

static void print_results(FILE *stream, const struct shader_stage *stage, const struct argument_list *list) {
    bool has_any = false;
    for (unsigned target = 0; target < EXPORT_TARGET_END; target++) {
        if (exported_channels(stage, target)) {
            print_target(stream, stage, target);
            has_any = true;
        }
    }
    for (const struct argument *item = list->items; item < list->items + list->count; item++) {
        gcnsim_range range = written_part(list->simulator, item);
        if (range.begin != range.end)
            print_part(stream, item, range);
        has_any |= range.begin != range.end;
    }
    if (!has_any)
        fputs("gcnsim: the shader ended, and exported and wrote nothing\n", stderr);
}

static gcnsim_status show(void *context, struct shader_request *request, gcnsim_error *error) {
    const struct invocation *invocation = context;
    struct storage storage = list_storage(request);
    struct saves saves = {0};
    gcnsim_status status = prepare_saves(invocation, &storage.list, &saves, error);
    if (status == GCNSIM_OK)
        status = write_saves(&saves, error);
    if (status == GCNSIM_OK && invocation->json)
        json_object_set_new(invocation->json, "exports", exports_as_json(&request->main));
    else if (status == GCNSIM_OK)
        print_results(saves.use_standard_output ? stderr : stdout, &request->main, &storage.list);
    free_saves(&saves);
    free(storage.list.items);
    free(storage.parameters);
    return status;
}

gcnsim_status run_stage_command(const struct invocation *invocation, gcnsim_error *error) {
    static const char *const for_kernels[] = {"--arg",         "--kernarg", "--offset",
                                              "--cooperative", "--stack",   "--simd"};
    if (!option_value(invocation, "--stage"))
        return refuse(error, "the options of a shader need --stage pixel, vertex or compute");
    for (size_t i = 0; i < sizeof for_kernels / sizeof *for_kernels; i++)
        if (option_value(invocation, for_kernels[i]))
            return refuse(error, "%s is for kernels, not for --stage%s", for_kernels[i],
                          i ? "" : "; a shader takes --given, as in --given s0=buffer:zeros:f32:64");
    return run_shader_command(invocation, &(struct shader_output){false, show, (void *)invocation}, error);
}
