#include "sim/exec/memory/components.h"

static unsigned slot_of(const struct component_rows *rows, unsigned component, unsigned lane) {
    return rows->slot + (rows->is_packed ? component / 2 : component) * WAVE_LANES + lane;
}

static unsigned shift_of(const struct component_rows *rows, unsigned component) {
    return rows->is_packed ? 16 * (component % 2 + rows->is_high) : 0;
}

void read_components(const struct wave *wave, const struct component_rows *rows, const struct format *format,
                     unsigned lane, uint32_t *components) {
    for (unsigned i = 0; i < rows->count; i++) {
        uint32_t value = wave->registers[slot_of(rows, i, lane)];
        components[i] = rows->is_d16 ? format_from_16_bits(format, value >> shift_of(rows, i)) : value;
    }
}

void write_components(struct wave *wave, const struct component_rows *rows, const struct format *format,
                      unsigned lane, const uint32_t *components) {
    for (unsigned i = 0; i < rows->count; i++) {
        uint32_t *result = &wave->registers[slot_of(rows, i, lane)];
        unsigned shift = shift_of(rows, i);
        bool keeps_other_half = rows->is_packed && (i % 2 || !dispatch_of(wave)->sram_ecc);
        *result = (keeps_other_half ? *result & ~(0xffffU << shift) : 0) |
                  (rows->is_d16 ? format_to_16_bits(format, components[i]) : components[i]) << shift;
    }
}
