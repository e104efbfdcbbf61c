// A profile for people, and as JSON.
#include "host/base/text.h"
#include "host/report/findings.h"
#include "host/report/profile.h"
#include "sim/support/bits.h"

#include <gcnsim/register.h>
#include <inttypes.h>
#include <stdlib.h>

static double ratio(uint64_t part, uint64_t whole) {
    return (double)part / (double)whole;
}

static double lane_percentage(const gcnsim_counts *counts) {
    return 100 * ratio(counts->active_lanes, counts->vector_instructions) / GCNSIM_LANES;
}

static gcnsim_counts sum_of(const struct profile_table *table) {
    gcnsim_counts sum = {0};
    for (size_t i = 0; i < table->count; i++)
        gcnsim_add_counts(&sum, &table->items[i].counts);
    return sum;
}

// A cell is blank where its figure does not apply.
static void print_counts(FILE *stream, const gcnsim_counts *counts, uint64_t total) {
    char lanes[16] = "", divergences[24] = "", conflicts[24] = "", lines[24] = "";
    if (counts->vector_instructions)
        snprintf(lanes, sizeof lanes, "%.0f%%", lane_percentage(counts));
    if (counts->divergences)
        snprintf(divergences, sizeof divergences, "%" PRIu64, counts->divergences);
    if (counts->lds_accesses)
        snprintf(conflicts, sizeof conflicts, "%" PRIu64, counts->bank_conflicts);
    if (counts->memory_accesses)
        snprintf(lines, sizeof lines, "%.1f", ratio(counts->cache_lines, counts->memory_accesses));
    fprintf(stream, "%12" PRIu64 " %5.1f%% %5s %9s %9s %6s  ", counts->instructions,
            100 * ratio(counts->instructions, total), lanes, divergences, conflicts, lines);
}

static void print_subject(FILE *stream, const struct profile_entry *entry, enum profile_key key,
                          bool names_target) {
    const gcnsim_profile_row *row = entry->row;
    const gcnsim_location *location = &row->location;
    if (key == BY_CLASS) {
        fprintf(stream, "%s\n", row->instruction_class);
    } else if (key == BY_LINE) {
        print_safely(stream, "%s:%u\n", as_user_named(location->file), location->line);
    } else {
        if (names_target)
            fprintf(stream, "%s ", entry->target);
        if (location->function)
            print_safely(stream, "%.60s+", location->function);
        print_safely(stream, "0x%" PRIx64 "  %s\n",
                     location->function ? location->function_offset : row->address, row->text);
    }
}

static uint64_t instructions_of(const gcnsim_counts *counts) {
    return counts->instructions;
}

static uint64_t divergences_of(const gcnsim_counts *counts) {
    return counts->divergences;
}

static uint64_t conflicts_of(const gcnsim_counts *counts) {
    return counts->bank_conflicts;
}

static uint64_t extra_lines_of(const gcnsim_counts *counts) {
    return counts->cache_lines - counts->memory_accesses;
}

static const struct section {
    const char *title;
    enum profile_key key;
    uint64_t (*weight)(const gcnsim_counts *counts); // entries are sorted by this, and left out if it is 0
} sections[] = {
    {"class", BY_CLASS, instructions_of},
    {"source line", BY_LINE, instructions_of},
    {"instruction", BY_INSTRUCTION, instructions_of},
    {"most divergences", BY_INSTRUCTION, divergences_of},
    {"most bank conflicts", BY_INSTRUCTION, conflicts_of},
    {"most cache lines", BY_INSTRUCTION, extra_lines_of},
};

// Ties keep the order that they had.
static int compare_weights(const void *first, const void *second, void *section) {
    const struct profile_entry *a = *(const struct profile_entry *const *)first;
    const struct profile_entry *b = *(const struct profile_entry *const *)second;
    uint64_t (*weight)(const gcnsim_counts *) = ((const struct section *)section)->weight;
    if (weight(&a->counts) != weight(&b->counts))
        return weight(&a->counts) > weight(&b->counts) ? -1 : 1;
    return (a > b) - (a < b);
}

static void print_section(FILE *stream, const struct section *section, const struct profile_table *table,
                          uint64_t total, uint64_t row_limit) {
    const struct profile_entry **order = (const struct profile_entry **)allocate(table->count, sizeof *order);
    size_t count = 0;
    bool has_several_targets = false;
    for (size_t i = 0; i < table->count; i++) {
        has_several_targets |= table->items[i].target != table->items[0].target;
        if (section->weight(&table->items[i].counts))
            order[count++] = &table->items[i];
    }
    if (count) {
        qsort_r((void *)order, count, sizeof *order, compare_weights, (void *)section);
        fprintf(stream, "\n%12s %6s %5s %9s %9s %6s  %s\n", "count", "share", "lanes", "diverged",
                "conflicts", "lines", section->title);
    }
    size_t shown = section->key == BY_CLASS || count < row_limit ? count : (size_t)row_limit;
    for (size_t i = 0; i < shown; i++) {
        print_counts(stream, &order[i]->counts, total);
        print_subject(stream, order[i], section->key, has_several_targets);
    }
    if (shown < count)
        fprintf(stream, "%54s(%zu more)\n", "", count - shown);
    free((void *)order);
}

static void print_summary(FILE *stream, const gcnsim_counts *sum) {
    fprintf(stream, "Profile of %" PRIu64 " wave instruction%s. These are counts, not cycles.\n",
            sum->instructions, plural(sum->instructions));
    if (sum->vector_instructions)
        fprintf(stream, "  lanes: %.1f%% active in vector instructions; waves diverged %" PRIu64 " time%s\n",
                lane_percentage(sum), sum->divergences, plural(sum->divergences));
    if (sum->lds_accesses)
        fprintf(stream, "  LDS: %" PRIu64 " bank conflict%s in %" PRIu64 " access%s\n", sum->bank_conflicts,
                plural(sum->bank_conflicts), sum->lds_accesses, sum->lds_accesses == 1 ? "" : "es");
    if (sum->memory_accesses)
        fprintf(stream, "  memory: %.1f cache lines of 64 bytes per access\n",
                ratio(sum->cache_lines, sum->memory_accesses));
}

static void print_occupancy(FILE *stream, const gcnsim_profile *profile, uint64_t row_limit) {
    const gcnsim_profile_kernel *kernel;
    size_t count = 0;
    for (; (kernel = gcnsim_profile_kernel_at(profile, count)); count++)
        if (count < row_limit)
            print_safely(
                stream,
                "  occupancy of %.60s on %s, in groups of %u: %u of %u waves per SIMD, limited by %s\n",
                kernel->name, kernel->target, kernel->block_size, kernel->occupancy.waves_per_simd,
                kernel->occupancy.max_waves_per_simd, kernel->occupancy.limited_by);
    if (count > row_limit)
        fprintf(stream, "  (%" PRIu64 " more kernels)\n", count - row_limit);
}

void print_profile(FILE *stream, const gcnsim_profile *profile, uint64_t row_limit) {
    gcnsim_counts sum = {0};
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        struct profile_table table = tabulate_profile(profile, sections[i].key);
        if (sections[i].key == BY_CLASS) {
            sum = sum_of(&table);
            print_summary(stream, &sum);
            print_occupancy(stream, profile, row_limit);
        }
        print_section(stream, &sections[i], &table, sum.instructions, row_limit);
        free(table.items);
    }
}

static json_t *counts_as_json(const gcnsim_counts *counts) {
    json_t *json = json_object();
#define X(member, event) json_object_set_new(json, #member, json_integer((json_int_t)counts->member));
    PROFILE_COUNTS(X)
#undef X
    return json;
}

static json_t *entry_as_json(const struct profile_entry *entry, enum profile_key key) {
    const gcnsim_profile_row *row = entry->row;
    json_t *json = counts_as_json(&entry->counts);
    if (key != BY_LINE)
        json_object_set_new(json, "class", json_string(row->instruction_class));
    if (key != BY_CLASS && row->location.file && row->location.line) {
        json_object_set_new(json, "file", json_text(as_user_named(row->location.file)));
        json_object_set_new(json, "line", json_integer(row->location.line));
    }
    if (key == BY_INSTRUCTION)
        json_object_update_new(json, json_pack("{s:s, s:o, s:o, s:o}", "target", entry->target, "pc",
                                               json_hex(row->address), "function",
                                               json_text(row->location.function), "instruction",
                                               json_text(row->text)));
    return json;
}

static json_t *kernels_as_json(const gcnsim_profile *profile) {
    json_t *list = json_array();
    const gcnsim_profile_kernel *kernel;
    for (size_t i = 0; (kernel = gcnsim_profile_kernel_at(profile, i)); i++) {
        const gcnsim_occupancy *occupancy = &kernel->occupancy;
        json_array_append_new(
            list, json_pack("{s:o, s:s, s:I, s:i, s:i, s:i, s:i, s:i, s:s}", "name", json_text(kernel->name),
                            "target", kernel->target, "launches", (json_int_t)kernel->launches, "block_size",
                            (int)kernel->block_size, "lds_size", (int)kernel->lds_size, "groups_per_unit",
                            (int)occupancy->groups_per_unit, "waves_per_simd", (int)occupancy->waves_per_simd,
                            "max_waves_per_simd", (int)occupancy->max_waves_per_simd, "limited_by",
                            occupancy->limited_by));
    }
    return list;
}

static void add_table(json_t *json, const char *name, const gcnsim_profile *profile, enum profile_key key) {
    struct profile_table table = tabulate_profile(profile, key);
    json_t *list = json_array();
    for (size_t i = 0; i < table.count; i++)
        if (table.items[i].counts.instructions)
            json_array_append_new(list, entry_as_json(&table.items[i], key));
    gcnsim_counts sum = sum_of(&table);
    if (key == BY_CLASS)
        json_object_set_new(json, "total", counts_as_json(&sum));
    free(table.items);
    json_object_set_new(json, name, list);
}

void add_profile_to_json(json_t *json, const gcnsim_profile *profile) {
    json_t *tables = json_pack("{s:o}", "kernels", kernels_as_json(profile));
    add_table(tables, "by_class", profile, BY_CLASS);
    add_table(tables, "by_line", profile, BY_LINE);
    add_table(tables, "by_instruction", profile, BY_INSTRUCTION);
    json_object_set_new(json, "profile", tables);
}
