// The commands that print registers and single values of memory.
#include "host/data/values.h"
#include "debug/model/packed.h"
#include "debug/terminal/terminal.h"
#include "host/report/findings.h"

#include <string.h>
#include <strings.h>

enum { DWORD = 4, LINE_WIDTH = 100, MOST_COLUMNS = 8 };

#define NO_FORMAT FORMAT_COUNT

static void print_in_format(enum value_format format, uint64_t bits) {
    char text[FORMATTED_SIZE];
    format_bits(format, bits, text);
    fputs(text, stdout);
}

// Prints the value in hex, and also in `format` if that is not hex.
static void print_hex_and(enum value_format format, uint64_t bits) {
    enum value_format hex = format_size(format) > DWORD ? FORMAT_HEX64 : FORMAT_HEX;
    print_in_format(hex, bits);
    if (format == hex)
        return;
    fputs(packed_count(format) ? " " : " (", stdout);
    print_in_format(format, bits);
    fputs(packed_count(format) ? "" : ")", stdout);
}

// A pair of registers is one 64-bit value, unless the format names 32 bits.
static gcnsim_status choose_format(const char *text, const char *target, size_t size,
                                   enum value_format *format, gcnsim_error *error) {
    *format = size == 2 * DWORD ? FORMAT_HEX64 : NO_FORMAT;
    if (!*text)
        return GCNSIM_OK;
    TRY(parse_format(text, target, format, error));
    if (size == 2 * DWORD && !text[1])
        *format = widen_format(*format);
    if (format_size(*format) > DWORD && size % format_size(*format))
        return refuse(error, "%s needs 8 bytes, such as a pair of registers", format_name(*format));
    return GCNSIM_OK;
}

// Prints a pair in binary as one number, so that the highest lane of a mask comes first.
static void print_64_bits(uint64_t bits) {
    char low[FORMATTED_SIZE];
    format_bits(FORMAT_BINARY, bits, low);
    print_in_format(FORMAT_BINARY, bits >> 32);
    fputs(low + strlen("0b"), stdout);
}

static void print_values(enum value_format format, const uint8_t *bytes, size_t size) {
    if (format == FORMAT_BINARY && size == sizeof(uint64_t)) {
        print_64_bits(load_bytes(bytes, size));
        return;
    }
    size_t unit = format == NO_FORMAT ? DWORD : format_size(format);
    for (size_t at = 0; at < size; at += unit) {
        uint64_t bits = load_bytes(bytes + at, size - at < unit ? size - at : unit);
        fputs(at ? ", " : size > unit ? "{" : "", stdout);
        if (format == NO_FORMAT && size <= unit)
            print_hex_and(guess_format((uint32_t)bits), bits);
        else
            print_in_format(format == NO_FORMAT ? FORMAT_HEX : format, bits);
    }
    fputs(size > unit ? "}" : "", stdout);
}

// The format that every lane suggests, zeros aside; or else hex.
static enum value_format guess_for_lanes(const uint64_t bits[GCNSIM_LANES]) {
    enum value_format common = NO_FORMAT;
    for (unsigned lane = 0; lane < GCNSIM_LANES; lane++) {
        enum value_format format = guess_format((uint32_t)bits[lane]);
        if (bits[lane])
            common = common == NO_FORMAT || common == format ? format : FORMAT_HEX;
    }
    return common == NO_FORMAT ? FORMAT_HEX : common;
}

void print_lane_texts(const char *const texts[GCNSIM_LANES], uint64_t exec) {
    int width = 0;
    unsigned columns = MOST_COLUMNS;
    for (unsigned lane = 0; lane < GCNSIM_LANES; lane++)
        width = (int)strlen(texts[lane]) > width ? (int)strlen(texts[lane]) : width;
    while (columns > 1 && columns * (unsigned)(width + 2) > LINE_WIDTH)
        columns /= 2;
    puts(exec == UINT64_MAX ? "" : "; ~ marks a lane that is off");
    for (unsigned lane = 0; lane < GCNSIM_LANES; lane++) {
        if (lane % columns == 0)
            printf("  %s[%u]", lane < 10 ? " " : "", lane);
        print_safely(stdout, " %*s%s%s", columns > 1 ? width - (int)strlen(texts[lane]) : 0, "",
                     exec >> lane & 1 ? " " : "~", texts[lane]);
        if (lane % columns == columns - 1)
            putchar('\n');
    }
}

static void print_lane_table(enum value_format format, const uint64_t bits[GCNSIM_LANES], uint64_t exec) {
    char storage[GCNSIM_LANES][FORMATTED_SIZE];
    const char *texts[GCNSIM_LANES];
    for (unsigned lane = 0; lane < GCNSIM_LANES; lane++) {
        format_bits(format, bits[lane], storage[lane]);
        texts[lane] = storage[lane];
    }
    fputs(format_name(format), stdout);
    print_lane_texts(texts, exec);
}

// One register or one pair.
static void print_every_lane(struct debugger *debugger, gcnsim_register reg, enum value_format format) {
    const struct cursor *cursor = debugger_cursor(debugger);
    format = format == NO_FORMAT ? packed_format_of(debugger, reg) : format;
    const uint32_t *dwords = gcnsim_trace_register(cursor->state, reg);
    uint64_t bits[GCNSIM_LANES];
    bool is_uniform = true;
    for (unsigned lane = 0; lane < GCNSIM_LANES; lane++) {
        bits[lane] = dwords[lane] | (reg.count > 1 ? (uint64_t)dwords[GCNSIM_LANES + lane] << 32 : 0);
        is_uniform &= bits[lane] == bits[0];
    }
    printf("%s = ", gcnsim_name_register(cursor->run->target, reg).text);
    if (is_uniform) {
        print_values(format, (const uint8_t *)bits, (size_t)reg.count * DWORD);
        puts(" in all lanes");
    } else {
        print_lane_table(format == NO_FORMAT ? guess_for_lanes(bits) : format, bits, cursor->exec);
    }
}

static bool is_lane_mask(const char *name) {
    return !strcmp(name, "exec") || !strcmp(name, "vcc");
}

// The type in which to show one element of a buffer, or a value narrower than a register; or none.
static gcnsim_type type_to_show(const gcnsim_trace_run *run, const struct location *location,
                                const char *format) {
    size_t size = location->is_memory ? location->span.size : 0;
    gcnsim_type element = size ? element_type_at(run, location->span) : GCNSIM_TYPE_UNKNOWN;
    if (!*format)
        return element && type_size(element) == size && format_of_type(element) != FORMAT_COUNT
                   ? element
                   : GCNSIM_TYPE_UNKNOWN;
    gcnsim_type named;
    gcnsim_error ignored;
    if (parse_type(format, run->target, &named, &ignored) == GCNSIM_OK && size < DWORD &&
        type_size(named) == size)
        return named;
    return size < DWORD && !format[1] ? find_type(*format == 'd' ? 'i' : *format, size) : GCNSIM_TYPE_UNKNOWN;
}

static void print_typed(gcnsim_type type, const uint8_t *bytes, bool with_hex) {
    char text[VALUE_TEXT_SIZE];
    format_value(type, bytes, text);
    if (with_hex)
        printf("0x%0*" PRIx64 " (%s)", 2 * (int)type_size(type), load_bytes(bytes, type_size(type)), text);
    else
        fputs(text, stdout);
}

static gcnsim_status print_one_lane(struct terminal *terminal, const struct location *location,
                                    enum value_format format, gcnsim_type type, gcnsim_error *error) {
    uint8_t bytes[MAX_LOCATION_SIZE];
    char name[LOCATION_TEXT_SIZE];
    bool is_known;
    TRY(read_location(terminal->debugger, location, bytes, &is_known, error));
    name_location(terminal->cursor->run, location, name);
    print_safely(stdout, "%s = ", name);
    if (!is_known) {
        puts(location->span.space == GCNSIM_SPACE_LDS ? "? (outside the workgroup's LDS)"
                                                      : "? (no recorded step of this launch touched it)");
        return GCNSIM_OK;
    }
    if (type)
        print_typed(type, bytes, format == NO_FORMAT || format == FORMAT_HEX64);
    else if (format == NO_FORMAT && !location->is_memory &&
             packed_format_of(terminal->debugger, location->reg) != NO_FORMAT)
        print_hex_and(packed_format_of(terminal->debugger, location->reg), load_bytes(bytes, DWORD));
    else
        print_values(format, bytes, location_size(location));
    if (is_lane_mask(name) && format == FORMAT_HEX64)
        printf(" (lanes: %s)", lane_ranges(load_bytes(bytes, sizeof(uint64_t))).text);
    const struct wrong_value *wrong = wrong_value_in(
        terminal->debugger, location, load_bytes(bytes, min_u64(location_size(location), sizeof(uint64_t))));
    if (wrong)
        print_safely(stdout, "; the test expects %s", wrong->expected);
    putchar('\n');
    const struct used_descriptor *descriptor =
        location->is_memory ? NULL : descriptor_in(terminal->debugger, location->reg);
    if (descriptor)
        print_descriptor(descriptor);
    return GCNSIM_OK;
}

bool names_pc(const char *text) {
    return !strcasecmp(text + (*text == '$'), "pc");
}

gcnsim_status print_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    struct location location;
    enum value_format format;
    if (names_pc(request.text)) {
        char name[CODE_NAME_SIZE];
        name_address(debugger_listing(terminal->debugger), terminal->cursor->state->pc, name);
        print_safely(stdout, "pc = 0x%" PRIx64 " (%s)\n", terminal->cursor->state->pc, name);
        return GCNSIM_OK;
    }
    const struct io_value *channel;
    const struct io_vector *vector = find_io_at_cursor(terminal->debugger, request.text, &channel);
    if (vector) {
        print_io(terminal, vector, channel);
        return GCNSIM_OK;
    }
    if (!is_plain_place(terminal->debugger, request.text, &location))
        return print_expression(terminal, request.text, request.format, error);
    TRY(choose_format(request.format, terminal->cursor->run->target, location_size(&location), &format,
                      error));
    if (location.is_memory || !gcnsim_has_lanes(location.reg) || location.lane != GCNSIM_EVERY_LANE)
        return print_one_lane(terminal, &location, format,
                              type_to_show(terminal->cursor->run, &location, request.format), error);
    uint16_t unit = format == NO_FORMAT ? 1 : (uint16_t)(format_size(format) / DWORD);
    for (uint16_t done = 0; done < location.reg.count; done += unit)
        print_every_lane(terminal->debugger,
                         (gcnsim_register){location.reg.file, (uint16_t)(location.reg.first + done), unit},
                         format);
    return GCNSIM_OK;
}

static gcnsim_status print_registers(struct terminal *terminal, gcnsim_register_file file, uint32_t count,
                                     bool in_every_lane, gcnsim_error *error) {
    for (uint32_t i = 0; i < count && !is_interrupted; i++) {
        struct location location = {.reg = {file, (uint16_t)i, 1}, .lane = terminal->cursor->lane};
        if (in_every_lane && gcnsim_has_lanes(location.reg))
            print_every_lane(terminal->debugger, location.reg, NO_FORMAT);
        else
            TRY(print_one_lane(terminal, &location, NO_FORMAT, GCNSIM_TYPE_UNKNOWN, error));
    }
    return GCNSIM_OK;
}

// The format "all" asks for every lane.
gcnsim_status info_registers(struct terminal *terminal, struct request request, gcnsim_error *error) {
    char specials[] = "pc exec vcc scc m0 mode";
    const gcnsim_trace_run *run = terminal->cursor->run;
    bool is_chosen = *request.text, in_every_lane = *request.format;
    for (char *names = is_chosen ? request.text : specials; *names;) {
        // The $ keeps a variable from hiding the register.
        char name[MAX_LINE_SIZE + 1], *word = cut_word(&names);
        snprintf(name, sizeof name, "$%s", word + (*word == '$'));
        TRY(print_command(terminal, (struct request){.format = "", .text = name}, error));
    }
    if (is_chosen)
        return GCNSIM_OK;
    TRY(print_registers(terminal, GCNSIM_FILE_SCALAR, run->sgpr_count, false, error));
    TRY(print_registers(terminal, GCNSIM_FILE_VECTOR, run->vgpr_count, in_every_lane, error));
    return print_registers(terminal, GCNSIM_FILE_ACCUMULATOR, run->agpr_count, in_every_lane, error);
}

static gcnsim_status show_display(struct terminal *terminal, size_t index, gcnsim_error *error) {
    char line[2 * MAX_LINE_SIZE], *text = line;
    snprintf(line, sizeof line, "%s", terminal->displays.items[index]);
    const char *format = cut_word(&text) + 1;
    printf("%zu: ", index + 1);
    return print_command(terminal, (struct request){.format = format, .text = text}, error);
}

void show_displays(struct terminal *terminal) {
    gcnsim_error error;
    for (size_t i = 0; i < terminal->displays.count; i++)
        if (*terminal->displays.items[i] && show_display(terminal, i, &error))
            print_safely(stdout, "%s\n", error.message);
}

gcnsim_status display_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    struct location location;
    struct answer answer;
    enum value_format format;
    if (!*request.text) {
        show_displays(terminal);
        return GCNSIM_OK;
    }
    const struct io_value *channel;
    if (is_plain_place(terminal->debugger, request.text, &location)) {
        TRY(choose_format(request.format, terminal->cursor->run->target, location_size(&location), &format,
                          error));
    } else if (!find_io_at_cursor(terminal->debugger, request.text, &channel)) {
        TRY(choose_format(request.format, terminal->cursor->run->target, sizeof(uint64_t), &format, error));
        TRY(ask(terminal->debugger, (struct question){.text = request.text, .format = FORMAT_COUNT}, 0,
                &answer, error));
        free_answer(&answer);
    }
    add_word(&terminal->displays, "/%s %s", request.format, request.text);
    return show_display(terminal, terminal->displays.count - 1, error);
}

gcnsim_status undisplay_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    for (size_t i = 0; !*request.text && i < terminal->displays.count; i++)
        *terminal->displays.items[i] = '\0';
    while (*request.text) {
        uint64_t number;
        TRY(parse_count(cut_word(&request.text), 1, UINT64_MAX, &number, error));
        if (number > terminal->displays.count)
            return refuse(error, "there is no display %" PRIu64, number);
        *terminal->displays.items[number - 1] = '\0';
    }
    return GCNSIM_OK;
}
