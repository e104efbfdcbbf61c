#include "host/base/yaml_writer.h"

#include "sim/support/utf8.h"

#include <inttypes.h>

// YAML refuses these in a file, or takes them for a line break or a byte order mark. JSON lets most pass.
static bool needs_escape(uint32_t code) {
    return code < ' ' || (code >= 0x7f && code <= 0x9f) || code == 0x2028 || code == 0x2029 ||
           code == 0xfeff || code == 0xfffe || code == 0xffff;
}

void print_yaml_string(FILE *stream, const char *text) {
    fputc('"', stream);
    while (*text) {
        uint32_t code;
        size_t length = utf8_decode(text, SIZE_MAX, &code);
        if (!length)
            fputs("\\ufffd", stream);
        else if (code == '\n')
            fputs("\\n", stream);
        else if (needs_escape(code))
            fprintf(stream, "\\u%04" PRIx32, code);
        else
            fprintf(stream, "%s%.*s", code == '"' || code == '\\' ? "\\" : "", (int)length, text);
        text += length ? length : 1;
    }
    fputc('"', stream);
}
