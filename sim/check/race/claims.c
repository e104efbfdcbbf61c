#include "sim/check/race/claims.h"

enum { PAGE_LINES = 64, PAGE_SIZE = PAGE_LINES * LINE_SIZE };

struct line_claims {
    uint64_t touched, written, shared;
};

union claim_block {
    struct line_claims lines[PAGE_LINES];
    union claim_block *next_free;
};

// A page that is split into bytes gives its block back once they are all written, so a kernel that streams
// needs only a few.
struct claim_page {
    union {
        struct line_claims whole; // until it is split
        union claim_block *block;
    };
    bool is_split;
    uint8_t written_lines;
    atomic_bool is_locked;
};

bool region_claims_init(struct region_claims *claims, const struct region *region, bool needs_locks) {
    size_t count = region->size / PAGE_SIZE + 2;
    *claims = (struct region_claims){pages_allocate_small(count * sizeof *claims->pages),
                                     region->base / PAGE_SIZE, count, needs_locks};
    return claims->pages;
}

void region_claims_release(struct region_claims *claims) {
    pages_free_small(claims->pages, claims->page_count * sizeof *claims->pages);
}

// Turns the bit of a line in its page into a bit for each of its bytes.
static uint64_t spread(uint64_t lines, uint64_t line) {
    return lines >> line % PAGE_LINES & 1 ? UINT64_MAX : 0;
}

// Returns false if memory runs out.
static __attribute__((noinline)) bool split_page(struct block_pool *pool, struct claim_page *page) {
    union claim_block *block = pool->free ? pool->free : log_space_take(pool->space, sizeof *block);
    if (!block)
        return false;
    pool->free = block->next_free;
    struct line_claims whole = page->whole;
    memset(block, 0, sizeof *block);
    FOR_EACH_LANE (line, whole.touched)
        block->lines[line] =
            (struct line_claims){UINT64_MAX, spread(whole.written, line), spread(whole.shared, line)};
    page->written_lines = (uint8_t)__builtin_popcountll(whole.written);
    page->block = block;
    page->is_split = true;
    return true;
}

static void give_block_back(struct block_pool *pool, struct claim_page *page) {
    page->block->next_free = pool->free;
    pool->free = page->block;
    page->block = NULL;
}

static inline uint64_t key_of_page(uint64_t address) {
    return address / PAGE_SIZE * PAGE_SIZE + 1;
}

static inline uint32_t *bucket_of(struct own_lines *own, uint64_t line) {
    return &own->buckets[(add_to_hash(0, line) >> 48) % OWN_LINE_BUCKETS];
}

static inline struct own_line *find_own_line(struct own_lines *own, uint64_t line) {
    for (uint32_t number = *bucket_of(own, line); number && own->count - number < OWN_LINES;) {
        struct own_line *entry = &own->ring[number % OWN_LINES];
        if (entry->line == line)
            return entry;
        number = entry->previous;
    }
    return NULL;
}

static inline struct own_line *add_own_line(const struct claimant *claimant, uint64_t line) {
    struct own_lines *own = claimant->own;
    uint32_t *bucket = bucket_of(own, line), number = ++own->count;
    struct own_line *entry = &own->ring[number % OWN_LINES];
    *entry = (struct own_line){.line = line,
                               .barrier_time = claimant->barrier_time,
                               .wave = claimant->wave,
                               .previous = *bucket < number ? *bucket : 0};
    *bucket = number;
    return entry;
}

// Makes a line's entry from that of its page, which is older and so is dropped first.
static __attribute__((noinline)) struct own_line *split_own_line(const struct claimant *claimant,
                                                                 uint64_t address) {
    const struct own_line *found = find_own_line(claimant->own, key_of_page(address));
    if (!found)
        return add_own_line(claimant, address);
    struct own_line page = *found, *entry = add_own_line(claimant, address);
    uint64_t line = address / LINE_SIZE;
    entry->bytes = spread(page.bytes, line);
    entry->by_wave =
        (struct byte_uses){spread(page.by_wave.touched, line), spread(page.by_wave.written, line)};
    entry->by_earlier_waves = (struct byte_uses){spread(page.by_earlier_waves.touched, line),
                                                 spread(page.by_earlier_waves.written, line)};
    entry->barrier_time = page.barrier_time;
    entry->wave = page.wave;
    return entry;
}

// Returns the workgroup's entry for a line or page, as the claimant's wave sees it.
static inline __attribute__((always_inline)) struct own_line *own_line_for(const struct claimant *claimant,
                                                                           uint64_t key, uint64_t touched) {
    struct own_line *entry = touched ? find_own_line(claimant->own, key) : NULL;
    if (!entry && (touched != UINT64_MAX || key == key_of_page(key)))
        return add_own_line(claimant, key);
    if (!entry)
        entry = split_own_line(claimant, key);
    if (entry->barrier_time != claimant->barrier_time) {
        entry->by_wave = entry->by_earlier_waves = (struct byte_uses){0};
    } else if (entry->wave != claimant->wave) {
        entry->by_earlier_waves.touched |= entry->by_wave.touched;
        entry->by_earlier_waves.written |= entry->by_wave.written;
        entry->by_wave = (struct byte_uses){0};
    }
    entry->barrier_time = claimant->barrier_time;
    entry->wave = claimant->wave;
    return entry;
}

static inline __attribute__((always_inline)) bool
claim_line(const struct claimant *claimant, struct line_claims *claims, uint64_t key, uint64_t bytes) {
    if (!claimant->own) {
        claims->touched |= bytes;
        claims->shared |= bytes;
        return !(bytes & claims->written);
    }
    struct own_line *own = own_line_for(claimant, key, claims->touched);
    uint64_t foreign = claims->touched & ~own->bytes;
    if (bytes & (claimant->is_exclusive ? foreign | claims->shared | own->by_earlier_waves.touched
                                        : (foreign & claims->written) | own->by_earlier_waves.written))
        return false;
    if (claimant->is_write) {
        claims->written |= bytes;
        own->by_wave.written |= bytes;
    }
    claims->shared |= bytes & foreign;
    claims->touched |= bytes;
    own->bytes |= bytes & ~foreign;
    own->by_wave.touched |= bytes;
    return true;
}

// `address` is that of the line.
static inline __attribute__((always_inline)) bool
claim_in_page(const struct claimant *claimant, struct claim_page *page, uint64_t address, uint64_t bytes) {
    struct line_claims all_written = {UINT64_MAX, UINT64_MAX, 0};
    if (!page->is_split && !split_page(claimant->blocks, page))
        return false;
    struct line_claims *claims =
        page->block ? &page->block->lines[address / LINE_SIZE % PAGE_LINES] : &all_written;
    uint64_t was_written = claims->written;
    if (!claim_line(claimant, claims, address, bytes))
        return false;
    if (claims->written == UINT64_MAX && was_written != UINT64_MAX && ++page->written_lines == PAGE_LINES)
        give_block_back(claimant->blocks, page);
    return true;
}

static inline struct claim_page *lock_page(const struct region_claims *claims, uint64_t address) {
    struct claim_page *page = &claims->pages[address / PAGE_SIZE - claims->first_page];
    spin_lock(&page->is_locked, claims->needs_locks);
    return page;
}

bool claim_bytes(const struct region_claims *claims, const struct claimant *claimant, uint64_t address,
                 uint64_t bytes) {
    struct claim_page *page = lock_page(claims, address);
    bool is_claimed = claim_in_page(claimant, page, address / LINE_SIZE * LINE_SIZE, bytes);
    spin_unlock(&page->is_locked);
    return is_claimed;
}

static __attribute__((noinline)) bool claim_split_lines(const struct region_claims *claims,
                                                        const struct claimant *claimant, uint64_t start,
                                                        uint64_t end) {
    for (uint64_t line = start; line < end; line += LINE_SIZE)
        if (!claim_bytes(claims, claimant, line, UINT64_MAX))
            return false;
    return true;
}

// Claims whole lines within one page.
static inline __attribute__((always_inline)) bool claim_lines(const struct region_claims *claims,
                                                              const struct claimant *claimant, uint64_t start,
                                                              uint64_t end) {
    struct claim_page *page = lock_page(claims, start);
    uint64_t lines = UINT64_MAX >> (PAGE_LINES - (end - start) / LINE_SIZE) << start / LINE_SIZE % PAGE_LINES;
    bool is_split = page->is_split,
         is_claimed = !is_split && claim_line(claimant, &page->whole, key_of_page(start), lines);
    spin_unlock(&page->is_locked);
    return is_split ? claim_split_lines(claims, claimant, start, end) : is_claimed;
}

static inline bool is_whole_lines_of_a_page(uint64_t start, uint64_t end) {
    return (start | end) % LINE_SIZE == 0 && start / PAGE_SIZE == (end - 1) / PAGE_SIZE;
}

// Neighbouring spans in one line are claimed together.
static __attribute__((noinline)) bool claim_spans(const struct region_claims *claims,
                                                  const struct claimant *claimant,
                                                  const struct wave_access *access) {
    uint64_t line = 0, bytes = 0;
    FOR_EACH_LANE (lane, span_starts(access)) {
        struct lane_span span = span_at(access, lane);
        uint64_t start = access->address + span.offset, end = start + span.size;
        if (is_whole_lines_of_a_page(start, end)) {
            if (!claim_lines(claims, claimant, start, end))
                return false;
            continue;
        }
        for (uint64_t size; start < end; start += size) {
            if (start - line >= LINE_SIZE) {
                if (bytes && !claim_bytes(claims, claimant, line, bytes))
                    return false;
                line = start / LINE_SIZE * LINE_SIZE;
                bytes = 0;
            }
            size = min_u64(end, line + LINE_SIZE) - start;
            bytes |= UINT64_MAX >> (LINE_SIZE - size) << start % LINE_SIZE;
        }
    }
    return !bytes || claim_bytes(claims, claimant, line, bytes);
}

bool claim_access(const struct region_claims *claims, const struct claimant *claimant,
                  const struct wave_access *access) {
    uint64_t starts = span_starts(access);
    uint64_t start = access->address + access->smallest,
             end = access->address + access->largest + access->size;
    if (!(starts & (starts - 1)) && is_whole_lines_of_a_page(start, end))
        return claim_lines(claims, claimant, start, end);
    return claim_spans(claims, claimant, access);
}
