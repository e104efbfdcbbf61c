// How the components of a formatted load or store lie in VGPRs.
#ifndef SIM_EXEC_MEMORY_COMPONENTS_H
#define SIM_EXEC_MEMORY_COMPONENTS_H

#include "sim/exec/worker.h"
#include "sim/format/format.h"

struct component_rows {
    unsigned slot; // of the first VGPR
    unsigned count;
    bool is_d16, is_packed, is_high;
};

void read_components(const struct wave *wave, const struct component_rows *rows, const struct format *format,
                     unsigned lane, uint32_t *components);
void write_components(struct wave *wave, const struct component_rows *rows, const struct format *format,
                      unsigned lane, const uint32_t *components);

#endif
