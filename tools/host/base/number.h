// Reading whole numbers that users type.
#ifndef HOST_BASE_NUMBER_H
#define HOST_BASE_NUMBER_H

#include <gcnsim/status.h>
#include <stdbool.h>
#include <stdint.h>

bool has_hex_prefix(const char *digits);

// Returns what follows the digits, or NULL if there are none. A leading 0 does not mean octal.
const char *parse_digits(const char *text, uint64_t *number, bool *overflows);

// A size or a count: decimal or 0x hex, with an optional K, M or G for 2^10, 2^20 or 2^30.
gcnsim_status parse_count(const char *text, uint64_t least, uint64_t most, uint64_t *count,
                          gcnsim_error *error);

#endif
