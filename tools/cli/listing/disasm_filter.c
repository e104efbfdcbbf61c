// gcnsim disasm --bytes: one instruction for each line of bytes.
#include "cli/listing/line_filter.h"
#include "host/base/text.h"

#include <ctype.h>
#include <gcnsim/listing.h>
#include <stdlib.h>

enum { MAX_INSTRUCTION_BYTES = 16 };

// One input line of the filter. It is read a character at a time, so that a line may have any length.
struct byte_line {
    uint8_t bytes[MAX_INSTRUCTION_BYTES];
    size_t byte_count;
    char word[24];
    size_t word_length;
    bool has_begun, is_in_comment, has_bad_word;
};

// As llvm-mc reads them, 0x1f or 31. A leading zero, as in a hex dump, would be misread, so it is refused.
static bool read_byte(const char *word, size_t length, uint8_t *byte) {
    bool is_hex = word[0] == '0' && tolower((unsigned char)word[1]) == 'x';
    char *end;
    unsigned long value = strtoul(word, &end, is_hex ? 16 : 10);
    *byte = (uint8_t)value;
    return isdigit((unsigned char)word[0]) && end == word + length && value <= UINT8_MAX &&
           (is_hex || word[0] != '0' || length == 1);
}

static void end_word(struct byte_line *line) {
    if (line->word_length == 0 || line->has_bad_word)
        return;
    line->word[line->word_length] = '\0';
    uint8_t byte;
    line->has_bad_word = !read_byte(line->word, line->word_length, &byte);
    if (line->byte_count < sizeof line->bytes)
        line->bytes[line->byte_count++] = byte;
    line->word_length = 0;
}

static void add_character(struct byte_line *line, char character) {
    line->has_begun = true;
    line->is_in_comment |= character == '#' || character == ';';
    if (line->is_in_comment || line->has_bad_word)
        return;
    if (isspace((unsigned char)character) || character == ',' || character == '[' || character == ']')
        end_word(line);
    else if (line->word_length + 1 < sizeof line->word)
        line->word[line->word_length++] = character;
    if (byte_order_mark_size(line->word, line->word_length)) {
        line->word_length = 0;
        line->has_begun = line->byte_count > 0;
    }
}

static void answer_line(struct byte_line *line, const char *target) {
    gcnsim_disassembly instruction;
    gcnsim_error error;
    end_word(line);
    if (line->has_bad_word)
        print_safely(stdout, "error: '%s' is not a byte such as 0x7e\n", line->word);
    else if (line->byte_count == 0)
        puts("error: the line has no bytes");
    else if (gcnsim_disassemble(target, line->bytes, line->byte_count, &instruction, &error) == GCNSIM_OK)
        puts(instruction.text);
    else
        printf("error: %s\n", error.message);
    *line = (struct byte_line){0};
}

static void filter_character(void *context, const char *target, int character) {
    struct byte_line *line = context;
    if (character == '\n' || (character == EOF && line->has_begun))
        answer_line(line, target);
    else if (character != EOF)
        add_character(line, (char)character);
}

gcnsim_status run_disasm_filter(const struct invocation *invocation, gcnsim_error *error) {
    return run_line_filter(invocation, filter_character, &(struct byte_line){0}, error);
}
