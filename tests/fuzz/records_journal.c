#include "fuzz/harness.h"
#include "fuzz/records.h"
#include "profile/regions/summary.h"
#include "profile/regions/table.h"

static const uint64_t RUN_NS = UINT64_C(600000000000);

/* The journal of the OpenMP library. */
bool read_journal(const char *bytes, size_t size)
{
    g_autofree char *path = ov_host_helper_path(shared_host(), "journal");
    write_bytes(path, bytes, size);
    g_autoptr(OvJournal) journal = ov_journal_read(path, RUN_NS);
    if (!journal || journal->sites->len == 0) {
        return false;
    }
    for (guint i = 0; i < journal->sites->len; i++) {
        OvCheckedSite *site = &g_array_index(journal->sites, OvCheckedSite, i);
        site->region_module = site->region_module ? "/dev/null" : NULL;
        site->barrier_module = site->barrier_module ? "/dev/null" : NULL;
    }
    g_autoptr(GPtrArray) journals = g_ptr_array_new();
    g_ptr_array_add(journals, journal);
    g_autoptr(GPtrArray) regions = g_ptr_array_new_with_free_func(ov_region_type.free);
    ov_regions_tabulate(journals, regions);
    for (guint i = 0; i < regions->len; i++) {
        const OvRegion *region = regions->pdata[i];
        check_figures(&ov_region_type, region);
        g_assert_false(region->load_balance > 1 || region->overhead_seconds > region->seconds);
    }
    g_autoptr(OvOpenmpSummary) summary = ov_regions_summarize(journals);
    check_figures(&ov_openmp_summary_type, summary);
    g_assert_false(summary->serial_share > 1);
    return true;
}
