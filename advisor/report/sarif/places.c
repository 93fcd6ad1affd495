/* Where a finding is, and how it is known again. */
#include "report/sarif/parts.h"

#include "base/paths.h"
#include "base/words.h"

#include <string.h>

static const char BASE_ID[] = "%SRCROOT%";

enum {
    FINGERPRINT_DIGITS = 16,
    DIRECTIVE_LINES = 2, /* that may stand above a loop */
};

static const char *home_of(const OvStudy *study)
{
    const char *directory = study->program->directory;
    return directory && g_path_is_absolute(directory) ? directory : NULL;
}

/* Code review takes paths from the top of the repository, wherever the study was made. */
static const char *root_of(const OvStudy *study)
{
    const char *home = home_of(study);
    const char *top = study->git ? study->git->top : NULL;
    if (!home || !top) {
        return home;
    }
    g_autofree char *program = g_canonicalize_filename(study->program->name, home);
    return ov_path_below(top, program) ? top : home;
}

static char *uri_of(const char *path)
{
    g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
    return g_strconcat(g_path_is_absolute(path) ? "file://" : "", escaped, NULL);
}

json_t *ov_sarif_bases(const OvStudy *study)
{
    const char *root = root_of(study);
    if (!root) {
        return NULL;
    }
    g_autofree char *uri = uri_of(root);
    return json_pack("{s{ss+}}", BASE_ID, "uri", uri, g_str_has_suffix(uri, "/") ? "" : "/");
}

static char *path_of(const OvStudy *study, const char *file)
{
    return home_of(study) ? g_canonicalize_filename(file, home_of(study)) : g_strdup(file);
}

json_t *ov_sarif_artifact(const OvStudy *study, const char *file)
{
    g_autofree char *path = path_of(study, file);
    const char *root = root_of(study);
    const char *below = root ? ov_path_below(root, path) : NULL;
    g_autofree char *uri = uri_of(below ? below : path);
    return json_pack("{ssss*}", "uri", uri, "uriBaseId", below ? BASE_ID : NULL);
}

/* Code review drops a log in which a result has no file, so one about the whole run gets the
 * program's. */
static const char *file_of(const OvStudy *study, const OvFinding *finding)
{
    const OvWorkload *program = study->program;
    if (finding->file) {
        return finding->file;
    }
    if (ov_words_count(program->sources) > 0) {
        return ov_words_contain(program->sources, program->name) ? program->name
                                                                 : program->sources[0];
    }
    const OvProfile *profile = study->baseline ? study->baseline->profile : NULL;
    for (guint i = 0; profile && i < profile->functions->len; i++) {
        const OvRow *function = profile->functions->pdata[i];
        if (function->file && function->category == OV_CATEGORY_EXE) {
            return function->file;
        }
    }
    return program->executable ? program->executable : program->name;
}

/* The finding's own line, as the study read it; NULL if that is unknown. */
static char *line_of(const OvFinding *finding)
{
    const OvExcerpt *excerpt = finding->excerpt;
    if (!excerpt || !excerpt->text || excerpt->first_line < 1) {
        return NULL;
    }
    g_auto(GStrv) lines = g_strsplit(excerpt->text, "\n", -1);
    long index = finding->line - excerpt->first_line;
    return index >= 0 && index < (long)g_strv_length(lines) ? g_utf8_make_valid(lines[index], -1)
                                                            : NULL;
}

static const char *function_of(const OvStudy *study, const OvFinding *finding)
{
    g_autofree char *path = finding->file ? path_of(study, finding->file) : NULL;
    for (guint i = 0; path && i < study->source_loops->len; i++) {
        const OvSourceLoop *loop = study->source_loops->pdata[i];
        if (finding->line >= loop->line - DIRECTIVE_LINES && finding->line <= loop->end_line &&
            g_str_equal(loop->file, path)) {
            return loop->function;
        }
    }
    return NULL;
}

json_t *ov_sarif_location(const OvStudy *study, const OvFinding *finding)
{
    return json_pack("{s{sos{sI}}}", "physicalLocation", "artifactLocation",
                     ov_sarif_artifact(study, file_of(study, finding)), "region", "startLine",
                     (json_int_t)(finding->file ? CLAMP(finding->line, 1, G_MAXINT32) : 1));
}

/* Leaves out the line's number and layout, and all that was measured. */
static char *identity_of(const OvStudy *study, const OvFinding *finding)
{
    g_autoptr(json_t) artifact = ov_sarif_artifact(study, file_of(study, finding));
    g_autofree char *line = line_of(finding);
    const char *function = function_of(study, finding);
    GString *identity = g_string_new(NULL);
    g_string_printf(identity, "%s\n%s\n%s\n", finding->rule,
                    json_string_value(json_object_get(artifact, "uri")), function ? function : "");
    for (const char *next = line; next && *next; next++) {
        g_string_append_len(identity, next, !g_ascii_isspace(*next));
    }
    return g_string_free(identity, FALSE);
}

char *ov_sarif_fingerprint(const OvStudy *study, const OvFinding *finding)
{
    g_autofree char *identity = identity_of(study, finding);
    /* Lines that read the same are numbered in the file's order, since the list's follows times. */
    int number = 1;
    bool is_earlier = true;
    for (guint i = 0; i < study->findings->len; i++) {
        const OvFinding *other = study->findings->pdata[i];
        is_earlier &= other != finding;
        if ((other->line < finding->line || (other->line == finding->line && is_earlier)) &&
            g_str_equal(other->rule, finding->rule)) {
            g_autofree char *others = identity_of(study, other);
            number += g_str_equal(others, identity);
        }
    }
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    return g_strdup_printf("%.*s:%d", FINGERPRINT_DIGITS, digest, number);
}
