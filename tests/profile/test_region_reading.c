/* What the recorder reads: source files as people save them, and journals that were scribbled on.
 */
#include "profile/regions/directives.h"
#include "profile/regions/summary.h"
#include "profile/regions/table.h"
#include "support/region_run.h"

#include <string.h>

/* Also as saved on Windows, with a byte order mark and CRLF. */
static void assert_directives(const char *text, const char *expected)
{
    static const char *const NAMES[] = {"parallel", "barrier", "loop", "single", "sections"};
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autofree char *crlf = g_strjoinv("\r\n", lines);
    g_autofree char *from_windows = g_strconcat("\xef\xbb\xbf", crlf, NULL);
    for (char **saved = OV_WORDS((char *)text, from_windows); *saved; saved++) {
        g_autoptr(GArray) directives = ov_pragmas_parse(*saved);
        g_autoptr(GString) found = g_string_new("");
        for (guint i = 0; i < directives->len; i++) {
            const OvPragma *directive = &g_array_index(directives, OvPragma, i);
            g_string_append_printf(found, "%s %d-%d%s; ", NAMES[g_bit_nth_lsf(directive->kind, -1)],
                                   directive->line, directive->last_line,
                                   directive->nowait ? " nowait" : "");
        }
        assert_string_equal(found->str, expected);
    }
}

static void reads_directives_of_c(void **state)
{
    (void)state;
    assert_directives("#pragma omp parallel \\\n  private(i)\n"
                      "/* caf\xe9 */\n"
                      "  #  pragma omp for private(parallel) // not nowait\n"
                      "// #pragma omp barrier\n"
                      "#pragma omp simd\n"
                      "#pragma omp single \\\n nowait\n"
                      "#pragma omp sections\n#pragma omp section\n"
                      "#pragma omp cancel parallel\n"
                      "#pragma omp barrier",
                      "parallel 1-2; loop 4-4; single 7-8 nowait; sections 9-9; barrier 12-12; ");
}

static void reads_directives_of_fortran(void **state)
{
    (void)state;
    assert_directives("!$OMP PARALLEL & ! why\n  !$OMP PRIVATE(i)\n"
                      "  !$omp do ! nowait & more\n  !$omp end do\n"
                      "  !$omp do\n  !$omp enddo nowait\n"
                      "!$omp end parallel\n",
                      "parallel 1-2; loop 3-3; loop 5-5 nowait; ");
    assert_directives("C$OMP PARALLELDO\nC$OMP+PRIVATE(I)\nC$OMP BARRIER\n",
                      "parallel 1-2; barrier 3-3; ");
}

static char *record_a_journal(Fixture *fixture, size_t *size)
{
    build_with_openmp(fixture, "gcc", "regions_lives.c", NULL);
    g_autoptr(RegionRun) run =
        run_with_recorder(fixture, (OvCommand){.argv = OV_WORDS("./program", "nest", "2")});
    g_autoptr(GDir) directory = g_dir_open(run->journals, 0, NULL);
    char *bytes = NULL;
    for (const char *name; !bytes && (name = g_dir_read_name(directory));) {
        g_autofree char *path = g_build_filename(run->journals, name, NULL);
        if (g_str_has_prefix(name, OV_JOURNAL_PREFIX)) {
            assert_true(g_file_get_contents(path, &bytes, NULL, NULL));
            *size = ((OvJournalHeader *)bytes)->used_bytes;
        }
    }
    return bytes;
}

static void assert_in_range_if_known(double value, double high)
{
    assert_true(isnan(value) || (value >= 0 && value <= high));
}

static void survives_any_damage_to_a_journal(void **state)
{
    size_t size = 0;
    g_autofree char *sound = record_a_journal(*state, &size);
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    int accepted = 0;
    for (int trial = 0; trial < 600; trial++) {
        g_autofree char *bytes = g_memdup2(sound, size);
        for (int i = 0; i <= trial % 6; i++) {
            bytes[g_rand_int_range(random, 0, size)] = g_rand_int(random);
        }
        size_t kept = trial % 10 ? size : g_rand_int_range(random, 0, size);
        assert_true(g_file_set_contents_full("damaged", bytes, kept, 0, 0600, NULL));
        g_autoptr(OvJournal) journal = ov_journal_read("damaged", UINT64_C(600000000000));
        if (!journal || journal->sites->len == 0) {
            continue;
        }
        accepted++;
        g_autoptr(GPtrArray) journals = g_ptr_array_new();
        g_autoptr(GPtrArray) regions = g_ptr_array_new_with_free_func(ov_region_type.free);
        g_ptr_array_add(journals, journal);
        ov_regions_tabulate(journals, regions);
        for (guint i = 0; i < regions->len; i++) {
            const OvRegion *region = regions->pdata[i];
            assert_true(region->calls >= 0);
            assert_in_range_if_known(region->load_balance, 1);
            assert_in_range_if_known(region->overhead_seconds, region->seconds);
        }
        g_autoptr(OvOpenmpSummary) summary = ov_regions_summarize(journals);
        assert_in_range_if_known(summary->serial_share, 1);
    }
    assert_in_range(accepted, 30, 500);
}

static void warns_of_a_damaged_journal(void **state)
{
    build_with_openmp(*state, "gcc", "regions_lives.c", NULL);
    char *script =
        "./program repeat 1; for f in \"$" OV_JOURNAL_VARIABLE "\"/*; do echo x > \"$f\"; done;"
        "./program repeat 4";
    g_autoptr(
        RegionRun) run = run_with_recorder(*state, (OvCommand){.argv = OV_WORDS("sh", "-c", script)});
    assert_true(ov_warned(run->warnings, "regions_damaged"));
    assert_int_equal(region_tagged(run, "regions_lives.c", "plain")->calls, 4);
}

static void keeps_other_preloads(void **state)
{
    OvCommand command = {.argv = OV_WORDS("printenv", "LD_PRELOAD")};
    g_setenv("LD_PRELOAD", "libm.so.6", true);
    g_autoptr(RegionRun) inherited = run_with_recorder(*state, command);
    command.env = OV_WORDS("LD_PRELOAD=libc.so.6", "LD_PRELOAD_NOT=1");
    g_autoptr(RegionRun) replaced = run_with_recorder(*state, command);
    command.env = OV_WORDS("LD_PRELOAD");
    g_autoptr(RegionRun) unset = run_with_recorder(*state, command);
    g_unsetenv("LD_PRELOAD");
    assert_contains(inherited->output, "/libov-openmp.so:libm.so.6\n");
    assert_contains(replaced->output, "/libov-openmp.so:libc.so.6\n");
    assert_contains(unset->output, "/libov-openmp.so\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_directives_of_c),
        cmocka_unit_test(reads_directives_of_fortran),
        fixture_test(survives_any_damage_to_a_journal),
        fixture_test(warns_of_a_damaged_journal),
        fixture_test(keeps_other_preloads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
