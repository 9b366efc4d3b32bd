// The two sorts that indexes, maps, names and paths share.
#ifndef POLYGLOT_DETAIL_ORDERING_HPP
#define POLYGLOT_DETAIL_ORDERING_HPP

#include <utility>

#include "../text.hpp"
#include "schema.hpp"

namespace polyglot::detail::updates {

enum class collation : u8 {
    bytes,
    name,        ///< Without ASCII case.
    identifier,  ///< Without ASCII case, and without `_`.
};

inline collation collation_of(code kind) noexcept { return kind == code::name ? collation::name : collation::bytes; }

inline int compare_texts(std::string_view a, std::string_view b, collation rule) noexcept {
    if (rule == collation::bytes) return a.compare(b);
    const char *x = a.data(), *const x_end = x + a.size(), *y = b.data(), *const y_end = y + b.size();
    for (;; ++x, ++y) {
        while (rule == collation::identifier && x != x_end && *x == '_') ++x;
        while (rule == collation::identifier && y != y_end && *y == '_') ++y;
        if (x == x_end || y == y_end) return (x != x_end) - (y != y_end);
        if (const int difference = fold_case(*x) - fold_case(*y)) return difference;
    }
}

/// Sorts by its text, and then by its row.
struct text_key {
    std::string_view text;
    u32 row;
    collation rule = collation::bytes;

    bool equals(std::string_view other) const noexcept { return compare_texts(text, other, rule) == 0; }
    bool operator<(const text_key& other) const noexcept {
        const int order = compare_texts(text, other.text, rule);
        return order ? order < 0 : row < other.row;
    }
};

/// The first of some sorted keys that, past its first `skipped` bytes, is not below `text`.
inline u32 first_not_below(const list<text_key>& keys, rows some, std::string_view text, std::size_t skipped = 0) {
    return bisect(some.first, some.end(), [&](u32 i) {
        return compare_texts({keys[i].text.data() + skipped, keys[i].text.size() - skipped}, text, keys[i].rule) < 0;
    });
}

/// Sorts the keys, and gives each one's row a number that orders and compares as its text does.
inline void rank_texts(list<text_key>& keys, list<u64>& ranks) noexcept {
    keys.sort();
    for (u32 i = 0, rank = 0; i < keys.size(); ++i) {
        rank += i && !keys[i].equals(keys[i - 1].text);
        ranks[keys[i].row] = rank;
    }
}

/// With this bit flipped, a signed number sorts as an unsigned one. It is 0 for any other type.
inline u64 sign_bit(const schema_tables& schema, const type_entry& type) noexcept {
    const code kind = type.kind == code::enumeration ? schema.enums[type.id].integer : type.kind;
    return is_signed(kind) || kind == code::fixed ? u64{1} << (8 * type.size - 1) : 0;
}

/// A stable radix sort of rows by their keys, which end in the same order if `keeps_keys`.
inline void sort_by_keys(list<u32>& moved, list<u64>& keys, bool keeps_keys = true) {
    const u32 count = moved.size();
    u64 least = ~u64{0}, most = 0;
    bool rising = true;
    for (const u64 key : keys) {
        rising &= key >= most;
        least = key < least ? key : least, most = key > most ? key : most;
    }
    if (rising) return;
    const auto bits = static_cast<u32>(std::bit_width(most - least));
    const u32 widest = count < 1024 ? 6 : count < 32768 ? 11 : 16;
    const u32 passes = (bits + widest - 1) / widest, width = (bits + passes - 1) / passes, mask = (1u << width) - 1;
    auto next_rows = list<u32>::unset(count);
    auto next_keys = list<u64>::unset(passes > 1 || keeps_keys ? count : 0);
    for (u32 shift = 0; shift < bits; shift += width) {
        list<u32> starts(mask + 1, 0);
        for (const u64 key : keys) ++starts[static_cast<u32>((key - least) >> shift) & mask];
        for (u32 digit = 0, total = 0; digit <= mask; ++digit) total += std::exchange(starts[digit], total);
        const bool moves_keys = keeps_keys || shift + width < bits;
        for (u32 i = 0; i < count; ++i) {
            const u32 place = starts[static_cast<u32>((keys[i] - least) >> shift) & mask]++;
            next_rows[place] = moved[i];
            if (moves_keys) next_keys[place] = keys[i];
        }
        moved.swap(next_rows);
        if (moves_keys) keys.swap(next_keys);
    }
}

}  // namespace polyglot::detail::updates

#endif
