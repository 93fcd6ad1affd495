/* The command line, split into the groups that commands share. */
#pragma once

#include "base/error.h"

/* As typed. program_options.h gives them meaning. */
typedef struct {
    GStrv compilers, flag_sets, cflags, ldflags, threads, ranks, ignore, inputs;
    char *build, *run, *target, *baseline, *budget, *timeout, *tolerance, *check, *expect_exit,
        *stdin_file, *seed, *launcher, *slurm;
    GStrv bare_cflags, bare_ldflags;
    GStrv arguments; /* after -- */
    gboolean dry_run, fresh, quick, list;
} OvProgramOptions;

/* Likewise, with filter.h. */
typedef struct {
    char *program, *machine, *compiler, *since, *until, *limit;
} OvFilterOptions;

/* What `wrap` changes in each compiler call. */
typedef struct {
    char *compiler, *dropped, *added, *added_to_link;
} OvWrapOptions;

typedef struct {
    char *const *command_line; /* all of it as typed; borrowed */
    GStrv operands;
    char *format, *output, *database, *config;
    gboolean verbose, quiet, help, version, no_config;
    OvProgramOptions program;
    OvFilterOptions filter;
    OvWrapOptions wrap;
} OvOptions;

/* The groups of options that a command has beyond the common ones. */
typedef enum {
    OV_TAKES_SOURCES = 1 << 0, /* how they are built */
    OV_TAKES_RUNS = 1 << 1,    /* how the program is run and checked */
    OV_TAKES_CHANGES = 1 << 2, /* to a build */
    OV_TAKES_TARGET = 1 << 3,
    OV_TAKES_ROUNDS = 1 << 4, /* it times things */
    OV_TAKES_KERNELS = 1 << 5,
    OV_TAKES_FILTERS = 1 << 6, /* which stored studies */
    OV_TAKES_LIMIT = 1 << 7,
    OV_TAKES_LINKS = 1 << 8, /* it links the user's program, or says how to */
    OV_TAKES_PROGRAM = OV_TAKES_SOURCES | OV_TAKES_LINKS | OV_TAKES_RUNS | OV_TAKES_ROUNDS,
} OvOptionGroups;

typedef struct {
    const char *name;
    const char *operands; /* for the usage line; without "...", it takes one at most */
    const char *summary;
    OvOptionGroups takes;

    /* Returns the exit code. An `error` of wrong usage makes it OV_EXIT_USAGE. */
    int (*run)(const OvOptions *options, GError **error);
} OvSubcommand;

typedef struct {
    const char *name;
    char letter;
    GOptionArg kind; /* a switch, one value or many */
    size_t offset;   /* in OvOptions */
    OvOptionGroups needs;
    const char *value; /* what the help calls it; NULL for a switch */
    const char *help;
} OvOption;

/* The table behind the command line, ovadvise.ini, the manual page and the completions. NULL past
 * its end. */
const OvOption *ov_option_at(size_t index);

/* As in --slurm[=ARGS]. */
bool ov_option_value_is_optional(const OvOption *option);
bool ov_command_takes(const OvSubcommand *command, const OvOption *option);

bool ov_option_is_given(const OvOptions *options, const OvOption *option);

/* Whether they name stored studies. */
bool ov_operands_are_ids(const OvOptions *options);

/* The first word that is no option and no option's value; else the list's closing NULL. */
char **ov_first_operand(char **arguments);

/* `arguments` are without the command's name. */
bool ov_options_parse(const OvSubcommand *command, char *const *arguments, OvOptions *options,
                      GError **error);
void ov_options_clear(OvOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OvOptions, ov_options_clear)

char *ov_options_help(const OvSubcommand *command);

/* A whole number within bounds; `what` names it in the complaint. */
bool ov_parse_count(const char *what, const char *text, long least, long most, long *count,
                    GError **error);

/* Appends the words of each of `texts`; `option` names them in the complaint. */
bool ov_parse_flags(const char *option, char *const *texts, GStrv *flags, GError **error);
