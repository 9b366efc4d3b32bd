// Checks that pointers aim at the starts of elements, without dividing and without reading their targets.
#ifndef POLYGLOT_DETAIL_CHECK_POINTERS_HPP
#define POLYGLOT_DETAIL_CHECK_POINTERS_HPP

#include "check_values.hpp"

namespace polyglot::detail {

/// The quotient of a multiple of 2^bits. Any other number gives at least 2^(32 - bits).
POLYGLOT_INLINE u32 rotate_right(u32 value, u32 bits) noexcept { return value >> bits | value << ((0 - bits) & 31); }

/// Of an odd number, modulo 2^32.
inline u32 inverse_of(u32 odd) noexcept {
    u32 inverse = odd;
    for (int i = 0; i < 4; ++i) inverse *= 2 - odd * inverse;
    return inverse;
}

/// `is_start` takes a distance from `origin`. It must accept 0, which null pointers are turned into.
template <bool Nullable, class Predicate>
bool are_pointers(column pointers, u32 origin, Predicate is_start) noexcept {
    u32 distance = static_cast<u32>(pointers.first) + 1 - origin;
    for (std::size_t at = pointers.first; at < pointers.end; at += pointers.stride) {
        // Where null is not allowed it aims at its own second byte, where no element starts.
        const u32 offset = load<u32>(pointers.data + at);
        if (!is_start(Nullable ? (distance + offset) & mask_of(offset) : distance + offset)) return false;
        distance += static_cast<u32>(pointers.stride);
    }
    return true;
}

template <class Predicate>
bool are_pointers(column pointers, bool nullable, u32 origin, Predicate is_start) noexcept {
    return nullable ? are_pointers<true>(pointers, origin, is_start) : are_pointers<false>(pointers, origin, is_start);
}

inline bool aim_at_section(column pointers, bool nullable, const section& target) noexcept {
    if (!target.count) return pointers.first >= pointers.end || (nullable && has_only_bits<u32>(pointers, 0));
    const auto shift = static_cast<u32>(std::countr_zero(target.stride));
    const u32 inverse = inverse_of(target.stride >> shift);
#ifdef POLYGLOT_AVX2
    if (avx2::is_supported()) {
        pointers.first = avx2::skip_pointers(pointers.data, pointers.first, pointers.end, pointers.stride, nullable,
                                             target.position, inverse, shift, target.count);
    }
#endif
    // Times the inverse modulo 2^32, a multiple of the stride gives its quotient, and all else too large a number.
    return are_pointers(pointers, nullable, target.position, [=, count = target.count](u32 distance) {
        return rotate_right(distance * inverse, shift) < count;
    });
}

/// A bit for each place where an object of a hierarchy starts, for pointers that may aim at several sections.
class object_starts {
public:
    bool aim_at(const image& package, column pointers, bool nullable, rows family) {
        if (!bits_.size()) mark(package);
        const section &first = package.sections[family.first], &last = package.sections[family.end() - 1];
        const u32 base = (first.position - origin_) >> shift_,
                  places = (last.position + last.size - first.position) >> shift_;
        return are_pointers(pointers, nullable, first.position,
                            [=, bits = bits_.begin(), shift = shift_](u32 distance) {
                                const u32 place = rotate_right(distance, shift);
                                return place < places && (bits[(base + place) / 32] >> (base + place) % 32 & 1);
                            });
    }

private:
    void mark(const image& package) {
        const section *first = package.sections.begin(), *stop = first + package.object_sections().count;
        const auto is_tagged = [&](const section& one) { return package.schema->structs[one.id].tagged; };
        while (!is_tagged(*first)) ++first;
        while (!is_tagged(stop[-1])) --stop;
        u32 strides = 8;  // Sections start at multiples of 8.
        for (const section* one = first; one != stop; ++one) strides |= is_tagged(*one) ? one->stride : 0;
        shift_ = static_cast<u32>(std::countr_zero(strides));
        origin_ = first->position;
        bits_ = list<u32>(((stop[-1].position + stop[-1].size - origin_) >> shift_) / 32 + 1, 0);
        for (const section* one = first; one != stop; ++one) {
            if (!is_tagged(*one)) continue;
            u32* const bits = bits_.begin();
            const u32 step = one->stride >> shift_;
            u32 place = (one->position - origin_) >> shift_;
            for (u32 left = one->count; left; --left, place += step) bits[place / 32] |= u32{1} << place % 32;
        }
    }

    list<u32> bits_;
    u32 origin_ = 0, shift_ = 0;
};

}  // namespace polyglot::detail

#endif
