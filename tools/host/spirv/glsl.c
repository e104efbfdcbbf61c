#include "host/spirv/glsl.h"

#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/compile/toolchain.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define GLSLANG "glslangValidator"

static const char *const stage_endings[] = {
    [GCNSIM_STAGE_PIXEL] = "frag", [GCNSIM_STAGE_VERTEX] = "vert", [GCNSIM_STAGE_COMPUTE] = "comp"};

gcnsim_status find_glsl_stage(const char *path, gcnsim_stage *stage, gcnsim_error *error) {
    const char *ending = glsl_stage_ending(path);
    if (!ending)
        return *stage ? GCNSIM_OK
                      : refuse(error, "the name does not tell the shader's stage; end it in .comp, .vert or "
                                      ".frag, or give 'stage'");
    for (*stage = GCNSIM_STAGE_PIXEL; *stage <= GCNSIM_STAGE_COMPUTE; ++*stage)
        if (!strcmp(ending, stage_endings[*stage]))
            return GCNSIM_OK;
    refuse(error, "gcnsim runs compute, vertex and fragment shaders, but not the stage of a .%s file",
           ending);
    return GCNSIM_UNSUPPORTED;
}

// What follows a line's `#` and the directive's name, or NULL if the line is not that directive.
static const char *after_directive(const char *line, const char *name) {
    line += strspn(line, " \t");
    if (*line != '#')
        return NULL;
    line += 1 + strspn(line + 1, " \t");
    return starts_with(line, name) ? line + strlen(name) : NULL;
}

// Returns the path of the file that an #include line names, or NULL. The caller frees it.
static char *find_include(const char *line, const char *from, const struct input_options *options) {
    const char *name = after_directive(line, "include");
    name = name ? name + strspn(name, " \t") : "";
    if (*name != '"' && *name != '<')
        return NULL;
    int length = (int)strcspn(++name, "\">\n");
    char *path =
        format_text("%.*s%.*s", *name == '/' ? 0 : (int)(file_name(from) - from), from, length, name);
    for (size_t i = 0; i < options->compiler_flag_count && access(path, R_OK) != 0; i++) {
        if (starts_with(options->compiler_flags[i], "-I")) {
            free(path);
            path = format_text("%s/%.*s", options->compiler_flags[i] + 2, length, name);
        }
    }
    return path;
}

// The files whose text is being copied, from the innermost.
struct inclusion {
    const char *path;
    const struct inclusion *outer;
    const struct input_options *options;
    size_t *budget; // how many more files may be read
};

static bool copy_with_includes(FILE *out, const char *text, const struct inclusion *inclusion);

// Returns whether the file, or one that it includes, starts with a byte order mark.
static bool copy_included(FILE *out, const char *line, const struct inclusion *outer, bool *is_copied) {
    char *path = find_include(line, outer->path, outer->options);
    struct file file = CLOSED_FILE;
    gcnsim_error ignored;
    bool has_mark = false;
    *is_copied = false;
    // A file that includes itself has a guard, so nothing would be left of it.
    for (const struct inclusion *open = outer; path && open; open = open->outer)
        *is_copied |= names_same_file(open->path, path);
    if (path && !*is_copied && *outer->budget && !open_file(path, &file, &ignored) &&
        !map_file(&file, &ignored)) {
        size_t mark = byte_order_mark_size(file.bytes, file.size);
        char *text = format_text("%.*s", (int)(file.size - mark), file.bytes + mark);
        --*outer->budget;
        fprintf(out, "#line 1 \"%s\"\n", path);
        has_mark =
            copy_with_includes(out, text, &(struct inclusion){path, outer, outer->options, outer->budget}) ||
            mark;
        *is_copied = true;
        free(text);
    }
    close_file(&file);
    free(path);
    return has_mark;
}

// glslang cannot read a file that starts with a byte order mark. So an #include that leads to one is replaced
// by the text, and any other is left to glslang. #include is turned on after #version, as in glslc.
static bool copy_with_includes(FILE *out, const char *text, const struct inclusion *inclusion) {
    bool has_mark = false, has_version = inclusion->outer != NULL;
    for (unsigned number = 1; *text; number++) {
        int length = (int)strcspn(text, "\n");
        char *included = NULL;
        bool is_copied = false, needs_copy = false;
        if (after_directive(text, "include")) {
            FILE *stream = open_text_stream(&included, NULL);
            needs_copy = copy_included(stream, text, inclusion, &is_copied);
            fclose(stream);
        }
        has_mark |= needs_copy;
        if (is_copied && (needs_copy || inclusion->outer))
            fprintf(out, "%s\n#line %u \"%s\"\n", included ? included : "", number + 1,
                    inclusion->outer ? inclusion->path : "stdin");
        else
            fprintf(out, "%.*s\n", length, text);
        if (!has_version && after_directive(text, "version")) {
            fprintf(out, "#extension GL_GOOGLE_include_directive : enable\n#line %u\n", number + 1);
            has_version = true;
        }
        free(included);
        text += length + (text[length] != '\0');
    }
    return has_mark;
}

static gcnsim_status write_input(const struct glsl_source *source, struct file *input, gcnsim_error *error) {
    size_t mark = byte_order_mark_size(source->text, source->size), size = 0, budget = 4096;
    if (memchr(source->text, 0, source->size))
        return refuse(error, "this is not text in UTF-8; if it is UTF-16, save it as UTF-8");
    TRY(create_memory_file(input, error));
    char *text = format_text("%.*s", (int)(source->size - mark), source->text + mark), *copy = NULL;
    FILE *stream = open_text_stream(&copy, &size);
    copy_with_includes(stream, text, &(struct inclusion){source->path, NULL, source->options, &budget});
    fclose(stream);
    bool is_written = write_fully(input->descriptor, copy, size);
    free(copy);
    free(text);
    return is_written ? GCNSIM_OK : refuse(error, "cannot pass the source to glslang: %s", strerror(errno));
}

// The relaxed rules and the automatic bindings and locations let through a shader that was written for
// OpenGL.
static gcnsim_status build_command(const struct glsl_source *source, const struct file *code,
                                   struct words *words, gcnsim_error *error) {
    static const char *const fixed[] = {GLSLANG,
                                        "--stdin",
                                        "-V",
                                        "--target-env",
                                        "vulkan1.2",
                                        "-R",
                                        "--quiet",
                                        "--auto-map-bindings",
                                        "--auto-map-locations",
                                        "-S"};
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        add_word(words, "%s", fixed[i]);
    add_word(words, "%s", stage_endings[source->stage]);
    add_word(words, "-o");
    add_word(words, "/proc/%d/fd/%d", getpid(), code->descriptor);
    for (size_t i = 0; i < source->options->compiler_flag_count; i++) {
        const char *flag = source->options->compiler_flags[i];
        if (!starts_with(flag, "-D") && !starts_with(flag, "-U") && !starts_with(flag, "-I"))
            return refuse(error, "GLSL takes -D, -U and -I, but not %s", flag);
        // glslang would define a macro without a value as empty, where C compilers give it 1.
        add_word(words, "%s%s", flag, flag[1] == 'D' && !strchr(flag, '=') ? "=1" : "");
    }
    // glslang searches the last folder first.
    int length = (int)(file_name(source->path) - source->path);
    add_word(words, "-I%.*s%s", length, source->path, length ? "" : ".");
    return GCNSIM_OK;
}

// Shows glslang's messages under the user's file name, and puts its first error in ours.
static gcnsim_status forward_messages(const char *path, const struct program_result *result,
                                      gcnsim_error *error) {
    char *all = format_text("%.*s\n%.*s", (int)result->output.size, result->output.bytes,
                            (int)result->messages.size, result->messages.bytes);
    refuse(error, GLSLANG " failed");
    bool has_error = false;
    for (char *rest = all, *line; (line = strsep(&rest, "\n"));) {
        const char *name = strstr(line, "stdin:");
        if (!*line || !strcmp(line, "stdin"))
            continue;
        char *shown = name ? format_text("%.*s%s%s", (int)(name - line), line, path, name + strlen("stdin"))
                           : copy_text(line);
        print_safely(stderr, "%s\n", shown);
        if (!has_error && starts_with(shown, "ERROR: ")) {
            refuse(error, "it does not compile: %s", shown + strlen("ERROR: "));
            has_error = true;
        }
        free(shown);
    }
    free(all);
    return result->succeeded ? GCNSIM_OK : GCNSIM_ERROR;
}

gcnsim_status compile_glsl(const struct glsl_source *source, struct file *code, gcnsim_error *error) {
    struct file input = CLOSED_FILE;
    struct words words = {0};
    struct program_result result = NO_PROGRAM_RESULT;
    gcnsim_status status = create_memory_file(code, error);
    if (status == GCNSIM_OK)
        status = build_command(source, code, &words, error);
    if (status == GCNSIM_OK)
        status = write_input(source, &input, error);
    if (status == GCNSIM_OK && run_program(&words, &input, &result, error) != GCNSIM_OK)
        status = refuse(error, "%s; install glslang-tools", error->message);
    if (status == GCNSIM_OK)
        status = forward_messages(source->path, &result, error);
    free_program_result(&result);
    free_words(&words);
    close_file(&input);
    return status == GCNSIM_OK ? map_file(code, error) : status;
}
