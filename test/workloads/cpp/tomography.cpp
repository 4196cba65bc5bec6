// Reconstructs a CT slice of a phantom of discs by filtered back-projection.
// Images are a class around a std::vector with checked access; the filter reuses one
// member buffer for every view, and the back-projection reads at computed positions.
#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <vector>

struct Image {
    int rows, cols;
    std::vector<double> pixels;

    Image(int height, int width) : rows(height), cols(width), pixels(height * width)
    {
    }
    double &at(int row, int col)
    {
        return pixels.at(row * cols + col);
    }
    double at(int row, int col) const
    {
        return pixels.at(row * cols + col);
    }
};

struct Disc {
    double x, y, radius, density;
};

class Scanner
{
  public:
    Scanner(int views, int bins) : sinogram_(views, bins), ramp_(bins), line_(bins)
    {
        for (int view = 0; view < views; view++) {
            cos_.push_back(std::cos(M_PI * view / views));
            sin_.push_back(std::sin(M_PI * view / views));
        }
        ramp_[0] = 0.25;
        for (int k = 1; k < bins; k += 2)
            ramp_[k] = -1.0 / (M_PI * M_PI * k * k);
    }

    void scan(const std::vector<Disc> &phantom)
    {
#pragma omp parallel for
        for (int view = 0; view < sinogram_.rows; view++)
            for (int bin = 0; bin < sinogram_.cols; bin++)
                for (const Disc &d : phantom) {
                    double t =
                        3.0 * bin / sinogram_.cols - 1.5 - d.x * cos_[view] - d.y * sin_[view];
                    double half_chord = std::sqrt(std::max(d.radius * d.radius - t * t, 0.0));
                    sinogram_.at(view, bin) += 2 * d.density * half_chord;
                }
    }

    void filter()
    {
        const int bins = sinogram_.cols;
#pragma omp parallel for firstprivate(line_)
        for (int view = 0; view < sinogram_.rows; view++) {
            for (int bin = 0; bin < bins; bin++)
                line_[bin] = sinogram_.at(view, bin);
            for (int bin = 0; bin < bins; bin++) {
                double sum = 0.0;
                for (int k = 0; k < bins; k++)
                    sum += line_[k] * ramp_[std::abs(bin - k)];
                sinogram_.at(view, bin) = sum * bins / 3.0;
            }
        }
    }

    Image back_project(int n) const
    {
        Image slice(n, n);
#pragma omp parallel for
        for (int row = 0; row < n; row++)
            for (int view = 0; view < sinogram_.rows; view++)
                for (int col = 0; col < n; col++) {
                    double t = (2.0 * col / n - 1) * cos_[view] + (2.0 * row / n - 1) * sin_[view];
                    double u = (t + 1.5) / 3.0 * sinogram_.cols;
                    int bin = static_cast<int>(u);
                    double left = sinogram_.at(view, bin), right = sinogram_.at(view, bin + 1);
                    slice.at(row, col) +=
                        (left + (u - bin) * (right - left)) * M_PI / sinogram_.rows;
                }
        return slice;
    }

  private:
    Image sinogram_;
    std::vector<double> cos_, sin_, ramp_, line_;
};

int main(int argc, char **argv)
{
    double scale = argc > 1 ? std::atof(argv[1]) : 1.0;
    if (!(scale > 0)) {
        std::fprintf(stderr, "usage: %s [scale > 0]\n", argv[0]);
        return 2;
    }
    try {
        const int n = 32 + static_cast<int>(440 * std::cbrt(scale));
        Scanner scanner(n, 3 * n / 2);
        scanner.scan(
            {{0, 0, 0.9, 2}, {0, 0, 0.85, -1}, {0.3, 0.1, 0.2, -0.2}, {-0.4, 0, 0.1, 0.3}});
        scanner.filter();
        const Image slice = scanner.back_project(n);
        std::uint64_t h = 0, bits = 0;
        for (double pixel : slice.pixels) {
            std::memcpy(&bits, &pixel, sizeof bits);
            h = (h ^ bits ^ (h >> 32)) * 0x100000001b3u;
        }
        std::printf("centre %a hash %016" PRIx64 "\n", slice.at(n / 2, n / 2), h);
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
    return 0;
}
