#include "source/patch/apply.h"

#include "base/paths.h"
#include "base/words.h"
#include "source/patch/hunks.h"
#include "source/patch/rewrite.h"

#include <errno.h>

/* What has become of the study's files. */
typedef struct {
    GArray *rewrites; /* OvRewrite */
    GStrv names;      /* of the rewrites */
    GStrv patched;    /* files that have the patch already */
    GStrv problems;   /* a line for each other file that is not as it was */
} Survey;

static void clear_rewrite(gpointer pointer)
{
    OvRewrite *rewrite = pointer;
    g_free(rewrite->path);
    g_string_free(rewrite->before, TRUE);
    g_string_free(rewrite->after, TRUE);
}

static void clear_survey(Survey *survey)
{
    g_array_unref(survey->rewrites);
    g_strfreev(survey->names);
    g_strfreev(survey->patched);
    g_strfreev(survey->problems);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, clear_survey)

static bool has_digest(const GString *text, const char *expected)
{
    g_autofree char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
    return g_strcmp0(digest, expected) == 0;
}

static GString *read_regular(const char *path)
{
    g_autofree char *text = NULL;
    gsize length = 0;
    bool is_read = g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                   g_file_get_contents(path, &text, &length, NULL);
    return is_read ? g_string_new_len(text, (gssize)length) : NULL;
}

/* Returns false if the stored state is damaged. */
static bool survey_file(Survey *survey, const char *directory, const OvFileState *state)
{
    g_autofree char *name = ov_bytes_unescape(state->path);
    g_autofree char *hunks = ov_bytes_unescape(state->hunks);
    if (!name || !state->sha256_before || !hunks != !state->sha256_after) {
        return false;
    }
    g_autofree char *path = ov_real_path(directory, name);
    bool is_gone = !path && errno != EACCES;
    g_autoptr(GString) before = path ? read_regular(path) : NULL;
    if (!before) {
        ov_words_addf(&survey->problems, "%s %s", name, is_gone ? "is gone" : "cannot be read");
    } else if (has_digest(before, state->sha256_after)) {
        ov_words_add(&survey->patched, name);
    } else if (!has_digest(before, state->sha256_before)) {
        ov_words_addf(&survey->problems, "%s has changed", name);
    } else if (hunks && !ov_path_below(directory, path)) {
        ov_words_addf(&survey->problems, "%s leads outside the study's directory, to %s", name,
                      path);
    } else if (hunks) {
        g_autoptr(GString) after = ov_hunks_apply(before->str, hunks);
        if (!after || !has_digest(after, state->sha256_after)) {
            return false;
        }
        OvRewrite rewrite = {g_steal_pointer(&path), g_steal_pointer(&before),
                             g_steal_pointer(&after)};
        g_array_append_val(survey->rewrites, rewrite);
        ov_words_add(&survey->names, name);
    }
    return true;
}

static bool has_patch(const OvStudy *study)
{
    const OvAdvice *advice = study->recommendation;
    for (guint i = 0; advice && study->program && i < advice->files->len; i++) {
        if (((const OvFileState *)advice->files->pdata[i])->hunks) {
            return ov_patch_directory(study->program) != NULL;
        }
    }
    return false;
}

static bool explain_no_patch(const OvStudy *study, GError **error)
{
    return ov_fail(
        error, OV_ERROR_DATA,
        "study %ld %s, so there is nothing to apply. `ovadvise report %ld` shows what it "
        "found, and `ovadvise history` lists the others",
        study->study,
        study->state == OV_STATE_COMPLETE ? "recommends no patch"
                                          : "ended before it could recommend a patch",
        study->study);
}

static bool is_as_studied(Survey *survey, const OvStudy *study, GError **error)
{
    if (survey->patched && !survey->names && !survey->problems) {
        g_autofree char *names = g_strjoinv(", ", survey->patched);
        return ov_fail(error, OV_ERROR_DATA, "the patch of study %ld is already applied to %s",
                       study->study, names);
    }
    for (char **name = survey->patched; name && *name; name++) {
        ov_words_addf(&survey->problems, "%s has its part of the patch already", *name);
    }
    g_autofree char *list = survey->problems ? g_strjoinv("\n  ", survey->problems) : NULL;
    return !list || ov_fail(error, OV_ERROR_DATA,
                            "nothing was changed: the files in %s are not as study %ld read them, "
                            "so its patch may not be safe.\n  %s\nRestore them, or run the study "
                            "again",
                            ov_patch_directory(study->program), study->study, list);
}

GStrv ov_study_apply(OvHost *host, const OvStudy *study, GError **error)
{
    if (!has_patch(study)) {
        explain_no_patch(study, error);
        return NULL;
    }
    g_autofree char *directory = ov_real_path(ov_patch_directory(study->program), ".");
    if (!directory) {
        ov_fail(error, OV_ERROR_MISSING,
                "cannot find %s, where study %ld was made: %s. Run the study again where the "
                "sources are now",
                ov_patch_directory(study->program), study->study, g_strerror(errno));
        return NULL;
    }
    g_auto(Survey) survey = {.rewrites = g_array_new(FALSE, FALSE, sizeof(OvRewrite))};
    g_array_set_clear_func(survey.rewrites, clear_rewrite);
    const GPtrArray *states = study->recommendation->files;
    for (guint i = 0; i < states->len; i++) {
        if (!survey_file(&survey, directory, states->pdata[i])) {
            ov_fail(error, OV_ERROR_DATA,
                    "nothing was changed: the stored patch of study %ld is damaged. Run the study "
                    "again",
                    study->study);
            return NULL;
        }
    }
    return is_as_studied(&survey, study, error) &&
                   ov_files_rewrite(host, (OvRewrite *)survey.rewrites->data, survey.rewrites->len,
                                    error)
               ? g_steal_pointer(&survey.names)
               : NULL;
}
