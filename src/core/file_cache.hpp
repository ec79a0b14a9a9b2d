#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace ballast {

// Parses each input once per process, however many points of a sweep name it.
// `key` is the path, plus any setting that changes how it is read.
template <class Read>
auto read_once(const std::string& key, Read read) {
    using Parsed = decltype(read());
    static std::mutex mutex;
    static std::map<std::string, std::shared_ptr<const Parsed>> cache;
    const std::lock_guard lock(mutex);
    auto& parsed = cache[key];
    if (!parsed) parsed = std::make_shared<const Parsed>(read());
    return parsed;
}

}  // namespace ballast
