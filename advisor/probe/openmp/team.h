/* Times the threads of a parallel region. Knows nothing of any runtime: the GOMP wrappers and the
 * OMPT callbacks tell it what the calling thread does. Every function keeps errno. */
#pragma once

#include "probe/common.h"
#include "probe/openmp/format.h"

/* libomp offers both interfaces, and reports through OMPT what it was asked through GOMP. A region
 * listens only to the one that opened it, so nothing counts twice. */
typedef enum {
    OV_VIA_GOMP = 1,
    OV_VIA_OMPT,
} OvInterface;

typedef struct OvTeam OvTeam;

/* Before the fork. `runtime` is any address in the runtime. Returns NULL, which the other
 * functions accept, if the region is being opened through the other interface already. */
OvTeam *ov_team_open(const void *region, const void *runtime);

/* From each thread as it starts on the body. Only thread 0 need give the number of threads. */
void ov_team_enter(OvTeam *team, OvInterface via, unsigned thread, unsigned threads);

/* After the join, from the thread that opened it. */
void ov_team_close(OvTeam *team);

/* On reaching any barrier, the closing one included. */
void ov_thread_arrive(OvInterface via);

/* On leaving a barrier, other than the closing one, that the whole team reached. */
void ov_thread_pass(OvInterface via, const void *return_address, OvSiteKind kind);

/* On leaving a barrier early: it was cancelled, or turned out not to be one for this thread. */
void ov_thread_resume(OvInterface via);

void ov_thread_note_single(void);
void ov_thread_note_task(OvInterface via);

/* Around a task. If the thread was waiting at a barrier, the first returns true, and the time until
 * the second is work. */
bool ov_thread_begin_task(OvInterface via);
void ov_thread_end_task(OvInterface via);
