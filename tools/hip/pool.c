// A pool here only keeps figures. Each block is an allocation of its own at a new address, so that the checks
// see an overrun or a use after free.
#include "hip/pool.h"

#include "hip/graph/capture.h"
#include "sim/support/bits.h"

#include <string.h>

struct pool {
    struct pool *next;
    uint64_t limit, threshold;
    int32_t reuse[POOL_LAST_REUSE + 1]; // by attribute
    uint64_t used, most_used, cached, most_reserved;
    uint64_t freeing;            // the part of `cached` that a stream has yet to free
    LIST(uint64_t) cached_sizes; // of freed blocks that a real pool would keep
    size_t references;           // from its handle and its allocations
};

#define NEW_POOL .reuse = {0, 1, 1, 1}, .references = 1
static struct pool graph_pool = {NEW_POOL, .threshold = UINT64_MAX}, default_pool = {NEW_POOL};
static struct pool *current_pool = &default_pool;

// A block is reused only if it is at most an eighth too large, and only the last few are looked at.
static uint64_t *find_cached_block(const struct pool *pool, uint64_t size) {
    enum { MOST_LOOKED_AT = 64 };
    uint64_t *sizes = pool->cached_sizes.items;
    for (size_t i = pool->cached_sizes.count; i && pool->cached_sizes.count - i < MOST_LOOKED_AT; i--)
        if (sizes[i - 1] >= size && sizes[i - 1] - size <= size / 8)
            return &sizes[i - 1];
    return NULL;
}

static void take_cached_block(struct pool *pool, uint64_t size) {
    uint64_t *block = find_cached_block(pool, size);
    if (block) {
        pool->cached -= *block;
        *block = pool->cached_sizes.items[--pool->cached_sizes.count];
    }
}

void set_taken(struct allocation *allocation, bool is_taken) {
    struct pool *pool = allocation->is_taken == is_taken ? NULL : allocation->pool;
    uint64_t size = allocation->buffer.size;
    allocation->is_taken = is_taken;
    if (pool && is_taken) {
        take_cached_block(pool, size);
        pool->used += size;
        pool->most_used = max_u64(pool->most_used, pool->used);
        pool->most_reserved = max_u64(pool->most_reserved, pool->used + pool->cached);
    } else if (pool) {
        pool->used -= size;
        pool->cached += size;
        LIST_PUSH(pool->cached_sizes, size);
    }
}

static void release_pool(struct pool *pool) {
    if (--pool->references)
        return;
    struct pool *previous = &default_pool;
    while (previous->next != pool)
        previous = previous->next;
    previous->next = pool->next;
    free(pool->cached_sizes.items);
    free(pool);
}

void leave_pool(struct allocation *allocation) {
    if (allocation->is_freeing)
        allocation->pool->freeing -= allocation->buffer.size;
    allocation->is_freeing = false;
    if (allocation->pool)
        release_pool(allocation->pool);
    allocation->pool = NULL;
}

// The oldest blocks go first, and those that a stream may still use stay.
static void trim(struct pool *pool, uint64_t kept) {
    uint64_t *sizes = pool->cached_sizes.items;
    size_t dropped = 0;
    while (pool->cached > kept && pool->cached - sizes[dropped] >= pool->freeing)
        pool->cached -= sizes[dropped++];
    pool->cached_sizes.count -= dropped;
    if (dropped)
        memmove(sizes, sizes + dropped, pool->cached_sizes.count * sizeof *sizes);
}

void release_cached_memory(void) {
    for (struct pool *pool = &default_pool; pool; pool = pool->next)
        trim(pool, pool->threshold);
}

static hipError_t check_pool(const struct pool *pool) {
    REQUIRE_VALID(pool == &default_pool || find_handle(HANDLE_POOL, pool));
    return hipSuccess;
}

bool is_pool_on_device(const struct hip_pool_properties *properties) {
    return properties->allocType == POOL_PINNED && properties->location.type == LOCATION_DEVICE &&
           !properties->location.id;
}

static hipError_t check_limit(const struct pool *pool, size_t size) {
    REQUIRE(!pool->limit || (size <= pool->limit && pool->used <= pool->limit - size), hipErrorOutOfMemory);
    if (pool->limit && runtime.release == 6 && pool->most_reserved > pool->limit - size &&
        !find_cached_block(pool, size))
        return explain(hipErrorOutOfMemory,
                       "HIP 6 counts a pool's peak size against its maxSize, even after a trim");
    return hipSuccess;
}

static hipError_t prepare_allocation(struct work *work, struct pool *pool, size_t size,
                                     struct allocation **allocation) {
    HIP_TRY(check_limit(pool, size));
    HIP_TRY(add_allocation(DEVICE_MEMORY, size, 0, NULL, allocation));
    (*allocation)->is_taken = false;
    (*allocation)->pool = pool;
    pool->references++;
    *work = new_work(WORK_ALLOCATE);
    work->pointer = (void *)(*allocation)->buffer.address;
    return hipSuccess;
}

hipError_t prepare_graph_allocation(struct work *work, size_t size) {
    struct allocation *allocation;
    HIP_TRY(prepare_allocation(work, &graph_pool, size, &allocation));
    allocation->graph_references = 1;
    free_allocation(allocation, &(struct caller){0});
    return hipSuccess;
}

hipError_t hipMallocFromPoolAsync(const void **pointer, size_t size, struct pool *pool, void *handle) {
    BEGIN_CALL;
    struct stream *stream;
    HIP_TRY(check_pool(pool));
    HIP_TRY(GIVE(pointer, NULL));
    HIP_TRY(find_stream_or(handle, &stream, hipErrorInvalidHandle));
    if (!size)
        return hipSuccess;
    struct work work;
    struct allocation *allocation;
    if (stream->capture) {
        HIP_TRY(prepare_graph_allocation(&work, size));
    } else {
        HIP_TRY(prepare_allocation(&work, pool, size, &allocation));
        set_taken(allocation, true);
    }
    *pointer = work.pointer;
    return submit(stream, work);
}

hipError_t hipMallocAsync(const void **pointer, size_t size, void *stream) {
    BEGIN_CALL;
    return hipMallocFromPoolAsync(pointer, size, current_pool, stream);
}

// As in HIP, memory from elsewhere is freed as by hipFree, which waits for the device.
hipError_t hipFreeAsync(void *pointer, void *handle) {
    BEGIN_CALL;
    struct stream *stream;
    REQUIRE_VALID(pointer || runtime.release >= 7);
    HIP_TRY(find_stream_or(handle, &stream, hipErrorInvalidHandle));
    struct allocation *allocation = find_allocation(pointer, 1);
    if (stream->capture) {
        REQUIRE_VALID(allocation && allocation->pool && allocation->buffer.address == (uintptr_t)pointer);
        allocation->has_free_node = true;
    } else if (allocation && allocation->pool) {
        HIP_TRY(find_freeable(pointer, &allocation));
        set_taken(allocation, false);
        allocation->is_freeing = !allocation->graph_references;
        allocation->pool->freeing += allocation->is_freeing ? allocation->buffer.size : 0;
    } else {
        return free_after_all_work(pointer);
    }
    struct work work = new_work(WORK_FREE);
    work.pointer = pointer;
    return submit(stream, work);
}

hipError_t hipMemPoolCreate(struct pool **handle, const struct hip_pool_properties *properties) {
    BEGIN_CALL;
    REQUIRE_VALID(handle && properties && is_pool_on_device(properties));
    struct pool *pool = *handle = allocate(1, sizeof *pool);
    *pool = (struct pool){NEW_POOL, .next = default_pool.next,
                          .limit = runtime.release > 5 ? properties->maxSize : 0};
    default_pool.next = pool;
    if (!add_handle(HANDLE_POOL, pool, pool))
        exit_out_of_memory();
    return hipSuccess;
}

hipError_t hipMemPoolDestroy(struct pool *pool) {
    BEGIN_CALL;
    REQUIRE_VALID(find_handle(HANDLE_POOL, pool));
    remove_handle(HANDLE_POOL, pool);
    if (pool == current_pool)
        current_pool = &default_pool;
    release_pool(pool);
    return hipSuccess;
}

hipError_t hipDeviceGetDefaultMemPool(struct pool **pool, int device) {
    BEGIN_CALL;
    REQUIRE_DEVICE(device);
    return GIVE(pool, &default_pool);
}

hipError_t hipDeviceGetMemPool(struct pool **pool, int device) {
    BEGIN_CALL;
    REQUIRE_VALID(!device);
    return GIVE(pool, current_pool);
}

hipError_t hipDeviceSetMemPool(int device, struct pool *pool) {
    BEGIN_CALL;
    REQUIRE_VALID(!device);
    HIP_TRY(check_pool(pool));
    current_pool = pool;
    return hipSuccess;
}

hipError_t hipMemPoolTrimTo(struct pool *pool, size_t kept) {
    BEGIN_CALL;
    HIP_TRY(check_pool(pool));
    trim(pool, kept);
    return hipSuccess;
}

static hipError_t get_attribute(const struct pool *pool, int attribute, void *value) {
    REQUIRE_VALID(attribute > 0 && attribute <= POOL_MOST_USED);
    if (attribute <= POOL_LAST_REUSE)
        return GIVE((int32_t *)value, pool->reuse[attribute]);
    const uint64_t figures[] = {[POOL_THRESHOLD] = pool->threshold,
                                [POOL_RESERVED] = pool->used + pool->cached,
                                [POOL_MOST_RESERVED] = pool->most_reserved,
                                [POOL_USED] = pool->used,
                                [POOL_MOST_USED] = pool->most_used};
    return GIVE((uint64_t *)value, figures[attribute]);
}

// The two peaks can only be reset.
static hipError_t set_attribute(struct pool *pool, int attribute, const void *value) {
    REQUIRE_VALID(value && attribute > 0);
    if (attribute <= POOL_LAST_REUSE) {
        pool->reuse[attribute] = *(const int32_t *)value != 0;
    } else if (attribute == POOL_THRESHOLD) {
        pool->threshold = *(const uint64_t *)value;
    } else {
        REQUIRE_VALID((attribute == POOL_MOST_RESERVED || attribute == POOL_MOST_USED) &&
                      !*(const uint64_t *)value);
        *(attribute == POOL_MOST_USED ? &pool->most_used : &pool->most_reserved) = 0;
    }
    return hipSuccess;
}

hipError_t hipMemPoolGetAttribute(const struct pool *pool, int attribute, void *value) {
    BEGIN_CALL;
    HIP_TRY(check_pool(pool));
    return get_attribute(pool, attribute, value);
}

hipError_t hipMemPoolSetAttribute(struct pool *pool, int attribute, const void *value) {
    BEGIN_CALL;
    HIP_TRY(check_pool(pool));
    return set_attribute(pool, attribute, value);
}

// The one device can always read and write its own pools.
hipError_t hipMemPoolSetAccess(const struct pool *pool, const struct hip_access *list, size_t count) {
    BEGIN_CALL;
    HIP_TRY(check_pool(pool));
    REQUIRE_VALID(list && (count != 1 || list->location.type == LOCATION_DEVICE));
    REQUIRE(!count || (count == 1 && !list->location.id && list->flags), hipErrorInvalidDevice);
    REQUIRE_VALID(!count || list->flags <= ACCESS_READ_WRITE);
    return hipSuccess;
}

hipError_t hipMemPoolGetAccess(unsigned *flags, const struct pool *pool,
                               const struct hip_location *location) {
    BEGIN_CALL;
    HIP_TRY(check_pool(pool));
    REQUIRE_VALID(location && location->type == LOCATION_DEVICE && !location->id);
    return GIVE(flags, ACCESS_READ_WRITE);
}

// 0 for none.
static int pool_attribute_for(unsigned graph_attribute) {
    static const int attributes[] = {POOL_USED, POOL_MOST_USED, POOL_RESERVED, POOL_MOST_RESERVED};
    return graph_attribute < COUNT_OF(attributes) ? attributes[graph_attribute] : 0;
}

hipError_t hipDeviceGetGraphMemAttribute(int device, unsigned attribute, void *value) {
    BEGIN_CALL;
    REQUIRE_DEVICE(device);
    return get_attribute(&graph_pool, pool_attribute_for(attribute), value);
}

hipError_t hipDeviceSetGraphMemAttribute(int device, unsigned attribute, const void *value) {
    BEGIN_CALL;
    REQUIRE_DEVICE(device);
    return set_attribute(&graph_pool, pool_attribute_for(attribute), value);
}

hipError_t hipDeviceGraphMemTrim(int device) {
    BEGIN_CALL;
    REQUIRE_DEVICE(device);
    trim(&graph_pool, 0);
    return hipSuccess;
}
