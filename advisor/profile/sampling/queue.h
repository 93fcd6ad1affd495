/* Puts the events of several rings in order of time, holding about two rounds of them. */
#pragma once

#include "profile/sampling/tally.h"

typedef struct OvEventQueue OvEventQueue;

OvEventQueue *ov_event_queue_new(OvTally *tally);
void ov_event_queue_free(OvEventQueue *queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvEventQueue, ov_event_queue_free)

/* Takes the whole records from the front of `bytes`. */
void ov_event_queue_feed(OvEventQueue *queue, GByteArray *bytes);

/* Call it each time all rings have been read. It passes on what is no newer than the previous
 * round, since nothing older can still turn up; so two calls in a row empty the queue. */
void ov_event_queue_end_round(OvEventQueue *queue);
