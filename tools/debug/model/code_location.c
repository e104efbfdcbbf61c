// Parses code locations: addresses, labels, functions and source lines.
#include "debug/model/internal.h"
#include "host/base/file.h"
#include "host/data/values.h"

#include <ctype.h>
#include <gcnsim/suggestion.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static gcnsim_status resolve_address(const struct listing *listing, uint64_t address,
                                     struct code_addresses *addresses, gcnsim_error *error) {
    if (!find_row(listing, address))
        return refuse(error, "no instruction starts at 0x%" PRIx64, address);
    *addresses = (struct code_addresses){1, {address}};
    return GCNSIM_OK;
}

static bool path_ends_with(const char *path, const char *ending) {
    size_t length = strlen(path), wanted = strlen(ending);
    return length >= wanted && !strcmp(path + length - wanted, ending) &&
           (length == wanted || path[length - wanted - 1] == '/');
}

// The file of the code at the cursor, or else the first.
static const char *current_file(const struct debugger *debugger) {
    const struct listing *listing = &debugger->listing;
    const struct listing_row *row = find_row(listing, debugger->cursor.state->pc);
    if (row && has_source(row->line))
        return row->line->source->path;
    for (size_t i = 0; i < listing->row_count; i++)
        if (listing->rows[i].kind == ROW_SOURCE)
            return listing->rows[i].line->source->path;
    return NULL;
}

static gcnsim_status resolve_line(const struct debugger *debugger, const char *file, const char *number,
                                  struct code_addresses *addresses, gcnsim_error *error) {
    const struct listing *listing = &debugger->listing;
    uint64_t wanted, nearest = UINT64_MAX;
    TRY(parse_count(number, 1, UINT32_MAX, &wanted, error));
    if (!current_file(debugger))
        return refuse(error, "the code has no source lines; give an address such as 0x%" PRIx64 " or a label",
                      debugger->cursor.state->pc);
    file = file ? file : current_file(debugger);
    bool is_known = false;
    for (const struct listing_row *row = listing->rows; row < listing->rows + listing->row_count; row++) {
        if (row->kind != ROW_SOURCE || !path_ends_with(row->line->source->path, file))
            continue;
        is_known = true;
        uint32_t line = row->line->source_line;
        if (line >= wanted && line < nearest) {
            nearest = line;
            addresses->count = 0;
        }
        if (line == nearest && addresses->count < MAX_CODE_ADDRESSES)
            addresses->items[addresses->count++] = row->address;
    }
    if (!is_known)
        return refuse(error, "no code comes from a file named '%.200s'", file);
    if (nearest == UINT64_MAX)
        return refuse(error, "no code comes from line %" PRIu64 " of %.200s, or from a later one", wanted,
                      file_name(file));
    return GCNSIM_OK;
}

// A demangled name counts with or without its parameters.
static bool is_named(const struct listing_row *row, const char *name) {
    const char *plain = row->line->listing.remark;
    size_t length = strlen(name);
    return !strcmp(row->text, name) ||
           (plain && !strncmp(plain, name, length) && (!plain[length] || plain[length] == '('));
}

static gcnsim_status resolve_label(const struct listing *listing, const char *name, uint64_t offset,
                                   struct code_addresses *addresses, gcnsim_error *error) {
    struct gcnsim_suggestion suggestion = {.word = name};
    for (const struct listing_row *row = listing->rows; row < listing->rows + listing->row_count; row++) {
        if (row->kind != ROW_FUNCTION && row->kind != ROW_LABEL)
            continue;
        if (is_named(row, name))
            return resolve_address(listing, row->address + offset, addresses, error);
        gcnsim_offer_suggestion(&suggestion, row->text);
    }
    if (suggestion.best)
        return refuse(error, "there is no label or function '%.200s'; did you mean '%.200s'?", name,
                      suggestion.best);
    return refuse(error, "there is no label or function '%.200s'", name);
}

static gcnsim_status parse_trimmed_location(const struct debugger *debugger, char *text,
                                            struct code_addresses *addresses, gcnsim_error *error) {
    bool is_address = *text == '*';
    text += is_address;
    char *colon = strrchr(text, ':'), *plus = strrchr(text, '+');
    uint64_t offset = 0, address;
    if (colon && isdigit((unsigned char)colon[1])) {
        *colon = '\0';
        return resolve_line(debugger, text, colon + 1, addresses, error);
    }
    if (plus && isdigit((unsigned char)plus[1 + strspn(plus + 1, " ")])) {
        TRY(parse_count(plus + 1 + strspn(plus + 1, " "), 0, UINT32_MAX, &offset, error));
        for (*plus = '\0'; plus > text && plus[-1] == ' '; plus--)
            plus[-1] = '\0';
    }
    if (!isdigit((unsigned char)*text))
        return resolve_label(&debugger->listing, text, offset, addresses, error);
    if (!is_address && !plus && tolower((unsigned char)text[1]) != 'x')
        return resolve_line(debugger, NULL, text, addresses, error);
    TRY(parse_count(text, 0, UINT64_MAX, &address, error));
    return resolve_address(&debugger->listing, address + offset, addresses, error);
}

gcnsim_status parse_code_location(const struct debugger *debugger, const char *text,
                                  struct code_addresses *addresses, gcnsim_error *error) {
    char *copy = copy_text(text + strspn(text, " \t"));
    for (size_t length = strlen(copy); length && isspace((unsigned char)copy[length - 1]);)
        copy[--length] = '\0';
    gcnsim_status status = parse_trimmed_location(debugger, copy, addresses, error);
    free(copy);
    return status;
}
