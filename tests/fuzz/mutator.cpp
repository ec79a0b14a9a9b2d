// usage: fuzz_parsers ROUNDS FOLDER...    Damages each file in the folders, in ROUNDS seeded ways.
#include <array>
#include <filesystem>

#include "core/error.hpp"
#include "core/file.hpp"
#include "core/random.hpp"

extern "C" int LLVMFuzzerTestOneInput(const unsigned char* data, std::size_t size);

namespace {

void mutate(std::string& text, ballast::Random& random) {
    constexpr std::array tokens{"\"",   "'",        ",",   ";",     "|",      "\n",
                                "\r",   "[",        "]",   "{",     "}",      "<",
                                ">",    "=",        "-",   ":",     ".",      "\\",
                                "0",    "-1",       "nan", "1e308", "1e-320", "99999999999999999999",
                                "null", "\xC3\xA9", "\xFF"};
    const auto anywhere = [&] { return random.below(text.size() + 1); };
    const std::size_t at = anywhere();
    const std::size_t length = random.below(random.below(2) == 0 ? 4 : 120);
    switch (random.below(4)) {
        case 0:
            text.erase(at, length);
            break;
        case 1:
            text.insert(at, text.substr(anywhere(), length));
            break;
        case 2:
            text.replace(at, length % 4, tokens[random.below(tokens.size())]);
            break;
        default:
            text.insert(at, tokens[random.below(tokens.size())]);
    }
}

void damage_and_read(const std::filesystem::path& file, int rounds) {
    constexpr std::size_t longest = 6000;
    const std::string original = ballast::read_bytes(file).substr(0, longest);
    for (int round = 0; round < rounds; ++round) {
        ballast::Random random(ballast::Key(round).with(file.filename().string()));
        std::string text = original;
        for (std::uint32_t count = 1 + random.below(3); count > 0; --count) mutate(text, random);
        try {
            LLVMFuzzerTestOneInput(reinterpret_cast<const unsigned char*>(text.data()), text.size());
        } catch (const std::exception& error) {
            throw ballast::Failure("{}, round {}: {}\n{}", file.string(), round, error.what(), text);
        }
    }
}

}  // namespace

int main(int argc, char** argv) try {
    int files = 0;
    for (int i = 2; i < argc; ++i) {
        for (const auto& entry : std::filesystem::recursive_directory_iterator(argv[i])) {
            if (!entry.is_regular_file()) continue;
            damage_and_read(entry.path(), std::stoi(argv[1]));
            ++files;
        }
    }
    return files > 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
