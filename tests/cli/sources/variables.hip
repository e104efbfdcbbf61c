// What C++ adds to variables.cl.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

struct Base {
    int id;
};
struct Point : Base {
    float x, y;
    unsigned low : 3;
    int high : 5;
    __device__ float norm() const {
        return x * x + y * y; // member
    }
};
enum class Mode : char { PLAIN, FANCY };
namespace tuning {
__constant__ float gain[2] = {2, 3};
constexpr int WIDTH = 64;
} // namespace tuning

template <typename T> __device__ T twice(T &reference) {
    reference = reference + reference; // twice
    return reference;
}

__device__ int factorial(int n) {
    if (n <= 1)
        return 1; // bottom
    int below = factorial(n - 1);
    return n * below;
}

template <int SIZE> __global__ void k(float *out) {
    __shared__ float tile[SIZE];
    __shared__ float spare[SIZE];
    int i = threadIdx.x;
    Point point;
    point.id = 9, point.x = i, point.y = 2, point.low = 5, point.high = -3;
    float3 corner = make_float3(i, 1, 2);
    __half small = __float2half(i * 0.25f);
    Mode mode = i & 1 ? Mode::FANCY : Mode::PLAIN;
    float sum = point.norm() * tuning::gain[i & 1], *mine = tile + i; // pointer
    float &alias = sum;
    spare[i] = -i;
    *mine = twice(alias);
    __syncthreads(); // sync
    auto add = [&](int j) {
        return sum + j; // lambda
    };
    atomicAdd(out + SIZE, 1); // atomic
    out[i] = tile[tuning::WIDTH - 1 - i] + spare[i ^ 1] + factorial(i % 5) + add(7); // last
}

template __global__ void k<64>(float *);
