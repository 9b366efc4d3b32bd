// Loads of little-endian numbers from any address.
#ifndef POLYGLOT_DETAIL_BYTES_HPP
#define POLYGLOT_DETAIL_BYTES_HPP

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#if defined(_MSC_VER) && !defined(__clang__)
#define POLYGLOT_INLINE __forceinline
#elif defined(__OPTIMIZE__)
#define POLYGLOT_INLINE inline __attribute__((always_inline))
#else
#define POLYGLOT_INLINE inline
#endif

namespace polyglot::detail {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

inline constexpr bool little_endian = std::endian::native == std::endian::little;

template <class Unsigned>
POLYGLOT_INLINE Unsigned load(const u8* at) noexcept {
    Unsigned value = 0;
    if constexpr (little_endian) {
        std::memcpy(&value, at, sizeof value);
    } else {
        for (std::size_t i = sizeof value; i-- > 0;) value = static_cast<Unsigned>(u64{value} << 8 | at[i]);
    }
    return value;
}

inline u64 load_unsigned(const u8* at, u32 size) noexcept {
    return size == 1 ? *at : size == 2 ? load<u16>(at) : size == 4 ? load<u32>(at) : load<u64>(at);
}

POLYGLOT_INLINE const u8* bytes_at(const void* address) noexcept { return static_cast<const u8*>(address); }

template <class T>
POLYGLOT_INLINE const T* object_at(const void* address) noexcept {
    return static_cast<const T*>(address);
}

/// `align` is a power of two.
constexpr u64 align_up(u64 offset, u64 align) noexcept { return (offset + align - 1) & ~(align - 1); }

/// The first of `low` to `high` for which `before` is false. It must be true for some, and then false for the rest.
template <class Predicate>
POLYGLOT_INLINE u32 bisect(u32 low, u32 high, Predicate before) {
    while (low < high) {
        const u32 middle = low + (high - low) / 2;
        if (before(middle)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

}  // namespace polyglot::detail

#endif
