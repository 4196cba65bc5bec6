! Heat conduction with freezing in the soil columns of a land-surface model.
! Every column builds and solves its tridiagonal system in the same allocatable module
! work arrays, so the columns appear to depend on each other.
module soil
  use, intrinsic :: iso_fortran_env, only: dp => real64, int64
  implicit none
  integer, parameter :: levels = 48
  real(dp), allocatable :: dz(:), lower(:), diag(:), upper(:), conductivity(:)
  !$omp threadprivate(lower, diag, upper, conductivity)
contains
  subroutine init_soil()
    integer :: k

    dz = [(0.02_dp*1.06_dp**k, k=1, levels)]
    !$omp parallel
    allocate (lower(levels), diag(levels), upper(levels), conductivity(levels))
    !$omp end parallel
  end subroutine init_soil

  ! Replaces the right-hand side x by the solution; diag is destroyed.
  subroutine solve_tridiagonal(x)
    real(dp), intent(inout) :: x(:)
    real(dp) :: factor
    integer :: k

    do k = 2, levels
      if (diag(k - 1) <= 0) error stop 'soil: the matrix is not positive definite'
      factor = lower(k)/diag(k - 1)
      diag(k) = diag(k) - factor*upper(k - 1)
      x(k) = x(k) - factor*x(k - 1)
    end do
    x(levels) = x(levels)/diag(levels)
    do k = levels - 1, 1, -1
      x(k) = (x(k) - upper(k)*x(k + 1))/diag(k)
    end do
  end subroutine solve_tridiagonal

  subroutine step_soil(t, moisture, air, dt)
    real(dp), intent(inout) :: t(:, :)
    real(dp), intent(in) :: moisture(:), air, dt
    real(dp), parameter :: exchange = 12
    integer :: col

    !$omp parallel do
    do col = 1, size(t, 2)
      conductivity(:) = 0.3_dp + moisture(col)*(3.5_dp - t(:, col)/sqrt(1 + t(:, col)**2))
      ! The heat capacity includes the latent heat released near the freezing point.
      diag(:) = dz/dt*(1.5e6_dp + moisture(col)*(3e6_dp + 1e8_dp/(1 + t(:, col)**2)**2))
      t(:, col) = diag*t(:, col)
      upper(:levels - 1) = -(conductivity(:levels - 1) + conductivity(2:))/(dz(:levels - 1) + dz(2:))
      upper(levels) = 0
      lower(1) = -exchange
      lower(2:) = upper(:levels - 1)
      diag(:) = diag - lower - upper
      t(1, col) = t(1, col) + exchange*air
      call solve_tridiagonal(t(:, col))
    end do
  end subroutine step_soil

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
end module soil

program soil_columns
  use soil
  implicit none
  real(dp), allocatable :: t(:, :), moisture(:)
  character(len=32) :: argument
  real(dp) :: scale
  integer :: status, columns, col, hour

  scale = 1
  if (command_argument_count() > 0) then
    call get_command_argument(1, argument)
    read (argument, *, iostat=status) scale
    if (status /= 0 .or. .not. scale > 0) error stop 'the size factor must be positive'
  end if
  columns = 2 + int(3000*scale)
  call init_soil()
  allocate (t(levels, columns), moisture(columns))
  do col = 1, columns
    moisture(col) = 0.25_dp + 0.15_dp*sin(0.37_dp*col)
    t(:, col) = 3 + 4*cos(0.011_dp*col)
  end do

  do hour = 1, 240
    call step_soil(t, moisture, 8*sin(0.2618_dp*hour) - 0.03_dp*hour, 3600.0_dp)
  end do
  print '(a, es24.16, a, z16.16)', 'surface', t(1, 1), ' hash ', hash(t)
end program soil_columns
