// gcnsim asm: a file to an object.
#include "cli/commands.h"
#include "cli/listing/line_filter.h"
#include "cli/options/options.h"
#include "host/base/failure.h"
#include "host/base/output.h"
#include "host/compile/compile.h"

static gcnsim_status assemble_to(const char *path, struct file *source, const struct input_options *options,
                                 struct output *output, gcnsim_error *error) {
    struct file code;
    gcnsim_status status = map_file(source, error);
    if (status == GCNSIM_OK)
        status = assemble_source(path, source, options, &code, error);
    if (status != GCNSIM_OK) {
        refuse(error, "%s: %s", path, error->message);
        return status;
    }
    output->parts[0].data = code.bytes;
    output->parts[0].size = code.size;
    status = write_outputs(output, 1, error);
    close_file(&code);
    return status;
}

static gcnsim_status assemble_invocation(const struct invocation *invocation, const char *destination,
                                         gcnsim_error *error) {
    struct input_options options = read_input_options(invocation);
    struct output output = {0};
    struct file source = CLOSED_FILE;
    gcnsim_status status = open_file(invocation->file, &source, error);
    if (status == GCNSIM_OK)
        status = prepare_output(destination, &output, error);
    if (status == GCNSIM_OK)
        status = assemble_to(invocation->file, &source, &options, &output, error);
    close_file(&source);
    free_output(&output);
    free_input_options(&options);
    return status;
}

static gcnsim_status execute(const struct invocation *invocation, gcnsim_error *error) {
    const char *destination = option_value(invocation, "-o");
    if (option_value(invocation, "--bytes")) {
        if (invocation->file || destination)
            return refuse(error, "--bytes reads standard input, and takes no file or -o");
        return run_asm_filter(invocation, error);
    }
    if (!invocation->file)
        return refuse(error, "asm needs a file, or --bytes to read standard input");
    if (!destination)
        return refuse(error, "asm needs -o and a name for the object");
    return assemble_invocation(invocation, destination, error);
}

const struct command asm_command = {
    .name = "asm",
    .summary = "assemble to a relocatable code object",
    .usage = "FILE.s -o OUT [options]",
    .options =
        (const struct command_option[]){
            {"-o", "OUT", "the object to write"},
            {"--bytes", NULL, "instead of FILE, read one instruction a line from standard input"},
            {"--target", "gfxNNN", "the processor (default: what the file says, or gfx900)"},
            {"--clang", "PROGRAM", "for the preprocessor and relocations (default: the newest on PATH)"},
            {"-D", "NAME[=VALUE]", "define an assembler symbol; in a file that ends in .S, a macro"},
            {"-I", "FOLDER", "look for included files here too"},
            {0},
        },
    .details = "With --bytes, each line of input gives one line of output: its bytes, or \"error: \" and the "
               "reason.\n"
               "\n"
               "Examples:\n"
               "  gcnsim asm kernels/squares.s -o squares.o\n"
               "  echo 'v_readfirstlane_b32 s1, v2' | gcnsim asm --target gfx803 --bytes\n",
    .file_is_optional = true,
    .execute = execute,
};
