#include "base/words.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "report/explanation.h"

static void refuse_unknown(const char *rule, GError **error)
{
    g_autoptr(GPtrArray) known = ov_explanations();
    g_auto(GStrv) ids = NULL;
    for (guint i = 0; i < known->len; i++) {
        ov_words_add(&ids, ((OvExplanation *)known->pdata[i])->rule);
    }
    g_autofree char *list = g_strjoinv(", ", ids);
    ov_fail(error, OV_ERROR_USAGE, "there is no rule %s; choose one of %s", rule, list);
}

static int run(const OvOptions *options, GError **error)
{
    OvDestination destination;
    if (!ov_destination_choose(options, &destination, error)) {
        return OV_EXIT_USAGE;
    }
    char *report = NULL;
    if (options->operands) {
        g_autoptr(OvExplanation) explanation = ov_explanation_of(options->operands[0]);
        if (!explanation) {
            refuse_unknown(options->operands[0], error);
            return OV_EXIT_USAGE;
        }
        report = ov_report_explanation(explanation, destination.style);
    } else {
        g_autoptr(GPtrArray) explanations = ov_explanations();
        report = ov_report_rules(explanations, destination.style);
    }
    return ov_destination_write(&destination, report, error) ? OV_EXIT_OK : OV_EXIT_FAILURE;
}

const OvSubcommand ov_explain_command = {
    .name = "explain",
    .operands = "[RULE]",
    .summary = "Show a rule with a before and after, or list the rules",
    .run = run,
};
