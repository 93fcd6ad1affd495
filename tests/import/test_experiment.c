/* Experiment folders, made up in the form that ONE View 2.20 writes. */
#include "import/oneview.h"
#include "support/support.h"

#include <glib/gstdio.h>
#include <unistd.h>

static void write_run(const char *run, const char *profiled_s)
{
    g_autofree char *times =
        g_strdup_printf("time;profiled_time;max_nb_threads;\n99;%s;2;", profiled_s);
    const char *const files[][3] = {
        {"lprof_npsu_", "lprof_functions.csv",
         "function_id;module;function_name;source_info;inc_time_p;inc_time_s;inc_time_s_max;"
         "exc_time_p;exc_time_s;exc_time_s_max;nb_threads;cats;\n"
         "5;libgomp.so.1;gomp_barrier_wait_end;;20;2;3;20;2;3;2;\"100,0\";\n"
         "5;heat;relax._omp_fn.0;heat.c:3-9;80;8;9;0;0;0;2;\"0,100\";\n"},
        {"lprof_npsu_", "lprof_functions_cats_headers.csv", "OMP (%);Exe (%);"},
        {"lprof_npsu_", "lprof_loops.csv",
         "loop_id;module;function_name;function_id;source_info;level;inc_time_p;inc_time_s;"
         "exc_time_p;exc_time_s;nb_threads;\n"
         "1;heat;relax._omp_fn.0;5;heat.c:4-8;Outermost;80;8;5;0.5;2;\n"
         "2;heat;relax._omp_fn.0;5;heat.c:5-6;Innermost;75;7.5;75;7.5;2;\n"},
        {"lprof_npsu_", "lprof_categorization.csv",
         "Node;Process;Thread;Binary (%);OMP (%);Time (s);\n_ALL;_ALL;_ALL;80;20;10;\n"
         "n;7;_ALL;80;20;10;\nn;7;7;90;10;10;\nn;7;8;70;30;10;\n"},
        {"lprof_npsu_", "lprof_CPUs.csv",
         "node;pid;tid;core_id;sample_count;\nn;7;8;3;2000;\nn;7;7;1;1200;\nn;7;7;2;800;\n"},
        {"", "expert_run.csv", times},
        {"", "expert_loops.csv",
         "ID;Module;Source Location;Source Function;Level;Time w.r.t. Wall Time (s);Coverage (% "
         "app. time);Vectorization Ratio (%);Vectorization Efficiency (%)\n"
         "Loop 2;heat;heat.c:5-6;relax._omp_fn.0;Innermost;7.5;75;50.00;25.00\n"},
        {"", "global_metrics.csv",
         "metric;help;value;\ncompilation_flags;\"a; b\";\"+ heat: GNU C17 -O3  \";\n"
         "number_processes;;1;\nspeedup_if_perfect_MPI_OMP_PTHREAD;;1.11;\n"},
        {"", "local_vars.csv",
         "metric;value;\nhostname;n;\nproc_name;ZEN;\nsockets;2;\ncores_per_socket;4;\n"
         "threads_per_core;1;\nuniversal_timestamp;86400;\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_strdup_printf("xp/shared/%s%s/%s", files[i][0], run, files[i][1]);
        write_file(path, files[i][2]);
    }
}

static OvStudy *import(const char *path)
{
    g_autoptr(GError) error = NULL;
    OvStudy *study = ov_oneview_import(path, &error);
    assert_no_error(error);
    return study;
}

static void a_run_has_its_machine_loops_and_threads(void **state G_GNUC_UNUSED)
{
    write_run("run_0", "10.25");
    g_autoptr(OvStudy) study = import("xp");
    const OvProfile *profile = study->baseline->profile;
    assert_string_equal(study->program->name, "heat");
    assert_string_equal(study->started, "1970-01-02T00:00:00Z");
    assert_string_equal(study->machine->cpu, "ZEN");
    assert_int_equal(study->machine->cores, 8);
    assert_true(profile->seconds == 10.25 && profile->cpu_seconds == 20 && profile->rate_hz == 200);
    assert_true(profile->categories->exe == 80 && profile->categories->omp == 20);
    assert_true(profile->openmp->speedup_perfect_openmp == 1.11);

    const OvRow *relax = profile->functions->pdata[0];
    assert_true(relax->coverage == 80 && relax->max_thread_seconds == 9 && isnan(relax->gflops));
    assert_int_equal(relax->category, OV_CATEGORY_EXE);
    assert_int_equal(relax->line, 3);
    assert_string_equal(relax->compile_options, "GNU C17 -O3");
    const OvRow *outer = profile->loops->pdata[0];
    const OvRow *inner = profile->loops->pdata[1];
    assert_true(outer->coverage == 5 && outer->inclusive_coverage == 80);
    assert_true(isnan(outer->vector_ratio) && inner->vector_ratio == 0.5);
    assert_int_equal(inner->function_id, relax->id);

    const OvThreadView *wanderer = profile->topology->threads->pdata[0];
    assert_true(wanderer->tid == 7 && wanderer->core == 1 && wanderer->migrated);
    assert_int_equal(profile->topology->tree->children->len, 3);
    assert_int_equal(study->findings->len, 2);
    assert_string_equal(((OvFinding *)study->findings->pdata[0])->rule, "thread-binding");
    assert_string_equal(((OvFinding *)study->findings->pdata[1])->rule, "barrier-imbalance");
}

static void any_of_its_folders_will_do(void **state G_GNUC_UNUSED)
{
    write_run("run_2", "10");
    g_autoptr(OvStudy) alone = import("xp");
    write_run("run_10", "11");
    g_autoptr(OvStudy) both = import("xp/shared/");
    assert_int_equal(both->trials->len, 2);
    assert_string_equal(((OvTrial *)both->trials->pdata[1])->label, "run_10");
    assert_string_not_equal(both->program->source_hash, alone->program->source_hash);
    for (char **path = OV_WORDS("xp/shared/run_2", "xp/shared/lprof_npsu_run_2/."); *path; path++) {
        g_autoptr(OvStudy) study = import(*path);
        assert_string_equal(study->program->source_hash, alone->program->source_hash);
    }
}

static void only_the_functions_are_needed(void **state G_GNUC_UNUSED)
{
    write_file("xp/shared/lprof_npsu_run_0/lprof_functions.csv",
               "function_id;module;function_name;time_p;time_s;\n1;heat;main;100;3.5;\n");
    write_file("xp/shared/lprof_npsu_run_0/lprof_loops.csv", "");
    g_autoptr(OvStudy) study = import("xp");
    assert_true(study->baseline->seconds == 3.5);
    assert_null(study->machine->host);
    assert_null(study->baseline->profile->topology);
}

static void assert_refused(const char *path, const char *cause)
{
    g_autoptr(GError) error = NULL;
    assert_null(ov_oneview_import(path, &error));
    assert_contains(error->message, cause);
}

static void a_fault_names_its_file(void **state G_GNUC_UNUSED)
{
    assert_refused("xp", "cannot read xp");
    assert_refused(".", "is no ONE View experiment");
    write_run("run_0", "ten");
    assert_refused("xp", "expert_run.csv: line 2, column 2: \"ten\" is not a figure");
    write_run("run_0", "10");
    write_file("xp/shared/run_0/local_vars.csv", "something else\n");
    assert_refused("xp", "local_vars.csv has no column \"metric\"");
    assert_int_equal(g_remove("xp/shared/run_0/local_vars.csv"), 0);
    const char *functions = "xp/shared/lprof_npsu_run_0/lprof_functions.csv";
    write_file(functions, "");
    assert_refused("xp", "lprof_functions.csv lists no function");
    assert_int_equal(truncate(functions, (64 << 20) + 1), 0);
    assert_refused("xp", "lprof_functions.csv is not a plain file of at most 64 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(a_run_has_its_machine_loops_and_threads),
        fixture_test(any_of_its_folders_will_do),
        fixture_test(only_the_functions_are_needed),
        fixture_test(a_fault_names_its_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
