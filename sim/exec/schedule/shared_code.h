// The blocks that all threads of a launch share, with their compiled code. Blocks for single-stepping carry
// what observers have noted, so each thread has its own.
#ifndef SIM_EXEC_SCHEDULE_SHARED_CODE_H
#define SIM_EXEC_SCHEDULE_SHARED_CODE_H

#include "sim/exec/jit/code_memory.h"
#include "sim/exec/worker.h"

#include <pthread.h>

struct shared_code {
    atomic_uint vgprs_used, agprs_used; // by any of the blocks
    pthread_mutex_t lock;               // guards the rest
    struct code_cache blocks;
    struct code_cache hot_forms;
    struct code_memory host_code;
    uint64_t hot_count, candidacies; // how often a block has been made hot, and has asked to be
};

// `code` must start as zeros.
void shared_code_init(struct shared_code *code);
// No thread may be using it, and each must clear its own cache too.
void shared_code_clear(struct shared_code *code);
void shared_code_release(struct shared_code *code);

static inline size_t size_of_hot_code(const struct shared_code *code) {
    return code->hot_forms.size + code->host_code.size;
}

// Adds a block to the worker's cache, and translates it unless another thread has. Returns NULL without
// memory.
struct block *add_block(struct worker *worker, uint64_t pc, uint64_t variant);

// A thread's own cache also lists the shared blocks that it has used, so that finding one takes no lock.
static inline struct block *find_block(struct worker *worker, uint64_t pc, uint64_t variant) {
    struct block *block = code_cache_find(&worker->code, pc, variant);
    return block ? block : add_block(worker, pc, variant);
}

// A branch can lead a thread into a block that it has never looked up.
static inline void learn_used_registers(struct worker *worker) {
    const struct shared_code *code = worker->shared->code;
    worker->vgprs_used =
        (unsigned)max_u64(worker->vgprs_used, atomic_load_explicit(&code->vgprs_used, memory_order_relaxed));
    worker->agprs_used =
        (unsigned)max_u64(worker->agprs_used, atomic_load_explicit(&code->agprs_used, memory_order_relaxed));
}

#endif
