// Vulkan's names for gcnsim's formats.
#include "vulkan/compiler/compiler.h"

#include "host/data/values.h"

#include <string.h>

// clang-format off
#define FAMILY(bits, suffix, number) \
    {"r" #bits suffix, VK_FORMAT_R##bits##_##number}, \
    {"rg" #bits suffix, VK_FORMAT_R##bits##G##bits##_##number}, \
    {"rgb" #bits suffix, VK_FORMAT_R##bits##G##bits##B##bits##_##number}, \
    {"rgba" #bits suffix, VK_FORMAT_R##bits##G##bits##B##bits##A##bits##_##number}
// clang-format on

static const struct {
    const char *name;
    VkFormat format;
} formats[] = {
    FAMILY(8, "", UNORM),
    FAMILY(8, "snorm", SNORM),
    FAMILY(8, "ui", UINT),
    FAMILY(8, "i", SINT),
    FAMILY(16, "", UNORM),
    FAMILY(16, "snorm", SNORM),
    FAMILY(16, "ui", UINT),
    FAMILY(16, "i", SINT),
    FAMILY(16, "f", SFLOAT),
    FAMILY(32, "ui", UINT),
    FAMILY(32, "i", SINT),
    FAMILY(32, "f", SFLOAT),
    {"bgra8", VK_FORMAT_B8G8R8A8_UNORM},
    {"srgba8", VK_FORMAT_R8G8B8A8_SRGB},
    {"sbgra8", VK_FORMAT_B8G8R8A8_SRGB},
    {"r11g11b10f", VK_FORMAT_B10G11R11_UFLOAT_PACK32},
    {"rgb9e5", VK_FORMAT_E5B9G9R9_UFLOAT_PACK32},
    {"rgb565", VK_FORMAT_R5G6B5_UNORM_PACK16},
    {"rgb5a1", VK_FORMAT_R5G5B5A1_UNORM_PACK16},
    {"rgba4", VK_FORMAT_R4G4B4A4_UNORM_PACK16},
    {"rgb10a2", VK_FORMAT_A2B10G10R10_UNORM_PACK32},
    {"rgb10a2snorm", VK_FORMAT_A2B10G10R10_SNORM_PACK32},
    {"rgb10a2ui", VK_FORMAT_A2B10G10R10_UINT_PACK32},
};

VkFormat find_texel_format(const char *name) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (!strcmp(formats[i].name, name))
            return formats[i].format;
    gcnsim_error error;
    reply_with_failure(refuse(&error, "Vulkan has no images of the format %s", name), &error);
}

VkFormat find_attribute_format(struct radv_attribute attribute) {
    char name[16], kind = *type_name(attribute.type);
    snprintf(name, sizeof name, "%.*s32%s", (int)attribute.components, "rgba",
             kind == 'f'   ? "f"
             : kind == 'i' ? "i"
                           : "ui");
    return find_texel_format(name);
}
