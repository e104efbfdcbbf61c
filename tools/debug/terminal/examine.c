// The `x` command.
#include "debug/terminal/terminal.h"
#include "host/data/values.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DWORD = 4, MOST_EXAMINED = 1 << 16 };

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
    size_t unit = element_size(element_type_at(terminal->cursor->run, span));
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
                       &(struct place){.is_memory = true, .span = {span.space, part.address + at, unit}},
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
