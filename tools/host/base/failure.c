#include "host/base/failure.h"

#include "host/base/interruption.h"
#include "host/base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

gcnsim_status refuse(gcnsim_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = vformat_text(format, arguments);
    va_end(arguments);
    size_t length = strlen(text);

    // A very long name in the middle must not push out the cause at the end.
    const int half = ((int)sizeof error->message - 4) / 2;
    if (length < sizeof error->message)
        memcpy(error->message, text, length + 1);
    else
        snprintf(error->message, sizeof error->message, "%.*s...%.*s", half, text, half,
                 text + length - half);
    free(text);
    return GCNSIM_ERROR;
}

int exit_code(gcnsim_status status) {
    switch (status) {
    case GCNSIM_OK: return 0;
    case GCNSIM_ERROR: return 2;
    case GCNSIM_UNSUPPORTED: return 3;
    default: return 1;
    }
}

int conclude_program(gcnsim_status status, const gcnsim_error *error) {
    bool output_failed = fflush(stdout) != 0 || ferror(stdout);
    const char *output_problem = strerror(errno);
    if (exit_code(status) > 1 && error->message[0])
        print_safely(stderr, "gcnsim: %s: %s\n", gcnsim_status_name(status), error->message);
    if (output_failed) {
        fprintf(stderr, "gcnsim: error: cannot write to standard output: %s\n", output_problem);
        if (status == GCNSIM_OK)
            status = GCNSIM_ERROR;
    }
    end_if_interrupted();
    return exit_code(status);
}
