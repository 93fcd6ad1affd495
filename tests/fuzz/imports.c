/* What `import` reads: JSON if the input begins with {, an experiment folder with @, else a table.
 * What is taken must be fit to be shown, exported and imported again. */
#include "fuzz/harness.h"
#include "import/experiment.h"
#include "import/study.h"
#include "model/parcel_json.h"
#include "report/json.h"
#include "report/report.h"

/* In this order, with form feeds between them. */
static const char *const FILES[] = {
    "lprof_npsu_run_0/lprof_functions.csv",
    "lprof_npsu_run_0/lprof_functions_cats_headers.csv",
    "lprof_npsu_run_0/lprof_loops.csv",
    "lprof_npsu_run_0/lprof_categorization.csv",
    "lprof_npsu_run_0/lprof_CPUs.csv",
    "run_0/expert_run.csv",
    "run_0/expert_loops.csv",
    "run_0/global_metrics.csv",
    "run_0/local_vars.csv",
};

static OvStudy *read_folder(const char *text, GError **error)
{
    g_autofree char *folder = ov_host_helper_path(shared_host(), "shared");
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        g_autofree char *path = g_build_filename(folder, FILES[i], NULL);
        size_t length = strcspn(text, "\f");
        write_bytes(path, text, length);
        text += length + (text[length] != '\0');
    }
    return ov_experiment_read(folder, error);
}

static GPtrArray *read_json(const char *text, GError **error)
{
    g_autoptr(json_t) document = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    return ov_parcels_from_json(document, error);
}

static void check_study(const OvStudy *study)
{
    g_autofree char *shown = ov_report_study(study, (OvStyle){OV_FORMAT_TEXT});
    g_assert_true(g_utf8_validate(shown, -1, NULL) && !strchr(shown, '\033'));

    g_autofree char *exported = ov_json_study(study);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) parcels = read_json(exported, &error);
    g_assert_no_error(error);
    g_autofree char *again = ov_json_study(((OvParcel *)parcels->pdata[0])->study);
    g_assert_cmpstr(exported, ==, again);
}

bool fuzz_one(const char *bytes, size_t size)
{
    g_autoptr(GError) error = NULL;
    if (*bytes == '{') {
        g_autoptr(GPtrArray) parcels = read_json(bytes, &error);
        g_assert_true(!parcels != !error);
        for (guint i = 0; parcels && i < parcels->len; i++) {
            check_study(((OvParcel *)parcels->pdata[i])->study);
        }
        return parcels != NULL;
    }
    g_autoptr(OvStudy) study = *bytes == '@' ? read_folder(bytes + 1, &error)
                                  : ov_imported_table("table", bytes, size, &error);
    g_assert_true(!study != !error);
    if (study) {
        check_figures(&ov_study_type, study);
        check_study(study);
    }
    return study != NULL;
}
