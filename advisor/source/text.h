/* The bytes of the user's files, exactly as they were read, and places in them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct OvFile OvFile;

/* Bytes from `begin` up to `end`. */
typedef struct {
    const OvFile *file;
    guint begin, end;
} OvSpan;

struct OvFile {
    char *path; /* absolute, without symbolic links */
    char *text; /* followed by a NUL */
    guint length;
    GArray *line_starts; /* guint */
    GArray *inactive;    /* OvSpan that #if left out in some unit, in order */
};

/* Copies `text`. */
OvFile *ov_file_new(const char *path, const char *text, guint length);
void ov_file_free(OvFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvFile, ov_file_free)

/* Lines and columns count from 1; a column counts bytes, after any byte-order mark. */
long ov_file_line(const OvFile *file, guint offset);
long ov_file_column(const OvFile *file, guint offset);

/* The start of the line that holds `offset`, after any byte-order mark. */
guint ov_file_line_start(const OvFile *file, guint offset);

/* The first offset from `offset` on that is no blank, comment or continuation. */
guint ov_file_skip_blanks(const OvFile *file, guint offset);

/* Past the one comment or continuation at `offset`, if there is one. A line's end stays. */
guint ov_file_skip_filler(const OvFile *file, guint offset);

/* Past the name, number, string or single other byte at `offset`. */
guint ov_file_skip_token(const OvFile *file, guint offset);

bool ov_span_holds(OvSpan outer, OvSpan inner);
bool ov_spans_equal(OvSpan a, OvSpan b);
char *ov_span_text(OvSpan span);

/* For messages: on one line, without comments, with single spaces, as valid UTF-8. */
char *ov_span_phrase(OvSpan span);
