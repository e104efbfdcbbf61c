#include "common/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

gcnsim_status refuse(gcnsim_error *error, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return refuse_no_memory(error);

    // A very long name in the middle must not push out the cause at the end.
    const int half = ((int)sizeof error->message - 4) / 2;
    if ((size_t)length < sizeof error->message)
        memcpy(error->message, text, (size_t)length + 1);
    else
        snprintf(error->message, sizeof error->message, "%.*s...%.*s", half, text, half,
                 text + length - half);
    free(text);
    return GCNSIM_ERROR;
}

gcnsim_status refuse_no_memory(gcnsim_error *error) {
    *error = (gcnsim_error){"out of memory"};
    return GCNSIM_ERROR;
}
