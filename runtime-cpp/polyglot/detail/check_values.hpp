// Checks one slot of many elements. These loops are most of the cost of opening a package.
#ifndef POLYGLOT_DETAIL_CHECK_VALUES_HPP
#define POLYGLOT_DETAIL_CHECK_VALUES_HPP

#include "avx2.hpp"
#include "image.hpp"

namespace polyglot::detail {

/// The positions of one slot in neighbouring elements.
///
/// Loops branch on a value only where the branch ends them, since a branch that is hard to predict costs many checks.
struct column {
    const u8* data;
    std::size_t first, end, stride;
};

template <class Unsigned>
bool has_only_bits(column values, u64 allowed) noexcept {
    Unsigned seen = 0;
    for (std::size_t at = values.first; at < values.end; at += values.stride) seen |= load<Unsigned>(values.data + at);
    return !(seen & ~allowed);
}

template <class Unsigned>
bool is_within(column values, u64 low, u64 high) noexcept {
    const u64 span = high - low;
    for (std::size_t at = values.first; at < values.end; at += values.stride) {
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
        for (std::size_t at = values.first; at < values.end; at += values.stride) {
            const u64 bit = load<Unsigned>(values.data + at) - low;
            if (bit > 63) return false;
            seen |= u64{1} << bit;
        }
        return !(seen & ~allowed);
    }
    for (std::size_t at = values.first; at < values.end; at += values.stride) {
        const u64 value = load<Unsigned>(values.data + at);
        const u64* nearest = members;
        for (u32 left = count; left > 1; left -= left / 2) nearest += nearest[left / 2] <= value ? left / 2 : 0;
        if (*nearest != value) return false;
    }
    return true;
}

/// All bits if the count is not 0.
POLYGLOT_INLINE u32 mask_of(u32 count) noexcept { return 0 - static_cast<u32>(count != 0); }

/// Stops at the first span that is empty or wrong, and returns its position. Most columns have neither.
inline std::size_t skip_filled_text_spans(column spans, const section& text, u64& used) noexcept {
    const signed char* bytes = object_at<signed char>(spans.data + text.position);
    const u64 size = text.size;
    std::size_t at = spans.first;
    u32 distance = static_cast<u32>(at) - text.position;
    u64 total = 0;
    for (; at < spans.end; at += spans.stride, distance += static_cast<u32>(spans.stride)) {
        const u64 start = u32{distance + load<u32>(spans.data + at)}, count = load<u32>(spans.data + at + 4);
        const u64 stop = start + count;
        if (stop >= size || count == 0 || bytes[stop] != 0 || bytes[start] < -0x40) break;
        total += count;
    }
    used += total;
    return at;
}

/// Adds the spans' counts to `used`.
inline bool are_text_spans(column spans, const section& text, u64& used) noexcept {
    // An empty span is checked as if it began the section. With no section, that is the first byte of the file.
    const u8* bytes = spans.data + text.position;
    const u32 origin = text.position, size = text.size ? text.size : 1;
    u32 bad = 0;
    u64 total = 0;
    for (std::size_t at = skip_filled_text_spans(spans, text, used); at < spans.end; at += spans.stride) {
        const u32 offset = load<u32>(spans.data + at), count = load<u32>(spans.data + at + 4), filled = mask_of(count);
        const u32 start = (static_cast<u32>(at) + offset - origin) & filled;
        const u64 stop = u64{start} + count;
        if (stop >= size) return false;
        bad |= ((bytes[stop] | u32{(bytes[start] & 0xC0) == 0x80}) & filled) | (offset & ~filled);
        total += count;
    }
    used += total;
    return !bad;
}

/// Whether each span starts where the one before it ended. `used` counts the pool's elements that are covered.
template <bool AtMostOne>
bool are_array_spans(column spans, const section& pool, u64& used) noexcept {
#ifdef POLYGLOT_AVX2
    if (!AtMostOne && avx2::is_supported()) {
        spans.first =
            avx2::skip_array_spans(spans.data, spans.first, spans.end, spans.stride, pool.position, pool.stride, used);
    }
#endif
    const u32 stride = pool.stride, step = static_cast<u32>(spans.stride);
    u64 total = used;
    u32 expected = pool.position + static_cast<u32>(total) * stride - static_cast<u32>(spans.first);
    for (std::size_t at = spans.first; at < spans.end; at += spans.stride) {
        const u32 count = load<u32>(spans.data + at + 4);
        if (load<u32>(spans.data + at) != (expected & mask_of(count)) || (AtMostOne && count > 1)) return false;
        expected += count * stride - step;
        total += count;
    }
    used = total;
    return true;
}

}  // namespace polyglot::detail

#endif
