// gcnsim draw: shades a rectangle or triangles, and writes the picture.
#include "cli/commands.h"
#include "cli/options/shader.h"
#include "cli/run/shader.h"
#include "host/base/failure.h"
#include "host/base/output.h"
#include "host/base/text.h"

struct drawing {
    const struct invocation *invocation;
    struct output output;
};

static gcnsim_status save_picture(struct drawing *drawing, struct shader_request *request,
                                  gcnsim_error *error) {
    struct picture picture = {0};
    gcnsim_status status = paint(request, &picture, error);
    if (status == GCNSIM_OK)
        status = output_picture(&drawing->output, &picture, error);
    free_picture(&picture);
    return status;
}

static void summarize(const struct drawing *drawing, const struct shader_stage *stage) {
    size_t covered = 0, valid = 0;
    for (size_t i = 0; i < stage->draw.quad_count; i++)
        covered += (size_t)__builtin_popcount(stage->draw.quads[i].coverage);
    for (size_t item = 0; item < stage->item_count; item++)
        valid += is_valid_item(stage, item);
    if (drawing->invocation->json) {
        json_object_update_new(drawing->invocation->json,
                               json_pack("{s:i, s:i, s:I, s:I}", "width", (int)stage->draw.width, "height",
                                         (int)stage->draw.height, "pixels", (json_int_t)covered, "discarded",
                                         (json_int_t)(covered - valid)));
    } else if (drawing->output.path) {
        print_safely(drawing->output.is_standard_output ? stderr : stdout,
                     "%s: %u by %u, %zu pixel%s shaded, %zu discarded\n", drawing->output.path,
                     stage->draw.width, stage->draw.height, covered, plural(covered), covered - valid);
    }
}

static gcnsim_status prepare_picture(struct drawing *drawing, gcnsim_error *error) {
    const struct invocation *invocation = drawing->invocation;
    const char *path = option_value(invocation, "-o");
    if (!path && !option_value(invocation, "--trace"))
        return refuse(error, "name the picture: -o OUT.png");
    return path ? prepare_output(path, &drawing->output, error) : GCNSIM_OK;
}

static gcnsim_status show(void *context, struct shader_request *request, gcnsim_error *error) {
    struct drawing *drawing = context;
    if (drawing->output.path)
        TRY(save_picture(drawing, request, error));
    summarize(drawing, &request->main);
    return GCNSIM_OK;
}

static gcnsim_status execute(const struct invocation *invocation, gcnsim_error *error) {
    struct drawing drawing = {.invocation = invocation};
    gcnsim_status status = prepare_picture(&drawing, error);
    if (status == GCNSIM_OK)
        status =
            run_shader_command(invocation, &(struct shader_results){true, show, .context = &drawing}, error);
    free_output(&drawing.output);
    return status;
}

static const struct command_option options[] = {
    {"-o", "OUT.png", "the picture to write"},
    {"--case", "NAME", "the case to draw, if FILE is a test file with several"},
    DRAW_OPTIONS,
    {"--threads", "N", "host threads (default: all)"},
    {"--max-steps", "N", "stop when one wave has run this many instructions; 0 lifts the limit"},
    SCHEDULE_OPTION,
    SESSION_OPTIONS,
    INPUT_OPTIONS,
    JSON_OPTION,
    {0}};

const struct command draw_command = {
    .name = "draw",
    .summary = "shade a rectangle or triangles with a pixel shader",
    .usage = "FILE -o OUT.png [options]",
    .options = options,
    .details =
        "FILE is a fragment shader in GLSL or SPIR-V, whose values --arg gives, or a *.test.yaml file. It "
        "may\n"
        "also be machine code: an ELF file from llc, .ll or .s source, or raw code with --target.\n"
        "A rectangle's vertices are its top left, top right and bottom left corners.\n"
        "\n"
        "PLACE is s4 or s[4:7] for SGPRs; s4+32 or s[4:5]+32 for byte 32 of the table that they point to.\n"
        "VALUE (an integer is raw bits, so write 1.0 for the float):\n"
        "  0.5,1.0,7                        dwords\n"
        "  buffer:list:f32:1,0,0,1          a buffer's descriptor; any SPEC, or the name of --memory\n"
        "  buffer:rg32f:stride=20:@v.bin    one with a format, for a vertex buffer\n"
        "  image:mips:@wall.png             an image's descriptor\n"
        "  sampler:linear,repeat            a sampler's\n"
        "  address:@data.npy                a buffer's address\n"
        "\n"
        "Examples:\n"
        "  gcnsim draw lit.frag --vertex-shader mesh.vert --arg albedo=image:@tiles.png -o lit.png\n"
        "  gcnsim draw shader.ll -o out.png\n"
        "  gcnsim draw dump.bin --target gfx803 -o out.png --given s0=image:@wall.png --given "
        "s8=sampler:linear\n"
        "  gcnsim draw kernels/triangle.test.yaml --case 'a colour triangle' -o out.png\n",
    .execute = execute,
};
