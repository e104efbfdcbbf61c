// Builds a run's listing, and finds and describes its rows.
#include "debug/model/internal.h"
#include "host/report/trace_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static enum row_kind kind_of(gcnsim_listing_kind kind) {
    switch (kind) {
    case GCNSIM_LISTING_FUNCTION: return ROW_FUNCTION;
    case GCNSIM_LISTING_LABEL: return ROW_LABEL;
    case GCNSIM_LISTING_INSTRUCTION: return ROW_INSTRUCTION;
    default: return ROW_DATA;
    }
}

static void set_counts(struct listing_row *row, const gcnsim_trace_count *count) {
    row->executions = count->executions;
    row->lanes = count->lanes;
    row->bank_conflicts = (double)count->bank_conflicts / (double)count->executions;
    row->cache_lines =
        count->memory_accesses ? (double)count->cache_lines / (double)count->memory_accesses : 0;
}

gcnsim_status build_listing(gcnsim_trace *trace, uint64_t run, struct listing *listing, gcnsim_error *error) {
    const gcnsim_trace_line *lines, *last_source_line = NULL;
    const gcnsim_trace_count *counts;
    size_t line_count, count_count, counted = 0;
    TRY(gcnsim_trace_read_listing(trace, run, &lines, &line_count, error));
    // A damaged trace may lack the counts, and the listing is still useful without them.
    if (gcnsim_trace_read_counts(trace, run, &counts, &count_count, error) != GCNSIM_OK)
        count_count = 0;
    struct listing_row *rows = allocate(2 * line_count, sizeof *rows);
    *listing = (struct listing){.target = gcnsim_trace_run_at(trace, run)->target, .rows = rows};
    for (const gcnsim_trace_line *line = lines; line < lines + line_count; line++) {
        struct listing_row row = {.kind = kind_of(line->listing.kind),
                                  .address = line->listing.address,
                                  .text = line->listing.text,
                                  .line = line};
        if (row.kind == ROW_FUNCTION)
            last_source_line = NULL;
        if (row.kind == ROW_INSTRUCTION && has_source(line) && !is_same_source_line(line, last_source_line)) {
            rows[listing->row_count++] = (struct listing_row){
                .kind = ROW_SOURCE, .address = row.address, .text = source_text(line), .line = line};
            last_source_line = line;
        }
        while (counted < count_count && counts[counted].pc < row.address)
            counted++;
        if (row.kind == ROW_INSTRUCTION && counted < count_count && counts[counted].pc == row.address)
            set_counts(&row, &counts[counted]);
        listing->most_executions = max_u64(listing->most_executions, row.executions);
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

static int compare_to_row(const void *address, const void *entry) {
    const struct listing_row *row = entry;
    int order = compare_address_to_line(address, row->line);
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
    *line = line_starting_at(lines, count, address);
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

const char *io_name_of(const struct listing *listing, const struct listing_row *row) {
    gcnsim_instruction_info info;
    return row && row->line->listing.remark && describe_row(listing, row, &info) &&
                   (info.is_interpolation || info.is_export)
               ? row->line->listing.remark
               : NULL;
}

const char *describe_cost(const struct listing_row *row, char text[COST_TEXT_SIZE]) {
    double cost = row->bank_conflicts > 0 ? row->bank_conflicts : row->cache_lines;
    *text = '\0';
    if (row->bank_conflicts > 0 || row->cache_lines > 1)
        snprintf(text, COST_TEXT_SIZE, "%.3g %s%s", cost,
                 row->bank_conflicts > 0 ? "bank conflict" : "cache line", cost == 1 ? "" : "s");
    return text;
}

void name_address(const struct listing *listing, uint64_t address, char text[CODE_NAME_SIZE]) {
    const struct listing_row *row = find_row(listing, address);
    if (row && row->line->function)
        snprintf(text, CODE_NAME_SIZE, "%.130s+0x%" PRIx64, row->line->function, row->line->function_offset);
    else
        snprintf(text, CODE_NAME_SIZE, "0x%" PRIx64, address);
}
