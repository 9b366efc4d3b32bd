// What is known of structs, fields and links at run time.
#ifndef POLYGLOT_REFLECTION_INFO_HPP
#define POLYGLOT_REFLECTION_INFO_HPP

#include "../detail/schema.hpp"
#include "storage.hpp"

namespace polyglot {

struct struct_info;

namespace model {
class node;
}

namespace detail {

/// A schema's type together with the C++ type that holds it.
struct shape {
    code kind = code::boolean;
    code integer = code::boolean;  ///< What an integer or an enum is stored as.
    u32 size = 0;                  ///< Of that integer.
    u32 length = 0;                ///< Of a fixed array.
    const schema_tables* tables = nullptr;
    const enum_entry* enumeration = nullptr;
    const struct_info* structure = nullptr;  ///< Also a pointer's target, and the base of a `type<Base>`.
    const shape* key = nullptr;
    const shape* item = nullptr;
    const value_ops* ops = nullptr;  ///< Null within a field of children.
};

struct hook {
    void* closure = nullptr;
    void (*call)(void* closure, void* object) = nullptr;
    void (*destroy)(void* closure) = nullptr;
};

/// Whether the text is one of these names, without ASCII case and underscores.
inline bool is_called(const schema_tables& tables, rows names, std::string_view text) noexcept {
    for (u32 row = names.first; row < names.end(); ++row) {
        const std::string_view known = tables.names[row].text;
        for (std::size_t i = 0, j = 0;; ++i, ++j) {
            while (i < known.size() && known[i] == '_') ++i;
            while (j < text.size() && text[j] == '_') ++j;
            if (i == known.size() && j == text.size()) return true;
            if (i == known.size() || j == text.size() || fold_case(known[i]) != fold_case(text[j])) break;
        }
    }
    return false;
}

}  // namespace detail

/// What a field holds.
enum class holds { value, child, child_array, child_map };

/// A field's attributes, as generated code gives them.
struct field_attributes {
    std::string_view event{};  ///< The name of its event. Empty unless it is marked `event`.
    bool bubbles = false;
    bool event_storage = false;
    bool readonly = false;
    bool transient = false;
    std::string_view const_owner{};
    std::string_view groups{};  ///< Those that it or its type needs, with a space after each.
};

struct field_info : field_attributes {
    std::string_view name;
    std::string type;  ///< As the schema spells it.
    polyglot::holds holds = polyglot::holds::value;
    bool strict = false;
    bool deprecated = false;

    std::string _changed;  ///< The name that it is heard under.
    detail::rows _names;
    const detail::shape* _shape = nullptr;
    std::ptrdiff_t _offset = 0;
    const void* _property = nullptr;  ///< Stands for the C++ type of a node's member.
    bool _steers_links = false;
};

struct link_info {
    std::string_view field;  ///< The field that holds its key.
    std::string_view target;
    std::string_view root{};  ///< The type that the path starts from.
    std::string_view path{};  ///< Empty if subtypes give it, or if the link leads into a package.
    bool nullable = false;

    std::string_view _key_field{};  ///< For a link into a package: the target's key, and its lookup.
    const void* (*_find)(const void* package, const void* key) = nullptr;
};

struct struct_info {
    std::string_view name;
    const struct_info* base = nullptr;
    std::vector<field_info> fields;  ///< The base's first.
    std::vector<link_info> links;    ///< In the order of their fields.
    std::string_view groups;         ///< Those that it needs, with a space after each.
    std::uint16_t id = 0, last_id = 0;
    bool is_model = false;
    bool is_root = false;

    /// Null if it has none of exactly this name.
    const field_info* field(std::string_view wanted) const noexcept {
        for (const field_info& one : fields) {
            if (one.name == wanted) return &one;
        }
        return nullptr;
    }

    bool is_a(const struct_info& other) const noexcept {
        return _tables == other._tables && id >= other.id && id <= other.last_id;
    }
    bool is_a(std::string_view wanted) const noexcept { return name == wanted || (base && base->is_a(wanted)); }

    /// The schema's structs lie side by side, in order of id.
    const struct_info& _with_id(std::size_t other) const noexcept { return (this - id)[other]; }

    /// The runtime type of an object of this struct or a subtype.
    const struct_info& _actual(const void* object) const noexcept {
        return id == last_id ? *this : _with_id(static_cast<const owned::polymorphic*>(object)->_type_id());
    }

    const detail::schema_tables* _tables = nullptr;
    detail::rows _names;
    const detail::value_ops* _ops = nullptr;  ///< A node's has only `make` and `destroy`.
    std::ptrdiff_t _node_offset = 0;
    mutable detail::hook _init, _loaded;
};

}  // namespace polyglot

#endif
