// The binary form of a document.
#ifndef POLYGLOT_SAVING_BINARY_HPP
#define POLYGLOT_SAVING_BINARY_HPP

#include <span>

#include "../detail/xxh64.hpp"
#include "document.hpp"

namespace polyglot::detail {

inline constexpr std::string_view save_header = "\x89PGS\x01";

/// A document's first byte is one more than its form, from `natural` on.
inline constexpr u8 false_tag = 1, true_tag = 2, small_tag = 128;

class binary_writer {
public:
    std::vector<u8> out;

    /// False if it nests too deep.
    bool write(const document& one, u32 room = deepest_document) {
        using form = document::form;
        if (one.kind <= form::boolean)
            return out.push_back(one.is_null() ? u8{0} : one.bits ? true_tag : false_tag), true;
        if (one.kind == form::natural && one.bits < small_tag)
            return out.push_back(static_cast<u8>(small_tag + one.bits)), true;
        out.push_back(static_cast<u8>(static_cast<u8>(one.kind) + 1));
        switch (one.kind) {
            case form::natural: return number(one.bits), true;
            case form::negative: return number(~one.bits), true;
            case form::f32: return little(one.bits, 4), true;
            case form::f64: return little(one.bits, 8), true;
            case form::symbol: return name(one.text), true;
            case form::text:
            case form::bytes: return blob(one.text), true;
            default: break;
        }
        if (!room) return false;
        number(one.items.size());
        for (const document& item : one.items) {
            if (one.is_keyed()) one.kind == form::record ? name(item.key) : blob(item.key);
            if (!write(item, room - 1)) return false;
        }
        return true;
    }

    void little(u64 bits, u32 size) {
        for (u32 i = 0; i < size; ++i) out.push_back(static_cast<u8>(bits >> 8 * i));
    }

    void raw(std::string_view text) {
        const std::size_t at = out.size();
        out.resize(at + text.size());
        if (!text.empty()) std::memcpy(out.data() + at, text.data(), text.size());
    }

    u64 hash() const noexcept { return xxh64(out.data(), out.size()); }

private:
    void number(u64 value) {
        for (; value >= 0x80; value >>= 7) out.push_back(static_cast<u8>(value | 0x80));
        out.push_back(static_cast<u8>(value));
    }

    void blob(std::string_view text) { number(text.size()), raw(text); }

    void name(std::string_view text) {
        const auto [at, is_new] = names_.try_emplace(text, names_.size() + 1);
        is_new ? (number(0), blob(text)) : number(at->second);
    }

    std::map<std::string_view, std::size_t> names_;
};

class binary_reader {
public:
    explicit binary_reader(std::span<const u8> bytes) noexcept : rest_(bytes) {}

    /// The fault, or null.
    const char* read_all(document& into) {
        return read(into, deepest_document) && !rest_.empty() ? "bytes follow its end" : fault_;
    }

private:
    bool need(bool holds_true, const char* fault) noexcept {
        if (!holds_true) fault_ = fault;
        return holds_true;
    }

    bool take(u64 size, std::string_view& taken) noexcept {
        if (!need(size <= rest_.size(), "it ends early")) return false;
        taken = {object_at<char>(rest_.data()), static_cast<std::size_t>(size)};
        rest_ = rest_.subspan(taken.size());
        return true;
    }

    bool number(u64& value) noexcept {
        value = 0;
        std::string_view next;
        for (u32 shift = 0; take(1, next); shift += 7) {
            const auto byte = static_cast<u8>(next[0]);
            if (!need(shift < 63 || byte < 2, "a number is out of range")) return false;
            value |= u64{byte & 0x7Fu} << shift;
            if (byte < 0x80) return true;
        }
        return false;
    }

    bool blob(std::string_view& content, bool is_text) noexcept {
        u64 size = 0;
        return number(size) && take(size, content) && need(!is_text || is_valid_text(content), "its text is not UTF-8");
    }

    bool name(std::string_view& content) {
        u64 known = 0;
        if (!number(known) || !need(known <= names_.size(), "a name is unknown")) return false;
        if (known) return content = names_[static_cast<std::size_t>(known - 1)], true;
        if (!blob(content, true) || !need(content.size() <= 255, "a name is too long")) return false;
        return names_.add(content), true;
    }

    bool read(document& into, u32 room) {
        using form = document::form;
        std::string_view content;
        if (!take(1, content)) return false;
        const auto tag = static_cast<u8>(content[0]);
        if (tag >= small_tag) return into = document::integer(tag - u64{small_tag}), true;
        if (tag <= true_tag) return into = tag ? document::of(tag == true_tag) : document(), true;
        if (!need(tag - 1 <= static_cast<int>(form::map), "it has an unknown kind of value")) return false;
        switch (into.kind = static_cast<form>(tag - 1)) {
            case form::natural: return number(into.bits);
            case form::negative:
                return number(into.bits) && need((into.bits = ~into.bits) >> 63, "a number is out of range");
            case form::f32:
                return take(4, content) &&
                       (into = document::of(std::bit_cast<float>(load<u32>(bytes_at(content.data())))), true);
            case form::f64:
                return take(8, content) &&
                       (into = document::of(std::bit_cast<double>(load<u64>(bytes_at(content.data())))), true);
            case form::symbol: return name(content) && (into.text = content, true);
            case form::text:
            case form::bytes: return blob(content, into.kind == form::text) && (into.text = content, true);
            default: return need(room > 0, "it is nested more than 256 deep") && read_items(into, room - 1);
        }
    }

    /// The count is not trusted with an allocation.
    bool read_items(document& into, u32 room) {
        u64 count = 0;
        if (!number(count)) return false;
        for (; count; --count) {
            std::string_view key;
            if (into.is_keyed() && !(into.kind == document::form::record ? name(key) : blob(key, true))) return false;
            if (!read(into.items.emplace_back(), room)) return false;
            into.items.back().key = key;
        }
        return need(!into.repeats_a_key(), "a key is repeated");
    }

    std::span<const u8> rest_;
    list<std::string_view> names_;
    const char* fault_ = nullptr;
};

inline error damaged_save(std::string_view fault) { return {reason::damaged, joined("the save is damaged: ", fault)}; }

inline result<std::vector<u8>> pack(const result<document>& whole) {
    if (!whole) return whole.error();
    binary_writer writer;
    writer.raw(save_header);
    if (!writer.write(*whole)) return too_deep();
    writer.little(writer.hash(), 8);
    return std::move(writer.out);
}

inline result<document> unpack(std::span<const u8> bytes) {
    const std::size_t start = save_header.size();
    if (bytes.size() < start + 8 || std::memcmp(bytes.data(), save_header.data(), start)) {
        return damaged_save("it does not start like a save of this version");
    }
    const std::size_t end = bytes.size() - 8;
    if (xxh64(bytes.data(), end) != load<u64>(bytes.data() + end)) return damaged_save("its checksum is wrong");
    document whole;
    if (const char* const fault = binary_reader(bytes.subspan(start, end - start)).read_all(whole))
        return damaged_save(fault);
    return whole;
}

}  // namespace polyglot::detail

#endif
