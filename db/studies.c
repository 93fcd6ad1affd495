#include "db/connection.h"

#include "base/words.h"

static bool write_trial(OvStore *store, long study, const OvTrial *trial, bool is_baseline,
                        GError **error)
{
    const OvKey keys[] = {{"study", study}, {"is_baseline", is_baseline}, {NULL, 0}};
    return ov_sql_write(store, "trial", keys, &ov_trial_type, trial, NULL, error);
}

static bool write_precedents(OvStore *store, long study, const GPtrArray *precedents,
                             GError **error)
{
    const OvKey keys[] = {{"study", study}, {NULL, 0}};
    g_autofree char *clear = g_strdup_printf("DELETE FROM precedent WHERE study = %ld", study);
    bool going = ov_sql_execute(store, clear, error);
    for (guint i = 0; going && i < precedents->len; i++) {
        going = ov_sql_write(store, "precedent", keys, &ov_precedent_type, precedents->pdata[i],
                             OV_WORDS("study"), error);
    }
    return going;
}

bool ov_sql_write_study(OvStore *store, const OvStudy *study, long *id, GError **error)
{
    bool going = ov_sql_write(store, "study", NULL, &ov_study_type, study,
                              OV_WORDS("baseline", "trials", "precedents"), error);
    *id = study->study == OV_UNKNOWN ? sqlite3_last_insert_rowid(store->db) : study->study;
    going = going && (!study->baseline || write_trial(store, *id, study->baseline, true, error));
    for (guint i = 0; going && i < study->trials->len; i++) {
        going = write_trial(store, *id, study->trials->pdata[i], false, error);
    }
    return going && write_precedents(store, *id, study->precedents, error) &&
           ov_sql_write_summary(store, *id, study, error);
}

static bool fail_as_forgotten(OvStore *store, long id, GError **error)
{
    return ov_fail(error, OV_ERROR_DATA, "study %ld was removed from %s while it ran", id,
                   store->path);
}

static bool take_stored_uid(OvStore *store, OvStudy *study, GError **error)
{
    g_autoptr(GPtrArray) found = ov_sql_read_by_id(store, "SELECT uid FROM study WHERE study = ?",
                                        study->study, &ov_link_type, error);
    if (!found || found->len == 0) {
        return found && fail_as_forgotten(store, study->study, error);
    }
    g_free(study->uid);
    study->uid = g_strdup(((OvLink *)found->pdata[0])->uid);
    return true;
}

bool ov_store_save_study(OvStore *store, OvStudy *study, GError **error)
{
    long id = OV_UNKNOWN;
    bool going = ov_sql_begin_writing(store, error) &&
                 (study->study == OV_UNKNOWN || take_stored_uid(store, study, error)) &&
                 ov_sql_write_study(store, study, &id, error);
    if (!ov_sql_end(store, going, error)) {
        return false;
    }
    study->study = id;
    for (guint i = 0; i < study->precedents->len; i++) {
        ((OvPrecedent *)study->precedents->pdata[i])->study = id;
    }
    return true;
}

bool ov_store_add_run(OvStore *store, long study, const OvRun *run, GError **error)
{
    const OvKey keys[] = {{"study", study}, {NULL, 0}};
    if (ov_sql_write(store, "run", keys, &ov_run_type, run, NULL, error)) {
        return true;
    }
    if (sqlite3_extended_errcode(store->db) == SQLITE_CONSTRAINT_FOREIGNKEY) {
        g_clear_error(error);
        fail_as_forgotten(store, study, error);
    }
    return false;
}

bool ov_store_add_runs(OvStore *store, long study, const GPtrArray *runs, GError **error)
{
    bool going = ov_sql_begin_writing(store, error);
    for (guint i = 0; going && i < runs->len; i++) {
        going = ov_store_add_run(store, study, runs->pdata[i], error);
    }
    return ov_sql_end(store, going, error);
}

static bool fail_as_absent(OvStore *store, long id, GError **error)
{
    return id < 0 ? ov_fail(error, OV_ERROR_DATA,
                            "%s has no studies yet. `ovadvise main.c` makes one", store->path)
                  : ov_fail(error, OV_ERROR_DATA,
                            "%s has no study %ld. `ovadvise history` lists those it has",
                            store->path, id);
}

static bool read_list(OvStore *store, const char *sql, long id, const OvRecordType *type,
                      GPtrArray *list, GError **error)
{
    GPtrArray *found = ov_sql_read_by_id(store, sql, id, type, error);
    if (found) {
        g_ptr_array_extend_and_steal(list, found);
    }
    return found != NULL;
}

OvStudy *ov_sql_read_study(OvStore *store, long id, GError **error)
{
    g_autoptr(GPtrArray) found = ov_sql_read_by_id(
        store, "SELECT * FROM study WHERE study = iif(?1 < 0, (SELECT max(study) FROM study), ?1)",
        id, &ov_study_type, error);
    if (!found || (found->len == 0 && !fail_as_absent(store, id, error))) {
        return NULL;
    }
    g_autoptr(OvStudy) study = g_ptr_array_steal_index(found, 0);
    g_autoptr(GPtrArray) baseline = g_ptr_array_new_with_free_func(ov_trial_type.free);
    if (!read_list(store, "SELECT * FROM trial WHERE study = ? AND is_baseline", study->study,
                   &ov_trial_type, baseline, error) ||
        !read_list(store, "SELECT * FROM trial WHERE study = ? AND is_baseline = 0 ORDER BY id",
                   study->study, &ov_trial_type, study->trials, error) ||
        !read_list(store, "SELECT * FROM precedent WHERE study = ? ORDER BY rowid", study->study,
                   &ov_precedent_type, study->precedents, error)) {
        return NULL;
    }
    study->baseline = baseline->len > 0 ? g_ptr_array_steal_index(baseline, 0) : NULL;
    return g_steal_pointer(&study);
}

OvStudy *ov_store_load_study(OvStore *store, long id, GError **error)
{
    /* One transaction, for the study may still be running. */
    g_autoptr(OvStudy) study =
        ov_sql_execute(store, "BEGIN", error) ? ov_sql_read_study(store, id, error) : NULL;
    return ov_sql_end(store, study != NULL, error) ? g_steal_pointer(&study) : NULL;
}

OvStudy *ov_store_last_bench(OvStore *store, const OvMachine *machine, bool with_roofs)
{
    g_autoptr(sqlite3_stmt) query = ov_sql_prepare(
        store,
        "SELECT study FROM study WHERE command = 'bench'"
        "  AND json_extract(machine, '$.cpu') IS ?2 AND (json_extract(machine, '$.host') IS ?1"
        "    OR ?3 AND origin IS NULL AND json_array_length(jobs)"
        "      AND json_extract(machine, '$.hardware_threads') = ?4"
        "      AND json_extract(machine, '$.numa_nodes') = ?5)"
        "  AND iif(?3, instr(roofs, '\"flops\"') AND instr(roofs, '\"triad-memory\"'),"
        "          origin IS NULL) "
        "ORDER BY ?3 AND instr(warnings, '\"foreign_load\"'), started DESC, study DESC LIMIT 1",
        NULL);
    if (!query) {
        return NULL;
    }
    sqlite3_bind_text(query, 1, machine->host, -1, SQLITE_STATIC);
    sqlite3_bind_text(query, 2, machine->cpu, -1, SQLITE_STATIC);
    sqlite3_bind_int(query, 3, with_roofs);
    sqlite3_bind_int64(query, 4, machine->hardware_threads);
    sqlite3_bind_int64(query, 5, machine->numa_nodes);
    long id = sqlite3_step(query) == SQLITE_ROW ? sqlite3_column_int64(query, 0) : OV_UNKNOWN;
    sqlite3_reset(query);
    return id < 0 ? NULL : ov_store_load_study(store, id, NULL);
}

bool ov_store_forget(OvStore *store, const GArray *ids, GError **error)
{
    bool going = ov_sql_begin_writing(store, error);
    for (guint i = 0; going && i < ids->len; i++) {
        long id = g_array_index(ids, long, i);
        g_autofree char *sql = g_strdup_printf("DELETE FROM study WHERE study = %ld", id);
        going = ov_sql_execute(store, sql, error) &&
                (sqlite3_changes(store->db) > 0 || fail_as_absent(store, id, error));
    }
    return ov_sql_end(store, going, error);
}
