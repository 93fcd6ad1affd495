#include "source/patch/diff.h"

#include "base/paths.h"
#include "source/patch/hunks.h"

#include <string.h>

static const char NOT_EXACT[] =
    "# A changed line has bytes that are not UTF-8, so this text only shows the patch.\n"
    "# For a recommended patch, `ovadvise apply` and `ovadvise report --format patch` are exact.\n";

/* git would put a hunk with no context after it at the end of the file. A line between header and
 * hunks makes it refuse instead, and `patch` skips that line. */
static const char NOT_FOR_GIT[] =
    "# For patch -p1, not for git apply: the line after a change is not UTF-8.\n";

/* Both tools read a name in C's quotes. */
static void append_name(GString *diff, const char *prefix, const char *name)
{
    g_autofree char *whole = g_strconcat(prefix, name, NULL);
    bool is_plain = g_utf8_validate(whole, -1, NULL) &&
                    !g_regex_match_simple("[\\x01-\\x20\"\\\\\\x7f]", whole, G_REGEX_RAW, 0);
    g_autofree char *escaped = g_strescape(whole, NULL);
    g_string_append_printf(diff, is_plain ? "%s\n" : "\"%s\"\n", is_plain ? whole : escaped);
}

static void append_file(GString *diff, const char *name, const char *note, const char *hunks)
{
    if (*hunks) {
        g_string_append(diff, "--- ");
        append_name(diff, "a/", name);
        g_string_append(diff, "+++ ");
        append_name(diff, "b/", name);
        g_string_append_printf(diff, "%s%s", note, hunks);
    }
}

static int by_path(gconstpointer a, gconstpointer b)
{
    return strcmp((*(OvFile *const *)a)->path, (*(OvFile *const *)b)->path);
}

static const char *name_in(const char *real_directory, const OvFile *file)
{
    return real_directory ? ov_path_below(real_directory, file->path) : NULL;
}

static bool can_be_patched(OvSpan edited, const char *real_directory, OvRefusal *refusal)
{
    const OvFile *file = edited.file;
    if (!name_in(real_directory, file)) {
        return ov_refuse(refusal, edited,
                         "%s lies outside the working directory; run ovadvise from a directory "
                         "that holds it too",
                         file->path);
    }
    guint first_nul = strlen(file->text);
    return first_nul == file->length ||
           ov_refuse(refusal, (OvSpan){file, first_nul, first_nul},
                     "this line holds a NUL byte, which a diff cannot; remove it");
}

static char *as_comment(const char *diff)
{
    g_autofree char *valid = g_utf8_make_valid(diff, (gssize)strlen(diff) - 1);
    g_autoptr(GString) lines = g_string_new(valid);
    g_string_replace(lines, "\n", "\n# ", 0);
    return g_strconcat(NOT_EXACT, "# ", lines->str, "\n", NULL);
}

char *ov_patches_diff(const GPtrArray *patches, const char *directory, OvRefusal *refusal)
{
    g_autofree char *real_directory = ov_real_path(directory, ".");
    g_autoptr(GPtrArray) files = ov_patches_files(patches);
    g_ptr_array_sort(files, by_path);
    g_autoptr(GString) diff = g_string_new(NULL);
    for (guint i = 0; i < files->len; i++) {
        const OvFile *file = files->pdata[i];
        g_autoptr(GArray) edits = ov_patches_edits(file, patches);
        if (!can_be_patched(g_array_index(edits, OvEdit, 0).span, real_directory, refusal)) {
            return NULL;
        }
        bool ends_bare = false;
        g_autofree char *hunks = ov_hunks_make_utf8(file, patches, &ends_bare);
        append_file(diff, name_in(real_directory, file), ends_bare ? NOT_FOR_GIT : "", hunks);
    }
    return g_utf8_validate(diff->str, -1, NULL) ? g_strdup(diff->str) : as_comment(diff->str);
}

GPtrArray *ov_patches_file_states(const GPtrArray *files, const GPtrArray *patches,
                                  const char *directory)
{
    g_autofree char *real_directory = ov_real_path(directory, ".");
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, (GPtrArray *)files, NULL, NULL);
    g_ptr_array_sort(sorted, by_path);
    GPtrArray *states = g_ptr_array_new_with_free_func(ov_file_state_type.free);
    for (guint i = 0; i < sorted->len; i++) {
        const OvFile *file = sorted->pdata[i];
        const char *name = name_in(real_directory, file);
        g_autofree char *hunks = ov_hunks_make(file, patches);
        OvFileState *state = ov_file_state_new();
        state->path = ov_bytes_escape(name ? name : file->path);
        state->sha256_before =
            g_compute_checksum_for_string(G_CHECKSUM_SHA256, file->text, file->length);
        if (*hunks) {
            g_autoptr(GString) patched = ov_patched_text(file, patches);
            state->sha256_after = g_compute_checksum_for_string(G_CHECKSUM_SHA256, patched->str,
                                                                (gssize)patched->len);
            state->hunks = ov_bytes_escape(hunks);
        }
        g_ptr_array_add(states, state);
    }
    return states;
}

char *ov_file_states_diff(const GPtrArray *states)
{
    GString *diff = g_string_new(NULL);
    for (guint i = 0; i < states->len; i++) {
        const OvFileState *state = states->pdata[i];
        g_autofree char *name = ov_bytes_unescape(state->path);
        g_autofree char *hunks = ov_bytes_unescape(state->hunks);
        if (name && hunks) {
            append_file(diff, name, "", hunks);
        }
    }
    return g_string_free(diff, FALSE);
}

static char *stripped_line(const OvFile *file, long line)
{
    const char *start = file->text + g_array_index(file->line_starts, guint, line - 1);
    return g_strstrip(g_strndup(start, strcspn(start, "\r\n")));
}

/* For a line `depth` lines into a replacement: the nearest replaced line that reads the same, or
 * else the one as deep. */
static long replaced_line(OvSpan replaced, long depth, const char *wanted)
{
    long first = ov_file_line(replaced.file, replaced.begin);
    long last = ov_file_line(replaced.file, replaced.end - (replaced.end > replaced.begin));
    long as_deep = MIN(first + depth, last);
    long best = 0;
    for (long line = first; line <= last; line++) {
        g_autofree char *text = stripped_line(replaced.file, line);
        if (g_str_equal(text, wanted) && (!best || ABS(line - as_deep) < ABS(best - as_deep))) {
            best = line;
        }
    }
    return best ? best : as_deep;
}

long ov_patches_original_line(const GPtrArray *patches, const OvFile *file, long patched_line)
{
    g_autoptr(GString) text = ov_patched_text(file, patches);
    g_autoptr(OvFile) patched = ov_file_new(file->path, text->str, text->len);
    if (patched_line < 1 || patched_line > patched->line_starts->len) {
        return OV_UNKNOWN;
    }
    long offset = g_array_index(patched->line_starts, guint, patched_line - 1);
    offset += (long)strspn(patched->text + offset, " \t");
    g_autoptr(GArray) edits = ov_patches_edits(file, patches);
    long growth = 0;
    for (guint i = 0; i < edits->len; i++) {
        const OvEdit *edit = &g_array_index(edits, OvEdit, i);
        long begin = edit->span.begin + growth;
        long length = (long)strlen(edit->text);
        if (offset < begin) {
            break;
        }
        if (offset < begin + length) {
            g_autofree char *wanted = stripped_line(patched, patched_line);
            return replaced_line(edit->span, patched_line - ov_file_line(patched, begin), wanted);
        }
        growth += length - (edit->span.end - edit->span.begin);
    }
    return ov_file_line(file, offset - growth);
}
