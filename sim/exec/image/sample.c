// The image instructions with a sampler: from addresses to a level of detail, and on to the filter.
#include "sim/exec/image/cube.h"
#include "sim/exec/image/filter.h"
#include "sim/format/scalar_float.h"
#include "sim/support/error.h"

enum { QUAD_LANES = 4, FACE_IDS_PER_CUBE = 8, OFFSET_BITS = 6, LOD_BIAS_BITS = 14 };

static bool has_explicit_lod(const struct image_job *job) {
    // gfx90a has no quads, and ROCm uses its one sample instruction where it would use image_sample_lz.
    return job->access->traits & (TRAIT_LEVEL | TRAIT_LEVEL_ZERO) ||
           !isa_has(dispatch_of(job->wave)->target, FEATURE_GRAPHICS);
}

static struct sampling decode_sampler(const struct image_job *job) {
    const uint32_t *sampler = sampler_of(job);
    const struct image_view *view = job->view;
    struct sampling sampling = {
        .outcomes = sampler_get(sampler, SAMPLER_COMPARE),
        .reduction = sampler_get(sampler, SAMPLER_REDUCTION),
        .is_unnormalized = sampler_get(sampler, SAMPLER_UNNORMALIZED) ||
                           job->access->access.instruction->modifiers[MOD_UNORM],
        .truncates = sampler_get(sampler, SAMPLER_TRUNCATES),
        .crosses_edges = view->type == IMAGE_TYPE_CUBE && !sampler_get(sampler, SAMPLER_CUBE_SEAMS),
        .mag_is_linear = sampler_get(sampler, SAMPLER_MAG_FILTER) & XY_FILTER_LINEAR,
        .min_is_linear = sampler_get(sampler, SAMPLER_MIN_FILTER) & XY_FILTER_LINEAR,
        .z_filter = sampler_get(sampler, SAMPLER_Z_FILTER),
        .mip_filter = sampler_get(sampler, SAMPLER_MIP_FILTER),
        .min_lod = (double)sampler_get(sampler, SAMPLER_MIN_LOD) / LOD_ONE,
        .max_lod = (double)sampler_get(sampler, SAMPLER_MAX_LOD) / LOD_ONE,
        .bias = (double)sign_extend(sampler_get(sampler, SAMPLER_LOD_BIAS), LOD_BIAS_BITS) / LOD_ONE,
    };
    for (unsigned axis = 0; axis < 3; axis++)
        sampling.modes[axis] = axis < job->plan->dimensions && !sampling.crosses_edges
                                   ? select_of(sampler_get(sampler, SAMPLER_ADDRESS_MODES), axis)
                                   : GCNSIM_ADDRESS_CLAMP;
    gcnsim_border border = sampler_get(sampler, SAMPLER_BORDER);
    for (unsigned i = 0; i < MAX_COMPONENTS; i++)
        if (border == GCNSIM_BORDER_WHITE || (border == GCNSIM_BORDER_BLACK && i == view->border_alpha))
            sampling.border[i] = format_one(&view->format);
    return sampling;
}

static bool is_anisotropic(const struct image_job *job) {
    const uint32_t *sampler = sampler_of(job);
    unsigned filters = sampler_get(sampler, SAMPLER_MAG_FILTER) | sampler_get(sampler, SAMPLER_MIN_FILTER);
    bool is_overridden = dispatch_of(job->wave)->target->generation >= ISA_GFX8 &&
                         sampler_get(sampler, SAMPLER_ANISOTROPY_NEEDS_MIPS) && job->view->level_count == 1;
    return filters & XY_FILTER_ANISOTROPIC && sampler_get(sampler, SAMPLER_MAX_ANISOTROPY) &&
           !is_overridden && !has_explicit_lod(job);
}

static bool blends_texels(const struct image_job *job, const struct sampling *sampling) {
    return !(job->access->traits & (TRAIT_GATHER | TRAIT_GET_LOD)) &&
           (sampling->mag_is_linear || sampling->min_is_linear ||
            (sampling->z_filter == Z_FILTER_LINEAR && job->view->type == IMAGE_TYPE_3D) ||
            (sampling->mip_filter == GCNSIM_MIP_LINEAR && job->view->level_count > 1));
}

// Whether the sampler trades quality for speed. Those fields have an effect only if the image sets PERF_MOD.
static bool trades_quality(const struct image_job *job, const struct sampling *sampling) {
    const uint32_t *sampler = sampler_of(job);
    bool for_levels = sampler_get(sampler, SAMPLER_SECOND_LOD_BIAS) ||
                      (sampler_get(sampler, SAMPLER_PERF_MIP) && sampling->mip_filter == GCNSIM_MIP_LINEAR);
    bool for_slices = sampler_get(sampler, SAMPLER_PERF_Z) && blends_texels(job, sampling);
    return image_get(job->cache->resource, IMAGE_PERF_MODULATION) &&
           ((for_levels && job->view->level_count > 1) || (for_slices && job->view->type == IMAGE_TYPE_3D));
}

// Whether a limit on the LOD lies between two levels. Only then does it matter whether hardware picks the
// nearest level before or after it clamps.
static bool clamps_between_levels(const struct image_job *job, const struct sampling *sampling) {
    unsigned last = job->view->level_count - 1;
    return sampling->mip_filter == GCNSIM_MIP_NEAREST && last &&
           (job->access->traits & TRAIT_MIN_LOD || fmod(sampling->min_lod, 1) > 0 ||
            fmod(fmin(sampling->max_lod, last), 1) > 0 || fmod(job->view->min_lod, 1) > 0);
}

// Returns the part of the request that gcnsim does not model, or NULL.
static const char *unmodelled_part(const struct image_job *job, const struct sampling *sampling) {
    const uint32_t *sampler = sampler_of(job);
    unsigned traits = job->access->traits;
    bool may_reach_border =
        (sampling->modes[0] | sampling->modes[1] | sampling->modes[2]) >= GCNSIM_ADDRESS_HALF_BORDER;
    if (is_anisotropic(job))
        return "the sampler asks for anisotropic filtering";
    if (may_reach_border && sampler_get(sampler, SAMPLER_BORDER) == BORDER_FROM_TABLE)
        return "the sampler takes its border colour from the driver's table";
    if (sampler_get(sampler, SAMPLER_MOTION_COMPENSATION))
        return "the sampler sets MC_COORD_TRUNC";
    if (trades_quality(job, sampling))
        return "the sampler sets PERF_MIP, PERF_Z or LOD_BIAS_SEC, whose effect is not documented";
    if (sampler_get(sampler, SAMPLER_ROUNDS_BEFORE_CLAMP) && clamps_between_levels(job, sampling))
        return "the sampler sets MIP_POINT_PRECLAMP, with a limit between two levels";
    if (sampling->reduction > REDUCTION_MAX || sampling->z_filter > Z_FILTER_LINEAR ||
        sampling->mip_filter > GCNSIM_MIP_LINEAR)
        return "the sampler has a filter that is not documented";
    if (format_is_integer(&job->view->format) && (traits & TRAIT_COMPARE || blends_texels(job, sampling)))
        return "the image holds integers, for which linear filters and comparisons are not defined";
    if (traits & TRAIT_GATHER && job->plan->dimensions != 2)
        return "gathers are not defined for 1D and 3D images";
    if (job->view->type == IMAGE_TYPE_CUBE && sampling->is_unnormalized)
        return "unnormalized coordinates are not defined for cubes";
    return NULL;
}

static double real_value(const struct image_job *job, unsigned first, unsigned index, unsigned lane) {
    uint32_t bits = address_value(job, first, index, lane, job->plan->has_halves);
    return job->plan->has_halves ? float_value(bits, 16) : float_from_bits(bits);
}

// Rounds to the nearest index from 0 to `count` - 1.
static uint32_t nearest_index(double value, uint32_t count) {
    return (uint32_t)fmin(fmax(rint(value), 0), count - 1);
}

// Compilers give a cube's face coordinates from 1 to 2, and 8 * layer + face.
static struct probe probe_of(const struct image_job *job, const struct sampling *sampling, unsigned lane) {
    const struct address_plan *plan = job->plan;
    const struct image_view *view = job->view;
    struct probe probe = {.lane = lane};
    for (unsigned i = 0; i < plan->dimensions; i++) {
        probe.at[i] = real_value(job, plan->body, i, lane) - (view->type == IMAGE_TYPE_CUBE);
        if (job->access->traits & TRAIT_OFFSET)
            probe.offsets[i] =
                (int)sign_extend(address_value(job, plan->offset, 0, lane, false) >> 8 * i, OFFSET_BITS);
    }
    double slice =
        plan->coordinates > plan->dimensions ? real_value(job, plan->body, plan->dimensions, lane) : 0;
    if (view->type == IMAGE_TYPE_CUBE) {
        uint32_t id = nearest_index(slice, 1U << 24);
        probe.layer =
            (uint32_t)min_u64(id / FACE_IDS_PER_CUBE, view->layer_count / CUBE_FACES - 1) * CUBE_FACES;
        probe.face = (unsigned)min_u64(id % FACE_IDS_PER_CUBE, CUBE_FACES - 1);
    } else if (view->layer_count > 1) {
        probe.layer = nearest_index(sampling->truncates ? floor(slice) : slice, view->layer_count);
    }
    if (job->access->traits & TRAIT_COMPARE)
        probe.reference = float_from_bits(address_value(job, plan->reference, 0, lane, false));
    return probe;
}

// How the coordinates change from one pixel to the next, across and down.
struct slopes {
    double along[2][3];
};

static struct slopes given_slopes(const struct image_job *job, unsigned lane) {
    struct slopes slopes = {0};
    for (unsigned direction = 0; direction < 2; direction++)
        for (unsigned i = 0; i < job->plan->dimensions; i++)
            slopes.along[direction][i] = real_value(job, job->plan->derivatives[direction], i, lane);
    return slopes;
}

// Takes the differences from the quad's first lane to its second and third, even if those lanes are off.
static struct slopes quad_slopes(const struct image_job *job, const struct sampling *sampling,
                                 unsigned first_lane) {
    struct probe first = probe_of(job, sampling, first_lane);
    struct slopes slopes = {0};
    for (unsigned direction = 0; direction < 2; direction++) {
        struct probe other = probe_of(job, sampling, first_lane + 1 + direction);
        project_onto_face(other.face, first.face, other.at);
        for (unsigned i = 0; i < 3; i++)
            slopes.along[direction][i] = other.at[i] - first.at[i];
    }
    return slopes;
}

static double lod_for_slopes(const struct image_job *job, const struct sampling *sampling,
                             struct slopes slopes) {
    const gcnsim_image_level *level = level_of(job->view, 0);
    const uint32_t sizes[3] = {level->width, level->height, level->slices};
    double squares[2] = {0};
    for (unsigned direction = 0; direction < 2; direction++) {
        for (unsigned i = 0; i < 3; i++) {
            double texels = slopes.along[direction][i] * (sampling->is_unnormalized ? 1 : sizes[i]);
            squares[direction] += texels * texels;
        }
    }
    return log2(fmax(squares[0], squares[1])) / 2;
}

// Returns the LOD before any clamp. `quad_lod` is the LOD that the coordinates of the lane's quad imply.
static double biased_lod(const struct image_job *job, const struct sampling *sampling, unsigned lane,
                         double quad_lod) {
    unsigned traits = job->access->traits;
    double lod = traits & TRAIT_LEVEL         ? real_value(job, job->plan->body, job->plan->coordinates, lane)
                 : traits & TRAIT_DERIVATIVES ? lod_for_slopes(job, sampling, given_slopes(job, lane))
                                              : quad_lod;
    return lod + sampling->bias + (traits & TRAIT_BIAS ? real_value(job, job->plan->bias, 0, lane) : 0);
}

static double clamped_lod(const struct image_job *job, const struct sampling *sampling, unsigned lane,
                          double lod) {
    if (job->access->traits & TRAIT_MIN_LOD)
        lod = fmax(lod, real_value(job, job->plan->body, job->plan->coordinates, lane));
    return fmin(fmax(lod, sampling->min_lod), sampling->max_lod);
}

// A result with a fraction asks for a blend of two levels.
static double level_for(const struct image_view *view, gcnsim_mip_filter filter, double lod) {
    double level = fmin(fmax(filter == GCNSIM_MIP_NONE ? 0 : lod, view->min_lod), view->level_count - 1);
    return filter == GCNSIM_MIP_LINEAR ? level
           : filter == GCNSIM_MIP_NONE ? floor(level)
                                       : floor(level + 0.5);
}

static void filter_lane(struct image_job *job, const struct sampling *sampling, const struct probe *probe,
                        double lod) {
    double level = level_for(job->view, sampling->mip_filter, lod);
    unsigned first = (unsigned)level;
    bool is_linear = lod > 0 ? sampling->min_is_linear : sampling->mag_is_linear;
    struct blend blend = {0};
    blend_level(job, sampling, probe, first, is_linear, 1 - (level - first), &blend);
    if (level > first)
        blend_level(job, sampling, probe, first + 1, is_linear, level - first, &blend);
    uint32_t stored[MAX_COMPONENTS];
    finish_blend(&blend, stored);
    select_components(job->view->selects, format_one(&job->view->format), stored, job->results[probe->lane]);
}

// A gather returns the square's texels counterclockwise, from the lower left.
static void gather_lane(struct image_job *job, const struct sampling *sampling, const struct probe *probe,
                        double lod) {
    static const uint8_t order[4] = {2, 3, 1, 0};
    gcnsim_mip_filter filter = sampling->mip_filter == GCNSIM_MIP_NONE ? GCNSIM_MIP_NONE : GCNSIM_MIP_NEAREST;
    uint32_t texels[4][MAX_COMPONENTS] = {0}, seen[MAX_COMPONENTS];
    gather_level(job, sampling, probe, (unsigned)level_for(job->view, filter, lod), texels);
    for (unsigned i = 0; i < 4; i++) {
        select_components(job->view->selects, format_one(&job->view->format), texels[order[i]], seen);
        job->results[probe->lane][i] = seen[__builtin_ctz(job->access->mask)];
    }
}

static void sample_lane(struct image_job *job, const struct sampling *sampling, unsigned lane,
                        double quad_lod) {
    double raw_lod = biased_lod(job, sampling, lane, quad_lod),
           lod = clamped_lod(job, sampling, lane, raw_lod);
    if (job->access->traits & TRAIT_GET_LOD) {
        job->results[lane][0] = bits_from_float((float)level_for(job->view, sampling->mip_filter, lod));
        job->results[lane][1] = bits_from_float((float)raw_lod);
        return;
    }
    struct probe probe = probe_of(job, sampling, lane);
    if (job->access->traits & TRAIT_GATHER)
        gather_lane(job, sampling, &probe, lod);
    else
        filter_lane(job, sampling, &probe, lod);
}

static bool depends_on_lod(const struct image_job *job, const struct sampling *sampling) {
    return job->access->traits & TRAIT_GET_LOD || sampling->min_is_linear != sampling->mag_is_linear ||
           (job->view->level_count > 1 && sampling->mip_filter != GCNSIM_MIP_NONE);
}

gcnsim_status sample_image(struct image_job *job, gcnsim_error *error) {
    struct sampling sampling = decode_sampler(job);
    const char *unmodelled = unmodelled_part(job, &sampling);
    if (unmodelled)
        return fail(error, GCNSIM_UNSUPPORTED, "%s", unmodelled);
    bool uses_quads = !has_explicit_lod(job) && !(job->access->traits & TRAIT_DERIVATIVES);
    job->wave->worker->log.used_derivatives = uses_quads && depends_on_lod(job, &sampling);
    for (unsigned first = 0; first < WAVE_LANES; first += QUAD_LANES) {
        uint64_t lanes = job->lanes & low_bits(QUAD_LANES) << first;
        double quad_lod =
            lanes && uses_quads ? lod_for_slopes(job, &sampling, quad_slopes(job, &sampling, first)) : 0;
        FOR_EACH_LANE (lane, lanes)
            sample_lane(job, &sampling, (unsigned)lane, quad_lod);
    }
    return GCNSIM_OK;
}
