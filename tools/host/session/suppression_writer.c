// Writes suppression files. A draft is {"patterns", "lines", "reason"}, and its key is the JSON text of its
// patterns.
#include "host/base/allocate.h"
#include "host/base/failure.h"
#include "host/base/file.h"
#include "host/base/output.h"
#include "host/base/text.h"
#include "host/base/yaml_writer.h"
#include "host/session/suppressions.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *const pattern_keys[] = {"check", "rule", "kernel", "file"};
enum { PATTERN_COUNT = sizeof pattern_keys / sizeof *pattern_keys };

// A pattern that matches just this text, or JSON's null for none. What is not printable ASCII becomes a
// wildcard, so that the file is valid YAML whatever bytes a name has.
static json_t *literal_pattern(const char *text) {
    if (!text || !*text)
        return json_null();
    char *pattern = allocate(strlen(text), 2), *end = pattern;
    for (; *text; text++) {
        bool is_plain = *text >= ' ' && *text <= '~';
        if (strchr("*?[\\", *text))
            *end++ = '\\';
        *end++ = is_plain ? *text : '*';
    }
    json_t *json = json_stringn(pattern, (size_t)(end - pattern));
    free(pattern);
    return json;
}

// `patterns` is a list, in the order of pattern_keys.
static json_t *find_draft(json_t *drafts, json_t *patterns, bool creates) {
    char *key = must_exist(json_dumps(patterns, JSON_COMPACT));
    json_t *draft = json_object_get(drafts, key);
    if (!draft && creates) {
        json_object_set_new(drafts, key, json_pack("{s:O, s:{}}", "patterns", patterns, "lines"));
        draft = json_object_get(drafts, key);
    }
    free(key);
    json_decref(patterns);
    return draft;
}

void draft_suppression_at(json_t *drafts, const gcnsim_finding_site *site, const char *reason) {
    const char *file = site->location.file;
    json_t *draft =
        find_draft(drafts,
                   json_pack("[s, s, o, o]", site->check, site->rule, literal_pattern(site->kernel),
                             literal_pattern(file ? file_name(file) : NULL)),
                   true);
    if (reason)
        json_object_set_new(draft, "reason", json_text(reason));
    char key[16];
    snprintf(key, sizeof key, "%010u", site->location.line); // padded, so that lines sort as text
    if (file)
        json_object_set_new(json_object_get(draft, "lines"), key, json_integer(site->location.line));
}

void draft_suppression(json_t *drafts, const gcnsim_code_object *object, const char *kernel,
                       const gcnsim_finding *finding, const char *reason) {
    gcnsim_finding_site site = {.check = finding->check, .rule = finding->rule, .kernel = kernel};
    for (size_t i = 0; i < finding->place_count; i++) {
        if (finding->has_wave)
            site.location = gcnsim_locate(object, finding->places[i]);
        draft_suppression_at(drafts, &site, reason);
    }
}

// Removes from the drafts whatever an entry of the file with the same patterns already suppresses.
static void drop_known(json_t *drafts, const struct suppressions *known) {
    for (size_t i = 0; i < known->patterns.count; i++) {
        const gcnsim_suppression *old = &known->patterns.items[i];
        json_t *draft = find_draft(
            drafts, json_pack("[s?, s?, s?, s?]", old->check, old->rule, old->kernel, old->file), false);
        json_t *lines = json_object_get(draft, "lines"), *line;
        const char *key;
        void *next;
        json_object_foreach_safe (lines, next, key, line)
            if (!old->last_line ||
                (json_integer_value(line) >= old->first_line && json_integer_value(line) <= old->last_line))
                json_object_del(lines, key);
        if (draft && !json_object_size(lines) && (old->file || !old->last_line))
            json_object_set_new(draft, "is_known", json_true());
    }
}

static void print_value(FILE *stream, const json_t *value) {
    const char *text = json_string_value(value);
    if (*text >= 'a' && *text <= 'z' && !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_.-")])
        fputs(text, stream);
    else
        print_yaml_string(stream, text);
    fputc('\n', stream);
}

static void print_draft(FILE *stream, json_t *draft) {
    for (size_t i = 0; i < PATTERN_COUNT; i++) {
        const json_t *pattern = json_array_get(json_object_get(draft, "patterns"), i);
        if (!json_is_string(pattern))
            continue;
        fprintf(stream, "%c %s: ", i ? ' ' : '-', pattern_keys[i]);
        print_value(stream, pattern);
    }
    const char **lines = sorted_keys(json_object_get(draft, "lines"));
    // DWARF gives line 0 to code that belongs to no one line. Only an entry for any line matches that.
    bool has_line_zero = lines[0] && !lines[0][strspn(lines[0], "0")];
    for (size_t i = 0; !has_line_zero && lines[i]; i++)
        fprintf(stream, "%s%s%s", i ? ", " : "  line: [", lines[i] + strspn(lines[i], "0"),
                lines[i + 1] ? "" : "]\n");
    free((void *)lines);
    fputs("  reason: ", stream);
    if (json_object_get(draft, "reason"))
        print_value(stream, json_object_get(draft, "reason"));
    else
        fputs("not reviewed yet\n", stream);
}

static void print_drafts(json_t *drafts, const struct file *old, char **text, size_t *size) {
    const char **keys = sorted_keys(drafts);
    FILE *stream = open_text_stream(text, size);
    if (!old->size)
        fputs("# Findings that gcnsim accepts with --suppress. Give each entry its reason.\n", stream);
    else if (old->bytes[old->size - 1] != '\n')
        fputc('\n', stream);
    for (size_t i = 0; keys[i]; i++)
        if (!json_object_get(json_object_get(drafts, keys[i]), "is_known"))
            print_draft(stream, json_object_get(drafts, keys[i]));
    free((void *)keys);
    fclose(stream);
}

// What the file has before the run, if it exists.
struct old_file {
    struct file text;
    struct suppressions known;
};

// Entries are added as text, which keeps the user's comments. A trial shows whether they would join the list.
static bool can_append(const struct old_file *old) {
    char *text = NULL;
    size_t size;
    FILE *stream = open_text_stream(&text, &size);
    fwrite(old->text.bytes, 1, old->text.size, stream);
    fputs("\n- check: trial\n", stream);
    fclose(stream);
    struct document trial;
    gcnsim_error ignored;
    const struct node *before = old->known.files.items[0].root;
    bool joins = parse_document("", text, size, &trial, &ignored) == GCNSIM_OK && trial.root &&
                 trial.root->count == (before ? before->count : 0) + 1 &&
                 lookup(trial.root->items[trial.root->count - 1], "check");
    free_document(&trial);
    free(text);
    return joins;
}

static gcnsim_status read_old_file(const char *path, struct old_file *old, gcnsim_error *error) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || names_standard_output(path))
        return GCNSIM_OK;
    if (add_suppression_file(&old->known, path, error))
        return refuse(error, "--write-suppressions adds to a suppression file, or makes a new one: %s",
                      error->message);
    TRY(open_file(path, &old->text, error));
    TRY(map_file(&old->text, error));
    if (can_append(old))
        return GCNSIM_OK;
    return refuse(error,
                  "cannot add to '%s': it must be UTF-8, start each entry with '- ' in the first column, and "
                  "not end with '...'",
                  path);
}

// With NULL for `drafts`, it only checks that the file can be updated.
static gcnsim_status update_file(const char *path, json_t *drafts, gcnsim_error *error) {
    struct old_file old = {.text = CLOSED_FILE};
    struct output output = {0};
    char *added = NULL;
    gcnsim_status status = read_old_file(path, &old, error);
    if (status == GCNSIM_OK)
        status = prepare_output(path, &output, error);
    if (status == GCNSIM_OK && drafts) {
        drop_known(drafts, &old.known);
        print_drafts(drafts, &old.text, &added, &output.parts[1].size);
        output.parts[0].data = old.text.bytes;
        output.parts[0].size = old.text.size;
        output.parts[1].data = added;
        status = write_outputs(&output, 1, error);
    }
    free(added);
    free_output(&output);
    close_file(&old.text);
    free_suppressions(&old.known);
    return status;
}

gcnsim_status check_suppression_output(const char *path, gcnsim_error *error) {
    return update_file(path, NULL, error);
}

gcnsim_status write_suppressions(const char *path, json_t *drafts, gcnsim_error *error) {
    return update_file(path, drafts, error);
}
