#include "base/words.h"
#include "cli/commands.h"
#include "packaging/fillings.h"
#include "packaging/offers.h"

static void add_quoted(GString *text, const char *before, const char *word, const char *after)
{
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(text, "%s%s%s", before, quoted, after);
}

/* The spellings of an option after which the next word is its value. */
static GStrv names_before_value(const OvOption *option)
{
    GStrv names = NULL;
    if (option->value && !ov_option_value_is_optional(option)) {
        ov_words_addf(&names, "--%s", option->name);
        if (option->letter) {
            ov_words_addf(&names, "-%c", option->letter);
        }
    }
    return names;
}

static void add_bash_offer(GString *text, const char *key, OvOffer offer)
{
    g_autofree char *words = g_strconcat(offer.files ? "FILES " : "", offer.words, NULL);
    add_quoted(text, "    offers[", key, "]=");
    add_quoted(text, "", words, "\n");
    g_free(offer.words);
}

static void add_bash_command(GString *text, const OvSubcommand *command)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; ov_option_at(i); i++) {
        const OvOption *option = ov_option_at(i);
        if (ov_command_takes(command, option)) {
            g_string_append_printf(names, "--%s ", option->name);
        }
    }
    add_quoted(text, "    options[", command->name, "]=");
    add_quoted(text, "", names->str, "\n");
    add_bash_offer(text, command->name, ov_offer_for_operands(command));
}

void ov_fill_bash_tables(GString *text)
{
    for (const OvSubcommand *const *command = ov_commands; *command; command++) {
        add_bash_command(text, *command);
    }
    for (size_t i = 0; ov_option_at(i); i++) {
        g_auto(GStrv) names = names_before_value(ov_option_at(i));
        for (char **name = names; name && *name; name++) {
            add_bash_offer(text, *name, ov_offer_for_value(ov_option_at(i)));
        }
    }
}

/* The last part of a specification for zsh's _arguments. */
static char *zsh_action(OvOffer offer)
{
    char *action = *offer.words ? g_strdup_printf("_ovadvise_offer %s %s",
                                                  offer.files ? "files" : "words", offer.words)
                                : g_strdup(offer.files ? "_files" : "()");
    g_free(offer.words);
    return action;
}

static void add_zsh_option(GString *text, const OvOption *option)
{
    g_autoptr(GString) help = g_string_new(option->help);
    g_string_replace(help, "\\", "\\\\", 0);
    g_string_replace(help, "]", "\\]", 0);
    g_autofree char *action = option->value ? zsh_action(ov_offer_for_value(option)) : NULL;
    bool optional = ov_option_value_is_optional(option);
    g_autofree char *value =
        action ? g_strdup_printf("%s:%s:%s", optional ? ":" : "", option->value, action) : NULL;
    g_autofree char *rest = g_strconcat("[", help->str, "]", value, NULL);
    g_autofree char *name =
        g_strconcat(option->kind == G_OPTION_ARG_FILENAME_ARRAY ? "*--" : "--", option->name,
                    value ? "=" : "", optional ? "-" : "", rest, NULL);
    add_quoted(text, "    ", name, "\n");
    if (option->letter) {
        g_autofree char *letter = g_strdup_printf("-%c%s", option->letter, rest);
        add_quoted(text, "    ", letter, "\n");
    }
}

void ov_fill_zsh_tables(GString *text)
{
    for (size_t i = 0; ov_option_at(i); i++) {
        g_auto(GStrv) names = names_before_value(ov_option_at(i));
        for (char **name = names; name && *name; name++) {
            add_quoted(text, "takes_next_word+=(", *name, ")\n");
        }
    }
    for (const OvSubcommand *const *command = ov_commands; *command; command++) {
        g_autofree char *described = g_strconcat((*command)->name, ":", (*command)->summary, NULL);
        add_quoted(text, "subcommands+=(", described, ")\n");
        g_autofree char *action = zsh_action(ov_offer_for_operands(*command));
        g_string_append_printf(text, "operands[%s]=", (*command)->name);
        add_quoted(text, "", action, "\n");
        g_string_append_printf(text, "local -a options_of_%s=(\n", (*command)->name);
        for (size_t i = 0; ov_option_at(i); i++) {
            if (ov_command_takes(*command, ov_option_at(i))) {
                add_zsh_option(text, ov_option_at(i));
            }
        }
        g_string_append(text, ")\n");
    }
}
