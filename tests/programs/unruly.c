/* Built with -DFAULTY, it commits the fault that $FAULT names. Otherwise it sleeps, so that the
 * faulty build is the faster one. $NOTES is a directory that outlasts a run. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static char block[1 << 16];

static FILE *open_in(const char *variable, const char *name, const char *mode)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", getenv(variable), name);
    FILE *file = fopen(path, mode);
    if (!file) {
        exit(9);
    }
    return file;
}

static long count_this_run(void)
{
    FILE *runs = open_in("NOTES", "runs", "a");
    fputc('.', runs);
    long count = ftell(runs);
    fclose(runs);
    return count;
}

static void hang(void)
{
    signal(SIGTERM, SIG_IGN);
    for (;;) {
        pause();
    }
}

static void fill_disk(void)
{
    int fd = creat("dump", 0600);
    while (fd >= 0 && write(fd, block, sizeof block) > 0) {
    }
}

/* Takes real pages until it gets no more. Its own limit keeps the computer safe. */
static void use_up_memory(void)
{
    if (setrlimit(RLIMIT_AS, &(struct rlimit){128 << 20, 128 << 20}) != 0) {
        exit(9);
    }
    for (char *last = NULL, *next; (next = malloc(sizeof block)); last = next) {
        memset(next, 1, sizeof block);
        *(char *volatile *)next = last;
    }
}

static void commit(const char *fault)
{
    long run = strchr(fault, '@') ? count_this_run() : 0;
    if (run > 0 && run == strtol(strchr(fault, '@') + 1, NULL, 10)) {
        puts("sum 4712");
        raise(strstr(fault, "crash") ? SIGSEGV : SIGCHLD);
    } else if (strcmp(fault, "hang") == 0) {
        hang();
    } else if (strcmp(fault, "detach") == 0) {
        fclose(open_in("TMPDIR", "left-behind", "wx"));
        if (fork() == 0) {
            setsid();
            hang();
        }
    } else if (strcmp(fault, "flood") == 0) {
        lseek(STDOUT_FILENO, 3L << 30, SEEK_SET); /* a hole takes no room */
        puts("more");
        fflush(stdout);
        hang();
    } else if (strcmp(fault, "huge-file") == 0) {
        exit(ftruncate(creat("dump", 0600), 1L << 40));
    } else if (strcmp(fault, "binary") == 0) {
        fwrite("\0\1\xff\xfe\033[2J", 1, 8, stdout);
    } else if (strcmp(fault, "read") == 0) {
        printf("read %zu bytes\n", fread(block, 1, sizeof block, stdin));
    } else if (strcmp(fault, "fill") == 0) {
        fill_disk();
    } else if (strcmp(fault, "memory") == 0) {
        use_up_memory();
        *(volatile char *)malloc(sizeof block) = 1; /* unchecked, as it usually is */
    } else if (strcmp(fault, "memory-killed") == 0) {
        use_up_memory();
        raise(SIGKILL); /* as the kernel would, without the limit */
    }
}

int main(void)
{
    const char *fault = getenv("FAULT");
#ifndef FAULTY
    fault = NULL;
#endif
    if (fault) {
        commit(fault);
    } else {
        usleep(30000);
    }
    puts("sum 4711");
    return 0;
}
