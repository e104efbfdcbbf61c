// What each atomic does to a value. LDS, global and scalar atomics all come here.
#include "sim/exec/memory/access.h"
#include "sim/exec/scalar_float.h"

// LDS follows MODE's denormal fields. Elsewhere f32 adds flush, until gfx942.
static bool flushes(const struct wave *wave, const struct access *access, bool is_shared) {
    if (!is_shared || access->is_gds)
        return !(wave->mode >> (access->size == 4 ? MODE_DENORMAL_F32_SHIFT : MODE_DENORMAL_F64_SHIFT) & 3);
    return access->size == 4 && access->atomic == ATOMIC_FADD &&
           !isa_has(dispatch_of(wave)->target, FEATURE_CDNA3);
}

static uint64_t float_sum(uint64_t a, uint64_t b, unsigned bits, bool flush) {
    double x = float_value(flush ? float_flushed(a, bits) : a, bits);
    double y = float_value(flush ? float_flushed(b, bits) : b, bits);
    // A double holds enough bits that rounding its sum again to f32 or less changes nothing.
    uint64_t sum = isnan(x + y) ? nan_result((uint64_t[]){a, b}, 2, bits) : float_rounded(x + y, bits);
    return flush ? float_flushed(sum, bits) : sum;
}

static uint64_t bf16_sum(uint64_t a, uint64_t b) {
    return bf16_rounded((uint32_t)float_sum(a << 16, b << 16, 32, false));
}

// A NaN loses, and -0 ranks below +0.
static uint64_t float_extreme(uint64_t old, uint64_t data, unsigned bits, bool is_max) {
    double x = float_value(old, bits);
    double y = float_value(data, bits);
    if (isnan(x) || isnan(y))
        return isnan(y) ? old : data;
    if (x == y)
        return is_max ? old & data : old | data;
    return (y > x) == is_max ? data : old;
}

static uint64_t updated(enum isa_atomic atomic, uint64_t old, uint64_t data, uint64_t second, unsigned bits,
                        bool flush) {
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
    case ATOMIC_FCMPSWAP: return float_value(old, bits) == float_value(second, bits) ? data : old;
    case ATOMIC_FMIN: return float_extreme(old, data, bits, false);
    case ATOMIC_FMAX: return float_extreme(old, data, bits, true);
    case ATOMIC_FADD: return float_sum(old, data, bits, flush);
    case ATOMIC_PK_ADD_F16:
        return float_sum(old & 0xffff, data & 0xffff, 16, false) | float_sum(old >> 16, data >> 16, 16, false)
                                                                       << 16;
    case ATOMIC_PK_ADD_BF16:
        return bf16_sum(old & 0xffff, data & 0xffff) | bf16_sum(old >> 16, data >> 16) << 16;
    }
    return old;
}

// Fails, and updates `old`, if another thread has changed the value.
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

uint64_t apply_atomic(const struct wave *wave, const struct access *access, uint8_t *host, bool is_shared,
                      uint64_t data, uint64_t second_data) {
    unsigned bits = 8 * access->size;
    bool flush = access->atomic == ATOMIC_FADD && flushes(wave, access, is_shared);
    data &= low_bits(bits);
    second_data &= low_bits(bits);
    uint64_t old = bits == 64 ? __atomic_load_n((uint64_t *)host, __ATOMIC_SEQ_CST)
                              : __atomic_load_n((uint32_t *)host, __ATOMIC_SEQ_CST);
    uint64_t value;
    do
        value = updated(access->atomic, old, data, second_data, bits, flush);
    while (value != old && !replace(host, access->size, is_shared, &old, value));
    return old;
}
