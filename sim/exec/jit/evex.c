#include "sim/exec/jit/evex.h"

#include "sim/support/bits.h"

// The bytes of an instruction. One with an immediate has a seventh.
enum { ESCAPE, P0, P1, P2, OPCODE, MODRM, PLAIN_SIZE };
enum { EVEX_ESCAPE = 0x62, MAP_0F = 1, MOD_REGISTER = 3, REGISTER_BITS = 5 };

// Where each bit of a register's number is, from the lowest. Those in the prefix are inverted.
typedef struct {
    uint8_t byte, bit;
} register_field[REGISTER_BITS];

static const register_field reg_field = {{MODRM, 3}, {MODRM, 4}, {MODRM, 5}, {P0, 7}, {P0, 4}};
static const register_field vvvv_field = {{P1, 3}, {P1, 4}, {P1, 5}, {P1, 6}, {P2, 3}};
static const register_field rm_field = {{MODRM, 0}, {MODRM, 1}, {MODRM, 2}, {P0, 5}, {P0, 6}};

static unsigned read_field(const uint8_t *bytes, const register_field field) {
    unsigned number = 0;
    for (unsigned i = 0; i < REGISTER_BITS; i++)
        number |= ((bytes[field[i].byte] >> field[i].bit & 1U) ^ (field[i].byte != MODRM)) << i;
    return number;
}

static void write_field(uint8_t *bytes, const register_field field, unsigned number) {
    unsigned changes = read_field(bytes, field) ^ number;
    for (unsigned i = 0; i < REGISTER_BITS; i++)
        bytes[field[i].byte] ^= (uint8_t)((changes >> i & 1) << field[i].bit);
}

bool decode_evex(const struct stencil *stencil, struct evex *instruction) {
    const uint8_t *bytes = stencil_bytes + stencil->code;
    if (stencil->size < PLAIN_SIZE || stencil->size > PLAIN_SIZE + 1 || bytes[ESCAPE] != EVEX_ESCAPE ||
        bit_field(bytes[MODRM], 6, 2) != MOD_REGISTER || bit_field(bytes[P2], 0, 3))
        return false;
    *instruction = (struct evex){.stencil = stencil,
                                 .reg = read_field(bytes, reg_field),
                                 .vvvv = read_field(bytes, vvvv_field),
                                 .rm = read_field(bytes, rm_field),
                                 .may_read_reg = bit_field(bytes[P0], 0, 3) != MAP_0F,
                                 .has_immediate = stencil->size > PLAIN_SIZE};
    return true;
}

void paste_evex(struct patcher *patcher, struct evex instruction) {
    PASTE(patcher, instruction.stencil);
    if (patcher->has_failed)
        return;
    uint8_t *bytes = patcher->code.bytes + patcher->code.size - instruction.stencil->size;
    write_field(bytes, reg_field, instruction.reg);
    write_field(bytes, vvvv_field, instruction.vvvv);
    write_field(bytes, rm_field, instruction.rm);
}
