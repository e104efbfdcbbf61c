// gcnsim info: a file's kernels, with their arguments, resources and launch layout.
#include "cli/commands.h"
#include "cli/listing/shader_info.h"
#include "cli/options/options.h"
#include "cli/run/shader.h"
#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/data/values.h"

#include <gcnsim/layout.h>
#include <gcnsim/resource.h>
#include <inttypes.h>
#include <string.h>

enum { TYPE_TEXT_SIZE = 16, NAME_COLUMNS = 24 };

static const char *const kind_names[] = {
    [GCNSIM_PARAMETER_VALUE] = "value",     [GCNSIM_PARAMETER_BUFFER] = "buffer",
    [GCNSIM_PARAMETER_LOCAL] = "local",     [GCNSIM_PARAMETER_IMAGE] = "image",
    [GCNSIM_PARAMETER_SAMPLER] = "sampler", [GCNSIM_PARAMETER_OTHER] = "other",
};

static gcnsim_register_name name_registers(const gcnsim_kernel *kernel, const gcnsim_register_use *use) {
    gcnsim_register reg = {use->is_vgpr ? GCNSIM_FILE_VECTOR : GCNSIM_FILE_SCALAR, use->first, use->count};
    return gcnsim_name_register(gcnsim_kernel_target(kernel), reg);
}

static void print_parameter(size_t index, const gcnsim_parameter *parameter) {
    char type[TYPE_TEXT_SIZE] = "";
    if (parameter->type != GCNSIM_TYPE_UNKNOWN && parameter->components > 1)
        snprintf(type, sizeof type, " %sx%u", type_name(parameter->type), parameter->components);
    else if (parameter->type != GCNSIM_TYPE_UNKNOWN)
        snprintf(type, sizeof type, " %s", type_name(parameter->type));
    printf("    %-3zu %6u %5u  ", index, parameter->offset, parameter->size);
    print_safely(stdout, "%-*s %s%s%s", NAME_COLUMNS, parameter->name ? parameter->name : "-",
                 kind_names[parameter->kind], type, parameter->read_only ? ", read-only" : "");
    if (parameter->type_name)
        print_safely(stdout, " (%s)", parameter->type_name);
    putchar('\n');
}

static void print_arguments(const gcnsim_kernel_info *info) {
    printf("  arguments: %u byte%s%s\n", info->kernarg_size, plural(info->kernarg_size),
           info->has_metadata ? "" : ", which no metadata describes");
    if (info->parameter_count + info->hidden_parameter_count > 0)
        printf("    %-3s %6s %5s  %-*s %s\n", "#", "offset", "size", NAME_COLUMNS, "name", "kind");
    for (size_t i = 0; i < info->parameter_count; i++)
        print_parameter(i, &info->parameters[i]);
    for (size_t i = 0; i < info->hidden_parameter_count; i++) {
        const gcnsim_parameter *hidden = &info->hidden_parameters[i];
        printf("    %-3s %6u %5u  %s\n", "", hidden->offset, hidden->size, hidden->name);
    }
}

static void print_resources(const gcnsim_kernel_info *info, const gcnsim_layout *layout) {
    printf("  registers: %u SGPRs, %u VGPRs", layout->sgpr_count, layout->vgpr_count);
    if (layout->agpr_count > 0)
        printf(", %u AGPRs", layout->agpr_count);
    printf(" allocated\n  LDS: %u bytes\n  scratch: %u bytes a work-item%s\n", info->lds_size,
           info->scratch_size, info->uses_dynamic_stack ? ", and a dynamic stack" : "");
    const uint32_t *block = info->required_block;
    if (block[0])
        printf("  block: exactly %u,%u,%u", block[0], block[1], block[2]);
    else
        printf("  block: at most %u work-item%s", info->max_block_size, plural(info->max_block_size));
    puts(info->uniform_blocks ? "; it must divide the grid" : "");
}

static void print_mode(uint32_t mode) {
    static const char *const rounding[] = {"to nearest even", "up", "down", "toward zero"};
    static const char *const denormals[] = {"flushed", "flushed in results", "flushed in sources", "kept"};
    printf("  MODE: 0x%x (DX10 clamp %s, IEEE %s)\n", mode, mode >> 8 & 1 ? "on" : "off",
           mode >> 9 & 1 ? "on" : "off");
    printf("    f32       rounds %s, denormals %s\n", rounding[mode & 3], denormals[mode >> 4 & 3]);
    printf("    f16, f64  rounds %s, denormals %s\n", rounding[mode >> 2 & 3], denormals[mode >> 6 & 3]);
}

static void print_kernel(const gcnsim_code_object *object, const gcnsim_kernel *kernel) {
    const gcnsim_kernel_info *info = gcnsim_kernel_describe(kernel);
    gcnsim_layout layout = gcnsim_kernel_layout(kernel);
    gcnsim_location location = gcnsim_locate(object, info->entry);
    putchar('\n');
    print_safely(stdout, "kernel %s\n", info->plain_name);
    if (strcmp(info->name, info->plain_name) != 0)
        print_safely(stdout, "  symbol: %s\n", info->name);
    printf("  entry: 0x%" PRIx64 "\n", info->entry);
    if (location.file)
        print_safely(stdout, "  source: %s:%u\n", location.file, location.line);
    print_arguments(info);
    print_resources(info, &layout);
    print_mode(layout.mode);
    printf("  launch layout: %u user SGPR%s\n", layout.user_sgpr_count, plural(layout.user_sgpr_count));
    for (size_t i = 0; i < layout.use_count; i++)
        printf("    %-9s %s\n", name_registers(kernel, &layout.uses[i]).text, layout.uses[i].content);
    if (layout.warning[0])
        print_safely(stdout, "  warning: %s [descriptor]\n", layout.warning);
}

static void print_names(const char *heading, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        print_safely(stdout, "%s%s", i == 0 ? heading : ", ", names[i]);
    if (count > 0)
        putchar('\n');
}

static void print_file(const gcnsim_code_object *object, size_t shader_count) {
    const gcnsim_file_info *file = gcnsim_code_object_describe(object);
    size_t count = gcnsim_kernel_count(object);
    printf("%s, ", file->target_id);
    if (file->version > 0)
        printf("code-object version %u, ", file->version);
    printf("%s, %zu %s%s\n", file->is_relocatable ? "relocatable" : "linked", count + shader_count,
           shader_count ? "shader" : "kernel", plural(count + shader_count));
    print_names("targets in the file: ", file->bundled_targets, file->bundled_target_count);
    print_names("undefined symbols: ", file->undefined_symbols, file->undefined_symbol_count);
}

static json_t *json_parameters(const gcnsim_parameter *parameters, size_t count, bool are_hidden) {
    json_t *array = json_array();
    for (const gcnsim_parameter *parameter = parameters; count > 0; parameter++, count--) {
        json_t *object = json_pack("{s:o, s:i, s:i}", "name", json_text(parameter->name), "offset",
                                   (int)parameter->offset, "size", (int)parameter->size);
        const char *type = parameter->type == GCNSIM_TYPE_UNKNOWN ? NULL : type_name(parameter->type);
        if (!are_hidden)
            json_object_update_new(
                object, json_pack("{s:s, s:s?, s:i, s:o, s:b}", "kind", kind_names[parameter->kind], "type",
                                  type, "components", (int)parameter->components, "type_name",
                                  json_text(parameter->type_name), "read_only", parameter->read_only));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *json_layout(const gcnsim_kernel *kernel, const gcnsim_layout *layout) {
    json_t *array = json_array();
    for (size_t i = 0; i < layout->use_count; i++)
        json_array_append_new(array, json_pack("{s:s, s:s}", "registers",
                                               name_registers(kernel, &layout->uses[i]).text, "content",
                                               layout->uses[i].content));
    return array;
}

static json_t *json_kernel(const gcnsim_kernel *kernel) {
    const gcnsim_kernel_info *info = gcnsim_kernel_describe(kernel);
    gcnsim_layout layout = gcnsim_kernel_layout(kernel);
    const uint32_t *block = info->required_block;
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"name", json_text(info->plain_name)},
        {"symbol", json_text(info->name)},
        {"entry", json_hex(info->entry)},
        {"arguments",
         info->has_metadata ? json_parameters(info->parameters, info->parameter_count, false) : json_null()},
        {"hidden_arguments", json_parameters(info->hidden_parameters, info->hidden_parameter_count, true)},
        {"kernarg_size", json_integer(info->kernarg_size)},
        {"lds_size", json_integer(info->lds_size)},
        {"scratch_size", json_integer(info->scratch_size)},
        {"dynamic_stack", json_boolean(info->uses_dynamic_stack)},
        {"required_block", block[0] ? json_triple(block) : json_null()},
        {"max_block_size", json_integer(info->max_block_size)},
        {"uniform_blocks", json_boolean(info->uniform_blocks)},
        {"sgprs", json_integer(layout.sgpr_count)},
        {"vgprs", json_integer(layout.vgpr_count)},
        {"agprs", json_integer(layout.agpr_count)},
        {"user_sgprs", json_integer(layout.user_sgpr_count)},
        {"mode", json_hex(layout.mode)},
        {"layout", json_layout(kernel, &layout)},
        {"warning", json_text(layout.warning[0] ? layout.warning : NULL)},
    };
    json_t *object = json_object();
    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        json_object_set_new(object, members[i].key, members[i].value);
    return object;
}

static json_t *json_names(const char *const *names, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_text(names[i]));
    return array;
}

static void add_file(json_t *json, const gcnsim_code_object *object) {
    const gcnsim_file_info *file = gcnsim_code_object_describe(object);
    json_object_update_new(
        json, json_pack("{s:s, s:s, s:o, s:b, s:o, s:o, s:[]}", "target", gcnsim_code_object_target(object),
                        "target_id", file->target_id, "version",
                        file->version > 0 ? json_integer(file->version) : json_null(), "relocatable",
                        file->is_relocatable, "bundled_targets",
                        json_names(file->bundled_targets, file->bundled_target_count), "undefined_symbols",
                        json_names(file->undefined_symbols, file->undefined_symbol_count), "kernels"));
}

static gcnsim_status describe(const struct invocation *invocation, const gcnsim_code_object *object,
                              gcnsim_error *error) {
    const char *name = option_value(invocation, "--kernel");
    const gcnsim_kernel *chosen = NULL;
    if (name)
        TRY(gcnsim_find_kernel(object, name, &chosen, error));
    json_t *shaders = json_array();
    gcnsim_status status = gcnsim_list_shaders(object, add_shader_to_json, shaders, error);
    size_t shader_count = json_array_size(shaders);
    if (invocation->json && status == GCNSIM_OK) {
        add_file(invocation->json, object);
        json_object_set(invocation->json, "shaders", shaders);
    }
    json_decref(shaders);
    TRY(status);
    if (!invocation->json) {
        print_file(object, shader_count);
        TRY(gcnsim_list_shaders(object, print_shader, NULL, error));
    }
    for (size_t i = 0; i < gcnsim_kernel_count(object); i++) {
        const gcnsim_kernel *kernel = gcnsim_kernel_at(object, i);
        if (chosen && kernel != chosen)
            continue;
        if (invocation->json)
            json_array_append_new(json_object_get(invocation->json, "kernels"), json_kernel(kernel));
        else
            print_kernel(object, kernel);
    }
    return GCNSIM_OK;
}

static gcnsim_status describe_shader_file(void *context, struct shader_request *request,
                                          gcnsim_error *error) {
    json_t *json = ((const struct invocation *)context)->json;
    const struct shader_stage *stage = &request->main;
    (void)error;
    if (!json) {
        printf("%s, compiled by Mesa's RADV\n", gcnsim_code_object_target(stage->shader.object));
        print_shader(&stage->shader, NULL);
        print_module_arguments(stage->module);
        return GCNSIM_OK;
    }
    json_t *shaders = json_array();
    add_shader_to_json(&stage->shader, shaders);
    json_object_set_new(json_array_get(shaders, 0), "arguments", module_arguments_as_json(stage->module));
    add_file(json, stage->shader.object);
    json_object_set_new(json, "shaders", shaders);
    return GCNSIM_OK;
}

static gcnsim_status execute(const struct invocation *invocation, gcnsim_error *error) {
    if (is_shader_file(invocation->file))
        return run_shader_command(
            invocation,
            &(struct shader_results){false, describe_shader_file, (void *)invocation, .only_compiles = true},
            error);
    if (option_value(invocation, "--arg"))
        return refuse(error, "--arg changes the code only of GLSL and SPIR-V");
    gcnsim_code_object *object;
    TRY(open_invocation_file(invocation, &object, error));
    gcnsim_status status = describe(invocation, object, error);
    gcnsim_code_object_close(object);
    return status;
}

const struct command info_command = {
    .name = "info",
    .summary = "show kernels, arguments, resources, and the SGPR and VGPR launch layout",
    .usage = "FILE [options]",
    .options =
        (const struct command_option[]){
            {"--kernel", "NAME", "show only this kernel; mangled or plain"},
            {"--arg", "NAME=SPEC",
             "for GLSL and SPIR-V: compile with this argument, such as a specialisation constant"},
            INPUT_OPTIONS,
            JSON_OPTION,
            {0},
        },
    .details = "Examples:\n"
               "  gcnsim info kernel.hsaco\n"
               "  gcnsim info ./my_hip_program --target gfx90a --kernel reduce --json\n",
    .execute = execute,
};
