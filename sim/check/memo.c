#include "sim/check/memo.h"

#include <stdlib.h>

void *memo_create_run(const struct dispatch *dispatch, size_t size) {
    struct memos *memos = calloc(1, size);
    void **tables = memos ? (void **)calloc(dispatch->threads, sizeof *tables) : NULL;
    if (!tables) {
        free(memos);
        return NULL;
    }
    *memos = (struct memos){dispatch->threads, tables};
    return memos;
}

void memo_end_run(void *run, gcnsim_status status, const gcnsim_report *report) {
    (void)status, (void)report;
    struct memos *memos = run;
    for (unsigned i = 0; i < memos->count; i++)
        free(memos->tables[i]);
    free((void *)memos->tables);
    free(memos);
}

void *memo_table(struct memos *memos, const struct workgroup *group, size_t entry_size) {
    void **table = &memos->tables[group->waves->worker->index];
    if (!*table)
        *table = calloc(MEMO_ENTRIES, entry_size);
    return *table;
}

void free_group_state(void *state, const struct workgroup *group) {
    (void)group;
    free(state);
}
