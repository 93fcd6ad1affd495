#include "engine/launching.h"

#include "base/files.h"
#include "base/words.h"
#include "engine/splits.h"
#include "machine/describe.h"
#include "machine/inherited.h"
#include "measure/workdir.h"

#include <string.h>

static const double LEAST_TIMEOUT_S = 60;

enum {
    COMPLAINT_LINES = 14,
};

static const struct {
    const char *symptom;
    const char *remedy;
} REMEDIES[] = {
    {"as root", "Run as another user, or add --allow-run-as-root to the launcher."},
    {"not enough slots|more processes than",
     "Ask for fewer ranks, or add --use-hwthread-cpus or --oversubscribe to the launcher."},
    {"ov-rank", "Every host must see the private copy of the working directory: set TMPDIR to a "
                "directory on a shared file system."},
    {"", "It must start the command that is put after it and wait for it, as `mpirun -np 2` does."},
};

/* What one start of the launcher showed. */
typedef struct {
    OvSeats seats;
    long fewest_cpus;
    long remote_ranks;
    bool is_open_mpi;
} Rehearsal;

static bool refused(const char *launcher, const OvExit *ending, const char *log, GError **error)
{
    g_autofree char *words = ov_log_head(log, COMPLAINT_LINES);
    g_autofree char *how = ov_exit_describe(ending);
    size_t i = 0;
    while (!g_regex_match_simple(REMEDIES[i].symptom, words, 0, 0)) {
        i++;
    }
    return ov_fail(error, OV_ERROR_PROGRAM, "the launcher `%s` %s%s%s%s\n%s", launcher, how,
                   ending->code == 0 ? ", but started no rank" : "", *words ? ":\n" : ".", words,
                   REMEDIES[i].remedy);
}

static Rehearsal summarize(const GArray *ranks, long usable_cpus)
{
    Rehearsal seen = {{.ranks = ranks->len}, .fewest_cpus = usable_cpus};
    g_autoptr(GHashTable) hosts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < ranks->len; i++) {
        OvRankRecord *rank = &g_array_index(ranks, OvRankRecord, i);
        long on_host = GPOINTER_TO_INT(g_hash_table_lookup(hosts, rank->host)) + 1;
        g_hash_table_insert(hosts, rank->host, GINT_TO_POINTER(on_host));
        seen.seats.ranks_per_host = MAX(seen.seats.ranks_per_host, on_host);
        seen.seats.are_detached |= ov_rank_is_local(rank) && !rank->descends_from_study;
        seen.fewest_cpus = rank->cpus > 0 ? MIN(seen.fewest_cpus, rank->cpus) : seen.fewest_cpus;
        seen.remote_ranks += !ov_rank_is_local(rank);
        seen.is_open_mpi |= rank->is_open_mpi;
    }
    seen.seats.threads = MAX(1, usable_cpus / MAX(1, seen.seats.ranks_per_host));
    return seen;
}

/* Starts `true` in place of the program, in a private copy: the launcher may write files. */
static bool rehearse(OvWorkspace *workspace, const OvWorkdir *copy, long ranks, Rehearsal *seen,
                     GError **error)
{
    const OvStudy *study = workspace->study;
    g_auto(GStrv) launcher = ov_words_for_split(study->program->launcher, ranks, 1);
    g_autoptr(OvJob) job = ov_job_new(workspace->host, study->warnings, error);
    g_auto(GStrv) through = job ? ov_job_begin(job, launcher, error) : NULL;
    g_autofree char *logs =
        through ? ov_host_make_directory(workspace->host, "launcher", error) : NULL;
    if (!logs) {
        return false;
    }
    g_autofree char *log = g_build_filename(logs, "log", NULL);
    OvCommand command = {.argv = OV_WORDS("true"),
                         .directory = ov_workdir_path(copy),
                         .stdout_path = log,
                         .stderr_path = log,
                         .timeout_s = fmax(LEAST_TIMEOUT_S, workspace->request->timeout_s),
                         .through = through};
    OvExit ending;
    if (!ov_process_run(workspace->host, &command, &ending, error)) {
        return false;
    }
    g_autoptr(GArray) records = ov_job_ranks(job);
    g_autofree char *quoted = ov_words_quote(launcher);
    *seen = summarize(records, study->machine->usable_threads);
    if (ending.code != 0 || records->len == 0) {
        return refused(quoted, &ending, log, error);
    }
    return ranks == 0 || ranks == records->len ||
           ov_fail(
               error, OV_ERROR_USAGE,
               "`%s` started %u rank%s, not %ld; {ranks} must stand for the number of all ranks",
               quoted, records->len, records->len == 1 ? "" : "s", ranks);
}

static bool chooses_binding(char *const *launcher)
{
    g_autofree char *words = g_strjoinv(" ", (GStrv)launcher);
    return g_getenv("OMPI_MCA_hwloc_base_binding_policy") ||
           g_getenv("OMPI_MCA_rmaps_base_mapping_policy") ||
           g_regex_match_simple("bind|(?i:pe=)|cpu-?(set|list)|cpus-per|rankfile| -rf ", words,
                                G_REGEX_RAW, 0);
}

/* Left alone, Open MPI binds each of one or two ranks to one core, threads and all. */
static bool unbind(OvWorkspace *workspace, const OvWorkdir *copy, long ranks, Rehearsal *seen,
                   GError **error)
{
    OvWorkload *program = workspace->study->program;
    Rehearsal bound = *seen;
    g_auto(GStrv) given = g_strdupv(program->launcher);
    ov_words_extend(&program->launcher, OV_WORDS("--bind-to", "none"));
    g_autoptr(GError) failure = NULL;
    if (rehearse(workspace, copy, ranks, seen, &failure)) {
        ov_warn(workspace->study->warnings, "ranks_unbound",
                "Open MPI would bind a rank and all its threads to %ld CPU%s, so every run and "
                "the offered command have --bind-to none. To bind each rank to as many cores as "
                "it has threads, add `--map-by slot:PE={threads}` to the launcher",
                bound.fewest_cpus, bound.fewest_cpus == 1 ? "" : "s");
        return true;
    }
    /* A script around mpirun need not take its options. */
    g_strfreev(program->launcher);
    program->launcher = g_steal_pointer(&given);
    *seen = bound;
    return !ov_host_stop_signal(workspace->host) ||
           ov_fail(error, OV_ERROR_INTERRUPTED, "interrupted");
}

/* Outside an allocation, each call of srun is a job of its own. */
static bool queues_each_run(char *const *launcher)
{
    g_autofree char *words = g_strjoinv(" ", (GStrv)launcher);
    return !g_getenv("SLURM_JOB_ID") && !g_getenv("SLURM_JOBID") && !strstr(words, " --jobid") &&
           g_regex_match_simple("(^|[ /])srun( |$)", words, G_REGEX_RAW, 0);
}

static bool check_words(const OvWorkload *program, GError **error)
{
    const char *name = program->launcher[0];
    g_autofree char *path = g_find_program_in_path(name);
    if (strchr(name, '=')) {
        return ov_fail(
            error, OV_ERROR_USAGE,
            "--launcher is not read by a shell; to set a variable, begin it with `env %s`", name);
    }
    if (queues_each_run(program->launcher)) {
        return ov_fail(error, OV_ERROR_USAGE,
                       "--launcher: outside an allocation, srun would queue every run as a job, so "
                       "the times would include the wait and come from any node. Add --slurm, or "
                       "start ovadvise inside salloc or sbatch");
    }
    return path || ov_fail(error, OV_ERROR_USAGE,
                           "--launcher: %s is no executable file, or not on the PATH. Install MPI "
                           "or load its module, or give the whole path",
                           name);
}

/* A host file or a script must be in the private copy, however large the directory is. */
static void add_inputs(OvWorkload *program)
{
    for (char **word = program->launcher; *word; word++) {
        if (!g_path_is_absolute(*word) && g_file_test(*word, G_FILE_TEST_IS_REGULAR) &&
            !ov_words_contain(program->inputs, *word)) {
            ov_words_add(&program->inputs, *word);
        }
    }
}

static GArray *rank_counts(const OvWorkspace *workspace)
{
    const GArray *given = workspace->request->ranks;
    if (!given || given->len == 0) {
        return ov_even_rank_counts(workspace->study->machine);
    }
    GArray *counts = g_array_new(FALSE, FALSE, sizeof(long));
    for (guint i = given->len; i-- > 0;) {
        g_array_append_val(counts, g_array_index(given, long, i));
    }
    return counts;
}

/* Each rank's OpenMP runtime binds from the first CPU that the rank may use. */
static void warn_if_ranks_pile_up(const OvWorkspace *workspace, const Rehearsal *seen)
{
    const OvMachine *machine = workspace->study->machine;
    const GArray *counts = workspace->space.rank_counts;
    long ranks = MAX(seen->seats.ranks_per_host, counts && counts->len > 1 ? 2 : 1);
    if (ov_inherited_binding(machine) && seen->fewest_cpus * ranks > machine->usable_threads) {
        ov_warn(
            workspace->study->warnings, "ranks_confined",
            "your environment binds OpenMP threads, but the ranks have no CPUs of their own, "
            "so their threads pile up on the same cores. Unset OMP_PROC_BIND and OMP_PLACES, or "
            "bind the ranks, as with `mpirun --map-by slot:PE={threads}` or `srun -c {threads}`");
    }
}

static void warn_of_launcher_in_run(const OvStudy *study)
{
    const char *run = study->program->run;
    if (run && g_regex_match_simple("(^|[ /])(mpirun|mpiexec|srun) ", run, G_REGEX_RAW, 0)) {
        ov_warn(study->warnings, "launcher_in_run",
                "--run starts ranks, which are then taken for one process, so thread counts and "
                "findings mislead. Split it, as in --launcher 'mpirun -np 2' --run './app'");
    }
}

bool ov_launching_prepare(OvWorkspace *workspace, GError **error)
{
    OvStudy *study = workspace->study;
    OvWorkload *program = study->program;
    workspace->seats.threads = study->machine->usable_threads;
    if (!program->launcher) {
        warn_of_launcher_in_run(study);
        return true;
    }
    long ranks = 0;
    if (ov_workload_splits(program)) {
        workspace->space.rank_counts = rank_counts(workspace);
        ranks = g_array_index(workspace->space.rank_counts, long, 0);
    }
    const OvRequest *request = workspace->request;
    if (request->ranks && request->ranks->len > 1 &&
        ov_words_contain(OV_WORDS("profile", "compare"), request->command)) {
        return ov_fail(error, OV_ERROR_USAGE,
                       "%s takes one rank count; `ovadvise scale` takes several", request->command);
    }
    Rehearsal seen;
    ov_workspace_announce(workspace, "Trying the launcher");
    add_inputs(program);
    g_autoptr(
        OvWorkdir) copy = check_words(program, error)
                         ? ov_workdir_new(workspace->host, program->directory, program->inputs,
                                          program->arguments, study->warnings, error)
                         : NULL;
    if (!copy || !rehearse(workspace, copy, ranks, &seen, error)) {
        return false;
    }
    bool gives_cpus = ov_words_mention(program->launcher, "{threads}");
    if (seen.fewest_cpus < seen.seats.threads && seen.is_open_mpi && !gives_cpus &&
        !chooses_binding(program->launcher) && !unbind(workspace, copy, ranks, &seen, error)) {
        return false;
    }
    workspace->seats = seen.seats;
    if (seen.fewest_cpus < seen.seats.threads && !gives_cpus) {
        workspace->seats.threads = seen.fewest_cpus;
        ov_warn(study->warnings, "ranks_confined",
                "the launcher gives a rank only %ld of the %ld CPUs that it could have, so that is "
                "its default number of threads. Give each rank more, as with `mpirun --map-by "
                "slot:PE={threads}` or `srun -c {threads}`",
                seen.fewest_cpus, seen.seats.threads);
    }
    warn_if_ranks_pile_up(workspace, &seen);
    if (seen.remote_ranks > 0) {
        ov_warn(study->warnings, "ranks_remote",
                "%ld of %ld ranks run on other hosts. They are timed and checked, but not sampled; "
                "their hosts are taken to be like this one, and foreign load there goes unseen",
                seen.remote_ranks, seen.seats.ranks);
    }
    return true;
}

GArray *ov_thread_counts_of_rank(const OvWorkspace *workspace)
{
    g_autoptr(OvMachine) share = ov_machine_copy(workspace->study->machine);
    if (workspace->seats.ranks > 0) {
        share->usable_threads = workspace->seats.threads;
        share->cores =
            CLAMP(share->cores / workspace->seats.ranks_per_host, 1, share->usable_threads);
    }
    return ov_machine_thread_counts(share);
}
