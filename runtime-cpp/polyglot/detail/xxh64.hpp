// XXH64 with seed 0: the checksum, the fingerprint and the hash of keys.
#ifndef POLYGLOT_DETAIL_XXH64_HPP
#define POLYGLOT_DETAIL_XXH64_HPP

#include "bytes.hpp"

namespace polyglot::detail {
namespace xxh {

inline constexpr u64 prime1 = 0x9E3779B185EBCA87, prime2 = 0xC2B2AE3D27D4EB4F, prime3 = 0x165667B19E3779F9,
                     prime4 = 0x85EBCA77C2B2AE63, prime5 = 0x27D4EB2F165667C5;

template <int Bits>
POLYGLOT_INLINE u64 rotate(u64 value) noexcept {
    return value << Bits | value >> (64 - Bits);
}

POLYGLOT_INLINE u64 mix(u64 lane, u64 input) noexcept { return rotate<31>(lane + input * prime2) * prime1; }

POLYGLOT_INLINE u64 merge(u64 hash, u64 lane) noexcept { return (hash ^ mix(0, lane)) * prime1 + prime4; }

/// The state after one or more whole stripes of 32 bytes.
inline u64 stripes(const u8* at, const u8* end) noexcept {
    u64 a = prime1 + prime2, b = prime2, c = 0, d = 0 - prime1;
    for (; at != end; at += 32) {
        a = mix(a, load<u64>(at));
        b = mix(b, load<u64>(at + 8));
        c = mix(c, load<u64>(at + 16));
        d = mix(d, load<u64>(at + 24));
    }
    const u64 hash = rotate<1>(a) + rotate<7>(b) + rotate<12>(c) + rotate<18>(d);
    return merge(merge(merge(merge(hash, a), b), c), d);
}

}  // namespace xxh

/// Inlined, since most keys are shorter than a stripe.
POLYGLOT_INLINE u64 xxh64(const void* data, std::size_t size) noexcept {
    using namespace xxh;
    const u8* at = bytes_at(data);
    std::size_t left = size % 32;
    u64 hash = prime5;
    if (size >= 32) {
        hash = stripes(at, at + (size - left));
        at += size - left;
    }
    hash += size;
    for (; left >= 8; left -= 8, at += 8) hash = rotate<27>(hash ^ mix(0, load<u64>(at))) * prime1 + prime4;
    if (left >= 4) {
        hash = rotate<23>(hash ^ load<u32>(at) * prime1) * prime2 + prime3;
        left -= 4, at += 4;
    }
    for (; left; --left, ++at) hash = rotate<11>(hash ^ *at * prime5) * prime1;
    hash = (hash ^ hash >> 33) * prime2;
    hash = (hash ^ hash >> 29) * prime3;
    return hash ^ hash >> 32;
}

}  // namespace polyglot::detail

#endif
