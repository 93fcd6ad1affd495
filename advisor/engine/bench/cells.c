#include "engine/bench/cells.h"

#include "base/embedded.h"
#include "base/words.h"
#include "engine/bench/kernels.h"
#include "engine/choice.h"

#include <string.h>

/* The user's sets are flags alone; ours may name tweaks. */
static GStrv flag_sets(const OvRequest *request, const OvKernel *kernel)
{
    g_autoptr(GKeyFile) keys = ov_embedded_key_file("rules/bench.ini");
    GStrv sets = NULL;
    for (guint i = 0; !kernel->roof && i < request->flag_sets->len; i++) {
        g_autofree char *set = ov_words_quote(request->flag_sets->pdata[i]);
        ov_words_add(&sets, set);
    }
    if (!sets) {
        sets =
            g_key_file_get_string_list(keys, "sets", kernel->roof ? "roofs" : "quick", NULL, NULL);
        g_auto(GStrv) more = g_key_file_get_string_list(keys, "sets", "full", NULL, NULL);
        ov_words_extend(&sets, request->quick || kernel->roof ? NULL : more);
    }
    return sets;
}

guint ov_flag_set_count(const OvRequest *request, const OvKernel *kernel)
{
    g_auto(GStrv) sets = flag_sets(request, kernel);
    return g_strv_length(sets);
}

static OvChoice choice_for(const OvWorkspace *workspace, const char *set, bool is_given,
                           GStrv *flags)
{
    g_auto(GStrv) words = NULL;
    ov_words_parse(&words, set, NULL);
    OvChoice choice = {.debug = true, .strict = !is_given};
    for (char **word = words; word && *word; word++) {
        if (is_given || **word == '-') {
            ov_words_add(flags, *word);
        } else {
            choice.tweaks |= ov_catalog_set(workspace->catalog, *word);
        }
    }
    if (!is_given && !*flags) {
        ov_words_add(flags, "-O2");
    }
    return choice;
}

/* Whether the compiler has the tweak that sets this choice apart: the last, but for vector-libm,
 * which only some compilers need to be told. */
static bool is_offered(const OvWorkspace *workspace, OvChoice choice, const char *set)
{
    const char *last = strrchr(set, ' ') ? strrchr(set, ' ') + 1 : set;
    if (*last == '-' || !choice.tweaks || g_str_equal(last, "vector-libm")) {
        return true;
    }
    g_autoptr(OvContender) realized = ov_choice_realize(workspace->contest, choice);
    return realized->choice.tweaks & ov_catalog_set(workspace->catalog, last);
}

static void enter_cell(OvWorkspace *workspace, OvChoice choice, const OvKernel *kernel,
                       const char *variant, const char *title)
{
    const OvMachine *machine = workspace->study->machine;
    /* Under a quota the first cores may be another container's. */
    if (choice.threads <= machine->usable_threads &&
        machine->usable_threads == machine->hardware_threads) {
        choice.tweaks |= ov_catalog_set(workspace->catalog, "bind-close");
    }
    OvKernelCell *cell = ov_contest_enter_anew(workspace->contest, choice)->trial->kernel =
        ov_kernel_cell_new();
    cell->name = g_strdup(kernel->name);
    cell->variant = g_strdup(variant);
    cell->flag_set = g_strdup(title);
}

/* A set's flags as the first compiler that has them spells them. */
static char *title_of(const OvWorkspace *workspace, const char *set, bool is_given)
{
    g_auto(GStrv) flags = NULL;
    OvChoice choice = choice_for(workspace, set, is_given, &flags);
    choice.base_flags = flags;
    choice.strict = false;
    for (guint i = workspace->space.compilers->len; i-- > 0;) {
        OvChoice under = choice;
        under.compiler = workspace->space.compilers->pdata[i];
        choice = !choice.compiler || is_offered(workspace, under, set) ? under : choice;
    }
    g_auto(GStrv) tuning = ov_choice_tuning(workspace->contest, choice);
    return ov_words_quote(tuning);
}

void ov_enter_cells(OvWorkspace *workspace, const OvKernel *kernel, const GArray *threads,
                    GPtrArray *owned_flags)
{
    const GPtrArray *compilers = workspace->space.compilers;
    bool is_given = !kernel->roof && workspace->request->flag_sets->len > 0;
    g_auto(GStrv) sets = flag_sets(workspace->request, kernel);
    g_auto(GStrv) titles = NULL;
    for (char **set = sets; *set; set++) {
        g_autofree char *title = title_of(workspace, *set, is_given);
        ov_words_add(&titles, title);
    }
    for (guint t = 0; t < threads->len; t++) {
        for (char **variant = kernel->variants; *variant; variant++) {
            g_auto(GStrv) defines = ov_kernel_words(kernel, "defines", *variant);
            for (guint c = 0; c < compilers->len; c++) {
                for (char **set = sets; *set; set++) {
                    GStrv flags = NULL;
                    OvChoice choice = choice_for(workspace, *set, is_given, &flags);
                    ov_words_extend(&flags, defines);
                    g_ptr_array_add(owned_flags, flags);
                    choice.compiler = compilers->pdata[c];
                    choice.base_flags = flags;
                    choice.threads = g_array_index(threads, long, t);
                    if (is_offered(workspace, choice, *set) || kernel->roof) {
                        enter_cell(workspace, choice, kernel, *variant, titles[set - sets]);
                    }
                }
            }
        }
    }
}
