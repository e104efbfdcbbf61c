// What hardware and OpenCL call the formats that users know by name.
#ifndef SIM_FORMAT_NAMED_FORMAT_H
#define SIM_FORMAT_NAMED_FORMAT_H

#include "sim/format/format.h"

#include <gcnsim/resource.h>

struct named_format {
    gcnsim_format handle;
    enum data_format data;
    enum number_format number;
    uint16_t selects;
    uint8_t channel_order, channel_type; // as HSA numbers them
};

static inline const struct named_format *named_format_of(const gcnsim_format *format) {
    return (const struct named_format *)format;
}

// The format that has these fields, or else one that differs only in its selects, or else NULL.
const struct named_format *find_named_format(enum data_format data, enum number_format number,
                                             uint32_t selects);

#endif
