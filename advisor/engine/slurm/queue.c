#include "engine/slurm/queue.h"

#include "base/process.h"
#include "base/words.h"

#include <string.h>

static const double STOP_GRACE_S = 15;

/* These would filter what squeue shows and what scancel cancels, or change what sbatch does. */
static GStrv variables_to_unset(void)
{
    g_auto(GStrv) names = g_listenv();
    GStrv unset = g_strdupv(OV_WORDS("SBATCH_WAIT", "SBATCH_ARRAY_INX"));
    for (char **name = names; *name; name++) {
        if (g_str_has_prefix(*name, "SQUEUE_") || g_str_has_prefix(*name, "SCANCEL_")) {
            ov_words_add(&unset, *name);
        }
    }
    return unset;
}

/* A failure has the tool's own words, and is OV_ERROR_PROGRAM. */
static char *ask(OvHost *host, char *const *argv, GError **error)
{
    g_auto(GStrv) unset = variables_to_unset();
    OvCommand command = {
        .argv = argv, .env = unset, .stop_grace_s = STOP_GRACE_S, .runs_program = true};
    OvExit ending = {0};
    g_autofree char *output = ov_process_capture(host, &command, &ending, error);
    if (output && (ending.code != 0 || ending.signal)) {
        g_autofree char *how = ov_exit_describe(&ending);
        ov_fail(error, OV_ERROR_PROGRAM, "%s %s:\n%s", argv[0], how, g_strchomp(output));
        return NULL;
    }
    return g_steal_pointer(&output);
}

void ov_ticket_clear(OvTicket *ticket)
{
    g_free(ticket->id);
    g_free(ticket->cluster_option);
    g_free(ticket->remarks);
}

static bool has_tools(GError **error)
{
    for (char **tool = OV_WORDS("sbatch", "squeue", "scancel"); *tool; tool++) {
        g_autofree char *path = g_find_program_in_path(*tool);
        if (!path) {
            return ov_fail(error, OV_ERROR_MISSING,
                           "--slurm needs %s, which is not on the PATH. Use the cluster's login "
                           "node, load its Slurm module, or leave out --slurm",
                           *tool);
        }
    }
    return true;
}

bool ov_queue_submit(OvHost *host, char *const *command, OvTicket *ticket, GError **error)
{
    if (!has_tools(error)) {
        return false;
    }
    g_autofree char *output = ask(host, command, error);
    if (!output) {
        g_prefix_error(error, "Slurm did not take the job; its options go in --slurm='...'. ");
        return false;
    }
    /* Sites have sbatch print advice around the line "ID" or "ID;CLUSTER". */
    g_autoptr(GRegex) line =
        g_regex_new("^(\\d+)(?:;(\\S+))?$\n?", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(line, output, 0, &match)) {
        return ov_fail(error, OV_ERROR_SYSTEM,
                       "sbatch named no job; see with squeue whether it made one. It said:\n%s",
                       g_strchomp(output));
    }
    g_autofree char *cluster = g_match_info_fetch(match, 2);
    g_autofree char *rest = g_regex_replace_literal(line, output, -1, 0, "", 0, NULL);
    ticket->id = g_match_info_fetch(match, 1);
    ticket->cluster_option = cluster && *cluster ? g_strconcat("--clusters=", cluster, NULL) : NULL;
    ticket->remarks = *g_strstrip(rest) ? g_steal_pointer(&rest) : NULL;
    return true;
}

bool ov_queue_cancel(OvHost *host, const OvTicket *ticket, GError **error)
{
    g_autofree char *output =
        ask(host, OV_WORDS("scancel", ticket->id, ticket->cluster_option), error);
    return output != NULL;
}

GPtrArray *ov_queue_look(OvHost *host, const OvTicket *ticket, GError **error)
{
    g_autofree char *jobs = g_strconcat("--jobs=", ticket->id, NULL);
    g_autoptr(GError) failure = NULL;
    g_autofree char *output = ask(host,
                                  OV_WORDS("squeue", "--noheader", "--array", "--states=all",
                                           "--format=%K|%T|%N|%r", jobs, ticket->cluster_option),
                                  &failure);
    if (!output && !strstr(failure->message, "Invalid job id")) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_auto(GStrv) lines = g_strsplit(output ? output : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) row = g_strsplit(*line, "|", OV_QUEUE_COLUMNS);
        if (ov_words_count(row) == OV_QUEUE_COLUMNS) {
            g_ptr_array_add(rows, g_steal_pointer(&row));
        }
    }
    return rows;
}
