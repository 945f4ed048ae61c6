#pragma once

// Ridgeline uses only MPI's C interface.
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#endif
#include <mpi.h>

#include <exception>
#include <ridgeline/engine/communicator.hpp>

namespace ridgeline::detail {

/// The ranks of a communicator. Every step is the same exchange: messages merge up a binomial tree to rank 0, which
/// broadcasts the result. So all ranks get the same bits, and a rank that fails can tell the others at whichever step
/// they have reached.
class MpiCommunicator final : public Communicator {
 public:
  /// It talks on a copy of `communicator`, so it never meets the user's messages.
  explicit MpiCommunicator(MPI_Comm communicator) {
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (started == 0 || ended != 0) reject("a Shard is fitted between MPI_Init and MPI_Finalize");
    if (communicator == MPI_COMM_NULL) reject("the communicator is MPI_COMM_NULL");
    check(MPI_Comm_dup(communicator, &communicator_));
    MPI_Comm_rank(communicator_, &rank_);
    MPI_Comm_size(communicator_, &size_);
  }
  ~MpiCommunicator() override { MPI_Comm_free(&communicator_); }

  /// Under MPI_THREAD_SINGLE, which plain MPI_Init gives, a process may not start threads at all.
  static bool allows_threads() {
    int level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&level);
    return level >= MPI_THREAD_FUNNELED;
  }

  [[nodiscard]] Matrix combine(Matrix own, Merge merge) const override {
    if (raised_) raise(*raised_);  // A search has caught it, but some ranks have left.
    Message result = exchange({Kind::data, rank_, std::move(own)}, merge);
    if (result.kind != Kind::data) raise(result);
    return std::move(result.numbers);
  }

  /// Runs `work`, which may call `combine`. If it throws on any rank, this throws on all, and names the lowest one.
  void together(FunctionRef<void()> work) const {
    Message last{Kind::done, rank_, {}};
    try {
      work();
    } catch (...) {
      if (!raised_) last = describe_exception();
    }
    if (raised_) raise(*raised_);
    last = exchange(std::move(last), [](Matrix&, Matrix&) {});
    if (last.kind != Kind::done) raise(last);
  }

 private:
  enum class Kind : std::int64_t { data, done, invalid_argument, parse_error, other_error };

  struct Message {
    Kind kind;
    int rank;
    Matrix numbers;   // for an error, the characters of its text
    int repeats = 1;  // the ranks that have this error

    [[nodiscard]] bool is_error() const { return kind > Kind::done; }
  };

  static void check(int code) {
    if (code != MPI_SUCCESS) throw Error(concat("an MPI call failed with code ", code));
  }

  static Message error_message(Kind kind, int rank, std::string_view text) {
    Matrix characters(1, std::ssize(text));
    std::copy(text.begin(), text.end(), characters.data());
    return {kind, rank, std::move(characters)};
  }

  [[nodiscard]] Message describe_exception() const {
    try {
      throw;
    } catch (const InvalidArgument& error) {
      return error_message(Kind::invalid_argument, rank_, error.what());
    } catch (const ParseError& error) {
      return error_message(Kind::parse_error, rank_, error.what());
    } catch (const std::exception& error) {
      return error_message(Kind::other_error, rank_, error.what());
    } catch (...) {
      return error_message(Kind::other_error, rank_, "an exception of unknown type");
    }
  }

  [[noreturn]] void raise(const Message& message) const {
    if (!raised_) raised_ = message;
    std::string text;
    for (Index i = 0; i < message.numbers.size(); ++i) text += static_cast<char>(message.numbers(i));
    if (message.repeats < size_) text = concat("rank ", message.rank, ": ", text);
    if (message.kind == Kind::invalid_argument) throw InvalidArgument(text);
    if (message.kind == Kind::parse_error) throw ParseError(text);
    throw Error(text);
  }

  void join(Message& total, Message& other, Merge merge) const {
    if (total.is_error() && other.kind == total.kind && other.numbers.size() == total.numbers.size() &&
        other.numbers == total.numbers) {
      total.repeats += other.repeats;
    }
    if (total.is_error()) return;
    if (other.is_error()) {
      total = std::move(other);
      return;
    }
    const bool has_both = total.numbers.rows() > 0 && other.numbers.rows() > 0;
    if (other.kind != total.kind || (has_both && other.numbers.rows() != total.numbers.rows())) {
      total = error_message(Kind::other_error, other.rank,
                            "it has left the others' path: all ranks must run the same program");
      return;
    }
    try {
      merge_into(total.numbers, std::move(other.numbers), merge);
    } catch (...) {
      total = describe_exception();
    }
  }

  [[nodiscard]] Message exchange(Message own, Merge merge) const {
    for (int step = 1; step < size_; step *= 2) {
      if ((rank_ & step) != 0) {
        transfer(own, [&](void* data, int count, MPI_Datatype type) {
          return MPI_Send(data, count, type, rank_ - step, 0, communicator_);
        });
        break;
      }
      if (rank_ + step >= size_) continue;
      Message other{};
      transfer(other, [&](void* data, int count, MPI_Datatype type) {
        return MPI_Recv(data, count, type, rank_ + step, 0, communicator_, MPI_STATUS_IGNORE);
      });
      join(own, other, merge);
    }
    transfer(own,
             [&](void* data, int count, MPI_Datatype type) { return MPI_Bcast(data, count, type, 0, communicator_); });
    return own;
  }

  /// Sends or receives a message, as `move` does: its header, and then its numbers in pieces that an `int` can count.
  void transfer(Message& message, FunctionRef<int(void*, int, MPI_Datatype)> move) const {
    constexpr Index piece = Index{1} << 27U;
    Matrix& numbers = message.numbers;
    std::array<std::int64_t, 5> header{static_cast<std::int64_t>(message.kind), message.rank, message.repeats,
                                       numbers.rows(), numbers.cols()};
    check(move(header.data(), static_cast<int>(header.size()), MPI_INT64_T));
    message.kind = static_cast<Kind>(header[0]);
    message.rank = static_cast<int>(header[1]);
    message.repeats = static_cast<int>(header[2]);
    try {
      numbers.resize(header[3], header[4]);
    } catch (const std::bad_alloc&) {
      MPI_Abort(communicator_, 1);  // halfway through a message there is no way to tell the others
    }
    // Not by `for_blocks`, which calls the user's `on_progress`: that may throw, and the others would wait forever.
    for (Index first = 0; first < numbers.size(); first += piece)
      check(move(&numbers(first), static_cast<int>(std::min(piece, numbers.size() - first)), MPI_DOUBLE));
  }

  MPI_Comm communicator_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  mutable std::optional<Message> raised_;
};

}  // namespace ridgeline::detail
