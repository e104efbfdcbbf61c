#include "sim/exec/schedule/thread_pool.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

struct member {
    struct member *next;
    struct thread_pool *thread_pool;
    pthread_t thread;
    struct translation_cache translation_cache;
};

struct thread_pool {
    struct translation_cache translation_cache; // the caller's
    pid_t process;
    struct member *members;
    unsigned member_count;

    pthread_mutex_t lock; // guards the rest
    pthread_cond_t job_posted, job_done;
    thread_job *job;
    void *context;
    uint64_t job_number;
    unsigned places, joined, working;
    bool is_dismissed;
};

static void *serve(void *argument) {
    struct member *member = argument;
    struct thread_pool *thread_pool = member->thread_pool;
    uint64_t last_job = 0;
    pthread_mutex_lock(&thread_pool->lock);
    while (!thread_pool->is_dismissed) {
        if (thread_pool->joined >= thread_pool->places || thread_pool->job_number == last_job) {
            pthread_cond_wait(&thread_pool->job_posted, &thread_pool->lock);
            continue;
        }
        last_job = thread_pool->job_number;
        unsigned index = thread_pool->joined++;
        thread_pool->working++;
        pthread_mutex_unlock(&thread_pool->lock);
        thread_pool->job(thread_pool->context, index, &member->translation_cache);
        pthread_mutex_lock(&thread_pool->lock);
        if (--thread_pool->working == 0)
            pthread_cond_signal(&thread_pool->job_done);
    }
    pthread_mutex_unlock(&thread_pool->lock);
    return NULL;
}

static void forget_members(struct thread_pool *thread_pool) {
    while (thread_pool->members) {
        struct member *member = thread_pool->members;
        thread_pool->members = member->next;
        translation_cache_clear(&member->translation_cache);
        free(member);
    }
    thread_pool->member_count = 0;
}

// A forked child has none of the threads, so it starts afresh.
static void belong_to_this_process(struct thread_pool *thread_pool) {
    if (thread_pool->process == getpid())
        return;
    forget_members(thread_pool);
    thread_pool->process = getpid();
    pthread_mutex_init(&thread_pool->lock, NULL);
    pthread_cond_init(&thread_pool->job_posted, NULL);
    pthread_cond_init(&thread_pool->job_done, NULL);
}

struct thread_pool *thread_pool_create(void) {
    return calloc(1, sizeof(struct thread_pool));
}

void thread_pool_destroy(struct thread_pool *thread_pool) {
    if (!thread_pool)
        return;
    belong_to_this_process(thread_pool);
    pthread_mutex_lock(&thread_pool->lock);
    thread_pool->is_dismissed = true;
    pthread_cond_broadcast(&thread_pool->job_posted);
    pthread_mutex_unlock(&thread_pool->lock);
    for (struct member *member = thread_pool->members; member; member = member->next)
        pthread_join(member->thread, NULL);
    forget_members(thread_pool);
    translation_cache_clear(&thread_pool->translation_cache);
    pthread_cond_destroy(&thread_pool->job_posted);
    pthread_cond_destroy(&thread_pool->job_done);
    pthread_mutex_destroy(&thread_pool->lock);
    free(thread_pool);
}

// The program's signals are for its own threads.
static bool add_member(struct thread_pool *thread_pool) {
    struct member *member = malloc(sizeof *member);
    if (!member)
        return false;
    *member = (struct member){.next = thread_pool->members, .thread_pool = thread_pool};
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool has_started = !pthread_create(&member->thread, NULL, serve, member);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!has_started) {
        free(member);
        return false;
    }
    thread_pool->members = member;
    thread_pool->member_count++;
    return true;
}

static void post_job(struct thread_pool *thread_pool, unsigned count, thread_job *job, void *context) {
    pthread_mutex_lock(&thread_pool->lock);
    thread_pool->job = job;
    thread_pool->context = context;
    thread_pool->job_number++;
    thread_pool->places = count;
    thread_pool->joined = 1;
    pthread_cond_broadcast(&thread_pool->job_posted);
    pthread_mutex_unlock(&thread_pool->lock);
}

static unsigned close_job(struct thread_pool *thread_pool) {
    pthread_mutex_lock(&thread_pool->lock);
    thread_pool->places = 0;
    while (thread_pool->working)
        pthread_cond_wait(&thread_pool->job_done, &thread_pool->lock);
    unsigned joined = thread_pool->joined;
    pthread_mutex_unlock(&thread_pool->lock);
    return joined;
}

// If the host refuses more threads, fewer do the work.
unsigned thread_pool_run(struct thread_pool *thread_pool, unsigned count, thread_job *job, void *context) {
    if (count > 1) {
        belong_to_this_process(thread_pool);
        while (thread_pool->member_count < count - 1 && add_member(thread_pool))
            continue;
        post_job(thread_pool, count, job, context);
    }
    job(context, 0, &thread_pool->translation_cache);
    return count > 1 ? close_job(thread_pool) : 1;
}
