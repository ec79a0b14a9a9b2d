#pragma once

#include <cstdint>
#include <span>

namespace ballast {

// The mean and spread of a sample that arrives in blocks. NaN means "does not apply" and is left out.
class Moments {
public:
    void add(std::span<const double> block);

    std::uint64_t count() const { return count_; }
    // NaN when there are too few values.
    double mean() const;
    double deviation() const;
    // Of Student's interval for the mean.
    double half_width(double confidence) const;

private:
    std::uint64_t count_ = 0;
    double mean_ = 0;
    double squared_deviations_ = 0;
};

}  // namespace ballast
