/* Verdicts on pairs of outputs. */
#include "measure/checker.h"
#include "support/support.h"

#include <math.h>
#include <unistd.h>

#define SAME OV_MATCH_IDENTICAL
#define CLOSE OV_MATCH_WITHIN_TOLERANCE
#define WRONG OV_MATCH_DIFFERENT
#define UNCHECKED OV_MATCH_UNCHECKED

/* The baseline runs with 2 threads and the argument 37, for 1 s and then 1.1 s. */
typedef struct {
    OvMatch match;
    const char *baseline, *candidate;
    const char *again; /* the baseline's second run; NULL if it is the same */
    long threads;      /* of the candidate; 0 for 2 */
} Case;

static OvOutput output_of(const char *text, long threads, double wall_s)
{
    static char *const ARGUMENTS[] = {"37", NULL};
    unlink("stdout");
    write_file("stdout", text);
    return (OvOutput){"stdout", NULL, ARGUMENTS, threads, wall_s};
}

static bool holds(const Case *test, double tolerance)
{
    g_autoptr(OvChecker) checker = ov_checker_new(tolerance, NULL, NULL);
    OvOutput output = output_of(test->baseline, 2, 1);
    assert_true(ov_checker_learn(checker, &output, NULL));
    output = output_of(test->again ? test->again : test->baseline, 2, 1.1);
    assert_true(ov_checker_learn(checker, &output, NULL));
    output = output_of(test->candidate, test->threads ? test->threads : 2, 0.5);
    OvJudgement judgement;
    assert_true(ov_checker_judge(checker, &output, &judgement, NULL));
    if (judgement.match != test->match) {
        print_error("%s, not %s:\n%s\n--\n%s\n\n", ov_match_names[judgement.match],
                    ov_match_names[test->match], test->baseline, test->candidate);
    }
    g_free(judgement.detail);
    return judgement.match == test->match;
}

static void check_all(const Case *cases, size_t count, double tolerance)
{
    int failures = 0;
    for (size_t i = 0; i < count; i++) {
        failures += !holds(&cases[i], tolerance);
    }
    assert_int_equal(failures, 0);
}

static void compares_numbers(void **state)
{
    static const Case CASES[] = {
        {WRONG, "primes 50847534", "primes 50847535"},
        {WRONG, "hash 18446744073709551615", "hash 18446744073709551614"},
        {WRONG, "found 1,274,980 pairs", "found 1,274,981 pairs"},
        {WRONG, "crc 1234567e10", "crc 1234568e10"},
        {WRONG, "crc 0x7fab12cd34ef", "crc 0x7fab12cd34ee"},
        {WRONG, "5,100.25\n", "5,100.5\n"},
        {CLOSE, "sum 1.23456789", "sum 1.23456795"},
        {WRONG, "sum 1.23456789", "sum 1.23457789"},
        {WRONG, "sum 1.5", "sum -1.5"},
        {CLOSE, "sum 3.142", "sum 3.141"},
        {WRONG, "sum 3.142", "sum 3.140"},
        {WRONG, "sum 0.5", "sum 0.6"},
        {CLOSE, "sum 1", "sum 0.999999"},
        {WRONG, "sum 1", "sum 1.4"},
        {SAME, "sum 0.000", "sum -0.000"},
        {CLOSE, "sum 1.00000000D+00", "sum 9.99999999D-01"},
        {CLOSE, "sum 0.10000000-100", "sum 0.99999999-101"},
        {WRONG, "sum 0.1-100", "sum 0.1-101"},
        {WRONG, "sum 12.5", "sum ****"},
        {WRONG, "value 1.6e-19", "value 3.2e-19"},
        {WRONG, "mass 1.0 charge 1.6e-19", "mass 1.0 charge 3.2e-19"},
        {WRONG, "energy 4.1e-19\ndifference 1.6e-19", "energy 4.1e-19\ndifference 3.2e-19"},
        {CLOSE, "energy 12.5 momentum 1.1e-15", "energy 12.5 momentum -4e-16"},
        {CLOSE, "MaxAbsDiff = 7.3e-11", "MaxAbsDiff = 2.9e-11"},
        {CLOSE, "max error 0", "max error 2.2e-16"},
        {CLOSE, "max error 1.2e-07", "max error 2.4e-07"},
        {WRONG, "max error 1e-12", "max error 1e-3"},
        {WRONG, "energy 1e+12\nerror 1e-12", "energy 1e+12\nerror 1e-3"},
        {WRONG, "errors 0", "errors 1"},
        {WRONG, "residual 1e-12", "residual -nan"},
        {WRONG, "residual 1e-12", "residual Infinity"},
        {SAME, "sum 42 ratio nan", "sum 42 ratio -nan"},
        {CLOSE, "sum 1234.567", "sum 1234.559", "sum 1234.564"},
        {SAME, "sum 42\nof all\n", "\xef\xbb\xbfsum  42\r\nof all \r\n\r\n"},
        {WRONG,
         "gr\xf6\xdf"
         "er: sum 42",
         "gr\xf6\xdf"
         "er: sum 43"},
        {WRONG, "\1\2 1 2", "\1\2 1\t2"},
        {WRONG, "sum 42\ndone\n", "sum 42\n"},
        {WRONG, "sum 42\n", "sum 42\nwarning\n"},
        {WRONG, "sum 42\n# #\n", "sum 42\n #  #\n"},
    };
    check_all(CASES, G_N_ELEMENTS(CASES), NAN);
}

static void takes_the_users_tolerance(void **state)
{
    static const Case EXACT[] = {
        {WRONG, "sum 3.142", "sum 3.141"},
        {WRONG, "error 1e-16", "error 2e-16"},
        {SAME, "sum 3.142 time 0.3 s", "sum 3.142 time 0.1 s"},
    };
    static const Case LOOSE[] = {
        {CLOSE, "sum 3.1415", "sum 3.1599", "sum 3.1302"},
        {WRONG, "sum 3.1415", "sum 3.1999"},
        {WRONG, "count 31415", "count 31416"},
    };
    check_all(EXACT, G_N_ELEMENTS(EXACT), 0);
    check_all(LOOSE, G_N_ELEMENTS(LOOSE), 0.01);
}

static void tells_timings_from_results(void **state)
{
    static const Case CASES[] = {
        {SAME, "checksum 1.25 time 0.31 s", "checksum 1.25 time 0.12 s"},
        {WRONG, "checksum 1.25 time 0.31 s", "checksum 1.35 time 0.31 s"},
        {WRONG, "time 0.31 s checksum 1.25", "time 0.31 s checksum 1.35"},
        {WRONG, "time 0.31, area 1.25", "time 0.31, area 1.35"},
        {WRONG, "sum 42 time 0.31", "sum 42 time nan"},
        {SAME, "sum 42 \033[1;32mTime:\033[0m 0.3", "sum 42 \033[1;32mTime:\033[0m 0.1"},
        {SAME, "sum 42 in 310ms", "sum 42 in 95ms"},
        {SAME, "sum 42 took 1.0 s", "sum 42 took 480 ms"},
        {SAME, "sum 42\nTime: 0.119999997", "sum 42\nTime: 3.99999991E-02"},
        {SAME, "sum 42\nTime to compute the sum: 0.31 s", "sum 42\nTime to compute the sum: 0.2 s"},
        {SAME, "sum 42\ntime: min 0.1 max 0.3", "sum 42\ntime: min 0.05 max 0.1"},
        {SAME, "sum 42\nsolve 0.3 s (30%)", "sum 42\nsolve 0.1 s (21%)"},
        {SAME, "sum 42\n12.345679 GFLOP/s", "sum 42\ninf GFLOP/s"},
        {SAME, "sum 42\nLookups/s: 1,274,980\nRuntime: 0.667",
         "sum 42\nLookups/s: 980\nRuntime: 0.9"},
        {SAME, "sum 42\n0.93", "sum 42\n0.41", "sum 42\n1.02"},
        {SAME, "sum 42\nsolve: 930", "sum 42\nsolve: 410", "sum 42\nsolve: 1020"},
        {WRONG, "42\n0.93", "43\n0.41", "42\n1.02"},
        {SAME, "sum 42\nTimers:\n  halo: 0.01\n", "sum 42\nTimers:\n  halo: 0.02\n"},
        {WRONG, "Timers:\n  halo: 0.01\nsum 4.5\n", "Timers:\n  halo: 0.01\nsum 4.7\n"},
        {WRONG, "Timers:\n  halo: 0.01\narea 4.5\n", "Timers:\n  halo: 0.01\narea 4.7\n"},
        {WRONG, "Elapsed time\narea 45\n", "Elapsed time\narea 47\n"},
        {SAME, "n,ms,sum\n1,250,4.5\n", "n,ms,sum\n1,95,4.5\n"},
        {WRONG, "n,ms,sum\n1,250,4.5\n", "n,ms,sum\n1,250,4.7\n"},
        {SAME, "| sum | time (s) |\n|---|---|\n| 42 | 0.3 |",
         "| sum | time (s) |\n|---|---|\n| 42 | 0.1 |"},
        {WRONG, "Step 3 time 0.123 timestep 1.2E-03", "Step 3 time 0.133 timestep 1.2E-03"},
        {WRONG, "Step 3 time 0.123 timestep 1.2E-03", "Step 3 time 0.123 timestep 1.4E-03"},
        {WRONG, "Loop  Time(fs)  Energy\n10  0.50  1.5\n",
         "Loop  Time(fs)  Energy\n10  0.70  1.5\n"},
        {WRONG, "escape time 0.73418265", "escape time 0.73518265"},
        {WRONG, "elapsed 0.73418265", "elapsed 0.73518265"},
        {WRONG, "flight time 14.2 s", "flight time 15.2 s"},
        {WRONG, "convergence rate 0.95", "convergence rate 0.71"},
        {WRONG, "speed 3.2 m/s", "speed 3.9 m/s"},
        {WRONG, "energy at time 0.5: 1.25", "energy at time 0.5: 1.35"},
        {WRONG, "Performance test\ntrace 0.25", "Performance test\ntrace 0.35"},
        {WRONG, "Performance:\n  trace 123.5", "Performance:\n  trace 133.5"},
        {WRONG, "Starting timer\narea 0.25", "Starting timer\narea 0.35"},
        {WRONG, "n  area  elapsed\n1  0.25  0.3\n", "n  area  elapsed\n1  0.35  0.3\n"},
        {WRONG, "n  elapsed\n1  0.3\narea 0.25", "n  elapsed\n1  0.3\narea 0.35"},
        {SAME, "sum 42\nPart    Time  Percentage\nhalo :  0.1  8.1\nidle :  0.0  0.0",
         "sum 42\nPart    Time  Percentage\nhalo :  0.2  9.9\nidle :  0.1  0.1",
         "sum 42\nPart    Time  Percentage\nhalo :  0.1  8.7\nidle :  0.0  0.0"},
        {WRONG, "x 1.25 s 3", "x 1.35 s 3"},
        {WRONG, "meeting time 14.2", "meeting time 15.2"},
        {WRONG, "time 0.31 s mean 1.25", "time 0.31 s mean 1.35"},
        {WRONG, "time 0.31, max height 1.25", "time 0.31, max height 1.35"},
        {SAME, "sum 42\n0.3 billion pairs / second", "sum 42\n0.7 billion pairs / second"},
        {SAME, "sum 42\ntime: 930", "sum 42\ntime: 410"},
        {SAME, "sum 42\ntime (ms): 14.0", "sum 42\ntime (ms): 9.0"},
        {WRONG, "spin 1.25 rad/s", "spin 1.35 rad/s"},
        {WRONG, "wall temperature 312.5", "wall temperature 320.5"},
        {WRONG, "optimal bandwidth = 0.3500", "optimal bandwidth = 0.9100"},
        {WRONG, "bandwidth 3.500e-01\ntook 0.9 s", "bandwidth 9.100e-01\ntook 0.9 s"},
        {WRONG, "fall time 0.000 s\nCollision time: 2.5000 ns",
         "fall time 0.000 s\nCollision time: 3.5000 ns"},
        {WRONG, "Collision time: 3.000 ns", "Collision time: 4.000 ns"},
        {WRONG, "pulse duration 2.5000 us", "pulse duration 3.5000 us"},
        {SAME, "sum 42\nbandwidth 0.3500", "sum 42\nbandwidth 0.9100", "sum 42\nbandwidth 0.3512"},
        {SAME, "sum 42\ntime 0.120000 s", "sum 42\ntime 0.050000 s"},
        {SAME, "sum 42\ntime 120.0000 ms", "sum 42\ntime 50.0000 ms"},
        {SAME, "sum 42\ntime 3.0000 us", "sum 42\ntime 2.0000 us"},
        {SAME, "sum 42\ntime 0.000030000", "sum 42\ntime 0.000021000"},
        {SAME, "sum 42\navg time 0.012500 s", "sum 42\navg time 0.009000 s"},
        {SAME, "sum 42\ntime 0.25\n4000.00 rows/s", "sum 42\ntime 0.20\n5000.00 rows/s"},
        {SAME, "sum 42\nspeedup 1.0000", "sum 42\nspeedup 1.9000"},
        {SAME, "sum 42\nTimers:\n  halo 0.0000\n  io 0.0003",
         "sum 42\nTimers:\n  halo 0.0001\n  io 0.0002"},
    };
    check_all(CASES, G_N_ELEMENTS(CASES), NAN);
}

static void sets_aside_what_describes_the_run(void **state)
{
    static const Case CASES[] = {
        {SAME, "Compiler: 12.2.0\nsum 42", "Compiler: Debian Clang 19.1.7 (3)\nsum 42"},
        {SAME, "flags: -O2\nsum 42", "flags: -O3 -mprefer-vector-width=512 -DN=4\nsum 42"},
        {SAME, "OpenMP 201511\nsum 42", "OpenMP 202011\nsum 42"},
        {SAME, "built with gcc 12.2, sum=42", "built with clang 19.1.7, sum=42"},
        {WRONG, "built with gcc 12.2, sum=42", "built with gcc 12.2, sum=43"},
        {WRONG, "gcc 12.2 PASSED", "gcc 12.2 FAILED"},
        {WRONG, "Parallel version: 1234", "Parallel version: 1235"},
        {WRONG, "OpenMP version: 1234", "OpenMP version: 1235"},
        {WRONG, "compiled loop area 12", "compiled loop area 13"},
        {WRONG, "gcc: 1.23456", "gcc: 1.33456"},
        {SAME, "CC: gcc (Debian 12.2.0-14) 12.2.0\nsum 42",
         "CC: Debian clang version 19.1.7\nsum 42"},
        {WRONG, "host: 1.25\nsum 42", "host: 1.35\nsum 42"},
        {WRONG, "avx2 area 1.25\nsum 42", "avx2 area 1.35\nsum 42"},
        {SAME, "Built Jan  5 2020 10:00:00\nsum 42", "Built Feb 15 2020 11:00:01\nsum 42"},
        {SAME, "[10:00:00] sum 42", "[10:00:07] sum 42"},
        {SAME, "Mon Jan  6 10:00:00 2020: sum 42", "Tue Jan  7 00:00:00 2020: sum 42",
         "Mon Jan  6 10:00:01 2020: sum 42"},
        {WRONG, "hottest 2003-08-10, sum 42", "hottest 2003-08-11, sum 42"},
        {SAME, "pid 4711 at 0x7f12ab34cd00 sum 42", "pid 99 at 0x55d2ab34cd10 sum 42",
         "pid 4712 at 0x7fe2ab34c000 sum 42"},
        {SAME, "wrote run_4711.log sum 42", "wrote run_4799.log sum 42",
         "wrote run_4712.log sum 42"},
        {SAME, "max RSS 2048 kB\nsum 42", "max RSS 3100 kB\nsum 42"},
        {SAME, "peak memory (MiB): 12.5\nsum 42", "peak memory (MiB): 14.0\nsum 42"},
        {SAME, "page faults: 90\nsum 42", "page faults: 95\nsum 42"},
        {SAME, "maxrss 2048\nsum 42", "maxrss 3100\nsum 42", "maxrss 2052\nsum 42"},
        {WRONG, "RSS = 12.500000", "RSS = 981.250000"},
        {WRONG, "RSS = 12.51", "RSS = 981.25", "RSS = 12.52"},
        {WRONG, "high water 3.2 m", "high water 3.9 m"},
        {WRONG, "max flux per core = 2.5", "max flux per core = 3.5"},
        {WRONG, "500 rows per thread\nsum 42", "250 rows per thread\nsum 42"},
        {SAME, "most per thread 510\nsum 42", "most per thread 530\nsum 42",
         "most per thread 520\nsum 42"},
        {SAME, "threads=2 sum=42", "threads=1 sum=42", NULL, 1},
        {WRONG, "threads=2 sum=42", "threads=1 sum=21", NULL, 1},
        {WRONG, "sum 2 threads 2", "sum 1 threads 1", NULL, 1},
        {WRONG, "sum over threads: 2", "sum over threads: 1", NULL, 1},
        {WRONG, "OpenMP sum: 2", "OpenMP sum: 1", NULL, 1},
        {SAME, "Result (threads=2): 42", "Result (threads=1): 42", NULL, 1},
        {SAME, "Sum with 2 threads: 42", "Sum with 1 thread: 42", NULL, 1},
        {WRONG, "sum over threads: 42", "sum over threads: 21", NULL, 1},
        {SAME, "using 2 OpenMP threads\nsum 42", "using 1 OpenMP thread\nsum 42", NULL, 1},
        {SAME, "500 rows per thread\nsum 42", "250 rows per thread\nsum 42", NULL, 4},
        {WRONG, "flux per process: 2.5\nsum 42", "flux per process: 3.5\nsum 42", NULL, 4},
        {WRONG, "500 links per rank\nsum 42", "250 links per rank\nsum 42", NULL, 4},
    };
    check_all(CASES, G_N_ELEMENTS(CASES), NAN);
}

static void allows_for_threads_that_print(void **state)
{
    static const Case CASES[] = {
        {SAME, "hi from thread 0 of 2\nhi from thread 1 of 2\nsum 42",
         "hi from thread 0 of 1\nsum 42", NULL, 1},
        {SAME, "thread 0 did 7\nthread 1 did 3\nsum 42", "thread 1 did 5\nthread 0 did 5\nsum 42"},
        {WRONG, "thread 0 did 7\nthread 1 did 3\nsum 42",
         "thread 1 did nan\nthread 0 did 5\nsum 42"},
        {WRONG, "thread 0 passed\nthread 1 passed\nsum 42",
         "thread 0 passed\nthread 1 failed\nsum 42"},
        {WRONG, "thread 0 sum 7\nthread 1 sum 3\n", "thread 1 sum 4\nthread 0 sum 7\n"},
        {WRONG, "thread 0: partial 2.5\nthread 1: partial 2.5",
         "thread 1: partial 3.5\nthread 0: partial 3.5"},
        {WRONG, "thread 0: hits 7\nthread 1: hits 3", "thread 0: hits 7\nthread 1: hits 4"},
        {WRONG, "thread 0: hits 7\nthread 1: hits 3", "thread 0: hits 7"},
        {WRONG, "thread 0: x 1.5\nthread 1: x -1.5", "thread 0: x -1.5\nthread 1: x 1.5"},
        {WRONG, "thread 0 sum 7\nthread 1 sum 3", "thread 0 sum 3\nthread 1 sum 7"},
        {WRONG, "thread 0: x 2.5 spins 71\nthread 1: x 1.5 spins 9",
         "thread 0: x 3.5 spins 71\nthread 1: x 1.5 spins 9",
         "thread 0: x 2.5 spins 15\nthread 1: x 1.5 spins 33"},
        {SAME, "thread 0 spins 71\nthread 1 spins 9\nsum 42",
         "thread 0 spins 5\nthread 1 spins 6\nsum 42",
         "thread 0 spins 15\nthread 1 spins 33\nsum 42"},
        {SAME, "thread 0 sum 7\nthread 1 sum 3\nPASSED", "thread 0 sum 1\nthread 1 sum 9\nPASSED",
         "thread 0 sum 6\nthread 1 sum 4\nPASSED"},
        {WRONG, "thread 0 sum 7\nthread 1 sum 3", "thread 0 sum 1\nthread 1 sum 8",
         "thread 0 sum 6\nthread 1 sum 4"},
        {SAME, "thread 0 got item 0\nthread 0 got item 1\nthread 1 got item 2\nsum 42",
         "thread 1 got item 0\nthread 0 got item 1\nthread 1 got item 2\nsum 42"},
        {SAME, "thread 0 on cpu 5 took 0.3 s\nthread 1 on cpu 7 took 0.3 s\nsum 42",
         "thread 0 on cpu 0 took 0.1 s\nthread 1 on cpu 1 took 0.2 s\nsum 42"},
        {SAME, "thread 0 of 2 affinity 0-7\nthread 1 of 2 affinity 0-7\nsum 42",
         "thread 0 of 2 affinity 0\nthread 1 of 2 affinity 4\nsum 42"},
        {SAME, "thread 0: partial 2.5\nthread 1: partial 2.5\nsum 5",
         "thread 0: partial 5.0\nsum 5", NULL, 1},
        {WRONG, "thread 0: sum 42\n", "thread 0: sum 43\n", NULL, 1},
        {WRONG, "thread 0: area 42\nPASSED", "thread 0: area 43\nPASSED", NULL, 1},
        {SAME, "hello\nhello\nsum 42", "hello\nhello\nhello\nsum 42", NULL, 3},
        {SAME, "row 0 sum 5\nrow 1 sum 7\n", "row 1 sum 7\nrow 0 sum 5\n"},
        {WRONG, "row 0 sum 5\nrow 1 sum 7\n", "row 1 sum 5\nrow 0 sum 7\n"},
        {SAME, "found 3\nfound 5\nfound 7\n", "found 7\nfound 5\nfound 3\n",
         "found 5\nfound 3\nfound 7\n"},
        {WRONG, "found 3\nfound 5\nfound 7\n", "found 7\nfound 5\nfound 9\n",
         "found 5\nfound 3\nfound 7\n"},
        {WRONG, "3\n5\n7\n", "3\n7\n5\n"},
    };
    check_all(CASES, G_N_ELEMENTS(CASES), NAN);
}

static void knows_when_nothing_is_checked(void **state)
{
    static const char *const BLIND[] = {
        "",
        "Done.\n",
        "time 0.3 s\n",
        "count is set 37\nMPI ranks 1\nelapsed 0.3\n",
        "N = 1500, dt = 0.01, 2 threads\nTime: 0.3\n",
        "Running 250 iterations on 999 x 999\n",
        "particles: 20000\nalpha = 0.5\nCompleted successfully in 0.3 s\n",
        "sum nan\n",
        "pass 1\npass 2\n",
        "10% done\n",
        "1000\n2\ntime 0.3 s\n",
        "lap 1: 0.3 s\nlap 2: 0.3 s\nlap 3: 0.3 s\n",
        "500 rows per thread\n",
        "block size: 16, radius 3\n",
        "Matrix 123 x 123\n1.5 GFLOPS\n",
        "size   time (s)\n123   0.1\n456   0.3\n",
    };
    static const char *const CHECKED[] = {
        "42\n",
        "500000\n",
        "168\ntime 0.3 s\n",
        "queens: 92\n",
        "sum = 1000\n",
        "Solution Validates\ntime 0.3 s\n",
        "PASSED\n",
        "pi with 1000 steps is 3.141593\n",
        "9f86d081\n",
        "Converged after 57 iterations\n",
        "u(0.5) 0.479426\n",
        "answer: yes\n",
        "n = 8: 92\n",
        "points inside: 785398\n",
        "Number of primes up to 1000: 168\n",
        "N = 1000 count = 168\n",
    };
    int failures = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(BLIND); i++) {
        failures += !holds(&(Case){UNCHECKED, BLIND[i], BLIND[i]}, NAN);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(CHECKED); i++) {
        failures += !holds(&(Case){SAME, CHECKED[i], CHECKED[i]}, NAN);
    }
    assert_int_equal(failures, 0);
    static const Case CASES[] = {
        {UNCHECKED, "1000 2 0.9605", "1000 2 0.4", "1000 2 1.0512"},
        {UNCHECKED, "125000,2,50,0.9605", "125000,2,50,0.4", "125000,2,50,1.0512"},
        {UNCHECKED, "1 0.91\n2 0.92\n3 0.93", "1 0.41\n2 0.42\n3 0.43", "1 1.01\n2 1.02\n3 1.03"},
        {SAME, "1000 168 0.9605", "1000 168 0.4", "1000 168 1.0512"},
        {SAME, "1 17 0.91\n2 23 0.92", "1 17 0.41\n2 23 0.42", "1 17 1.01\n2 23 1.02"},
        {WRONG, "1000 2 0.9605", "1001 2 0.4", "1000 2 1.0512"},
        {WRONG, "N = 1500\ntime 0.3 s", "N = 1400\ntime 0.3 s"},
        {UNCHECKED, "pi 3.1391\nhits 7", "pi 3.1502\nhits 7", "pi 3.1447\nhits 7"},
        {WRONG, "pi 3.1391\nhits 7", "pi 3.1502\nhits 8", "pi 3.1447\nhits 7"},
        {WRONG, "pi 3.1391", "pi nan", "pi 3.1447"},
        {UNCHECKED, "sum 42\ntry\n", "sum 42\n", "sum 42\ntry\ntry\n"},
        {WRONG, "sum 42\ntry\n", "sum 43\ntry\n", "sum 42\ntry\ntry\n"},
    };
    check_all(CASES, G_N_ELEMENTS(CASES), NAN);
}

/* Whatever the format and the words beside it, round-off passes and an error of 5 % does not. */
static void holds_for_random_values(void **state)
{
    static const char *const FORMATS[] = {"%g", "%.3e", "%.17g", "%20.10E", "%.5g"};
    static const char *const LINES[][2] = {{"result ", "\n"},
                                           {"took 0.3 s; energy=", ", threads=2\n"},
                                           {"step   value   time (s)\n1   ", "   0.3\n"}};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (size_t i = 0; i < 150; i++) {
        double value =
            g_rand_double_range(random, 1, 10) * pow(-10, g_rand_int_range(random, -120, 120));
        const double factors[] = {1, 1 + 1e-13, 1.05};
        g_auto(GStrv) texts = NULL;
        for (size_t k = 0; k < G_N_ELEMENTS(factors); k++) {
            g_autofree char *number = g_strdup_printf(FORMATS[i % 5], value * factors[k]);
            ov_words_addf(&texts, "%s%s%s", LINES[i % 3][0], number, LINES[i % 3][1]);
        }
        OvMatch rounded = g_str_equal(texts[0], texts[1]) ? SAME : CLOSE;
        assert_true(holds(&(Case){rounded, texts[0], texts[1]}, NAN));
        assert_true(holds(&(Case){WRONG, texts[0], texts[2]}, NAN));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(compares_numbers),
        fixture_test(takes_the_users_tolerance),
        fixture_test(tells_timings_from_results),
        fixture_test(sets_aside_what_describes_the_run),
        fixture_test(allows_for_threads_that_print),
        fixture_test(knows_when_nothing_is_checked),
        fixture_test(holds_for_random_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
