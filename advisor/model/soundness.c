#include "model/soundness.h"

static bool require(bool holds, const char *fault, GError **error)
{
    return holds || ov_fail(error, OV_ERROR_DATA, "%s", fault);
}

static bool has_trial(const OvStudy *study, long id)
{
    for (guint i = 0; i < study->trials->len; i++) {
        if (((OvTrial *)study->trials->pdata[i])->id == id) {
            return true;
        }
    }
    return study->baseline && study->baseline->id == id;
}

/* Times are compared as text. */
static bool is_utc_time(const char *text)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, NULL);
    g_autofree char *spelled = time ? ov_time_text(time) : NULL;
    return g_strcmp0(text, spelled) == 0;
}

static bool check_speedup(const OvSpeedup *speedup, GError **error)
{
    return require(!speedup || (speedup->median > 0 && !(speedup->low > speedup->high)),
                   "a \"speedup\" is not positive, or its \"low\" is above its \"high\"", error);
}

static bool check_loops(const GPtrArray *loops, GError **error)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < loops->len; i++) {
        OvRow *loop = loops->pdata[i];
        if (loop->id < 0 || !g_hash_table_insert(by_id, &loop->id, loop)) {
            return require(false, "a loop's \"id\" is missing, or is another's too", error);
        }
    }
    for (guint i = 0; i < loops->len; i++) {
        const OvRow *loop = loops->pdata[i];
        for (int depth = 0; loop->parent >= 0; depth++) {
            loop = g_hash_table_lookup(by_id, &loop->parent);
            if (!loop || depth == OV_DEEPEST_LOOP) {
                return require(false, "a loop's \"parent\" is no loop around it", error);
            }
        }
    }
    return true;
}

static bool check_trial(const OvTrial *trial, GError **error)
{
    bool sound = require(!(trial->seconds < 0), "\"seconds\" is negative", error) &&
                 check_speedup(trial->speedup, error) &&
                 (!trial->profile || check_loops(trial->profile->loops, error));
    if (!sound) {
        g_prefix_error(error, "trial %ld: ", trial->id);
    }
    return sound;
}

static bool check_trials(const OvStudy *study, GError **error)
{
    g_autoptr(GHashTable) ids = g_hash_table_new(g_int64_hash, g_int64_equal);
    bool any_timed = false;
    for (guint i = 0; i < study->trials->len; i++) {
        OvTrial *trial = study->trials->pdata[i];
        if (!require(g_hash_table_add(ids, &trial->id), "two trials have the same \"id\"", error) ||
            !check_trial(trial, error)) {
            return false;
        }
        any_timed |= trial->status == OV_STATUS_OK && trial->output != OV_MATCH_DIFFERENT &&
                     !isnan(trial->seconds);
    }
    bool is_judged = study->scaling->len > 0 || (any_timed && ov_study_is_of(study, "compare")) ||
                     (study->recommendation && study->mode != OV_MODE_STATIC);
    return (study->baseline ? check_trial(study->baseline, error)
                            : require(!is_judged, "\"baseline\" is missing", error)) &&
           require(any_timed || study->scaling->len == 0, "\"scaling\" has no timed trial", error);
}

/* Each kernel's cells follow each other, from the one that they are measured against. */
static bool check_bench(const OvStudy *study, GError **error)
{
    long first = 0;
    for (long i = 0; i < (long)study->trials->len; i++) {
        const OvTrial *trial = study->trials->pdata[i];
        if (!trial->kernel || !trial->variant->compiler || trial->id != i ||
            trial->duplicate_of >= (long)study->trials->len ||
            (trial->kernel->reference != first && trial->kernel->reference != i)) {
            return ov_fail(error, OV_ERROR_DATA,
                           "trials[%ld] is no cell of a bench: see its \"id\", \"kernel\", "
                           "\"compiler\", \"reference\" and \"duplicate_of\"",
                           i);
        }
        const OvTrial *leader = study->trials->pdata[trial->kernel->reference];
        if (!g_str_equal(leader->kernel->name, trial->kernel->name)) {
            return ov_fail(error, OV_ERROR_DATA, "trials[%ld] has another kernel's \"reference\"",
                           i);
        }
        first = trial->kernel->reference;
    }
    return true;
}

static bool check_advice(const OvStudy *study, const OvAdvice *advice, GError **error)
{
    return !advice || (require(study->mode == OV_MODE_STATIC || has_trial(study, advice->trial),
                               "an advice's \"trial\" is none of the trials", error) &&
                       require(study->mode == OV_MODE_STATIC || advice->build_command,
                               "an advice's \"build_command\" is missing", error) &&
                       require(advice->speedup || advice->verdict != OV_VERDICT_FASTER,
                               "an advice is \"faster\" without a \"speedup\"", error) &&
                       check_speedup(advice->speedup, error));
}

static bool check_findings(const OvStudy *study, GError **error)
{
    for (guint i = 0; i < study->findings->len; i++) {
        const OvFinding *finding = study->findings->pdata[i];
        if (!require(*finding->message && *finding->evidence,
                     "\"message\" or \"evidence\" is empty", error) ||
            !check_speedup(finding->speedup, error)) {
            g_prefix_error(error, "findings[%u]: ", i);
            return false;
        }
    }
    return true;
}

static bool check_source_loops(const OvStudy *study, GError **error)
{
    guint columns = 0; /* of the table that sets compilers side by side for another processor */
    for (guint i = 0; i < study->source_loops->len; i++) {
        const OvSourceLoop *loop = study->source_loops->pdata[i];
        const OvRooflinePoint *point = loop->roofline;
        guint verdicts = study->target ? loop->verdicts->len : 0;
        columns = columns > 0 ? columns : verdicts;
        if (!require(verdicts == 0 || verdicts == columns,
                     "\"verdicts\" is not as long as the other loops'", error) ||
            !require(!point || point->bound == OV_BOUND_COMPUTE ||
                         g_str_has_prefix(point->roof, "triad-"),
                     "\"roof\" is no roof of memory", error)) {
            g_prefix_error(error, "source_loops[%u]: ", i);
            return false;
        }
    }
    return true;
}

bool ov_study_is_sound(const OvStudy *study, GError **error)
{
    bool predicts = study->mode == OV_MODE_STATIC && study->recommendation;
    return require(*study->uid, "\"uid\" is empty", error) &&
           require(is_utc_time(study->started),
                   "\"started\" is not a time such as 2031-01-31T12:00:00Z", error) &&
           require(study->conservative || !predicts, "\"conservative\" is missing", error) &&
           check_trials(study, error) &&
           (!ov_study_is_of(study, "bench") || check_bench(study, error)) &&
           check_advice(study, study->recommendation, error) &&
           check_advice(study, study->conservative, error) &&
           check_advice(study, study->unverified, error) && check_findings(study, error) &&
           check_source_loops(study, error);
}
