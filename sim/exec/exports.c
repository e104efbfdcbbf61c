#include "sim/exec/exports.h"

#include "sim/format/scalar_float.h"

#include <stdlib.h>

gcnsim_exports *exports_create(size_t wave_count) {
    gcnsim_exports *exports = calloc(1, sizeof *exports + wave_count * sizeof *exports->waves);
    if (exports)
        exports->wave_count = wave_count;
    return exports;
}

void gcnsim_exports_destroy(gcnsim_exports *exports) {
    for (size_t i = 0; exports && i < exports->wave_count; i++) {
        for (struct target_rows *rows = exports->waves[i].targets, *next; rows; rows = next) {
            next = rows->next;
            free(rows);
        }
    }
    free(exports);
}

static struct target_rows *find_rows(const struct wave_exports *wave, unsigned target) {
    struct target_rows *rows = wave->targets;
    while (rows && rows->target != target)
        rows = rows->next;
    return rows;
}

struct target_rows *rows_for_writing(struct wave_exports *wave, unsigned target) {
    struct target_rows *rows = find_rows(wave, target);
    if (rows)
        return rows;
    rows = calloc(1, sizeof *rows);
    if (rows) {
        rows->target = target;
        rows->next = wave->targets;
        wave->targets = rows;
    }
    return rows;
}

static const struct wave_exports *wave_of(const gcnsim_exports *exports, size_t item) {
    static const struct wave_exports none;
    return exports && item / WAVE_LANES < exports->wave_count ? &exports->waves[item / WAVE_LANES] : &none;
}

float export_value(bool is_compressed, gcnsim_color_format format, uint32_t bits) {
    if (!is_compressed)
        return float_from_bits(bits);
    switch (format) {
    case GCNSIM_COLOR_UNORM16: return (float)bits / UINT16_MAX;
    case GCNSIM_COLOR_SNORM16: return fmaxf((float)sign_extend(bits, 16) / INT16_MAX, -1);
    case GCNSIM_COLOR_UINT16: return (float)bits;
    case GCNSIM_COLOR_SINT16: return (float)sign_extend(bits, 16);
    default: return (float)float_value(bits, 16);
    }
}

gcnsim_export gcnsim_read_export(const gcnsim_exports *exports, size_t item, unsigned target) {
    const struct target_rows *rows = find_rows(wave_of(exports, item), target);
    gcnsim_export export = {.step = rows ? rows->step : 0};
    unsigned lane = item % WAVE_LANES;
    for (unsigned channel = 0; rows && channel < CHANNEL_COUNT; channel++) {
        bool is_compressed = rows->compressed[channel] >> lane & 1;
        uint32_t bits = rows->bits[channel][lane];
        export.channels |= (unsigned)(rows->written[channel] >> lane & 1) << channel;
        export.compressed |= (unsigned)is_compressed << channel;
        export.bits[channel] = bits;
        export.values[channel] = export_value(is_compressed, format_of_target(exports, target), bits);
    }
    return export;
}

bool gcnsim_is_valid(const gcnsim_exports *exports, size_t item) {
    const struct wave_exports *wave = wave_of(exports, item);
    return (wave->covered & ~wave->dropped) >> item % WAVE_LANES & 1;
}

void gcnsim_color_of_export(const gcnsim_export *exported, unsigned target, gcnsim_color_format format,
                            uint8_t color[4]) {
    bool is_depth = target == GCNSIM_TARGET_MRTZ;
    float scale = format == GCNSIM_COLOR_UINT16 || format == GCNSIM_COLOR_SINT16 ? (float)UINT8_MAX : 1;
    for (unsigned channel = 0; channel < CHANNEL_COUNT; channel++)
        color[channel] = gcnsim_channel_to_byte(exported->values[is_depth ? 0 : channel] / scale);
    if (is_depth || !(exported->channels >> 3))
        color[3] = UINT8_MAX;
}

bool gcnsim_paint_export(const gcnsim_exports *exports, size_t item, unsigned target, uint8_t color[4]) {
    gcnsim_export export = gcnsim_read_export(exports, item, target);
    if (!export.channels || !gcnsim_is_valid(exports, item))
        return false;
    gcnsim_color_of_export(&export, target, format_of_target(exports, target), color);
    return true;
}
