#include "sim/support/memory_stream.h"

// glibc sets no error flag on a stream that cannot grow, but a full one refuses the next byte too.
bool close_memory_stream(FILE *stream, char *const *text, size_t *size) {
    bool has_room = fputc('\0', stream) != EOF;
    bool is_closed = fclose(stream) == 0 && *text;
    *size = is_closed ? *size - has_room : 0;
    return is_closed && has_room;
}
