// Lets loads into LDS land late, as they do on hardware. Only the schedules other than in-order use this.
//
// Such a load runs as usual, so observers see its write at its own step. The write is then undone, and made
// again once the wave waits for it.
#ifndef SIM_EXEC_SCHEDULE_LDS_LOADS_H
#define SIM_EXEC_SCHEDULE_LDS_LOADS_H

#include "sim/exec/memory/wave_access.h"
#include "sim/exec/worker.h"

enum { MAX_LDS_LOADS = 64 }; // more than vmcnt can count

struct lds_load {
    uint64_t number;   // among the wave's vector memory instructions
    uint64_t due_step; // it lands then at the latest
    unsigned piece_count;
    struct lds_piece {
        uint32_t address : 28, size : 4;
        uint32_t value;
    } pieces[WAVE_LANES * MAX_TRANSFER_SIZE / 4];
};

// A wave's loads in flight, as a ring.
struct lds_loads {
    unsigned first, count;
    uint64_t issued; // counts its vector memory instructions while any load is in flight
    struct lds_load loads[MAX_LDS_LOADS];
};

static inline bool delays_lds_loads(const struct dispatch *dispatch) {
    return dispatch->schedule.kind != GCNSIM_SCHEDULE_IN_ORDER && dispatch->lds_size;
}

static inline bool is_load_into_lds(const struct instruction *instruction) {
    const struct isa_access *access = &isa_operation(instruction->opcode)->access;
    return access->kind == ACCESS_LOAD && (instruction->modifiers[MOD_LDS] || access->flags & ACCESS_TO_LDS);
}

// Call this after a load into LDS, with its accesses, and after every instruction while one is in flight.
void follow_lds_loads(struct wave *wave, const struct instruction_event *event);

// Lands all that the wave has in flight.
void land_lds_loads(struct wave *wave);

// Writes the workgroup's loads in flight into a copy of its LDS, which then is as observers have seen it.
void add_lds_loads(const struct workgroup *group, uint8_t *lds);

#endif
