#include "cli/options.h"

#include "base/words.h"
#include "cli/commands.h"

#include <string.h>

/* Values are parsed as file names, which GLib passes on byte for byte in any locale. */
#define ONE G_OPTION_ARG_FILENAME
#define MANY G_OPTION_ARG_FILENAME_ARRAY
#define SWITCH G_OPTION_ARG_NONE
#define COMMON(member) offsetof(OvOptions, member), 0
#define BUILD(member) offsetof(OvOptions, program.member), OV_TAKES_SOURCES
#define RUN(member) offsetof(OvOptions, program.member), OV_TAKES_RUNS
#define WRAP(member) offsetof(OvOptions, wrap.member), OV_TAKES_CHANGES
#define FILTER(member) offsetof(OvOptions, filter.member), OV_TAKES_FILTERS

static const OvOption OPTIONS[] = {
    {"build", 0, ONE, RUN(build), "CMD", "How a project builds itself, such as 'make -j'"},
    {"run", 0, ONE, RUN(run), "CMD", "How it runs, such as './app in.dat'"},
    {"with", 0, ONE, WRAP(compiler), "NAME", "Call this compiler in place of the build's"},
    {"drop", 0, ONE, WRAP(dropped), "FLAGS", "Take these out of each call"},
    {"add", 0, ONE, WRAP(added), "FLAGS", "Put these at the end of each call"},
    {"add-to-link", 0, ONE, WRAP(added_to_link), "FLAGS", "And these at the end of each link"},
    {"target", 0, ONE, offsetof(OvOptions, program.target), OV_TAKES_TARGET, "CPU",
     "Compile for another processor, such as grace"},
    {"quick", 0, SWITCH, offsetof(OvOptions, program.quick), OV_TAKES_KERNELS, NULL,
     "Fewer kernels, sizes and threads, in about 80 s"},
    {"list", 0, SWITCH, offsetof(OvOptions, program.list), OV_TAKES_KERNELS, NULL,
     "List the kernels"},
    {"compiler", 0, MANY, BUILD(compilers), "NAME",
     "Compilers to try; default: the newest of each"},
    {"baseline", 0, ONE, RUN(baseline), "FLAGS", "What speedups are measured against; default -O2"},
    {"flag-set", 0, MANY, BUILD(flag_sets), "FLAGS",
     "Try exactly these, with no search; repeatable"},
    {"cflags", 0, MANY, BUILD(cflags), "FLAGS", "What every build needs; -I, -D, -std= work bare"},
    {"ldflags", 0, MANY, offsetof(OvOptions, program.ldflags), OV_TAKES_LINKS, "FLAGS",
     "What every link needs; -L and -l work bare"},
    {"threads", 0, MANY, BUILD(threads), "LIST", "Thread counts to try, such as 1,2,4 or 1-8"},
    {"launcher", 0, ONE, RUN(launcher), "CMD", "What starts its ranks, such as 'mpirun -np 2'"},
    {"ranks", 0, MANY, RUN(ranks), "LIST", "Rank counts to try for {ranks} in the launcher"},
    {"budget", 0, ONE, BUILD(budget), "TIME", "For the whole study; default 2m, for a bench 20m"},
    {"timeout", 0, ONE, RUN(timeout), "TIME", "For one run"},
    {"tolerance", 0, ONE, RUN(tolerance), "REL", "How far real numbers in the results may differ"},
    {"ignore", 0, MANY, RUN(ignore), "REGEX", "Set matching lines of output aside; repeatable"},
    {"check", 0, ONE, RUN(check), "CMD", "Judge each run by this command's exit code"},
    {"expect-exit", 0, ONE, RUN(expect_exit), "N", "The exit code of a good run; default 0"},
    {"input", 0, MANY, RUN(inputs), "PATH", "A file or directory that it reads; repeatable"},
    {"stdin", 0, ONE, RUN(stdin_file), "FILE", "Its standard input"},
    {"fresh", 0, SWITCH, RUN(fresh), NULL, "Search in full, whatever past studies found"},
    {"seed", 0, ONE, offsetof(OvOptions, program.seed), OV_TAKES_ROUNDS, "N",
     "Fixes the order of runs"},
    {"slurm", 0, ONE, offsetof(OvOptions, program.slurm), OV_TAKES_ROUNDS, "[=ARGS]",
     "Run as Slurm jobs; ARGS are options for sbatch"},
    {"dry-run", 0, SWITCH, offsetof(OvOptions, program.dry_run), OV_TAKES_ROUNDS, NULL,
     "List what would be tried"},
    {"program", 0, ONE, FILTER(program), "NAME", "Studies of this main source or directory"},
    {"machine", 0, ONE, FILTER(machine), "TEXT", "With TEXT in the host or the processor"},
    {"compiler", 0, ONE, FILTER(compiler), "TEXT", "That used such a compiler, as in 'gcc 12'"},
    {"since", 0, ONE, FILTER(since), "DATE", "From this date or age, such as 2031-01-31 or 7d"},
    {"until", 0, ONE, FILTER(until), "DATE", "Up to and including this one"},
    {"limit", 0, ONE, offsetof(OvOptions, filter.limit), OV_TAKES_LIMIT, "N",
     "List the latest N; default 20, and 0 for all"},
    {"format", 0, ONE, COMMON(format), "FORMAT", "text, json, csv, markdown, html, sarif or patch"},
    {"output", 'o', ONE, COMMON(output), "FILE",
     "Write the report here; its ending sets the format"},
    {"db", 0, ONE, COMMON(database), "FILE", "The knowledge base; also $OVADVISE_DB"},
    {"config", 0, ONE, COMMON(config), "FILE", "Read options from here, not from ovadvise.ini"},
    {"no-config", 0, SWITCH, COMMON(no_config), NULL, "Do not read ovadvise.ini"},
    {"verbose", 'v', SWITCH, COMMON(verbose), NULL, "Show every step and run"},
    {"quiet", 'q', SWITCH, COMMON(quiet), NULL, "Show no progress"},
    {"help", 'h', SWITCH, COMMON(help), NULL, "Show this help"},
    {"version", 0, SWITCH, COMMON(version), NULL, "Show the version"},
};

const OvOption *ov_option_at(size_t index)
{
    return index < G_N_ELEMENTS(OPTIONS) ? &OPTIONS[index] : NULL;
}

bool ov_option_value_is_optional(const OvOption *option)
{
    return option->value && g_str_has_prefix(option->value, "[=");
}

bool ov_command_takes(const OvSubcommand *command, const OvOption *option)
{
    if ((command->takes & OV_TAKES_CHANGES) && !option->needs) { /* it makes no report */
        return ov_word_among(option->name, "help version");
    }
    return (command->takes & option->needs) == option->needs;
}

bool ov_option_is_given(const OvOptions *options, const OvOption *option)
{
    return option->kind == SWITCH ? G_STRUCT_MEMBER(gboolean, options, option->offset)
                                  : G_STRUCT_MEMBER(void *, options, option->offset) != NULL;
}

bool ov_operands_are_ids(const OvOptions *options)
{
    return options->operands &&
           g_regex_match_simple("^[0-9]+$", options->operands[0], G_REGEX_RAW, 0);
}

static const OvOption *option_named(const char *word)
{
    for (size_t i = 0; word[0] == '-' && i < G_N_ELEMENTS(OPTIONS); i++) {
        bool named = word[1] == '-' ? g_str_equal(word + 2, OPTIONS[i].name)
                                    : word[1] && word[1] == OPTIONS[i].letter && !word[2];
        if (named) {
            return &OPTIONS[i];
        }
    }
    return NULL;
}

static bool takes_next_word(const char *word)
{
    const OvOption *option = option_named(word);
    return option && option->kind != SWITCH && !ov_option_value_is_optional(option);
}

static GStrv *bare_flags_for(const char *word, OvProgramOptions *program)
{
    if (g_regex_match_simple("^-([IDU]|std=)", word, G_REGEX_RAW, 0)) {
        return &program->bare_cflags;
    }
    return g_regex_match_simple("^-[Ll]", word, G_REGEX_RAW, 0) ? &program->bare_ldflags : NULL;
}

char **ov_first_operand(char **arguments)
{
    for (; *arguments && **arguments == '-'; arguments++) {
        if (g_str_equal(*arguments, "--")) {
            return arguments + g_strv_length(arguments);
        }
        bool bare_with_value = g_regex_match_simple("^-[IDULl]$", *arguments, G_REGEX_RAW, 0);
        arguments += arguments[1] && (bare_with_value || takes_next_word(*arguments));
    }
    return arguments;
}

static bool builds(const OvSubcommand *command)
{
    return command->takes & ~(OV_TAKES_FILTERS | OV_TAKES_LIMIT);
}

/* Takes out what GLib's parser cannot know: compiler flags, and the program's own arguments. */
static GStrv own_words(const OvSubcommand *command, char *const *word, OvProgramOptions *program)
{
    GStrv own = NULL;
    ov_words_add(&own, "ovadvise");
    for (; *word; word++) {
        GStrv *bare = builds(command) ? bare_flags_for(*word, program) : NULL;
        if (builds(command) && g_str_equal(*word, "--")) {
            ov_words_extend(&program->arguments, word + 1);
            break;
        }
        if (bare) {
            const char *flag = *word;
            ov_words_addf(bare, "%s%s", flag, !flag[2] && word[1] ? *++word : "");
            continue;
        }
        const OvOption *option = option_named(*word);
        ov_words_addf(&own, "%s%s", *word,
                      option && ov_option_value_is_optional(option) ? "=" : "");
        if (takes_next_word(*word) && word[1]) {
            ov_words_add(&own, *++word);
        }
    }
    return own;
}

/* Wrong where GLib's parser is content; each would otherwise be passed over in silence. */
static bool check_given(const OvSubcommand *command, const OvOptions *options, GError **error)
{
    size_t most = strstr(command->operands, "...") ? G_MAXSIZE : *command->operands != '\0';
    if (ov_words_count(options->operands) > most) {
        return ov_fail(error, OV_ERROR_USAGE, "%s takes %s argument; leave out %s", command->name,
                       most > 0 ? "one" : "no", options->operands[most]);
    }
    bool compares_stored = command == &ov_compare_command && ov_operands_are_ids(options);
    if (options->program.arguments && (compares_stored || command == &ov_bench_command)) {
        return ov_fail(error, OV_ERROR_USAGE, "no program of yours is run here; leave out -- %s",
                       options->program.arguments[0]);
    }
    for (const OvOption *option = OPTIONS; option < OPTIONS + G_N_ELEMENTS(OPTIONS); option++) {
        if (!ov_option_is_given(options, option)) {
            continue;
        }
        if (compares_stored && option->needs) {
            return ov_fail(error, OV_ERROR_USAGE,
                           "stored studies are compared as they are; leave out --%s", option->name);
        }
        if (g_strcmp0(option->value, "FILE") == 0 &&
            !*G_STRUCT_MEMBER(char *, options, option->offset)) {
            return ov_fail(error, OV_ERROR_USAGE, "--%s is empty; name a file or leave it out",
                           option->name);
        }
    }
    return true;
}

/* `complaint` is GLib's, and ends with the option as it was typed. */
static bool refuse_option(const OvSubcommand *command, const GError *complaint, GError **error)
{
    bool unknown = g_error_matches(complaint, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION);
    const char *typed = unknown ? strstr(complaint->message, " -") : NULL;
    g_autofree char *word = typed ? g_strndup(typed + 1, strcspn(typed + 1, "=")) : NULL;
    const OvOption *option = word ? option_named(word) : NULL;
    if (option && !ov_command_takes(command, option)) {
        g_autofree char *takers = ov_commands_taking(option);
        return ov_fail(error, OV_ERROR_USAGE,
                       "%s does not take %s, which is for %s. See `ovadvise %s --help`",
                       command->name, word, takers, command->name);
    }
    return ov_fail(error, OV_ERROR_USAGE, "%s.%s See `ovadvise %s --help`", complaint->message,
                   unknown && (command->takes & OV_TAKES_RUNS)
                       ? " Compiler flags go in --cflags or --baseline, and the program's own "
                         "arguments after --."
                   : unknown && (command->takes & OV_TAKES_SOURCES)
                       ? " Compiler flags go in --cflags or --flag-set."
                       : "",
                   command->name);
}

bool ov_options_parse(const OvSubcommand *command, char *const *arguments, OvOptions *options,
                      GError **error)
{
    GOptionEntry entries[G_N_ELEMENTS(OPTIONS) + 2] = {
        {G_OPTION_REMAINING, 0, 0, MANY, &options->operands}};
    for (size_t i = 0, count = 1; i < G_N_ELEMENTS(OPTIONS); i++) {
        if (ov_command_takes(command, &OPTIONS[i])) {
            entries[count++] =
                (GOptionEntry){OPTIONS[i].name, OPTIONS[i].letter, 0, OPTIONS[i].kind,
                               G_STRUCT_MEMBER_P(options, OPTIONS[i].offset)};
        }
    }
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) own = own_words(command, arguments, &options->program);
    g_autoptr(GError) complaint = NULL;
    if (!g_option_context_parse_strv(context, &own, &complaint)) {
        return refuse_option(command, complaint, error);
    }
    return options->help || check_given(command, options, error);
}

void ov_options_clear(OvOptions *options)
{
    for (size_t i = 0; i < G_N_ELEMENTS(OPTIONS); i++) {
        if (OPTIONS[i].kind == ONE) {
            g_free(G_STRUCT_MEMBER(char *, options, OPTIONS[i].offset));
        } else if (OPTIONS[i].kind == MANY) {
            g_strfreev(G_STRUCT_MEMBER(GStrv, options, OPTIONS[i].offset));
        }
    }
    g_strfreev(options->operands);
    g_strfreev(options->program.bare_cflags);
    g_strfreev(options->program.bare_ldflags);
    g_strfreev(options->program.arguments);
}

char *ov_options_help(const OvSubcommand *command)
{
    GString *help = g_string_new(NULL);
    g_string_append_printf(help, "Usage: ovadvise %s [OPTION...] %s\n\n%s.\n\nOptions:\n",
                           command->name, command->operands, command->summary);
    for (size_t i = 0; i < G_N_ELEMENTS(OPTIONS); i++) {
        if (ov_command_takes(command, &OPTIONS[i])) {
            char letter[] = {'-', OPTIONS[i].letter, ',', '\0'};
            g_autofree char *form = g_strdup_printf(
                "--%s%s%s", OPTIONS[i].name, ov_option_value_is_optional(&OPTIONS[i]) ? "" : " ",
                OPTIONS[i].value ? OPTIONS[i].value : "");
            g_string_append_printf(help, "  %3s %-20s %s\n", OPTIONS[i].letter ? letter : "", form,
                                   OPTIONS[i].help);
        }
    }
    return g_string_free(help, FALSE);
}

bool ov_parse_count(const char *what, const char *text, long least, long most, long *count,
                    GError **error)
{
    gint64 value = 0;
    if (!g_ascii_string_to_signed(text, 10, least, most, &value, NULL)) {
        return ov_fail(error, OV_ERROR_USAGE,
                       "%s must be a whole number from %ld to %ld, not \"%s\"", what, least, most,
                       text);
    }
    *count = value;
    return true;
}

bool ov_parse_flags(const char *option, char *const *texts, GStrv *flags, GError **error)
{
    for (; texts && *texts; texts++) {
        if (!ov_words_parse(flags, *texts, NULL)) {
            return ov_fail(error, OV_ERROR_USAGE, "%s has an unclosed quote: %s", option, *texts);
        }
    }
    return true;
}
