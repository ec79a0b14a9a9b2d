#include "slurm/process.hpp"
#include "slurm/profile.hpp"
#include "slurm/stop.hpp"
#include "support/catch.hpp"

using namespace ballast::slurm;

TEST_CASE("times read as sbatch's manual gives them") {
    const auto [text, seconds] = GENERATE(table<std::string, double>({{"5", 300},
                                                                      {"5:30", 330},
                                                                      {"2:05:30", 7530},
                                                                      {"1-2", 93600},
                                                                      {"1-2:05", 93900},
                                                                      {"1-2:05:30", 93930},
                                                                      {"90s", 90},
                                                                      {"1.5h", 5400}}));
    CHECK(parse_duration(text, 60) == seconds);
    for (const char* bad : {"", "UNLIMITED", "-5", "1:2:3:4", "1-", "h"}) CHECK_FALSE(parse_duration(bad, 1));
    CHECK(sbatch_time("2-1", "") == "49:00:00");
}

TEST_CASE("a shell gives back any word as it was") {
    const std::string word =
        GENERATE(as<std::string>(), "", "a b", "it's", "$(true)", "`x` \"y\" \\", "a\nb", "*", "~");
    CHECK(output_of({"bash", "-c", "printf '<%s>' " + shell_word(word)}) == '<' + word + '>');
}
