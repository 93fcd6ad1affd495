/* Studies leaving a knowledge base, and entering one. */
#include "db/connection.h"

/* A report's JSON rounds its figures. */
static const double SAME_MOMENT_S = 0.001;

static GPtrArray *read_links(OvStore *store, OvStudy *study, GError **error)
{
    g_autoptr(GPtrArray) references = ov_study_references(study);
    g_autoptr(GString) sql =
        g_string_new("SELECT study AS id, uid FROM study WHERE study != ? AND study IN (0");
    for (guint i = 0; i < references->len; i++) {
        g_string_append_printf(sql, ", %ld", *(long *)references->pdata[i]);
    }
    g_string_append(sql, ") ORDER BY study");
    return ov_sql_read_by_id(store, sql->str, study->study, &ov_link_type, error);
}

static OvParcel *read_parcel(OvStore *store, long id, GError **error)
{
    g_autoptr(OvParcel) parcel = ov_parcel_new();
    parcel->study = ov_sql_read_study(store, id, error);
    g_autoptr(GPtrArray) runs =
        parcel->study ? ov_sql_read_by_id(store, "SELECT * FROM run WHERE study = ? ORDER BY rowid",
                                          parcel->study->study, &ov_run_type, error)
                      : NULL;
    GPtrArray *links = runs ? read_links(store, parcel->study, error) : NULL;
    if (!links) {
        return NULL;
    }
    g_ptr_array_extend_and_steal(parcel->runs, g_steal_pointer(&runs));
    g_ptr_array_extend_and_steal(parcel->links, links);
    return g_steal_pointer(&parcel);
}

OvParcel *ov_store_pack(OvStore *store, long id, GError **error)
{
    g_autoptr(
        OvParcel) parcel = ov_sql_execute(store, "BEGIN", error) ? read_parcel(store, id, error) : NULL;
    return ov_sql_end(store, parcel != NULL, error) ? g_steal_pointer(&parcel) : NULL;
}

/* The first column of the first row; OV_UNKNOWN if there is none. */
static bool look_up(OvStore *store, const char *sql, const char *uid, long *number, GError **error)
{
    g_autoptr(sqlite3_stmt) query = ov_sql_prepare(store, sql, error);
    if (!query) {
        return false;
    }
    sqlite3_bind_text(query, 1, uid, -1, SQLITE_STATIC);
    int step = sqlite3_step(query);
    *number = step == SQLITE_ROW ? sqlite3_column_int64(query, 0) : OV_UNKNOWN;
    return step == SQLITE_ROW || step == SQLITE_DONE || ov_sql_fail(store, error);
}

static bool find_id(OvStore *store, const char *uid, long *id, GError **error)
{
    return look_up(store, "SELECT study FROM study WHERE uid = ?", uid, id, error);
}

/* Above 0 if `a` is a later state of the study than `b`. A continued bench starts anew. */
static int compare_progress(const OvStudy *a, const OvStudy *b)
{
    int order = (a->state == OV_STATE_COMPLETE) - (b->state == OV_STATE_COMPLETE);
    if (order != 0 || a->state == OV_STATE_COMPLETE) {
        return order;
    }
    order = g_strcmp0(a->started, b->started);
    order = order ? order : (a->state != OV_STATE_RUNNING) - (b->state != OV_STATE_RUNNING);
    return order ? order
                 : (a->seconds > b->seconds + SAME_MOMENT_S) -
                       (b->seconds > a->seconds + SAME_MOMENT_S);
}

/* An export also improves on the same study's report, which has no runs. */
static bool judge_arrival(OvStore *store, const OvParcel *parcel, OvArrival *arrival,
                          GError **error)
{
    long runs = 0;
    g_autoptr(GPtrArray) found = ov_sql_read_by_id(
        store, "SELECT mode, state, started, seconds, origin FROM study WHERE study = ?",
        arrival->study, &ov_study_type, error);
    if (!found || !look_up(store, "SELECT count(*) FROM run JOIN study USING (study) WHERE uid = ?",
                           arrival->uid, &runs, error)) {
        return false;
    }
    const OvStudy *stored = found->pdata[0];
    int order = compare_progress(parcel->study, stored);
    bool adds_runs = order == 0 && ov_study_is_imported(stored) && parcel->runs->len > runs;
    arrival->outcome = order > 0 || adds_runs ? OV_ARRIVAL_UPDATED : OV_ARRIVAL_KNOWN;
    return true;
}

/* A new study gets its id and no more, since those that it names may come after it. */
static bool reserve_id(OvStore *store, const OvParcel *parcel, OvArrival *arrival, GError **error)
{
    arrival->uid = g_strdup(parcel->study->uid);
    arrival->program = g_strdup(parcel->study->program->name);
    arrival->file = parcel->study->origin ? g_strdup(parcel->study->origin->file) : NULL;
    if (!find_id(store, arrival->uid, &arrival->study, error)) {
        return false;
    }
    arrival->outcome = arrival->study < 0 ? OV_ARRIVAL_ADDED : OV_ARRIVAL_KNOWN;
    return arrival->study >= 0 ||
           look_up(store,
                   "INSERT INTO study (uid, mode, command, state, started, version)"
                   " VALUES (?, '', '', '', '', '') RETURNING study",
                   arrival->uid, &arrival->study, error);
}

/* Turns the sender's ids into ours. That of a study which is not here becomes unknown. */
static bool relink(OvStore *store, OvParcel *parcel, long id, GError **error)
{
    long former_id = parcel->study->study;
    g_autoptr(GPtrArray) references = ov_study_references(parcel->study);
    for (guint i = 0; i < references->len; i++) {
        long *reference = references->pdata[i];
        const char *uid = NULL;
        for (guint k = 0; k < parcel->links->len; k++) {
            const OvLink *link = parcel->links->pdata[k];
            uid = link->id == *reference ? link->uid : uid;
        }
        *reference = *reference == former_id ? id : OV_UNKNOWN;
        if (uid && *reference < 0 && !find_id(store, uid, reference, error)) {
            return false;
        }
    }
    parcel->study->study = id;
    return true;
}

static bool unpack(OvStore *store, OvParcel *parcel, long id, GError **error)
{
    g_autofree char *clear = g_strdup_printf(
        "DELETE FROM trial WHERE study = %ld; DELETE FROM run WHERE study = %ld AND %u > 0", id, id,
        parcel->runs->len);
    bool going = relink(store, parcel, id, error) && ov_sql_execute(store, clear, error);
    for (guint i = 0; going && i < parcel->runs->len; i++) {
        going = ov_store_add_run(store, id, parcel->runs->pdata[i], error);
    }
    return going && ov_sql_write_study(store, parcel->study, &id, error);
}

GPtrArray *ov_store_import(OvStore *store, const GPtrArray *parcels, GError **error)
{
    g_autoptr(GPtrArray) arrivals = g_ptr_array_new_with_free_func(ov_arrival_type.free);
    bool going = ov_sql_begin_writing(store, error);
    for (guint i = 0; going && i < parcels->len; i++) {
        g_ptr_array_add(arrivals, ov_arrival_new());
        going = reserve_id(store, parcels->pdata[i], arrivals->pdata[i], error);
    }
    for (guint i = 0; going && i < parcels->len; i++) {
        OvParcel *parcel = parcels->pdata[i];
        OvArrival *arrival = arrivals->pdata[i];
        going =
            (arrival->outcome == OV_ARRIVAL_ADDED ||
             judge_arrival(store, parcel, arrival, error)) &&
            (arrival->outcome == OV_ARRIVAL_KNOWN || unpack(store, parcel, arrival->study, error));
    }
    return ov_sql_end(store, going, error) ? g_steal_pointer(&arrivals) : NULL;
}
