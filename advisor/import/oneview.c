#include "import/oneview.h"

#include "import/csv.h"
#include "import/experiment.h"
#include "import/study.h"

static OvStudy *read_table(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = ov_report_file_read(path, error);
    if (!bytes) {
        return NULL;
    }
    g_autofree char *name = g_filename_display_basename(path);
    OvStudy *study =
        ov_imported_table(name, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
    if (!study) {
        g_prefix_error(error, "%s: ", path);
    }
    return study;
}

OvStudy *ov_oneview_import(const char *path, GError **error)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR) ? ov_experiment_read(path, error)
                                                 : read_table(path, error);
}
