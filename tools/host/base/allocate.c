#include "host/base/allocate.h"

#include <stdarg.h>
#include <string.h>
#include <unistd.h>

// Other threads may still be at work, so nothing that exit() runs is safe.
void exit_out_of_memory(void) {
    fflush(stdout);
    fputs("gcnsim: error: out of memory\n", stderr);
    _exit(2);
}

void *must_exist(void *allocated) {
    if (!allocated)
        exit_out_of_memory();
    return allocated;
}

void *allocate(size_t count, size_t item_size) {
    return must_exist(calloc(count ? count : 1, item_size));
}

char *copy_text(const char *text) {
    return must_exist(strdup(text));
}

char *format_text(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must_exist(length < 0 ? NULL : text);
}
