#include "host/arguments/image_argument.h"

#include "host/base/failure.h"

#include <string.h>

enum { LARGEST_ASSUMED_SIDE = 16384, MOST_ASSUMED_TEXELS = 4 << 20, LARGEST_SIDE_BEYOND_GRID = 64 };

// An image that no kernel reads may have any target's layout.
#define ANY_TARGET "gfx900"

struct image_type {
    const char *name; // the start of the OpenCL type's name
    gcnsim_image_kind kind;
    unsigned size_count;
    bool is_buffer;
};

// NULL if the metadata does not say.
static const struct image_type *type_of(const struct argument *argument) {
    static const struct image_type types[] = {
        {"image1d_buffer", GCNSIM_IMAGE_1D, 1, true}, {"image1d_array", GCNSIM_IMAGE_1D_ARRAY, 2, false},
        {"image1d", GCNSIM_IMAGE_1D, 1, false},       {"image2d_array", GCNSIM_IMAGE_2D_ARRAY, 3, false},
        {"image2d", GCNSIM_IMAGE_2D, 2, false},       {"image3d", GCNSIM_IMAGE_3D, 3, false},
    };
    const char *name = argument->parameter ? argument->parameter->type_name : NULL;
    for (size_t i = 0; name && i < COUNT_OF(types); i++)
        if (strstr(name, types[i].name))
            return &types[i];
    return NULL;
}

static bool starts_with_word(const char *spec, const char *word) {
    return strcspn(spec, ":") == strlen(word) && !strncasecmp(spec, word, strlen(word));
}

bool is_image_spec(const struct argument *argument, const char *spec) {
    if (starts_with_word(spec, "image"))
        return true;
    if (argument->parameter)
        return *spec == '@' && argument->parameter->kind == GCNSIM_PARAMETER_IMAGE;
    return !argument->target && *spec == '@' && has_ending(spec, ".png");
}

bool is_sampler_spec(const char *spec) {
    return starts_with_word(spec, "sampler");
}

// Code that is not OpenCL's may take a descriptor through a plain pointer, or by value.
static gcnsim_status pass_descriptor(gcnsim_simulator *simulator, struct argument *argument,
                                     gcnsim_parameter_kind kind, const uint32_t *object, size_t object_size,
                                     size_t descriptor_size, gcnsim_error *error) {
    const gcnsim_parameter *parameter = argument->parameter;
    bool is_by_value =
        parameter && parameter->kind == GCNSIM_PARAMETER_VALUE && parameter->size == descriptor_size;
    if (!is_by_value && !(parameter && parameter->kind == kind && parameter->size == sizeof(uint64_t)))
        TRY(check_takes_pointer(
            argument, kind == GCNSIM_PARAMETER_IMAGE ? "this is an image" : "this is a sampler", error));
    gcnsim_buffer memory = {0};
    if (!is_by_value) {
        char label[sizeof(struct label) + 32];
        snprintf(label, sizeof label, "the descriptor of '%s'", argument_name(argument).text);
        TRY(gcnsim_allocate(simulator, object_size, label, &memory, error));
        memcpy(memory.data, object, object_size);
        argument->descriptor = memory;
    }
    argument->size = is_by_value ? descriptor_size : sizeof memory.address;
    argument->bytes = allocate(argument->size, 1);
    memcpy(argument->bytes, is_by_value ? (const void *)object : &memory.address, argument->size);
    argument->kind = kind == GCNSIM_PARAMETER_IMAGE ? ARGUMENT_IMAGE : ARGUMENT_SAMPLER;
    return GCNSIM_OK;
}

gcnsim_status copy_image_texels(gcnsim_simulator *simulator, const struct argument *argument,
                                gcnsim_buffer *texels, gcnsim_error *error) {
    TRY(gcnsim_allocate(simulator, packed_texture_size(&argument->texture), "an image's texels", texels,
                        error));
    pack_texture(&argument->texture, texels->data);
    return GCNSIM_OK;
}

gcnsim_status make_image_argument(gcnsim_simulator *simulator, const char *spec, struct argument *argument,
                                  gcnsim_error *error) {
    const struct image_type *type = type_of(argument);
    if (type && strstr(argument->parameter->type_name, "msaa")) {
        refuse(error, "multisampled images are not supported");
        return GCNSIM_UNSUPPORTED;
    }
    char label[sizeof(struct label) + 16];
    snprintf(label, sizeof label, "image '%s'", argument_name(argument).text);
    struct texture_request request = {.simulator = simulator,
                                      .target = argument->target ? argument->target : ANY_TARGET,
                                      .label = label,
                                      .seed = argument->index,
                                      .has_kind = type,
                                      .kind = type ? type->kind : GCNSIM_IMAGE_2D};
    struct texture *texture = &argument->texture;
    TRY(make_texture(&request, spec, texture, error));
    if (type && texture->image.kind != type->kind)
        return refuse(error, "the kernel takes another kind of image; leave the kind out");
    argument->form = texture_form(texture);
    if (!argument->target) {
        argument->kind = ARGUMENT_BUFFER;
        return copy_image_texels(simulator, argument, &argument->buffer, error);
    }
    uint32_t object[GCNSIM_OPENCL_IMAGE_DWORDS];
    TRY(gcnsim_opencl_image(argument->target, &texture->image, type && type->is_buffer,
                            texture->buffer.address, object, error));
    return pass_descriptor(simulator, argument, GCNSIM_PARAMETER_IMAGE, object, sizeof object,
                           sizeof texture->descriptor, error);
}

gcnsim_status make_sampler_argument(gcnsim_simulator *simulator, const char *spec, struct argument *argument,
                                    gcnsim_error *error) {
    if (!argument->target)
        return refuse(error, "a sampler can only be a kernel's argument");
    gcnsim_sampler sampler;
    TRY(parse_sampler(spec, &sampler, error));
    sampler.is_for_opencl = !argument->parameter || argument->parameter->kind == GCNSIM_PARAMETER_SAMPLER;
    uint32_t descriptor[GCNSIM_SAMPLER_DESCRIPTOR_DWORDS];
    TRY(gcnsim_sampler_descriptor(argument->target, &sampler, descriptor, error));
    return pass_descriptor(simulator, argument, GCNSIM_PARAMETER_SAMPLER, descriptor, sizeof descriptor,
                           sizeof descriptor, error);
}

// The default sampler takes unnormalized coordinates, since most kernels pass it their work-item ids.
gcnsim_status assume_image_or_sampler(gcnsim_simulator *simulator, struct argument *argument,
                                      const uint32_t grid[3], gcnsim_error *error) {
    if (argument->parameter->kind == GCNSIM_PARAMETER_SAMPLER) {
        snprintf(argument->assumed, sizeof argument->assumed, "sampler:nearest,clamp,unnormalized");
        return make_argument(simulator, argument->assumed, argument, error);
    }
    const struct image_type *type = type_of(argument);
    char sizes[40] = "";
    for (unsigned axis = 0, room = MOST_ASSUMED_TEXELS; axis < (type ? type->size_count : 2); axis++) {
        uint32_t size = grid[axis] > 1 ? grid[axis] : min_u64(grid[0], LARGEST_SIDE_BEYOND_GRID);
        size = min_u64(min_u64(size, LARGEST_ASSUMED_SIDE >> (axis > 0)), room);
        room /= size;
        snprintf(sizes + strlen(sizes), sizeof sizes - strlen(sizes), "%s%u", axis ? "," : "", size);
    }
    snprintf(argument->assumed, sizeof argument->assumed, "image:rgba32f:%s:%s", sizes,
             argument->parameter->read_only ? "iota" : "zeros");
    return make_argument(simulator, argument->assumed, argument, error);
}
