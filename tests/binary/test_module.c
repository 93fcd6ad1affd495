#include "binary/module.h"
#include "binary/names.h"
#include "support/shell.h"

#include <string.h>

static const char program[] = "#include <stdio.h>\n"
                              "#include <stdlib.h>\n"
                              "volatile int cells[64];\n"
                              "static inline __attribute__((always_inline)) void set(int i) {\n"
                              "    cells[i] = 7;\n"
                              "}\n"
                              "__attribute__((noinline)) void kernel(int n) {\n"
                              "#pragma omp parallel for\n"
                              "    for (int i = 0; i < n; i++)\n"
                              "        set(i);\n"
                              "#pragma omp parallel\n"
                              "    {\n"
                              "        if (cells[1] < 0) abort();\n"
                              "#pragma omp task\n"
                              "        puts(\"task\");\n"
                              "    }\n"
                              "}\n"
                              "int main(int argc, char **argv) { kernel(argc); }\n";

enum {
    /* The code of a small program lies this near to 0, or to the fixed base if it is no PIE. */
    REACH = 0x10000,
    FIXED_BASE = 0x400000,
};

static OvModule *open_module(const char *path)
{
    g_autoptr(GError) error = NULL;
    OvModule *module = ov_module_open(path, &error);
    assert_no_error(error);
    return module;
}

static OvModule *build(Fixture *fixture, const char *compiler)
{
    print_message("%s\n", compiler);
    write_file("a.c", program);
    g_free(run_line(fixture, "%s -fopenmp a.c -o a", compiler));
    return open_module("a");
}

static GPtrArray *all_functions(OvModule *module)
{
    GPtrArray *functions = g_ptr_array_new();
    for (uint64_t address = 0; address < FIXED_BASE + REACH; address++) {
        address = address == REACH ? FIXED_BASE : address;
        const OvFunction *function =
            ov_module_bytes(module, address, 1) ? ov_module_function(module, address) : NULL;
        if (function) {
            assert_in_range(address, function->start, function->end - 1);
            g_ptr_array_add(functions, (OvFunction *)function);
            address = function->end - 1;
        }
    }
    return functions;
}

static const OvFunction *find(OvModule *module, const char *name)
{
    g_autoptr(GPtrArray) functions = all_functions(module);
    for (guint i = 0; i < functions->len; i++) {
        if (g_str_equal(((OvFunction *)functions->pdata[i])->name, name)) {
            return functions->pdata[i];
        }
    }
    return NULL;
}

static void a_region_has_one_name_under_every_compiler(void **state)
{
    char **regions = OV_WORDS("kernel (omp region, line 8)", "kernel (omp region, line 11)",
                              "kernel (omp region, line 14)");
    char **compilers = OV_WORDS("gcc -g -O2", "g++ -g -O2 -flto", "gcc -gdwarf-4 -gz -O0 -no-pie",
                                "clang-19 -g -O0", "clang++-19 -x c++ -g -O2 -shared -fPIC",
                                "aarch64-linux-gnu-gcc -g -O2");
    for (; *compilers; compilers++) {
        g_autoptr(OvModule) module = build(*state, *compilers);
        g_autoptr(GPtrArray) functions = all_functions(module);
        for (guint i = 0; i < functions->len; i++) {
            const OvFunction *function = functions->pdata[i];
            assert_int_equal(function->parent != NULL, ov_words_contain(regions, function->name));
        }
        for (char **region = regions; *region; region++) {
            const OvFunction *function = find(module, *region);
            assert_non_null(function);
            assert_string_equal(function->parent, "kernel");
            assert_true(g_path_is_absolute(function->source.file));
        }
        assert_int_equal(find(module, "main")->source.line, 18);
        assert_true(find(module, "puts@plt")->is_stub);
    }
}

static void follows_inlining(void **state)
{
    for (char **compiler = OV_WORDS("gcc -g -O2", "clang-19 -g -O2"); *compiler; compiler++) {
        g_autoptr(OvModule) module = build(*state, *compiler);
        const OvFunction *region = find(module, "kernel (omp region, line 8)");
        int inlined = 0;
        for (uint64_t address = region->start; address < region->end; address++) {
            OvCodePlace place = ov_module_place(module, address);
            inlined += place.user.line == 5 && place.outermost.line == 10;
        }
        assert_true(inlined > 0);
    }
}

static void reads_options_offsets_and_gaps(void **state)
{
    g_autoptr(OvModule) module = build(*state, "gcc -g -O2 -no-pie -falign-functions=256");
    const OvFunction *kernel = find(module, "kernel");
    assert_contains(kernel->options, "-falign-functions=256");
    assert_null(ov_module_function(module, kernel->end));
    uint64_t address = 0;
    assert_true(ov_module_address(module, kernel->start - FIXED_BASE, &address));
    assert_int_equal(address, kernel->start);
    assert_false(ov_module_address(module, 1 << 30, &address));
}

static void degrades_when_stripped_and_recovers_with_a_debug_file(void **state)
{
    g_autoptr(OvModule) bare = build(*state, "gcc -O2");
    assert_true(ov_module_has_symbols(bare));
    assert_false(ov_module_has_debug_info(bare));
    assert_null(find(bare, "kernel (omp region _omp_fn.0)")->source.file);

    g_free(run_line(*state, "gcc -g -O2 -fopenmp -Wl,--build-id a.c -o b && "
                            "objcopy --only-keep-debug b b.debug && strip b && "
                            "objcopy --add-gnu-debuglink=b.debug b"));
    g_autoptr(OvModule) split = open_module("b");
    assert_int_equal(find(split, "kernel")->source.line, 7);

    g_free(run_line(*state, "rm b.debug && gcc -g -O1 -fopenmp -Wl,--build-id a.c -o b.debug"));
    g_autoptr(OvModule) stale = open_module("b");
    assert_false(ov_module_has_symbols(stale));
    assert_null(find(stale, "kernel"));
}

static void rejects_or_survives_damaged_files(void **state)
{
    write_file("script", "#!/bin/sh\n");
    for (char **path = OV_WORDS("script", "missing", "."); *path; path++) {
        g_autoptr(GError) error = NULL;
        assert_null(ov_module_open(*path, &error));
        assert_contains(error->message, *path);
    }
    ov_module_free(build(*state, "gcc -g -O2"));
    g_free(run_line(*state, "head -c 5000 a > cut"));
    g_autoptr(OvModule) cut = open_module("cut");
    assert_null(find(cut, "kernel"));
}

static void makes_symbols_readable(G_GNUC_UNUSED void **state)
{
    const char *cases[][2] = {
        {"_ZNK4Grid4stepEd", "Grid::step"},
        {"_ZL4stepPFviE.constprop.0.isra.0", "step"},
        {"_Z3maxIdEPKT_S2_._omp_fn.3", "max<double>"},
        {"_ZN12_GLOBAL__N_14workEv.cold", "(anonymous namespace)::work"},
        {"_ZZ4mainENKUliE_clEi", "main::{lambda(int)#1}::operator()"},
        {"_ZltIiEbR1AT_", "operator< <int>"},
        {"_Znwm@plt", "operator new@plt"},
        {"__solver_MOD_sweep.lto_priv.0", "solver::sweep"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"_Znot_mangled", "_Znot_mangled"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = ov_symbol_readable(cases[i][0]);
        assert_string_equal(name, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(a_region_has_one_name_under_every_compiler),
        fixture_test(follows_inlining),
        fixture_test(reads_options_offsets_and_gaps),
        fixture_test(degrades_when_stripped_and_recovers_with_a_debug_file),
        fixture_test(rejects_or_survives_damaged_files),
        cmocka_unit_test(makes_symbols_readable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
