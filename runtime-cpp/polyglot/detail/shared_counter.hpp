// A counter for several threads, without the compile time of <atomic>.
#ifndef POLYGLOT_DETAIL_SHARED_COUNTER_HPP
#define POLYGLOT_DETAIL_SHARED_COUNTER_HPP

#include "bytes.hpp"

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#endif

namespace polyglot::detail {

class shared_counter {
public:
    constexpr explicit shared_counter(std::int64_t start) noexcept : count_(start) {}

#if defined(_MSC_VER) && !defined(__clang__)
    u64 get() noexcept { return static_cast<u64>(_InterlockedCompareExchange64(&count_, 0, 0)); }
    /// Returns the new count.
    u64 add(std::int64_t step) noexcept {
        for (;;) {
            const auto old = static_cast<std::int64_t>(get());
            if (_InterlockedCompareExchange64(&count_, old + step, old) == old) return static_cast<u64>(old + step);
        }
    }
#else
    u64 get() noexcept { return static_cast<u64>(__atomic_load_n(&count_, __ATOMIC_RELAXED)); }
    /// Returns the new count.
    u64 add(std::int64_t step) noexcept {
        return static_cast<u64>(__atomic_add_fetch(&count_, step, __ATOMIC_ACQ_REL));
    }
#endif

private:
    alignas(8) std::int64_t count_;
};

}  // namespace polyglot::detail

#endif
