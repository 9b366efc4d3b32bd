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

inline constexpr u32 stripe = 32;

struct lanes {
    u64 a = prime1 + prime2, b = prime2, c = 0, d = 0 - prime1;

    /// Takes whole stripes.
    void take(const u8* at, const u8* end) noexcept {
        lanes next = *this;  // A copy stays in registers, since the bytes cannot alias it.
        for (; at != end; at += stripe) {
            next.a = mix(next.a, load<u64>(at));
            next.b = mix(next.b, load<u64>(at + 8));
            next.c = mix(next.c, load<u64>(at + 16));
            next.d = mix(next.d, load<u64>(at + 24));
        }
        *this = next;
    }

    u64 merged() const noexcept {
        const u64 hash = rotate<1>(a) + rotate<7>(b) + rotate<12>(c) + rotate<18>(d);
        return merge(merge(merge(merge(hash, a), b), c), d);
    }
};

/// Takes the bytes after the last whole stripe, which start at `at`. `size` counts the whole input.
POLYGLOT_INLINE u64 finish(u64 hash, const u8* at, std::size_t size) noexcept {
    std::size_t left = size % stripe;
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

}  // namespace xxh

/// Hashes a buffer a piece at a time, so that other work can use each piece while it is in the cache.
class running_hash {
public:
    running_hash() = default;
    running_hash(const u8* data, std::size_t size) noexcept : at_(data), size_(size) {}

    /// Takes the whole stripes that end at or before `end`, which is inside the buffer or at its end.
    void advance_to(const u8* end) noexcept {
        if (!size_ || end <= at_) return;
        const std::size_t step = static_cast<std::size_t>(end - at_) / xxh::stripe * xxh::stripe;
        lanes_.take(at_, at_ + step);
        at_ += step, done_ += step;
    }

    u64 finish() noexcept {
        advance_to(at_ + (size_ - done_));
        return xxh::finish(done_ ? lanes_.merged() : xxh::prime5, at_, size_);
    }

private:
    const u8* at_ = nullptr;
    std::size_t size_ = 0, done_ = 0;
    xxh::lanes lanes_;
};

inline u64 xxh64_of_long(const void* data, std::size_t size) noexcept {
    return running_hash(bytes_at(data), size).finish();
}

/// Inlined, since most keys are shorter than a stripe.
POLYGLOT_INLINE u64 xxh64(const void* data, std::size_t size) noexcept {
    return size < xxh::stripe ? xxh::finish(xxh::prime5, bytes_at(data), size) : xxh64_of_long(data, size);
}

}  // namespace polyglot::detail

#endif
