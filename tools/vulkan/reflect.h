// Reflection of SPIR-V, through SPIRV-Cross.
#ifndef VULKAN_REFLECT_H
#define VULKAN_REFLECT_H

#include "host/spirv/reflection.h"

// `name` and `stage` choose among entry points; "" and GCNSIM_STAGE_UNKNOWN match any. The caller frees the
// variables and the types, even if this fails.
gcnsim_status reflect(const uint32_t *words, size_t count, const char *name, gcnsim_stage stage,
                      struct reflection *reflection, gcnsim_error *error);

#endif
