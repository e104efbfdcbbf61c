// OpenCL's printf. The buffer starts with two dwords, the bytes used and the buffer's size. Each call then
// appends its format's id and its arguments, whose sizes the metadata lists beside the format.
// HIP uses the same buffer under -mprintf-kind=buffered, with records of its own.
#include "sim/services/printf_buffer.h"
#include "sim/loader/object.h"
#include "sim/services/printf_conversion.h"
#include "sim/services/printf_messages.h"
#include "sim/support/list.h"
#include "sim/support/memory_stream.h"
#include "sim/support/span.h"

#include <inttypes.h>

enum { BUFFER_SIZE = 4 << 20, HEADER_SIZE = 8, ID_SIZE = 4, MAX_ARGUMENTS = 1024, MAX_TEXT_SIZE = 256 << 20 };

// What the buffer is filled with, to tell where a call has stored nothing.
enum { UNWRITTEN = 0x7fa5c39b };

// A format of the metadata, "N:S[0]:...:S[N-1]:format", split into its fields.
struct call {
    uint64_t argument_count;
    uint32_t sizes[MAX_ARGUMENTS];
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
    if (!take_field(&text, &call->argument_count) || call->argument_count > MAX_ARGUMENTS)
        return false;
    call->record_size = ID_SIZE;
    for (uint64_t i = 0, size; i < call->argument_count; i++) {
        if (!take_field(&text, &size))
            return false;
        call->sizes[i] = (uint32_t)size;
        call->record_size += size;
    }
    call->format = text;
    return true;
}

// The compiler escapes some control characters and the colon, but not the backslash itself.
static char take_character(const char **rest) {
    static const char letters[] = "abfnrv", characters[] = "\a\b\f\n\r\v";
    const char *text = *rest;
    const char *letter = text[0] == '\\' && text[1] ? strchr(letters, text[1]) : NULL;
    bool is_colon = strncmp(text, "\\72", 3) == 0;
    *rest += letter ? 2 : is_colon ? 3 : 1;
    return (char)(letter ? characters[letter - letters] : is_colon ? ':' : text[0]);
}

// Prints the text before the next conversion, unless `output` is NULL, and reads that conversion.
// One that is invalid counts as text. False at the end of the format.
static bool next_conversion(FILE *output, const char **text, struct printf_conversion *conversion) {
    while (**text) {
        const char *at = *text;
        const char *end = at[0] == '%' && conversion ? printf_conversion_read(at + 1, conversion) : NULL;
        if (end) {
            *text = end;
            return true;
        }
        *text += at[0] == '%' && at[1] == '%';
        char character = take_character(text);
        if (output)
            fputc(character, output);
    }
    return false;
}

static size_t count_unwritten_tail(struct span bytes) {
    size_t size = 0;
    while (size + 4 <= bytes.size && load_bytes(bytes.bytes + bytes.size - size - 4, 4) == UNWRITTEN)
        size += 4;
    return size;
}

// For a string whose length is a multiple of 4, clang 22 counts a dword for the terminator but does not store
// it, so later arguments lie earlier than the sizes say. Walking back from the end of the stored bytes finds
// such strings, because they have no terminator. The sizes are corrected only if that explains the whole
// record.
static void shorten_unterminated_strings(struct call *call, struct span arguments) {
    uint32_t *sizes = call->sizes;
    size_t missing = count_unwritten_tail(arguments), count = call->argument_count;
    if (missing == 0)
        return;
    bool is_string[MAX_ARGUMENTS] = {false};
    struct printf_conversion conversion;
    const char *text = call->format;
    for (size_t i = 0; i < count && next_conversion(NULL, &text, &conversion); i++) {
        is_string[i] = conversion.letter == 's';
        // The room for a vector's fourth component may be unwritten too.
        size_t padding = i + 1 == count && conversion.components == 3 ? sizes[i] / 16 * 4 : 0;
        missing -= padding < missing ? padding : missing;
    }
    uint32_t stored[MAX_ARGUMENTS];
    size_t end = arguments.size - missing;
    for (size_t i = count; i-- > 0; end -= stored[i]) {
        bool is_short = is_string[i] && sizes[i] >= 8 && end >= 4 && !memchr(arguments.bytes + end - 4, 0, 4);
        stored[i] = sizes[i] - (is_short ? 4 : 0);
        if (stored[i] > end)
            return;
    }
    if (end == 0)
        memcpy(sizes, stored, count * sizeof *sizes);
}

// A conversion that has no argument left is printed as it is written.
static void print_call(FILE *output, struct call *call, struct span arguments) {
    shorten_unterminated_strings(call, arguments);
    struct printf_conversion conversion;
    const char *text = call->format;
    for (size_t i = 0; i < call->argument_count && next_conversion(output, &text, &conversion); i++) {
        printf_conversion_print(output, &conversion, (struct span){arguments.bytes, call->sizes[i]});
        arguments = span_after(arguments, call->sizes[i]);
    }
    next_conversion(output, &text, NULL);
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
    struct call call = {.format = ""};
    while (records.size >= ID_SIZE && ftell(output) <= MAX_TEXT_SIZE) {
        uint64_t id = load_bytes(records.bytes, ID_SIZE);
        // A wave that was stopped has claimed room without filling it.
        if (id == UNWRITTEN) {
            records = span_after(records, ID_SIZE);
            continue;
        }
        TRY(find_call(object, id, &call, error));
        if (call.record_size > records.size)
            return fail(error, GCNSIM_ERROR, "the printf buffer ends within a call of format %" PRIu64, id);
        print_call(output, &call, (struct span){records.bytes + ID_SIZE, call.record_size - ID_SIZE});
        records = span_after(records, call.record_size);
    }
    return GCNSIM_OK;
}

// HIP's formats all have the id 0, and read "0:HASH,format".
static bool has_hip_formats(const gcnsim_code_object *object) {
    return object->formats.count && !object->formats.items[object->formats.count - 1].id &&
           strchr(object->formats.items[0].text, ',');
}

static const char *find_hip_format(const gcnsim_code_object *object, uint64_t hash) {
    for (size_t i = 0; i < object->formats.count; i++) {
        const char *text = object->formats.items[i].text;
        char *end;
        if (!strncmp(text, "0:", 2) && strtoull(text + 2, &end, 16) == hash && *end == ',')
            return end + 1;
    }
    return NULL;
}

// A record starts with a dword that has its size, and says whether the format's hash or its text follows.
static gcnsim_status print_hip_records(const gcnsim_code_object *object, struct span records, FILE *output,
                                       gcnsim_error *error) {
    enum { HAS_HASH = 2, SIZE_SHIFT = 2, HASH_SIZE = 8 };
    for (size_t size; records.size >= ID_SIZE && ftell(output) <= MAX_TEXT_SIZE;
         records = span_after(records, size)) {
        uint64_t control = load_bytes(records.bytes, ID_SIZE);
        size_t start = ID_SIZE + (control & HAS_HASH ? HASH_SIZE : 0);
        size = control == UNWRITTEN ? ID_SIZE : control >> SIZE_SHIFT;
        if (control == UNWRITTEN)
            continue;
        if (size < start || size > records.size || (size - start) % 8)
            return fail(error, GCNSIM_ERROR, "the printf buffer has a call of an impossible size");
        const char *format = control & HAS_HASH
                                 ? find_hip_format(object, load_bytes(records.bytes + ID_SIZE, HASH_SIZE))
                                 : NULL;
        // A wave that was stopped may not have stored the hash.
        if (format || !(control & HAS_HASH))
            print_hip_message(output, format, (struct span){records.bytes + start, size - start});
    }
    return GCNSIM_OK;
}

// The device library drops a call that does not fit and leaves no mark, so a full buffer is the only sign.
static bool some_call_lacks_room(const gcnsim_code_object *object, size_t room) {
    enum { LONG_HIP_CALL = 256 }; // the metadata does not give their sizes
    if (has_hip_formats(object))
        return room < LONG_HIP_CALL;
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
    const uint32_t unwritten = UNWRITTEN;
    for (size_t at = HEADER_SIZE; at + sizeof unwritten <= size; at += sizeof unwritten)
        memcpy(buffer + at, &unwritten, sizeof unwritten);
}

gcnsim_status printf_buffer_format(const gcnsim_code_object *object, const uint8_t *buffer, size_t size,
                                   char **text, size_t *text_size, bool *overflowed, gcnsim_error *error) {
    *text = NULL;
    *text_size = 0;
    *overflowed = false;
    size_t used = load_bytes(buffer, 4);
    if (!range_fits(HEADER_SIZE, used, size))
        return fail(error, GCNSIM_ERROR, "the kernel overwrote the header of the printf buffer");
    FILE *output = open_memstream(text, text_size);
    if (!output)
        return fail_no_memory(error);
    struct span records = {buffer + HEADER_SIZE, used};
    gcnsim_status status = has_hip_formats(object) ? print_hip_records(object, records, output, error)
                                                   : print_records(object, records, output, error);
    if (!close_memory_stream(output, text, text_size))
        status = fail_no_memory(error);
    if (status != GCNSIM_OK) {
        free(*text);
        *text = NULL;
        *text_size = 0;
    }
    *overflowed = *text_size > MAX_TEXT_SIZE || some_call_lacks_room(object, size - HEADER_SIZE - used);
    return status;
}
