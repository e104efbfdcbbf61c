#include "sim/services/printf_messages.h"

#include "sim/services/printf_conversion.h"
#include "sim/support/bits.h"
#include "sim/support/list.h"
#include "sim/support/memory_stream.h"
#include "sim/support/span.h"

// The fields of a piece's first word.
enum { PIECE_BEGINS = 1, PIECE_ENDS = 2, PIECE_LENGTH_SHIFT = 5, PIECE_LENGTH_BITS = 3, PIECE_ID_SHIFT = 8 };

// A message is a control word, the format, and the arguments. Strings are padded to whole words.
enum { CONTROL_STANDARD_ERROR = 1, WORD = 8, MAX_OPEN_WORDS = 32 << 20, MAX_CONVERSION_LENGTH = 64 };

static struct span take_bytes(struct span *rest, size_t size) {
    struct span taken = {rest->bytes, min_u64(size, rest->size)};
    *rest = span_after(*rest, min_u64(round_up(size, WORD), rest->size));
    return taken;
}

static struct span take_string(struct span *rest) {
    size_t length = strnlen((const char *)rest->bytes, rest->size);
    return (struct span){take_bytes(rest, length + 1).bytes, length};
}

// Copies what follows a percent sign, up to its letter, with a number from the arguments for each star.
static void expand_stars(struct span *format, struct span *arguments, char text[MAX_CONVERSION_LENGTH]) {
    size_t length = 0;
    for (bool is_done = false;
         !is_done && format->size && length + sizeof "-2147483648" < MAX_CONVERSION_LENGTH;) {
        char character = (char)format->bytes[0];
        *format = span_after(*format, 1);
        is_done = !strchr("-+ #0123456789.*hlztj", character);
        if (character != '*' || !arguments->size) {
            text[length++] = character;
            continue;
        }
        int32_t number = (int32_t)load_bytes(take_bytes(arguments, WORD).bytes, 4);
        if (number < 0 && length && text[length - 1] == '.')
            length--; // a negative precision counts as none
        else
            length += (size_t)snprintf(text + length, MAX_CONVERSION_LENGTH - length, "%d", number);
    }
    text[length] = '\0';
}

// A conversion that is invalid or has no argument left is printed as it is written.
static void print_conversion(FILE *output, struct span *format, struct span *arguments) {
    char text[MAX_CONVERSION_LENGTH];
    struct printf_conversion conversion;
    expand_stars(format, arguments, text);
    if (!strcmp(text, "%")) {
        fputc('%', output);
    } else if (!printf_conversion_read(text, &conversion) || !arguments->size) {
        fprintf(output, "%%%s", text);
    } else {
        if (!conversion.integer_size)
            conversion.integer_size = sizeof(int32_t);
        printf_conversion_print(output, &conversion,
                                conversion.letter == 's' ? take_string(arguments)
                                                         : take_bytes(arguments, WORD));
    }
}

void print_hip_message(FILE *output, const char *known_format, struct span arguments) {
    struct span format = known_format ? (struct span){(const uint8_t *)known_format, strlen(known_format)}
                                      : take_string(&arguments);
    while (format.size) {
        int character = format.bytes[0];
        format = span_after(format, 1);
        if (character == '%')
            print_conversion(output, &format, &arguments);
        else
            fputc(character, output);
    }
}

// Returns what printf does: the number of bytes, or -1.
static int64_t print_message(struct messages *messages, const struct lane_message *message) {
    if (message->words.count < 2)
        return -1;
    struct printed_text *stream = &messages->streams[message->words.items[0] & CONTROL_STANDARD_ERROR];
    if (!stream->file)
        stream->file = open_memstream(&stream->text, &stream->size);
    long start = stream->file ? ftell(stream->file) : -1;
    if (start < 0 || start > MAX_PRINTED_SIZE) {
        messages->has_lost_text = true;
        return -1;
    }
    print_hip_message(
        stream->file, NULL,
        (struct span){(const uint8_t *)(message->words.items + 1), (message->words.count - 1) * WORD});
    return ftell(stream->file) - start;
}

// Returns false if memory runs out.
static bool open_message(struct messages *messages, uint64_t *id) {
    if (messages->first_closed) {
        *id = messages->first_closed - 1;
        messages->first_closed = messages->all.items[*id].next_closed;
    } else {
        *id = messages->all.count;
        struct lane_message empty = {0};
        if (messages->all.count > MAX_OPEN_WORDS / SLOT_WORDS || !LIST_ADD(messages->all, empty))
            return false;
    }
    messages->all.items[*id].is_open = true;
    return true;
}

static void close_message(struct messages *messages, uint64_t id) {
    struct lane_message *message = &messages->all.items[id];
    messages->word_count -= message->words.count;
    free(message->words.items);
    *message = (struct lane_message){.next_closed = messages->first_closed};
    messages->first_closed = id + 1;
}

bool messages_take_piece(struct messages *messages, uint64_t slot[SLOT_WORDS]) {
    uint64_t head = slot[0], id = head >> PIECE_ID_SHIFT;
    if (head & PIECE_BEGINS && !open_message(messages, &id))
        return false;
    if (id >= messages->all.count || !messages->all.items[id].is_open)
        return false;
    struct lane_message *message = &messages->all.items[id];
    for (unsigned i = 1; i <= bit_field(head, PIECE_LENGTH_SHIFT, PIECE_LENGTH_BITS); i++) {
        bool is_kept = messages->word_count < MAX_OPEN_WORDS && LIST_ADD(message->words, slot[i]);
        messages->word_count += is_kept;
        messages->has_lost_text |= !is_kept;
    }
    slot[0] = id << PIECE_ID_SHIFT | (head & low_bits(PIECE_ID_SHIFT) & ~(uint64_t)PIECE_BEGINS);
    if (head & PIECE_ENDS) {
        slot[0] = (uint64_t)print_message(messages, message);
        close_message(messages, id);
    }
    return true;
}

void messages_finish(struct messages *messages) {
    for (size_t i = 0; i < messages->all.count; i++)
        free(messages->all.items[i].words.items);
    free(messages->all.items);
    for (enum text_stream index = 0; index < STREAM_COUNT; index++) {
        struct printed_text *stream = &messages->streams[index];
        if (stream->file && !close_memory_stream(stream->file, &stream->text, &stream->size))
            messages->has_lost_text = true;
    }
}
