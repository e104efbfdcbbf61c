// OpenCL's image and sampler arguments. The kernel gets the address of a descriptor.
#ifndef HOST_ARGUMENTS_IMAGE_ARGUMENT_H
#define HOST_ARGUMENTS_IMAGE_ARGUMENT_H

#include "host/arguments/argument.h"

// Whether the SPEC is for make_image_argument. That is also any SPEC that only an image could have meant.
bool is_image_spec(const struct argument *argument, const char *spec);
bool is_sampler_spec(const char *spec);

// An argument without a target belongs to no kernel, and becomes a buffer that holds the image's texels.
gcnsim_status make_image_argument(gcnsim_simulator *simulator, const char *spec, struct argument *argument,
                                  gcnsim_error *error);
gcnsim_status make_sampler_argument(gcnsim_simulator *simulator, const char *spec, struct argument *argument,
                                    gcnsim_error *error);

// An image gets a texel for each work-item.
gcnsim_status assume_image_or_sampler(gcnsim_simulator *simulator, struct argument *argument,
                                      const uint32_t grid[3], gcnsim_error *error);

// Allocates a buffer, and packs the first level into it as the argument's `form` says.
gcnsim_status copy_image_texels(gcnsim_simulator *simulator, const struct argument *argument,
                                gcnsim_buffer *texels, gcnsim_error *error);

#endif
