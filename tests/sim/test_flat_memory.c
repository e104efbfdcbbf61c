// Flat, global, scratch and scalar memory instructions, and the faults that they report.
#include "sim/exec/observe/observer.h"
#include "sim/memory/address_map.h"
#include "tests/sim/machine.h"

// Dword N of memory holds N, and v[0:1] points each lane at a dword from `first` on.
static void prepare(const char *target, unsigned first) {
    machine_reset(target);
    for (uint32_t i = 0; i < COUNT_OF(m.memory); i++)
        m.memory[i] = i;
    fill_pair(0, MEMORY_ADDRESS + 4 * (uint64_t)first, 4);
}

static void assert_fault(gcnsim_status status, const char *phrase, uint64_t lanes) {
    assert_int_equal(status, GCNSIM_FAULT);
    if (!strstr(machine_outcome.stop.finding.message, phrase))
        fail_msg("'%s' is not in '%s'", phrase, machine_outcome.stop.finding.message);
    assert_int_equal(machine_outcome.stop.finding.lanes, lanes);
}

static void flat_offset_is_12_bits_unsigned(void **state) {
    (void)state;
    prepare("gfx900", 0);
    run("flat_load_dword v2, v[0:1] offset:2048\n flat_load_dword v3, v[0:1] offset:4092");
    assert_lanes(m.v[2], 512 + lane);
    assert_lanes(m.v[3], 1023 + lane);
}

static void global_offset_is_13_bits_signed(void **state) {
    (void)state;
    prepare("gfx906", 1024);
    set_sgpr_pair(2, MEMORY_ADDRESS + 8192);
    fill_steps(m.v[6], 0, 4);
    run("global_load_dword v2, v[0:1], off offset:-4096\n global_load_dword v3, v[0:1], off offset:4092\n"
        "global_load_dword v4, v6, s[2:3] offset:-4\n global_store_dword v[0:1], v6, off offset:-2048");
    assert_lanes(m.v[2], lane);
    assert_lanes(m.v[3], 2047 + lane);
    assert_lanes(m.v[4], 2047 + lane);
    assert_lanes(&m.memory[512], 4 * lane);
}

static void scratch_offset_is_13_bits_signed(void **state) {
    (void)state;
    machine_reset("gfx900");
    fill(m.v[0], 4096 + 8);
    fill(m.v[1], (uint32_t)-4084);
    fill_steps(m.v[2], 7, 3);
    m.s[0] = 16;
    run("scratch_store_dword v0, v2, off offset:-4096\n scratch_load_dword v3, v1, off offset:4092\n"
        "scratch_load_dword v4, off, s0 offset:-8");
    assert_lanes(m.v[3], 7 + 3 * lane);
    assert_lanes(m.v[4], 7 + 3 * lane);
}

// The bits that hold gfx9's offset are reserved, so they must not move the access.
static void gfx8_has_no_offset(void **state) {
    (void)state;
    prepare("gfx803", 0);
    const uint32_t flat_load_v2[] = {0xdc500000 | 8, 0x02000000};
    gcnsim_status status = try_run_code((const uint8_t *)flat_load_v2, sizeof flat_load_v2);
    assert_fault(status, "illegal instruction", ALL_LANES);
    prepare("gfx900", 0);
    assert_int_equal(try_run_code((const uint8_t *)flat_load_v2, sizeof flat_load_v2), GCNSIM_OK);
    assert_lanes(m.v[2], 2 + lane);
}

static void a_vgpr_offset_is_unsigned(void **state) {
    (void)state;
    prepare("gfx900", 0);
    set_sgpr_pair(2, MEMORY_ADDRESS - 0x80000000);
    fill_steps(m.v[6], 0x80000000, 4);
    run("global_load_dword v2, v6, s[2:3]");
    assert_lanes(m.v[2], lane);
}

static uint32_t bytes_at(unsigned offset, unsigned size) {
    return (uint32_t)load_bytes((const uint8_t *)m.memory + offset, size);
}

// The strides take the paths for one address, neighbours and scattered lanes, and some are misaligned.
static void loads_of_every_size_and_stride(void **state) {
    (void)state;
    const unsigned strides[] = {0, 1, 2, 4, 8, 16, 37};
    for (size_t i = 0; i < 2 * COUNT_OF(strides); i++) {
        unsigned stride = strides[i / 2];
        machine_reset("gfx900");
        for (uint32_t dword = 0; dword < COUNT_OF(m.memory); dword++)
            m.memory[dword] = dword * 0x9e3779b9 + 0x8080;
        fill_pair(0, MEMORY_ADDRESS, stride);
        m.exec = i % 2 ? ALL_LANES : ALL_LANES >> 1;
        run("global_load_ubyte v2, v[0:1], off\n global_load_sbyte v3, v[0:1], off\n global_load_ushort v4, "
            "v[0:1], off\n"
            "global_load_sshort v5, v[0:1], off\n global_load_dwordx3 v[6:8], v[0:1], off\n"
            "global_load_dwordx2 v[10:11], v[0:1], off\n global_load_dwordx4 v[12:15], v[0:1], off");
        FOR_EACH_LANE (lane, m.exec) {
            unsigned at = (unsigned)lane * stride;
            assert_int_equal(m.v[2][lane], bytes_at(at, 1));
            assert_int_equal(m.v[3][lane], (uint32_t)(int8_t)bytes_at(at, 1));
            assert_int_equal(m.v[4][lane], bytes_at(at, 2));
            assert_int_equal(m.v[5][lane], (uint32_t)(int16_t)bytes_at(at, 2));
            assert_int_equal(m.v[8][lane], bytes_at(at + 8, 4));
            assert_int_equal(m.v[9][lane], 0);
            assert_int_equal(m.v[11][lane], bytes_at(at + 4, 4));
            for (unsigned dword = 0; dword < 4; dword++)
                assert_int_equal(m.v[12 + dword][lane], bytes_at(at + 4 * dword, 4));
        }
    }
}

static void stores_of_every_size(void **state) {
    (void)state;
    const char *const names[] = {"byte v[0:1], v2",        "short v[0:1], v2",
                                 "dword v[0:1], v2",       "dwordx2 v[0:1], v[2:3]",
                                 "dwordx3 v[0:1], v[2:4]", "dwordx4 v[0:1], v[2:5]"};
    const unsigned sizes[] = {1, 2, 4, 8, 12, 16};
    for (size_t i = 0; i < 2 * COUNT_OF(names); i++) {
        unsigned size = sizes[i / 2];
        unsigned stride = size + 3 * (i % 2);
        machine_reset("gfx803");
        fill_pair(0, MEMORY_ADDRESS, stride);
        for (unsigned dword = 0; dword < 4; dword++)
            fill_steps(m.v[2 + dword], 0x04030201 + dword * 0x04040404, 0x01010101);
        run("flat_store_%s", names[i / 2]);
        for (unsigned byte = 0; byte < 1400; byte++)
            assert_int_equal(bytes_at(byte, 1), byte / stride < WAVE_LANES && byte % stride < size
                                                    ? byte / stride + byte % stride + 1
                                                    : 0);
    }
}

static void the_address_may_lie_in_the_result(void **state) {
    (void)state;
    prepare("gfx900", 0);
    fill_pair(0, MEMORY_ADDRESS, 16);
    run("global_load_dwordx4 v[0:3], v[0:1], off");
    for (unsigned dword = 0; dword < 4; dword++)
        assert_lanes(m.v[dword], 4 * lane + dword);
}

static void d16_loads_keep_the_other_half_without_ecc(void **state) {
    (void)state;
    for (unsigned ecc = 0; ecc < 2; ecc++) {
        prepare("gfx906", 128);
        machine_setup.sram_ecc = ecc;
        fill(m.v[2], 0x11112222);
        fill(m.v[3], 0x11112222);
        run("global_load_sbyte_d16 v2, v[0:1], off\n global_load_short_d16_hi v3, v[0:1], off\n"
            "global_store_short_d16_hi v[0:1], v3, off offset:2");
        assert_lanes(m.v[2], (ecc ? 0 : 0x11110000) | (0xff80 + lane));
        assert_lanes(m.v[3], (128 + lane) << 16 | (ecc ? 0 : 0x2222));
        assert_lanes(&m.memory[128], (128 + lane) * 0x10001);
    }
}

static void one_flat_access_reaches_three_spaces(void **state) {
    (void)state;
    const char *const targets[] = {"gfx700", "gfx803", "gfx900", "gfx942"};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        machine_reset(targets[i]);
        const uint64_t bases[] = {MEMORY_ADDRESS, APERTURE_SHARED, APERTURE_PRIVATE};
        fill_steps(m.v[0], 0, 4);
        for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
            m.v[0][lane] %= lane % 3 == 2 ? SCRATCH_PER_LANE : 256;
            m.v[1][lane] = (uint32_t)(bases[lane % 3] >> 32);
        }
        fill_steps(m.v[2], 100, 1);
        m.m0 = 0;
        run("flat_store_dword v[0:1], v2\n flat_load_dword v3, v[0:1]");
        assert_lanes(m.v[3], 100 + lane);
        assert_lanes(m.memory, lane % 3 == 0 ? 100 + lane : 0);
        assert_lanes(m.lds, lane % 3 == 1 ? 100 + lane : 0);
    }
}

// A plain global load shows the backing memory: byte o of lane l is at (o / 4) * 256 + l * 4 + o % 4.
static void scratch_interleaves_lanes_by_dword(void **state) {
    (void)state;
    machine_reset("gfx942");
    fill_pair(0, ADDRESS_SCRATCH, 4);
    fill_pair(2, 0x8877665544332200, 1);
    fill(m.v[4], 8);
    run("scratch_store_dwordx2 v4, v[2:3], off\n global_load_dword v5, v[0:1], off offset:512\n"
        "global_load_dword v6, v[0:1], off offset:768\n scratch_load_dword v7, off, off offset:10\n"
        "scratch_load_ubyte v8, v4, s0");
    assert_lanes(m.v[5], 0x44332200 + lane);
    assert_lanes(m.v[6], 0x88776655);
    assert_lanes(m.v[7], 0x66554433);
    assert_lanes(m.v[8], lane);
}

static void loads_into_lds(void **state) {
    (void)state;
    prepare("gfx950", 0);
    m.m0 = 256;
    fill_pair(2, MEMORY_ADDRESS, 12);
    run("global_load_lds_dword v[0:1], off offset:16\n s_movk_i32 m0, 1024\n global_load_lds_dwordx3 v[2:3], "
        "off");
    assert_lanes(&m.lds[64 + 4], 4 + lane);
    assert_lanes(&m.lds[256], lane % 4 == 3 ? 0 : lane / 4 * 3 + lane % 4);
}

static void scalar_offsets(void **state) {
    (void)state;
    prepare("gfx600", 0);
    set_sgpr_pair(0, MEMORY_ADDRESS);
    m.s[2] = 40;
    run("s_load_dword s4, s[0:1], 3\n s_load_dword s5, s[0:1], s2");
    assert_int_equal(sgpr_pair(4), 3 | UINT64_C(10) << 32);
    prepare("gfx900", 0);
    set_sgpr_pair(0, MEMORY_ADDRESS + 64);
    m.m0 = 43; // the low two bits do not count
    run("s_load_dword s4, s[0:1], -4\n s_load_dword s5, s[0:1], m0\n s_load_dword s6, s[0:1], m0 offset:8\n"
        "s_load_dwordx16 s[16:31], s[0:1], 0\n s_store_dwordx2 s[4:5], s[0:1], 0\n s_atomic_add s6, s[0:1], "
        "8 glc");
    assert_int_equal(m.s[31], 31);
    assert_memory_equal(&m.memory[16], ((uint32_t[]){15, 26, 18 + 28}), 12);
    assert_int_equal(m.s[6], 18);
}

static void a_scalar_load_may_run_over_the_end(void **state) {
    (void)state;
    prepare("gfx900", 0);
    set_sgpr_pair(0, MEMORY_ADDRESS + MEMORY_SIZE - 4);
    m.s[5] = 1;
    run("s_load_dwordx2 s[4:5], s[0:1], 0");
    assert_int_equal(sgpr_pair(4), COUNT_OF(m.memory) - 1);
    assert_fault(try_run("s_load_dword s4, s[0:1], 4"), "load ends 4 bytes past the memory (16384 bytes)",
                 ALL_LANES);
}

static void faults_name_the_cause_and_the_lanes(void **state) {
    (void)state;
    const char *store = "global_store_dword v[0:1], v2, off";
    prepare("gfx900", COUNT_OF(m.memory) - 40);
    assert_fault(try_run("%s", store), "store ends 4 bytes past the memory", ~low_bits(40));
    fill_pair(0, MEMORY_ADDRESS - 8, 4);
    assert_fault(try_run("%s", store), "store starts 8 bytes before the memory", 3);
    fill_pair(0, 0, 4);
    assert_fault(try_run("%s", store), "null pointer", ALL_LANES);
    fill_pair(0, 0x12345678, 4);
    assert_fault(try_run("%s", store), "upper 32 bits", ALL_LANES);
    fill_pair(0, APERTURE_SHARED, 4);
    assert_fault(try_run("%s", store), "only flat instructions", ALL_LANES);
    fill_pair(0, 2 * MEMORY_ADDRESS, 0);
    assert_fault(try_run("%s", store), "the code, which is read-only", ALL_LANES);
    fill_pair(0, MEMORY_ADDRESS, 2);
    assert_fault(try_run("global_atomic_add v[0:1], v2, off"), "not aligned", 0xaaaaaaaaaaaaaaaa);
    fill_steps(m.v[0], 0, 4);
    assert_fault(try_run("scratch_load_dword v2, v0, off"),
                 "private address 64 is past the scratch allocation", ~low_bits(16));
    assert_fault(try_run("s_mov_b64 flat_scratch, 0\n scratch_load_dword v2, v0, off"), "FLAT_SCRATCH",
                 ALL_LANES);
    assert_fault(try_run("s_setpc_b64 s[0:1]"), "no code", ALL_LANES);
    assert_fault(try_run("s_branch 100"), "ran out of the code", ALL_LANES);
}

// The stray lane is in the middle, where a look at the first and the last would miss it.
static void a_gather_reaches_both_ends_of_a_buffer_and_no_further(void **state) {
    (void)state;
    enum { STRAY = 37 };
    const char *load = "global_load_dword v2, v[0:1], off";
    const int places[] = {0, COUNT_OF(m.memory) - 1, -1, COUNT_OF(m.memory)};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        prepare("gfx900", 0);
        fill_pair(0, MEMORY_ADDRESS + 400, 12);
        uint64_t address = MEMORY_ADDRESS + (uint64_t)(4 * (int64_t)places[i]);
        m.v[0][STRAY] = (uint32_t)address;
        m.v[1][STRAY] = (uint32_t)(address >> 32);
        if (i < 2) {
            run("%s", load);
            assert_lanes(m.v[2], lane == STRAY ? (unsigned)places[i] : 100 + 3 * lane);
        } else {
            assert_fault(try_run("%s", load), places[i] < 0 ? "4 bytes before" : "4 bytes past",
                         lane_bit(STRAY));
        }
    }
}

struct log {
    unsigned before, after;
    uint64_t store_exec;
    size_t access_count;
    gcnsim_access last_access;
};

static void count_before(void *log, const struct instruction_event *event) {
    (void)event;
    ((struct log *)log)->before++;
}

static void log_after(void *context, const struct instruction_event *event) {
    struct log *log = context;
    log->after++;
    if (event->instruction->opcode != OP_GLOBAL_STORE_DWORDX2)
        return;
    log->store_exec = event->exec;
    log->access_count = event->access_count;
    log->last_access = event->accesses[event->access_count - 1];
}

static void an_observer_sees_each_instruction_and_access(void **state) {
    (void)state;
    struct log log = {0};
    prepare("gfx900", 0);
    machine_setup.observer = &(struct observer){.before = count_before, .after = log_after, .context = &log};
    run("s_mov_b64 exec, 6\n s_waitcnt 0\n global_store_dwordx2 v[0:1], v[2:3], off");
    assert_int_equal(log.before, machine_outcome.wave_instructions);
    assert_int_equal(log.after, 3 + 3); // the machine adds three
    assert_int_equal(log.store_exec, 6);
    assert_int_equal(log.access_count, 4);
    assert_int_equal(log.last_access.address, MEMORY_ADDRESS + 2 * 4 + 4);
    assert_true(log.last_access.lane == 2 && log.last_access.is_write &&
                log.last_access.space == GCNSIM_SPACE_GLOBAL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_offset_is_12_bits_unsigned),
        cmocka_unit_test(global_offset_is_13_bits_signed),
        cmocka_unit_test(scratch_offset_is_13_bits_signed),
        cmocka_unit_test(gfx8_has_no_offset),
        cmocka_unit_test(a_vgpr_offset_is_unsigned),
        cmocka_unit_test(loads_of_every_size_and_stride),
        cmocka_unit_test(stores_of_every_size),
        cmocka_unit_test(the_address_may_lie_in_the_result),
        cmocka_unit_test(d16_loads_keep_the_other_half_without_ecc),
        cmocka_unit_test(one_flat_access_reaches_three_spaces),
        cmocka_unit_test(scratch_interleaves_lanes_by_dword),
        cmocka_unit_test(loads_into_lds),
        cmocka_unit_test(scalar_offsets),
        cmocka_unit_test(a_scalar_load_may_run_over_the_end),
        cmocka_unit_test(faults_name_the_cause_and_the_lanes),
        cmocka_unit_test(a_gather_reaches_both_ends_of_a_buffer_and_no_further),
        cmocka_unit_test(an_observer_sees_each_instruction_and_access),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
