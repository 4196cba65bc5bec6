! Tight-binding bands of a disordered ribbon, by Jacobi diagonalisation at every k-point.
! The caller supplies one work matrix that all k-points reuse, in the manner of LAPACK;
! failure to converge is an error stop, and the band energy is a sum.
module tight_binding
  use, intrinsic :: iso_fortran_env, only: dp => real64, int64
  implicit none
contains
  subroutine build_hamiltonian(k, onsite, h)
    real(dp), intent(in) :: k, onsite(:)
    real(dp), intent(out) :: h(:, :)
    integer :: i

    h = 0
    do i = 1, size(onsite)
      h(i, i) = onsite(i) - 0.2_dp*cos(k)
    end do
    do i = 2, size(onsite)
      h(i, i - 1) = merge(-2*cos(k/2), -1.0_dp, mod(i, 2) == 0)
      h(i - 1, i) = h(i, i - 1)
    end do
  end subroutine build_hamiltonian

  pure subroutine rotate(x, y, c, s)
    real(dp), intent(inout) :: x(:), y(:)
    real(dp), intent(in) :: c, s
    real(dp) :: old
    integer :: i

    do i = 1, size(x)
      old = x(i)
      x(i) = c*old - s*y(i)
      y(i) = s*old + c*y(i)
    end do
  end subroutine rotate

  ! The eigenvalues of the symmetric matrix a, in no particular order; a is destroyed.
  subroutine jacobi(a, eigenvalues)
    real(dp), intent(inout) :: a(:, :)
    real(dp), intent(out) :: eigenvalues(:)
    real(dp) :: theta, t, c
    integer :: sweep, p, q
    logical :: converged

    do sweep = 1, 50
      converged = .true.
      do q = 2, size(a, 1)
        do p = 1, q - 1
          if (abs(a(p, q)) < 1e-12_dp) cycle
          converged = .false.
          theta = (a(q, q) - a(p, p))/(2*a(p, q))
          t = sign(1.0_dp, theta)/(abs(theta) + sqrt(theta**2 + 1))
          c = 1/sqrt(t**2 + 1)
          call rotate(a(:, p), a(:, q), c, t*c)
          call rotate(a(p, :), a(q, :), c, t*c)
        end do
      end do
      if (converged) exit
    end do
    if (.not. converged) error stop 'jacobi: no convergence'
    do p = 1, size(a, 1)
      eigenvalues(p) = a(p, p)
    end do
  end subroutine jacobi

  subroutine solve_bands(onsite, bands, energy, work)
    real(dp), intent(in) :: onsite(:)
    real(dp), intent(out) :: bands(:, :), energy, work(size(onsite), size(onsite))
    real(dp), parameter :: pi = acos(-1.0_dp), kt = 0.025_dp
    integer :: ik

    energy = 0
    !$omp parallel do private(work) reduction(+:energy) schedule(static, 8)
    do ik = 1, size(bands, 2)
      call build_hamiltonian(pi*(ik - 0.5_dp)/size(bands, 2), onsite, work)
      call jacobi(work, bands(:, ik))
      energy = energy + sum(bands(:, ik)/(1 + exp(bands(:, ik)/kt)))
    end do
    energy = energy/size(bands, 2)
  end subroutine solve_bands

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
end module tight_binding

program band_structure
  use tight_binding
  implicit none
  integer, parameter :: sites = 24
  real(dp), allocatable :: bands(:, :), work(:, :)
  real(dp) :: onsite(sites), energy
  character(len=32) :: argument
  real(dp) :: scale
  integer :: status, i, sample

  scale = 1
  if (command_argument_count() > 0) then
    call get_command_argument(1, argument)
    read (argument, *, iostat=status) scale
    if (status /= 0 .or. .not. scale > 0) error stop 'the size factor must be positive'
  end if
  allocate (bands(sites, 2 + int(1500*scale)), work(sites, sites))
  do sample = 1, 4
    onsite = [(0.1_dp*sample*sin(1.7_dp*i*i), i=1, sites)]
    call solve_bands(onsite, bands, energy, work)
    print '(a, es24.16, a, z16.16)', 'band energy', energy, ' hash ', hash(bands)
  end do
end program band_structure
