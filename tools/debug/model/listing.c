// The listing, and the names that users give to places in it.
#include "common/file.h"
#include "common/values.h"
#include "debug/model/model.h"

#include <ctype.h>
#include <gcnsim/suggestion.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static enum row_kind kind_of(gcnsim_listing_kind kind) {
    switch (kind) {
    case GCNSIM_LISTING_FUNCTION: return ROW_FUNCTION;
    case GCNSIM_LISTING_LABEL: return ROW_LABEL;
    case GCNSIM_LISTING_INSTRUCTION: return ROW_INSTRUCTION;
    default: return ROW_DATA;
    }
}

static const char *source_text(const gcnsim_trace_line *line) {
    return line->source_line <= line->source->line_count ? line->source->lines[line->source_line - 1] : "";
}

static void take_count(struct listing_row *row, const gcnsim_trace_count *count) {
    row->executions = count->executions;
    row->lanes = count->lanes;
    row->bank_conflicts = (double)count->bank_conflicts / (double)count->executions;
    row->cache_lines =
        count->memory_accesses ? (double)count->cache_lines / (double)count->memory_accesses : 0;
}

gcnsim_status build_listing(gcnsim_trace *trace, uint64_t run, struct listing *listing, gcnsim_error *error) {
    const gcnsim_trace_line *lines, *sourced = NULL;
    const gcnsim_trace_count *counts;
    size_t line_count, count_count, counted = 0;
    TRY(gcnsim_trace_read_listing(trace, run, &lines, &line_count, error));
    // The code is of use without its profile, which a damaged trace may lack.
    if (gcnsim_trace_read_counts(trace, run, &counts, &count_count, error) != GCNSIM_OK)
        count_count = 0;
    struct listing_row *rows = calloc(2 * line_count + 1, sizeof *rows);
    if (!rows)
        return refuse_no_memory(error);
    *listing = (struct listing){.target = gcnsim_trace_run_at(trace, run)->target, .rows = rows};
    for (const gcnsim_trace_line *line = lines; line < lines + line_count; line++) {
        struct listing_row row = {.kind = kind_of(line->listing.kind),
                                  .address = line->listing.address,
                                  .text = line->listing.text,
                                  .line = line};
        if (row.kind == ROW_FUNCTION)
            sourced = NULL;
        if (row.kind == ROW_INSTRUCTION && has_source(line) && !is_same_source_line(line, sourced)) {
            rows[listing->row_count++] = (struct listing_row){
                .kind = ROW_SOURCE, .address = row.address, .text = source_text(line), .line = line};
            sourced = line;
        }
        while (counted < count_count && counts[counted].pc < row.address)
            counted++;
        if (row.kind == ROW_INSTRUCTION && counted < count_count && counts[counted].pc == row.address)
            take_count(&row, &counts[counted]);
        if (row.executions > listing->most_executions)
            listing->most_executions = row.executions;
        rows[listing->row_count++] = row;
    }
    return GCNSIM_OK;
}

void free_listing(struct listing *listing) {
    free((void *)listing->rows);
    *listing = (struct listing){0};
}

const struct listing *debugger_listing(const struct debugger *debugger) {
    return &debugger->listing;
}

// Labels share their instruction's address and come before it, so the last entry there is the one wanted.
static int compare_to_line(const void *address, const void *entry) {
    const gcnsim_listing_line *line = &((const gcnsim_trace_line *)entry)->listing;
    uint64_t wanted = *(const uint64_t *)address;
    return wanted < line->address ? -1 : wanted > line->address || !line->size;
}

static int compare_to_row(const void *address, const void *entry) {
    const struct listing_row *row = entry;
    int order = compare_to_line(address, row->line);
    return order ? order : row->kind == ROW_SOURCE;
}

const struct listing_row *find_row(const struct listing *listing, uint64_t address) {
    return bsearch(&address, listing->rows, listing->row_count, sizeof *listing->rows, compare_to_row);
}

gcnsim_status find_line(gcnsim_trace *trace, uint64_t run, uint64_t address, const gcnsim_trace_line **line,
                        gcnsim_error *error) {
    const gcnsim_trace_line *lines;
    size_t count;
    TRY(gcnsim_trace_read_listing(trace, run, &lines, &count, error));
    *line = count ? bsearch(&address, lines, count, sizeof *lines, compare_to_line) : NULL;
    return GCNSIM_OK;
}

bool describe_line(const char *target, const gcnsim_trace_line *line, gcnsim_instruction_info *info) {
    gcnsim_error error;
    return line && !gcnsim_describe_instruction(target, line->listing.bytes, line->listing.size,
                                                line->listing.address, info, &error);
}

bool describe_row(const struct listing *listing, const struct listing_row *row,
                  gcnsim_instruction_info *info) {
    return row && row->kind == ROW_INSTRUCTION && describe_line(listing->target, row->line, info);
}

const char *describe_cost(const struct listing_row *row, char text[COST_TEXT_SIZE]) {
    double cost = row->bank_conflicts > 0 ? row->bank_conflicts : row->cache_lines;
    *text = '\0';
    if (row->bank_conflicts > 0 || row->cache_lines > 1)
        snprintf(text, COST_TEXT_SIZE, "%.3g %s%s", cost,
                 row->bank_conflicts > 0 ? "bank conflict" : "cache line", cost == 1 ? "" : "s");
    return text;
}

void name_line(const gcnsim_trace_line *line, uint64_t address, char text[CODE_NAME_SIZE]) {
    if (line && line->function)
        snprintf(text, CODE_NAME_SIZE, "%.130s+0x%" PRIx64, line->function, line->function_offset);
    else
        snprintf(text, CODE_NAME_SIZE, "0x%" PRIx64, address);
}

void name_address(const struct listing *listing, uint64_t address, char text[CODE_NAME_SIZE]) {
    const struct listing_row *row = find_row(listing, address);
    name_line(row ? row->line : NULL, address, text);
}

static gcnsim_status take_address(const struct listing *listing, uint64_t address,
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

static gcnsim_status take_line(const struct debugger *debugger, const char *file, const char *number,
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

static gcnsim_status take_label(const struct listing *listing, const char *name, uint64_t offset,
                                struct code_addresses *addresses, gcnsim_error *error) {
    struct gcnsim_suggestion suggestion = {.word = name};
    for (const struct listing_row *row = listing->rows; row < listing->rows + listing->row_count; row++) {
        if (row->kind != ROW_FUNCTION && row->kind != ROW_LABEL)
            continue;
        if (is_named(row, name))
            return take_address(listing, row->address + offset, addresses, error);
        gcnsim_offer_suggestion(&suggestion, row->text);
    }
    if (suggestion.best)
        return refuse(error, "there is no label or function '%.200s'; did you mean '%.200s'?", name,
                      suggestion.best);
    return refuse(error, "there is no label or function '%.200s'", name);
}

static gcnsim_status parse_location_in_place(const struct debugger *debugger, char *text,
                                             struct code_addresses *addresses, gcnsim_error *error) {
    bool is_address = *text == '*';
    text += is_address;
    char *colon = strrchr(text, ':'), *plus = strrchr(text, '+');
    uint64_t offset = 0, address;
    if (colon && isdigit((unsigned char)colon[1])) {
        *colon = '\0';
        return take_line(debugger, text, colon + 1, addresses, error);
    }
    if (plus && isdigit((unsigned char)plus[1 + strspn(plus + 1, " ")])) {
        TRY(parse_count(plus + 1 + strspn(plus + 1, " "), 0, UINT32_MAX, &offset, error));
        for (*plus = '\0'; plus > text && plus[-1] == ' '; plus--)
            plus[-1] = '\0';
    }
    if (!isdigit((unsigned char)*text))
        return take_label(&debugger->listing, text, offset, addresses, error);
    if (!is_address && !plus && tolower((unsigned char)text[1]) != 'x')
        return take_line(debugger, NULL, text, addresses, error);
    TRY(parse_count(text, 0, UINT64_MAX, &address, error));
    return take_address(&debugger->listing, address + offset, addresses, error);
}

gcnsim_status parse_code_location(const struct debugger *debugger, const char *text,
                                  struct code_addresses *addresses, gcnsim_error *error) {
    char *copy = strdup(text + strspn(text, " \t"));
    if (!copy)
        return refuse_no_memory(error);
    for (size_t length = strlen(copy); length && isspace((unsigned char)copy[length - 1]);)
        copy[--length] = '\0';
    gcnsim_status status = parse_location_in_place(debugger, copy, addresses, error);
    free(copy);
    return status;
}
