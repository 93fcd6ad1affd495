#include "engine/slurm/gather.h"

#include "base/files.h"
#include "db/store.h"
#include "engine/slurm/mailbox.h"
#include "engine/slurm/merge.h"
#include "engine/slurm/spread.h"
#include "engine/slurm/watch.h"

static OvStudy *study_at(const GPtrArray *parcels, guint index)
{
    return ((OvParcel *)parcels->pdata[index])->study;
}

/* Returns whether the mailbox holds nothing more. A job whose study is unreadable has failed. */
static bool collect(const char *mailbox, const GArray *endings, GPtrArray *wholes)
{
    g_autoptr(GPtrArray) barren = g_ptr_array_new();
    bool is_drained = true;
    for (guint part = 0; part < endings->len; part++) {
        OvEnding *ending = &g_array_index(endings, OvEnding, part);
        g_autoptr(GError) error = NULL;
        OvParcel *parcel = ov_mailbox_read_study(mailbox, part, &error);
        if (parcel) {
            ov_merge_part(wholes, parcel, ending->job);
            continue;
        }
        g_ptr_array_add(barren, ending->job);
        is_drained &= ending->fault && error->code == OV_ERROR_MISSING;
        if (!ending->fault) {
            ending->job->state = OV_JOB_FAILED;
            ending->fault = g_strconcat("left no study that can be read: ", error->message, NULL);
        }
    }
    for (guint i = 0; wholes->len > 0 && i < barren->len; i++) {
        OvSlurmJob *job = ov_slurm_job_copy(barren->pdata[i]);
        job->first_trial = study_at(wholes, 0)->trials->len;
        job->trial_count = 0;
        g_ptr_array_add(study_at(wholes, 0)->jobs, job);
    }
    return is_drained;
}

static bool has_job(const OvStudy *study, const OvSlurmJob *job)
{
    for (guint i = 0; i < study->jobs->len; i++) {
        if (g_str_equal(((OvSlurmJob *)study->jobs->pdata[i])->id, job->id)) {
            return true;
        }
    }
    return false;
}

/* Of the jobs of `study`, or of all; NULL if those completed. A fault that several share is told
 * once. */
static char *faults_of(const OvRequest *request, const GArray *endings, const OvStudy *study)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *last_fault = NULL;
    for (guint part = 0; part < endings->len; part++) {
        const OvEnding *ending = &g_array_index(endings, OvEnding, part);
        if (!ending->fault || (study && !has_job(study, ending->job))) {
            continue;
        }
        g_autofree char *share = ov_spread_describe(request, (OvShare){part, endings->len});
        g_string_append_printf(text, "%sSlurm job %s ", text->len > 0 ? "\n" : "", ending->job->id);
        if (share) {
            g_string_append_printf(text, "(%s) ", share);
        }
        g_string_append(text,
                        g_strcmp0(ending->fault, last_fault) == 0 ? "likewise" : ending->fault);
        last_fault = ending->fault;
    }
    return text->len > 0 ? g_strdup(text->str) : NULL;
}

static void warn(const OvRequest *request, OvStudy *study, const char *code, const char *message)
{
    const OvWarning *warning = ov_merge_warning(study->warnings, code, message);
    if (warning) {
        request->listener.on_warning(request->listener.context, warning);
    }
}

static bool store_whole(const OvRequest *request, const char *mailbox, OvParcel *whole)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, whole);
    g_autoptr(OvStore) store = ov_store_open(request->database, true, &error);
    g_autoptr(GPtrArray) arrivals = store ? ov_store_import(store, alone, &error) : NULL;
    if (arrivals) {
        return true;
    }
    g_autoptr(GPtrArray) references = ov_study_references(whole->study);
    long id = whole->study->study;
    for (guint i = 0; i < references->len; i++) {
        long *reference = references->pdata[i];
        *reference = *reference == id ? OV_UNKNOWN : *reference;
    }
    g_autofree char *message = g_strdup_printf(
        "this study is not stored, so the jobs' .json files stay in %s for `ovadvise import`: %s",
        mailbox, error->message);
    warn(request, whole->study, "not_stored", message);
    return false;
}

static void warn_of_other(const OvRequest *request, OvStudy *first, const OvStudy *other)
{
    g_autofree char *fate =
        other->study > 0 ? g_strdup_printf("is study %ld", other->study) : g_strdup("is left out");
    g_autofree char *message = g_strdup_printf(
        "%s had %s than %s, so what ran there %s. For one study, choose nodes of one kind with "
        "--constraint or --partition in --slurm",
        other->machine->host, ov_merge_obstacle(first, other), first->machine->host, fate);
    warn(request, first, "unlike_nodes", message);
}

OvStudy *ov_gather_study(const OvRequest *request, const char *mailbox, const GArray *endings,
                         bool was_interrupted, GError **error)
{
    g_autoptr(GPtrArray) wholes = g_ptr_array_new_with_free_func(ov_parcel_type.free);
    bool is_drained = collect(mailbox, endings, wholes);
    /* The first is stored last, so that it is the latest and can name the others. It answers for
     * all jobs. */
    for (guint i = wholes->len; i-- > 0;) {
        OvStudy *study = study_at(wholes, i);
        g_autofree char *faults = faults_of(request, endings, i > 0 ? study : NULL);
        g_clear_pointer(&study->error, g_free);
        if (faults) {
            study->state = was_interrupted ? OV_STATE_INTERRUPTED : OV_STATE_FAILED;
            study->error = was_interrupted ? NULL : g_steal_pointer(&faults);
        }
        study->budget = request->budget_s;
        for (guint other = 1; i == 0 && other < wholes->len; other++) {
            warn_of_other(request, study, study_at(wholes, other));
        }
        is_drained &= store_whole(request, mailbox, wholes->pdata[i]);
    }
    if (is_drained) {
        ov_tree_remove(mailbox);
    }
    if (wholes->len == 0) {
        g_autofree char *faults = faults_of(request, endings, NULL);
        bool is_usage = g_array_index(endings, OvEnding, 0).is_usage_error;
        ov_fail(error, is_usage ? OV_ERROR_USAGE : OV_ERROR_SYSTEM, "%s", faults);
        return NULL;
    }
    return g_steal_pointer(&((OvParcel *)wholes->pdata[0])->study);
}
