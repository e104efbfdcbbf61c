// Host threads that last from one launch to the next, with the code that they have translated.
#ifndef SIM_EXEC_SCHEDULE_THREAD_POOL_H
#define SIM_EXEC_SCHEDULE_THREAD_POOL_H

struct thread_pool;

// Returns NULL if memory runs out. Threads start when they are first needed.
struct thread_pool *thread_pool_create(void);
void thread_pool_destroy(struct thread_pool *thread_pool);

struct translation_cache *translations_of(struct thread_pool *thread_pool);

// Runs `job` on the calling thread with index 0, and on up to `count - 1` others with the next indexes, and
// waits for them all. A thread that has not begun when the caller's job ends is left out. Returns how many
// took part. While the caller waits, it calls `while_waiting` a few times a second.
typedef void thread_job(void *context, unsigned index);
unsigned thread_pool_run(struct thread_pool *thread_pool, unsigned count, thread_job *job,
                         void (*while_waiting)(void *context), void *context);

#endif
