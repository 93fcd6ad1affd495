#include "engine/search_space.h"

#include "base/words.h"
#include "engine/choice.h"

/* Page faults cost a few microseconds each in a virtual machine, and system time is sampled too
 * coarsely to show a few percent. */
static const double MANY_FAULTS_PER_S = 10000;
static const double SOME_FAULTS_PER_S = 500; /* with fewer, system time has another cause */
static const double MUCH_SYSTEM_SHARE = 0.1;
static const long LARGE_MEMORY_KIB = 32L << 10;
static const double HOT_PERCENT = 30;

static bool faults_a_lot(const OvRun *run)
{
    return (double)run->page_faults > MANY_FAULTS_PER_S * run->seconds ||
           ((double)run->page_faults > SOME_FAULTS_PER_S * run->seconds &&
            run->system_seconds > MUCH_SYSTEM_SHARE * run->seconds);
}

static bool has_hot_scalar_loop(const OvStudy *study)
{
    for (guint i = 0; i < study->source_loops->len; i++) {
        const OvSourceLoop *loop = study->source_loops->pdata[i];
        if (loop->is_innermost && loop->depth > 0 && loop->reason &&
            loop->coverage >= HOT_PERCENT) {
            return true;
        }
    }
    return false;
}

static bool holds(const OvContest *contest, const char *condition, OvChoice from, const OvRun *run)
{
    const OvMachine *machine = contest->study->machine;
    if (g_str_equal(condition, "page-faults")) {
        return faults_a_lot(run);
    }
    if (g_str_equal(condition, "large-memory")) {
        /* In the other modes the kernel has already decided. */
        return g_strcmp0(machine->huge_pages, "madvise") == 0 &&
               (faults_a_lot(run) || run->peak_kib > LARGE_MEMORY_KIB);
    }
    if (g_str_equal(condition, "several-threads")) {
        return from.threads > 1;
    }
    if (g_str_equal(condition, "one-team")) {
        /* OMP_PROC_BIND would put the threads of all unbound ranks on the same cores. */
        return from.threads > 1 && from.ranks <= 1;
    }
    if (g_str_equal(condition, "spare-cores")) {
        /* With a thread on every core, spread places them as close does. */
        return holds(contest, "one-team", from, run) && from.threads < machine->cores;
    }
    if (g_str_equal(condition, "wide-vectors")) {
        return machine->vector_bits != 128 && machine->vector_bits != 256;
    }
    if (g_str_equal(condition, "scalar-loop")) {
        return has_hot_scalar_loop(contest->study);
    }
    if (g_str_equal(condition, "relaxed")) {
        return ov_choice_relaxed_tweaks(contest, from) != 0;
    }
    g_error("rules/flags.ini has an unknown condition: %s", condition);
}

bool ov_tweaks_worth_trying(const OvContest *contest, OvTweakSet set, OvChoice from,
                            const OvRun *run)
{
    for (size_t i = 0; i < contest->catalog->count; i++) {
        const char *condition = contest->catalog->tweaks[i].when;
        if ((set & OV_TWEAK(i)) && condition && !holds(contest, condition, from, run)) {
            return false;
        }
    }
    return true;
}

GPtrArray *ov_fresh_starts(OvContest *contest, const OvSearchSpace *space, const char *stage,
                           OvChoice from)
{
    g_autoptr(GArray) sets = ov_catalog_stage(contest->catalog, stage);
    OvTweakSet settings = from.tweaks & (contest->catalog->run_time | contest->catalog->patches);
    OvTweakSet relaxed = ov_choice_relaxed_tweaks(contest, from);
    guint first = 0;
    g_ptr_array_find(space->compilers, from.compiler, &first);
    GPtrArray *starts = g_ptr_array_new();
    for (guint i = 0; i < sets->len; i++) {
        OvTweakSet set = g_array_index(sets, OvTweakSet, i);
        set |= set & ov_catalog_set(contest->catalog, "fast-math") ? settings : settings | relaxed;
        for (guint k = 0; k < space->compilers->len; k++) {
            OvChoice choice = {space->compilers->pdata[(first + k) % space->compilers->len],
                               space->plain_flags, set, from.threads, .strict = true};
            g_ptr_array_add(starts, ov_contest_enter(contest, choice));
        }
    }
    return starts;
}

GPtrArray *ov_boldest_starts(OvContest *contest, const OvSearchSpace *space)
{
    GPtrArray *starts =
        ov_fresh_starts(contest, space, contest->bars_relaxed_maths ? "openers" : "relaxed",
                        contest->baseline->choice);
    g_ptr_array_set_size(starts, (int)space->compilers->len);
    if (space->recalled.compiler) {
        g_ptr_array_insert(starts, 0, ov_contest_enter(contest, space->recalled));
    }
    return starts;
}

GPtrArray *ov_nearest_builds(OvContest *contest, const OvSearchSpace *space,
                             const OvContender *leader)
{
    GPtrArray *nearest = ov_additions(contest, "nearest", leader->choice, leader);
    OvTweakSet late = ov_catalog_set(contest->catalog, "late-vectors");
    g_autoptr(
        GPtrArray) starts = ov_tweaks_worth_trying(contest, late, leader->choice, leader->last_run)
                           ? ov_fresh_starts(contest, space, "late", leader->choice)
                           : g_ptr_array_new();
    for (guint i = 0; i < starts->len; i++) {
        if (((OvContender *)starts->pdata[i])->choice.tweaks & late) {
            g_ptr_array_insert(nearest, 0, starts->pdata[i]);
        }
    }
    OvChoice lower = leader->choice;
    lower.tweaks &= ~ov_catalog_set(contest->catalog, "O3");
    ov_contest_challenge(contest, nearest, lower, leader);
    return nearest;
}

GPtrArray *ov_additions(OvContest *contest, const char *stage, OvChoice from,
                        const OvContender *leader)
{
    g_autoptr(GArray) sets = ov_catalog_stage(contest->catalog, stage);
    GPtrArray *additions = g_ptr_array_new();
    for (guint i = 0; i < sets->len; i++) {
        OvTweakSet set = g_array_index(sets, OvTweakSet, i);
        OvChoice choice = from;
        choice.tweaks = ov_catalog_combine(contest->catalog, from.tweaks, set);
        if (leader && !ov_tweaks_worth_trying(contest, set, from, leader->last_run)) {
            continue;
        }
        OvContender *added = ov_contest_enter(contest, choice);
        if (added->choice.tweaks & set & ~from.tweaks) {
            g_ptr_array_add(additions, added);
        }
    }
    return additions;
}

static void warn_if_other_program(OvContest *contest, char *const *set)
{
    g_auto(GStrv) defining =
        ov_catalog_defining_flags(contest->catalog, contest->baseline->choice.base_flags);
    for (char **flag = defining; flag && *flag; flag++) {
        if (!ov_words_contain(set, *flag)) {
            ov_warn(
                contest->study->warnings, "flags_differ",
                "the baseline has %s and a --flag-set has not, so they may be different programs; "
                "put what all builds need in --cflags",
                *flag);
        }
    }
}

GPtrArray *ov_given_sets(OvContest *contest, const OvSearchSpace *space)
{
    GPtrArray *given = g_ptr_array_new();
    for (guint i = 0; i < space->flag_sets->len; i++) {
        warn_if_other_program(contest, space->flag_sets->pdata[i]);
        for (guint k = 0; k < space->compilers->len; k++) {
            OvChoice choice = {space->compilers->pdata[k], space->flag_sets->pdata[i], 0,
                               contest->baseline->choice.threads};
            g_ptr_array_add(given, ov_contest_enter_anew(contest, choice));
        }
    }
    return given;
}
