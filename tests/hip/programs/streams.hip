// Work that is held, ordered, captured and sampled. The argument chooses a part.
#include "expect.h"

#include <hip/hiprtc.h>

#include <atomic>
#include <cmath>
#include <map>
#include <string>
#include <unistd.h>

using std::vector;

__global__ void add(int *values, int amount) {
    values[threadIdx.x] += amount;
}

__global__ void wait_for_flag(volatile int *flag) {
    while (!*flag)
        ;
}

__global__ void wait_for_clock(long long ticks) {
    for (long long start = clock64(); clock64() - start < ticks;)
        ;
}

__global__ void sample(hipTextureObject_t texture, float *out) {
    out[threadIdx.x] = tex2D<float>(texture, threadIdx.x * 0.5f + 0.5f, 1.5f);
}

__global__ void paint(hipSurfaceObject_t surface) {
    surf2Dwrite(10.0f * threadIdx.x, surface, threadIdx.x * sizeof(float), 1);
}

__global__ void sample_levels(hipTextureObject_t texture, float *out) {
    out[threadIdx.x] = tex2DLod<float>(texture, 0.5f, 0.5f, threadIdx.x * 0.5f);
}

static hipStream_t first, second;
static hipEvent_t start, stop;

static void wait_for_release(hipStream_t, hipError_t, void *released) {
    while (!*(std::atomic<bool> *)released)
        usleep(100);
}

static void held_by_callback() {
    Device<int> values(64), other(64);
    std::atomic<bool> released{false};
    OK(hipStreamAddCallback(first, wait_for_release, &released, 0));
    add<<<1, 64, 0, first>>>(values.data, 1);
    OK(hipEventRecord(stop, first));
    add<<<1, 64, 0, second>>>(other.data, 2);
    OK(hipStreamSynchronize(second));
    EXPECT(other.read()[0] == 2 && values.read()[0] == 0);
    EXPECT(hipStreamQuery(first) == hipErrorNotReady && hipEventQuery(stop) == hipErrorNotReady);
    released = true;
    OK(hipEventSynchronize(stop));
    EXPECT(values.read()[0] == 1);
}

static void held_by_host() {
    int *flag;
    Device<int> values(64);
    OK(hipHostMalloc(&flag, sizeof *flag));
    *flag = 0;
    wait_for_flag<<<1, 1, 0, first>>>(flag);
    OK(hipStreamWaitValue32(second, flag, 1, hipStreamWaitValueEq, ~0u));
    add<<<1, 64, 0, second>>>(values.data, 1);
    usleep(200000);
    EXPECT(hipStreamQuery(first) == hipErrorNotReady && values.read()[0] == 0);
    *flag = 1;
    OK(hipDeviceSynchronize());
    EXPECT(values.read()[0] == 1);
    OK(hipHostFree(flag));
}

static void held_until_fill() {
    Device<int> flag(1);
    wait_for_flag<<<1, 1, 0, first>>>(flag.data);
    usleep(200000);
    OK(hipMemsetAsync(flag.data, 1, sizeof(int), second));
    OK(hipDeviceSynchronize());
}

static void held_by_clock() {
    int kilohertz;
    float milliseconds;
    OK(hipDeviceGetAttribute(&kilohertz, hipDeviceAttributeClockRate, 0));
    OK(hipEventRecord(start, first));
    wait_for_clock<<<1, 1, 0, first>>>(3000LL * kilohertz);
    OK(hipEventRecord(stop, first));
    EXPECT(hipEventQuery(stop) == hipErrorNotReady && hipEventQuery(stop) == hipErrorNotReady);
    OK(hipEventSynchronize(stop));
    OK(hipEventElapsedTime(&milliseconds, start, stop));
    EXPECT(milliseconds >= 3000);
}

static void fill_then_add(bool waits) {
    Device<int> values(64);
    OK(hipMemsetAsync(values.data, 1, 256, first)); // the fill
    OK(hipEventRecord(stop, first));
    if (waits)
        OK(hipStreamWaitEvent(second, stop, 0));
    add<<<1, 64, 0, second>>>(values.data, 1); // the launch after the fill
    OK(hipDeviceSynchronize());
}

static void separate_halves() {
    Device<int> values(128);
    add<<<1, 64, 0, first>>>(values.data, 1);
    add<<<1, 64, 0, second>>>(values.data + 64, 2);
    OK(hipDeviceSynchronize());
}

static void captured_graph() {
    Device<int> values(128);
    hipGraph_t graph;
    hipGraphExec_t executable;
    OK(hipStreamBeginCapture(first, hipStreamCaptureModeGlobal));
    add<<<1, 64, 0, first>>>(values.data, 1);
    OK(hipEventRecord(start, first));
    OK(hipStreamWaitEvent(second, start, 0));
    add<<<1, 64, 0, second>>>(values.data + 64, 10);
    add<<<1, 64, 0, first>>>(values.data, 2);
    OK(hipEventRecord(stop, second));
    OK(hipStreamWaitEvent(first, stop, 0));
    OK(hipStreamEndCapture(first, &graph));
    size_t nodes, edges;
    OK(hipGraphGetNodes(graph, nullptr, &nodes));
    OK(hipGraphGetEdges(graph, nullptr, nullptr, &edges));
    EXPECT(nodes == 3 && edges == 2 && values.read()[0] == 0);
    OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    OK(hipGraphDestroy(graph));
    for (int i = 0; i < 2; i++)
        OK(hipGraphLaunch(executable, second));
    OK(hipGraphExecDestroy(executable));
    OK(hipStreamSynchronize(second));
    EXPECT(values.read()[0] == 6 && values.read()[64] == 20);

    OK(hipStreamBeginCapture(first, hipStreamCaptureModeGlobal));
    EXPECT(hipStreamSynchronize(first) == hipErrorStreamCaptureUnsupported);
    EXPECT(hipStreamEndCapture(first, &graph) == hipErrorStreamCaptureInvalidated);
}

static void built_graph(bool has_edge) {
    Device<int> values(64);
    hipGraph_t graph;
    hipGraphExec_t executable;
    hipGraphNode_t fill, kernel;
    int amount = 1;
    void *arguments[] = {&values.data, &amount};
    hipMemsetParams filling = {values.data, sizeof(int), 1, 0, 40, 64};
    hipKernelNodeParams launch = {dim3(64), nullptr, (void *)add, dim3(1), arguments, 0};
    OK(hipGraphCreate(&graph, 0));
    OK(hipGraphAddMemsetNode(&fill, graph, nullptr, 0, &filling));
    OK(hipGraphAddKernelNode(&kernel, graph, has_edge ? &fill : nullptr, has_edge, &launch));
    OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    amount = 2;
    OK(hipGraphExecKernelNodeSetParams(executable, kernel, &launch));
    amount = 3;
    OK(hipGraphLaunch(executable, first));
    OK(hipStreamSynchronize(first));
    EXPECT(values.read() == vector<int>(64, 42));
    OK(hipGraphExecDestroy(executable));
    OK(hipGraphDestroy(graph));
}

static void pool() {
    hipMemPool_t pool;
    hipMemPoolProps properties = {
        hipMemAllocationTypePinned, hipMemHandleTypeNone, {hipMemLocationTypeDevice}};
    void *memory;
    uint64_t used, most, reserved;
    OK(hipMemPoolCreate(&pool, &properties));
    OK(hipMallocFromPoolAsync(&memory, 4096, pool, first));
    EXPECT(hipMemAdvise(memory, 4096, hipMemAdviseSetReadMostly, 0) == hipErrorInvalidValue);
    std::atomic<bool> released{false};
    OK(hipStreamAddCallback(first, wait_for_release, &released, 0));
    OK(hipFreeAsync(memory, first));
    // The block cannot be given up before the stream has reached the free.
    OK(hipMemPoolTrimTo(pool, 0));
    OK(hipMemPoolGetAttribute(pool, hipMemPoolAttrReservedMemCurrent, &reserved));
    EXPECT(reserved == 4096);
    released = true;
    OK(hipStreamSynchronize(first));
    OK(hipMemPoolGetAttribute(pool, hipMemPoolAttrReservedMemCurrent, &reserved));
    EXPECT(reserved == 0);
    OK(hipMemPoolGetAttribute(pool, hipMemPoolAttrUsedMemCurrent, &used));
    OK(hipMemPoolGetAttribute(pool, hipMemPoolAttrUsedMemHigh, &most));
    EXPECT(used == 0 && most == 4096);
    OK(hipMemPoolDestroy(pool));
}

static void texture_and_surface() {
    hipArray *array;
    hipChannelFormatDesc format = hipCreateChannelDesc<float>();
    vector<float> texels(8, 7);
    OK(hipMallocArray(&array, &format, 4, 2, hipArraySurfaceLoadStore));
    OK(hipMemcpy2DToArray(array, 0, 0, texels.data(), 16, 16, 2, hipMemcpyHostToDevice));
    hipResourceDesc resource = {hipResourceTypeArray};
    resource.res.array.array = array;
    hipTextureDesc sampling = {{hipAddressModeClamp, hipAddressModeClamp}, hipFilterModeLinear};
    hipSurfaceObject_t surface;
    hipTextureObject_t texture;
    OK(hipCreateSurfaceObject(&surface, &resource));
    OK(hipCreateTextureObject(&texture, &resource, &sampling, nullptr));
    Device<float> out(8);
    paint<<<1, 4>>>(surface);
    sample<<<1, 8>>>(texture, out.data);
    EXPECT(out.read() == vector<float>({0, 5, 10, 15, 20, 25, 30, 30}));
    OK(hipMemcpy2DFromArray(texels.data(), 16, array, 0, 0, 16, 2, hipMemcpyDeviceToHost));
    EXPECT(texels == vector<float>({7, 7, 7, 7, 0, 10, 20, 30}));
    OK(hipDestroyTextureObject(texture));
    OK(hipDestroySurfaceObject(surface));
    OK(hipFreeArray(array));
}

static void mipmapped_array() {
    hipMipmappedArray_t mipmap;
    hipChannelFormatDesc format = hipCreateChannelDesc<float>();
    EXPECT(hipMallocMipmappedArray(&mipmap, &format, {8, 4, 0}, 5, 0) == hipErrorInvalidValue);
    OK(hipMallocMipmappedArray(&mipmap, &format, {8, 4, 0}, 3, 0));
    hipArray *levels[4];
    EXPECT(hipGetMipmappedArrayLevel(&levels[3], mipmap, 3) == hipErrorInvalidValue);
    for (int i = 0; i < 3; i++) {
        vector<float> texels(32, 100 * i);
        OK(hipGetMipmappedArrayLevel(&levels[i], mipmap, i));
        OK(hipMemcpy2DToArray(levels[i], 0, 0, texels.data(), 32, 32 >> i, 4 >> i, hipMemcpyHostToDevice));
    }
    hipResourceDesc resource = {hipResourceTypeMipmappedArray};
    resource.res.mipmap.mipmap = mipmap;
    hipTextureDesc sampling = {{hipAddressModeClamp, hipAddressModeClamp}, hipFilterModeLinear};
    hipTextureObject_t texture;
    EXPECT(hipCreateTextureObject(&texture, &resource, &sampling, nullptr) == hipErrorInvalidValue);
    sampling.normalizedCoords = 1;
    sampling.mipmapFilterMode = hipFilterModeLinear;
    OK(hipCreateTextureObject(&texture, &resource, &sampling, nullptr));
    Device<float> out(6);
    sample_levels<<<1, 6>>>(texture, out.data);
    EXPECT(out.read() == vector<float>({0, 50, 100, 150, 200, 200}));
    OK(hipDestroyTextureObject(texture));

    // A level serves as any other array, and outlasts the handle of the whole.
    OK(hipFreeMipmappedArray(mipmap));
    EXPECT(hipFreeMipmappedArray(mipmap) == hipErrorInvalidValue);
    resource = {hipResourceTypeArray};
    resource.res.array.array = levels[1];
    sampling.normalizedCoords = 0;
    hipSurfaceObject_t surface;
    OK(hipCreateSurfaceObject(&surface, &resource));
    OK(hipCreateTextureObject(&texture, &resource, &sampling, nullptr));
    paint<<<1, 4>>>(surface);
    sample<<<1, 6>>>(texture, out.data);
    EXPECT(out.read() == vector<float>({0, 5, 10, 15, 20, 25}));
    vector<float> texels(8);
    OK(hipMemcpy2DFromArray(texels.data(), 16, levels[1], 0, 0, 16, 2, hipMemcpyDeviceToHost));
    EXPECT(texels == vector<float>({100, 100, 100, 100, 0, 10, 20, 30}));
    OK(hipDestroyTextureObject(texture));
    OK(hipDestroySurfaceObject(surface));
    for (int i = 0; i < 3; i++)
        OK(hipFreeArray(levels[i]));
}

static void compiled_at_run_time() {
    const char *source =
        "#include \"gain.h\"\n"
        "template <typename T> __global__ void scale(T *v) { v[threadIdx.x] *= GAIN + MORE; }";
    const char *header = "#define GAIN 4\n", *header_name = "gain.h", *option = "-DMORE=1", *symbol;
    hiprtcProgram program;
    size_t size;
    EXPECT(!hiprtcCreateProgram(&program, source, "scale.cu", 1, &header, &header_name));
    EXPECT(!hiprtcAddNameExpression(program, "scale<int>") && !hiprtcCompileProgram(program, 1, &option));
    EXPECT(!hiprtcGetLoweredName(program, "scale<int>", &symbol) && !hiprtcGetCodeSize(program, &size));
    if (failures)
        return;
    vector<char> code(size);
    hipModule_t module;
    hipFunction_t function;
    Device<int> values(vector<int>{1, 2});
    void *arguments[] = {&values.data};
    EXPECT(!hiprtcGetCode(program, code.data()));
    OK(hipModuleLoadData(&module, code.data()));
    OK(hipModuleGetFunction(&function, module, symbol));
    OK(hipModuleLaunchKernel(function, 1, 1, 1, 2, 1, 1, 0, 0, arguments, nullptr));
    EXPECT(values.read() == vector<int>({5, 10}) && !hiprtcDestroyProgram(&program));
    OK(hipModuleUnload(module));
}

int main(int, char **words) {
    const std::map<std::string, void (*)()> parts = {
        {"callback", held_by_callback},
        {"host", held_by_host},
        {"fill", held_until_fill},
        {"clock", held_by_clock},
        {"ordered", [] { fill_then_add(true), separate_halves(); }},
        {"unordered", [] { fill_then_add(false); }},
        {"graphs", [] { captured_graph(), built_graph(true); }},
        {"missing edge", [] { built_graph(false); }},
        {"pool", pool},
        {"texture", texture_and_surface},
        {"mipmap", mipmapped_array},
        {"rtc", compiled_at_run_time},
    };
    OK(hipStreamCreateWithFlags(&first, hipStreamNonBlocking));
    OK(hipStreamCreateWithFlags(&second, hipStreamNonBlocking));
    OK(hipEventCreate(&start));
    OK(hipEventCreate(&stop));
    parts.at(words[1])();
    return verdict();
}
