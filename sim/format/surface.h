// Where the texels of a linear image lie, by the rules of AMD's address library as Mesa carries it.
#ifndef SIM_FORMAT_SURFACE_H
#define SIM_FORMAT_SURFACE_H

#include "isa/target.h"

#include <gcnsim/resource.h>

struct surface {
    enum isa_generation generation;
    uint32_t texel_size;
    uint32_t width, height, slices, levels;
    uint32_t pitch; // of the first level, in texels; 0 for the usual one
    bool is_3d;
    bool pads_to_power_of_two; // before gfx9, whether the first level is padded like the others
};

// Returns the alignment of a row, in texels.
uint32_t row_alignment(const struct surface *surface);

void lay_out_surface(const struct surface *surface, gcnsim_image_layout *layout);

#endif
