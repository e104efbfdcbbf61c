#include "hip/outcome.h"

#include "hip/allocation.h"
#include "hip/queue/queue.h"
#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/report/findings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool is_plain_host_memory(uint64_t address) {
    gcnsim_buffer buffer;
    unsigned char is_resident;
    return !gcnsim_find_memory(runtime.simulator, address, &buffer) &&
           !find_freed_allocation((void *)address) &&
           !mincore((void *)(address & -(uint64_t)sysconf(_SC_PAGESIZE)), 1, &is_resident);
}

static void point_out_host_pointers(const gcnsim_kernel_info *info, const gcnsim_launch_options *options) {
    for (size_t i = 0; i < info->parameter_count; i++) {
        uint64_t address = 0;
        if (info->parameters[i].kind == GCNSIM_PARAMETER_BUFFER && info->parameters[i].size == sizeof address)
            memcpy(&address, options->arguments[i].bytes, sizeof address);
        if (address && is_plain_host_memory(address))
            fprintf(stderr,
                    "  argument %zu, counting from 0, points to host memory (0x%" PRIx64
                    "), which a kernel reaches only after hipHostRegister\n",
                    i, address);
    }
}

static void print_findings(const struct symbol *symbol, const gcnsim_launch_options *options,
                           gcnsim_status status, const gcnsim_report *report) {
    const gcnsim_kernel_info *info = gcnsim_kernel_describe(symbol->kernel);
    const struct module *module = symbol->module;
    for (size_t i = 0; i < report->finding_count; i++) {
        const gcnsim_finding *finding = &report->findings[i];
        bool is_stop = !has_ended(status) && i + 1 == report->finding_count;
        if (!should_print_finding(&runtime.process, module->object, finding, is_stop))
            continue;
        print_finding(stderr, module->object, module->file, finding);
        print_safely(stderr, "  in launch %llu, of %s\n", runtime.process.launches, info->plain_name);
        print_allocation_history(finding->buffer);
        if (is_stop && status == GCNSIM_FAULT)
            point_out_host_pointers(info, options);
        if (is_stop && status == GCNSIM_LIMIT && is_another_launch_ready())
            fputs("  kernels run one at a time here, so this one cannot wait for one that was launched after "
                  "it\n",
                  stderr);
        print_launch_view_command(&runtime.process, finding);
    }
}

static void print_kernel_text(FILE *stream, const char *text, size_t size) {
    if (!size)
        return;
    fwrite(text, 1, size, stream);
    fflush(stream);
}

static hipError_t error_for(gcnsim_status status, const gcnsim_report *report) {
    switch (status) {
    case GCNSIM_FAULT: return hipErrorIllegalAddress;
    case GCNSIM_TRAP: return report->printed_errors_size ? hipErrorAssert : hipErrorLaunchFailure;
    case GCNSIM_LIMIT: return hipErrorLaunchTimeOut;
    case GCNSIM_UNSUPPORTED: return hipErrorNotSupported;
    case GCNSIM_ERROR: return hipErrorLaunchFailure;
    default: return hipSuccess;
    }
}

void report_outcome(const struct symbol *symbol, const gcnsim_launch_options *options, gcnsim_status status,
                    const gcnsim_report *report, const gcnsim_error *error) {
    print_kernel_text(stdout, report->printed, report->printed_size);
    print_kernel_text(stderr, report->printed_errors, report->printed_errors_size);
    print_findings(symbol, options, status, report);
    if (!runtime.kernel_error)
        runtime.kernel_error = error_for(status, report);
    const char *name = gcnsim_kernel_describe(symbol->kernel)->plain_name;
    if (status != GCNSIM_ERROR && (status != GCNSIM_UNSUPPORTED || report->finding_count))
        return;
    gcnsim_error cause;
    refuse(&cause, "cannot launch %s: %s", name, error->message);
    report_failure(&runtime.process, status, &cause);
}
