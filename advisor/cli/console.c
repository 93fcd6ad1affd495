#include "cli/console.h"

#include "cli/output.h"
#include "report/hints.h"
#include "report/wrap.h"

#include <string.h>

enum {
    WIDEST_ACTIVITY = 60,
};

void ov_console_clear(OvConsole *console)
{
    if (console->line_shown) {
        fputs("\r\033[K", stderr);
        console->line_shown = false;
    }
}

static void print_labelled(const char *label, const char *colour, const char *message)
{
    bool coloured = ov_takes_colour(stderr);
    g_autofree char *printable = ov_printable(message);
    /* Indented, so that no line of a name or of a program's output passes for one of ours. */
    g_autoptr(GString) lines = g_string_new(g_strchomp(printable));
    g_string_replace(lines, "\n", "\n  ", 0);
    fprintf(stderr, "ovadvise: %s%s:%s %s\n", coloured ? colour : "", label,
            coloured ? "\033[0m" : "", lines->str);
}

void ov_console_error(const char *message)
{
    print_labelled("error", "\033[1;31m", message);
}

void ov_console_warning(const char *message)
{
    print_labelled("warning", "\033[1;33m", message);
}

void ov_console_note(const char *message)
{
    print_labelled("note", "\033[1m", message);
}

static void show_warning(void *context, const OvWarning *warning)
{
    OvConsole *console = context;
    g_autofree char *message = ov_hints_for_database(warning->message, console->database);
    ov_console_clear(console);
    ov_console_warning(message);
}

static void show_notice(void *console, const char *text)
{
    ov_console_clear(console);
    ov_console_note(text);
}

static void show_progress(void *context, const char *activity, double elapsed_s, double budget_s)
{
    OvConsole *console = context;
    ov_console_clear(console);
    if (console->live || console->verbose) {
        g_autofree char *printable = ov_printable_line(activity);
        /* A line that the terminal wraps could not be cleared. */
        while (console->live && ov_text_width(printable, -1) > WIDEST_ACTIVITY) {
            *g_utf8_prev_char(printable + strlen(printable)) = '\0';
        }
        fprintf(stderr, "[%3.0f of %.0f s] %s%s", elapsed_s, budget_s, printable,
                console->live ? "" : "\n");
        console->line_shown = console->live;
    }
}

static void show_run(void *context, const char *label, const OvRun *run)
{
    const OvConsole *console = context;
    if (console->verbose) {
        g_autofree char *printable = ov_printable_line(label);
        fprintf(stderr, "  %8.4f s  %-16s  %s\n", run->seconds,
                run->status == OV_STATUS_OK ? ov_match_names[run->output]
                                            : ov_status_names[run->status],
                printable);
    }
}

OvListener ov_console_listener(OvConsole *console, const OvOptions *options)
{
    bool verbose = options->verbose && !options->quiet;
    *console = (OvConsole){verbose, !verbose && !options->quiet && ov_is_terminal(stderr), false,
                           ov_unusual_database(options)};
    return (OvListener){console, show_progress, show_run, show_warning,
                        options->quiet ? NULL : show_notice};
}
