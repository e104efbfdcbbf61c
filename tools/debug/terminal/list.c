// The listing: code, source, and how often each instruction ran.
#include "debug/terminal/terminal.h"

#include <string.h>

enum { ROWS_BEFORE = 8, ROWS_SHOWN = 20, TEXT_WIDTH = 52 };

static void print_instruction(const struct terminal *terminal, const struct listing_row *row) {
    bool is_current = row->address == terminal->cursor->state->pc &&
                      (terminal->cursor->next || !terminal->cursor->wave.has_ended);
    int padding = strlen(row->text) < TEXT_WIDTH ? TEXT_WIDTH - (int)strlen(row->text) : 0;
    print_safely(stdout, "%s%c 0x%04" PRIx64 "  %s", is_current ? "=>" : "  ",
                 breakpoint_on(terminal->debugger, row->address) ? '*' : ' ', row->address, row->text);
    if (row->executions)
        printf("%*s  %" PRIu64 "x", padding, "", row->executions);
    gcnsim_instruction_info info;
    if (row->lanes != row->executions * GCNSIM_LANES &&
        describe_row(debugger_listing(terminal->debugger), row, &info) && info.is_vector)
        printf(", %.3g lane%s", (double)row->lanes / (double)row->executions,
               row->lanes == row->executions ? "" : "s");
    char cost[COST_TEXT_SIZE];
    if (*describe_cost(row, cost))
        printf(", %s", cost);
    const char *name = io_name_of(debugger_listing(terminal->debugger), row);
    if (name)
        print_safely(stdout, "  ; %s", name);
    putchar('\n');
}

void print_rows(const struct terminal *terminal, size_t first, size_t end) {
    const struct listing *listing = debugger_listing(terminal->debugger);
    for (size_t i = first; i < end && i < listing->row_count && !is_interrupted; i++) {
        const struct listing_row *row = &listing->rows[i];
        if (row->kind == ROW_FUNCTION || row->kind == ROW_LABEL) {
            print_safely(stdout, "%s:\n", row->text);
        } else if (row->kind == ROW_SOURCE) {
            print_safely(stdout, "    ; %s:%u%s", row->line->source->path, row->line->source_line,
                         *row->text ? ": " : "");
            print_lines_safely(stdout, row->text, strlen(row->text));
            putchar('\n');
        } else {
            print_instruction(terminal, row);
        }
    }
}

gcnsim_status find_listed_row(const struct terminal *terminal, const char *text, size_t *index,
                              gcnsim_error *error) {
    const struct listing *listing = debugger_listing(terminal->debugger);
    struct code_addresses addresses = {1, {shown_pc(terminal->cursor)}};
    if (*text)
        TRY(parse_code_location(terminal->debugger, text, &addresses, error));
    const struct listing_row *row = find_row(listing, addresses.items[0]);
    *index = row ? (size_t)(row - listing->rows) : 0;
    return row ? GCNSIM_OK : refuse(error, "the trace has no code at 0x%" PRIx64, addresses.items[0]);
}

gcnsim_status list_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    size_t first = terminal->next_row;
    if (*request.text || !first) {
        TRY(find_listed_row(terminal, request.text, &first, error));
        first -= min_u64(first, ROWS_BEFORE);
    }
    if (first >= debugger_listing(terminal->debugger)->row_count)
        puts("The code ends here.");
    terminal->next_row = first + ROWS_SHOWN;
    print_rows(terminal, first, terminal->next_row);
    return GCNSIM_OK;
}

gcnsim_status disassemble_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    const struct listing *listing = debugger_listing(terminal->debugger);
    size_t first;
    TRY(find_listed_row(terminal, request.text, &first, error));
    size_t end = first;
    while (first && listing->rows[first].kind != ROW_FUNCTION)
        first--;
    while (end < listing->row_count && listing->rows[end].kind != ROW_FUNCTION)
        end++;
    print_rows(terminal, first, end);
    return GCNSIM_OK;
}
