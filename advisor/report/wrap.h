/* Breaks lines to fit a terminal. */
#pragma once

#include <glib.h>

#define OV_PAGE_WIDTH 80

/* The columns that printable text takes. A `length` of -1 is all of it. */
long ov_text_width(const char *text, gssize length);

/* Appends `text`, which starts at `column`, and a line end. Later lines start at `indent`. */
void ov_wrap_words(GString *out, const char *text, long column, long indent);

/* The same for a shell command, which stays the same command. */
void ov_wrap_command(GString *out, const char *command, long indent);
