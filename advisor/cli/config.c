#include "cli/config.h"

#include "base/words.h"
#include "cli/output.h"
#include "cli/settings.h"

#include <string.h>

#define USUAL_FILE "ovadvise.ini"

/* Whoever gives one of a pair overrides the other too. */
static const char *const PAIRS[][2] = {
    {"format", "output"}, {"verbose", "quiet"}, {"sources", "run"}, {"sources", "build"}};

static const OvSetting *setting_at(const GArray *settings, guint index)
{
    return &g_array_index(settings, OvSetting, index);
}

static bool is_key(const OvSetting *setting, const char *name)
{
    return g_str_equal(setting->option->name, name);
}

static bool overrides(const char *given, const OvSetting *setting)
{
    bool paired = false;
    for (size_t i = 0; i < G_N_ELEMENTS(PAIRS); i++) {
        paired |= (g_str_equal(given, PAIRS[i][0]) && is_key(setting, PAIRS[i][1])) ||
                  (g_str_equal(given, PAIRS[i][1]) && is_key(setting, PAIRS[i][0]));
    }
    return paired || is_key(setting, given);
}

static GStrv keys_given(const OvOptions *options)
{
    GStrv keys = NULL;
    for (size_t i = 0; ov_key_at(i); i++) {
        if (ov_option_is_given(options, ov_key_at(i))) {
            ov_words_add(&keys, ov_key_at(i)->name);
        }
    }
    return keys;
}

static void drop_overridden(GArray *settings, char *const *given)
{
    for (; given && *given; given++) {
        for (guint i = settings->len; i-- > 0;) {
            if (overrides(*given, setting_at(settings, i))) {
                g_array_remove_index(settings, i);
            }
        }
    }
}

/* Those of one group. */
static GStrv sources_in(const GArray *settings, const OvSubcommand *group)
{
    GStrv sources = NULL;
    for (guint i = 0; i < settings->len; i++) {
        if (setting_at(settings, i)->option == &ov_sources_key &&
            setting_at(settings, i)->command == group) {
            ov_words_extend(&sources, setting_at(settings, i)->values);
        }
    }
    return sources;
}

/* Leaves the command's own group, and what that does not override of the general one. The general
 * group is about the program: its compiler is no filter for `history`, its output no place for an
 * export. The database is everyone's, or `report` would not find the study. */
static void keep_for_command(GArray *settings, const OvSubcommand *command, bool takes_general)
{
    g_auto(GStrv) sources = sources_in(settings, NULL);
    /* The files of one program are no versions of it. */
    bool takes_sources = strstr(command->operands, "SOURCE") || ov_words_count(sources) == 1;
    g_auto(GStrv) own = NULL;
    for (guint i = 0; i < settings->len; i++) {
        if (setting_at(settings, i)->command == command) {
            ov_words_add(&own, setting_at(settings, i)->option->name);
        }
    }
    for (guint i = settings->len; i-- > 0;) {
        const OvSetting *setting = setting_at(settings, i);
        bool general = !setting->command && ov_command_takes(command, setting->option) &&
                       (takes_general || is_key(setting, "db"));
        for (char **key = own; key && *key; key++) {
            general &= !overrides(*key, setting);
        }
        general &= setting->option != &ov_sources_key || takes_sources;
        if (!general && setting->command != command) {
            g_array_remove_index(settings, i);
        }
    }
}

static bool are_among(char *const *files, char *const *known)
{
    for (; *files; files++) {
        if (!ov_file_is_among(*files, known)) {
            return false;
        }
    }
    return true;
}

/* Some of the file's own sources, or a --run for the file's build, are still its program. */
static bool names_another_program(const GArray *settings, const OvSubcommand *command,
                                  const OvOptions *options, char *const *given)
{
    g_auto(GStrv) sources = sources_in(settings, NULL);
    g_auto(GStrv) own_sources = sources_in(settings, command);
    ov_words_extend(&sources, own_sources);
    bool has_commands = false;
    for (guint i = 0; i < settings->len; i++) {
        const OvSetting *setting = setting_at(settings, i);
        has_commands |= (!setting->command || setting->command == command) &&
                        (is_key(setting, "build") || is_key(setting, "run"));
    }
    if (options->operands) {
        return (sources || has_commands) && !are_among(options->operands, sources);
    }
    return sources && (ov_words_contain(given, "build") || ov_words_contain(given, "run"));
}

static void fill(OvOptions *options, const OvSetting *setting)
{
    size_t offset = setting->option->offset;
    if (setting->option->kind == G_OPTION_ARG_NONE) {
        G_STRUCT_MEMBER(gboolean, options, offset) = setting->values != NULL;
    } else if (setting->option->kind == G_OPTION_ARG_FILENAME_ARRAY) {
        ov_words_extend(G_STRUCT_MEMBER_P(options, offset), setting->values);
    } else if (setting->values) {
        G_STRUCT_MEMBER(char *, options, offset) = g_strdup(setting->values[0]);
    }
}

/* Bare flags join the file's where they win: the first directory counts, and the last macro. */
static void join_bare_flags(GStrv *bare, GStrv *flags)
{
    GStrv joined = NULL;
    g_auto(GStrv) last = NULL;
    for (char **flag = *bare; flag && *flag; flag++) {
        g_autofree char *quoted = ov_word_quote(*flag);
        ov_words_add(strchr("IL", (*flag)[1]) ? &joined : &last, quoted);
    }
    ov_words_extend(&joined, *flags);
    ov_words_extend(&joined, last);
    g_clear_pointer(bare, g_strfreev);
    g_strfreev(*flags);
    *flags = joined;
}

static void fill_all(OvOptions *options, const GArray *settings)
{
    OvProgramOptions *program = &options->program;
    bool cflags_given = program->cflags != NULL;
    bool ldflags_given = program->ldflags != NULL;
    for (guint i = 0; i < settings->len; i++) {
        fill(options, setting_at(settings, i));
    }
    if (program->cflags && !cflags_given) {
        join_bare_flags(&program->bare_cflags, &program->cflags);
    }
    if (program->ldflags && !ldflags_given) {
        join_bare_flags(&program->bare_ldflags, &program->ldflags);
    }
}

bool ov_config_apply(const OvSubcommand *command, OvOptions *options, OvConfig *config,
                     GError **error)
{
    if (options->config && options->no_config) {
        return ov_fail(error, OV_ERROR_USAGE, "give --config or --no-config, not both");
    }
    if (options->no_config || !ov_command_reads_settings(command) ||
        (!options->config &&
         !g_file_test(USUAL_FILE, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))) {
        return true;
    }
    config->path = g_strdup(options->config ? options->config : USUAL_FILE);
    config->settings = ov_settings_read(config->path, &config->warnings, error);
    if (!config->settings) {
        return false;
    }
    g_auto(GStrv) given = keys_given(options);
    bool studies = ov_command_takes_sources(command) && !ov_operands_are_ids(options);
    bool set_aside = studies && !options->config &&
                     names_another_program(config->settings, command, options, given);
    if (set_aside) {
        ov_words_add(&config->warnings, USUAL_FILE
                     " is about another program, so its options are not used. To use them all "
                     "the same, add --config " USUAL_FILE);
    }
    keep_for_command(config->settings, command, studies && !set_aside);
    for (guint i = config->settings->len; set_aside && i-- > 0;) {
        if (!is_key(setting_at(config->settings, i), "db")) {
            g_array_remove_index(config->settings, i);
        }
    }
    drop_overridden(config->settings, given);
    fill_all(options, config->settings);
    if (options->output && ov_file_is_among(options->output, OV_WORDS(config->path))) {
        ov_fail(error, OV_ERROR_USAGE,
                "-o %s would overwrite the options; name a report file, such as report.txt",
                options->output);
        ov_config_locate(config, error);
        return false;
    }
    return true;
}

char *ov_config_describe(const OvConfig *config)
{
    g_auto(GStrv) keys = NULL;
    for (guint i = 0; config->settings && i < config->settings->len; i++) {
        const char *key = setting_at(config->settings, i)->option->name;
        if (!ov_words_contain(keys, key)) {
            ov_words_add(&keys, key);
        }
    }
    g_autofree char *list = keys ? g_strjoinv(", ", keys) : NULL;
    return list ? g_strdup_printf("using %s: %s", config->path, list) : NULL;
}

static bool mentions(const char *message, const char *text)
{
    g_autofree char *escaped = g_regex_escape_string(text, -1);
    g_autofree char *pattern = g_strdup_printf("(?<![-\\w./])%s(?![-\\w/]|\\.\\w)", escaped);
    return *text && g_regex_match_simple(pattern, message, G_REGEX_RAW, 0);
}

/* The first group of the first match; NULL if there is none. */
static char *find_in(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* Values are judged where they are used, by messages that name the option, the value or both
 * before their remedy. 0 if this message is about something else; 2 if it names both. */
static int suspicion(const OvSetting *setting, const char *message)
{
    g_autofree char *cause = find_in(message, "^(.*?)(?:; |\\. |\n|$)");
    g_autofree char *option = find_in(cause, "(?:^|[ (])--?([a-z][-a-z]*)");
    g_autofree char *in_quotes = find_in(cause, "\"(.*)\"");
    const char *where = in_quotes ? in_quotes : option ? message : cause;
    bool has_value = false;
    for (char **value = setting->values; value && *value; value++) {
        g_auto(GStrv) items = g_strsplit(*value, ",", -1);
        for (char **item = items; *item; item++) {
            g_strstrip(*item);
            has_value |= mentions(where, *item) &&
                         (option || !g_ascii_isdigit(**item)); /* a number alone proves nothing */
        }
    }
    if (!option) {
        return has_value && setting->option != &ov_arguments_key;
    }
    bool named = is_key(setting, option) || (!option[1] && *option == setting->option->letter);
    return named ? 1 + has_value : 0;
}

void ov_config_locate(const OvConfig *config, GError **error)
{
    long line = 0;
    int strongest = 0;
    for (guint i = 0; *error && config->settings && i < config->settings->len; i++) {
        int strength = suspicion(setting_at(config->settings, i), (*error)->message);
        if (strength > strongest) {
            strongest = strength;
            line = setting_at(config->settings, i)->line;
        }
    }
    if (line > 0) {
        g_prefix_error(error, "%s:%ld: ", config->path, line);
    }
}

void ov_config_clear(OvConfig *config)
{
    g_free(config->path);
    g_clear_pointer(&config->settings, g_array_unref);
    g_strfreev(config->warnings);
}
