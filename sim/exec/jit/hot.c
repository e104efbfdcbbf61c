#include "sim/exec/jit/hot.h"

#include "sim/exec/jit/compiler.h"
#include "sim/exec/jit/specialise.h"
#include "sim/exec/schedule/shared_code.h"

// Making a block hot takes about as long as interpreting it this many times.
enum { RUNS_UNTIL_HOT = 256, MAX_HOT_CODE_SIZE = 160 << 20 };

// Host code is slower than the interpreter once it jumps among many more blocks than this, since it then
// misses the host's caches for instructions and branches.
enum { CACHED_BLOCKS = 512 };

void start_counting_runs(struct block *block, const struct dispatch *dispatch) {
    block->allowed = (struct assumptions){block->op_count, block->op_count};
    atomic_init(&block->runs_until_hot, dispatch->jit == GCNSIM_JIT_NEVER    ? 0
                                        : dispatch->jit == GCNSIM_JIT_ALWAYS ? 1
                                                                             : RUNS_UNTIL_HOT);
}

// Returns NULL if memory runs out.
static const struct hot_block *make_hot_form(const struct wave *wave, struct block *block,
                                             struct shared_code *code) {
    struct hot_block *hot = code_cache_allocate(&code->hot_forms, sizeof *hot);
    size_t op_count;
    struct op *ops = hot ? specialise(wave, block, &code->hot_forms, &op_count) : NULL;
    if (!ops)
        return NULL;
    *hot = (struct hot_block){ops->run, ops, NULL};
    const struct glue *glue = glue_for(dispatch_of(wave)->simd);
    if (glue)
        compile_ops(hot, op_count, block->pc, glue, &code->hot_forms, &code->host_code);
    return hot;
}

// Past the first blocks, one must come up twice with few other candidates in between. So a loop in long code
// becomes hot, and thousands of blocks that all run equally often do not.
static bool stands_out(struct block *block, struct shared_code *code) {
    uint64_t last = block->last_candidacy;
    block->last_candidacy = ++code->candidacies;
    return code->hot_count < CACHED_BLOCKS || (last && code->candidacies - last < CACHED_BLOCKS);
}

void make_hot(const struct wave *wave, struct block *block) {
    struct shared_code *code = wave->worker->shared->code;
    pthread_mutex_lock(&code->lock);
    if (!block->hot && size_of_hot_code(code) < MAX_HOT_CODE_SIZE) {
        if (stands_out(block, code) || dispatch_of(wave)->jit == GCNSIM_JIT_ALWAYS) {
            block->hot = make_hot_form(wave, block, code);
            code->hot_count++;
        } else {
            block->runs_until_hot = RUNS_UNTIL_HOT;
        }
    }
    pthread_mutex_unlock(&code->lock);
}

// The old form stays in memory, since other threads may be running it.
void withdraw_assumption(const struct wave *wave, const struct fallback *fallback) {
    struct shared_code *code = wave->worker->shared->code;
    struct block *block = fallback->block;
    pthread_mutex_lock(&code->lock);
    block->allowed.affine = (uint16_t)min_u64(block->allowed.affine, fallback->allowed.affine);
    block->allowed.all_lanes = (uint16_t)min_u64(block->allowed.all_lanes, fallback->allowed.all_lanes);
    block->hot = NULL;
    block->runs_until_hot = 1;
    pthread_mutex_unlock(&code->lock);
}
