// A device variable with a constructor, which must run once, before the program reads or sets the variable.
#include <hip/hip_runtime.h>

#include <cstdio>

struct Seed {
    int value;
    __device__ Seed() : value(42) {
        printf("constructed\n");
    }
};

__device__ Seed seed;

__global__ void show() {
    printf("%d\n", seed.value);
}

int main() {
    int value;
    hipMemcpyFromSymbol(&value, HIP_SYMBOL(seed), sizeof value);
    value++;
    hipMemcpyToSymbol(HIP_SYMBOL(seed), &value, sizeof value);
    show<<<1, 1>>>();
    show<<<1, 1>>>();
}
