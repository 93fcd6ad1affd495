/* An MPI program whose times are planted as sleeps.
 * Usage: ranks_planted EVEN_MS LAST_RANK_MS LAST_THREAD_MS
 * All threads sleep for the first time, those of the last rank also for the second, and the last
 * thread of each rank also for the third. Then the ranks meet. */
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int provided = 0;
    int rank = 0;
    int ranks = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (argc != 4) {
        MPI_Abort(MPI_COMM_WORLD, 3);
    }
    long sleep_ms = atol(argv[1]) + (rank == ranks - 1 ? atol(argv[2]) : 0);
#pragma omp parallel
    {
        int is_last = omp_get_thread_num() == omp_get_num_threads() - 1;
        usleep(1000 * (sleep_ms + (is_last ? atol(argv[3]) : 0)));
    }
    long part = 1000 + rank;
    long sum = 0;
    MPI_Allreduce(&part, &sum, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    printf("rank %d: sum = %ld\n", rank, sum);
    return MPI_Finalize();
}
