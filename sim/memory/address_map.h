// Fixed guest addresses. They lie above 4 GiB and far apart, so that a truncated pointer or an overrun
// faults, and below 2^48, the reach of a buffer descriptor.
#ifndef SIM_MEMORY_ADDRESS_MAP_H
#define SIM_MEMORY_ADDRESS_MAP_H

#include <stdint.h>

#define ADDRESS_SPACING (UINT64_C(1) << 36)

#define ADDRESS_DISPATCH_PACKET (1 * ADDRESS_SPACING)
#define ADDRESS_QUEUE (2 * ADDRESS_SPACING)
#define ADDRESS_KERNARG (3 * ADDRESS_SPACING)
#define ADDRESS_PRINTF_BUFFER (4 * ADDRESS_SPACING)

// Each workgroup sees its own scratch here, wave after wave, whichever thread runs it.
#define ADDRESS_SCRATCH (5 * ADDRESS_SPACING)

// gfx7 and gfx8 count FLAT_SCRATCH from a hidden base. Scratch lies far above that base, so that a kernel
// whose prologue never sets FLAT_SCRATCH faults.
#define FLAT_SCRATCH_OFFSET_UNIT 256U
#define SCRATCH_OFFSET_FROM_HIDDEN_BASE 0x40000000U
#define ADDRESS_HIDDEN_PRIVATE_BASE (ADDRESS_SCRATCH - SCRATCH_OFFSET_FROM_HIDDEN_BASE)

// The hidden arguments for a runtime's services point at these addresses. If the service is not mapped, the
// address of the fault tells which one the kernel wanted.
#define ADDRESS_HOSTCALL_BUFFER (6 * ADDRESS_SPACING)
#define ADDRESS_DEVICE_HEAP (7 * ADDRESS_SPACING)
#define ADDRESS_DEVICE_QUEUE (8 * ADDRESS_SPACING)
#define ADDRESS_MULTIGRID (9 * ADDRESS_SPACING)

// The return address of the function that a bare wave calls.
#define ADDRESS_RETURN (10 * ADDRESS_SPACING)

#define ADDRESS_FIRST_ALLOCATION (16 * ADDRESS_SPACING)
// Allocations stay below this. Linux puts a program and its heap above it, and a caller may map such memory
// at its host address.
#define ADDRESS_LIMIT (UINT64_C(5) << 44)

// SH_MEM_BASES holds only the top 16 bits of an aperture. Each spans 4 GiB.
#define APERTURE_SHARED (UINT64_C(1) << 48)
#define APERTURE_PRIVATE (UINT64_C(2) << 48)

#endif
