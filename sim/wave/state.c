// Reading and writing a wave's registers and LDS.
#include "sim/effects/unified_file.h"
#include "sim/support/error.h"
#include "sim/support/span.h"
#include "sim/wave/bare_wave.h"
#include "sim/wave/register.h"

static gcnsim_status check_register(const gcnsim_wave *wave, gcnsim_register reg, uint32_t lane,
                                    gcnsim_error *error) {
    const struct isa_target *target = dispatch_of(wave->state)->target;
    if (!register_exists(target, reg))
        return fail(error, GCNSIM_ERROR, "%s has no range of %u registers from number %u in that file",
                    target->name, reg.count, reg.first);
    if (gcnsim_has_lanes(reg) && lane >= WAVE_LANES)
        return fail(error, GCNSIM_ERROR, "there is no lane %u; a wave has lanes 0 to %d", lane,
                    WAVE_LANES - 1);
    return GCNSIM_OK;
}

static uint32_t *dword_at(struct wave *wave, gcnsim_register reg, unsigned index, uint32_t lane) {
    reg = unified_register(reg, dispatch_of(wave)->start.accum_offset);
    return (uint32_t *)register_dwords(wave, reg, index) + (gcnsim_has_lanes(reg) ? lane : 0);
}

gcnsim_status gcnsim_wave_read(const gcnsim_wave *wave, gcnsim_register reg, uint32_t lane, void *dwords,
                               gcnsim_error *error) {
    TRY(check_register(wave, reg, lane, error));
    for (size_t i = 0; i < reg.count; i++)
        store_bytes((uint8_t *)dwords + 4 * i, *dword_at(wave->state, reg, i, lane), 4);
    return GCNSIM_OK;
}

gcnsim_status gcnsim_wave_write(gcnsim_wave *wave, gcnsim_register reg, uint32_t lane, const void *dwords,
                                gcnsim_error *error) {
    bool is_every = lane == GCNSIM_EVERY_LANE || !gcnsim_has_lanes(reg);
    TRY(check_register(wave, reg, is_every ? 0 : lane, error));
    if (reg.file == GCNSIM_FILE_SCC && load_bytes(dwords, 4) > 1)
        return fail(error, GCNSIM_ERROR, "scc is one bit, so it takes 0 or 1");
    for (uint32_t each = is_every ? 0 : lane; each < (is_every ? WAVE_LANES : lane + 1); each++)
        for (size_t i = 0; i < reg.count; i++)
            *dword_at(wave->state, reg, i, each) = (uint32_t)load_bytes((const uint8_t *)dwords + 4 * i, 4);
    wave->bare->is_changed = true;
    return GCNSIM_OK;
}

static gcnsim_status check_lds(const struct wave *wave, size_t offset, size_t size, gcnsim_error *error) {
    if (!range_fits(offset, size, wave->lds_size))
        return fail(error, GCNSIM_ERROR, "%zu bytes at offset %zu do not fit in the %u bytes of LDS", size,
                    offset, wave->lds_size);
    return GCNSIM_OK;
}

gcnsim_status gcnsim_wave_read_lds(const gcnsim_wave *wave, size_t offset, void *bytes, size_t size,
                                   gcnsim_error *error) {
    TRY(check_lds(wave->state, offset, size, error));
    if (size)
        memcpy(bytes, wave->state->lds + offset, size);
    return GCNSIM_OK;
}

gcnsim_status gcnsim_wave_write_lds(gcnsim_wave *wave, size_t offset, const void *bytes, size_t size,
                                    gcnsim_error *error) {
    TRY(check_lds(wave->state, offset, size, error));
    if (size)
        memcpy(wave->state->lds + offset, bytes, size);
    wave->bare->is_changed = true;
    return GCNSIM_OK;
}

const char *gcnsim_wave_target(const gcnsim_wave *wave) {
    return dispatch_of(wave->state)->target->name;
}

uint64_t gcnsim_wave_pc(const gcnsim_wave *wave) {
    return wave->state->pc - dispatch_of(wave->state)->code_base;
}
