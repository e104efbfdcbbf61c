// The commands that show registers and memory.
#include "common/values.h"
#include "debug/terminal/terminal.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { DWORD = 4, LINE_WIDTH = 100, MOST_COLUMNS = 8, MOST_EXAMINED = 1 << 16 };

#define NO_FORMAT FORMAT_COUNT

void print_in_format(enum value_format format, uint64_t bits) {
    char text[FORMATTED_SIZE];
    format_bits(format, bits, text);
    fputs(text, stdout);
}

void print_hex_and(enum value_format format, uint64_t bits) {
    enum value_format hex = format_size(format) > DWORD ? FORMAT_HEX64 : FORMAT_HEX;
    print_in_format(hex, bits);
    if (format == hex)
        return;
    fputs(format == FORMAT_F16_PAIR ? " " : " (", stdout);
    print_in_format(format, bits);
    fputs(format == FORMAT_F16_PAIR ? "" : ")", stdout);
}

static uint64_t bits_at(const uint8_t *bytes, size_t size) {
    uint64_t bits = 0;
    memcpy(&bits, bytes, size);
    return bits;
}

// A pair of registers is one 64-bit value, unless the format names 32 bits.
static gcnsim_status choose_format(const char *text, size_t size, enum value_format *format,
                                   gcnsim_error *error) {
    *format = size == 2 * DWORD ? FORMAT_HEX64 : NO_FORMAT;
    if (!*text)
        return GCNSIM_OK;
    TRY(parse_format(text, format, error));
    if (size == 2 * DWORD && !text[1])
        *format = widen_format(*format);
    if (format_size(*format) > DWORD && size % format_size(*format))
        return refuse(error, "%s needs 8 bytes, such as a pair of registers", format_name(*format));
    return GCNSIM_OK;
}

static void print_values(enum value_format format, const uint8_t *bytes, size_t size) {
    size_t unit = format == NO_FORMAT ? DWORD : format_size(format);
    for (size_t at = 0; at < size; at += unit) {
        uint64_t bits = bits_at(bytes + at, size - at < unit ? size - at : unit);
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

static void print_lane_table(enum value_format format, const uint64_t bits[GCNSIM_LANES], uint64_t exec) {
    char texts[GCNSIM_LANES][FORMATTED_SIZE];
    int width = 0;
    unsigned columns = MOST_COLUMNS;
    for (unsigned lane = 0; lane < GCNSIM_LANES; lane++) {
        format_bits(format, bits[lane], texts[lane]);
        width = (int)strlen(texts[lane]) > width ? (int)strlen(texts[lane]) : width;
    }
    while (columns * (unsigned)(width + 2) > LINE_WIDTH)
        columns /= 2;
    printf("%s%s\n", format_name(format), exec == UINT64_MAX ? "" : "; ~ marks a lane that is off");
    for (unsigned lane = 0; lane < GCNSIM_LANES; lane++) {
        if (lane % columns == 0)
            printf("  %s[%u]", lane < 10 ? " " : "", lane);
        printf(" %*s%s%s", width - (int)strlen(texts[lane]), "", exec >> lane & 1 ? " " : "~", texts[lane]);
        if (lane % columns == columns - 1)
            putchar('\n');
    }
}

// One register or one pair.
static void print_every_lane(const struct cursor *cursor, gcnsim_register reg, enum value_format format) {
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

static gcnsim_status print_one_lane(struct terminal *terminal, const struct place *place,
                                    enum value_format format, gcnsim_error *error) {
    uint8_t bytes[MAX_PLACE_SIZE];
    char name[PLACE_TEXT_SIZE], lanes[LANES_TEXT_SIZE];
    bool is_known;
    TRY(read_place(terminal->debugger, place, bytes, &is_known, error));
    name_place(terminal->cursor->run, place, name);
    print_safely(stdout, "%s = ", name);
    if (!is_known) {
        puts(place->span.space == GCNSIM_SPACE_LDS ? "? (outside the workgroup's LDS)"
                                                   : "? (no recorded step touched it)");
        return GCNSIM_OK;
    }
    print_values(format, bytes, place_size(place));
    if (is_lane_mask(name) && format == FORMAT_HEX64) {
        format_lanes(bits_at(bytes, sizeof(uint64_t)), lanes);
        printf(" (lanes: %s)", lanes);
    }
    putchar('\n');
    return GCNSIM_OK;
}

static bool names_pc(const char *text) {
    return !strcasecmp(text + (*text == '$'), "pc");
}

gcnsim_status print_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    struct place place;
    enum value_format format;
    if (names_pc(request.text)) {
        char name[CODE_NAME_SIZE];
        name_address(debugger_listing(terminal->debugger), terminal->cursor->state->pc, name);
        print_safely(stdout, "pc = 0x%" PRIx64 " (%s)\n", terminal->cursor->state->pc, name);
        return GCNSIM_OK;
    }
    TRY(parse_place(terminal->debugger, request.text, &place, error));
    TRY(choose_format(request.format, place_size(&place), &format, error));
    if (place.is_memory || !gcnsim_has_lanes(place.reg) || place.lane != GCNSIM_EVERY_LANE)
        return print_one_lane(terminal, &place, format, error);
    uint16_t unit = format == NO_FORMAT ? 1 : (uint16_t)(format_size(format) / DWORD);
    for (uint16_t done = 0; done < place.reg.count; done += unit)
        print_every_lane(terminal->cursor,
                         (gcnsim_register){place.reg.file, (uint16_t)(place.reg.first + done), unit}, format);
    return GCNSIM_OK;
}

static gcnsim_status print_registers(struct terminal *terminal, gcnsim_register_file file, uint32_t count,
                                     bool in_every_lane, gcnsim_error *error) {
    for (uint32_t i = 0; i < count && !is_interrupted; i++) {
        struct place place = {.reg = {file, (uint16_t)i, 1}, .lane = terminal->cursor->lane};
        if (in_every_lane && gcnsim_has_lanes(place.reg))
            print_every_lane(terminal->cursor, place.reg, NO_FORMAT);
        else
            TRY(print_one_lane(terminal, &place, NO_FORMAT, error));
    }
    return GCNSIM_OK;
}

// The format "all" asks for every lane.
gcnsim_status info_registers(struct terminal *terminal, struct request request, gcnsim_error *error) {
    char specials[] = "pc exec vcc scc m0 mode";
    const gcnsim_trace_run *run = terminal->cursor->run;
    bool is_chosen = *request.text, in_every_lane = *request.format;
    for (char *names = is_chosen ? request.text : specials; *names;)
        TRY(print_command(terminal, (struct request){.format = "", .text = take_word(&names)}, error));
    if (is_chosen)
        return GCNSIM_OK;
    TRY(print_registers(terminal, GCNSIM_FILE_SCALAR, run->sgpr_count, false, error));
    TRY(print_registers(terminal, GCNSIM_FILE_VECTOR, run->vgpr_count, in_every_lane, error));
    return print_registers(terminal, GCNSIM_FILE_ACCUMULATOR, run->agpr_count, in_every_lane, error);
}

static gcnsim_status show_display(struct terminal *terminal, size_t index, gcnsim_error *error) {
    char line[2 * MAX_LINE_SIZE], *text = line;
    snprintf(line, sizeof line, "%s", terminal->displays.items[index]);
    const char *format = take_word(&text) + 1;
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
    struct place place = {0};
    enum value_format format;
    if (!*request.text) {
        show_displays(terminal);
        return GCNSIM_OK;
    }
    if (!names_pc(request.text)) {
        TRY(parse_place(terminal->debugger, request.text, &place, error));
        TRY(choose_format(request.format, place_size(&place), &format, error));
    }
    add_word(&terminal->displays, "/%s %s", request.format, request.text);
    if (terminal->displays.out_of_memory)
        return refuse_no_memory(error);
    return show_display(terminal, terminal->displays.count - 1, error);
}

gcnsim_status undisplay_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    for (size_t i = 0; !*request.text && i < terminal->displays.count; i++)
        *terminal->displays.items[i] = '\0';
    while (*request.text) {
        uint64_t number;
        TRY(parse_count(take_word(&request.text), 1, UINT64_MAX, &number, error));
        if (number > terminal->displays.count)
            return refuse(error, "there is no display %" PRIu64, number);
        *terminal->displays.items[number - 1] = '\0';
    }
    return GCNSIM_OK;
}

// What follows the slash of an `x`.
struct examination {
    uint64_t count;
    char kind; // 'x', 'u', 'i', 'f' or 't'; 0 for instructions
    size_t size;
};

static gcnsim_status read_examination(const char *text, struct examination *how, gcnsim_error *error) {
    char *letters;
    gcnsim_type type;
    *how = (struct examination){strtoull(text, &letters, 10), 'x', DWORD};
    if (!isdigit((unsigned char)*text))
        *how = (struct examination){0, 'x', DWORD};
    else if (!how->count || how->count > MOST_EXAMINED)
        return refuse(error, "x shows 1 to %d values", MOST_EXAMINED);
    if (parse_type(letters, &type, error) == GCNSIM_OK) {
        *how = (struct examination){how->count, *type_name(type), type_size(type)};
        return GCNSIM_OK;
    }
    for (const char *letter = letters; *letter; letter++) {
        static const char sizes[] = "bhwg";
        if (strchr(sizes, *letter))
            how->size = (size_t)1 << (strchr(sizes, *letter) - sizes);
        else if (strchr("xuftdi", *letter))
            how->kind = (char)(*letter == 'i' ? 0 : *letter == 'd' ? 'i' : *letter);
        else
            return refuse(error,
                          "'%s' is no format; x takes a count, then x, u, d, f, t or i and a size b, h, w or "
                          "g, or a type such as f32",
                          text);
    }
    return how->kind == 'f' && how->size == 1 ? refuse(error, "there is no float of one byte") : GCNSIM_OK;
}

static void print_element(struct examination how, const uint8_t *bytes, const bool *known) {
    char text[8 * sizeof(uint64_t) + 1] = "?";
    uint64_t bits = bits_at(bytes, how.size);
    bool is_known = !memchr(known, false, how.size);
    if (is_known && how.kind == 'x')
        snprintf(text, sizeof text, "0x%0*" PRIx64, 2 * (int)how.size % 32, bits);
    else if (is_known && how.kind != 't')
        format_value(find_type(how.kind, how.size), bytes, text);
    for (size_t bit = 0; is_known && how.kind == 't' && bit < 8 * how.size; bit++)
        text[bit] = (char)('0' + (bits >> (8 * how.size - 1 - bit) & 1));
    printf("  %*s", 2 + 2 * (int)how.size, text);
}

static gcnsim_status examine_memory(struct terminal *terminal, gcnsim_trace_span span, struct examination how,
                                    gcnsim_error *error) {
    uint8_t bytes[MAX_PLACE_SIZE];
    bool known[MAX_PLACE_SIZE];
    size_t row_size = how.size * (how.size < DWORD && how.kind != 't' ? 8 : how.size == DWORD ? 4 : 2);
    uint64_t size = how.count ? how.count * how.size : (span.size + how.size - 1) / how.size * how.size;
    for (uint64_t done = 0; done < size && !is_interrupted; done += sizeof bytes) {
        gcnsim_trace_span part = {span.space, span.address + done,
                                  size - done < sizeof bytes ? size - done : sizeof bytes};
        TRY(gcnsim_trace_read_memory(debugger_trace(terminal->debugger), terminal->cursor->position, part,
                                     bytes, known, error));
        for (size_t at = 0; at < part.size; at += how.size) {
            char name[PLACE_TEXT_SIZE];
            name_place(terminal->cursor->run,
                       &(struct place){.is_memory = true, .span = {span.space, part.address + at, DWORD}},
                       name);
            if (at % row_size == 0)
                print_safely(stdout, "%-12s", name);
            print_element(how, bytes + at, known + at);
            if ((at + how.size) % row_size == 0 || at + how.size == part.size)
                putchar('\n');
        }
    }
    return GCNSIM_OK;
}

static gcnsim_status examine_code(struct terminal *terminal, const char *text, uint64_t count,
                                  gcnsim_error *error) {
    const struct listing *listing = debugger_listing(terminal->debugger);
    size_t first, end;
    TRY(find_listed_row(terminal, names_pc(text) ? "" : text, &first, error));
    for (end = first; end < listing->row_count && count; end++)
        count -= listing->rows[end].kind >= ROW_INSTRUCTION;
    print_rows(terminal, first, end);
    return GCNSIM_OK;
}

gcnsim_status examine_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    struct examination how;
    struct place place;
    char pointer[MAX_LINE_SIZE + 1];
    TRY(read_examination(request.format, &how, error));
    if (!how.kind)
        return examine_code(terminal, request.text, how.count ? how.count : 1, error);
    TRY(parse_place(terminal->debugger, request.text, &place, error));
    snprintf(pointer, sizeof pointer, "*%s", request.text);
    if (!place.is_memory)
        TRY(parse_place(terminal->debugger, pointer, &place, error));
    return examine_memory(terminal, place.span, how, error);
}
