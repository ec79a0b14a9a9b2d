#include "placement/online.hpp"

#include "support/catch.hpp"

namespace ballast::placement {
namespace {

TEST_CASE("an arrival goes where it leaves the least load, and a departure frees its place") {
    const std::vector<double> tau{2, 1, 1.5};
    OnlinePlacer placer(tau);
    placer.add({10, 1});
    CHECK((placer[0].primary == 1 && placer[0].backup == 2));
    placer.add({10, 1});
    CHECK(placer[1].primary == 2);
    placer.remove(0);
    placer.add({10, 1});
    CHECK(placer[2].primary == 1);
}

TEST_CASE("one node's backups spread out, since they would all grow at once") {
    const std::vector<double> tau{0.01, 1, 1};
    OnlinePlacer placer(tau);
    placer.add({10, 0});
    placer.add({10, 0});
    CHECK((placer[0].primary == 0 && placer[1].primary == 0));
    CHECK(placer[0].backup != placer[1].backup);
}

TEST_CASE("a failure promotes backups, and new ones avoid the dead") {
    const std::vector<double> tau{1, 1, 1};
    OnlinePlacer placer(tau);
    placer.add({5, 1, 0, 1});
    placer.add({8, 1, 2, 0});
    placer.add({3, 1, 1, 2});
    CHECK(placer.fail(0) == std::vector<Index>{1, 0});
    CHECK((placer[0].primary == 1 && placer[0].backup == nowhere));
    placer.protect(0);
    CHECK(placer[0].backup == 2);

    CHECK(placer.fail(2) == std::vector<Index>{0, 2});
    CHECK(placer[1].primary == nowhere);
    placer.protect(0);
    CHECK(placer[0].backup == nowhere);
}

}  // namespace
}  // namespace ballast::placement
