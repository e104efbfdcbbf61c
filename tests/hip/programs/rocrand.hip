// Debian's prebuilt librocrand, against the generators of its own headers run on the host.
#define FQUALIFIERS __forceinline__ __host__ __device__
#include "expect.h"

#include <rocrand/rocrand.h>
#include <rocrand/rocrand_kernel.h>
#include <rocrand/rocrand_sobol32_precomputed.h>

const unsigned long long seed = 12345;
const size_t count = 300000;

static std::vector<unsigned> generate(rocrand_rng_type type) {
    rocrand_generator generator;
    Device<unsigned> numbers(count);
    EXPECT(rocrand_create_generator(&generator, type) == ROCRAND_STATUS_SUCCESS);
    if (type != ROCRAND_RNG_QUASI_SOBOL32)
        EXPECT(rocrand_set_seed(generator, seed) == ROCRAND_STATUS_SUCCESS);
    EXPECT(rocrand_generate(generator, numbers.data, count) == ROCRAND_STATUS_SUCCESS);
    EXPECT(rocrand_destroy_generator(generator) == ROCRAND_STATUS_SUCCESS);
    return numbers.read();
}

// The library runs one engine in each of its threads, and interleaves their numbers.
template <typename State> static std::vector<unsigned> interleave(size_t engines) {
    std::vector<unsigned> numbers(count);
    for (size_t engine = 0; engine < engines; engine++) {
        State state;
        rocrand_init(seed, engine, 0, &state);
        for (size_t i = engine; i < count; i += engines)
            numbers[i] = rocrand(&state);
    }
    return numbers;
}

int main() {
    const size_t library_threads = 512 * 256;
    EXPECT(generate(ROCRAND_RNG_PSEUDO_PHILOX4_32_10) == interleave<rocrand_state_philox4x32_10>(1));
    EXPECT(generate(ROCRAND_RNG_PSEUDO_XORWOW) == interleave<rocrand_state_xorwow>(library_threads));
    EXPECT(generate(ROCRAND_RNG_PSEUDO_MRG32K3A) == interleave<rocrand_state_mrg32k3a>(library_threads));

    std::vector<unsigned> expected(count);
    rocrand_state_sobol32 state;
    rocrand_init(h_sobol32_direction_vectors, 0, &state);
    for (unsigned &number : expected)
        number = rocrand(&state);
    EXPECT(generate(ROCRAND_RNG_QUASI_SOBOL32) == expected);
    return verdict();
}
