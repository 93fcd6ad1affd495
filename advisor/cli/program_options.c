#include "cli/program_options.h"

#include "base/words.h"
#include "source/units.h"

#include <string.h>

static const double DEFAULT_BUDGET_S = 120;
static const double BENCH_BUDGET_S = 1200;
static const double QUICK_BENCH_BUDGET_S = 80;
static const double LONGEST_S = 30 * 24 * 3600;
static const long MOST_THREADS = 65536;

static bool parse_time(const char *option, const char *text, double *seconds, GError **error)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
    if (!text) {
        return true;
    }
    char *unit = NULL;
    double amount = g_ascii_strtod(text, &unit);
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        *seconds = amount * units[i].seconds;
        if (g_str_equal(unit, units[i].name) && *seconds > 0 && *seconds <= LONGEST_S) {
            return true;
        }
    }
    return ov_fail(
        error, OV_ERROR_USAGE,
        "%s needs a time above zero and under a month, such as 90s, 2m or 1.5h, not \"%s\"", option,
        text);
}

static bool parse_tolerance(const char *text, double *tolerance, GError **error)
{
    char *rest = NULL;
    *tolerance = g_ascii_strtod(text, &rest);
    return (rest > text && !*rest && *tolerance >= 0 && isfinite(*tolerance)) ||
           ov_fail(error, OV_ERROR_USAGE,
                   "--tolerance needs a relative difference such as 1e-6, or 0, not \"%s\"", text);
}

static GStrv split_commas(char *const *lists)
{
    GStrv items = NULL;
    for (; lists && *lists; lists++) {
        g_auto(GStrv) parts = g_strsplit(**lists ? *lists : " ", ",", -1);
        for (char **part = parts; *part; part++) {
            ov_words_add(&items, g_strstrip(*part));
        }
    }
    return items;
}

static bool parse_counts(const char *option, char *const *lists, GArray *counts, GError **error)
{
    g_autofree char *each = g_strconcat("each of ", option, NULL);
    g_autofree char *end = g_strconcat("the end of a range in ", option, NULL);
    g_auto(GStrv) items = split_commas(lists);
    g_autofree bool *wanted = g_new0(bool, MOST_THREADS + 1);
    for (char **item = items; item && *item; item++) {
        g_auto(GStrv) ends = g_strsplit(*item, "-", 2);
        bool range = ov_words_count(ends) == 2 && *ends[0];
        long first = 0;
        long last = 0;
        if (!ov_parse_count(each, range ? ends[0] : *item, 1, MOST_THREADS, &first, error) ||
            !ov_parse_count(end, range ? ends[1] : *item, first, MOST_THREADS, &last, error)) {
            return false;
        }
        memset(wanted + first, true, last - first + 1);
    }
    for (long count = MOST_THREADS; count >= 1; count--) {
        if (wanted[count]) {
            g_array_append_val(counts, count);
        }
    }
    return true;
}

static bool is_blank(const char *text)
{
    return text && !text[strspn(text, " \t\n")];
}

static bool parse_workload(const OvOptions *options, OvWorkload *workload, GError **error)
{
    const OvProgramOptions *given = &options->program;
    workload->directory = g_get_current_dir();
    workload->sources = g_strdupv(options->operands);
    workload->build = g_strdup(given->build);
    workload->run = g_strdup(given->run);
    workload->cflags = g_strdupv(given->bare_cflags);
    workload->arguments = g_strdupv(given->arguments);
    workload->inputs = g_strdupv(given->inputs);
    workload->stdin_file = g_strdup(given->stdin_file);
    workload->ignore = g_strdupv(given->ignore);
    workload->check = g_strdup(given->check);
    workload->expect_exit = 0;
    if (is_blank(given->check)) {
        return ov_fail(
            error, OV_ERROR_USAGE,
            "--check is empty, which would pass every result; give a command or leave it out");
    }
    if (is_blank(given->launcher)) {
        return ov_fail(
            error, OV_ERROR_USAGE,
            "--launcher is empty; give a command such as 'mpirun -np 2', or leave it out");
    }
    for (char **pattern = given->ignore; pattern && *pattern; pattern++) {
        if (!**pattern) {
            return ov_fail(
                error, OV_ERROR_USAGE,
                "--ignore is empty, which would match every line; give a pattern or leave it out");
        }
    }
    bool parsed =
        ov_parse_flags("--launcher", OV_WORDS(given->launcher), &workload->launcher, error) &&
        ov_parse_flags("--cflags", given->cflags, &workload->cflags, error) &&
        ov_parse_flags("--ldflags", given->ldflags, &workload->ldflags, error) &&
        (!given->tolerance || parse_tolerance(given->tolerance, &workload->tolerance, error)) &&
        (!given->expect_exit || ov_parse_count("--expect-exit", given->expect_exit, 0, 255,
                                               &workload->expect_exit, error));
    ov_words_extend(&workload->ldflags, given->bare_ldflags);
    return parsed;
}

static bool parse_variants(const OvProgramOptions *given, OvParsedRequest *parsed, GError **error)
{
    parsed->compilers = split_commas(given->compilers);
    if (given->baseline) {
        parsed->baseline_flags = g_new0(char *, 1); /* even if empty, it is not the default */
        if (!ov_parse_flags("--baseline", OV_WORDS(given->baseline), &parsed->baseline_flags,
                            error)) {
            return false;
        }
    }
    for (char **set = given->flag_sets; set && *set; set++) {
        g_auto(GStrv) flags = NULL;
        if (!ov_parse_flags("--flag-set", OV_WORDS(*set), &flags, error)) {
            return false;
        }
        g_ptr_array_add(parsed->flag_sets, g_steal_pointer(&flags));
    }
    if (given->ranks && !ov_workload_splits(parsed->workload)) {
        return ov_fail(
            error, OV_ERROR_USAGE,
            "--ranks needs {ranks} in the launcher, as in --launcher 'mpirun -np {ranks}'");
    }
    return parse_counts("--threads", given->threads, parsed->threads, error) &&
           parse_counts("--ranks", given->ranks, parsed->ranks, error);
}

/* A compile_commands.json among the operands gives flags to the sources beside it. With none, it
 * stands for all of its own; with no operand at all, the one in this directory does. */
static bool list_database_sources(OvParsedRequest *parsed, GError **error)
{
    OvWorkload *workload = parsed->workload;
    g_auto(GStrv) operands = g_steal_pointer(&workload->sources);
    parsed->compile_commands = operands ? NULL : ov_compile_commands_find(".");
    for (char **operand = operands; operand && *operand; operand++) {
        bool may_be_one =
            !parsed->compile_commands && ov_language_of(*operand) == OV_LANGUAGE_COUNT;
        if (!may_be_one || !(parsed->compile_commands = ov_compile_commands_find(*operand))) {
            ov_words_add(&workload->sources, *operand);
        }
    }
    if (!parsed->compile_commands) {
        return true;
    }
    g_autoptr(GPtrArray) units = ov_compile_commands_read(parsed->compile_commands, error);
    bool lists_all = !workload->sources;
    for (guint i = 0; units && lists_all && i < units->len; i++) {
        const char *source = ((OvUnit *)units->pdata[i])->source;
        g_autofree char *name = ov_workload_relative(workload, source);
        if (g_file_test(source, G_FILE_TEST_EXISTS)) { /* a generated one may not, yet */
            ov_words_add(&workload->sources, name);
        }
    }
    return units &&
           (workload->sources || ov_fail(error, OV_ERROR_USAGE,
                                         "%s lists no C, C++ or Fortran source that exists. If the "
                                         "project has moved, let its build write it again",
                                         parsed->compile_commands));
}

static bool names_one_program(const OvOptions *options, const char *command, GError **error)
{
    const OvProgramOptions *given = &options->program;
    if (options->operands && (given->run || given->build)) {
        return ov_fail(error, OV_ERROR_USAGE,
                       "give source files or %s, not both; put the whole command in quotes",
                       given->build ? "--build" : "--run");
    }
    if (given->build && (!given->run || is_blank(given->build))) {
        return ov_fail(error, OV_ERROR_USAGE,
                       "a project needs both commands, as in --build 'make' --run './app in.dat'");
    }
    return !given->run || given->build || ov_words_contain(OV_WORDS("profile", "scale"), command) ||
           ov_fail(error, OV_ERROR_USAGE,
                   "%s builds variants, so --run needs --build, as in --build 'make'; `ovadvise "
                   "profile` and `ovadvise scale` take a binary that exists",
                   command);
}

bool ov_request_parse(const OvOptions *options, const char *command, OvParsedRequest *parsed,
                      GError **error)
{
    const OvProgramOptions *given = &options->program;
    parsed->workload = ov_workload_new();
    parsed->flag_sets = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    parsed->threads = g_array_new(FALSE, FALSE, sizeof(long));
    parsed->ranks = g_array_new(FALSE, FALSE, sizeof(long));
    if (!names_one_program(options, command, error) ||
        !parse_workload(options, parsed->workload, error) ||
        (g_str_equal(command, "inspect") && !list_database_sources(parsed, error))) {
        return false;
    }
    bool is_bench = g_str_equal(command, "bench");
    if (is_bench) {
        g_clear_pointer(&parsed->workload->sources, g_strfreev);
    } else if (!parsed->workload->sources && !given->run) {
        return ov_fail(error, OV_ERROR_USAGE,
                       "name the program's source files, as in `ovadvise main.c -- ARGUMENTS`, or "
                       "a project's --build and --run. See `ovadvise --help`");
    }
    if (!parse_variants(given, parsed, error)) {
        return false;
    }
    OvRequest *request = &parsed->request;
    *request = (OvRequest){.command = command,
                           .workload = parsed->workload,
                           .compilers = parsed->compilers,
                           .baseline_flags = parsed->baseline_flags,
                           .flag_sets = parsed->flag_sets,
                           .threads = parsed->threads,
                           .ranks = parsed->ranks,
                           .target = given->target,
                           .compile_commands = parsed->compile_commands,
                           .kernels = is_bench ? options->operands : NULL,
                           .quick = given->quick,
                           .fresh = given->fresh,
                           .budget_s = given->quick ? QUICK_BENCH_BUDGET_S
                                       : is_bench   ? BENCH_BUDGET_S
                                                    : DEFAULT_BUDGET_S,
                           .seed = g_random_int(),
                           .database = options->database,
                           .slurm = g_strcmp0(given->slurm, "no") == 0 ? NULL : given->slurm,
                           .command_line = options->command_line};
    return parse_time("--budget", given->budget, &request->budget_s, error) &&
           parse_time("--timeout", given->timeout, &request->timeout_s, error) &&
           (!given->seed ||
            ov_parse_count("--seed", given->seed, 0, G_MAXUINT32, &request->seed, error));
}

void ov_parsed_request_clear(OvParsedRequest *parsed)
{
    ov_workload_free(parsed->workload);
    g_strfreev(parsed->compilers);
    g_strfreev(parsed->baseline_flags);
    g_free(parsed->compile_commands);
    g_clear_pointer(&parsed->flag_sets, g_ptr_array_unref);
    g_clear_pointer(&parsed->threads, g_array_unref);
    g_clear_pointer(&parsed->ranks, g_array_unref);
}
