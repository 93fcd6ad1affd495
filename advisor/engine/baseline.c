#include "engine/baseline.h"

#include "base/words.h"
#include "engine/choice.h"
#include "measure/statistics.h"
#include "probe/launch.h"

#include <signal.h>
#include <string.h>

static const double LEAST_BUILD_LIMIT_S = 120;
static const double SHORTEST_TIMED_S = 0.05;

static const char COMPILER_CRASH[] =
    "internal compiler error|signal terminated program|failed due to signal|was killed by signal";
static const char RACE_REMEDY[] = "so look for a race or uninitialized memory; "
                                  "-fsanitize=address or --threads 1 may show which.";

/* Of the budget, for runs that only show what varies in the results. */
static const double LEARNING_SHARE = 0.04;

/* One of the baseline, one of each of two challengers, and the fewest that prove a modest gain. */
enum {
    SMALLEST_PLAN_RUNS = 1 + 2 + 8,
    SMALLEST_PLAN_BUILDS = 3,
    LEARNING_RUNS = 3,
};

static double smallest_plan_s(const OvContest *contest, double run_s)
{
    return SMALLEST_PLAN_RUNS * run_s + SMALLEST_PLAN_BUILDS * contest->build_s;
}

bool ov_baseline_lacks_main(const OvContest *contest)
{
    const OvTrial *trial = contest->baseline->trial;
    return trial->status == OV_STATUS_BUILD_FAILED &&
           g_regex_match_simple("undefined (reference to|symbol:) .?main\\b", trial->detail,
                                G_REGEX_RAW, 0);
}

static const char *build_remedy(const OvContest *contest)
{
    const char *words = contest->baseline->trial->detail;
    if (ov_baseline_lacks_main(contest)) {
        return "There is no main(): name all of the program's source files.";
    }
    if (g_regex_match_simple(COMPILER_CRASH, words, G_REGEX_RAW, 0)) {
        return "The compiler itself failed: try another through CC, CXX or FC, or other flags with "
               "--baseline.";
    }
    if (strstr(words, "undefined reference")) {
        return "Name all of the program's source files, and its libraries with -l or --ldflags.";
    }
    if (strstr(words, "multiple definition")) {
        return "Name the source files of one program only.";
    }
    return "If it needs include paths, macros or a standard, pass -I, -D, -std= or --cflags.";
}

static char *run_remedy(const OvContest *contest, const OvRun *run)
{
    const OvWorkload *program = contest->study->program;
    if (run->status == OV_STATUS_TIMED_OUT && contest->run_timeout_s > 0) {
        return g_strdup("Raise --timeout, or give it a smaller input.");
    }
    if (run->status == OV_STATUS_TIMED_OUT && contest->baseline->choice.debug) {
        return g_strdup("If it is only slow, raise --budget or --timeout.");
    }
    if (run->status == OV_STATUS_TIMED_OUT) {
        return g_strdup_printf(
            "If it is only slow, give it a smaller input, or raise --budget: the "
            "smallest useful plan would take over %.0f s. --timeout limits one run.",
            smallest_plan_s(contest, run->seconds));
    }
    if (run->status == OV_STATUS_OK) {
        return g_strdup("The --check command must exit with 0 for the baseline's results.");
    }
    if (run->exit_code < 0 && (run->signal == SIGKILL || run->signal == OV_UNKNOWN)) {
        return g_strdup("Give it a smaller input; or, if it waits for some, --stdin.");
    }
    if (contest->baseline->timings->len > 0) {
        return g_strconcat("Earlier runs went well, ", RACE_REMEDY, NULL);
    }
    const char *inputs = program->arguments
                             ? "Check its arguments; --stdin and --input give it what it reads."
                             : "If it wants arguments, put them after --; --stdin and --input give "
                               "it what it reads.";
    return run->exit_code < 0
               ? g_strdup(inputs)
               : g_strdup_printf("%s If that exit code is normal, pass --expect-exit %ld.", inputs,
                                 run->exit_code);
}

bool ov_baseline_holds(const OvContest *contest, GError **error)
{
    const OvContender *baseline = contest->baseline;
    const OvTrial *trial = baseline->trial;
    const char *name = contest->study->program->name;
    if (trial->status == OV_STATUS_BUILD_FAILED) {
        return ov_fail(error, OV_ERROR_PROGRAM, "%s does not build with %s:\n%s\n%s", name,
                       trial->label, trial->detail, build_remedy(contest));
    }
    if (ov_contender_is_sound(baseline)) {
        return true;
    }
    g_autofree char *remedy = run_remedy(contest, baseline->last_run);
    g_autofree char *built = baseline->choice.compiler
                                 ? g_strdup_printf(", built with %s,", trial->label)
                                 : g_strdup("");
    return ov_fail(error, OV_ERROR_PROGRAM, "%s%s %s%s\n%s", name, built,
                   trial->status == OV_STATUS_OK ? "ran, but " : "", trial->detail, remedy);
}

static bool run_once(OvContest *contest, OvPurpose purpose, GError **error)
{
    g_autoptr(GPtrArray) alone = ov_contender_alone(contest->baseline);
    contest->lab->announce(contest->lab, "Baseline: running");
    return ov_contest_run_round(contest, alone, purpose, error);
}

/* Large local arrays are common in HPC codes, whose users raise the limit in their job scripts. */
static bool retry_with_large_stack(OvContest *contest, OvPurpose purpose, GError **error)
{
    OvWorkload *program = contest->study->program;
    rlim_t bytes = ov_large_stack_limit().rlim_cur;
    program->stack_limit = bytes == RLIM_INFINITY
                               ? g_strdup("unlimited")
                               : g_strdup_printf("%lu", (unsigned long)bytes / 1024);
    for (guint i = 0; i < contest->contenders->len; i++) {
        OvContender *contender = contest->contenders->pdata[i];
        g_autoptr(OvContender) fresh = ov_choice_realize(contest, contender->choice);
        fresh->trial->id = contender->trial->id;
        ov_trial_free(contender->trial);
        contender->trial = g_steal_pointer(&fresh->trial);
    }
    if (!run_once(contest, purpose, error)) {
        return false;
    }
    if (contest->baseline->last_run->signal != SIGSEGV) {
        ov_warn(contest->study->warnings, "large_stack",
                "%s overflows the usual stack, so every run gets `ulimit -s %s` and larger thread "
                "stacks",
                program->name, program->stack_limit);
    }
    return true;
}

/* Or a chance failure would be blamed on the arguments or the profiler, or be hidden by a larger
 * stack. */
static bool fails_again(OvContest *contest, const OvRun *failed, GError **error)
{
    const OvContender *baseline = contest->baseline;
    double timeout_s = fmax(2 * failed->seconds, ov_contest_time_left_s(contest));
    g_autoptr(
        OvRun) run = contest->lab->run(contest->lab, baseline, failed->purpose, contest->rounds++,
                                  timeout_s, error);
    return run && (run->status != OV_STATUS_OK ||
                   ov_fail(error, OV_ERROR_PROGRAM, "%s, as %s, %s\nA second run went well, %s",
                           contest->study->program->name, baseline->trial->label, failed->detail,
                           RACE_REMEDY));
}

static bool build(OvContest *contest, GError **error)
{
    OvContender *baseline = contest->baseline;
    g_autoptr(GPtrArray) alone = ov_contender_alone(baseline);
    double limit_s = fmax(contest->study->budget, LEAST_BUILD_LIMIT_S);
    contest->lab->announce(contest->lab, "Baseline: building");
    if (!ov_contest_build(contest, alone, limit_s, error) || !ov_baseline_holds(contest, error)) {
        return false;
    }
    if (!baseline->binary) {
        return ov_fail(error, OV_ERROR_PROGRAM,
                       "%s was still building after %.0f s; raise --budget if that is usual",
                       baseline->trial->label, limit_s);
    }
    return true;
}

static bool run_first(OvContest *contest, OvPurpose purpose, GError **error)
{
    OvContender *baseline = contest->baseline;
    guint warnings = contest->study->warnings->len;
    if (!run_once(contest, purpose, error)) {
        return false;
    }
    long signal = baseline->last_run->signal;
    if (signal != OV_UNKNOWN && signal != SIGKILL &&
        !fails_again(contest, baseline->last_run, error)) {
        return false;
    }
    if (signal == SIGSEGV) {
        g_ptr_array_set_size(contest->study->warnings,
                             (int)warnings); /* about a run that is void */
        return retry_with_large_stack(contest, purpose, error) && ov_baseline_holds(contest, error);
    }
    return ov_baseline_holds(contest, error);
}

bool ov_baseline_start(OvContest *contest, OvPurpose purpose, GError **error)
{
    return build(contest, error) && run_first(contest, purpose, error);
}

bool ov_baseline_start_profiled(OvContest *contest, GError **error)
{
    OvContender *baseline = contest->baseline;
    guint warnings = contest->study->warnings->len;
    g_autoptr(OvRun) run =
        build(contest, error) ? ov_contest_try(contest, baseline, OV_PURPOSE_PROFILE, error) : NULL;
    if (!run) {
        return false;
    }
    /* The profiler may be at fault for an exit or a crash, but not for a hang or a passed limit. */
    bool is_final = run->status != OV_STATUS_CRASHED ||
                    (run->exit_code < 0 && (run->signal == SIGKILL || run->signal == OV_UNKNOWN));
    if (run->status != OV_STATUS_OK) {
        g_clear_pointer(&baseline->trial->profile, ov_profile_free);
    }
    if (is_final) {
        baseline->profiled_run = ov_run_copy(run);
        ov_contest_add_run(contest, baseline, g_steal_pointer(&run));
        return ov_baseline_holds(contest, error);
    }
    g_ptr_array_set_size(contest->study->warnings, (int)warnings);
    if (!run_first(contest, OV_PURPOSE_WARM_UP, error)) {
        return false;
    }
    if (contest->study->program->stack_limit) {
        return true;
    }
    baseline->profiled_run = g_steal_pointer(&run);
    return fails_again(contest, baseline->profiled_run, error);
}

bool ov_baseline_repeat(OvContest *contest, GError **error)
{
    return contest->baseline->trial->seconds > ov_contest_time_left_s(contest) ||
           (run_once(contest, OV_PURPOSE_SEARCH, error) && ov_baseline_holds(contest, error));
}

void ov_baseline_warn_if_short(OvContest *contest)
{
    double seconds = contest->baseline->trial->seconds;
    if (seconds < SHORTEST_TIMED_S) {
        ov_warn(contest->study->warnings, "too_short",
                "one run takes %.2g ms, which is too short to time: much of it is process "
                "start-up. Give the program a larger input, for half a second or more",
                seconds * 1e3);
    }
}

bool ov_baseline_learn(OvContest *contest, GError **error)
{
    OvStudy *study = contest->study;
    double run_s = contest->baseline->trial->seconds;
    double plan_s = smallest_plan_s(contest, run_s);
    if (plan_s > study->budget) {
        ov_warn(study->warnings, "budget_too_small",
                "one run takes %.3g s, so the smallest useful plan takes about %.0f s, and the "
                "budget is %.3g s. Pass --budget %.0fs or more, or a smaller input",
                run_s, ceil(plan_s), study->budget, ceil(1.5 * plan_s));
    }
    for (int runs = 1; runs < LEARNING_RUNS && runs * run_s < LEARNING_SHARE * study->budget;
         runs++) {
        if (!ov_baseline_repeat(contest, error)) {
            return false;
        }
    }
    ov_baseline_warn_if_short(contest);
    ov_contest_was_crowded(contest);
    return true;
}
