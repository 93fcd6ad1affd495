#include "support/projects.h"

#include "support/shell.h"

const char MAIN_C[] = "#include <stdio.h>\n"
                      "double kernel(void);\n"
                      "int main(void) { printf(\"harmonic sum = %.9f\\n\", kernel()); }\n";

const char KERNEL_C[] = "#include <stdio.h>\n"
                        "#include <unistd.h>\n"
                        "#ifndef _OPENMP\n"
                        "#error lost OpenMP\n"
                        "#endif\n"
                        "double kernel(void) {\n"
                        "#ifdef __clang__\n"
                        "    fputs(\"by clang\\n\", stderr);\n"
                        "#endif\n"
                        "#ifdef __FAST_MATH__\n"
                        "    fputs(\"built fast\\n\", stderr);\n"
                        "#else\n"
                        "    usleep(70000);\n"
                        "#endif\n"
                        "    double sum = 0;\n"
                        "#pragma omp parallel for reduction(+ : sum)\n"
                        "    for (int i = 1; i <= SIZE; i++) sum += 1.0 / i;\n"
                        "    return sum;\n"
                        "}\n";

void write_sources(void)
{
    write_file("main.c", MAIN_C);
    write_file("kernel.c", KERNEL_C);
}

char *tree_digest(Fixture *fixture, const char *directory)
{
    return run_line(fixture,
                    "cd '%s' && find . -printf '%%p %%T@ %%m %%l\\n' | sort && find . -type f "
                    "-exec md5sum {} + | sort",
                    directory);
}

char *follow_advice(Fixture *fixture, const Result *result)
{
    if (result->code != 0) {
        fail_msg("exit code %d: %s", result->code, result->err);
    }
    json_t *advice = at(result->json, "recommendation");
    if (!g_str_equal(text_at(advice, "verdict"), "faster")) {
        fail_msg("no gain: %s", result->out);
    }
    assert_lacks(result->out, "/root/tmp/");
    assert_lacks(result->out, "/layer-");
    g_autofree char *own = g_path_get_dirname(OV_BINARY);
    return run_line(fixture, "PATH='%s':$PATH; %s > /dev/null && %s", own,
                    text_at(advice, "build_command"), text_at(advice, "run_command"));
}
