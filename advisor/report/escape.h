/* Keeps the user's text from acting as markup or as a formula. */
#pragma once

#include <glib.h>

/* Both leave one line; Markdown loses its leading spaces. */
char *ov_markdown_text(const char *text);
char *ov_csv_field(const char *text);
