#include "source/patch/apply.h"
#include "base/paths.h"
#include "base/words.h"
#include "cli/commands.h"
#include "cli/filter.h"
#include "cli/output.h"
#include "report/applied.h"

#include <stdlib.h>

/* It must work in the study's directory, so a database of the user's choice is spelled out. */
static char *undo_command(const OvStudy *study, const char *database)
{
    g_autofree char *usual = ov_store_default_path();
    g_autofree char *absolute = g_canonicalize_filename(database, NULL);
    g_autofree char *quoted = ov_word_quote(absolute);
    bool is_usual = g_str_equal(absolute, usual);
    return g_strdup_printf("ovadvise report %ld%s%s --format patch | patch -R -p1", study->study,
                           is_usual ? "" : " --db ", is_usual ? "" : quoted);
}

/* The report must not take the place of a header that was just patched. */
static bool spares_sources(const OvDestination *destination, const OvStudy *study, GError **error)
{
    const OvAdvice *advice = study->recommendation;
    g_autofree char *output = destination->path ? realpath(destination->path, NULL) : NULL;
    for (guint i = 0; output && advice && study->program && i < advice->files->len; i++) {
        g_autofree char *name = ov_bytes_unescape(((OvFileState *)advice->files->pdata[i])->path);
        g_autofree char *path =
            name ? ov_real_path(ov_patch_directory(study->program), name) : NULL;
        if (g_strcmp0(path, output) == 0) {
            return ov_fail(error, OV_ERROR_USAGE,
                           "-o %s would overwrite a source; name a report file, such as report.txt",
                           destination->path);
        }
    }
    return true;
}

static bool is_own(const OvStudy *study, GError **error)
{
    return !ov_study_is_imported(study) ||
           ov_fail(error, OV_ERROR_DATA,
                   "study %ld was imported, and only a patch that was proved here is applied. "
                   "Repeat the study, or read the patch with `ovadvise report %ld --format patch`",
                   study->study, study->study);
}

/* The latest study may be of another project, whose files nobody meant. */
static bool is_of_here(const OvStudy *study, GError **error)
{
    const char *directory = study->program ? ov_patch_directory(study->program) : NULL;
    g_autofree char *there = directory ? ov_real_path(directory, ".") : NULL;
    g_autofree char *started = there ? ov_real_path(study->program->directory, ".") : NULL;
    g_autofree char *here = ov_real_path(".", ".");
    return !there || !here || ov_path_below(there, here) || ov_path_below(here, there) ||
           g_strcmp0(started, here) == 0 ||
           ov_fail(error, OV_ERROR_DATA,
                   "the latest study is of another directory, %s. `ovadvise apply %ld` patches the "
                   "files there; `ovadvise history` lists the other studies",
                   directory, study->study);
}

static int apply(const OvOptions *options, const OvDestination *destination, const OvStudy *study,
                 GError **error)
{
    g_autoptr(OvHost) host = ov_host_new(error);
    g_auto(GStrv) changed = host ? ov_study_apply(host, study, error) : NULL;
    if (!changed) {
        return ov_exit_code(host, false);
    }
    g_autofree char *undo = undo_command(study, options->database);
    if (!ov_destination_write(destination,
                              ov_report_applied(study, changed, undo, destination->style), error)) {
        g_prefix_error(error, "the patch was applied, but ");
        return OV_EXIT_FAILURE;
    }
    return OV_EXIT_OK;
}

static int run(const OvOptions *options, GError **error)
{
    OvDestination destination;
    if (!ov_destination_choose(options, &destination, error)) {
        return OV_EXIT_USAGE;
    }
    g_autoptr(OvStudy) study = ov_named_study_load(options, error);
    return study && is_own(study, error) && (options->operands || is_of_here(study, error)) &&
                   spares_sources(&destination, study, error)
               ? apply(options, &destination, study, error)
               : OV_EXIT_FAILURE;
}

const OvSubcommand ov_apply_command = {
    .name = "apply",
    .operands = "[ID]",
    .summary = "Apply a study's recommended patch, the latest by default",
    .run = run,
};
