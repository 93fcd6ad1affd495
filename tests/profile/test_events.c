/* Records are spelled out word by word from perf_event_open(2), not made from our structs. */
#include "profile/sampling/queue.h"
#include "support/support.h"

#include <linux/perf_event.h>
#include <string.h>

#define PAIR(low, high) ((uint64_t)(high) << 32 | (low))
#define HEADER(type, misc, words) PAIR(type, (misc) | (words) * 8 << 16)
#define TRAILER(pid, tid, time) PAIR(pid, tid), time, 1, 7
#define PUT(bytes, ...)                                                                            \
    g_byte_array_append(bytes, (const guint8 *)(uint64_t[]){__VA_ARGS__},                          \
                        sizeof((uint64_t[]){__VA_ARGS__}))

static const uint64_t MS = 1000000;

static void put_sample(GByteArray *bytes, uint32_t pid, uint64_t time, uint64_t address)
{
    PUT(bytes, HEADER(PERF_RECORD_SAMPLE, 2, 7), 7, address, PAIR(pid, pid), time, 1, MS);
}

/* `path` has at most 7 characters. */
static void put_map(GByteArray *bytes, uint32_t pid, uint64_t time, const char *path)
{
    uint64_t word = 0;
    memcpy(&word, path, strlen(path) + 1);
    PUT(bytes, HEADER(PERF_RECORD_MMAP, 2, 10), PAIR(pid, pid), 0x5000, 0x1000, 0x200, word,
        TRAILER(pid, pid, time));
}

static void put_exec(GByteArray *bytes, uint32_t pid, uint64_t time)
{
    PUT(bytes, HEADER(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, 7), PAIR(pid, pid), 'a',
        TRAILER(pid, pid, time));
}

static void put_fork(GByteArray *bytes, uint32_t pid, uint32_t parent, uint64_t time)
{
    PUT(bytes, HEADER(PERF_RECORD_FORK, 0, 8), PAIR(pid, parent), PAIR(pid, parent), time,
        TRAILER(parent, parent, time));
}

static void put_switch(GByteArray *bytes, int misc, uint64_t time)
{
    PUT(bytes, HEADER(PERF_RECORD_SWITCH, misc, 5), TRAILER(10, 10, time));
}

static OvTally *tally_of(GByteArray *bytes)
{
    OvTally *tally = ov_tally_new();
    g_autoptr(OvEventQueue) queue = ov_event_queue_new(tally);
    ov_event_queue_feed(queue, bytes);
    ov_event_queue_end_round(queue);
    ov_event_queue_end_round(queue);
    return tally;
}

static long ms_at(const OvTally *tally, const char *path, uint64_t file_offset)
{
    double seconds = 0;
    GHashTableIter sites;
    g_hash_table_iter_init(&sites, tally->time_sites);
    for (const OvSampledSite *site; g_hash_table_iter_next(&sites, (void **)&site, NULL);) {
        if (g_str_equal(site->image->path, path) && site->file_offset == file_offset) {
            seconds += site->amount;
        }
    }
    return (long)(seconds * 1e3 + 0.5);
}

static void follows_mappings_through_fork_exec_and_reuse(G_GNUC_UNUSED void **state)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    put_exec(bytes, 10, 1);
    put_map(bytes, 10, 2, "/first");
    put_fork(bytes, 11, 10, 3);
    put_map(bytes, 10, 4, "/second");
    put_sample(bytes, 10, 5, 0x5010);
    put_sample(bytes, 11, 6, 0x5020);
    put_exec(bytes, 11, 7);
    put_sample(bytes, 11, 8, 0x5020);
    put_sample(bytes, 10, 9, 0x6000);
    g_autoptr(OvTally) tally = tally_of(bytes);
    assert_int_equal(ms_at(tally, "/second", 0x210), 1);
    assert_int_equal(ms_at(tally, "/first", 0x220), 1);
    assert_int_equal(ms_at(tally, "[unknown]", 0), 2);
    assert_true(((OvImage *)g_hash_table_lookup(tally->images, "/first"))->is_program);
    assert_false(((OvImage *)g_hash_table_lookup(tally->images, "/second"))->is_program);
}

static void tells_blocked_from_preempted_and_counts_losses(G_GNUC_UNUSED void **state)
{
    const int out = PERF_RECORD_MISC_SWITCH_OUT;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    put_switch(bytes, 0, 5 * MS);
    put_switch(bytes, out, 10 * MS);
    put_switch(bytes, 0, 40 * MS);
    put_switch(bytes, out | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT, 50 * MS);
    put_switch(bytes, 0, 57 * MS);
    PUT(bytes, HEADER(PERF_RECORD_LOST, 0, 7), 7, 42, TRAILER(10, 10, 60 * MS));
    g_autoptr(OvTally) tally = tally_of(bytes);
    const OvThread *thread = tally->threads->pdata[0];
    assert_float_equal(thread->blocked_s, 0.030, 1e-9);
    assert_float_equal(thread->preempted_s, 0.007, 1e-9);
    assert_int_equal(tally->lost_records, 42);
}

/* The mapping is written to the first ring just after that was read, and the sample to the second
 * just before. */
static void waits_a_round_for_older_records(G_GNUC_UNUSED void **state)
{
    g_autoptr(OvTally) tally = ov_tally_new();
    g_autoptr(OvEventQueue) queue = ov_event_queue_new(tally);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    put_sample(bytes, 10, 2, 0x5000);
    ov_event_queue_feed(queue, bytes);
    ov_event_queue_end_round(queue);
    put_map(bytes, 10, 1, "/late");
    ov_event_queue_feed(queue, bytes);
    ov_event_queue_end_round(queue);
    assert_int_equal(ms_at(tally, "/late", 0x200), 1);
}

static void any_split_of_a_long_stream_adds_up_to_the_same_few_sites(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(GByteArray) stream = g_byte_array_new();
    long expected[8] = {0};
    put_map(stream, 10, 1, "/code");
    for (int i = 0; i < 20000; i++) {
        int place = g_rand_int_range(random, 0, G_N_ELEMENTS(expected));
        expected[place]++;
        put_sample(stream, 10, 2 + i, 0x5000 + place);
    }
    g_autoptr(OvTally) tally = ov_tally_new();
    g_autoptr(OvEventQueue) queue = ov_event_queue_new(tally);
    g_autoptr(GByteArray) pending = g_byte_array_new();
    for (guint fed = 0; fed < stream->len;) {
        guint size = g_rand_int_range(random, 1, 200);
        size = MIN(size, stream->len - fed);
        ov_event_queue_feed(queue, g_byte_array_append(pending, stream->data + fed, size));
        ov_event_queue_end_round(queue);
        fed += size;
        assert_true(fed / 56 - tally->samples < 10);
    }
    ov_event_queue_end_round(queue);
    assert_int_equal(g_hash_table_size(tally->time_sites), G_N_ELEMENTS(expected));
    for (guint place = 0; place < G_N_ELEMENTS(expected); place++) {
        assert_int_equal(ms_at(tally, "/code", 0x200 + place), expected[place]);
    }
}

static void never_reads_beyond_a_damaged_record(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int round = 0; round < 5000; round++) {
        size_t size = g_rand_int_range(random, 8, 100);
        g_autofree uint8_t *bytes = g_malloc(size);
        for (size_t i = 0; i < size; i++) {
            bytes[i] = g_rand_int(random);
        }
        struct perf_event_header header = {g_rand_int_range(random, 1, 16), g_rand_int(random),
                                           g_rand_int_range(random, 0, 110)};
        memcpy(bytes, &header, sizeof header);
        OvEvent event;
        size_t used = ov_event_decode(bytes, size, &event);
        assert_true(used <= size);
        assert_int_equal(used == 0, header.size > size);
        assert_true(!event.path || (uint8_t *)strchr(event.path, '\0') < bytes + used);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_mappings_through_fork_exec_and_reuse),
        cmocka_unit_test(tells_blocked_from_preempted_and_counts_losses),
        cmocka_unit_test(waits_a_round_for_older_records),
        cmocka_unit_test(any_split_of_a_long_stream_adds_up_to_the_same_few_sites),
        cmocka_unit_test(never_reads_beyond_a_damaged_record),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
