! A hump of water spreading in a periodic basin: shallow-water equations, Lax-Friedrichs scheme.
! The fields are allocatable components of a derived type, the fluxes are whole-array
! expressions, and the update works on array sections of assumed-shape dummies.
module basin
  use, intrinsic :: iso_fortran_env, only: dp => real64, int64
  implicit none
  real(dp), parameter :: gravity = 9.81_dp

  type :: flow
    real(dp), allocatable :: h(:, :), hu(:, :), hv(:, :)
  end type flow
contains
  subroutine fill_halo(q)
    real(dp), intent(inout) :: q(0:, 0:)
    integer :: n

    n = size(q, 1) - 2
    q(0, 1:n) = q(n, 1:n)
    q(n + 1, 1:n) = q(1, 1:n)
    q(:, 0) = q(:, n)
    q(:, n + 1) = q(:, 1)
  end subroutine fill_halo

  subroutine momentum_fluxes(h, hu, hv, fxx, fxy, fyy)
    real(dp), intent(in) :: h(:, :), hu(:, :), hv(:, :)
    real(dp), intent(out) :: fxx(:, :), fxy(:, :), fyy(:, :)

    !$omp parallel workshare
    fxx = hu**2/h + gravity/2*h**2
    fxy = hu*hv/h
    fyy = hv**2/h + gravity/2*h**2
    !$omp end parallel workshare
  end subroutine momentum_fluxes

  subroutine update(q, fx, fy, ratio, next)
    real(dp), intent(in) :: q(0:, 0:), fx(0:, 0:), fy(0:, 0:), ratio
    real(dp), intent(out) :: next(0:, 0:)
    integer :: j, n

    n = size(q, 1) - 2
    !$omp parallel do
    do j = 1, n
      next(1:n, j) = (q(0:n - 1, j) + q(2:n + 1, j) + q(1:n, j - 1) + q(1:n, j + 1))/4 &
                     - ratio/2*(fx(2:n + 1, j) - fx(0:n - 1, j) + fy(1:n, j + 1) - fy(1:n, j - 1))
    end do
    call fill_halo(next)
  end subroutine update

  subroutine advance(old, new, fxx, fxy, fyy, ratio)
    type(flow), intent(in) :: old
    type(flow), intent(inout) :: new
    real(dp), intent(out) :: fxx(:, :), fxy(:, :), fyy(:, :)
    real(dp), intent(in) :: ratio

    call momentum_fluxes(old%h, old%hu, old%hv, fxx, fxy, fyy)
    call update(old%h, old%hu, old%hv, ratio, new%h)
    call update(old%hu, fxx, fxy, ratio, new%hu)
    call update(old%hv, fxy, fyy, ratio, new%hv)
  end subroutine advance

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
end module basin

program shallow_water
  use basin
  implicit none
  type(flow) :: a, b
  real(dp), allocatable :: fxx(:, :), fxy(:, :), fyy(:, :)
  character(len=32) :: argument
  real(dp) :: scale
  integer :: status, n, i, j, step

  scale = 1
  if (command_argument_count() > 0) then
    call get_command_argument(1, argument)
    read (argument, *, iostat=status) scale
    if (status /= 0 .or. .not. scale > 0) error stop 'the size factor must be positive'
  end if
  n = 4 + int(300*sqrt(scale))
  allocate (a%h(0:n + 1, 0:n + 1), source=0.0_dp)
  allocate (a%hu, source=a%h)
  allocate (a%hv, source=a%h)
  allocate (fxx(0:n + 1, 0:n + 1), fxy(0:n + 1, 0:n + 1), fyy(0:n + 1, 0:n + 1))
  do j = 1, n
    do i = 1, n
      a%h(i, j) = 1 + 0.4_dp*exp(-60*((real(i, dp)/n - 0.4_dp)**2 + (real(j, dp)/n - 0.5_dp)**2))
    end do
  end do
  call fill_halo(a%h)
  b = a

  do step = 1, 600
    call advance(a, b, fxx, fxy, fyy, 0.1_dp)
    call advance(b, a, fxx, fxy, fyy, 0.1_dp)
  end do
  if (minval(a%h) <= 0) error stop 'the basin ran dry'
  print '(a, es24.16, a, z16.16)', 'volume', sum(a%h(1:n, 1:n)), ' hash ', hash(a%h)
end program shallow_water
