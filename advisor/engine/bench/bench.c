#include "engine/bench/bench.h"

#include "base/files.h"
#include "base/words.h"
#include "engine/bench/cells.h"
#include "engine/bench/kernels.h"
#include "engine/bench/matrix.h"
#include "engine/joining.h"
#include "engine/knowledge/precedents.h"
#include "machine/describe.h"
#include "machine/inherited.h"

/* Of the time for the kernels after it, what one may borrow to reach an interval. */
static const double SLACK_SHARE = 0.15;

/* What the first kernel gets under any budget, so that repeating a command gets somewhere. */
static const double LEAST_FIRST_KERNEL_S = 20;

typedef struct {
    OvRequest request;
    OvWorkload *workload;
    OvWorkspace *workspace;
    GPtrArray *kernels;
    char *directory;
    char *matrix_file;
    double deadline_s;
    bool has_advanced; /* this command has timed a kernel */
} Bench;

static void clear_bench(Bench *bench)
{
    ov_workspace_free(bench->workspace);
    ov_workload_free(bench->workload);
    g_clear_pointer(&bench->kernels, g_ptr_array_unref);
    g_free(bench->directory);
    g_free(bench->matrix_file);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bench, clear_bench)

static long threads_on_cores(const OvMachine *machine)
{
    return MIN(machine->cores, machine->usable_threads);
}

static GArray *threads_for(const Bench *bench, const OvKernel *kernel)
{
    const OvMachine *machine = bench->workspace->study->machine;
    if (bench->request.threads->len > 0) {
        return g_array_copy((GArray *)bench->request.threads);
    }
    GArray *counts = g_array_new(FALSE, FALSE, sizeof(long));
    long all = threads_on_cores(machine);
    g_array_append_val(counts, all);
    bool is_latency = g_strcmp0(kernel->roof, "latency") == 0;
    if (all > 1 && !is_latency && (kernel->roof || !bench->request.quick)) {
        g_array_append_val(counts, (long){1});
    }
    return counts;
}

/* All that decides a bench's trials, so that only the same one is continued. */
static void describe(Bench *bench)
{
    const OvRequest *request = &bench->request;
    OvWorkload *program = bench->workspace->study->program;
    g_clear_pointer(&program->sources, g_strfreev);
    g_clear_pointer(&program->executable, g_free);
    g_clear_pointer(&program->source_hash, g_free);
    g_free(program->name);
    program->name = g_strdup("kernels");
    for (guint i = 0; i < bench->kernels->len; i++) {
        ov_words_add(&program->arguments, ((OvKernel *)bench->kernels->pdata[i])->name);
    }
    ov_words_extend(&program->arguments, OV_WORDS(bench->matrix_file));
    ov_words_extend(&program->arguments, OV_WORDS(request->quick ? "--quick" : NULL));
    for (guint i = 0; i < bench->workspace->space.compilers->len; i++) {
        ov_words_addf(&program->arguments, "--compiler=%s",
                      ov_compiler_driver(bench->workspace->space.compilers->pdata[i]));
    }
    for (guint i = 0; i < request->flag_sets->len; i++) {
        g_autofree char *flags = ov_words_quote(request->flag_sets->pdata[i]);
        ov_words_addf(&program->arguments, "--flag-set=%s", flags);
    }
    for (guint i = 0; i < request->threads->len; i++) {
        ov_words_addf(&program->arguments, "--threads=%ld",
                      g_array_index(request->threads, long, i));
    }
}

static bool open_bench(Bench *bench, OvHost *host, const OvRequest *request, GError **error)
{
    *bench = (Bench){*request, ov_workload_copy(request->workload)};
    bench->kernels =
        ov_kernels_choose(request->kernels, request->quick, &bench->matrix_file, error);
    if (!bench->kernels || !(bench->directory = ov_kernels_unpack(host, error))) {
        return false;
    }
    /* Any C source serves to find the compilers. */
    ov_words_addf(&bench->workload->sources, "%s/triad.c", bench->directory);
    bench->request.workload = bench->workload;
    bench->workspace = ov_workspace_new(host, &bench->request, error);
    if (bench->workspace) {
        describe(bench);
    }
    return bench->workspace != NULL;
}

static bool has_kernel(const OvStudy *study, const char *name)
{
    for (guint i = 0; i < study->trials->len; i++) {
        if (g_str_equal(((OvTrial *)study->trials->pdata[i])->kernel->name, name)) {
            return true;
        }
    }
    return false;
}

static double weight_of(const Bench *bench, const OvKernel *kernel)
{
    g_autoptr(GArray) threads = threads_for(bench, kernel);
    return has_kernel(bench->workspace->study, kernel->name)
               ? 0
               : (double)(g_strv_length(kernel->variants) * threads->len *
                          ov_flag_set_count(&bench->request, kernel));
}

/* A job keeps its share of the kernels, and of the budget what they would get in the whole bench.
 * As there, a kernel may borrow from the rest. */
static void keep_share(Bench *bench)
{
    double all_weights = 0;
    double own_weights = 0;
    guint count = bench->kernels->len;
    for (guint i = count; i-- > 0;) {
        double weight = weight_of(bench, bench->kernels->pdata[i]);
        all_weights += weight;
        if (ov_share_has(bench->request.share, i, count)) {
            own_weights += weight;
        } else {
            g_ptr_array_remove_index(bench->kernels, i);
        }
    }
    OvStudy *study = bench->workspace->study;
    double spent_s = ov_workspace_elapsed_s(bench->workspace);
    study->budget = spent_s + (study->budget - spent_s) * own_weights / all_weights;
}

static double rate_of(const OvTrial *trial, OvRoofKind kind)
{
    const OvKernelCell *cell = trial->kernel;
    return kind == OV_ROOF_BANDWIDTH       ? cell->gbytes
           : kind == OV_ROOF_FLOPS         ? cell->gflops
           : trial->status == OV_STATUS_OK ? trial->seconds / (double)cell->repetitions
                                           : NAN;
}

/* The best rate for each thread count; a latency for each compiler, whose runtime it measures. */
static void note_roofs(OvStudy *study, const OvKernel *kernel)
{
    OvRoofKind kind = 0;
    while (!g_str_equal(ov_roof_kind_names[kind], kernel->roof)) {
        kind++;
    }
    OvRoof *roof = NULL;
    for (guint i = 0; i < study->trials->len; i++) {
        const OvTrial *trial = study->trials->pdata[i];
        double value = rate_of(trial, kind);
        if (!g_str_equal(trial->kernel->name, kernel->name) || isnan(value) ||
            !ov_kernel_fits(kernel, study->machine, trial->variant->threads,
                            trial->kernel->bytes)) {
            continue;
        }
        if (!roof || roof->threads != trial->variant->threads || kind == OV_ROOF_LATENCY) {
            roof = ov_roof_new();
            *roof = (OvRoof){g_strdup(kernel->name),
                             kind,
                             trial->variant->threads,
                             NULL,
                             ov_kernel_reach(kernel, study->machine, trial->variant->threads),
                             0,
                             study->study};
            g_ptr_array_add(study->roofs, roof);
        }
        if (value > roof->value) {
            g_free(roof->compiler);
            roof->compiler = g_strdup(trial->variant->compiler);
            roof->value = value;
        }
    }
}

/* Ends the bench if its time is up. */
static bool is_out_of_time(const Bench *bench, const OvKernel *unfinished)
{
    OvStudy *study = bench->workspace->study;
    if (ov_workspace_elapsed_s(bench->workspace) < bench->deadline_s) {
        return false;
    }
    bool may_continue = bench->request.share.count == 0 && bench->has_advanced;
    study->state = OV_STATE_OUT_OF_TIME;
    ov_warn(study->warnings, "budget_too_small", "the budget ended before %s was timed; %s",
            unfinished->name,
            may_continue ? "the same command continues the bench" : "raise --budget");
    return true;
}

static bool run_kernel(Bench *bench, guint index, GError **error)
{
    OvWorkspace *workspace = bench->workspace;
    OvStudy *study = workspace->study;
    const OvKernel *kernel = bench->kernels->pdata[index];
    double all_weights = 0;
    for (guint i = index; i < bench->kernels->len; i++) {
        all_weights += weight_of(bench, bench->kernels->pdata[i]);
    }
    double elapsed_s = ov_workspace_elapsed_s(workspace);
    double own_s = (study->budget - elapsed_s) * weight_of(bench, kernel) / all_weights;
    g_autoptr(GArray) threads = threads_for(bench, kernel);
    OvMatrixRequest request = {workspace,
                               kernel,
                               bench->directory,
                               bench->matrix_file,
                               threads,
                               own_s,
                               SLACK_SHARE * (bench->request.budget_s - elapsed_s - own_s),
                               bench->deadline_s};
    g_autoptr(GError) failure = NULL;
    if (ov_matrix_run(&request, &failure)) {
        if (kernel->roof) {
            note_roofs(study, kernel);
        }
        bench->has_advanced = true;
        bench->deadline_s = bench->request.budget_s;
        ov_workspace_save(workspace);
        return true;
    }
    if (!ov_host_stop_signal(workspace->host) && is_out_of_time(bench, kernel)) {
        return true;
    }
    /* One kernel's fault is no reason to lose the others; a fault in the user's file is. */
    bool is_only_kernel = bench->kernels->len == 1 && bench->request.share.count <= 1;
    if (ov_host_stop_signal(workspace->host) || is_only_kernel || ov_kernel_takes_file(kernel)) {
        g_propagate_prefixed_error(error, g_steal_pointer(&failure), "%s: ", kernel->name);
        return false;
    }
    ov_warn(study->warnings, "kernel_failed", "%s was left out: %s", kernel->name,
            failure->message);
    return true;
}

static bool is_same_bench(const OvStudy *a, const OvStudy *b)
{
    return g_str_equal(a->version, b->version) && ov_same_compilers(a, b) &&
           a->machine->usable_threads == b->machine->usable_threads &&
           ov_words_equal(a->program->arguments, b->program->arguments) &&
           g_strcmp0(a->program->source_hash, b->program->source_hash) == 0 &&
           ov_words_equal(a->program->cflags, b->program->cflags) &&
           ov_words_equal(a->machine->environment, b->machine->environment);
}

/* A database that cannot be read has nothing to continue; storing will say what is wrong. */
static void resume(OvWorkspace *workspace)
{
    OvStudy *study = workspace->study;
    g_autoptr(OvStore) store = ov_store_open(workspace->request->database, false, NULL);
    g_autoptr(OvStudy) last = store ? ov_store_last_bench(store, study->machine, false) : NULL;
    if (!last || last->state == OV_STATE_COMPLETE || last->trials->len == 0 ||
        !is_same_bench(last, study)) {
        return;
    }
    study->study = last->study;
    study->builds = last->builds;
    study->runs = last->runs;
    study->baseline = g_steal_pointer(&last->baseline);
    ov_items_move(study->trials, last->trials);
    ov_items_move(study->roofs, last->roofs);
    ov_items_move(study->precedents, last->precedents);
    for (guint i = 0; i < last->warnings->len; i++) {
        const OvWarning *warning = last->warnings->pdata[i];
        if (g_str_equal(warning->code, "foreign_load")) {
            ov_warn(study->warnings, warning->code, "%s", warning->message);
        }
    }
    ov_warn(study->warnings, "resumed",
            "this continues the unfinished bench of %s, whose finished kernels are kept",
            last->started);
}

static OvStudy *make_study(OvHost *host, const OvRequest *request, GError **error)
{
    g_auto(Bench) bench;
    if (!open_bench(&bench, host, request, error) ||
        !ov_machine_is_real(bench.workspace->study->machine, "/", error)) {
        return NULL;
    }
    OvWorkspace *workspace = bench.workspace;
    OvStudy *study = workspace->study;
    if (bench.matrix_file && !(study->program->source_hash =
                                   ov_file_digest(bench.matrix_file, G_CHECKSUM_SHA256, error))) {
        return NULL;
    }
    const GArray *given = request->threads;
    ov_inherited_warn(study->machine,
                      given->len > 0 ? g_array_index(given, long, 0)
                                     : threads_on_cores(study->machine),
                      study->warnings);
    if (request->share.count > 0) {
        keep_share(&bench);
    } else {
        resume(workspace);
    }
    ov_workspace_open_store(workspace);
    g_autoptr(GError) failure = NULL;
    bench.deadline_s =
        fmax(request->budget_s, ov_workspace_elapsed_s(workspace) + LEAST_FIRST_KERNEL_S);
    for (guint i = 0; !failure && study->state == OV_STATE_RUNNING && i < bench.kernels->len; i++) {
        const OvKernel *kernel = bench.kernels->pdata[i];
        if (!has_kernel(study, kernel->name) && !is_out_of_time(&bench, kernel)) {
            run_kernel(&bench, i, &failure);
        }
    }
    return ov_workspace_finish(workspace, failure);
}

static OvPlan *make_plan(OvHost *host, const OvRequest *request, GError **error)
{
    g_auto(Bench) bench;
    if (!open_bench(&bench, host, request, error)) {
        return NULL;
    }
    g_autoptr(OvPlan) plan = ov_plan_new();
    plan->program = g_strdup("kernels");
    plan->budget = request->budget_s;
    for (guint i = 0; i < bench.kernels->len; i++) {
        g_autoptr(GArray) threads = threads_for(&bench, bench.kernels->pdata[i]);
        OvMatrixRequest matrix = {bench.workspace, bench.kernels->pdata[i], bench.directory,
                                  bench.matrix_file, threads};
        ov_matrix_plan(&matrix, plan);
    }
    return g_steal_pointer(&plan);
}

const OvStudyKind ov_bench_kind = {"bench", make_study, make_plan};
