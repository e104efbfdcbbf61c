// Reading UTF-8.
#ifndef SIM_SUPPORT_UTF8_H
#define SIM_SUPPORT_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Whether the byte is the second, third or fourth of a character.
static inline bool utf8_is_continuation(char byte) {
    return (byte & 0xc0) == 0x80;
}

// Returns the length of the character at the start of `text`, and stores its code point unless `code_point`
// is NULL. Returns 0 if the bytes are not valid UTF-8. `size` must be at least 1, and may be SIZE_MAX for
// text that ends in a NUL.
size_t utf8_decode(const char *text, size_t size, uint32_t *code_point);

#endif
