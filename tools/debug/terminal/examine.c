// The `x` command.
#include "debug/terminal/terminal.h"
#include "host/data/values.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DWORD = 4, MOST_EXAMINED = 1 << 16, SMALL_FLOAT_WIDTH = 8 };

// What follows the slash of an `x`.
struct examine_format {
    uint64_t count;
    char kind; // 'x', 'u', 'i', 'f' or 't'; 0 for instructions
    size_t size;
    gcnsim_type type; // if it was named
};

static gcnsim_status parse_examine_format(const char *text, const char *target, struct examine_format *format,
                                          gcnsim_error *error) {
    char *letters;
    gcnsim_type type;
    *format = (struct examine_format){strtoull(text, &letters, 10), 'x', .size = DWORD};
    if (!isdigit((unsigned char)*text))
        *format = (struct examine_format){0, 'x', .size = DWORD};
    else if (!format->count || format->count > MOST_EXAMINED)
        return refuse(error, "x shows 1 to %d values", MOST_EXAMINED);
    if (parse_type(letters, target, &type, error) == GCNSIM_OK) {
        *format = (struct examine_format){format->count, (char)(type_is_float(type) ? 'f' : *type_name(type)),
                                          type_size(type), type};
        return GCNSIM_OK;
    }
    for (const char *letter = letters; *letter; letter++) {
        static const char sizes[] = "bhwg";
        if (strchr(sizes, *letter))
            format->size = (size_t)1 << (strchr(sizes, *letter) - sizes);
        else if (strchr("xuftdi", *letter))
            format->kind = (char)(*letter == 'i' ? 0 : *letter == 'd' ? 'i' : *letter);
        else
            return refuse(error,
                          "'%s' is no format; x takes a count, then x, u, d, f, t or i and a size b, h, w or "
                          "g, or a type such as f32",
                          text);
    }
    return format->kind == 'f' && format->size == 1
               ? refuse(error, "there is no float of one byte but fp8 and bf8; name one, as in x/4fp8")
               : GCNSIM_OK;
}

static void print_element(struct examine_format format, const uint8_t *bytes, const bool *known) {
    char text[8 * sizeof(uint64_t) + 1] = "?";
    uint64_t bits = load_bytes(bytes, format.size);
    bool is_known = !memchr(known, false, format.size);
    if (is_known && format.kind == 'x')
        snprintf(text, sizeof text, "0x%0*" PRIx64, 2 * (int)format.size % 32, bits);
    else if (is_known && format.kind != 't')
        format_value(format.type ? format.type : find_type(format.kind, format.size), bytes, text);
    for (size_t bit = 0; is_known && format.kind == 't' && bit < 8 * format.size; bit++)
        text[bit] = (char)('0' + (bits >> (8 * format.size - 1 - bit) & 1));
    printf("  %*s", type_is_small_float(format.type) ? SMALL_FLOAT_WIDTH : 2 + 2 * (int)format.size, text);
}

static gcnsim_status examine_memory(struct terminal *terminal, gcnsim_trace_span span,
                                    struct examine_format format, gcnsim_error *error) {
    uint8_t bytes[MAX_LOCATION_SIZE];
    bool known[MAX_LOCATION_SIZE];
    size_t unit = element_size(element_type_at(terminal->cursor->run, span));
    size_t row_size = format.size * (format.size < DWORD && format.kind != 't' ? 8
                                     : format.size == DWORD                    ? 4
                                                                               : 2);
    uint64_t size = format.count ? format.count * format.size : round_up(span.size, format.size);
    for (uint64_t done = 0; done < size && !is_interrupted; done += sizeof bytes) {
        gcnsim_trace_span part = {span.space, span.address + done, min_u64(size - done, sizeof bytes)};
        TRY(gcnsim_trace_read_memory(debugger_trace(terminal->debugger), terminal->cursor->position, part,
                                     bytes, known, error));
        for (size_t at = 0; at < part.size; at += format.size) {
            char name[LOCATION_TEXT_SIZE];
            name_location(
                terminal->cursor->run,
                &(struct location){.is_memory = true, .span = {span.space, part.address + at, unit}}, name);
            if (at % row_size == 0)
                print_safely(stdout, "%-12s", name);
            print_element(format, bytes + at, known + at);
            if ((at + format.size) % row_size == 0 || at + format.size == part.size)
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
    struct examine_format format;
    struct location location;
    char pointer[MAX_LINE_SIZE + 1];
    TRY(parse_examine_format(request.format, terminal->cursor->run->target, &format, error));
    if (!format.kind)
        return examine_code(terminal, request.text, format.count ? format.count : 1, error);
    if (!is_plain_place(terminal->debugger, request.text, &location)) {
        TRY(find_examined_memory(terminal->debugger, request.text, &location.span, error));
        return examine_memory(terminal, location.span, format, error);
    }
    snprintf(pointer, sizeof pointer, "*%s", request.text);
    if (!location.is_memory)
        TRY(parse_location(terminal->debugger, pointer, &location, error));
    return examine_memory(terminal, location.span, format, error);
}
