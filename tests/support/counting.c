#include "support/counting.h"

#include "profile/flops/flops.h"

void build_both(Fixture *fixture, const char *compiler, const char *linker, char *const *sources)
{
    g_autoptr(GError) error = NULL;
    g_free(run_line(fixture, "rm -rf unit* counts; mkdir counts"));
    for (int i = 0; sources[i]; i++) {
        g_free(run_line(fixture, "%s -g -c '%s' -o unit%d.plain.o && %s -g -S '%s' -o unit.s",
                        compiler, sources[i], i, compiler, sources[i]));
        ov_flops_instrument("unit.s", "unit.s", &error);
        assert_no_error(error);
        g_free(run_line(fixture, "%s -g -c unit.s -o unit%d.counted.o", compiler, i));
    }
    g_autofree char *runtime = ov_flops_write_runtime(fixture->directory, &error);
    assert_no_error(error);
    g_free(run_line(fixture,
                    "%s -x c -O2 -fPIE -c '%s' -o runtime.o && %s unit*.plain.o -lm -o plain && "
                    "%s unit*.counted.o runtime.o -lm -o counted",
                    linker, runtime, linker, linker));
}

void run_both(Fixture *fixture, const char *runner, const char *arguments)
{
    g_autofree char *directory = g_build_filename(fixture->directory, "counts", NULL);
    g_autofree char *setting = ov_flops_environment(directory);
    const char *threads = "OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive";
    g_autofree char *plain = run_line(fixture, "env %s %s ./plain %s", threads, runner, arguments);
    g_autofree char *counted =
        run_line(fixture, "env %s '%s' %s ./counted %s", threads, setting, runner, arguments);
    assert_string_equal(plain, counted);
}
