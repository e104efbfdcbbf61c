// The steps from an image's SPEC to its texels.
#ifndef HOST_IMAGE_TEXTURE_SPEC_H
#define HOST_IMAGE_TEXTURE_SPEC_H

#include "host/base/allocate.h"
#include "host/image/texture.h"

enum { MAX_TEXTURE_SIZE = 1 << 30 };

struct texture_spec {
    const gcnsim_format *format; // or NULL
    uint32_t sizes[3];
    unsigned size_count;
    bool has_kind;
    gcnsim_image_kind kind;
    bool has_mips;
    uint32_t levels; // 0 for a whole chain
    char *source;    // files or a generator, or NULL
};

// Cuts `text` up, which must outlive the result.
gcnsim_status parse_texture_spec(char *text, struct texture_spec *spec, gcnsim_error *error);

// What one file holds.
struct texel_file {
    const char *name;
    struct picture picture; // if it is one; otherwise the texels are as memory has them
    struct array_form form; // of a .npy file or text; otherwise its type is unknown
    bool is_text;
    void *texels;
    size_t size;
};

struct texel_files {
    LIST(struct texel_file);
};

// Takes "@FILE,@FILE..." and cuts it up. `format` may be NULL. The result must be freed even if this fails.
gcnsim_status read_texel_files(char *list, const char *folder, const gcnsim_format *format,
                               struct texel_files *files, gcnsim_error *error);
void free_texel_files(struct texel_files *files);

// Turns a picture into texels.
gcnsim_status convert_picture(struct texel_file *file, const gcnsim_format *format, gcnsim_error *error);

// The format that a picture's pixels are taken to have beside texels of `other`, which may be NULL.
const gcnsim_format *picture_format(bool is_deep, const gcnsim_format *other);
// sRGB bytes are taken and given as they are.
void convert_texels(const gcnsim_format *from, const void *source, const gcnsim_format *to, void *result,
                    size_t count);

// Fills a level from the one before it.
void generate_level(const struct texture *texture, unsigned level);

#endif
