#include "measure/job.h"

#include "base/files.h"
#include "base/words.h"
#include "model/warning.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    REASON_LINES = 4,
};

struct OvJob {
    OvHost *host;
    GPtrArray *warnings;
    char *directory;
    GArray *ranks; /* of the last run that ended */
    double cpu_surplus_s;
};

OvJob *ov_job_new(OvHost *host, GPtrArray *warnings, GError **error)
{
    g_autoptr(OvJob) job = g_new0(OvJob, 1);
    *job = (OvJob){host, warnings, ov_host_make_directory(host, "ranks", error)};
    return job->directory ? g_steal_pointer(&job) : NULL;
}

void ov_job_free(OvJob *job)
{
    if (job) {
        g_clear_pointer(&job->ranks, g_array_unref);
        g_free(job->directory);
        g_free(job);
    }
}

GStrv ov_job_begin(OvJob *job, char *const *launcher, GError **error)
{
    ov_tree_remove(job->directory);
    if (!ov_directory_make(job->directory, error)) {
        return NULL;
    }
    GStrv through = NULL;
    g_autofree char *helper = ov_host_helper_path(job->host, "ov-rank");
    /* Open MPI 4 and 5 leave their session directory behind when they are killed. */
    ov_words_add(&through, "env");
    ov_words_addf(&through, "OMPI_MCA_orte_tmpdir_base=%s", job->directory);
    ov_words_addf(&through, "PRTE_MCA_prte_tmpdir_base=%s", job->directory);
    ov_words_extend(&through, launcher);
    ov_words_extend(&through, OV_WORDS(helper, job->directory));
    ov_words_addf(&through, "%ld", (long)getpid());
    return through;
}

const char *ov_job_directory(const OvJob *job)
{
    return job->directory;
}

static int by_rank(const void *one, const void *other)
{
    const OvRankRecord *a = one;
    const OvRankRecord *b = other;
    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank) : a->pid - b->pid;
}

/* Small enough to be added up over any number of ranks. */
static bool is_amount(double value)
{
    return value >= 0 && value < 1e12;
}

/* The record lies in a directory that the program can write to, often on another host. */
static bool is_sound(const OvRankRecord *rank)
{
    const OvExit *ending = &rank->ending;
    return memchr(rank->host, '\0', sizeof rank->host) && rank->rank >= -1 && rank->pid > 0 &&
           is_amount(rank->start_s) && is_amount(ending->wall_s) && is_amount(ending->user_s) &&
           is_amount(ending->system_s) && is_amount((double)ending->page_faults) &&
           is_amount((double)ending->peak_kib);
}

GArray *ov_job_ranks(const OvJob *job)
{
    GArray *ranks = g_array_new(FALSE, FALSE, sizeof(OvRankRecord));
    g_autoptr(GDir) directory = g_dir_open(job->directory, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        g_autofree char *path = g_build_filename(job->directory, name, NULL);
        g_autofree char *bytes = NULL;
        gsize length = 0;
        if (g_str_has_suffix(name, OV_RANK_RECORD_SUFFIX) &&
            g_file_get_contents(path, &bytes, &length, NULL) && length == sizeof(OvRankRecord) &&
            is_sound((const OvRankRecord *)bytes)) {
            g_array_append_vals(ranks, bytes, 1);
        }
    }
    g_array_sort(ranks, by_rank);
    return ranks;
}

bool ov_rank_is_local(const OvRankRecord *rank)
{
    return g_str_equal(rank->host, g_get_host_name());
}

static bool append_output(const OvJob *job, const OvRankRecord *rank, const char *suffix, FILE *all)
{
    g_autofree char *path = g_strdup_printf("%s/" OV_RANK_OUTPUT_FORMAT "%s", job->directory,
                                            rank->host, rank->rank, rank->pid, suffix);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return errno == ENOENT; /* it was ended before it began */
    }
    char block[64 * 1024];
    ssize_t size = 0;
    while ((size = read(fd, block, sizeof block)) > 0 && fwrite(block, size, 1, all) == 1) {
    }
    close(fd);
    return size == 0;
}

/* `last` is optional, and is taken out of its order. */
static bool gather(const OvJob *job, const char *suffix, const OvRankRecord *last, const char *path,
                   GError **error)
{
    FILE *all = fopen(path, "we");
    bool written = all != NULL;
    for (guint i = 0; written && i < job->ranks->len; i++) {
        const OvRankRecord *rank = &g_array_index(job->ranks, OvRankRecord, i);
        written = rank == last || append_output(job, rank, suffix, all);
    }
    written = written && (!last || append_output(job, last, suffix, all));
    return (all && fclose(all) == 0 && written) ||
           ov_fail_errno(error, "check TMPDIR for free space: cannot gather the ranks' output");
}

static double cpu_s(const OvExit *ending)
{
    return ending->user_s + ending->system_s;
}

static void take_usage(OvJob *job, OvExit *ending)
{
    OvExit sum = {0};
    double on_this_host_s = cpu_s(ending);
    for (guint i = 0; i < job->ranks->len; i++) {
        const OvRankRecord *rank = &g_array_index(job->ranks, OvRankRecord, i);
        sum.user_s += rank->ending.user_s;
        sum.system_s += rank->ending.system_s;
        sum.page_faults += rank->ending.page_faults;
        sum.peak_kib = MAX(sum.peak_kib, rank->ending.peak_kib);
        on_this_host_s +=
            ov_rank_is_local(rank) && !rank->descends_from_study ? cpu_s(&rank->ending) : 0;
    }
    job->cpu_surplus_s = on_this_host_s - cpu_s(&sum);
    ending->user_s = sum.user_s;
    ending->system_s = sum.system_s;
    ending->page_faults = sum.page_faults;
    ending->peak_kib = sum.peak_kib;
}

/* The first to end badly, since the launcher then ends the others. NULL if none did. */
static const OvRankRecord *first_failure(const GArray *ranks)
{
    const OvRankRecord *first = NULL;
    for (guint i = 0; i < ranks->len; i++) {
        const OvRankRecord *rank = &g_array_index(ranks, OvRankRecord, i);
        if (rank->has_ended && rank->ending.code != 0 &&
            (!first ||
             rank->start_s + rank->ending.wall_s < first->start_s + first->ending.wall_s)) {
            first = rank;
        }
    }
    return first;
}

/* For a rank that failed with nothing on standard error: its reason is in its output, or lost. */
static bool complain_from_output(const OvJob *job, const OvRankRecord *failed, const char *scratch,
                                 const char *stderr_path, GError **error)
{
    if (!gather(job, "", failed, scratch, error)) {
        return false;
    }
    g_autofree char *printed = ov_log_tail(scratch, REASON_LINES);
    g_autofree char *words = g_strconcat(printed, *printed ? "\n" : "",
                                         "Output that a rank has not flushed before MPI_Abort or a "
                                         "crash is lost; run it by hand to see that.\n",
                                         NULL);
    return g_file_set_contents_full(stderr_path, words, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                                    error);
}

/* The launcher's notice of a failure would bury the program's own last words. */
static bool prefer_ranks_complaints(const OvJob *job, const OvRankRecord *failed,
                                    const char *stderr_path, GError **error)
{
    g_autofree char *path = g_build_filename(job->directory, "complaints", NULL);
    struct stat status;
    return gather(job, OV_RANK_STDERR_SUFFIX, failed, path, error) &&
           (stat(path, &status) == 0 && status.st_size > 0
                ? ov_file_copy(path, stderr_path, error)
                : !failed || complain_from_output(job, failed, path, stderr_path, error));
}

bool ov_job_end(OvJob *job, const OvCommand *command, OvExit *ending, GError **error)
{
    g_clear_pointer(&job->ranks, g_array_unref);
    job->ranks = ov_job_ranks(job);
    take_usage(job, ending);
    if (ending->limit) {
        ov_tree_remove(job->directory); /* at once, for it may fill the disk */
        return true;
    }
    const OvRankRecord *failed = ending->timed_out ? NULL : first_failure(job->ranks);
    if (failed && failed->ending.start_errno) {
        errno = failed->ending.start_errno;
        return ov_fail_errno(error, "%s cannot start the program", failed->host);
    }
    if (failed) {
        ending->code = failed->ending.code;
        ending->signal = failed->ending.signal;
    }
    return job->ranks->len == 0 ||
           (gather(job, "", NULL, command->stdout_path, error) &&
            (ending->code == 0 ||
             prefer_ranks_complaints(job, failed, command->stderr_path, error)));
}

void ov_job_review(const OvJob *job, const OvVariant *variant, OvRun *run)
{
    long ended = 0;
    for (guint i = 0; i < job->ranks->len; i++) {
        const OvRankRecord *rank = &g_array_index(job->ranks, OvRankRecord, i);
        ended += rank->has_ended;
        if (rank->cpus > 0 && rank->cpus < variant->threads &&
            !ov_warned(job->warnings, "ranks_confined")) {
            ov_warn(job->warnings, "ranks_confined",
                    "a rank's %ld threads share the %d CPU%s that the launcher gave it. Give each "
                    "rank more, as with `mpirun --map-by slot:PE={threads}` or `srun -c "
                    "{threads}`, or lower --threads",
                    variant->threads, rank->cpus, rank->cpus == 1 ? "" : "s");
        }
    }
    /* With an expected exit code, the launcher may end the others when the first has given it. */
    long counted = run->exit_code == 0 ? ended : job->ranks->len;
    if (run->status == OV_STATUS_OK && counted != variant->ranks) {
        run->status = OV_STATUS_CRASHED;
        run->detail = g_strdup_printf("ran %ld rank%s to the end instead of %ld", counted,
                                      counted == 1 ? "" : "s", variant->ranks);
    }
}

double ov_job_cpu_surplus_s(const OvJob *job)
{
    return job ? job->cpu_surplus_s : 0;
}
