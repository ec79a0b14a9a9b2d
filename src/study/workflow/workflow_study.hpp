#pragma once

#include "study/study.hpp"

namespace ballast {

Study workflow_study();

}  // namespace ballast
