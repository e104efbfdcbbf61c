// Mistakes with memory, each with its mended twin: `memory NAME` makes the mistake, and `memory NAME mended`
// does not. The kernels are the same in both, so that the checks cannot tell them apart by their code.
#include <gcnsim/hip_pool.h>
#include <hip/hip_runtime.h>

#include <cstdio>
#include <map>
#include <string>
#include <thread>

#define ME threadIdx.x

template <typename T> static T *fresh(size_t count) {
    T *pointer;
    hipMalloc(&pointer, count * sizeof(T)); // the allocation
    return pointer;
}

template <typename T> static T *zeros(size_t count) {
    T *pointer = fresh<T>(count);
    hipMemset(pointer, 0, count * sizeof(T));
    return pointer;
}

static unsigned host[4096];

static void fetch(const void *from, size_t size) {
    hipMemcpy(host, from, size, hipMemcpyDeviceToHost); // the copy
}

__global__ void count_up(int *out, int count) {
    if (ME < count)
        out[ME] = ME;
}

__global__ void copy(int *to, const int *from) {
    to[ME] = from[ME];
}

__global__ void gather(int *out, const int *values, const int *indices) {
    out[ME] = values[indices[ME] & 63]; // the gather
}

__global__ void accumulate(int *sum) {
    atomicAdd(sum + ME % 2, ME);
}

__global__ void scale_add(float *c, float beta, bool tests_beta) {
    float old = c[ME];
    c[ME] = tests_beta && beta == 0 ? ME : ME + beta * old;
}

struct Padded {
    char tag;
    double value;
    unsigned low : 3, high : 7;
};

__global__ void set_fields(Padded *items) {
    items[ME].tag = 1;
    items[ME].value = ME;
    items[ME].low = 5;
}

__global__ void move_items(Padded *to, const Padded *from, int *out) {
    to[ME] = from[ME];
    out[ME] = from[63 - ME].low + from[63 - ME].tag;
}

__device__ int first[64], second[64], third[64];
__constant__ float weights[5] = {1, 2, 3, 4, 5}, others[8] = {6};

__global__ void set_first(int count) {
    unsigned index = blockIdx.x * blockDim.x + ME;
    if (index < count)
        first[index] = 1; // the variable
}

__global__ void read_before(int *out, int from) {
    out[ME] = second[(long)from + ME - 1];
}

__global__ void weigh(float *out, int count) {
    float sum = others[ME % 8];
#pragma nounroll
    for (int i = 0; i < count; i++)
        sum += weights[i] * ME;
    out[ME] = sum;
}

__global__ void pick(int index) {
    second[index] = 1;
}

// Compilers fold each constant into the address of its variable, which makes that the address of another.
__global__ void join(int *out) {
    long me = ME;
    out[me] = me < 64 ? first[me] : me < 128 ? second[me - 64] : third[me - 128];
}

__global__ void walk_back(int *out, const int *end) {
    out[ME] = end[-1 - (long)ME];
}

__global__ void take_blocks(int **blocks, int size, int written) {
    int *block = blocks[ME] = (int *)malloc(size); // the malloc
#pragma nounroll
    for (int i = 0; i < written; i++)
        block[i] = i;
}

__global__ void use_blocks(int **blocks, int *out, int index) {
    out[ME] = blocks[ME][index] + 1;
}

__global__ void free_blocks(int **blocks) {
    free(blocks[ME]); // the free
}

__global__ void add_floats(float *sum) {
    atomicAddNoRet(sum, 1);
}

// It waits for its stores, but never invalidates a cache.
__global__ void pass_on(int *parts, int *done) {
    parts[blockIdx.x] = 1;
    __builtin_amdgcn_s_waitcnt(0);
    if (atomicAdd(done, 1) == 1)
        done[1] = parts[1 - blockIdx.x];
}

__global__ void wait_for_host(volatile int *flag) {
    while (!*flag)
        ;
}

static void on_heap(int size, int written, int index, int frees_before, int frees_after) {
    int **blocks = fresh<int *>(8);
    take_blocks<<<1, 8>>>(blocks, size, written);
    for (int i = 0; i < frees_before; i++)
        free_blocks<<<1, 8>>>(blocks);
    use_blocks<<<1, 8>>>(blocks, fresh<int>(8), index);
    for (int i = 0; i < frees_after; i++)
        free_blocks<<<1, 8>>>(blocks);
}

static int *pool_of_two() {
    int *pool = fresh<int>(256);
    gcnsim_pool_unused(pool, 1024);
    gcnsim_pool_block(pool, 128);
    gcnsim_pool_block(pool + 32, 128);
    return pool;
}

static const std::map<std::string, void (*)(bool)> mistakes = {
    {"poison",
     [](bool) {
         fetch(fresh<int>(1), 4);
         printf("%x", host[0]);
         fetch(fresh<int>(1 << 28) + (1 << 27), 4);
         printf(" %x\n", host[0]);
     }},
    {"index",
     [](bool mended) {
         int *indices = fresh<int>(64), *moved = fresh<int>(64), *again = zeros<int>(64);
         count_up<<<1, 64>>>(indices, mended ? 64 : 60);
         copy<<<1, 64>>>(moved, indices);
         hipMemcpy(again, moved, 256, hipMemcpyDeviceToDevice);
         gather<<<1, 64>>>(fresh<int>(64), zeros<int>(64), again);
     }},
    {"accumulator",
     [](bool mended) {
         int *sum = fresh<int>(2);
         hipMemset(sum, 0, mended ? 8 : 2); // elements, not bytes
         accumulate<<<4, 64>>>(sum);
     }},
    {"beta", [](bool mended) { scale_add<<<1, 64>>>(fresh<float>(64), 0, mended); }},
    {"tail",
     [](bool mended) {
         int *out = fresh<int>(64);
         count_up<<<1, 64>>>(out, 63 + mended);
         for (int i = 0; i < 3; i++)
             fetch(out, 256);
     }},
    {"rows",
     [](bool mended) {
         char *rows = fresh<char>(1024);
         hipMemset2D(rows, 256, 1, 100, 4);
         hipMemcpy2D(host, 256, rows, 256, mended ? 100 : 120, 4, hipMemcpyDeviceToHost);
     }},
    {"padding",
     [](bool) {
         Padded *items = fresh<Padded>(64), *moved = fresh<Padded>(64);
         set_fields<<<1, 64>>>(items);
         move_items<<<1, 64>>>(moved, items, fresh<int>(64));
         fetch(moved, 64 * sizeof(Padded));
     }},
    {"variable", [](bool mended) { set_first<<<2, 64>>>(mended ? 64 : 70); }},
    {"before", [](bool mended) { read_before<<<1, 64>>>(fresh<int>(64), mended); }},
    {"constant", [](bool mended) { weigh<<<1, 64>>>(fresh<float>(64), mended ? 5 : 6); }},
    {"one index", [](bool mended) { pick<<<1, 1>>>(mended ? 63 : 65); }},
    {"symbol address",
     [](bool mended) {
         int *address;
         hipGetSymbolAddress((void **)&address, HIP_SYMBOL(first));
         count_up<<<1, 128>>>(address, mended ? 64 : 65);
     }},
    {"folded",
     [](bool) {
         int *address;
         hipGetSymbolAddress((void **)&address, HIP_SYMBOL(first));
         join<<<1, 192>>>(fresh<int>(192));
         walk_back<<<1, 64>>>(fresh<int>(64), address + 64);
     }},
    {"past block", [](bool mended) { on_heap(64, mended ? 16 : 17, 0, 0, 1); }},
    {"past large block", [](bool mended) { on_heap(4096, 1, mended ? 0 : 1024, 0, 1); }},
    {"unwritten block", [](bool mended) { on_heap(40, mended ? 10 : 9, 9, 0, 1); }},
    {"freed block", [](bool mended) { on_heap(40, 10, 1, !mended, mended); }},
    {"double free", [](bool mended) { on_heap(40, 10, 1, 0, mended ? 1 : 2); }},
    {"pool", [](bool mended) { count_up<<<1, 64>>>(pool_of_two(), mended ? 32 : 33); }},
    {"pool's end", [](bool mended) { count_up<<<1, 64>>>(pool_of_two() + 40, mended ? 24 : 25); }},
    {"pool's freed block",
     [](bool mended) {
         int *pool = pool_of_two();
         gcnsim_pool_unused(pool + (mended ? 0 : 32), 128);
         count_up<<<1, 64>>>(pool + 32, 32);
     }},
    {"pool's new block",
     [](bool mended) {
         int *pool = pool_of_two();
         count_up<<<1, 64>>>(pool, 32);
         gcnsim_pool_block(pool + (mended ? 32 : 0), 128);
         accumulate<<<1, 64>>>(pool);
     }},
    {"pinned",
     [](bool mended) {
         float *sum;
         hipHostMalloc(&sum, 4, mended ? hipHostMallocNonCoherent : hipHostMallocDefault);
         *sum = 0;
         add_floats<<<1, 64>>>(sum);
     }},
    {"managed",
     [](bool mended) {
         float *sums;
         hipMallocManaged(&sums, 8192);
         sums[1024] = 0;
         hipMemAdvise(sums, mended ? 8192 : 4096, hipMemAdviseSetCoarseGrain, 0);
         add_floats<<<1, 64>>>(sums + 1024);
     }},
    {"cached",
     [](bool mended) {
         const unsigned uncached = 3;
         int *parts;
         hipExtMallocWithFlags((void **)&parts, 8, mended ? uncached : 0);
         pass_on<<<2, 1>>>(parts, zeros<int>(2));
     }},
    {"host's flag",
     [](bool) {
         int *flag;
         hipHostMalloc(&flag, 4);
         *flag = 0;
         std::thread setter([=] {
             std::this_thread::sleep_for(std::chrono::milliseconds(200));
             __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
         });
         wait_for_host<<<1, 1>>>(flag);
         setter.join();
     }},
};

int main(int count, char **arguments) {
    mistakes.at(arguments[1])(count > 2);
}
