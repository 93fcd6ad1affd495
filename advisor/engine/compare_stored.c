#include "engine/compare.h"

#include "db/store.h"

static void adopt(OvStudy *comparison, const OvStudy *stored, const OvTrial *original)
{
    OvTrial *trial = ov_trial_copy(original);
    g_free(trial->label);
    trial->label = g_strdup_printf("study %ld: %s", stored->study, original->label);
    trial->id = comparison->trials->len;
    /* These were relative to another baseline. What was wrong there stays marked. */
    g_clear_pointer(&trial->speedup, ov_speedup_free);
    trial->confirmed = false;
    trial->largest_difference = NAN;
    if (trial->output != OV_MATCH_DIFFERENT) {
        g_clear_pointer(&trial->detail, g_free);
        trial->output = OV_MATCH_UNCHECKED;
    }
    g_ptr_array_add(comparison->trials, trial);
}

/* A study that gave advice stands for what it advised; any other for each run that it profiled. */
static bool adopt_study(OvStudy *comparison, const OvStudy *stored, GError **error)
{
    guint before = comparison->trials->len;
    for (guint i = 0; i < stored->trials->len; i++) {
        const OvTrial *trial = stored->trials->pdata[i];
        if (stored->recommendation ? trial->id == stored->recommendation->trial
                                   : trial->profile != NULL) {
            adopt(comparison, stored, trial);
        }
    }
    if (comparison->trials->len == before && stored->baseline &&
        !isnan(stored->baseline->seconds)) {
        adopt(comparison, stored, stored->baseline);
    }
    return comparison->trials->len > before ||
           ov_fail(error, OV_ERROR_DATA,
                   "study %ld has no finished run to compare; `ovadvise report %ld` tells why",
                   stored->study, stored->study);
}

static void note_origin(OvStudy *comparison, const OvStudy *stored)
{
    if (ov_warned(stored->warnings, "foreign_load")) {
        ov_warn(comparison->warnings, "foreign_load",
                "other processes disturbed the timings of study %ld; repeat it on a quiet machine",
                stored->study);
    }
    if (stored->mode == OV_MODE_MEASURED) {
        comparison->mode = OV_MODE_MEASURED;
    }
    if (!comparison->program) {
        comparison->program = ov_workload_copy(stored->program);
        comparison->machine = ov_machine_copy(stored->machine);
    } else if (!comparison->machine->host || !stored->machine->host) {
        ov_warn(comparison->warnings, "other_machine",
                "an imported report does not name its machine, so these may have run on several");
    } else if (g_strcmp0(comparison->machine->cpu, stored->machine->cpu) != 0 ||
               g_strcmp0(comparison->machine->host, stored->machine->host) != 0) {
        ov_warn(comparison->warnings, "other_machine", "study %ld ran on another machine: %s",
                stored->study, stored->machine->host);
    }
}

OvStudy *ov_compare_stored(const char *database, const GArray *ids, GError **error)
{
    g_autoptr(OvStore) store = ov_store_open(database, false, error);
    g_autoptr(OvStudy) comparison = ov_study_start("compare");
    comparison->mode = OV_MODE_IMPORTED; /* until one of them was measured here */
    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(OvStudy) stored =
            store ? ov_store_load_study(store, g_array_index(ids, long, i), error) : NULL;
        if (!stored || !adopt_study(comparison, stored, error)) {
            return NULL;
        }
        note_origin(comparison, stored);
    }
    comparison->state = OV_STATE_COMPLETE;
    comparison->baseline = ov_trial_copy(comparison->trials->pdata[0]);
    ov_warn(comparison->warnings, "not_interleaved",
            "stored studies ran at different times, so small differences prove nothing and no "
            "speedup is stated; compare the sources to time them together");
    return g_steal_pointer(&comparison);
}
