// Catch2 2 has no library, so its runner is compiled here.
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
