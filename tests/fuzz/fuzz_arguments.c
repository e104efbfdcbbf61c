// Lines of [NAME=]SPEC for the kernel in arguments.cl. After a NUL comes the content of the file `input`,
// which a SPEC may name, and which is read as an array, a picture or raw bytes by what it holds.
// A first line of "--kernarg SPEC" gives a raw kernarg segment.
#include "host/arguments/argument_list.h"
#include "host/arguments/image_argument.h"
#include "host/arguments/raw_kernarg.h"
#include "host/base/text.h"
#include "host/report/buffer_printer.h"
#include "tests/fuzz/harness.h"

#include <stdlib.h>
#include <string.h>

static gcnsim_code_object *object;

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    gcnsim_error error;
    gcnsim_code_object_open_file("arguments.hsaco", NULL, &object, &error);
    assert(object);
    return 0;
}

// As a run does with what the kernel wrote, and as --save does.
static void show(const struct argument *argument) {
    char header[NPY_MAX_WRITTEN_HEADER];
    if (argument->kind == ARGUMENT_BUFFER && argument->buffer.size)
        print_buffer(sink(), argument, (gcnsim_range){0, argument->buffer.size});
    if (argument->kind == ARGUMENT_IMAGE)
        print_image(sink(), argument, (gcnsim_range){0, argument->texture.buffer.size});
    if (argument->form.type)
        assert(format_npy_header(&argument->form, header) <= sizeof header);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *lines = strndup((const char *)data, size), *rest = lines;
    size_t used = strnlen((const char *)data, size);
    used += used < size;
    write_file("input", data + used, size - used);

    gcnsim_error error = {""};
    gcnsim_simulator *simulator;
    struct argument_list list;
    gcnsim_simulator_create(&simulator, &error);
    bool is_good = succeeds(start_arguments(&list, simulator, gcnsim_kernel_at(object, 0), &error), &error);
    if (is_good && starts_with(lines, "--kernarg "))
        is_good =
            succeeds(give_raw_kernarg(&list, strsep(&rest, "\n") + strlen("--kernarg "), &error), &error);
    while (is_good && rest)
        is_good = succeeds(give_argument(&list, strsep(&rest, "\n"), &error), &error);
    if (is_good && list.kernarg)
        is_good = succeeds(merge_raw_kernarg(&list, &error), &error);
    for (size_t i = 0; is_good && i < list.count; i++)
        show(&list.items[i]);
    free_arguments(&list);
    gcnsim_simulator_destroy(simulator);
    free(lines);
    return 0;
}
