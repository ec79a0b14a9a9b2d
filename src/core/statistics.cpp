#include "core/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <utility>

namespace ballast {
namespace {

// It takes microseconds, and a sweep asks for the same one at every point.
double student_quantile(std::uint64_t degrees, double probability) {
    using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
    static thread_local std::pair<std::uint64_t, double> asked;
    static thread_local double answer = NAN;
    if (std::exchange(asked, {degrees, probability}) != std::pair{degrees, probability})
        answer = quantile(boost::math::students_t_distribution<double, InDouble>(degrees), probability);
    return answer;
}

}  // namespace

// Two passes within a block and Chan's formula between blocks, so a large mean cannot swamp the spread.
void Moments::add(std::span<const double> block) {
    const auto first = std::find_if(block.begin(), block.end(), [](double x) { return std::isfinite(x); });
    const double origin = first == block.end() ? 0 : *first;
    double sum = 0;
    std::uint64_t count = 0;
    for (const double x : block) {
        if (std::isnan(x)) continue;
        sum += x - origin;
        ++count;
    }
    if (count == 0) return;
    const double mean = origin + sum / count;
    double squares = 0;
    for (const double x : block)
        if (!std::isnan(x)) squares += (x - mean) * (x - mean);

    const double shift = mean - mean_;
    const double share = static_cast<double>(count) / (count_ + count);
    squared_deviations_ += squares + shift * shift * count_ * share;
    mean_ += shift * share;
    count_ += count;
}

double Moments::mean() const { return count_ > 0 ? mean_ : NAN; }

double Moments::deviation() const { return count_ > 1 ? std::sqrt(squared_deviations_ / (count_ - 1)) : NAN; }

double Moments::half_width(double confidence) const {
    if (count_ < 2) return NAN;
    return student_quantile(count_ - 1, (1 + confidence) / 2) * deviation() / std::sqrt(count_);
}

}  // namespace ballast
