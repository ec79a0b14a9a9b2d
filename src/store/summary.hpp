#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/statistics.hpp"
#include "core/table.hpp"
#include "store/result_file.hpp"

namespace ballast {

struct PointSummary {
    std::uint64_t runs = 0;
    std::vector<Moments> metrics;
};

// Of the stored cells only, for each point.
std::vector<PointSummary> summarise(const ResultFile& file);

// A row for each point and metric, at full precision.
Table summary_rows(const ResultFile& file, const std::vector<PointSummary>& points);

// A row for each point, with as many metrics side by side as fit a terminal.
std::string summary_text(const ResultFile& file, const std::vector<PointSummary>& points);

}  // namespace ballast
