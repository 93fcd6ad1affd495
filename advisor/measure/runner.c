#include "measure/runner.h"

#include "base/files.h"
#include "base/words.h"
#include "measure/checker.h"
#include "measure/own_settings.h"
#include "measure/piped_input.h"
#include "measure/workdir.h"
#include "model/warning.h"

#include <stdlib.h>
#include <string.h>

enum {
    LAST_WORDS_LINES = 8,
};

static const double LEAST_CHECK_TIMEOUT_S = 60;

struct OvRunner {
    OvHost *host;
    const OvWorkload *workload;
    OvWorkdir *workdir;
    OvChecker *checker;
    OvOwnSettings *own_settings;
    OvJob *job; /* NULL without a launcher */
    char *stdout_path;
    char *stderr_path;
    char *reference_path; /* the baseline's first output, for --check */
    char *stdin_path;
    char *temporary; /* the program's TMPDIR */
    GPtrArray *warnings;
};

/* A pipe is copied, so that it can be read again and again. A file is taken by its real name: in
 * another process, /dev/stdin and /dev/fd/3 are other files. */
static bool keep_stdin(OvRunner *runner, const char *directory, GError **error)
{
    g_autofree char *path =
        g_canonicalize_filename(runner->workload->stdin_file, runner->workload->directory);
    g_autofree char *real = realpath(path, NULL);
    if (real && g_file_test(real, G_FILE_TEST_IS_REGULAR)) {
        runner->stdin_path = g_steal_pointer(&real);
        return true;
    }
    runner->stdin_path = g_build_filename(directory, "stdin", NULL);
    return ov_piped_input_keep(runner->host, path, runner->stdin_path, error);
}

OvRunner *ov_runner_new(OvHost *host, const OvWorkload *workload, GPtrArray *warnings,
                        GError **error)
{
    return ov_runner_with_trees(host, NULL, workload, warnings, error);
}

OvRunner *ov_runner_with_trees(OvHost *host, const OvTrees *trees, const OvWorkload *workload,
                               GPtrArray *warnings, GError **error)
{
    g_autoptr(OvRunner) runner = g_new0(OvRunner, 1);
    runner->host = host;
    runner->workload = workload;
    runner->warnings = warnings;
    runner->checker = ov_checker_new(workload->tolerance, workload->ignore, error);
    runner->own_settings = runner->checker ? ov_own_settings_read(workload, error) : NULL;
    g_autofree char *streams =
        runner->own_settings ? ov_host_make_directory(host, "streams", error) : NULL;
    if (!streams || (workload->stdin_file && !keep_stdin(runner, streams, error))) {
        return NULL;
    }
    if (workload->launcher && !(runner->job = ov_job_new(host, warnings, error))) {
        return NULL;
    }
    runner->stdout_path = g_build_filename(streams, "stdout", NULL);
    runner->stderr_path = g_build_filename(streams, "stderr", NULL);
    runner->temporary = g_build_filename(streams, "tmp", NULL);
    runner->reference_path = g_build_filename(streams, "baseline-stdout", NULL);
    runner->workdir = ov_workdir_with_trees(host, trees, workload->directory, workload->inputs,
                                            workload->arguments, warnings, error);
    return runner->workdir ? g_steal_pointer(&runner) : NULL;
}

void ov_runner_free(OvRunner *runner)
{
    if (runner) {
        ov_workdir_free(runner->workdir);
        ov_checker_free(runner->checker);
        ov_own_settings_free(runner->own_settings);
        ov_job_free(runner->job);
        g_free(runner->stdout_path);
        g_free(runner->stderr_path);
        g_free(runner->reference_path);
        g_free(runner->stdin_path);
        g_free(runner->temporary);
        g_free(runner);
    }
}

static GStrv settings_of(const OvVariant *variant)
{
    GStrv settings = NULL;
    if (variant->threads > 0) {
        ov_words_addf(&settings, "OMP_NUM_THREADS=%ld", variant->threads);
    }
    ov_words_extend(&settings, variant->env);
    return settings;
}

static GStrv argv_of(const OvWorkload *workload, char *const *arguments, const OvVariant *variant)
{
    g_auto(GStrv) filled = ov_words_for_split(arguments, variant->ranks, variant->threads);
    GStrv argv = NULL;
    ov_words_addf(&argv, "%s%s", workload->run ? "" : "./", workload->executable);
    ov_words_extend(&argv, filled);
    return argv;
}

char *ov_run_command(const OvWorkload *workload, const OvVariant *variant)
{
    GString *command = g_string_new(NULL);
    if (workload->stack_limit) {
        g_string_append_printf(command, "ulimit -s %s && ", workload->stack_limit);
    }
    g_auto(GStrv) settings = settings_of(variant);
    if (workload->launcher) {
        /* Each launcher has its own way to pass variables to other hosts; env works with all. */
        g_auto(
            GStrv) launcher = ov_words_for_split(workload->launcher, variant->ranks, variant->threads);
        g_autofree char *start = ov_words_quote(launcher);
        g_string_append_printf(command, "%s %s", start, settings ? "env " : "");
    }
    for (char **setting = settings; setting && *setting; setting++) {
        const char *value = strchr(*setting, '=') + 1;
        g_autofree char *quoted = ov_word_quote(value);
        g_string_append_printf(command, "%.*s%s ", (int)(value - *setting), *setting, quoted);
    }
    g_auto(GStrv) argv = argv_of(workload, workload->arguments, variant);
    g_autofree char *call = ov_words_quote(argv);
    g_string_append(command, call);
    if (workload->stdin_file) {
        g_autofree char *quoted = ov_word_quote(workload->stdin_file);
        g_string_append_printf(command, " < %s", quoted);
    }
    return g_string_free(command, FALSE);
}

static char *with_last_words(const char *what, const char *first_log, const char *second_log)
{
    g_autofree char *first = ov_log_tail(first_log, LAST_WORDS_LINES);
    g_autofree char *second = ov_log_tail(second_log, LAST_WORDS_LINES);
    const char *words = *first ? first : second;
    return g_strconcat(what, *words ? "\n" : "", words, NULL);
}

static OvRun *record_ending(const OvRunner *runner, const OvExit *ending)
{
    OvRun *run = ov_run_new();
    run->exit_code = ending->code;
    run->signal = ending->signal ? ending->signal : OV_UNKNOWN;
    run->seconds = ending->wall_s;
    run->user_seconds = ending->user_s;
    run->system_seconds = ending->system_s;
    run->page_faults = ending->page_faults;
    run->peak_kib = ending->peak_kib;
    if (ending->code != runner->workload->expect_exit) {
        g_autofree char *how = ov_exit_describe(ending);
        run->status = ending->timed_out ? OV_STATUS_TIMED_OUT : OV_STATUS_CRASHED;
        run->output = ending->code >= 0 ? OV_MATCH_DIFFERENT : OV_MATCH_UNCHECKED;
        run->detail = with_last_words(how, runner->stderr_path, runner->stdout_path);
    }
    return run;
}

/* The user's own test has the last word, in place of our comparison. */
static bool apply_check(OvRunner *runner, double timeout_s, OvRun *run, GError **error)
{
    if (!g_file_test(runner->reference_path, G_FILE_TEST_EXISTS) &&
        !ov_file_copy(runner->stdout_path, runner->reference_path, error)) {
        return false;
    }
    const OvRelocation *relocation = ov_workdir_relocation(runner->workdir);
    g_autofree char *check = ov_relocate(relocation, runner->workload->check);
    g_auto(GStrv) env = ov_relocate_environment(relocation);
    ov_words_addf(&env, "TMPDIR=%s", runner->temporary);
    ov_words_addf(&env, "OVADVISE_STDOUT=%s", runner->stdout_path);
    ov_words_addf(&env, "OVADVISE_BASELINE_STDOUT=%s", runner->reference_path);
    OvCommand command = {.argv = OV_WORDS("/bin/sh", "-c", check),
                         .env = env,
                         .directory = ov_workdir_path(runner->workdir),
                         .stdin_path = runner->stdout_path,
                         .stdout_path = runner->stderr_path,
                         .stderr_path = runner->stderr_path,
                         .timeout_s = fmax(timeout_s, LEAST_CHECK_TIMEOUT_S)};
    OvExit ending;
    if (!ov_process_run(runner->host, &command, &ending, error)) {
        return false;
    }
    g_clear_pointer(&run->detail, g_free);
    if (ending.code != 0) {
        g_autofree char *how = ov_exit_describe(&ending);
        g_autofree char *what = g_strconcat("--check ", how, NULL);
        run->output = OV_MATCH_DIFFERENT;
        run->detail = with_last_words(what, runner->stderr_path, runner->stderr_path);
    } else if (run->output != OV_MATCH_IDENTICAL) {
        run->output = OV_MATCH_WITHIN_TOLERANCE;
    }
    return true;
}

static bool judge(OvRunner *runner, const OvRunRequest *request, char *const *arguments, OvRun *run,
                  GError **error)
{
    g_autoptr(GPtrArray) files = ov_workdir_written_files(runner->workdir, error);
    OvOutput output = {runner->stdout_path,       files,        arguments,
                       request->variant->threads, run->seconds, request->variant->ranks};
    if (!files) {
        return false;
    }
    g_autofree char *excess = ov_checker_excess(runner->checker, &output);
    if (excess && runner->workload->check) {
        output.files = NULL;
    } else if (excess) {
        run->output = OV_MATCH_DIFFERENT;
        run->detail = g_strdup(excess);
        return request->results != OV_RESULTS_LEARN ||
               ov_fail(error, OV_ERROR_PROGRAM,
                       "%s %s. Set files aside with --ignore, judge them with --check, or give it "
                       "a smaller input",
                       runner->workload->name, excess);
    }
    if (request->results == OV_RESULTS_LEARN &&
        !ov_checker_learn(runner->checker, &output, error)) {
        return false;
    }
    OvJudgement judgement = {0};
    if (!ov_checker_judge(runner->checker, &output, &judgement, error)) {
        return false;
    }
    run->output = judgement.match;
    run->largest_difference = judgement.largest_difference;
    run->detail = judgement.detail;
    if (excess || (request->results == OV_RESULTS_LEARN && run->output == OV_MATCH_DIFFERENT)) {
        run->output = OV_MATCH_UNCHECKED; /* --check, or the baseline, defines what is right */
    }
    return !runner->workload->check || apply_check(runner, request->timeout_s, run, error);
}

static bool execute(OvRunner *runner, const OvRunRequest *request, OvCommand command,
                    OvExit *ending, GError **error)
{
    const OvVariant *variant = request->variant;
    g_auto(GStrv) launcher =
        ov_words_for_split(runner->workload->launcher, variant->ranks, variant->threads);
    g_auto(GStrv) through = runner->job ? ov_job_begin(runner->job, launcher, error) : NULL;
    command.through = through;
    command.more_output = runner->job ? ov_job_directory(runner->job) : NULL;
    return (!runner->job || through) &&
           (request->execute
                ? request->execute(request->watcher, runner->host, &command, ending, error)
                : ov_process_run(runner->host, &command, ending, error)) &&
           (!runner->job || ov_job_end(runner->job, &command, ending, error));
}

static bool undo_last_run(OvRunner *runner, const char *binary, GError **error)
{
    ov_tree_remove(runner->temporary);
    return ov_workdir_reset(runner->workdir, binary, error) &&
           ov_directory_make(runner->temporary, error);
}

OvRun *ov_runner_run(OvRunner *runner, const OvRunRequest *request, GError **error)
{
    const OvRelocation *relocation = ov_workdir_relocation(runner->workdir);
    g_auto(GStrv) env = ov_relocate_environment(relocation);
    g_auto(GStrv) settings = settings_of(request->variant);
    ov_own_settings_warn(runner->own_settings, settings, runner->warnings);
    ov_words_extend(&env, settings);
    ov_words_addf(&env, "TMPDIR=%s", runner->temporary);
    g_auto(GStrv) words =
        argv_of(runner->workload, ov_workdir_arguments(runner->workdir), request->variant);
    g_auto(GStrv) argv = ov_relocate_words(relocation, words);
    OvCommand command = {.argv = argv,
                         .executable = runner->workload->build ? NULL : request->binary,
                         .env = env,
                         .directory = ov_workdir_path(runner->workdir),
                         .stdin_path = runner->stdin_path,
                         .stdout_path = runner->stdout_path,
                         .stderr_path = runner->stderr_path,
                         .timeout_s = request->timeout_s,
                         .large_stack = runner->workload->stack_limit != NULL,
                         .runs_program = true};
    OvExit ending;
    /* After a limit, the room is needed before the next run: for builds, and for the database. */
    if (!undo_last_run(runner, request->binary, error) ||
        !execute(runner, request, command, &ending, error) ||
        (ending.limit && !undo_last_run(runner, request->binary, error))) {
        return NULL;
    }
    if (ending.left_children) {
        ov_warn(runner->warnings, "children_ended",
                "the program left processes running, which were ended; their work is neither timed "
                "nor checked. Make it wait for them");
    }
    g_autoptr(OvRun) run = record_ending(runner, &ending);
    if (runner->job) {
        ov_job_review(runner->job, request->variant, run);
    }
    bool has_results = run->status == OV_STATUS_OK && request->results != OV_RESULTS_SKIP;
    if (has_results && !judge(runner, request, argv + 1, run, error)) {
        return NULL;
    }
    if (relocation && run->detail) {
        g_autofree char *in_copy = run->detail;
        run->detail = ov_unrelocate(relocation, in_copy);
    }
    return g_steal_pointer(&run);
}

const OvJob *ov_runner_job(const OvRunner *runner)
{
    return runner->job;
}

OvWorkdir *ov_runner_workdir(const OvRunner *runner)
{
    return runner->workdir;
}

const char *ov_runner_output_path(const OvRunner *runner)
{
    return runner->stdout_path;
}

OvResultCheck *ov_runner_describe_check(const OvRunner *runner)
{
    if (!runner->workload->check) {
        return ov_checker_describe(runner->checker);
    }
    OvResultCheck *check = ov_result_check_new();
    ov_words_add(&check->compared_places, "--check");
    return check;
}

bool ov_runner_results_vary(const OvRunner *runner)
{
    return !runner->workload->check && ov_checker_baseline_varies(runner->checker);
}
