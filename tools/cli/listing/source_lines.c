#include "cli/listing/source_lines.h"

#include "host/base/allocate.h"
#include "host/base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_SOURCE_BYTES = 16 << 20 };

// A file that cannot be read has no lines.
struct source {
    const char *file, *directory;
    char *text;
    LIST(const char *) lines;
    struct source *next;
};

// The name comes from the code object, so it may be anything. Only a regular file is opened.
static void read_source(struct source *source) {
    char path[PATH_MAX];
    bool is_relative = source->file[0] != '/' && source->directory[0];
    snprintf(path, sizeof path, "%s%s%s", is_relative ? source->directory : "", is_relative ? "/" : "",
             source->file);
    struct stat status;
    bool is_usable =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= MAX_SOURCE_BYTES;
    FILE *stream = is_usable ? fopen(path, "rb") : NULL;
    if (!stream)
        return;
    source->text = allocate((size_t)status.st_size + 1, 1);
    source->text[fread(source->text, 1, (size_t)status.st_size, stream)] = '\0';
    fclose(stream);
    char *rest = source->text + byte_order_mark_size(source->text, strlen(source->text));
    for (char *tab = rest; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    while (rest)
        LIST_PUSH(source->lines, strsep(&rest, "\n"));
}

const char *source_line(struct source **sources, const gcnsim_location *location) {
    struct source *source = *sources;
    while (source &&
           (strcmp(source->file, location->file) != 0 || strcmp(source->directory, location->directory) != 0))
        source = source->next;
    if (!source) {
        source = allocate(1, sizeof *source);
        *source = (struct source){.file = location->file, .directory = location->directory, .next = *sources};
        *sources = source;
        read_source(source);
    }
    return location->line - 1 < source->lines.count ? source->lines.items[location->line - 1] : "";
}

void free_sources(struct source *sources) {
    for (struct source *source = sources, *next; source; source = next) {
        next = source->next;
        free(source->text);
        free((void *)source->lines.items);
        free(source);
    }
}
