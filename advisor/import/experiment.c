#include "import/experiment.h"

#include "base/words.h"
#include "import/csv.h"
#include "import/rows.h"
#include "import/run.h"
#include "import/study.h"
#include "import/threads.h"

#include <string.h>

static const char FUNCTIONS[] = "lprof_functions.csv";

/* The small tables of one run. Each is NULL if its file is missing. */
typedef struct {
    char *samples_folder; /* lprof_npsu_run_0 */
    char *run_folder;     /* run_0 */
    OvSheet *times, *metrics, *variables, *category_titles, *categories, *units;
} RunFiles;

static void run_files_clear(RunFiles *files)
{
    g_free(files->samples_folder);
    g_free(files->run_folder);
    ov_sheet_free(files->times);
    ov_sheet_free(files->metrics);
    ov_sheet_free(files->variables);
    ov_sheet_free(files->category_titles);
    ov_sheet_free(files->categories);
    ov_sheet_free(files->units);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunFiles, run_files_clear)

/* "run_3" for both "run_3" and "lprof_npsu_run_3"; else NULL. */
static const char *run_named_by(const char *folder_name)
{
    return g_str_has_prefix(folder_name, "run_") || g_str_has_prefix(folder_name, "lprof_")
               ? strstr(folder_name, "run_")
               : NULL;
}

static int in_natural_order(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

/* The names of the folders in `shared` that hold a run's functions. */
static GPtrArray *find_runs(const char *shared, const char *only)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) directory = g_dir_open(shared, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        g_autofree char *path = g_build_filename(shared, name, FUNCTIONS, NULL);
        const char *run = run_named_by(name);
        if (run && (!only || g_str_equal(run, only)) && g_file_test(path, G_FILE_TEST_EXISTS)) {
            g_ptr_array_add(names, g_strdup(name));
        }
    }
    g_ptr_array_sort(names, in_natural_order);
    return names;
}

static bool open_run(const char *shared, const char *name, RunFiles *files, GError **error)
{
    const char *run = run_named_by(name);
    char *samples = files->samples_folder = g_build_filename(shared, name, NULL);
    char *folder = files->run_folder = g_build_filename(shared, run, NULL);
    return ov_csv_read(folder, "expert_run.csv", "profiled_time",
                       OV_WORDS("profiled_time", "max_nb_threads"), &files->times, error) &&
           ov_csv_read(folder, "global_metrics.csv", "metric", NULL, &files->metrics, error) &&
           ov_csv_read(folder, "local_vars.csv", "metric", NULL, &files->variables, error) &&
           ov_csv_read(samples, "lprof_functions_cats_headers.csv", "OMP (%)", NULL,
                       &files->category_titles, error) &&
           ov_csv_read(samples, "lprof_categorization.csv", "Thread", OV_WORDS("Time (s)"),
                       &files->categories, error) &&
           ov_csv_read(samples, "lprof_CPUs.csv", "sample_count", OV_WORDS("sample_count"),
                       &files->units, error);
}

/* A missing or empty file gives a run without rows. */
static OvTrial *read_table(const char *folder, const char *name, char *const *category_titles,
                           GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(
        GBytes) bytes = g_file_test(path, G_FILE_TEST_EXISTS) ? ov_report_file_read(path, error)
                                                         : g_bytes_new(NULL, 0);
    if (!bytes) {
        return NULL;
    }
    if (g_bytes_get_size(bytes) == 0) {
        OvTrial *trial = ov_trial_new();
        trial->profile = ov_profile_new();
        return trial;
    }
    g_autoptr(GPtrArray) runs = ov_rows_read(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                                  category_titles, error);
    if (!runs) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    return g_ptr_array_steal_index(runs, 0);
}

static guint hash_loop(const void *loop)
{
    return (guint)((const OvRow *)loop)->id;
}

static gboolean is_same_loop(const void *one, const void *other)
{
    const OvRow *a = one;
    const OvRow *b = other;
    return a->id == b->id && g_strcmp0(a->module, b->module) == 0;
}

/* Only expert_loops.csv has the vector figures, and only of innermost loops. */
static bool add_loops(const RunFiles *files, OvProfile *profile, GError **error)
{
    g_autoptr(OvTrial) sampled = read_table(files->samples_folder, "lprof_loops.csv", NULL, error);
    g_autoptr(OvTrial) analysed =
        sampled ? read_table(files->run_folder, "expert_loops.csv", NULL, error) : NULL;
    if (!analysed) {
        return false;
    }
    const GPtrArray *experts = analysed->profile->loops;
    const GPtrArray *loops = sampled->profile->loops->len > 0 ? sampled->profile->loops : experts;
    g_autoptr(GHashTable) expert_of = g_hash_table_new(hash_loop, is_same_loop);
    for (guint i = 0; i < experts->len; i++) {
        g_hash_table_add(expert_of, experts->pdata[i]);
    }
    for (guint i = 0; i < loops->len; i++) {
        OvRow *loop = ov_row_copy(loops->pdata[i]);
        const OvRow *expert = g_hash_table_lookup(expert_of, loop);
        if (expert) {
            loop->vector_ratio = expert->vector_ratio;
            loop->vector_use = expert->vector_use;
        }
        g_ptr_array_add(profile->loops, loop);
    }
    return true;
}

/* "+ MODULE: OPTIONS" for each module, which ONE View took from its hottest function. */
static void add_options(OvProfile *profile, const char *listed)
{
    g_autofree char *padded = g_strconcat(" ", listed, NULL);
    g_auto(GStrv) entries = g_regex_split_simple("(?:\\\\n|\\s)\\+ ", padded, 0, 0);
    for (char **entry = entries; *entry; entry++) {
        g_auto(GStrv) parts = g_strsplit(*entry, ": ", 2);
        for (guint i = 0; ov_words_count(parts) == 2 && i < profile->functions->len; i++) {
            OvRow *row = profile->functions->pdata[i];
            if (g_strcmp0(row->module, parts[0]) == 0 && row->name[0] != '[') {
                g_free(row->compile_options);
                row->compile_options = g_strstrip(g_strdup(parts[1]));
                break;
            }
        }
    }
}

/* With MPI, these bounds include its time. */
static void add_bounds(OvOpenmpSummary *openmp, const OvSheet *metrics)
{
    openmp->processes = ov_count_of(ov_csv_metric_figure(metrics, "number_processes"));
    if (openmp->processes == 1) {
        openmp->speedup_perfect_openmp =
            ov_csv_metric_figure(metrics, "speedup_if_perfect_MPI_OMP_PTHREAD");
        openmp->speedup_perfect_distribution =
            ov_csv_metric_figure(metrics, "speedup_if_perfect_MPI_OMP_PTHREAD_LOAD_DISTRIBUTION");
    }
}

static OvTrial *read_functions(const RunFiles *files, GError **error)
{
    g_auto(GStrv) titles = NULL;
    const OvSheetRow *header =
        files->category_titles ? ov_sheet_row(files->category_titles, 0) : NULL;
    for (guint i = 0; header && i < header->count; i++) {
        if (*header->cells[i]) {
            ov_words_add(&titles, header->cells[i]);
        }
    }
    g_autoptr(OvTrial) trial = read_table(files->samples_folder, FUNCTIONS, titles, error);
    if (trial && trial->profile->functions->len == 0) {
        ov_fail(error, OV_ERROR_DATA,
                "%s/%s lists no function; run ONE View again, on a run of at least a second",
                files->samples_folder, FUNCTIONS);
        return NULL;
    }
    return g_steal_pointer(&trial);
}

static OvTrial *read_run(const RunFiles *files, GPtrArray *warnings, GError **error)
{
    g_autoptr(OvTrial) trial = read_functions(files, error);
    if (!trial || !add_loops(files, trial->profile, error)) {
        return NULL;
    }
    OvProfile *profile = trial->profile;
    const char *name = ov_csv_metric(files->metrics, "__name");
    g_free(trial->label);
    trial->label = name ? g_strdup(name) : g_path_get_basename(files->run_folder);
    trial->variant = ov_variant_new();
    trial->variant->threads = ov_count_of(ov_csv_figure(files->times, 1, "max_nb_threads"));
    profile->seconds = ov_csv_figure(files->times, 1, "profiled_time");
    ov_threads_fill(profile, files->categories, files->units,
                    ov_csv_metric_figure(files->variables, "threads_per_core") == 1);
    if (!(profile->seconds > 0 || ov_run_derive_time(trial, warnings, error)) ||
        !ov_run_complete(trial, warnings, error)) {
        g_prefix_error(error, "%s: ", files->samples_folder);
        return NULL;
    }
    add_options(profile, ov_csv_metric(files->metrics, "compilation_flags"));
    if (profile->openmp) {
        add_bounds(profile->openmp, files->metrics);
    }
    return g_steal_pointer(&trial);
}

static void describe_origin(OvStudy *study, const OvSheet *variables, const OvProfile *profile)
{
    OvMachine *machine = study->machine;
    const char *model = ov_csv_metric(variables, "cpui_model_name");
    const char *system = ov_csv_metric(variables, "os_version");
    g_auto(GStrv) words = g_strsplit(system ? system : "", " ", 3);
    double packages = ov_csv_metric_figure(variables, "sockets");
    double cores = packages * ov_csv_metric_figure(variables, "cores_per_socket");
    machine->host = g_strdup(ov_csv_metric(variables, "hostname"));
    machine->architecture = g_strdup(ov_csv_metric(variables, "architecture"));
    machine->cpu = g_strdup(model ? model : ov_csv_metric(variables, "proc_name"));
    machine->kernel = g_strdup(words[0] ? words[1] : NULL);
    machine->huge_pages = g_strdup(ov_csv_metric(variables, "huge_pages"));
    machine->packages = ov_count_of(packages);
    machine->cores = ov_count_of(cores);
    machine->hardware_threads =
        ov_count_of(cores * ov_csv_metric_figure(variables, "threads_per_core"));

    long epoch_s = ov_count_of(ov_csv_metric_figure(variables, "universal_timestamp"));
    g_autoptr(GDateTime) started = epoch_s > 0 ? g_date_time_new_from_unix_utc(epoch_s) : NULL;
    if (started) {
        g_free(study->started);
        study->started = ov_time_text(started);
    }
    for (guint i = 0; i < profile->functions->len; i++) {
        const OvRow *row = profile->functions->pdata[i];
        if (ov_module_is_program(row->module)) {
            g_free(study->program->name);
            study->program->name = g_strdup(row->module);
            break;
        }
    }
}

OvStudy *ov_experiment_read(const char *folder, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(folder, NULL);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *inner = g_build_filename(path, "shared", NULL);
    g_autofree char *outer = g_path_get_dirname(path);
    const char *shared = g_file_test(inner, G_FILE_TEST_IS_DIR) ? inner
                         : run_named_by(name)                   ? outer
                                              : path;
    g_autoptr(GPtrArray) runs = find_runs(shared, shared == outer ? run_named_by(name) : NULL);
    if (runs->len == 0) {
        ov_fail(error, OV_ERROR_DATA,
                "%s is no ONE View experiment: it has no shared/lprof_npsu_run_N/%s; name the "
                "folder that `maqao oneview` made, or a table in a file",
                folder, FUNCTIONS);
        return NULL;
    }
    g_autoptr(OvStudy) study = ov_imported_study_start(name);
    for (guint i = 0; i < runs->len; i++) {
        g_auto(RunFiles) files = {0};
        OvTrial *trial = open_run(shared, runs->pdata[i], &files, error)
                             ? read_run(&files, study->warnings, error)
                             : NULL;
        if (!trial) {
            return NULL;
        }
        g_ptr_array_add(study->trials, trial);
        if (i == 0) {
            describe_origin(study, files.variables, trial->profile);
        } else if (g_strcmp0(study->machine->host, ov_csv_metric(files.variables, "hostname"))) {
            ov_warn(study->warnings, "other_machine", "%s may have run on another machine",
                    trial->label);
        }
    }
    ov_imported_study_finish(study);
    return g_steal_pointer(&study);
}
