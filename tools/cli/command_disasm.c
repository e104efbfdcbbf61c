// gcnsim disasm: the listing of a file, and the filter that prints one instruction for each line of bytes.
#include "cli/command.h"
#include "common/failure.h"
#include "common/text.h"

#include <ctype.h>
#include <gcnsim/listing.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_INSTRUCTION_BYTES = 16, MAX_SOURCE_BYTES = 16 << 20, MAX_SOURCE_COLUMNS = 160, TEXT_COLUMNS = 58 };

static const char byte_order_mark[] = "\xef\xbb\xbf";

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
    if (line->word_length == strlen(byte_order_mark) &&
        !memcmp(line->word, byte_order_mark, line->word_length)) {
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

// A source file that the listing quotes. One that cannot be read has no lines.
struct source {
    const char *file, *directory;
    char *text;
    const char **lines;
    size_t line_count;
    struct source *next;
};

static char *read_source_text(const char *path) {
    // The name comes from the code object, so it may be anything; only a plain file is opened.
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MAX_SOURCE_BYTES)
        return NULL;
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return NULL;
    char *text = calloc((size_t)status.st_size + 1, 1);
    if (text)
        text[fread(text, 1, (size_t)status.st_size, stream)] = '\0';
    fclose(stream);
    return text;
}

static void read_source(struct source *source) {
    char path[PATH_MAX];
    bool is_relative = source->file[0] != '/' && source->directory[0];
    snprintf(path, sizeof path, "%s%s%s", is_relative ? source->directory : "", is_relative ? "/" : "",
             source->file);
    source->text = read_source_text(path);
    if (!source->text)
        return;
    size_t room = 1;
    for (const char *at = source->text; *at; at++)
        room += *at == '\n';
    source->lines = (const char **)calloc(room, sizeof *source->lines);
    char *rest = source->text;
    if (!strncmp(rest, byte_order_mark, strlen(byte_order_mark)))
        rest += strlen(byte_order_mark);
    for (char *tab = rest; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    while (source->lines && rest)
        source->lines[source->line_count++] = strsep(&rest, "\n");
}

struct printer {
    const gcnsim_code_object *object;
    gcnsim_location shown; // the source line that was printed last
    struct source *sources;
};

static const char *source_line(struct printer *printer, const gcnsim_location *location) {
    struct source *source = printer->sources;
    while (source &&
           (strcmp(source->file, location->file) != 0 || strcmp(source->directory, location->directory) != 0))
        source = source->next;
    if (!source) {
        source = malloc(sizeof *source);
        if (!source)
            return "";
        *source = (struct source){
            .file = location->file, .directory = location->directory, .next = printer->sources};
        printer->sources = source;
        read_source(source);
    }
    return location->line - 1 < source->line_count ? source->lines[location->line - 1] : "";
}

static void print_source_line(struct printer *printer, uint64_t address) {
    gcnsim_location location = gcnsim_locate(printer->object, address);
    if (!location.file || (printer->shown.file && printer->shown.line == location.line &&
                           !strcmp(printer->shown.file, location.file)))
        return;
    printer->shown = location;
    const char *text = source_line(printer, &location);
    text += strspn(text, " ");
    size_t length = 0;
    while (text[length] && text[length] != '\r' && length < MAX_SOURCE_COLUMNS)
        length++;
    print_safely(stdout, "// %s:%" PRIu32 "%s%.*s\n", location.file, location.line, length ? "  " : "",
                 (int)length, text);
}

static void print_code(const gcnsim_listing_line *line) {
    char encoding[MAX_INSTRUCTION_BYTES / 4 * sizeof " 00000000"] = "";
    for (size_t at = 0; line->size <= MAX_INSTRUCTION_BYTES && at + 4 <= line->size; at += 4) {
        uint32_t dword;
        memcpy(&dword, line->bytes + at, sizeof dword);
        snprintf(encoding + strlen(encoding), sizeof " 00000000", " %08" PRIX32, dword);
    }
    print_safely(stdout, "    %-*s // %08" PRIx64 ":%s%s%s\n", TEXT_COLUMNS, line->text, line->address,
                 encoding, line->remark ? "  " : "", line->remark ? line->remark : "");
}

static bool print_line(const gcnsim_listing_line *line, void *context) {
    struct printer *printer = context;
    if (line->kind == GCNSIM_LISTING_FUNCTION) {
        putchar('\n');
        printer->shown.file = NULL;
    }
    if (line->kind == GCNSIM_LISTING_INSTRUCTION)
        print_source_line(printer, line->address);
    if (line->size > 0)
        print_code(line);
    else
        print_safely(stdout, "%s:%s%s\n", line->text, line->remark ? " // " : "",
                     line->remark ? line->remark : "");
    return !ferror(stdout);
}

static gcnsim_status list_object(const gcnsim_code_object *object, const char *name, gcnsim_error *error) {
    const gcnsim_kernel *kernel = NULL;
    if (name)
        TRY(gcnsim_find_kernel(object, name, &kernel, error));
    printf("// %s\n", gcnsim_code_object_describe(object)->target_id);
    struct printer printer = {.object = object};
    gcnsim_status status = gcnsim_list_code(object, kernel, print_line, &printer, error);
    for (struct source *source = printer.sources, *next; source; source = next) {
        next = source->next;
        free(source->text);
        free((void *)source->lines);
        free(source);
    }
    return status;
}

static gcnsim_status execute(const struct invocation *invocation, gcnsim_error *error) {
    const char *kernel = option_value(invocation, "--kernel");
    if (option_value(invocation, "--bytes")) {
        if (invocation->file || kernel)
            return refuse(error, "--bytes reads standard input, and takes no file or --kernel");
        return run_line_filter(invocation, filter_character, &(struct byte_line){0}, error);
    }
    if (!invocation->file)
        return refuse(error, "disasm needs a file, or --bytes to read standard input");
    gcnsim_code_object *object;
    TRY(open_invocation_file(invocation, &object, error));
    gcnsim_status status = list_object(object, kernel, error);
    gcnsim_code_object_close(object);
    return status;
}

const struct command disasm_command = {
    .name = "disasm",
    .summary = "disassemble, with labels and source lines",
    .usage = "FILE [options]",
    .options =
        (const struct command_option[]){
            {"--kernel", "NAME", "list only this kernel; mangled or plain"},
            {"--bytes", NULL, "instead of FILE, read one instruction's bytes a line from standard input"},
            INPUT_OPTIONS,
            {0},
        },
    .details =
        "With --bytes, each line of input gives one line of output: its first instruction, or \"error: \"\n"
        "and the reason.\n"
        "\n"
        "Examples:\n"
        "  gcnsim disasm kernel.hsaco --kernel saxpy\n"
        "  gcnsim disasm saxpy.cl --target gfx942 -O1\n"
        "  echo 0x02,0x05,0x02,0x7e | gcnsim disasm --target gfx803 --bytes\n",
    .file_is_optional = true,
    .execute = execute,
};
