// Values as text.
#ifndef DEBUG_MODEL_FORMAT_H
#define DEBUG_MODEL_FORMAT_H

#include <gcnsim/code_object.h>

enum value_format {
    FORMAT_HEX,
    FORMAT_U32,
    FORMAT_I32,
    FORMAT_F32,
    FORMAT_F16_PAIR, // the low half first
    FORMAT_BINARY,
    FORMAT_HEX64,
    FORMAT_U64,
    FORMAT_I64,
    FORMAT_F64,
    FORMAT_BF16_PAIR,
    FORMAT_FP8_OCP, // four values, the lowest byte first
    FORMAT_BF8_OCP,
    FORMAT_FP8_FNUZ,
    FORMAT_BF8_FNUZ,
    FORMAT_COUNT
};

enum { FORMATTED_SIZE = 64 };

// "hex", "bin", "hex64", or the name of a type.
const char *format_name(enum value_format format);

// Takes those names, and gdb's letters: x, u, d, f and t, with g for 64 bits and hf for f16. The target
// decides what fp8 and bf8 mean.
gcnsim_status parse_format(const char *text, const char *target, enum value_format *format,
                           gcnsim_error *error);

// 4 or 8: the bytes that one value takes.
size_t format_size(enum value_format format);

// How many floats a dword holds in a packed format, such as 2 for f16; 0 for any other format.
size_t packed_count(enum value_format format);

// False for a format of 8-bit floats other than those that fp8 and bf8 mean on the target.
bool is_format_of_target(enum value_format format, const char *target);

// The 64-bit version of a format, for a pair of registers. A format that has none is returned unchanged.
enum value_format widen_format(enum value_format format);

// The format for a buffer of this type. FORMAT_COUNT means to guess from the values, since buffers of 32-bit
// integers often hold other data.
enum value_format format_of_type(gcnsim_type type);

// How a dword most likely reads: as a float if it is one of an everyday size, as a small integer, or as hex.
enum value_format guess_format(uint32_t bits);

// Formats without loss: "0x0000002a", "-7", "2.5", "(1, -0.5)", "0b0…101010".
void format_bits(enum value_format format, uint64_t bits, char text[FORMATTED_SIZE]);

// Formats a table cell in at most `width` characters if possible, by dropping a float's digits or the 0x.
void format_bits_briefly(enum value_format format, uint64_t bits, size_t width, char text[FORMATTED_SIZE]);

#endif
