#include "sim/error.h"

#include <stdarg.h>
#include <stdio.h>

gcnsim_status fail(gcnsim_error *error, gcnsim_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return status;
}

gcnsim_status fail_no_memory(gcnsim_error *error) {
    return fail(error, GCNSIM_ERROR, "out of memory");
}

const char *gcnsim_status_name(gcnsim_status status) {
    switch (status) {
    case GCNSIM_OK: return "ok";
    case GCNSIM_FAULT: return "fault";
    case GCNSIM_TRAP: return "trap";
    case GCNSIM_LIMIT: return "limit";
    case GCNSIM_UNSUPPORTED: return "unsupported";
    case GCNSIM_FINDINGS: return "findings";
    case GCNSIM_INTERRUPTED: return "interrupted";
    case GCNSIM_ERROR: break;
    }
    return "error";
}

const char *gcnsim_version(void) {
    return GCNSIM_VERSION;
}
