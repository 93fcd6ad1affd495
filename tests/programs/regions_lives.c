/* Opens regions in the circumstance that its first argument names. */
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void work_for(long microseconds)
{
    if (microseconds > 0) {
        nanosleep(&(struct timespec){.tv_nsec = microseconds * 1000}, NULL);
    }
}

static void open_region(int threads, long microseconds)
{
#pragma omp parallel num_threads(threads) /* @plain */
    {
        work_for(microseconds);
#pragma omp barrier /* @barrier */
        work_for(microseconds);
    }
}

static void *open_regions(void *unused)
{
    for (int i = 0; i < 10; i++) {
        open_region(2, 1000);
    }
    return unused;
}

static void user_threads(void)
{
    for (int wave = 0; wave < 2; wave++) {
        pthread_t threads[3];
        for (int i = 0; i < 3; i++) {
            pthread_create(&threads[i], NULL, open_regions, NULL);
        }
        for (int i = 0; i < 3; i++) {
            pthread_join(threads[i], NULL);
        }
    }
}

static void nest(long count)
{
    omp_set_max_active_levels(2);
    for (long i = 0; i < count; i++) {
#pragma omp parallel num_threads(2) /* @outer */
        open_region(3, 100);
    }
}

static void fork_between_regions(void)
{
    open_region(1, 0); /* libgomp's worker threads would not survive the fork */
    pid_t child = fork();
    open_regions(NULL);
    waitpid(child, NULL, 0);
}

static void die_in_a_region(int signal_number)
{
#pragma omp parallel num_threads(2) /* @fatal */
    {
        work_for(1000);
#pragma omp barrier /* @passed */
#pragma omp master
        raise(signal_number);
    }
}

int main(int argc, char **argv)
{
    const char *mode = argv[1];
    long count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    if (strcmp(mode, "sizes") == 0) {
        const int sizes[] = {2, 200, 1, 7, 200, 2};
        for (int i = 0; i < 6; i++) {
            open_region(sizes[i], 1000);
        }
    } else if (strcmp(mode, "threads") == 0) {
        user_threads();
    } else if (strcmp(mode, "nest") == 0) {
        nest(count);
    } else if (strcmp(mode, "repeat") == 0) {
        for (long i = 0; i < count; i++) {
            open_region(2, 0);
        }
    } else if (strcmp(mode, "offload") == 0) {
#pragma omp target nowait
        work_for(0);
#pragma omp taskwait
        open_regions(NULL);
        work_for(50000);
    } else if (strcmp(mode, "fork") == 0) {
        fork_between_regions();
    } else if (strcmp(mode, "exec") == 0) {
        open_regions(NULL);
        execl(argv[0], argv[0], "repeat", "5", (char *)NULL);
    } else if (strcmp(mode, "die") == 0) {
        open_regions(NULL);
        die_in_a_region((int)count);
    }
    return 0;
}
