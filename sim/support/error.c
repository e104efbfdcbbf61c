#include "sim/support/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

gcnsim_status fail(gcnsim_error *error, gcnsim_status status, const char *format, ...) {
    if (!error)
        return status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return status;
}

gcnsim_status fail_no_memory(gcnsim_error *error) {
    return fail(error, GCNSIM_ERROR, "out of memory");
}

bool append_to_list(gcnsim_error *error, const char *name, bool is_first) {
    if (!error)
        return false;
    size_t used = strlen(error->message), room = sizeof error->message - used;
    bool fits = strlen(name) + sizeof ", , ..." <= room;
    snprintf(error->message + used, room, "%s%s", is_first ? "" : ", ", fits ? name : "...");
    return fits;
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
