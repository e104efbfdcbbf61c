// Gathers steps into blocks. Each block starts from keyframes, so it can be read without any other.
#ifndef SIM_TRACE_BLOCK_WRITER_H
#define SIM_TRACE_BLOCK_WRITER_H

#include "sim/exec/worker.h"
#include "sim/trace/chunk_writer.h"
#include "sim/trace/counts.h"

struct recorded_run {
    uint64_t id;
    const struct dispatch *dispatch;
    uint32_t register_counts[3]; // SGPRs, VGPRs and AGPRs, by gcnsim_register_file
    uint64_t first_wave, wave_count, block_count;
    struct count_table counts;
    uint64_t block; // the serial number of the last block that it had a part in
};

struct recorded_wave {
    uint64_t block; // the serial number of the last block that has its keyframe
    size_t piece;   // in that block
    bool has_ended;
    // The scalar registers as last written to the trace. Changes are coded against these.
    uint32_t scalars[NUMBER_FIRST_VGPR];
};

struct recorded_group {
    struct recorded_run *run;
    const struct workgroup *live;
    uint64_t first_wave;
    uint64_t block;
    struct recorded_wave waves[MAX_GROUP_WAVES];
};

// What one wave did within the block.
struct written_piece {
    uint64_t wave, first_step, step_count;
    bool has_ended;
    struct byte_buffer barriers;
};

struct written_instruction {
    struct recorded_run *run;
    gcnsim_trace_count count; // with its address
    struct register_uses uses;
    size_t text; // an offset into `texts`
    bool is_barrier;
};

// The step between its `before` and `after` hooks.
struct open_step {
    struct recorded_group *group; // NULL if there is none
    const struct wave *wave;
    size_t instruction;
    uint64_t number, pc, exec;
    size_t row_count;
    struct {
        unsigned number;
        uint32_t lanes[WAVE_LANES];
    } rows[2 * VGPR_COUNT]; // the rows that it writes, with their old values
};

enum { INSTRUCTION_SLOTS = 1 << 13, MAX_TOUCHED_RANGES = 24 };

struct block_writer {
    struct chunk_writer *file;
    uint64_t serial; // from 1
    uint64_t wave_count;
    uint64_t waves_written, steps_written; // in the blocks that are in the file
    size_t budget;                         // the memory that a block's steps should take in a reader

    size_t weight, keyframe_weight; // that memory so far, in all and for repeated keyframes
    uint64_t step_count;
    uint64_t lowest_group, highest_group; // of those that start here, in launch order
    size_t turn;                          // the piece of the last step, plus 1
    struct byte_buffer steps, directory, record, texts;
    LIST(struct recorded_run *) runs;
    LIST(struct written_piece) pieces;
    LIST(struct written_instruction) instructions;
    uint32_t slots[INSTRUCTION_SLOTS]; // by pc: the index of the instruction last seen there
    struct touched_range touched[MAX_TOUCHED_RANGES];
    size_t touched_count, last_touched;
    struct open_step open;
};

void block_writer_start(struct block_writer *writer, struct chunk_writer *file);
void block_writer_release(struct block_writer *writer);

void record_group_start(struct block_writer *writer, struct recorded_group *group);
// Returns whether the instruction is new to this block.
bool record_before(struct block_writer *writer, struct recorded_group *group,
                   const struct instruction_event *event);
void record_after(struct block_writer *writer, const struct instruction_event *event);

void record_group_end(struct block_writer *writer, struct recorded_group *group);

// Writes the current block and the catalog. The block points to its runs, so call this before freeing one.
void finish_block(struct block_writer *writer);

#endif
