// Enum members and map keys, to and from text.
#ifndef POLYGLOT_REFLECTION_KEYS_HPP
#define POLYGLOT_REFLECTION_KEYS_HPP

#include "values.hpp"

namespace polyglot::detail {

inline std::string_view member_name(const shape& form, u32 member) noexcept {
    return form.tables->names[form.tables->members[member].names.first].text;
}

/// The first member with this value. Empty if there is none.
inline std::string_view enum_name(const shape& form, u64 number) noexcept {
    for (u32 i = form.enumeration->members.first; i < form.enumeration->members.end(); ++i) {
        if (form.tables->members[i].value == (number & bits_of(form))) return member_name(form, i);
    }
    return {};
}

/// Calls `f` with the names that spell these flags, and returns the bits that are left.
template <class F>
u64 flag_names(const shape& form, u64 number, F f) {
    u64 left = number & bits_of(form);
    for (u32 i = form.enumeration->members.first; i < form.enumeration->members.end(); ++i) {
        const u64 bits = form.tables->members[i].value;
        if ((number & bits) == bits && (left & bits)) f(member_name(form, i)), left &= ~bits;
    }
    return left;
}

inline bool is_member_value(const shape& form, u64 number) noexcept {
    return form.enumeration->is_flags ? !(number & bits_of(form) & ~form.enumeration->mask)
                                      : !enum_name(form, number).empty();
}

/// By name or alias, or else the fallback.
inline std::optional<u64> member_called(const shape& form, std::string_view text) noexcept {
    const enum_entry& entry = *form.enumeration;
    for (u32 i = entry.members.first; i < entry.members.end(); ++i) {
        if (is_called(*form.tables, form.tables->members[i].names, text))
            return widened(form, form.tables->members[i].value);
    }
    if (entry.fallback == none) return std::nullopt;
    return widened(form, form.tables->members[entry.members.first + entry.fallback].value);
}

/// Takes `0` or `[1-9][0-9]*`.
inline std::optional<u64> parse_natural(std::string_view text) noexcept {
    if (text.empty() || (text[0] == '0' && text.size() > 1)) return std::nullopt;
    u64 number = 0;
    for (const char letter : text) {
        const auto digit = static_cast<u64>(letter - '0');
        if (digit > 9 || number > (all_bits - digit) / 10) return std::nullopt;
        number = number * 10 + digit;
    }
    return number;
}

/// Removes and returns what comes before the first separator. `more` says whether there was one.
inline std::string_view take_part(std::string_view& text, char separator, bool& more) noexcept {
    const std::string_view part = text.substr(0, text.find(separator));
    more = part.size() < text.size();
    text.remove_prefix(part.size() + more);
    return part;
}

/// A map's key. `number` counts unless the key is text.
struct map_key {
    u64 number = 0;
    std::string text;
};

inline map_key key_of_number(const shape& form, u64 number) {
    if (!form.enumeration) return {number, decimal(is_signed(form.kind), number)};
    if (!form.enumeration->is_flags) return {number, std::string(enum_name(form, number))};
    std::string text;
    const u64 left = flag_names(form, number, [&](std::string_view member) { text.append("|").append(member); });
    if (left || text.empty()) text.append("|").append(std::to_string(left));
    return {number, text.substr(1)};
}

inline map_key read_key(const shape& form, const void* key) {
    return is_text(form.kind) ? map_key{0, std::string(read_text(form, key))}
                              : key_of_number(form, read_integer(form, key));
}

inline held_value stored_key(const shape& form, const map_key& key) {
    held_value stored(*form.ops);
    is_text(form.kind) ? write_text(form, stored.get(), key.text) : write_integer(form, stored.get(), key.number);
    return stored;
}

/// The result has the key's proper spelling, whatever the text's was.
inline std::optional<map_key> parse_key(const shape& form, std::string_view text) {
    if (is_text(form.kind)) return map_key{0, std::string(text)};
    std::optional<u64> number;
    if (!form.enumeration) {
        const bool negative = text.starts_with('-');
        number = parse_natural(text.substr(negative));
        if (number && negative) number = 0 - *number;
        if (number && !fits(form, negative, *number)) return std::nullopt;
    } else if (!form.enumeration->is_flags) {
        number = member_called(form, text);
    } else {
        u64 bits = 0;
        for (bool more = true; more;) {
            const std::string_view part = take_part(text, '|', more);
            std::optional<u64> one = parse_natural(part);
            if (!one) one = member_called(form, part), one = one ? std::optional(*one & bits_of(form)) : one;
            if (!one || (*one & ~form.enumeration->mask)) return std::nullopt;
            bits |= *one;
        }
        number = widened(form, bits);
    }
    return number ? std::optional(key_of_number(form, *number)) : std::nullopt;
}

inline std::string order_of(u64 natural) {
    std::string order(8, '\0');
    for (std::size_t i = 0; i < 8; ++i) order[i] = static_cast<char>(natural >> (56 - 8 * i));
    return order;
}

/// Text whose bytes sort as the keys do, and are the same for keys that mean the same.
inline std::string order_of(const shape& form, const map_key& key) {
    if (!is_text(form.kind)) return order_of(key.number ^ u64{is_signed(form.integer)} << 63);
    std::string order = key.text;
    for (char& letter : order) letter = form.kind == code::name ? static_cast<char>(fold_case(letter)) : letter;
    return order;
}

/// Whether a model's map may have this key, which becomes part of paths.
inline bool is_plain_key(std::string_view text) noexcept {
    for (const char letter : text) {
        const u8 folded = fold_case(letter);
        if (!(folded >= 'a' && folded <= 'z') && !(letter >= '0' && letter <= '9') && letter != '_' && letter != '-')
            return false;
    }
    return !text.empty();
}

}  // namespace polyglot::detail

#endif
