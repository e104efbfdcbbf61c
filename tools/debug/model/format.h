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
    FORMAT_COUNT
};

enum { FORMATTED_SIZE = 48 };

// "hex", "u32", "i32", "f32", "f16", "bin", "hex64", "u64", "i64" or "f64".
const char *format_name(enum value_format format);

// Takes those names, and gdb's letters: x, u, d, f and t, with g for 64 bits and hf for f16.
gcnsim_status parse_format(const char *text, enum value_format *format, gcnsim_error *error);

// 4 or 8: the bytes that one value takes.
size_t format_size(enum value_format format);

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
