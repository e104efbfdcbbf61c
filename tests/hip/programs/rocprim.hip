// rocPRIM's radix sort, scan and reduce, against the standard library.
#include "expect.h"

#include <algorithm>
#include <iostream>
#include <numeric>
#include <random>

#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_reduce.hpp>
#include <rocprim/device/device_scan.hpp>

// An algorithm is called twice: first to learn how much room it needs.
template <typename Algorithm> static void run(Algorithm algorithm) {
    size_t size = 0;
    void *room = nullptr;
    OK(algorithm(room, size));
    OK(hipMalloc(&room, size));
    OK(algorithm(room, size));
    OK(hipDeviceSynchronize());
    OK(hipFree(room));
}

int main(int argc, char **argv) {
    size_t count = argc > 1 ? atol(argv[1]) : 1000000;
    std::vector<unsigned> values(count), expected(count);
    std::generate(values.begin(), values.end(), std::mt19937(1));
    Device<unsigned> in(values), out(count), sum(1);
    rocprim::plus<unsigned> plus;

    run([&](void *room, size_t &size) { return rocprim::reduce(room, size, in.data, sum.data, 0u, count, plus); });
    EXPECT(sum.read()[0] == std::accumulate(values.begin(), values.end(), 0u));

    run([&](void *room, size_t &size) { return rocprim::inclusive_scan(room, size, in.data, out.data, count, plus); });
    std::partial_sum(values.begin(), values.end(), expected.begin());
    EXPECT(out.read() == expected);

    run([&](void *room, size_t &size) { return rocprim::radix_sort_keys(room, size, in.data, out.data, count); });
    std::sort(values.begin(), values.end());
    EXPECT(out.read() == values);
    return verdict();
}
