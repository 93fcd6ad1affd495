#include "engine/slurm/arguments.h"

#include "base/words.h"

#include <stdlib.h>

/* A study overruns its budget when a run or a build that it has begun takes long. */
static const double BUDGETS_IN_LIMIT = 2;
static const double SPARE_S = 180;

/* Each is left out if a word of ARGS starts as `unless` does, or sbatch takes one of `variables`
 * from the environment: it refuses some pairs, and ours would override the environment. */
static const struct {
    const char *option;
    const char *unless;
    const char *variables;
} DEFAULTS[] = {
    {"--job-name=ovadvise", "-J|--job-name", "SBATCH_JOB_NAME"},
    {"--nodes=1", "-[NnwF]|--node(s|list|file)|--ntasks(=|$)", ""},
    {"--exclusive", "-s|--oversubscribe|--exclusive", "SBATCH_EXCLUSIVE"},
    {"--mem=0", "-s|--oversubscribe|--exclusive=|--mem(=|$|-per)",
     "SBATCH_MEM_PER_NODE SBATCH_MEM_PER_CPU SBATCH_MEM_PER_GPU"},
    {"--no-requeue", "--(no-)?requeue", "SBATCH_REQUEUE"},
    {"--signal=B:QUIT@30", "--signal", ""},
    {"--output=/dev/null", "-o|--output", ""}, /* the script keeps its own log */
};

/* With these sbatch prints no job id in time, or runs something else. */
static const char UNUSABLE[] =
    "^(-[WQhV]|--(wait|quiet|wrap|test-only|help|usage|version)(=.*)?|:)$";

static bool is_said(char *const *words, const char *start, const char *variables)
{
    g_autofree char *pattern = g_strdup_printf("^(%s)", start);
    for (; words && *words; words++) {
        if (g_regex_match_simple(pattern, *words, G_REGEX_RAW, 0)) {
            return true;
        }
    }
    g_auto(GStrv) names = g_strsplit(variables, " ", -1);
    for (char **name = names; *name; name++) {
        if (g_getenv(*name)) {
            return true;
        }
    }
    return false;
}

/* Takes --array out of the words, and gives its value. */
static GStrv read_words(const char *text, char **array, GError **error)
{
    g_auto(GStrv) given = NULL;
    if (!ov_words_parse(&given, text, NULL)) {
        ov_fail(error, OV_ERROR_USAGE, "--slurm has an unclosed quote: %s", text);
        return NULL;
    }
    g_auto(GStrv) kept = g_new0(char *, 1);
    for (char **word = given; word && *word; word++) {
        if (word == given && **word != '-') {
            ov_fail(error, OV_ERROR_USAGE,
                    "--slurm takes sbatch's options, as in --slurm='--partition %s'", *word);
            return NULL;
        }
        if (g_regex_match_simple(UNUSABLE, *word, G_REGEX_RAW, 0)) {
            ov_fail(error, OV_ERROR_USAGE,
                    "--slurm cannot take %s: ovadvise submits its own script and follows the job "
                    "by its id. Leave it out; --dry-run shows what would be submitted",
                    *word);
            return NULL;
        }
        bool value_follows = g_str_equal(*word, "-a") || g_str_equal(*word, "--array");
        bool is_long = g_str_has_prefix(*word, "--array=");
        if (value_follows || is_long || g_str_has_prefix(*word, "-a")) {
            g_free(*array);
            *array = g_strdup(
                value_follows && word[1] ? *++word : *word + strlen(is_long ? "--array=" : "-a"));
        } else {
            ov_words_add(&kept, *word);
        }
    }
    return g_steal_pointer(&kept);
}

/* Only the length of the user's range counts, and how many may run at once. */
static bool add_array(GStrv *command, const char *array, guint most_parts, guint *parts,
                      GError **error)
{
    g_autoptr(
        GRegex) range = g_regex_new("^(\\d{1,9})(?:-(\\d{1,9}))?(%\\d+)?$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *throttle = NULL;
    if (array) {
        bool is_range = g_regex_match(range, array, 0, &match);
        g_autofree char *last = is_range ? g_match_info_fetch(match, 2) : NULL;
        long count = last && *last ? strtol(last, NULL, 10) - strtol(array, NULL, 10) + 1 : 1;
        if (!is_range || count < 1) {
            return ov_fail(error, OV_ERROR_USAGE,
                           "--array in --slurm sets the number of jobs, as in 1-4, or 1-4%%2 for "
                           "two at a time; not \"%s\"",
                           array);
        }
        throttle = g_match_info_fetch(match, 3);
        *parts = MIN(count, most_parts);
    }
    if (*parts > 1) {
        ov_words_addf(command, "--array=0-%u%s", *parts - 1, throttle ? throttle : "");
    }
    return true;
}

GStrv ov_sbatch_command(const OvRequest *request, guint most_parts, guint *parts, GError **error)
{
    g_autofree char *array = NULL;
    g_auto(GStrv) given = read_words(request->slurm, &array, error);
    g_auto(GStrv) command = g_strdupv(OV_WORDS("sbatch", "--parsable"));
    if (!given || !add_array(&command, array, most_parts, parts, error)) {
        return NULL;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(DEFAULTS); i++) {
        if (!is_said(given, DEFAULTS[i].unless, DEFAULTS[i].variables)) {
            ov_words_add(&command, DEFAULTS[i].option);
        }
    }
    if (!is_said(given, "-t|--time(=|$)", "SBATCH_TIMELIMIT")) {
        double limit_s = BUDGETS_IN_LIMIT * request->budget_s + request->timeout_s + SPARE_S;
        ov_words_addf(&command, "--time=%.0f", ceil(limit_s / 60));
    }
    ov_words_extend(&command, given);
    return g_steal_pointer(&command);
}
