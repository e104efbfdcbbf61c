// A shader's images, texel buffers and samplers.
#include "host/shader/module/steps.h"

#include "host/data/values.h"

#include <string.h>

enum { CUBE_FACES = 6 };

const char *name_image_kind(gcnsim_image_kind kind) {
    static const char *const names[] = {[GCNSIM_IMAGE_2D] = "2d",
                                        [GCNSIM_IMAGE_1D] = "1d",
                                        [GCNSIM_IMAGE_3D] = "3d",
                                        [GCNSIM_IMAGE_1D_ARRAY] = "1darray",
                                        [GCNSIM_IMAGE_2D_ARRAY] = "2darray",
                                        [GCNSIM_IMAGE_CUBE] = "cube"};
    return names[kind];
}

static bool is_texel_buffer(enum variable_kind kind) {
    return kind == VARIABLE_UNIFORM_TEXELS || kind == VARIABLE_STORAGE_TEXELS;
}

static struct label label_image(const struct instance *instance) {
    struct label label;
    snprintf(label.text, sizeof label.text, "image '%.140s'", name_instance(instance).text);
    return label;
}

static gcnsim_status check_image(const struct instance *instance, const gcnsim_image *image,
                                 gcnsim_error *error) {
    const struct spirv_variable *variable = instance->variable;
    struct label name = name_instance(instance);
    bool reads_integers = !type_is_float(common_type(&instance->field));
    if (image->kind != variable->image_kind)
        return refuse(error, "the image is %s, but %s is %s; leave the kind out",
                      name_image_kind(image->kind), name.text, name_image_kind(variable->image_kind));
    if (image->kind == GCNSIM_IMAGE_CUBE && !variable->is_cube_array && image->slices != CUBE_FACES)
        return refuse(error, "the image has %u faces, but %s is one cube", image->slices, name.text);
    if (*variable->format && strcmp(variable->format, image->format->name) != 0)
        return refuse(error, "the image is %s, but the shader declares %s as %s; leave the format out",
                      image->format->name, name.text, variable->format);
    if (reads_integers != image->format->is_integer)
        return refuse(error, "%s holds %s, but the shader reads %s from %s", image->format->name,
                      reads_integers ? "floats" : "integers", reads_integers ? "integers" : "floats",
                      name.text);
    if (image->levels > 1 && (variable->kind == VARIABLE_STORAGE_IMAGE || is_texel_buffer(variable->kind)))
        return refuse(error, "%s is a %s, which has one level", name.text,
                      name_variable_kind(variable->kind));
    return GCNSIM_OK;
}

gcnsim_status give_image(struct module_stage *stage, const struct instance *instance, const char *spec,
                         gcnsim_error *error) {
    struct texture *texture = &slot_of(stage, instance)->texture;
    struct label label = label_image(instance);
    struct texture_request request = {.simulator = stage->memory->simulator,
                                      .target = stage->request.target,
                                      .label = label.text,
                                      .seed = seed_of(label.text),
                                      .has_kind = true,
                                      .kind = instance->variable->image_kind};
    if (*instance->variable->format)
        TRY(gcnsim_find_format(instance->variable->format, &request.format, error));
    TRY(make_texture(&request, spec, texture, error));
    return check_image(instance, &texture->image, error);
}

gcnsim_status give_sampler(struct module_stage *stage, const struct instance *instance, const char *spec,
                           gcnsim_error *error) {
    struct slot *slot = slot_of(stage, instance);
    slot->has_sampler = true;
    TRY(parse_sampler(spec, &slot->sampler, error));
    if (instance->variable->is_shadow && slot->sampler.compare == GCNSIM_COMPARE_NEVER &&
        !strcasestr(spec, "compare="))
        return refuse(error, "%s is a shadow sampler, so it needs a comparison, such as compare=less",
                      name_instance(instance).text);
    return GCNSIM_OK;
}

// A storage image gets a texel for each work-item.
static struct label default_image(const struct instance *instance, const uint32_t grid[3]) {
    enum { SIDE = 64, LARGEST_SIDE = 2048, LARGEST_3D_SIDE = 256, LAYERS = 4 };
    const struct spirv_variable *variable = instance->variable;
    gcnsim_image_kind kind = variable->image_kind;
    gcnsim_type type = common_type(&instance->field);
    bool is_sampled = variable->kind == VARIABLE_TEXTURE || variable->kind == VARIABLE_SAMPLED_IMAGE;
    const char *format = *variable->format      ? variable->format
                         : !type_is_float(type) ? (*type_name(type) == 'i' ? "rgba8i" : "rgba8ui")
                         : variable->is_shadow  ? "r16"
                         : is_sampled           ? "rgba8"
                                                : "rgba32f";
    uint32_t sizes[3] = {SIDE, SIDE, LAYERS};
    for (unsigned axis = 0; axis < 3; axis++)
        if (!is_sampled && grid[axis] > 1)
            sizes[axis] = (uint32_t)min_u64(grid[axis], has_slices(kind) ? LARGEST_3D_SIDE : LARGEST_SIDE);
    if (kind == GCNSIM_IMAGE_CUBE)
        memcpy(sizes, (uint32_t[]){sizes[0], sizes[0], CUBE_FACES}, sizeof sizes);
    struct label spec;
    int length = snprintf(spec.text, sizeof spec.text, "image:%s:%u", format, sizes[0]);
    for (int axis = 1; axis < 1 + has_rows(kind) + has_slices(kind); axis++)
        length += snprintf(spec.text + length, sizeof spec.text - (size_t)length, ",%u", sizes[axis]);
    snprintf(spec.text + length, sizeof spec.text - (size_t)length, ":%s",
             is_sampled               ? "mips:random"
             : variable->is_read_only ? "random"
                                      : "zeros");
    return spec;
}

static bool has_shadow_images(const struct module_stage *stage) {
    for (size_t i = 0; i < stage->instances.count; i++)
        if (stage->instances.items[i].variable->is_shadow)
            return true;
    return false;
}

static void note(struct words *assumptions, const struct instance *instance, const char *part,
                 const char *spec) {
    if (instance->variable->is_used)
        add_word(assumptions, "%s%s = %s", name_instance(instance).text, part, spec);
}

// A sampler of its own may serve any image, so it filters only if none holds integers.
static bool may_filter(const struct module_stage *stage, const struct instance *sampler) {
    for (const struct instance *image = stage->instances.items;
         image < stage->instances.items + stage->instances.count; image++) {
        bool may_serve = image->slot == sampler->slot || (sampler->variable->kind == VARIABLE_SAMPLER &&
                                                          image->variable->kind == VARIABLE_SAMPLED_IMAGE);
        if (may_serve && has_texels(image->variable->kind) && !type_is_float(common_type(&image->field)))
            return false;
    }
    return true;
}

gcnsim_status assume_image(struct module_stage *stage, const struct instance *instance,
                           const uint32_t grid[3], struct words *assumptions, gcnsim_error *error) {
    const struct slot *slot = slot_of(stage, instance);
    enum variable_kind kind = instance->variable->kind;
    struct label spec;
    if (has_texels(kind) && !slot->texture.buffer.data) {
        spec = default_image(instance, grid);
        note(assumptions, instance, "", spec.text);
        TRY(give_image(stage, instance, spec.text, error));
    }
    if ((kind != VARIABLE_TEXTURE && kind != VARIABLE_SAMPLER) || slot->has_sampler)
        return GCNSIM_OK;
    bool compares = instance->variable->is_shadow || (kind == VARIABLE_SAMPLER && has_shadow_images(stage));
    snprintf(spec.text, sizeof spec.text, "sampler:%s,repeat%s",
             may_filter(stage, instance) ? "linear" : "nearest", compares ? ",compare=less_equal" : "");
    note(assumptions, instance, kind == VARIABLE_TEXTURE ? ".sampler" : "", spec.text);
    return give_sampler(stage, instance, spec.text, error);
}

gcnsim_status adopt_layout(const struct module_stage *stage, const struct instance *instance,
                           const gcnsim_image_layout *layout, gcnsim_error *error) {
    struct texture *texture = &slot_of(stage, instance)->texture, moved = *texture;
    moved.buffer.size = moved.layout.size = layout->size;
    TRY(allocate_data(stage->memory, moved.buffer.size, &moved.buffer.data, error));
    for (unsigned i = 0; i < moved.layout.level_count; i++) {
        gcnsim_image_level *level = &moved.layout.levels[i];
        level->offset = layout->levels[i].offset;
        level->row_pitch = layout->levels[i].row_pitch;
        level->slice_pitch = layout->levels[i].slice_pitch;
        for (uint32_t z = 0; z < level->slices; z++)
            for (uint32_t y = 0; y < level->height; y++)
                memcpy(texel_at(&moved, i, 0, y, z), texel_at(texture, i, 0, y, z),
                       (size_t)level->width * moved.image.format->size);
    }
    TRY(gcnsim_free(stage->memory->simulator, texture->buffer.address, error));
    *texture = moved;
    return gcnsim_map(stage->memory->simulator, &texture->buffer, label_image(instance).text, error);
}
