/* Which variables a command and its script are seen to set. */
#include "measure/own_settings.h"
#include "model/warning.h"
#include "support/support.h"

static void a_command_may_not_fix_the_thread_count(void **state)
{
    static const struct {
        char *run;
        bool is_refused;
    } cases[] = {{"OMP_NUM_THREADS=2 ./app", true},
                 {"env A=1 OMP_NUM_THREADS='2' ./app", true},
                 {"export OMP_NUM_THREADS=$(nproc); ./app", true},
                 {"cd x&&OMP_NUM_THREADS= ./app", true},
                 {"OMP_NUM_THREADS={threads} ./app", false},
                 {"OMP_NUM_THREADS=\"${OMP_NUM_THREADS:-2}\" ./app", false},
                 {"MY_OMP_NUM_THREADS=2 OMP_PROC_BIND=close ./app", false},
                 {"./app # OMP_NUM_THREADS=2", false}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(
            OvOwnSettings) own = ov_own_settings_read(&(OvWorkload){.run = cases[i].run}, NULL);
        assert_int_equal(own == NULL, cases[i].is_refused);
    }
}

static void settings_that_would_not_arrive_are_named(void **state)
{
    static const struct {
        char *run, *script, *told;
    } cases[] = {
        {"OMP_PROC_BIND=spread ./app", "", "--run sets OMP_PROC_BIND"},
        {"OMP_PROC_BIND=close ./app", "", NULL},
        {"./go", "export OMP_NUM_THREADS=8\r\necho $OMP_NUM_THREADS", "./go sets OMP_NUM_THREADS"},
        {"sh go; true", "# \xe9t\xe9\n\tOMP_PROC_BIND=false ./app", "go sets OMP_PROC_BIND"},
        {"./go", "OMP_PROC_BIND=close\r\n#OMP_NUM_THREADS=8", NULL},
        {"./go {threads}", "export OMP_NUM_THREADS=$1", NULL},
        {"./go", "if [ -z \"$OMP_NUM_THREADS\" ]; then\nexport OMP_NUM_THREADS=8\nfi", NULL},
        {"./go", "echo OMP_NUM_THREADS=$OMP_NUM_THREADS", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_script("go", cases[i].script);
        g_autoptr(
            OvOwnSettings) own = ov_own_settings_read(&(OvWorkload){.run = cases[i].run}, NULL);
        g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(ov_warning_type.free);
        ov_own_settings_warn(own, OV_WORDS("OMP_NUM_THREADS=2", "OMP_PROC_BIND=close"), warnings);
        assert_int_equal(warnings->len, cases[i].told != NULL);
        if (cases[i].told) {
            assert_contains(((OvWarning *)warnings->pdata[0])->message, cases[i].told);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_command_may_not_fix_the_thread_count),
        fixture_test(settings_that_would_not_arrive_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
