#include "source/reader/reader.h"
#include "source/tokens.h"

#include <string.h>

void ov_syntax_add_problem(OvSyntax *syntax, const char *file, long line, const char *message)
{
    void **known = ov_syntax_shared(syntax, "problem %s %ld %s", file, line, message);
    if (!*known) {
        OvParseProblem *problem = *known = g_new0(OvParseProblem, 1);
        *problem = (OvParseProblem){g_strdup(file), line, g_strdup(message),
                                    g_str_has_suffix(message, "file not found")};
        g_ptr_array_add(syntax->problems, problem);
    }
}

/* Where the user's own text is at fault: the error's place, or that of a note to it. */
static OvSpan blame(OvReader *reader, CXDiagnostic diagnostic)
{
    guint offset = 0;
    const OvUnitFile *file =
        ov_reader_file(reader, clang_getDiagnosticLocation(diagnostic), &offset);
    CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);
    for (unsigned i = 0; !file && i < clang_getNumDiagnosticsInSet(notes); i++) {
        CXDiagnostic note = clang_getDiagnosticInSet(notes, i);
        if (!g_str_has_prefix(ov_reader_name(reader, clang_getDiagnosticSpelling(note)),
                              "in file included")) {
            file = ov_reader_file(reader, clang_getDiagnosticLocation(note), &offset);
        }
    }
    return (OvSpan){file ? file->file : NULL, offset, offset};
}

void ov_reader_note_errors(OvReader *reader)
{
    CXDiagnosticSet all = clang_getDiagnosticSetFromTU(reader->unit);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(all, i);
        if (clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error) {
            continue;
        }
        const char *message = ov_reader_name(reader, clang_getDiagnosticSpelling(diagnostic));
        OvSpan place = blame(reader, diagnostic);
        if (place.file) {
            ov_syntax_add_problem(reader->syntax, place.file->path,
                                  ov_file_line(place.file, place.begin), message);
            g_array_append_val(reader->errors, place);
        } else if (g_str_has_suffix(message, "file not found")) {
            /* Any other error in the system's headers is about one that gcc wrote for itself. */
            ov_syntax_add_problem(
                reader->syntax,
                ov_reader_name(reader, clang_getTranslationUnitSpelling(reader->unit)), 1, message);
        }
    }
}

static bool is_spoiled(const OvReader *reader, const OvNode *node, GHashTable *spoiled_names)
{
    for (guint i = 0; i < reader->errors->len; i++) {
        if (ov_span_holds(node->span, g_array_index(reader->errors, OvSpan, i))) {
            return true;
        }
    }
    OV_EACH_TOKEN(token, node->span)
    {
        g_autofree char *word = ov_span_text(token);
        if (g_hash_table_contains(spoiled_names, word)) {
            return true;
        }
    }
    return false;
}

static void spoil_name(const OvNode *node, GHashTable *spoiled_names)
{
    bool is_nameless = node->name_offset == node->span.begin;
    if (!is_nameless) {
        g_hash_table_add(spoiled_names,
                         ov_span_text(ov_token_at(node->span.file, node->name_offset)));
    }
}

/* Clang drops what uses an invalid declaration without a word, so the text has to tell. */
void ov_reader_mark_broken(OvReader *reader)
{
    const OvSyntax *syntax = reader->syntax;
    if (reader->errors->len == 0) {
        return;
    }
    g_autoptr(
        GHashTable) spoiled_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < syntax->declarations->len; i++) {
        const OvNode *node = syntax->declarations->pdata[i];
        if (node->kind != OV_NODE_FUNCTION && is_spoiled(reader, node, spoiled_names)) {
            spoil_name(node, spoiled_names);
        }
    }
    for (guint i = 0; i < syntax->functions->len; i++) {
        OvSourceFunction *function = syntax->functions->pdata[i];
        const OvNode *holder =
            function->node->symbol->owner ? function->node->symbol->owner->definition : NULL;
        function->is_broken |= is_spoiled(reader, function->node, spoiled_names) ||
                               (holder && g_ptr_array_find(reader->doubtful, holder, NULL));
        if (function->is_broken) {
            function->node->symbol->definition = NULL; /* to its callers it is unknown */
        }
    }
}
