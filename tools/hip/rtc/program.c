#include "hip/rtc/program.h"

#include "hip/module.h"
#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/compile/compile.h"

#include <errno.h>
#include <ftw.h>
#include <string.h>
#include <sys/stat.h>

#define NAME_VARIABLE "__gcnsim_name_%zu"

struct compilation {
    struct rtc_program *program;
    struct words flags;
    char *target;
    char *folder; // of the headers, or NULL
    char *text;
};

static gcnsim_status write_header(const char *folder, const char *name, const char *text,
                                  gcnsim_error *error) {
    if (strstr(name, "../"))
        return refuse(error, "the name of header '%s' leads out of its folder", name);
    char *path = format_text("%s/%s", folder, name);
    for (char *slash = path + strlen(folder) + 1; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "we");
    bool is_written = file && fputs(text, file) >= 0;
    is_written = file && !fclose(file) && is_written;
    free(path);
    return is_written ? GCNSIM_OK : refuse(error, "cannot write header '%s': %s", name, strerror(errno));
}

static gcnsim_status write_headers(struct compilation *job, gcnsim_error *error) {
    const struct rtc_program *program = job->program;
    if (!program->headers.count)
        return GCNSIM_OK;
    const char *temporary = getenv("TMPDIR");
    job->folder = format_text("%s/gcnsim-XXXXXX", temporary && *temporary ? temporary : P_tmpdir);
    if (!mkdtemp(job->folder)) {
        *job->folder = '\0';
        return refuse(error, "cannot make a folder for the headers: %s", strerror(errno));
    }
    add_word(&job->flags, "-I%s", job->folder);
    for (size_t i = 0; i < program->headers.count; i++)
        TRY(write_header(job->folder, program->header_names.items[i], program->headers.items[i], error));
    return GCNSIM_OK;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static char *default_target(void) {
    LOCK;
    return copy_text(device_target());
}

static void read_options(struct compilation *job, int count, const char *const *options) {
    add_word(&job->flags, "-std=c++17");
    add_word(&job->flags, "-O3");
    for (int i = 0; i < count; i++) {
        if (starts_with(options[i], "--gpu-architecture=") || starts_with(options[i], "--offload-arch=")) {
            free(job->target);
            job->target = copy_text(strchr(options[i], '=') + 1);
        } else {
            add_word(&job->flags, "%s", options[i]);
        }
    }
    if (!job->target)
        job->target = default_target();
}

// Each name expression becomes a variable that points to what it names, which also instantiates a template.
static struct file write_source(struct compilation *job) {
    struct file source = {.descriptor = -1, .is_stream = true};
    FILE *stream = open_text_stream(&job->text, &source.size);
    fprintf(stream, "%s\n", job->program->source);
    for (size_t i = 0; i < job->program->expressions.count; i++)
        fprintf(stream,
                "extern \"C\" { __attribute__((device, used)) const void *" NAME_VARIABLE
                " = (const void *)(%s); }\n",
                i, job->program->expressions.items[i]);
    fclose(stream);
    source.bytes = job->text;
    return source;
}

struct name_search {
    gcnsim_simulator *simulator;
    gcnsim_code_object *object;
    uint64_t base, address;
    struct words *found;
    size_t index; // that the name will have there
};

static void try_variable(const char *name, void *context) {
    struct name_search *search = context;
    gcnsim_buffer variable;
    if (search->found->count == search->index &&
        !gcnsim_find_variable(search->simulator, search->object, name, &variable, NULL) &&
        variable.address == search->address)
        add_word(search->found, "%s", name);
}

static gcnsim_status lower_name(struct name_search *search, const char *expression, gcnsim_error *error) {
    char name[64];
    gcnsim_buffer pointer;
    snprintf(name, sizeof name, NAME_VARIABLE, search->index);
    TRY(gcnsim_find_variable(search->simulator, search->object, name, &pointer, error));
    memcpy(&search->address, pointer.data, sizeof search->address);
    for (size_t i = 0; i < gcnsim_kernel_count(search->object) && search->found->count == search->index;
         i++) {
        const gcnsim_kernel_info *info = gcnsim_kernel_describe(gcnsim_kernel_at(search->object, i));
        if (search->base + info->entry == search->address)
            add_word(search->found, "%s", info->name);
    }
    gcnsim_list_variables(search->object, try_variable, search);
    return search->found->count > search->index
               ? GCNSIM_OK
               : refuse(error, "'%s' names no kernel or variable", expression);
}

// The pointers get their values when the code is loaded.
static gcnsim_status lower_names(struct rtc_program *program, gcnsim_error *error) {
    struct name_search search = {.found = &program->lowered_names};
    gcnsim_status status = gcnsim_simulator_create(&search.simulator, error);
    if (!status)
        status =
            gcnsim_code_object_open(program->code.bytes, program->code.size, NULL, &search.object, error);
    if (!status)
        status = gcnsim_code_address(search.simulator, search.object, &search.base, error);
    for (; !status && search.index < program->expressions.count; search.index++)
        status = lower_name(&search, program->expressions.items[search.index], error);
    gcnsim_simulator_destroy(search.simulator);
    gcnsim_code_object_close(search.object);
    return status;
}

static gcnsim_status run_compilation(struct compilation *job, FILE *log, gcnsim_error *error) {
    struct rtc_program *program = job->program;
    TRY(write_headers(job, error));
    struct file source = write_source(job);
    struct input_options options = {job->target, NULL, (const char *const *)job->flags.items,
                                    job->flags.count, log};
    TRY(compile_hip(program->name, &source, &options, &program->code, error));
    return program->expressions.count ? lower_names(program, error) : GCNSIM_OK;
}

bool compile_program(struct rtc_program *program, int option_count, const char *const *options) {
    enum { OPEN_FOLDERS = 8 };
    struct compilation job = {.program = program};
    gcnsim_error error;
    close_file(&program->code);
    free_words(&program->lowered_names);
    program->lowered_names = (struct words){0};
    read_options(&job, option_count, options);
    FILE *log = open_text_stream(&program->log, NULL);
    gcnsim_status status = run_compilation(&job, log, &error);
    if (status)
        fprintf(log, "gcnsim: %s\n", error.message);
    fclose(log);
    if (job.folder)
        nftw(job.folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    free(job.folder);
    free(job.text);
    free(job.target);
    free_words(&job.flags);
    return !status;
}
