#include "engine/train/ordered_pieces.h"

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <utility>
#include <vector>

#include "kernels/common/parallel.h"

namespace gpuidx {
namespace {

// Unwinds a worker after another has failed.
struct Abandoned : std::exception {};

// A ring of buffers. A piece that is finished before its turn stays in the ring, and whoever writes
// the piece before it writes it too, so that its worker need not sleep.
class PieceRing {
 public:
  PieceRing(std::size_t size, const WritePiece& write) : slots_(size), write_(write) {}

  ByteWriter& begin(std::size_t piece) {
    wait_until([&] { return piece < turn_ + slots_.size(); });
    return slot_of(piece).bytes;
  }

  void write_unfinished(std::size_t piece) {
    wait_until([&] { return turn_ == piece; });
    drain(piece);
  }

  void finish(std::size_t piece) {
    std::unique_lock lock(mutex_);
    slot_of(piece).is_finished = true;
    if (piece != turn_) return;
    while (std::exchange(slot_of(turn_).is_finished, false)) {
      lock.unlock();
      drain(turn_);
      lock.lock();
      ++turn_;
      changed_.notify_all();
    }
  }

  void abandon() {
    const std::lock_guard lock(mutex_);
    abandoned_ = true;
    changed_.notify_all();
  }

 private:
  struct alignas(64) Slot {
    ByteWriter bytes;
    bool is_finished = false;
  };

  Slot& slot_of(std::size_t piece) { return slots_[piece % slots_.size()]; }

  void drain(std::size_t piece) {
    ByteWriter& bytes = slot_of(piece).bytes;
    write_(piece, bytes.view());
    bytes.clear();
  }

  template <class Condition>
  void wait_until(Condition condition) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return abandoned_ || condition(); });
    if (abandoned_) throw Abandoned();
  }

  std::vector<Slot> slots_;
  const WritePiece& write_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t turn_ = 0;
  bool abandoned_ = false;
};

}  // namespace

// Only a running worker takes a piece, so the piece whose turn it is can always go on.
void write_in_order(std::size_t pieces, unsigned workers, std::size_t buffer_bytes,
                    const MakePiece& make, const WritePiece& write) {
  PieceRing ring(workers == 1 ? 1 : kBuffersPerWorker * workers, write);
  std::atomic<std::size_t> next_piece = 0;
  run_in_parallel(workers, workers, [&](std::size_t worker) {
    try {
      for (std::size_t piece = next_piece++; piece < pieces; piece = next_piece++) {
        ByteWriter& buffer = ring.begin(piece);
        make(piece, worker, [&](const Append& append) {
          append(buffer);
          if (buffer.size() >= buffer_bytes) ring.write_unfinished(piece);
        });
        ring.finish(piece);
      }
    } catch (const Abandoned&) {
      return;
    } catch (...) {
      ring.abandon();
      throw;
    }
  });
}

}  // namespace gpuidx
