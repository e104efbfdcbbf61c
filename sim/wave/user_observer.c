// Hands the engine's events to a caller's observer.
#include "sim/device/simulator.h"
#include "sim/effects/unified_file.h"
#include "sim/wave/bare_wave.h"

static void call(gcnsim_step_callback *callback, void *context, const struct instruction_event *event) {
    if (!callback)
        return;
    const struct wave *wave = event->wave;
    const struct dispatch *dispatch = dispatch_of(wave);
    const gcnsim_wave view = {.state = (struct wave *)wave};
    const struct register_uses uses = canonical_uses(event->uses, dispatch->start.accum_offset);
    gcnsim_step step = {
        .wave = &view,
        .workgroup = {wave->group->id[0], wave->group->id[1], wave->group->id[2]},
        .wave_index = wave->index,
        .number = event->step,
        .pc = event->pc - dispatch->code_base,
        .exec = event->exec,
        .mnemonic = isa_mnemonic(dispatch->target, event->instruction->opcode),
        .text = event->text,
        .reads = uses.reads.registers,
        .writes = uses.writes.registers,
        .read_count = uses.reads.count,
        .write_count = uses.writes.count,
        .accesses = event->accesses,
        .access_count = event->access_count,
    };
    callback(&step, context);
}

static void before(void *state, const struct instruction_event *event) {
    const gcnsim_observer *observer = state;
    call(observer->before, observer->context, event);
}

static void after(void *state, const struct instruction_event *event) {
    const gcnsim_observer *observer = state;
    call(observer->after, observer->context, event);
}

gcnsim_status gcnsim_observe(gcnsim_simulator *simulator, const gcnsim_observer *observer,
                             gcnsim_error *error) {
    simulator_remove_observers(simulator, &simulator->user_observer);
    if (!observer)
        return GCNSIM_OK;
    simulator->user_observer = *observer;
    struct observer adapter = {
        .before = before, .after = after, .needs_one_thread = true, .context = &simulator->user_observer};
    return simulator_add_observer(simulator, &adapter, error);
}
