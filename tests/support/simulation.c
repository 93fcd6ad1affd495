#include "support/simulation.h"

#include "engine/baseline.h"
#include "engine/splits.h"
#include "engine/treatment.h"
#include "machine/describe.h"
#include "support/support.h"

#include <string.h>

static const double DRIFT_MEMORY = 0.75; /* the correlation of consecutive runs on a busy host */
static const double OUTLIER_CHANCE = 0.05;
static const double SHARED_CORE_FACTOR = 1.7;

static OvCompiler compilers[] = {
    {.family = "gcc", .drivers = {"gcc"}, .openmp_flag = "-fopenmp"},
    {.family = "clang", .drivers = {"clang"}, .openmp_flag = "-fopenmp"},
};

double normal_deviate(GRand *random)
{
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

static bool applies(const Effect *effect, const OvContender *contender)
{
    const char *label = contender->trial->label;
    return strstr(label, effect->word) && (!effect->with || strstr(label, effect->with));
}

#define FOR_EFFECTS(effect, simulation)                                                            \
    for (const Effect *effect = (simulation)->scenario.effects; effect && effect->word; effect++)

double true_speedup(const Simulation *simulation, const OvContender *contender)
{
    long useful = simulation->scenario.useful_threads;
    double speedup = (double)MIN(contender->choice.threads, useful) / (double)useful;
    speedup *= pow((double)MAX(1, contender->choice.ranks), simulation->scenario.rank_power);
    FOR_EFFECTS(effect, simulation)
    {
        speedup *= applies(effect, contender) && effect->speedup > 0 ? effect->speedup : 1;
    }
    return speedup;
}

static bool accepts(OvLab *lab, OvCompiler *compiler, char *const *flags)
{
    return true;
}

static GStrv pgo_flags(OvLab *lab, OvCompiler *compiler)
{
    return g_strdupv(OV_WORDS("-fprofile-use"));
}

static bool build(OvLab *lab, GPtrArray *contenders, double timeout_s, GError **error)
{
    Simulation *simulation = (Simulation *)lab;
    for (guint i = 0; i < contenders->len; i++) {
        OvContender *contender = contenders->pdata[i];
        g_autofree char *flags = g_strjoinv("", contender->trial->variant->flags);
        g_autoptr(GString) code = g_string_new(contender->trial->variant->compiler);
        g_string_append_printf(code, "%s%" G_GUINT64_FORMAT, flags, contender->patches);
        FOR_EFFECTS(effect, simulation)
        {
            if (effect->no_new_code) {
                g_string_replace(code, effect->word, "", 0);
            }
            if (effect->status == OV_STATUS_BUILD_FAILED && applies(effect, contender)) {
                contender->trial->status = OV_STATUS_BUILD_FAILED;
            }
        }
        simulation->clock_s += simulation->scenario.build_s;
        if (contender->trial->status == OV_STATUS_OK) {
            contender->binary = g_strdup("binary");
            contender->code_hash = g_strdup(code->str);
        }
    }
    return true;
}

static double disturbance(Simulation *simulation)
{
    const Scenario *scenario = &simulation->scenario;
    double factor = exp(scenario->noise * normal_deviate(simulation->random));
    if (scenario->slow_share > 0 && g_rand_double(simulation->random) < scenario->slow_share) {
        factor *= SHARED_CORE_FACTOR;
    }
    if (!scenario->disturbed) {
        return factor;
    }
    simulation->drift = DRIFT_MEMORY * simulation->drift + sqrt(1 - DRIFT_MEMORY * DRIFT_MEMORY) *
                                                               0.05 *
                                                               normal_deviate(simulation->random);
    double warming = 1 + 0.15 * simulation->clock_s / 120;
    bool outlier = g_rand_double(simulation->random) < OUTLIER_CHANCE;
    return factor * exp(simulation->drift) * warming *
           (outlier ? g_rand_double_range(simulation->random, 1.3, 3) : 1);
}

static OvRun *run(OvLab *lab, const OvContender *contender, OvPurpose purpose, long round,
                  double timeout_s, GError **error)
{
    Simulation *simulation = (Simulation *)lab;
    const Scenario *scenario = &simulation->scenario;
    OvRun *made = ov_run_new();
    made->round = round;
    made->purpose = purpose;
    made->output = scenario->unchecked ? OV_MATCH_UNCHECKED : OV_MATCH_IDENTICAL;
    made->seconds = scenario->run_s / true_speedup(simulation, contender) * disturbance(simulation);
    made->user_seconds = made->seconds;
    made->system_seconds = 0;
    made->foreign_seconds = scenario->foreign_cpus * made->seconds;
    made->page_faults = scenario->page_faults;
    FOR_EFFECTS(effect, simulation)
    {
        if (applies(effect, contender)) {
            made->status = MAX(made->status, effect->status);
            made->output = effect->wrong_results ? OV_MATCH_DIFFERENT : made->output;
        }
    }
    if (made->seconds > timeout_s) {
        made->seconds = timeout_s;
        made->status = OV_STATUS_TIMED_OUT;
    }

    simulation->clock_s += made->seconds;
    return made;
}

static double elapsed_s(OvLab *lab)
{
    return ((Simulation *)lab)->clock_s;
}

static void announce(OvLab *lab, const char *activity)
{
}

static OvStudy *study_for(const Scenario *scenario)
{
    OvStudy *study = ov_study_new();
    study->seed = scenario->seed;
    study->budget = scenario->budget_s > 0 ? scenario->budget_s : 120;
    study->program = ov_workload_new();
    study->program->name = g_strdup("simulated.c");
    study->machine = ov_machine_new();
    study->machine->architecture = g_strdup("x86_64");
    study->machine->packages = 1;
    study->machine->cores = study->machine->hardware_threads = study->machine->usable_threads =
        scenario->cores;
    return study;
}

static void plant(Simulation *simulation, const Planted *planted)
{
    OvFinding *finding = ov_finding_new();
    finding->rule = g_strdup(planted->rule);
    finding->trial = 0;
    g_ptr_array_add(simulation->study->findings, finding);
    simulation->contest->bars_relaxed_maths |= g_str_equal(planted->rule, "unsafe-fast-math");
    OvTreatment *treatment = ov_treatment_for(simulation->space.treatments, finding);
    treatment->needs = planted->needs ? ov_catalog_set(simulation->catalog, planted->needs) : 0;
    if (planted->patch) {
        OvPatch *patch = ov_patch_new("%s", planted->patch);
        guint line = simulation->study->findings->len;
        ov_patch_insert(patch, simulation->source, line, "%s\n", planted->patch);
        g_ptr_array_add(patch->claims,
                        (void *)g_intern_string(planted->claim ? planted->claim : planted->patch));
        OvTweakSet option = ov_catalog_add_patch(simulation->catalog, patch);
        g_array_append_val(treatment->options, option);
    }
    if (planted->tweaks) {
        OvTweakSet option = ov_catalog_set(simulation->catalog, planted->tweaks);
        g_array_append_val(treatment->options, option);
    }
}

Simulation *simulate(Scenario scenario)
{
    scenario.build_s = scenario.build_s > 0 ? scenario.build_s : 0.5;
    scenario.cores = scenario.cores ? scenario.cores : 2;
    scenario.useful_threads = scenario.useful_threads ? scenario.useful_threads : scenario.cores;
    Simulation *simulation = g_new0(Simulation, 1);
    simulation->lab = (OvLab){accepts, pgo_flags, build, run, elapsed_s, announce};
    simulation->scenario = scenario;
    simulation->random = g_rand_new_with_seed(~scenario.seed);
    simulation->study = study_for(&scenario);
    simulation->catalog = ov_catalog_load();
    simulation->space = (OvSearchSpace){
        g_ptr_array_new(), g_strdupv(OV_WORDS("-O2")), g_ptr_array_new(),
        ov_machine_thread_counts(simulation->study->machine), .treatments = ov_treatments_new()};
    g_ptr_array_add(simulation->space.compilers, &compilers[0]);
    g_ptr_array_add(simulation->space.compilers, &compilers[1]);
    OvContest *contest = simulation->contest =
        ov_contest_new(&simulation->lab, simulation->study, simulation->catalog, 0);
    ov_contest_enter(contest, (OvChoice){&compilers[0], simulation->space.plain_flags, 0,
                                         scenario.cores, .ranks = scenario.splits});
    if (scenario.splits) {
        simulation->space.rank_counts = ov_even_rank_counts(simulation->study->machine);
    }

    simulation->study->program->directory = g_strdup("/");
    simulation->source = ov_file_new("/main.c", "\n\n\n\n\n\n\n\n", 8);
    for (const Planted *planted = scenario.findings; planted && planted->rule; planted++) {
        plant(simulation, planted);
    }

    OvFinalists finalists;
    g_autoptr(GError) error = NULL;
    if (ov_baseline_start(contest, OV_PURPOSE_WARM_UP, &error) &&
        ov_baseline_learn(contest, &error) &&
        ov_search(contest, &simulation->space, &finalists, &error)) {
        ov_confirm(contest, finalists, &simulation->winners, &error);
    }
    assert_no_error(error);

    ov_contest_publish(contest);
    return simulation;
}

void simulation_free(Simulation *simulation)
{
    ov_contest_free(simulation->contest);
    ov_catalog_free(simulation->catalog);
    ov_study_free(simulation->study);
    ov_file_free(simulation->source);
    g_rand_free(simulation->random);
    g_ptr_array_unref(simulation->space.compilers);
    g_ptr_array_unref(simulation->space.flag_sets);
    g_array_unref(simulation->space.thread_counts);
    g_clear_pointer(&simulation->space.rank_counts, g_array_unref);
    g_ptr_array_unref(simulation->space.treatments);
    g_strfreev(simulation->space.plain_flags);
    g_free(simulation);
}
