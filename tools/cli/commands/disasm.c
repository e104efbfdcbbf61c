// gcnsim disasm: the listing of a file.
#include "cli/commands.h"
#include "cli/listing/line_filter.h"
#include "cli/listing/source_lines.h"
#include "cli/options/options.h"
#include "cli/run/shader.h"
#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/compile/flags.h"

#include <gcnsim/listing.h>
#include <inttypes.h>
#include <string.h>

enum { MAX_INSTRUCTION_BYTES = 16, MAX_SOURCE_COLUMNS = 160, TEXT_COLUMNS = 58 };

struct printer {
    const gcnsim_code_object *object;
    gcnsim_location shown; // the source line that was printed last
    struct source *sources;
};

static void print_source_line(struct printer *printer, uint64_t address) {
    gcnsim_location location = gcnsim_locate(printer->object, address);
    if (!location.file || (printer->shown.file && printer->shown.line == location.line &&
                           !strcmp(printer->shown.file, location.file)))
        return;
    printer->shown = location;
    const char *text = source_line(&printer->sources, &location);
    text += strspn(text, " ");
    size_t length = 0;
    while (text[length] && text[length] != '\r' && length < MAX_SOURCE_COLUMNS)
        length++;
    print_safely(stdout, "// %s:%" PRIu32 "%s%.*s\n", location.file, location.line, length ? "  " : "",
                 (int)length, text);
}

static void print_code(const gcnsim_listing_line *line) {
    char encoding[MAX_INSTRUCTION_BYTES / 4 * sizeof " 00000000"] = "";
    for (size_t at = 0; line->size <= MAX_INSTRUCTION_BYTES && at + 4 <= line->size; at += 4) {
        uint32_t dword;
        memcpy(&dword, line->bytes + at, sizeof dword);
        snprintf(encoding + strlen(encoding), sizeof " 00000000", " %08" PRIX32, dword);
    }
    print_safely(stdout, "    %-*s // %08" PRIx64 ":%s%s%s\n", TEXT_COLUMNS, line->text, line->address,
                 encoding, line->remark ? "  " : "", line->remark ? line->remark : "");
}

static bool print_line(const gcnsim_listing_line *line, void *context) {
    struct printer *printer = context;
    if (line->kind == GCNSIM_LISTING_FUNCTION) {
        putchar('\n');
        printer->shown.file = NULL;
    }
    if (line->kind == GCNSIM_LISTING_INSTRUCTION)
        print_source_line(printer, line->address);
    if (line->size > 0)
        print_code(line);
    else
        print_safely(stdout, "%s:%s%s\n", line->text, line->remark ? " // " : "",
                     line->remark ? line->remark : "");
    return !ferror(stdout);
}

static gcnsim_status list_object(const gcnsim_code_object *object, const char *name, gcnsim_error *error) {
    const gcnsim_kernel *kernel = NULL;
    if (name)
        TRY(gcnsim_find_kernel(object, name, &kernel, error));
    printf("// %s\n", gcnsim_code_object_describe(object)->target_id);
    struct printer printer = {.object = object};
    gcnsim_status status = gcnsim_list_code(object, kernel, print_line, &printer, error);
    free_sources(printer.sources);
    return status;
}

static gcnsim_status list_shader(void *context, struct shader_request *request, gcnsim_error *error) {
    (void)context;
    return list_object(request->main.shader.object, NULL, error);
}

static gcnsim_status execute(const struct invocation *invocation, gcnsim_error *error) {
    const char *kernel = option_value(invocation, "--kernel");
    if (option_value(invocation, "--bytes")) {
        if (invocation->file || kernel)
            return refuse(error, "--bytes reads standard input, and takes no file or --kernel");
        struct input_options options = read_input_options(invocation);
        warn_of_unused_flags("<stdin>", NOT_SOURCE, false, &options);
        free_input_options(&options);
        return run_disasm_filter(invocation, error);
    }
    if (!invocation->file)
        return refuse(error, "disasm needs a file, or --bytes to read standard input");
    if (is_shader_file(invocation->file))
        return run_shader_command(
            invocation, &(struct shader_results){.show = list_shader, .only_compiles = true}, error);
    if (option_value(invocation, "--arg"))
        return refuse(error, "--arg changes the code only of GLSL and SPIR-V");
    gcnsim_code_object *object;
    TRY(open_invocation_file(invocation, &object, error));
    gcnsim_status status = list_object(object, kernel, error);
    gcnsim_code_object_close(object);
    return status;
}

const struct command disasm_command = {
    .name = "disasm",
    .summary = "disassemble, with labels and source lines",
    .usage = "FILE [options]",
    .options =
        (const struct command_option[]){
            {"--kernel", "NAME", "list only this kernel; mangled or plain"},
            {"--bytes", NULL, "instead of FILE, read one instruction's bytes a line from standard input"},
            {"--arg", "NAME=SPEC",
             "for GLSL and SPIR-V: compile with this argument, such as a specialisation constant"},
            INPUT_OPTIONS,
            {0},
        },
    .details =
        "With --bytes, each line of input gives one line of output: its first instruction, or \"error: \"\n"
        "and the reason.\n"
        "\n"
        "Examples:\n"
        "  gcnsim disasm kernel.hsaco --kernel saxpy\n"
        "  gcnsim disasm saxpy.cl --target gfx942 -O1\n"
        "  echo 0x02,0x05,0x02,0x7e | gcnsim disasm --target gfx803 --bytes\n",
    .file_is_optional = true,
    .execute = execute,
};
