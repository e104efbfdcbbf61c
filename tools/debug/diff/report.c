// The outcome of a comparison, as text and as JSON.
#include "debug/diff/internal.h"
#include "host/base/text.h"
#include "host/report/trace_text.h"
#include "host/report/view_command.h"

#include <string.h>

enum { MOST_TALLIES = 20 };

static bool has_many_launches(const struct side *side) {
    return gcnsim_trace_describe(side->trace)->run_count > 1;
}

// The indented line that opens the viewer there, or NULL. The caller frees it.
static char *view_line(const struct side *side, uint64_t launch, const gcnsim_finding *where) {
    char *path = format_text("%s%s", *side->path == '-' ? "./" : "", side->path), *line = NULL;
    char *command = quote_view_command((const char *const[]){path, NULL});
    FILE *stream = open_text_stream(&line, NULL);
    print_view_command(stream, command, (struct view_position){has_many_launches(side) ? launch : 0, where});
    fclose(stream);
    free(command);
    free(path);
    return line;
}

static char *view_line_of(const struct side *side, const struct evidence *evidence) {
    const uint32_t *id = evidence->wave.workgroup;
    gcnsim_finding where = {.has_wave = true,
                            .workgroup = {id[0], id[1], id[2]},
                            .wave = evidence->wave.index,
                            .lanes = UINT64_C(1) << evidence->lane,
                            .step = evidence->step};
    return view_line(side, evidence->launch, &where);
}

static const gcnsim_finding *last_finding(const gcnsim_trace_run *run) {
    return !has_ended(run->status) && run->finding_count ? &run->findings[run->finding_count - 1] : NULL;
}

// Text

static void print_and_free(char *line) {
    fputs(line ? line : "", stdout);
    free(line);
}

static void print_launch(const struct diff *diff, uint64_t launch) {
    if (has_many_launches(&diff->sides[0]))
        printf("launch %" PRIu64 ": ", launch);
}

static void print_tally(const struct diff *diff, const struct tally *tally) {
    print_launch(diff, tally->launch);
    print_safely(stdout, "%s: ", tally->name);
    if (tally->different)
        printf("%" PRIu64 " of %" PRIu64 " %s%s differ%s", tally->different, tally->compared, tally->unit,
               plural(tally->compared), tally->different == 1 ? "s" : "");
    else
        printf("%" PRIu64 " %s%s agree%s", tally->compared, tally->unit, plural(tally->compared),
               tally->compared == 1 ? "s" : "");
    if (tally->within_tolerance)
        printf("; %" PRIu64 " %sdiffer%s within the tolerance", tally->within_tolerance,
               tally->different ? "more " : "", tally->within_tolerance == 1 ? "s" : "");
    if (tally->largest > 0)
        printf(", by at most %.3g", tally->largest);
    putchar('\n');
}

// Of many results, those that differ are the ones worth a line.
static void print_tallies(const struct diff *diff) {
    size_t shown = 0, hidden = 0;
    for (size_t i = 0; i < diff->tallies.count; i++) {
        const struct tally *tally = &diff->tallies.items[i];
        if (diff->tallies.count > MOST_TALLIES && !tally->different)
            continue;
        if (shown++ < MOST_TALLIES)
            print_tally(diff, tally);
        else
            hidden++;
    }
    if (hidden)
        printf("%zu more result%s differ%s\n", hidden, plural(hidden), hidden == 1 ? "s" : "");
    if (shown < diff->tallies.count)
        printf("%zu result%s agree\n", diff->tallies.count - shown, plural(diff->tallies.count - shown));
}

static void print_ending(const struct diff *diff, const struct ending *ending) {
    print_launch(diff, ending->launch);
    puts("the runs end differently");
    for (unsigned i = 0; i < SIDES; i++) {
        const gcnsim_finding *finding = last_finding(ending->runs[i]);
        print_safely(stdout, "  %s: %s%s", diff->sides[i].path, gcnsim_status_name(ending->runs[i]->status),
                     finding ? ": " : "");
        if (!finding) {
            putchar('\n');
            continue;
        }
        print_finding_briefly(stdout, finding);
        print_and_free(view_line(&diff->sides[i], ending->runs[i]->number, finding));
    }
}

static gcnsim_status print_evidence(const struct side *side, const struct evidence *evidence,
                                    gcnsim_error *error) {
    print_safely(stdout, "%s: ", side->path);
    print_wave_name(stdout, &evidence->wave);
    printf(", lane %u, step %" PRIu64 "\n", evidence->lane, evidence->step);
    if (has_source(evidence->line)) {
        const char *text = source_text(evidence->line);
        print_safely(stdout, "  %s:%u%s", evidence->line->source->path, evidence->line->source_line,
                     *text ? ": " : "");
        print_lines_safely(stdout, text, strlen(text));
        putchar('\n');
    }
    if (*evidence->instruction)
        print_safely(stdout, "  %s\n", evidence->instruction);
    struct why_rows rows = {0};
    gcnsim_status status =
        print_why(&(struct why_printer){stdout, side->debugger, &evidence->why, &rows}, 0, SIZE_MAX, error);
    free(rows.items);
    print_and_free(view_line_of(side, evidence));
    return status;
}

static void print_values(const struct diff *diff, const struct difference *difference) {
    print_safely(stdout, "%s is ", difference->place);
    for (unsigned i = 0; i < SIDES; i++) {
        const struct evidence *evidence = &difference->sides[i];
        if (evidence->absence && *evidence->value)
            printf("%s (%s)", evidence->value, evidence->absence);
        else
            fputs(evidence->absence ? evidence->absence : evidence->value, stdout);
        print_safely(stdout, " in %s%s", diff->sides[i].path, i ? "" : ", and ");
    }
}

static gcnsim_status print_difference(const struct diff *diff, const char *title,
                                      const struct difference *difference, gcnsim_error *error) {
    printf("\n%s: ", title);
    print_launch(diff, difference->launch);
    if (*difference->place)
        print_values(diff, difference);
    else
        fputs("the waves go different ways", stdout);
    putchar('\n');
    for (unsigned i = 0; i < SIDES; i++) {
        if (!difference->sides[i].has_step)
            continue;
        putchar('\n');
        TRY(print_evidence(&diff->sides[i], &difference->sides[i], error));
    }
    return GCNSIM_OK;
}

static void print_harmless_step(const struct diff *diff) {
    const struct evidence *evidence = &diff->first_step.sides[0];
    fputs("note: ", stdout);
    print_launch(diff, diff->first_step.launch);
    fputs("the code is the same, and its steps first differ in ", stdout);
    print_wave_name(stdout, &evidence->wave);
    print_safely(stdout, ", step %" PRIu64 ": %s\n", evidence->step, evidence->instruction);
}

gcnsim_status print_report(const struct diff *diff, gcnsim_error *error) {
    print_tallies(diff);
    for (size_t i = 0; i < diff->endings.count && i < MOST_TALLIES; i++)
        print_ending(diff, &diff->endings.items[i]);
    for (size_t i = 0; i < diff->gaps.count; i++)
        print_safely(stdout, "not compared: %s\n", diff->gaps.items[i]);
    for (size_t i = 0; i < diff->notes.count; i++)
        print_safely(stdout, "note: %s\n", diff->notes.items[i]);
    if (!results_differ(diff)) {
        if (diff->first_step.is_found)
            print_harmless_step(diff);
        puts(diff->gaps.count      ? "No difference was found, but the comparison is incomplete."
             : diff->tallies.count ? "The results agree."
                                   : "Neither run wrote to a buffer or exported anything.");
        return GCNSIM_OK;
    }
    if (diff->first_result.is_found)
        TRY(print_difference(diff, "First difference", &diff->first_result, error));
    if (diff->first_step.is_found)
        TRY(print_difference(diff, "The code is the same. First step that differs", &diff->first_step,
                             error));
    return GCNSIM_OK;
}

// JSON

static json_t *json_count(uint64_t count) {
    return json_integer((json_int_t)count);
}

static json_t *json_command(char *line) {
    json_t *command =
        line ? json_sized_text(line + strspn(line, " "), strlen(line + strspn(line, " ")) - 1) : json_null();
    free(line);
    return command;
}

static void add_source(json_t *json, const gcnsim_trace_line *line) {
    if (!has_source(line))
        return;
    json_object_set_new(json, "file", json_text(line->source->path));
    json_object_set_new(json, "line", json_count(line->source_line));
}

static gcnsim_status add_why_node(json_t *rows, const struct side *side, const struct why_node *node,
                                  gcnsim_error *error) {
    char name[WHY_NAME_SIZE], value[FORMATTED_SIZE];
    gcnsim_trace_wave wave;
    TRY(gcnsim_trace_read_wave(side->trace, node->seen_at.wave, &wave, error));
    name_why_node(gcnsim_trace_run_at(side->trace, wave.run), node, name);
    format_why_value(node, format_of_why_node(node), value);
    json_t *row = json_pack("{s:i, s:o, s:s, s:s}", "depth", (int)node->depth, "place", json_text(name),
                            "value", value, "role", *role_name(node->role) ? role_name(node->role) : "data");
    json_array_append_new(rows, row);
    if (has_writer(node)) {
        json_object_set_new(row, "instruction", json_text(node->instruction));
        json_object_set_new(row, "step", json_count(node->writer.step));
        add_source(row, node->line);
    } else if (*origin_text(node->origin)) {
        json_object_set_new(row, "origin", json_string(origin_text(node->origin)));
    }
    return GCNSIM_OK;
}

static gcnsim_status add_evidence(json_t *sides, const struct side *side, const struct evidence *evidence,
                                  gcnsim_error *error) {
    json_t *json = json_pack("{s:o, s:o, s:o}", "trace", json_text(side->path), "value",
                             json_text(*evidence->value ? evidence->value : NULL), "absence",
                             json_text(evidence->absence));
    json_array_append_new(sides, json);
    if (!evidence->has_step)
        return GCNSIM_OK;
    json_t *rows = json_array();
    json_object_update_new(
        json, json_pack("{s:o, s:o, s:i, s:i, s:o, s:o, s:o, s:o}", "launch", json_count(evidence->launch),
                        "workgroup", json_triple(evidence->wave.workgroup), "wave", (int)evidence->wave.index,
                        "lane", (int)evidence->lane, "step", json_count(evidence->step), "instruction",
                        json_text(evidence->instruction), "command",
                        json_command(view_line_of(side, evidence)), "why", rows));
    add_source(json, evidence->line);
    for (size_t node = 0; node < evidence->why.count; node = next_why_node(&evidence->why, node, false))
        TRY(add_why_node(rows, side, &evidence->why.items[node], error));
    return GCNSIM_OK;
}

static gcnsim_status add_difference(const struct diff *diff, json_t *json, const char *key,
                                    const struct difference *difference, gcnsim_error *error) {
    if (!difference->is_found) {
        json_object_set_new(json, key, json_null());
        return GCNSIM_OK;
    }
    json_t *sides = json_array();
    json_t *object = json_pack("{s:o, s:o, s:o}", "launch", json_count(difference->launch), "place",
                               json_text(*difference->place ? difference->place : NULL), "sides", sides);
    json_object_set_new(json, key, object);
    if (*difference->result)
        json_object_set_new(object, "name", json_text(difference->result));
    if (difference->element != UINT64_MAX)
        json_object_set_new(object, "element", json_count(difference->element));
    for (unsigned i = 0; i < SIDES; i++)
        TRY(add_evidence(sides, &diff->sides[i], &difference->sides[i], error));
    return GCNSIM_OK;
}

static json_t *tallies_as_json(const struct diff *diff) {
    json_t *list = json_array();
    for (size_t i = 0; i < diff->tallies.count; i++) {
        const struct tally *tally = &diff->tallies.items[i];
        json_array_append_new(
            list, json_pack("{s:o, s:o, s:o, s:o, s:o, s:f}", "launch", json_count(tally->launch), "name",
                            json_text(tally->name), "compared", json_count(tally->compared), "different",
                            json_count(tally->different), "within_tolerance",
                            json_count(tally->within_tolerance), "largest", tally->largest));
    }
    return list;
}

static json_t *endings_as_json(const struct diff *diff) {
    json_t *list = json_array();
    for (size_t i = 0; i < diff->endings.count; i++) {
        const struct ending *ending = &diff->endings.items[i];
        json_array_append_new(list, json_pack("{s:o, s:[s,s]}", "launch", json_count(ending->launch),
                                              "statuses", gcnsim_status_name(ending->runs[0]->status),
                                              gcnsim_status_name(ending->runs[1]->status)));
    }
    return list;
}

static json_t *words_as_json(const struct words *words) {
    json_t *list = json_array();
    for (size_t i = 0; i < words->count; i++)
        json_array_append_new(list, json_text(words->items[i]));
    return list;
}

gcnsim_status add_report_to_json(const struct diff *diff, json_t *json, gcnsim_error *error) {
    const char *verdict = results_differ(diff) ? "differ" : diff->gaps.count ? "incomplete" : "agree";
    json_object_update_new(json,
                           json_pack("{s:s, s:o, s:o, s:o, s:o}", "verdict", verdict, "results",
                                     tallies_as_json(diff), "endings", endings_as_json(diff), "not_compared",
                                     words_as_json(&diff->gaps), "notes", words_as_json(&diff->notes)));
    TRY(add_difference(diff, json, "first_difference", &diff->first_result, error));
    return add_difference(diff, json, "first_step", &diff->first_step, error);
}
