/* A change to the user's files, as replacements of their bytes. */
#pragma once

#include "source/text.h"

typedef struct {
    OvSpan span; /* empty for an insertion */
    char *text;
    OvSpan source;   /* that a move brings here; without a file otherwise */
    guint source_at; /* where in `text` that begins */
} OvEdit;

typedef struct {
    char *title;       /* for labels: "soa(Cell)", "dynamic,16@41" */
    GArray *edits;     /* OvEdit; insertions at one place apply in this order */
    GStrv assumptions; /* what only the user can vouch for, each a sentence without its full stop */
    bool reorders_maths; /* results may change in their last digits */
    GPtrArray *claims;   /* nodes and symbols that it reshapes, and that no other patch then may */
} OvPatch;

/* Why a change cannot be shown to be safe. */
typedef struct {
    const OvFile *file;
    long line;
    char *reason;
} OvRefusal;

OvPatch *ov_patch_new(const char *title_format, ...) G_GNUC_PRINTF(1, 2);
void ov_patch_free(OvPatch *patch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvPatch, ov_patch_free)

/* Adds a sentence to the patch's assumptions, once. */
void ov_patch_assume(OvPatch *patch, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* In each of these "\n" becomes the line end that the file has there. An edit that the patch has
 * already is not made twice. */
void ov_patch_replace(OvPatch *patch, OvSpan span, const char *format, ...) G_GNUC_PRINTF(3, 4);
void ov_patch_insert(OvPatch *patch, const OvFile *file, guint offset, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Replaces `place` by `before`, the text of `source` and `after`. The patch must also replace a
 * span that holds `source`. Other patches' edits inside `source` go along with it; those inside a
 * replaced span that reads the same are dropped. Neither counts as an overlap. */
void ov_patch_move(OvPatch *patch, OvSpan place, const char *before, OvSpan source,
                   const char *after);

/* Refuses a patch whose own edits overlap. */
bool ov_patch_check(const OvPatch *patch, OvRefusal *refusal);

/* Whether the two can be applied together: no edits overlap, and no claim is shared. */
bool ov_patches_agree(const OvPatch *a, const OvPatch *b);

/* The blanks that begin the line of `offset`, and one more level as the file indents there. */
char *ov_indent_at(const OvFile *file, guint offset);
char *ov_indent_step(const OvFile *file, guint offset);

/* Each OvFile that `patches` (OvPatch) edit, once. */
GPtrArray *ov_patches_files(const GPtrArray *patches);

/* The OvEdit of `patches` in one file, in the order in which they apply.
 * An #include that two patches add at one place is there once. */
GArray *ov_patches_edits(const OvFile *file, const GPtrArray *patches);

/* A file's text under `patches`, which must each pass ov_patch_check, and agree. */
GString *ov_patched_text(const OvFile *file, const GPtrArray *patches);

/* Keeps the first refusal, and returns false for `return ov_refuse(...)`. */
bool ov_refuse(OvRefusal *refusal, OvSpan where, const char *format, ...) G_GNUC_PRINTF(3, 4);
void ov_refusal_clear(OvRefusal *refusal);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OvRefusal, ov_refusal_clear)
