#include "cli/settings.h"

#include "base/home.h"
#include "base/spelling.h"
#include "base/words.h"
#include "cli/commands.h"
#include "cli/ini.h"
#include "cli/output.h"

#include <glob.h>
#include <string.h>

#define GENERAL_GROUP "ovadvise"

const OvOption ov_sources_key = {"sources", 0, G_OPTION_ARG_FILENAME_ARRAY,
                                 offsetof(OvOptions, operands), OV_TAKES_SOURCES};
const OvOption ov_arguments_key = {"arguments", 0, G_OPTION_ARG_FILENAME_ARRAY,
                                   offsetof(OvOptions, program.arguments), OV_TAKES_RUNS};

static char *const ONLY_ON_THE_COMMAND_LINE[] = {"config", "no-config", "help", "version", NULL};

const OvOption *ov_key_at(size_t index)
{
    static const OvOption *const own[] = {&ov_sources_key, &ov_arguments_key};
    return index < G_N_ELEMENTS(own) ? own[index] : ov_option_at(index - G_N_ELEMENTS(own));
}

bool ov_command_reads_settings(const OvSubcommand *command)
{
    return !(command->takes & OV_TAKES_CHANGES);
}

bool ov_command_takes_sources(const OvSubcommand *command)
{
    return strstr(command->operands, "SOURCE") || strstr(command->operands, "VERSION");
}

static bool find_group(const char *name, const OvSubcommand **command, GError **error)
{
    g_auto(GStrv) names = g_strdupv(OV_WORDS(GENERAL_GROUP));
    for (const OvSubcommand *const *known = ov_commands; *known; known++) {
        if (ov_command_reads_settings(*known)) {
            ov_words_add(&names, (*known)->name);
        }
    }
    *command = ov_command_named(name);
    return !*name || ov_words_contain(names, name) ||
           ov_fail(error, OV_ERROR_USAGE,
                   "there is no group [%s]; the nearest is [%s]. A group is [" GENERAL_GROUP
                   "], for the whole project, or the name of a command",
                   name, ov_nearest_name(name, names));
}

/* The first command that could be handed this option from a file; NULL if there is none. */
static const OvSubcommand *first_taker(const OvOption *option)
{
    const OvSubcommand *const *command = ov_commands;
    while (*command &&
           !(ov_command_reads_settings(*command) && ov_command_takes(*command, option))) {
        command++;
    }
    return ov_words_contain(ONLY_ON_THE_COMMAND_LINE, option->name) ? NULL : *command;
}

/* Whether the option has an effect in this command's group, or with NULL in the general one. */
static bool belongs_in(const OvSubcommand *group, const OvOption *option)
{
    const OvSubcommand *taker = first_taker(option);
    if (!group || !taker) {
        return taker && ov_command_takes_sources(taker);
    }
    return option == &ov_sources_key ? ov_command_takes_sources(group)
                                     : ov_command_takes(group, option);
}

static const OvOption *find_key(const char *key, const OvSubcommand *group, GError **error)
{
    g_auto(GStrv) names = NULL;
    const OvOption *misplaced = NULL;
    for (size_t i = 0; ov_key_at(i); i++) {
        const OvOption *option = ov_key_at(i);
        bool named = g_str_equal(option->name, key);
        if (!belongs_in(group, option)) {
            misplaced = named && !misplaced ? option : misplaced;
        } else if (named) {
            return option;
        } else {
            ov_words_add(&names, option->name);
        }
    }
    if (!misplaced) {
        ov_fail(error, OV_ERROR_USAGE, "there is no key \"%s\"; the nearest is \"%s\"", key,
                ov_nearest_name(key, names));
    } else if (first_taker(misplaced)) {
        ov_fail(error, OV_ERROR_USAGE, "%s has no effect under [%s]; put it under [%s]", key,
                group ? group->name : GENERAL_GROUP, first_taker(misplaced)->name);
    } else {
        ov_fail(error, OV_ERROR_USAGE, "--%s works only on the command line; remove it", key);
    }
    return NULL;
}

/* False if the value is neither yes nor no. A key alone means yes. */
static bool read_switch(const OvIniLine *line, GStrv *values)
{
    g_autofree char *answer = g_ascii_strdown(line->value ? line->value : "yes", -1);
    if (ov_words_contain(OV_WORDS("yes", "true", "on", "1"), answer)) {
        ov_words_add(values, "");
        return true;
    }
    return ov_words_contain(OV_WORDS("no", "false", "off", "0"), answer);
}

/* The shell would do this on the command line. */
static char *with_home(const char *path)
{
    char *whole = g_str_has_prefix(path, "~/") ? ov_user_path("HOME", "", path + 2) : NULL;
    return whole ? whole : g_strdup(path);
}

/* A pattern that matches nothing stays, and is later reported as a missing file. */
static void add_paths(GStrv *paths, const char *typed)
{
    g_autofree char *pattern = with_home(typed);
    glob_t found = {0};
    bool matched = !g_file_test(pattern, G_FILE_TEST_EXISTS) && glob(pattern, 0, NULL, &found) == 0;
    ov_words_extend(paths, matched ? found.gl_pathv : OV_WORDS(pattern));
    globfree(&found);
}

static bool read_words(const OvIniLine *line, bool are_paths, GStrv *values, GError **error)
{
    /* Skips what is quoted, and finds what a shell would not pass on. */
    g_autoptr(GRegex) shell_only =
        g_regex_new(
            "(?:'[^']*'|\"(?:\\\\.|[^\"\\\\])*\"|\\\\.)(*SKIP)(*FAIL)|[;<>|&]|(?<!\\S)#|\\\\$", 0,
            0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(shell_only, line->value, 0, &match)) {
        g_autofree char *sign = g_match_info_fetch(match, 0);
        return ov_fail(error, OV_ERROR_USAGE,
                       "%s has a bare %s; quote it if it is meant. A comment takes a line of its "
                       "own, a list goes on by repeating its key, and stdin = FILE redirects",
                       line->key, sign);
    }
    g_auto(GStrv) words = NULL;
    if (!ov_words_parse(&words, line->value, NULL)) {
        return ov_fail(error, OV_ERROR_USAGE, "%s has an unclosed quote: %s", line->key,
                       line->value);
    }
    for (char **word = words; word && *word; word++) {
        (are_paths ? add_paths : ov_words_add)(values, *word);
    }
    return true;
}

static bool read_values(const OvIniLine *line, const OvOption *option, GStrv *values,
                        GError **error)
{
    if (option->kind == G_OPTION_ARG_NONE) {
        return read_switch(line, values) ||
               ov_fail(error, OV_ERROR_USAGE, "%s is yes or no, not \"%s\"", line->key,
                       line->value);
    }
    if (ov_option_value_is_optional(option) && read_switch(line, values)) {
        return true;
    }
    if (!line->value) {
        return ov_fail(error, OV_ERROR_USAGE, "%s has no value; write %s = VALUE", line->key,
                       line->key);
    }
    if (option == &ov_sources_key || option == &ov_arguments_key) {
        return read_words(line, option == &ov_sources_key, values, error);
    }
    g_auto(GStrv) formats = g_str_equal(option->value, "FORMAT") ? ov_format_names() : NULL;
    if (formats && !ov_words_contain(formats, line->value)) {
        return ov_fail(error, OV_ERROR_USAGE, "there is no format \"%s\"; the nearest is \"%s\"",
                       line->value, ov_nearest_name(line->value, formats));
    }
    if (!ov_words_contain(OV_WORDS("FILE", "PATH"), option->value)) {
        ov_words_add(values, line->value);
    } else if (!*line->value) {
        return ov_fail(error, OV_ERROR_USAGE, "%s is empty; name a file or remove the line",
                       line->key);
    } else if (option->kind == G_OPTION_ARG_FILENAME_ARRAY) {
        add_paths(values, line->value);
    } else {
        g_autofree char *path = with_home(line->value);
        ov_words_add(values, path);
    }
    return true;
}

static bool check_once(const GArray *settings, const OvSetting *setting, GError **error)
{
    for (guint i = 0; setting->option->kind != G_OPTION_ARG_FILENAME_ARRAY && i < settings->len;
         i++) {
        const OvSetting *earlier = &g_array_index(settings, OvSetting, i);
        if (earlier->option == setting->option && earlier->command == setting->command) {
            return ov_fail(error, OV_ERROR_USAGE,
                           "%s takes one value, and line %ld has set it; remove one of the two",
                           setting->option->name, earlier->line);
        }
    }
    return true;
}

static bool add_setting(GArray *settings, const OvIniLine *line, GError **error)
{
    OvSetting setting = {line->number};
    if (!find_group(line->group, &setting.command, error)) {
        return false;
    }
    if (!line->key) {
        return true;
    }
    if (!g_regex_match_simple("^[-a-z0-9 ]+$", line->key, 0, 0) ||
        (!line->value && strchr(line->key, ' '))) {
        return ov_fail(error, OV_ERROR_USAGE,
                       "expected KEY = VALUE, a [GROUP] or a # comment. A list goes on by "
                       "repeating its key");
    }
    setting.option = find_key(line->key, setting.command, error);
    if (!setting.option || !check_once(settings, &setting, error) ||
        !read_values(line, setting.option, &setting.values, error)) {
        return false;
    }
    g_array_append_val(settings, setting);
    return true;
}

/* A value stays as typed, though a pattern then matches nothing, and flags become one word. */
static void doubt(const char *path, const OvSetting *setting, const char *value, GStrv *warnings)
{
    const char *kind = setting->option->value; /* NULL where the value is interpreted here */
    const char *surplus = NULL;
    if (kind && g_regex_match_simple("^('[^']*'|\"[^\"]*\")$", value, 0, 0)) {
        surplus = "the quotes are";
    } else if (kind && !g_str_equal(kind, "CMD") &&
               g_regex_match_simple("\\s[#;]\\s", value, 0, 0)) {
        surplus = "what looks like a comment is";
    }
    if (surplus) {
        ov_words_addf(warnings, "%s:%ld: %s part of the value, which is: %s", path, setting->line,
                      surplus, value);
    }
}

static void clear_setting(void *setting)
{
    g_strfreev(((OvSetting *)setting)->values);
}

GArray *ov_settings_read(const char *path, GStrv *warnings, GError **error)
{
    g_autoptr(GPtrArray) lines = ov_ini_read(path, error);
    if (!lines) {
        return NULL;
    }
    g_autoptr(GArray) settings = g_array_new(FALSE, FALSE, sizeof(OvSetting));
    g_array_set_clear_func(settings, clear_setting);
    for (guint i = 0; i < lines->len; i++) {
        const OvIniLine *line = lines->pdata[i];
        if (!add_setting(settings, line, error)) {
            g_prefix_error(error, "%s:%ld: ", path, line->number);
            return NULL;
        }
        if (line->value) {
            doubt(path, &g_array_index(settings, OvSetting, settings->len - 1), line->value,
                  warnings);
        }
    }
    return g_steal_pointer(&settings);
}
