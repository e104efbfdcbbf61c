// The translations that a thread keeps between launches.
#include "sim/exec/schedule/thread_pool.h"

#include <stdlib.h>

enum { MAX_KEPT_SIZE = 64 << 20 };

static void drop_from(struct translations **link) {
    while (*link) {
        struct translations *dropped = *link;
        *link = dropped->next;
        code_cache_clear(&dropped->code);
        free(dropped);
    }
}

void translation_cache_clear(struct translation_cache *cache) {
    drop_from(&cache->first);
}

static bool suits(const struct translations *kept, const struct translations *wanted) {
    return kept->entry == wanted->entry && kept->end_address == wanted->end_address &&
           kept->vgpr_count == wanted->vgpr_count && kept->agpr_count == wanted->agpr_count &&
           kept->accum_offset == wanted->accum_offset && kept->simd == wanted->simd &&
           kept->approximation == wanted->approximation;
}

// Unlinks and returns the translations that suit, or NULL. If the search passes MAX_KEPT_SIZE bytes of more
// recently used ones, it frees the rest of the list.
static struct translations *unlink_suitable(struct translation_cache *cache,
                                            const struct translations *wanted) {
    size_t size = 0;
    struct translations **link = &cache->first;
    for (; *link && !suits(*link, wanted); link = &(*link)->next) {
        size += (*link)->code.size + sizeof **link;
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

struct translations *translation_cache_take(struct translation_cache *cache,
                                            const struct dispatch *dispatch) {
    const struct wave_template *start = &dispatch->start;
    const struct translations wanted = {.entry = start->pc,
                                        .end_address = dispatch->end_address,
                                        .memory_version = dispatch->memory->version,
                                        .vgpr_count = start->vgpr_count,
                                        .agpr_count = start->agpr_count,
                                        .accum_offset = start->accum_offset,
                                        .simd = dispatch->simd,
                                        .approximation = dispatch->approximation,
                                        .vgprs_used = start->vgpr_count,
                                        .agprs_used = start->agpr_count};
    if (cache->first && cache->first->memory_version != wanted.memory_version)
        translation_cache_clear(cache);
    struct translations *taken = unlink_suitable(cache, &wanted);
    if (!taken) {
        taken = malloc(sizeof *taken);
        if (!taken)
            return NULL;
        *taken = wanted;
    }
    taken->next = cache->first;
    cache->first = taken;
    return taken;
}
