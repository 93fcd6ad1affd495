#include "support/stored.h"

#include "base/files.h"

#include <sqlite3.h>

bool restore_database(const char *path, int version)
{
    g_autofree char *script =
        g_strdup_printf(OV_SOURCE_DIR "/tests/db/stored/schema%d.sql", version);
    g_autofree char *sql = NULL;
    if (!g_file_get_contents(script, &sql, NULL, NULL)) {
        return false;
    }
    sqlite3 *db = NULL;
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
    return true;
}

OvStudy *made_up_study(const char *name, const char *started, double seconds)
{
    OvStudy *study = ov_study_start("advise");
    set_text(&study->started, started);
    study->state = OV_STATE_COMPLETE;
    study->seconds = 10;
    study->program = ov_workload_new();
    study->program->name = g_strdup(name);
    study->program->directory = g_strdup("/home/user/sum");
    study->program->source_hash = g_strdup("first");
    ov_words_add(&study->program->sources, name);
    study->machine = ov_machine_new();
    study->machine->host = g_strdup("node1");
    study->machine->cpu = g_strdup("AMD EPYC 9654");
    OvCompilerUsed *used = ov_compiler_used_new();
    *used = (OvCompilerUsed){g_strdup("cc"), g_strdup("gcc"), g_strdup("12.2.0")};
    g_ptr_array_add(study->compilers, used);
    OvTrial *baseline = study->baseline = ov_trial_new();
    baseline->id = 0;
    baseline->label = g_strdup("cc -O2");
    baseline->seconds = seconds;
    baseline->variant = ov_variant_new();
    baseline->variant->compiler = g_strdup("cc");
    baseline->variant->threads = 4;
    ov_words_add(&baseline->variant->flags, "-O2");
    return study;
}

void save_with_runs(const char *database, OvStudy *study)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(OvStore) store = ov_store_open(database, true, &error);
    assert_no_error(error);
    assert_true(ov_store_save_study(store, study, NULL));
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(ov_run_type.free);
    for (long round = 0; round < 5; round++) {
        OvRun *run = ov_run_new();
        run->trial = study->baseline->id;
        run->round = round;
        run->purpose = OV_PURPOSE_CONFIRM;
        run->seconds = study->baseline->seconds * (0.96 + 0.02 * (double)round);
        g_ptr_array_add(runs, run);
    }
    assert_true(ov_store_add_runs(store, study->study, runs, NULL));
    assert_true(ov_store_save_study(store, study, NULL));
}

void set_text(char **member, const char *text)
{
    g_free(*member);
    *member = g_strdup(text);
}

char *file_digest(const char *path)
{
    char *digest = ov_file_digest(path, G_CHECKSUM_SHA256, NULL);
    assert_non_null(digest);
    return digest;
}
