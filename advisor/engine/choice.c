#include "engine/choice.h"

#include "base/words.h"
#include "machine/cpu.h"
#include "rules/costs.h"
#include "source/patch/diff.h"

#include <string.h>

/* With the stack limit raised, worker threads would still have small stacks. */
static const char LARGE_THREAD_STACKS[] = "OMP_STACKSIZE=256M";

static GStrv accepted_flags(const OvContest *contest, OvCompiler *compiler, size_t tweak,
                            char *const *needed_flags)
{
    OvLab *lab = contest->lab;
    if (contest->catalog->tweaks[tweak].pgo) {
        return lab->pgo_flags(lab, compiler);
    }
    g_auto(GStrv) patterns = ov_catalog_spellings(contest->catalog, tweak, compiler->family,
                                          contest->study->machine->architecture);
    g_auto(GStrv) spellings = ov_cpu_spellings(patterns, contest->study->machine->target);
    for (char **spelling = spellings; spelling && *spelling; spelling++) {
        g_auto(GStrv) flags = g_strsplit(*spelling, " ", -1);
        g_auto(GStrv) probed = g_strdupv((GStrv)needed_flags);
        ov_words_extend(&probed, flags);
        if (lab->accepts(lab, compiler, probed)) {
            return g_steal_pointer(&flags);
        }
    }
    return NULL;
}

/* NULL if the compiler lacks the tweak. It is probed with what it needs, or it may draw a warning.
 */
static GStrv tweak_flags(const OvContest *contest, OvCompiler *compiler, size_t tweak)
{
    OvTweakSet needs = contest->catalog->tweaks[tweak].needs;
    g_auto(GStrv) needed = needs ? tweak_flags(contest, compiler, __builtin_ctzll(needs)) : NULL;
    return needs && !needed ? NULL : accepted_flags(contest, compiler, tweak, needed);
}

/* An optimization level takes the place of the one before it. */
static void add_flag(GStrv *flags, const char *flag)
{
    for (char **known = *flags; g_str_has_prefix(flag, "-O") && known && *known; known++) {
        if (g_str_has_prefix(*known, "-O")) {
            g_free(*known);
            *known = g_strdup(flag);
            return;
        }
    }
    if (!ov_words_contain(*flags, flag)) {
        ov_words_add(flags, flag);
    }
}

static void add_setting(GStrv *env, const char *setting, GStrv inherited)
{
    size_t name_length = strcspn(setting, "+=");
    if (setting[name_length] == '=') {
        ov_words_add(env, setting);
        return;
    }
    g_autofree char *name = g_strndup(setting, name_length);
    const char *before = g_environ_getenv(inherited, name);
    ov_words_addf(env, "%s=%s%s%s", name, before ? before : "", before ? ":" : "",
                  setting + name_length + 2);
}

static const char *driver_for(const OvContest *contest, OvChoice choice)
{
    return choice.compiler->drivers[ov_workload_link_language(
        choice.version ? choice.version : contest->study->program)];
}

/* Ours come last, so that an -O in --cflags does not undo them. */
static void set_build(OvVariant *variant, const OvContest *contest, OvChoice choice,
                      char *const *tuning)
{
    g_autofree char *debug = choice.debug ? ov_compiler_setting(choice.compiler, "debug") : NULL;
    variant->compiler = g_strdup(driver_for(contest, choice));
    ov_words_extend(&variant->flags, contest->study->program->cflags);
    ov_words_extend(&variant->flags, tuning);
    ov_words_parse(&variant->flags, debug ? debug : "", NULL);
    if (!contest->lacks_openmp) {
        add_flag(&variant->flags, choice.compiler->openmp_flag);
    }
}

/* Settings and patches are long, so a label names their tweak instead. */
static char *label_of(const OvContest *contest, OvChoice choice, char *const *flags)
{
    g_auto(GStrv) words = NULL;
    if (choice.version) {
        ov_words_addf(&words, "%s:", choice.version->sources[0]);
    }
    ov_words_add(&words, choice.compiler ? driver_for(contest, choice)
                                         : contest->study->program->executable);
    ov_words_extend(&words, flags);
    for (size_t i = 0; i < contest->catalog->count; i++) {
        if (choice.tweaks & (contest->catalog->run_time | contest->catalog->patches) &
            OV_TWEAK(i)) {
            ov_words_addf(&words, "+%s", contest->catalog->tweaks[i].name);
        }
    }
    if ((contest->labels_threads && choice.ranks > 0) ||
        (contest->baseline && choice.ranks != contest->baseline->choice.ranks)) {
        g_autofree char *split = ov_split_words(choice.ranks, choice.threads);
        ov_words_addf(&words, "on %s", split);
    } else if (choice.threads > 0 &&
               (contest->labels_threads ||
                (contest->baseline && choice.threads != contest->baseline->choice.threads))) {
        ov_words_addf(&words, "on %ld thread%s", choice.threads, choice.threads == 1 ? "" : "s");
    }
    return g_strjoinv(" ", words);
}

/* Takes out of the choice the tweaks that do not apply. */
static GStrv tuning_of(const OvContest *contest, OvChoice *choice)
{
    GStrv tuning = g_strdupv((GStrv)choice->base_flags);
    for (size_t i = 0; i < contest->catalog->count; i++) {
        const OvTweak *tweak = &contest->catalog->tweaks[i];
        bool wanted =
            (choice->tweaks & OV_TWEAK(i)) && (choice->tweaks & tweak->needs) == tweak->needs;
        bool has_flags = !tweak->env && !tweak->patch;
        g_auto(
            GStrv) flags = wanted && has_flags ? tweak_flags(contest, choice->compiler, i) : NULL;
        if (!wanted || (has_flags && !flags)) {
            choice->tweaks &= ~OV_TWEAK(i);
        }
        for (char **flag = flags; flag && *flag; flag++) {
            add_flag(&tuning, *flag);
        }
    }
    if (choice->strict) {
        ov_words_extend(&tuning, ov_compiler_strict_flags(choice->compiler, tuning));
    }
    return tuning;
}

GStrv ov_choice_tuning(const OvContest *contest, OvChoice choice)
{
    return tuning_of(contest, &choice);
}

static OvVariant *in_effect(const OvContender *contender)
{
    OvVariant *variant = ov_variant_copy(contender->trial->variant);
    g_auto(GStrv) written = variant->flags;
    variant->flags = ov_compiler_effective_flags(contender->choice.compiler, written);
    return variant;
}

static bool relaxes_maths(const OvContender *contender, const OvContender *baseline)
{
    g_autoptr(OvVariant) own = in_effect(contender);
    g_autoptr(OvVariant) granted = in_effect(baseline);
    return ov_flags_relax_maths(own->flags, granted->flags);
}

GStrv ov_contender_costs(const OvContest *contest, const OvContender *contender)
{
    g_autoptr(OvVariant) own = in_effect(contender);
    g_autoptr(OvVariant) granted = in_effect(contest->baseline);
    return ov_variant_costs(own, granted);
}

OvContender *ov_choice_realize(const OvContest *contest, OvChoice choice)
{
    const OvStudy *study = contest->study;
    if (choice.ranks == 0 && contest->baseline) {
        choice.ranks = contest->baseline->choice.ranks;
    }
    g_auto(GStrv) tuning = tuning_of(contest, &choice);
    g_autoptr(GPtrArray) patches = ov_catalog_patches(contest->catalog, choice.tweaks);
    OvVariant *variant = ov_variant_new();
    bool pgo = false;
    for (size_t i = 0; i < contest->catalog->count; i++) {
        const OvTweak *tweak = &contest->catalog->tweaks[i];
        if (!(choice.tweaks & OV_TWEAK(i))) {
            continue;
        }
        for (char **setting = tweak->env; setting && *setting; setting++) {
            add_setting(&variant->env, *setting, study->machine->environment);
        }
        pgo |= tweak->pgo;
    }
    if (patches->len > 0) {
        variant->patch =
            ov_patches_diff(patches, ov_patch_directory(study->program), &(OvRefusal){0});
    }
    char *label = label_of(contest, choice, tuning);

    variant->threads = choice.threads;
    variant->ranks = choice.ranks > 0 ? choice.ranks : OV_UNKNOWN;
    if (choice.compiler) {
        set_build(variant, contest, choice, tuning);
    }
    if (study->program->stack_limit &&
        !g_environ_getenv(study->machine->environment, "OMP_STACKSIZE")) {
        ov_words_add(&variant->env, LARGE_THREAD_STACKS);
    }
    OvContender *contender = ov_contender_new(choice, variant, label);
    contender->pgo = pgo;
    contender->patches = choice.tweaks & contest->catalog->patches;
    contender->binary = choice.compiler ? NULL : g_find_program_in_path(study->program->executable);
    contender->relaxed = contest->baseline && relaxes_maths(contender, contest->baseline);
    return contender;
}

OvTweakSet ov_choice_relaxed_tweaks(const OvContest *contest, OvChoice choice)
{
    OvTweakSet relaxed = 0;
    OvTweakSet with_flags =
        choice.tweaks & ~contest->catalog->run_time & ~contest->catalog->patches;
    for (size_t i = 0; i < contest->catalog->count; i++) {
        g_auto(
            GStrv) flags = with_flags & OV_TWEAK(i) ? tweak_flags(contest, choice.compiler, i) : NULL;
        relaxed |= flags && ov_flags_relax_maths(flags, NULL) ? OV_TWEAK(i) : 0;
    }
    return relaxed;
}
