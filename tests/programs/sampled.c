/* Spends known amounts of CPU time in known places. Each argument is one step; see main. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    CELLS = 512,
    PAGES = 4000,
};

static _Thread_local double cells[CELLS];
static volatile double sink;

static double cpu_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

__attribute__((noinline)) void heavy(double seconds)
{
    double *values = cells;
    double end_s = cpu_s() + seconds;
    while (cpu_s() < end_s) {
        for (int sweep = 0; sweep < 2000; sweep++) {
            for (int i = 0; i < CELLS; i++) { /* the hot loop */
                values[i] = values[i] * 0.5 + 1;
            }
            sink = values[sweep % CELLS];
        }
    }
}

__attribute__((noinline)) static void light(double seconds)
{
    double end_s = cpu_s() + seconds;
    while (cpu_s() < end_s) {
        for (int i = 0; i < 200000; i++) {
            sink = sink * 0.5 + 1;
        }
    }
}

static void *work(void *unused)
{
    heavy(0.15);
    return unused;
}

static void run_threads(void)
{
    pthread_t worker;
    pthread_create(&worker, NULL, work, NULL);
    heavy(0.3);
    light(0.15);
    pthread_join(worker, NULL);
}

static void run_child(void)
{
    if (fork() == 0) {
        light(0.15);
        _exit(0);
    }
    wait(NULL);
}

static void run_library(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    void (*its_heavy)(double) = (void (*)(double))dlsym(library, "heavy");
    its_heavy(0.15);
    dlclose(library);
}

static void run_kernel(void)
{
    static char block[1 << 20];
    int zero = open("/dev/zero", O_RDONLY);
    for (double end_s = cpu_s() + 0.3; zero >= 0 && cpu_s() < end_s;) {
        sink = (double)read(zero, block, sizeof block);
    }
}

__attribute__((noinline)) static void touch_pages(void)
{
    long page = sysconf(_SC_PAGESIZE);
    char *memory =
        mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, PAGES * page, MADV_NOHUGEPAGE);
    for (long i = 0; i < PAGES; i++) {
        memory[i * page] = 1;
    }
    for (double end_s = cpu_s() + 0.15; cpu_s() < end_s;) {
        for (int i = 0; i < 200000; i++) {
            sink = sink + 1;
        }
    }
}

/* With no descriptor left, every system call of a sampler in this process fails. */
static int keeps_errno(void)
{
    while (dup(0) >= 0) {
    }
    errno = EDOM;
    light(0.05);
    return *(volatile int *)&errno == EDOM;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "heavy") == 0) {
            heavy(0.15);
        } else if (strcmp(argv[i], "threads") == 0) {
            run_threads();
        } else if (strcmp(argv[i], "fork") == 0) {
            run_child();
        } else if (strcmp(argv[i], "kernel") == 0) {
            run_kernel();
        } else if (strcmp(argv[i], "pages") == 0) {
            touch_pages();
        } else if (strcmp(argv[i], "sleep") == 0) {
            usleep(300000);
        } else if (strcmp(argv[i], "crash") == 0) {
            raise(SIGSEGV);
        } else if (strcmp(argv[i], "errno") == 0) {
            return keeps_errno() ? 0 : 1;
        } else if (strcmp(argv[i], "exec") == 0) {
            execv(argv[i + 1], argv + i + 1);
        } else {
            run_library(argv[i]);
        }
    }
    return 0;
}
