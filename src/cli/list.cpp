#include "cli/commands.hpp"
#include "core/registry.hpp"
#include "study/reference.hpp"

namespace ballast {
namespace {

int list_studies(const Arguments& arguments) {
    std::vector<Study> shown;
    if (arguments.has("STUDY"))
        shown.push_back(named(studies(), arguments.text("STUDY"), "study").make());
    else
        for (const StudyEntry& entry : studies()) shown.push_back(entry.make());
    std::vector<std::string> pages;
    pages.reserve(shown.size());
    for (const Study& study : shown)
        pages.push_back(arguments.has("--markdown") ? markdown_reference(study)
                        : arguments.has("STUDY")    ? terminal_reference(study)
                                                    : terminal_overview(study));
    fmt::print("{}", join(pages, "\n"));
    if (!arguments.has("STUDY") && !arguments.has("--markdown"))
        fmt::print("\nFor defaults, units and ranges: ballast list STUDY\n");
    return exit_complete;
}

}  // namespace

Command list_command() {
    return {
        "list",
        "List the studies, or one study's algorithms, parameters and metrics",
        {"ballast list", "ballast list balancing"},
        {{"STUDY", "NAME", "A study"}, {"--markdown", "", "Print the reference as Markdown", Takes::nothing}},
        list_studies};
}

}  // namespace ballast
