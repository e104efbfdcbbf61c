// Buffer formats: how the components of an element are packed, and what their bits mean.
#ifndef SIM_EXEC_MEMORY_FORMAT_H
#define SIM_EXEC_MEMORY_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_COMPONENTS = 4, MAX_ELEMENT_SIZE = 16 };

enum number_format {
    NUMBER_UNORM,
    NUMBER_SNORM,
    NUMBER_USCALED,
    NUMBER_SSCALED,
    NUMBER_UINT,
    NUMBER_SINT,
    NUMBER_SNORM_OGL,
    NUMBER_FLOAT,
};

struct format {
    enum number_format number;
    unsigned size; // of an element, in bytes; 0 for the invalid format
    unsigned component_count;
    uint8_t widths[MAX_COMPONENTS]; // in bits, from the lowest
};

// Returns false for a pair that hardware does not define.
bool format_of(unsigned data_format, enum number_format number, struct format *format);

static inline bool format_is_integer(const struct format *format) {
    return format->number == NUMBER_UINT || format->number == NUMBER_SINT;
}

// Components are as registers hold them: integers for an integer format, and f32 for any other.
void format_unpack(const struct format *format, const uint8_t *element, uint32_t components[MAX_COMPONENTS]);
void format_pack(const struct format *format, const uint32_t components[MAX_COMPONENTS], uint8_t *element);

#endif
