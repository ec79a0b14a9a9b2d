#pragma once

#include <string>
#include <vector>

#include "store/result_file.hpp"

// Joining results, above all those of a job array's shards.
namespace ballast {

// The files that a submitted array is writing for this result, or has left unmerged.
std::vector<std::string> array_parts(const std::string& result);

// If `result` exists, it is one of the parts. Throws InputError if they conflict.
void merge_parts(const std::vector<std::string>& parts, const std::string& result);

// Merges, then removes the parts. Throws Failure if a job is still writing one.
void absorb_parts(const std::vector<std::string>& parts, const std::string& result);

// For reading: the result as it would be if its array were merged now.
ResultFile open_with_parts(const std::string& result);

}  // namespace ballast
