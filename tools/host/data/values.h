// Numbers of the kernel's types, to and from text. Values in memory are little-endian and may be unaligned.
#ifndef HOST_DATA_VALUES_H
#define HOST_DATA_VALUES_H

#include "host/base/number.h"

#include <gcnsim/code_object.h>

#define TYPE_NAMES "u8 i8 u16 i16 u32 i32 u64 i64 f16 f32 f64 bf16 fp8 bf8"

enum { VALUE_TEXT_SIZE = 40 };

const char *type_name(gcnsim_type type);
const char *other_type_name(gcnsim_type type); // OpenCL's, or for a small float that of ml_dtypes
size_t type_size(gcnsim_type type);            // 0 for GCNSIM_TYPE_UNKNOWN
bool type_is_float(gcnsim_type type);

// Whether it is bf16 or a float of 8 bits. NumPy and OpenCL C lack these, so integers often carry their bits.
bool type_is_small_float(gcnsim_type type);

// Whether `carrier` is an integer type that stands for the bits of the small float `type`.
bool carries_bits_of(gcnsim_type carrier, gcnsim_type type);

// The bits of a float's significand, with the one that is not stored.
int type_precision(gcnsim_type float_type);

// Whether values of type `given` turn into other numbers when they are read as `wanted`. Signedness does not
// matter, bytes may stand for anything, integers may carry small floats, and either type may be unknown.
bool is_misread_as(gcnsim_type given, gcnsim_type wanted);

// `letter` is 'u', 'i' or 'f'. GCNSIM_TYPE_UNKNOWN if there is no such type.
gcnsim_type find_type(char letter, size_t size);

// The target decides what fp8 and bf8 mean. Names such as fp8_ocp and bf8_fnuz mean the same on all.
gcnsim_status parse_type(const char *text, const char *target, gcnsim_type *type, gcnsim_error *error);

// By any name that means the same on all targets, ml_dtypes' among them; else GCNSIM_TYPE_UNKNOWN.
gcnsim_type type_with_name(const char *text);

// Whether the text is a type's name, or a spelling that parse_type corrects, such as "float".
bool is_type_name(const char *text);

// Refuses what the type cannot hold. For a signed type, hex gives the bits.
gcnsim_status parse_value(gcnsim_type type, const char *text, void *value, gcnsim_error *error);

// Short text that parse_value turns back into the value. Every NaN is "nan".
void format_value(gcnsim_type type, const void *value, char text[VALUE_TEXT_SIZE]);

// The same for a file: a float always looks like one, a small float is exact as an f32 too, and a NaN keeps
// its sign and payload, as in -nan or nan(0x1).
void format_value_exactly(gcnsim_type type, const void *value, char text[VALUE_TEXT_SIZE]);

// An integer type keeps the low bits; a float type takes the nearest value.
void store_integer(gcnsim_type type, uint64_t number, void *value);
void store_real(gcnsim_type float_type, double number, void *value);
double load_real(gcnsim_type float_type, const void *value);

uint64_t largest_integer(gcnsim_type integer_type);
double largest_real(gcnsim_type float_type);

#endif
