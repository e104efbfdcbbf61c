// What each atomic does to a value. LDS, global and scalar atomics all come here.
#include "sim/exec/memory/access.h"
#include "sim/format/scalar_float.h"

enum { ALL_DENORMALS_KEPT = DENORMAL_INPUTS_KEPT | DENORMAL_OUTPUTS_KEPT };

// LDS atomics follow MODE, except that f64 sums keep denormals. In global memory only f32 sums flush them,
// and only before CDNA 3.
static unsigned kept_denormals(const struct wave *wave, const struct access *access, bool is_shared) {
    bool is_f32 =
        access->size == 4 && access->atomic != ATOMIC_PK_ADD_F16 && access->atomic != ATOMIC_PK_ADD_BF16;
    bool is_sum = access->atomic == ATOMIC_FADD;
    if (is_shared && !access->is_gds)
        return is_f32 && is_sum && !isa_has(dispatch_of(wave)->target, FEATURE_CDNA3) ? 0
                                                                                      : ALL_DENORMALS_KEPT;
    if (is_sum && !is_f32)
        return ALL_DENORMALS_KEPT;
    return wave->mode >> (is_f32 ? MODE_DENORMAL_F32_SHIFT : MODE_DENORMAL_F64_SHIFT) & ALL_DENORMALS_KEPT;
}

static uint64_t as_input(uint64_t value, unsigned bits, unsigned kept) {
    return kept & DENORMAL_INPUTS_KEPT ? value : float_flushed(value, bits);
}

static uint64_t float_sum(uint64_t a, uint64_t b, unsigned bits, unsigned kept) {
    // A double holds enough bits that rounding its sum again to f32 or less changes nothing.
    double exact = float_value(as_input(a, bits, kept), bits) + float_value(as_input(b, bits, kept), bits);
    uint64_t sum = isnan(exact) ? nan_result((uint64_t[]){a, b}, 2, bits) : float_rounded(exact, bits);
    return kept & DENORMAL_OUTPUTS_KEPT ? sum : float_flushed(sum, bits);
}

static uint64_t half_sum(enum isa_atomic atomic, uint64_t a, uint64_t b, unsigned kept) {
    if (atomic == ATOMIC_PK_ADD_F16)
        return float_sum(a, b, 16, kept);
    return bf16_rounded((uint32_t)float_sum(a << 16, b << 16, 32, kept));
}

static bool is_signalling(uint64_t value, unsigned bits) {
    return float_is_nan(value, bits) && nan_result(&value, 1, bits) != value;
}

// A signalling NaN wins and a quiet one loses. -0 ranks below +0. The winner is stored unflushed.
static uint64_t float_extreme(uint64_t old, uint64_t data, unsigned bits, unsigned kept, bool is_max) {
    if (is_signalling(old, bits) || is_signalling(data, bits))
        return nan_result(is_signalling(old, bits) ? &old : &data, 1, bits);
    double x = float_value(as_input(old, bits, kept), bits);
    double y = float_value(as_input(data, bits, kept), bits);
    if (isnan(x) || isnan(y))
        return isnan(y) ? old : data;
    if (x == y && !signbit(x) == !signbit(y))
        return old;
    return (y > x || (x == y && signbit(x))) == is_max ? data : old;
}

static uint64_t float_swap(uint64_t old, uint64_t data, uint64_t compared, unsigned bits, unsigned kept) {
    bool is_equal =
        float_value(as_input(old, bits, kept), bits) == float_value(as_input(compared, bits, kept), bits);
    return is_equal ? as_input(data, bits, kept) : old;
}

static uint64_t updated(enum isa_atomic atomic, uint64_t old, uint64_t data, uint64_t second, unsigned bits,
                        unsigned kept) {
    switch (atomic) {
    case ATOMIC_SWAP: return data;
    case ATOMIC_CMPSWAP: return old == second ? data : old;
    case ATOMIC_ADD: return old + data;
    case ATOMIC_SUB: return old - data;
    case ATOMIC_RSUB: return data - old;
    case ATOMIC_SMIN: return sign_extend(data, bits) < sign_extend(old, bits) ? data : old;
    case ATOMIC_SMAX: return sign_extend(data, bits) > sign_extend(old, bits) ? data : old;
    case ATOMIC_UMIN: return min_u64(old, data);
    case ATOMIC_UMAX: return max_u64(old, data);
    case ATOMIC_AND: return old & data;
    case ATOMIC_OR: return old | data;
    case ATOMIC_XOR: return old ^ data;
    case ATOMIC_INC: return old >= data ? 0 : old + 1;
    case ATOMIC_DEC: return old == 0 || old > data ? data : old - 1;
    case ATOMIC_MSKOR: return (old & ~data) | second;
    case ATOMIC_WRAP: return old >= data ? old - data : old + second;
    case ATOMIC_FCMPSWAP: return float_swap(old, data, second, bits, kept);
    case ATOMIC_FMIN: return float_extreme(old, data, bits, kept, false);
    case ATOMIC_FMAX: return float_extreme(old, data, bits, kept, true);
    case ATOMIC_FADD: return float_sum(old, data, bits, kept);
    case ATOMIC_PK_ADD_F16:
    case ATOMIC_PK_ADD_BF16:
        return half_sum(atomic, old & 0xffff, data & 0xffff, kept) |
               half_sum(atomic, old >> 16, data >> 16, kept) << 16;
    }
    return old;
}

// Stores the value, unless another thread has changed `*old`. Then it updates `*old` and returns false.
static bool replace(uint8_t *host, unsigned size, bool is_shared, uint64_t *old, uint64_t value) {
    if (!is_shared) {
        if (size == 8)
            store_bytes(host, value, 8);
        else
            store_bytes(host, value, 4);
        return true;
    }
    if (size == 8)
        return __atomic_compare_exchange_n((uint64_t *)host, old, value, true, __ATOMIC_SEQ_CST,
                                           __ATOMIC_RELAXED);
    uint32_t old_dword = (uint32_t)*old;
    bool replaced = __atomic_compare_exchange_n((uint32_t *)host, &old_dword, (uint32_t)value, true,
                                                __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
    *old = old_dword;
    return replaced;
}

uint64_t atomic_result(const struct wave *wave, const struct access *access, uint64_t old, uint64_t data,
                       uint64_t second_data) {
    unsigned bits = 8 * access->size;
    return updated(access->atomic, old, data & low_bits(bits), second_data & low_bits(bits), bits,
                   kept_denormals(wave, access, true)) &
           low_bits(bits);
}

uint64_t apply_atomic(const struct wave *wave, const struct access *access, uint8_t *host, bool is_shared,
                      uint64_t data, uint64_t second_data) {
    unsigned bits = 8 * access->size;
    unsigned kept =
        // Only float atomics depend on the denormal mode.
        access->atomic >= ATOMIC_FCMPSWAP ? kept_denormals(wave, access, is_shared) : 0;
    data &= low_bits(bits);
    second_data &= low_bits(bits);
    // AArch64 has no misaligned atomics, so a lock serialises those.
    if ((uintptr_t)host % access->size) {
        pthread_mutex_t *lock = &wave->worker->shared->gds.lock;
        pthread_mutex_lock(lock);
        uint64_t old = load_bytes(host, access->size);
        store_bytes(host, updated(access->atomic, old, data, second_data, bits, kept), access->size);
        pthread_mutex_unlock(lock);
        return old;
    }
    uint64_t old = bits == 64 ? __atomic_load_n((uint64_t *)host, __ATOMIC_SEQ_CST)
                              : __atomic_load_n((uint32_t *)host, __ATOMIC_SEQ_CST);
    uint64_t value;
    do
        value = updated(access->atomic, old, data, second_data, bits, kept);
    while (value != old && !replace(host, access->size, is_shared, &old, value));
    wave->worker->saw_update |= is_shared && value != old;
    return old;
}
