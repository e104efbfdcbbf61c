#include "host/base/shortage.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static atomic_bool is_noted;

void note_shortage(void) {
    is_noted = true;
}

bool had_shortage(void) {
    return is_noted;
}

static void *noting_failure(void *result) {
    if (!result)
        note_shortage();
    return result;
}

void *allocate_for_output(size_t size) {
    return noting_failure(malloc(size));
}

struct growing_text {
    char **text;
    size_t *size, capacity;
};

static ssize_t append(void *cookie, const char *bytes, size_t count) {
    struct growing_text *growing = cookie;
    size_t size = *growing->size + count;
    if (size >= growing->capacity) {
        char *grown = noting_failure(realloc(*growing->text, 2 * size));
        if (!grown)
            return 0;
        *growing->text = grown;
        growing->capacity = 2 * size;
    }
    *(char *)mempcpy(*growing->text + *growing->size, bytes, count) = '\0';
    *growing->size = size;
    return (ssize_t)count;
}

static int release(void *cookie) {
    free(cookie);
    return 0;
}

FILE *open_text_stream(char **text, size_t *size) {
    struct growing_text *growing = malloc(sizeof *growing);
    *text = growing ? strdup("") : NULL;
    *size = 0;
    FILE *stream =
        *text ? fopencookie(growing, "w", (cookie_io_functions_t){.write = append, .close = release}) : NULL;
    if (stream) {
        *growing = (struct growing_text){text, size, 1};
    } else {
        free(growing);
        free(*text);
        *text = NULL;
    }
    return noting_failure(stream); // NOLINT(clang-analyzer-unix.Malloc): the stream owns `growing`
}
