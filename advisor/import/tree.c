#include "import/tree.h"

#include "import/sheet.h"
#include "model/soundness.h"

#include <string.h>

static const char LOOP[] = "Loop ";

/* A loop that later rows may lie in. */
typedef struct {
    OvRow *row;
    bool is_empty;
    bool has_gaps; /* its lines are the hull of several ranges */
    bool is_summed;
} OpenLoop;

struct OvTree {
    GRegex *marks;
    GRegex *place;
    bool shows_folding; /* a browser's copy, which leaves out what is folded */
    const OvRow *function;
    GArray *open; /* OpenLoop, from the outermost */
};

OvTree *ov_tree_new(const char *text)
{
    OvTree *tree = g_new0(OvTree, 1);
    /* A save in an 8-bit encoding turns the marks into question marks. */
    tree->marks = g_regex_new("^(?|[►▶▼?] *(.*?) *([+–])|[►▶▼○?]? *(.*))$", 0, 0, NULL);
    tree->place = g_regex_new("^(?:.*? [-–] )?([^:]+): ?(\\d{1,9})(?:[-–](\\d{1,9}))?", 0, 0, NULL);
    tree->shows_folding = strstr(text, "▼") || g_regex_match_simple("\\?[^?\\n]*\\S–", text, 0, 0);
    tree->open = g_array_new(FALSE, FALSE, sizeof(OpenLoop));
    return tree;
}

void ov_tree_free(OvTree *tree)
{
    if (tree) {
        g_regex_unref(tree->marks);
        g_regex_unref(tree->place);
        g_array_unref(tree->open);
        g_free(tree);
    }
}

OvNodeLabel ov_tree_label(const OvTree *tree, const char *cell)
{
    g_autoptr(GMatchInfo) match = NULL;
    bool matched = g_regex_match(tree->marks, cell, 0, &match);
    g_autofree char *fold = matched ? g_match_info_fetch(match, 2) : NULL;
    OvNodeLabel label = {matched ? g_match_info_fetch(match, 1) : g_strdup(cell)};
    label.is_loop = g_str_has_prefix(label.name, LOOP) && g_ascii_isdigit(label.name[strlen(LOOP)]);
    label.is_innermost = !fold || !*fold;
    label.is_open = !label.is_innermost && (*fold != '+' || !tree->shows_folding);
    return label;
}

void ov_node_label_clear(OvNodeLabel *label)
{
    g_free(label->name);
}

static long line_of(const GMatchInfo *match, int group)
{
    g_autofree char *digits = g_match_info_fetch(match, group);
    long line = digits ? (long)g_ascii_strtoll(digits, NULL, 10) : 0;
    return line > 0 ? line : OV_UNKNOWN;
}

void ov_tree_place(const OvTree *tree, const char *text, OvRow *row)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!row->file && g_regex_match(tree->place, text, 0, &match)) {
        row->file = g_match_info_fetch(match, 1);
        row->line = line_of(match, 2);
        row->end_line = line_of(match, 3);
    }
}

void ov_tree_add_function(OvTree *tree, const OvRow *function)
{
    tree->function = function;
    g_array_set_size(tree->open, 0);
}

/* The first row below an open loop is inside it. Of later ones, only the lines can tell. */
static bool holds(const OpenLoop *outer, const OvRow *loop)
{
    return outer->is_empty ||
           (!outer->has_gaps && loop->line > 0 && g_strcmp0(outer->row->file, loop->file) == 0 &&
            outer->row->line <= loop->line && loop->end_line <= outer->row->end_line);
}

bool ov_tree_add_loop(OvTree *tree, const OvNodeLabel *label, OvRow *loop)
{
    loop->id = ov_count_of(g_ascii_strtod(label->name + strlen(LOOP), NULL));
    ov_tree_place(tree, label->name, loop);
    if (tree->function) {
        g_free(loop->module);
        loop->module = g_strdup(tree->function->module);
        loop->function = g_strdup(tree->function->name);
        loop->function_id = tree->function->id;
    }
    GArray *open = tree->open;
    while (open->len > 0 && !holds(&g_array_index(open, OpenLoop, open->len - 1), loop)) {
        g_array_set_size(open, open->len - 1);
    }
    if (open->len > OV_DEEPEST_LOOP) {
        return false;
    }
    bool is_summed = isnan(loop->inclusive_coverage);
    if (is_summed && (label->is_open || label->is_innermost)) {
        loop->inclusive_coverage = loop->coverage;
    }
    for (guint i = 0; i < open->len; i++) {
        OpenLoop *outer = &g_array_index(open, OpenLoop, i);
        outer->is_empty = false;
        outer->row->inclusive_coverage += outer->is_summed ? loop->inclusive_coverage : 0;
        loop->parent = outer->row->id;
    }
    if (label->is_open) {
        OpenLoop entry = {loop, true, strstr(label->name, "[...]") != NULL, is_summed};
        g_array_append_val(open, entry);
    }
    return true;
}
