#include "sim/exec/schedule/translation_cache.h"

enum { MAX_KEPT_SIZE = 64 << 20 };

static void drop_from(struct translations **link) {
    while (*link) {
        struct translations *dropped = *link;
        *link = dropped->next;
        for (size_t i = 0; i < dropped->threads.count; i++)
            code_cache_clear(&dropped->threads.items[i].code);
        shared_code_release(&dropped->shared);
        free(dropped->threads.items);
        free(dropped);
    }
}

void translation_cache_clear(struct translation_cache *cache) {
    drop_from(&cache->first);
}

// The threads' own caches count as one, so that more threads do not keep fewer kernels.
static size_t size_of(const struct translations *kept) {
    size_t own = kept->threads.count ? kept->threads.items->code.size : 0;
    return sizeof *kept + own + kept->shared.blocks.size + size_of_hot_code(&kept->shared);
}

// Unlinks and returns the translations that suit, or NULL. If the search passes MAX_KEPT_SIZE bytes of more
// recently used ones, it frees the rest of the list.
static struct translations *unlink_suitable(struct translation_cache *cache,
                                            const struct translation_key *key) {
    size_t size = 0;
    struct translations **link = &cache->first;
    for (; *link && memcmp(&(*link)->key, key, sizeof *key) != 0; link = &(*link)->next) {
        size += size_of(*link);
        if (size > MAX_KEPT_SIZE) {
            drop_from(link);
            break;
        }
    }
    struct translations *found = *link;
    if (found)
        *link = found->next;
    return found;
}

struct translations *translation_cache_take(struct translation_cache *cache, const struct dispatch *dispatch,
                                            unsigned thread_count) {
    const struct wave_template *start = &dispatch->start;
    const struct translation_key key = {start->pc,         dispatch->end_address,  start->vgpr_count,
                                        start->agpr_count, start->accum_offset,    dispatch->simd,
                                        dispatch->jit,     dispatch->approximation};
    if (cache->first && cache->first->memory_version != dispatch->memory->version)
        translation_cache_clear(cache);
    struct translations *taken = unlink_suitable(cache, &key);
    if (!taken) {
        taken = calloc(1, sizeof *taken);
        if (!taken)
            return NULL;
        taken->key = key;
        taken->memory_version = dispatch->memory->version;
        shared_code_init(&taken->shared);
    }
    taken->next = cache->first;
    cache->first = taken;
    const struct own_code empty = {.vgprs_used = start->vgpr_count, .agprs_used = start->agpr_count};
    while (taken->threads.count < thread_count)
        if (!LIST_ADD(taken->threads, empty))
            return NULL;
    return taken;
}
