// Reads the request, and writes the reply.
#include "vulkan/compiler/compiler.h"

#include "host/base/file.h"
#include "vulkan/reflect.h"

#include <sys/resource.h>
#include <unistd.h>

static struct job job;
static struct radv_reply reply = {.own_size = sizeof reply};
static int output; // the first standard output; the driver's own text goes to standard error

static void send(const void *bytes, size_t size) {
    if (!write_fully(output, bytes, size))
        _exit(EXIT_FAILURE);
}

_Noreturn void reply_with_failure(gcnsim_status status, const gcnsim_error *error) {
    reply.status = status;
    reply.error = *error;
    send(&reply, sizeof reply);
    _exit(EXIT_SUCCESS);
}

void check_result(VkResult result, const char *function) {
    gcnsim_error error;
    if (result != VK_SUCCESS)
        reply_with_failure(refuse(&error, "Mesa's driver failed in %s, with VkResult %d", function, result),
                           &error);
}

static gcnsim_status reply_with_reflection(gcnsim_error *error) {
    const struct radv_request *request = job.request;
    struct reflection reflection;
    TRY(reflect(job.words, request->word_count, request->entry, request->stage, &reflection, error));
    reply.entry = reflection.entry;
    send(&reply, sizeof reply);
    send(reflection.variables, reflection.entry.variable_count * sizeof *reflection.variables);
    send(reflection.types, reflection.entry.type_count * sizeof *reflection.types);
    _exit(EXIT_SUCCESS);
}

// Code, descriptors and push constants are in the first 4 GiB. Of the rest, only small tables are read.
static void send_buffer(const gcnsim_buffer *buffer, void *context) {
    enum { LARGEST_TABLE = 4096 };
    (void)context;
    if (buffer->address > UINT32_MAX && buffer->size > LARGEST_TABLE)
        return;
    send(&(struct radv_buffer){buffer->address, buffer->size}, sizeof(struct radv_buffer));
    send(buffer->data, buffer->size);
}

static gcnsim_status reply_at_draw(struct command_processor *processor, gcnsim_error *error) {
    (void)error;
    reply.registers = processor->registers;
    send(&reply, sizeof reply);
    send(job.layouts, job.request->descriptor_count * sizeof *job.layouts);
    list_driver_memory(send_buffer, NULL);
    _exit(EXIT_SUCCESS);
}

static gcnsim_status reply_at_dispatch(struct command_processor *processor,
                                       const struct pm4_dispatch *dispatch, gcnsim_error *error) {
    (void)dispatch;
    return reply_at_draw(processor, error);
}

static gcnsim_status reply_with_launch(gcnsim_error *error) {
    struct kernel_options options = {job.request->target, .has_wide_addresses = true,
                                     .callbacks = {.dispatch = reply_at_dispatch, .draw = reply_at_draw},
                                     .report_failure = reply_with_failure};
    struct radv radv;
    TRY(gcnsim_simulator_create(&options.simulator, error));
    TRY(load_radv(&options, &radv, error));
    create_device(&job, &radv);
    bind_resources(&job);
    record_and_submit(&job);
    return refuse(error, "Mesa's driver submitted no work for the shader");
}

static const void *take(const char **next, size_t count, size_t item_size) {
    const void *items = *next;
    *next += round_up(count * item_size, 8);
    return items;
}

static gcnsim_status serve(gcnsim_error *error) {
    struct file input = {.descriptor = STDIN_FILENO};
    TRY(map_file(&input, error));
    const char *next = input.bytes;
    const struct radv_request *request = job.request = take(&next, 1, sizeof *request);
    if (input.size < sizeof *request || request->own_size != sizeof *request)
        return refuse(error, "gcnsim-radv belongs to another version of gcnsim");
    job.words = take(&next, request->word_count, sizeof *job.words);
    job.partner_words = take(&next, request->partner_word_count, sizeof *job.words);
    job.descriptors = take(&next, request->descriptor_count, sizeof *job.descriptors);
    job.constants = take(&next, request->constant_count, sizeof *job.constants);
    return request->kind == REQUEST_REFLECTION ? reply_with_reflection(error) : reply_with_launch(error);
}

int main(int count, char **arguments) {
    (void)arguments;
    if (count > 1 || isatty(STDIN_FILENO)) {
        fputs("gcnsim-radv compiles shaders for gcnsim, which starts it\n", stderr);
        return 2;
    }
    gcnsim_error error;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); // invalid SPIR-V can crash the driver
    output = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    reply_with_failure(serve(&error), &error);
}
