#include <ridgeline/io/libsvm.hpp>

int main() { return ridgeline::parse_libsvm("1 2:0.5").X.cols() == 2 ? 0 : 1; }
