// The steps that all image ops share: decoding the descriptor, reporting faults and writing the results.
#include "sim/exec/image/image.h"
#include "sim/support/error.h"

static gcnsim_status refresh_cache(const struct image_job *job, bool forces_srgb, gcnsim_error *error) {
    const struct instruction *instruction = job->access->access.instruction;
    struct view_cache *cache = job->cache;
    uint32_t resource[IMAGE_RESOURCE_DWORDS] = {0};
    memcpy(resource, resource_of(job->wave, job->op),
           instruction->modifiers[MOD_R128] ? SHORT_IMAGE_RESOURCE_DWORDS * sizeof *resource
                                            : sizeof resource);
    if (cache->pc == job->op->pc && cache->forces_srgb == forces_srgb &&
        !memcmp(cache->resource, resource, sizeof resource))
        return GCNSIM_OK;
    gcnsim_status status =
        decode_image(dispatch_of(job->wave)->target, resource, forces_srgb, &cache->view, error);
    cache->pc = status == GCNSIM_OK ? job->op->pc : 0;
    cache->forces_srgb = forces_srgb;
    memcpy(cache->resource, resource, sizeof resource);
    cache->plan = plan_address(instruction, cache->view.type);
    return status;
}

static void check_view(const struct image_job *job) {
    const struct dispatch *dispatch = dispatch_of(job->wave);
    if (job->view->is_null)
        note_finding(
            site_of_op(job->wave, job->op, WARNING_RULE("descriptor", "null-image"), job->lanes),
            "the image descriptor is null, so reads give zero and writes vanish: is no image bound?");
    else if (job->view->has_odd_pitch)
        note_finding(site_of_op(job->wave, job->op, ERROR_RULE("descriptor", "image-pitch"), job->lanes),
                     "the image's rows are not aligned to %s, as hardware needs; gcnsim takes them as given",
                     dispatch->target->generation >= ISA_GFX9 ? "256 bytes" : "64 bytes and 8 texels");
}

static gcnsim_status do_job(struct image_job *job, gcnsim_error *error) {
    const struct image_access *access = job->access;
    TRY(refresh_cache(job, access->has_sampler && sampler_get(sampler_of(job), SAMPLER_FORCE_SRGB), error));
    if (access->access.instruction->modifiers[MOD_LWE] &&
        image_get(job->cache->resource, IMAGE_MIN_LOD_WARNING))
        return fail(error, GCNSIM_UNSUPPORTED, "the image asks for LOD warnings");
    if (dispatch_of(job->wave)->checks_descriptors)
        check_view(job);
    if (job->view->is_null || !access->mask)
        return GCNSIM_OK;
    return access->has_sampler ? sample_image(job, error) : access_image(job, error);
}

static struct op *refuse_job(const struct image_job *job, gcnsim_status status, const char *why) {
    if (status != GCNSIM_UNSUPPORTED)
        return stop_wave(job->wave, job->op, status, ERROR_RULE("descriptor", "image"), job->lanes, "%s",
                         why);
    const char *mnemonic =
        isa_mnemonic(dispatch_of(job->wave)->target, job->access->access.instruction->opcode);
    return stop_wave(job->wave, job->op, status, UNSUPPORTED_RULE, job->lanes, "gcnsim cannot execute %s: %s",
                     mnemonic, why);
}

static void write_results(struct image_job *job) {
    const struct image_access *access = job->access;
    bool is_picked = !(access->traits & TRAIT_GATHER) && access->access.kind != ACCESS_ATOMIC;
    FOR_EACH_LANE (lane, job->lanes) {
        uint32_t *result = job->results[lane];
        for (unsigned i = 0, count = 0; is_picked && i < MAX_COMPONENTS; i++)
            if (access->mask >> i & 1)
                result[count++] = result[i];
        write_components(job->wave, &access->data, &job->view->format, lane, result);
        // The status of tfe is always 0, because all memory is resident.
        if (access->status_slot)
            job->wave->registers[access->status_slot + lane] = 0;
    }
}

// Returns the op if it stops the wave. It is not inlined, so that its large frame is gone before the next op.
__attribute__((noinline)) static struct op *run_job(struct wave *wave, struct op *op) {
    const struct image_access *access = (const struct image_access *)op->access;
    struct view_cache *cache = &wave->worker->views[op->pc / 8 % CACHED_VIEWS];
    struct image_job job = {.wave = wave,
                            .op = op,
                            .access = access,
                            .cache = cache,
                            .view = &cache->view,
                            .plan = &cache->plan,
                            .lanes = read_pair(wave, op->lanes)};
    wave->worker->log.used_derivatives = false;
    gcnsim_error error;
    gcnsim_status status = do_job(&job, &error);
    if (status != GCNSIM_OK)
        return refuse_job(&job, status, error.message);
    if (job.fault.lanes)
        return stop_at_fault(wave, op, &job.fault);
    if (access->access.returns)
        write_results(&job);
    return NULL;
}

struct op *run_image_op(struct wave *wave, struct op *op) {
    struct op *stop = read_pair(wave, op->lanes) ? run_job(wave, op) : NULL;
    return stop ? stop : run_next(wave, op);
}

// An observed wave moves one dword at a time, because a gcnsim_access holds no more.
void move_texel(struct image_job *job, unsigned lane, uint64_t address, uint8_t *bytes, bool is_write) {
    unsigned size = job->view->format.size;
    unsigned piece = job->wave->group->is_observed && size > 4 ? 4 : size;
    for (unsigned byte = 0; byte < size; byte += piece) {
        struct place place = {.space = GCNSIM_SPACE_GLOBAL, .address = address + byte};
        uint8_t *host = reach(job->wave, job->op, lane, place, piece, is_write);
        if (!host) {
            place.address = address;
            note_fault(&job->fault, lane, place, size);
            return;
        }
        memcpy(is_write ? host : bytes + byte, is_write ? bytes + byte : host, piece);
    }
}
