#include "engine/slurm/merge.h"

#include "base/words.h"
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

/* Its trials and rounds go on from those of the whole. */
static void renumber(OvParcel *part, const OvParcel *whole)
{
    long first_id = whole->study->trials->len;
    for (guint i = 0; i < part->study->trials->len; i++) {
        OvTrial *trial = part->study->trials->pdata[i];
        trial->id += first_id;
        trial->duplicate_of += trial->duplicate_of >= 0 ? first_id : 0;
        if (trial->kernel) {
            trial->kernel->reference += first_id;
        }
    }
    long first_round = 0;
    for (guint i = 0; i < whole->runs->len; i++) {
        first_round = MAX(first_round, ((OvRun *)whole->runs->pdata[i])->round + 1);
    }
    for (guint i = 0; i < part->runs->len; i++) {
        OvRun *run = part->runs->pdata[i];
        run->trial += first_id;
        run->round += first_round;
    }
}

static void move_items(GPtrArray *to, GPtrArray *from)
{
    while (from->len > 0) {
        g_ptr_array_add(to, g_ptr_array_steal_index(from, 0));
    }
}

/* Each job began with the same knowledge base, so all gave their study the same id. */
static void append(OvParcel *whole, OvParcel *part)
{
    renumber(part, whole);
    OvStudy *study = whole->study;
    OvStudy *more = part->study;
    if (study->trials->len == 0 && more->baseline) {
        ov_trial_free(study->baseline);
        study->baseline = g_steal_pointer(&more->baseline);
    }
    move_items(study->trials, more->trials);
    move_items(study->roofs, more->roofs);
    move_items(study->precedents, more->precedents);
    move_items(whole->runs, part->runs);
    move_items(whole->links, part->links);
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
