// Works out what image a SPEC and its files describe, and fills it.
#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/data/generate.h"
#include "host/data/values.h"
#include "host/image/texture_spec.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { CUBE_FACES = 6 };

// Pictures of the first one's size are slices, and a cube may be one picture with its faces in a column.
static void take_size_from_pictures(const struct texel_files *files, struct texture_spec *spec) {
    const struct picture *first = &files->items[0].picture;
    uint32_t slices = 1;
    while (spec->has_kind && has_slices(spec->kind) && slices < files->count &&
           files->items[slices].picture.width == first->width &&
           files->items[slices].picture.height == first->height)
        slices++;
    uint32_t height = first->height;
    if (spec->has_kind && spec->kind == GCNSIM_IMAGE_CUBE && height % first->width == 0) {
        slices *= height / first->width;
        height = first->width;
    }
    bool is_1d_array = spec->has_kind && spec->kind == GCNSIM_IMAGE_1D_ARRAY;
    memcpy(spec->sizes, (uint32_t[]){first->width, is_1d_array ? height * slices : height, slices},
           sizeof spec->sizes);
    spec->size_count = spec->has_kind && has_slices(spec->kind) && !is_1d_array ? 3 : 2;
}

// The last axis holds a texel's values, unless there is only one.
static gcnsim_status take_size_from_array(const struct texel_file *file, struct texture_spec *spec,
                                          gcnsim_error *error) {
    size_t values = spec->format->size / type_size(spec->format->type);
    struct array_form split = file->form, *form = &split;
    // A row of text holds a row of texels.
    if (file->is_text && split.shape[split.rank - 1] % values == 0) {
        split.shape[split.rank - 1] /= values;
        split.shape[split.rank++] = values;
    }
    size_t rank = form->rank - (form->rank > 1 && form->shape[form->rank - 1] == values);
    if (!rank || rank > 3 || (rank == form->rank && values > 1))
        return refuse(error,
                      "the array's shape does not give a size: it must end in the %zu value%s of a texel",
                      values, plural(values));
    for (spec->size_count = 0; spec->size_count < rank; spec->size_count++) {
        uint64_t size = form->shape[rank - 1 - spec->size_count];
        spec->sizes[spec->size_count] = size < UINT32_MAX ? (uint32_t)size : UINT32_MAX;
    }
    return GCNSIM_OK;
}

static gcnsim_status complete_spec(const struct texel_files *files, struct texture_spec *spec,
                                   gcnsim_error *error) {
    const struct texel_file *first = files->count ? &files->items[0] : NULL;
    if (first && first->picture.pixels) {
        if (!spec->format)
            spec->format = picture_format(first->picture.is_deep, NULL);
        if (!spec->size_count)
            take_size_from_pictures(files, spec);
    }
    if (first && first->form.type && spec->format && !spec->size_count)
        TRY(take_size_from_array(first, spec, error));
    if (!spec->format || !spec->size_count)
        return refuse(error, "an image needs a picture, or a format and a size, such as image:@wall.png or "
                             "image:rgba32f:4,4:@texels.bin");
    return GCNSIM_OK;
}

// A 1D array's second number counts its layers.
static gcnsim_image image_from(const struct texture_spec *spec) {
    static const gcnsim_image_kind kinds[] = {GCNSIM_IMAGE_1D, GCNSIM_IMAGE_2D, GCNSIM_IMAGE_3D};
    gcnsim_image image = {
        spec->has_kind ? spec->kind : kinds[spec->size_count - 1], spec->format, spec->sizes[0], 1, 1, 1, 0};
    if (image.kind == GCNSIM_IMAGE_CUBE) {
        image.height = image.width;
        image.slices = CUBE_FACES;
    }
    if (spec->size_count > 1)
        *(spec->size_count == 2 && has_slices(image.kind) && !has_rows(image.kind) ? &image.slices
                                                                                   : &image.height) =
            spec->sizes[1];
    if (spec->size_count > 2)
        image.slices = spec->sizes[2];
    if (spec->has_mips)
        image.levels = spec->levels ? spec->levels : gcnsim_full_level_count(&image);
    return image;
}

static gcnsim_status allocate_texture(const struct texture_request *request, struct texture *texture,
                                      gcnsim_error *error) {
    TRY(gcnsim_lay_out_image(request->target, &texture->image, &texture->layout, error));
    if (texture->layout.size > MAX_TEXTURE_SIZE)
        return refuse(error, "the image takes %" PRIu64 " bytes; the most is %d", texture->layout.size,
                      MAX_TEXTURE_SIZE);
    TRY(gcnsim_allocate(request->simulator, texture->layout.size, request->label, &texture->buffer, error));
    // A comparison of two traces can then apply a tolerance.
    if (type_is_float(texture->image.format->type))
        gcnsim_set_element_type(request->simulator, &texture->buffer, texture->image.format->type);
    return gcnsim_image_descriptor(request->target, &texture->image, texture->buffer.address,
                                   texture->descriptor, error);
}

// Returns the packed size in bytes of the first `count` levels.
static size_t size_of_levels(const struct texture *texture, unsigned count) {
    size_t texels = 0;
    for (const gcnsim_image_level *level = texture->layout.levels; count--; level++)
        texels += (size_t)level->width * level->height * level->slices;
    return texels * texture->image.format->size;
}

static gcnsim_status refuse_size(const struct texture *texture, size_t given, size_t unit, const char *noun,
                                 gcnsim_error *error) {
    const gcnsim_image *image = &texture->image;
    refuse(error, "%zu %s%s given, but %u x %u x %u texels of %s take %zu", given / unit, noun,
           plural(given / unit), image->width, image->height, image->slices, image->format->name,
           size_of_levels(texture, 1) / unit);
    if (image->levels > 1)
        refuse(error, "%s, or %zu with all %u levels", error->message,
               size_of_levels(texture, image->levels) / unit, image->levels);
    return GCNSIM_ERROR;
}

// Returns how many levels `size` bytes fill exactly, or 0.
static unsigned levels_in(const struct texture *texture, size_t size) {
    for (unsigned count = 1; count <= texture->image.levels; count++)
        if (size_of_levels(texture, count) == size)
            return count;
    return 0;
}

// The levels that `texels` leaves out are generated.
static void fill_levels(const struct texture *texture, const uint8_t *texels, unsigned given_levels) {
    for (unsigned i = 0; i < given_levels; i++) {
        const gcnsim_image_level *level = &texture->layout.levels[i];
        size_t row_size = (size_t)level->width * texture->image.format->size;
        for (uint32_t z = 0; z < level->slices; z++)
            for (uint32_t y = 0; y < level->height; y++, texels += row_size)
                memcpy(texel_at(texture, i, 0, y, z), texels, row_size);
    }
    for (unsigned i = given_levels; i < texture->image.levels; i++)
        generate_level(texture, i);
}

// An array may join neighbouring axes of the level, as a flat one does, but may not cut it up in another way.
static gcnsim_status check_shape(const struct texel_file *file, const gcnsim_format *format,
                                 const gcnsim_image_level *level, gcnsim_error *error) {
    const struct array_form *form = &file->form;
    uint64_t texel = format->size / type_size(format->type), row = texel * level->width,
             slice = row * level->height;
    uint64_t stride = 1;
    bool fits = true;
    for (size_t axis = form->rank; axis-- > 1;) {
        stride *= form->shape[axis];
        fits &= stride == 1 || stride == texel || stride == row || stride % slice == 0;
    }
    if (fits)
        return GCNSIM_OK;
    char shape[80] = "";
    for (size_t axis = 0, length = 0; axis < form->rank && length < sizeof shape; axis++)
        length += (size_t)snprintf(shape + length, sizeof shape - length, "%s%" PRIu64, axis ? ", " : "",
                                   form->shape[axis]);
    return refuse(error,
                  "'%s' has the shape (%s), but the image has %u row%s of %u texel%s with %" PRIu64
                  " value%s each; a size starts with the width, and may be left out",
                  file->name, shape, level->height, plural(level->height), level->width, plural(level->width),
                  texel, plural(texel));
}

// Checks a file that starts `offset` bytes into the levels, and leaves texels in it.
static gcnsim_status prepare_file(const struct texture *texture, size_t offset, struct texel_file *file,
                                  gcnsim_error *error) {
    const gcnsim_format *format = texture->image.format;
    if (file->form.type &&
        (type_is_float(format->type)
             ? file->form.type != format->type
             : type_size(file->form.type) != type_size(format->type) || type_is_float(file->form.type)))
        return refuse(error, "'%s' holds %s, but %s is made of %s", file->name, type_name(file->form.type),
                      format->name, type_name(format->type));
    unsigned index = 0;
    while (index < texture->image.levels && size_of_levels(texture, index + 1) <= offset)
        index++;
    if (!file->picture.pixels)
        return index < texture->image.levels
                   ? check_shape(file, format, &texture->layout.levels[index], error)
                   : GCNSIM_OK;
    if (index == texture->image.levels)
        return refuse(error, "'%s' is left over; several pictures need mips, array, 3d or cube", file->name);
    const gcnsim_image_level *level = &texture->layout.levels[index];
    if (file->picture.width != level->width || file->picture.height % level->height)
        return refuse(error, "'%s' has %u x %u pixels, but level %u has %u x %u", file->name,
                      file->picture.width, file->picture.height, index, level->width, level->height);
    return convert_picture(file, format, error);
}

static gcnsim_status fill_from_files(const struct texture *texture, const struct texel_files *files,
                                     gcnsim_error *error) {
    size_t size = 0;
    for (size_t i = 0; i < files->count; i++) {
        TRY(prepare_file(texture, size, &files->items[i], error));
        size += files->items[i].size;
    }
    if (!levels_in(texture, size))
        return refuse_size(texture, size, 1, "byte", error);
    uint8_t *texels = malloc(size);
    if (!texels)
        return refuse(error, "out of memory for %zu bytes of texels", size);
    for (size_t i = 0, offset = 0; i < files->count; offset += files->items[i++].size)
        memcpy(texels + offset, files->items[i].texels, files->items[i].size);
    fill_levels(texture, texels, levels_in(texture, size));
    free(texels);
    return GCNSIM_OK;
}

static size_t count_values(const char *list) {
    size_t count = 1;
    for (; *list; list++)
        count += *list == ',';
    return count;
}

// Turns the words into a buffer's recipe. `fill` takes a list, of one value or of one texel.
static gcnsim_status recipe_for(const struct texture *texture, char *source, struct recipe *recipe,
                                size_t *size, gcnsim_error *error) {
    const gcnsim_format *format = texture->image.format;
    size_t value_size = type_size(format->type);
    const char *name = strsep(&source, ":");
    bool is_fill = !strcasecmp(name, "fill"), is_list = !strcasecmp(name, "list");
    *size = packed_texture_size(texture);
    *recipe = (struct recipe){find_generator(is_fill ? "list" : name), format->type,
                              source ? count_values(source) : *size / value_size, source};
    if ((is_fill || is_list) != (source != NULL))
        return refuse(error, source ? "%s takes nothing after it" : "%s needs values after a colon", name);
    if (is_fill && recipe->count != 1 && recipe->count != format->size / value_size)
        return refuse(error, "fill takes one value, or the %zu of a texel", format->size / value_size);
    if (is_list)
        *size = recipe->count * value_size;
    return levels_in(texture, *size) ? GCNSIM_OK : refuse_size(texture, *size, value_size, "value", error);
}

static gcnsim_status fill_from_generator(const struct texture *texture, char *source, uint64_t seed,
                                         gcnsim_error *error) {
    if (!source || !strcasecmp(source, "zeros"))
        return GCNSIM_OK;
    struct recipe recipe;
    size_t size;
    TRY(recipe_for(texture, source, &recipe, &size, error));
    uint8_t *texels = calloc(size, 1);
    if (!texels)
        return refuse(error, "out of memory for %zu bytes of texels", size);
    gcnsim_status status = generate(&recipe, seed, texels, error);
    size_t period = recipe.count * type_size(recipe.type);
    for (size_t i = period; i < size; i++)
        texels[i] = texels[i - period];
    if (status == GCNSIM_OK)
        fill_levels(texture, texels, levels_in(texture, size));
    else
        refuse(error, "%s; texels of %s are given as memory holds them", error->message,
               texture->image.format->name);
    free(texels);
    return status;
}

static gcnsim_status build_texture(const struct texture_request *request, char *text,
                                   struct texel_files *files, struct texture *texture, gcnsim_error *error) {
    struct texture_spec spec;
    TRY(parse_texture_spec(text, &spec, error));
    if (!spec.format)
        spec.format = request->format;
    if (!spec.has_kind) {
        spec.has_kind = request->has_kind;
        spec.kind = request->kind;
    }
    if (spec.source && *spec.source == '@')
        TRY(read_texel_files(spec.source, request->folder, spec.format, files, error));
    TRY(complete_spec(files, &spec, error));
    texture->image = image_from(&spec);
    TRY(allocate_texture(request, texture, error));
    return files->count ? fill_from_files(texture, files, error)
                        : fill_from_generator(texture, spec.source, request->seed, error);
}

gcnsim_status make_texture(const struct texture_request *request, const char *spec, struct texture *texture,
                           gcnsim_error *error) {
    *texture = (struct texture){0};
    char *text = copy_text(spec);
    struct texel_files files = {0};
    gcnsim_status status = build_texture(request, text, &files, texture, error);
    free_texel_files(&files);
    free(text);
    return status;
}
