#include "balancers/registry.hpp"
#include "support/restless.hpp"

const ballast::Registration restless(ballast::balancers(), ballast::test::restless::entry());
