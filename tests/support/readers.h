/* The programs that our output is handed to: terminals, shells, Markdown and spreadsheets. */
#pragma once

#include "support/support.h"

/* UTF-8 with no control, format or separator character but tabs and line ends. */
void assert_inert(const char *text);

/* No line passes 80 columns, but one word, a diagnostic for an editor, or quoted code. */
void assert_fits_the_page(const char *text);

/* Split at commas or at semicolons, no cell but a number begins like a formula. */
void assert_no_formula(Fixture *fixture, const char *csv);

/* As GitHub renders it, with raw HTML let through and empty comments dropped. */
char *rendered_markdown(Fixture *fixture, const char *markdown);

#define SHELL_COUNT 3

/* Types `text` into an interactive sh, bash or zsh, and returns what that printed. */
char *paste(Fixture *fixture, int shell, const char *text);

/* All that a command writes to a terminal, with one more NAME=VALUE in its environment. */
char *on_a_terminal(Fixture *fixture, char *setting, char *const *words);
