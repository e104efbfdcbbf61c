// Learns the heap's blocks from a kernel's calls to the device library's allocator. The host gives that only
// large slabs, and so never sees the blocks.
#include "sim/check/neighbours/neighbours.h"
#include "sim/support/error.h"

#include <inttypes.h>
#include <stdio.h>

// By the calling convention, the argument and the result are in v[0:1].
enum { RETURN_ADDRESS_SGPR = 30, CALL_SIZE = 4 };

static const char malloc_symbol[] = "__ockl_dm_alloc", free_symbol[] = "__ockl_dm_dealloc";

bool may_call_malloc(const struct dispatch *dispatch) {
    return dispatch->on_message && code_object_has_function(dispatch->object, malloc_symbol);
}

gcnsim_status start_following_heap(struct neighbours_run *run, bool marks_undefined, gcnsim_error *error) {
    struct address_space *memory = run->dispatch->memory;
    struct region *heap = &memory->regions[address_space_find(memory, ADDRESS_DEVICE_HEAP) - memory->regions];
    run->heap = heap;
    if (!heap->pool)
        heap->pool = pool_create(true);
    if (marks_undefined && !heap->definedness)
        heap->definedness = definedness_create(heap->size);
    if (!heap->pool || (marks_undefined && !heap->definedness))
        return fail_no_memory(error);
    if (heap->definedness)
        heap->definedness->is_device_only = true;
    return GCNSIM_OK;
}

struct mention mention_heap_call(const struct dispatch *dispatch, const char *verb, uint64_t pc) {
    struct mention mention = {""};
    if (pc - dispatch->code_base < code_object_image_layout(dispatch->object)->size)
        snprintf(mention.text, sizeof mention.text, ", %s at %.80s", verb, mention_place(dispatch, pc).text);
    return mention;
}

static uint64_t argument_of(const struct wave *wave, unsigned lane) {
    return wave->registers[vgpr_slot(0) + lane] | (uint64_t)wave->registers[vgpr_slot(1) + lane] << 32;
}

// Freed bytes count as written, so that a use after free gives one finding and not two.
static void put_block(const struct neighbours_run *run, struct pool_block block) {
    const struct region *heap = run->heap;
    if (!pool_put(heap->pool, block))
        note_run_finding(run->dispatch, ERROR_RULE("limit", "heap-record"),
                         "memory ran out for the record of the heap's blocks, so findings about them may be "
                         "wrong");
    if (heap->definedness)
        set_defined(heap->definedness, block.start - heap->base, block.start - heap->base + block.size,
                    block.state != BLOCK_LIVE);
}

static void finish_malloc(const struct neighbours_run *run, struct wave_tags *tags, const struct wave *wave) {
    FOR_EACH_LANE (lane, tags->call.malloc_lanes) {
        struct pool_block block = {argument_of(wave, lane), tags->call.sizes[lane], BLOCK_LIVE,
                                   tags->call.return_address - CALL_SIZE, 0};
        if (!block.size || !region_holds(run->heap, block.start, block.size))
            continue;
        put_block(run, block);
        if (run->reports)
            set_tag(tags, FIRST_ROW, lane, block.start);
    }
}

static void report_invalid_free(const struct instruction_event *event, unsigned lane, uint64_t address,
                                struct pool_block block) {
    const struct dispatch *dispatch = dispatch_of(event->wave);
    struct finding_site site = site_of(event, ERROR_RULE("bounds", "invalid-free"), lane_bit(lane));
    if (block.state == BLOCK_FREED && block.start == address)
        note_finding(site, "the kernel frees a block of %" PRIu64 " bytes for the second time%s", block.size,
                     mention_heap_call(dispatch, "first", block.freed_at).text);
    else
        note_finding(site, "the kernel frees 0x%" PRIx64 ", where no block from its malloc starts", address);
}

static void start_free(const struct neighbours_run *run, const struct instruction_event *event,
                       uint64_t return_address) {
    FOR_EACH_LANE (lane, event->exec) {
        uint64_t address = argument_of(event->wave, lane);
        struct pool_block block = pool_find(run->heap->pool, address, 1);
        if (block.state == BLOCK_LIVE && block.start == address) {
            block.state = BLOCK_FREED;
            block.freed_at = return_address - CALL_SIZE;
            put_block(run, block);
        } else if (run->reports && address % HEAP_BLOCK_ALIGNMENT) { // the host reports the others
            report_invalid_free(event, lane, address, block);
        }
    }
}

void follow_heap_call(const struct neighbours_run *run, struct wave_tags *wave,
                      const struct instruction_event *event) {
    struct heap_call *call = &wave->call;
    uint64_t target = event->wave->pc;
    if (call->return_address) {
        if (target != call->return_address)
            return;
        finish_malloc(run, wave, event->wave);
        call->return_address = 0;
        return;
    }
    const char *name =
        code_object_function_starting_at(run->dispatch->object, target - run->dispatch->code_base);
    bool is_malloc = name && !strcmp(name, malloc_symbol);
    if (!is_malloc && !(name && !strcmp(name, free_symbol)))
        return;
    call->return_address = read_pair(event->wave, RETURN_ADDRESS_SGPR);
    call->malloc_lanes = is_malloc ? event->exec : 0;
    FOR_EACH_LANE (lane, call->malloc_lanes)
        call->sizes[lane] = argument_of(event->wave, lane);
    if (!is_malloc)
        start_free(run, event, call->return_address);
}
