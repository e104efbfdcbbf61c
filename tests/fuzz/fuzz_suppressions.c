// Eight bytes each name the kernel and the source file of a finding, and the rest is a suppression file. Once
// the finding has been added to the file, that must accept it and keep its other entries.
#include "host/session/suppressions.h"
#include "tests/fuzz/harness.h"

#include <stdlib.h>
#include <string.h>

static const char path[] = "known.yaml";

static bool accepts(const struct suppressions *suppressions, const gcnsim_finding_site *site) {
    bool is_accepted = false;
    for (size_t i = 0; i < suppressions->patterns.count; i++)
        is_accepted |= gcnsim_suppression_matches(&suppressions->patterns.items[i], site);
    return is_accepted;
}

static bool is_same_text(const char *a, const char *b) {
    return a && b ? !strcmp(a, b) : a == b;
}

static bool is_same(const gcnsim_suppression *a, const gcnsim_suppression *b) {
    return is_same_text(a->check, b->check) && is_same_text(a->rule, b->rule) &&
           is_same_text(a->kernel, b->kernel) && is_same_text(a->file, b->file) &&
           a->first_line == b->first_line && a->last_line == b->last_line;
}

// Ending the file's last line may change a text on it that was written with | or >.
static void add_and_read_back(const struct suppressions *before, const gcnsim_finding_site *site,
                              bool has_ended_line) {
    gcnsim_error error = {""};
    struct suppressions after = {0};
    json_t *drafts = json_object();
    draft_suppression_at(drafts, site, *site->kernel ? site->kernel : NULL);
    assert(write_suppressions(path, drafts, &error) == GCNSIM_OK);
    assert(add_suppression_file(&after, path, &error) == GCNSIM_OK);
    assert(accepts(&after, site) && after.patterns.count >= before->patterns.count);
    for (size_t i = 0; has_ended_line && i < before->patterns.count; i++)
        assert(is_same(&before->patterns.items[i], &after.patterns.items[i]));
    free_suppressions(&after);
    json_decref(drafts);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { NAMES_SIZE = 16 };
    if (size < NAMES_SIZE)
        return 0;
    char *kernel = strndup((const char *)data, NAMES_SIZE / 2);
    char *file = strndup((const char *)data + NAMES_SIZE / 2, NAMES_SIZE / 2);
    gcnsim_finding_site site = {"race", "lost-update", kernel, kernel, {0}};
    if (*file)
        site.location = (gcnsim_location){.directory = "/src", .file = file, .line = size % 8};
    gcnsim_error error = {""};
    struct suppressions before = {0};
    write_file(path, data + NAMES_SIZE, size - NAMES_SIZE);
    if (succeeds(add_suppression_file(&before, path, &error), &error) &&
        succeeds(check_suppression_output(path, &error), &error))
        add_and_read_back(&before, &site, data[size - 1] == '\n');
    free_suppressions(&before);
    free(kernel);
    free(file);
    return 0;
}
