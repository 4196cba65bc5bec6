// Follows test stars through a galaxy made of a bulge, a disc and a dark halo, by leapfrog.
// The stars are objects that an iterator loop updates in place, through small value classes
// with overloaded operators; the total energy is a floating-point sum.
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <vector>

struct Vec3 {
    double x = 0, y = 0, z = 0;

    Vec3 &operator+=(const Vec3 &other)
    {
        x += other.x;
        y += other.y;
        z += other.z;
        return *this;
    }
    Vec3 operator*(double factor) const
    {
        return {x * factor, y * factor, z * factor};
    }
    double norm2() const
    {
        return x * x + y * y + z * z;
    }
};

// A Hernquist bulge, a Miyamoto-Nagai disc and a logarithmic halo, in units with G = 1.
class Galaxy
{
  public:
    Galaxy(double bulge, double disc, double halo) : bulge_(bulge), disc_(disc), halo_(halo)
    {
    }

    double potential(const Vec3 &p) const
    {
        double s = disc_radius + std::sqrt(p.z * p.z + disc_height * disc_height);
        return -bulge_ / (std::sqrt(p.norm2()) + bulge_radius) -
               disc_ / std::sqrt(p.x * p.x + p.y * p.y + s * s) +
               0.5 * halo_ * std::log(p.norm2() + halo_radius * halo_radius);
    }

    Vec3 acceleration(const Vec3 &p) const
    {
        double r = std::sqrt(p.norm2()), h = std::sqrt(p.z * p.z + disc_height * disc_height);
        double s = disc_radius + h, d2 = p.x * p.x + p.y * p.y + s * s;
        Vec3 a = Vec3{p.x, p.y, p.z * s / h} * (-disc_ / (d2 * std::sqrt(d2)));
        a += p * (-bulge_ / (r * (r + bulge_radius) * (r + bulge_radius)));
        a += p * (-halo_ / (r * r + halo_radius * halo_radius));
        return a;
    }

  private:
    static constexpr double bulge_radius = 0.7, disc_radius = 6.5, disc_height = 0.26;
    static constexpr double halo_radius = 12.0;
    double bulge_, disc_, halo_;
};

struct Star {
    Vec3 position, velocity;

    void advance(const Galaxy &galaxy, double dt, int steps)
    {
        for (int step = 0; step < steps; step++) {
            position += velocity * (0.5 * dt);
            velocity += galaxy.acceleration(position) * dt;
            position += velocity * (0.5 * dt);
        }
    }
};

double evolve(std::vector<Star> &stars, const Galaxy &galaxy, double interval)
{
    double energy = 0.0;
#pragma omp parallel for reduction(+ : energy)
    for (auto star = stars.begin(); star != stars.end(); ++star) {
        star->advance(galaxy, interval / 40, 40);
        energy += 0.5 * star->velocity.norm2() + galaxy.potential(star->position);
    }
    return energy;
}

std::uint64_t hash_values(const std::vector<double> &values)
{
    std::uint64_t h = 0;
    for (double value : values) {
        std::uint64_t bits;
        std::memcpy(&bits, &value, sizeof bits);
        h = (h ^ bits ^ (h >> 32)) * 0x100000001b3u;
    }
    return h;
}

int main(int argc, char **argv)
{
    double scale = argc > 1 ? std::atof(argv[1]) : 1.0;
    if (!(scale > 0)) {
        std::fprintf(stderr, "usage: %s [scale > 0]\n", argv[0]);
        return 2;
    }
    std::vector<Star> stars(2 + static_cast<int>(15000 * scale));
    std::mt19937 rng(stars.size());
    auto uniform = [&rng] { return rng() * 0x1p-32; };
    const Galaxy galaxy(3.4, 10.0, 0.7);
    for (Star &star : stars) {
        double r = 2 + 14 * uniform(), phi = 2 * M_PI * uniform(), v = 0.8 + 0.4 * uniform();
        star.position = {r * std::cos(phi), r * std::sin(phi), uniform() - 0.5};
        star.velocity = {-v * std::sin(phi), v * std::cos(phi), 0.2 * (uniform() - 0.5)};
    }

    std::vector<double> energies(30), radii;
    for (double &energy : energies)
        energy = evolve(stars, galaxy, 2.0);
    radii.reserve(stars.size());
    for (const Star &star : stars)
        radii.push_back(std::sqrt(star.position.norm2()));
    std::printf("energy %a to %a radii %016" PRIx64 "\n", energies.front(), energies.back(),
                hash_values(radii));
    return 0;
}
