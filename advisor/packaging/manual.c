#include "base/words.h"
#include "cli/commands.h"
#include "packaging/fillings.h"
#include "report/explanation.h"

/* One line of text. The empty character before it keeps a leading . or ' from being a request. */
static void add_line(GString *text, const char *before, const char *words)
{
    g_autoptr(GString) line = g_string_new(words);
    g_string_replace(line, "\\", "\\e", 0);
    g_string_replace(line, "-", "\\-", 0);
    g_string_replace(line, "'", "\\(aq", 0);
    g_string_replace(line, "`", "\\(ga", 0);
    g_string_replace(line, "\n", " ", 0);
    g_string_append_printf(text, "\\&%s%s\\fR\n", before, line->str);
}

static void add_item(GString *text, const char *name, const char *operands, const char *sentence)
{
    g_string_append(text, ".TP\n");
    add_line(text, "\\fB", name);
    if (*operands) {
        g_string_truncate(text, text->len - 1);
        add_line(text, *operands == '[' && operands[1] == '=' ? "\\fI" : " \\fI", operands);
    }
    g_autofree char *closed =
        g_strconcat(sentence, g_str_has_suffix(sentence, ".") ? "" : ".", NULL);
    add_line(text, "", closed);
}

void ov_fill_manual_commands(GString *text)
{
    for (const OvSubcommand *const *command = ov_commands; *command; command++) {
        add_item(text, (*command)->name, (*command)->operands, (*command)->summary);
    }
}

static void add_options_under(GString *text, const char *heading)
{
    g_string_append_printf(text, ".SS For %s\n", heading);
    for (size_t i = 0; ov_option_at(i); i++) {
        const OvOption *option = ov_option_at(i);
        g_autofree char *takers = ov_commands_taking(option);
        char letter[] = {'-', option->letter, ',', ' ', '\0'};
        g_autofree char *name = g_strconcat(option->letter ? letter : "", "--", option->name, NULL);
        if (g_str_equal(takers, heading)) {
            add_item(text, name, option->value ? option->value : "", option->help);
        }
    }
}

/* In the order of the commands, so the main one's come first. */
void ov_fill_manual_options(GString *text)
{
    g_auto(GStrv) headings = NULL;
    for (const OvSubcommand *const *command = ov_commands; *command; command++) {
        for (size_t i = 0; ov_option_at(i); i++) {
            g_autofree char *takers = ov_commands_taking(ov_option_at(i));
            if (ov_command_takes(*command, ov_option_at(i)) &&
                !ov_words_contain(headings, takers)) {
                ov_words_add(&headings, takers);
                add_options_under(text, takers);
            }
        }
    }
}

void ov_fill_manual_rules(GString *text)
{
    g_autoptr(GPtrArray) rules = ov_explanations();
    for (guint i = 0; i < rules->len; i++) {
        const OvExplanation *rule = rules->pdata[i];
        add_item(text, rule->rule, "", rule->summary);
    }
}
