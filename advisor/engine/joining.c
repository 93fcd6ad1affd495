#include "engine/joining.h"

#include "model/trial.h"

void ov_renumber(GPtrArray *trials, GPtrArray *runs, long first_id, long first_round)
{
    for (guint i = 0; i < trials->len; i++) {
        OvTrial *trial = trials->pdata[i];
        trial->id += first_id;
        trial->duplicate_of += trial->duplicate_of >= 0 ? first_id : 0;
        if (trial->kernel) {
            trial->kernel->reference += first_id;
        }
    }
    for (guint i = 0; i < runs->len; i++) {
        OvRun *run = runs->pdata[i];
        run->trial += first_id;
        run->round += first_round;
    }
}

void ov_items_move(GPtrArray *to, GPtrArray *from)
{
    g_ptr_array_extend(to, from, NULL, NULL);
    g_free((void *)g_ptr_array_steal(from, NULL));
}
