#include "probe/openmp/task_body.h"

#include "probe/openmp/journal.h"
#include "probe/openmp/team.h"

#include <stddef.h>

enum {
    STAND_IN_COUNT = 256,
};

static OvBody *bodies[STAND_IN_COUNT];

__attribute__((noinline)) static void run_task(void *data, unsigned index)
{
    bool was_waiting = ov_thread_begin_task(OV_VIA_GOMP);
    __atomic_load_n(&bodies[index], __ATOMIC_RELAXED)(data);
    if (was_waiting) {
        ov_thread_end_task(OV_VIA_GOMP);
    }
}

/* clang-format off */
#define SIXTEEN(X, high) \
    X(high##0) X(high##1) X(high##2) X(high##3) X(high##4) X(high##5) X(high##6) X(high##7) \
    X(high##8) X(high##9) X(high##a) X(high##b) X(high##c) X(high##d) X(high##e) X(high##f)
#define EACH_INDEX(X) \
    SIXTEEN(X, 0x0) SIXTEEN(X, 0x1) SIXTEEN(X, 0x2) SIXTEEN(X, 0x3) \
    SIXTEEN(X, 0x4) SIXTEEN(X, 0x5) SIXTEEN(X, 0x6) SIXTEEN(X, 0x7) \
    SIXTEEN(X, 0x8) SIXTEEN(X, 0x9) SIXTEEN(X, 0xa) SIXTEEN(X, 0xb) \
    SIXTEEN(X, 0xc) SIXTEEN(X, 0xd) SIXTEEN(X, 0xe) SIXTEEN(X, 0xf)
#define DEFINE_STAND_IN(index) static void stand_in_##index(void *data) { run_task(data, index); }
#define LIST_STAND_IN(index) stand_in_##index,

EACH_INDEX(DEFINE_STAND_IN)
static OvBody *const STAND_INS[STAND_IN_COUNT] = {EACH_INDEX(LIST_STAND_IN)};
/* clang-format on */

OvBody *ov_task_body_timed(OvBody *body)
{
    for (size_t tried = 0; tried < STAND_IN_COUNT; tried++) {
        size_t index = ((uintptr_t)body / 16 + tried) % STAND_IN_COUNT;
        OvBody *holder = __atomic_load_n(&bodies[index], __ATOMIC_RELAXED);
        if ((!holder && __atomic_compare_exchange_n(&bodies[index], &holder, body, false,
                                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED)) ||
            holder == body) {
            return STAND_INS[index];
        }
    }
    ov_journal_overflow();
    return body;
}
