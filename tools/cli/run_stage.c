// gcnsim run --stage: runs a shader, and shows its exports and what it wrote.
#include "cli/results.h"
#include "cli/saves.h"
#include "cli/shader_session.h"
#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/data/values.h"
#include "test/pattern.h"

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

static gcnsim_status list_storage(const struct shading *shading, struct storage *storage,
                                  gcnsim_error *error) {
    const struct test_run *run = shading->run;
    size_t room = run->block_count + shading->shader.binding_count + 1;
    storage->list.items = calloc(room, sizeof *storage->list.items);
    storage->parameters = calloc(room, sizeof *storage->parameters);
    if (!storage->list.items || !storage->parameters)
        return refuse_no_memory(error);
    for (size_t i = 0; i < run->block_count; i++)
        add_item(storage, run->blocks[i].name, &run->blocks[i], NULL);
    for (size_t i = 0; i < shading->shader.binding_count; i++) {
        const struct resource *resource = &shading->resources[i];
        if (resource->texture.buffer.data)
            add_item(storage, resource->key, NULL, &resource->texture);
        else if (resource->block.buffer.data && !resource->block.name)
            add_item(storage, resource->key, &resource->block, NULL);
    }
    return GCNSIM_OK;
}

enum { EXPORT_TARGET_END = GCNSIM_TARGET_PARAM0 + GCNSIM_MAX_ATTRIBUTES };

static bool has_value(const struct shading *shading, size_t item, const gcnsim_export *export, int channel) {
    return export->channels >> channel & 1 && gcnsim_is_valid(shading->exports, item);
}

// Null stands for a lane that is not valid, or that exported nothing there.
static json_t *channel_as_json(const struct shading *shading, struct export_name name) {
    json_t *lanes = json_array();
    for (size_t item = 0; item < shading->item_count; item++) {
        gcnsim_export export = gcnsim_read_export(shading->exports, item, name.target);
        json_array_append_new(lanes, has_value(shading, item, &export, name.channel)
                                         ? json_hex(export.bits[name.channel])
                                         : json_null());
    }
    return lanes;
}

static void print_target(FILE *stream, const struct shading *shading, unsigned target) {
    enum { MOST_ROWS = 64 };
    fprintf(stream, "%s:\n", name_export_target(target).text);
    for (size_t item = 0; item < shading->item_count && item < MOST_ROWS; item++) {
        gcnsim_export export = gcnsim_read_export(shading->exports, item, target);
        fprintf(stream, "  [%2zu]", item);
        for (int channel = 0; channel < CHANNELS; channel++) {
            char text[VALUE_TEXT_SIZE] = "-";
            if (has_value(shading, item, &export, channel))
                format_value(GCNSIM_TYPE_F32, &export.values[channel], text);
            fprintf(stream, "  %14s", text);
        }
        fputc('\n', stream);
    }
    if (shading->item_count > MOST_ROWS)
        fprintf(stream, "  ... %zu more; --json has them all\n", shading->item_count - MOST_ROWS);
}

static json_t *exports_as_json(const struct shading *shading) {
    json_t *json = json_object();
    for (unsigned target = 0; target < EXPORT_TARGET_END; target++) {
        unsigned channels = exported_channels(shading, target);
        for (int channel = 0; channel < CHANNELS; channel++) {
            char key[32];
            snprintf(key, sizeof key, "%.16s.%c", name_export_target(target).text, "xyzw"[channel]);
            if (channels >> channel & 1)
                json_object_set_new(json, key,
                                    channel_as_json(shading, (struct export_name){target, channel}));
        }
    }
    return json;
}

static void print_results(FILE *stream, const struct shading *shading, const struct argument_list *list) {
    bool has_any = false;
    for (unsigned target = 0; target < EXPORT_TARGET_END; target++) {
        if (exported_channels(shading, target)) {
            print_target(stream, shading, target);
            has_any = true;
        }
    }
    for (const struct argument *item = list->items; item < list->items + list->count; item++) {
        gcnsim_range range = written_part(shading->run->simulator, item);
        if (range.begin != range.end)
            print_part(stream, item, range);
        has_any |= range.begin != range.end;
    }
    if (!has_any)
        fputs("gcnsim: the shader ended, and exported and wrote nothing\n", stderr);
}

static gcnsim_status show(void *context, const struct shading *shading, gcnsim_error *error) {
    const struct invocation *invocation = context;
    struct storage storage = {0};
    struct saves saves = {0};
    gcnsim_status status = list_storage(shading, &storage, error);
    if (status == GCNSIM_OK)
        status = prepare_saves(invocation, &storage.list, &saves, error);
    if (status == GCNSIM_OK)
        status = write_saves(&saves, error);
    if (status == GCNSIM_OK && invocation->json)
        json_object_set_new(invocation->json, "exports", exports_as_json(shading));
    else if (status == GCNSIM_OK)
        print_results(saves.use_standard_output ? stderr : stdout, shading, &storage.list);
    free_saves(&saves);
    free(storage.list.items);
    free(storage.parameters);
    return status;
}

gcnsim_status run_stage(const struct invocation *invocation, gcnsim_error *error) {
    static const char *const for_kernels[] = {"--arg", "--offset", "--cooperative", "--stack", "--simd"};
    if (!option_value(invocation, "--stage"))
        return refuse(error, "the options of a shader need --stage pixel, vertex or compute");
    for (size_t i = 0; i < sizeof for_kernels / sizeof *for_kernels; i++)
        if (option_value(invocation, for_kernels[i]))
            return refuse(error, "%s is for kernels, not for --stage%s", for_kernels[i],
                          i ? "" : "; a shader takes --given, as in --given s0=buffer:zeros:f32:64");
    return run_shader_session(invocation, &(struct shader_viewer){false, show, (void *)invocation}, error);
}
