#include "debug/model/internal.h"

enum { DWORD = 4, ROW_SIZE = DWORD * GCNSIM_LANES, STACK_POINTER_SGPR = 32, FRAME_POINTER_SGPR = 33 };

struct store {
    uint64_t step, lanes;
};

struct store_list {
    LIST(struct store);
};

static void clear_history(struct wave_history *history) {
    for (size_t i = 0; i < history->stores.capacity; i++) {
        struct store_list *stores = history->stores.entries[i].item;
        if (stores)
            free(stores->items);
        free(stores);
    }
    free(history->stores.entries);
    free(history->activations.items);
    free(history->changes.items);
    *history = (struct wave_history){0};
}

void clear_source_cache(struct source_cache *cache) {
    for (size_t i = 0; i < CACHED_HISTORIES; i++)
        clear_history(&cache->histories[i]);
    free(cache->transfers.items);
    memset(cache, 0, sizeof *cache);
}

uint64_t scratch_address_of(const gcnsim_trace_run *run, uint32_t wave_index, uint32_t lane,
                            uint64_t address) {
    return run->addresses.scratch + (uint64_t)wave_index * run->addresses.wave_scratch_size +
           address / DWORD * ROW_SIZE + (uint64_t)lane * DWORD + address % DWORD;
}

bool find_private_address(const gcnsim_trace_run *run, uint32_t wave_index, uint64_t scratch_address,
                          uint32_t *lane, uint64_t *address) {
    uint64_t offset = scratch_address - scratch_address_of(run, wave_index, 0, 0);
    *lane = offset % ROW_SIZE / DWORD;
    *address = offset / ROW_SIZE * DWORD + offset % DWORD;
    return run->addresses.scratch && offset <= UINT32_MAX;
}

static void list_transfers(struct debugger *debugger, uint64_t run) {
    struct source_cache *cache = &debugger->source;
    const gcnsim_trace_line *lines = NULL;
    size_t count = 0;
    gcnsim_trace_read_listing(debugger->trace, run, &lines, &count, NULL);
    if (lines == cache->lines)
        return;
    cache->lines = lines;
    cache->transfers.count = 0;
    cache->has_calls = false;
    for (size_t i = 0; i < count; i++) {
        gcnsim_instruction_info info;
        if (lines[i].listing.kind != GCNSIM_LISTING_INSTRUCTION ||
            !describe_line(gcnsim_trace_run_at(debugger->trace, run)->target, &lines[i], &info) ||
            !(info.is_call || info.is_jump))
            continue;
        LIST_PUSH(cache->transfers,
                  ((struct control_transfer){lines[i].listing.address, lines[i].listing.size, info.is_call}));
        cache->has_calls |= info.is_call;
    }
}

static size_t innermost(const struct wave_history *history) {
    return history->changes.items[history->changes.count - 1].activation;
}

// A jump returns only if it goes to the return address; others are tail calls and long branches.
static void follow_transfer(const struct source_cache *cache, struct wave_history *history,
                            const gcnsim_trace_step *step) {
    size_t index = LIST_COUNT_BELOW(cache->transfers, step->pc), current = innermost(history);
    if (index == cache->transfers.count || cache->transfers.items[index].pc != step->pc ||
        step->is_unfinished)
        return;
    struct activation *running = &history->activations.items[current];
    struct activation_change change = {step->position.step + 1, running->caller};
    if (cache->transfers.items[index].is_call) {
        struct activation callee = {.caller = current,
                                    .depth = running->depth + 1,
                                    .call_step = step->position.step,
                                    .call_pc = step->pc,
                                    .return_address = step->pc + cache->transfers.items[index].size,
                                    .stack_pointer = history->stack_pointer};
        change.activation = running->last_callee = history->activations.count;
        LIST_PUSH(history->activations, callee);
    } else if (current && step->next_pc == running->return_address) {
        running->return_step = step->position.step;
    } else {
        return;
    }
    LIST_PUSH(history->changes, change);
}

static void follow_stack_registers(struct wave_history *history, const gcnsim_trace_step *step) {
    struct activation *running = &history->activations.items[innermost(history)];
    for (size_t i = 0; i < step->change_count; i++) {
        const gcnsim_trace_change *change = &step->changes[i];
        if (change->reg.file == GCNSIM_FILE_SCALAR && change->reg.first == STACK_POINTER_SGPR)
            history->stack_pointer = *change->after;
        if (change->reg.file == GCNSIM_FILE_SCALAR && change->reg.first == FRAME_POINTER_SGPR &&
            *change->after >= running->stack_pointer)
            running->frame_pointer = *change->after;
    }
}

static void note_store(struct wave_history *history, uint64_t dword, uint64_t step, uint32_t lane) {
    struct store_list *stores = hash_map_find(&history->stores, dword, NULL, NULL);
    if (!stores) {
        stores = allocate(1, sizeof *stores);
        if (!hash_map_put(&history->stores, dword, NULL, NULL, stores))
            exit_out_of_memory();
    }
    if (!stores->count || stores->items[stores->count - 1].step != step)
        LIST_PUSH(*stores, ((struct store){step, 0}));
    stores->items[stores->count - 1].lanes |= UINT64_C(1) << lane;
}

static void note_stores(const gcnsim_trace_run *run, struct wave_history *history,
                        const gcnsim_trace_step *step) {
    for (size_t i = 0; i < step->access_count; i++) {
        const gcnsim_access *access = &step->accesses[i];
        uint32_t lane;
        uint64_t address;
        if (access->is_write && !access->is_dropped && access->space == GCNSIM_SPACE_SCRATCH &&
            find_private_address(run, history->wave.index, access->address, &lane, &address))
            note_store(history, address / DWORD, step->position.step, lane);
    }
}

static struct wave_history *find_history(struct debugger *debugger, uint64_t number) {
    struct source_cache *cache = &debugger->source;
    for (size_t i = 0; i < CACHED_HISTORIES; i++)
        if (cache->histories[i].end_step && cache->histories[i].number == number)
            return &cache->histories[i];
    struct wave_history *history = &cache->histories[++cache->last_replaced % CACHED_HISTORIES];
    clear_history(history);
    history->number = number;
    bool is_read = gcnsim_trace_read_wave(debugger->trace, number, &history->wave, NULL) == GCNSIM_OK;
    history->end_step = is_read ? max_u64(history->wave.first_step, 1) : UINT64_MAX;
    LIST_PUSH(history->activations, (struct activation){0});
    LIST_PUSH(history->changes, (struct activation_change){0});
    return history;
}

const struct wave_history *history_up_to(struct debugger *debugger, gcnsim_trace_position position) {
    struct wave_history *history = find_history(debugger, position.wave);
    if (history->end_step >= position.step)
        return history;
    const gcnsim_trace_run *run = gcnsim_trace_run_at(debugger->trace, history->wave.run);
    list_transfers(debugger, history->wave.run);
    bool has_nothing_to_follow = !debugger->source.has_calls && !run->addresses.wave_scratch_size;
    for (; history->end_step < position.step; history->end_step++) {
        gcnsim_trace_step step;
        if (has_nothing_to_follow ||
            gcnsim_trace_read_step(debugger->trace, (gcnsim_trace_position){position.wave, history->end_step},
                                   &step, NULL)) {
            history->end_step = UINT64_MAX;
            break;
        }
        follow_stack_registers(history, &step);
        note_stores(run, history, &step);
        follow_transfer(&debugger->source, history, &step);
    }
    return history;
}

size_t activation_at(const struct wave_history *history, uint64_t step) {
    size_t count = LIST_COUNT_BELOW(history->changes, step + 1);
    return count ? history->changes.items[count - 1].activation : 0;
}

const gcnsim_trace_state *registers_at(struct debugger *debugger, gcnsim_trace_position position) {
    struct source_cache *cache = &debugger->source;
    if (is_same_position(position, debugger->cursor.position))
        return debugger->cursor.state;
    if (!is_same_position(position, cache->state_position)) {
        cache->state_position.step = 0;
        if (gcnsim_trace_read_state(debugger->trace, position, &cache->state, NULL))
            return NULL;
        cache->state_position = position;
    }
    return &cache->state;
}

static bool find_stored_byte(const gcnsim_trace_step *step, uint64_t scratch_address, uint8_t *byte) {
    for (size_t i = step->access_count; i-- > 0;) {
        const gcnsim_access *access = &step->accesses[i];
        if (access->is_write &&
            touches(access, (gcnsim_trace_span){GCNSIM_SPACE_SCRATCH, scratch_address, 1})) {
            *byte = (uint8_t)(access->value_after >> 8 * (scratch_address - access->address));
            return true;
        }
    }
    return false;
}

uint64_t find_private_byte(struct debugger *debugger, gcnsim_trace_position position, uint32_t lane,
                           uint64_t address, uint8_t *byte) {
    const struct wave_history *history = history_up_to(debugger, position);
    const struct store_list *stores = hash_map_find(&history->stores, address / DWORD, NULL, NULL);
    uint64_t scratch_address = scratch_address_of(gcnsim_trace_run_at(debugger->trace, history->wave.run),
                                                  history->wave.index, lane, address);
    for (size_t i = stores ? LIST_COUNT_BELOW(*stores, position.step) : 0; i-- > 0;) {
        gcnsim_trace_step step;
        gcnsim_trace_position writer = {position.wave, stores->items[i].step};
        if (stores->items[i].lanes >> lane & 1 &&
            !gcnsim_trace_read_step(debugger->trace, writer, &step, NULL) &&
            find_stored_byte(&step, scratch_address, byte))
            return writer.step;
    }
    return 0;
}
