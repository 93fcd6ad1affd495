#include "engine/knowledge/repeat.h"

#include "base/words.h"
#include "db/precedents.h"
#include "engine/knowledge/precedents.h"
#include "engine/treatment.h"
#include "measure/statistics.h"
#include "source/facts/features.h"

#include <stdlib.h>
#include <string.h>

/* A little under a third, since the last step may end late. */
static const double REPEAT_SHARE = 0.3;
static const double LIGHT_EDIT_DISTANCE = 0.2;

/* A winner that has lost more of its lead than this may no longer be the best. */
static const double KEPT_SHARE = 0.75;

typedef struct {
    const OvWorkspace *workspace;
    char *identity;
    bool is_seen;
    long study;
} Lookup;

static void consider(const OvPrecedent *precedent, void *context)
{
    Lookup *lookup = context;
    const OvStudy *study = lookup->workspace->study;
    if (lookup->is_seen || !g_str_equal(precedent->name, lookup->identity) ||
        g_strcmp0(precedent->host, study->machine->host) != 0 ||
        g_strcmp0(precedent->cpu, study->machine->cpu) != 0) {
        return;
    }
    OvFeatures then = ov_features_parse(precedent->features);
    OvFeatures now = ov_features_parse(lookup->workspace->reading->features);
    lookup->is_seen = true;
    if (g_strcmp0(precedent->source_hash, study->program->source_hash) == 0 ||
        (precedent->features && lookup->workspace->reading->features &&
         ov_features_distance(&then, &now) <= LIGHT_EDIT_DISTANCE)) {
        lookup->study = precedent->study;
    }
}

static bool had_patch_for(const OvStudy *earlier, const OvFinding *finding)
{
    for (guint i = 0; i < earlier->findings->len; i++) {
        const OvFinding *known = earlier->findings->pdata[i];
        if (g_str_equal(known->rule, finding->rule) && g_strcmp0(known->file, finding->file) == 0 &&
            (known->patch || known->remedy)) {
            return true;
        }
    }
    return false;
}

static bool asks_the_same(const OvWorkspace *workspace, const OvStudy *earlier)
{
    const OvStudy *study = workspace->study;
    const OvVariant *now = workspace->contest->baseline->trial->variant;
    const OvVariant *then = earlier->baseline->variant;
    bool same = study->budget <= earlier->budget && g_strcmp0(now->compiler, then->compiler) == 0 &&
                ov_words_equal(now->flags, then->flags) && now->threads == then->threads &&
                now->ranks == then->ranks &&
                ov_words_equal(study->program->launcher, earlier->program->launcher) &&
                ov_same_compilers(study, earlier) &&
                !ov_warned(earlier->warnings, "foreign_load") &&
                !study->result_check->unchecked_reason == !earlier->result_check->unchecked_reason;
    for (guint i = 0; same && i < workspace->space.treatments->len; i++) {
        const OvTreatment *treatment = workspace->space.treatments->pdata[i];
        same = !treatment->finding->patch || !ov_treatment_may_steer(treatment) ||
               had_patch_for(earlier, treatment->finding);
    }
    return same;
}

OvStudy *ov_earlier_search(OvWorkspace *workspace)
{
    const OvRequest *request = workspace->request;
    if (!workspace->store || request->fresh || request->flag_sets->len > 0 ||
        request->threads->len > 1 || ov_workload_splits(workspace->study->program)) {
        return NULL;
    }
    g_autofree char *identity = ov_program_identity(workspace->study->program);
    Lookup lookup = {workspace, identity, .study = OV_UNKNOWN};
    ov_store_scan_precedents(workspace->store, consider, &lookup);
    g_autoptr(OvStudy) earlier =
        lookup.study > 0 ? ov_store_load_study(workspace->store, lookup.study, NULL) : NULL;
    bool is_usable = earlier && earlier->program && earlier->baseline &&
                     earlier->baseline->variant && earlier->result_check &&
                     ((OvPrecedent *)earlier->precedents->pdata[0])->speedup;
    return is_usable ? g_steal_pointer(&earlier) : NULL;
}

/* A title ends in "@LINE", and an edit may have moved that line. */
static OvTweakSet patch_titled(const OvCatalog *catalog, const char *title, OvTweakSet others)
{
    size_t stem = strcspn(title, "@");
    long line = title[stem] ? strtol(title + stem + 1, NULL, 10) : 0;
    OvTweakSet nearest = 0;
    double least_shift = INFINITY;
    for (size_t i = 0; i < catalog->count; i++) {
        const OvTweak *tweak = &catalog->tweaks[i];
        if (!tweak->patch || strcspn(tweak->name, "@") != stem ||
            strncmp(tweak->name, title, stem) != 0 || ((OV_TWEAK(i) | tweak->excludes) & others)) {
            continue;
        }
        double shift =
            fabs((tweak->name[stem] ? strtod(tweak->name + stem + 1, NULL) : 0) - (double)line);
        nearest = shift < least_shift ? OV_TWEAK(i) : nearest;
        least_shift = fmin(shift, least_shift);
    }
    return nearest;
}

/* NULL if it cannot be made again. */
static OvContender *revive(OvWorkspace *workspace, const OvPrecedent *precedent)
{
    OvContest *contest = workspace->contest;
    OvChoice choice;
    if (!precedent->speedup) {
        return contest->baseline;
    }
    if (!ov_precedent_choice(workspace, precedent, &choice)) {
        return NULL;
    }
    /* A level starts afresh; settings and patches alone may have gone on top of the baseline. */
    if (g_str_has_prefix(precedent->label ? precedent->label : "",
                         contest->baseline->trial->label)) {
        OvTweakSet tweaks = choice.tweaks;
        choice = contest->baseline->choice;
        choice.tweaks = tweaks;
    }
    choice.threads = CLAMP(precedent->threads, 1, choice.threads);
    for (char **title = precedent->patches; title && *title; title++) {
        OvTweakSet patch = patch_titled(workspace->catalog, *title, choice.tweaks);
        if (!patch) {
            return NULL;
        }
        choice.tweaks |= patch;
    }
    OvContender *revived = ov_contest_enter(contest, choice);
    return revived->relaxed && contest->bars_relaxed_maths ? NULL : revived;
}

OvChoice ov_earlier_winner(OvWorkspace *workspace, const OvStudy *earlier)
{
    const OvContest *contest = workspace->contest;
    const OvPrecedent *best = earlier->precedents->pdata[0];
    const OvContender *revived = revive(workspace, best);
    if (!revived || (revived->patches && workspace->study->result_check->unchecked_reason)) {
        return (OvChoice){0};
    }
    g_ptr_array_add(workspace->study->evidence, ov_precedent_copy(best));
    /* Later stages try the rest, and know when foreign load would mislead them. */
    OvChoice choice = revived->choice;
    choice.tweaks &= ~(contest->catalog->run_time | ov_catalog_set(contest->catalog, "pgo"));
    choice.threads = contest->baseline->choice.threads;
    return choice;
}

bool ov_confirm_again(OvWorkspace *workspace, const OvStudy *earlier, OvWinners *winners,
                      GError **error)
{
    if (!asks_the_same(workspace, earlier)) {
        return true;
    }
    OvContest *contest = workspace->contest;
    const OvPrecedent *best = earlier->precedents->pdata[0];
    const OvPrecedent *strict = earlier->precedents->pdata[earlier->precedents->len - 1];
    OvFinalists finalists = {revive(workspace, best),
                             earlier->conservative ? revive(workspace, strict) : contest->baseline,
                             .strict_is_open = !earlier->conservative};
    if (!finalists.fastest || !finalists.strict || ov_contender_is_bold(finalists.strict)) {
        return true;
    }
    /* The earlier speedups tell beforehand whether there is time to prove both. */
    double baseline_s = contest->baseline->trial->seconds;
    if (finalists.strict != finalists.fastest && strict->speedup &&
        (OV_MIN_ROUNDS + 1) * baseline_s *
                (1 + 1 / best->speedup->median + 1 / strict->speedup->median) >
            ov_contest_time_left_s(contest)) {
        finalists = (OvFinalists){finalists.fastest, contest->baseline, .strict_is_open = true};
    }
    g_autoptr(GPtrArray) runners = ov_contender_alone(finalists.fastest);
    if (finalists.strict != finalists.fastest && finalists.strict != contest->baseline) {
        g_ptr_array_add(runners, finalists.strict);
    }
    ov_workspace_announce(workspace, "Building the earlier winner");
    if (!ov_contest_build(contest, runners, ov_contest_time_left_s(contest), error)) {
        return false;
    }
    for (guint i = 0; i < runners->len; i++) {
        const OvContender *runner = runners->pdata[i];
        if (!runner->binary || runner->twin) {
            return true;
        }
    }
    if (!ov_contest_run_round(contest, runners, OV_PURPOSE_WARM_UP, error)) {
        return false;
    }
    if (!ov_contender_is_sound(finalists.fastest) || !ov_contender_is_sound(finalists.strict)) {
        return true;
    }

    double other_s = runners->len > 1 ? finalists.strict->trial->seconds : 0;
    double least_s =
        ov_workspace_elapsed_s(workspace) + ov_least_proof_s(contest, finalists.fastest, other_s);
    OvContest before = *contest;
    contest->reserved_s = 0;
    contest->plain_remedies = contest->treated_remedies = 0;
    contest->withheld_s =
        fmax(0, workspace->study->budget - fmax(REPEAT_SHARE * earlier->seconds, least_s));
    if (!ov_confirm(contest, finalists, winners, error)) {
        return false;
    }
    if (winners->recommended == finalists.fastest &&
        log(finalists.fastest->trial->speedup->high) >= KEPT_SHARE * log(best->speedup->median)) {
        g_ptr_array_add(workspace->study->evidence, ov_precedent_copy(best));
        ov_warn(workspace->study->warnings, "not_searched",
                "the winner of the study of %s was proved again, and nothing else was searched; "
                "--fresh "
                "searches in full",
                earlier->started);
        return true;
    }
    *winners = (OvWinners){.unchanged = contest->baseline};
    for (guint i = 0; i < runners->len; i++) {
        OvTrial *trial = ((OvContender *)runners->pdata[i])->trial;
        g_clear_pointer(&trial->speedup, ov_speedup_free);
        trial->confirmed = false;
    }
    contest->reserved_s = before.reserved_s;
    contest->plain_remedies = before.plain_remedies;
    contest->treated_remedies = before.treated_remedies;
    contest->withheld_s = 0;
    return true;
}

void ov_remember(OvWorkspace *workspace, const OvWinners *winners)
{
    OvStudy *study = workspace->study;
    g_autofree char *identity = ov_program_identity(study->program);
    const char *features = workspace->reading->features;
    const OvContender *const advised[] = {winners->recommended, winners->conservative};
    size_t count = study->conservative && advised[1] != advised[0] ? 2 : 1;
    for (size_t i = 0; i < count; i++) {
        g_ptr_array_add(study->precedents,
                        ov_precedent_of(workspace, advised[i] ? advised[i] : winners->unchanged,
                                        identity, features,
                                        advised[i] ? advised[i]->trial->speedup : NULL));
    }
}
