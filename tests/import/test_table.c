/* Function and loop tables, in all the ways that they are saved. */
#include "import/study.h"
#include "model/record_json.h"
#include "model/soundness.h"
#include "support/support.h"

#include <string.h>

#define HEADER "| Name | Module | Coverage (%) | Time (s) |\n"

static const char TREE[] =
    "| Name | Module | Coverage run_0 (%) | Max Time Over Threads run_0 (s) | Time w.r.t. Wall "
    "Time run_0 (s) | Nb Threads run_0 | Deviation (coverage) run_0 | Deviation (walltime) run_0 | "
    "Categories run_0 | GFLOPS run_0 | Compilation Options |\n"
    "|---|\n"
    "| ►relax._omp_fn.0+ | heat | 70 | 15.5 | 14 | 8 | 1.25 | 0.5 | Exe (%): 100.00 | 12.5 | -O2 "
    "|\n"
    "| ►Loop 7 - heat.c:10-20 - heat+ | | 1 | 0.3 | 0.2 | 8 | 0 | 0 | | 0.5 | |\n"
    "| ○Loop 8 - heat.c:12-14 - heat | | 40 | 9 | 8 | 8 | 0 | 0 | | 20 | |\n"
    "| ○Loop 9 - heat.c:16-16 - heat | | 19 | 4 | 3.8 | 8 | 0 | 0 | | 1 | |\n"
    "| ○Loop 3 - heat.c:30-31 - heat | | 10 | 2 | 2 | 8 | 0 | 0 | | NA | |\n"
    "| ○gomp_barrier_wait_end | libgomp.so.1 | 4 | 1 | 0.8 | 7 | 0 | 0 | OMP (%): 100.00 | 0 | |\n"
    "| ○memcpy | libc.so.6 | 25 | 6 | 5 | 8 | 0 | 0 | MPI (%): 80.00String (%): 20.00 | 0 | |\n"
    "| ○unknown_kernel_region | kernel | 1 | 0.2 | 0.2 | 3 | 0 | 0 | | NA | |\n";

static const char TWO_RUNS[] =
    "| Name | Module | Coverage (%) | Time (s) | Nb Threads |\n"
    "| old | new | old | new | old | new |\n"
    "| f(int, int) [clone ._omp_fn.1] | binary | 60 | NA | 6 | NA | 4 | NA |\n"
    "| f(int, int) [clone .omp_outlined.3] | binary | NA | 95 | NA | 19 | NA | 4 |\n"
    "| gomp_team_barrier_wait_end | libgomp.so.1 | 40 | NA | 4 | NA | 4 | NA |\n"
    "| kmp_flag_64<false, true>::wait(int) | libomp.so | NA | 5 | NA | 1 | NA | 4 |\n";

static OvStudy *read_bytes(const char *bytes, size_t length)
{
    g_autoptr(GError) error = NULL;
    OvStudy *study = ov_imported_table("table", bytes, length, &error);
    assert_no_error(error);
    return study;
}

static OvStudy *read_text(const char *text)
{
    return read_bytes(text, strlen(text));
}

static void assert_near(double value, double expected)
{
    assert_between(value, expected - 1e-9, expected + 1e-9);
}

static void a_tree_keeps_each_figure_in_its_field(void **state G_GNUC_UNUSED)
{
    g_autoptr(OvStudy) study = read_text(TREE);
    const OvProfile *profile = study->baseline->profile;
    assert_int_equal(study->mode, OV_MODE_IMPORTED);
    assert_near(study->baseline->seconds, 20);
    assert_int_equal(study->baseline->variant->threads, 8);
    assert_true(isnan(profile->cpu_seconds));
    assert_int_equal(profile->functions->len, 4);
    const OvRow *relax = profile->functions->pdata[0];
    assert_string_equal(relax->name, "relax._omp_fn.0");
    assert_string_equal(relax->compile_options, "-O2");
    assert_near(relax->max_thread_seconds, 15.5);
    assert_near(relax->coverage_deviation, 1.25);
    assert_near(relax->seconds_deviation, 0.5);
    assert_near(relax->gflops, 12.5);
    const OvRow *kernel = profile->functions->pdata[3];
    assert_string_equal(kernel->name, "[kernel]");
    assert_true(isnan(kernel->gflops));
    assert_near(profile->categories->mpi, 20);
    assert_near(profile->categories->string, 5);
    assert_near(profile->categories->system, 1);
    assert_near(profile->openmp->barrier_share, 0.04);
    assert_int_equal(study->findings->len, 0);

    const long expected[][4] = {{7, -1, 10, 60}, {8, 7, 12, 40}, {9, 7, 16, 19}, {3, -1, 30, 10}};
    assert_int_equal(profile->loops->len, 4);
    for (guint i = 0; i < 4; i++) {
        const OvRow *loop = profile->loops->pdata[i];
        assert_int_equal(loop->id, expected[i][0]);
        assert_int_equal(loop->parent, expected[i][1]);
        assert_int_equal(loop->line, expected[i][2]);
        assert_near(loop->inclusive_coverage, expected[i][3]);
        assert_string_equal(loop->file, "heat.c");
        assert_int_equal(loop->function_id, relax->id);
        assert_true(isnan(loop->vector_ratio));
    }
}

static void a_folded_loop_holds_none_of_the_rows_below(void **state G_GNUC_UNUSED)
{
    g_autoptr(OvStudy) study = read_text(HEADER "| ▼f– | a | 100 | 10 |\n"
                                     "| ►Loop 1 - f.c:1-9 - a+ | | 5 | 0.5 |\n"
                                     "| ○Loop 2 – f.c:3–4 – a | | 20 | 2 |\n");
    const GPtrArray *loops = study->baseline->profile->loops;
    assert_string_equal(((OvRow *)loops->pdata[1])->name, "loop at f.c:3-4");
    assert_true(isnan(((OvRow *)loops->pdata[0])->inclusive_coverage));
    assert_int_equal(((OvRow *)loops->pdata[1])->parent, OV_UNKNOWN);
}

static void inclusive_figures_are_not_an_outer_loops_own(void **state G_GNUC_UNUSED)
{
    g_autoptr(OvStudy) study = read_text("Name|Coverage (%)|Inclusive Time w.r.t. Wall Time(s)\n"
                              "▼f–|100|10\n"
                              "▼Loop 1 - f.c:1-9 - a–|90|9\n"
                              "○Loop 2 - f.c:3-4 - a|80|8\n");
    const OvRow *outer = study->baseline->profile->loops->pdata[0];
    const OvRow *inner = study->baseline->profile->loops->pdata[1];
    assert_true(isnan(outer->coverage) && isnan(outer->seconds));
    assert_near(outer->inclusive_coverage, 90);
    assert_near(inner->seconds, 8);
}

static void a_table_of_loops_has_no_figures_for_functions(void **state G_GNUC_UNUSED)
{
    g_autoptr(OvStudy) study =
        read_text("Loop id\tSource Location\tSource Function\tLevel\tCoverage a (%)\tTime a (s)\t"
                  "Vectorization Ratio (%)\tVector Length Use (%)\n"
                  "4\theat - my heat.c:5-8 [...]\trelax\tInnermost\t50\t6\t75\t25\n"
                  "4\tlibx.so - x.c:2-2\tpack\tOutermost\t10\t1.2\t0\t12.5\n");
    const OvProfile *profile = study->baseline->profile;
    const OvRow *loop = profile->loops->pdata[1];
    assert_near(profile->seconds, 12);
    assert_string_equal(loop->function, "relax");
    assert_string_equal(loop->file, "my heat.c");
    assert_near(loop->vector_ratio, 0.75);
    assert_near(loop->vector_use, 0.25);
    assert_int_not_equal(loop->id, ((OvRow *)profile->loops->pdata[0])->id);
    assert_true(isnan(((OvRow *)profile->functions->pdata[0])->coverage));
    assert_true(isnan(profile->categories->omp));
}

static void each_run_is_a_trial_and_none_has_a_speedup(void **state G_GNUC_UNUSED)
{
    g_autoptr(OvStudy) study = read_text(TWO_RUNS);
    const OvTrial *old = study->trials->pdata[0];
    const OvTrial *new = study->trials->pdata[1];
    assert_string_equal(old->label, "old");
    assert_near(old->seconds, 10);
    assert_near(new->seconds, 20);
    assert_int_equal(new->profile->functions->len, 2);
    assert_near(new->profile->openmp->barrier_share, 0.05);
    assert_null(new->speedup);
    assert_null(study->recommendation);
    assert_int_equal(study->findings->len, 1);
    const OvFinding *finding = study->findings->pdata[0];
    assert_string_equal(finding->rule, "barrier-imbalance");
    assert_int_equal(finding->trial, old->id);
    assert_int_equal(finding->status, OV_FINDING_NOT_TRIED);
}

static void assert_same_study(const OvStudy *a, const OvStudy *b)
{
    g_autoptr(json_t) first = ov_list_to_json(&ov_trial_type, a->trials);
    g_autoptr(json_t) second = ov_list_to_json(&ov_trial_type, b->trials);
    assert_true(json_equal(first, second));
    assert_string_equal(a->program->source_hash, b->program->source_hash);
}

static void a_spreadsheet_may_pad_the_spans_or_keep_whole_lines(void **state G_GNUC_UNUSED)
{
    g_autoptr(OvStudy) expected = read_text(TWO_RUNS);
    g_autoptr(
        OvStudy) padded = read_text(";Name;Module;Time (s);;Nb Threads;;Coverage (%);\n"
                               "a note\n"
                               ";;;old;new;old;new;old;new\n"
                               ";kmp_flag_64<false, true>::wait(int);libomp.so;;1;;4;;5%\n"
                               ";f(int, int) [clone ._omp_fn.1];binary;6,00;NA;4;NA;60;NA\n"
                               ";f(int, int) [clone .omp_outlined.3];binary;NA;19;NA;4;NA;95\n"
                               ";gomp_team_barrier_wait_end;libgomp.so.1;4;NA;4;NA;40;NA\n"
                               ";Total;;10;20;;;100;100\n");
    assert_same_study(padded, expected);
    g_autoptr(OvStudy) repeated = read_text("Time,Coverage,Name,Coverage,Time\n"
                                 "old,new,,old,new\n"
                                 "3,100,f,100,4\n");
    assert_near(((OvTrial *)repeated->trials->pdata[0])->seconds, 3);
    assert_near(((OvTrial *)repeated->trials->pdata[1])->seconds, 4);
    g_autoptr(GRegex) line = g_regex_new("^(.*,.*)$", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *quoted = g_regex_replace(line, TWO_RUNS, -1, 0, "\"\\1\",,", 0, NULL);
    g_autoptr(OvStudy) unsplit = read_text(quoted);
    assert_same_study(unsplit, expected);
}

static void quotes_and_pipes_may_be_part_of_a_name(void **state G_GNUC_UNUSED)
{
    g_autoptr(OvStudy) study = read_text(HEADER "| \"operator\"\"\"\"_m | x\" | a | 60 | 6 |\n"
                                     "| a\\|b | a | 40 | 4 |\n");
    const GPtrArray *functions = study->baseline->profile->functions;
    assert_string_equal(((OvRow *)functions->pdata[0])->name, "operator\"\"_m | x");
    assert_string_equal(((OvRow *)functions->pdata[1])->name, "a|b");
}

static void an_eight_bit_save_keeps_the_tree(void **state G_GNUC_UNUSED)
{
    g_autofree char *bytes =
        g_convert_with_fallback(TREE, -1, "WINDOWS-1252", "UTF-8", "?", NULL, NULL, NULL);
    g_autoptr(OvStudy) expected = read_text(TREE);
    g_autoptr(OvStudy) study = read_text(bytes);
    assert_same_study(study, expected);
}

static void rules_say_only_what_the_figures_show(void **state G_GNUC_UNUSED)
{
    const char *const cases[][2] = {
        {"f;a;70;7;7;4\nexp;libm.so.6;30;3;3;4", "libm-time"},
        {"f;a;80;8;8;4\n_int_malloc;libc.so.6;20;2;2;4", "allocator-churn"},
        /* The workers spin while one thread reads, which is no imbalance. */
        {"f;a;40;4;4;4\nload;a;15;1.5;6;1\ngomp_barrier_wait_end;libgomp.so;45;4.5;6;3",
         "serial-section"},
        /* A helper thread beside the team is not serial. */
        {"f;a;80;8;10;4\nlog_all;a;20;2;10;1", NULL},
        {"f;a;100;10;10;1", NULL},
        {"f;a;91;9.1;9.5;4\ngomp_barrier_wait_end;libgomp.so;9;0.9;1;4", NULL},
        {"my_barrier;a;70;7;7;4\ngomp_mutex_lock_slow;libgomp.so;30;3;3;4", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat(
            "Name;Module;Coverage;Time;Max Time Over Threads;Nb Threads\n", cases[i][0], NULL);
        g_autoptr(OvStudy) study = read_text(text);
        assert_int_equal(study->findings->len, cases[i][1] != NULL);
        if (cases[i][1]) {
            assert_string_equal(((OvFinding *)study->findings->pdata[0])->rule, cases[i][1]);
        }
    }
}

static void a_part_of_a_table_leaves_the_rest_unknown(void **state G_GNUC_UNUSED)
{
    g_autoptr(OvStudy) study = read_text(HEADER "| operator|(A, A) | a | 40 | 0.2 |\n");
    const OvProfile *profile = study->baseline->profile;
    assert_string_equal(((OvRow *)profile->functions->pdata[0])->name, "operator|(A, A)");
    assert_true(ov_warned(study->warnings, "partial_profile"));
    assert_true(ov_warned(study->warnings, "rounded_times"));
    assert_true(isnan(profile->categories->omp));
    assert_null(profile->openmp);
}

static void thousands_are_told_from_decimals(void **state G_GNUC_UNUSED)
{
    const char *const rows[] = {"|f|a|100.0|1,234|", "|f|a|100,0|1.234|", "|f|a|100|1.234,0|",
                                "|f|a|100|1 234|", "|f|a|100|1.234e3|"};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *text = g_strconcat(HEADER, rows[i], NULL);
        g_autoptr(OvStudy) study = read_text(text);
        assert_near(study->baseline->seconds, 1234);
    }
}

static void a_bad_table_gets_its_cause(void **state G_GNUC_UNUSED)
{
    const char *const cases[][2] = {
        {"", "no row has the titles"},
        {"ID\t%(Time)\n▼node–\t100.00\n", "topology page"},
        {"<!DOCTYPE html><html>", "web page"},
        {"\xff\xfe\x41", "not text"},
        {HEADER, "no row with a time"},
        {"Name|Coverage (%)|Time (ms)\nf|100|3\n", "time in seconds"},
        {"Name|Coverage|Time|Time\nf|100|3|4\n", "two columns have the title \"Time\""},
        {HEADER "\n| f | a | 100 | 04. Mrz |\n", "line 3, column 4: \"04. Mrz\" is not a figure"},
        {HEADER "| f | a | 100 | -3 |\n", "is not a figure"},
        {HEADER "| f | a | 100 | 1e999 |\n", "is not a figure"},
        {HEADER "| f | a | 100 | 1,234 |\n", "decimals or thousands"},
        {HEADER "| f | a | NA | 3 |\n", "line 2 has a time but no coverage"},
        {HEADER "| | a | 100 | 3 |\n", "line 2 has no name"},
        {"Name,Coverage,,Time,\nf,100,100,3,4\n", "column 3 has figures but no title"},
        {HEADER "| f | a | 190 | 3 |\n", "above 100%"},
        {HEADER "| f | a | 90 | 9 |\n| g | a | 10", "line 3 ends after 3 of 4 cells"},
        {HEADER "| f | a | 90 | 9 | 8 | 7 |\n", "more than the header's 4 cells"},
        {HEADER "| f | a | 90 | 9 |\n| g | a | 10 | 5 |\n", "5 s cannot be 10%"},
        {HEADER "| f | a | 90 | 9 |\n" HEADER "| f | a | 90 | 9 |\n", "add up to 180%"},
        {HEADER "| f | a | 90 | 9 |\n| Name | Time | Coverage |\n", "line 3 starts a second table"},
        {HEADER "| a | b | a |\n", "does not name the same runs"},
        {HEADER "| a | b | c | d |\n", "does not name the same runs"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(ov_imported_table("table", cases[i][0], strlen(cases[i][0]), &error));
        assert_contains(error->message, cases[i][1]);
        assert_int_equal(error->code, OV_ERROR_DATA);
    }
}

/* `head`, `part` so many times, and `tail`. NULL for no `cause` of refusal. */
static void assert_repeats(const char *head, const char *part, int count, const char *tail,
                           const char *cause)
{
    g_autoptr(GString) text = g_string_new(head);
    for (int i = 0; i < count; i++) {
        g_string_append(text, part);
    }
    g_string_append(text, tail);
    g_autoptr(GError) error = NULL;
    g_autoptr(OvStudy) study = ov_imported_table("table", text->str, text->len, &error);
    if (cause) {
        assert_null(study);
        assert_contains(error->message, cause);
    } else {
        assert_true(study && ov_study_is_sound(study, NULL));
    }
}

static void sizes_past_the_limits_are_refused(void **state G_GNUC_UNUSED)
{
    const char *head = HEADER "| f | a | 100 | 9 |\n";
    const char *loop = "| ►Loop 1 - a.c:1-2+ | | 0 | 0 |\n";
    assert_repeats("", "a\n", 1999, head, NULL);
    assert_repeats("", "a\n", 2000, head, "no row has the titles");
    assert_repeats(head, loop, 201, "", NULL);
    assert_repeats(head, loop, 202, "", "line 204 has a loop inside more than 200 others");
    assert_repeats(head, "a\n", 199999, "", "line 200001 is past the limit of 200000 rows");
    assert_repeats("Name|Coverage|Time", "|1", 4093, "\nf|100|9\n", NULL);
    assert_repeats("Name|Coverage|Time", "|1", 4094, "\nf|100|9\n", "and 4096 columns");
    assert_repeats(HEADER "| f | a | 100 | 0", " 000", 30, " |\n", "is not a figure");
}

enum {
    COLUMNS = 11, /* of TREE */
};

static void append_cell(GString *text, GRand *random, const char *cell, char separator, bool commas)
{
    g_autofree char *spelled = g_strstrip(g_strdup(cell));
    if (commas && g_ascii_isdigit(spelled[0])) {
        g_strdelimit(spelled, ".", ',');
    }
    const char *quote = strchr(spelled, separator) || g_rand_boolean(random) ? "\"" : "";
    g_string_append_printf(text, "%s%s%s", quote, spelled, quote);
}

static char *save_somehow(GRand *random, gsize *length)
{
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE"};
    char separator = "|\t;,"[g_rand_int_range(random, 0, 4)];
    const char *line_end = line_ends[g_rand_int_range(random, 0, 3)];
    int encoding = g_rand_int_range(random, 0, 3);
    bool commas = g_rand_boolean(random);
    int order[COLUMNS] = {0};
    for (int i = 1; i < COLUMNS; i++) {
        int k = g_rand_int_range(random, 0, i + 1);
        order[i] = order[k];
        order[k] = i;
    }
    g_autoptr(GString) text = g_string_new(encoding || g_rand_boolean(random) ? "\uFEFF" : "");
    if (g_rand_boolean(random)) {
        g_string_append_printf(text, "\"Heat, run 3; 8 threads | Coverage%s", line_end);
    }
    g_auto(GStrv) lines = g_strsplit(TREE, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) cells = g_strsplit(*line, "|", -1);
        if (separator == '|') {
            g_string_append_c(text, '|');
        }
        for (int i = 0; g_strv_length(cells) > COLUMNS && i < COLUMNS; i++) {
            append_cell(text, random, cells[order[i] + 1], separator, commas);
            g_string_append_len(text, &separator, i + 1 < COLUMNS);
        }
        for (int extra = g_rand_int_range(random, 0, 3); extra > 0; extra--) {
            g_string_append_c(text, separator);
        }
        g_string_append(text, separator == '|' ? "|" : "");
        g_string_append(text, line_end);
    }
    return g_convert(text->str, -1, encodings[encoding], "UTF-8", NULL, length, NULL);
}

static void any_way_of_saving_gives_the_same_study(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(OvStudy) expected = read_text(TREE);
    for (int round = 0; round < 200; round++) {
        gsize length = 0;
        g_autofree char *bytes = save_somehow(random, &length);
        g_autoptr(OvStudy) study = read_bytes(bytes, length);
        assert_same_study(study, expected);
    }
    g_autoptr(GString) changed = g_string_new(TREE);
    g_string_replace(changed, "15.5", "15.6", 1);
    g_autoptr(OvStudy) other = read_text(changed->str);
    assert_string_not_equal(other->program->source_hash, expected->program->source_hash);
}

static void assert_sound(const OvProfile *profile)
{
    assert_true(profile->seconds > 0 && isfinite(profile->seconds));
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < profile->loops->len; i++) {
        OvRow *loop = profile->loops->pdata[i];
        assert_in_range(loop->function_id, 0, profile->functions->len - 1);
        assert_true(loop->parent == OV_UNKNOWN || g_hash_table_contains(seen, &loop->parent));
        assert_true(loop->id >= 0 && g_hash_table_add(seen, &loop->id));
    }
}

static void damage_gives_a_message_or_a_sound_study(void **state G_GNUC_UNUSED)
{
    static const char *const pieces[] = {"|", "\n",     "\"", ",",    "NA",
                                         "9", "Loop 7", "▼",  "\xff", ""};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    const int rounds = 1000;
    int studies = 0;
    for (int round = 0; round < rounds; round++) {
        g_autoptr(GString) text = g_string_new(round % 2 ? TREE : TWO_RUNS);
        for (int edits = g_rand_int_range(random, 1, 4); edits > 0; edits--) {
            int place = g_rand_int_range(random, 0, (int)text->len - 8);
            g_string_erase(text, place, g_rand_int_range(random, 0, 8));
            g_string_insert(text, place, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        }
        g_autoptr(GError) error = NULL;
        g_autoptr(OvStudy) study = ov_imported_table("table", text->str, text->len, &error);
        assert_true(!study != !error);
        for (guint i = 0; study && i < study->trials->len; i++) {
            assert_sound(((OvTrial *)study->trials->pdata[i])->profile);
        }
        studies += study != NULL;
    }
    assert_in_range(studies, rounds / 20, rounds - rounds / 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tree_keeps_each_figure_in_its_field),
        cmocka_unit_test(a_folded_loop_holds_none_of_the_rows_below),
        cmocka_unit_test(inclusive_figures_are_not_an_outer_loops_own),
        cmocka_unit_test(a_table_of_loops_has_no_figures_for_functions),
        cmocka_unit_test(each_run_is_a_trial_and_none_has_a_speedup),
        cmocka_unit_test(a_spreadsheet_may_pad_the_spans_or_keep_whole_lines),
        cmocka_unit_test(quotes_and_pipes_may_be_part_of_a_name),
        cmocka_unit_test(an_eight_bit_save_keeps_the_tree),
        cmocka_unit_test(rules_say_only_what_the_figures_show),
        cmocka_unit_test(a_part_of_a_table_leaves_the_rest_unknown),
        cmocka_unit_test(thousands_are_told_from_decimals),
        cmocka_unit_test(a_bad_table_gets_its_cause),
        cmocka_unit_test(sizes_past_the_limits_are_refused),
        cmocka_unit_test(any_way_of_saving_gives_the_same_study),
        cmocka_unit_test(damage_gives_a_message_or_a_sound_study),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
