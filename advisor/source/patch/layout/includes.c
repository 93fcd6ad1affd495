#include "source/patch/layout/includes.h"

#include "model/workload.h"
#include "source/tokens.h"

#include <string.h>

/* The name in an #include line, without its directories; NULL for any other line. */
static char *included_name(OvSpan line)
{
    OvSpan word = ov_preprocessor_word(line);
    if (!ov_token_is(word, "include")) {
        return NULL;
    }
    const char *name = line.file->text + MIN(ov_token_after(word).begin + 1, line.end);
    g_autofree char *path = g_strndup(name, strcspn(name, "\">\r\n"));
    return g_path_get_basename(path);
}

static bool line_includes(OvSpan line, const OvFile *file)
{
    g_autofree char *name = included_name(line);
    return name && g_str_equal(name, strrchr(file->path, '/') + 1);
}

static bool reaches(const OvSyntax *syntax, OvSpan text, const OvFile *goal, GHashTable *seen)
{
    g_autoptr(GArray) lines = ov_preprocessor_lines(text);
    for (guint i = 0; i < lines->len; i++) {
        for (guint j = 0; j < syntax->files->len; j++) {
            OvFile *file = syntax->files->pdata[j];
            if (line_includes(g_array_index(lines, OvSpan, i), file) &&
                (file == goal || (g_hash_table_add(seen, file) &&
                                  reaches(syntax, ov_file_span(file), goal, seen)))) {
                return true;
            }
        }
    }
    return false;
}

static bool text_includes(const OvSyntax *syntax, OvSpan text, const OvFile *goal)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    return reaches(syntax, text, goal, seen);
}

static bool sees(const OvSyntax *syntax, OvSpan place, OvSpan declaration, GHashTable *seen)
{
    if (place.file == declaration.file) {
        return place.begin >= declaration.end;
    }
    if (text_includes(syntax, (OvSpan){place.file, 0, place.begin}, declaration.file) ||
        !g_hash_table_add(seen, (gpointer)place.file)) {
        return true;
    }
    bool is_included = false;
    for (guint i = 0; i < syntax->files->len; i++) {
        g_autoptr(GArray) lines = ov_preprocessor_lines(ov_file_span(syntax->files->pdata[i]));
        for (guint j = 0; j < lines->len; j++) {
            OvSpan line = g_array_index(lines, OvSpan, j);
            if (line_includes(line, place.file)) {
                is_included = true;
                if (!sees(syntax, line, declaration, seen)) {
                    return false;
                }
            }
        }
    }
    return is_included;
}

bool ov_place_sees(const OvSyntax *syntax, OvSpan place, OvSpan declaration)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    return sees(syntax, place, declaration, seen);
}

void ov_file_languages(const OvSyntax *syntax, const OvFile *file, bool *is_c, bool *is_cxx)
{
    *is_c = *is_cxx = false;
    for (guint i = 0; i < syntax->files->len; i++) {
        const OvFile *source = syntax->files->pdata[i];
        OvLanguage language = ov_language_of(source->path);
        if (source == file || text_includes(syntax, ov_file_span(source), file)) {
            *is_c |= language == OV_LANGUAGE_C;
            *is_cxx |= language == OV_LANGUAGE_CXX;
        }
    }
}

static bool names_header(const char *name, const char *header)
{
    g_autofree char *as_c = name[0] == 'c' ? g_strconcat(name + 1, ".h", NULL) : NULL;
    return g_str_equal(name, header) || g_strcmp0(as_c, header) == 0;
}

/* The start of the first code, or of the comments directly above it. */
static guint before_first_code(const OvFile *file, const GArray *lines)
{
    guint gap = ov_file_span(file).begin;
    OvSpan code = ov_token_at(file, gap);
    for (guint i = 0; i < lines->len && g_array_index(lines, OvSpan, i).begin == code.begin; i++) {
        gap = g_array_index(lines, OvSpan, i).end;
        code = ov_token_at(file, gap);
    }
    guint start = gap == ov_file_span(file).begin ? gap : code.begin;
    int line_ends = 0;
    for (guint at = gap; at < code.begin; at = MAX(at + 1, ov_file_skip_filler(file, at))) {
        line_ends =
            file->text[at] == '\n' ? line_ends + 1 : line_ends * g_ascii_isspace(file->text[at]);
        start = file->text[at] == '\n' && (line_ends > 1 || start > at) ? at + 1 : start;
    }
    return start;
}

void ov_patch_include(OvPatch *patch, OvSpan place, const char *header)
{
    const OvFile *file = place.file;
    g_autoptr(
        GArray) lines = ov_preprocessor_lines((OvSpan){file, ov_file_span(file).begin, place.begin});
    /* Backward, passing over the conditional blocks that end before `place`. */
    const OvSpan *last = NULL;
    int closed = 0;
    for (guint i = lines->len; i-- > 0;) {
        const OvSpan *line = &g_array_index(lines, OvSpan, i);
        OvSpan word = ov_preprocessor_word(*line);
        closed += ov_token_is(word, "endif") || (!closed && ov_token_is(word, "else elif"));
        closed -= closed > 0 && ov_token_is(word, "if ifdef ifndef");
        g_autofree char *name = closed ? NULL : included_name(*line);
        if (name && names_header(name, header)) {
            return;
        }
        bool is_standard = name && ov_token_is(ov_token_after(word), "<");
        if (name && (!last || (is_standard && !ov_span_find(*last, "<", NULL)))) {
            last = line;
        }
    }
    if (last) {
        guint next_line = g_array_index(file->line_starts, guint, ov_file_line(file, last->end));
        ov_patch_insert(patch, file, next_line, "#include <%s>\n", header);
    } else {
        ov_patch_insert(patch, file, before_first_code(file, lines), "#include <%s>\n", header);
    }
}
