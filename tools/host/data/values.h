// Numbers of the kernel's types, to and from text. Values in memory are little-endian and may be unaligned.
#ifndef HOST_DATA_VALUES_H
#define HOST_DATA_VALUES_H

#include "host/base/number.h"

#include <gcnsim/code_object.h>

#define TYPE_NAMES "u8 i8 u16 i16 u32 i32 u64 i64 f16 f32 f64"

enum { VALUE_TEXT_SIZE = 40 };

const char *type_name(gcnsim_type type);
size_t type_size(gcnsim_type type); // 0 for GCNSIM_TYPE_UNKNOWN
bool type_is_float(gcnsim_type type);

// Whether values of type `given` turn into other numbers when they are read as `wanted`. Signedness does not
// matter, bytes may stand for anything, and either type may be unknown.
bool is_misread_as(gcnsim_type given, gcnsim_type wanted);

// `letter` is 'u', 'i' or 'f'. GCNSIM_TYPE_UNKNOWN if there is no such type.
gcnsim_type find_type(char letter, size_t size);
gcnsim_status parse_type(const char *text, gcnsim_type *type, gcnsim_error *error);

// Refuses what the type cannot hold. For a signed type, hex gives the bits.
gcnsim_status parse_value(gcnsim_type type, const char *text, void *value, gcnsim_error *error);

// The shortest text that parse_value turns back into the value.
void format_value(gcnsim_type type, const void *value, char text[VALUE_TEXT_SIZE]);

// An integer type keeps the low bits; a float type takes the nearest value.
void store_integer(gcnsim_type type, uint64_t number, void *value);
void store_real(gcnsim_type float_type, double number, void *value);
double load_real(gcnsim_type float_type, const void *value);

uint64_t largest_integer(gcnsim_type integer_type);

#endif
