#include <cmath>

#include "core/json.hpp"
#include "support/catch.hpp"

TEST_CASE("users' text stays text in CSV, JSON and the terminal") {
    const ballast::Table table{
        "t", {"name", "x"}, {{std::string("=1+1,\"a\"\x1b"), -0.1}, {std::string("b"), NAN}}};
    CHECK(ballast::csv_cell(table.rows[0][0]) == "\"'=1+1,\"\"a\"\"\x1b\"");
    CHECK(ballast::csv_cell(-0.1) == "-0.1");
    CHECK(ballast::csv_cell(NAN).empty());
    CHECK(to_json(table) ==
          "[\n{\"name\": \"=1+1,\\\"a\\\"\\u001b\", \"x\": -0.1},\n{\"name\": \"b\", \"x\": null}]");
    CHECK(to_terminal(table) == "name          x\n=1+1,\"a\"?  -0.1\nb             -\n");
}
