#include "host/settings/compiler_flags.h"

#include "host/base/failure.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\n"

// The options that may stand apart from their value, and how the two are joined.
static const struct split_option {
    const char *name, *joined;
    bool takes_path;
} split_options[] = {
    {"-D", "-D", false},          {"-U", "-U", false},
    {"-I", "-I", true},           {"-include", "-include", true},
    {"-mllvm", "-mllvm=", false}, {0},
};

static bool starts_with_any(const char *flag, const char *const *prefixes) {
    while (*prefixes && strncmp(flag, *prefixes, strlen(*prefixes)) != 0)
        prefixes++;
    return *prefixes != NULL;
}

// A test file may come from anyone, and some of clang's options load plug-ins, run programs or write files.
static bool is_harmless(const char *flag) {
    static const char *const safe[] = {
        "-D",        "-U",        "-I",          "-include",      "-O",    "-cl-",
        "-std=",     "-ffp-",     "-fdenormal-", "-fvisibility=", "-fno-", "-mllvm=-amdgpu-",
        "-pedantic", "-nogpulib", NULL};
    static const char *const families[] = {"-W", "-w", "-g", "-m", "-f", NULL};
    static const char *const barred[] = {"-Wl,",     "-Wa,",     "-Wp,",  "-mllvm",  "-mmlir",
                                         "-module",  "-gen-",    "-gcc-", "-fsave-", "-ftime-",
                                         "-working", "-fplugin", NULL};
    if (starts_with_any(flag, safe))
        return true;
    // Those -f options that name a file do so after an equals sign.
    return starts_with_any(flag, families) && !starts_with_any(flag, barred) &&
           !(flag[1] == 'f' && strchr(flag, '='));
}

static gcnsim_status add_flag(struct words *flags, const struct node *node, const char *flag,
                              gcnsim_error *error) {
    if (!is_harmless(flag))
        return refuse_at(
            node, error,
            "a test file cannot give the compiler '%s'; 'flags' takes options such as -D, -I, -O, "
            "-W and -cl-std that load no program and write no file",
            flag);
    for (const struct split_option *option = split_options; option->name; option++) {
        if (option->takes_path && !strncmp(flag, option->name, strlen(option->name))) {
            char *path = path_beside(node, flag + strlen(option->name));
            add_word(flags, "%s%s%s", option->name, *path == '/' ? "" : "./", path);
            free(path);
            return GCNSIM_OK;
        }
    }
    add_word(flags, "%s", flag);
    return GCNSIM_OK;
}

static const struct split_option *find_split_option(const char *word, size_t length) {
    for (const struct split_option *option = split_options; option->name; option++)
        if (strlen(option->name) == length && !strncmp(word, option->name, length))
            return option;
    return NULL;
}

// Text is split at blanks, but an item of a list only before a dash, so that a value may have blanks.
static size_t word_length(const char *word, bool is_item) {
    size_t length = strcspn(word, BLANKS);
    while (is_item && word[length]) {
        size_t next = length + strspn(word + length, BLANKS);
        if (!word[next] || word[next] == '-')
            break;
        length = next + strcspn(word + next, BLANKS);
    }
    return length;
}

gcnsim_status read_flags(const struct node *node, struct words *flags, gcnsim_error *error) {
    const struct split_option *waiting = NULL;
    for (size_t i = 0; i < item_count(node); i++) {
        const struct node *item = item_at(node, i);
        if (item->kind != NODE_SCALAR)
            return need_text(item, "a flag", error);
        size_t length;
        for (const char *word = item->text; *(word += strspn(word, BLANKS)); word += length) {
            length = strcspn(word, BLANKS);
            if (!waiting && find_split_option(word, length)) {
                waiting = find_split_option(word, length);
                continue;
            }
            length = word_length(word, node->kind == NODE_LIST);
            char *flag = format_text("%s%.*s", waiting ? waiting->joined : "", (int)length, word);
            gcnsim_status status = add_flag(flags, item, flag, error);
            free(flag);
            TRY(status);
            waiting = NULL;
        }
    }
    return waiting ? refuse_at(node, error, "%s needs a value", waiting->name) : GCNSIM_OK;
}
