! Reads its time step from a file and writes a log, in which "time" is simulated and
! "Wall clock" is not.
program simulated_time
    use omp_lib
    implicit none
    integer :: step, unit
    double precision :: time, timestep, start

    open (newunit=unit, file='clock.in', status='old')
    read (unit, *) timestep
    close (unit)
    open (newunit=unit, file='clock.out')
    start = omp_get_wtime()
    time = 0
    do step = 1, 3
        time = time + timestep
        write (unit, '(a, i4, a, f7.3, a, es9.2)') 'Step', step, ' time', time, ' timestep', timestep
        write (unit, *) 'Wall clock', omp_get_wtime() - start
    end do
    write (unit, '(a, d14.6)') 'Kinetic energy', 0.5d0*exp(-300d0)
    close (unit)
end program simulated_time
