#include "cli/run_study.h"

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/output.h"
#include "cli/program_options.h"
#include "engine/slurm/node.h"
#include "engine/slurm/submit.h"

static int report(const OvStudy *study, const OvDestination *destination, bool quiet,
                  GError **error)
{
    bool on_screen = !destination->path && destination->style.format == OV_FORMAT_TEXT;
    bool only_the_error =
        study->error && !study->recommendation && study->findings->len == 0 &&
        (!study->baseline || (isnan(study->baseline->seconds) && !study->baseline->profile));
    if (!(on_screen && only_the_error) &&
        !ov_destination_write(destination, ov_report_study(study, destination->style), error)) {
        return OV_EXIT_FAILURE;
    }
    if (study->error) {
        ov_console_error(study->error);
        return OV_EXIT_FAILURE;
    }
    if (destination->path && !quiet) {
        g_autofree char *headline = ov_report_headline(study);
        g_autofree char *printable = ov_printable_line(headline);
        fprintf(stderr, "%s\n", printable);
    }
    return OV_EXIT_OK;
}

int ov_run_study(const OvStudyKind *kind, const OvOptions *options, GError **error)
{
    OvDestination destination;
    g_auto(OvParsedRequest) parsed = {0};
    if (ov_node_is_job()) { /* it writes no report, and may not see where that goes */
        return ov_request_parse(options, kind->name, &parsed, error) &&
                       ov_node_serve(kind, parsed.request, error)
                   ? OV_EXIT_OK
                   : OV_EXIT_FAILURE;
    }
    if (!ov_destination_choose_for_study(options, &destination, error) ||
        (options->program.dry_run && !ov_destination_suits_listing(&destination, error)) ||
        !ov_request_parse(options, kind->name, &parsed, error)) {
        return OV_EXIT_FAILURE; /* or that for wrong usage, if the error says so */
    }
    kind = parsed.request.slurm ? &ov_slurm_kind : kind;
    g_autoptr(OvHost) host = ov_host_new(error);
    if (!host) {
        return OV_EXIT_FAILURE;
    }
    OvConsole console;
    parsed.request.listener = ov_console_listener(&console, options);
    bool dry = options->program.dry_run;
    g_autoptr(OvPlan) plan = dry ? kind->plan(host, &parsed.request, error) : NULL;
    g_autoptr(OvStudy) study = dry ? NULL : kind->study(host, &parsed.request, error);
    int stop_signal = ov_host_stop_signal(host);
    g_clear_pointer(&host, ov_host_free);
    ov_console_clear(&console);

    int code = OV_EXIT_FAILURE;
    if (study) {
        code = report(study, &destination, options->quiet, error);
    } else if (stop_signal) {
        g_clear_error(error); /* whatever failed, it was because we stopped it */
    } else if (plan &&
               ov_destination_write(&destination, ov_report_plan(plan, destination.style), error)) {
        code = OV_EXIT_OK;
    }
    return stop_signal ? OV_EXIT_SIGNAL + stop_signal : code;
}
