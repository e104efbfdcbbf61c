#include "host/base/text.h"

#include "host/base/allocate.h"
#include "sim/support/utf8.h"

#include <inttypes.h>
#include <string.h>

static bool is_control(const unsigned char *character) {
    return character[0] < 0x20 || character[0] == 0x7f || (character[0] == 0xc2 && character[1] < 0xa0);
}

static void print_escaped(FILE *stream, const char *text, size_t size, bool keep_layout) {
    const unsigned char *bytes = (const unsigned char *)text;
    size_t printed = 0;
    for (size_t at = 0; at < size;) {
        size_t length = utf8_decode(text + at, size - at, NULL);
        bool is_layout = bytes[at] == '\n' || bytes[at] == '\t';
        if (length && (!is_control(bytes + at) || (keep_layout && is_layout))) {
            at += length;
            continue;
        }
        fwrite(bytes + printed, 1, at - printed, stream);
        fprintf(stream, "\\x%02x", bytes[at]);
        printed = ++at;
    }
    fwrite(bytes + printed, 1, size - printed, stream);
}

void print_safely(FILE *stream, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        exit_out_of_memory();
    bool ends_line = *format && format[strlen(format) - 1] == '\n';
    print_escaped(stream, text, (size_t)length - ends_line, false);
    if (ends_line)
        fputc('\n', stream);
    free(text);
}

void print_lines_safely(FILE *stream, const char *text, size_t size) {
    print_escaped(stream, text, size, true);
}

json_t *json_sized_text(const char *text, size_t size) {
    static const char replacement[3] = {'\xef', '\xbf', '\xbd'};
    char *mended = allocate(size, sizeof replacement);
    char *end = mended;
    for (size_t at = 0; at < size;) {
        size_t length = utf8_decode(text + at, size - at, NULL);
        end = length ? mempcpy(end, text + at, length) : mempcpy(end, replacement, sizeof replacement);
        at += length ? length : 1;
    }
    json_t *string = json_stringn(mended, (size_t)(end - mended));
    free(mended);
    return string;
}

json_t *json_text(const char *text) {
    return text ? json_sized_text(text, strlen(text)) : json_null();
}

json_t *json_hex(uint64_t value) {
    return json_sprintf("0x%" PRIx64, value);
}

json_t *json_triple(const uint32_t values[3]) {
    return json_pack("[III]", (json_int_t)values[0], (json_int_t)values[1], (json_int_t)values[2]);
}

size_t byte_order_mark_size(const char *text, size_t size) {
    size_t length = strlen(BYTE_ORDER_MARK);
    return size >= length && !memcmp(text, BYTE_ORDER_MARK, length) ? length : 0;
}

bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static bool is_printable(const char *text) {
    const unsigned char *bytes = (const unsigned char *)text;
    for (size_t size = strlen(text), length; size; bytes += length, size -= length) {
        length = utf8_decode((const char *)bytes, size, NULL);
        if (!length || is_control(bytes))
            return false;
    }
    return true;
}

void print_shell_word(FILE *stream, const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
    if (*word && !word[strspn(word, plain)]) {
        fputs(word, stream);
        return;
    }
    // Only the $'...' of bash and zsh can spell any byte.
    bool needs_escapes = !is_printable(word);
    fputs(needs_escapes ? "$'" : "'", stream);
    for (const unsigned char *byte = (const unsigned char *)word; *byte; byte++) {
        if (needs_escapes && (*byte < ' ' || *byte > '~' || strchr("'\\", *byte)))
            fprintf(stream, "\\x%02x", *byte);
        else if (*byte == '\'')
            fputs("'\\''", stream);
        else
            fputc(*byte, stream);
    }
    fputc('\'', stream);
}

static int compare_keys(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

const char **sorted_keys(json_t *object) {
    const char **keys = (const char **)allocate(json_object_size(object) + 1, sizeof *keys), *key;
    size_t count = 0;
    json_t *value;
    json_object_foreach (object, key, value)
        keys[count++] = key;
    qsort((void *)keys, count, sizeof *keys, compare_keys);
    return keys;
}
