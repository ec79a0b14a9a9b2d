#pragma once

#include <chrono>
#include <thread>

namespace ballast {

// Seconds since an arbitrary moment; never steps back.
inline double steady_seconds() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline void sleep_seconds(double seconds) {
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

}  // namespace ballast
