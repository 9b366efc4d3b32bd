// Searches hash tables and sorted indexes.
#ifndef POLYGLOT_DETAIL_LOOKUP_HPP
#define POLYGLOT_DETAIL_LOOKUP_HPP

#include "../ranges.hpp"
#include "../views.hpp"
#include "xxh64.hpp"

namespace polyglot::detail {

/// Compares short text in a few overlapping loads, which is quicker than calling memcmp.
POLYGLOT_INLINE bool same_text(std::string_view left, std::string_view right) noexcept {
    const std::size_t size = left.size();
    if (size != right.size()) return false;
    const u8 *a = bytes_at(left.data()), *b = bytes_at(right.data());
    if (size >= 8) {
        u64 differ = load<u64>(a + size - 8) ^ load<u64>(b + size - 8);
        for (std::size_t i = 0; i + 8 < size; i += 8) differ |= load<u64>(a + i) ^ load<u64>(b + i);
        return !differ;
    }
    if (size >= 4) return !((load<u32>(a) ^ load<u32>(b)) | (load<u32>(a + size - 4) ^ load<u32>(b + size - 4)));
    return size == 0 || !((a[0] ^ b[0]) | (a[size / 2] ^ b[size / 2]) | (a[size - 1] ^ b[size - 1]));
}

/// The element whose `key_of` is the key, or null. Eight tags are compared at once.
template <class KeyOf>
POLYGLOT_INLINE const u8* find_hashed(const index_table& table, std::string_view key, KeyOf key_of) noexcept {
    if (!table.buckets) return nullptr;
    constexpr u64 ones = 0x0101010101010101, tops = ones << 7;
    const u64 hash = xxh64(key.data(), key.size()), wanted = (hash & 0x7F) * ones | tops;
    for (std::size_t at = static_cast<u32>((hash >> 32) * table.buckets >> 32);; at += 8) {
        const u64 tags = load<u64>(table.tags + at), differ = tags ^ wanted;
        // This may flag a full slot whose tag differs, but never an empty one.
        for (u64 matches = (differ - ones) & ~differ & tops; matches; matches &= matches - 1) {
            const u8* pointer = table.entries + 4 * (at + static_cast<unsigned>(std::countr_zero(matches)) / 8);
            const u8* element = pointer + 1 + *object_at<std::int32_t>(pointer);
            if (same_text(key_of(element), key)) [[likely]]
                return element;
        }
        if (~tags & tops) return nullptr;
    }
}

/// Unordered if either is NaN, which then finds nothing.
template <class Field, class Key>
std::partial_ordering compare_key(const Field& field, const Key& key) noexcept {
    return field <=> key;
}
template <class T, class Key>
std::partial_ordering compare_key(const optional<T>& field, const Key& key) noexcept {
    return *field <=> key;
}
template <class T, bool Nullable>
std::partial_ordering compare_key(const ptr<T, Nullable>& field, const T* key) noexcept {
    return reinterpret_cast<std::uintptr_t>(field.get()) <=> reinterpret_cast<std::uintptr_t>(key);
}

/// A search of a sorted index that narrows it field by field.
template <class T>
class sorted_search {
public:
    explicit sorted_search(index_range<T> entries) noexcept : entries_(entries) {}

    template <class Member, class Key>
    sorted_search between(Member member, const Key& low, const Key& high) const noexcept {
        const u32 start = first_from(member, low);
        const u32 stop = bisect(start, count(), [&](u32 i) { return compare_key(entries_[i].*member, high) <= 0; });
        return sorted_search(entries_.slice(start, stop));
    }

    template <class Member, class Key>
    sorted_search equal(Member member, const Key& key) const noexcept {
        return between(member, key, key);
    }

    index_range<T> all() const noexcept { return entries_; }

    /// The one entry whose last field is the key, or null.
    template <class Member, class Key>
    const T* only(Member member, const Key& key) const noexcept {
        const auto matches = [&](u64 i) {
            return i < count() && compare_key(entries_[static_cast<u32>(i)].*member, key) == 0;
        };
        if constexpr (std::is_integral_v<std::remove_cvref_t<decltype(entries_[0].*member)>>) {
            // Where keys count up without gaps, the key says where its entry is.
            const u64 guess = count() ? static_cast<u64>(key) - static_cast<u64>(entries_[0].*member) : 0;
            if (matches(guess)) return &entries_[static_cast<u32>(guess)];
        }
        const u32 at = first_from(member, key);
        return matches(at) ? &entries_[at] : nullptr;
    }

private:
    u32 count() const noexcept { return static_cast<u32>(entries_.size()); }

    template <class Member, class Key>
    u32 first_from(Member member, const Key& key) const noexcept {
        return bisect(0, count(), [&](u32 i) { return !(compare_key(entries_[i].*member, key) >= 0); });
    }

    index_range<T> entries_;
};

}  // namespace polyglot::detail

#endif
