#include "profile/ranks.h"

#include "base/words.h"
#include "model/warning.h"

char *ov_ranks_preload(OvHost *host, GStrv *env, GError **error)
{
    char *directory = ov_host_make_directory(host, "mpi", error);
    if (!directory) {
        return NULL;
    }
    g_autofree char *library = ov_host_helper_path(host, "libov-mpi.so");
    ov_env_preload(env, library);
    ov_words_addf(env, OV_MPI_CALLS_VARIABLE "=%s", directory);
    return directory;
}

void ov_ranks_narrow(OvSampling *sampling, const GArray *ranks)
{
    g_autoptr(GHashTable) rank_of = g_hash_table_new(NULL, NULL);
    OvExit own = sampling->ending;
    own.wall_s = own.user_s = own.system_s = 0;
    bool all_ended = ranks->len > 0;
    for (guint i = 0; i < ranks->len; i++) {
        const OvRankRecord *rank = &g_array_index(ranks, OvRankRecord, i);
        all_ended &= rank->has_ended;
        own.wall_s = fmax(own.wall_s, rank->ending.wall_s);
        if (ov_rank_is_local(rank) && rank->program_pid > 0) {
            g_hash_table_insert(rank_of, GINT_TO_POINTER(rank->program_pid),
                                GINT_TO_POINTER(rank->rank));
            own.user_s += rank->ending.user_s;
            own.system_s += rank->ending.system_s;
        }
    }
    ov_tally_keep_ranks(sampling->tally, rank_of);
    own.wall_s = all_ended ? own.wall_s : sampling->ending.wall_s;
    sampling->ending = own;
}

static void add_threads(OvRank *rank, const GPtrArray *regions)
{
    OvRegionRank sum = {0};
    for (guint i = 0; i < regions->len; i++) {
        const OvRegion *region = regions->pdata[i];
        for (guint k = 0; !region->is_nested && k < region->ranks->len; k++) {
            const OvRegionRank *part = region->ranks->pdata[k];
            if (part->rank == rank->rank) {
                sum.threads = MAX(sum.threads, part->threads);
                sum.wait_seconds += part->wait_seconds;
                sum.longest_work_seconds += part->longest_work_seconds;
                sum.imbalance_seconds += part->imbalance_seconds;
            }
        }
    }
    if (sum.threads > 0) {
        rank->threads = sum.threads;
        rank->wait_seconds = sum.wait_seconds;
        rank->load_balance = 1 - sum.imbalance_seconds / sum.longest_work_seconds;
    }
}

static gboolean has_name(const void *call, const void *name)
{
    return g_str_equal(((const OvMpiCall *)call)->name, name);
}

static void add_call(GPtrArray *calls, const char *name, long count, double seconds)
{
    guint index = calls->len;
    if (!g_ptr_array_find_with_equal_func(calls, name, has_name, &index)) {
        OvMpiCall *added = ov_mpi_call_new();
        *added = (OvMpiCall){.name = g_strdup(name)};
        g_ptr_array_add(calls, added);
    }
    OvMpiCall *call = calls->pdata[index];
    call->calls += count;
    call->seconds += seconds;
    call->max_rank_seconds = fmax(call->max_rank_seconds, seconds);
}

/* Returns whether the rank left a record of its calls. */
static bool read_calls(OvRank *rank, const char *path, GPtrArray *calls)
{
    g_autofree char *text = NULL;
    if (isnan(rank->seconds) || !g_file_get_contents(path, &text, NULL, NULL)) {
        return false;
    }
    g_autoptr(GRegex) line = g_regex_new("^(MPI_\\w+) (\\d{1,15}) (\\d{1,18})$",
                              G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    rank->mpi_seconds = rank->startup_seconds = 0;
    for (g_regex_match(line, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        double seconds = 1e-9 * g_ascii_strtod(parts[3], NULL);
        if (g_str_has_prefix(parts[1], "MPI_Init") || g_str_equal(parts[1], "MPI_Finalize")) {
            rank->startup_seconds += seconds;
        } else {
            rank->mpi_seconds += seconds;
            add_call(calls, parts[1], g_ascii_strtoll(parts[2], NULL, 10), seconds);
        }
    }
    rank->work_seconds = fmax(0, rank->seconds - rank->mpi_seconds - rank->startup_seconds);
    return true;
}

static int longest_first(const void *one, const void *other)
{
    double a = (*(OvMpiCall *const *)one)->seconds;
    double b = (*(OvMpiCall *const *)other)->seconds;
    return (a < b) - (a > b);
}

static void summarize(OvMpiSummary *mpi, const GPtrArray *ranks)
{
    double work_s = 0;
    double most_work_s = 0;
    double mpi_s = 0;
    for (guint i = 0; i < ranks->len; i++) {
        const OvRank *rank = ranks->pdata[i];
        work_s += rank->work_seconds;
        most_work_s = fmax(most_work_s, rank->work_seconds);
        mpi_s += rank->mpi_seconds;
    }
    mpi->share = mpi_s / (mpi_s + work_s);
    mpi->load_balance = work_s / ranks->len / most_work_s;
    mpi->imbalance_seconds = most_work_s - work_s / ranks->len;
    g_ptr_array_sort(mpi->calls, longest_first);
}

static OvRank *rank_of(const OvRankRecord *record)
{
    OvRank *rank = ov_rank_new();
    rank->rank = MAX(record->rank, OV_UNKNOWN);
    rank->host = g_utf8_make_valid(record->host, -1);
    rank->cpus = MAX(record->cpus, OV_UNKNOWN);
    rank->sampled = ov_rank_is_local(record);
    if (record->has_ended) {
        rank->seconds = record->ending.wall_s;
        rank->cpu_seconds = record->ending.user_s + record->ending.system_s;
        rank->peak_kib = record->ending.peak_kib;
    }
    return rank;
}

void ov_ranks_describe(OvProfile *profile, const char *calls_directory, const GArray *ranks,
                       GPtrArray *warnings)
{
    g_autoptr(OvMpiSummary) mpi = ov_mpi_summary_new();
    guint timed = 0;
    bool all_went_well = true;
    for (guint i = 0; i < ranks->len; i++) {
        const OvRankRecord *record = &g_array_index(ranks, OvRankRecord, i);
        g_autofree char *path = g_strdup_printf("%s/" OV_RANK_OUTPUT_FORMAT, calls_directory,
                                                record->host, record->rank, record->pid);
        OvRank *rank = rank_of(record);
        add_threads(rank, profile->regions);
        timed += read_calls(rank, path, mpi->calls);
        all_went_well &= record->ending.code == 0;
        g_ptr_array_add(profile->ranks, rank);
    }
    if (timed > 0 && timed == ranks->len) {
        summarize(mpi, profile->ranks);
        profile->mpi = g_steal_pointer(&mpi);
    } else if (all_went_well && ranks->len > 1) {
        ov_warn(warnings, "no_mpi",
                "no MPI call was seen in %u of %u ranks. A program without MPI just runs as so "
                "many copies; one with MPI must link it dynamically and keep LD_PRELOAD",
                ranks->len - timed, ranks->len);
    }
}
