#include "test/suite.h"

#include "host/base/failure.h"
#include "host/base/interruption.h"
#include "host/base/text.h"

#include <stdlib.h>
#include <string.h>

static struct test_run *add_entry(struct suite *suite, const char *path) {
    LIST_PUSH(suite->entries, ((struct suite_entry){.path = path, .run.options = &suite->options}));
    return &suite->entries.items[suite->entries.count - 1].run;
}

// A case's name and one of its targets, spelt as listed, stand for one test: 'rerun' and the viewer rely on
// that.
static bool names_one_test(const struct selection *selection, const struct test_case *test) {
    for (size_t i = 0; selection->case_name && selection->target && i < target_count(test); i++)
        if (target_at(test, i) && !strcasecmp(target_at(test, i), selection->target))
            return true;
    return false;
}

static void select_case(struct suite *suite, const struct test_case *test,
                        const struct selection *selection) {
    if ((selection->filter && !strcasestr(test->name, selection->filter)) ||
        (selection->case_name && strcmp(test->name, selection->case_name) != 0))
        return;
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
        struct test_run *run = add_entry(suite, test->node->path);
        run->test = test;
        run->target = target ? target : selection->target;
    }
}

// A file that cannot be loaded is reported whatever the selection, since it may hold what was asked for.
static void load_file(struct suite *suite, size_t index, const struct selection *selection) {
    struct test_file *file = &suite->files[index];
    gcnsim_error error;
    if (load_test_file(suite->paths.items[index], file, &error) != GCNSIM_OK) {
        free_test_file(file);
        add_entry(suite, suite->paths.items[index])->result =
            (struct test_result){.status = GCNSIM_ERROR, .message = copy_text(error.message)};
    }
    for (size_t i = 0; i < file->case_count; i++)
        select_case(suite, &file->cases[i], selection);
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
    suite->options.code = &suite->code;
    TRY(find_test_files(paths, &suite->paths, error));
    if (!suite->paths.count)
        return refuse(error, "no tests: no file below '%s'%s has a name that ends in .test.yaml", *paths,
                      paths[1] ? " or the other folders" : "");
    suite->files = allocate(suite->paths.count, sizeof *suite->files);
    for (size_t i = 0; i < suite->paths.count; i++)
        load_file(suite, i, selection);
    return suite->selected_count || suite->entries.count ? GCNSIM_OK
                                                         : refuse_selection(suite, selection, error);
}

// An error after an interruption most likely comes from a compiler that the signal ended.
static void blame_interruption(struct test_result *result) {
    free(result->message);
    result->status = GCNSIM_INTERRUPTED;
    result->message = copy_text("the test was interrupted before its code ran");
}

static void run_entry(struct suite *suite, struct test_run *run) {
    gcnsim_simulator *simulator = NULL;
    gcnsim_error error;
    gcnsim_status status = gcnsim_simulator_create(&simulator, &error);
    if (status == GCNSIM_OK)
        status = attach_session(suite->options.session, simulator, run->test->name, &error);
    if (status == GCNSIM_OK)
        run_case(run, simulator);
    else
        run->result = (struct test_result){.status = status, .message = copy_text(error.message)};
    if (run->result.status == GCNSIM_ERROR && was_interrupted())
        blame_interruption(&run->result);
    gcnsim_simulator_destroy(simulator);
    release_test_run(run);
    find_origins(run);
    if (status == GCNSIM_OK)
        trace_verdict(run);
}

struct job_queue {
    struct suite *suite;
    pthread_mutex_t lock;
    size_t started, reported;
    entry_callback *finished;
    void *context;
};

static void *work(void *context) {
    struct job_queue *queue = context;
    struct suite *suite = queue->suite;
    pthread_mutex_lock(&queue->lock);
    while (queue->started < suite->entries.count && !was_interrupted()) {
        struct suite_entry *entry = &suite->entries.items[queue->started++];
        pthread_mutex_unlock(&queue->lock);
        if (entry->run.test)
            run_entry(suite, &entry->run);
        pthread_mutex_lock(&queue->lock);
        entry->is_done = true;
        while (queue->reported < suite->entries.count && suite->entries.items[queue->reported].is_done)
            queue->finished(queue->context, &suite->entries.items[queue->reported++]);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

void run_suite(struct suite *suite, unsigned jobs, entry_callback *finished, void *context) {
    struct job_queue queue = {suite, PTHREAD_MUTEX_INITIALIZER, .finished = finished, .context = context};
    if (suite->options.session->recorder)
        jobs = 1;
    pthread_t *threads = allocate(jobs, sizeof *threads);
    size_t count = 0;
    // If the host refuses a thread, the others do its share.
    while (count + 1 < jobs && count + 1 < suite->entries.count &&
           pthread_create(&threads[count], NULL, work, &queue) == 0)
        count++;
    work(&queue);
    while (count)
        pthread_join(threads[--count], NULL);
    free(threads);
    for (; suite->entries.count > queue.started; suite->unstarted_count++) {
        struct test_run *run = &suite->entries.items[--suite->entries.count].run;
        if (!run->test)
            continue;
        run->result = (struct test_result){.status = GCNSIM_ERROR,
                                           .message = copy_text("interrupted, so it did not run")};
        snprintf(run->result.target, sizeof run->result.target, "%s", run->target ? run->target : "");
    }
}

void free_suite(struct suite *suite) {
    for (size_t i = 0; i < suite->entries.count + suite->unstarted_count; i++)
        free_test_run(&suite->entries.items[i].run);
    free(suite->entries.items);
    free_code_store(&suite->code);
    for (size_t i = 0; suite->files && i < suite->paths.count; i++)
        free_test_file(&suite->files[i]);
    free(suite->files);
    free_words(&suite->paths);
}
