#pragma once

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace gpuidx {

// Objects that one thread at a time may use, kept between uses for their caches. There are as many
// as have been in use at once.
template <class T>
class IdlePool {
 public:
  // The arguments make a new one if none is idle.
  std::unique_ptr<T> take(const auto&... arguments) {
    if (const std::lock_guard lock(mutex_); !idle_.empty()) {
      std::unique_ptr<T> object = std::move(idle_.back());
      idle_.pop_back();
      return object;
    }
    return std::make_unique<T>(arguments...);
  }

  void give_back(std::unique_ptr<T> object) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(object));
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<T>> idle_;
};

}  // namespace gpuidx
