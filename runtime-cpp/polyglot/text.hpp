// Text inside a package.
#ifndef POLYGLOT_TEXT_HPP
#define POLYGLOT_TEXT_HPP

#include <compare>
#include <iosfwd>
#include <string>
#include <string_view>

#include "detail/relative.hpp"

namespace polyglot {
namespace detail {

constexpr u8 fold_case(char letter) noexcept {
    return static_cast<u8>(letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter);
}

}  // namespace detail

/// The order of `name` values: by bytes, with A to Z read as a to z.
constexpr std::weak_ordering compare_names(std::string_view a, std::string_view b) noexcept {
    for (std::size_t i = 0; i < a.size() && i < b.size(); ++i) {
        if (detail::fold_case(a[i]) != detail::fold_case(b[i]))
            return detail::fold_case(a[i]) <=> detail::fold_case(b[i]);
    }
    return a.size() <=> b.size();
}

/// A hash that is equal for equal names.
constexpr std::size_t hash_name(std::string_view text) noexcept {
    std::size_t hash = 0;
    for (const char letter : text) hash = hash * 131 + detail::fold_case(letter);
    return hash;
}

enum class text_kind { string, name, loctext, asset, json };

/// UTF-8 text, followed by a zero byte. It converts to std::string_view.
template <text_kind Kind>
class text : public detail::relative_span<char> {
public:
    std::string_view view() const noexcept { return {data(), size()}; }
    operator std::string_view() const noexcept { return view(); }
    std::string str() const { return {data(), size()}; }
    const char* c_str() const noexcept { return data(); }

    friend bool operator==(const text& a, std::string_view b) noexcept {
        return Kind == text_kind::name ? a.size() == b.size() && compare_names(a, b) == 0 : a.view() == b;
    }
    friend std::weak_ordering operator<=>(const text& a, std::string_view b) noexcept {
        return Kind == text_kind::name ? compare_names(a, b) : a.view().compare(b) <=> 0;
    }

    /// Without ASCII case if either is a name.
    template <text_kind Other>
    std::weak_ordering operator<=>(const text<Other>& other) const noexcept {
        return Other == text_kind::name ? compare_names(*this, other) : *this <=> other.view();
    }
    template <text_kind Other>
    bool operator==(const text<Other>& other) const noexcept {
        return size() == other.size() && (*this <=> other) == 0;
    }

    template <class Traits>
    friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream, const text& value) {
        return stream << value.view();
    }
};

using string = text<text_kind::string>;
using name = text<text_kind::name>;
using loctext = text<text_kind::loctext>;
using asset = text<text_kind::asset>;
using json = text<text_kind::json>;

}  // namespace polyglot

template <polyglot::text_kind Kind>
struct std::hash<polyglot::text<Kind>> {
    std::size_t operator()(const polyglot::text<Kind>& text) const noexcept {
        return Kind == polyglot::text_kind::name ? polyglot::hash_name(text) : std::hash<std::string_view>()(text);
    }
};

#endif
