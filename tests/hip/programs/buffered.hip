// For -mprintf-kind=buffered.
#include <hip/hip_runtime.h>

__global__ void speak() {
    printf("lane %d of %s: %.2f\n", (int)threadIdx.x, "two", threadIdx.x + 0.5);
}

int main() {
    speak<<<1, 2>>>();
    return hipDeviceSynchronize();
}
