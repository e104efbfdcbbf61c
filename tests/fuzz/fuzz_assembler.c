// Whatever the text, the assembler must end with an object or with an error in it.
#include "tests/fuzz/harness.h"

#include <stdlib.h>
#include <string.h>

static void check_diagnostic(const gcnsim_diagnostic *diagnostic, void *context) {
    (void)context;
    assert(diagnostic->message[0] && diagnostic->line >= 1 &&
           diagnostic->column - 1 <= diagnostic->line_size);
    assert(!memchr(diagnostic->line_text, '\n', diagnostic->line_size));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    gcnsim_assembly_options options = {size % 11 ? pick_target(size) : NULL, "fuzz.s",
                                       .report = check_diagnostic};
    uint8_t *object;
    size_t object_size;
    gcnsim_error error = {""};
    gcnsim_status status = gcnsim_assemble((const char *)data, size, &options, &object, &object_size, &error);
    assert(succeeds(status, &error) ? !memcmp(object, "\177ELF", 4) : !object);
    free(object);
    return 0;
}
