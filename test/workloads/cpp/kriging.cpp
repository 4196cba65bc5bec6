// Maps ore grade from scattered boreholes by simple kriging on the nearest samples.
// Each map cell sorts a temporary list of distances and factors a small covariance matrix
// that owns its storage; a matrix that is not positive definite throws.
#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <stdexcept>
#include <utility>
#include <vector>

struct Sample {
    double x, y, grade;
};

class Matrix
{
  public:
    explicit Matrix(int n) : n_(n), data_(n * n)
    {
    }
    double &operator()(int i, int j)
    {
        return data_[i * n_ + j];
    }

    // Overwrites the lower triangle with its Cholesky factor L; multiplies b and c by inverse(L).
    void whiten(std::vector<double> &b, std::vector<double> &c)
    {
        Matrix &a = *this;
        for (int i = 0; i < n_; i++) {
            for (int j = 0; j < i; j++) {
                for (int k = 0; k < j; k++)
                    a(i, j) -= a(i, k) * a(j, k);
                a(i, j) /= a(j, j);
                a(i, i) -= a(i, j) * a(i, j);
                b[i] -= a(i, j) * b[j];
                c[i] -= a(i, j) * c[j];
            }
            if (a(i, i) <= 0.0)
                throw std::runtime_error("covariance is not positive definite");
            a(i, i) = std::sqrt(a(i, i));
            b[i] /= a(i, i);
            c[i] /= a(i, i);
        }
    }

  private:
    int n_;
    std::vector<double> data_;
};

double covariance(double dx, double dy)
{
    return std::exp(-std::sqrt(dx * dx + dy * dy) / 0.2);
}

double estimate(const std::vector<Sample> &samples, double x, double y, int count)
{
    std::vector<std::pair<double, int>> nearest;
    nearest.reserve(samples.size());
    for (const Sample &s : samples)
        nearest.emplace_back((s.x - x) * (s.x - x) + (s.y - y) * (s.y - y), nearest.size());
    std::partial_sort(nearest.begin(), nearest.begin() + count, nearest.end());

    Matrix cov(count);
    std::vector<double> target(count), grade(count);
    for (int i = 0; i < count; i++) {
        const Sample &a = samples.at(nearest[i].second);
        for (int j = 0; j <= i; j++) {
            const Sample &b = samples.at(nearest[j].second);
            cov(i, j) = covariance(a.x - b.x, a.y - b.y) + (i == j ? 0.05 : 0.0);
        }
        target[i] = covariance(a.x - x, a.y - y);
        grade[i] = a.grade;
    }
    cov.whiten(target, grade);
    double result = 0.0;
    for (int i = 0; i < count; i++)
        result += target[i] * grade[i];
    return result;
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
    try {
        const int n = 2 + static_cast<int>(250 * std::sqrt(scale));
        std::mt19937 rng(n);
        std::vector<Sample> samples(400);
        for (Sample &s : samples) {
            s.x = rng() * 0x1p-32;
            s.y = rng() * 0x1p-32;
            s.grade = std::sin(9 * s.x) * std::cos(7 * s.y) + 0.2 * (rng() * 0x1p-32 - 0.5);
        }
        std::vector<double> map(n * n);
#pragma omp parallel for
        for (int row = 0; row < n; row++)
            for (int col = 0; col < n; col++)
                map[row * n + col] = estimate(samples, (col + 0.5) / n, (row + 0.5) / n, 24);
        std::printf("map[0] %a hash %016" PRIx64 "\n", map[0], hash_values(map));
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
    return 0;
}
