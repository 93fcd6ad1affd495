/* What stands for the marks in the templates of this folder. */
#pragma once

#include <glib.h>

/* roff. */
void ov_fill_manual_commands(GString *text);
void ov_fill_manual_options(GString *text);
void ov_fill_manual_rules(GString *text);

/* Assignments to the variables that completion.bash declares. */
void ov_fill_bash_tables(GString *text);

/* The same for completion.zsh. */
void ov_fill_zsh_tables(GString *text);
