// The runtime's functions and the main features of device code. With an argument, it forks, fills the device
// or commits one mistake.
#include "expect.h"

#include <hip/hip_cooperative_groups.h>
#include <hip/hip_ext.h>

#include <cassert>
#include <numeric>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using std::vector;

__constant__ int weights[4];
__device__ int total = 7;
__device__ int *total_pointer = &total;
__managed__ int shared_count = 5;

extern "C" __global__ void add(int *values, int amount) {
    values[blockIdx.x * blockDim.x + threadIdx.x] += amount; // the overrun
}

__global__ void exchange(const int *in, int *sums, unsigned long long *ballots, int *bins, float *real_sum) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, sum = in[i];
    for (int distance = 32; distance; distance /= 2)
        sum += __shfl_xor(sum, distance);
    unsigned long long odd = __ballot(in[i] & 1);
    if (i % 64 == 0)
        sums[i / 64] = sum, ballots[i / 64] = odd;
    atomicAdd(&bins[in[i] % 8], 1);
    atomicMax(&bins[8], in[i]);
    atomicAdd(real_sum, (float)in[i]);
}

struct Scale {
    char tag;
    double factor;
};

template <typename T> __global__ void reverse(T *values, Scale scale) {
    extern __shared__ int tile[];
    tile[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x] * scale.factor + scale.tag;
}

__global__ void use_variables(int **out) {
    atomicAdd(total_pointer, weights[threadIdx.x]);
    atomicAdd(&shared_count, 1);
    (*out)[threadIdx.x] = weights[threadIdx.x];
}

__global__ void rotate_blocks(int *values) {
    auto grid = cooperative_groups::this_grid();
    for (int round = 0; round < 3; round++) {
        int next = values[(grid.thread_rank() + blockDim.x) % grid.size()];
        grid.sync();
        values[grid.thread_rank()] = next;
        grid.sync();
    }
}

// Each block waits for the one after it.
__global__ void count_down(int *next) {
    while (atomicCAS(next, blockIdx.x, blockIdx.x - 1) != (int)blockIdx.x)
        __builtin_amdgcn_s_sleep(1);
}

// A barrier of the program's own making, for a grid that fills the device.
__global__ void meet(unsigned *arrived) {
    if (threadIdx.x == 0)
        for (atomicAdd(arrived, 1); atomicAdd(arrived, 0) < gridDim.x;)
            __builtin_amdgcn_s_sleep(1);
    __syncthreads();
}

__global__ void speak(int number) {
    assert(number > 0);
    printf("kernel says %d %s %.1f\n", number, "and", 2.5);
}

__global__ void run_unsupported() {
    asm volatile("s_rfe_b64 s[0:1]");
}

static vector<int> counting(size_t count, int first = 0) {
    vector<int> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

static void test_lanes() {
    vector<int> values(512), sums(8), bins(9);
    vector<unsigned long long> ballots(8);
    for (int i = 0; i < 512; i++) {
        int value = values[i] = i * i % 1009;
        sums[i / 64] += value;
        ballots[i / 64] |= (value & 1ull) << i % 64;
        bins[value % 8]++;
        bins[8] = std::max(bins[8], value);
    }
    Device<int> in(values), device_sums(8), device_bins(9);
    Device<unsigned long long> device_ballots(8);
    Device<float> real_sum(1);
    exchange<<<4, 128>>>(in.data, device_sums.data, device_ballots.data, device_bins.data, real_sum.data);
    EXPECT(device_sums.read() == sums && device_ballots.read() == ballots && device_bins.read() == bins);
    EXPECT(real_sum.read()[0] == std::accumulate(values.begin(), values.end(), 0));

    Device<int> reversed(counting(200));
    hipLaunchKernelGGL(reverse<int>, 1, 200, 200 * sizeof(int), 0, reversed.data, Scale{3, -1});
    EXPECT(reversed.read() == counting(200, -196));
}

static void test_variables() {
    const int values[] = {1, 20, 300, 4000};
    Device<int> out(4);
    Device<int *> pointer(vector<int *>{out.data});
    OK(hipMemcpyToSymbol(HIP_SYMBOL(weights), values, 8));
    OK(hipMemcpyToSymbolAsync(HIP_SYMBOL(weights), values + 2, 8, 8, hipMemcpyHostToDevice, 0));
    EXPECT(hipMemcpyToSymbol(HIP_SYMBOL(weights), values, 12, 8) == hipErrorInvalidValue);
    shared_count += 10;
    use_variables<<<1, 4>>>(pointer.data);
    int sum = 0;
    void *address;
    size_t size;
    OK(hipMemcpyFromSymbol(&sum, HIP_SYMBOL(total), sizeof sum));
    EXPECT(sum == 4328 && shared_count == 19 && out.read() == vector<int>(values, values + 4));
    OK(hipGetSymbolAddress(&address, HIP_SYMBOL(weights)));
    OK(hipGetSymbolSize(&size, HIP_SYMBOL(weights)));
    OK(hipMemcpyDtoH(&sum, (int *)address + 2, sizeof sum));
    EXPECT(size == sizeof values && sum == 300);
    void *start;
    OK(hipMemGetAddressRange(&start, &size, (int *)address + 3));
    EXPECT(start == address && size == sizeof values);
    EXPECT(hipMemset(address, 0, sizeof values + 1) == hipErrorInvalidValue); // past the variable
}

static void test_workgroups() {
    int per_unit = 0;
    hipDeviceProp_t device;
    OK(hipGetDeviceProperties(&device, 0));
    OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&per_unit, rotate_blocks, 128, 0));
    Device<int> values(counting(10 * 128)), next(vector<int>{4});
    void *arguments[] = {&values.data};
    EXPECT(hipLaunchCooperativeKernel((void *)rotate_blocks, per_unit * device.multiProcessorCount + 1, 128,
                                      arguments, 0, 0) == hipErrorCooperativeLaunchTooLarge);
    OK(hipLaunchCooperativeKernel((void *)rotate_blocks, 10, 128, arguments, 0, 0));
    vector<int> expected = counting(10 * 128, 3 * 128);
    for (int &value : expected)
        value %= 10 * 128;
    EXPECT(values.read() == expected);
    count_down<<<5, 1>>>(next.data);
    EXPECT(next.read()[0] == -1);
}

static int fill_device() {
    int blocks, threads;
    Device<unsigned> arrived(1);
    OK(hipOccupancyMaxPotentialBlockSize(&blocks, &threads, meet, 0, 0));
    meet<<<blocks, threads>>>(arrived.data);
    EXPECT(arrived.read()[0] == (unsigned)blocks && blocks * threads >= 64 * 32 * 64);
    return verdict();
}

static void test_host_memory() {
    int *pinned, *managed, *mapped;
    vector<int> own(64, 1);
    OK(hipHostMalloc(&pinned, 256));
    OK(hipMallocManaged(&managed, 256));
    OK(hipHostRegister(own.data(), 256, 0));
    OK(hipHostRegister(&own[1], 4, 0));
    OK(hipHostUnregister(&own[1]));
    OK(hipHostGetDevicePointer((void **)&mapped, own.data(), 0));
    OK(hipMemPrefetchAsync(managed, 256, 0, 0));
    pinned[63] = managed[63] = 1;
    for (int *values : {pinned, managed, mapped})
        add<<<1, 64>>>(values, 2);
    OK(hipDeviceSynchronize());
    EXPECT(pinned[63] == 3 && managed[63] == 3 && own[63] == 3);
    hipPointerAttribute_t attributes;
    OK(hipPointerGetAttributes(&attributes, managed + 1));
    EXPECT(attributes.isManaged && attributes.devicePointer == managed + 1);
    OK(hipHostUnregister(own.data()));
    OK(hipHostFree(pinned));
    OK(hipFree(managed));
    EXPECT(hipFree(managed) == hipErrorInvalidValue);
    EXPECT(hipMalloc(&managed, SIZE_MAX) == hipErrorOutOfMemory && !managed);
}

static void test_copies() {
    hipPitchedPtr box;
    OK(hipMalloc3D(&box, make_hipExtent(16, 3, 2)));
    OK(hipMemset3D(box, 1, make_hipExtent(16, 3, 2)));
    OK(hipMemset2DAsync(box.ptr, box.pitch, 0, 4, 2, 0));
    vector<int> source = counting(4), all(24), expected(24, 0x01010101);
    char *fifth_row = (char *)box.ptr + 4 * box.pitch;
    OK(hipMemcpy2D(fifth_row + 4, box.pitch, source.data(), 8, 8, 2, hipMemcpyHostToDevice));
    OK(hipMemsetD16(fifth_row, 0x1234, 2));
    hipMemcpy3DParms copy = {};
    copy.srcPtr = box;
    copy.dstPtr = make_hipPitchedPtr(all.data(), 16, 16, 3);
    copy.extent = make_hipExtent(16, 3, 2);
    copy.kind = hipMemcpyDeviceToHost;
    OK(hipMemcpy3D(&copy));
    expected[0] = expected[4] = expected[17] = 0, expected[16] = 0x12341234;
    expected[18] = 1, expected[21] = 2, expected[22] = 3;
    EXPECT(all == expected);
    EXPECT(hipMemcpy2D(box.ptr, 4, source.data(), 8, 8, 2, hipMemcpyDefault) == hipErrorInvalidPitchValue);
    EXPECT(hipMemset(box.ptr, 0, 6 * box.pitch + 1) == hipErrorInvalidValue);
    OK(hipFree(box.ptr));
    EXPECT(hipMemcpy(all.data(), box.ptr, 4, hipMemcpyDeviceToHost) == hipErrorInvalidValue);
}

static void test_streams() {
    hipStream_t first, second;
    hipEvent_t start, stop;
    OK(hipStreamCreate(&first));
    OK(hipStreamCreateWithFlags(&second, hipStreamNonBlocking));
    OK(hipEventCreate(&start));
    OK(hipEventCreate(&stop));
    float milliseconds = 0;
    EXPECT(hipEventElapsedTime(&milliseconds, start, stop) == hipErrorInvalidHandle);
    int *values;
    vector<int> result = counting(64);
    OK(hipMallocAsync((void **)&values, 256, first));
    OK(hipMemcpyAsync(values, result.data(), 256, hipMemcpyHostToDevice, first));
    hipExtLaunchKernelGGL(add, 1, 64, 0, first, start, stop, 0, values, 10);
    OK(hipStreamWaitEvent(second, stop, 0));
    add<<<1, 64, 0, second>>>(values, 100);
    OK(hipMemcpyAsync(result.data(), values, 256, hipMemcpyDeviceToHost, second));
    OK(hipStreamAddCallback(
        second, [](hipStream_t, hipError_t, void *data) { ((vector<int> *)data)->push_back(174); }, &result,
        0));
    OK(hipFreeAsync(values, second));
    OK(hipStreamSynchronize(second));
    OK(hipEventElapsedTime(&milliseconds, start, stop));
    EXPECT(result == counting(65, 110) && milliseconds > 0);
    OK(hipEventDestroy(start));
    OK(hipEventDestroy(stop));
    OK(hipStreamDestroy(first));
    OK(hipStreamDestroy(second));
    EXPECT(hipStreamSynchronize(first) != hipSuccess);

    vector<std::thread> threads;
    for (int i = 0; i < 4; i++)
        threads.emplace_back([i] {
            Device<int> own(counting(64));
            for (int round = 0; round < 20; round++)
                add<<<1, 64, 0, hipStreamPerThread>>>(own.data, i);
            EXPECT(own.read() == counting(64, 20 * i));
        });
    for (std::thread &thread : threads)
        thread.join();
}

static void test_errors() {
    Device<int> values(64);
    add<<<1, 2048>>>(values.data, 1); // too large a block
    EXPECT(hipPeekAtLastError() == hipErrorInvalidConfiguration);
    EXPECT(hipGetLastError() == hipErrorInvalidConfiguration && hipGetLastError() == hipSuccess);
    EXPECT(hipSetDevice(1) == hipErrorInvalidDevice);
    int no_number;
    EXPECT(hipDeviceGetAttribute(&no_number, hipDeviceAttributeGcnArchName, 0) == hipErrorNotSupported);
    EXPECT(hipGetErrorName(hipGetLastError()) == std::string("hipErrorNotSupported"));

    int grid, block, warp_size;
    hipFuncAttributes attributes;
    OK(hipOccupancyMaxPotentialBlockSize(&grid, &block, add, 0, 320));
    OK(hipFuncGetAttributes(&attributes, (void *)add));
    OK(hipDeviceGetAttribute(&warp_size, hipDeviceAttributeWarpSize, 0));
    EXPECT(grid > 0 && block == 320 && attributes.maxThreadsPerBlock == 1024 && warp_size == 64);
}

// AMD's runtime refuses each of these, by its source for ROCm 5.2 and for later releases.
static void test_invalid_arguments() {
    void *memory;
    hipEvent_t event;
    uint32_t on_host;
    for (hipError_t error : {
             hipMallocManaged(&memory, 0),
             hipMallocManaged(&memory, 4, 0),
             hipHostMalloc(&memory, 4, hipHostMallocCoherent | hipHostMallocNonCoherent),
             hipExtMallocWithFlags(&memory, 4, hipMallocSignalMemory),
             hipExtMallocWithFlags(&memory, 4, 99),
             hipEventCreateWithFlags(&event, 8),
             hipEventCreateWithFlags(&event, hipEventReleaseToDevice | hipEventReleaseToSystem),
             hipSetDeviceFlags(0x20),
             hipStreamWriteValue32(0, &on_host, 1, 0),
         })
        EXPECT(error == hipErrorInvalidValue);
    OK(hipMallocManaged(&memory, 4, hipMemAttachHost));
    EXPECT(hipMemAdvise(memory, 4, hipMemAdviseSetPreferredLocation, 1) != hipSuccess);
    OK(hipMemAdvise(memory, 4, hipMemAdviseSetPreferredLocation, hipCpuDeviceId));
    OK(hipStreamWriteValue32(0, memory, 9, 0));
    EXPECT(*(int *)memory == 9);
    OK(hipFree(memory));
}

// `path` holds this program's own fat binary.
static void test_module(const char *path) {
    hipModule_t module;
    hipFunction_t function;
    OK(hipModuleLoad(&module, path));
    EXPECT(hipModuleGetFunction(&function, module, "missing") == hipErrorNotFound);
    OK(hipModuleGetFunction(&function, module, "add"));
    Device<int> values(counting(128));
    struct {
        int *values;
        int amount;
    } packed = {values.data, 1};
    size_t size = sizeof packed;
    void *arguments[] = {&packed.values, &packed.amount};
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     HIP_LAUNCH_PARAM_END};
    OK(hipModuleLaunchKernel(function, 2, 1, 1, 64, 1, 1, 0, 0, arguments, nullptr));
    OK(hipExtModuleLaunchKernel(function, 128, 1, 1, 32, 1, 1, 0, 0, nullptr, extra));
    OK(hipConfigureCall(1, 128));
    OK(hipSetupArgument(&packed.values, 8, 0));
    OK(hipSetupArgument(&packed.amount, 4, 8));
    OK(hipLaunchByPtr((void *)add));
    EXPECT(values.read() == counting(128, 3));

    hipDeviceptr_t variable;
    OK(hipModuleGetGlobal(&variable, &size, module, "total"));
    OK(hipMemcpyDtoH(&packed.amount, variable, size));
    EXPECT(packed.amount == 7 && hipMemcpyDtoH(&packed, variable, size + 1) == hipErrorInvalidValue);
    OK(hipModuleGetGlobal(&variable, &size, module, "shared_count"));
    OK(hipMemcpyDtoH(&packed.amount, variable, sizeof(int)));
    EXPECT(size == sizeof(int) && packed.amount == 5);
    OK(hipModuleUnload(module));
    EXPECT(hipModuleLaunchKernel(function, 2, 1, 1, 64, 1, 1, 0, 0, arguments, nullptr) ==
           hipErrorInvalidHandle);
}

__global__ void wait_for_change(volatile int *flag) {
    for (int tries = 0; !*flag; tries++) // counting, so that it is not reported as a hang
        asm volatile("" ::"v"(tries));
}

static int commit_mistake(std::string mistake) {
    int *values, on_host[64];
    OK(hipMalloc(&values, 1000)); // the allocation
    OK(hipMemset(values, 0, 1000));
    if (mistake == "freed")
        OK(hipFree(values)); // the release
    if (mistake == "freed managed") {
        int *next;
        OK(hipMallocManaged(&values, 1000));
        OK(hipFree(values));
        OK(hipMallocManaged(&next, 1000));
        EXPECT(hipMemcpy(next, values, 4, hipMemcpyDefault) == hipErrorInvalidValue);
    }
    if (mistake == "assert")
        speak<<<1, 1>>>(0);
    else if (mistake == "unsupported")
        run_unsupported<<<1, 1>>>();
    else if (mistake == "endless")
        wait_for_change<<<1, 64>>>(values);
    else if (mistake == "lds")
        reverse<<<1, 64, 128>>>(values, Scale{0, 1});
    else
        add<<<mistake == "freed" ? 1 : 4, 64>>>(mistake == "host" ? on_host : values, 1);
    if (mistake == "crash")
        abort();
    if (mistake == "_exit")
        _exit(0);
    puts(hipGetErrorName(hipDeviceSynchronize()));
    return 0;
}

// The parent launches once before the fork, and each of the two once after it.
static int launch_around_fork() {
    Device<int> values(counting(64));
    add<<<1, 64>>>(values.data, 1);
    pid_t child = fork();
    add<<<1, 64>>>(values.data, child ? 10 : 20);
    EXPECT(values.read() == counting(64, child ? 11 : 21));
    int status = 0;
    EXPECT(!child || (wait(&status) == child && status == 0));
    return verdict();
}

static struct Lasting {
    void *memory = nullptr;
    Lasting() {
        OK(hipMalloc(&memory, 1));
    }
    ~Lasting() {
        OK(hipFree(memory));
    }
} lasting;

int main(int argc, char **argv) {
    if (argc > 1) {
        std::string mode = argv[1];
        return mode == "fork" ? launch_around_fork() : mode == "fill" ? fill_device() : commit_mistake(mode);
    }
    hipDeviceProp_t device;
    OK(hipGetDeviceProperties(&device, 0));
    printf("on %s\n", device.gcnArchName);
    EXPECT(device.cooperativeLaunch && device.cooperativeMultiDeviceLaunch);
    test_lanes();
    test_variables();
    test_workgroups();
    test_host_memory();
    test_copies();
    test_streams();
    test_errors();
    test_invalid_arguments();
    test_module((std::string(argv[0]) + ".fatbin").c_str());
    speak<<<1, 1>>>(42);
    OK(hipDeviceSynchronize());
    return verdict();
}
