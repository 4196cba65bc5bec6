// Values a book of American options, each on its own Cox-Ross-Rubinstein binomial tree.
// The payoff is a virtual call in the innermost loop, every valuation allocates its tree in a
// std::vector and may throw, and the value of the book is a floating-point sum.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <random>
#include <stdexcept>
#include <vector>

class Payoff
{
  public:
    explicit Payoff(double strike) : strike_(strike)
    {
    }
    virtual ~Payoff() = default;
    virtual double operator()(double spot) const = 0;

  protected:
    double strike_;
};

class Call : public Payoff
{
  public:
    using Payoff::Payoff;
    double operator()(double spot) const override
    {
        return std::max(spot - strike_, 0.0);
    }
};

class Put : public Payoff
{
  public:
    using Payoff::Payoff;
    double operator()(double spot) const override
    {
        return std::max(strike_ - spot, 0.0);
    }
};

class Straddle : public Payoff
{
  public:
    using Payoff::Payoff;
    double operator()(double spot) const override
    {
        return std::fabs(spot - strike_);
    }
};

struct Position {
    std::unique_ptr<Payoff> payoff;
    double spot = 0, volatility = 0, maturity = 0, quantity = 0, price = 0;
};

double price_american(const Position &option, double rate, int steps)
{
    const double dt = option.maturity / steps, discount = std::exp(-rate * dt);
    const double up = std::exp(option.volatility * std::sqrt(dt)), down = 1.0 / up;
    const double p = (1.0 / discount - down) / (up - down);
    if (!(p > 0.0 && p < 1.0))
        throw std::domain_error("the tree admits arbitrage: use more steps");

    const Payoff &payoff = *option.payoff;
    std::vector<double> spot(steps + 1), value(steps + 1);
    for (int j = 0; j <= steps; j++) {
        spot[j] = option.spot * std::pow(up, 2 * j - steps);
        value[j] = payoff(spot[j]);
    }
    for (int level = steps - 1; level >= 0; level--) {
        for (int j = 0; j <= level; j++) {
            spot[j] *= up;
            double hold = discount * (p * value[j + 1] + (1.0 - p) * value[j]);
            value[j] = std::max(hold, payoff(spot[j]));
        }
    }
    return value[0];
}

std::vector<Position> make_book(int count)
{
    std::mt19937 rng(count);
    auto uniform = [&rng](double low, double high) { return low + (high - low) * rng() * 0x1p-32; };
    std::vector<Position> book(count);
    for (Position &position : book) {
        double strike = uniform(80, 120), kind = uniform(0, 1);
        if (kind < 0.4)
            position.payoff = std::make_unique<Call>(strike);
        else if (kind < 0.8)
            position.payoff = std::make_unique<Put>(strike);
        else
            position.payoff = std::make_unique<Straddle>(strike);
        position.spot = uniform(90, 110);
        position.volatility = uniform(0.1, 0.5);
        position.maturity = uniform(0.25, 3);
        position.quantity = std::round(uniform(-50, 100));
    }
    return book;
}

int main(int argc, char **argv)
{
    double scale = argc > 1 ? std::atof(argv[1]) : 1.0;
    if (!(scale > 0)) {
        std::fprintf(stderr, "usage: %s [scale > 0]\n", argv[0]);
        return 2;
    }
    try {
        std::vector<Position> book = make_book(2 + static_cast<int>(3000 * scale));
        for (double rate : {0.02, 0.03, 0.04}) {
            double total = 0.0;
#pragma omp parallel for reduction(+ : total)
            for (Position &position : book) {
                position.price = price_american(position, rate, 256);
                total += position.quantity * position.price;
            }
            std::printf("rate %.2f book %a last %a\n", rate, total, book.back().price);
        }
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
    return 0;
}
