/* The tree of functions and loops on a ONE View page. Saved as text it has lost its indentation,
 * and keeps only the marks that fold it: "►f+", "▼f–" and "○f". Does no I/O. */
#pragma once

#include "model/profile.h"

typedef struct OvTree OvTree;

/* `text` is the whole page. */
OvTree *ov_tree_new(const char *text);
void ov_tree_free(OvTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvTree, ov_tree_free)

typedef struct {
    char *name; /* without the marks */
    bool is_loop;
    bool is_innermost;
    bool is_open; /* the next row lies inside it */
} OvNodeLabel;

OvNodeLabel ov_tree_label(const OvTree *tree, const char *cell);
void ov_node_label_clear(OvNodeLabel *label);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OvNodeLabel, ov_node_label_clear)

/* Sets the file and the lines from "main.c:4-7", also within "Loop 3 - main.c:4-7 - exec". */
void ov_tree_place(const OvTree *tree, const char *text, OvRow *row);

/* Rows are added in the page's order, and must outlive the tree. A loop gets its id, place,
 * function and parent, and its coverage counts towards the loops around it; false if those are
 * more than OV_DEEPEST_LOOP. */
void ov_tree_add_function(OvTree *tree, const OvRow *function);
bool ov_tree_add_loop(OvTree *tree, const OvNodeLabel *label, OvRow *loop);
