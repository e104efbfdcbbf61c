// gcnsim draw: shades a rectangle or triangles, and writes the picture.
#include "cli/draw_options.h"
#include "cli/instrument_options.h"
#include "cli/launch_options.h"
#include "common/compile.h"
#include "common/failure.h"
#include "common/findings.h"
#include "common/output.h"
#include "common/text.h"
#include "common/view_command.h"
#include "test/shading.h"

#include <stdlib.h>
#include <string.h>

struct drawing {
    struct test_run run; // first, so that callbacks find the rest
    const struct invocation *invocation;
    struct input_options input;
    struct test_options options;
    struct instruments instruments;
    struct code_store code;
    struct test_file file;
    struct document document; // holds the case that is drawn
    struct test_case test;
    struct output output;
    gcnsim_simulator *simulator;

    gcnsim_status status; // the worst of its runs
    gcnsim_error cause;
    uint64_t wave_instructions;
    double seconds;
    json_t *approximate, *findings;
};

static void record_report(struct drawing *drawing, const struct shading *shading) {
    const gcnsim_report *report = shading->report;
    const gcnsim_code_object *object = shading->shader.object;
    bool is_inline;
    const struct node *code = code_node(&shading->test, &is_inline);
    char *view_command = quote_view_invocation(drawing->invocation);
    for (const gcnsim_finding *finding = report->findings; finding < report->findings + report->finding_count; finding++) {
        json_array_append_new(drawing->findings, finding_as_json(object, finding));
        print_finding(stderr, object, code && !is_inline ? code->text : drawing->invocation->file, finding);
        print_view_command(stderr, view_command,
                           (struct view_place){.launch = shading->launch ? shading->launch + 1 : 0, .finding = finding});
    }
    free(view_command);
    for (size_t i = 0; i < report->approximate_count; i++)
        json_object_set_new(drawing->approximate, report->approximate[i], json_null());
    drawing->wave_instructions += report->wave_instructions;
    drawing->seconds += report->seconds;
}

static gcnsim_status save_picture(struct drawing *drawing, const struct shading *shading, gcnsim_error *error) {
    struct picture picture = {0};
    char *png = NULL;
    gcnsim_status status = paint(shading, &picture, error);
    if (status == GCNSIM_OK)
        status = encode_picture(&picture, &png, &drawing->output.parts[0].size, error);
    drawing->output.parts[0].data = png;
    if (status == GCNSIM_OK)
        status = write_outputs(&drawing->output, 1, error);
    free(png);
    free_picture(&picture);
    return status;
}

static void summarize(const struct drawing *drawing, const struct shading *shading) {
    size_t covered = 0, valid = 0;
    for (size_t i = 0; i < shading->draw.quad_count; i++)
        covered += (size_t)__builtin_popcount(shading->quads[i].coverage);
    for (size_t item = 0; item < shading->item_count; item++)
        valid += gcnsim_is_valid(shading->exports, item);
    if (drawing->invocation->json) {
        json_object_update_new(drawing->invocation->json,
                               json_pack("{s:i, s:i, s:I, s:I}", "width", (int)shading->draw.width, "height",
                                         (int)shading->draw.height, "pixels", (json_int_t)covered, "discarded",
                                         (json_int_t)(covered - valid)));
    } else if (drawing->output.path) {
        print_safely(drawing->output.is_standard_output ? stderr : stdout,
                     "%s: %u by %u, %zu pixel%s shaded, %zu discarded\n", drawing->output.path, shading->draw.width,
                     shading->draw.height, covered, plural(covered), covered - valid);
    }
}

static gcnsim_status take_result(struct shading *shading, gcnsim_status status, gcnsim_error *error) {
    struct drawing *drawing = (struct drawing *)shading->run;
    if (status == GCNSIM_ERROR)
        return status;
    char **warnings = &drawing->run.result.warnings;
    fputs(*warnings ? *warnings : "", stderr);
    free(*warnings);
    *warnings = NULL;
    record_report(drawing, shading);
    if (status != GCNSIM_OK) {
        drawing->status = status;
        drawing->cause = *error;
    }
    if (!has_ended(status) || shading->shader.stage != GCNSIM_STAGE_PIXEL)
        return GCNSIM_OK;
    if (drawing->output.path)
        TRY(save_picture(drawing, shading, error));
    summarize(drawing, shading);
    return GCNSIM_OK;
}

static gcnsim_status draw_case(struct test_run *run, gcnsim_error *error) {
    run->has_compared_floats = true; // a tolerance is not idle merely because nothing is compared here
    return shade(run, true, take_result, error);
}

static gcnsim_status choose_case(struct drawing *drawing, gcnsim_error *error) {
    static const struct case_kind drawn_case = {.run = draw_case};
    const struct invocation *invocation = drawing->invocation;
    const char *name = option_value(invocation, "--case");
    const struct test_case *test = NULL;
    if (is_test_file_name(invocation->file)) {
        TRY(load_test_file(invocation->file, &drawing->file, error));
        TRY(find_case(&drawing->file, name, &test, error));
        if (test->kind != &stage_case)
            return refuse_at(test->node, error, "case '%s' has no 'stage: pixel', so it cannot be drawn", test->name);
        drawing->test = *test;
        drawing->instruments.title = test->name;
    } else if (name) {
        return refuse(error, "--case picks from a *.test.yaml file, but %s is none", invocation->file);
    }
    TRY(make_draw_case(invocation, test, &drawing->document, error));
    drawing->test.node = drawing->document.root;
    drawing->test.kind = &drawn_case;
    return GCNSIM_OK;
}

static gcnsim_status prepare_picture(struct drawing *drawing, gcnsim_error *error) {
    const struct invocation *invocation = drawing->invocation;
    const char *path = option_value(invocation, "-o");
    if (!path && !option_value(invocation, "--trace"))
        return refuse(error, "name the picture: -o OUT.png");
    if (!path)
        return GCNSIM_OK;
    if (is_source(path) || is_test_file_name(path) || !strcmp(path, invocation->file))
        return refuse(error, "-o would overwrite '%s' with a picture; give a name such as out.png", path);
    TRY(prepare_output(path, &drawing->output, error));
    if (drawing->output.is_standard_output && invocation->json)
        return refuse(error, "the picture and --json cannot share standard output");
    return GCNSIM_OK;
}

static gcnsim_status prepare(struct drawing *drawing, gcnsim_error *error) {
    const struct invocation *invocation = drawing->invocation;
    gcnsim_launch_options launch;
    TRY(read_launch_options(invocation, &launch, error));
    TRY(read_input_options(invocation, &drawing->input, error));
    TRY(read_instrument_options(invocation, &drawing->instruments.options, error));
    TRY(choose_case(drawing, error));
    TRY(prepare_picture(drawing, error));
    drawing->code.options = drawing->input;
    drawing->options = (struct test_options){.checks = drawing->instruments.options.checks,
                                             .threads = launch.threads,
                                             .max_steps = launch.max_steps};
    drawing->run = (struct test_run){.test = &drawing->test,
                                     .target = drawing->input.target,
                                     .options = &drawing->options,
                                     .code = &drawing->code};
    TRY(gcnsim_simulator_create(&drawing->simulator, error));
    return start_instruments(&drawing->instruments, drawing->simulator, error);
}

static void add_to_json(const struct drawing *drawing) {
    json_t *approximate = json_array(), *unused;
    const char *mnemonic;
    json_object_foreach(drawing->approximate, mnemonic, unused) json_array_append_new(approximate, json_text(mnemonic));
    json_object_update_new(drawing->invocation->json,
                           json_pack("{s:s, s:I, s:f, s:o, s:O}", "target", drawing->run.result.target, "wave_instructions",
                                     (json_int_t)drawing->wave_instructions, "seconds", drawing->seconds, "approximate",
                                     approximate, "findings", drawing->findings));
}

static gcnsim_status draw(struct drawing *drawing, gcnsim_error *error) {
    gcnsim_status status = run_case(&drawing->run, drawing->simulator);
    if (status != GCNSIM_OK) {
        refuse(error, "%s", drawing->run.result.message ? drawing->run.result.message : "out of memory");
        return status;
    }
    json_t *json = drawing->invocation->json;
    if (json)
        add_to_json(drawing);
    *error = drawing->cause;
    if (drawing->status == GCNSIM_UNSUPPORTED && json_array_size(drawing->findings)) {
        if (json)
            json_object_set_new(json, "message", json_text(error->message));
        error->message[0] = '\0'; // the finding has said it
    }
    return drawing->status;
}

static gcnsim_status execute(const struct invocation *invocation, gcnsim_error *error) {
    struct drawing drawing = {
        .invocation = invocation, .code = EMPTY_CODE_STORE, .approximate = json_object(), .findings = json_array()};
    gcnsim_status status = prepare(&drawing, error);
    if (status == GCNSIM_OK)
        status = draw(&drawing, error);
    status = finish_instruments(&drawing.instruments, status, error);
    gcnsim_simulator_destroy(drawing.simulator);
    free_test_run(&drawing.run);
    free_code_store(&drawing.code);
    free_document(&drawing.document);
    free_test_file(&drawing.file);
    free_input_options(&drawing.input);
    free_output(&drawing.output);
    json_decref(drawing.approximate);
    json_decref(drawing.findings);
    return status;
}

static const struct command_option options[] = {
    {"-o", "OUT.png", "the picture to write"},
    {"--case", "NAME", "the case to draw, if FILE is a test file with several"},
    DRAW_OPTIONS,
    {"--threads", "N", "host threads (default: all)"},
    {"--max-steps", "N", "stop when one wave has run this many instructions; 0 lifts the limit"},
    INSTRUMENT_OPTIONS,
    INPUT_OPTIONS,
    JSON_OPTION,
    {0}};

const struct command draw_command = {
    .name = "draw",
    .summary = "shade a rectangle or triangles with a pixel shader",
    .usage = "FILE -o OUT.png [options]",
    .options = options,
    .details = "FILE is an ELF file from llc, .ll or .s source, raw code with --target, or a *.test.yaml file.\n"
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
               "  gcnsim draw shader.ll -o out.png\n"
               "  gcnsim draw dump.bin --target gfx803 -o out.png --given s0=image:@wall.png --given s8=sampler:linear\n"
               "  gcnsim draw kernels/triangle.test.yaml --case 'a colour triangle' -o out.png\n",
    .execute = execute,
};
