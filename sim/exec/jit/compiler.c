// Compiles a block's ops to host code. Lanewise ops form vector loops, and scalar ops move out of their way.
// An op without a stencil is handed to the interpreter.
#include "sim/exec/jit/compiler.h"

#include "sim/exec/jit/vector_loop.h"

enum { MAX_DELAYED_OPS = 32 };

// The ops that have been seen but not yet pasted. There are either ops to interpret, or a loop and the scalar
// ops that must follow it.
struct backlog {
    const struct op *interpreted;
    size_t interpreted_count;
    const struct op *delayed[MAX_DELAYED_OPS];
    size_t delayed_count;
    struct scalar_uses delayed_uses;
    struct vector_loop loop;
};

const struct glue *glue_for(gcnsim_simd level) {
#ifdef __x86_64__
    extern const struct glue glue_avx2, glue_avx512;
    const struct glue *glue = level == GCNSIM_SIMD_AVX512 ? &glue_avx512 : &glue_avx2;
    if (level != GCNSIM_SIMD_BASELINE && glue->enter)
        return glue;
#endif
    (void)level;
    return NULL;
}

static struct op *return_nothing(struct wave *wave, struct op *op) {
    (void)wave, (void)op;
    return NULL;
}

const struct op return_to_caller = {.run = return_nothing};

// Returns NULL if memory runs out.
static struct op *copy_for_call(struct compiler *compiler, const struct op *ops, size_t count) {
    struct op *copies = allocate_data(compiler, (count + 1) * sizeof *copies);
    for (size_t i = 0; copies && i <= count; i++)
        copy_op(&copies[i], i < count ? &ops[i] : &return_to_caller);
    return copies;
}

static void paste_for_op(struct compiler *compiler, const struct stencil *stencil, const struct op *op,
                         size_t target, const void *pointer) {
    uint64_t holes[HOLE_COUNT] = {[HOLE_TARGET] = target,
                                  [HOLE_DESTINATION] = offset_of_slot(op->dst),
                                  [HOLE_IMMEDIATE] = op->immediate,
                                  [HOLE_POINTER] = (uintptr_t)pointer};
    for (size_t i = 0; i < COUNT_OF(op->sources); i++) {
        holes[HOLE_SOURCE_0 + i] = offset_of_slot(op->sources[i].slot);
        holes[HOLE_CONSTANT_0 + i] = op->sources[i].constant;
    }
    paste(&compiler->patcher, stencil, holes);
}

static bool has_scc_as_source(const struct op *op) {
    for (size_t i = 0; i < COUNT_OF(op->sources); i++)
        if (op->sources[i].slot == SLOT_SCC)
            return true;
    return false;
}

// Whether nothing can see the SCC that a scalar op leaves. A block ends with an op of another kind.
static bool is_scc_dead(const struct op *op) {
    for (op++; op->info->kind == KIND_SCALAR || op->info->kind == KIND_LANEWISE; op++) {
        if (op->reads_scc || has_scc_as_source(op))
            return false;
        if (op->replaces_scc)
            return true;
    }
    return false;
}

static void paste_scalar(struct compiler *compiler, const struct op *op) {
    const struct stencil *stencil = op->info->stencil;
    if (op->info->short_forms)
        stencil = op->info->short_forms[!op->sources[0].constant && !op->sources[1].constant]
                                       [!op->replaces_scc || is_scc_dead(op)];
    paste_for_op(compiler, stencil, op, 0, NULL);
}

// The stencil handles the usual case, and jumps to its target for the handler to do any other.
static void paste_usual_case(struct compiler *compiler, const struct op *op) {
    struct patcher *patcher = &compiler->patcher;
    struct detour detour = {new_label(patcher), new_label(patcher), compiler->glue->call, (uintptr_t)op->run,
                            copy_for_call(compiler, op, ops_in_unit(op))};
    paste_for_op(compiler, op->info->stencil, op, detour.start, detour.argument);
    place_label(patcher, detour.back);
    add_detour(compiler, detour);
}

static void paste_branch(struct compiler *compiler, const struct op *op, uint64_t block_pc, size_t body) {
    struct patcher *patcher = &compiler->patcher;
    size_t not_taken = new_label(patcher);
    if (op->info->kind == KIND_BRANCH)
        paste_for_op(compiler, op->info->stencil, op, not_taken, NULL);
    PASTE(patcher, op->target_pc == block_pc ? compiler->glue->repeat : compiler->glue->leave,
          [HOLE_TARGET] = body, [HOLE_IMMEDIATE] = op->step, [HOLE_POINTER] = (uintptr_t)op);
    place_label(patcher, not_taken);
}

static void paste_interpreted(struct compiler *compiler, struct backlog *backlog) {
    if (!backlog->interpreted_count)
        return;
    PASTE(&compiler->patcher, compiler->glue->call, [HOLE_FUNCTION] = (uintptr_t)backlog->interpreted->run,
          [HOLE_POINTER] =
              (uintptr_t)copy_for_call(compiler, backlog->interpreted, backlog->interpreted_count));
    backlog->interpreted_count = 0;
}

static void finish_loop(struct compiler *compiler, struct backlog *backlog, const struct op *next) {
    if (!backlog->loop.op_count)
        return;
    close_loop(&backlog->loop, next->step);
    paste_loop(compiler, &backlog->loop);
    for (size_t i = 0; i < backlog->delayed_count; i++)
        paste_scalar(compiler, backlog->delayed[i]);
    clear_loop(&backlog->loop);
    backlog->delayed_count = 0;
    backlog->delayed_uses = (struct scalar_uses){0};
}

static void add_lanewise(struct compiler *compiler, struct backlog *backlog, const struct op *op) {
    struct scalar_uses uses = {0};
    for (size_t i = 0; i < ops_in_unit(op); i++)
        add_scalar_uses(&uses, op + i);
    if (depend(&uses, &backlog->delayed_uses) || !loop_has_room(&backlog->loop, compiler->glue, op))
        finish_loop(compiler, backlog, op);
    add_to_loop(&backlog->loop, op);
}

// A scalar op goes before the open loop if it can, and else after it. Scalar ops keep their order.
static void add_scalar(struct compiler *compiler, struct backlog *backlog, const struct op *op) {
    struct scalar_uses uses = {0};
    add_scalar_uses(&uses, op);
    if (backlog->delayed_count == MAX_DELAYED_OPS)
        finish_loop(compiler, backlog, op);
    if (!backlog->delayed_count && !depend(&uses, &backlog->loop.uses)) {
        paste_scalar(compiler, op);
        return;
    }
    backlog->delayed[backlog->delayed_count++] = op;
    add_scalar_uses(&backlog->delayed_uses, op);
}

static bool is_compilable(const struct op *op) {
    if (op->info->kind == KIND_LANEWISE)
        return may_be_in_loop(op);
    return op->info->kind == KIND_JUMP || is_usable(op->info->stencil);
}

static void paste_ops(struct compiler *compiler, const struct op *ops, size_t count, uint64_t pc,
                      size_t body) {
    struct backlog backlog;
    memset(&backlog, 0, offsetof(struct backlog, loop));
    clear_loop(&backlog.loop);
    for (const struct op *op = ops; op < ops + count; op += ops_in_unit(op)) {
        enum op_kind kind = is_compilable(op) ? op->info->kind : KIND_OPAQUE;
        if (kind != KIND_OPAQUE)
            paste_interpreted(compiler, &backlog);
        if (kind != KIND_LANEWISE && kind != KIND_SCALAR)
            finish_loop(compiler, &backlog, op);
        switch (kind) {
        case KIND_LANEWISE: add_lanewise(compiler, &backlog, op); break;
        case KIND_SCALAR: add_scalar(compiler, &backlog, op); break;
        case KIND_BRANCH:
        case KIND_JUMP: paste_branch(compiler, op, pc, body); break;
        case KIND_OPAQUE:
            backlog.interpreted = op - backlog.interpreted_count;
            backlog.interpreted_count += ops_in_unit(op);
            break;
        default: paste_usual_case(compiler, op); break;
        }
    }
    paste_interpreted(compiler, &backlog);
}

static void paste_detours(struct compiler *compiler) {
    for (size_t i = 0; i < compiler->detours.count; i++) {
        const struct detour *detour = &compiler->detours.items[i];
        place_label(&compiler->patcher, detour->start);
        PASTE(&compiler->patcher, detour->stencil, [HOLE_FUNCTION] = detour->function,
              [HOLE_POINTER] = (uintptr_t)detour->argument);
        PASTE(&compiler->patcher, compiler->glue->jump, [HOLE_TARGET] = detour->back);
    }
}

bool compile_ops(struct hot_block *hot, size_t op_count, uint64_t pc, const struct glue *glue,
                 struct code_cache *data, struct code_memory *memory) {
    struct compiler compiler = {.glue = glue, .op_count = op_count, .data = data};
    struct patcher *patcher = &compiler.patcher;
    size_t body = new_label(patcher);
    PASTE(patcher, glue->enter, [HOLE_BODY] = body);
    place_label(patcher, body);
    paste_ops(&compiler, hot->ops, op_count, pc, body);
    paste_detours(&compiler);
    const uint8_t *code = patcher_finish(patcher, memory);
    if (code) {
        hot->run = (op_handler *)(uintptr_t)code;
        hot->code = (void (*)(void))(uintptr_t)(code + patcher->labels.items[body]);
    }
    free(patcher->labels.items);
    free(compiler.detours.items);
    return code;
}
