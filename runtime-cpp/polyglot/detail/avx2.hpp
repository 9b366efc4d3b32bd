// Checks eight pointers or array spans at a time, on x86-64 processors that have AVX2.
#ifndef POLYGLOT_DETAIL_AVX2_HPP
#define POLYGLOT_DETAIL_AVX2_HPP

#include "bytes.hpp"

#if defined(__GNUC__) && defined(__x86_64__) && defined(__linux__)
#if __has_builtin(__builtin_shufflevector)
#define POLYGLOT_AVX2 __attribute__((target("avx2")))
#endif
#endif

#ifdef POLYGLOT_AVX2

/// Each function passes over groups that are sound and returns where it stopped. The plain loops judge the rest.
namespace polyglot::detail::avx2 {

using words = u32 __attribute__((vector_size(32)));
using pairs = u64 __attribute__((vector_size(32)));

inline bool is_supported() noexcept { return __builtin_cpu_supports("avx2"); }

POLYGLOT_AVX2 POLYGLOT_INLINE bool any(words lanes) noexcept {
    using halves = long long __attribute__((vector_size(32)));
    return !__builtin_ia32_ptestz256(reinterpret_cast<halves>(lanes), reinterpret_cast<halves>(lanes));
}

/// Four spans, as offset and count in turn.
POLYGLOT_AVX2 POLYGLOT_INLINE words load_spans(const u8* at, std::size_t stride) noexcept {
    return reinterpret_cast<words>(
        pairs{load<u64>(at), load<u64>(at + stride), load<u64>(at + 2 * stride), load<u64>(at + 3 * stride)});
}

/// As `aim_at_section`, whose numbers it takes.
POLYGLOT_AVX2 inline std::size_t skip_pointers(const u8* data, std::size_t at, std::size_t end, std::size_t stride,
                                               bool nullable, u32 origin, u32 inverse, u32 shift, u32 count) noexcept {
    words distances = words{0, 1, 2, 3, 4, 5, 6, 7} * static_cast<u32>(stride) + (static_cast<u32>(at) + 1 - origin);
    const u32 may_be_null = nullable ? ~u32{0} : 0, back = (32 - shift) % 32;
    for (; at + 7 * stride < end; at += 8 * stride, distances += 8 * static_cast<u32>(stride)) {
        words offsets;
        if (stride == 4) {
            std::memcpy(&offsets, data + at, sizeof offsets);
        } else {
            const u8* first = data + at;
            offsets = words{load<u32>(first),
                            load<u32>(first + stride),
                            load<u32>(first + 2 * stride),
                            load<u32>(first + 3 * stride),
                            load<u32>(first + 4 * stride),
                            load<u32>(first + 5 * stride),
                            load<u32>(first + 6 * stride),
                            load<u32>(first + 7 * stride)};
        }
        const words scaled = (distances + offsets) * inverse;
        const words outside = reinterpret_cast<words>((scaled >> shift | scaled << back) >= count);
        if (any(outside & ~(reinterpret_cast<words>(offsets == 0) & may_be_null))) break;
    }
    return at;
}

/// As `are_array_spans`. `used` counts the elements of the pool at `origin` that are covered.
POLYGLOT_AVX2 inline std::size_t skip_array_spans(const u8* data, std::size_t at, std::size_t end, std::size_t stride,
                                                  u32 origin, u32 element_size, u64& used) noexcept {
    // A group with a longer array is left to the plain loop, so that these sums cannot overflow.
    constexpr u32 too_long = 0xFF000000;
    constexpr words zero{};
    words distances = origin - static_cast<u32>(at) - words{0, 1, 2, 3, 4, 5, 6, 7} * static_cast<u32>(stride);
    u64 total = used;
    for (; at + 7 * stride < end; at += 8 * stride, distances -= 8 * static_cast<u32>(stride)) {
        const words low = load_spans(data + at, stride), high = load_spans(data + at + 4 * stride, stride);
        const words offsets = __builtin_shufflevector(low, high, 0, 2, 4, 6, 8, 10, 12, 14);
        const words counts = __builtin_shufflevector(low, high, 1, 3, 5, 7, 9, 11, 13, 15);
        words sums = counts + reinterpret_cast<words>(reinterpret_cast<pairs>(counts) << 32);
        sums += __builtin_shufflevector(sums, sums, 1, 1, 1, 1, 5, 5, 5, 5) & ~words{~0u, ~0u, 0, 0, ~0u, ~0u, 0, 0};
        sums += __builtin_shufflevector(sums, sums, 3, 3, 3, 3, 3, 3, 3, 3) & ~words{~0u, ~0u, ~0u, ~0u, 0, 0, 0, 0};
        const words expected = distances + (sums - counts + static_cast<u32>(total)) * element_size;
        if (any((offsets ^ (expected & ~reinterpret_cast<words>(counts == zero))) | (counts & too_long))) break;
        total += sums[7];
    }
    used = total;
    return at;
}

}  // namespace polyglot::detail::avx2

#endif

#endif
