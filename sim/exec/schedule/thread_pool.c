#include "sim/exec/schedule/thread_pool.h"

#include "sim/exec/schedule/translation_cache.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

struct pool_thread {
    struct pool_thread *next;
    struct thread_pool *pool;
    pthread_t id;
};

struct thread_pool {
    struct translation_cache cache;
    pid_t process;
    struct pool_thread *threads;
    unsigned thread_count;

    pthread_mutex_t lock; // guards the rest
    pthread_cond_t job_posted, job_done;
    thread_job *job;
    void *context;
    uint64_t job_number;
    unsigned max_threads, joined, working;
    bool is_stopping;
};

static void *run_jobs(void *argument) {
    struct pool_thread *thread = argument;
    struct thread_pool *pool = thread->pool;
    uint64_t last_job = 0;
    pthread_mutex_lock(&pool->lock);
    while (!pool->is_stopping) {
        if (pool->joined >= pool->max_threads || pool->job_number == last_job) {
            pthread_cond_wait(&pool->job_posted, &pool->lock);
            continue;
        }
        last_job = pool->job_number;
        unsigned index = pool->joined++;
        pool->working++;
        pthread_mutex_unlock(&pool->lock);
        pool->job(pool->context, index);
        pthread_mutex_lock(&pool->lock);
        if (--pool->working == 0)
            pthread_cond_signal(&pool->job_done);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void free_threads(struct thread_pool *pool) {
    while (pool->threads) {
        struct pool_thread *thread = pool->threads;
        pool->threads = thread->next;
        free(thread);
    }
    pool->thread_count = 0;
}

// A forked child inherits none of the threads, so it starts with an empty pool. This also initialises a new
// one.
static void reset_after_fork(struct thread_pool *pool) {
    if (pool->process == getpid())
        return;
    free_threads(pool);
    pool->process = getpid();
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->job_posted, NULL);
    pthread_cond_init(&pool->job_done, NULL);
}

struct thread_pool *thread_pool_create(void) {
    return calloc(1, sizeof(struct thread_pool));
}

struct translation_cache *translations_of(struct thread_pool *pool) {
    return &pool->cache;
}

void thread_pool_destroy(struct thread_pool *pool) {
    if (!pool)
        return;
    reset_after_fork(pool);
    pthread_mutex_lock(&pool->lock);
    pool->is_stopping = true;
    pthread_cond_broadcast(&pool->job_posted);
    pthread_mutex_unlock(&pool->lock);
    for (struct pool_thread *thread = pool->threads; thread; thread = thread->next)
        pthread_join(thread->id, NULL);
    free_threads(pool);
    translation_cache_clear(&pool->cache);
    pthread_cond_destroy(&pool->job_posted);
    pthread_cond_destroy(&pool->job_done);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

// Linux may leave a new thread on its creator's core for several milliseconds, which is much of a short run.
// Barring it from that core for a moment moves it at once. If any call fails, it just stays.
static void move_off_this_core(pthread_t thread) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    cpu_set_t others = allowed;
    CPU_CLR((size_t)sched_getcpu(), &others);
    if (pthread_setaffinity_np(thread, sizeof others, &others) == 0)
        pthread_setaffinity_np(thread, sizeof allowed, &allowed);
}

// The new thread blocks all signals, so that they go to the program's own threads.
static bool add_thread(struct thread_pool *pool) {
    struct pool_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return false;
    *thread = (struct pool_thread){.next = pool->threads, .pool = pool};
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool has_started = !pthread_create(&thread->id, NULL, run_jobs, thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!has_started) {
        free(thread);
        return false;
    }
    move_off_this_core(thread->id);
    pool->threads = thread;
    pool->thread_count++;
    return true;
}

static void post_job(struct thread_pool *pool, unsigned count, thread_job *job, void *context) {
    pthread_mutex_lock(&pool->lock);
    pool->job = job;
    pool->context = context;
    pool->job_number++;
    pool->max_threads = count;
    pool->joined = 1;
    pthread_cond_broadcast(&pool->job_posted);
    pthread_mutex_unlock(&pool->lock);
}

// Returns false if no thread has finished within a fraction of a second.
static bool wait_briefly(struct thread_pool *pool) {
    enum { NANOSECONDS_PER_SECOND = 1000000000, PATIENCE = NANOSECONDS_PER_SECOND / 5 };
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    end.tv_sec += (end.tv_nsec + PATIENCE) / NANOSECONDS_PER_SECOND;
    end.tv_nsec = (end.tv_nsec + PATIENCE) % NANOSECONDS_PER_SECOND;
    return pthread_cond_clockwait(&pool->job_done, &pool->lock, CLOCK_MONOTONIC, &end) == 0;
}

static unsigned close_job(struct thread_pool *pool, void (*while_waiting)(void *context)) {
    pthread_mutex_lock(&pool->lock);
    pool->max_threads = 0;
    while (pool->working) {
        if (wait_briefly(pool))
            continue;
        pthread_mutex_unlock(&pool->lock);
        while_waiting(pool->context);
        pthread_mutex_lock(&pool->lock);
    }
    unsigned joined = pool->joined;
    pthread_mutex_unlock(&pool->lock);
    return joined;
}

// If the host refuses more threads, fewer do the work.
unsigned thread_pool_run(struct thread_pool *pool, unsigned count, thread_job *job,
                         void (*while_waiting)(void *context), void *context) {
    if (count > 1) {
        reset_after_fork(pool);
        while (pool->thread_count < count - 1 && add_thread(pool))
            continue;
        post_job(pool, count, job, context);
    }
    job(context, 0);
    return count > 1 ? close_job(pool, while_waiting) : 1;
}
