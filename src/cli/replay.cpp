#include <algorithm>
#include <cmath>
#include <numeric>

#include "cli/commands.hpp"
#include "cli/job.hpp"
#include "cli/perfetto.hpp"
#include "core/file.hpp"
#include "core/json.hpp"
#include "core/registry.hpp"
#include "experiment/cell_runner.hpp"
#include "pool/spot_check.hpp"

namespace ballast {
namespace {

struct Replay {
    SharedSweep sweep;
    std::size_t point = 0;
    std::uint64_t cell = 0;
    std::vector<double> stored;  // empty if the cell is not done
    std::vector<double> row;
    std::vector<Table> details;
};

std::size_t select_point(const Sweep& sweep, const std::vector<std::string>& assignments) {
    const Experiment& experiment = sweep.experiment();
    std::vector<std::size_t> points(experiment.points());
    std::iota(points.begin(), points.end(), 0);
    for (const std::string& assignment : assignments) {
        const auto [name, text] = split_assignment(assignment);
        const Value wanted = named(sweep.study().parameters, name, "parameter").accept(text);
        const std::vector<Value> values = experiment.values_of(name);
        const auto axis = experiment.axis_of(name);
        std::erase_if(points, [&](std::size_t point) {
            return values[axis ? experiment.position(point, *axis) : 0] != wanted;
        });
        if (!points.empty()) continue;
        std::vector<std::string> known(values.size());
        std::transform(values.begin(), values.end(), known.begin(), to_text);
        known.resize(std::min<std::size_t>(known.size(), 25));
        throw InputError("{}: has no point with {}; its values of {} are {}{}", experiment.file,
                         printable(assignment), name, join(known, ", "),
                         known.size() < values.size() ? "..." : "");
    }
    if (points.size() == 1) return points.front();
    throw InputError("{}: {} points match; name a value of each axis with --at, as in: {}", experiment.file,
                     points.size(), experiment.describe_point(points.front()));
}

Replay find_cell(const Arguments& arguments) {
    const ResultFile file(arguments.text("RESULT"));
    Replay replay{std::make_shared<const Sweep>(file.experiment())};
    const std::uint64_t repetitions = file.experiment().repetitions;
    replay.point = select_point(*replay.sweep, arguments.all("--at"));
    replay.cell =
        replay.point * repetitions + arguments.integer("--repetition", 0, repetitions - 1).value_or(0);
    replay.row.resize(replay.sweep->columns().width());
    const auto& metrics = replay.sweep->columns().metrics;
    if (file.read_done({replay.cell, 1}).front() == 0) return replay;
    const auto& stored_metrics = file.header().columns.metrics;
    for (std::size_t metric = 0; metric < metrics.size(); ++metric) {
        const Metric* stored = find_named(stored_metrics, metrics[metric].name);
        replay.stored.push_back(
            stored ? file.read_metric(stored - stored_metrics.data(), {replay.cell, 1}).front() : NAN);
    }
    return replay;
}

void print_replay_json(const Replay& replay) {
    const Experiment& experiment = replay.sweep->experiment();
    JsonObject at;
    const std::vector<std::string> names = experiment.swept_names();
    const std::vector<Value> values = experiment.swept_values(replay.point);
    for (std::size_t i = 0; i < names.size(); ++i) at.add(names[i], values[i]);
    JsonObject metrics;
    JsonObject stored;
    const auto& about = replay.sweep->columns().metrics;
    for (std::size_t i = 0; i < about.size(); ++i) metrics.add(about[i].name, replay.row[i]);
    for (std::size_t i = 0; i < replay.stored.size(); ++i) stored.add(about[i].name, replay.stored[i]);
    JsonObject tables;
    for (const Table& table : replay.details) tables.add(table.name, table);
    JsonObject all;
    all.add("study", experiment.study).add("at", at);
    all.add("repetition", static_cast<std::int64_t>(replay.cell % experiment.repetitions));
    fmt::print("{}\n", all.add("metrics", metrics).add("stored", stored).add("tables", tables).text());
}

void print_replay_text(const Replay& replay) {
    for (const Table& table : replay.details) fmt::print("{}:\n{}\n", table.name, to_terminal(table));
    Table metrics{"metrics", {"metric", "replayed", "stored", "unit"}};
    const auto& about = replay.sweep->columns().metrics;
    for (std::size_t i = 0; i < about.size(); ++i)
        metrics.rows.push_back({about[i].name, replay.row[i], replay.stored.empty() ? NAN : replay.stored[i],
                                about[i].unit == "1" ? "" : about[i].unit});
    fmt::print("{}:\n{}", replay.sweep->experiment().describe_cell(replay.cell), to_terminal(metrics));
}

int replay_cell(const Arguments& arguments) {
    Replay replay = find_cell(arguments);
    const auto run = [&](Transport* nodes) {
        CellRunner(replay.sweep).run(replay.cell, replay.row, nodes, &replay.details);
        if (nodes != nullptr && nodes->rank() != 0) return;
        if (arguments.has("--perfetto")) {
            write_file(arguments.text("--perfetto"),
                       perfetto_trace(replay.details, replay.sweep->experiment().describe_cell(replay.cell)));
            if (!arguments.has("--json")) replay.details.clear();
        }
        (arguments.has("--json") ? print_replay_json : print_replay_text)(replay);
    };
    if (const int ranks = replay.sweep->live_ranks(replay.point); ranks > 0)
        return on_live_ranks(ranks, arguments, [&](Transport& nodes) { run(&nodes); });
    run(nullptr);
    if (!same_bits(replay.stored, std::span(replay.row).first(replay.stored.size())))
        throw Failure("{}: this build's results differ from the stored ones", arguments.text("RESULT"));
    return exit_complete;
}

}  // namespace

Command replay_command() {
    return {"replay",
            "Run one cell again and print its instance, assignment or events",
            {"ballast replay sweep.h5 --at processes=100 algorithm=hdalf --repetition 7"},
            {{"RESULT", "FILE", "A result file", Takes::one, true},
             {"--at", "KEY=VALUE...", "A value of each axis", Takes::list},
             {"--repetition", "R", "Counted from 0 (default 0)"},
             {"--perfetto", "FILE",
              "Write a balancing run as a trace that Perfetto opens, and print only its metrics"},
             {"--json", "", "Print JSON", Takes::nothing}},
            replay_cell};
}

}  // namespace ballast
