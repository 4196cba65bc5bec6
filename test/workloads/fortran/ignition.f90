! Ignition of a chain-branching fuel in many well-stirred cells, by Runge-Kutta substeps.
! Each cell keeps its stages in local fixed-size arrays and takes its own number of
! substeps, with an error stop if it needs too many; the heat release is a sum.
module kinetics
  use, intrinsic :: iso_fortran_env, only: dp => real64, int64
  implicit none
  integer, parameter :: fuel = 1, radical = 2, burnt = 3, temp = 4, nvar = 4

  type :: reaction
    real(dp) :: prefactor, activation, heat
  end type reaction

  ! Initiation, branching and termination.
  type(reaction) :: mechanism(3)
contains
  pure subroutine rates(y, dydt)
    real(dp), intent(in) :: y(nvar)
    real(dp), intent(out) :: dydt(nvar)
    real(dp) :: w(3)

    w = mechanism%prefactor*exp(-mechanism%activation/y(temp))
    w = w*[y(fuel), y(fuel)*y(radical), y(radical)]
    dydt(fuel) = -w(1) - w(2)
    dydt(radical) = w(1) + w(2) - w(3)
    dydt(burnt) = w(3)
    dydt(temp) = dot_product(mechanism%heat, w)
  end subroutine rates

  subroutine burn_cell(y, interval)
    real(dp), intent(inout) :: y(nvar)
    real(dp), intent(in) :: interval
    real(dp) :: k(nvar, 4), trial(nvar), left, h
    integer :: substep

    left = interval
    do substep = 1, 10000
      call rates(y, k(:, 1))
      h = min(left, 0.01_dp/(0.5_dp + maxval(abs(k(:, 1)))))
      trial = y + h/2*k(:, 1)
      call rates(trial, k(:, 2))
      trial = y + h/2*k(:, 2)
      call rates(trial, k(:, 3))
      trial = y + h*k(:, 3)
      call rates(trial, k(:, 4))
      y = y + h/6*(k(:, 1) + 2*k(:, 2) + 2*k(:, 3) + k(:, 4))
      left = left - h
      if (left <= 0) return
    end do
    error stop 'kinetics: too many substeps'
  end subroutine burn_cell

  subroutine burn(state, interval, release)
    real(dp), contiguous, intent(inout) :: state(:, :)
    real(dp), intent(in) :: interval
    real(dp), intent(out) :: release
    real(dp) :: before
    integer :: cell

    release = 0
    !$omp parallel do private(before) reduction(+:release)
    do cell = 1, size(state, 2)
      before = state(temp, cell)
      call burn_cell(state(:, cell), interval)
      release = release + (state(temp, cell) - before)
    end do
  end subroutine burn

  function hash(values) result(h)
    real(dp), intent(in) :: values(:, :)
    integer(int64) :: h
    integer :: i, j

    h = 0
    do j = 1, size(values, 2)
      do i = 1, size(values, 1)
        h = ieor(ishftc(h, 7), transfer(values(i, j), h))
        h = ieor(h, ishft(h, -17))
      end do
    end do
  end function hash
end module kinetics

program ignition
  use kinetics
  implicit none
  real(dp), allocatable :: state(:, :)
  real(dp) :: release(20)
  character(len=32) :: argument
  real(dp) :: scale
  integer :: status, cell, step

  scale = 1
  if (command_argument_count() > 0) then
    call get_command_argument(1, argument)
    read (argument, *, iostat=status) scale
    if (status /= 0 .or. .not. scale > 0) error stop 'the size factor must be positive'
  end if
  mechanism = [reaction(20, 8, 0), reaction(200, 4, 0.1_dp), reaction(3, 0.5_dp, 1.5_dp)]
  allocate (state(nvar, 2 + int(16000*scale)))
  do cell = 1, size(state, 2)
    state(:, cell) = [0.8_dp + 0.2_dp*sin(0.7_dp*cell), 0.0_dp, 0.0_dp, 1 + 0.2_dp*cos(0.13_dp*cell)]
  end do

  do step = 1, size(release)
    call burn(state, 0.2_dp, release(step))
  end do
  print '(a, i0, a, es24.16)', 'peak at step ', maxloc(release, 1), ' heat', sum(release)
  print '(a, z16.16)', 'hash ', hash(state)
end program ignition
