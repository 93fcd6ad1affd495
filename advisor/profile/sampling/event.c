#include "profile/sampling/event.h"

#include "probe/samples.h"

#include <stdbool.h>
#include <string.h>

typedef struct {
    const uint8_t *bytes;
    size_t size;
} Body;

static bool take(Body *body, void *out, size_t size)
{
    if (body->size < size) {
        return false;
    }
    memcpy(out, body->bytes, size);
    *body = (Body){body->bytes + size, body->size - size};
    return true;
}

static void set_origin(OvEvent *event, const OvWireOrigin *origin)
{
    event->pid = origin->pid;
    event->tid = origin->tid;
    event->time_ns = origin->time_ns;
    event->cpu = origin->cpu;
}

static OvEventKind decode_sample(Body body, OvEvent *event)
{
    OvWireSample sample;
    if (!take(&body, &sample, sizeof sample)) {
        return OV_EVENT_NONE;
    }
    set_origin(event, &sample.origin);
    event->stream = sample.stream;
    event->address = sample.address;
    event->amount = sample.period;
    return OV_EVENT_SAMPLE;
}

static OvEventKind decode_map(Body body, OvEvent *event)
{
    OvWireMap map;
    if (!take(&body, &map, sizeof map) || !memchr(body.bytes, '\0', body.size)) {
        return OV_EVENT_NONE;
    }
    event->address = map.address;
    event->amount = map.length;
    event->file_offset = map.file_offset;
    event->path = (const char *)body.bytes;
    return OV_EVENT_MAP;
}

static OvEventKind decode_task(Body body, OvEventKind kind, OvEvent *event)
{
    OvWireTask task;
    if (!take(&body, &task, sizeof task)) {
        return OV_EVENT_NONE;
    }
    /* The trailer of a fork names the parent. */
    event->pid = task.pid;
    event->tid = task.tid;
    event->parent_pid = task.parent_pid;
    return kind;
}

static OvEventKind decode_lost(Body body, OvEvent *event)
{
    OvWireLost lost;
    if (!take(&body, &lost, sizeof lost) || lost.count > UINT32_MAX) {
        return OV_EVENT_NONE;
    }
    event->amount = lost.count;
    return OV_EVENT_LOST;
}

static OvEventKind decode_sideband(const struct perf_event_header *header, Body body,
                                   OvEvent *event)
{
    OvWireTrailer trailer;
    if (body.size < sizeof trailer) {
        return OV_EVENT_NONE;
    }
    body.size -= sizeof trailer;
    memcpy(&trailer, body.bytes + body.size, sizeof trailer);
    set_origin(event, &trailer.origin);
    switch (header->type) {
    case PERF_RECORD_MMAP:
        return decode_map(body, event);
    case PERF_RECORD_COMM:
        return header->misc & PERF_RECORD_MISC_COMM_EXEC ? OV_EVENT_EXEC : OV_EVENT_NONE;
    case PERF_RECORD_FORK:
        return decode_task(body, OV_EVENT_START, event);
    case PERF_RECORD_EXIT:
        return decode_task(body, OV_EVENT_END, event);
    case PERF_RECORD_LOST:
        return decode_lost(body, event);
    case PERF_RECORD_SWITCH:
        if (!(header->misc & PERF_RECORD_MISC_SWITCH_OUT)) {
            return OV_EVENT_RESUME;
        }
        return header->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? OV_EVENT_PREEMPT
                                                                  : OV_EVENT_BLOCK;
    default:
        return OV_EVENT_NONE;
    }
}

size_t ov_event_decode(const uint8_t *bytes, size_t size, OvEvent *event)
{
    *event = (OvEvent){0};
    Body body = {bytes, size};
    struct perf_event_header header;
    if (!take(&body, &header, sizeof header) || header.size > size) {
        return 0;
    }
    if (header.size < sizeof header) {
        return size;
    }
    body.size = header.size - sizeof header;
    event->kind = header.type == PERF_RECORD_SAMPLE ? decode_sample(body, event)
                                                    : decode_sideband(&header, body, event);
    return header.size;
}
