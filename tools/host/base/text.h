// Printing text that came from a file or a user, and so may hold any bytes, to terminals, shells and JSON.
#ifndef HOST_BASE_TEXT_H
#define HOST_BASE_TEXT_H

#include <gcnsim/suggestion.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

// How many bytes to skip at the start of a text: those of the mark, or none.
size_t byte_order_mark_size(const char *text, size_t size);

// As fprintf, but control characters and bytes that are not UTF-8 come out as \xNN, so that no name can
// drive the terminal or forge a line. A newline that ends `format` is printed as it is.
__attribute__((format(printf, 2, 3))) void print_safely(FILE *stream, const char *format, ...);

// The same for text of several lines: newlines and tabs stay.
void print_lines_safely(FILE *stream, const char *text, size_t size);

// One word of a command, quoted so that a shell reads it back as it is, and safe to show.
void print_shell_word(FILE *stream, const char *word);

// A JSON string in which U+FFFD stands for each byte that is not UTF-8; JSON's null for NULL.
json_t *json_text(const char *text);
json_t *json_sized_text(const char *text, size_t size);

// A mask or an address, as the string "0x1f".
json_t *json_hex(uint64_t value);

json_t *json_triple(const uint32_t values[3]);

// The caller frees the list, which ends with NULL.
const char **sorted_keys(json_t *object);

bool starts_with(const char *text, const char *start);

// "s" unless there is one.
const char *plural(uint64_t count);

#endif
