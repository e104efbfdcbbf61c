// The image instructions that take whole texel numbers: loads, stores, atomics and the query of size.
#include "sim/exec/image/image.h"
#include "sim/support/error.h"

static uint32_t body_value(const struct image_job *job, unsigned index, unsigned lane) {
    return address_value(job, job->plan->body, index, lane, job->plan->has_halves);
}

// Returns false for a texel outside the image, and logs that access as dropped.
static bool locate_texel(struct image_job *job, unsigned lane, uint64_t *address) {
    const struct image_view *view = job->view;
    const struct address_plan *plan = job->plan;
    uint32_t at[3] = {0};
    for (unsigned i = 0; i < plan->dimensions; i++)
        at[i] = body_value(job, i, lane);
    if (plan->coordinates > plan->dimensions && view->type > IMAGE_TYPE_3D)
        at[2] = body_value(job, plan->dimensions, lane);
    uint32_t index = job->access->traits & TRAIT_LEVEL ? body_value(job, plan->coordinates, lane) : 0;
    const gcnsim_image_level *level = level_of(view, index < view->level_count ? index : 0);
    *address = texel_address(view, level, at[0], at[1], at[2]);
    if (index < view->level_count && at[0] < level->width && at[1] < level->height &&
        at[2] < slices_in(view, level))
        return true;
    struct place place = {.space = GCNSIM_SPACE_GLOBAL, .address = *address, .is_dropped = true};
    reach(job->wave, job->op, lane, place, (unsigned)min_u64(view->format.size, 4),
          job->access->access.kind != ACCESS_LOAD);
    return false;
}

static void load_texel(struct image_job *job, unsigned lane) {
    const struct image_view *view = job->view;
    uint32_t raw[MAX_COMPONENTS] = {0}, stored[MAX_COMPONENTS] = {0};
    uint64_t address;
    bool is_inside = locate_texel(job, lane, &address);
    if (is_inside)
        move_texel(job, lane, address, (uint8_t *)raw, false);
    if (job->access->traits & TRAIT_RAW) {
        if (job->access->traits & TRAIT_SIGNED && view->format.size < 4)
            raw[0] = (uint32_t)sign_extend(raw[0], 8 * view->format.size);
        memcpy(job->results[lane], raw, sizeof raw);
        return;
    }
    if (is_inside)
        unpack_texel(view, (uint8_t *)raw, stored);
    select_components(view->selects, format_one(&view->format), stored, job->results[lane]);
}

// With d16, dmask gives only the number of components, and not which they are.
static void store_texel(struct image_job *job, unsigned lane) {
    const struct image_access *access = job->access;
    uint32_t registers[MAX_COMPONENTS], given[MAX_COMPONENTS] = {0}, stored[MAX_COMPONENTS];
    read_components(job->wave, &access->data, &job->view->format, lane, registers);
    unsigned mask = access->data.is_d16 ? (unsigned)low_bits(access->data.count) : access->mask;
    for (unsigned i = 0, count = 0; i < MAX_COMPONENTS; i++)
        if (mask >> i & 1)
            given[i] = registers[count++];
    uint8_t bytes[MAX_ELEMENT_SIZE];
    if (access->traits & TRAIT_RAW) {
        memcpy(bytes, given, sizeof bytes);
    } else {
        place_components(job->view->selects, given, MAX_COMPONENTS, stored);
        format_pack(&job->view->format, stored, bytes);
    }
    uint64_t address;
    if (locate_texel(job, lane, &address))
        move_texel(job, lane, address, bytes, true);
}

static void update_texel(struct image_job *job, unsigned lane) {
    const struct access *access = &job->access->access;
    struct place place = {.space = GCNSIM_SPACE_GLOBAL};
    if (!locate_texel(job, lane, &place.address))
        return;
    uint8_t *host = reach(job->wave, job->op, lane, place, access->size, true);
    if (!host) {
        note_fault(&job->fault, lane, place, access->size);
        return;
    }
    uint64_t old = apply_atomic(job->wave, access, host, true,
                                read_lane64(job->wave, &job->op->sources[DATA_SOURCE], lane),
                                read_lane64(job->wave, &access->second_data, lane));
    store_bytes(job->results[lane], old, sizeof old);
}

// A level that the view lacks has a size of 0.
static void get_size(struct image_job *job, unsigned lane) {
    const struct image_view *view = job->view;
    uint32_t index = body_value(job, 0, lane), *result = job->results[lane];
    result[3] = view->level_count;
    if (index >= view->level_count)
        return;
    const gcnsim_image_level *level = level_of(view, index);
    result[0] = level->width;
    result[1] = view->type == IMAGE_TYPE_1D_ARRAY ? view->layer_count : level->height;
    result[2] = slices_in(view, level);
}

static bool can_be_stored(const struct format *format) {
    bool has_number = format->number == NUMBER_UNORM || format->number == NUMBER_SNORM ||
                      format->number == NUMBER_FLOAT || format_is_integer(format);
    return has_number && format->data <= DATA_4_4_4_4;
}

gcnsim_status access_image(struct image_job *job, gcnsim_error *error) {
    const struct access *access = &job->access->access;
    const struct format *format = &job->view->format;
    if (access->kind == ACCESS_STORE && !(job->access->traits & TRAIT_RAW) && !can_be_stored(format))
        return fail(
            error, GCNSIM_UNSUPPORTED,
            "hardware only reads %s (data format %u, number format %u), and what a store does is not known",
            format->number == NUMBER_SRGB ? "sRGB images" : "this format", format->data, format->number);
    if (access->kind == ACCESS_ATOMIC && access->size != format->size)
        return fail(error, GCNSIM_FAULT,
                    "dmask asks for an atomic of %u bytes, but the image's texels have %u", access->size,
                    format->size);
    FOR_EACH_LANE (lane, job->lanes) {
        if (job->access->traits & TRAIT_GET_SIZE)
            get_size(job, lane);
        else if (access->kind == ACCESS_LOAD)
            load_texel(job, lane);
        else if (access->kind == ACCESS_STORE)
            store_texel(job, lane);
        else
            update_texel(job, lane);
    }
    return GCNSIM_OK;
}
