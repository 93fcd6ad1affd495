#include "profile/sampling/queue.h"

struct OvEventQueue {
    OvTally *tally;
    GArray *events;
    GStringChunk *paths;
    uint64_t settled_ns;
};

OvEventQueue *ov_event_queue_new(OvTally *tally)
{
    OvEventQueue *queue = g_new0(OvEventQueue, 1);
    queue->tally = tally;
    queue->events = g_array_new(FALSE, FALSE, sizeof(OvEvent));
    queue->paths = g_string_chunk_new(4096);
    return queue;
}

void ov_event_queue_free(OvEventQueue *queue)
{
    if (queue) {
        g_array_unref(queue->events);
        g_string_chunk_free(queue->paths);
        g_free(queue);
    }
}

void ov_event_queue_feed(OvEventQueue *queue, GByteArray *bytes)
{
    size_t used = 0;
    for (size_t size = 1; size > 0 && used < bytes->len; used += size) {
        OvEvent event;
        size = ov_event_decode(bytes->data + used, bytes->len - used, &event);
        if (event.path) {
            event.path = g_string_chunk_insert_const(queue->paths, event.path);
        }
        if (event.kind != OV_EVENT_NONE) {
            g_array_append_val(queue->events, event);
        }
    }
    g_byte_array_remove_range(bytes, 0, used);
}

static int by_time(const void *a, const void *b)
{
    const OvEvent *first = a;
    const OvEvent *second = b;
    return (first->time_ns > second->time_ns) - (first->time_ns < second->time_ns);
}

void ov_event_queue_end_round(OvEventQueue *queue)
{
    if (queue->events->len == 0) {
        return;
    }
    g_array_sort(queue->events, by_time);
    const OvEvent *events = (OvEvent *)queue->events->data;
    guint passed = 0;
    for (; passed < queue->events->len && events[passed].time_ns <= queue->settled_ns; passed++) {
        ov_tally_add(queue->tally, &events[passed]);
    }
    queue->settled_ns = MAX(queue->settled_ns, events[queue->events->len - 1].time_ns);
    g_array_remove_range(queue->events, 0, passed);
}
