#include "cli/results.h"

#include "host/arguments/image_argument.h"
#include "host/base/text.h"
#include "host/report/buffer_printer.h"

gcnsim_range written_part(const gcnsim_simulator *simulator, const struct argument *argument) {
    switch (argument->kind) {
    case ARGUMENT_BUFFER: return gcnsim_written_range(simulator, &argument->buffer);
    case ARGUMENT_IMAGE: return gcnsim_written_range(simulator, &argument->texture.buffer);
    default: return (gcnsim_range){0, 0};
    }
}

void print_part(FILE *stream, const struct argument *argument, gcnsim_range range) {
    (argument->kind == ARGUMENT_IMAGE ? print_image : print_buffer)(stream, argument, range);
}

void leave_message_to_finding(json_t *json, gcnsim_error *error) {
    if (json)
        json_object_set_new(json, "message", json_text(error->message));
    error->message[0] = '\0';
}
