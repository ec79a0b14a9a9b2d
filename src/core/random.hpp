#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace ballast {

// Names a random stream. Keys derived through different words give unrelated streams.
class Key {
public:
    constexpr explicit Key(std::uint64_t seed = 0) : bits_(scramble(seed)) {}
    constexpr Key with(std::uint64_t word) const { return Key(bits_ ^ scramble(~word)); }
    constexpr Key with(std::string_view name) const {
        Key key = with(name.size());
        for (const char c : name) key = key.with(static_cast<unsigned char>(c));
        return key;
    }
    constexpr std::uint64_t bits() const { return bits_; }

private:
    // SplitMix64's step.
    static constexpr std::uint64_t scramble(std::uint64_t z) {
        z += 0x9e3779b97f4a7c15;
        z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
        z = (z ^ z >> 27) * 0x94d049bb133111eb;
        return z ^ z >> 31;
    }
    std::uint64_t bits_;
};

// xoshiro256++, which seeds in nanoseconds: every run and every node has a stream of its own.
// For other distributions use Boost.Random's, since the standard library's differ between vendors.
class Random {
public:
    using result_type = std::uint64_t;

    explicit Random(Key key) {
        for (std::uint64_t i = 0; i < state_.size(); ++i) state_[i] = key.with(i).bits();
    }
    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return ~result_type{0}; }

    result_type operator()() {
        auto& s = state_;
        const std::uint64_t result = std::rotl(s[0] + s[3], 23) + s[0];
        const std::uint64_t shifted = s[1] << 17;
        s[2] ^= s[0];
        s[3] ^= s[1];
        s[1] ^= s[2];
        s[0] ^= s[3];
        s[2] ^= shifted;
        s[3] = std::rotl(s[3], 45);
        return result;
    }

    // In [0, 1).
    double uniform() { return static_cast<double>(static_cast<std::int64_t>((*this)() >> 11)) * 0x1p-53; }
    double uniform(double low, double high) { return low + (high - low) * uniform(); }

    // In [0, count), with a bias under 2^-32.
    std::uint32_t below(std::uint32_t count) {
        return static_cast<std::uint32_t>(static_cast<unsigned __int128>((*this)()) * count >> 64);
    }

private:
    std::array<std::uint64_t, 4> state_{};
};

}  // namespace ballast
