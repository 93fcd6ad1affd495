#include "support/faults.h"

#include "support/schema.h"

static const char SETTING[] =
    "unset CC CXX FC $(env | grep -Eo '^(G?OMP|KMP|MALLOC)_[A-Z_]*')\n"
    "export TOP=\"$PWD\" NOTES=\"$PWD\" TMPDIR=\"$PWD/tmp\" XDG_CACHE_HOME=\"$PWD/cache\"\n"
    "export OVADVISE_DB=\"$PWD/db\" XDG_CONFIG_HOME=\"$PWD\"\n"
    "mkdir -p tmp work/here && cd work/here && { [ -e main.c ] || cp \"$UNRULY\" main.c; }\n";

static const double PATIENCE_S = 300;

Result run_script(Fixture *fixture, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *body = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *script = g_strconcat(SETTING, body, NULL);
    OvCommand command = {
        .argv = OV_WORDS("sh", "-c", script),
        .env = OV_WORDS("OV=" OV_BINARY, "UNRULY=" OV_SOURCE_DIR "/tests/programs/unruly.c"),
        .stdout_path = "out",
        .stderr_path = "err",
        .timeout_s = PATIENCE_S};
    OvExit ending = {0};
    g_autoptr(GError) error = NULL;
    ov_process_run(fixture->host, &command, &ending, &error);
    assert_no_error(error);
    Result result = {ending.code, read_file("out"), read_file("err"), NULL};
    result.json = json_loads(result.out, 0, NULL);
    check_json_at_exit(OV_WORDS(body), result.json);
    assert_lacks(result.err, "Sanitizer");
    assert_lacks(result.err, "runtime error");
    assert_lacks(result.err, "GLib");
    assert_false(ending.timed_out);
    assert_false(ending.left_children);
    g_autofree char *left = run_tool(fixture, OV_WORDS("ls", "-A", "tmp"));
    assert_string_equal(left, "");
    return result;
}

Result run_with_small_disk(Fixture *fixture, const char *size, const char *script)
{
    g_autofree char *mount =
        g_strdup_printf("mkdir -p \"$TOP/small\" && unshare -rm sh -c "
                        "'mount -t tmpfs -o size=%s small \"$TOP/small\" && eval \"$0\"'",
                        size);
    Result trial = run_script(fixture, "%s true", mount);
    bool may_mount = trial.code == 0;
    result_clear(&trial);
    if (!may_mount) {
        g_clear_pointer(&mount, g_free);
        print_message("no right to mount a tmpfs in a namespace\n");
        skip();
    }
    g_autofree char *quoted = g_shell_quote(script);
    return run_script(fixture, "%s %s", mount, quoted);
}

void assert_fails_with(const Result *result, const char *cause, const char *remedy)
{
    assert_contains(result->err, cause);
    assert_contains(result->err, remedy);
    assert_int_equal(result->code, 1);
}

void assert_verdict(const Result *result, const char *verdict)
{
    assert_lacks(result->err, "error:");
    assert_int_equal(result->code, 0);
    assert_string_equal(text_at(result->json, "recommendation.verdict"), verdict);
}
