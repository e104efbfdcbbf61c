// OpenCL's printf. The buffer starts with two dwords, the bytes used and the buffer's size. Each call then
// appends its format's id and its arguments, whose sizes the metadata lists beside the format.
#include "sim/loader/object.h"
#include "sim/loader/printf_conversion.h"

#include <inttypes.h>

enum { BUFFER_SIZE = 16 << 20, HEADER_SIZE = 8, ID_SIZE = 4, MAX_TEXT_SIZE = 256 << 20 };

// "N:S[0]:...:S[N-1]:format", taken apart.
struct call {
    uint64_t argument_count;
    const char *sizes;
    const char *format;
    uint64_t record_size;
};

static bool take_field(const char **text, uint64_t *value) {
    char *end;
    *value = strtoull(*text, &end, 10);
    if (end == *text || *end != ':' || *value > BUFFER_SIZE)
        return false;
    *text = end + 1;
    return true;
}

static bool read_call(const char *text, struct call *call) {
    if (!take_field(&text, &call->argument_count))
        return false;
    call->sizes = text;
    call->record_size = ID_SIZE;
    for (uint64_t i = 0, size; i < call->argument_count; i++) {
        if (!take_field(&text, &size))
            return false;
        call->record_size += size;
    }
    call->format = text;
    return true;
}

// The compiler escapes some control characters and the colon, but not the backslash itself.
static const char *print_character(FILE *output, const char *text) {
    static const char letters[] = "abfnrv", characters[] = "\a\b\f\n\r\v";
    const char *letter = text[0] == '\\' && text[1] ? strchr(letters, text[1]) : NULL;
    bool is_colon = strncmp(text, "\\72", 3) == 0;
    fputc(letter ? characters[letter - letters] : is_colon ? ':' : text[0], output);
    return text + (letter ? 2 : is_colon ? 3 : 1);
}

// A conversion that is invalid, or has no argument left, is printed as it is written.
static void print_call(FILE *output, struct call call, const uint8_t *arguments) {
    for (const char *text = call.format; *text && ftell(output) <= MAX_TEXT_SIZE;) {
        struct printf_conversion conversion;
        const char *end = *text == '%' ? printf_conversion_read(text + 1, &conversion) : NULL;
        uint64_t size;
        if (end && call.argument_count > 0 && take_field(&call.sizes, &size)) {
            printf_conversion_print(output, &conversion, (struct span){arguments, size});
            call.argument_count--;
            arguments += size;
            text = end;
        } else {
            text = print_character(output, text + (text[0] == '%' && text[1] == '%'));
        }
    }
}

static gcnsim_status find_call(const gcnsim_code_object *object, uint64_t id, struct call *call,
                               gcnsim_error *error) {
    size_t first = LIST_COUNT_BELOW(object->formats, id), end = LIST_COUNT_BELOW(object->formats, id + 1);
    if (first == end)
        return fail(error, GCNSIM_ERROR,
                    "the printf buffer names format %" PRIu64 ", which the metadata does not have", id);
    const char *text = object->formats.items[first].text;
    for (size_t i = first + 1; i < end; i++)
        if (strcmp(object->formats.items[i].text, text) != 0)
            return fail(error, GCNSIM_ERROR,
                        "printf format %" PRIu64 " is ambiguous, since objects that each use printf were "
                        "linked; link them as bitcode instead",
                        id);
    return read_call(text, call) ? GCNSIM_OK : DAMAGED(error, "printf format %" PRIu64 " is malformed", id);
}

static gcnsim_status print_records(const gcnsim_code_object *object, struct span records, FILE *output,
                                   gcnsim_error *error) {
    while (records.size >= ID_SIZE && ftell(output) <= MAX_TEXT_SIZE) {
        uint64_t id = little_endian(records.bytes, ID_SIZE);
        // A wave that was stopped has claimed room without filling it. No format has the id 0.
        struct call call = {.format = "", .record_size = ID_SIZE};
        if (id != 0)
            TRY(find_call(object, id, &call, error));
        if (call.record_size > records.size)
            return fail(error, GCNSIM_ERROR, "the printf buffer ends within a call of format %" PRIu64, id);
        print_call(output, call, records.bytes + ID_SIZE);
        records = span_after(records, call.record_size);
    }
    return GCNSIM_OK;
}

// The device library drops a call that does not fit and leaves no mark, so a full buffer is the only sign.
static bool some_call_lacks_room(const gcnsim_code_object *object, size_t room) {
    struct call call;
    for (size_t i = 0; i < object->formats.count; i++)
        if (read_call(object->formats.items[i].text, &call) && call.record_size > room)
            return true;
    return false;
}

size_t code_object_printf_buffer_size(const gcnsim_code_object *object) {
    return object->formats.count > 0 ? BUFFER_SIZE : 0;
}

void printf_buffer_prepare(uint8_t *buffer, size_t size) {
    uint32_t header[] = {0, (uint32_t)size};
    memcpy(buffer, header, sizeof header);
}

gcnsim_status printf_buffer_format(const gcnsim_code_object *object, const uint8_t *buffer, size_t size,
                                   char **text, size_t *text_size, bool *overflowed, gcnsim_error *error) {
    *text = NULL;
    *text_size = 0;
    *overflowed = false;
    size_t used = little_endian(buffer, 4);
    if (!range_fits(HEADER_SIZE, used, size))
        return fail(error, GCNSIM_ERROR, "the kernel overwrote the header of the printf buffer");
    FILE *output = open_memstream(text, text_size);
    if (!output)
        return fail_no_memory(error);
    gcnsim_status status = print_records(object, (struct span){buffer + HEADER_SIZE, used}, output, error);
    bool ran_out = ferror(output);
    if (fclose(output) != 0 || ran_out)
        status = fail_no_memory(error);
    if (status != GCNSIM_OK) {
        free(*text);
        *text = NULL;
        *text_size = 0;
    }
    *overflowed = *text_size > MAX_TEXT_SIZE || some_call_lacks_room(object, size - HEADER_SIZE - used);
    return status;
}
