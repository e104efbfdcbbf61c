// Calls as compilers emit them: nested, in a loop, recursive, as a tail call, and through a pointer.
#define FUNCTION __attribute__((noinline))

FUNCTION int leaf(global int *p, int i) {
    return p[i] * 3;
}

FUNCTION int twice(global int *p, int i) {
    return leaf(p, i) + leaf(p, i + 1);
}

FUNCTION int tail(global int *p, int i) {
    return leaf(p, i ^ 5);
}

FUNCTION int recursive(global int *p, int i) {
    return i < 2 ? p[i] : recursive(p, i - 1) * recursive(p, i - 2) + leaf(p, i);
}

kernel void nested(global int *p) {
    int i = get_global_id(0);
    for (int j = 0; j < p[0]; j++)
        if (p[i])
            p[i] = twice(p, i + j) + tail(p, j);
}

kernel void recursion(global int *p) {
    p[get_global_id(0)] = recursive(p, p[0]);
}

kernel void exchange(global int *p) {
    local int shared[256];
    int i = get_local_id(0);
    shared[i] = twice(p, i);
    barrier(CLK_LOCAL_MEM_FENCE);
    p[i] = shared[255 - i];
}

#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
kernel void pointer(global int *p) {
    __typeof__(&twice) volatile chosen = p[0] ? &twice : &tail;
    p[1] = chosen(p, 2);
}
