// gcnsim run: launches one kernel and prints its results.
#include "cli/commands.h"
#include "cli/options/options.h"
#include "cli/options/shader.h"
#include "cli/run/progress.h"
#include "cli/run/results.h"
#include "cli/run/saves.h"
#include "cli/run/shader.h"
#include "host/arguments/defaults.h"
#include "host/arguments/raw_kernarg.h"
#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/compile/triton_metadata.h"
#include "host/data/unwritten.h"
#include "host/data/values.h"
#include "host/report/findings.h"

#include <stdlib.h>
#include <string.h>

struct run {
    const struct invocation *invocation;
    gcnsim_code_object *object;
    struct session session;
    struct run_request request;
    bool size_is_assumed;
    struct argument_list arguments;
    struct saves saves;
    struct progress progress;
};

static gcnsim_status choose_kernel(struct run *run, gcnsim_error *error) {
    const char *name = option_value(run->invocation, "--kernel");
    gcnsim_status status = gcnsim_find_kernel(run->object, name, &run->request.kernel, error);
    if (status != GCNSIM_OK) {
        refuse(error, "%s: %s", run->invocation->file, error->message);
    } else if (run->invocation->json) {
        json_object_set_new(run->invocation->json, "kernel",
                            json_text(gcnsim_kernel_describe(run->request.kernel)->name));
        json_object_set_new(run->invocation->json, "target",
                            json_text(gcnsim_code_object_target(run->object)));
    }
    return status;
}

static gcnsim_status prepare(struct run *run, gcnsim_error *error) {
    const struct invocation *invocation = run->invocation;
    TRY(read_launch_options(invocation, &run->request.options, error));
    TRY(read_session_options(invocation, &run->session.options, error));
    TRY(open_invocation_file(invocation, &run->object, error));
    run->request.object = run->object;
    TRY(choose_kernel(run, error));
    struct triton_metadata metadata = read_triton_metadata(invocation->file);
    TRY(apply_triton_metadata(&metadata, run->request.kernel, &run->request.options, error));
    run->size_is_assumed = !run->request.options.dimensions;
    if (run->size_is_assumed)
        assume_one_workgroup(gcnsim_kernel_describe(run->request.kernel), &run->request.options);

    TRY(gcnsim_simulator_create(&run->request.simulator, error));
    TRY(start_session(&run->session, error));
    TRY(attach_session(&run->session, run->request.simulator, NULL, error));
    TRY(start_arguments(&run->arguments, run->request.simulator, run->request.kernel, error));
    if (option_value(invocation, "--kernarg"))
        TRY(give_raw_kernarg(&run->arguments, option_value(invocation, "--kernarg"), error));
    for (size_t i = 0; i < invocation->option_count; i++)
        if (!strcmp(invocation->options[i].name, "--arg"))
            TRY(give_argument(&run->arguments, invocation->options[i].value, error));
    TRY(complete_arguments(&run->arguments, &run->request.options, error));
    return prepare_saves(invocation, &run->arguments, &run->saves, error);
}

static void print_argument_warning(const struct argument *argument) {
    print_safely(stderr, "gcnsim: warning: %s: %s\n", argument_title(argument).text, argument->warning);
}

static void print_assumptions(const struct run *run) {
    struct label block = assumed_block(run->request.kernel, &run->request.options);
    if (run->size_is_assumed)
        fprintf(stderr, "gcnsim: assuming --grid %s\n",
                sizes_text(run->request.options.grid, run->request.options.dimensions).text);
    if (block.text[0])
        fprintf(stderr, "gcnsim: assuming --block %s\n", block.text);
    for (size_t i = 0; i < run->arguments.count; i++) {
        const struct argument *argument = &run->arguments.items[i];
        if (argument->assumed[0])
            print_safely(stderr, "gcnsim: assuming %s = %s\n", argument_name(argument).text,
                         argument->assumed);
        if (argument->warning[0])
            print_argument_warning(argument);
    }
}

static void add_result_to_json(json_t *json, const struct run_result *result) {
    const gcnsim_report *report = result->report;
    struct run_totals totals = {0};
    add_to_totals(&totals, result);
    add_totals_to_json(json, &totals);
    free_totals(&totals);
    json_object_set_new(json, "printed", json_sized_text(report->printed, report->printed_size));
    json_object_set_new(json, "printed_errors",
                        json_sized_text(report->printed_errors, report->printed_errors_size));
}

static void print_written_buffers(FILE *stream, const struct run *run, const gcnsim_report *report) {
    bool wrote = false;
    for (size_t i = 0; i < run->arguments.count; i++) {
        const struct argument *argument = &run->arguments.items[i];
        gcnsim_range range = written_part(run->request.simulator, argument);
        if (range.begin == range.end)
            continue;
        if (!wrote && report->printed_size && report->printed[report->printed_size - 1] != '\n')
            fputc('\n', stream);
        print_part(stream, argument, range);
        wrote = true;
    }
    if (!wrote && !report->printed_size)
        fputs("gcnsim: the kernel ended, and wrote to no buffer\n", stderr);
}

static void print_results(const struct run *run, gcnsim_status status, const gcnsim_report *report) {
    FILE *stream = run->saves.use_standard_output ? stderr : stdout;
    if (report->printed_size)
        print_lines_safely(stream, report->printed, report->printed_size);
    if (has_ended(status))
        print_written_buffers(stream, run, report);
    fflush(stream);
    print_lines_safely(stderr, report->printed_errors, report->printed_errors_size);
    if (has_ended(status))
        print_approximations(stderr, "gcnsim: ", report);
}

static void warn_of_unwritten_saves(const struct run *run) {
    for (size_t i = 0; i < run->saves.count; i++) {
        struct argument *argument = &run->arguments.items[run->saves.items[i].argument->index];
        if (!argument->tracker)
            continue;
        gcnsim_range gap =
            find_unwritten_data(argument->tracker, argument->buffer.address, argument->buffer.size);
        if (gap.begin == gap.end)
            continue;
        snprintf(argument->warning, sizeof argument->warning,
                 "the saved file gets bytes %zu-%zu, which were never initialised [uninit]", gap.begin,
                 gap.end - 1);
        print_argument_warning(argument);
    }
}

static bool has_argument_warning(const struct run *run) {
    for (size_t i = 0; i < run->arguments.count; i++)
        if (run->arguments.items[i].warning[0])
            return true;
    return false;
}

static gcnsim_status launch(struct run *run, gcnsim_error *error) {
    json_t *json = run->invocation->json;
    struct run_result result;
    print_assumptions(run);
    start_progress(&run->progress, &run->request.options);
    gcnsim_status status = run_in_session(&run->session, &run->request, &result, error);
    const gcnsim_report *report = result.report;
    erase_progress(&run->progress);

    // Results are saved first, so that a closed pipe on standard output cannot lose them.
    gcnsim_status saved = GCNSIM_OK;
    if (has_ended(status))
        saved = write_saves(&run->saves, error);
    if (json)
        add_result_to_json(json, &result);
    else
        print_results(run, status, report);
    print_findings(run->invocation, &result, run->invocation->file, 0);
    if (has_ended(status))
        warn_of_unwritten_saves(run);
    print_suppressed_count(stderr, "gcnsim: ", &run->session.checking, "\n");
    if (status == GCNSIM_OK && run->session.options.checks.is_strict && has_argument_warning(run)) {
        refuse(error, "an argument has a warning, and the run is strict");
        status = GCNSIM_FINDINGS;
    }

    const gcnsim_finding *last = report->finding_count ? &report->findings[report->finding_count - 1] : NULL;
    if (status == GCNSIM_UNSUPPORTED && last && last->severity == GCNSIM_SEVERITY_ERROR)
        leave_message_to_finding(json, error);
    return saved == GCNSIM_OK ? status : saved;
}

static gcnsim_status execute(const struct invocation *invocation, gcnsim_error *error) {
    if (is_shader_file(invocation->file))
        return run_stage_command(invocation, error);
    if (option_value(invocation, "--robust"))
        return refuse(error, "--robust is for GLSL and SPIR-V");
    for (size_t i = 0; i < invocation->option_count; i++)
        if (is_stage_option(invocation->options[i].name))
            return run_stage_command(invocation, error);
    struct run run = {.invocation = invocation};
    gcnsim_status status = prepare(&run, error);
    if (status == GCNSIM_OK)
        status = launch(&run, error);
    status = finish_session(&run.session, status, invocation->json, error);
    free_saves(&run.saves);
    free_arguments(&run.arguments);
    gcnsim_simulator_destroy(run.request.simulator);
    gcnsim_code_object_close(run.object);
    return status;
}

static const struct command_option options[] = {LAUNCH_OPTIONS, SESSION_OPTIONS, INPUT_OPTIONS,
                                                JSON_OPTION,    STAGE_OPTIONS,   {0}};

const struct command run_command = {
    .name = "run",
    .summary = "launch a kernel, or run a shader",
    .usage = "FILE [options]",
    .options = options,
    .details =
        "SPEC (types: " TYPE_NAMES "; counts may end in K, M or G):\n"
        "  u32:7  f32:2.5  7      a scalar; a bare number takes its type from the metadata\n"
        "  bytes:0a0b0c0d         a struct or a vector by value, in memory order\n"
        "  @data.npy  @data.bin   a buffer from a file\n"
        "  @x.csv  f32:@x.txt     numbers as text (.csv, .tsv, .txt), in the argument's type or this one\n"
        "  zeros:f32:64  iota:u32:64  random:f32:1M  fill:f32:64:1.5  list:i32:3,1,2\n"
        "                         a generated buffer: type, count, values\n"
        "  undefined:f32:64       a buffer that was never written, as from hipMalloc\n"
        "  local:1024             a local pointer with this many bytes\n"
        "  null                   a null pointer\n"
        "  image:@wall.png  image:rgba32f:4,4:@texels.bin  image:srgba8:64,64:mips:random\n"
        "                         an image: a picture, or format, size and texels\n"
        "  sampler:linear,clamp,normalized\n"
        "                         a sampler; also nearest, repeat, mirror, border, unnormalized\n"
        "Arguments that are not given get defaults, which the run names on standard error.\n"
        "\n"
        "Exit status: 0 the kernel ended; 1 it faulted, trapped, reached the step limit or failed a check;\n"
        "2 bad usage or a bad input file; 3 valid code that gcnsim cannot execute.\n"
        "\n"
        "Examples:\n"
        "  gcnsim kernel.hsaco --grid 64\n"
        "  gcnsim saxpy.cl --grid 1024 --arg x=@x.npy --arg y=fill:f32:1024:1 --arg a=2.5 --save y=y.npy\n"
        "  gcnsim matmul.cl --target gfx803 -DTILE=8 --grid 64,64 --json\n"
        "  gcnsim scale.comp --groups 4 --arg values=iota:f32:256 --arg gain=2.5\n"
        "  gcnsim blur.ll --stage compute --grid 64 --given s0=buffer:zeros:f32:64 --save s0=out.npy\n",
    .execute = execute,
};
