#include "engine/bench/matrix.h"

#include "base/words.h"
#include "engine/baseline.h"
#include "engine/bench/cells.h"
#include "engine/bench/kernels.h"
#include "engine/bench/lessons.h"
#include "engine/joining.h"
#include "engine/lineup.h"
#include "engine/local_lab.h"
#include "engine/proof.h"
#include "measure/statistics.h"

#include <string.h>

enum {
    FEWEST_ROUNDS = 3,
    FULL_ROUNDS = 10,
    SIZING_GROWTH = 8,
};

/* Of the baseline, by the kernel's own clock. */
static const double SIZING_S = 0.004;
static const double SHORTEST_RUN_S = 0.02;
static const double LONGEST_RUN_S = 0.25;
static const double PATIENCE_S = 120;

typedef struct {
    const OvMatrixRequest *wanted;
    OvRequest request;
    OvWorkload *workload;
    GStrv compilers;
    OvWorkspace *workspace;
    GPtrArray *flags; /* GStrv, which choices borrow */
    GPtrArray *runs;  /* OvRun */
    long bytes, repetitions;
    long first_round; /* of the timed ones */
    int whole_rounds;
    double operations, traffic_bytes; /* of one run */
    double wall_s;                    /* of the last run */
} Matrix;

static void clear_matrix(Matrix *matrix)
{
    ov_workspace_free(matrix->workspace);
    ov_workload_free(matrix->workload);
    g_strfreev(matrix->compilers);
    g_ptr_array_unref(matrix->flags);
    g_ptr_array_unref(matrix->runs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matrix, clear_matrix)

static void pass_progress(void *context, const char *activity, double elapsed_s G_GNUC_UNUSED,
                          double budget_s G_GNUC_UNUSED)
{
    const OvMatrixRequest *wanted = ((Matrix *)context)->wanted;
    g_autofree char *text = g_strdup_printf("%s: %s", wanted->kernel->name, activity);
    ov_workspace_announce(wanted->bench, text);
}

static void pass_run(void *context, const char *label, const OvRun *run)
{
    const OvListener *listener = &((Matrix *)context)->wanted->bench->request->listener;
    listener->on_run(listener->context, label, run);
}

static void pass_warning(void *context, const OvWarning *warning)
{
    GPtrArray *warnings = ((Matrix *)context)->wanted->bench->study->warnings;
    /* A profile serves only to time the waits here, so its other gaps concern nobody. */
    bool matters =
        g_str_equal(warning->code, "foreign_load") || g_str_has_prefix(warning->code, "regions_");
    if (matters && !ov_warned(warnings, warning->code)) {
        ov_warn(warnings, warning->code, "%s", warning->message);
    }
}

static double printed(const char *output, const char *word)
{
    g_autofree char *start = g_strconcat("\n", word, " ", NULL);
    const char *line = strstr(output, start);
    return line ? g_ascii_strtod(line + strlen(start), NULL) : NAN;
}

/* A kernel's own clock leaves out its set-up and its check, so short runs will do. */
static void take_own_figures(Matrix *matrix, OvRun *run)
{
    g_autofree char *output = NULL;
    matrix->wall_s = run->seconds;
    if (run->status == OV_STATUS_OK &&
        g_file_get_contents(ov_runner_output_path(matrix->workspace->runner), &output, NULL,
                            NULL)) {
        matrix->operations = printed(output, "operations");
        matrix->traffic_bytes = printed(output, "bytes");
        run->seconds = printed(output, "elapsed");
        run->foreign_seconds *= run->seconds / matrix->wall_s;
    }
}

static double until_deadline_s(const Matrix *matrix)
{
    return matrix->wanted->deadline_s - ov_workspace_elapsed_s(matrix->wanted->bench);
}

/* A step that the deadline cut short says nothing of the kernel. */
static bool is_in_time(const Matrix *matrix, GError **error)
{
    return matrix->whole_rounds > 0 || until_deadline_s(matrix) > 0 ||
           ov_fail(error, OV_ERROR_PROGRAM, "the budget has ended");
}

/* For the next step. Once there are results to keep, only whole rounds are left out. */
static double limit_s(const Matrix *matrix, double patience_s)
{
    return matrix->whole_rounds > 0 ? patience_s
                                    : CLAMP(until_deadline_s(matrix), SHORTEST_RUN_S, patience_s);
}

static OvRun *run_kernel(OvLab *lab, const OvContender *contender, OvPurpose purpose, long round,
                         double timeout_s, GError **error)
{
    Matrix *matrix = ((OvWorkspace *)lab)->request->listener.context;
    g_autoptr(OvRun) run =
        ov_local_lab().run(lab, contender, purpose, round, limit_s(matrix, timeout_s), error);
    if (!run || !is_in_time(matrix, error)) {
        return NULL;
    }
    take_own_figures(matrix, run);
    g_ptr_array_add(matrix->runs, ov_run_copy(run));
    return g_steal_pointer(&run);
}

/* Of the compilers that the user named, those that have Fortran. */
static bool name_fortran_compilers(Matrix *matrix, GError **error)
{
    const OvWorkspace *bench = matrix->wanted->bench;
    for (guint i = 0; bench->request->compilers && i < bench->space.compilers->len; i++) {
        const char *driver =
            ((OvCompiler *)bench->space.compilers->pdata[i])->drivers[OV_LANGUAGE_FORTRAN];
        ov_words_extend(&matrix->compilers, OV_WORDS((char *)driver));
    }
    matrix->request.compilers = matrix->compilers;
    matrix->request.toolchain = NULL;
    return matrix->compilers || !bench->request->compilers ||
           ov_fail(error, OV_ERROR_PROGRAM, "none of the named compilers has Fortran");
}

static bool open_matrix(Matrix *matrix, const OvMatrixRequest *wanted, GError **error)
{
    const OvWorkspace *bench = wanted->bench;
    *matrix = (Matrix){wanted, *bench->request, ov_workload_new(),
                       .flags = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
                       .runs = g_ptr_array_new_with_free_func(ov_run_type.free)};
    matrix->workload->directory = g_strdup(wanted->directory);
    matrix->workload->sources = ov_kernel_words(wanted->kernel, "sources", NULL);
    matrix->workload->cflags = g_strdupv(bench->request->workload->cflags);
    matrix->workload->expect_exit = 0;
    matrix->request.workload = matrix->workload;
    matrix->request.toolchain = bench->toolchain;
    matrix->request.listener = (OvListener){matrix, pass_progress, pass_run, pass_warning};
    matrix->request.timeout_s = PATIENCE_S;
    if (ov_workload_uses(matrix->workload, OV_LANGUAGE_FORTRAN) &&
        !name_fortran_compilers(matrix, error)) {
        return false;
    }
    OvWorkspace *workspace = matrix->workspace =
        ov_workspace_new(bench->host, &matrix->request, error);
    if (!workspace) {
        return false;
    }
    workspace->lab.run = run_kernel;
    workspace->builder.cache = NULL; /* the sources are never in the same place twice */
    workspace->contest->is_lineup = workspace->contest->labels_threads = true;
    const OvMachine *machine = workspace->study->machine;
    long team = g_array_index(wanted->threads, long, 0);
    matrix->bytes = ov_kernel_bytes(wanted->kernel, machine, team, bench->request->quick);
    if (!ov_kernel_fits(wanted->kernel, machine, team, matrix->bytes)) {
        return ov_fail(error, OV_ERROR_SYSTEM,
                       "the last cache adds too little to the L2 caches of this team to be "
                       "measured apart; a bench with fewer --threads may do");
    }
    ov_enter_cells(workspace, wanted->kernel, wanted->threads, matrix->flags);
    return true;
}

/* New arguments give new results, so the runner starts afresh. */
static bool set_repetitions(Matrix *matrix, long repetitions, GError **error)
{
    OvWorkspace *workspace = matrix->workspace;
    OvWorkload *program = workspace->study->program;
    g_auto(GStrv) patterns = ov_kernel_words(matrix->wanted->kernel, "arguments", NULL);
    g_clear_pointer(&program->arguments, g_strfreev);
    for (char **word = patterns; *word; word++) {
        if (g_str_equal(*word, "{repetitions}") || g_str_equal(*word, "{bytes}")) {
            ov_words_addf(&program->arguments, "%ld",
                          (*word)[1] == 'r' ? repetitions : matrix->bytes);
        } else {
            ov_words_add(&program->arguments,
                         g_str_equal(*word, "{file}") ? matrix->wanted->matrix_file : *word);
        }
    }
    matrix->repetitions = repetitions;
    ov_runner_free(workspace->runner);
    workspace->runner = ov_runner_new(workspace->host, program, workspace->study->warnings, error);
    return workspace->runner != NULL;
}

/* In runs of the baseline. */
static double round_weight(const OvContest *contest, double *run_count)
{
    g_autoptr(GPtrArray) runners = ov_contest_runners(contest);
    double weight = 0;
    for (guint i = 0; i < runners->len; i++) {
        weight += (double)contest->baseline->choice.threads /
                  (double)((OvContender *)runners->pdata[i])->choice.threads;
    }
    *run_count = runners->len;
    return weight;
}

static int wanted_rounds(const Matrix *matrix)
{
    return matrix->request.quick ? OV_MIN_ROUNDS : FULL_ROUNDS;
}

static double seconds_left(const Matrix *matrix)
{
    return matrix->wanted->seconds - ov_workspace_elapsed_s(matrix->workspace);
}

/* As long a run as lets the wanted rounds fit. Repetitions stay a multiple of the threads. */
static bool size_runs(Matrix *matrix, GError **error)
{
    OvWorkspace *workspace = matrix->workspace;
    const OvContender *baseline = workspace->contest->baseline;
    long step = baseline->choice.threads;
    double run_s = 0;
    ov_workspace_announce(workspace, "Sizing");
    for (long repetitions = matrix->wanted->kernel->roof ? step : 2; run_s < SIZING_S;
         repetitions *= SIZING_GROWTH) {
        OvRunRequest request = {baseline->binary, baseline->trial->variant,
                                limit_s(matrix, PATIENCE_S), OV_RESULTS_SKIP};
        g_autoptr(OvRun) run = set_repetitions(matrix, repetitions, error)
                        ? ov_runner_run(workspace->runner, &request, error)
                        : NULL;
        if (!run || run->status != OV_STATUS_OK) {
            return run && ov_fail(error, OV_ERROR_PROGRAM, "built with %s, it %s",
                                  baseline->trial->label, run->detail);
        }
        take_own_figures(matrix, run);
        run_s = run->seconds;
    }
    double run_count = 0;
    double weight = round_weight(workspace->contest, &run_count);
    double round_s = seconds_left(matrix) / (wanted_rounds(matrix) + 2);
    double wanted_s = (round_s - run_count * (matrix->wall_s - run_s)) / weight;
    double repetitions =
        (double)matrix->repetitions * CLAMP(wanted_s, SHORTEST_RUN_S, LONGEST_RUN_S) / run_s;
    step = matrix->wanted->kernel->roof ? step : 1;
    return set_repetitions(matrix, MAX(2, (long)ceil(repetitions / (double)step)) * step, error);
}

/* Waits over the time of all threads inside regions, since set-up is no part of a kernel. */
static double wait_share(const OvProfile *profile)
{
    double wait_s = 0;
    double all_s = 0;
    for (guint i = 0; i < profile->regions->len; i++) {
        const OvRegion *region = profile->regions->pdata[i];
        wait_s += region->wait_seconds;
        all_s += region->wait_seconds + region->work_seconds;
    }
    return all_s > 0 ? wait_s / all_s : NAN;
}

/* The first round warms up, and shows how long the threads wait. It gives way to the timed ones. */
static bool profile_round(Matrix *matrix, const GPtrArray *runners, GError **error)
{
    OvContest *contest = matrix->workspace->contest;
    double run_count = 0;
    double round_s = round_weight(contest, &run_count) * matrix->wall_s;
    if (matrix->wanted->kernel->roof || (FEWEST_ROUNDS + 1) * round_s > until_deadline_s(matrix)) {
        return true;
    }
    ov_workspace_announce(matrix->workspace, "Measuring the waits");
    for (guint i = 0; i < runners->len; i++) {
        OvContender *runner = runners->pdata[i];
        g_autoptr(GPtrArray) alone = ov_contender_alone(runner);
        if (runner->choice.threads > 1 &&
            !ov_contest_run_round(contest, alone, OV_PURPOSE_PROFILE, error)) {
            return false;
        }
        g_autoptr(OvProfile) profile = g_steal_pointer(&runner->trial->profile);
        runner->trial->kernel->barrier_share = profile ? wait_share(profile) : NAN;
    }
    return true;
}

static bool time_cells(Matrix *matrix, GError **error)
{
    OvContest *contest = matrix->workspace->contest;
    g_autoptr(GPtrArray) runners = ov_contest_runners(contest);
    if (!ov_baseline_start(contest, OV_PURPOSE_WARM_UP, error) ||
        !ov_baseline_repeat(contest, error) || !profile_round(matrix, runners, error)) {
        return false;
    }
    long first_round = matrix->first_round = contest->rounds;
    /* Only the clock ends the rounds, never what they show. */
    double round_s = 0;
    for (int round = 0; round < wanted_rounds(matrix); round = ++matrix->whole_rounds) {
        double start_s = seconds_left(matrix);
        double slack_s = round < OV_MIN_ROUNDS ? matrix->wanted->slack_s : 0;
        if ((round >= FEWEST_ROUNDS && round_s > start_s + slack_s) ||
            (round > 0 && round_s > until_deadline_s(matrix))) {
            break;
        }
        g_autofree char *activity =
            g_strdup_printf("Timing %u variants, round %d", runners->len, round + 1);
        ov_workspace_announce(matrix->workspace, activity);
        if (!ov_contest_run_round(contest, runners, OV_PURPOSE_CONFIRM, error) ||
            !ov_baseline_holds(contest, error)) {
            return false;
        }
        round_s = start_s - seconds_left(matrix);
    }
    ov_contest_was_crowded(contest);
    for (guint i = 0; i < runners->len; i++) {
        ov_note_fresh_speedup(runners->pdata[i], contest->baseline, first_round, 1);
    }
    return true;
}

static void hand_over(Matrix *matrix)
{
    OvWorkspace *bench = matrix->wanted->bench;
    OvStudy *own = matrix->workspace->study;
    ov_contest_publish(matrix->workspace->contest);
    for (guint i = 0; i < own->trials->len; i++) {
        OvTrial *trial = own->trials->pdata[i];
        OvKernelCell *cell = trial->kernel;
        cell->reference = 0;
        cell->bytes = matrix->bytes;
        cell->repetitions = matrix->repetitions;
        if (trial->status == OV_STATUS_OK && trial->output != OV_MATCH_DIFFERENT) {
            cell->gflops = matrix->operations > 0 ? matrix->operations / trial->seconds / 1e9 : NAN;
            cell->gbytes =
                matrix->traffic_bytes > 0 ? matrix->traffic_bytes / trial->seconds / 1e9 : NAN;
        }
    }
    ov_renumber(own->trials, matrix->runs, bench->study->trials->len, bench->study->runs);
    ov_items_move(bench->study->trials, own->trials);
    bench->study->builds += own->builds;
    bench->study->baseline = bench->study->baseline ? bench->study->baseline
                                                    : ov_trial_copy(bench->study->trials->pdata[0]);
    ov_workspace_add_runs(bench, matrix->runs);
}

bool ov_matrix_run(const OvMatrixRequest *request, GError **error)
{
    g_auto(Matrix) matrix;
    if (!open_matrix(&matrix, request, error)) {
        return false;
    }
    OvContest *contest = matrix.workspace->contest;
    ov_workspace_announce(matrix.workspace, "Building");
    if (!ov_contest_build(contest, contest->contenders,
                          limit_s(&matrix, PATIENCE_S * contest->contenders->len), error) ||
        !is_in_time(&matrix, error) || !ov_baseline_holds(contest, error) ||
        !size_runs(&matrix, error) || !time_cells(&matrix, error)) {
        return false;
    }
    ov_workspace_announce(matrix.workspace, "Storing");
    if (!request->kernel->roof &&
        !ov_remember_kernel(matrix.workspace, request->kernel, matrix.first_round,
                            request->bench->study->precedents, error)) {
        return false;
    }
    hand_over(&matrix);
    return true;
}

void ov_matrix_plan(const OvMatrixRequest *request, OvPlan *plan)
{
    g_auto(Matrix) matrix;
    if (open_matrix(&matrix, request, NULL)) {
        g_autoptr(OvPlan) own = ov_lineup_plan(matrix.workspace, request->kernel->name);
        ov_items_move(plan->stages, own->stages);
    }
}
