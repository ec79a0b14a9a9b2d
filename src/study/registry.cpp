#include "study/study.hpp"

namespace ballast {

std::vector<StudyEntry>& studies() {
    static std::vector<StudyEntry> all{
        // placement

        // workflow

        // balancing

    };
    return all;
}

}  // namespace ballast
