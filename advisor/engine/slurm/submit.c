#include "engine/slurm/submit.h"

#include "base/files.h"
#include "base/words.h"
#include "engine/slurm/arguments.h"
#include "engine/slurm/gather.h"
#include "engine/slurm/mailbox.h"
#include "engine/slurm/spread.h"
#include "engine/slurm/watch.h"

static GStrv command_for(const OvRequest *request, guint *parts, GError **error)
{
    OvSpread spread;
    if (!ov_spread_find(request, &spread, error)) {
        return NULL;
    }
    *parts = spread.usual;
    return ov_sbatch_command(request, spread.most, parts, error);
}

static void add_script(GStrv *command, const char *mailbox)
{
    g_autofree char *script = ov_mailbox_script(mailbox);
    ov_words_extend(command, OV_WORDS(script, (char *)mailbox));
}

static OvStudy *make_study(OvHost *host, const OvRequest *request, GError **error)
{
    guint parts = 0;
    g_auto(GStrv) command = command_for(request, &parts, error);
    g_autofree char *mailbox = command ? ov_mailbox_create(request, parts, error) : NULL;
    if (!mailbox) {
        return NULL;
    }
    add_script(&command, mailbox);
    g_auto(OvTicket) ticket = {0};
    if (ov_host_stop_signal(host) || !ov_queue_submit(host, command, &ticket, error)) {
        ov_tree_remove(mailbox); /* a job that got through after all finds no order, and ends */
        return NULL;
    }
    if (ticket.remarks) {
        ov_notify(&request->listener, "%s", ticket.remarks);
    }
    g_autofree char *array = g_strdup_printf(", an array of %u", parts);
    ov_notify(&request->listener, "Submitted Slurm job %s%s", ticket.id, parts > 1 ? array : "");
    g_autoptr(GArray) endings = ov_watch_jobs(host, &ticket, mailbox, parts, &request->listener);
    return ov_gather_study(request, mailbox, endings, ov_host_stop_signal(host) != 0, error);
}

static OvPlan *make_plan(OvHost *host G_GNUC_UNUSED, const OvRequest *request, GError **error)
{
    guint parts = 0;
    g_auto(GStrv) command = command_for(request, &parts, error);
    g_autofree char *mailbox = command ? ov_mailbox_template(error) : NULL;
    if (!mailbox) {
        return NULL;
    }
    add_script(&command, mailbox);
    OvPlan *plan = ov_plan_new();
    plan->program = g_strdup(request->command);
    plan->budget = request->budget_s;
    plan->submit_command = ov_words_quote(command);
    OvStage *stage = ov_stage_new();
    g_ptr_array_add(plan->stages, stage);
    stage->title = g_strdup("Jobs, which find the compilers and variants on their node");
    for (guint part = 0; part < parts; part++) {
        g_autofree char *share = ov_spread_describe(request, (OvShare){part, parts});
        ov_words_add(&stage->variants, share ? share : "the whole study");
    }
    return plan;
}

const OvStudyKind ov_slurm_kind = {"slurm", make_study, make_plan};
