// Correct ways to pass data between workgroups. Only `flags` synchronises. No word gets the same value twice, nor 0,
// so that a value in a trace tells which write a load has read.
#define KERNEL(name) kernel void name(global int *data, global int *flags, global int *out)
#define ME int me = get_local_id(0), id = get_global_id(0), group = get_group_id(0), size = get_local_size(0)
#define AT(p) ((global atomic_int *)(p))
#define LOAD(p, order, scope) __opencl_atomic_load(AT(p), memory_order_##order, memory_scope_##scope)
#define STORE(p, x, order, scope) __opencl_atomic_store(AT(p), x, memory_order_##order, memory_scope_##scope)
#define ADD(p, x, order, scope) __opencl_atomic_fetch_add(AT(p), x, memory_order_##order, memory_scope_##scope)
#define THREADFENCE() __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent")
#define SYNC() (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), \
                __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
#define GROUPS 3

// Each workgroup takes what the one before it has written.
#define CHAIN(name, wait, load, store, signal) \
    KERNEL(name) { \
        ME; \
        if (group && !me) { wait; } \
        SYNC(); \
        int before = group ? load : 0; \
        store; \
        SYNC(); \
        if (!me) { signal; } \
    }
#define BEFORE (data + ((id - size) ^ 64))
#define MINE (before + id + 1)

CHAIN(release_acquire, while (!LOAD(flags + group - 1, acquire, device)), *BEFORE, data[id] = MINE,
      STORE(flags + group, 1, release, device))
CHAIN(system_scope, while (!LOAD(flags + group - 1, acquire, all_svm_devices)), *BEFORE, data[id] = MINE,
      STORE(flags + group, 1, release, all_svm_devices))
CHAIN(fences, while (!LOAD(flags + group - 1, relaxed, device)); THREADFENCE(), *BEFORE, data[id] = MINE,
      THREADFENCE(); ADD(flags + group, 1, relaxed, device))
CHAIN(nontemporal, while (!LOAD(flags + group - 1, acquire, device)), __builtin_nontemporal_load(BEFORE),
      __builtin_nontemporal_store(MINE, data + id), STORE(flags + group, 1, release, device))
CHAIN(all_volatile, while (!((volatile global int *)flags)[group - 1]), *(volatile global int *)BEFORE,
      ((volatile global int *)data)[id] = MINE, ((volatile global int *)flags)[group] = 1)
CHAIN(past_the_caches, while (!LOAD(flags + group - 1, relaxed, device)), LOAD(BEFORE, relaxed, device),
      STORE(data + id, MINE, relaxed, device); __builtin_amdgcn_s_waitcnt(0), STORE(flags + group, 1, relaxed, device))

KERNEL(last_group) {
    ME;
    if (me >= 64) return;
    data[id] = id + 1;
    int done = me ? 0 : ADD(flags, 1, acq_rel, device);
    if (__builtin_amdgcn_readfirstlane(done) == GROUPS - 1) out[me] = data[me] + data[size + me];
}

KERNEL(committed_stores) {
    ME;
    if (me >= 64) return;
    STORE(data + id, id + 1, relaxed, device);
    __builtin_amdgcn_s_waitcnt(0);
    int done = me ? 0 : ADD(flags, 1, relaxed, device);
    if (__builtin_amdgcn_readfirstlane(done) != GROUPS - 1) return;
    THREADFENCE();
    out[me] = data[me] + data[size + me];
}

KERNEL(atomic_sums) {
    ME;
    if (me >= 64) return;
    ADD(data + me, id + 1, relaxed, device);
    THREADFENCE();
    int done = me ? 0 : ADD(flags, 1, relaxed, device);
    if (__builtin_amdgcn_readfirstlane(done) == GROUPS - 1) out[me] = LOAD(data + me, relaxed, device);
}

KERNEL(ticket_lock) {
    ME;
    if (me >= 64) return;
    int ticket = __builtin_amdgcn_readfirstlane(me ? 0 : ADD(flags + 1, 1, relaxed, device));
    while (LOAD(flags, acquire, device) != ticket) {}
    data[me] += id + 1;
    if (!me) STORE(flags, ticket + 1, release, device);
}

KERNEL(grid_barrier) {
    ME;
    data[id] = id + 1;
    SYNC();
    if (!me) {
        ADD(flags, 1, release, device);
        while (LOAD(flags, relaxed, device) < GROUPS) __builtin_amdgcn_s_sleep(1);
        __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
    }
    SYNC();
    out[id] = data[(id + size + 64) % (GROUPS * size)];
}

// This needs the caches only if the workgroup is split over compute units.
KERNEL(within_a_group) {
    ME;
    data[id] = id + 1;
    SYNC();
    out[id] = data[id ^ 64];
}
