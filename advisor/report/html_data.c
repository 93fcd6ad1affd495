/* What the page's views are drawn from. */
#include "report/explanation.h"
#include "report/figures.h"
#include "report/html.h"
#include "report/jobs.h"
#include "report/json.h"
#include "report/sections.h"

/* Takes `text`. */
static void set_word(json_t *object, const char *name, char *text)
{
    g_autofree char *owned = text;
    if (!json_object_get(object, "words")) {
        json_object_set_new(object, "words", json_object());
    }
    json_object_set_new(json_object_get(object, "words"), name, ov_page_string(owned));
}

static json_t *item_of(const json_t *object, const char *list, size_t index)
{
    return json_array_get(json_object_get(object, list), index);
}

static void name_regions(json_t *data, const OvStudy *study, const OvProfile *profile)
{
    for (guint i = 0; i < profile->regions->len; i++) {
        const OvRegion *region = profile->regions->pdata[i];
        json_t *item = item_of(data, "regions", i);
        set_word(item, "name", ov_region_name(study, region));
        for (guint k = 0; k < region->barriers->len; k++) {
            set_word(item_of(item, "barriers", k), "name",
                     ov_barrier_name(region->barriers->pdata[k]));
        }
    }
}

static void describe_trial(json_t *data, const OvStudy *study, const OvTrial *trial)
{
    bool is_reference =
        trial->kernel ? trial->kernel->reference == trial->id : ov_trial_is_baseline(study, trial);
    set_word(data, "outcome", g_strdup(ov_trial_outcome(trial)));
    set_word(data, "standing",
             is_reference ? g_strdup("baseline") : ov_trial_standing(study, trial, true));
    json_object_set_new(data, "is_reference", json_boolean(is_reference));
    json_object_set_new(data, "is_clear", json_boolean(ov_speedup_is_clear(trial->speedup)));
    if (trial->profile) {
        name_regions(json_object_get(data, "profile"), study, trial->profile);
    }
}

static void describe_finding(json_t *data, const OvStudy *study, const OvFinding *finding)
{
    g_autoptr(OvExplanation) rule = ov_explanation_of(finding->rule);
    set_word(data, "status", ov_finding_status(finding));
    set_word(data, "speedup", ov_figure_speedup(finding->speedup, ""));
    set_word(data, "build", g_strdup(ov_finding_build(study, finding)));
    set_word(data, "change", ov_finding_change(study, finding));
    set_word(data, "account", ov_finding_account(finding));
    set_word(data, "background",
             rule ? g_strdup_printf("What it finds: %s\nWhat it costs: %s\nRemedy: %s", rule->finds,
                                    rule->costs, rule->remedy)
                  : NULL);
}

json_t *ov_html_study_data(const OvStudy *study)
{
    json_t *data = ov_json_study_members(study);
    json_object_set_new(data, "is_spread", json_boolean(ov_comparison_is_spread(study)));
    for (guint i = 0; i < study->findings->len; i++) {
        describe_finding(item_of(data, "findings", i), study, study->findings->pdata[i]);
    }
    if (!study->baseline) {
        json_array_clear(json_object_get(data, "trials")); /* as in text, which shows none */
        return data;
    }
    describe_trial(json_object_get(data, "baseline"), study, study->baseline);
    for (guint i = study->trials->len; i-- > 0;) {
        const OvTrial *trial = study->trials->pdata[i];
        if (trial->id == study->baseline->id) {
            json_array_remove(json_object_get(data, "trials"), i); /* its profile may be large */
        } else {
            describe_trial(item_of(data, "trials", i), study, trial);
        }
    }
    return data;
}
