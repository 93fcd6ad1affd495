/* A timing column among results, and a report whose name holds the time and the process id. */
#include <omp.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

int main(void)
{
    char stamp[64];
    char name[128];
    time_t now = time(NULL);
    strftime(stamp, sizeof stamp, "%Y:%m:%d-%H:%M:%S", localtime(&now));
    snprintf(name, sizeof name, "report.%s.%d.yaml", stamp, (int)getpid());
    printf("%.24s: Starting\n#  Loop   Time(fs)     Total Energy   (us/atom)   # Atoms\n",
           ctime(&now));
    double energy = -1;
    double start_s = omp_get_wtime();
    for (int step = 0; step <= 40; step += 10) {
#pragma omp parallel for reduction(+ : energy)
        for (int atom = 1; atom <= 6000; atom++) {
            energy -= 1e-3 / (atom + step);
        }
        double atom_us = step == 0 ? 0 : (omp_get_wtime() - start_s) * 1e6 / 6000;
        printf("%7d %10.2f %16.12f %11.4f %9d\n", step, step * 0.5, energy, atom_us, 6000);
    }
#ifdef BROKEN
    energy *= 1.0001;
#endif
    FILE *report = fopen(name, "w");
    if (!report) {
        return 1;
    }
    fprintf(report, "Build:\n  compiler version: '%s'\nFinal energy: %.12f\n", __VERSION__, energy);
    fprintf(report, "Performance:\n  Timer: loop\n    CallCount: 5\n    Total: %.2f\n",
            omp_get_wtime() - start_s);
    return fclose(report);
}
