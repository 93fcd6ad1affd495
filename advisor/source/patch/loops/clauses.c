#include "source/patch/loops/clauses.h"

#include "base/words.h"
#include "source/tokens.h"

#include <string.h>

enum {
    WIDEST_LINE = 100,
};

void ov_clauses_add(OvPatch *patch, const OvDirective *directive, const char *clauses)
{
    OvSpan span = directive->span;
    const OvFile *file = span.file;
    bool is_continued = ov_file_line(file, span.begin) != ov_file_line(file, span.end);
    if (!is_continued && ov_file_column(file, span.end) + strlen(clauses) <= WIDEST_LINE) {
        ov_patch_insert(patch, file, span.end, " %s", clauses);
        return;
    }
    g_autofree char *indent = ov_indent_at(file, span.end);
    g_autofree char *step = is_continued ? g_strdup("") : ov_indent_step(file, span.end);
    ov_patch_insert(patch, file, span.end, " \\\n%s%s%s", indent, step, clauses);
}

void ov_clause_remove(OvPatch *patch, const OvDirective *directive, const OvClause *clause)
{
    OvSpan span = clause->span;
    const char *text = span.file->text;
    guint begin = span.begin;
    while (begin > directive->span.begin && strchr(" \t\r\n\\,", text[begin - 1])) {
        begin--;
    }
    ov_patch_replace(patch, (OvSpan){span.file, begin, span.end}, "%s", "");
}

void ov_clauses_unlist(OvPatch *patch, const OvDirective *directive, const char *clause_name,
                       char *const *names)
{
    for (guint i = 0; i < directive->clauses->len; i++) {
        const OvClause *clause = &g_array_index(directive->clauses, OvClause, i);
        if (!clause->argument || !g_str_equal(clause->name, clause_name)) {
            continue;
        }
        g_auto(GStrv) listed = g_strsplit(clause->argument, ",", -1);
        g_auto(GStrv) kept = NULL;
        for (char **name = listed; *name; name++) {
            if (!ov_words_contain(names, g_strstrip(*name))) {
                ov_words_add(&kept, *name);
            }
        }
        if (!kept) {
            ov_clause_remove(patch, directive, clause);
        } else if (ov_words_count(kept) < ov_words_count(listed)) {
            g_autofree char *list = g_strjoinv(strstr(clause->argument, ", ") ? ", " : ",", kept);
            ov_patch_replace(patch, clause->span, "%s(%s)", clause_name, list);
        }
    }
}

OvSpan ov_directive_word(const OvDirective *directive, const char *word)
{
    OvSpan found = {0};
    ov_span_find(directive->span, word, &found);
    return found;
}
