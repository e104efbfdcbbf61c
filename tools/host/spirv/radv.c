#include "host/spirv/radv.h"

#include "host/base/failure.h"
#include "host/base/installation.h"
#include "host/base/text.h"
#include "host/compile/toolchain.h"

#include <errno.h>
#include <string.h>

struct part {
    const void *data;
    size_t size;
};

static gcnsim_status write_request(const struct part *parts, size_t count, struct file *file,
                                   gcnsim_error *error) {
    static const char padding[8];
    TRY(create_memory_file(file, error));
    for (const struct part *part = parts; part < parts + count; part++)
        if (!write_fully(file->descriptor, part->data, part->size) ||
            !write_fully(file->descriptor, padding, round_up(part->size, sizeof padding) - part->size))
            return refuse(error, "cannot pass the shader to gcnsim-radv: %s", strerror(errno));
    return GCNSIM_OK;
}

static gcnsim_status check_reply(const struct program_result *result, gcnsim_error *error) {
    const struct radv_reply *reply = (const struct radv_reply *)result->output.bytes;
    print_lines_safely(stderr, result->messages.bytes, result->messages.size);
    if (!result->succeeded || result->output.size < sizeof *reply)
        return refuse(error, "Mesa's driver or SPIRV-Cross crashed on the shader, or could not start; "
                             "spirv-val tells whether SPIR-V is valid");
    if (reply->own_size != sizeof *reply)
        return refuse(error, "gcnsim-radv belongs to another version of gcnsim");
    *error = reply->error;
    return reply->status;
}

// Gives a copy of the whole reply, which the caller frees.
static gcnsim_status ask(const struct part *parts, size_t count, char **reply, size_t *size,
                         gcnsim_error *error) {
    char path[PATH_MAX];
    if (find_installed("vulkan", "gcnsim-radv", path, error) != GCNSIM_OK)
        return refuse(error,
                      "%s; for GLSL and SPIR-V, install libvulkan-dev, libdrm-dev and "
                      "libspirv-cross-c-shared-dev, and build again",
                      error->message);
    struct words words = {0};
    struct file input = CLOSED_FILE;
    struct program_result result = NO_PROGRAM_RESULT;
    add_word(&words, "%s", path);
    gcnsim_status status = write_request(parts, count, &input, error);
    if (status == GCNSIM_OK)
        status = run_program(&words, &input, &result, error);
    if (status == GCNSIM_OK)
        status = check_reply(&result, error);
    *size = result.output.size;
    *reply = memcpy(allocate(*size + 1, 1), result.output.bytes, *size);
    free_program_result(&result);
    close_file(&input);
    free_words(&words);
    return status;
}

static void *copy_items(const char **next, size_t count, size_t item_size) {
    void *items = memcpy(allocate(count + 1, item_size), *next, count * item_size);
    *next += count * item_size;
    return items;
}

gcnsim_status reflect_module(struct spirv_module *module, const char *entry, gcnsim_stage stage,
                             gcnsim_error *error) {
    struct radv_request request = {sizeof request, REQUEST_REFLECTION, .stage = stage,
                                   .word_count = (uint32_t)module->words.count};
    snprintf(request.entry, sizeof request.entry, "%s", entry ? entry : "");
    const struct part parts[] = {{&request, sizeof request},
                                 {module->words.items, module->words.count * sizeof(uint32_t)}};
    char *reply = NULL;
    size_t size;
    gcnsim_status status = ask(parts, COUNT_OF(parts), &reply, &size, error);
    if (status == GCNSIM_OK && reply) {
        struct reflection *reflection = &module->reflection;
        const char *next = reply + sizeof(struct radv_reply);
        reflection->entry = ((const struct radv_reply *)reply)->entry;
        reflection->variables =
            copy_items(&next, reflection->entry.variable_count, sizeof *reflection->variables);
        reflection->types = copy_items(&next, reflection->entry.type_count, sizeof *reflection->types);
    }
    free(reply);
    return status;
}

gcnsim_status ask_for_launch(const struct spirv_module *module, const struct radv_request *request,
                             const struct radv_descriptor *descriptors, const struct radv_constant *constants,
                             struct driver_launch *launch, gcnsim_error *error) {
    struct radv_request own = *request;
    own.own_size = sizeof own;
    own.kind = REQUEST_LAUNCH;
    own.stage = module->reflection.entry.stage;
    own.word_count = (uint32_t)module->words.count;
    own.partner_word_count = (uint32_t)module->partner.count;
    memcpy(own.entry, module->reflection.entry.name, sizeof own.entry);
    const struct part parts[] = {{&own, sizeof own},
                                 {module->words.items, own.word_count * sizeof(uint32_t)},
                                 {module->partner.items, own.partner_word_count * sizeof(uint32_t)},
                                 {descriptors, own.descriptor_count * sizeof *descriptors},
                                 {constants, own.constant_count * sizeof *constants}};
    size_t size = 0;
    TRY(ask(parts, COUNT_OF(parts), &launch->reply, &size, error));
    launch->registers = &((const struct radv_reply *)launch->reply)->registers;
    launch->layouts = (const gcnsim_image_layout *)(launch->reply + sizeof(struct radv_reply));
    for (char *next = (char *)(launch->layouts + own.descriptor_count); next < launch->reply + size;) {
        struct radv_buffer buffer;
        memcpy(&buffer, next, sizeof buffer);
        LIST_PUSH(launch->memory, ((gcnsim_buffer){buffer.address, next + sizeof buffer, buffer.size}));
        next += sizeof buffer + buffer.size;
    }
    return GCNSIM_OK;
}

void free_launch(struct driver_launch *launch) {
    free(launch->reply);
    free(launch->memory.items);
}

gcnsim_status find_stage_code(const struct driver_launch *launch, gcnsim_stage stage,
                              gcnsim_driver_code *code, gcnsim_error *error) {
    uint64_t address = gcnsim_driver_code_address(launch->registers, stage);
    for (size_t i = 0; i < launch->memory.count; i++) {
        const gcnsim_buffer *buffer = &launch->memory.items[i];
        if (address - buffer->address < buffer->size) {
            code->bytes = (const char *)buffer->data + (address - buffer->address);
            code->size = buffer->size - (address - buffer->address);
            return GCNSIM_OK;
        }
    }
    return refuse(error, "Mesa's driver gave the %s stage no code", gcnsim_stage_name(stage));
}

gcnsim_status keep_code(struct spirv_module *module, const gcnsim_driver_code *code,
                        const gcnsim_code_object **object, gcnsim_error *error) {
    struct compiled_code own = {0};
    FILE *key = open_text_stream(&own.key, &own.key_size);
    fprintf(key, "%s\n", code->target);
    fwrite(code->bytes, 1, gcnsim_driver_code_size(code), key);
    fclose(key);
    pthread_mutex_lock(&module->lock);
    for (size_t i = 0; i < module->compiled.count && !own.object; i++) {
        const struct compiled_code *old = &module->compiled.items[i];
        if (old->key_size == own.key_size && !memcmp(old->key, own.key, own.key_size))
            own.object = old->object;
    }
    bool is_new = !own.object;
    gcnsim_status status = is_new ? gcnsim_code_object_from_driver(code, &own.object, error) : GCNSIM_OK;
    if (is_new && status == GCNSIM_OK)
        LIST_PUSH(module->compiled, own);
    else
        free(own.key);
    pthread_mutex_unlock(&module->lock);
    *object = own.object;
    return status;
}
