#include "cli/run/results.h"

#include "cli/options/view_invocation.h"
#include "host/base/text.h"
#include "host/report/buffer_printer.h"
#include "host/report/findings.h"
#include "host/report/view_command.h"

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

void print_findings(const struct invocation *invocation, const struct run_result *result, const char *path,
                    uint64_t launch) {
    char *view_command = quote_view_invocation(invocation);
    for (size_t i = 0; i < result->report->finding_count; i++) {
        const gcnsim_finding *finding = &result->report->findings[i];
        print_finding(stderr, result->object, path, finding);
        print_view_command(stderr, view_command, (struct view_position){launch, finding});
    }
    free(view_command);
}

void leave_message_to_finding(json_t *json, gcnsim_error *error) {
    if (json)
        json_object_set_new(json, "message", json_text(error->message));
    error->message[0] = '\0';
}
