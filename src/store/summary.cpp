#include "store/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace ballast {
namespace {

constexpr double summary_confidence = 0.95;

// The half-width gets two digits, and the mean as many decimals.
std::string mean_with_interval(const Moments& sample, std::uint64_t runs) {
    if (sample.count() == 0) return "-";
    const double mean = sample.mean();
    const double half_width = sample.half_width(summary_confidence);
    std::string text;
    if (!(half_width > std::abs(mean) * 1e-9))
        text = mean == std::floor(mean) ? fmt::format("{:.12g}", mean) : fmt::format("{:.6g}", mean);
    else if (half_width < 1e-6 || half_width > 1e7)
        text = fmt::format("{:.4g} ± {:.2g}", mean, half_width);
    else
        text = fmt::format("{0:.{2}f} ± {1:.{2}f}", mean, half_width,
                           std::max(0, 1 - static_cast<int>(std::floor(std::log10(half_width)))));
    return sample.count() == runs ? text : fmt::format("{} (n={})", text, sample.count());
}

std::size_t terminal_width(const Table& table, std::size_t column) {
    std::size_t width = table.columns[column].size();
    for (const auto& row : table.rows) width = std::max(width, to_text(row[column]).size());
    return width + 2;
}

}  // namespace

std::vector<PointSummary> summarise(const ResultFile& file) {
    const Experiment& experiment = file.experiment();
    const std::size_t metrics = file.header().columns.metrics.size();
    std::vector<PointSummary> points(experiment.points(), {0, std::vector<Moments>(metrics)});
    constexpr std::uint64_t block_size = 1 << 15;
    for (const CellRange stored : file.find({0, experiment.cells()}, true)) {
        in_blocks(stored, block_size, [&](CellRange block) {
            for (std::size_t metric = 0; metric < metrics; ++metric) {
                const std::vector<double> values = file.read_metric(metric, block);
                for (std::uint64_t cell = block.first, end = 0; cell < block.end(); cell = end) {
                    const std::size_t point = cell / experiment.repetitions;
                    end = std::min(block.end(), (point + 1) * experiment.repetitions);
                    points[point].metrics[metric].add(
                        std::span(values).subspan(cell - block.first, end - cell));
                    if (metric == 0) points[point].runs += end - cell;
                }
            }
        });
    }
    return points;
}

Table summary_rows(const ResultFile& file, const std::vector<PointSummary>& points) {
    Table table{"summary", file.experiment().swept_names()};
    table.columns.insert(table.columns.end(), {"metric", "unit", "n", "mean", "sd", "ci_low", "ci_high"});
    const auto& metrics = file.header().columns.metrics;
    for (std::size_t point = 0; point < points.size(); ++point) {
        for (std::size_t metric = 0; metric < metrics.size(); ++metric) {
            const Moments& sample = points[point].metrics[metric];
            const double half_width = sample.half_width(summary_confidence);
            std::vector<Value>& row = table.rows.emplace_back(file.experiment().swept_values(point));
            row.insert(
                row.end(),
                {metrics[metric].name, metrics[metric].unit, static_cast<std::int64_t>(sample.count()),
                 sample.mean(), sample.deviation(), sample.mean() - half_width, sample.mean() + half_width});
        }
    }
    return table;
}

std::string summary_text(const ResultFile& file, const std::vector<PointSummary>& points) {
    constexpr std::size_t widest = 120;
    Table labels{"summary", file.experiment().swept_names()};
    labels.columns.emplace_back("runs");
    for (std::size_t point = 0; point < points.size(); ++point)
        labels.rows.emplace_back(file.experiment().swept_values(point))
            .emplace_back(static_cast<std::int64_t>(points[point].runs));
    std::size_t label_width = 0;
    for (std::size_t column = 0; column < labels.columns.size(); ++column)
        label_width += terminal_width(labels, column);

    std::string text;
    Table table = labels;
    std::size_t width = label_width;
    const auto& metrics = file.header().columns.metrics;
    for (std::size_t metric = 0; metric < metrics.size(); ++metric) {
        const auto applies = [&](const PointSummary& point) { return point.metrics[metric].count() > 0; };
        if (std::none_of(points.begin(), points.end(), applies)) continue;
        const Metric& about = metrics[metric];
        Table column{
            "",
            {about.unit == "1" || about.unit.empty() ? about.name : about.name + " [" + about.unit + "]"}};
        for (const PointSummary& point : points)
            column.rows.push_back({mean_with_interval(point.metrics[metric], point.runs)});
        if (width > label_width && width + terminal_width(column, 0) > widest) {
            text += to_terminal(table) + '\n';
            table = labels;
            width = label_width;
        }
        width += terminal_width(column, 0);
        table.columns.push_back(column.columns.front());
        for (std::size_t point = 0; point < points.size(); ++point)
            table.rows[point].push_back(column.rows[point].front());
    }
    return text + to_terminal(table);
}

}  // namespace ballast
