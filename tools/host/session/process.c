#include "host/session/process.h"

#include "host/base/failure.h"
#include "host/base/interruption.h"
#include "host/base/text.h"
#include "host/report/findings.h"
#include "host/report/view_command.h"
#include "host/session/journal.h"

#include <gcnsim/runtime.h>
#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum { TIMES_PRINTED = 1, TIMES_STOP_PRINTED = 5 };

// Guards the fields from `reporter` on, since a runtime's other threads go on while one runs a launch.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static json_t *own_command(void) {
    json_t *words = json_array();
    FILE *file = fopen("/proc/self/cmdline", "re");
    char *word = NULL;
    for (size_t size = 0; file && getdelim(&word, &size, '\0', file) > 0;)
        json_array_append_new(words, json_text(word));
    free(word);
    if (file)
        fclose(file);
    return words;
}

static void send_line(struct process *process, const char *key, json_t *value) {
    gcnsim_error error;
    if (!process->settings.journal_path) {
        json_decref(value);
    } else if (value && write_to_journal(process->settings.journal_path, key, value, &error)) {
        process->shared->met_error = true;
        print_safely(stderr, "gcnsim: error: %s\n", error.message);
    }
}

static void begin_reporting(struct process *process) {
    pthread_mutex_lock(&lock);
    if (process->reporter == getpid())
        return;
    process->reporter = getpid();
    process->status = GCNSIM_OK;
    process->lacked_call = false;
    json_decref(process->reported);
    process->reported = must_exist(json_object());
    send_line(process, "command", own_command());
}

static void end_reporting(void) {
    pthread_mutex_unlock(&lock);
}

static void record_status(struct process *process, gcnsim_status status) {
    process->status = worse_status(process->status, status);
    if (status == GCNSIM_UNSUPPORTED)
        process->shared->met_unsupported_code = true;
    else if (status == GCNSIM_ERROR)
        process->shared->met_error = true;
    else if (status != GCNSIM_OK)
        process->shared->met_failing_finding = true;
}

// Takes ownership of `key` and `finding`. Returns false if one with that key has been recorded before.
static bool record_finding(struct process *process, char *key, json_t *finding, gcnsim_status status) {
    begin_reporting(process);
    record_status(process, status);
    bool is_new = !json_object_get(process->reported, key);
    json_object_set_new_nocheck(process->reported, key, json_true());
    json_object_set_new(finding, "status", json_string(gcnsim_status_name(status)));
    if (is_new)
        send_line(process, "finding", json_incref(finding));
    end_reporting();
    json_decref(finding);
    free(key);
    return is_new;
}

static json_t *plain_finding(const char *check, const char *rule, gcnsim_severity severity,
                             const char *message) {
    return json_pack("{s:s, s:s, s:s, s:o}", "check", check, "rule", rule, "severity",
                     severity_name(severity), "message", json_text(message));
}

// glibc lets a handler call exit again. It then runs the remaining handlers, and uses the new status.
static void end_process(int code, void *context) {
    struct process *process = context;
    if (process->reporter != getpid())
        return;
    if (!code && process->lacked_call && !process->status)
        report_failure(
            process, GCNSIM_UNSUPPORTED,
            &(gcnsim_error){"the program would exit with 0, but made a call that is not implemented"});
    send_line(process, "end", json_pack("{s:I}", "launches", (json_int_t)process->launches));
    if (!code && process->status)
        exit(exit_code(process->status));
}

gcnsim_status start_process(struct process *process, gcnsim_error *error) {
    process->shared = &process->own_results;
    gcnsim_status status = open_shared_results(&process->settings, &process->shared, error);
    begin_reporting(process);
    end_reporting();
    on_exit(end_process, process);
    return status;
}

const char *numbered_path(const char *path, unsigned number) {
    if (!path || number == 1)
        return path;
    bool is_descriptor = starts_with(path, "/proc/");
    return is_descriptor || !strcmp(path, "/dev/null") ? "/dev/null" : format_text("%s.%u", path, number);
}

// A forked child starts a new session, so that its profile has none of its parent's counts.
static gcnsim_status start_own_session(struct process *process, gcnsim_simulator *simulator,
                                       gcnsim_error *error) {
    struct session *session = &process->session;
    process->last_launcher = getpid();
    process->number = ++process->shared->launching_processes;
    free_checking(&session->checking);
    *session = (struct session){.options = process->settings.session};
    process->pending_trace = session->options.trace.path;
    session->options.trace.path = NULL;
    struct profile_options *profile = &session->options.profile;
    process->has_files = profile->callgrind_path || profile->lcov_path;
    profile->callgrind_path = numbered_path(profile->callgrind_path, process->number);
    profile->lcov_path = numbered_path(profile->lcov_path, process->number);
    TRY(start_session(session, error));
    return attach_session(session, simulator, NULL, error);
}

static bool has_name(const struct run_request *request, const char *name) {
    return request->kernel ? gcnsim_kernel_has_name(request->kernel, name)
                           : !strcmp(request->shader->name, name);
}

// A process with no launch to record leaves the trace's file alone.
static gcnsim_status start_trace_if_due(struct process *process, const struct run_request *request,
                                        gcnsim_error *error) {
    struct trace_options *trace = &process->session.options.trace;
    if (!process->pending_trace || (trace->kernel && !has_name(request, trace->kernel)))
        return GCNSIM_OK;
    process->has_files = true;
    unsigned number = ++process->shared->tracing_processes;
    trace->path = numbered_path(process->pending_trace, trace->kernel ? number : process->number);
    process->pending_trace = NULL;
    TRY(start_tracing(trace, &process->session.recorder, error));
    return gcnsim_record(process->session.recorder, request->simulator, NULL, error);
}

gcnsim_status begin_launch(struct process *process, const struct run_request *request, gcnsim_error *error) {
    if (process->last_launcher != getpid())
        TRY(start_own_session(process, request->simulator, error));
    TRY(start_trace_if_due(process, request, error));
    process->launches++;
    process->shared->launches++;
    return GCNSIM_OK;
}

// The status is recorded before anything is printed, since printing to a closed pipe ends the process.
void report_failure(struct process *process, gcnsim_status status, const gcnsim_error *error) {
    const char *name = gcnsim_status_name(status);
    record_finding(process, copy_text(error->message),
                   plain_finding("runtime", name, GCNSIM_SEVERITY_ERROR, error->message), status);
    print_safely(stderr, "gcnsim: %s: %s\n", name, error->message);
}

void report_missing_call(struct process *process, const char *name) {
    char *message = format_text("%s is not implemented", name);
    bool is_new =
        record_finding(process, copy_text(name),
                       plain_finding("runtime", "missing-call", GCNSIM_SEVERITY_WARNING, message), GCNSIM_OK);
    process->lacked_call = process->shared->met_missing_call = true;
    if (is_new)
        print_safely(stderr, "gcnsim: warning: %s\n", message);
    free(message);
}

// Returns SIZE_MAX if there is none.
static size_t find_suppression(const struct process *process, const gcnsim_finding_site *site,
                               bool needs_check) {
    const struct suppressions *suppressions = &process->session.checking.suppressions;
    for (size_t i = 0; i < suppressions->patterns.count; i++) {
        const gcnsim_suppression *pattern = &suppressions->patterns.items[i];
        bool names_check = pattern->check && !strcmp(pattern->check, site->check);
        if ((names_check || !needs_check) && gcnsim_suppression_matches(pattern, site))
            return i;
    }
    return SIZE_MAX;
}

static bool fails(const struct process *process, gcnsim_severity severity) {
    return severity == GCNSIM_SEVERITY_ERROR || process->settings.session.checks.is_strict;
}

bool report_call_finding(struct process *process, gcnsim_simulator *simulator,
                         const gcnsim_finding_site *site, gcnsim_severity severity, const char *message) {
    gcnsim_error error;
    if (process->last_launcher != getpid() && start_own_session(process, simulator, &error)) {
        report_failure(process, GCNSIM_ERROR, &error);
        return false;
    }
    size_t suppression = find_suppression(process, site, false);
    send_line(process, "tally", tally_of_finding(&process->session.checking, site, severity, suppression));
    if (suppression != SIZE_MAX)
        return false;
    json_t *finding = plain_finding(site->check, site->rule, severity, message);
    if (*site->kernel)
        json_object_set_new(finding, "kernel", json_text(site->kernel));
    if (site->location.file) {
        json_object_set_new(finding, "file", json_text(as_user_named(site->location.file)));
        json_object_set_new(finding, "line", json_integer(site->location.line));
    }
    if (!record_finding(process, copy_text(message), finding,
                        fails(process, severity) ? GCNSIM_FINDINGS : GCNSIM_OK))
        return false;
    if (site->location.file)
        print_safely(stderr, "%s:%u: ", as_user_named(site->location.file), site->location.line);
    else
        fputs("gcnsim: ", stderr);
    print_safely(stderr, "%s: %s [%s]\n", severity_name(severity), message, site->check);
    return true;
}

// A test may trap on purpose. Only a suppression that names the check accepts that, so that one for all the
// findings of a kernel does not hide its failed assertions.
static bool accept_trap(struct process *process, const struct run_request *request,
                        const gcnsim_report *report) {
    const gcnsim_finding *trap = &report->findings[report->finding_count - 1];
    const char *symbol = request->kernel ? gcnsim_kernel_describe(request->kernel)->name : report->name;
    gcnsim_finding_site site = {trap->check, trap->rule, report->name, symbol,
                                gcnsim_locate(request->object, trap->pc)};
    size_t suppression = find_suppression(process, &site, true);
    send_line(process, "tally",
              tally_of_finding(&process->session.checking, &site, trap->severity, suppression));
    return suppression != SIZE_MAX;
}

// Returns whether any of the launch's findings fails it.
static bool record_findings(struct process *process, const struct run_result *result) {
    const gcnsim_report *report = result->report;
    bool has_failed = false;
    for (size_t i = 0; i + process->has_accepted_trap < report->finding_count; i++) {
        const gcnsim_finding *finding = &report->findings[i];
        bool is_stop = !has_ended(result->status) && i + 1 == report->finding_count;
        gcnsim_status status = is_stop                             ? result->status
                               : fails(process, finding->severity) ? GCNSIM_FINDINGS
                                                                   : GCNSIM_OK;
        json_t *json = finding_as_json(result->object, finding);
        json_object_set_new(json, "kernel", json_text(report->name));
        json_object_set_new(json, "launch", json_integer((json_int_t)process->launches));
        char *key = format_text("%s %s %d %" PRIx64 " %s", finding->check, finding->rule, (int)status,
                                finding->pc, report->name);
        record_finding(process, key, json, status);
        has_failed |= exit_code(status) == exit_code(GCNSIM_FINDINGS);
    }
    return has_failed;
}

gcnsim_status run_in_process(struct process *process, const struct run_request *request,
                             struct run_result *result, gcnsim_error *error) {
    struct run_request own = *request;
    own.is_tallied_by_caller = true;
    gcnsim_status status = run_in_session(&process->session, &own, result, error);
    begin_reporting(process);
    if (status == GCNSIM_UNSUPPORTED)
        record_status(process, status);
    end_reporting();
    process->has_accepted_trap = status == GCNSIM_TRAP && accept_trap(process, request, result->report);
    if (status != GCNSIM_INTERRUPTED && status != GCNSIM_ERROR)
        process->shared->failed_launches += record_findings(process, result);
    send_line(process, "tally", tally_of_run(&process->session.checking, result, NULL));
    return status;
}

bool should_print_finding(struct process *process, const gcnsim_code_object *object,
                          const gcnsim_finding *finding, bool is_stop) {
    if (is_stop && process->has_accepted_trap)
        return false;
    for (size_t i = 0; i < process->seen.count; i++) {
        struct seen_finding *old = &process->seen.items[i];
        if (old->pc == finding->pc && old->object == object && old->severity == finding->severity &&
            !strcmp(old->check, finding->check) && !strcmp(old->rule, finding->rule))
            return ++old->times <= (is_stop ? TIMES_STOP_PRINTED : TIMES_PRINTED);
    }
    LIST_PUSH(process->seen, ((struct seen_finding){object, finding->check, finding->rule, finding->pc,
                                                    finding->severity, 1}));
    return true;
}

void forget_findings(struct process *process, const gcnsim_code_object *object) {
    for (size_t i = process->seen.count; i--;)
        if (process->seen.items[i].object == object)
            process->seen.items[i] = process->seen.items[--process->seen.count];
}

// The viewer can record only the first process that launches.
void print_launch_view_command(const struct process *process, const gcnsim_finding *finding) {
    if (process->number == 1)
        print_view_command(stderr, process->settings.view_command,
                           (struct view_position){.launch = process->launches, .finding = finding});
}

// A forked child that has launched nothing must not repeat its parent's profile.
void finish_process(struct process *process) {
    gcnsim_error error;
    if (process->last_launcher != getpid())
        return;
    process->pending_trace = NULL;
    if (finish_recording(&process->session, NULL, &error))
        report_failure(process, GCNSIM_ERROR, &error);
}

void end_process_if_interrupted(struct process *process) {
    if (!was_interrupted())
        return;
    finish_process(process);
    end_if_interrupted();
}
