#include "vectorization/cycles.h"

#include "base/embedded.h"
#include "base/process.h"
#include "base/words.h"

#include <elf.h>
#include <llvm/Config/llvm-config.h>
#include <stdio.h>
#include <string.h>

enum {
    PASSES = 200 /* enough that filling the pipeline hardly shows */
};

char *ov_cycle_tool_find(void)
{
    char *const *names = OV_WORDS("llvm-mca-" G_STRINGIFY(LLVM_VERSION_MAJOR),
                                  OV_LLVM_TOOLS "/llvm-mca", "llvm-mca");
    char *path = NULL;
    for (; *names && !path; names++) {
        path = g_find_program_in_path(*names);
    }
    return path;
}

/* The length of a processor's SVE vectors, in units of 128 bits; 0 if we do not know it. */
static int vector_scale(const char *cpu)
{
    g_autoptr(GKeyFile) cpus = ov_embedded_key_file("rules/cpus.ini");
    g_auto(GStrv) groups = g_key_file_get_groups(cpus, NULL);
    for (char **group = groups; *group; group++) {
        g_autofree char *model = g_key_file_get_string(cpus, *group, "model", NULL);
        if (g_strcmp0(model, cpu) == 0) {
            return g_key_file_get_integer(cpus, *group, "sve_bits", NULL) / 128;
        }
    }
    return 0;
}

static void read_cycles(const char *output, const char *cpu, OvLoopCopy **copies, guint count)
{
    g_auto(GStrv) results = g_strsplit(output, "Total Cycles:", -1);
    if (g_strv_length(results) != count + 1) {
        return;
    }
    int scale = vector_scale(cpu);
    for (guint i = 0; i < count; i++) {
        int iterations = copies[i]->iterations * (copies[i]->is_scalable ? scale : 1);
        if (iterations > 0) {
            copies[i]->model_cycles = g_ascii_strtod(results[i + 1], NULL) / PASSES / iterations;
        }
    }
}

/* In llvm-mca, the address that an Arm access writes back waits for its data, which chains the
 * passes of a loop together as no processor does. So the step becomes an addition of its own. */
static char *split_write_backs(const char *assembly)
{
    GRegexCompileFlags flags = G_REGEX_MULTILINE | G_REGEX_RAW;
    g_autoptr(GRegex) after = g_regex_new("\\[(x\\d+)\\], (\\S+)$", flags, 0, NULL);
    g_autoptr(GRegex) before = g_regex_new("^(.*)\\[(x\\d+), (\\S+)\\]!$", flags, 0, NULL);
    g_autofree char *half =
        g_regex_replace(after, assembly, -1, 0, "[\\1]\nadd \\1, \\1, \\2", 0, NULL);
    return g_regex_replace(before, half, -1, 0, "add \\2, \\2, \\3\n\\1[\\2]", 0, NULL);
}

/* One run takes many loops. One instruction without a model fails it, so it is then halved. */
static bool model_some(OvCycleModel *model, OvLoopCopy **copies, guint count, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        g_string_append_printf(text, "# LLVM-MCA-BEGIN\n%s# LLVM-MCA-END\n", copies[i]->assembly);
    }
    g_autofree char *assembly = split_write_backs(text->str);
    g_autofree char *input = g_build_filename(model->directory, "loops.s", NULL);
    g_auto(GStrv) argv =
        g_strdupv(OV_WORDS((char *)model->tool, "-all-views=false", "-summary-view", input));
    ov_words_addf(&argv, "-mtriple=%s-linux-gnu",
                  model->machine == EM_AARCH64 ? "aarch64" : "x86_64");
    ov_words_addf(&argv, "-mcpu=%s", model->cpu);
    ov_words_addf(&argv, "-iterations=%d", PASSES);
    OvCommand command = {
        .argv = argv,
        .timeout_s = (double)(model->deadline_us - g_get_monotonic_time()) / G_USEC_PER_SEC,
    };
    if (count == 0 || command.timeout_s <= 0) {
        return true;
    }
    remove(input); /* GLib 2.74 would leave the end of the longer text that was there */
    OvExit ending;
    g_autofree char *output =
        g_file_set_contents_full(input, assembly, -1, G_FILE_SET_CONTENTS_NONE, 0600, error)
            ? ov_process_capture(model->host, &command, &ending, error)
            : NULL;
    if (!output) {
        return false;
    }
    /* It goes on after an instruction that it cannot parse, and ends well. */
    const char *complaint = strstr(output, "error: ");
    if (ending.code == 0 && !complaint) {
        read_cycles(output, model->cpu, copies, count);
        return true;
    }
    if (!model->failure && !ending.timed_out) {
        const char *start = complaint ? complaint : output;
        model->failure = g_utf8_make_valid(start, (gssize)strcspn(start, "\n"));
    }
    bool blames_loop = strstr(output, "loops.s:") || strstr(output, "unsupported instruction");
    return count == 1 || !blames_loop ||
           (model_some(model, copies, count / 2, error) &&
            model_some(model, copies + count / 2, count - count / 2, error));
}

bool ov_cycles_model(OvCycleModel *model, GHashTable *copies, GError **error)
{
    g_autoptr(GPtrArray) modelled = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, copies);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        const GPtrArray *list = value;
        for (guint i = 0; i < list->len; i++) {
            if (((OvLoopCopy *)list->pdata[i])->assembly) {
                g_ptr_array_add(modelled, list->pdata[i]);
            }
        }
    }
    return model_some(model, (OvLoopCopy **)modelled->pdata, modelled->len, error);
}
