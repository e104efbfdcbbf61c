// The files that texels come from: pictures, NumPy arrays, text and raw bytes.
#include "host/base/failure.h"
#include "host/data/array_file.h"
#include "host/image/texture_spec.h"

#include <string.h>

static gcnsim_status allocate_texels(struct texel_file *texels, size_t size, gcnsim_error *error) {
    if (size > MAX_TEXTURE_SIZE)
        return refuse(error, "it gives %zu bytes of texels; the most is %d", size, MAX_TEXTURE_SIZE);
    texels->size = size;
    texels->texels = malloc(size + 1);
    return texels->texels ? GCNSIM_OK : refuse(error, "out of memory for %zu bytes of texels", size);
}

static bool is_named_as_picture(const char *name) {
    static const char *const endings[] = {".png", ".jpg", ".jpeg", ".bmp",  ".gif", ".tga",
                                          ".ppm", ".dds", ".ktx",  ".ktx2", ".exr", ".hdr"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (has_ending(name, endings[i]))
            return true;
    return false;
}

static gcnsim_status read_array(struct file *file, struct array_file *array, struct texel_file *texels,
                                gcnsim_error *error) {
    TRY(examine_array_file(file, array, error));
    if (array->kind != ARRAY_RAW)
        texels->form = array->form;
    texels->is_text = array->kind == ARRAY_TEXT;
    TRY(allocate_texels(texels, array->size, error));
    return read_array_file(file, array, texels->texels, error);
}

static gcnsim_status read_content(struct file *file, const gcnsim_format *format, struct texel_file *texels,
                                  gcnsim_error *error) {
    TRY(map_file(file, error));
    if (is_png(file) || is_named_as_picture(texels->name))
        return decode_picture(file, true, &texels->picture, error);
    bool is_text = text_separator(texels->name);
    if (is_text && !format)
        return refuse(error, "numbers as text need a format, as in image:r32f:@%s", file_name(texels->name));
    struct array_file array = {.path = texels->name,
                               .wanted_type = is_text ? format->type : GCNSIM_TYPE_UNKNOWN};
    gcnsim_status status = read_array(file, &array, texels, error);
    free_array_file(&array);
    return status;
}

static gcnsim_status read_texel_file(const char *folder, const gcnsim_format *format,
                                     struct texel_file *texels, gcnsim_error *error) {
    bool is_relative = folder && *folder && *texels->name != '/';
    char *path = format_text("%s%s%s", is_relative ? folder : "", is_relative ? "/" : "", texels->name);
    struct file file;
    gcnsim_status status = open_file(path, &file, error);
    if (status == GCNSIM_OK && read_content(&file, format, texels, error) != GCNSIM_OK)
        status = refuse(error, "'%s': %s", path, error->message);
    close_file(&file);
    free(path);
    return status;
}

gcnsim_status read_texel_files(char *list, const char *folder, const gcnsim_format *format,
                               struct texel_files *files, gcnsim_error *error) {
    for (char *item = list; item;) {
        LIST_PUSH(*files, ((struct texel_file){.name = item + 1}));
        item = strstr(item, ",@");
        if (item)
            *item++ = '\0';
        TRY(read_texel_file(folder, format, &files->items[files->count - 1], error));
    }
    return GCNSIM_OK;
}

void free_texel_files(struct texel_files *files) {
    for (size_t i = 0; i < files->count; i++) {
        free_picture(&files->items[i].picture);
        free(files->items[i].texels);
    }
    free(files->items);
}

gcnsim_status convert_picture(struct texel_file *file, const gcnsim_format *format, gcnsim_error *error) {
    size_t count = (size_t)file->picture.width * file->picture.height;
    TRY(allocate_texels(file, count * format->size, error));
    convert_texels(picture_format(file->picture.is_deep, format), file->picture.pixels, format, file->texels,
                   count);
    return GCNSIM_OK;
}
