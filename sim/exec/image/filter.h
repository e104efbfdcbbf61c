// Filtering: finds and blends the texels around a point in one level of an image.
#ifndef SIM_EXEC_IMAGE_FILTER_H
#define SIM_EXEC_IMAGE_FILTER_H

#include "sim/exec/image/image.h"

// A sampler, as it applies to one instruction and image.
struct sampling {
    gcnsim_address_mode modes[3];
    uint32_t border[MAX_COMPONENTS];
    unsigned outcomes; // the outcomes of a depth comparison that give 1
    enum reduction reduction;
    bool is_unnormalized, truncates, crosses_edges;
    bool mag_is_linear, min_is_linear;
    unsigned z_filter;
    gcnsim_mip_filter mip_filter;
    double min_lod, max_lod, bias;
};

// The point that one lane samples.
struct probe {
    unsigned lane;
    double at[3]; // on a cube, within the face
    int offsets[3];
    uint32_t layer; // for a cube, the layer of its first face
    unsigned face;
    float reference;
};

// A weighted sum of texels, with the components in memory order.
struct blend {
    unsigned count;
    uint32_t first[MAX_COMPONENTS]; // a single texel is returned bit for bit
    double values[MAX_COMPONENTS];
};

void blend_level(struct image_job *job, const struct sampling *sampling, const struct probe *probe,
                 unsigned level, bool is_linear, double weight, struct blend *blend);
void finish_blend(const struct blend *blend, uint32_t components[MAX_COMPONENTS]);

// The four texels that a bilinear filter would take, row by row.
void gather_level(struct image_job *job, const struct sampling *sampling, const struct probe *probe,
                  unsigned level, uint32_t texels[4][MAX_COMPONENTS]);

#endif
