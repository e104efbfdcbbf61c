// Finding the test files below folders.
#include "host/base/failure.h"
#include "host/base/file.h"
#include "test/suite.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct search {
    struct words *found;
    json_t *seen; // files and folders, so that links can neither loop nor repeat
    gcnsim_error *error;
};

// Paths in a test file start from the folder that names it, so a link in another folder is another test.
static bool is_new(struct search *search, const char *path, const struct stat *facts) {
    char folder_path[PATH_MAX + 1], key[80];
    struct stat folder = {0};
    snprintf(folder_path, sizeof folder_path, "%.*s.", (int)(file_name(path) - path), path);
    if (!S_ISDIR(facts->st_mode) && stat(folder_path, &folder) != 0)
        return true;
    snprintf(key, sizeof key, "%jx:%jx in %jx:%jx", (uintmax_t)facts->st_dev, (uintmax_t)facts->st_ino,
             (uintmax_t)folder.st_dev, (uintmax_t)folder.st_ino);
    if (json_object_get(search->seen, key))
        return false;
    json_object_set_new(search->seen, key, json_true());
    return true;
}

// Compares bytes and not by the locale, so that every machine shards the tests in the same order.
static int by_name(const struct dirent **one, const struct dirent **other) {
    return strcmp((*one)->d_name, (*other)->d_name);
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static gcnsim_status search_folder(struct search *search, const char *folder);

// A test file that cannot be read is listed, so that loading it says why.
static gcnsim_status search_entry(struct search *search, const char *folder, const char *name) {
    const char *prefix = strcmp(folder, ".") ? folder : "";
    char *path = format_text("%s%s%s", prefix, *prefix && prefix[strlen(prefix) - 1] != '/' ? "/" : "", name);
    struct stat facts;
    bool exists = stat(path, &facts) == 0;
    gcnsim_status status = GCNSIM_OK;
    if (exists && S_ISDIR(facts.st_mode))
        status = is_new(search, path, &facts) ? search_folder(search, path) : GCNSIM_OK;
    else if (is_test_file_name(name) && (!exists || (S_ISREG(facts.st_mode) && is_new(search, path, &facts))))
        add_word(search->found, "%s", path);
    else if (!exists && errno != ENOENT && errno != ELOOP)
        status = refuse(search->error, "cannot look at '%s': %s", path, strerror(errno));
    free(path);
    return status;
}

static gcnsim_status search_folder(struct search *search, const char *folder) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, by_name);
    if (count < 0)
        return refuse(search->error, "cannot list '%s': %s", folder, strerror(errno));
    gcnsim_status status = GCNSIM_OK;
    for (int i = 0; i < count; i++) {
        if (status == GCNSIM_OK)
            status = search_entry(search, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    return status;
}

static gcnsim_status search_path(struct search *search, const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0)
        return refuse(search->error, "cannot open '%s': %s", path, strerror(errno));
    if (!is_new(search, path, &facts))
        return GCNSIM_OK;
    if (S_ISDIR(facts.st_mode))
        return search_folder(search, path);
    add_word(search->found, "%s", path);
    return GCNSIM_OK;
}

gcnsim_status find_test_files(char *const *paths, struct words *found, gcnsim_error *error) {
    struct search search = {found, json_object(), error};
    gcnsim_status status = GCNSIM_OK;
    for (; *paths && status == GCNSIM_OK; paths++)
        status = search_path(&search, *paths);
    json_decref(search.seen);
    return status;
}
