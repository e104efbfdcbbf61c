#include "host/base/xml.h"

#include "host/base/allocate.h"
#include "host/base/text.h"

#include <string.h>

// The text is valid UTF-8 with no control characters but newlines and tabs. XML also bars U+FFFE and U+FFFF.
static void print_escaped(FILE *stream, const char *text, bool is_attribute) {
    for (; text && *text; text++) {
        if (!strncmp(text, "\xef\xbf\xbe", 3) || !strncmp(text, "\xef\xbf\xbf", 3)) {
            fputs("\xef\xbf\xbd", stream);
            text += 2;
        } else if (strchr(is_attribute ? "<>&\"\n\t" : "<>&", *text)) {
            fprintf(stream, "&#%d;", *text);
        } else {
            fputc(*text, stream);
        }
    }
}

static void print_any(FILE *stream, const char *text, bool is_attribute) {
    char *safe = NULL;
    FILE *copy = open_text_stream(&safe, NULL);
    if (text)
        print_lines_safely(copy, text, strlen(text));
    fclose(copy);
    print_escaped(stream, safe, is_attribute);
    free(safe);
}

void print_xml_text(FILE *stream, const char *text) {
    print_any(stream, text, false);
}

void print_xml_attribute(FILE *stream, const char *name, const char *value) {
    fprintf(stream, " %s=\"", name);
    print_any(stream, value, true);
    fputc('"', stream);
}
