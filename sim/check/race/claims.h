// Claims show cheaply that a plain load or store of global memory cannot race with an earlier one.
//
// A region has three bits for each byte: whether it was touched, written, and read by several workgroups.
// Each workgroup remembers which bytes of its latest lines it touched first, and which of its waves have used
// them since the last barrier. Whatever is forgotten counts as another workgroup's, so a claim may fail for
// an access that does not race, but never succeeds for one that does.
//
// While all accesses to a page cover whole lines, the page is claimed as if it were one line, with a bit for
// each of its lines.
#ifndef SIM_CHECK_RACE_CLAIMS_H
#define SIM_CHECK_RACE_CLAIMS_H

#include "sim/check/race/history.h"
#include "sim/check/race/log_space.h"
#include "sim/exec/memory/wave_access.h"

enum { OWN_LINES = 2048, OWN_LINE_BUCKETS = 512 };

struct region_claims {
    struct claim_page *pages;
    uint64_t first_page; // the address of `pages`, in pages
    size_t page_count;
    bool needs_locks;
};

// The blocks of bits that one thread can give to pages.
struct block_pool {
    struct log_space *space;
    union claim_block *free;
};

struct byte_uses {
    uint64_t touched, written;
};

struct own_line {
    uint64_t line;  // its address; for a whole page, that plus 1
    uint64_t bytes; // that the workgroup touched first
    // Since the barrier at `barrier_time`:
    struct byte_uses by_wave, by_earlier_waves;
    uint32_t barrier_time, wave;
    uint32_t previous; // in its bucket
};

// A hash table that drops its oldest entries. They are numbered from 1 and kept in a ring. It need not be
// cleared: a number from an earlier workgroup is either out of range or leads to entries of other lines.
struct own_lines {
    uint32_t count;
    uint32_t buckets[OWN_LINE_BUCKETS];
    alignas(64) struct own_line ring[OWN_LINES];
};

// The wave that claims.
struct claimant {
    struct block_pool *blocks;
    struct own_lines *own; // NULL for a read that no workgroup is to own
    uint32_t barrier_time, wave;
    bool is_write;
    bool is_exclusive; // it must not even share bytes with other readers; so is every write
};

// Returns false if memory runs out.
bool region_claims_init(struct region_claims *claims, const struct region *region, bool needs_locks);
void region_claims_release(struct region_claims *claims);

// These return false if the access may race, or if memory runs out. The claims are then of no more use.
bool claim_access(const struct region_claims *claims, const struct claimant *claimant,
                  const struct wave_access *access);
bool claim_bytes(const struct region_claims *claims, const struct claimant *claimant, uint64_t address,
                 uint64_t bytes);

#endif
