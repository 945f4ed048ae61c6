// Rows in chunks and on other ranks, and the classifiers that are more than a statement.

#include <ridgeline/engine/classifiers/discriminant.ipp>
#include <ridgeline/engine/classifiers/naive_bayes.ipp>
#include <ridgeline/engine/classifiers/svm.ipp>
#include <ridgeline/engine/streaming/chunk.ipp>
#include <ridgeline/engine/streaming/communicator.ipp>
#include <ridgeline/engine/streaming/streaming.ipp>
#include <ridgeline/engine/streaming/summary.ipp>
