#include "host/report/findings.h"

#include "host/base/text.h"
#include "sim/support/bits.h"

#include <gcnsim/debug_info.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

const char *severity_name(gcnsim_severity severity) {
    return severity == GCNSIM_SEVERITY_ERROR ? "error" : "warning";
}

// Returns advice that names a command-line option, which the library cannot know about.
static const char *advice(const gcnsim_finding *finding) {
    static const struct {
        const char *check, *rule, *advice;
    } rows[] = {
        {"limit", "steps", " (--max-steps N raises the limit, and 0 lifts it)"},
        {"barrier", "not-cooperative", " (--cooperative, or hipLaunchCooperativeKernel)"},
        {"bounds", "stack", "; --stack BYTES raises its size"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (!strcmp(finding->check, rows[i].check) && !strcmp(finding->rule, rows[i].rule))
            return rows[i].advice;
    return "";
}

const char *as_user_named(const char *path) {
    char folder[PATH_MAX];
    size_t length = getcwd(folder, sizeof folder) ? strlen(folder) : 0;
    if (length > 1 && !strncmp(path, folder, length) && path[length] == '/')
        path += length + 1;
    while (!strncmp(path, "./", 2))
        path += 2;
    return path;
}

struct finding_text finding_text(const gcnsim_finding *finding) {
    struct finding_text text;
    snprintf(text.text, sizeof text.text, "%s%s%s", finding->variable, finding->variable[0] ? ": " : "",
             finding->message);
    return text;
}

void print_finding_position(FILE *stream, const gcnsim_finding *finding) {
    const uint32_t *group = finding->workgroup;
    fprintf(stream, "workgroup (%u,%u,%u), wave %u, ", group[0], group[1], group[2], finding->wave);
    if (finding->lanes)
        fprintf(stream, "lane%s %s, ", plural((uint64_t)__builtin_popcountll(finding->lanes)),
                lane_ranges(finding->lanes).text);
    fprintf(stream, "step %" PRIu64, finding->step);
    if (finding->count > 1)
        fprintf(stream, "; %" PRIu64 " %s in all", finding->count,
                strcmp(finding->check, "interrupt") ? "times" : "waves");
}

static bool is_same_line(const gcnsim_location *a, const gcnsim_location *b) {
    return a->file && b->file && a->line == b->line && !strcmp(a->file, b->file);
}

static void print_address(FILE *stream, const gcnsim_location *location, uint64_t pc) {
    if (location->function)
        print_safely(stream, "%s+0x%" PRIx64, location->function, location->function_offset);
    else
        fprintf(stream, "0x%" PRIx64, pc);
}

// Names each source line once, or each instruction that has none.
static void print_other_instructions(FILE *stream, const gcnsim_code_object *object,
                                     const gcnsim_finding *finding) {
    enum { MAX_SHOWN = 6 };
    gcnsim_location shown[MAX_SHOWN + 1] = {gcnsim_locate(object, finding->own_pc)};
    size_t count = 1, left_out = 0;
    for (const uint64_t *pc = finding->places; pc < finding->places + finding->place_count; pc++) {
        gcnsim_location location = gcnsim_locate(object, *pc);
        bool is_shown = *pc == finding->own_pc;
        for (size_t i = 0; i < count; i++)
            is_shown |= is_same_line(&shown[i], &location);
        left_out += !is_shown && count > MAX_SHOWN;
        if (is_shown || count > MAX_SHOWN)
            continue;
        fputs(count == 1 ? "  also at " : ", ", stream);
        if (location.file)
            print_safely(stream, "%s:%u", as_user_named(location.file), location.line);
        else
            print_address(stream, &location, *pc);
        shown[count++] = location;
    }
    if (left_out)
        fprintf(stream, " and %zu more instruction%s", left_out, plural(left_out));
    if (count > 1)
        fputc('\n', stream);
}

enum { MAX_FRAMES = 128 };

// Returns 0 unless there is more than one frame, since one adds nothing to the finding's own line.
static size_t list_stack(const gcnsim_code_object *object, const gcnsim_finding *finding,
                         gcnsim_frame frames[MAX_FRAMES]) {
    size_t count = object && finding->has_wave ? gcnsim_list_frames(object, finding, frames, MAX_FRAMES) : 0;
    return count > 1 ? count : 0;
}

static void print_frame(FILE *stream, const gcnsim_frame *frame) {
    if (frame->name)
        print_safely(stream, "%s", frame->name);
    else
        fprintf(stream, "0x%" PRIx64, frame->pc);
    if (frame->line.file)
        print_safely(stream, " at %s:%u", as_user_named(frame->line.file->name), frame->line.number);
}

// Of a deep stack, only both ends are shown.
static void print_stack(FILE *stream, const gcnsim_code_object *object, const gcnsim_finding *finding) {
    enum { SHOWN_AT_EACH_END = 5 };
    gcnsim_frame frames[MAX_FRAMES];
    size_t count = list_stack(object, finding, frames);
    for (size_t i = 0; i < count; i++) {
        if (i == SHOWN_AT_EACH_END && count > 2 * SHOWN_AT_EACH_END + 1) {
            fputs("  ...\n", stream);
            i = count - SHOWN_AT_EACH_END;
        }
        fputs(i ? "  called from " : "  in ", stream);
        print_frame(stream, &frames[i]);
        fputc('\n', stream);
    }
}

static json_t *stack_as_json(const gcnsim_code_object *object, const gcnsim_finding *finding) {
    gcnsim_frame frames[MAX_FRAMES];
    size_t count = list_stack(object, finding, frames);
    json_t *stack = count ? json_array() : NULL;
    for (const gcnsim_frame *frame = frames; frame < frames + count; frame++) {
        json_t *json = json_pack("{s:o, s:o}", "function", json_text(frame->name), "pc", json_hex(frame->pc));
        if (frame->line.file) {
            json_object_set_new(json, "file", json_text(as_user_named(frame->line.file->name)));
            json_object_set_new(json, "line", json_integer(frame->line.number));
        }
        json_array_append_new(stack, json);
    }
    return stack;
}

void print_finding(FILE *stream, const gcnsim_code_object *object, const char *input_path,
                   const gcnsim_finding *finding) {
    gcnsim_location location = gcnsim_locate(object, finding->own_pc);
    if (location.file && location.line)
        print_safely(stream, "%s:%u: ", as_user_named(location.file), location.line);
    else
        print_safely(stream, "%s: ", input_path);
    print_safely(stream, "%s: %s%s [%s]\n", severity_name(finding->severity), finding->message,
                 advice(finding), finding->check);
    if (finding->variable[0])
        print_safely(stream, "  variable %s\n", finding->variable);

    if (finding->instruction[0] || finding->has_wave) {
        fputs("  ", stream);
        location = gcnsim_locate(object, finding->pc);
        print_address(stream, &location, finding->pc);
        print_safely(stream, "%s%s\n", finding->instruction[0] ? "  " : "", finding->instruction);
    }
    if (finding->has_wave) {
        fputs("  ", stream);
        print_finding_position(stream, finding);
        fputc('\n', stream);
    }
    print_stack(stream, object, finding);
    print_other_instructions(stream, object, finding);
}

void print_approximations(FILE *stream, const char *prefix, const gcnsim_report *report) {
    if (report->approximate_count)
        fprintf(stream, "%snote: last bits may differ from hardware for ", prefix);
    for (size_t i = 0; i < report->approximate_count; i++)
        fprintf(stream, "%s%s", report->approximate[i], i + 1 < report->approximate_count ? ", " : "\n");
}

static void add_source_line(json_t *json, const gcnsim_code_object *object, uint64_t pc) {
    gcnsim_location location = object ? gcnsim_locate(object, pc) : (gcnsim_location){0};
    if (location.file && location.line) {
        json_object_set_new(json, "file", json_text(as_user_named(location.file)));
        json_object_set_new(json, "line", json_integer(location.line));
    }
}

static json_t *places_as_json(const gcnsim_code_object *object, const gcnsim_finding *finding) {
    json_t *places = json_array();
    for (size_t i = 0; i < finding->place_count; i++) {
        json_t *place = json_pack("{s:o}", "pc", json_hex(finding->places[i]));
        add_source_line(place, object, finding->places[i]);
        json_array_append_new(places, place);
    }
    return places;
}

json_t *finding_as_json(const gcnsim_code_object *object, const gcnsim_finding *finding) {
    char message[sizeof finding->message + 100];
    snprintf(message, sizeof message, "%s%s", finding->message, advice(finding));
    json_t *json = json_pack("{s:s, s:s, s:o, s:o}", "check", finding->check, "severity",
                             severity_name(finding->severity), "pc", json_hex(finding->pc), "message",
                             json_text(message));
    if (finding->has_wave) {
        json_object_set_new(json, "workgroup", json_triple(finding->workgroup));
        json_object_set_new(json, "wave", json_integer(finding->wave));
        json_object_set_new(json, "lanes", json_hex(finding->lanes));
        json_object_set_new(json, "step", json_integer((json_int_t)finding->step));
    }
    json_object_set_new(json, "rule", json_text(finding->rule));
    json_object_set_new(json, "count", json_integer((json_int_t)finding->count));
    if (finding->instruction[0])
        json_object_set_new(json, "instruction", json_text(finding->instruction));
    add_source_line(json, object, finding->own_pc);
    if (finding->variable[0])
        json_object_set_new(json, "variable", json_text(finding->variable));
    json_t *stack = stack_as_json(object, finding);
    if (stack)
        json_object_set_new(json, "stack", stack);
    if (finding->place_count > 1)
        json_object_set_new(json, "places", places_as_json(object, finding));
    return json;
}
