// A profile in the formats of callgrind and lcov.
#include "host/base/text.h"
#include "host/report/profile.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// Both formats are read from other folders, so the path is made absolute.
static void print_path(FILE *stream, const char *key, const gcnsim_location *location) {
    bool is_relative = location->file && location->file[0] != '/' && location->directory;
    print_safely(stream, "%s%s%s%s\n", key, is_relative ? location->directory : "", is_relative ? "/" : "",
                 location->file ? location->file : "???");
}

static bool in_same_file(const gcnsim_location *a, const gcnsim_location *b) {
    return a->file && b->file ? !compare_source_files(a, b) : a->file == b->file;
}

static void write_costs(FILE *stream, const gcnsim_profile_code *code) {
    const gcnsim_location *last = NULL;
    for (const gcnsim_profile_row *row = code->rows; row < code->rows + code->row_count; row++) {
        const gcnsim_location *location = &row->location;
        if (!row->counts.instructions)
            continue;
        if (!last || last->function != location->function) {
            print_path(stream, "fl=", location);
            // A name in brackets would be read as a reference to another.
            const char *name = location->function ? location->function : "???";
            print_safely(stream, "fn=%s%s\n", name[0] == '(' ? "::" : "", name);
        } else if (location->file && !in_same_file(last, location)) {
            print_path(stream, "fi=", location);
        }
        if (!last || location->file || last->function != location->function)
            last = location;
        fprintf(stream, "0x%" PRIx64 " %u", row->address, location->line);
#define X(member, event) fprintf(stream, " %" PRIu64, row->counts.member);
        PROFILE_COUNTS(X)
#undef X
        fputc('\n', stream);
    }
}

void write_callgrind(FILE *stream, const gcnsim_profile *profile) {
    fprintf(stream, "# callgrind format\nversion: 1\ncreator: gcnsim %s\npositions: instr line\n",
            gcnsim_version());
#define X(member, event) " " event
    fputs("events:" PROFILE_COUNTS(X) "\n", stream);
#undef X
    const gcnsim_profile_code *code;
    for (size_t i = 0; (code = gcnsim_profile_code_at(profile, i)); i++) {
        fprintf(stream, "\nob=%s code object %zu\n", code->target, i + 1);
        write_costs(stream, code);
    }
}

// A table in the order of source files, and how far it has been written.
struct cursor {
    struct profile_table table;
    size_t next;
};

// Returns the next entry if it is in the file, and else NULL.
static const struct profile_entry *take_entry(struct cursor *cursor, const gcnsim_location *file) {
    if (cursor->next == cursor->table.count ||
        compare_source_files(&cursor->table.items[cursor->next].row->location, file))
        return NULL;
    return &cursor->table.items[cursor->next++];
}

// lcov ends a name at a comma, and templates have those.
static void print_function_name(FILE *stream, const char *name) {
    for (size_t length; name[length = strcspn(name, ",")]; name += length + 1)
        print_safely(stream, "%.*s;", (int)length, name);
    print_safely(stream, "%s\n", name);
}

static void write_functions(FILE *stream, struct cursor *functions, const gcnsim_location *file) {
    size_t found = 0, hit = 0;
    for (const struct profile_entry *entry; (entry = take_entry(functions, file)); found++) {
        fprintf(stream, "FN:%u,", entry->row->location.line);
        print_function_name(stream, entry->row->location.function);
        // The first instruction may have no line, or be skipped.
        uint64_t runs = entry->runs ? entry->runs : entry->counts.instructions > 0;
        fprintf(stream, "FNDA:%" PRIu64 ",", runs);
        print_function_name(stream, entry->row->location.function);
        hit += runs > 0;
    }
    fprintf(stream, "FNF:%zu\nFNH:%zu\n", found, hit);
}

static void write_branches(FILE *stream, struct cursor *branches, const gcnsim_location *file) {
    size_t found = 0, hit = 0;
    for (const struct profile_entry *entry; (entry = take_entry(branches, file)); found += 2) {
        const gcnsim_counts *counts = &entry->counts;
        const uint64_t ways[] = {counts->branches_taken, counts->instructions - counts->branches_taken};
        for (int way = 0; way < 2; way++) {
            fprintf(stream, "BRDA:%u,%zu,%d,", entry->row->location.line, found / 2, way);
            if (counts->instructions)
                fprintf(stream, "%" PRIu64 "\n", ways[way]);
            else
                fputs("-\n", stream);
            hit += ways[way] > 0;
        }
    }
    fprintf(stream, "BRF:%zu\nBRH:%zu\n", found, hit);
}

static void write_lines(FILE *stream, struct cursor *lines, const gcnsim_location *file) {
    size_t found = 0, hit = 0;
    for (const struct profile_entry *entry; (entry = take_entry(lines, file)); found++) {
        fprintf(stream, "DA:%u,%" PRIu64 "\n", entry->row->location.line, entry->runs);
        hit += entry->runs > 0;
    }
    fprintf(stream, "LF:%zu\nLH:%zu\n", found, hit);
}

void write_lcov(FILE *stream, const gcnsim_profile *profile) {
    struct cursor lines = {tabulate_profile(profile, BY_LINE), 0};
    struct cursor functions = {tabulate_profile(profile, BY_FUNCTION), 0};
    struct cursor branches = {tabulate_profile(profile, BY_BRANCH), 0};
    if (!lines.table.count)
        fputs("gcnsim: warning: the code has no line table (-g), so its coverage is empty\n", stderr);
    while (lines.next < lines.table.count) {
        const gcnsim_location *file = &lines.table.items[lines.next].row->location;
        fputs("TN:\n", stream);
        print_path(stream, "SF:", file);
        write_functions(stream, &functions, file);
        write_branches(stream, &branches, file);
        write_lines(stream, &lines, file);
        fputs("end_of_record\n", stream);
    }
    free(lines.table.items);
    free(functions.table.items);
    free(branches.table.items);
}
