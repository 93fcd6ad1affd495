/* ov-fill-template TEMPLATE OUTPUT: a step of the build. */
#include "packaging/fillings.h"

#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *mark;
    void (*fill)(GString *text);
} MARKS[] = {
    {"@COMMANDS@\n", ov_fill_manual_commands}, {"@OPTIONS@\n", ov_fill_manual_options},
    {"@RULES@\n", ov_fill_manual_rules},       {"    # @BASH_TABLES@\n", ov_fill_bash_tables},
    {"# @ZSH_TABLES@\n", ov_fill_zsh_tables},
};

static gboolean fill(const char *template, const char *output, GError **error)
{
    g_autofree char *contents = NULL;
    if (!g_file_get_contents(template, &contents, NULL, error)) {
        return FALSE;
    }
    g_autoptr(GString) text = g_string_new(contents);
    g_string_replace(text, "@VERSION@", OV_VERSION, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(MARKS); i++) {
        g_autoptr(GString) filling = g_string_new(NULL);
        MARKS[i].fill(filling);
        g_string_replace(text, MARKS[i].mark, filling->str, 1);
    }
    return g_file_set_contents(output, text->str, -1, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (argc == 3 && fill(argv[1], argv[2], &error)) {
        return EXIT_SUCCESS;
    }
    fprintf(stderr, "%s\n", error ? error->message : "usage: ov-fill-template TEMPLATE OUTPUT");
    return EXIT_FAILURE;
}
