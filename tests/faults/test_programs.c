/* Whatever a program or a compiler does, the study ends in order and says what happened. */
#include "support/faults.h"

#include <string.h>

#define FAULTY_BASELINE "$OV main.c " SMALL "--baseline '-O2 -DFAULTY' --flag-set '-O2 -DFAULTY' "

static void assert_variant_failed(const Result *result, const char *status, const char *detail)
{
    assert_verdict(result, "no_gain");
    assert_string_equal(text_at(result->json, "trials.0.status"), status);
    assert_contains(text_at(result->json, "trials.0.detail"), detail);
}

static void a_variant_that_hangs_is_given_up(void **state)
{
    g_auto(Result) result = run_script(*state, "FAULT=hang $OV main.c " TWO_BUILDS "--timeout 1s");
    assert_variant_failed(&result, "timed_out", "still running");
}

/* Its file in TMPDIR must be gone before the next run, which fails otherwise. */
static void a_detached_child_is_ended_and_reported(void **state)
{
    g_auto(Result) result = run_script(*state, "FAULT=detach " FAULTY_BASELINE);
    assert_verdict(&result, "no_gain");
    assert_contains(warning_of(&result, "children_ended"), "wait for");
}

static void a_flood_of_output_is_stopped(void **state)
{
    g_auto(Result) baseline = run_script(*state, "FAULT=flood " FAULTY_BASELINE);
    assert_fails_with(&baseline, "printed too much", "--stdin");
    assert_true(strlen(baseline.err) < 2000);
    g_auto(Result) variant = run_script(*state, "FAULT=flood $OV main.c " TWO_BUILDS);
    assert_variant_failed(&variant, "crashed", "printed too much");
}

static void a_huge_file_is_not_read(void **state)
{
    g_auto(Result) refused = run_script(*state, "FAULT=huge-file " FAULTY_BASELINE);
    assert_fails_with(&refused, "1024.0 GiB in 1 file", "--ignore");
    g_auto(Result) checked =
        run_script(*state, "FAULT=huge-file " FAULTY_BASELINE "--check 'test -s dump'");
    assert_verdict(&checked, "no_gain");
    assert_string_equal(text_at(checked.json, "baseline.output"), "within_tolerance");
}

static void binary_output_is_compared_and_never_shown(void **state)
{
    g_auto(Result) variant = run_script(*state, "FAULT=binary $OV main.c " TWO_BUILDS);
    assert_variant_failed(&variant, "ok", "byte for byte");
    g_auto(Result) shown =
        run_script(*state, "FAULT=binary " FAULTY_BASELINE "--expect-exit 3 --format text");
    assert_fails_with(&shown, "sum 4711", "--expect-exit 0");
    assert_true(g_utf8_validate(shown.err, -1, NULL) && g_utf8_validate(shown.out, -1, NULL));
    assert_lacks(shown.err, "\033");
    assert_lacks(shown.out, "\033");
}

static void standard_input_is_empty_unless_given(void **state)
{
    g_auto(Result) empty =
        run_script(*state, "yes | FAULT=read " FAULTY_BASELINE "--check 'grep \"read 0 \"'");
    assert_verdict(&empty, "no_gain");
    g_auto(Result) piped = run_script(*state, "echo four | FAULT=read " FAULTY_BASELINE
                                      "--stdin /dev/stdin --check 'grep \"read 5 \"'");
    assert_verdict(&piped, "no_gain");
}

static void a_file_behind_a_descriptor_is_read_by_every_run(void **state)
{
    g_auto(Result) result =
        run_script(*state, "echo four > in; read=\"$OV profile --run 'grep four' --stdin\"; eval "
                           "\"$read /dev/stdin < in && $read /dev/fd/7 7< in\"");
    assert_int_equal(result.code, 0);
}

/* Opening the pipe's other end returns once ovadvise has opened its own. */
static void waiting_for_standard_input_can_be_interrupted(void **state)
{
    g_auto(
        Result) result = run_script(*state, "mkfifo $TOP/pipe; $OV main.c --stdin $TOP/pipe " SMALL
                                       "& exec 5> $TOP/pipe; kill $!; wait $!");
    assert_int_equal(result.code, 143);
}

static void endless_standard_input_is_refused(void **state)
{
    g_auto(Result) result =
        run_with_small_disk(*state, "16m", "TMPDIR=$TOP/small $OV main.c --stdin /dev/zero " SMALL);
    assert_fails_with(&result, "No space left", "regular file");
}

/* It ignores the error and exits with 0, so that its results would pass for whole. */
static void a_program_that_fills_the_disk_has_failed(void **state)
{
    g_auto(Result) baseline =
        run_with_small_disk(*state, "16m", "TMPDIR=$TOP/small FAULT=fill " FAULTY_BASELINE);
    assert_fails_with(&baseline, "ran out of disk space", "set TMPDIR");
    g_auto(Result) variant = run_with_small_disk(
        *state, "16m", "TMPDIR=$TOP/small FAULT=fill $OV main.c " TWO_BUILDS "&& ls -A $TOP/small");
    assert_variant_failed(&variant, "crashed", "ran out of disk space");
}

static void a_program_that_gets_no_more_memory_has_failed(void **state)
{
    g_auto(Result) variant = run_script(*state, "FAULT=memory $OV main.c " TWO_BUILDS);
    assert_variant_failed(&variant, "crashed", "signal 11");
    assert_query("db",
                 "SELECT DISTINCT peak_kib BETWEEN 100 << 10 AND 128 << 10 FROM runs WHERE signal",
                 "1");
    g_auto(Result) baseline = run_script(*state, "FAULT=memory " FAULTY_BASELINE);
    assert_fails_with(&baseline, "signal 11", "--stdin");
    assert_null(warning_of(&baseline, "large_stack"));
}

static void a_program_killed_for_its_memory_is_told_apart(void **state)
{
    g_auto(Result) result = run_script(*state, "FAULT=memory-killed " FAULTY_BASELINE);
    assert_fails_with(&result, "out of memory", "smaller input");
    assert_true(g_regex_match_simple(" at 1[0-2]\\d MiB", result.err, 0, 0));
}

/* The program only says that it took the memory, in a file that stands in for the kernel's. */
static void a_program_is_stopped_before_memory_runs_out(void **state)
{
    write_script("hog", "echo 'MemAvailable: 0001000 kB' 1<> $TOP/small/meminfo; exec sleep 600");
    g_auto(Result) result = run_with_small_disk(
        *state, "1m",
        "echo 'MemAvailable: 8000000 kB' > $TOP/small/meminfo && "
        "mount --bind $TOP/small/meminfo /proc/meminfo && $OV profile --run $TOP/hog");
    assert_fails_with(&result, "almost out of memory", "smaller input");
}

/* In the proof, and in the runs that follow it. */
static void a_variant_that_fails_once_is_not_advised(void **state)
{
    const char *const faults[] = {"crash@10", "wrong@29"};
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_auto(Result) result =
            run_script(*state, "rm -f $NOTES/runs; FAULT=%s $OV main.c " TWO_BUILDS, faults[i]);
        assert_verdict(&result, "no_gain");
        assert_contains(warning_of(&result, "unsteady"), "-DFAULTY");
        assert_true(json_is_null(at(result.json, "trials.0.speedup")));
    }
}

/* A first run that crashes by chance is no stack overflow. */
static void a_baseline_that_fails_once_is_reported(void **state)
{
    const char *const faults[] = {"crash@1", "crash@3"};
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_auto(Result) result =
            run_script(*state, "rm -f $NOTES/runs; FAULT=%s " FAULTY_BASELINE, faults[i]);
        assert_fails_with(&result, "signal 11", "look for a race");
        assert_null(warning_of(&result, "large_stack"));
    }
}

static void a_compiler_that_crashes_is_blamed(void **state)
{
    write_script("bin/gcc",
                 "case \"$*\" in *FAULTY*main.c*) echo half a word >&2; kill -SEGV $$;; esac\n"
                 "PATH=${PATH#*:} exec gcc \"$@\"");
    g_auto(
        Result) variant = run_script(*state, "PATH=$TOP/bin:$PATH CC=gcc $OV main.c " TWO_BUILDS);
    assert_variant_failed(&variant, "build_failed", "gcc was killed by signal 11");
    g_auto(Result) baseline = run_script(*state, "PATH=$TOP/bin:$PATH CC=gcc " FAULTY_BASELINE);
    assert_fails_with(&baseline, "gcc was killed by signal 11", "The compiler itself failed");
}

static void files_that_never_end_are_refused(void **state)
{
    g_auto(Result) result = run_script(
        *state,
        "ln -s /dev/zero zero.c; truncate -s 1T big.c; $OV import big.c; $OV zero.c; $OV big.c");
    assert_contains(result.err, "big.c holds over 2 GiB");
    assert_contains(result.err, "zero.c is not a regular file");
    assert_contains(result.err, "big.c is not a regular file of at most 256 MiB");
    assert_int_equal(result.code, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(a_variant_that_hangs_is_given_up),
        fixture_test(a_detached_child_is_ended_and_reported),
        fixture_test(a_flood_of_output_is_stopped),
        fixture_test(a_huge_file_is_not_read),
        fixture_test(binary_output_is_compared_and_never_shown),
        fixture_test(standard_input_is_empty_unless_given),
        fixture_test(a_file_behind_a_descriptor_is_read_by_every_run),
        fixture_test(waiting_for_standard_input_can_be_interrupted),
        fixture_test(endless_standard_input_is_refused),
        fixture_test(a_program_that_fills_the_disk_has_failed),
        fixture_test(a_program_that_gets_no_more_memory_has_failed),
        fixture_test(a_program_killed_for_its_memory_is_told_apart),
        fixture_test(a_program_is_stopped_before_memory_runs_out),
        fixture_test(a_variant_that_fails_once_is_not_advised),
        fixture_test(a_baseline_that_fails_once_is_reported),
        fixture_test(a_compiler_that_crashes_is_blamed),
        fixture_test(files_that_never_end_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
