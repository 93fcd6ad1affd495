#include "model/warning.h"
#include "source/patch/overlay.h"
#include "support/patching.h"
#include "support/shell.h"
#include "toolchain/builder.h"
#include "toolchain/discover.h"

#include <string.h>

static const char HEADER[] =
    "#pragma once\nstatic const char *word = \"old\", *where = __FILE__;\n";
static const char MAIN[] = "int printf(const char *, ...);\n"
                           "int main(void) { printf(\"%s %s %s\", word, where, __FILE__); }\n";

/* A program whose header `header` is patched, in the directory "work". */
typedef struct {
    const char *header;
    const char *includes; /* the top of work/src/main.c; "@" is the test's directory, here and on */
    const char *prepare;  /* a shell command */
    const char *flags;
    const char *source;    /* default: src/main.c */
    const char *directory; /* default: @/work */
    const char *refusal;   /* NULL if it must build */
} Layout;

static char *filled(Fixture *fixture, const char *text, const char *otherwise)
{
    GString *result = g_string_new(text ? text : otherwise);
    g_string_replace(result, "@", fixture->directory, 0);
    return g_string_free(result, FALSE);
}

static OvBuild build_with(Fixture *fixture, OvBuild build)
{
    g_autoptr(GError) error = NULL;
    ov_builder_build(&(OvBuilder){fixture->host, "cache", 1}, &build, 1, 300, &error);
    assert_no_error(error);
    return build;
}

static OvBuild build_patched(Fixture *fixture, const OvWorkload *program, const Change *change,
                             const OvCompiler *compiler, char *const *flags)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(OvOverlay) overlay =
        ov_overlay_make(fixture->host, program, change->files, change->patches, &error);
    assert_no_error(error);
    g_auto(GStrv) redirected = ov_overlay_flags(overlay, flags, &error);
    return redirected ? build_with(fixture, (OvBuild){overlay->workload, compiler, redirected,
                                                      .overlay = overlay})
                      : (OvBuild){.failure = g_strdup(error->message)};
}

static char *output_of(Fixture *fixture, const OvBuild *build)
{
    assert_string_equal(build->failure ? build->failure : "", "");
    return run_tool(fixture, OV_WORDS(build->binary));
}

static OvWorkload *lay_out(Fixture *fixture, Layout layout, Change *change)
{
    g_free(run_line(fixture, "rm -rf ./*"));
    change_replace(change, change_add_file(change, layout.header, HEADER), "old", "new");
    g_autofree char *includes = filled(fixture, layout.includes, "");
    g_autofree char *text = g_strconcat(includes, "\n", MAIN, NULL);
    change_add_file(change, "work/src/main.c", text);
    g_autofree char *prepare = filled(fixture, layout.prepare, "true");
    g_free(run_line(fixture, "%s", prepare));
    OvWorkload *program = ov_workload_new();
    g_autofree char *source = filled(fixture, layout.source, "src/main.c");
    g_autofree char *flags = filled(fixture, layout.flags, "-O0");
    program->directory = filled(fixture, layout.directory, "@/work");
    program->executable = g_strdup("main");
    ov_words_add(&program->sources, source);
    assert_true(ov_words_parse(&program->cflags, flags, NULL));
    return program;
}

/* The output must be the original's, __FILE__ and all, but for the patched word. */
static void check_layout(Fixture *fixture, const OvCompiler *compiler, Layout layout)
{
    g_auto(Change) change = change_start();
    g_autoptr(OvWorkload) program = lay_out(fixture, layout, &change);
    g_auto(OvBuild) plain = build_with(fixture, (OvBuild){program, compiler, program->cflags});
    g_autofree char *original = output_of(fixture, &plain);
    assert_true(g_str_has_prefix(original, "old "));
    const char *list = "find . -path ./cache -prune -o ! -name . -printf '%p %T@ %s\\n'";
    g_autofree char *tree_before = run_line(fixture, "%s | cksum", list);

    g_auto(OvBuild) build = build_patched(fixture, program, &change, compiler, program->cflags);
    if (layout.refusal) {
        assert_null(build.binary);
        assert_contains(build.failure, layout.refusal);
    } else {
        g_autofree char *patched = output_of(fixture, &build);
        g_autofree char *expected = g_strconcat("new", original + strlen("old"), NULL);
        assert_string_equal(patched, expected);
    }
    g_autofree char *tree_after = run_line(fixture, "%s | cksum", list);
    assert_string_equal(tree_after, tree_before);
}

static void check_layouts(Fixture *fixture, const Layout *layouts, size_t count)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(ov_warning_type.free);
    OvWorkload in_c = {.sources = OV_WORDS("main.c")};
    g_autoptr(
        OvToolchain) toolchain = ov_toolchain_find(fixture->host, &in_c, NULL, NULL, warnings, &error);
    assert_no_error(error);
    const GPtrArray *compilers = toolchain->searched;
    assert_true(compilers->len > 0);
    for (guint i = 0; i < compilers->len; i++) {
        for (size_t j = 0; j < count; j++) {
            check_layout(fixture, compilers->pdata[i], layouts[j]);
        }
    }
}

static void patched_headers_are_found_however_they_are_named(void **state)
{
    const Layout layouts[] = {
        {"work/inc/x.h", "#include \"../inc/x.h\"\n#include <x.h>", .flags = "-Iinc"},
        {"work/it's $a #1/x.h", "#include <x.h>", .flags = "-isystem \"@/work/it's \\$a #1\""},
        {"work/inc/x.h", .flags = "-include @/work/inc/x.h", .source = "@/work/src/main.c"},
        {"work/inc/x.h", "#include <x.h>",
         .flags = "-I@/work/inc -ffile-prefix-map=@/work=elsewhere"},
    };
    check_layouts(*state, layouts, G_N_ELEMENTS(layouts));
}

static void symbolic_links_lead_to_the_patched_text(void **state)
{
    const Layout layouts[] = {
        {"work/a/b/x.h", "#include \"link/../b/x.h\"\n#include \"y.h\"",
         "ln -s @/work/a/b work/src/link && ln -s @/work/a/b/x.h work/src/y.h"},
        {"work/lib/x.h", "#include <x.h>", "mkdir work/all && ln -s ../lib/x.h work/all", "-Iall"},
        {"work/inc/x.h", "#include <x.h>", "mkdir up && ln -s ../work up/home", "-I@/up/home/inc",
         "@/up/home/src/main.c", "@/up/home"},
    };
    check_layouts(*state, layouts, G_N_ELEMENTS(layouts));
}

static void the_unpatched_text_is_never_built(void **state)
{
    const Layout layouts[] = {
        {"work/x.h", "#include \"@/work/x.h\"", .refusal = "still read the unpatched"},
        {"work/x.h", "#include \"y.h\"", "ln work/x.h work/src/y.h", .refusal = "unpatched"},
        {"work/x.h", "#include \"../unseen/y.h\"",
         "mkdir work/unseen && echo '#include \"../x.h\"' >work/unseen/y.h",
         .refusal = "unpatched"},
        {"work/x.h", "#include \"x.h\"", "cp work/x.h work/src", .refusal = "does not read"},
        {"work/x.h", "#include \"../x.h\"", "cd work && gcc -w -c src/../x.h"},
    };
    check_layouts(*state, layouts, G_N_ELEMENTS(layouts));
}

static void flags_that_hide_what_is_read_are_refused(void **state)
{
    Fixture *fixture = *state;
    g_auto(Change) change = change_start();
    g_autoptr(
        OvWorkload) program = lay_out(fixture, (Layout){"work/x.h", "#include <x.h>"}, &change);
    g_autoptr(OvCompiler) compiler = ov_compiler_open(fixture->host, "gcc", OV_LANGUAGE_C, NULL);
    g_autofree char *include = g_strconcat("-I", program->directory, NULL);
    write_file("flags", include);
    g_autofree char *response = g_strconcat("@", fixture->directory, "/flags", NULL);
    char *const cases[][2] = {{"-O2", "x.h: No such file"},
                              {"-include-pch", "precompiled"},
                              {response, "still read the unpatched"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(
            OvBuild) build = build_patched(fixture, program, &change, compiler, OV_WORDS(cases[i][0]));
        assert_null(build.binary);
        assert_contains(build.failure, cases[i][1]);
    }
}

static void a_patched_build_is_found_again_until_its_text_changes(void **state)
{
    Fixture *fixture = *state;
    g_auto(Change) change = change_start();
    const Layout layout = {"work/x.h", "#include \"../x.h\"\n#include \"y.h\"",
                           "touch work/src/y.h"};
    g_autoptr(OvWorkload) program = lay_out(fixture, layout, &change);
    g_autoptr(OvCompiler) compiler = ov_compiler_open(fixture->host, "gcc", OV_LANGUAGE_C, NULL);
    const struct {
        char *flag;
        const char *header, *edited, *output;
        bool cached;
    } steps[] = {
        {"-O1", .output = "new "},
        {"-O1", .output = "new ", .cached = true},
        {"-O1", .edited = "\"work\"", .output = "new work"},
        {"-O1", .header = "#define word (word + 1)", .output = "ew "},
        {"-g", .output = "ew "},
        {"-g", .output = "ew "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        if (steps[i].header) {
            write_file("work/src/y.h", steps[i].header);
        }
        if (steps[i].edited) {
            change_replace(&change, change.files->pdata[0], "__FILE__", steps[i].edited);
        }
        g_auto(
            OvBuild) build = build_patched(fixture, program, &change, compiler, OV_WORDS(steps[i].flag));
        g_autofree char *output = output_of(fixture, &build);
        assert_true(g_str_has_prefix(output, steps[i].output));
        assert_int_equal(build.cached, steps[i].cached);
    }
}

static void a_crowded_directory_costs_few_links(void **state)
{
    Fixture *fixture = *state;
    const Layout layout = {
        "work/x.h", "#include \"../x.h\"\n#include \"../table.txt\"\n#include <y.h>",
        "cd work && seq 2000 | xargs touch table.txt z.h && mkdir ../lib && ln -s ../lib more && "
        "echo '#include <z.h>' >more/y.h",
        "-I. -Imore"};
    g_autoptr(OvCompiler) compiler = ov_compiler_open(fixture->host, "gcc", OV_LANGUAGE_C, NULL);
    check_layout(fixture, compiler, layout);
    g_autofree char *linked = run_line(fixture, "ls ../overlay-*%s/work", fixture->directory);
    assert_string_equal(linked, "more\nsrc\ntable.txt\nx.h\nz.h\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(patched_headers_are_found_however_they_are_named),
        fixture_test(symbolic_links_lead_to_the_patched_text),
        fixture_test(the_unpatched_text_is_never_built),
        fixture_test(flags_that_hide_what_is_read_are_refused),
        fixture_test(a_patched_build_is_found_again_until_its_text_changes),
        fixture_test(a_crowded_directory_costs_few_links),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
