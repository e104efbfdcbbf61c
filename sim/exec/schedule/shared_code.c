#include "sim/exec/schedule/shared_code.h"

#include "sim/exec/jit/hot.h"
#include "sim/exec/translate/translate.h"

// Other threads may be running any shared block, so none is freed during a launch. Past this size, each
// thread translates into its own cache, which it can clear.
enum { MAX_SHARED_SIZE = 256 << 20 };

void shared_code_init(struct shared_code *code) {
    pthread_mutex_init(&code->lock, NULL);
}

void shared_code_clear(struct shared_code *code) {
    code_cache_clear(&code->blocks);
    code_cache_clear(&code->hot_forms);
    code_memory_release(&code->host_code);
    code->hot_count = 0;
}

void shared_code_release(struct shared_code *code) {
    shared_code_clear(code);
    pthread_mutex_destroy(&code->lock);
}

// Returns NULL if there is no room for the block.
static struct block *find_or_translate(struct worker *worker, uint64_t pc, uint64_t variant) {
    struct shared_code *code = worker->shared->code;
    struct block *block = code_cache_find(&code->blocks, pc, variant);
    learn_used_registers(worker);
    if (block || code->blocks.size >= MAX_SHARED_SIZE)
        return block;
    block = translate_block(worker, &code->blocks, pc, variant);
    atomic_store_explicit(&code->vgprs_used, worker->vgprs_used, memory_order_relaxed);
    atomic_store_explicit(&code->agprs_used, worker->agprs_used, memory_order_relaxed);
    if (block) {
        block->is_shared = true;
        start_counting_runs(block, worker->dispatch);
    }
    return block;
}

struct block *add_block(struct worker *worker, uint64_t pc, uint64_t variant) {
    struct block *block = NULL;
    if (length_in_variant(variant) != 1) {
        pthread_mutex_lock(&worker->shared->code->lock);
        block = find_or_translate(worker, pc, variant);
        pthread_mutex_unlock(&worker->shared->code->lock);
    }
    if (!block)
        return translate_block(worker, &worker->code, pc, variant);
    return code_cache_add(&worker->code, block) ? block : NULL;
}
