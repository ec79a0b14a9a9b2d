#pragma once

#include "placement/pair_table.hpp"
#include "placement/primaries.hpp"
#include "placement/scan.hpp"

namespace ballast::placement {

// Actual load first: splits each node's backups into groups of equal increment, then balances the groups'
// own loads.
class Hdalf {
public:
    void operator()(const Problem& problem, Placement& placement);

private:
    Index form_groups(const Processes& processes, Index source, Index most_groups, Index first_group);
    void place_groups(const Problem& problem);
    void place_groups_by_tournament(const Problem& problem);

    PrimaryStage stage_;
    Groups groups_;
    std::vector<Index> group_of_;
    std::vector<double> group_increments_;
    LoadTournament least_increment_;
    Ranking heaviest_;
    PairTable<char> taken_;
    std::vector<double> scratch_;
};

// HDALF with every tau taken as 1.
class TwoStage {
public:
    void operator()(const Problem& problem, Placement& placement);

private:
    Hdalf hdalf_;
    std::vector<double> ones_;
};

}  // namespace ballast::placement
