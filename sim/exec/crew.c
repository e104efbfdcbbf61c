#include "sim/exec/crew.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

struct member {
    struct member *next;
    struct crew *crew;
    pthread_t thread;
    struct shelf shelf;
};

struct crew {
    struct shelf shelf; // the caller's
    pid_t process;
    struct member *members;
    unsigned member_count;

    pthread_mutex_t lock; // guards the rest
    pthread_cond_t job_posted, job_done;
    crew_job *job;
    void *context;
    uint64_t job_number;
    unsigned places, joined, working;
    bool is_dismissed;
};

static void *serve(void *argument) {
    struct member *member = argument;
    struct crew *crew = member->crew;
    uint64_t last_job = 0;
    pthread_mutex_lock(&crew->lock);
    while (!crew->is_dismissed) {
        if (crew->joined >= crew->places || crew->job_number == last_job) {
            pthread_cond_wait(&crew->job_posted, &crew->lock);
            continue;
        }
        last_job = crew->job_number;
        unsigned index = crew->joined++;
        crew->working++;
        pthread_mutex_unlock(&crew->lock);
        crew->job(crew->context, index, &member->shelf);
        pthread_mutex_lock(&crew->lock);
        if (--crew->working == 0)
            pthread_cond_signal(&crew->job_done);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

static void forget_members(struct crew *crew) {
    while (crew->members) {
        struct member *member = crew->members;
        crew->members = member->next;
        shelf_clear(&member->shelf);
        free(member);
    }
    crew->member_count = 0;
}

// A forked child has none of the threads, so it starts afresh.
static void belong_to_this_process(struct crew *crew) {
    if (crew->process == getpid())
        return;
    forget_members(crew);
    crew->process = getpid();
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->job_posted, NULL);
    pthread_cond_init(&crew->job_done, NULL);
}

struct crew *crew_create(void) {
    return calloc(1, sizeof(struct crew));
}

void crew_destroy(struct crew *crew) {
    if (!crew)
        return;
    belong_to_this_process(crew);
    pthread_mutex_lock(&crew->lock);
    crew->is_dismissed = true;
    pthread_cond_broadcast(&crew->job_posted);
    pthread_mutex_unlock(&crew->lock);
    for (struct member *member = crew->members; member; member = member->next)
        pthread_join(member->thread, NULL);
    forget_members(crew);
    shelf_clear(&crew->shelf);
    pthread_cond_destroy(&crew->job_posted);
    pthread_cond_destroy(&crew->job_done);
    pthread_mutex_destroy(&crew->lock);
    free(crew);
}

// The program's signals are for its own threads.
static bool add_member(struct crew *crew) {
    struct member *member = malloc(sizeof *member);
    if (!member)
        return false;
    *member = (struct member){.next = crew->members, .crew = crew};
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool has_started = !pthread_create(&member->thread, NULL, serve, member);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!has_started) {
        free(member);
        return false;
    }
    crew->members = member;
    crew->member_count++;
    return true;
}

static void post_job(struct crew *crew, unsigned count, crew_job *job, void *context) {
    pthread_mutex_lock(&crew->lock);
    crew->job = job;
    crew->context = context;
    crew->job_number++;
    crew->places = count;
    crew->joined = 1;
    pthread_cond_broadcast(&crew->job_posted);
    pthread_mutex_unlock(&crew->lock);
}

static unsigned close_job(struct crew *crew) {
    pthread_mutex_lock(&crew->lock);
    crew->places = 0;
    while (crew->working)
        pthread_cond_wait(&crew->job_done, &crew->lock);
    unsigned joined = crew->joined;
    pthread_mutex_unlock(&crew->lock);
    return joined;
}

// If the host refuses more threads, fewer do the work.
unsigned crew_run(struct crew *crew, unsigned count, crew_job *job, void *context) {
    if (count > 1) {
        belong_to_this_process(crew);
        while (crew->member_count < count - 1 && add_member(crew))
            continue;
        post_job(crew, count, job, context);
    }
    job(context, 0, &crew->shelf);
    return count > 1 ? close_job(crew) : 1;
}
