#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"

// A registry is a function that returns a static vector of entries, each with a `name`.
namespace ballast {

template <class Entry>
const Entry* find_named(const std::vector<Entry>& entries, std::string_view name) {
    for (const Entry& entry : entries)
        if (entry.name == name) return &entry;
    return nullptr;
}

template <class Entry>
std::vector<std::string> names_of(const std::vector<Entry>& entries) {
    std::vector<std::string> names;
    names.reserve(entries.size());
    for (const Entry& entry : entries) names.push_back(entry.name);
    return names;
}

// `kind` is for the message: unknown balancer "x"; did you mean ...
template <class Entry>
const Entry& named(const std::vector<Entry>& entries, std::string_view name, std::string_view kind) {
    if (const Entry* entry = find_named(entries, name)) return *entry;
    throw InputError("unknown {} \"{}\"{}", kind, printable(name), suggest(name, names_of(entries)));
}

// Adds an entry from a user's own file before main() starts:
//     const ballast::Registration mine(ballast::balancers(), {...});
template <class Entry>
struct Registration {
    Registration(std::vector<Entry>& registry, Entry entry) {
        if (find_named(registry, entry.name))
            throw Failure("the name \"{}\" is registered twice", entry.name);
        registry.push_back(std::move(entry));
    }
};

}  // namespace ballast
