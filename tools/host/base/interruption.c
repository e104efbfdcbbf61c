#include "host/base/interruption.h"
#include "sim/support/bits.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

enum {
    MOST_RUNS = 1024, // at once
    // timeout(1) sends its signal twice, so a signal this soon after the first does not count as a second.
    DUPLICATE_SIGNAL_MILLISECONDS = 500,
};

static const int signals[] = {SIGINT, SIGTERM};

static gcnsim_simulator *_Atomic running[MOST_RUNS];
static _Atomic pid_t children[MOST_RUNS];
static atomic_int received, active_handlers;
static atomic_llong received_at;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // guards `run_count` and changes to the arrays
static unsigned run_count;

static void die_from_signal(int number) {
    signal(number, SIG_DFL);
    raise(number);
}

static void handle_signal(int number) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long long milliseconds = now.tv_sec * 1000LL + now.tv_nsec / 1000000, first = 0;
    if (!atomic_compare_exchange_strong(&received_at, &first, milliseconds)) {
        if (milliseconds - first > DUPLICATE_SIGNAL_MILLISECONDS)
            die_from_signal(number);
        return;
    }
    received = number;
    int cause = errno;
    active_handlers++;
    for (size_t i = 0; i < MOST_RUNS; i++) {
        gcnsim_simulator *simulator = running[i];
        if (simulator)
            gcnsim_interrupt(simulator);
        pid_t child = children[i];
        if (child)
            kill(child, SIGTERM);
    }
    active_handlers--;
    errno = cause;
}

static void replace_handlers(void (*old_handler)(int), void (*new_handler)(int)) {
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction current, wanted = {.sa_handler = new_handler, .sa_flags = SA_RESTART};
        if (sigaction(signals[i], NULL, &current) == 0 && current.sa_handler == old_handler)
            sigaction(signals[i], &wanted, NULL);
    }
}

static void replace_running(const gcnsim_simulator *old_simulator, gcnsim_simulator *new_simulator) {
    for (size_t i = 0; i < MOST_RUNS; i++) {
        if (running[i] == old_simulator) {
            running[i] = new_simulator;
            return;
        }
    }
}

static void replace_child(pid_t old_child, pid_t new_child) {
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < MOST_RUNS; i++) {
        if (children[i] == old_child) {
            children[i] = new_child;
            break;
        }
    }
    pthread_mutex_unlock(&lock);
}

// A handler on another thread may still hold a simulator or a child that has just been taken off its list.
static void wait_for_handlers(void) {
    while (active_handlers)
        sched_yield();
}

void begin_interruptible_run(gcnsim_simulator *simulator) {
    pthread_mutex_lock(&lock);
    replace_running(NULL, simulator);
    if (run_count++ == 0)
        replace_handlers(SIG_DFL, handle_signal);
    pthread_mutex_unlock(&lock);
    if (received && simulator)
        gcnsim_interrupt(simulator);
}

void end_interruptible_run(gcnsim_simulator *simulator) {
    pthread_mutex_lock(&lock);
    replace_running(simulator, NULL);
    if (--run_count == 0 && !received)
        replace_handlers(handle_signal, SIG_DFL);
    pthread_mutex_unlock(&lock);
    wait_for_handlers();
}

// Registers a run that never ends, so the handlers stay installed.
void defer_interruption(void) {
    begin_interruptible_run(NULL);
}

void begin_interruptible_wait(pid_t child) {
    replace_child(0, child);
    if (received)
        kill(child, SIGTERM);
}

void end_interruptible_wait(pid_t child) {
    replace_child(child, 0);
    wait_for_handlers();
}

bool was_interrupted(void) {
    return received;
}

void end_if_interrupted(void) {
    if (received)
        die_from_signal(received);
}
