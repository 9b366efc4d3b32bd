// What both forms of a save spell. See docs/saves.md.
#ifndef POLYGLOT_SAVING_DOCUMENT_HPP
#define POLYGLOT_SAVING_DOCUMENT_HPP

#include <map>
#include <vector>

#include "../detail/list.hpp"
#include "../detail/utf8.hpp"
#include "../status.hpp"

namespace polyglot::detail {

inline constexpr u32 deepest_document = 256;

struct document {
    enum class form : u8 { null, boolean, natural, negative, f32, f64, text, symbol, bytes, list, record, map };

    form kind = form::null;
    u64 bits = 0;                   ///< A bool, an integer as two's complement, or a float's bits.
    std::string text{};             ///< Also a symbol, or bytes.
    std::vector<document> items{};  ///< Of a list, a record or a map.
    std::string key{};              ///< Its own, within a record or a map.

    static document of(bool value) { return {form::boolean, value}; }
    static document of(float value) { return {form::f32, value == value ? std::bit_cast<u32>(value) : 0x7FC00000}; }
    static document of(double value) {
        return {form::f64, value == value ? std::bit_cast<u64>(value) : 0x7FF8000000000000};
    }
    static document of(form textual, std::string_view content) { return {textual, 0, std::string(content)}; }
    static document integer(u64 number, bool is_signed = false) {
        return {is_signed && number >> 63 ? form::negative : form::natural, number};
    }

    bool is_null() const noexcept { return kind == form::null; }
    bool is_integer() const noexcept { return kind == form::natural || kind == form::negative; }
    bool is_float() const noexcept { return kind == form::f32 || kind == form::f64; }
    bool is_text() const noexcept { return kind == form::text || kind == form::symbol; }
    bool is_list() const noexcept { return kind == form::list; }
    bool is_keyed() const noexcept { return kind == form::record || kind == form::map; }

    /// Of an integer or a float.
    double number() const noexcept {
        if (is_integer())
            return kind == form::natural ? static_cast<double>(bits)
                                         : static_cast<double>(static_cast<std::int64_t>(bits));
        return kind == form::f32 ? static_cast<double>(std::bit_cast<float>(static_cast<u32>(bits)))
                                 : std::bit_cast<double>(bits);
    }

    /// Null unless this is a record or a map that has the key.
    const document* find(std::string_view wanted) const noexcept {
        for (const document& item : items) {
            if (is_keyed() && item.key == wanted) return &item;
        }
        return nullptr;
    }

    document& add(std::string_view name, document item) {
        item.key = name;
        return items.emplace_back(std::move(item));
    }

    /// Their own keys do not count.
    bool same_as(const document& other) const noexcept {
        if (kind != other.kind || bits != other.bits || text != other.text || items.size() != other.items.size())
            return false;
        for (std::size_t i = 0; i < items.size(); ++i) {
            if (items[i].key != other.items[i].key || !items[i].same_as(other.items[i])) return false;
        }
        return true;
    }

    bool repeats_a_key() const {
        if (!is_keyed() || items.size() < 2) return false;
        detail::list<std::string_view> keys;
        for (const document& item : items) keys.add(item.key);
        keys.sort();
        for (u32 i = 1; i < keys.size(); ++i) {
            if (keys[i - 1] == keys[i]) return true;
        }
        return false;
    }
};

inline bool is_valid_text(std::string_view text) noexcept {
    if (text.size() > 0xFFFFFF00) return false;
    const auto size = static_cast<u32>(text.size());
    u8 all = 0;
    for (const char letter : text) all |= static_cast<u8>(letter);
    return all < 0x80 || is_utf8(bytes_at(text.data()), size, 0, size);
}

/// Says why a value and a document do not fit, and where. Its functions return false, so `return fail(...)` reads well.
class misfit {
public:
    bool fail(std::string fault) { return fault_ = std::move(fault), false; }

    /// Adds a step to the front of the place, as the failure is passed up.
    bool within(std::string_view step) { return place_ = joined(".", step.substr(0, 80), place_), false; }
    bool within(std::size_t index) { return within(std::to_string(index)); }

    error refusal(std::string_view top) const { return {reason::value, joined(top, place_, ": ", fault_)}; }

private:
    std::string place_, fault_;
};

inline error too_deep() { return {reason::value, "the save would be nested more than 256 deep"}; }

}  // namespace polyglot::detail

#endif
