#include "cli/run/saves.h"

#include "host/base/failure.h"
#include "host/data/text.h"
#include "host/data/values.h"

#include <stdlib.h>
#include <string.h>

// A buffer of unknown type is saved as dwords, or as bytes if its size does not allow that.
static struct array_form saved_form(const struct argument *argument) {
    if (argument->form.type)
        return argument->form;
    gcnsim_type type = argument->buffer.size % sizeof(uint32_t) ? GCNSIM_TYPE_U8 : GCNSIM_TYPE_U32;
    return (struct array_form){.type = type, .rank = 1, .shape = {argument->buffer.size / type_size(type)}};
}

static gcnsim_status add_save(const struct argument_list *arguments, const char *text, struct saves *saves,
                              gcnsim_error *error) {
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || !equals[1])
        return refuse(error,
                      "the form is ARG=FILE, where ARG is a name or an index from 0, such as 0=out.npy");
    struct argument *argument = NULL;
    TRY(find_argument(arguments, text, (size_t)(equals - text), &argument, error));
    if (argument->kind != ARGUMENT_BUFFER && argument->kind != ARGUMENT_IMAGE)
        return refuse(error, "%s is not a buffer or an image", argument_title(argument).text);
    const gcnsim_image *image = &argument->texture.image;
    if (argument->kind == ARGUMENT_IMAGE && has_ending(equals, ".png") &&
        image->height * image->slices > MAX_PICTURE_SIDE)
        return refuse(error, "the image's slices make a picture of over %d rows; save it as .npy",
                      MAX_PICTURE_SIDE);
    if (text_separator(equals) && !argument->form.type)
        return refuse(
            error,
            "the type of %s is not known, so it cannot be written as text; give it a SPEC with a type, "
            "such as zeros:f32:64 or f32:@data.bin",
            argument_title(argument).text);

    saves->items[saves->count].argument = argument;
    char *header = saves->items[saves->count].npy_header;
    struct output *output = &saves->outputs[saves->count++];
    TRY(prepare_output(equals + 1, output, error));
    saves->use_standard_output |= output->is_standard_output;
    if (has_ending(output->path, ".npy")) {
        struct array_form form = saved_form(argument);
        output->parts[0].data = header;
        output->parts[0].size = format_npy_header(&form, header);
    }
    output->parts[1].data = argument->buffer.data;
    output->parts[1].size = argument->buffer.size;
    return GCNSIM_OK;
}

gcnsim_status prepare_saves(const struct invocation *invocation, const struct argument_list *arguments,
                            struct saves *saves, gcnsim_error *error) {
    *saves = (struct saves){0};
    if (!option_value(invocation, "--save"))
        return GCNSIM_OK;
    saves->outputs = allocate(invocation->option_count, sizeof *saves->outputs);
    saves->items = allocate(invocation->option_count, sizeof *saves->items);
    for (size_t i = 0; i < invocation->option_count; i++) {
        const struct given_option *option = &invocation->options[i];
        if (!strcmp(option->name, "--save") && add_save(arguments, option->value, saves, error) != GCNSIM_OK)
            return refuse(error, "--save %s: %s", option->value, error->message);
    }
    return GCNSIM_OK;
}

static gcnsim_status encode_image(struct save *save, struct output *output, gcnsim_error *error) {
    const struct texture *texture = &save->argument->texture;
    if (has_ending(output->path, ".png")) {
        struct picture picture;
        TRY(picture_of_texture(texture, &picture, error));
        gcnsim_status status = encode_picture(&picture, &save->image_bytes, &output->parts[1].size, error);
        free_picture(&picture);
        TRY(status);
    } else {
        output->parts[1].size = packed_texture_size(texture);
        save->image_bytes = malloc(output->parts[1].size);
        if (!save->image_bytes)
            return refuse(error, "out of memory for the %zu bytes of %s", output->parts[1].size,
                          output->path);
        pack_texture(texture, save->image_bytes);
    }
    output->parts[1].data = save->image_bytes;
    return GCNSIM_OK;
}

// A row of an image's texels is one row of text.
static gcnsim_status encode_text(struct save *save, struct output *output, gcnsim_error *error) {
    struct array_form form = save->argument->form;
    if (save->argument->kind == ARGUMENT_IMAGE) {
        size_t count = element_count(&form), columns = form.shape[form.rank - 2] * form.shape[form.rank - 1];
        form = (struct array_form){form.type, .rank = 2, .shape = {count / columns, columns}};
    }
    TRY(write_text_array(&form, output->parts[1].data, text_separator(output->path), &save->text,
                         &output->parts[1].size, error));
    output->parts[1].data = save->text;
    return GCNSIM_OK;
}

gcnsim_status write_saves(struct saves *saves, gcnsim_error *error) {
    for (size_t i = 0; i < saves->count; i++) {
        if (saves->items[i].argument->kind == ARGUMENT_IMAGE)
            TRY(encode_image(&saves->items[i], &saves->outputs[i], error));
        if (text_separator(saves->outputs[i].path))
            TRY(encode_text(&saves->items[i], &saves->outputs[i], error));
    }
    return write_outputs(saves->outputs, saves->count, error);
}

void free_saves(struct saves *saves) {
    for (size_t i = 0; i < saves->count; i++) {
        free_output(&saves->outputs[i]);
        free(saves->items[i].image_bytes);
        free(saves->items[i].text);
    }
    free(saves->outputs);
    free(saves->items);
}
