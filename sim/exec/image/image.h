// Image ops. Each instruction is one op, which goes lane by lane.
#ifndef SIM_EXEC_IMAGE_IMAGE_H
#define SIM_EXEC_IMAGE_IMAGE_H

#include "sim/effects/image_address.h"
#include "sim/exec/image/view.h"
#include "sim/exec/memory/access.h"
#include "sim/exec/memory/components.h"

enum { SAMPLER_SOURCE = SOFFSET_SOURCE };

// What an image op's `access` points to.
struct image_access {
    struct access access;
    bool has_sampler;
    unsigned traits;
    unsigned mask; // dmask
    struct component_rows data;
    unsigned status_slot; // of the VGPR that tfe adds to a result, or 0
};

// One execution of an op.
struct image_job {
    struct wave *wave;
    struct op *op;
    const struct image_access *access;
    struct view_cache *cache;
    const struct image_view *view;
    const struct address_plan *plan;
    uint64_t lanes;
    struct fault fault;
    uint32_t results[WAVE_LANES][MAX_COMPONENTS]; // written to VGPRs last, since they may overlap the address
};

// job.c

op_handler run_image_op;

static inline const uint32_t *sampler_of(const struct image_job *job) {
    return &job->wave->registers[job->op->sources[SAMPLER_SOURCE].slot];
}

// Returns value `index` of the part of a lane's address that starts at VGPR `first` of the operand.
static inline uint32_t address_value(const struct image_job *job, unsigned first, unsigned index,
                                     unsigned lane, bool is_half) {
    unsigned slot =
        job->op->sources[ADDRESS_SOURCE].slot + (first + (is_half ? index / 2 : index)) * WAVE_LANES;
    uint32_t dword = job->wave->registers[(slot < SLOT_FIRST_AGPR ? slot : SLOT_FIRST_VGPR) + lane];
    return is_half ? dword >> 16 * (index % 2) & 0xffff : dword;
}

// Copies a texel to or from memory. After a fault, `bytes` is as it was.
void move_texel(struct image_job *job, unsigned lane, uint64_t address, uint8_t *bytes, bool is_write);

// access_image runs the instructions without a sampler, and sample_image those with one. They return the same
// statuses as decode_image.
gcnsim_status access_image(struct image_job *job, gcnsim_error *error);
gcnsim_status sample_image(struct image_job *job, gcnsim_error *error);

#endif
