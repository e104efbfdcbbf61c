#include "test/test_file.h"

#include "host/base/failure.h"
#include "host/base/file.h"

#include <gcnsim/code_object.h>
#include <stdlib.h>
#include <string.h>

// If a case has the deciding keys of several kinds, the first of them wins.
static const struct case_kind *const kinds[] = {&stage_case, &kernel_case, &wave_case};
enum { KIND_COUNT = sizeof kinds / sizeof(struct case_kind *) };

static const char *const file_keys[] = {"cases", NULL};
static const char *const case_keys[] = {"name", "expect", NULL};
static const char *const shared_keys[] = {"target",      "asm",      "file",     "flags",     "memory",
                                          "check",       "strict",   "suppress", "tolerance", "max_steps",
                                          "approximate", "schedule", NULL};

bool is_test_file_name(const char *path) {
    return has_ending(path, ".test.yaml") || has_ending(path, ".test.yml");
}

struct setting setting_levels(const struct test_case *test, const char *key) {
    return (struct setting){.inherited = lookup(test->defaults, key), .own = lookup(test->node, key)};
}

const struct node *setting(const struct test_case *test, const char *key) {
    return value_of(setting_levels(test, key));
}

struct code_settings code_of_case(const struct test_case *test) {
    return (struct code_settings){setting_levels(test, "asm"), setting_levels(test, "file"),
                                  setting_levels(test, "flags")};
}

size_t target_count(const struct test_case *test) {
    const struct node *targets = setting(test, "target");
    return targets ? item_count(targets) : 1;
}

const char *target_at(const struct test_case *test, size_t index) {
    const struct node *targets = setting(test, "target");
    return targets ? item_at(targets, index)->text : NULL;
}

static gcnsim_status check_targets(const struct node *targets, gcnsim_error *error) {
    enum { MOST_TARGETS = 64 };
    if (targets)
        TRY(need_items(targets, "'target'", error));
    if (item_count(targets) > MOST_TARGETS)
        return refuse_at(targets, error, "there may be %d targets", MOST_TARGETS);
    for (size_t i = 0; i < item_count(targets); i++) {
        const struct node *target = item_at(targets, i);
        TRY(need_text(target, "a target", error));
        if (strchr(target->text, ','))
            return refuse_at(target, error, "several targets need brackets: [%.80s]", target->text);
        // A real processor that is not simulated is reported for each case.
        if (gcnsim_check_target(target->text, error) == GCNSIM_ERROR)
            return blame(target, GCNSIM_ERROR, error);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (is_word(item_at(targets, earlier), target->text))
                return refuse_at(target, error, "%s is listed twice", target->text);
    }
    return GCNSIM_OK;
}

static gcnsim_status check_level(const struct node *node, const char *what, const char *const *own_keys,
                                 gcnsim_error *error) {
    const char *const *key_lists[KIND_COUNT + 3] = {own_keys, shared_keys};
    for (size_t i = 0; i < KIND_COUNT; i++)
        key_lists[2 + i] = kinds[i]->keys;
    TRY(check_keys(node, what, key_lists, error));
    if (lookup(node, "asm") && lookup(node, "file"))
        return refuse_at(lookup(node, "file"), error, "give 'asm' or 'file', but not both");
    return check_targets(lookup(node, "target"), error);
}

static const struct case_kind *kind_decided_by(const struct node *mapping) {
    for (size_t i = 0; i < KIND_COUNT; i++)
        for (const char *const *key = kinds[i]->deciding_keys; *key; key++)
            if (lookup(mapping, *key))
                return kinds[i];
    return NULL;
}

static bool takes_all_keys(const struct case_kind *kind, const struct node *node, const struct node **stray) {
    for (size_t i = 0; i < node->count; i++) {
        *stray = node->keys[i];
        if (!is_among(*stray, case_keys) && !is_among(*stray, shared_keys) && !is_among(*stray, kind->keys))
            return false;
    }
    return true;
}

// The file decides, unless the case has keys that the file's kind lacks.
static gcnsim_status choose_kind(struct test_case *test, gcnsim_error *error) {
    const struct case_kind *inherited = kind_decided_by(test->defaults), *own = kind_decided_by(test->node);
    const struct node *stray, *file = setting(test, "file");
    struct code_settings code = code_of_case(test);
    if (names_shader_file(&code))
        test->kind = &stage_case;
    else if (inherited && (!own || takes_all_keys(inherited, test->node, &stray)))
        test->kind = inherited;
    else if (own)
        test->kind = own;
    else
        test->kind =
            !file || lookup(test->node, "asm") || has_ending(file->text, ".s") ? &wave_case : &kernel_case;
    if (test->kind != &stage_case && lookup(test->node, "function") && lookup(test->node, "args"))
        return refuse_at(lookup(test->node, "args"), error,
                         "a function's arguments are in v0, v1 and on, so set them under 'given'");
    if (!takes_all_keys(test->kind, test->node, &stray))
        return refuse_at(stray, error, "'%s' has no meaning in %s", stray->text, test->kind->title);
    return GCNSIM_OK;
}

static gcnsim_status check_expects(const struct test_case *test, gcnsim_error *error) {
    const struct node *expect = lookup(test->node, "expect"), *launches = setting(test, "launches");
    for (size_t i = 0; !expect && i < item_count(launches); i++)
        expect = lookup(item_at(launches, i), "expect");
    if (!expect || (!expect->count && !*expect->text))
        return refuse_at(expect ? expect : test->node, error, "case '%s' expects nothing; give it 'expect'",
                         test->name);
    return GCNSIM_OK;
}

static gcnsim_status name_case(struct test_case *test, size_t index, json_t *lines, gcnsim_error *error) {
    const struct node *name = lookup(test->node, "name");
    if (name)
        TRY(need_text(name, "'name'", error));
    test->name = name ? copy_text(name->text) : format_text("case %zu", index + 1);
    const json_t *earlier = json_object_get(lines, test->name);
    if (earlier)
        return refuse_at(test->node, error, "the case on line %u is called '%s' too",
                         (unsigned)json_integer_value(earlier), test->name);
    json_object_set_new_nocheck(lines, test->name, json_integer(test->node->line));
    return GCNSIM_OK;
}

static gcnsim_status load_cases(struct test_file *file, const struct node *cases, json_t *lines,
                                gcnsim_error *error) {
    for (size_t i = 0; i < cases->count; i++) {
        struct test_case *test = &file->cases[file->case_count++];
        *test = (struct test_case){.node = cases->items[i], .defaults = file->document.root};
        TRY(check_level(test->node, "a case", case_keys, error));
        TRY(name_case(test, i, lines, error));
        TRY(choose_kind(test, error));
        TRY(check_expects(test, error));
        if (!setting(test, "asm") && !setting(test, "file"))
            return refuse_at(test->node, error, "case '%s' has no code; give 'asm' or 'file'", test->name);
    }
    return GCNSIM_OK;
}

static gcnsim_status check_defaults_are_used(const struct test_file *file, gcnsim_error *error) {
    const struct node *root = file->document.root;
    for (size_t i = 0; i < root->count; i++) {
        const struct node *key = root->keys[i];
        bool is_used = is_among(key, file_keys) || is_among(key, shared_keys);
        for (size_t test = 0; !is_used && test < file->case_count; test++)
            is_used = is_among(key, file->cases[test].kind->keys);
        if (!is_used)
            return refuse_at(key, error, "'%s' has no meaning in %s", key->text, file->cases->kind->title);
    }
    return GCNSIM_OK;
}

gcnsim_status load_test_file(const char *path, struct test_file *file, gcnsim_error *error) {
    *file = (struct test_file){0};
    TRY(read_document(path, &file->document, error));
    const struct node *root = file->document.root, *cases = lookup(root, "cases");
    for (const char *const *key = case_keys; *key; key++)
        if (lookup(root, *key))
            return refuse_at(lookup(root, *key), error, "'%s' belongs in a case, under 'cases'", *key);
    if (!root)
        return refuse(error, "%s:1: the file is empty", path);
    TRY(check_level(root, "a test file", file_keys, error));
    if (!cases || !cases->count)
        return refuse_at(cases ? cases : root, error, "the file has no cases; list them under 'cases'");
    if (cases->kind != NODE_LIST)
        return refuse_at(cases, error, "'cases' must be a list: start each case with '- '");
    file->cases = allocate(cases->count, sizeof *file->cases);
    json_t *lines = json_object();
    gcnsim_status status = load_cases(file, cases, lines, error);
    json_decref(lines);
    return status == GCNSIM_OK ? check_defaults_are_used(file, error) : status;
}

void free_test_file(struct test_file *file) {
    for (size_t i = 0; i < file->case_count; i++)
        free(file->cases[i].name);
    free(file->cases);
    free_document(&file->document);
    *file = (struct test_file){0};
}

gcnsim_status find_case(const struct test_file *file, const char *name, const struct test_case **found,
                        gcnsim_error *error) {
    char names[256] = "";
    for (size_t i = 0; i < file->case_count; i++) {
        *found = &file->cases[i];
        if (name ? !strcmp((*found)->name, name) : file->case_count == 1)
            return GCNSIM_OK;
        size_t length = strlen(names);
        snprintf(names + length, sizeof names - length, "%s'%s'", i ? ", " : "", (*found)->name);
    }
    const char *more = strlen(names) + 1 == sizeof names ? "..." : "";
    if (name)
        return refuse(error, "%s has no case '%s'; it has %s%s", file->document.path, name, names, more);
    return refuse(error, "%s has %zu cases; choose one with --case: %s%s", file->document.path,
                  file->case_count, names, more);
}
