/* The probes, cross-built for aarch64 and run under qemu-user. That checks what they record; it
 * says nothing of what they cost. */
#include "probe/samples.h"
#include "support/region_run.h"
#include "support/shell.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CROSS_GCC "aarch64-linux-gnu-gcc"
#define QEMU "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-cpu", "max,sve128=on,pauth-impdef=on"

static void need_cross_tools(void)
{
    for (char **tool = OV_WORDS(CROSS_GCC, "qemu-aarch64"); *tool; tool++) {
        g_autofree char *path = g_find_program_in_path(*tool);
        if (!path) {
            print_message("skipped: there is no %s on the PATH\n", *tool);
            skip();
        }
    }
}

#define PROBE(file) "'" OV_SOURCE_DIR "/advisor/probe/" file "' "

static void build_probe(Fixture *fixture, const char *sources, const char *more)
{
    need_cross_tools();
    g_autofree char *advisor = ov_word_quote(OV_SOURCE_DIR "/advisor");
    g_free(run_line(fixture,
                    CROSS_GCC " -std=gnu17 -O2 -Wall -Wextra -Wno-missing-field-initializers "
                              "-Werror -D_GNU_SOURCE -fvisibility=hidden -I%s %s/probe/%s %s",
                    advisor, advisor, sources, more));
}

static char *launch(Fixture *fixture, char *script, double timeout_s, OvExit *ending)
{
    g_autoptr(GError) error = NULL;
    OvCommand command = {.argv = OV_WORDS("sh", "-c", script),
                         .env = OV_WORDS("GREETING=hello"),
                         .timeout_s = timeout_s};
    char *output = ov_process_capture(fixture->host, &command, ending, &error);
    assert_no_error(error);
    return output;
}

static void the_launcher_tells_how_a_program_ended(void **state)
{
    Fixture *fixture = *state;
    build_probe(fixture, "launch.c", "-o launcher " PROBE("child.c") PROBE("guards.c"));
    g_autofree char *built = g_build_filename(fixture->directory, "launcher", NULL);
    g_autofree char *emulated = ov_words_quote(OV_WORDS("exec", QEMU, built));
    g_autofree char *script = g_strconcat("export EMULATED=yes\n", emulated, " \"$@\"", NULL);
    g_autofree char *launcher = ov_host_helper_path(fixture->host, "ov-launch");
    write_script(launcher, script);

    OvExit ending;
    g_autofree char *output = launch(fixture, "echo $GREETING $EMULATED; exit 3", 0, &ending);
    assert_string_equal(output, "hello yes\n");
    assert_int_equal(ending.code, 3);
    assert_true(ending.peak_kib > 0);
    g_free(launch(fixture, "kill -USR1 $$", 0, &ending));
    assert_int_equal(ending.signal, SIGUSR1);
    g_free(launch(fixture, "sleep 100", 0.1, &ending));
    assert_true(ending.timed_out);
}

static void the_openmp_preload_finds_regions_and_waits(void **state)
{
    static const char PLANTED[] = "regions_planted.c";
    build_probe(*state, "openmp/*.c", "-shared -fPIC -o openmp.so -ldl -lpthread");
    build_with_openmp(*state, CROSS_GCC, PLANTED, NULL);
    /* The emulator itself must not load this machine's library, which the recorder names. */
    OvCommand command = {.argv = OV_WORDS("env", "-u", "LD_PRELOAD", QEMU, "-E",
                                          "LD_PRELOAD=./openmp.so", "./program")};
    g_autoptr(RegionRun) run = run_with_recorder(*state, command);
    assert_int_equal(run->ending.code, 0);
    assert_non_null(run->summary);
    assert_string_equal(run->summary->runtime, "libgomp");

    /* The program prints its own account: the longest work, then work and wait of each thread. */
    char *truth = strstr(run->output, "one_side ") + strlen("one_side ");
    double longest_s = g_ascii_strtod(truth, &truth);
    const OvRegion *region = region_tagged(run, PLANTED, "one_side");
    assert_int_equal(region->calls, 3);
    for (guint thread = 0; thread < 2; thread++) {
        const OvThreadTime *time = region->per_thread->pdata[thread];
        double work_s = g_ascii_strtod(truth, &truth);
        g_ascii_strtod(truth, &truth);
        assert_between(time->work_seconds, 0.95 * work_s, work_s + 0.5 * longest_s);
    }
    barrier_tagged(region_tagged(run, PLANTED, "inner"), "explicit", OV_BARRIER_EXPLICIT);
    assert_true(region_tagged(run, PLANTED, "tasks")->has_tasks);
}

/* Where a function of a program that is not position-independent lies. */
static void find_function(Fixture *fixture, const char *name, uint64_t *start, uint64_t *size)
{
    g_autofree char *line =
        run_line(fixture, "aarch64-linux-gnu-nm -S program | grep ' %s$'", name);
    char *rest = NULL;
    *start = g_ascii_strtoull(line, &rest, 16);
    *size = g_ascii_strtoull(rest, NULL, 16);
}

static void the_timer_samples_the_hot_function_in_each_thread(void **state)
{
    build_probe(*state, "timer.c", "-shared -fPIC -o timer.so -ldl -lpthread -lrt");
    build_with_openmp(*state, CROSS_GCC, "sampled.c", OV_WORDS("-no-pie"));
    /* A pipe to ourselves keeps the records until the program has ended. */
    assert_int_equal(mkfifo("samples", 0600), 0);
    int fifo = open("samples", O_RDWR | O_NONBLOCK | O_CLOEXEC);
    char *destination = OV_TIMER_FIFO "=samples";
    char *period = OV_TIMER_PERIOD_NS "=10000000";
    g_free(run_tool(*state, OV_WORDS(QEMU, "-E", "LD_PRELOAD=./timer.so", "-E", destination, "-E",
                                     period, "./program", "threads")));
    char records[1 << 16];
    ssize_t length = read(fifo, records, sizeof records);
    close(fifo);

    uint64_t start, size;
    find_function(*state, "heavy", &start, &size);
    g_autoptr(GHashTable) hot_threads = g_hash_table_new(NULL, NULL);
    bool program_mapped = false;
    struct perf_event_header header;
    for (const char *record = records; record < records + length; record += header.size) {
        memcpy(&header, record, sizeof header);
        const char *body = record + sizeof header;
        if (header.type == PERF_RECORD_MMAP) {
            program_mapped |= g_str_has_suffix(body + sizeof(OvWireMap), "/program");
        } else if (header.type == PERF_RECORD_SAMPLE) {
            OvWireSample sample;
            memcpy(&sample, body, sizeof sample);
            if (sample.address - start < size) {
                g_hash_table_add(hot_threads, GUINT_TO_POINTER(sample.origin.tid));
            }
        }
    }
    assert_true(program_mapped);
    assert_true(g_hash_table_size(hot_threads) >= 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(the_launcher_tells_how_a_program_ended),
        fixture_test(the_openmp_preload_finds_regions_and_waits),
        fixture_test(the_timer_samples_the_hot_function_in_each_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
