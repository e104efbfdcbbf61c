// Buffer and image formats: how the components of an element are packed, and what their bits mean.
#ifndef SIM_FORMAT_FORMAT_H
#define SIM_FORMAT_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_COMPONENTS = 4, MAX_ELEMENT_SIZE = 16 };

// A name lists the widths from the highest bits. Buffers can have only the formats numbered below 16.
enum data_format {
    DATA_INVALID,
    DATA_8,
    DATA_16,
    DATA_8_8,
    DATA_32,
    DATA_16_16,
    DATA_10_11_11,
    DATA_11_11_10,
    DATA_10_10_10_2,
    DATA_2_10_10_10,
    DATA_8_8_8_8,
    DATA_32_32,
    DATA_16_16_16_16,
    DATA_32_32_32,
    DATA_32_32_32_32,
    DATA_5_6_5 = 16,
    DATA_1_5_5_5,
    DATA_5_5_5_1,
    DATA_4_4_4_4,
    DATA_8_24,
    DATA_24_8,
    DATA_X24_8_32,
    DATA_5_9_9_9 = 34, // three mantissas that share an exponent
    DATA_4_4 = 57,
    DATA_6_5_5,
};

enum number_format {
    NUMBER_UNORM,
    NUMBER_SNORM,
    NUMBER_USCALED,
    NUMBER_SSCALED,
    NUMBER_UINT,
    NUMBER_SINT,
    NUMBER_SNORM_OGL,
    NUMBER_FLOAT,
    NUMBER_SRGB = 9, // only for images; the fourth component is linear
};

struct format {
    enum data_format data;
    enum number_format number;
    unsigned size; // of an element, in bytes; 0 for the invalid format
    unsigned component_count;
    uint8_t widths[MAX_COMPONENTS]; // in bits, from the lowest
};

// Returns false for a pair that hardware does not define.
bool join_formats(unsigned data_format, enum number_format number, struct format *format);

static inline bool format_is_integer(const struct format *format) {
    return format->number == NUMBER_UINT || format->number == NUMBER_SINT;
}

// Components are as registers hold them: integers for an integer format, and f32 for any other.
void format_unpack(const struct format *format, const uint8_t *element, uint32_t components[MAX_COMPONENTS]);
void format_pack(const struct format *format, const uint32_t components[MAX_COMPONENTS], uint8_t *element);

uint32_t format_one(const struct format *format);

// These convert between such a component and the 16 bits that a d16 instruction has for it.
uint32_t format_to_16_bits(const struct format *format, uint32_t value);
uint32_t format_from_16_bits(const struct format *format, uint32_t value);

// A resource has three bits for each component that a shader sees, which say where it comes from.
enum { SELECT_ONE = 1, SELECT_FIRST_COMPONENT = 4, IDENTITY_SELECTS = 07654 };

static inline unsigned select_of(uint32_t selects, unsigned component) {
    return selects >> 3 * component & 7;
}

void select_components(uint32_t selects, uint32_t one, const uint32_t stored[MAX_COMPONENTS],
                       uint32_t seen[MAX_COMPONENTS]);
// The reverse of select_components, for the first `count` components that a shader gives. The others are
// zero.
void place_components(uint32_t selects, const uint32_t *given, unsigned count,
                      uint32_t stored[MAX_COMPONENTS]);

#endif
