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

// Whether the line that `frame` is at has code of its own before the inlined code that ends with `range`.
static bool has_earlier_start(const gcnsim_trace_debug_info *info, const gcnsim_code_range *range,
                              const gcnsim_frame *frame) {
    for (;; range--) {
        gcnsim_frame inner = gcnsim_frame_at(range, range->start), outer = inner;
        while (outer.function != frame->function && gcnsim_leave_inlined_frame(&outer))
            continue;
        if (outer.function != frame->function || outer.line.number != frame->line.number)
            return false;
        if (inner.function == frame->function || range == info->ranges)
            return inner.function == frame->function;
    }
}

// A line does not start where it resumes after a function that is inlined in it, nor where the debug
// information has a better line than the listing.
static bool starts_line(const gcnsim_trace_debug_info *info, const struct listing_row *row) {
    const gcnsim_code_range *range = gcnsim_find_code_range(info->ranges, info->range_count, row->address),
                            *before =
                                gcnsim_find_code_range(info->ranges, info->range_count, row->address - 1);
    if (!range || !before)
        return true;
    gcnsim_frame own = gcnsim_frame_at(range, row->address),
                 earlier = gcnsim_frame_at(before, row->address - 1);
    while (!gcnsim_is_own_frame(&own) && gcnsim_leave_inlined_frame(&own))
        continue;
    while (earlier.function != own.function && gcnsim_leave_inlined_frame(&earlier))
        continue;
    if (own.line.file && own.line.file->is_own && own.line.number != row->line->source_line)
        return false;
    bool is_after_inlined =
        earlier.scope != before->scope && gcnsim_is_own_frame(&(gcnsim_frame){.line = before->line});
    return !is_after_inlined || earlier.function != own.function || earlier.line.number != own.line.number ||
           !has_earlier_start(info, before, &own);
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
    gcnsim_trace_debug_info info = debug_info_of(debugger, debugger->cursor.wave.run);
    bool is_known = false;
    for (const struct listing_row *row = listing->rows; row < listing->rows + listing->row_count; row++) {
        if (row->kind != ROW_SOURCE || !path_ends_with(row->line->source->path, file))
            continue;
        is_known = true;
        if (!starts_line(&info, row))
            continue;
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

// A template goes by its name with or without its arguments.
static bool is_function_named(const gcnsim_scope *function, const char *name) {
    size_t length = strlen(name);
    return length && !strncmp(function->name, name, length) &&
           (!function->name[length] || function->name[length] == '<');
}

// Finds where each copy of a function starts, inlined or not. Unoptimised code starts after its prologue,
// once its parameters are in place.
static bool resolve_function(const struct debugger *debugger, const char *name,
                             struct code_addresses *addresses) {
    gcnsim_trace_debug_info info = debug_info_of(debugger, debugger->cursor.wave.run);
    const gcnsim_scope *found[MAX_CODE_ADDRESSES];
    bool has_body = false;
    addresses->count = 0;
    for (const gcnsim_code_range *range = info.ranges; range < info.ranges + info.range_count; range++) {
        if (range->is_prologue && !range->scope->is_optimised)
            continue;
        for (const gcnsim_scope *scope = range->scope; scope->parent; scope = scope->parent) {
            size_t index = 0;
            while (index < addresses->count && found[index] != scope)
                index++;
            bool is_inlined_body = scope->is_kernel_body && scope->kind == GCNSIM_SCOPE_INLINED;
            if (index < addresses->count || index == MAX_CODE_ADDRESSES || !is_function_named(scope, name) ||
                is_inlined_body)
                continue;
            has_body |= scope->is_kernel_body && !scope->is_optimised;
            found[addresses->count] = scope;
            addresses->items[addresses->count++] = range->start;
        }
    }
    // The body of an unoptimised OpenCL kernel stands for its wrapper.
    size_t kept = 0;
    for (size_t i = 0; i < addresses->count; i++)
        if (!has_body || found[i]->is_kernel_body)
            addresses->items[kept++] = addresses->items[i];
    addresses->count = kept;
    return kept > 0;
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

gcnsim_status find_source_line(const struct debugger *debugger, const char *path, uint32_t line,
                               struct code_addresses *addresses, gcnsim_error *error) {
    char number[16];
    snprintf(number, sizeof number, "%" PRIu32, line);
    return resolve_line(debugger, path, number, addresses, error);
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
    if (!is_address && !plus && resolve_function(debugger, text, addresses))
        return GCNSIM_OK;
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
