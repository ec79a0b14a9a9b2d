#include "core/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace ballast {
namespace {

std::string terminal_cell(const Value& value) {
    const double* real = std::get_if<double>(&value);
    if (real == nullptr) return printable(to_text(value));
    return std::isnan(*real) ? "-" : fmt::format("{:.6g}", *real);
}

std::size_t character_count(const std::string& text) {
    return std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xC0) != 0x80; });
}

std::vector<std::vector<std::string>> formatted_lines(const Table& table) {
    std::vector<std::vector<std::string>> lines(1);
    for (const std::string& column : table.columns) lines.back().push_back(terminal_cell(column));
    for (const auto& row : table.rows) {
        lines.emplace_back();
        for (const Value& value : row) lines.back().push_back(terminal_cell(value));
    }
    return lines;
}

}  // namespace

std::string to_terminal(const Table& table) {
    const auto lines = formatted_lines(table);
    std::vector<std::size_t> widths(table.columns.size());
    for (const auto& line : lines)
        for (std::size_t c = 0; c < line.size(); ++c)
            widths[c] = std::max(widths.at(c), character_count(line[c]));
    std::string text;
    for (const auto& line : lines) {
        for (std::size_t c = 0; c < line.size(); ++c) {
            const bool is_text =
                table.rows.empty() || std::holds_alternative<std::string>(table.rows[0].at(c));
            const std::string padding(widths[c] - character_count(line[c]), ' ');
            text += (c == 0 ? "" : "  ") + (is_text ? line[c] + padding : padding + line[c]);
        }
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n';
    }
    return text;
}

std::string csv_cell(const Value& value) {
    if (const double* real = std::get_if<double>(&value); real != nullptr && std::isnan(*real)) return "";
    std::string text = to_text(value);
    if (!std::holds_alternative<std::string>(value)) return text;
    if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
    if (text.find_first_of(",;\"\r\n") == std::string::npos) return text;
    std::string quoted = "\"";
    for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
    return quoted + '"';
}

}  // namespace ballast
