#include "fuzz/harness.h"

#include <signal.h>
#include <stdlib.h>

/* libFuzzer saves the input at an abort, but not at the trap in which GLib ends a fatal message. */
static void abort_with(const char *domain G_GNUC_UNUSED, GLogLevelFlags level, const char *message,
                       void *data G_GNUC_UNUSED)
{
    if ((level & G_LOG_LEVEL_MASK) <= G_LOG_LEVEL_WARNING) {
        g_printerr("%s\n", message);
        abort();
    }
}

void make_warnings_fatal(void)
{
    g_log_set_default_handler(abort_with, NULL);
}

OvHost *shared_host(void)
{
    static OvHost *host;
    if (!host) {
        sigset_t mask;
        sigprocmask(SIG_BLOCK, NULL, &mask);
        host = ov_host_new(NULL); /* its janitor cleans up, after a crash too */
        g_assert_nonnull(host);
        sigprocmask(SIG_SETMASK, &mask, NULL);
    }
    return host;
}

void write_bytes(const char *path, const void *bytes, size_t size)
{
    g_autofree char *parent = g_path_get_dirname(path);
    g_mkdir_with_parents(parent, 0700);
    g_assert_true(
        g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

char *with_crlf(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    return g_strjoinv("\r\n", lines);
}

void check_figures(const OvRecordType *type, const void *record)
{
    for (size_t i = 0; record && i < type->field_count; i++) {
        const OvField *field = &type->fields[i];
        double figure = field->kind == OV_FIELD_REAL    ? OV_MEMBER(double, record, field)
                        : field->kind == OV_FIELD_COUNT ? OV_MEMBER(long, record, field) + 1.0
                                                        : 0;
        if (isinf(figure) || figure < -1e-9) {
            g_error("\"%s\" is out of range: %g", field->name, figure);
        }
        if (field->kind == OV_FIELD_RECORD) {
            check_figures(field->type, OV_MEMBER(void *, record, field));
        }
        const GPtrArray *list =
            field->kind == OV_FIELD_LIST ? OV_MEMBER(GPtrArray *, record, field) : NULL;
        for (guint k = 0; list && k < list->len; k++) {
            check_figures(field->type, list->pdata[k]);
        }
    }
}
