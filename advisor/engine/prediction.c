#include "engine/prediction.h"

#include "engine/choice.h"
#include "engine/knowledge/recall.h"
#include "engine/treatment.h"

#include "toolchain/commands.h"

/* Only what the first findings ask for is worth its price untried. */
enum {
    MOST_TREATMENTS = 5,
};

static long vector_loops(const OvStudy *study, const OvCompiler *compiler, bool relaxed)
{
    long count = 0;
    for (guint i = 0; i < study->source_loops->len; i++) {
        const GPtrArray *verdicts = ((OvSourceLoop *)study->source_loops->pdata[i])->verdicts;
        for (guint k = 0; k < verdicts->len; k++) {
            const OvLoopVerdict *verdict = verdicts->pdata[k];
            count += g_str_equal(verdict->compiler, ov_compiler_driver(compiler)) &&
                     (verdict->code == OV_CODE_VECTOR ||
                      (relaxed && verdict->relaxed_code == OV_CODE_VECTOR));
        }
    }
    return count;
}

/* The compiler that vectorizes most; of equals, the user's usual one. */
static OvChoice likeliest_choice(const OvWorkspace *workspace, bool relaxed)
{
    g_autoptr(GArray) choices = ov_best_strict_choices(workspace);
    OvChoice best = {0};
    long best_score = -1;
    for (guint i = 0; i < choices->len; i++) {
        OvChoice choice = g_array_index(choices, OvChoice, i);
        long score = 2 * vector_loops(workspace->study, choice.compiler, relaxed) +
                     (choice.compiler == workspace->toolchain->baseline);
        best = score > best_score ? choice : best;
        best_score = MAX(score, best_score);
    }
    return best;
}

static bool may_be_parallel(const OvSyntax *syntax)
{
    for (guint i = 0; i < syntax->directives->len; i++) {
        if (!ov_directive_is(syntax->directives->pdata[i], "simd") ||
            ov_directive_is(syntax->directives->pdata[i], "for")) {
            return true;
        }
    }
    return syntax->has_fortran || syntax->problems->len > 0;
}

/* A second thread on a core seldom helps code that keeps the first one busy. */
static void place_threads(const OvWorkspace *workspace, OvChoice *choice)
{
    const OvMachine *machine = workspace->study->machine;
    const OvSearchSpace *space = &workspace->space;
    long cores = workspace->target ? workspace->target->cpu->cores
                                   : MIN(machine->cores, machine->usable_threads);
    cores = workspace->seats.ranks > 0 ? MIN(cores, workspace->seats.threads) : cores;
    choice->threads = !may_be_parallel(workspace->reading->syntax) ? 1
                      : space->threads_given ? g_array_index(space->thread_counts, long, 0)
                                             : cores;
    bool may_wander =
        workspace->target || machine->numa_nodes > 1 || machine->hardware_threads > machine->cores;
    if (choice->threads != 1 && may_wander && workspace->seats.ranks < 2) {
        choice->tweaks |= ov_catalog_set(workspace->catalog, "bind-close");
    }
}

static void set_commands(const OvWorkspace *workspace, const OvContender *contender,
                         OvAdvice *advice)
{
    const OvWorkload *program = workspace->study->program;
    const OvReading *reading = workspace->reading;
    const OvVariant *variant = contender->trial->variant;
    if (reading->has_own_flags) {
        return; /* its own build has the commands */
    }
    if (reading->syntax->has_main || reading->syntax->has_fortran) {
        advice->build_command =
            ov_build_command(program, contender->choice.compiler, variant->flags);
        advice->run_command = variant->threads > 0 ? ov_run_command(program, variant) : NULL;
    } else {
        advice->build_command =
            ov_compile_command(program, contender->choice.compiler, variant->flags);
    }
}

static OvAdvice *advice_for(const OvWorkspace *workspace, OvChoice choice)
{
    g_autoptr(OvContender) contender = ov_choice_realize(workspace->contest, choice);
    OvAdvice *advice = ov_advice_new();
    advice->verdict = OV_VERDICT_PREDICTED;
    advice->label = g_strdup(contender->trial->label);
    advice->variant = ov_variant_copy(contender->trial->variant);
    advice->costs = ov_contender_costs(workspace->contest, contender);
    set_commands(workspace, contender, advice);
    return advice;
}

static OvChoice with_cures(const OvWorkspace *workspace, OvChoice choice)
{
    const GPtrArray *treatments = workspace->space.treatments;
    for (guint i = 0; i < MIN(treatments->len, MOST_TREATMENTS); i++) {
        OvTweakSet flags = ov_treatment_first(workspace->contest, treatments->pdata[i], false);
        choice = flags ? ov_treatment_apply(workspace->contest, treatments->pdata[i], flags, choice)
                       : choice;
    }
    if (workspace->target) {
        choice.tweaks &= ~ov_catalog_set(workspace->catalog, "native vector-libm");
    }
    place_threads(workspace, &choice);
    return choice;
}

void ov_predict(OvWorkspace *workspace)
{
    if (workspace->study->source_loops->len == 0 && workspace->reading->syntax->problems->len > 0) {
        return;
    }
    OvRecalled recalled = ov_recall(workspace, true);
    OvChoice strict = with_cures(
        workspace, recalled.strict.compiler ? recalled.strict : likeliest_choice(workspace, false));
    OvTweakSet relaxed = ov_choice_relaxed_tweaks(workspace->contest, strict);
    strict.tweaks &= ~relaxed;
    workspace->study->recommendation = advice_for(
        workspace,
        with_cures(workspace, recalled.best.compiler ? recalled.best
                                                     : likeliest_choice(workspace, relaxed != 0)));
    workspace->study->conservative = advice_for(workspace, strict);
}
