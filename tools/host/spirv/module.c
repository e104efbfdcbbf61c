#include "host/spirv/module.h"

#include "host/base/failure.h"
#include "host/base/file.h"
#include "host/spirv/field.h"
#include "host/spirv/glsl.h"
#include "host/spirv/radv.h"

#include <byteswap.h>
#include <string.h>
#include <sys/stat.h>

enum { HEADER_WORDS = 5, LARGEST_FILE = 64 << 20 };

bool is_shader_file(const char *path) {
    struct stat status;
    char start[4];
    if (language_of(path) == SOURCE_GLSL || has_ending(path, ".spv"))
        return true;
    // To look into a pipe would use its content up.
    FILE *stream = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (!stream)
        return false;
    size_t size = fread(start, 1, sizeof start, stream);
    fclose(stream);
    return is_spirv(start, size);
}

// SPIR-V may have either byte order.
static gcnsim_status take_words(const struct file *file, struct spirv_words *words, gcnsim_error *error) {
    if (!is_spirv(file->bytes, file->size))
        return refuse(error, "this is not SPIR-V");
    if (file->size % sizeof *words->items || file->size < HEADER_WORDS * sizeof *words->items)
        return refuse(error, "the SPIR-V is truncated or damaged: it has %zu bytes", file->size);
    words->count = file->size / sizeof *words->items;
    words->items = memcpy(allocate(file->size, 1), file->bytes, file->size);
    for (size_t i = words->items[0] == SPIRV_MAGIC ? 0 : words->count; i--;)
        words->items[i] = bswap_32(words->items[i]);
    return GCNSIM_OK;
}

static gcnsim_status compile_to_words(const struct glsl_source *source, struct spirv_words *words,
                                      gcnsim_error *error) {
    struct file code = CLOSED_FILE;
    gcnsim_status status = compile_glsl(source, &code, error);
    if (status == GCNSIM_OK)
        status = take_words(&code, words, error);
    close_file(&code);
    return status;
}

static gcnsim_status read_words(struct spirv_module *module, struct file *file,
                                const struct input_options *options, gcnsim_stage stage,
                                gcnsim_error *error) {
    TRY(map_file(file, error));
    if (!file->size)
        return refuse(error, "the file is empty");
    if (file->size > LARGEST_FILE)
        return refuse(error, "a shader may have %d MiB", LARGEST_FILE >> 20);
    if (is_spirv(file->bytes, file->size) || language_of(module->path) != SOURCE_GLSL)
        return take_words(file, &module->words, error);
    struct glsl_source source = {module->path, file->bytes, file->size, stage, options};
    TRY(find_glsl_stage(module->path, &source.stage, error));
    return compile_to_words(&source, &module->words, error);
}

static gcnsim_status count_locations(struct spirv_module *module, gcnsim_error *error) {
    const struct reflection *reflection = &module->reflection;
    bool is_vertex = reflection->entry.stage == GCNSIM_STAGE_VERTEX;
    struct type_table table = make_type_table(reflection, NULL, 0);
    gcnsim_status status = GCNSIM_OK;
    for (uint32_t i = 0; i < reflection->entry.variable_count && status == GCNSIM_OK; i++) {
        const struct spirv_variable *variable = &reflection->variables[i];
        if (variable->kind != VARIABLE_INPUT && variable->kind != VARIABLE_OUTPUT)
            continue;
        bool is_shared = is_vertex == (variable->kind == VARIABLE_OUTPUT);
        uint64_t end = (variable->offset + table.sizes[variable->type] + LOCATION_SIZE - 1) / LOCATION_SIZE;
        unsigned limit = is_shared || is_vertex ? MAX_LOCATIONS : MAX_COLOR_OUTPUTS;
        if (end > limit)
            status = refuse(error, "'%s' reaches location %llu, but the last is %u", variable->name,
                            end - 1ULL, limit - 1);
        if (is_shared)
            module->location_count = (uint32_t)max_u64(module->location_count, end);
    }
    free_type_table(&table);
    return status;
}

static gcnsim_status compile_partner(struct spirv_module *module, gcnsim_error *error) {
    static const char vertex[] = "layout(location = 0) out vec4 v[N];\n"
                                 "void main() {\n"
                                 "    gl_Position = vec4(gl_VertexIndex);\n"
                                 "    for (int i = 0; i < N; i++) v[i] = vec4(MARK + i + gl_VertexIndex);\n"
                                 "}\n";
    static const char fragment[] = "layout(location = 0) flat in vec4 v[N];\n"
                                   "layout(location = 0) out vec4 sum;\n"
                                   "void main() {\n"
                                   "    sum = vec4(0);\n"
                                   "    for (int i = 0; i < N; i++) sum += v[i];\n"
                                   "}\n";
    bool is_vertex = module->reflection.entry.stage != GCNSIM_STAGE_VERTEX;
    TRY(count_locations(module, error));
    module->location_count = (uint32_t)max_u64(module->location_count, 1);
    char *text = format_text("#version 450\n#define N %u\n#define MARK %d\n%s", module->location_count,
                             FIRST_LOCATION_MARK, is_vertex ? vertex : fragment);
    const struct glsl_source source = {"partner", text, strlen(text),
                                       is_vertex ? GCNSIM_STAGE_VERTEX : GCNSIM_STAGE_PIXEL,
                                       &(struct input_options){0}};
    gcnsim_status status = compile_to_words(&source, &module->partner, error);
    free(text);
    return status;
}

gcnsim_status load_module(const char *path, const struct input_options *options, const char *entry,
                          gcnsim_stage stage, struct spirv_module **result, gcnsim_error *error) {
    struct file file;
    *result = NULL;
    TRY(open_file(path, &file, error));
    struct spirv_module *module = allocate(1, sizeof *module);
    module->path = copy_text(path);
    pthread_mutex_init(&module->lock, NULL);
    gcnsim_status status = read_words(module, &file, options, stage, error);
    close_file(&file);
    if (status == GCNSIM_OK)
        status = reflect_module(module, entry, stage, error);
    if (status == GCNSIM_OK && module->reflection.entry.stage != GCNSIM_STAGE_COMPUTE)
        status = compile_partner(module, error);
    if (status == GCNSIM_OK) {
        *result = module;
        return GCNSIM_OK;
    }
    free_module(module);
    refuse(error, "%s: %s", path, error->message);
    return status;
}

void free_module(struct spirv_module *module) {
    if (!module)
        return;
    for (size_t i = 0; i < module->compiled.count; i++) {
        free(module->compiled.items[i].key);
        gcnsim_code_object_close(module->compiled.items[i].object);
    }
    free(module->compiled.items);
    free(module->reflection.variables);
    free(module->reflection.types);
    free(module->words.items);
    free(module->partner.items);
    free(module->path);
    free(module);
}
