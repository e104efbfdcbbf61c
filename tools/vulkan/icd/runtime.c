// Runs a Vulkan program's dispatches in the process's session, and reports how they ended.
#include "vulkan/icd/icd.h"

#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/data/unwritten.h"
#include "host/report/findings.h"
#include "host/session/process.h"

#include <errno.h>
#include <gcnsim/runtime.h>
#include <inttypes.h>
#include <pthread.h>
#include <string.h>

// The code that the driver last had at an address.
struct loaded_shader {
    uint64_t address;
    char *name;
    void *bytes;
    size_t size;
    gcnsim_code_object *object;
};

static struct process process;
static struct radv radv;
static bool is_usable;
static LIST(struct loaded_shader) shaders;
static LIST(gcnsim_code_object *) replaced; // a trace or a profile still needs them

static const char *device_target(void) {
    return process.settings.target ? process.settings.target : "gfx900";
}

static void retire(gcnsim_simulator *simulator, const struct loaded_shader *shader) {
    free(shader->name);
    free(shader->bytes);
    forget_findings(&process, shader->object);
    if (process.has_files) {
        LIST_PUSH(replaced, shader->object);
        return;
    }
    gcnsim_unload(simulator, shader->object);
    gcnsim_code_object_close(shader->object);
}

static gcnsim_status load_shader(const struct command_processor *processor, const char *name,
                                 const gcnsim_code_object **object, gcnsim_error *error) {
    uint64_t address = gcnsim_driver_code_address(&processor->registers, GCNSIM_STAGE_COMPUTE);
    gcnsim_buffer memory;
    if (!gcnsim_find_memory(processor->simulator, address, &memory)) {
        refuse(error, "the shader's address, 0x%" PRIx64 ", is in no buffer; was its pipeline destroyed?",
               address);
        return GCNSIM_FAULT;
    }
    const gcnsim_driver_code code = {device_target(), name, (char *)memory.data + (address - memory.address),
                                     .size = memory.size - (address - memory.address)};
    size_t index = 0;
    while (index < shaders.count && shaders.items[index].address != address)
        index++;
    if (index < shaders.count) {
        const struct loaded_shader *old = &shaders.items[index];
        *object = old->object;
        if (old->size <= code.size && !strcmp(old->name, name) && !memcmp(old->bytes, code.bytes, old->size))
            return GCNSIM_OK;
        retire(processor->simulator, old);
        shaders.items[index] = shaders.items[--shaders.count];
    }
    struct loaded_shader shader = {address, .size = gcnsim_driver_code_size(&code)};
    TRY(gcnsim_code_object_from_driver(&code, &shader.object, error));
    shader.name = copy_text(name);
    shader.bytes = memcpy(allocate(shader.size, 1), code.bytes, shader.size);
    LIST_PUSH(shaders, shader);
    *object = shader.object;
    return GCNSIM_OK;
}

static void print_findings(const struct run_result *result, const struct markers *markers) {
    const gcnsim_report *report = result->report;
    for (size_t i = 0; i < report->finding_count; i++) {
        const gcnsim_finding *finding = &report->findings[i];
        bool is_stop = !has_ended(result->status) && i + 1 == report->finding_count;
        if (!should_print_finding(&process, result->object, finding, is_stop))
            continue;
        print_finding(stderr, result->object, program_invocation_name, finding);
        print_safely(stderr, "  in launch %llu, of %s\n", process.launches,
                     markers->is_program_dispatch ? report->name
                                                  : "the driver's own shader for a copy, a fill or a query");
        if (finding->buffer && markers->is_program_dispatch)
            print_bindings(markers, finding->buffer);
        print_launch_view_command(&process, finding);
    }
}

static gcnsim_status launch(const struct run_request *request, const struct markers *markers,
                            gcnsim_error *error) {
    struct run_result result;
    TRY(begin_launch(&process, request, error));
    run_in_process(&process, request, &result, error);
    print_findings(&result, markers);
    end_process_if_interrupted(&process);
    if (result.status != GCNSIM_ERROR && result.report->finding_count)
        *error = (gcnsim_error){""};
    return has_ended(result.status) ? GCNSIM_OK : result.status;
}

static gcnsim_status run_dispatch(struct command_processor *processor, const struct pm4_dispatch *dispatch,
                                  gcnsim_error *error) {
    struct markers markers;
    // The driver's own shaders may rely on the range checks of hardware.
    struct pipeline_facts pipeline = {"driver", .is_robust = true};
    if (read_markers(&markers)) {
        pipeline = describe_pipeline(&markers);
        processor->invocations += (uint64_t)dispatch->grid[0] * dispatch->grid[1] * dispatch->grid[2];
    }
    gcnsim_shader shader;
    gcnsim_binding user_data;
    struct run_request request = {RUN_COMPUTE, processor->simulator, .options = process.settings.launch,
                                  .shader = &shader};
    TRY(load_shader(processor, pipeline.name, &request.object, error));
    TRY(gcnsim_shader_from_driver(request.object, GCNSIM_STAGE_COMPUTE, &processor->registers, &shader,
                                  &user_data, error));
    shader.must_stay_in_range = !pipeline.is_robust;
    memcpy(shader.first_workgroup, dispatch->first_workgroup, sizeof shader.first_workgroup);
    request.options.dimensions = 3;
    memcpy(request.options.grid, dispatch->grid, sizeof dispatch->grid);
    return launch(&request, &markers, error);
}

// The driver makes large copies with a shader, which the uninit check watches like any other.
static void check_copy(struct command_processor *processor, uint64_t to, uint64_t from, uint32_t size) {
    if (!locate_memory(to).is_host_visible)
        return;
    gcnsim_range gap = find_unwritten_data(processor->simulator, from, size);
    if (gap.begin == gap.end)
        return;
    struct memory_place source = locate_memory(from);
    char *message = format_text("a copy to host-visible memory takes bytes %" PRIu64 "-%" PRIu64
                                " of %s, which were never "
                                "initialised; write or fill them first, or copy less",
                                source.offset + gap.begin, source.offset + gap.end - 1, source.label);
    gcnsim_finding_site site = {"uninit", "copied-to-host", "driver", "driver", {0}};
    report_call_finding(&process, processor->simulator, &site, GCNSIM_SEVERITY_WARNING, message);
    free(message);
}

// A launch that was stopped has been reported by its finding.
static void report(gcnsim_status status, const gcnsim_error *error) {
    if (*error->message)
        report_failure(&process, status, error);
}

static gcnsim_status create_device(gcnsim_error *error) {
    struct kernel_options options = {.callbacks = {.dispatch = run_dispatch, .copy = check_copy},
                                     .report_failure = report};
    TRY(start_process(&process, error));
    process.shared->vulkan_processes++;
    if (process.settings.save_path)
        return refuse(error,
                      "--save-test is for HIP programs; to test a shader, name its file in a test file");
    TRY(gcnsim_simulator_create(&options.simulator, error));
    options.target = device_target();
    return load_radv(&options, &radv, error);
}

static void start_once(void) {
    gcnsim_error error;
    gcnsim_status status = create_device(&error);
    is_usable = status == GCNSIM_OK;
    if (!is_usable)
        report_failure(&process, status, &error);
}

const struct radv *start_runtime(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_once);
    return is_usable ? &radv : NULL;
}

static void finish(void) {
    finish_process(&process);
}

__attribute__((destructor)) static void end_runtime(void) {
    if (is_usable)
        stop_kernel(finish);
}
