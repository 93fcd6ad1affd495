/* The reports that are one list: a plan, the machine's capabilities, the kernels. */
#include "base/words.h"
#include "model/capability.h"
#include "model/kernel.h"
#include "report/json.h"
#include "report/page.h"

static void show_plan_as_csv(OvPage *page, const OvPlan *plan)
{
    OvTable table = ov_table_start("stage|variant", NULL);
    for (guint i = 0; i < plan->stages->len; i++) {
        const OvStage *stage = plan->stages->pdata[i];
        for (char **variant = stage->variants; variant && *variant; variant++) {
            ov_table_row(&table);
            ov_table_cell(&table, "%s", stage->title);
            ov_table_cell(&table, "%s", *variant);
        }
    }
    ov_page_table(page, &table);
}

char *ov_report_plan(const OvPlan *plan, OvStyle style)
{
    if (style.format == OV_FORMAT_JSON) {
        return ov_json_record(&ov_plan_type, plan);
    }
    OvPage page = ov_page_start(style);
    if (style.format == OV_FORMAT_CSV) {
        show_plan_as_csv(&page, plan);
        return ov_page_finish(&page);
    }
    g_autofree char *title =
        g_strdup_printf("%s: would %s %g s%s", plan->program,
                        plan->submit_command ? "submit this, with a budget of" : "try these within",
                        plan->budget, plan->run_command ? ", against this baseline" : "");
    ov_page_title(&page, OV_TONE_PLAIN, title);
    if (plan->submit_command) {
        ov_page_commands(&page, OV_WORDS(plan->submit_command));
    } else if (plan->run_command) {
        ov_page_commands(&page,
                         OV_WORDS(plan->build_command, plan->run_command) + !plan->build_command);
    }
    for (guint i = 0; i < plan->stages->len; i++) {
        const OvStage *stage = plan->stages->pdata[i];
        for (char **variant = stage->variants; variant && *variant; variant++) {
            if (variant == stage->variants) {
                ov_page_heading(&page, stage->title);
            }
            ov_page_item(&page, "%s", *variant);
        }
    }
    ov_page_say(&page, "Only compilers were run, to make this plan; the program was not.");
    return ov_page_finish(&page);
}

char *ov_report_capabilities(const GPtrArray *capabilities, OvStyle style)
{
    if (style.format == OV_FORMAT_JSON) {
        return ov_json_list("capabilities", &ov_capability_type, capabilities);
    }
    OvPage page = ov_page_start(style);
    OvTable table = ov_table_start("what|usable|detail", "lll");
    for (guint i = 0; i < capabilities->len; i++) {
        const OvCapability *capability = capabilities->pdata[i];
        ov_table_row(&table);
        ov_table_cell(&table, "%s", capability->name);
        ov_table_cell(&table, "%s", capability->available ? "yes" : "NO");
        ov_table_cell(&table, "%s", capability->detail);
    }
    ov_page_table(&page, &table);
    return ov_page_finish(&page);
}

char *ov_report_kernels(const GPtrArray *kernels, OvStyle style)
{
    if (style.format == OV_FORMAT_JSON) {
        return ov_json_list("kernels", &ov_kernel_type, kernels);
    }
    OvPage page = ov_page_start(style);
    OvTable table = ov_table_start("kernel|quick|what it is, and its variants", "lll");
    for (guint i = 0; i < kernels->len; i++) {
        const OvKernel *kernel = kernels->pdata[i];
        g_autofree char *variants = g_strjoinv(", ", kernel->variants);
        ov_table_row(&table);
        ov_table_cell(&table, "%s", kernel->name);
        ov_table_cell(&table, "%s", ov_words_count(kernel->quick) > 0 ? "yes" : "no");
        ov_table_cell(&table, kernel->variants[1] ? "%s (%s)" : "%s", kernel->summary, variants);
    }
    ov_page_table(&page, &table);
    return ov_page_finish(&page);
}
