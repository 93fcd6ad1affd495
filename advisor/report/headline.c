/* The answer of a study, in a sentence. */
#include "report/sections.h"

/* Why a `scale` has no curve; NULL if it was cut short. */
static const char *obstacle_to_scaling(const OvStudy *study)
{
    static const char *const causes[][2] = {
        {"ranks_change_results", "more ranks may do other work"},
        {"ranks_change_work", "more ranks may do other work"},
        {"ranks_unchecked", "more ranks may do other work"},
        {"results_differ", "the results change with the threads"},
        {"threads_ignored", "the program sets its own thread count"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        if (ov_warned(study->warnings, causes[i][0])) {
            return causes[i][1];
        }
    }
    return study->state == OV_STATE_COMPLETE ? "too few thread counts were timed" : NULL;
}

static char *answer_of(const OvStudy *study)
{
    if (study->mode == OV_MODE_STATIC &&
        (study->recommendation || study->state == OV_STATE_COMPLETE)) {
        return ov_static_headline(study);
    }
    if (study->recommendation && !study->error) {
        return ov_advice_headline(study);
    }
    if (ov_study_is_of(study, "profile") && study->baseline && study->baseline->profile) {
        return ov_profile_headline(study);
    }
    if (ov_study_is_of(study, "import") && study->baseline && study->baseline->profile) {
        return ov_imported_headline(study);
    }
    if (ov_study_is_of(study, "bench") && study->trials->len > 0) {
        return ov_bench_headline(study);
    }
    if (study->scaling->len > 0) {
        return ov_scaling_headline(study);
    }
    if (ov_study_is_of(study, "compare") && ov_fastest_trial(study)) {
        return ov_comparison_headline(study);
    }
    const char *obstacle = ov_study_is_of(study, "scale") ? obstacle_to_scaling(study) : NULL;
    if (obstacle) {
        return g_strdup_printf("%s: %s, so no scaling is stated", study->program->name, obstacle);
    }
    if (ov_study_is_of(study, "compare") && study->state == OV_STATE_COMPLETE) {
        return g_strdup_printf("%s: no variant has results that hold", study->program->name);
    }
    static const char *const endings[] = {
        [OV_STATE_RUNNING] = "the study is still running, or was killed",
        [OV_STATE_COMPLETE] = "nothing was measured",
        [OV_STATE_OUT_OF_TIME] = "the budget ended the study early",
        [OV_STATE_INTERRUPTED] = "interrupted",
        [OV_STATE_FAILED] = "the study failed",
    };
    return g_strdup_printf("%s: %s", study->program->name, endings[study->state]);
}

char *ov_report_headline(const OvStudy *study)
{
    g_autofree char *answer = answer_of(study);
    return g_strconcat(
        answer, ov_warned(study->warnings, "foreign_load") ? "; the machine was busy" : "", NULL);
}
