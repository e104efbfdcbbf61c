// Finds the instruction that last wrote a wrong value. Observing is slow, so only a failed case is run again.
#include "host/base/text.h"
#include "host/report/findings.h"
#include "test/cases/run.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_INSTRUCTIONS = 2000000, MOST_SITES = 16 };

struct writer {
    struct position position;
    uint64_t pc;
    bool was_masked; // it names the register, but the lane was off
    char text[256];
};

struct watch {
    const struct test_run *rerun;
    const struct failure *failures;
    size_t count;
    struct writer writers[MOST_SITES];
};

static bool names_register(const gcnsim_step *step, gcnsim_register reg) {
    for (const gcnsim_register *write = step->writes; write < step->writes + step->write_count; write++)
        if (write->file == reg.file && reg.first >= write->first && reg.first < write->first + write->count)
            return true;
    return false;
}

static const gcnsim_access *find_store(const gcnsim_step *step, const struct site *site) {
    gcnsim_space space = site->kind == SITE_LDS ? GCNSIM_SPACE_LDS : GCNSIM_SPACE_GLOBAL;
    for (size_t i = step->access_count; i--;) {
        const gcnsim_access *access = &step->accesses[i];
        if (access->is_write && !access->is_dropped && access->space == space &&
            site->address - access->address < access->size)
            return access;
    }
    return NULL;
}

static bool is_masked(const gcnsim_step *step, const struct site *site) {
    bool has_lanes = gcnsim_has_lanes(site->reg);
    bool ignores_exec = !gcnsim_lists_exec(step->reads, step->read_count);
    return has_lanes && !ignores_exec && !(step->exec >> site->lane & 1);
}

static void watch_step(const gcnsim_step *step, void *context) {
    struct watch *watch = context;
    for (size_t i = 0; i < watch->count; i++) {
        const struct site *site = &watch->failures[i].site;
        struct writer *writer = &watch->writers[i];
        bool is_register = site->kind == SITE_REGISTER;
        const gcnsim_access *store = is_register || site->kind == SITE_NONE ? NULL : find_store(step, site);
        if (!store && !(is_register && names_register(step, site->reg)))
            continue;
        bool was_masked = is_register && is_masked(step, site);
        if (was_masked && writer->position.step && !writer->was_masked)
            continue;
        const uint32_t *group = step->workgroup;
        writer->position = (struct position){watch->rerun->launch,
                                             {group[0], group[1], group[2]},
                                             step->wave_index,
                                             step->number,
                                             store ? store->lane : site->lane};
        writer->pc = step->pc;
        writer->was_masked = was_masked;
        snprintf(writer->text, sizeof writer->text, "%s", step->text);
    }
}

static void describe(FILE *stream, const struct test_run *run, const struct failure *failure,
                     const struct writer *writer) {
    const struct position *at = &writer->position;
    print_safely(stream, "%s", failure->site_name);
    if (!at->step) {
        fputs(" was not written by any instruction\n", stream);
        return;
    }
    fputs(writer->was_masked ? " was not written; EXEC left it out" : " was last written", stream);
    gcnsim_location location = gcnsim_locate(run->request.object, writer->pc);
    if (location.file && location.line)
        print_safely(stream, " at %s:%u", as_user_named(location.file), location.line);
    fputc('\n', stream);
    print_safely(stream, "  %s\n", writer->text);
    fputs("  ", stream);
    if (run->launch > 1)
        fprintf(stream, "launch %u, ", at->launch + 1);
    if (run->test->kind != &wave_case)
        fprintf(stream, "workgroup (%u,%u,%u), wave %u, ", at->workgroup[0], at->workgroup[1],
                at->workgroup[2], at->wave);
    if (failure->site.kind != SITE_REGISTER)
        fprintf(stream, "lane %u, ", at->lane);
    fprintf(stream, "step %" PRIu64 "\n", at->step);
}

// With several threads, the second run may go another way.
static bool fails_the_same_way(const struct test_result *one, const struct test_result *other, size_t index) {
    return index < other->failures.count && one->failures.items[index].values &&
           json_equal(one->failures.items[index].values, other->failures.items[index].values);
}

void find_origins(struct test_run *run) {
    struct test_result *result = &run->result;
    struct test_run rerun = {.test = run->test,
                             .target = run->target,
                             .options = run->options,

                             .is_rerun = true};
    struct watch watch = {.rerun = &rerun, .failures = result->failures.items};
    for (size_t i = 0; i < result->failures.count && i < MOST_SITES; i++)
        if (result->failures.items[i].site.kind != SITE_NONE)
            watch.count = i + 1;
    if (!watch.count || result->totals.wave_instructions > MOST_INSTRUCTIONS)
        return;
    gcnsim_simulator *simulator;
    gcnsim_error error;
    bool has_failed =
        gcnsim_simulator_create(&simulator, &error) ||
        gcnsim_observe(simulator, &(gcnsim_observer){.after = watch_step, .context = &watch}, &error) ||
        run_case(&rerun, simulator) == GCNSIM_ERROR;
    if (has_failed && result->status != GCNSIM_ERROR) {
        FILE *text = open_text_stream(&result->notes, NULL);
        fputs("note: the search for the last writer ran out of memory\n", text);
        fclose(text);
    }
    for (size_t i = 0; i < watch.count; i++) {
        struct failure *failure = &result->failures.items[i];
        if (failure->site.kind == SITE_NONE || !fails_the_same_way(result, &rerun.result, i))
            continue;
        FILE *text = open_text_stream(&failure->origin, NULL);
        failure->position = watch.writers[i].position;
        describe(text, run, failure, &watch.writers[i]);
        fclose(text);
    }
    gcnsim_simulator_destroy(simulator);
    free_test_run(&rerun);
}
