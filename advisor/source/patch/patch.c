#include "source/patch/patch.h"

#include "base/words.h"

#include <string.h>

static void clear_edit(gpointer edit)
{
    g_free(((OvEdit *)edit)->text);
}

OvPatch *ov_patch_new(const char *title_format, ...)
{
    OvPatch *patch = g_new0(OvPatch, 1);
    va_list arguments;
    va_start(arguments, title_format);
    patch->title = g_strdup_vprintf(title_format, arguments);
    va_end(arguments);
    patch->edits = g_array_new(FALSE, FALSE, sizeof(OvEdit));
    g_array_set_clear_func(patch->edits, clear_edit);
    patch->assumptions = g_new0(char *, 1);
    patch->claims = g_ptr_array_new();
    return patch;
}

void ov_patch_free(OvPatch *patch)
{
    if (patch) {
        g_free(patch->title);
        g_array_unref(patch->edits);
        g_strfreev(patch->assumptions);
        g_ptr_array_unref(patch->claims);
        g_free(patch);
    }
}

void ov_patch_assume(OvPatch *patch, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!ov_words_contain(patch->assumptions, sentence)) {
        ov_words_add(&patch->assumptions, sentence);
    }
}

/* That of the line of `offset`, or of the line above a last line that has none. */
static const char *line_end_at(const OvFile *file, guint offset)
{
    guint next = MIN(ov_file_line(file, offset), file->line_starts->len - 1);
    if (next == 0) {
        return "\n";
    }
    guint start = g_array_index(file->line_starts, guint, next);
    if (file->text[start - 1] == '\r') {
        return "\r";
    }
    return start >= 2 && file->text[start - 2] == '\r' ? "\r\n" : "\n";
}

static bool is_same_edit(const OvEdit *a, const OvEdit *b)
{
    return ov_spans_equal(a->span, b->span) && g_str_equal(a->text, b->text);
}

static bool has_edit(const GArray *edits, const OvEdit *edit)
{
    for (guint i = 0; i < edits->len; i++) {
        if (is_same_edit(&g_array_index(edits, OvEdit, i), edit)) {
            return true;
        }
    }
    return false;
}

static char *with_line_ends(const char *plain, OvSpan span)
{
    GString *text = g_string_new(plain);
    /* Text that was copied from the file has its line ends already. */
    g_string_replace(text, "\r\n", "\n", 0);
    g_string_replace(text, "\n", line_end_at(span.file, span.begin), 0);
    return g_string_free(text, FALSE);
}

static void keep_edit(OvPatch *patch, OvEdit edit)
{
    g_assert(edit.span.begin <= edit.span.end && edit.span.end <= edit.span.file->length);
    if (has_edit(patch->edits, &edit)) {
        clear_edit(&edit);
    } else {
        g_array_append_val(patch->edits, edit);
    }
}

G_GNUC_PRINTF(3, 0)
static void add_edit(OvPatch *patch, OvSpan span, const char *format, va_list arguments)
{
    g_autofree char *plain = g_strdup_vprintf(format, arguments);
    keep_edit(patch, (OvEdit){span, with_line_ends(plain, span)});
}

void ov_patch_move(OvPatch *patch, OvSpan place, const char *before, OvSpan source,
                   const char *after)
{
    g_autofree char *head = with_line_ends(before, place);
    g_autofree char *moved = ov_span_text(source);
    g_autofree char *tail = with_line_ends(after, place);
    keep_edit(patch, (OvEdit){place, g_strconcat(head, moved, tail, NULL), source, strlen(head)});
}

void ov_patch_replace(OvPatch *patch, OvSpan span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_edit(patch, span, format, arguments);
    va_end(arguments);
}

void ov_patch_insert(OvPatch *patch, const OvFile *file, guint offset, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_edit(patch, (OvSpan){file, offset, offset}, format, arguments);
    va_end(arguments);
}

/* New lines, indentation and " {" at the edge of a span belong to what is around it. */
static bool lies_in(const OvEdit *edit, OvSpan span)
{
    bool is_at_edge = edit->span.end == span.begin || edit->span.begin == span.end;
    bool is_layout = strpbrk(edit->text, "\r\n") || g_ascii_isspace(edit->text[0]);
    return ov_span_holds(span, edit->span) && !(is_at_edge && is_layout);
}

static bool reads_the_same(OvSpan a, OvSpan b)
{
    return a.end - a.begin == b.end - b.begin &&
           memcmp(a.file->text + a.begin, b.file->text + b.begin, a.end - a.begin) == 0;
}

/* Whether `mover` takes the text of another patch's edit away, and that edit with it. */
static bool carries(const OvPatch *mover, const OvEdit *edit)
{
    for (guint i = 0; i < mover->edits->len && !edit->source.file; i++) {
        OvSpan source = g_array_index(mover->edits, OvEdit, i).source;
        if (source.file && lies_in(edit, source)) {
            return true;
        }
        for (guint k = 0; source.file && k < mover->edits->len; k++) {
            OvSpan replaced = g_array_index(mover->edits, OvEdit, k).span;
            if (lies_in(edit, replaced) && reads_the_same(replaced, source)) {
                return true;
            }
        }
    }
    return false;
}

/* An insertion at either end of a replacement does not overlap it. */
static bool overlap(OvSpan a, OvSpan b)
{
    return a.file == b.file && a.begin < b.end && b.begin < a.end;
}

static bool overlaps_any(OvSpan span, const GArray *edits, guint first)
{
    for (guint i = first; i < edits->len; i++) {
        if (overlap(span, g_array_index(edits, OvEdit, i).span)) {
            return true;
        }
    }
    return false;
}

bool ov_patch_check(const OvPatch *patch, OvRefusal *refusal)
{
    for (guint i = 0; i < patch->edits->len; i++) {
        OvSpan span = g_array_index(patch->edits, OvEdit, i).span;
        if (overlaps_any(span, patch->edits, i + 1)) {
            return ov_refuse(refusal, span, "this line would need two changes that overlap");
        }
    }
    return true;
}

bool ov_patches_agree(const OvPatch *a, const OvPatch *b)
{
    for (guint i = 0; i < a->claims->len; i++) {
        if (g_ptr_array_find(b->claims, a->claims->pdata[i], NULL)) {
            return false;
        }
    }
    for (guint i = 0; i < a->edits->len; i++) {
        const OvEdit *own = &g_array_index(a->edits, OvEdit, i);
        for (guint k = 0; k < b->edits->len; k++) {
            const OvEdit *other = &g_array_index(b->edits, OvEdit, k);
            if (overlap(own->span, other->span) && !carries(a, other) && !carries(b, own)) {
                return false;
            }
        }
    }
    return true;
}

char *ov_indent_at(const OvFile *file, guint offset)
{
    const char *start = file->text + ov_file_line_start(file, offset);
    return g_strndup(start, strspn(start, " \t"));
}

/* The line's indentation, or NULL for blank lines, directives and the insides of comments. */
static char *code_indent(const OvFile *file, guint index)
{
    guint start = g_array_index(file->line_starts, guint, index);
    char first = file->text[start + strspn(file->text + start, " \t")];
    return strchr("\r\n#*/", first) ? NULL : ov_indent_at(file, start);
}

/* What the code after line `index` adds to its indentation, if that line opens a block. */
static char *step_after(const OvFile *file, guint index)
{
    const guint *starts = &g_array_index(file->line_starts, guint, 0);
    g_autofree char *outer = code_indent(file, index);
    g_autofree char *line = ov_span_phrase((OvSpan){file, starts[index], starts[index + 1]});
    bool is_loop = g_str_has_prefix(line, "for") && g_str_has_suffix(line, ")");
    if (!outer || !(is_loop || g_str_has_suffix(line, "{"))) {
        return NULL;
    }
    for (guint next = index + 1; next < file->line_starts->len; next++) {
        g_autofree char *inner = code_indent(file, next);
        if (inner) {
            bool is_deeper = g_str_has_prefix(inner, outer) && inner[strlen(outer)];
            return is_deeper ? g_strdup(inner + strlen(outer)) : NULL;
        }
    }
    return NULL;
}

char *ov_indent_step(const OvFile *file, guint offset)
{
    guint here = ov_file_line(file, offset) - 1;
    guint whole_lines = file->line_starts->len - 1;
    for (guint distance = 0; distance <= whole_lines; distance++) {
        char *step = here + distance < whole_lines ? step_after(file, here + distance) : NULL;
        if (!step && distance < here) {
            step = step_after(file, here - distance - 1);
        }
        if (step) {
            return step;
        }
    }
    g_autofree char *indent = ov_indent_at(file, offset);
    return g_strdup(indent[0] == '\t' ? "\t" : "    ");
}

GPtrArray *ov_patches_files(const GPtrArray *patches)
{
    GPtrArray *files = g_ptr_array_new();
    for (guint i = 0; i < patches->len; i++) {
        const OvPatch *patch = patches->pdata[i];
        for (guint j = 0; j < patch->edits->len; j++) {
            const OvFile *file = g_array_index(patch->edits, OvEdit, j).span.file;
            if (!g_ptr_array_find(files, file, NULL)) {
                g_ptr_array_add(files, (gpointer)file);
            }
        }
    }
    return files;
}

static int by_place(gconstpointer a, gconstpointer b)
{
    OvSpan left = ((const OvEdit *)a)->span;
    OvSpan right = ((const OvEdit *)b)->span;
    if (left.begin != right.begin) {
        return left.begin < right.begin ? -1 : 1;
    }
    return (left.end > right.end) - (left.end < right.end);
}

/* Appends the text of `span` under `edits`, which are in order and all lie in it. */
static void append_edited(GString *text, OvSpan span, const GArray *edits)
{
    guint copied = span.begin;
    for (guint i = 0; i < edits->len; i++) {
        const OvEdit *edit = &g_array_index(edits, OvEdit, i);
        g_assert(copied <= edit->span.begin);
        g_string_append_len(text, span.file->text + copied, edit->span.begin - copied);
        g_string_append(text, edit->text);
        copied = edit->span.end;
    }
    g_string_append_len(text, span.file->text + copied, span.end - copied);
}

/* The text of an edit of `owner`, with what other patches make of the text that it moves. */
static char *final_text(const OvEdit *edit, const OvPatch *owner, const GPtrArray *patches)
{
    if (!edit->source.file) {
        return g_strdup(edit->text);
    }
    g_autoptr(GArray) inside = g_array_new(FALSE, FALSE, sizeof(OvEdit));
    for (guint i = 0; i < patches->len; i++) {
        const OvPatch *patch = patches->pdata[i];
        for (guint j = 0; patch != owner && j < patch->edits->len; j++) {
            const OvEdit *other = &g_array_index(patch->edits, OvEdit, j);
            if (!other->source.file && lies_in(other, edit->source)) {
                g_array_append_val(inside, *other);
            }
        }
    }
    g_array_sort(inside, by_place);
    GString *text = g_string_new_len(edit->text, edit->source_at);
    append_edited(text, edit->source, inside);
    g_string_append(text, edit->text + edit->source_at + edit->source.end - edit->source.begin);
    return g_string_free(text, FALSE);
}

static bool is_carried(const OvEdit *edit, const OvPatch *owner, const GPtrArray *patches)
{
    for (guint i = 0; i < patches->len; i++) {
        if (patches->pdata[i] != owner && carries(patches->pdata[i], edit)) {
            return true;
        }
    }
    return false;
}

GArray *ov_patches_edits(const OvFile *file, const GPtrArray *patches)
{
    GArray *edits = g_array_new(FALSE, FALSE, sizeof(OvEdit));
    g_array_set_clear_func(edits, clear_edit);
    for (guint i = 0; i < patches->len; i++) {
        const OvPatch *patch = patches->pdata[i];
        for (guint j = 0; j < patch->edits->len; j++) {
            const OvEdit *edit = &g_array_index(patch->edits, OvEdit, j);
            bool is_repeated = g_str_has_prefix(edit->text, "#include") && has_edit(edits, edit);
            if (edit->span.file == file && !is_repeated && !is_carried(edit, patch, patches)) {
                OvEdit final = {edit->span, final_text(edit, patch, patches)};
                g_array_append_val(edits, final);
            }
        }
    }
    g_array_sort(edits, by_place); /* stable */
    return edits;
}

GString *ov_patched_text(const OvFile *file, const GPtrArray *patches)
{
    g_autoptr(GArray) edits = ov_patches_edits(file, patches);
    GString *text = g_string_sized_new(file->length);
    append_edited(text, (OvSpan){file, 0, file->length}, edits);
    return text;
}

bool ov_refuse(OvRefusal *refusal, OvSpan where, const char *format, ...)
{
    if (refusal && !refusal->reason) {
        va_list arguments;
        va_start(arguments, format);
        refusal->reason = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        refusal->file = where.file;
        refusal->line = where.file ? ov_file_line(where.file, where.begin) : 0;
    }
    return false;
}

void ov_refusal_clear(OvRefusal *refusal)
{
    g_free(refusal->reason);
    *refusal = (OvRefusal){0};
}
