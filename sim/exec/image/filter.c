#include "sim/exec/image/filter.h"

#include "sim/exec/image/cube.h"

#include <math.h>

enum { SUBTEXELS = 256, IN_BORDER = -1, ALL_FOUR = 0xf };

// The two texels that a filter blends along one axis: the first, and the weight of the second.
struct span {
    int64_t first;
    double fraction;
};

static double clamped(double value, double least, double most) {
    return value < least ? least : value > most ? most : value;
}

static int64_t modulo(int64_t value, int64_t divisor) {
    int64_t rest = value % divisor;
    return rest < 0 ? rest + divisor : rest;
}

static bool mirrors_once(gcnsim_address_mode mode) {
    return mode & 1 && mode != GCNSIM_ADDRESS_MIRROR;
}

static bool has_half_border(gcnsim_address_mode mode) {
    return mode == GCNSIM_ADDRESS_HALF_BORDER || mode == GCNSIM_ADDRESS_MIRROR_HALF_BORDER;
}

static int64_t wrapped(int64_t index, int64_t size, gcnsim_address_mode mode) {
    if (index >= 0 && index < size)
        return index;
    if (mode == GCNSIM_ADDRESS_REPEAT)
        return modulo(index, size);
    if (mode == GCNSIM_ADDRESS_MIRROR) {
        index = modulo(index, 2 * size);
        return index < size ? index : 2 * size - 1 - index;
    }
    if (mirrors_once(mode) && index < 0)
        index = -1 - index;
    if (index >= 0 && index < size)
        return index;
    if (mode >= GCNSIM_ADDRESS_HALF_BORDER)
        return IN_BORDER;
    return index < 0 ? 0 : size - 1;
}

// Returns the position along an axis, in texels. A NaN counts as 0.
static double position_on(const struct sampling *sampling, const struct probe *probe, unsigned axis,
                          uint32_t size) {
    double position = isnan(probe->at[axis]) ? 0 : clamped(probe->at[axis], -0x1p32, 0x1p32);
    position = position * (sampling->is_unnormalized ? 1 : size) + probe->offsets[axis];
    gcnsim_address_mode mode = sampling->modes[axis];
    if (sampling->crosses_edges || has_half_border(mode))
        return clamped(position, mirrors_once(mode) ? -(double)size : 0, size);
    return position;
}

// Hardware keeps positions in fixed point, and rounds to that precision before it takes the whole part.
static int64_t texel_holding(const struct sampling *sampling, double position) {
    return (int64_t)floor(sampling->truncates ? position : position + 0.5 / SUBTEXELS);
}

static struct span span_on(const struct sampling *sampling, const struct probe *probe, unsigned axis,
                           uint32_t size, bool is_linear) {
    double position = position_on(sampling, probe, axis, size);
    if (is_linear) {
        double first = floor(position - 0.5);
        return (struct span){(int64_t)first, position - 0.5 - first};
    }
    int64_t index = texel_holding(sampling, position);
    if (index == size && (sampling->crosses_edges || has_half_border(sampling->modes[axis])))
        index--;
    return (struct span){index, 0};
}

static void compare_texel(const struct image_job *job, const struct sampling *sampling, float reference,
                          uint32_t texel[MAX_COMPONENTS]) {
    float depth = float_from_bits(texel[0]);
    if (job->view->format.number == NUMBER_UNORM)
        reference = (float)clamped(reference, 0, 1);
    bool holds = sampling->outcomes & (reference < depth    ? OUTCOME_LESS
                                       : reference == depth ? OUTCOME_EQUAL
                                                            : OUTCOME_GREATER);
    if (isunordered(reference, depth))
        holds = sampling->outcomes & OUTCOME_LESS && sampling->outcomes & OUTCOME_GREATER;
    for (unsigned i = 0; i < MAX_COMPONENTS; i++)
        texel[i] = bits_from_float(holds);
}

// `slice` is wrapped already, and may be IN_BORDER.
static void fetch_texel(struct image_job *job, const struct sampling *sampling, const struct probe *probe,
                        const gcnsim_image_level *level, int64_t x, int64_t y, int64_t slice,
                        uint32_t texel[MAX_COMPONENTS]) {
    if (sampling->crosses_edges && (x < 0 || x >= level->width || y < 0 || y >= level->width)) {
        unsigned face = probe->face;
        cross_cube_edge(level->width, &face, &x, &y);
        slice = probe->layer + face;
    }
    x = wrapped(x, level->width, sampling->modes[0]);
    y = wrapped(y, level->height, sampling->modes[1]);
    if (x == IN_BORDER || y == IN_BORDER || slice == IN_BORDER) {
        memcpy(texel, sampling->border, sizeof sampling->border);
    } else {
        uint8_t bytes[MAX_ELEMENT_SIZE] = {0};
        move_texel(job, probe->lane,
                   texel_address(job->view, level, (uint32_t)x, (uint32_t)y, (uint32_t)slice), bytes, false);
        unpack_texel(job->view, bytes, texel);
    }
    if (job->access->traits & TRAIT_COMPARE)
        compare_texel(job, sampling, probe->reference, texel);
}

// Only three texels meet at a cube's corner. Returns which of a square's four is missing there, or else 4.
static unsigned missing_corner(const struct sampling *sampling, const gcnsim_image_level *level,
                               const struct span spans[2]) {
    int64_t last = (int64_t)level->width - 1;
    if (!sampling->crosses_edges || (spans[0].first >= 0 && spans[0].first < last) ||
        (spans[1].first >= 0 && spans[1].first < last))
        return 4;
    return (spans[0].first >= 0) + 2 * (spans[1].first >= 0);
}

// The missing texel at a cube's corner is the mean of the three that meet there.
static void make_up_corner(const struct format *format, unsigned corner, uint32_t texels[4][MAX_COMPONENTS]) {
    for (unsigned i = 0; i < MAX_COMPONENTS; i++) {
        double sum = 0;
        for (unsigned other = 1; other < 4; other++)
            sum += float_from_bits(texels[corner ^ other][i]);
        texels[corner][i] =
            format_is_integer(format) ? texels[corner ^ 3][i] : bits_from_float((float)(sum / 3));
    }
}

// `wanted` has a bit for each texel, row by row.
static void fetch_square(struct image_job *job, const struct sampling *sampling, const struct probe *probe,
                         const gcnsim_image_level *level, const struct span spans[2], int64_t slice,
                         unsigned wanted, uint32_t texels[4][MAX_COMPONENTS]) {
    unsigned corner = missing_corner(sampling, level, spans);
    bool wants_corner = wanted >> corner & 1;
    if (wants_corner)
        wanted = ALL_FOUR & ~(1U << corner);
    for (unsigned i = 0; i < 4; i++)
        if (wanted >> i & 1)
            fetch_texel(job, sampling, probe, level, spans[0].first + i % 2, spans[1].first + i / 2, slice,
                        texels[i]);
    if (wants_corner)
        make_up_corner(&job->view->format, corner, texels);
}

static void add_to_blend(struct blend *blend, enum reduction reduction, const uint32_t texel[MAX_COMPONENTS],
                         double weight) {
    bool is_first = !blend->count++;
    if (is_first)
        memcpy(blend->first, texel, sizeof blend->first);
    for (unsigned i = 0; i < MAX_COMPONENTS; i++) {
        double value = float_from_bits(texel[i]), *result = &blend->values[i];
        if (reduction == REDUCTION_BLEND)
            *result += weight * value;
        else
            *result = is_first                     ? value
                      : reduction == REDUCTION_MIN ? fmin(*result, value)
                                                   : fmax(*result, value);
    }
}

static double weight_of(struct span span, unsigned step) {
    return step ? span.fraction : 1 - span.fraction;
}

// Texels whose weight is 0 are not read.
static void blend_square(struct image_job *job, const struct sampling *sampling, const struct probe *probe,
                         const gcnsim_image_level *level, const struct span spans[2], int64_t slice,
                         double weight, struct blend *blend) {
    unsigned wanted = (spans[0].fraction > 0 ? ALL_FOUR : 0x5) & (spans[1].fraction > 0 ? ALL_FOUR : 0x3);
    uint32_t texels[4][MAX_COMPONENTS] = {0};
    fetch_square(job, sampling, probe, level, spans, slice, wanted, texels);
    for (unsigned i = 0; i < 4; i++)
        if (wanted >> i & 1)
            add_to_blend(blend, sampling->reduction, texels[i],
                         weight * weight_of(spans[0], i % 2) * weight_of(spans[1], i / 2));
}

void blend_level(struct image_job *job, const struct sampling *sampling, const struct probe *probe,
                 unsigned level, bool is_linear, double weight, struct blend *blend) {
    const gcnsim_image_level *sizes = level_of(job->view, level);
    struct span spans[2] = {span_on(sampling, probe, 0, sizes->width, is_linear)};
    if (job->plan->dimensions > 1)
        spans[1] = span_on(sampling, probe, 1, sizes->height, is_linear);
    if (job->plan->dimensions < 3) {
        blend_square(job, sampling, probe, sizes, spans, probe->layer + probe->face, weight, blend);
        return;
    }
    struct span depth =
        span_on(sampling, probe, 2, sizes->slices,
                sampling->z_filter == Z_FILTER_AS_XY ? is_linear : sampling->z_filter == Z_FILTER_LINEAR);
    for (unsigned step = 0; step <= (depth.fraction > 0); step++)
        blend_square(job, sampling, probe, sizes, spans,
                     wrapped(depth.first + step, sizes->slices, sampling->modes[2]),
                     weight * weight_of(depth, step), blend);
}

void finish_blend(const struct blend *blend, uint32_t components[MAX_COMPONENTS]) {
    for (unsigned i = 0; i < MAX_COMPONENTS; i++)
        components[i] = blend->count == 1 ? blend->first[i] : bits_from_float((float)blend->values[i]);
}

// Before gfx9 an integer format forces the point filter, so the square starts half a texel late. Mesa's
// compilers make up for that.
void gather_level(struct image_job *job, const struct sampling *sampling, const struct probe *probe,
                  unsigned level, uint32_t texels[4][MAX_COMPONENTS]) {
    const gcnsim_image_level *sizes = level_of(job->view, level);
    bool starts_late =
        dispatch_of(job->wave)->target->generation < ISA_GFX9 && format_is_integer(&job->view->format);
    struct span spans[2] = {0};
    for (unsigned axis = 0; axis < 2; axis++) {
        uint32_t size = axis ? sizes->height : sizes->width;
        spans[axis].first = starts_late
                                ? span_on(sampling, probe, axis, size, false).first
                                : texel_holding(sampling, position_on(sampling, probe, axis, size) - 0.5);
    }
    fetch_square(job, sampling, probe, sizes, spans, probe->layer + probe->face, ALL_FOUR, texels);
}
