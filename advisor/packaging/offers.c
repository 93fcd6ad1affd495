#include "packaging/offers.h"

#include "base/embedded.h"
#include "base/words.h"
#include "cli/output.h"
#include "engine/bench/kernels.h"
#include "report/explanation.h"
#include "toolchain/family.h"

#include <string.h>

static GStrv rule_names(void)
{
    g_autoptr(GPtrArray) rules = ov_explanations();
    GStrv names = NULL;
    for (guint i = 0; i < rules->len; i++) {
        ov_words_add(&names, ((OvExplanation *)rules->pdata[i])->rule);
    }
    return names;
}

static GStrv kernel_names(void)
{
    g_autoptr(GPtrArray) kernels = ov_kernels_list();
    GStrv names = g_strdupv(OV_WORDS("roofs"));
    for (guint i = 0; i < kernels->len; i++) {
        ov_words_add(&names, ((OvKernel *)kernels->pdata[i])->name);
    }
    return names;
}

static GStrv cpu_names(void)
{
    g_autoptr(GKeyFile) cpus = ov_embedded_key_file("rules/cpus.ini");
    return g_key_file_get_groups(cpus, NULL);
}

static OvOffer offer_for(const char *usage)
{
    static const struct {
        const char *name;
        GStrv (*list)(void);
    } lists[] = {{"RULE", rule_names},
                 {"KERNEL", kernel_names},
                 {"FORMAT", ov_format_names},
                 {"CPU", cpu_names},
                 {"FAMILY", ov_compiler_families}};
    g_auto(GStrv) words = g_new0(char *, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_auto(GStrv) names = strstr(usage, lists[i].name) ? lists[i].list() : NULL;
        ov_words_extend(&words, names);
    }
    return (OvOffer){
        g_strjoinv(" ", words),
        g_regex_match_simple("SOURCE|VERSION|MATRIX|FILE|PATH|CMD|ARGUMENT", usage, 0, 0)};
}

OvOffer ov_offer_for_operands(const OvSubcommand *command)
{
    return offer_for(command->operands);
}

OvOffer ov_offer_for_value(const OvOption *option)
{
    return offer_for(g_str_equal(option->name, "compiler") ? "FAMILY" : option->value);
}
