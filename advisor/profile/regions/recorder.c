#include "profile/regions/recorder.h"

#include "base/files.h"
#include "base/process.h"
#include "base/words.h"
#include "model/warning.h"
#include "profile/regions/summary.h"
#include "profile/regions/table.h"
#include "profile/regions/unseen.h"

struct OvRegionRecorder {
    char *library;
    char *directory;
    int64_t created_us;
};

OvRegionRecorder *ov_region_recorder_new(OvHost *host, GError **error)
{
    g_autoptr(OvRegionRecorder) recorder = g_new0(OvRegionRecorder, 1);
    recorder->library = ov_host_helper_path(host, "libov-openmp.so");
    recorder->created_us = g_get_monotonic_time();
    recorder->directory = ov_host_make_directory(host, "regions", error);
    return recorder->directory ? g_steal_pointer(&recorder) : NULL;
}

void ov_region_recorder_free(OvRegionRecorder *recorder)
{
    if (!recorder) {
        return;
    }
    if (recorder->directory) {
        ov_tree_remove(recorder->directory);
    }
    g_free(recorder->directory);
    g_free(recorder->library);
    g_free(recorder);
}

/* Puts `item` at the front of the list that the variable would hold. Later changes win. */
static void prepend_to_variable(GStrv *env, const char *name, const char *item)
{
    const char *value = ov_env_value(*env, name);
    ov_words_addf(env, "%s=%s%s%s", name, item, value ? ":" : "", value ? value : "");
}

GStrv ov_region_recorder_environment(const OvRegionRecorder *recorder, char *const *env)
{
    GStrv changes = NULL;
    ov_words_extend(&changes, env);
    /* First, or a runtime that the user preloads would hide the wrappers. */
    prepend_to_variable(&changes, "LD_PRELOAD", recorder->library);
    /* A program built with AddressSanitizer otherwise refuses to start after any preload. */
    prepend_to_variable(&changes, "ASAN_OPTIONS", "verify_asan_link_order=0");
    ov_words_add(&changes, "OMP_TOOL=enabled");
    ov_words_addf(&changes, OV_JOURNAL_VARIABLE "=%s", recorder->directory);
    return changes;
}

static void warn_of_gaps(const OvJournal *journal, GPtrArray *warnings)
{
    if (!journal) {
        ov_warn(warnings, "regions_damaged",
                "the record of a process's OpenMP regions is damaged and left out; check the "
                "program for stray writes, and TMPDIR for free space");
        return;
    }
    if (journal->header->overflowed) {
        ov_warn(warnings, "regions_incomplete",
                "some OpenMP barriers or tasks did not fit in the record, so work and waits are "
                "incomplete; check TMPDIR for free space, and docs/profiling.md for the limits");
    }
    if (journal->header->open_regions > 0) {
        ov_warn(warnings, "regions_unfinished",
                "a process ended inside a parallel region: its time after the last barrier is "
                "missing from the OpenMP figures");
    } else if (journal->sites->len == 0) {
        ov_warn(warnings, "regions_no_events",
                "the OpenMP runtime ran regions but reported none; it needs OMPT support, and no "
                "other OMPT tool linked into the program");
    } else if (journal->header->exit_ns == 0) {
        ov_warn(warnings, "regions_unfinished",
                "a process crashed, was killed, or called exec or _exit: its time after the last "
                "parallel region is missing from the serial share");
    }
}

/* The journals that hold a site. */
static GPtrArray *read_journals(const OvRegionRecorder *recorder, GPtrArray *warnings, bool *any)
{
    /* With 1 % to spare, since the library's clock runs at a rate of its own. */
    uint64_t run_ns = (g_get_monotonic_time() - recorder->created_us + 1) * 1010;
    GPtrArray *journals = g_ptr_array_new_with_free_func((GDestroyNotify)ov_journal_free);
    g_autoptr(GDir) directory = g_dir_open(recorder->directory, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        if (!g_str_has_prefix(name, OV_JOURNAL_PREFIX)) {
            continue;
        }
        g_autofree char *path = g_build_filename(recorder->directory, name, NULL);
        g_autoptr(OvJournal) journal = ov_journal_read(path, run_ns);
        *any = true;
        warn_of_gaps(journal, warnings);
        if (journal && journal->sites->len > 0) {
            g_ptr_array_add(journals, g_steal_pointer(&journal));
        }
    }
    return journals;
}

OvOpenmpSummary *ov_region_recorder_collect(OvRegionRecorder *recorder, const char *executable,
                                            GPtrArray *regions, GPtrArray *warnings)
{
    bool used_openmp = false;
    g_autoptr(GPtrArray) journals = read_journals(recorder, warnings, &used_openmp);
    used_openmp |= ov_regions_warn_of_unseen(recorder->directory, executable, warnings);
    if (!used_openmp) {
        ov_warn(warnings, "regions_none",
                "no OpenMP parallel region was seen; if the program has some, build it with "
                "-fopenmp, link it dynamically and let it keep LD_PRELOAD");
    }
    ov_regions_tabulate(journals, regions);
    for (guint i = 0; i < regions->len; i++) {
        const OvRegion *region = regions->pdata[i];
        if (!region->file) {
            ov_warn(warnings, "regions_no_lines",
                    "the OpenMP regions of %s have no source lines; build it with -g and do not "
                    "strip it",
                    region->module ? region->module : "the program");
        }
    }
    return journals->len > 0 ? ov_regions_summarize(journals) : NULL;
}
