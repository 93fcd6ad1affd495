#include "engine/slurm/merge.h"

#include "base/words.h"
#include "engine/joining.h"
#include "engine/knowledge/precedents.h"

const char *ov_merge_obstacle(const OvStudy *a, const OvStudy *b)
{
    const OvMachine *left = a->machine;
    const OvMachine *right = b->machine;
    if (g_strcmp0(left->architecture, right->architecture) != 0 ||
        g_strcmp0(left->cpu, right->cpu) != 0 ||
        !ov_words_equal(left->vector_features, right->vector_features) ||
        left->l2_bytes != right->l2_bytes || left->l3_bytes != right->l3_bytes) {
        return "another processor";
    }
    if (left->cores != right->cores || left->usable_threads != right->usable_threads ||
        left->packages != right->packages || left->numa_nodes != right->numa_nodes) {
        return "another number of cores or NUMA nodes";
    }
    return !ov_same_compilers(a, b)                                           ? "other compilers"
           : g_strcmp0(a->program->source_hash, b->program->source_hash) != 0 ? "other sources"
                                                                              : NULL;
}

const OvWarning *ov_merge_warning(GPtrArray *warnings, const char *code, const char *message)
{
    guint known = warnings->len;
    /* Each job would repeat this one with another figure. */
    if (!g_str_equal(code, "foreign_load") || !ov_warned(warnings, code)) {
        ov_warn(warnings, code, "%s", message);
    }
    return warnings->len > known ? warnings->pdata[known] : NULL;
}

static long next_round(const GPtrArray *runs)
{
    long next = 0;
    for (guint i = 0; i < runs->len; i++) {
        next = MAX(next, ((OvRun *)runs->pdata[i])->round + 1);
    }
    return next;
}

/* Each job began with the same knowledge base, so all gave their study the same id. */
static void append(OvParcel *whole, OvParcel *part)
{
    OvStudy *study = whole->study;
    OvStudy *more = part->study;
    ov_renumber(more->trials, part->runs, study->trials->len, next_round(whole->runs));
    if (study->trials->len == 0 && more->baseline) {
        ov_trial_free(study->baseline);
        study->baseline = g_steal_pointer(&more->baseline);
    }
    ov_items_move(study->trials, more->trials);
    ov_items_move(study->roofs, more->roofs);
    ov_items_move(study->precedents, more->precedents);
    ov_items_move(whole->runs, part->runs);
    ov_items_move(whole->links, part->links);
    for (guint i = 0; i < more->warnings->len; i++) {
        const OvWarning *warning = more->warnings->pdata[i];
        ov_merge_warning(study->warnings, warning->code, warning->message);
    }
    study->builds += more->builds;
    study->runs += more->runs;
    study->seconds += more->seconds;
    study->state = study->state == OV_STATE_COMPLETE ? more->state : study->state;
}

void ov_merge_part(GPtrArray *wholes, OvParcel *part, const OvSlurmJob *job)
{
    OvSlurmJob *placed = ov_slurm_job_copy(job);
    placed->first_trial = 0;
    placed->trial_count = part->study->trials->len;
    for (guint i = 0; i < wholes->len; i++) {
        OvParcel *whole = wholes->pdata[i];
        if (!ov_merge_obstacle(whole->study, part->study)) {
            placed->first_trial = whole->study->trials->len;
            g_ptr_array_add(whole->study->jobs, placed);
            append(whole, part);
            ov_parcel_free(part);
            return;
        }
    }
    g_ptr_array_add(part->study->jobs, placed);
    g_ptr_array_add(wholes, part);
}
