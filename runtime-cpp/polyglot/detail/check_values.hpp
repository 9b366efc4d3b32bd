// Checks one slot of many elements. These loops are most of the cost of opening a package.
#ifndef POLYGLOT_DETAIL_CHECK_VALUES_HPP
#define POLYGLOT_DETAIL_CHECK_VALUES_HPP

#include "image.hpp"

namespace polyglot::detail {

/// The positions of one slot in neighbouring elements. No loop branches on a value unless that value is wrong.
struct column {
    const u8* data;
    u32 first, end, stride;
};

template <class Unsigned>
bool has_only_bits(column values, u64 allowed) noexcept {
    Unsigned seen = 0;
    for (u32 at = values.first; at < values.end; at += values.stride) seen |= load<Unsigned>(values.data + at);
    return !(seen & ~allowed);
}

template <class Unsigned>
bool is_within(column values, u64 low, u64 high) noexcept {
    const u64 span = high - low;
    for (u32 at = values.first; at < values.end; at += values.stride) {
        if (load<Unsigned>(values.data + at) - low > span) return false;
    }
    return true;
}

template <class Unsigned>
bool are_members(column values, const schema_tables& schema, const enum_entry& declared) noexcept {
    if (declared.is_flags) return has_only_bits<Unsigned>(values, declared.mask);
    const u64* members = &schema.values[declared.values.first];
    const u32 count = declared.values.count;
    const u64 low = members[0], high = members[count - 1];
    if (high - low == count - 1) return is_within<Unsigned>(values, low, high);
    if (high - low < 64) {
        u64 allowed = 0, seen = 0;
        for (u32 i = 0; i < count; ++i) allowed |= u64{1} << (members[i] - low);
        for (u32 at = values.first; at < values.end; at += values.stride) {
            const u64 bit = load<Unsigned>(values.data + at) - low;
            if (bit > 63) return false;
            seen |= u64{1} << bit;
        }
        return !(seen & ~allowed);
    }
    for (u32 at = values.first; at < values.end; at += values.stride) {
        const u64 value = load<Unsigned>(values.data + at);
        const u64* nearest = members;
        for (u32 left = count; left > 1; left -= left / 2) nearest += nearest[left / 2] <= value ? left / 2 : 0;
        if (*nearest != value) return false;
    }
    return true;
}

/// All bits if the count is not 0.
POLYGLOT_INLINE u32 mask_of(u32 count) noexcept { return 0 - static_cast<u32>(count != 0); }

/// The text section must be valid, and `Ascii` only if it is. Adds the spans' counts to `used`.
template <bool Ascii>
bool are_text_spans(column spans, const section& text, u64& used) noexcept {
    // An empty span is checked as if it began the section. With no section, that is the first byte of the file.
    const u8* bytes = spans.data + text.position;
    const u32 origin = text.position, size = text.size ? text.size : 1;
    u32 bad = 0;
    u64 total = 0;
    for (u32 at = spans.first; at < spans.end; at += spans.stride) {
        const u32 offset = load<u32>(spans.data + at), count = load<u32>(spans.data + at + 4), filled = mask_of(count);
        const u32 start = (at + offset - origin) & filled;
        const u64 stop = u64{start} + count;
        if (stop >= size) return false;
        bad |= (bytes[stop] & filled) | (offset & ~filled);
        if constexpr (!Ascii) bad |= (bytes[start] & 0xC0) == 0x80;
        total += count;
    }
    used += total;
    return !bad;
}

/// Whether each span starts where the one before it ended. `used` counts the pool's elements that are covered.
template <bool AtMostOne>
bool are_array_spans(column spans, const section& pool, u64& used) noexcept {
    const u32 origin = pool.position, stride = pool.stride;
    u32 bad = 0;
    u64 total = used;
    for (u32 at = spans.first; at < spans.end; at += spans.stride) {
        const u32 offset = load<u32>(spans.data + at), count = load<u32>(spans.data + at + 4);
        bad |= offset ^ ((origin + static_cast<u32>(total) * stride - at) & mask_of(count));
        if constexpr (AtMostOne) bad |= count >> 1;
        total += count;
    }
    used = total;
    return !bad;
}

/// Tells whether a position starts an element of a section, without dividing.
class element_starts {
public:
    element_starts() = default;
    explicit element_starts(const section& target) noexcept : origin_(target.position), count_(target.count) {
        if (!count_) return;
        shift_ = std::countr_zero(target.stride);
        const u32 odd = inverse_ = target.stride >> shift_;
        for (int i = 0; i < 4; ++i) inverse_ *= 2 - odd * inverse_;
    }

    /// Times the inverse modulo 2^32 and rotated, a multiple of the stride gives its quotient, and all else more.
    POLYGLOT_INLINE bool operator()(u32 position) const noexcept {
        const u32 scaled = (position - origin_) * inverse_;
        return (scaled >> shift_ | scaled << (-shift_ & 31)) < count_;
    }

private:
    u32 origin_ = 0, count_ = 0, inverse_ = 0;
    int shift_ = 0;
};

template <class Predicate>
bool are_pointers(column pointers, bool nullable, Predicate is_target) noexcept {
    u32 good = 1;
    for (u32 at = pointers.first; at < pointers.end; at += pointers.stride) {
        const u32 offset = load<u32>(pointers.data + at);
        // A null pointer aims at its own second byte, where no element starts.
        good &= static_cast<u32>(is_target(at + 1 + offset)) | static_cast<u32>((offset == 0) & nullable);
    }
    return good != 0;
}

}  // namespace polyglot::detail

#endif
