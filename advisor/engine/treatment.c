#include "engine/treatment.h"

#include "base/words.h"
#include "engine/choice.h"
#include "source/patch/diff.h"

/* A finding that touches less cannot win a race by itself. */
static const double LEAST_STEERING_PERCENT = 5;

static void free_treatment(void *treatment)
{
    g_array_unref(((OvTreatment *)treatment)->options);
    g_free(treatment);
}

GPtrArray *ov_treatments_new(void)
{
    return g_ptr_array_new_with_free_func(free_treatment);
}

OvTreatment *ov_treatment_for(GPtrArray *treatments, OvFinding *finding)
{
    OvTreatment *last = treatments->len > 0 ? treatments->pdata[treatments->len - 1] : NULL;
    if (!last || last->finding != finding) {
        last = g_new0(OvTreatment, 1);
        *last = (OvTreatment){finding, g_array_new(FALSE, FALSE, sizeof(OvTweakSet))};
        g_ptr_array_add(treatments, last);
    }
    return last;
}

bool ov_treatment_may_steer(const OvTreatment *treatment)
{
    return !(treatment->finding->coverage < LEAST_STEERING_PERCENT);
}

OvTweakSet ov_treatment_first(const OvContest *contest, const OvTreatment *treatment, bool patch)
{
    for (guint i = 0; i < treatment->options->len; i++) {
        OvTweakSet option = g_array_index(treatment->options, OvTweakSet, i);
        if (((option & contest->catalog->patches) != 0) == patch) {
            return option;
        }
    }
    return 0;
}

/* A compiler may need only a part of an option's flags, and fast-math has all milder kinds. */
OvTweakSet ov_treatment_held(const OvContest *contest, const OvTreatment *treatment,
                             OvChoice choice)
{
    OvTweakSet held = 0;
    for (guint i = 0; i < treatment->options->len && !(held & contest->catalog->patches); i++) {
        OvChoice option = choice;
        option.tweaks = g_array_index(treatment->options, OvTweakSet, i) & ~treatment->needs;
        if (choice.tweaks & option.tweaks) {
            held = choice.tweaks & option.tweaks;
        } else if (ov_choice_relaxed_tweaks(contest, option)) {
            held |= choice.tweaks & ov_catalog_set(contest->catalog, "fast-math");
        }
    }
    return held;
}

OvChoice ov_treatment_apply(const OvContest *contest, const OvTreatment *treatment,
                            OvTweakSet option, OvChoice from)
{
    OvChoice added = from;
    added.tweaks = ov_catalog_combine(contest->catalog, 0, option | treatment->needs);
    if (contest->bars_relaxed_maths) {
        added.tweaks &= ~ov_choice_relaxed_tweaks(contest, added);
    }
    /* Fast-math holds all the milder kinds. */
    if (from.tweaks & ov_catalog_set(contest->catalog, "fast-math")) {
        added.tweaks &=
            ~ov_catalog_set(contest->catalog, "no-errno no-traps reassociate reciprocal");
    }
    from.tweaks = ov_catalog_combine(contest->catalog, from.tweaks, added.tweaks);
    return from;
}

void ov_treatment_show(const OvContest *contest, const OvTreatment *treatment, OvTweakSet option)
{
    OvFinding *finding = treatment->finding;
    g_autoptr(GPtrArray) patches = ov_catalog_patches(contest->catalog, option);
    g_clear_pointer(&finding->patch, g_free);
    g_clear_pointer(&finding->assumptions, g_strfreev);
    if (patches->len > 0) {
        finding->patch =
            ov_patches_diff(patches, ov_patch_directory(contest->study->program), &(OvRefusal){0});
        finding->assumptions = g_strdupv(((OvPatch *)patches->pdata[0])->assumptions);
    }
}
