#include "engine/slurm/mailbox.h"

#include "base/embedded.h"
#include "base/files.h"
#include "base/home.h"
#include "base/words.h"
#include "db/store.h"
#include "engine/import.h"
#include "model/record_json.h"
#include "report/exchange.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>

static const char *const KIND_NAMES[] = {"start", "progress", "run", "warning", "end", NULL};

static const OvField EVENT_FIELDS[] = {
    OV_CHOICE(OvEvent, kind, KIND_NAMES),    OV_FIELD(OvEvent, text, TEXT),
    OV_FIELD(OvEvent, seconds, REAL),        OV_FIELD(OvEvent, budget, REAL),
    OV_NESTED(OvEvent, run, RECORD, ov_run), OV_NESTED(OvEvent, warning, RECORD, ov_warning),
    OV_FIELD(OvEvent, signal, COUNT),        OV_FIELD(OvEvent, is_usage_error, FLAG),
};
OV_DEFINE_RECORD(OvEvent, ov_event, EVENT_FIELDS)

char *ov_mailbox_template(GError **error)
{
    const char *chosen = g_getenv("OVADVISE_SLURM_DIR");
    g_autofree char *path =
        chosen && *chosen ? g_build_filename(chosen, "ovadvise-XXXXXX", NULL)
                          : ov_user_path("XDG_DATA_HOME", ".local/share", "ovadvise/jobs/XXXXXX");
    if (!path) {
        ov_fail(error, OV_ERROR_MISSING,
                "there is no home directory for the jobs' files; set OVADVISE_SLURM_DIR to a "
                "directory that the nodes share");
        return NULL;
    }
    return g_canonicalize_filename(path, NULL);
}

char *ov_mailbox_script(const char *mailbox)
{
    return g_build_filename(mailbox, "job.sh", NULL);
}

char *ov_mailbox_knowledge(const char *mailbox)
{
    return g_build_filename(mailbox, "knowledge.sqlite", NULL);
}

char *ov_mailbox_file(const char *mailbox, guint part, const char *ending)
{
    return g_strdup_printf("%s/%u.%s", mailbox, part, ending);
}

static void assign(GString *order, const char *name, const char *value)
{
    g_autofree char *quoted = g_shell_quote(value ? value : "");
    g_string_append_printf(order, "%s=%s\n", name, quoted);
}

/* Nothing travels in the environment, which --export=NONE would drop. */
static char *order_for(const OvRequest *request, guint parts)
{
    struct utsname system;
    uname(&system);
    g_autofree char *own_binary = g_file_read_link("/proc/self/exe", NULL);
    GString *order = g_string_new(NULL);
    assign(order, "version", "ovadvise " OV_VERSION);
    assign(order, "own_architecture", system.machine);
    assign(order, "own_binary", own_binary);
    assign(order, "chosen_binary", g_getenv("OVADVISE_SLURM_BINARY"));
    assign(order, "directory", request->workload->directory);
    g_string_append_printf(order, "parts=%u\nseed=%ld\nset --", parts, request->seed);
    for (char *const *word = request->command_line; *word; word++) {
        g_autofree char *quoted = g_shell_quote(*word);
        g_string_append_printf(order, " %s", quoted);
    }
    g_string_append_c(order, '\n');
    return g_string_free(order, FALSE);
}

static bool put(const char *path, const char *text, GError **error)
{
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

static bool fill(const char *mailbox, const OvRequest *request, guint parts, GError **error)
{
    g_autofree char *script = ov_mailbox_script(mailbox);
    g_autofree char *order_path = g_build_filename(mailbox, "order", NULL);
    g_autofree char *order = order_for(request, parts);
    bool going = put(script, ov_embedded_file("advisor/engine/slurm/job.sh")->start, error) &&
                 put(order_path, order, error);
    /* NFS would remember for a while that a file was missing when we looked too early. */
    for (guint part = 0; going && part < parts; part++) {
        g_autofree char *events = ov_mailbox_file(mailbox, part, "events");
        going = put(events, "", error);
    }
    /* Jobs can do without past studies, and storing this one will say what is wrong. */
    g_autoptr(OvStore)
        store = ov_store_open(request->database, false, NULL);
    g_autofree char *knowledge = ov_mailbox_knowledge(mailbox);
    return going && (!store || ov_store_copy_to(store, knowledge, error));
}

char *ov_mailbox_create(const OvRequest *request, guint parts, GError **error)
{
    g_autofree char *mailbox = ov_mailbox_template(error);
    if (!mailbox) {
        return NULL;
    }
    g_autofree char *parent = g_path_get_dirname(mailbox);
    if (ov_directory_make(parent, error) &&
        (g_mkdtemp(mailbox) || ov_fail_errno(error, "cannot create %s", mailbox))) {
        if (fill(mailbox, request, parts, error)) {
            return g_steal_pointer(&mailbox);
        }
        ov_tree_remove(mailbox);
    }
    g_prefix_error(error, "set OVADVISE_SLURM_DIR to a writable directory that the nodes share: ");
    return NULL;
}

void ov_event_spell(const OvEvent *event, GString *lines)
{
    g_autoptr(json_t) object = ov_record_to_json(&ov_event_type, event);
    g_autofree char *line = json_dumps(object, JSON_COMPACT);
    g_string_append_printf(lines, "%s\n", line);
}

GPtrArray *ov_mailbox_read_events(const char *mailbox, guint part, long *offset)
{
    GPtrArray *events = g_ptr_array_new_with_free_func(ov_event_type.free);
    g_autofree char *path = ov_mailbox_file(mailbox, part, "events");
    FILE *file = fopen(path, "re"); /* anew each time, or NFS would serve its cache */
    if (!file) {
        return events;
    }
    char *line = NULL;
    size_t room = 0;
    ssize_t length = fseek(file, *offset, SEEK_SET) == 0 ? getline(&line, &room, file) : 0;
    for (; length > 0 && line[length - 1] == '\n'; length = getline(&line, &room, file)) {
        *offset += length;
        g_autoptr(json_t) object = json_loads(line, 0, NULL);
        OvEvent *event = object ? ov_record_from_json(&ov_event_type, object, NULL) : NULL;
        if (event) {
            g_ptr_array_add(events, event);
        }
    }
    free(line);
    fclose(file);
    return events;
}

bool ov_mailbox_write_study(const char *mailbox, guint part, const OvParcel *parcel, GError **error)
{
    g_autofree char *path = ov_mailbox_file(mailbox, part, "json");
    GString *export = ov_export_start();
    ov_export_add(export, parcel);
    g_autofree char *text = ov_export_finish(export);
    return put(path, text, error);
}

OvParcel *ov_mailbox_read_study(const char *mailbox, guint part, GError **error)
{
    g_autofree char *path = ov_mailbox_file(mailbox, part, "json");
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        ov_fail(error, OV_ERROR_MISSING, "%s is missing", path);
        return NULL;
    }
    g_autoptr(GPtrArray) parcels = ov_parcels_read(OV_WORDS(path), error);
    if (!parcels) {
        return NULL;
    }
    OvParcel *parcel = g_ptr_array_steal_index(parcels, 0);
    g_clear_pointer(&parcel->study->origin, ov_origin_free);
    return parcel;
}
