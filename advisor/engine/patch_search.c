#include "engine/patch_search.h"

#include "engine/treatment.h"

static OvChoice under(OvChoice choice, OvCompiler *compiler, const OvSearchSpace *space)
{
    choice.base_flags = compiler == choice.compiler ? choice.base_flags : space->plain_flags;
    choice.strict |= compiler != choice.compiler;
    choice.compiler = compiler;
    return choice;
}

GPtrArray *ov_suggested_flags(OvContest *contest, const OvSearchSpace *space,
                              const OvContender *leader)
{
    GPtrArray *challengers = g_ptr_array_new();
    OvChoice choice = leader->choice;
    for (guint i = 0; !contest->bars_relaxed_maths && i < space->treatments->len; i++) {
        const OvTreatment *treatment = space->treatments->pdata[i];
        OvTweakSet flags =
            ov_treatment_first(contest, treatment, false) & ~contest->catalog->run_time;
        if (flags && ov_treatment_may_steer(treatment) &&
            !ov_treatment_held(contest, treatment, leader->choice)) {
            choice = ov_treatment_apply(contest, treatment, flags, choice);
        }
    }
    for (guint i = 0; choice.tweaks != leader->choice.tweaks && i < space->compilers->len; i++) {
        ov_contest_challenge(contest, challengers, under(choice, space->compilers->pdata[i], space),
                             leader);
    }
    return challengers;
}

/* The first patch of each treatment that agrees with those before it, or the flags of one that has
 * no patch; of one site, or of all. */
static OvChoice together(const OvContest *contest, const OvSearchSpace *space, OvChoice from,
                         const void *site, bool *is_for_vectors)
{
    const OvCatalog *catalog = contest->catalog;
    OvChoice choice = from;
    for (guint i = 0; i < space->treatments->len; i++) {
        const OvTreatment *treatment = space->treatments->pdata[i];
        OvTweakSet patch = ov_treatment_first(contest, treatment, true);
        OvTweakSet option =
            patch || site ? patch
                          : ov_treatment_first(contest, treatment, false) & ~catalog->run_time;
        if (option && ov_treatment_may_steer(treatment) && (!site || treatment->site == site) &&
            !ov_treatment_held(contest, treatment, from) &&
            !(patch && (catalog->tweaks[__builtin_ctzll(patch)].excludes & choice.tweaks))) {
            choice = ov_treatment_apply(contest, treatment, option, choice);
            *is_for_vectors |= treatment->is_for_vectors;
        }
    }
    return (choice.tweaks ^ from.tweaks) & catalog->patches ? choice : from;
}

static void enter_options(OvContest *contest, GPtrArray *challengers, const OvTreatment *treatment,
                          const OvContender *leader)
{
    for (guint i = 0; i < treatment->options->len; i++) {
        OvTweakSet option = g_array_index(treatment->options, OvTweakSet, i);
        if (option & contest->catalog->patches) {
            ov_contest_challenge(contest, challengers,
                                 ov_treatment_apply(contest, treatment, option, leader->choice),
                                 leader);
        }
    }
}

GPtrArray *ov_suggested_patches(OvContest *contest, const OvSearchSpace *space,
                                const OvContender *leader)
{
    GPtrArray *challengers = g_ptr_array_new();
    bool is_for_vectors = false;
    OvChoice all = together(contest, space, leader->choice, NULL, &is_for_vectors);
    ov_contest_challenge(contest, challengers, all, leader);
    /* The compiler that was faster on the old text need not be the one that vectorizes the new. */
    for (guint i = 0;
         is_for_vectors && all.tweaks != leader->choice.tweaks && i < space->compilers->len; i++) {
        ov_contest_challenge(contest, challengers, under(all, space->compilers->pdata[i], space),
                             leader);
    }
    for (guint i = 0; i < space->treatments->len; i++) {
        const OvTreatment *treatment = space->treatments->pdata[i];
        OvTweakSet held = ov_treatment_held(contest, treatment, leader->choice);
        if (ov_treatment_may_steer(treatment) && (!held || (held & contest->catalog->patches))) {
            ov_contest_challenge(
                contest, challengers,
                together(contest, space, leader->choice, treatment->site, &is_for_vectors), leader);
            enter_options(contest, challengers, treatment, leader);
        }
    }
    return challengers;
}

OvChoice ov_with_all_patches(const OvContest *contest, const OvSearchSpace *space, OvChoice from)
{
    return ov_contest_output(contest, contest->baseline) == OV_MATCH_UNCHECKED
               ? from
               : together(contest, space, from, NULL, &(bool){false});
}
