// Whatever the text, the assembler must end with an object or with an error in it.
// After a NUL comes the content of every file that the text includes.
#include "tests/fuzz/harness.h"

#include <stdlib.h>
#include <string.h>

static void check_diagnostic(const gcnsim_diagnostic *diagnostic, void *context) {
    (void)context;
    assert(diagnostic->message[0] && diagnostic->line >= 1 &&
           diagnostic->column - 1 <= diagnostic->line_size);
    assert(!memchr(diagnostic->line_text, '\n', diagnostic->line_size));
    if (diagnostic->origin)
        check_diagnostic(diagnostic->origin, context);
}

static gcnsim_status include(const char *name, const char *includer, gcnsim_included_file *file,
                             void *context, gcnsim_error *error) {
    (void)includer, (void)error;
    *file = *(const gcnsim_included_file *)context;
    file->path = name;
    return GCNSIM_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    size_t text_size = strnlen((const char *)data, size), used = text_size + (text_size < size);
    gcnsim_included_file included = {.text = (const char *)data + used, .size = size - used};
    gcnsim_assembly_options options = {size % 11 ? pick_target(size) : NULL,
                                       "fuzz.s",
                                       .report = check_diagnostic,
                                       .context = &included,
                                       .include = include,
                                       .symbols = &(gcnsim_assembly_symbol){"GIVEN", 3},
                                       .symbol_count = 1,
                                       .expansion_limit = 1 << 16};
    uint8_t *object;
    size_t object_size;
    gcnsim_error error = {""};
    gcnsim_status status =
        gcnsim_assemble((const char *)data, text_size, &options, &object, &object_size, &error);
    assert(succeeds(status, &error) ? !memcmp(object, "\177ELF", 4) : !object);
    free(object);
    return 0;
}
