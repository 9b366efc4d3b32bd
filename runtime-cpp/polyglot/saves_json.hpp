// Saves as JSON. This is the one header that needs a library: nlohmann/json, on the include path.
#ifndef POLYGLOT_SAVES_JSON_HPP
#define POLYGLOT_SAVES_JSON_HPP

#include <charconv>
#include <nlohmann/json.hpp>

#include "saves.hpp"

namespace polyglot {
namespace detail {

/// Builds a document from the parser's events, which show what a parsed value would hide: repeated keys, and depth.
class json_reader final : public nlohmann::json_sax<nlohmann::json> {
public:
    static result<document> read(std::string_view text) {
        // The parser would take a zero byte for the end.
        if (text.find('\0') != text.npos) return damaged_save("it has a zero byte");
        json_reader reader;
        if (!nlohmann::json::sax_parse(text.begin(), text.end(), &reader)) return damaged_save(reader.fault_);
        return std::move(reader.open_[0].items[0]);
    }

    bool null() override { return add({}); }
    bool boolean(bool value) override { return add(document::of(value)); }
    bool number_integer(number_integer_t value) override {
        return add(document::integer(static_cast<u64>(value), true));
    }
    bool number_unsigned(number_unsigned_t value) override { return add(document::integer(value)); }
    bool number_float(number_float_t value, const string_t&) override { return add(document::of(value)); }
    bool string(string_t& value) override { return add(document::of(document::form::text, value)); }
    bool binary(binary_t&) override { return false; }
    bool key(string_t& value) override { return key_ = value, true; }
    bool start_object(std::size_t) override { return start(document::form::map); }
    bool start_array(std::size_t) override { return start(document::form::list); }
    bool end_object() override {
        return open_.back().repeats_a_key() ? (fault_ = "a key is repeated", false) : end_array();
    }
    bool end_array() override {
        document done = std::move(open_.back());
        open_.pop_back();
        return open_.back().items.push_back(std::move(done)), true;
    }
    bool parse_error(std::size_t, const std::string&, const nlohmann::json::exception& fault) override {
        return fault_ = std::string_view(fault.what()).substr(0, 300), false;
    }

private:
    bool add(document item) { return open_.back().add(std::exchange(key_, {}), std::move(item)), true; }

    bool start(document::form kind) {
        if (open_.size() > deepest_document) return fault_ = "it is nested more than 256 deep", false;
        return open_.push_back({kind, 0, {}, {}, std::exchange(key_, {})}), true;
    }

    std::vector<document> open_{1};  ///< The first stands for the text as a whole.
    std::string key_, fault_;
};

inline std::string json_number(const document& one) {
    const double number = one.number();
    if (!(number - number == 0)) return number > 0 ? "\"inf\"" : number < 0 ? "\"-inf\"" : "\"nan\"";
    char digits[32];
    const auto spelt = [&](auto value) {
        return std::string(digits, std::to_chars(digits, std::end(digits), value, std::chars_format::scientific).ptr);
    };
    double shortest = number;
    if (one.kind == document::form::f32) {
        // An f32 is read by way of an f64, and for a very few that rounds its shortest form to a neighbour.
        const double brief = json_reader::read(spelt(static_cast<float>(number)))->number();
        if (static_cast<float>(brief) == static_cast<float>(number)) shortest = brief;
    }
    // The library's own digits read back right, but are not always the fewest.
    const double size = shortest < 0 ? -shortest : shortest;
    if (size != 0 && (size < 1e-4 || size >= 1e15)) return spelt(shortest);
    std::string plain(digits, std::to_chars(digits, std::end(digits), shortest, std::chars_format::fixed).ptr);
    return plain.find('.') == plain.npos ? plain + ".0" : plain;
}

/// False if it nests too deep.
inline bool write_json(const document& one, std::string& out, int indent, u32 depth) {
    using form = document::form;
    if (one.kind <= form::boolean) return out += one.is_null() ? "null" : one.bits ? "true" : "false", true;
    if (one.is_integer()) return out += decimal(one.kind == form::negative, one.bits), true;
    if (one.is_float()) return out += json_number(one), true;
    if (one.kind < form::list)
        return out += nlohmann::json(one.is_text() ? one.text : to_base64(one.text)).dump(), true;
    if (depth == deepest_document) return false;
    const auto new_line = [&](u32 level) {
        if (indent >= 0) out.append("\n").append(std::size_t{level} * static_cast<std::size_t>(indent), ' ');
    };
    out += one.is_list() ? '[' : '{';
    for (const document& item : one.items) {
        if (&item != one.items.data()) out += ',';
        new_line(depth + 1);
        if (one.is_keyed()) out.append(nlohmann::json(item.key).dump()).append(indent >= 0 ? ": " : ":");
        if (!write_json(item, out, indent, depth + 1)) return false;
    }
    if (!one.items.empty()) new_line(depth);
    return out += one.is_list() ? ']' : '}', true;
}

inline result<std::string> json_text(const result<document>& whole, int indent) {
    if (!whole) return whole.error();
    std::string text;
    if (!write_json(*whole, text, indent, 0)) return too_deep();
    return text;
}

}  // namespace detail

/// On one line, unless an indent is given.
template <class T>
result<std::string> to_json(const T& object, int indent = -1) {
    return detail::json_text(detail::encoder().save(detail::subject_of(object)), indent);
}

template <class T>
result<detail::loaded<T>> from_json(std::string_view save) {
    return detail::create_as<T>(detail::json_reader::read(save));
}

template <class T>
status load_json(T&& object, std::string_view save, load_mode mode = load_mode::whole, owned::heap* objects = nullptr) {
    return detail::load_any(object, detail::json_reader::read(save), mode, objects);
}

}  // namespace polyglot

#endif
