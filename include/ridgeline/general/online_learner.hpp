#pragma once

// The path that release 0.1 gave this header.

#include <ridgeline/online/online_learner.hpp>
