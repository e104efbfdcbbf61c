#include "host/compile/compile.h"

#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/compile/assemble.h"
#include "host/compile/flags.h"
#include "host/compile/toolchain.h"

#include <ctype.h>
#include <inttypes.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_TARGET "gfx900"
#define LINE_START "^(" BYTE_ORDER_MARK ")?[ \t]*"

enum { TARGET_SIZE = 64, LAST_CLANG_WITH_VERSION_2 = 16, OLDEST_CLANG = 14 };

struct job {
    const char *path;
    enum language language;
    const struct input_options *options;
    bool leaves_unlinked, needs_hip_header, target_is_guess;
    struct clang_need need;
    struct defined_symbols symbols;
    gcnsim_error clang_reason;   // why assembly is given to clang
    char triple[TARGET_SIZE];    // of a graphics driver; empty for HSA
    char target[TARGET_SIZE];    // such as gfx906:xnack-
    char processor[TARGET_SIZE]; // such as gfx906
    struct clang clang;
    struct words libraries;
    struct file copy; // the source, when clang reads it from standard input
};

static bool is_c_family(const struct job *job) {
    return job->language == SOURCE_OPENCL || job->language == SOURCE_HIP;
}

static const char *find_text(const struct file *file, const char *text) {
    return memmem(file->bytes, file->size, text, strlen(text));
}

// If a line matches, `found` gets the pattern's second group.
static bool find_match(const struct file *source, const char *pattern, char found[TARGET_SIZE]) {
    regex_t expression;
    if (regcomp(&expression, pattern, REG_EXTENDED | REG_NEWLINE) != 0)
        exit_out_of_memory();
    char *text = must_exist(strndup(source->bytes, source->size));
    regmatch_t match[3];
    bool matches = regexec(&expression, text, 3, match, 0) == 0;
    if (matches)
        snprintf(found, TARGET_SIZE, "%.*s", (int)(match[2].rm_eo - match[2].rm_so), text + match[2].rm_so);
    free(text);
    regfree(&expression);
    return matches;
}

// Assembly and IR may name their target, in a directive or an attribute. Leaves "" if this file does not.
static void find_stated_target(const struct job *job, const struct file *source, char target[TARGET_SIZE]) {
    const char *pattern = job->language == SOURCE_ASSEMBLY
                              ? LINE_START "\\.amd[_a-z]*[ \t]*\"amdgcn-[^\"]*-(gfx[^\"]*)"
                              : "^(attributes|define) .*\"target-cpu\"=\"(gfx[^\"]*)";
    *target = '\0';
    if (!is_c_family(job))
        find_match(source, pattern, target);
}

// A shader cannot be compiled for HSA, so it gets the triple that its file names, or else PAL's.
static void choose_triple(struct job *job, const struct file *source) {
    static const char pal[] = "amdgcn--amdpal";
    char found[TARGET_SIZE];
    if (job->language == SOURCE_LLVM_IR &&
        find_match(source, LINE_START "define[^@]* (amdgpu_[pvcgehl]s)[ \t]", found)) {
        if (!find_match(source, LINE_START "target triple *= *\"(amdgcn[-a-z0-9]*)\"", job->triple) ||
            strstr(job->triple, "amdhsa"))
            memcpy(job->triple, pal, sizeof pal);
    } else if (job->language == SOURCE_ASSEMBLY) {
        if (find_match(source, LINE_START "\\.amd[_a-z]*[ \t]*\"(amdgcn-[a-z]*-[a-z0-9]*)-+gfx", found) &&
            !strstr(found, "amdhsa"))
            memcpy(job->triple, found, sizeof found);
        else if (find_text(source, "amdgpu_pal_metadata"))
            memcpy(job->triple, pal, sizeof pal);
    }
    job->leaves_unlinked |= *job->triple != '\0';
}

static gcnsim_status choose_target(struct job *job, const struct file *source, gcnsim_error *error) {
    char stated[TARGET_SIZE];
    find_stated_target(job, source, stated);
    const char *asked = job->options->target;
    snprintf(job->target, sizeof job->target, "%s",
             asked                 ? asked
             : *stated             ? stated
             : job->need.processor ? job->need.processor
                                   : DEFAULT_TARGET);
    job->target_is_guess = !asked && !*stated && !strcmp(job->target, DEFAULT_TARGET);
    for (char *letter = job->target; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    size_t length = strcspn(job->target, ":");
    snprintf(job->processor, sizeof job->processor, "%.*s", (int)length, job->target);
    TRY(gcnsim_check_target(job->processor, error));

    bool is_stated = strcspn(stated, ":") == length && !strncmp(stated, job->processor, length);
    if (is_stated && !job->target[length])
        memcpy(job->target, stated, sizeof stated); // with its features
    // The assembler checks its own directive, but for IR clang would mix the two targets in one file.
    if (*stated && !is_stated && job->language == SOURCE_LLVM_IR)
        return refuse(error, "it is written for %s, not %s", stated, job->target);
    return GCNSIM_OK;
}

// Makes clang attribute the lines that follow to the user's file.
static bool write_line_marker(int descriptor, const char *path) {
    bool written = dprintf(descriptor, "# 1 \"") > 0;
    for (const unsigned char *letter = (const unsigned char *)path; *letter; letter++) {
        bool is_plain = *letter >= ' ' && *letter != '"' && *letter != '\\';
        written &= dprintf(descriptor, is_plain ? "%c" : "\\%03o", *letter) > 0;
    }
    return written && dprintf(descriptor, "\"\n") > 0;
}

// clang opens OpenCL C and HIP itself where it can, so that #include works as usual. It cannot read a pipe
// twice, it takes a name that starts with @ for a file of options, and it allows a byte-order mark in no
// other language.
static gcnsim_status copy_source_if_needed(struct job *job, const struct file *source, gcnsim_error *error) {
    if (is_c_family(job) && !source->is_stream && *file_name(job->path) != '@')
        return GCNSIM_OK;
    TRY(create_memory_file(&job->copy, error));
    size_t skipped = byte_order_mark_size(source->bytes, source->size);
    if ((job->language != SOURCE_LLVM_IR && !write_line_marker(job->copy.descriptor, job->path)) ||
        !write_fully(job->copy.descriptor, source->bytes + skipped, source->size - skipped))
        return refuse(error, "out of memory for a copy of the source");
    return GCNSIM_OK;
}

static const char *clang_language(const struct job *job) {
    if (job->language != SOURCE_ASSEMBLY)
        return job->language == SOURCE_OPENCL ? "cl" : job->language == SOURCE_HIP ? "hip" : "ir";
    return is_preprocessed(job->path) ? "assembler-with-cpp" : "assembler";
}

// For gfx7 and gfx8 with code object version 5, clang 22 emits code that reads the apertures through a null
// pointer. It does so for unoptimised OpenCL C, and for HIP at any level, since all its pointers are generic.
static bool needs_version_4(const struct job *job) {
    bool is_unoptimised = false;
    for (size_t i = 0; i < job->options->compiler_flag_count; i++)
        if (starts_with(job->options->compiler_flags[i], "-O"))
            is_unoptimised = !strcmp(job->options->compiler_flags[i], "-O0");
    return (job->language == SOURCE_HIP || (job->language == SOURCE_OPENCL && is_unoptimised)) &&
           strchr("78", job->processor[strlen("gfx")]);
}

static void add_target_flags(const struct job *job, struct words *words) {
    // The macros stand in for what the headers of HIP 5.2 expect of an older clang.
    static const char *const for_hip[] = {"--offload-device-only", "--no-gpu-bundle-output",
                                          "-D__AMDGCN_WAVEFRONT_SIZE=64",
                                          "-D__llvm_amdgcn_rcp_f16=__builtin_amdgcn_rcph",
                                          "-D__llvm_amdgcn_rcp_2f16(x)=(_Float16_2{1,1}/(_Float16_2)(x))"};
    if (job->language != SOURCE_HIP) {
        add_word(words, "--target=%s", *job->triple ? job->triple : "amdgcn-amd-amdhsa");
        add_word(words, "-mcpu=%s", job->target);
        return;
    }
    add_word(words, "--offload-arch=%s", job->target);
    for (size_t i = 0; i < COUNT_OF(for_hip); i++)
        add_word(words, "%s", for_hip[i]);
    add_word(words, "-Wno-unused-value"); // of each HIP call in host code, which is not run
    if (job->needs_hip_header)
        add_word(words, "--include=hip/hip_runtime.h");
}

// `ir` replaces the source, if it is not NULL. `flags` ends with NULL.
static gcnsim_status run_clang(const struct job *job, const struct file *ir, const char *const *flags,
                               struct program_result *result, gcnsim_error *error) {
    static const char *const always[] = {
        "-nogpulib", "-O2", "-g", "-Qunused-arguments", "-Wno-override-module", "-fno-crash-diagnostics",
        "-o-"};
    struct words words = {0};
    add_word(&words, "%s", job->clang.program);
    add_target_flags(job, &words);
    for (size_t i = 0; i < COUNT_OF(always); i++)
        add_word(&words, "%s", always[i]);
    if (job->language == SOURCE_OPENCL) {
        add_word(&words, "-cl-std=CL1.2");
        add_word(&words, "-cl-kernel-arg-info");
    }
    if (job->leaves_unlinked)
        add_word(&words, "-c");
    if (needs_version_4(job))
        add_word(&words, "-mcode-object-version=4");
    if (job->need.kind == GCNSIM_NEEDS_OLD_LLVM)
        add_word(&words, "-mcode-object-version=2");
    for (size_t i = 0; i < job->symbols.count; i++)
        add_word(&words, "-Wa,-defsym,%s=%" PRId64, job->symbols.items[i].name, job->symbols.items[i].value);
    for (; flags && *flags; flags++)
        add_word(&words, "%s", *flags);
    const struct file *input = ir ? ir : job->copy.descriptor >= 0 ? &job->copy : NULL;
    if (input) {
        int folder_length = (int)(file_name(job->path) - job->path);
        add_word(&words, "-I%s%.*s", *job->path == '/' ? "" : "./", folder_length, job->path);
    }
    for (size_t i = 0; i < job->options->compiler_flag_count; i++)
        add_word(&words, "%s", job->options->compiler_flags[i]);
    add_word(&words, "-x%s", ir ? "ir" : clang_language(job));
    if (input)
        add_word(&words, "-");
    else
        add_word(&words, "%s%s", strchr("-@", *job->path) ? "./" : "", job->path);
    gcnsim_status status = run_program(&words, input, result, error);
    free_words(&words);
    return status;
}

// Newer clangs leave the generic address space out of a built-in's name, where older libraries have "AS0".
// The linker shows any other address space.
static bool lacks_generic_built_in(const char *message) {
    const char *symbol = strstr(message, "undefined hidden symbol: ");
    return symbol && strchr(symbol, '*') && !strstr(symbol, " AS");
}

// Shows clang's messages under the user's file name, and puts its first error in ours.
static gcnsim_status forward_messages(const struct job *job, const struct program_result *result,
                                      gcnsim_error *error) {
    static const char anonymous[] = "<stdin>";
    const char *text = result->messages.bytes, *end = text + result->messages.size;
    FILE *stream = job->options->messages ? job->options->messages : stderr;
    refuse(error, "%s failed", job->clang.program);
    for (bool has_error = false; text < end;) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        const char *line_end = newline ? newline : end;
        bool is_anonymous =
            line_end - text > (int)strlen(anonymous) && !memcmp(text, anonymous, strlen(anonymous));
        const char *name = is_anonymous ? job->path : "";
        text += is_anonymous ? strlen(anonymous) : 0;
        size_t length = (size_t)(line_end - text);
        length -= length && text[length - 1] == '\r';
        print_safely(stream, "%s", name);
        print_lines_safely(stream, text, length);
        fputc('\n', stream);
        if (!has_error && memmem(text, length, "error: ", strlen("error: "))) {
            refuse(error, "it does not compile: %s%.*s", name, (int)length, text);
            has_error = true;
        }
        text = newline ? newline + 1 : end;
    }
    if (!result->succeeded && find_text(&result->messages, "unable to execute") &&
        find_text(&result->messages, "lld"))
        refuse(error, "%s cannot run its linker; install lld-%d", job->clang.program, job->clang.version);
    if (!result->succeeded && job->language == SOURCE_OPENCL && lacks_generic_built_in(error->message))
        refuse(error,
               "built-ins that take generic pointers need the clang that built the device libraries; name it "
               "with --clang (clang-15 on Debian 12), or use OpenCL C 1.2");
    if (!result->succeeded && (find_text(&result->messages, "hip_runtime.h' file not found") ||
                               find_text(&result->messages, "cannot find HIP runtime")))
        refuse(error, "HIP source needs HIP's headers; install libamdhip64-dev, or set ROCM_PATH");
    return result->succeeded ? GCNSIM_OK : GCNSIM_ERROR;
}

// The device libraries define a printf that does nothing, so the compiler must lower the calls before it sees
// them. A first pass without the libraries does that, and gives the warnings. Source that does not print is
// then compiled afresh, which yields the same code as the usual single command.
static gcnsim_status compile_with_libraries(struct job *job, struct program_result *result,
                                            gcnsim_error *error) {
    struct program_result lowered;
    gcnsim_status status = run_clang(job, NULL, (const char *[]){"-S", "-emit-llvm", NULL}, &lowered, error);
    if (status == GCNSIM_OK)
        status = forward_messages(job, &lowered, error);
    if (status == GCNSIM_OK) {
        bool prints = find_text(&lowered.output, "llvm.printf.fmts") != NULL;
        status = run_clang(job, prints ? &lowered.output : NULL, (const char *const *)job->libraries.items,
                           result, error);
    }
    free_program_result(&lowered);
    return status;
}

static gcnsim_status find_old_clang(struct job *job, gcnsim_error *error) {
    job->leaves_unlinked = true; // so that no linker of that age is needed
    if (job->options->clang) {
        TRY(find_clang(job->options->clang, &job->clang, error));
        return job->clang.version <= LAST_CLANG_WITH_VERSION_2
                   ? GCNSIM_OK
                   : refuse(error, "clang %d no longer takes code-object version 2", job->clang.version);
    }
    for (int version = LAST_CLANG_WITH_VERSION_2; version >= OLDEST_CLANG; version--) {
        char name[16];
        snprintf(name, sizeof name, "clang-%d", version);
        if (find_clang(name, &job->clang, error) == GCNSIM_OK)
            return GCNSIM_OK;
    }
    return refuse(error, "code-object version 2 needs clang %d to %d; install one, or name it with --clang",
                  OLDEST_CLANG, LAST_CLANG_WITH_VERSION_2);
}

static gcnsim_status prepare_clang(struct job *job, const struct file *source, gcnsim_error *error) {
    if (memchr(source->bytes, '\0', source->size))
        return refuse(error, "it holds NUL bytes, so it is binary or UTF-16; save source as UTF-8");
    TRY(choose_target(job, source, error));
    choose_triple(job, source);
    if ((job->need.kind == GCNSIM_NEEDS_OLD_LLVM
             ? find_old_clang(job, error)
             : find_clang(job->options->clang, &job->clang, error)) != GCNSIM_OK)
        return job->language == SOURCE_ASSEMBLY
                   ? refuse(error, "%s, but %s", job->clang_reason.message, error->message)
                   : GCNSIM_ERROR;
    return copy_source_if_needed(job, source, error);
}

static gcnsim_status compile_with_clang(struct job *job, const struct file *source,
                                        struct program_result *result, gcnsim_error *error) {
    warn_of_unused_flags(job->path, job->language, true, job->options);
    TRY(prepare_clang(job, source, error));
    bool has_libraries = !*job->triple && add_device_libraries(&job->libraries, &job->clang, job->processor,
                                                               job->language == SOURCE_HIP,
                                                               needs_version_4(job), error) == GCNSIM_OK;
    if (has_libraries && job->language == SOURCE_HIP) {
        // Like a CUDA compiler, this includes the runtime header, unless the source includes it or uses the
        // raw attributes instead.
        job->needs_hip_header = !find_text(source, "hip_runtime.h") && !find_text(source, "((global))");
        TRY(run_clang(job, NULL, (const char *const *)job->libraries.items, result, error));
    } else if (has_libraries) {
        add_word(&job->libraries, "-w");
        TRY(compile_with_libraries(job, result, error));
    } else if (is_c_family(job)) {
        return GCNSIM_ERROR;
    } else {
        // IR often needs no device library. If it does, the linker reports the missing symbols.
        TRY(run_clang(job, NULL, NULL, result, error));
    }
    return forward_messages(job, result, error);
}

// A file that ends in .S but asks nothing of the preprocessor is plain assembly.
static bool needs_preprocessor(struct job *job, const struct file *source) {
    if (!is_preprocessed(job->path))
        return false;
    char directive[TARGET_SIZE] = "-D";
    bool is_needed = find_match(source, LINE_START "(#[ \t]*(include|define|undef|if|error))", directive);
    for (size_t i = 0; i < job->options->compiler_flag_count; i++)
        is_needed |= starts_with(job->options->compiler_flags[i], "-D") ||
                     starts_with(job->options->compiler_flags[i], "-include");
    refuse(&job->clang_reason, "%s needs clang's preprocessor", directive);
    return is_needed;
}

static gcnsim_status preprocess(struct job *job, const struct file *source, struct program_result *result,
                                gcnsim_error *error) {
    TRY(prepare_clang(job, source, error));
    TRY(run_clang(job, NULL, (const char *[]){"-E", NULL}, result, error));
    return forward_messages(job, result, error);
}

static gcnsim_status assemble_in_process(struct job *job, const struct file *source, struct file *code,
                                         gcnsim_error *error) {
    struct program_result preprocessed = NO_PROGRAM_RESULT;
    bool is_needed = needs_preprocessor(job, source);
    gcnsim_status status = is_needed ? preprocess(job, source, &preprocessed, error) : GCNSIM_OK;
    if (status == GCNSIM_OK)
        status = assemble_file(job->path, is_needed ? &preprocessed.output : source, job->options, code,
                               &job->need, error);
    free_program_result(&preprocessed);
    return status;
}

// Adds to the error the targets for which clang does assemble the file, if there are any.
static void review_guess(struct job *job, gcnsim_error *error) {
    char *list = NULL;
    FILE *stream = open_text_stream(&list, NULL);
    const char *separator = "";
    for (size_t i = 0; gcnsim_target_at(i); i++) {
        struct program_result result = NO_PROGRAM_RESULT;
        snprintf(job->target, sizeof job->target, "%s", gcnsim_target_at(i));
        if (!strstr(job->target, "generic") &&
            run_clang(job, NULL, NULL, &result, &(gcnsim_error){""}) == GCNSIM_OK && result.succeeded) {
            fprintf(stream, "%s%s", separator, job->target);
            separator = ", ";
        }
        free_program_result(&result);
    }
    fclose(stream);
    if (list)
        refuse(error,
               "%s; " DEFAULT_TARGET " was a guess, since no target is given, and the text assembles for %s",
               error->message, list);
    free(list);
}

static gcnsim_status assemble_with_clang(struct job *job, const struct file *source,
                                         struct program_result *result, gcnsim_error *error) {
    if (!is_preprocessed(job->path))
        TRY(read_defined_symbols(job->options, &job->symbols, error));
    TRY(prepare_clang(job, source, error));
    TRY(run_clang(job, NULL, NULL, result, error));
    gcnsim_status status = forward_messages(job, result, error);
    if (status != GCNSIM_OK && job->target_is_guess)
        review_guess(job, error);
    return status;
}

static gcnsim_status translate(struct job *job, const struct file *source, struct file *code,
                               gcnsim_error *error) {
    bool is_assembly = job->language == SOURCE_ASSEMBLY;
    if (is_assembly) {
        gcnsim_status status = assemble_in_process(job, source, code, error);
        warn_of_unused_flags(job->path, job->language, job->need.kind != GCNSIM_NEEDS_NONE, job->options);
        close_file(&job->copy);
        if (job->need.kind == GCNSIM_NEEDS_NONE)
            return status;
        job->clang_reason = *error;
    }
    struct program_result result = NO_PROGRAM_RESULT;
    gcnsim_status status =
        (is_assembly ? assemble_with_clang : compile_with_clang)(job, source, &result, error);
    if (status == GCNSIM_OK) {
        *code = result.output;
        result.output = CLOSED_FILE;
        *error = (gcnsim_error){""};
    }
    free_program_result(&result);
    free_words(&job->libraries);
    free_defined_symbols(&job->symbols);
    close_file(&job->copy);
    return status;
}

gcnsim_status compile(const char *path, const struct file *source, const struct input_options *options,
                      struct file *code, gcnsim_error *error) {
    struct job job = {.path = path, .language = language_of(path), .options = options, .copy = CLOSED_FILE};
    return translate(&job, source, code, error);
}

gcnsim_status compile_hip(const char *name, const struct file *source, const struct input_options *options,
                          struct file *code, gcnsim_error *error) {
    struct job job = {name, SOURCE_HIP, options, .copy = CLOSED_FILE};
    return translate(&job, source, code, error);
}

gcnsim_status assemble_source(const char *path, const struct file *source,
                              const struct input_options *options, struct file *code, gcnsim_error *error) {
    struct job job = {path, SOURCE_ASSEMBLY, options, .leaves_unlinked = true, .copy = CLOSED_FILE};
    return translate(&job, source, code, error);
}
