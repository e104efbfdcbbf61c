#include "test/suite.h"

#include "host/base/failure.h"
#include "host/base/interruption.h"
#include "host/base/text.h"

#include <stdlib.h>
#include <string.h>

// Returns NULL without memory.
static struct suite_entry *add_entry(struct suite *suite, const char *path) {
    size_t count = suite->entry_count;
    if (!(count & (count - 1))) {
        struct suite_entry *entries = reallocarray(suite->entries, 2 * count + 1, sizeof *entries);
        if (!entries)
            return NULL;
        suite->entries = entries;
    }
    suite->entries[count] =
        (struct suite_entry){.path = path, .run = {.options = &suite->options, .code = &suite->code}};
    return &suite->entries[suite->entry_count++];
}

// A case's name and one of its targets, spelt as listed, stand for one test: 'rerun' and the viewer rely on
// that.
static bool names_one_test(const struct selection *selection, const struct test_case *test) {
    for (size_t i = 0; selection->case_name && selection->target && i < target_count(test); i++)
        if (target_at(test, i) && !strcasecmp(target_at(test, i), selection->target))
            return true;
    return false;
}

static gcnsim_status select_case(struct suite *suite, const struct test_case *test,
                                 const struct selection *selection, gcnsim_error *error) {
    if ((selection->filter && !strcasestr(test->name, selection->filter)) ||
        (selection->case_name && strcmp(test->name, selection->case_name) != 0))
        return GCNSIM_OK;
    bool is_exact = names_one_test(selection, test);
    for (size_t i = 0; i < target_count(test); i++) {
        const char *target = target_at(test, i);
        if (target && selection->target &&
            (is_exact ? strcasecmp(target, selection->target) != 0
                      : !gcnsim_targets_agree(target, selection->target)))
            continue;
        size_t number = suite->selected_count++;
        if (selection->shard_count && number % selection->shard_count + 1 != selection->shard)
            continue;
        struct suite_entry *entry = add_entry(suite, test->node->path);
        if (!entry)
            return refuse_no_memory(error);
        entry->run.test = test;
        entry->run.target = target ? target : selection->target;
    }
    return GCNSIM_OK;
}

// A file that cannot be loaded is reported whatever the selection, since it may hold what was asked for.
static gcnsim_status load_file(struct suite *suite, size_t index, const struct selection *selection,
                               gcnsim_error *error) {
    struct test_file *file = &suite->files[index];
    if (load_test_file(suite->paths.items[index], file, error) == GCNSIM_OK) {
        for (size_t i = 0; i < file->case_count; i++)
            TRY(select_case(suite, &file->cases[i], selection, error));
        return GCNSIM_OK;
    }
    free_test_file(file);
    struct suite_entry *entry = add_entry(suite, suite->paths.items[index]);
    if (!entry)
        return refuse_no_memory(error);
    entry->run.result = (struct test_result){.status = GCNSIM_ERROR, .message = strdup(error->message)};
    return GCNSIM_OK;
}

static gcnsim_status refuse_selection(const struct suite *suite, const struct selection *selection,
                                      gcnsim_error *error) {
    const struct test_case *test;
    if (suite->paths.count == 1 && selection->case_name)
        TRY(find_case(suite->files, selection->case_name, &test, error));
    refuse(error, "no tests: in %zu file%s, no case", suite->paths.count, plural(suite->paths.count));
    const char *joint = "";
    const char *conditions[][2] = {{"is called", selection->case_name},
                                   {"has in its name", selection->filter},
                                   {"lists the target", selection->target}};
    for (size_t i = 0; i < sizeof conditions / sizeof *conditions; i++) {
        if (conditions[i][1]) {
            refuse(error, "%s%s %s '%s'", error->message, joint, conditions[i][0], conditions[i][1]);
            joint = " and";
        }
    }
    return GCNSIM_ERROR;
}

gcnsim_status load_suite(struct suite *suite, char *const *paths, const struct selection *selection,
                         gcnsim_error *error) {
    TRY(find_test_files(paths, &suite->paths, error));
    if (!suite->paths.count)
        return refuse(error, "no tests: no file below '%s'%s has a name that ends in .test.yaml", *paths,
                      paths[1] ? " or the other folders" : "");
    suite->files = calloc(suite->paths.count, sizeof *suite->files);
    if (!suite->files)
        return refuse_no_memory(error);
    for (size_t i = 0; i < suite->paths.count; i++)
        TRY(load_file(suite, i, selection, error));
    return suite->selected_count || suite->entry_count ? GCNSIM_OK
                                                       : refuse_selection(suite, selection, error);
}

// Only a trace needs the title, and then the cases run one at a time.
static gcnsim_status watch_case(struct instruments *instruments, const struct test_run *run,
                                gcnsim_simulator *simulator, gcnsim_error *error) {
    if (instruments->options.trace.path)
        instruments->title = run->test->name;
    return start_instruments(instruments, simulator, error);
}

// An error after an interruption is likely a compiler that it ended.
static void blame_interruption(struct test_result *result) {
    free(result->message);
    result->status = GCNSIM_INTERRUPTED;
    result->message = strdup("the test was interrupted before its code ran");
}

static void run_entry(struct suite *suite, struct test_run *run) {
    gcnsim_simulator *simulator = NULL;
    gcnsim_error error;
    gcnsim_status status = gcnsim_simulator_create(&simulator, &error);
    if (status == GCNSIM_OK)
        status = watch_case(&suite->instruments, run, simulator, &error);
    if (status == GCNSIM_OK)
        run_case(run, simulator);
    else
        run->result = (struct test_result){.status = status, .message = strdup(error.message)};
    if (run->result.status == GCNSIM_ERROR && was_interrupted())
        blame_interruption(&run->result);
    gcnsim_simulator_destroy(simulator);
    release_test_run(run);
    find_origins(run);
}

struct crew {
    struct suite *suite;
    pthread_mutex_t lock;
    size_t started, reported;
    entry_callback *finished;
    void *context;
};

static void *work(void *context) {
    struct crew *crew = context;
    struct suite *suite = crew->suite;
    pthread_mutex_lock(&crew->lock);
    while (crew->started < suite->entry_count && !was_interrupted()) {
        struct suite_entry *entry = &suite->entries[crew->started++];
        pthread_mutex_unlock(&crew->lock);
        if (entry->run.test)
            run_entry(suite, &entry->run);
        pthread_mutex_lock(&crew->lock);
        entry->is_done = true;
        while (crew->reported < suite->entry_count && suite->entries[crew->reported].is_done)
            crew->finished(crew->context, &suite->entries[crew->reported++]);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

void run_suite(struct suite *suite, unsigned jobs, entry_callback *finished, void *context) {
    struct crew crew = {suite, PTHREAD_MUTEX_INITIALIZER, .finished = finished, .context = context};
    if (suite->instruments.options.trace.path)
        jobs = 1;
    pthread_t *threads = calloc(jobs, sizeof *threads);
    size_t count = 0;
    // If the host refuses a thread, the others do its share.
    while (threads && count + 1 < jobs && count + 1 < suite->entry_count &&
           pthread_create(&threads[count], NULL, work, &crew) == 0)
        count++;
    work(&crew);
    while (count)
        pthread_join(threads[--count], NULL);
    free(threads);
    for (; suite->entry_count > crew.started; suite->unstarted_count++) {
        struct test_run *run = &suite->entries[--suite->entry_count].run;
        if (!run->test)
            continue;
        run->result =
            (struct test_result){.status = GCNSIM_ERROR, .message = strdup("interrupted, so it did not run")};
        snprintf(run->result.target, sizeof run->result.target, "%s", run->target ? run->target : "");
    }
}

void free_suite(struct suite *suite) {
    for (size_t i = 0; i < suite->entry_count + suite->unstarted_count; i++)
        free_test_run(&suite->entries[i].run);
    free(suite->entries);
    free_code_store(&suite->code);
    for (size_t i = 0; suite->files && i < suite->paths.count; i++)
        free_test_file(&suite->files[i]);
    free(suite->files);
    free_words(&suite->paths);
}
